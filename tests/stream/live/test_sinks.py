import csv
import errno
import json
import os
import threading
import time
from contextlib import contextmanager
from weakref import WeakValueDictionary

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.media import decoded
from tests.needs import free_port
from tests.stream.live.scripted import ScriptedSource, scripted_session
from tests.stream.live.servers import (
    SECRET_PARTS,
    Mosquitto,
    fetch,
    self_signed,
    statuses,
    subscriber,
    wait_for,
)
from toolsight.stream.distortions import health
from toolsight.stream.distortions.kinds import Distortion
from toolsight.stream.errors import OutputError
from toolsight.stream.live.factory import add_sinks
from toolsight.stream.live.settings import Outputs
from toolsight.stream.live.sinks import mqtt, sink
from toolsight.stream.live.sinks.retention import Retention, recording_path
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.results.folder import Results
from toolsight.stream.results.writer import ResultsWriter


@contextmanager
def running(**outputs):
    session = scripted_session(source := ScriptedSource())
    add_sinks(session, Outputs(**outputs))
    with session:
        yield session, source


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def result_folders(out):
    return sorted(path.parent for path in out.glob("room/*/summary.json"))


def test_results_carry_utc_and_show_an_outage_as_a_gap(tmp_path):
    with running(out=tmp_path, segment_minutes=1 / 60) as (session, source):
        source.send(15)
        source.fail(for_s=5)
        source.send(5)
    (folder,) = result_folders(tmp_path)
    assert folder.name == f"20270115T080000.000Z-{session.run_id}"
    assert rows(folder / "hands.csv")[3]["utc"] == "2027-01-15T08:00:00.100Z"
    right = [(r["start"], r["end"]) for r in rows(folder / "segments.csv") if r["hand"] == "right"]
    assert right == [("0.0", "1.5"), ("6.5", "7.0")]
    results = Results(folder)
    assert (results.summary["complete"], results.summary["frames"]) == (True, 20)
    assert results.summary["events"] == [
        {"kind": "outage", "start": 1.4, "end": 6.5, "reason": "unplugged"}
    ]
    assert list(results.observations()).index(None) == 15
    assert "outage" in (folder / "report.html").read_text().lower()
    recordings = sorted(tmp_path.glob("room/recordings/*.mp4"))
    assert [len(decoded(path)) for path in recordings] == [10, 5, 5]
    assert recordings[2].name == f"room-20270115T080006.500Z-{session.run_id}.mp4"
    assert not session.failures


def test_a_lasting_distortion_becomes_an_event_and_a_mark(tmp_path, monkeypatch):
    class Smudge:
        def __init__(self, *_):
            pass

        def detect(self, pixels):
            return [Distortion("blur", 0.9, (1.0, 2.0, 30.0, 40.0))]

    monkeypatch.setattr(health, "DistortionDetector", Smudge)
    monkeypatch.setattr(health, "_detectors", WeakValueDictionary())
    session = scripted_session(source := ScriptedSource(), health=True)
    add_sinks(session, Outputs(out=tmp_path, video=False))
    with session:
        wait_for(lambda: source.send(1) or "Picture fault: Blur" in session.status()[0].alerts)
        source.fail()
        assert session.status()[0].alerts == ()
    blur, outage = Results(result_folders(tmp_path)[0]).summary["events"]
    assert (blur["kind"], blur["start"], blur["end"]) == ("blur", 0, outage["start"])


def test_a_restart_or_a_set_clock_opens_new_files(tmp_path):
    for _ in range(2):
        with running(out=tmp_path, video=False, jsonl=tmp_path / "states.jsonl") as (_, source):
            source.send(2)
            wait_for(
                lambda: (
                    source.session.status()[0].state and source.session.status()[0].state.frame == 1
                )
            )
            source.clock_error_s = 3600
            source.send(1)
    assert sorted(Results(f).summary["frames"] for f in result_folders(tmp_path)) == [1, 1, 2, 2]
    assert len(list(tmp_path.glob("events-*.jsonl"))) == 2
    lines = [json.loads(line) for line in (tmp_path / "states.jsonl").read_text().splitlines()]
    assert len(lines) == 12
    assert list(lines[0]) == ["feed", "frame", "time", "utc", "delay_s", "latency_ms", "hands"]
    assert list(lines[0]["hands"][1]) == ["hand", "tool", "confidence", "box", "source"]


def test_lines_are_not_added_to_another_kind_of_file(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="holds something else"), running(jsonl=notes):
        pass
    assert notes.read_text() == "mine"


def test_only_our_own_old_recordings_are_deleted(tmp_path):
    ours = [recording_path(tmp_path, "room", 1e9 + n, "0123abcd") for n in range(4)]
    others = [ours[0].with_name("lecture.mp4"), ours[0].with_stem(f"{ours[0].stem} keep")]
    others.append(recording_path(tmp_path, "hall", 1e9, "0123abcd"))
    for hours, path in enumerate(reversed(others + ours)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(1000))
        os.utime(path, (written := time.time() - 3600 * hours, written))

    def left_by(hours, gigabytes):
        retention = Retention(tmp_path, ["room"], hours, gigabytes)
        retention.in_use.add(ours[3])
        retention.enforce()
        assert all(path.exists() for path in others)
        return sum(path.exists() for path in ours)

    assert [
        left_by(None, None),
        left_by(2.5, None),
        left_by(None, 2.5e-6),
        left_by(None, 1e-9),
    ] == [4, 3, 2, 1]


def test_a_blocked_sink_holds_up_nothing_and_says_what_it_dropped():
    class Blocked(sink.Sink):
        name, subscription, patience_s = "blocked", Subscription(capacity=3, events=False), 0.1

        def write(self, updates, events):
            if updates:
                release.wait()

    release = threading.Event()
    with running() as (session, source):
        session.add_sink(Blocked())
        source.send(10)
    assert session.failures == ["blocked dropped 10 results"]
    release.set()


def test_results_resume_in_new_files_once_the_disk_has_room(tmp_path, monkeypatch, caplog):
    def fail(writer):
        writer.close()
        with (writer.folder / "hands.csv").open("a") as table:
            table.write("99,9.9000,left,,0.000,,,,,absent,2027-01-15T08:00:09.900Z\n99,9.9000,ri")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(sink, "RETRY_S", 0)
    with running(out=tmp_path, video=False) as (session, source):
        source.send(1)
        wait_for(lambda: result_folders(tmp_path))
        with monkeypatch.context() as full:
            full.setattr(ResultsWriter, "checkpoint", fail)
            source.send(1)
            wait_for(lambda: any(status.problem for status in session.sink_status()))
        source.send(3)
    cut, whole = map(Results, result_folders(tmp_path))
    assert (cut.summary["complete"], whole.summary["complete"]) == (False, True)
    assert rows(cut.folder / "hands.csv")[-1]["frame"] == "1"
    assert caplog.text.count("No space left on device") == 1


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


def test_metrics_and_health():
    with running(metrics=str(port := free_port())) as (_, source):
        source.send(4)
        assert fetch(port, "/healthz")[0] == 200
        source.fail()
        status, body = fetch(port, "/healthz")
        assert (status, json.loads(body)["problems"]) == (503, ["room is down"])
        families = text_string_to_metric_families(fetch(port, "/metrics")[1])
        values = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
        assert values["toolsight_feed_frames_total", "room"] == 4
        assert values["toolsight_feed_outages_total", "room"] == 1
        assert values["toolsight_feed_condition", "down", "room"] == 1
        assert fetch(port, "/")[0] == 404
        with pytest.raises(OutputError, match="in use"), running(metrics=str(port)):
            pass
