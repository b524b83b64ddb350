"""No masked pixel is in any file, page or training set, whatever the picture does."""

import io
import shutil
from contextlib import suppress
from types import SimpleNamespace
from uuid import uuid4

import av
import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.media import decoded, secret_in, with_secret, write_video
from tests.stream.live.scripted import ScriptedDetector
from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.errors import InputError
from toolsight.stream.live.factory import live_session
from toolsight.stream.live.feed_list import list_feeds
from toolsight.stream.live.settings import Outputs
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.results.editing import edit
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.settings.view import Area, View
from toolsight.stream.tracking.edits import AddMask
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.pictures import read_picture
from toolsight.stream.video.regions import in_pixels
from toolsight.training.hands import labelling
from toolsight.ui.web.library.media import Media
from toolsight.ui.web.live.channel import Channel
from toolsight.ui.web.live.viewer import Viewer, ViewRequest

pytestmark = pytest.mark.slow

SHAPES = [(320, 180), (240, 180), (180, 320)]
PLACES = [(0.25, 0.25, 0.5, 0.5), (0, 0, 0.375, 0.5), (0.625, 0.375, 1, 0.875)]
FRAMES = 3
MJPEG = {"codec": "mjpeg", "pix_fmt": "yuvj420p"}

sizes = st.builds(
    lambda shape, scale: (shape[0] * scale // 2, shape[1] * scale // 2),
    st.sampled_from([SHAPES[0]] * 3 + SHAPES),
    st.sampled_from([2, 3, 4]),
)
recordings = st.tuples(st.lists(sizes, min_size=1, max_size=3), st.sampled_from([0, 90, 180, 270]))
rooms = st.fixed_dictionaries(
    {
        "runs": st.lists(recordings, min_size=1, max_size=2),
        "place": st.sampled_from(PLACES),
        "form": st.sampled_from(["pixels", "pixels", "area", "fractions"]),
        "crop": st.sampled_from([None, (0.1, 0.2, 0.9, 0.8)]),
        "mirror": st.booleans(),
    }
)
RISES = {"runs": [([(320, 180), (240, 180)], 0), ([(640, 360)], 90)], "place": PLACES[0]}
RISES |= {"form": "pixels", "crop": None, "mirror": False}
few = settings(max_examples=8, phases=[Phase.explicit, Phase.generate])


def film(path, run, place):
    """One file, whose picture has each of the run's sizes in turn, and is stored turned."""
    sizes_wh, degrees = run
    with av.open(path, "w") as out:
        stream = None
        for part, size_wh in enumerate(sizes_wh):
            stored = [np.rot90(with_secret(size_wh, place), -degrees // 90)] * FRAMES
            piece = write_video(path.with_suffix(".piece"), stored, container="avi", **MJPEG)
            with av.open(piece) as source:
                if stream is None:
                    stream = out.add_stream_from_template(source.streams.video[0])
                    stream.set_display_rotation(degrees)
                for packet in filter(lambda packet: packet.size, source.demux()):
                    packet.pts = packet.dts = packet.pts + part * FRAMES
                    packet.stream = stream
                    out.mux(packet)
    return path


def mask_of(room):
    """Drawn on the first picture of the first run."""
    picture_wh = room["runs"][0][0][0]
    pixels = tuple(np.multiply(room["place"], picture_wh * 2))
    forms = {"pixels": pixels, "area": Area(pixels, picture_wh), "fractions": room["place"]}
    return forms[room["form"]]


def view_of(room):
    return View(room["mirror"], room["crop"], [mask_of(room)])


def pictures_under(folder):
    found = [picture for file in folder.rglob("*.mp4") for _, picture in decoded(file)]
    return found + [read_picture(file) for file in folder.rglob("*.jpg")]


def assert_masked(pictures):
    """And something else does show, or this would prove nothing."""
    assert not any(map(secret_in, pictures))
    assert any(np.mean(abs(picture - 128.0).max(2) < 9) > 0.3 for picture in pictures)


def on_the_page(results, folder):
    """Writes the player's footage into `folder`, and returns the box editor's stills."""
    folder.mkdir(exist_ok=True)

    def made(name, version, write, progress):
        write(path := folder / f"{uuid4()}.mp4", progress)
        return path

    cache = SimpleNamespace(made=made)
    media = Media(SimpleNamespace(results=results, cache=cache, footage_path=results.source_path))
    media.annotated()
    for piece in media.pieces():
        media.clip("piece.mp4", piece)
    return [media.frame_at(n / 10).to_rgb() for n in range(3)]


def on_the_live_tab(update):
    packets = []
    viewer = Viewer.__new__(Viewer)
    viewer.view_request, viewer.offer = ViewRequest(frozenset("a"), "a", 0), packets.append
    Channel("a", {viewer}).publish(update, [])
    jpeg = packets[0].content[packets[0].content.index(b"\xff\xd8") :]
    return np.array(Image.open(io.BytesIO(jpeg)))


@few
@given(rooms)
@example(RISES)
def test_recorded_videos(tmp_path_factory, room):
    folder, detector = tmp_path_factory.mktemp("room"), ScriptedDetector()
    out, stills = folder / "out", []
    videos = [film(folder / f"{n}.mov", run, room["place"]) for n, run in enumerate(room["runs"])]
    assert secret_in(VideoFile(videos[0]).frame_at(0).to_rgb())
    for video in videos:
        with suppress(InputError):  # Another shape, under a mask that cannot follow.
            results = analyze(video, out, Analysis(view=view_of(room)), detector)
            stills += on_the_page(results, out / "pages")
    assert_masked(pictures_under(out / "0"))
    assert_masked(pictures_under(out) + stills)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(labelling, "HandDetector", lambda *_, **__: detector)
        labelling.label_videos(out, folder / "sets/of results")
        with suppress(InputError):
            labelling.label_videos(videos, folder / "sets/of videos", view=view_of(room))
    assert_masked(pictures_under(folder / "sets"))


@few
@given(rooms, st.booleans())
@example(RISES, False)
def test_a_mask_that_is_added_later(tmp_path_factory, room, has_source):
    folder = tmp_path_factory.mktemp("room")
    video = film(folder / "a.mov", room["runs"][0], room["place"])
    results = analyze(
        video, folder / "out", Analysis(view=View(crop=room["crop"])), ScriptedDetector()
    )
    assert any(map(secret_in, pictures_under(folder / "out")))
    if not has_source:
        video.unlink()
    else:
        edit(
            results,
            AddMask(
                in_pixels(View(masks=[mask_of(room)]).masks[0], results.manifest.picture_wh, "mask")
            ),
        )
        assert_masked(on_the_page(results, folder / "pages") + pictures_under(folder / "pages"))
    rebuild(results.folder, masks=[mask_of(room)])
    assert_masked(pictures_under(folder / "out"))


@few
@given(rooms, st.booleans())
@example(RISES, False)
def test_a_feed_across_restarts(tmp_path_factory, room, keeps_its_folder):
    folder, shown = tmp_path_factory.mktemp("room"), []
    for number, run in enumerate(room["runs"]):
        shutil.copy(film(folder / "next.mov", run, room["place"]), camera := folder / "camera.mov")
        out = folder / "out" / str(0 if keeps_its_folder else number)
        feeds, updates = list_feeds([camera], view=view_of(room)), Subscription([0], pixels=True)
        with suppress(InputError):
            outputs = Outputs(out=out, annotate=True)
            session = live_session(
                feeds, Smoothing(delay_s=0), outputs, detector=ScriptedDetector()
            )
            session.subscribe(updates)
            with session:
                shown += [on_the_live_tab(update) for update in updates if hasattr(update, "frame")]
    assert_masked(shown)
    assert_masked(pictures_under(folder / "out"))


def contrast(part):
    """Between neighbouring checks."""
    return np.abs(part[:, 4:].astype(int) - part[:, :-4]).mean()


@pytest.mark.parametrize("tool", ["forceps", None])
def test_hands_only_in_every_output(tmp_path, monkeypatch, tool):
    """The scripted hand lies at 10,20,60,70. Checks survive only where nothing blurs them."""
    checks = (np.indices((180, 320)) // 4).sum(0) % 2 * 160 + 40
    video = write_video(tmp_path / "a.mp4", [np.dstack([checks.astype(np.uint8)] * 3)] * 6)
    view, detector, out = View(hands_only=True), ScriptedDetector(tool), tmp_path / "out"
    shown = on_the_page(analyze(video, out, Analysis(view=view), detector), out / "pages")
    monkeypatch.setattr(labelling, "HandDetector", lambda *_, **__: detector)
    labelling.label_videos(video, out / "set", view=view)
    outputs, updates = Outputs(out=out / "live", annotate=True), Subscription([0], pixels=True)
    feeds = list_feeds([video], view=view)
    session = live_session(feeds, Smoothing(delay_s=0), outputs, detector=detector)
    session.subscribe(updates)
    with session:
        shown += [on_the_live_tab(update) for update in updates if hasattr(update, "frame")]
    assert max(contrast(picture[90:130, 150:300]) for picture in shown + pictures_under(out)) < 5
    for pictures in shown[:3], shown[3:], *map(pictures_under, out.glob("[!.]*")):
        assert any(contrast(picture[45:60, 20:50]) > 80 for picture in pictures) == bool(tool)
