"""Videos as users' cameras, phones and recorders really write them."""

from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest

from tests.media import GREEN, RED, joined, number_in, numbered, quadrants, write_video
from toolsight.stream.errors import InputError
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.video.file import VideoFile


def frames_of(path, **options):
    video = VideoFile(path, **options)
    frames = list(video.frames())
    assert video.problems == []
    return frames


def assert_upright(frame, size_wh=(128, 96), expected=None):
    assert frame.geometry.picture_wh == size_wh
    picture = frame.to_rgb()
    expected = quadrants(*picture.shape[1::-1]) if expected is None else expected
    assert np.percentile(np.abs(picture.astype(int) - expected), 85) <= 5


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_and_mirror_tags(tmp_path, degrees, mirrored):
    stored = np.rot90(quadrants()[:, ::-1] if mirrored else quadrants(), -degrees // 90)
    path = write_video(
        tmp_path / "phone.mp4",
        [stored] * 2,
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
    )
    assert_upright(frames_of(path)[1])
    (corner, _) = frames_of(path, view=View(crop=(68, 0, 128, 44)))
    assert_upright(corner, expected=GREEN)


def tagged(colourspace, colour_range):
    def prepare(stream):
        stream.codec_context.colorspace = colourspace
        stream.codec_context.color_range = colour_range

    def convert(frame):
        return frame.reformat(
            format="yuv420p", dst_colorspace=colourspace, dst_color_range=colour_range
        )

    return {"prepare": prepare, "convert": convert}


QUIET_X265 = {"x265-params": "log-level=none"}
FORMS = {
    "plain.mp4": {},
    "plain.mov": {},
    "plain.mkv": {},
    "plain.ts": {},
    "plain.flv": {},
    "b_frames.avi": {},
    "raw.h264": {},
    "ten_bit.mp4": {"codec": "libx265", "pix_fmt": "yuv420p10le", "options": QUIET_X265},
    "full_range.avi": {"codec": "mjpeg", "pix_fmt": "yuvj422p"},
    "full_range.mp4": tagged(5, 2),
    "bt709.mp4": tagged(1, 1),
    "interlaced.ts": {"options": {"flags": "+ildct+ilme"}},
    "windows.wmv": {"codec": "wmv2"},
    "dvd.mpg": {"codec": "mpeg2video"},
    "browser.webm": {"codec": "libvpx", "container_options": {"live": "1"}},
    "rgb.mov": {"codec": "png", "pix_fmt": "rgb24"},
    "sound_first.mp4": {"sound_s": 3},
    "sound_first.mkv": {"sound_s": 3},
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_pictures_and_times(tmp_path, name):
    frames = frames_of(write_video(tmp_path / name, [quadrants()] * 20, **FORMS[name]))
    assert [frame.index for frame in frames] == list(range(20))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(20) / 30, abs=0.002)
    assert_upright(frames[10])


def test_grey(tmp_path):
    grey = np.dstack([quadrants()[..., 0]] * 3)
    path = write_video(tmp_path / "grey.mkv", [grey], codec="ffv1", pix_fmt="gray")
    assert_upright(frames_of(path)[0], expected=grey)


def test_non_square_pixels(tmp_path):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(40, 33)

    path = write_video(tmp_path / "dv.mp4", [quadrants(704, 480)], prepare=prepare)
    assert_upright(frames_of(path)[0], (853, 480))


@pytest.mark.parametrize("size_wh", [(129, 97), (96, 170), (3840, 2160)])
def test_odd_portrait_and_large_sizes(tmp_path, size_wh):
    path = write_video(tmp_path / "a.avi", [quadrants(*size_wh)], codec="mjpeg", pix_fmt="yuvj420p")
    (frame,) = frames_of(path)
    assert frame.geometry.picture_wh == size_wh
    small = frame.to_rgb((96, 96))
    assert np.median(np.abs(small.astype(int) - quadrants(*small.shape[1::-1]))) <= 3


def test_a_change_of_size_is_fitted_without_distortion(tmp_path):
    sizes = (128, 96), (256, 192), (96, 96)
    parts = [write_video(tmp_path / f"{w}.h264", [quadrants(w, h)] * 3) for w, h in sizes]
    frames = frames_of(joined(tmp_path / "all.h264", *parts))
    assert_upright(frames[4])
    assert_upright(frames[7], expected=np.pad(quadrants(96, 96), ((0, 0), (16, 16), (0, 0))))


@pytest.mark.parametrize(
    "times",
    [
        [100 + n / 30 for n in range(20)],
        [n / 30 for n in range(10)] + [1 / 3 + n / 10 for n in range(10)],
        [n * 1001 / 30000 for n in range(200)],
    ],
    ids=["late start", "rate drops", "ntsc"],
)
def test_times_follow_the_source_from_zero(tmp_path, times):
    frames = frames_of(write_video(tmp_path / "a.mkv", numbered(len(times)), times=times))
    assert [f.time_s for f in frames] == pytest.approx(np.subtract(times, times[0]), abs=0.001)


@pytest.mark.parametrize("second_start_s", [5, 5000])
def test_a_spliced_stream_runs_on(tmp_path, second_start_s):
    parts = [
        write_video(tmp_path / f"{s}.ts", numbered(15), times=[s + n / 30 for n in range(15)])
        for s in (100, second_start_s)
    ]
    times = [frame.time_s for frame in VideoFile(joined(tmp_path / "all.ts", *parts)).frames()]
    assert len(times) == 30
    assert all(0.03 < later - earlier < 0.04 for earlier, later in pairwise(times))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.ts", {}),
        ("a.avi", {}),
        ("a.h264", {}),
        ("open_gop.mp4", {"options": {"x264-params": "open-gop=1:b-adapt=0:scenecut=0"}}),
        ("hevc.mkv", {"codec": "libx265", "options": QUIET_X265 | {"g": "15"}}),
        ("slowing.mkv", {"times": [n / 60 + n * n / 6000 for n in range(120)]}),
    ],
)
def test_a_span_gives_the_very_frames_of_the_whole(tmp_path, name, options):
    path = write_video(tmp_path / name, numbered(120), **options)
    whole = [(f.index, round(f.time_s, 5)) for f in frames_of(path) if 2.01 <= f.time_s < 3.01]
    part = frames_of(path, span=Span(2.01, 3.01))
    assert [(frame.index, round(frame.time_s, 5)) for frame in part] == whole
    assert [number_in(frame.to_rgb()) for frame in part] == [index for index, _ in whole]


