"""Edits, pictures and downloads of one recording, through their routes."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
from PIL import Image

from tests.media import number_in, numbered, write_video
from tests.stream.results.scripted import write_results
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.results.editing import edit
from toolsight.stream.results.folder import Results
from toolsight.stream.settings.analysis import Analysis, Span
from toolsight.stream.settings.view import View
from toolsight.stream.tracking.edits import AddMask
from toolsight.stream.video.writer import VideoWriter
from toolsight.ui.web.library import media

MASK = [16, 16, 64, 48]


@pytest.fixture
def scripted(app):
    """20 s at 10 frames a second, with one suture."""
    return write_results(app.folder / "one")


@pytest.fixture
def white(tmp_path):
    return write_video(tmp_path / "white.mp4", [np.full((96, 128, 3), 230, np.uint8)] * 30)


def figures(view):
    return {figure["title"]: figure["text"] for figure in view["figures"]}


def test_nothing_is_encoded_until_the_annotated_video_is_downloaded(app, clip, monkeypatch):
    with monkeypatch.context() as patched:
        patched.delattr(VideoWriter, "write")
        app.edit(app.add(clip), "tool", start=0, end=1, tool="scissors")
        for file in ("footage-0.mp4", "case-1.mp4", "results.zip", "report.html", "hands.csv"):
            assert app.file(f"case/{file}")
        app.call("recordings/case/smooth", smoother="none", delay="0")
        assert app.store.finished("case").error is None
    first = app.file("case/annotated.mp4")
    app.edit("case", "tool", start=0, end=2, tool="forceps")
    assert app.file("case/annotated.mp4") != first


def test_figures_and_downloads_follow_an_edit_and_its_undo(app, scripted):
    assert figures(app.read("recordings/one"))["Sutures"] == "1"
    done = app.edit("one", "tool", hand="right", start=12.98, end=15.03, tool="empty")
    assert figures(done["view"])["Sutures"] == "0"
    assert done["view"]["checked"] == {"left": [], "right": [[13, 15]]}
    assert done["view"]["checked_share"] == pytest.approx(0.05)
    assert b"scissors" not in app.file("one/segments.csv")
    assert figures(app.edit("one", "undo", step=done["step"])["view"])["Sutures"] == "1"
    assert b"scissors" in app.file("one/segments.csv")
    assert scripted.history()[0].by == "educator"


def test_further_picks_are_other_frames(app, scripted):
    first = [pick["frame"] for pick in app.read("recordings/one/picks", count=5)]
    more = app.read("recordings/one/picks", count=5, taken=",".join(map(str, [*first, 999])))
    assert len({*first, *(pick["frame"] for pick in more)}) == 10


def test_an_edit_that_arrives_twice_counts_once(app, scripted):
    answers = [app.edit("one", "swap", ticket="same", start=0, end=20) for _ in range(2)]
    assert answers[0]["step"] == answers[1]["step"] and len(scripted.history()) == 1
    assert answers[1]["view"]["segments"]["left"][1][2] == "needle_driver"


def test_edits_that_arrive_at_once_are_all_kept(app, scripted):
    def paint(second):
        app.edit("one", "tool", start=second, end=second + 0.5, tool="scissors")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(paint, range(12)))
    segments = app.read("recordings/one")["segments"]["left"]
    assert [start for start, _, tool in segments if tool == "scissors"] == list(range(12))


def test_a_changed_table_in_the_folder_shows_when_the_recording_is_opened(app, scripted):
    with (scripted.folder / "segments.csv").open("a") as table:
        table.write("left,scissors,15,16\n")
    assert [15, 16, "scissors"] in app.read("recordings/one")["segments"]["left"]


@pytest.mark.parametrize(
    ("wish", "cause"),
    [
        ({"action": "tool", "start": 1, "end": 2, "tool": "spoon"}, "must be one of"),
        ({"action": "undo", "step": 9}, "one has no edit numbered 9"),
        ({"action": "boxes", "frame": 7, "time": 5}, "Frame 7 is not"),
        ({"action": "add_tool", "name": "Needle Driver"}, "among the tools already"),
        ({"action": "masks", "boxes": [[900, 0, 950, 9]]}, "outside the picture"),
        ({"action": "describe_case", "case": 5, "values": {"date": "soon"}}, "not a date"),
        ({"action": "remove_case", "case": 99}, "changed meanwhile"),
    ],
)
def test_a_bad_edit_names_its_cause_and_no_folder(app, scripted, wish, cause):
    refusal = app.refusal("recordings/one/edits", ticket="t", edit=wish)
    assert cause in refusal and "/" not in refusal and not scripted.history()


def test_a_call_of_the_wrong_form_or_size_is_refused(app, scripted):
    for wish, status in ({"action": "tool", "start": "x"}, 422), ({"text": "x" * 2**20}, 413):
        sent = {"ticket": "t", "edit": wish}
        assert app.post("/api/recordings/one/edits", json=sent).status_code == status


@pytest.mark.parametrize("stored_video", [False, True])
def test_a_mask_that_is_added_hides_its_pixels_everywhere(app, white, models, stored_video):
    analyze(white, app.folder, Analysis(video=stored_video), models.hands)

    def patches():
        videos = ("footage-0.mp4", "case-1.mp4", "annotated.mp4")
        pictures = [picture for video in videos for picture in app.pictures(f"white/{video}")]
        pictures.append(np.array(Image.open(io.BytesIO(app.file("white/still.jpg?time=0.5")))))
        return [picture[20:44, 20:60].mean() for picture in pictures]

    assert min(patches()) > 100
    app.edit("white", "masks", boxes=[MASK])
    assert max(patches()) < 20
    with zipfile.ZipFile(io.BytesIO(app.file("white/results.zip"))) as archive:
        archive.extractall(app.folder / "unpacked")
    for video in (app.folder / "unpacked").rglob("*.mp4"):
        with av.open(video) as opened:
            assert next(opened.decode(video=0)).to_ndarray(format="gray")[20:44, 20:60].mean() < 20
    assert Results(app.folder / "unpacked" / "white").view.masks
    app.call("recordings/white/analyse", mirror=True)
    app.settled("white")
    assert max(patches()) < 20


def test_what_the_command_line_hid_cannot_be_uncovered_on_the_page(app, white, models):
    view = View(crop=(0, 0, 64, 48), hands_only=True)
    analyze(white, app.folder, Analysis(view=view, video=False), models.hands)
    for wish in {"whole": True}, {"hands_only": False}, {"track": "2"}:
        assert "cannot be uncovered" in app.refusal("recordings/white/analyse", **wish)
    undo = {"action": "undo", "step": edit(app.folder / "white", AddMask((0, 0, 9, 9))).action_id}
    assert "cannot be uncovered" in app.refusal("recordings/white/edits", ticket="t", edit=undo)
    app.edit("white", "undo", step=app.edit("white", "masks", boxes=[MASK])["step"])
    app.call("recordings/white/analyse", crop=[16, 16, 128, 96])
    assert app.read(f"recordings/{app.settled('white')}")["region"] == [16, 16, 64, 48]


def test_a_mask_on_an_upload_can_be_taken_back(app, white):
    step = app.edit(app.add(white), "masks", boxes=[MASK])["view"]["last_mask"]
    assert app.edit("white", "unmask", step=step)["view"]["last_mask"] is None
    assert app.pictures("white/footage-0.mp4")[0].min() > 200


def test_a_file_without_times_is_given_its_frame_rate(app, tmp_path):
    app.add(write_video(tmp_path / "raw.mjpeg", numbered(20), codec="mjpeg", pix_fmt="yuvj420p"))
    assert "fps must be" in app.refusal("recordings/raw/analyse", fps="fast")
    app.call("recordings/raw/analyse", fps="12,5", track="")
    assert app.read(f"recordings/{app.settled('raw')}")["end"] == pytest.approx(1.6)


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_the_pieces_of_the_footage_hold_every_frame_once(app, tmp_path, monkeypatch, codec):
    for name in ("COPIED_PIECE_S", "ENCODED_PIECE_S"):
        monkeypatch.setattr(media, name, 0.71)
    app.add(write_video(tmp_path / "case.mp4", numbered(60), codec=codec))
    pieces = app.read("recordings/case")["footage"]
    shown = []
    for piece in pieces:
        # A copy may end with a later frame that its own are built on.
        own = app.pictures(f"case/{piece['url']}")[: round(30 * (piece["end"] - piece["start"]))]
        shown += map(number_in, own)
    assert (len(pieces), shown) == (3, list(range(60)))


@pytest.mark.parametrize("files", [["boris"], ["eaf"], ["left.txt", "right.txt"]])
def test_a_timeline_goes_out_and_comes_in_again(app, scripted, files):
    before = app.read("recordings/one")["segments"]
    uploads = [app.upload(f"saved.{file}", app.file(f"one/timeline.{file}")) for file in files]
    app.edit("one", "tool", hand="right", start=0, end=20, tool="forceps")
    view = app.edit("one", "import_timeline", uploads=uploads)["view"]
    assert (view["segments"], view["checked_share"]) == (before, 1)


def test_each_download_is_named_after_its_recording(app, scripted):
    answer = app.get("/results/one/summary.json")
    assert answer.headers["content-disposition"].endswith("one%20summary.json")
    assert json.loads(answer.content)["name"] == "one.mp4"
    for file in ("edits.jsonl", "manifest.json", "footage-7.mp4", "..%2F.choices.json"):
        assert app.get(f"/results/one/{file}").status_code == 404


def test_no_still_comes_from_outside_the_span_that_was_analysed(app, clip, models):
    analyze(clip, app.folder, Analysis(span=Span(0.52, 1.5), video=False), models.hands)
    stills = (app.file(f"case/still.jpg?time={time_s}") for time_s in (0, 1, 1.9))
    assert [number_in(np.array(Image.open(io.BytesIO(still)))) for still in stills] == [16, 30, 44]
