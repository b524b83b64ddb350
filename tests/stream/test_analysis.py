import csv
import json
from itertools import islice, pairwise

import av
import numpy as np
import pytest

import toolsight
from tests.media import decoded, number_in, numbered, quadrants, write_video
from toolsight import Analysis, InputError, OutputError, Smoothing, Span, View
from toolsight.stream.common.boxes import iou
from toolsight.stream.hands.colours import tool_colour
from toolsight.stream.results import video as video_sink
from toolsight.stream.results.editing import edit
from toolsight.stream.tracking.edits import SetTool
from toolsight.stream.video.file import VideoFile

TABLES_ONLY = Analysis(video=False)


@pytest.fixture(scope="module")
def detector():
    return toolsight.HandDetector(network="fast")


@pytest.fixture(scope="module")
def real_pictures(shared_data):
    frames = VideoFile(shared_data / "videos/side_view.mp4", span=Span(14)).frames()
    return [frame.to_rgb() for frame in islice(frames, 6)]


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "clip.mp4", numbered(12))


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_real_video(shared_data, tmp_path, detector):
    settings = Analysis(span=Span(12, 15))
    results = toolsight.analyze(shared_data / "videos/side_view.mp4", tmp_path, settings, detector)
    rows = rows_of(tmp_path / "side_view/hands.csv")
    assert ",".join(rows[0]) == "frame,time,hand,tool,confidence,x1,y1,x2,y2,source"
    expected = [(str(frame), hand) for frame in range(360, 450) for hand in ("left", "right")]
    assert [(row["frame"], row["hand"]) for row in rows] == expected
    assert np.mean([row["tool"] == "needle_driver" for row in rows[1::2]]) > 0.9
    for side in "left", "right":
        own = [row for row in rows_of(results.folder / "segments.csv") if row["hand"] == side]
        assert (float(own[0]["start"]), float(own[-1]["end"])) == (12, 15)
        assert all(first["end"] == second["start"] for first, second in pairwise(own))
    summary = json.loads((results.folder / "summary.json").read_text())
    assert (summary["frames"], summary["duration"], summary["complete"]) == (90, 3, True)
    looked = {observation.frame for observation in results.observations()}
    assert 30 <= len(looked) == summary["looked_frames"] < 45
    assert {int(row["frame"]) for row in rows if row["source"] == "detected"} == looked
    assert summary["hands"]["right"]["seen_share"] > 0.9
    assert summary["network_spans"] == [{"network": "fast", "start": 12, "end": 15}]
    _, y1, x2, y2 = map(round, list(results.states())[60].right.box)
    edge = decoded(results.folder / "annotated.mp4")[60][1][y1 + 30 : y2 - 5, x2 - 3 : x2 + 2]
    assert np.abs(np.median(edge, 0) - tool_colour("needle_driver")).max(1).min() < 45


def first_state(path, detector, view=None):
    return next(toolsight.track(path, Analysis(Smoothing("none"), view or View()), detector))


def assert_same_hands(state, expected, move=lambda box: box):
    for hand, wanted in zip(state.hands, expected.hands, strict=True):
        assert hand.tool == wanted.tool
        assert iou(hand.box, move(wanted.box)) > 0.85


def test_hands_stay_put_through_mirrors_turns_borders_and_crops(tmp_path, real_pictures, detector):
    plain = first_state(write_video(tmp_path / "plain.mp4", real_pictures), detector)
    assert plain.right.box[0] < plain.left.box[0]

    flipped = write_video(tmp_path / "flipped.mp4", np.flip(real_pictures, 2))
    unmirrored = first_state(flipped, detector, View(mirror=True))
    assert_same_hands(unmirrored, plain, lambda b: (640 - b[2], b[1], 640 - b[0], b[3]))

    turned = write_video(
        tmp_path / "turned.mp4",
        np.rot90(real_pictures, 1, (1, 2)),
        prepare=lambda stream: stream.set_display_rotation(-90),
    )
    assert_same_hands(first_state(turned, detector), plain)

    framed = np.pad(real_pictures, ((0, 0), (40, 0), (200, 120), (0, 0)))
    cropped = View(crop=(200, 40, 840, 520))
    state = first_state(write_video(tmp_path / "framed.mp4", framed), detector, cropped)
    assert_same_hands(state, plain, lambda box: tuple(np.add(box, (200, 40, 200, 40))))

    assert_same_hands(toolsight.detect(real_pictures[0], detector=detector), plain)


