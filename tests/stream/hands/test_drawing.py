import numpy as np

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
    for source in "detected", "imputed":
        state = HandState(0, 0, hand("left", "forceps", source), absent("right"))
        shares.append(
            painted(Annotator().draw(FRAME, state).to_rgb(), "forceps")[299, 100:300].mean()
        )
    assert shares == [1, 0.5]


def test_one_label_never_covers_the_other():
    state = HandState(0, 0, hand("left", "forceps"), hand("right", "scissors"))
    picture = Annotator().draw(FRAME, state).to_rgb()
    assert painted(picture[80:100, 104:200], "forceps").mean() > 0.6
    assert painted(picture[100:120, 104:200], "scissors").mean() > 0.6


def test_the_strip_shows_the_past_in_order():
    annotator = Annotator()
    for step in range(81):
        tool = "forceps" if step <= 40 else "scissors"
        state = HandState(step, step / 4, absent("left"), hand("right", tool))
        canvas = annotator.draw(FRAME, state)
    row = canvas.to_rgb()[470]
    assert painted(row[:236], "forceps").all()
    assert painted(row[244:480], "scissors").all()