def test_a_start_past_the_end(tmp_path):
    with pytest.raises(InputError, match="no frame lies in the span"):
        frames_of(write_video(tmp_path / "a.mp4", numbered(5)), span=Span(9))


def noise(count):
    return np.random.default_rng(0).integers(0, 256, (count, 96, 128, 3), np.uint8)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_truncated_file_gives_what_it_has_and_says_so(tmp_path, name):
    options = {"movflags": "faststart"} if name == "a.mp4" else None
    path = write_video(tmp_path / name, noise(90), container_options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    video = VideoFile(path)
    assert 35 < len(list(video.frames())) < 55
    assert any("cut short" in problem for problem in video.problems)


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_damage_in_the_middle_is_passed_and_noted(tmp_path, name):
    path = write_video(tmp_path / name, noise(90))
    content, middle = bytearray(path.read_bytes()), path.stat().st_size // 2
    content[middle : middle + 9000] = bytes(9000)
    path.write_bytes(content)
    video = VideoFile(path)
    assert list(video.frames())[-1].time_s > 2.9
    assert any("damaged" in problem for problem in video.problems)


def test_cover_art_and_a_tag_that_is_not_utf8(tmp_path):
    plain, path = write_video(tmp_path / "plain.mp4", [quadrants()] * 3), tmp_path / "cover.mp4"
    with av.open(plain) as source, av.open(path, "w") as out:
        out.metadata["title"] = "cafXXX"
        cover = out.add_stream("mjpeg", width=640, height=640, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic.value
        video = out.add_stream_from_template(source.streams.video[0])
        out.mux(cover.encode(av.VideoFrame(640, 640, "yuvj420p")) + cover.encode(None))
        for packet in source.demux():
            if packet.size:
                packet.stream = video
                out.mux(packet)
    path.write_bytes(path.read_bytes().replace(b"cafXXX", b"caf\xe9\xff\xfe"))
    assert_upright(frames_of(path)[2])


def test_a_mask_leaves_nothing_at_any_size(tmp_path):
    picture = np.full((96, 128, 3), 16, np.uint8)
    picture[21:55, 33:71] = RED
    path = write_video(tmp_path / "a.mov", [picture], codec="png", pix_fmt="rgb24")
    (frame,) = frames_of(path, view=View(crop=(5, 7, 120, 90), masks=((33, 21, 71, 55),)))
    for size_wh in (20, 14), (114, 82), (384, 278):
        assert frame.render(size_wh).to_rgb().max() < 20


@pytest.mark.parametrize("view", [View(crop=(200, 0, 300, 50)), View(masks=((0, 100, 50, 200),))])
def test_a_region_outside_the_picture(tmp_path, view):
    with pytest.raises(InputError, match="outside the 128x96 picture"):
        VideoFile(write_video(tmp_path / "a.mp4", [quadrants()]), view)


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile real.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_named_mp4_is_refused(tmp_path, script):
    write_video(tmp_path / "real.ts", numbered(5))
    (tmp_path / "list.mp4").write_text(script)
    with pytest.raises(InputError, match="not a video file"):
        VideoFile(tmp_path / "list.mp4")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.touch(), "the file is empty"),
        (lambda path: path.write_text("minutes of the meeting\n" * 99), "not a video file"),
        (lambda path: write_video(path, [], sound_s=1), "holds sound but no video"),
        (
            lambda path: path.write_bytes(write_video(path, noise(9)).read_bytes()[:9000]),
            "no index",
        ),
        (
            lambda path: path.write_bytes(b"YUV4MPEG2 W16000 H16000 F30:1 C420\nFRAME\n"),
            "over the limit of 80 megapixels",
        ),
    ],
)
def test_bad_files_name_their_cause(tmp_path, make, cause):
    make(tmp_path / "bad.mp4")
    with pytest.raises(InputError, match=f"bad.mp4: .*{cause}"):
        VideoFile(tmp_path / "bad.mp4")


def test_a_small_hole_in_an_avi_is_noticed(tmp_path):
    path = write_video(tmp_path / "a.avi", numbered(40), codec="mjpeg", pix_fmt="yuvj420p")
    with av.open(path) as container:
        lost = list(container.demux())[20]
    with path.open("r+b") as file:
        file.seek(lost.pos - 8)
        file.write(bytes(lost.size + 8))
    video = VideoFile(path)
    assert len(list(video.frames())) == 39
    assert "damaged" in video.problems[0]


def test_joined_transport_streams_are_whole_but_a_lost_packet_is_not(tmp_path):
    path = write_video(tmp_path / "a.ts", numbered(21))
    whole = path.read_bytes()
    path.write_bytes(whole * 2)
    video = VideoFile(path)
    assert (len(list(video.frames())), video.problems) == (42, [])
    with av.open(path) as container:
        start = list(container.demux())[8].pos
    path.write_bytes(whole[:start] + whole[start + 188 :] + whole)
    list(video.frames())
    assert "damaged" in video.problems[0]
