import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from toolsight.stream.circles.geometry import Circle, circle_iou

circles = st.builds(Circle, st.floats(-10, 10), st.floats(-10, 10), st.floats(4, 15))


@given(circles, circles)
@example(Circle(0, 0, 5), Circle(0, 5e-324, 5))
@example(Circle(0, 0, 5), Circle(0, 10, 5))
def test_overlap_is_that_of_counted_points(first, second):
    rows, cols = np.ogrid[-25:25:500j, -25:25:500j]
    a, b = (np.hypot(rows - c.row, cols - c.col) < c.radius for c in (first, second))
    assert circle_iou(first, second) == pytest.approx((a & b).sum() / (a | b).sum(), abs=0.005)
    assert circle_iou(first, second) == circle_iou(second, first)


def test_a_disc_inside_another_scores_the_ratio_of_areas():
    assert circle_iou(Circle(1, 2, 5), Circle(0, 0, 10)) == 0.25


@pytest.mark.parametrize("found", [None, Circle(0, 0, 0), Circle(0, 0, -10)])
def test_what_is_no_circle_scores_nothing(found):
    assert circle_iou(found, Circle(0, 0, 10)) == 0