def test_a_mask_hides_from_the_detector_and_the_video(tmp_path, real_pictures, detector):
    path = write_video(tmp_path / "a.mp4", real_pictures)
    settings = Analysis(view=View(masks=((0, 0, 640, 400),)))
    results = toolsight.analyze(path, tmp_path / "out", settings, detector)
    assert {state.right.source for state in results.states()} == {"absent"}
    assert decoded(results.folder / "annotated.mp4")[0][1][:300].max() < 12


@pytest.mark.parametrize("held_bytes", [0, 1 << 30], ids=["second pass", "held"])
def test_the_video_keeps_each_frame_at_its_time(tmp_path, detector, monkeypatch, held_bytes):
    monkeypatch.setattr(video_sink, "MAX_HELD_BYTES", held_bytes)
    times = [n / 30 for n in range(15)] + [0.5 + n / 10 for n in range(15)]
    path = write_video(tmp_path / "a.mkv", numbered(30), times=times)
    results = toolsight.analyze(path, tmp_path, detector=detector)
    frames = decoded(results.folder / "annotated.mp4")
    assert [time_s for time_s, _ in frames] == pytest.approx(times, abs=0.001)
    assert [number_in(picture) for _, picture in frames] == list(range(30))
    with av.open(results.folder / "annotated.mp4") as container:
        assert container.duration / 1e6 == pytest.approx(2, abs=0.01)
        decoder = container.streams.video[0].codec_context
        assert (decoder.name, decoder.pix_fmt) == ("h264", "yuv420p")


@pytest.mark.parametrize("keep_audio", [False, True])
def test_sound_is_kept_only_when_asked_and_tags_never(tmp_path, detector, keep_audio):
    def prepare(stream):
        stream.container.metadata["title"] = "a patient's name"

    path = write_video(tmp_path / "a.mp4", numbered(45), sound_s=1.5, prepare=prepare)
    settings = Analysis(span=Span(0.5), keep_audio=keep_audio)
    output = toolsight.analyze(path, tmp_path, settings, detector).folder / "annotated.mp4"
    assert b"patient" in path.read_bytes()
    assert b"patient" not in output.read_bytes()
    with av.open(output) as container:
        lengths = [float(s.duration * s.time_base) for s in container.streams.audio]
    assert lengths == pytest.approx([1] * keep_audio, abs=0.07)


def test_one_odd_frame_without_hands(tmp_path, detector):
    picture = np.full_like(quadrants(129, 97), 90)
    path = write_video(tmp_path / "a.avi", [picture], codec="mjpeg", pix_fmt="yuvj420p")
    results = toolsight.analyze(path, tmp_path, detector=detector)
    assert (results.folder / "hands.csv").read_text().splitlines()[1:] == [
        "0,0.0000,left,,0.000,,,,,absent",
        "0,0.0000,right,,0.000,,,,,absent",
    ]
    assert results.summary["duration"] == pytest.approx(1 / 30, abs=1e-3)
    assert results.summary["warnings"]
    assert len(decoded(results.folder / "annotated.mp4")) == 1


def test_a_damaged_video_is_incomplete_in_the_api_too(tmp_path, detector):
    noise = np.random.default_rng(0).integers(0, 256, (40, 48, 64, 3), np.uint8)
    path = write_video(tmp_path / "a.mkv", noise)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert toolsight.analyze(path, tmp_path, TABLES_ONLY, detector).summary["complete"] is False
    states = []
    with pytest.raises(InputError, match="cut short"):
        states.extend(toolsight.track(path, detector=detector))
    assert len(states) > 10


