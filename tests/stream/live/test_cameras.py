"""Against real servers."""

import errno
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from ctypes.util import find_library
from fractions import Fraction
from itertools import islice, pairwise
from types import SimpleNamespace

import av
import cv2
import pytest

from tests.media import numbered, quadrants, write_video
from tests.needs import free_port, require
from tests.stream.live.scripted import ScriptedDetector
from tests.stream.live.servers import PASSWORD, USER, MediaMtx, publisher, self_signed, wait_for
from toolsight.stream.errors import SettingsError
from toolsight.stream.live.factory import live_session
from toolsight.stream.live.feed_list import list_feeds
from toolsight.stream.live.settings import FeedSettings, parse_origin
from toolsight.stream.live.sources import camera, opening, srt
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.settings.view import View

pytestmark = pytest.mark.slow

NO_DELAY = {"tune": "zerolatency", "g": "5"}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("camera") / "clip.mp4"
    return write_video(path, numbered(250), rate=20, options=NO_DELAY)


@contextmanager
def watching(*sources, **shared):
    session = live_session(list_feeds(sources, **shared), detector=ScriptedDetector())
    reader = session.subscribe(Subscription())
    with session:
        yield session, reader


def await_frames(session, more=5):
    before = [feed.frames for feed in session.status()]
    wait_for(
        lambda: all(f.frames >= n + more for f, n in zip(session.status(), before, strict=True))
    )


def await_reason(session, words, feed=0):
    wait_for(lambda: words in session.status()[feed].reason)


@contextmanager
def tcp_server(talk):
    """Yields its port. `talk(connection)` runs on a thread for each caller."""

    def answer(connection):
        with connection, suppress(OSError, av.FFmpegError):
            talk(connection)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=answer, args=[server.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=accept, daemon=True).start()
        yield server.getsockname()[1]
        server.shutdown(socket.SHUT_RDWR)


def stream_of(parts, step_s=0.02):
    """Sends H.264 in MPEG-TS. Each part is (frames, first stamp, stamped step, size)."""

    def talk(connection):
        for frames, first_s, stamped_s, size in parts:
            with av.open(
                connection.makefile("wb", 0), "w", "mpegts", {"flush_packets": "1"}
            ) as out:
                stream = out.add_stream("libx264", 50, options=dict(NO_DELAY))
                stream.codec_context.width, stream.codec_context.height = size
                stream.codec_context.time_base = Fraction(1, 1000)
                for number, picture in enumerate(numbered(frames, *size)):
                    frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                    frame.pts = round(1000 * (first_s + number * stamped_s))
                    frame.time_base = Fraction(1, 1000)
                    out.mux(stream.encode(frame))
                    time.sleep(step_s)

    return talk


def test_results_resume_after_the_server_is_killed_or_frozen(tmp_path, clip):
    with (
        MediaMtx(tmp_path) as server,
        publisher(clip, server.url()),
        watching(server.url(), timeout_s=1) as (session, reader),
    ):
        await_frames(session)
        server.kill()
        await_reason(session, "refused")
        server.start()
        await_frames(session)
        server.freeze()
        await_reason(session, "no answer for 1 s")
        server.thaw()
        await_frames(session)
    updates, events = reader.take()
    assert all(a.state.time_s < b.state.time_s for a, b in pairwise(updates))
    gaps = [b.utc_s - a.utc_s for a, b in pairwise(updates) if a.connection != b.connection]
    assert len(gaps) == session.status()[0].outages == 2
    assert gaps[1] >= 1
    assert [event.kind for event in events].count("feed_up") == 3


