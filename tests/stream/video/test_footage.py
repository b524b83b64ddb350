"""Clean footage, clips and single frames: the right pictures at the right times."""

import av
import numpy as np
import pytest

from tests.media import decoded, number_in, numbered, quadrants, write_video
from toolsight.stream.errors import InputError
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.footage import cover_video, needs_encoding, write_footage
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.writer import VideoWriter

OPEN_GOP = {"options": {"x264-params": "open-gop=1:b-adapt=0:scenecut=0"}}
SOURCES = {
    "a.mp4": (True, {}),
    "a.mkv": (True, {}),
    "open_gop.mp4": (True, OPEN_GOP),
    "late.mkv": (True, {"times": [100 + n / 30 for n in range(90)]}),
    "a.ts": (False, {}),
    "a.avi": (False, {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
    "h264.avi": (False, OPEN_GOP),
    "xvid.avi": (False, {"codec": "mpeg4", "options": {"bf": "2"}}),
    "a.wmv": (False, {"codec": "wmv2"}),
    "a.flv": (False, {}),
    "interlaced.ts": (False, {"options": {"flags": "+ildct+ilme"}}),
    "full_chroma.mp4": (False, {"pix_fmt": "yuv444p"}),
}


def packets_in(path):
    """But for keyframes, which may gain headers."""
    with av.open(path) as container:
        return {bytes(p) for p in container.demux(video=0) if p.size and not p.is_keyframe}


def numbers_and_frames(path):
    """What each frame shows, and its time in frames."""
    return [(number_in(picture), round(time_s * 30)) for time_s, picture in decoded(path)]


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize(("first", "last"), [(0, 90), (44, 71)])
def test_a_clip_starts_on_its_frame(tmp_path, name, first, last):
    is_copied, options = SOURCES[name]
    source = write_video(tmp_path / name, numbered(90), **options)
    video = VideoFile(source, span=Span(max(0, first / 30 - 0.001), last / 30 - 0.001))
    clip = write_footage(video, tmp_path / "clip.mp4")
    shown = numbers_and_frames(clip)
    assert shown[: last - first] == [(n, n - first) for n in range(first, last)]
    assert len(shown) <= last - first + 1  # A frame that the last ones are built on may follow.
    assert (packets_in(clip) <= packets_in(source)) == is_copied != needs_encoding(video)


@pytest.mark.parametrize("name", SOURCES)
def test_the_frame_at_a_time(tmp_path, name):
    video = VideoFile(write_video(tmp_path / name, numbered(90), **SOURCES[name][1]))
    for number, time_s in (0, 0), (29, 0.967), (30, 1), (44, 1.49), (89, 2.967), (89, 50):
        assert number_in(video.frame_at(time_s).to_rgb()) == number


@pytest.mark.parametrize("view", [View(), View(masks=[(0, 0, 9, 9)])])
@pytest.mark.parametrize("keep_audio", [False, True])
def test_tags_and_sound_stay_behind_and_the_turn_does_not(tmp_path, view, keep_audio):
    def prepare(stream):
        stream.container.metadata["title"] = stream.metadata["handler_name"] = "Jane Doe"
        stream.set_display_rotation(90)

    stored = [np.rot90(quadrants(), -1)] * 30
    source = write_video(tmp_path / "a.mp4", stored, prepare=prepare, sound_s=1)
    out = write_footage(VideoFile(source, view), tmp_path / "out.mp4", keep_audio=keep_audio)
    assert b"Jane Doe" in source.read_bytes()
    assert b"Jane Doe" not in out.read_bytes()
    with av.open(out) as container:
        sound_s = [stream.duration * stream.time_base for stream in container.streams.audio]
    assert sound_s == pytest.approx([1] * keep_audio, abs=0.1)
    assert np.median(abs(VideoFile(out).frame_at(0).to_rgb() - quadrants().astype(int))) < 4


def record(path, pictures, fps=30, view=None):
    writer = VideoWriter(path, fps, fragmented=True)
    for number, picture in enumerate(pictures):
        writer.write(Frame.from_rgb(picture, view).shown(), number / 30)
    writer.close()
    return path


def test_segments_are_copied_onto_the_feeds_clock(tmp_path):
    pictures = list(numbered(240))
    segments = [
        (tmp_path / "deleted long ago.mp4", 0),
        (record(tmp_path / "a.mp4", pictures[:90]), 100),
        (record(tmp_path / "b.mp4", pictures[210:], fps=12), 107),  # Other headers.
    ]
    video = VideoFile.of_segments(segments, (128, 96), View(), span=Span(102.5, 107.5))
    clip = write_footage(video, tmp_path / "clip.mp4")
    assert numbers_and_frames(clip) == [(n, n - 75) for n in [*range(75, 90), *range(210, 225)]]
    assert packets_in(clip) < packets_in(segments[1][0]) | packets_in(segments[2][0])
    assert number_in(video.frame_at(107.1).to_rgb()) == 213
    with pytest.raises(InputError, match="no footage at 106"):
        video.frame_at(106)


def test_a_mask_added_to_cropped_footage_lands_in_the_right_place(tmp_path):
    recorded = View(crop=(32, 16, 128, 96))
    path = record(tmp_path / "a.mp4", [quadrants()] * 3, view=recorded)
    cover_video(path, (128, 96), recorded, recorded.with_masks([(64, 48, 128, 96)]))
    pictures = [picture for _, picture in decoded(path)]
    assert np.shape(pictures) == (3, 80, 96, 3)
    assert pictures[2][32:, 32:].max() < 16
    assert np.median(abs(pictures[2][:24] - quadrants()[16:40, 32:].astype(int))) < 4


def test_hidden_stretches_are_black(tmp_path):
    video = VideoFile(write_video(tmp_path / "a.mp4", [quadrants()] * 30))
    out = write_footage(video, tmp_path / "out.mp4", hidden=[(0.2, 0.4), (0.9, None)])
    black = [number for number, (_, picture) in enumerate(decoded(out)) if picture.max() < 16]
    assert black == [*range(6, 12), 27, 28, 29]


def test_a_cancelled_run_leaves_nothing(tmp_path):
    def cancel(done, total):
        raise KeyboardInterrupt

    source = write_video(tmp_path / "a.mp4", numbered(9))
    with pytest.raises(KeyboardInterrupt):
        write_footage(VideoFile(source), tmp_path / "out.mp4", progress=cancel)
    assert list(tmp_path.iterdir()) == [source]
