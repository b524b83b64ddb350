"""A real server and a real browser, for the tests and the benchmark."""

import asyncio
import base64
import io
import json
import os
import signal
import struct
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from anyio.from_thread import start_blocking_portal
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from websockets.asyncio.client import connect

from tests.needs import command, free_port, program
from tests.stream.live.servers import wait_for

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
LOGIN = {"username": "educator", "password": "long enough"}
MASK = (0, 400, 120, 480)


class Server(NamedTuple):
    url: str
    process: subprocess.Popen
    log: Path
    temporary: Path


@contextmanager
def serving(*arguments, port=None, **environment):
    """`toolsight serve`, with nothing on its PATH: it must need no ffmpeg and no node."""
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder:
        log, temporary = Path(folder, "log"), Path(folder, "temporary")
        temporary.mkdir()
        own = {"PATH": "", "TMPDIR": str(temporary), "XDG_STATE_HOME": folder}
        with log.open("wb") as output:
            process = subprocess.Popen(
                command("serve", "--port", port, *arguments),
                stdout=output,
                stderr=output,
                env=os.environ | own | environment,
            )
        try:
            wait_for(
                lambda: "(Ctrl+C stops it)\n" in log.read_text() or process.poll() is not None, 90
            )
            assert process.poll() is None, log.read_text()
            scheme = "https" if "--certificate" in arguments else "http"
            yield Server(f"{scheme}://127.0.0.1:{port}", process, log, temporary)
        finally:
            process.send_signal(signal.SIGCONT)
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
        assert "Traceback" not in log.read_text(), log.read_text()


@contextmanager
def chromium(camera=None):
    """`camera` is an MJPEG or Y4M file, which the browser takes for its webcam."""
    fake = [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-video-capture={camera}",
    ]
    with sync_playwright() as playwright:
        arguments = QUIET_CHROMIUM + fake * bool(camera)
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=arguments)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def firefox():
    """Debian's own, over WebDriver BiDi."""
    with sync_playwright() as playwright:
        browser = playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=program("firefox-esr"),
            # A page without the focus sends no change or blur events, and a download would take it.
            firefox_user_prefs={
                "focusmanager.testmode": True,
                "browser.download.alwaysOpenPanel": False,
                "browser.download.panel.shown": True,
            },
        )
        try:
            yield browser
        finally:
            browser.close()


def drawn_webcam(still):
    """A script that makes a picture the webcam, since Firefox cannot take a file for one."""
    url = json.dumps(f"data:image/jpeg;base64,{base64.b64encode(still.read_bytes()).decode()}")
    return f"""if (navigator.mediaDevices) navigator.mediaDevices.getUserMedia = async () => {{
        const [image, canvas] = [new Image(), document.createElement("canvas")];
        image.src = {url};
        await image.decode();
        Object.assign(canvas, {{ width: image.width, height: image.height }});
        const pen = canvas.getContext("2d");
        setInterval(() => pen.drawImage(image, (Date.now() / 70) % 11, 0), 66);
        return canvas.captureStream();
    }};"""


def log_in(page, password=LOGIN["password"]):
    page.get_by_label("Name").fill(LOGIN["username"])
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def hand(page, side, view="causal"):
    return page.locator(f"[data-view={view}] [data-side={side}] output")


def shown(page, field):
    return page.locator(f"[data-show={field}]")


def pixels_of(canvas):
    """What a canvas holds, as RGBA, at its own size."""
    content = base64.b64decode(canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2])
    return np.array(Image.open(io.BytesIO(content)).convert("RGBA"), int)


def picture(page):
    return pixels_of(page.locator("[data-view=causal] .ts-screen canvas"))[..., :3]


def start_webcam(page):
    """Gives the camera's track, once its frames have come back."""
    page.evaluate("""() => {
        const devices = navigator.mediaDevices, ask = devices.getUserMedia.bind(devices);
        devices.getUserMedia = async (wanted) => (window.camera = await ask(wanted));
    }""")
    page.get_by_role("button", name="Use my webcam").click()
    expect(shown(page, "name")).to_have_text("Your webcam")
    expect(shown(page, "state")).to_have_text("live")
    return page.evaluate_handle("camera.getTracks()[0]")


def upload(page, *files):
    """Through the drop zone of the tab that is showing."""
    page.locator(".ts-drop[data-ready]:visible input").set_input_files(files)


@contextmanager
def live_socket(url, feed="Room 1", view_request=None, cookies=None, **options):
    """What a page opens, without the page.

    The blocking client of websockets reads and writes one TLS socket from two threads, and now and
    then hangs in its handshake. The asyncio client keeps both on one.
    """
    headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in (cookies or {}).items())}
    address = f"{url.replace('http', 'ws', 1)}/live"
    opening = connect(address, additional_headers=headers, proxy=None, **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(opening) as opened:
        socket = SimpleNamespace(
            send=lambda message: portal.call(opened.send, message),
            recv=lambda timeout_s: portal.call(asyncio.wait_for, opened.recv(), timeout_s),
        )
        socket.send(
            json.dumps(
                {
                    "view_request": {"feeds": [feed], "focus": feed, "delay": 0.5}
                    | (view_request or {})
                }
            )
        )
        yield socket


def unpack(message):
    """The header and the JPEG of a message on the live socket."""
    end = 4 + struct.unpack_from(">I", message)[0]
    return json.loads(message[4:end]), message[end:]