def test_login_tls_and_other_protocols(tmp_path, clip):
    require(any(map(find_library, srt.LIBRARY_NAMES)), "libsrt")
    certificate, key = self_signed(tmp_path)
    ports = {name: free_port() for name in ("rtsps", "srt", "rtmp", "udp")}
    settings = {f"{name}Address": f"127.0.0.1:{ports[name]}" for name in ("rtsps", "srt", "rtmp")}
    settings |= {"rtspEncryption": "optional", "rtspServerCert": certificate, "rtspServerKey": key}
    settings |= {
        "srt": True,
        "rtmp": True,
        "paths": {"all_others": {"srtReadPassphrase": PASSWORD}},
    }
    secure, udp = f"rtsps://localhost:{ports['rtsps']}/cam", f"udp://127.0.0.1:{ports['udp']}"
    with ExitStack() as stack:
        server = stack.enter_context(MediaMtx(tmp_path, **settings))
        stack.enter_context(publisher(clip, server.url(), server.url("locked"), udp))
        good = (
            server.url("locked", f"{USER}:{PASSWORD}@"),
            secure,
            f"srt://127.0.0.1:{ports['srt']}?streamid=read:cam&passphrase={PASSWORD}",
            f"rtmp://127.0.0.1:{ports['rtmp']}/cam",
            f"{udp}?localaddr=127.0.0.1",
        )
        session, _ = stack.enter_context(watching(*good, ca_file=certificate))
        refused, _ = stack.enter_context(watching(secure, server.url("locked", f"{USER}:wrong@")))
        await_frames(session)
        await_reason(refused, "is the certificate trusted", 0)
        await_reason(refused, "password was refused", 1)
        assert [feed.frames for feed in refused.status()] == [0, 0]
    with pytest.raises(SettingsError, match="an SRT address is"):
        live_session(["srt://127.0.0.1:9000?pasphrase=x"])


def test_an_srt_listener_waits_for_its_caller():
    require(any(map(find_library, srt.LIBRARY_NAMES)), "libsrt")
    url = f"srt://127.0.0.1:{free_port()}"
    with ThreadPoolExecutor() as pool:
        listening = pool.submit(srt.SrtSocket, parse_origin(f"{url}?mode=listener"), 10)
        with closing(srt.SrtSocket(parse_origin(url), 10)) as caller:
            srt.load_library().srt_send(caller._socket, b"packet", 6)
            with closing(listening.result()) as listener:
                assert (listener.read(4), listener.read(100)) == (b"pack", b"et")


def test_a_camera_that_speaks_only_udp(tmp_path, clip):
    rtp = free_port() // 2 * 2
    only_udp = {"rtpAddress": f"127.0.0.1:{rtp}", "rtcpAddress": f"127.0.0.1:{rtp + 1}"}
    source = f"udp+mpegts://127.0.0.1:{free_port()}"
    paths = {"cam": {"source": source}}
    with (
        MediaMtx(tmp_path, rtspTransports=["udp"], paths=paths, **only_udp) as server,
        publisher(clip, source.replace("+mpegts", "") + "?pkt_size=1316"),
    ):
        insisting = FeedSettings(
            "tcp", parse_origin(server.url()), ffmpeg={"rtsp_transport": "tcp"}
        )
        with watching(server.url(), insisting) as (session, _):
            wait_for(lambda: session.status()[0].frames > 5)
            assert session.status()[1].frames == 0


def test_a_camera_that_accepts_and_stays_mute_is_tried_again():
    calls = []

    def listen(connection):
        calls.append(connection)
        while connection.recv(1024):
            pass

    with (
        tcp_server(listen) as port,
        watching(f"rtsp://127.0.0.1:{port}/", timeout_s=0.1) as (session, _),
    ):
        await_reason(session, "no answer")
        wait_for(lambda: len(calls) > 1)


