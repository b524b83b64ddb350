"""Tracks, rates, chapters and unfinished files: what is chosen or guessed is said."""

import subprocess
import sys

import av
import numpy as np
import pytest
from av.stream import Disposition

from tests.media import decoded, number_in, numbered, write_video
from toolsight.stream.common.files import find_videos
from toolsight.stream.errors import InputError
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.footage import write_footage
from toolsight.stream.video.unfinished import STILL_RECORDING

MJPEG = {"codec": "mjpeg", "pix_fmt": "yuvj420p"}


def with_tracks(path, widths, default):
    with av.open(path, "w") as out:
        streams = [out.add_stream("mpeg2video", 30, width=w, height=96) for w in widths]
        for stream in streams[default : default + 1]:
            stream.disposition = Disposition.default.value
        for stream in streams:
            image = av.VideoFrame.from_ndarray(
                np.zeros((96, stream.codec_context.width, 3), np.uint8)
            )
            out.mux([p for _ in range(3) for p in stream.encode(image)] + stream.encode(None))
    return path


@pytest.mark.parametrize(
    ("name", "widths", "default"),
    [("a.mkv", (128, 320), 0), ("a.mp4", (320, 128), 1), ("none_marked.ts", (128, 320), 0)],
)
def test_the_default_track_is_read_and_another_may_be_chosen(tmp_path, name, widths, default):
    path = with_tracks(tmp_path / name, widths, default)
    video = VideoFile(path)
    assert {frame.image.width for frame in video.frames()} == {128}
    assert video.notes[0].startswith(f"video track {default + 1} (128x96) is read, and not track")
    assert next(VideoFile(path, View(track=2 - default)).frames()).image.width == 320
    with pytest.raises(InputError, match="no video track 3: it has 2"):
        VideoFile(path, View(track=3))


UNTIMED_HEVC = {"codec": "libx265", "options": {"x265-params": "log-level=none:vui-timing-info=0"}}


@pytest.mark.parametrize(("name", "options"), [("a.mjpeg", MJPEG), ("a.hevc", UNTIMED_HEVC)])
def test_a_rate_that_is_not_stated_is_said_and_may_be_set(tmp_path, name, options):
    path = write_video(tmp_path / name, numbered(31), **options)
    assert "assume 25 frames a second" in VideoFile(path).notes[0]
    told = VideoFile(path, View(fps=30))
    assert (list(told.frames())[-1].time_s, told.fps, told.notes) == (1, 30, [])


def test_a_stated_rate_needs_no_note_and_stored_times_win(tmp_path):
    assert VideoFile(write_video(tmp_path / "a.h264", numbered(3))).notes == []
    video = VideoFile(write_video(tmp_path / "a.mp4", numbered(31)), View(fps=5))
    assert list(video.frames())[-1].time_s == 1
    assert "'fps' is not used" in video.notes[0]


def take(folder, names, **options):
    pictures = list(numbered(40 * len(names)))
    return [
        write_video(folder / name, pictures[40 * n : 40 * n + 40], container="mp4", **options)
        for n, name in enumerate(names)
    ]


@pytest.mark.parametrize(
    "names",
    [
        ("GX010042.MP4", "GX020042.MP4", "GX030042.MP4"),
        ("GOPR0042.MP4", "GP010042.MP4", "GP020042.mp4"),
        ("DJI_0042_001.MP4", "DJI_0042_002.MP4", "DJI_0042_003.MP4"),
    ],
)
def test_a_take_in_chapters_is_one_recording(tmp_path, names):
    first, second, _ = paths = take(tmp_path, names, sound_s=1.4)
    other = write_video(tmp_path / "GX010043.MP4", numbered(2), container="mp4")
    assert set(find_videos(tmp_path)) == {first, other}
    assert find_videos(paths[::-1]) == [first]
    video = VideoFile(first)
    expected = [(n, n, n) for n in range(120)]

    def seen(frames):
        return [(f.index, round(f.time_s * 30, 3), number_in(f.to_rgb())) for f in frames]

    assert seen(video.frames()) == expected
    assert (video.problems, video.duration_s) == ([], pytest.approx(4))
    assert video.notes == [f"the chapters {', '.join(names)} are read as one recording"]
    assert seen(VideoFile(first, span=Span(2.99)).frames()) == expected[90:]
    assert number_in(video.frame_at(3).to_rgb()) == 90
    footage = decoded(write_footage(video, tmp_path / "all.mp4", keep_audio=True))
    assert [(round(t * 30), number_in(p)) for t, p in footage] == [(n, n) for n in range(120)]
    assert "this is chapter 2" in VideoFile(second).notes[0]


