"""What the detector saw in a frame, and what the smoother makes of it."""

from typing import Final, Literal, NamedTuple

from toolsight.stream.common.boxes import Box

Side = Literal["left", "right"]
SIDES: Final[tuple[Side, Side]] = ("left", "right")
"""The surgeon's own, in the order of every per-hand pair."""
EMPTY: Final = "empty"
"""The tool of a hand that holds nothing."""

CANDIDATES_PER_HAND: Final = 3
FAINTEST_SCORE: Final = 0.02
"""A candidate whose every score is lower is dropped."""

BoxSource = Literal["detected", "interpolated", "imputed", "absent"]
"""Seen in this frame; in a frame not looked at, beside a sighting; missed but estimated; no box."""
NetworkName = Literal["fast", "general"]


class Candidate(NamedTuple):
    box: Box
    scores: tuple[float, ...]
    """One independent score in 0..1 for each tool of the model, in the model's order."""


class Observation(NamedTuple):
    frame: int
    time_s: float
    candidates: tuple[tuple[Candidate, ...], tuple[Candidate, ...]]
    """For the left and the right hand: up to three distinct candidates, best first.

    Faint ones are included, so a candidate is not yet a sighting.
    """
    network: NetworkName = "fast"


class NotLooked(NamedTuple):
    """A frame that the detector skipped."""

    frame: int
    time_s: float


class Hand(NamedTuple):
    side: Side
    tool: str | None
    """None when unknown."""
    confidence: float
    box: Box | None
    """None when the hand is absent."""
    source: BoxSource

    @property
    def seen(self) -> bool:
        """The detector saw it here, or at its nearest look."""
        return self.source in ("detected", "interpolated")


class HandState(NamedTuple):
    """Both hands in one frame."""

    frame: int
    time_s: float
    left: Hand
    right: Hand

    @property
    def hands(self) -> tuple[Hand, Hand]:
        return self.left, self.right


class Segment(NamedTuple):
    """A stretch in which one hand held one tool."""

    side: Side
    tool: str | None
    """None when unknown."""
    start_s: float
    end_s: float
    """When the last frame ends, so that segments tile the timeline."""
    start_frame: int
    end_frame: int
    """The last frame, included."""


def absent(side: Side) -> Hand:
    return Hand(side, None, 0.0, None, "absent")


def hand_json(hand: Hand) -> dict[str, object]:
    """A hand as `detect --json` prints it."""
    box = hand.box and [round(edge, 1) for edge in hand.box]
    confidence = round(hand.confidence, 3)
    return {"hand": hand.side, "tool": hand.tool, "confidence": confidence, "box": box}