def test_python_exits_cleanly_while_readers_wait_for_a_camera():
    script = """
import sys, time, toolsight
toolsight.live_session(toolsight.list_feeds([sys.argv[1]] * 8, timeout_s=0.1)).start()
time.sleep(0.3)
"""
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"rtsp://127.0.0.1:{mute.getsockname()[1]}/"
        result = subprocess.run([sys.executable, "-c", script, url], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


def test_mjpeg_over_http_is_timed_by_arrival_and_reconnects_after_a_clean_close():
    def serve(connection):
        connection.recv(4096)
        connection.sendall(
            b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=b\r\n\r\n"
        )
        for picture in numbered(8):
            jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
            head = b"--b\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
            connection.sendall(head + jpeg + b"\r\n")
            time.sleep(0.1)

    with tcp_server(serve) as port, watching(f"http://127.0.0.1:{port}/video") as (session, reader):
        await_frames(session, 10)
    first = [update.state.time_s for update in reader if update.connection == 0]
    assert first[-1] > 0.35  # FFmpeg would stamp eight frames at 25 a second: 0.28 s.
    assert session.status()[0].outages >= 1


def test_a_jump_or_a_new_size_breaks_the_timeline_and_keeps_the_picture():
    parts = [(20, 100, 0.02, (128, 96)), (10, 900, 0.02, (128, 96)), (10, 20, 0.02, (128, 96))]
    parts += [(10, 20.2, 0.02, (256, 192)), (500, 20.4, 0.02, (256, 96))]
    masked = View(masks=((0, 0, 20, 20),))
    with (
        tcp_server(stream_of(parts)) as port,
        watching(f"tcp://127.0.0.1:{port}", view=masked) as (session, reader),
    ):
        await_reason(session, "may no longer hide")
    updates, events = reader.take()
    reasons = [event.details["reason"] for event in events if event.kind == "feed_down"]
    assert reasons[:3] == ["the timestamps jumped"] * 2 + ["the picture changed to 256x192"]
    assert all(0 < b.state.time_s - a.state.time_s < 20 for a, b in pairwise(updates))
    assert {update.geometry.picture_wh for update in updates} == {(128, 96)}


def test_a_decoder_that_is_too_slow_skips_to_the_present():
    with tcp_server(stream_of([(2000, 0, 0.05, (128, 96))], 0.05)) as port:
        source = camera.Camera(list_feeds([f"tcp://127.0.0.1:{port}"])[0])
        frames = source.frames(threading.Event())
        for previous, frame in pairwise(frames):
            if source.skipped:
                assert frame.index - previous.index == source.skipped + 1
                break
            time.sleep(0.15)
        frames.close()


def test_timestamps_that_run_slow_are_replaced_by_arrival(monkeypatch):
    monkeypatch.setattr(camera, "CATCH_UP_S", 0.2)
    with tcp_server(stream_of([(2000, 0, 0.005, (128, 96))])) as port:
        source = camera.Camera(list_feeds([f"tcp://127.0.0.1:{port}"])[0])
        frames = source.frames(threading.Event())
        last = next(frame for frame in frames if source.skipped)
        skipped = source.skipped
        later = [frame for _, frame in zip(range(20), frames, strict=False)]
        frames.close()
    assert source.skipped == skipped
    assert later[-1].time_s - last.time_s > 0.2  # Their stamps say 0.1 s.


@pytest.mark.parametrize(("stamped_s", "frames"), [(0.1, 250), (5, 20)])
def test_timestamps_that_run_fast_are_replaced_by_arrival(stamped_s, frames):
    with tcp_server(stream_of([(2000, 0, stamped_s, (128, 96))])) as port:
        source = camera.Camera(list_feeds([f"tcp://127.0.0.1:{port}"])[0])
        with closing(source.frames(threading.Event())) as coming:
            seen = [(frame, source.now_s()) for frame in islice(coming, frames)]
    assert max(frame.time_s - now_s for frame, now_s in seen) <= 1.05
    assert seen[-1][0].connection <= 2
    assert "timed by their arrival" in source.notes[0]


def snapshots(picture, kind=".jpg"):
    """Answers each request with `picture()`, or hangs up if that is None."""

    def serve(connection):
        connection.recv(4096)
        if (pixels := picture()) is not None:
            data = cv2.imencode(kind, pixels)[1].tobytes()
            connection.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(data) + data)

    return tcp_server(serve)


