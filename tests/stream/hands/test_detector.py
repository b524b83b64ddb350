"""The real networks, on pictures of other shapes and from other rooms."""

import shutil

import numpy as np
import pytest

import toolsight
from toolsight.stream.common.boxes import iou
from toolsight.stream.errors import ModelError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.networks import best_boxes
from toolsight.stream.hands.states import Observation
from toolsight.stream.models.folder import GENERAL_NAME, bundled_folder
from toolsight.stream.settings.view import View
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.pictures import read_picture

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def detector():
    return HandDetector()


@pytest.fixture(scope="module")
def bench(shared_data):
    names = (shared_data / "vts/valid.txt").read_text().split()
    return [read_picture(shared_data / "vts/images" / name) for name in names[:60:10]]


@pytest.fixture(scope="module")
def theatre(shared_data):
    return read_picture(shared_data / "rigs/theatre_a/frame_0299.jpg")


def assert_same_hands(found, expected, least=0.8, move=lambda box: box):
    for hand, wanted in zip(found.hands, expected.hands, strict=True):
        assert iou(hand.box, move(wanted.box)) > least


def test_its_own_bench_never_loads_the_general_network(bench):
    detector = HandDetector()
    assert detector.observe_picture(bench[0]).network == "fast"
    assert not detector.general_is_loaded


@pytest.mark.parametrize("surround", ["constant", "blurred"])
def test_hands_are_found_on_a_phones_screen(detector, bench, surround):
    picture = bench[0]
    screen = np.pad(picture, ((450, 450), (0, 0), (0, 0)))
    if surround == "blurred":  # No bar to leave out, so it takes a closer look.
        ramp = np.add.outer(np.linspace(20, 120, len(screen)), np.linspace(0, 90, 640))
        screen[:450], screen[-450:] = ramp[:450, :, None], ramp[-450:, :, None]
    found, expected = (toolsight.detect(one, None, detector) for one in (screen, picture))
    assert_same_hands(found, expected, 0.7, lambda box: tuple(np.add(box, (0, 450, 0, 450))))
    assert [hand.tool for hand in found.hands] == [hand.tool for hand in expected.hands]


def test_a_mirrored_camera_gives_the_same_hands_in_another_room(detector, theatre):
    assert detector.observe_picture(theatre).network == "general"
    expected = toolsight.detect(theatre, None, detector)
    found = toolsight.detect(theatre[:, ::-1], View(mirror=True), detector)
    assert_same_hands(found, expected, move=lambda b: (1280 - b[2], b[1], 1280 - b[0], b[3]))


def test_of_two_views_one_is_followed_and_said(detector, bench):
    feed, empty = detector.feed(), np.full_like(bench[0], 200)
    pictures = [np.hstack([empty + np.uint8(bench[0] // 20), bench[0]])]
    pictures += [np.hstack(pair) for pair in zip(bench, bench[::-1], strict=True)]
    for index, picture in enumerate(pictures):
        seen = feed.observe(Frame.from_rgb(picture, None, index, 30.0 * index))
        assert isinstance(seen, Observation)
        assert [box[0] >= 638 for box in best_boxes(seen.candidates)] == [True, True]
    (note,) = feed.notes
    assert "2 camera views, and the right one" in note


def test_a_model_may_have_either_network_alone(tmp_path, theatre):
    for name in "int8.onnx", GENERAL_NAME:
        (tmp_path / name).mkdir()
        shutil.copy(bundled_folder("hands") / name, tmp_path / name)
    assert HandDetector(tmp_path / "int8.onnx").observe_picture(theatre).network == "fast"
    found = HandDetector(tmp_path / GENERAL_NAME).observe_picture(theatre)
    assert (found.network, len(best_boxes(found.candidates, 0.25))) == ("general", 2)
    for name, network in ("int8.onnx", "general"), (GENERAL_NAME, "fast"):
        with pytest.raises(ModelError, match=f"no {network} network"):
            HandDetector(tmp_path / name, network=network)
