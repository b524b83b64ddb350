import cv2
import numpy as np
import pytest

from toolsight.stream.hands.layout import find_views
from toolsight.stream.settings.view import View
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.pictures import picture_files, read_picture


def scene(seed, width=320, height=240):
    blobs = np.random.default_rng(seed).integers(40, 256, (6, 8, 3), np.uint8)
    return cv2.resize(blobs, (width, height), interpolation=cv2.INTER_CUBIC)


def padded(picture, top=0, bottom=0, left=0, right=0, level=0):
    return np.pad(picture, ((top, bottom), (left, right), (0, 0)), constant_values=level)


def on_a_phone():
    screen = padded(scene(0), 200, 250)
    cv2.putText(screen, "9:41", (10, 24), 0, 0.7, (255, 255, 255), 2)
    screen[640:644, 20:300] = 255  # The player's progress bar.
    return screen


def under_a_lamp():
    y, x = np.ogrid[-120:120, -160:160]
    return (scene(0) * np.clip(2 - np.hypot(x, y) / 40, 0, 1)[..., None]).astype(np.uint8)


@pytest.mark.parametrize(
    ("picture", "views"),
    [
        (scene(0), [(0, 0, 320, 240)]),
        (scene(0) * 0, [(0, 0, 320, 240)]),
        (scene(0, 3, 2), [(0, 0, 3, 2)]),
        (scene(0, 640, 240), [(0, 0, 640, 240)]),
        (under_a_lamp(), [(0, 0, 320, 240)]),
        (padded(scene(0), top=100, level=200), [(0, 0, 320, 340)]),
        (padded(scene(0), 164, 164), [(0, 164, 320, 404)]),
        (padded(scene(0), bottom=300), [(0, 0, 320, 240)]),
        (padded(scene(0), left=60, right=60, level=114), [(60, 0, 380, 240)]),
        (padded(scene(0), 50, 50, 150, 150, level=255), [(150, 50, 470, 290)]),
        (on_a_phone(), [(0, 200, 320, 440)]),
        (np.hstack([scene(0), scene(1)]), [(0, 0, 320, 240), (320, 0, 640, 240)]),
        (np.hstack([scene(0), scene(1, 426)]), [(0, 0, 320, 240), (320, 0, 746, 240)]),
        (np.vstack([scene(0), scene(1)]), [(0, 0, 320, 240), (0, 240, 320, 480)]),
        (padded(np.hstack([scene(0), scene(1)]), 60, 60), [(0, 60, 320, 300), (320, 60, 640, 300)]),
        (np.hstack([scene(0, 212), scene(1, 212)]), [(0, 0, 212, 240), (212, 0, 424, 240)]),
        (
            np.hstack([scene(0, 300), padded(scene(1, 300), left=20)]),
            [(0, 0, 300, 240), (320, 0, 620, 240)],
        ),
    ],
)
def test_views_are_found_without_their_bars(picture, views):
    np.testing.assert_allclose(find_views(Frame.from_rgb(picture)), views, atol=2)


def test_a_view_is_given_in_pixels_of_the_whole_picture():
    frame = Frame.from_rgb(padded(scene(0), 164, 164), View(crop=(20, 100, 300, 568)))
    np.testing.assert_allclose(find_views(frame), [(20, 164, 300, 404)], atol=2)


@pytest.mark.slow
def test_real_pictures_are_one_view_and_real_pairs_are_two(shared_data):
    def count(picture):
        return len(find_views(Frame.from_rgb(picture)))

    rigs = [file for rig in sorted(shared_data.glob("rigs/*")) for file in picture_files(rig)]
    files = [*rigs[::2], *picture_files(shared_data / "vts/images")[::60]]
    pictures = [cv2.resize(read_picture(file), (480, 360)) for file in files]
    assert {count(picture) for picture in pictures} == {1}
    bench = pictures[-12:]
    assert {count(np.hstack(pair)) for pair in zip(bench, bench[::-1], strict=True)} == {2}