@pytest.mark.parametrize(("path", "kind"), [("snap.jpg", ".jpg"), ("snap.cgi?n=1", ".png")])
def test_a_snapshot_address_is_polled_as_one_timeline(path, kind):
    pictures = numbered(6)
    with (
        snapshots(lambda: next(pictures, None), kind) as port,
        watching(f"http://127.0.0.1:{port}/{path}") as (session, reader),
    ):
        wait_for(lambda: session.status()[0].condition == "down")
    updates = list(reader)
    assert [update.connection for update in updates] == [0] * 6
    assert updates[-1].state.time_s >= 0.5
    assert session.status()[0].outages == 1


def first_picture(view, *ports):
    """The last camera's."""
    session = live_session(
        list_feeds([f"http://127.0.0.1:{port}/a.jpg" for port in ports], view=view),
        detector=ScriptedDetector(),
    )
    wanted = session.subscribe(Subscription([0], session.status()[-1].name, pixels=True))
    with session:
        return next(iter(wanted)).frame.to_rgb()


def test_a_mask_follows_a_resolution_that_rose_before_a_restart():
    size, view = [128, 96], View(masks=[(0, 0, 32, 24)])
    with snapshots(lambda: cv2.resize(quadrants() | 64, size)) as port:
        assert first_picture(view, port)[:24, :32].max() == 0
        size[:] = 256, 192
        picture = first_picture(view, port)
        assert picture[:48, :64].max() == 0 < picture[60, 80].max()
        size[:] = 256, 96
        with watching(f"http://127.0.0.1:{port}/a.jpg", view=view) as (session, _):
            await_reason(session, "changed its shape")
        assert session.status()[0].frames == 0


def test_one_mask_over_cameras_of_two_sizes_hides_what_it_would_on_each():
    with (
        snapshots(lambda: time.sleep(0.5) or quadrants() | 64) as small,
        snapshots(lambda: cv2.resize(quadrants() | 64, (256, 192))) as large,
    ):
        picture = first_picture(View(masks=[(16, 12, 32, 24)]), small, large)
    assert picture[12:24, 16:32].max() == picture[24:48, 32:64].max() == 0 < picture[70, 90].max()


@pytest.mark.parametrize("blocks", [False, True])
def test_a_local_camera_is_steady_through_eagain_and_down_when_it_stalls(clip, monkeypatch, blocks):
    opened, released = [], threading.Event()

    @contextmanager
    def device(settings):
        def demux():
            if (packet := next(packets, None)) is not None and len(opened) == 1:
                yield packet
            elif blocks:
                released.wait()
            raise av.error.BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")

        opened.append(settings)
        with av.open(clip) as real:
            packets, name = islice(real.demux(), 30), SimpleNamespace(name="avfoundation")
            yield SimpleNamespace(demux=demux, streams=real.streams, format=name, duration=0)

    monkeypatch.setattr(camera, "open_camera", device)
    monkeypatch.setattr("toolsight.stream.live.feed.STALLED_AFTER_S", 0.1)
    with watching(0, timeout_s=1) as (session, _):
        await_reason(session, "no answer for 1 s")
        (feed,) = session.status()
        released.set()
    assert (feed.frames + feed.dropped, feed.outages, feed.state) == (30, 1, None)


def test_ffmpeg_takes_the_flag_that_keeps_a_device_from_blocking(clip):
    with av.open(clip, container_options=dict(opening.NON_BLOCKING)) as container:
        assert container.flags & av.container.Flags.non_block.value


def test_windows_is_told_that_a_ca_file_does_not_reach_cameras(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(opening, "IGNORES_CA_FILE", True)
    (tmp_path / "ca.pem").touch()
    (feed,) = list_feeds([f"rtsps://localhost:{free_port()}/"], ca_file=tmp_path / "ca.pem")
    opening.check_readable(feed)
    assert "certlm.msc" in caplog.text
    assert "certlm.msc" in opening.explain(OSError(errno.EIO, "I/O error"), feed, 0, False)
