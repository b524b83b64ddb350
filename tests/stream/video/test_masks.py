"""A mask knows its picture. It scales with it, and where it cannot, nothing is shown."""

import json
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.media import joined, secret_in, with_secret, write_video
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.hands.states import Hand, absent
from toolsight.stream.settings.view import Area, View, parse_region
from toolsight.stream.video.drawn_on import view_for_camera, view_for_videos
from toolsight.stream.video.file import CHANGED_SHAPE, VideoFile
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry, Orientation

PLACE = (0.25, 0.25, 0.5, 0.5)
ON_SMALL = (32, 18, 64, 36)
"""The same place on 128x72."""


@pytest.mark.parametrize(
    ("text", "region"),
    [
        (" 0, 0 ,120,80 ", (0, 0, 120, 80)),
        ("[0,0,120.0,80]", (0, 0, 120, 80)),
        ("0,.25,0.5,1", (0, 0.25, 0.5, 1)),
        ("0,25%,50%,100%", (0, 0.25, 0.5, 1)),
        ("0,0,120,80 @ 640X360", Area((0, 0, 120, 80), (640, 360))),
        ("0,0,1e-7,0.5@640x360", Area((0, 0, 1e-7, 0.5), (640, 360))),
    ],
)
def test_regions_as_typed_and_stored(text, region):
    view = View(crop=text, masks=[text], hands_only=True, track=2, fps=29.97)
    assert view.masks == (region,)
    assert View.from_json(json.loads(json.dumps(view.to_json() | {"other": 1}))) == view


@pytest.mark.parametrize(
    "text",
    ["0,0,0.5,80", "10%,0,50,20", "0,0,150%,1%", "9,0,5,5", "0,0,nan,1", "0,0,9,9@", "0,0,9,9@0x5"],
)
def test_unclear_regions_are_refused(text):
    with pytest.raises(SettingsError, match="not a region"):
        parse_region(text)


