"""A recording as arrays with one row a frame: the form that every figure is computed from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Final, NamedTuple, Self

import numpy as np

from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.hands.states import EMPTY, SIDES, Hand, HandState, NotLooked, Segment
from toolsight.stream.tracking.records import Record
from toolsight.stream.tracking.rows import SOURCES, UNKNOWN, RowMaker

__all__ = ["TOLERANCE_S", "UNKNOWN", "Interval", "Series"]

ABSENT: Final = SOURCES.index("absent")
LONE_FRAME_S: Final = 0.1
"""The most that a frame stands for when no other of its connection tells the rate."""
TOLERANCE_S: Final = 1e-3
"""Times that went through a table or a page are rounded."""


class Interval(NamedTuple):
    start_s: float
    end_s: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s

    def overlap_s(self, start_s: float, end_s: float) -> float:
        return max(min(self.end_s, end_s) - max(self.start_s, start_s), 0.0)


@dataclass(frozen=True, eq=False)
class Series:
    """Edits are applied already. A second axis is the hand: left, then right."""

    tools: tuple[str, ...]
    frames: Array
    times_s: Floats
    ends_s: Floats
    """When each frame ends. That is before the next one begins only at an outage."""
    tool: Array
    """[frame, hand]: an index into `tools`, or `UNKNOWN`."""
    boxes: Floats
    """[frame, hand, 4]; NaN where the hand is absent."""
    source: Array
    """[frame, hand]: an index into `SOURCES`."""
    confidence: Floats
    scores: Floats
    """[frame, hand, model's tool]: the best candidate's raw scores.

    They are 0 where the detector saw nothing, and NaN where it did not look.
    """
    general: Array
    """Whether the general network was in charge, and not the fast one."""
    checked: Array
    """[frame, hand]: a person corrected or confirmed the tool."""

    @classmethod
    def from_rows(cls, rows: Array, tools: Sequence[str], fps: float) -> Self:
        frames, times_s = np.array(rows["frame"]), np.array(rows["time_s"])
        joined = ~rows["after_outage"][1:]
        # A frame with none after it lasts as long as the one before it did.
        lengths_s = np.full(len(rows), min(1 / fps, LONE_FRAME_S))
        lengths_s[1:][joined] = (np.diff(times_s) / np.maximum(np.diff(frames), 1))[joined]
        ends_s = times_s + lengths_s
        ends_s[:-1] = np.where(joined, times_s[1:], np.minimum(ends_s[:-1], times_s[1:]))
        # The wide columns stay where they are, or a day's feed would take twice its memory.
        columns = {name: rows[name] for name in ("boxes", "confidence", "scores")}
        columns |= {name: np.array(rows[name]) for name in ("tool", "source", "general")}
        checked = np.zeros((len(rows), 2), bool)
        return cls(tuple(tools), frames, times_s, ends_s, checked=checked, **columns)

    @classmethod
    def of(
        cls,
        states: Iterable[HandState],
        records: Iterable[Record] | None,
        tools: Sequence[str],
        fps: float = 30.0,
    ) -> Self:
        """Without `records`, no scores and no outages are known."""
        maker, states = RowMaker(tools), list(states)
        for record in (NotLooked(*state[:2]) for state in states) if records is None else records:
            maker.note(record)
        maker.add(states)
        return cls.from_rows(maker.take(), tools, fps)

    def __len__(self) -> int:
        return len(self.times_s)

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)[1:]})

    def between(self, start_s: float, end_s: float) -> Self:
        """The frames that begin in this span. Nothing is copied."""
        return self[self.rows_between(start_s, end_s)]

    def rows_between(self, start_s: float, end_s: float) -> slice:
        return slice(*self.times_s.searchsorted([start_s - TOLERANCE_S, end_s - TOLERANCE_S]))

    @property
    def seen(self) -> Array:
        """[frame, hand]: as `Hand.seen`."""
        seen: Array = self.source <= SOURCES.index("interpolated")
        return seen

    @property
    def span(self) -> Interval:
        if not len(self):
            return Interval(0.0, 0.0)
        return Interval(float(self.times_s[0]), float(self.ends_s[-1]))

    @property
    def lengths_s(self) -> Floats:
        return self.ends_s - self.times_s

    def holding(self) -> Array:
        """[frame, hand]: the tool is known, and the hand is not empty."""
        # UNKNOWN indexes the last entry.
        is_tool = np.array([*(tool != EMPTY for tool in self.tools), False])
        held: Array = is_tool[self.tool]
        return held

    def runs(self, values: Array) -> tuple[Array, Array]:
        """The first and the last frame of each run of one value. An outage ends a run."""
        if not len(self):
            return np.empty(0, int), np.empty(0, int)
        outage = self.times_s[1:] - self.ends_s[:-1] > TOLERANCE_S
        lasts = np.flatnonzero(outage | (values[1:] != values[:-1]))
        return np.insert(lasts + 1, 0, 0), np.append(lasts, len(self) - 1)

    def segments(self) -> list[Segment]:
        """The left hand's, then the right's."""
        names, found = [*self.tools, None], []
        for hand, side in enumerate(SIDES):
            firsts, lasts = self.runs(self.tool[:, hand])
            columns = (
                self.tool[firsts, hand],
                *(self.times_s[firsts], self.ends_s[lasts]),
                *(self.frames[firsts], self.frames[lasts]),
            )
            rows = zip(*(column.tolist() for column in columns), strict=True)
            found += [Segment(side, names[tool], *place) for tool, *place in rows]
        return found

    def states(self) -> Iterator[HandState]:
        names = [*self.tools, None]

        def hands(part: Series, hand: int) -> Iterator[Hand]:
            columns = part.tool, part.confidence, part.boxes, part.source
            rows = zip(*(column[:, hand].tolist() for column in columns), strict=True)
            for tool, confidence, edges, source in rows:
                box = None if source == ABSENT else tuple(edges)
                yield Hand(SIDES[hand], names[tool], confidence, box, SOURCES[source])

        for part in self.parts():
            frames, times_s = part.frames.tolist(), part.times_s.tolist()
            yield from map(HandState, frames, times_s, hands(part, 0), hands(part, 1))

    def parts(self, frames: int = 4096) -> Iterator[Self]:
        """For work on Python's own numbers, which take many times the memory."""
        return (self[first : first + frames] for first in range(0, len(self), frames))
