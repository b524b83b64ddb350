"""The files in deploy/, as far as they can run without a container engine."""

import os
import queue
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import paho.mqtt.client as mqtt
import pytest
import typer.main
import yaml

from tests.needs import ROOT, free_port, program
from toolsight.ui.cli.main import app

DEPLOY = ROOT / "deploy"
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())


def test_compose_publishes_on_loopback_alone():
    ports = [port for service in COMPOSE["services"].values() for port in service["ports"]]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)


def test_compose_and_the_unit_use_options_that_exist():
    unit = (DEPLOY / "toolsight.service").read_text().partition("ExecStart=")[2].splitlines()[0]
    for name, *arguments in COMPOSE["services"]["toolsight"]["command"], unit.split()[1:]:
        typer.main.get_command(app).commands[name].make_context(name, arguments)


@pytest.mark.slow
def test_systemd_accepts_the_unit(tmp_path):
    unit = (DEPLOY / "toolsight.service").read_text()
    copy = tmp_path / "toolsight.service"
    copy.write_text(unit.replace("/opt/toolsight/bin", str(Path(sys.executable).parent)))
    done = subprocess.run([program("systemd-analyze"), "verify", copy], capture_output=True)
    # A misspelt key is only a warning.
    assert done.returncode == 0 and b"toolsight.service" not in done.stderr


@contextmanager
def client(port, user=None, password=None):
    """Yields the client, and a queue of the broker's answers."""
    answers = queue.Queue()
    made = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, protocol=mqtt.MQTTv5)
    made.username_pw_set(user, password)
    made.on_connect = made.on_publish = lambda *given: answers.put(str(given[3]))
    for _ in range(200):
        try:
            made.connect("127.0.0.1", port)
            break
        except ConnectionRefusedError:
            time.sleep(0.05)
    made.loop_start()
    yield made, lambda: answers.get(timeout=10)
    made.disconnect()
    made.loop_stop()


@pytest.mark.slow
def test_the_broker_needs_a_password_and_its_reader_cannot_publish():
    port, password = free_port(), "a $pa:ss#word"
    variables = {"MQTT_PASSWORD": password, "MQTT_READER_PASSWORD": "other"}
    variables |= {"MQTT_PORT": str(port), "MQTT_ADDRESS": "127.0.0.1"}
    variables["PATH"] = f"{Path(program('mosquitto')).parent}:{os.defpath}"
    # As in compose.yaml. Started by root, Mosquitto would change to an account of its own.
    account = {"user": 1883} if os.getuid() == 0 else {}
    script = (DEPLOY / "broker.sh").read_text()
    with subprocess.Popen(["sh", "-c", script], env=variables, cwd="/", **account) as broker:
        try:
            with client(port) as (_, answer):
                assert answer() == "Not authorized"
            for login, outcome in (
                (("toolsight", password), "No matching subscribers"),
                (("reader", "other"), "Not authorized"),
            ):
                with client(port, *login) as (made, answer):
                    assert answer() == "Success"
                    made.publish("toolsight/room1/command/confirm_view", qos=1)
                    assert answer() == outcome
        finally:
            broker.terminate()
