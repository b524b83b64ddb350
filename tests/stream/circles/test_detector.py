import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays
from PIL import Image

from benchmarks.circles.foreign import PAINTERS, foreign_samples, lit_border, video_frames
from toolsight.stream.circles.detector import CircleDetector
from toolsight.stream.circles.drawing import FOUND_COLOUR, TRUTH_COLOUR, draw_circle
from toolsight.stream.circles.geometry import Circle, circle_iou
from toolsight.stream.errors import InputError
from toolsight.training.circles.evaluation import evaluate_circles
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe


@pytest.fixture(scope="module")
def detector():
    return CircleDetector(device="cpu")


@pytest.mark.slow
def test_the_published_task(detector):
    samples = list(generate_circles(CircleRecipe(), 500, seed=1))
    alone = evaluate_circles(CircleDetector(device="cpu", fitted=False).detect, samples)
    assert evaluate_circles(detector.detect, samples).mean_iou > 0.99 > alone.mean_iou > 0.96


@pytest.mark.slow
def test_small_circles_in_strong_uniform_noise(detector):
    recipe = CircleRecipe(200, 2.0, "uniform", min_radius=10, max_radius=50)
    assert evaluate_circles(detector.detect, generate_circles(recipe, 200)).accuracy[0.7] >= 0.995


@pytest.mark.parametrize("noise_level", [0, 0.3])
@pytest.mark.parametrize("painter", PAINTERS)
def test_circles_drawn_by_other_libraries(detector, painter, noise_level):
    samples = foreign_samples(painter, 12, noise_level, max_side=300)
    assert evaluate_circles(detector.detect, samples).accuracy[0.9] == 1


def test_a_thin_ring_in_a_picture_too_large_to_search_whole(detector):
    picture = cv2.circle(np.zeros((1300, 1901), np.uint8), (1000, 600), 555, 255, 1, cv2.LINE_AA)
    assert circle_iou(detector.detect(picture), Circle(600, 1000, 555)) > 0.998


@pytest.mark.slow
def test_the_border_of_a_laparoscope(detector, shared_data):
    frames = video_frames(shared_data / "videos/laparoscopy.mp4", every=50)
    assert min(circle_iou(detector.detect(frame), lit_border(frame)) for frame in frames) > 0.95


@pytest.mark.slow
def test_a_scopes_border_is_found_where_the_view_is_dim(detector, shared_data):
    frames = islice(video_frames(shared_data / "videos/laparoscopy.mp4", every=1), 57, 70, 3)
    for frame in frames:
        assert circle_iou(detector.detect(frame), Circle(384, 614, 566)) > 0.98


def test_a_bright_disc_within_a_dim_one_does_not_pull_the_border_in(detector):
    picture = cv2.circle(np.zeros((360, 640), np.uint8), (320, 180), 280, 12, -1)
    cv2.circle(picture, (340, 180), 260, 200, -1)
    assert circle_iou(detector.detect(picture), Circle(180, 320, 280)) > 0.99


def test_a_bend_in_a_railway_is_no_faint_circle(detector, shared_data):
    assert detector.detect(shared_data / "photos/voc/2007_000333.jpg") is None


def test_noise_holds_no_circle(detector):
    noise = np.random.default_rng(0).normal(size=(400, 100, 100))
    assert sum(detector.detect(picture) is not None for picture in noise) < 4


@pytest.mark.parametrize(
    "picture",
    [
        np.full((100, 100), 7),
        np.arange(10_000).reshape(100, 100),
        np.eye(3),
        np.eye(150),
        cv2.rectangle(np.zeros((100, 100), np.uint8), (20, 25), (70, 75), 255, 2),
        cv2.rectangle(np.zeros((300, 400), np.uint8), (120, 100), (220, 200), 255, -1),
    ],
    ids=["blank", "ramp", "tiny", "line", "frame", "square"],
)
def test_other_shapes_are_no_circles(detector, picture):
    assert detector.detect(picture) is None


def test_depth_and_colour_make_no_difference(detector, tmp_path):
    ((grey, _),) = generate_circles(CircleRecipe(), 1)
    # Cut to 8 bits, this faint picture would be blank.
    Image.fromarray(grey.astype(np.uint16) + 40_960).save(file := tmp_path / "deep.png")
    twins = [file, str(file), grey / 1e9, np.dstack([grey] * 4), grey[..., None]]
    with ThreadPoolExecutor(3) as threads:
        for found in threads.map(detector.detect, twins):
            assert circle_iou(found, detector.detect(grey)) > 0.9999


@pytest.mark.parametrize(
    "picture",
    [np.zeros(9), np.zeros((0, 9)), np.zeros((9, 9, 5)), np.full((9, 9), np.nan), [["a"]]],
)
def test_what_is_no_picture_is_refused(detector, picture):
    with pytest.raises(InputError, match="the picture"):
        detector.detect(picture)


@given(arrays.arrays(np.uint8, arrays.array_shapes(min_dims=2, max_dims=2, max_side=140)))
def test_any_picture_gets_a_sound_answer(detector, picture):
    found = detector.detect(picture)
    assert found is None or (found.radius > 0 and 0 < found.confidence <= 1)


def test_the_drawing_lies_on_the_circle():
    drawn = draw_circle(np.zeros((100, 100), np.uint8), Circle(30, 60, 20))
    rows, cols = np.nonzero(drawn[..., 0] > FOUND_COLOUR[0] / 2)
    assert (rows.mean(), cols.mean(), np.ptp(rows) / 2) == pytest.approx((121.5, 241.5, 81), abs=1)


def test_truth_and_an_exact_answer_both_show():
    drawn = draw_circle(np.zeros((100, 100), np.uint8), Circle(30, 60, 20), Circle(30, 60, 20))
    found, truth = ((drawn == colour).all(2).sum() for colour in (FOUND_COLOUR, TRUTH_COLOUR))
    assert min(found, truth) > 0.25 * (found + truth) > 100


@pytest.mark.slow
def test_detecting_and_generating_need_no_torch():
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "from toolsight.stream.circles.detector import CircleDetector\n"
        "from toolsight.training.circles import dataset, evaluation\n"
        "(picture, _), = dataset.generate_circles(dataset.CircleRecipe(), 1)\n"
        "assert CircleDetector(device='cpu').detect(picture)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
