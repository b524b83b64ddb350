"""What the timeline alone tells: time per tool, changes, the active span and sutures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Final, NamedTuple

from toolsight.stream.hands.states import EMPTY, SIDES, Segment, Side
from toolsight.stream.tracking.series import Interval

NEEDLE_DRIVER: Final = "needle_driver"
SCISSORS: Final = "scissors"
MIN_CUT_S: Final = 0.75
"""The shortest of 310 real uses of scissors took 0.87 s; anything shorter is a false sighting."""
MIN_SEWING_S: Final = 3.0
"""With less needle work before it, a cut only trims the suture that came before."""
EDGE_S: Final = 0.25
"""A tool that is held this close to an end of a recording was held beyond it."""


class ToolChange(NamedTuple):
    time_s: float
    side: Side
    before: str
    after: str


def of_hand(segments: Iterable[Segment], side: Side) -> list[Segment]:
    return sorted((s for s in segments if s.side == side), key=attrgetter("start_s"))


def time_per_tool(segments: Iterable[Segment]) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for segment in segments:
        if segment.tool:
            seconds[segment.tool] += segment.end_s - segment.start_s
    return dict(seconds)


def tool_changes(segments: Sequence[Segment], side: Side) -> list[ToolChange]:
    """A hand that leaves the picture and returns with the same tool has not changed it."""
    changes = []
    before = None
    for segment in of_hand(segments, side):
        if before and segment.tool and segment.tool != before:
            changes.append(ToolChange(segment.start_s, side, before, segment.tool))
        before = segment.tool or before
    return changes


def uses_per_tool(segments: Sequence[Segment], side: Side) -> dict[str, int]:
    known = (segment.tool for segment in of_hand(segments, side) if segment.tool)
    return dict(Counter(tool for tool, _ in groupby(known) if tool != EMPTY))


def active_span(segments: Sequence[Segment]) -> Interval | None:
    """From the first tool picked up to the last one put down."""
    held = [segment for segment in segments if segment.tool not in (None, EMPTY)]
    if not held:
        return None
    return Interval(min(s.start_s for s in held), max(s.end_s for s in held))


def dominant_hand(segments: Sequence[Segment]) -> Side | None:
    """The hand that held the needle driver longer, or else any tool."""
    left, right = (
        (seconds.get(NEEDLE_DRIVER, 0), sum(s for tool, s in seconds.items() if tool != EMPTY))
        for seconds in (time_per_tool(of_hand(segments, side)) for side in SIDES)
    )
    return None if left == right else "left" if left > right else "right"


def sutures(segments: Sequence[Segment]) -> list[Interval]:
    """Each runs from picking up the needle driver to putting down the scissors after the cut."""
    found: list[Interval] = []
    started_s, sewing_s = 0.0, 0.0
    for segment in sorted(segments, key=attrgetter("start_s")):
        duration_s = segment.end_s - segment.start_s
        if segment.tool == NEEDLE_DRIVER:
            started_s = started_s if sewing_s else segment.start_s
            sewing_s += duration_s
        elif segment.tool == SCISSORS and duration_s >= MIN_CUT_S:
            if sewing_s >= MIN_SEWING_S:
                found.append(Interval(started_s, segment.end_s))
            elif found:
                found[-1] = Interval(found[-1].start_s, segment.end_s)
            sewing_s = 0.0
    return found


def stops_mid_work(segments: Sequence[Segment]) -> bool:
    """A tool is in hand at the very end, and no cut has just finished the last suture."""
    end_s = max((segment.end_s for segment in segments), default=0.0)
    if not (active := active_span(segments)) or active.end_s < end_s - EDGE_S:
        return False
    if not (finished := sutures(segments)):
        return True
    since_cut = Interval(finished[-1].end_s, end_s)
    sewing = (since_cut.overlap_s(s.start_s, s.end_s) for s in segments if s.tool == NEEDLE_DRIVER)
    return sum(sewing) >= MIN_SEWING_S
