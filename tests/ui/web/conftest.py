"""One browser and two servers for all of the web app's tests: each costs seconds to start."""

import os
import re
import ssl
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.media import write_video
from tests.needs import free_port
from tests.stream.live.servers import self_signed
from tests.ui.web.harness import LAPTOP, LOGIN, MASK, chromium, drawn_webcam, firefox, serving
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands.dataset import read_dataset

TIMEOUT_MS = 45_000
LOST = re.compile(r"establish a connection to the server at ws|wss?://\S+ was interrupted")
"""Firefox counts a lost WebSocket among a page's errors."""
IN_FIREFOX = os.environ.get("TEST_BROWSER") == "firefox"


@pytest.fixture(scope="package")
def footage(shared_data, tmp_path_factory):
    """A real still and clips of it: a needle driver in the right hand, forceps in the left."""
    folder = tmp_path_factory.mktemp("footage")
    data = read_dataset(shared_data / "vts")
    wanted = [data.names.index(name) for name in ("Right_Needle_driver", "Left_Forceps")]
    still = next(s for s in data.splits["train"] if sorted(x.class_id for x in s.labels) == wanted)
    pixels = read_picture(still.picture)
    frames = [np.roll(pixels, abs(step - 10), axis=1) for step in range(20)]
    with (folder / "camera.mjpeg").open("wb") as camera:
        for frame in frames:
            Image.fromarray(frame).save(camera, "JPEG", quality=90)
    return SimpleNamespace(
        still=still.picture,
        pixels=pixels,
        right_box=next(label.box for label in still.labels if label.class_id == wanted[0]),
        camera=folder / "camera.mjpeg",
        clip=write_video(folder / "clip.mp4", frames * 3),
        mirrored=write_video(folder / "mirrored.mp4", [frame[:, ::-1] for frame in frames]),
        long=write_video(folder / "long.mp4", [pixels[::8, ::8]] * 6000),
    )


@pytest.fixture(scope="package")
def server():
    """As it starts by default, but for a small limit on uploads."""
    with serving("--max-upload-gb", 0.005) as running:
        yield running


@pytest.fixture(scope="module")
def room(footage, tmp_path_factory):
    """With a login, HTTPS, a library and feeds, of which the last is off."""
    folder = tmp_path_factory.mktemp("room")
    certificate, key = self_signed(folder)
    library, lines = folder / "library", folder / "states.jsonl"
    off = f"rtsp://nurse:camera-secret@127.0.0.1:{free_port()}/cam"
    with serving(
        *("--certificate", certificate, "--key", key, "--results", library, "--jsonl", lines),
        *("--source", f"Room 1={footage.clip}", "--source", f"Room 2={off}"),
        *("--network", "fast", "--loop", "--mask", ",".join(map(str, MASK))),
        TOOLSIGHT_LOGIN=":".join(LOGIN.values()),
    ) as running:
        yield SimpleNamespace(
            url=running.url.replace("127.0.0.1", "localhost"),
            log=running.log,
            trust=ssl.create_default_context(cafile=certificate),
            library=library,
            lines=lines,
        )


@pytest.fixture
def member(room):
    """An HTTP client that has logged in."""
    with httpx.Client(base_url=room.url, verify=room.trust, timeout=45) as client:
        client.post("/login", data=LOGIN).raise_for_status()
        yield client


@pytest.fixture(scope="package")
def browser(footage):
    expect.set_options(timeout=TIMEOUT_MS)
    with firefox() if IN_FIREFOX else chromium(footage.camera) as running:
        yield running


@pytest.fixture(scope="module")
def visit(browser, footage):
    """Opens a page as a new visitor. It must never ask another host, nor raise an error."""
    contexts, faults = [], []

    def open_page(url):
        contexts.append(browser.new_context(viewport=LAPTOP, ignore_https_errors=True))
        if IN_FIREFOX:
            contexts[-1].add_init_script(drawn_webcam(footage.still))
        page = contexts[-1].new_page()
        page.set_default_timeout(TIMEOUT_MS)
        own = ("/".join(url.split("/")[:3]) + "/", "data:", "blob:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on("pageerror", lambda error: LOST.search(str(error)) or faults.append(str(error)))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="module")
def page(visit, server):
    return visit(server.url)