def boxes():
    edges = st.lists(st.integers(0, 40), min_size=2, max_size=2, unique=True).map(sorted)
    return st.tuples(edges, edges).map(lambda e: tuple(e[i % 2][i // 2] / 40 for i in range(4)))


SIZES = st.tuples(st.integers(8, 150), st.integers(8, 150)).map(lambda s: (2 * s[0], 2 * s[1]))


@given(
    first_wh=SIZES,
    later=SIZES | st.sampled_from([1, 1, 0.25, 0.5, 1.5, 4]),
    mask=boxes(),
    crop=st.none() | boxes(),
    turn=st.builds(Orientation, st.booleans(), st.booleans(), st.booleans()),
    aspect=st.sampled_from([1, 1, 0.75, 2]),
    output=st.none() | st.integers(4, 700),
    hands_only=st.booleans(),
)
def test_nothing_under_a_mask_reaches_any_rendering(
    first_wh, later, mask, crop, turn, aspect, output, hands_only
):
    later_wh = later if isinstance(later, tuple) else [max(4, round(n * later)) for n in first_wh]
    view = View(crop=crop, masks=[mask], hands_only=hands_only)
    geometry = Geometry(first_wh, view, turn, aspect)
    stored_wh = list(later_wh[::-1] if turn.transpose else later_wh)
    stored_wh[0] /= aspect
    stored_wh = [2 * round(side / 2) for side in stored_wh]
    stored = with_secret(stored_wh[::-1] if turn.transpose else stored_wh, mask)
    stored = stored[:: -1 if turn.flip_y else 1, :: -1 if turn.flip_x else 1]
    stored = np.ascontiguousarray(stored.swapaxes(0, 1) if turn.transpose else stored)
    image = av.VideoFrame.from_ndarray(stored).reformat(format="yuv420p", interpolation="AREA")
    frame = Frame(0, 0, image, geometry)
    size_wh = geometry.size_within((output, output) if output else first_wh)
    for shown in frame, frame.unblurred():
        assert not secret_in(shown.render(size_wh).to_rgb(), level=8)


def test_the_search_for_the_secret_finds_a_sliver():
    picture = with_secret((128, 72), PLACE)
    assert secret_in(Frame.from_rgb(picture, View(masks=[(32, 18, 60, 36)])).to_rgb())
    masked = Frame.from_rgb(picture, View(masks=[ON_SMALL])).to_rgb()
    assert not secret_in(masked)
    assert (masked.max(2) > 99).mean() > 0.9


def video(path, size_wh, **options):
    return write_video(path, [with_secret(size_wh, PLACE)] * 4, **options)


def what_shows(source):
    """Of each frame: the secret, the rest of the picture, or nothing."""
    pictures = [frame.to_rgb() for frame in source.frames()]
    return ["secret" if secret_in(p) else "rest" if p.mean() > 60 else "nothing" for p in pictures]


@pytest.mark.parametrize("mask", [ON_SMALL, PLACE, Area((64, 36, 128, 72), (256, 144))])
@pytest.mark.parametrize("other_shape", ["size", "pixel aspect"])
def test_a_file_that_changes_its_size_and_then_its_shape(tmp_path, mask, other_shape):
    def narrow(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 4)

    small, large = video(tmp_path / "a.h264", (128, 72)), video(tmp_path / "b.h264", (256, 144))
    other = video(tmp_path / "c.h264", (96, 72))
    if other_shape == "pixel aspect":
        other = video(other, (128, 72), prepare=narrow)
    source = VideoFile(
        joined(tmp_path / "all.h264", small, large, small, other, small), View(masks=[mask])
    )
    assert what_shows(source) == ["rest"] * 12 + ["nothing"] * 4 + ["rest"] * 4
    assert source.problems == [CHANGED_SHAPE]


def test_a_mask_from_another_shape_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"drawn on a 128x72 picture.*another shape"):
        VideoFile(video(tmp_path / "a.mp4", (96, 72)), View(masks=[Area(ON_SMALL, (128, 72))]))


@pytest.mark.parametrize("mask", [ON_SMALL, (64, 36, 128, 72), (128, 72, 256, 144)])
@pytest.mark.parametrize("order", [1, -1])
def test_one_mask_over_videos_of_several_sizes(tmp_path, mask, order, caplog):
    paths = [video(tmp_path / f"{n}.mp4", (128 * n, 72 * n)) for n in (1, 2, 4)][::order]
    view = view_for_videos(View(masks=[mask]), [*paths, tmp_path / "gone.mp4"])
    assert [what_shows(VideoFile(path, view))[0] for path in paths] == ["rest"] * 3
    assert "several sizes" in caplog.text


def test_videos_that_come_one_by_one_into_one_folder(tmp_path):
    view, out = View(masks=[ON_SMALL]), tmp_path / "out"
    small, large = video(tmp_path / "a.mp4", (128, 72)), video(tmp_path / "b.mp4", (256, 144))
    assert view_for_videos(view, [small], out) == view
    assert what_shows(VideoFile(large, view))[0] == "secret"
    assert what_shows(VideoFile(large, view_for_videos(view, [large], out)))[0] == "rest"
    assert view_for_videos(view, [small], out) == view


@pytest.mark.parametrize(
    ("view", "other_wh"), [(View(masks=[ON_SMALL]), (96, 72)), (View(crop=ON_SMALL), (256, 144))]
)
def test_what_cannot_be_made_safe_is_refused(tmp_path, view, other_wh):
    paths = [video(tmp_path / "a.mp4", (128, 72)), video(tmp_path / "b.mp4", other_wh)]
    with pytest.raises(InputError, match=r"say which it was drawn on, as in .*32,18,64,36@128x72"):
        view_for_videos(view, paths)


@pytest.mark.parametrize("loses", ["nothing", "state", "out"])
def test_a_camera_across_restarts(tmp_path, monkeypatch, loses):
    view = View(masks=[ON_SMALL])
    assert view_for_camera(view, (128, 72), "room", tmp_path / "out") == view
    if loses == "state":
        monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "new"))
    out = None if loses == "out" else tmp_path / "out"
    added = view_for_camera(view.with_masks([(0, 0, 9, 9)]), (256, 144), "room", out)
    assert added.masks == (Area(ON_SMALL, (128, 72)), (0, 0, 9, 9))
    with pytest.raises(InputError, match=r"changed its shape.*32,18,64,36@96x72"):
        view_for_camera(view, (96, 72), "room", out)
    assert view_for_camera(view, (96, 72), "another room", out) == view


def test_hands_only_spares_the_seen_hands_and_the_field_between():
    def sharp(frame):
        """Of the left hand's place, the middle, the right hand's place, and a face above."""
        picture = frame.to_rgb()
        places = (200, 100), (200, 240), (200, 380), (40, 240)
        return [picture[y - 9 : y + 9, x - 9 : x + 9].std() > 20 for y, x in places]

    checks = (np.indices((270, 480)).sum(0) // 3 % 2 * 255).astype(np.uint8)
    frame = Frame.from_rgb(np.dstack([checks] * 3), View(hands_only=True))
    left = Hand("left", "forceps", 0.9, (60, 160, 140, 240), "detected")
    right = Hand("right", "empty", 0.9, (340, 160, 420, 240), "interpolated")
    assert sharp(frame.showing([left, right])) == [True, True, True, False]
    estimate = right._replace(source="imputed")
    assert sharp(frame.showing([left, estimate])) == [True, False, False, False]
    assert sharp(frame.showing([absent("left")])) == sharp(frame) == [False] * 4
    assert sharp(frame.unblurred()) == [True] * 4
    assert frame.showing([left]).hidden().to_rgb().max() == 0