def test_a_broken_last_chapter_loses_only_itself(tmp_path):
    first, second = take(tmp_path, ["GX010042.MP4", "GX020042.MP4"])
    second.write_bytes(second.read_bytes()[:900])
    video = VideoFile(first)
    assert len(list(video.frames())) == 40
    assert video.problems[0].startswith("GX020042.MP4: this MP4 has no index")


def test_camcorder_files_are_chapters_only_if_their_clock_runs_on(tmp_path):
    for number, start_s in enumerate([1, 2, 1]):
        times = [start_s + n / 30 for n in range(30)]
        write_video(tmp_path / f"{number:05}.MTS", numbered(30), times=times, container="mpegts")
    videos = [VideoFile(path) for path in find_videos(tmp_path)]
    assert [len(list(video.frames())) for video in videos] == [60, 30]


def problems_of(path):
    video = VideoFile(path)
    assert list(video.frames())
    return video.problems[:1]


@pytest.mark.parametrize("name", ["a.mkv", "a.avi"])
def test_a_file_that_is_still_being_recorded(tmp_path, name):
    path, at_once = tmp_path / name, {"flush_packets": "1", "cluster_time_limit": "1"}
    with av.open(path, "w", container_options=at_once) as out:
        stream = out.add_stream("libx264", 30, {"tune": "zerolatency"}, width=128, height=96)
        for picture in numbered(30):
            out.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        assert problems_of(path) == [STILL_RECORDING]
    assert problems_of(path) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
@pytest.mark.parametrize(("name", "could_go_on"), [("a.ts", True), ("a.mp4", False)])
def test_a_file_that_a_paused_recorder_holds_open(tmp_path, name, could_go_on):
    path = write_video(tmp_path / name, numbered(9))
    with path.open("ab") as file:
        assert problems_of(path) == []  # As when a program analyses its temporary file.
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file):
            assert problems_of(path) == [STILL_RECORDING] * could_go_on


def test_a_file_that_grows_while_it_is_read(tmp_path):
    video = VideoFile(write_video(tmp_path / "a.ts", numbered(9)))
    next(frames := video.frames())
    video.path.write_bytes(video.path.read_bytes() * 2)
    list(frames)
    assert video.problems[0] == STILL_RECORDING


B_FRAMES = {"options": {"x264-params": "b-adapt=0:scenecut=0"}}


@pytest.mark.parametrize(
    ("name", "options", "most_decoded"),
    [
        ("a.mp4", B_FRAMES, 45),
        ("a.mkv", B_FRAMES | {"times": [n / 60 + n * n / 3000 for n in range(60)]}, 45),
        ("a.avi", MJPEG, 21),
        ("a.mov", MJPEG, 21),
        ("a.ts", B_FRAMES, 60),
    ],
)
@pytest.mark.parametrize("span", [Span(), Span(0.71)])
def test_unwanted_frames_are_left_undecoded_and_nothing_else_changes(
    tmp_path, name, options, most_decoded, span
):
    video = VideoFile(write_video(tmp_path / name, numbered(60), **options), span=span)
    whole = list(video.frames())
    wanted = {round(frame.time_s, 4) for frame in whole[::3]}
    sparse = list(video.frames(wanted=lambda time_s: round(time_s, 4) in wanted))
    assert [(f.index, f.time_s) for f in sparse] == [(f.index, f.time_s) for f in whole]
    assert all(frame.decoded for frame in sparse[::3])
    assert sum(frame.decoded for frame in sparse) <= most_decoded * len(whole) / 60 + 1
    for frame, twin in zip(sparse, whole, strict=True):
        assert not frame.decoded or np.array_equal(frame.to_rgb(), twin.to_rgb())
    assert video.problems == []
