import numpy as np
import pytest

from toolsight.stream.hands.colours import tool_colour
from toolsight.stream.hands.drawing import Annotator
from toolsight.stream.hands.states import Hand, HandState, absent
from toolsight.stream.video.frame import Frame

FRAME = Frame.from_rgb(np.zeros((480, 640, 3), np.uint8))


def painted(picture, tool):
    return np.abs(picture.astype(int) - tool_colour(tool)).max(-1) < 12


def hand(side, tool, source="detected"):
    return Hand(side, tool, 0.9, (100, 100, 300, 300), source)


def test_a_sighting_is_solid_and_an_estimate_is_dashed():
    shares = []
    for source in "detected", "interpolated", "imputed":
        state = HandState(0, 0, hand("left", "forceps", source), absent("right"))
        shares.append(
            painted(Annotator().draw(FRAME, state).to_rgb(), "forceps")[299, 100:300].mean()
        )
    assert shares == [1, 1, 0.5]


@pytest.mark.parametrize("corner", [(100, 100), (0, 0), (0, 22), (620, 430), (300, 470)])
@pytest.mark.parametrize("apart", [0, 6])
def test_no_label_covers_another_or_an_alert(corner, apart):
    def painted_area(tool, left, right, alerts=()):
        picture = Annotator().draw(FRAME, HandState(0, 0, left, right), alerts).to_rgb()
        return painted(picture[:440], tool).sum()

    def at(side, tool, x, y):
        return hand(side, tool)._replace(box=(x, y, x + 2, y + 2))

    left = at("left", "forceps", *corner)
    right = at("right", "scissors", corner[0] + apart, corner[1] + apart)
    for own in left, right:
        alone = painted_area(own.tool, own._replace(box=(99, 99, 101, 101)), absent("right"))
        assert painted_area(own.tool, left, right, ["Picture fault: Dark"]) > 0.95 * alone > 500


def test_the_strip_shows_the_past_in_order():
    annotator = Annotator()
    for step in range(81):
        tool = "forceps" if step <= 40 else "scissors"
        state = HandState(step, step / 4, absent("left"), hand("right", tool))
        canvas = annotator.draw(FRAME, state)
    row = canvas.to_rgb()[470]
    assert painted(row[:236], "forceps").all()
    assert painted(row[244:480], "scissors").all()
