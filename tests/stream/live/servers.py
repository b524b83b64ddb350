"""Real servers on loopback, which tests and benchmarks can kill, freeze and restart."""

import base64
import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from urllib.parse import quote

from paho.mqtt.client import CallbackAPIVersion, Client
from paho.mqtt.publish import single

from tests.needs import ROOT, free_port, program

USER, PASSWORD = "nurse", "s3cr@t/w#rd"
SECRET_PARTS = ("s3cr", "w#rd", "w%23rd")


def wait_for(condition, timeout_s=20, step_s=0.02):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(step_s)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def self_signed(folder, host="localhost"):
    """A certificate and its key."""
    certificate, key = folder / f"{host}.pem", folder / f"{host}.key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = "-subj", f"/CN={host}", "-addext", f"subjectAltName=DNS:{host}"
    files = "-out", certificate, "-keyout", key
    subprocess.run(
        [program("openssl"), *request.split(), *names, *files], check=True, capture_output=True
    )
    return certificate, key


class Process:
    def __init__(self, arguments, port=None, **options):
        self._arguments, self._options, self.port = list(map(str, arguments)), options, port

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self._arguments, **quiet | self._options)
        if self.port:
            wait_for(lambda: listens(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)


def publisher(clip, *urls, sent_log=None):
    environment = os.environ | ({"SENT_LOG": str(sent_log)} if sent_log else {})
    arguments = sys.executable, "-m", "tests.stream.live.publisher", clip, *urls
    return Process(arguments, cwd=ROOT, env=environment)


class MediaMtx(Process):
    """Anyone may publish, and read any path but `locked`, which takes the login."""

    def __init__(self, folder, **settings):
        port = free_port()
        digest = base64.b64encode(hashlib.sha256(PASSWORD.encode()).digest()).decode()
        anyone = [{"action": "publish"}, {"action": "read", "path": "~^cam"}]
        usual = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "logLevel": "error",
            "rtspAddress": f"127.0.0.1:{port}",
            "rtspTransports": ["tcp"],
            "authInternalUsers": [
                {"user": "any", "permissions": anyone},
                {"user": USER, "pass": f"sha256:{digest}", "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        config = folder / f"mediamtx-{port}.yml"
        config.write_text(json.dumps(usual | settings, default=str))
        super().__init__([program("mediamtx"), config], port, cwd=folder)

    def url(self, path="cam", login=""):
        return f"rtsp://{login}127.0.0.1:{self.port}/{path}"


class Mosquitto(Process):
    """Takes the login alone, over TLS if it has a certificate."""

    def __init__(self, folder, certificate=None, key=None, rules=None):
        port, passwords = free_port(), folder / "passwords"
        subprocess.run(
            [program("mosquitto_passwd"), "-c", "-b", passwords, USER, PASSWORD], check=True
        )
        lines = [f"listener {port} 127.0.0.1", f"password_file {passwords}", "user root"]
        lines += [f"certfile {certificate}", f"keyfile {key}"] if certificate else []
        if rules:
            (folder / "rules").write_text("\n".join([f"user {USER}", *rules, ""]))
            lines.append(f"acl_file {folder / 'rules'}")
        config = folder / "mosquitto.conf"
        config.write_text("\n".join(lines) + "\n")
        self.certificate = certificate
        super().__init__([program("mosquitto"), "-c", config], port)

    def url(self, password=PASSWORD):
        place = "mqtts://{}localhost" if self.certificate else "mqtt://{}127.0.0.1"
        return place.format(f"{USER}:{quote(password, safe='@/#')}@") + f":{self.port}/or"


@contextmanager
def subscriber(broker):
    """Yields the list of (topic, content) that it has received."""
    received, ready = [], threading.Event()
    client = Client(CallbackAPIVersion.VERSION2)
    client.username_pw_set(USER, PASSWORD)
    if broker.certificate:
        client.tls_set(str(broker.certificate))
    client.on_connect = lambda *_: client.subscribe("#", qos=1)
    client.on_subscribe = lambda *_: ready.set()
    client.on_message = lambda _, __, m: received.append((m.topic, _content(m)))
    client.connect("localhost", broker.port)
    client.loop_start()
    assert ready.wait(10)
    yield received
    client.disconnect()
    client.loop_stop()


def _content(message):
    return message.payload if "/command/" in message.topic else json.loads(message.payload)


def statuses(received):
    return [content for topic, content in received if topic == "or/status"]


def publish(broker, topic, text="", retain=False):
    login = {"username": USER, "password": PASSWORD}
    single(topic, text, 1, retain, "127.0.0.1", broker.port, auth=login)


def fetch(port, path, body=None, token=None):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", body, headers)
    try:
        with direct.open(request) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
