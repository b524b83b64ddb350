import cv2
import numpy as np
import pytest

from toolsight.stream.circles.fit import Shape, fit_shape
from toolsight.stream.circles.geometry import Circle

TRUTH = Circle(30.37, 12.81, 21.44)


def photographed(half_width):
    """Drawn eight times finer, then averaged, as a sensor would."""
    fine = TRUTH.scaled(8)
    rows, cols = np.ogrid[:512, :512]
    outside = (np.hypot(rows - fine.row, cols - fine.col) - fine.radius) / 8
    drawn = abs(outside) < half_width if half_width else outside < 0
    return cv2.resize(drawn.astype(np.float32), (64, 64), interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize("contrast", [1, -0.01])
@pytest.mark.parametrize("half_width", [0, 0.5, 3])
def test_a_rough_circle_is_fitted_to_a_twentieth_of_a_pixel(half_width, contrast):
    start = Shape(Circle(30, 13.1, 21.6), not half_width, half_width * 1.2, 0.7)
    found = fit_shape(5 + contrast * photographed(half_width), start).shape.circle
    expected = pytest.approx((TRUTH.row, TRUTH.col, TRUTH.radius), abs=0.05)
    assert (found.row, found.col, found.radius) == expected


def test_only_a_real_circle_is_significant():
    noise = np.random.default_rng(0).normal(0, 0.3, (64, 64))
    start = Shape(TRUTH, False, 0.5, 0.5)
    assert fit_shape(noise, start).significance < 4
    assert fit_shape(noise + photographed(0.5), start).significance > 15
    assert fit_shape(np.zeros((64, 64)), start).significance == 0
    assert fit_shape(noise, Shape(Circle(500, 500, 9), True, 0, 1)).significance == 0