def test_finished_results_are_kept_until_overwrite_is_asked(clip, tmp_path, detector):
    folder = toolsight.analyze(clip, tmp_path / "out", detector=detector).folder
    (folder / "segments.csv").write_text("corrected")
    (folder / "notes.txt").write_text("mine")
    assert toolsight.analyze(clip, tmp_path / "out", detector=detector).folder == folder
    with pytest.raises(OutputError, match=r"other settings \(video\)"):
        toolsight.analyze(clip, tmp_path / "out", TABLES_ONLY, detector)
    assert (folder / "segments.csv").read_text() == "corrected"
    toolsight.analyze(clip, tmp_path / "out", TABLES_ONLY, detector, overwrite=True)
    assert (folder / "segments.csv").read_text().startswith("hand,tool")
    assert (folder / "notes.txt").exists()
    assert (folder / "segments.earlier-1.csv").read_text() == "corrected"
    assert not (folder / "annotated.mp4").exists()


def test_another_video_of_the_same_name_gets_its_own_folder(clip, tmp_path, detector):
    other = write_video(tmp_path / "clip.mkv", numbered(3))
    first = toolsight.analyze(clip, tmp_path / "out", TABLES_ONLY, detector)
    second = toolsight.analyze(other, tmp_path / "out", TABLES_ONLY, detector, overwrite=True)
    assert (first.folder.name, second.folder.name) == ("clip", "clip-2")
    assert toolsight.Results(first.folder).summary["frames"] == 12


def test_a_cancelled_overwrite_leaves_the_earlier_results(clip, tmp_path, detector):
    def cancel(done, total):
        raise KeyboardInterrupt

    folder = toolsight.analyze(clip, tmp_path / "out", detector=detector).folder
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(KeyboardInterrupt):
        toolsight.analyze(
            clip, tmp_path / "out", detector=detector, overwrite=True, progress=cancel
        )
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before
    assert list((tmp_path / "out").iterdir()) == [folder]


def test_one_frame_can_be_rebuilt(tmp_path, detector):
    path = write_video(tmp_path / "a.mp4", numbered(1))
    folder = toolsight.analyze(path, tmp_path, TABLES_ONLY, detector).folder
    assert toolsight.rebuild(folder, "window").results.summary["frames"] == 1


def test_an_outdated_video_counts_as_done_and_does_not_outlive_a_mask(clip, tmp_path, detector):
    folder = toolsight.analyze(clip, tmp_path, detector=detector).folder
    edit(folder, SetTool("left", 0, 1, "forceps"))
    toolsight.rebuild(folder, redraw=False)
    assert toolsight.analyze(clip, tmp_path, detector=detector).summary["video_outdated"]
    masked = Analysis(view=View(masks=((0, 0, 64, 48),)))
    toolsight.analyze(clip, tmp_path, masked, detector, overwrite=True)
    assert [video.name for video in folder.glob("*.mp4")] == ["annotated.mp4"]


def test_settings_take_lists_generators_and_numpy_numbers(clip, tmp_path, detector):
    view = View(crop=np.array([0, 0, 99, 80]), masks=(box for box in [[0.5, 0, 9.2, 9]]))
    settings = Analysis(Smoothing(delay_s=np.float32(1)), view, Span(np.int64(0)), video=False)
    stored = toolsight.analyze(clip, tmp_path, settings, detector).summary["settings"]
    assert (stored["crop"], stored["masks"]) == ([0, 0, 99, 80], [[0, 0, 10, 9]])
    for wrong in lambda: View(masks=(0, 0, 9, 9)), lambda: Smoothing(delay_s="all"):
        with pytest.raises(toolsight.SettingsError):
            wrong()


def test_arrays_of_any_usual_shape(real_pictures, detector):
    rgb = real_pictures[0]
    expected = detector.observe_picture(rgb)
    assert detector.observe_picture(np.dstack([rgb, rgb[..., 0]]) / 255) == expected
    assert detector.observe_picture(rgb[..., :1]) == detector.observe_picture(rgb[..., 0])
    for wrong in rgb[None], rgb[:0], rgb.transpose(2, 0, 1):
        with pytest.raises(InputError, match="height, width"):
            toolsight.detect(wrong, detector=detector)


def test_paths_that_lead_nowhere_do_not_stop_a_batch(clip, tmp_path):
    (tmp_path / "loop.mp4").symlink_to("loop.mp4")
    paths = [tmp_path / "loop.mp4", "x" * 300, "rtsp://me:secret@camera/1", clip]
    errors = [o.error for o in toolsight.analyze_many(paths, tmp_path / "out", TABLES_ONLY)]
    assert (len(errors), errors.count(None)) == (4, 1)
    assert "secret" not in str(errors)
