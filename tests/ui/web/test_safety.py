"""What a server without options refuses."""

import io
import json
import pickle
import socket
from pathlib import Path

import httpx
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.ui.web.harness import live_socket, open_tab, upload
from toolsight.ui.web.live.webcam import STAMP

pytestmark = pytest.mark.slow


@pytest.fixture
def visitor(server):
    clients = []

    def new():
        clients.append(httpx.Client(base_url=server.url, timeout=45))
        clients[-1].get("/config")
        return clients[-1]

    yield new
    for client in clients:
        client.close()


def file_data(path):
    return {"path": str(path), "meta": {"_type": "gradio.FileData"}}


def call_detect(client, *data):
    return client.post("/gradio_api/call/detect", json={"data": data})


def test_it_listens_on_loopback_alone_and_connects_nowhere(server):
    connections = psutil.Process(server.process.pid).net_connections()
    assert [c.laddr.ip for c in connections if c.status == "LISTEN"] == ["127.0.0.1"]
    assert {c.laddr.port for c in connections} == {httpx.URL(server.url).port}


def test_analytics_history_and_monitoring_are_off(visitor):
    client = visitor()
    config = client.get("/config").json()
    assert not (config["analytics_enabled"] or config["run_history"])
    for path in ("/monitoring", "/gradio_api/runs", "/gradio_api/deep_link", "/docs"):
        assert client.get(path).status_code == 404


def test_visitors_cannot_make_it_open_a_url_or_a_path(visitor, footage):
    client = visitor()
    own = client.put("/uploads?name=a.jpg", content=footage.still.read_bytes()).json()
    assert call_detect(client, file_data(own), False).status_code == 200
    with socket.create_server(("127.0.0.1", 0)) as bait:
        url = f"http://127.0.0.1:{bait.getsockname()[1]}/a.jpg"
        climbing = f"{Path(own).parent}{'/..' * 12}{footage.still}"
        for target in (url, footage.still, climbing):
            assert call_detect(client, file_data(target), False).status_code == 403
            assert call_detect(client, file_data(own), [file_data(target)]).status_code == 403
            for route in ("file=", "proxy=", "file/"):
                assert client.get(f"/gradio_api/{route}{target}").status_code == 404
        assert call_detect(client, file_data(own) | {"url": url}, False).status_code == 403
        bait.setblocking(False)
        with pytest.raises(BlockingIOError):
            bait.accept()


def test_one_visitor_cannot_reach_anothers_files(page, visitor, server, footage):
    open_tab(page, "Recordings")
    upload(page, footage.mirrored)
    expect(page.locator(".ts-lanes")).to_be_visible()
    other = visitor()
    for path in ("/results/mirrored/hands.csv", "/results/comparison.csv"):
        assert page.request.get(server.url + path).status == 200
        assert other.get(path).status_code == httpx.get(server.url + path).status_code == 404
    video = next(server.temporary.rglob("mirrored.mp4"))
    assert other.get(f"/gradio_api/file={video}").status_code == 404
    assert call_detect(other, file_data(video), False).status_code == 403


def test_other_sites_and_proxies_are_refused(server, visitor):
    client = visitor()
    assert client.get("/config", headers={"Origin": server.url}).status_code == 200
    for headers in (
        {"Host": "elsewhere.invalid"},
        {"X-Forwarded-Host": "elsewhere.invalid"},
        {"Origin": "http://elsewhere.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "video"},
    ):
        assert client.get("/config", headers=headers).status_code == 403, headers
    with pytest.raises(InvalidStatus), live_socket(server.url, origin="http://elsewhere.invalid"):
        pass


def test_checkpoints_and_large_bodies_are_refused(server, visitor):
    client, before = visitor(), set(server.temporary.rglob("*.*"))
    for name, content, status in (
        ("weights.mp4", pickle.dumps({"weights": [1.0]}), 415),
        ("weights.PT", b"anything", 415),
        ("large.mp4", bytes(5_000_001), 413),
    ):
        assert client.put(f"/uploads?name={name}", content=content).status_code == status
        sent = client.post("/gradio_api/upload", files={"files": (name, content)})
        assert sent.status_code == status
    assert client.put("/uploads?name=a.mp4", content=iter([b"endless"])).status_code == 411
    assert call_detect(client, "a" * 300_000).status_code == 413
    assert client.post("/gradio_api/queue/join", content=b"[" * 100_000).status_code == 403
    assert set(server.temporary.rglob("*.*")) <= before


def jpeg(size):
    buffer = io.BytesIO()
    Image.new("L", size).save(buffer, "JPEG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    "message",
    [
        pytest.param(b"", id="empty"),
        pytest.param(STAMP.pack(1) + b"no picture", id="no picture"),
        pytest.param(STAMP.pack(1) + jpeg((4000, 4000)), id="vast"),
        pytest.param(STAMP.pack(float("nan")) + jpeg((64, 48)), id="no time"),
        pytest.param(json.dumps({"view_request": {"delay": 1e9}}), id="long delay"),
        pytest.param('{"clock": NaN}', id="no clock"),
        pytest.param(json.dumps({"command": {"feed": "", "action": "run"}}), id="no command"),
        pytest.param("[" * 10_000, id="nested"),
    ],
)
def test_a_bad_message_closes_the_socket(server, message):
    with live_socket(server.url) as live:
        live.send(message)
        with pytest.raises(ConnectionClosed, match="1008"):
            for _ in range(60):
                live.recv(45)
