"""Against a real broker."""

import json
import socket

import pytest

from tests.stream.live.scripted import ScriptedSource, running
from tests.stream.live.servers import (
    SECRET_PARTS,
    Mosquitto,
    publish,
    self_signed,
    statuses,
    subscriber,
    wait_for,
)
from toolsight.stream.live.sinks import mqtt

pytestmark = pytest.mark.slow


def test_mqtt_over_tls_outlasts_a_frozen_and_a_killed_broker(tmp_path, caplog):
    certificate, key = self_signed(tmp_path)
    with Mosquitto(tmp_path, certificate, key) as broker:
        with running(mqtt=broker.url(), ca_file=certificate) as (session, source):
            with subscriber(broker) as first:
                broker.freeze()
                source.send(10)
                broker.thaw()
                wait_for(lambda: "or/room/tool_picked_up" in dict(first))
            broker.kill()
            wait_for(lambda: session.sink_status()[1].problem)
            source.fail()
            broker.start()
            wait_for(lambda: not session.sink_status()[1].problem)
            with subscriber(broker) as second:
                assert (
                    wait_for(lambda: statuses(second))[-1]["feeds"]["room"]["condition"] == "down"
                )
        with subscriber(broker) as last:
            assert wait_for(lambda: statuses(last))[-1]["online"] is False
    event = dict(first)["or/room/tool_picked_up"]
    assert (event["hand"], event["tool"], event["run"]) == ("right", "forceps", session.run_id)
    assert not session.failures
    assert not any(part in caplog.text + repr(session.sink_status()) for part in SECRET_PARTS)


@pytest.mark.parametrize(("trusted", "cause"), [(True, "Not authorized"), (False, "certificate")])
def test_a_broker_that_cannot_be_used_is_named_with_what_it_cost(
    tmp_path, monkeypatch, trusted, cause
):
    monkeypatch.setattr(mqtt, "MAX_QUEUED", 2)
    certificate, key = self_signed(tmp_path)
    with (
        Mosquitto(tmp_path, certificate, key) as broker,
        running(mqtt=broker.url("wrong"), ca_file=certificate if trusted else None) as (
            session,
            source,
        ),
    ):
        source.send(10)
        wait_for(lambda: cause in session.sink_status()[1].problem)
    assert session.failures == [f"mqtts://localhost:{broker.port} dropped 4 results"]


def test_the_will_of_an_earlier_run_is_corrected(tmp_path, monkeypatch):
    monkeypatch.setattr(mqtt, "OLD_WILL_WITHIN_S", 0)
    with Mosquitto(tmp_path) as broker, subscriber(broker) as received, running(mqtt=broker.url()):
        wait_for(lambda: statuses(received))
        publish(broker, "or/status", json.dumps({"online": False, "run": "earlier"}), retain=True)
        wait_for(lambda: [status["online"] for status in statuses(received)][-2:] == [False, True])


def test_messages_that_the_broker_refuses_are_not_counted_as_delivered(tmp_path, caplog):
    with (
        Mosquitto(
            tmp_path, rules=["topic readwrite or/status", "topic write or/+/feed_up"]
        ) as broker,
        running(mqtt=broker.url()) as (session, source),
    ):
        source.send(10)
        wait_for(lambda: session.sink_status()[1].dropped == 2)
        assert "refuses messages on or/room/hand_found" in session.sink_status()[1].problem
    assert session.failures == [f"mqtt://127.0.0.1:{broker.port} dropped 3 results"]
    assert "Not authorized" in caplog.text


@pytest.mark.parametrize("refusal", [b"\x20\x02\x00\x01", b""])
def test_a_broker_without_mqtt_5_gets_the_older_protocol(refusal):
    with socket.create_server(("127.0.0.1", 0)) as old:
        old.settimeout(20)
        with running(mqtt=f"mqtt://127.0.0.1:{old.getsockname()[1]}/or"):
            for _ in range(10):
                with old.accept()[0] as connection:
                    if b"MQTT\x04" in connection.recv(4096):
                        connection.sendall(b"\x20\x02\x00\x00")
                        assert any(b'"online": true' in connection.recv(4096) for _ in range(3))
                        return
                    connection.sendall(refusal)
    pytest.fail("it kept asking for MQTT 5")


def test_commands_are_taken_only_when_asked_for_and_never_retained(tmp_path):
    def replies():
        return [content for topic, content in received if topic == "or/OR %231/reply"]

    with Mosquitto(tmp_path) as broker, subscriber(broker) as received:
        publish(broker, "or/OR %231/command/start_case", "{}", retain=True)
        with running(ScriptedSource("OR #1"), mqtt=broker.url()) as (session, source):
            wait_for(lambda: statuses(received))
            publish(broker, "or/OR %231/command/start_case")
            source.send(1)
            wait_for(lambda: "or/OR %231/feed_up" in dict(received))
        assert (session.status()[0].last_case, replies()) == (None, [])
        with running(ScriptedSource("OR #1"), mqtt=broker.url(), control=True) as (session, _):
            wait_for(replies)
            publish(broker, "or/OR %231/command/start_case", '{"name": 12, "person": "Ann"}')
            wait_for(lambda: statuses(received)[-1]["feeds"].get("OR #1", {}).get("case"))
            for command, text in ("name_case", "Bob"), ("end_case", ""), ("end_case", ""):
                publish(broker, f"or/OR %231/command/{command}", text)
            wait_for(lambda: len(replies()) == 5)
    assert [reply["ok"] for reply in replies()] == [False, True, False, True, False]
    assert session.status()[0].last_case.details == {"name": "12", "person": "Ann"}
    assert dict(received)["or/OR %231/case_ended"]["name"] == "12"
    assert "Ann" not in repr([content for topic, content in received if "command" not in topic])
