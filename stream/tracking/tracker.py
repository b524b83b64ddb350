"""Records in, states out: the one way from the detector to everything that is shown or stored."""

from collections.abc import Iterable, Iterator, Sequence

from toolsight.stream.hands.states import HandState
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.settings.view import Region
from toolsight.stream.smoothing.methods import make_smoother
from toolsight.stream.tracking.clipping import clipped
from toolsight.stream.tracking.records import Fault, Outage, Record


class Tracker:
    """Smooths, fills in the frames that were not looked at, and keeps boxes inside the picture.

    Pure: no I/O, thread or clock. Each frame comes out once, in order, as a state.

    Args:
        smoothing: The method, and how far it may look ahead.
        tools: The names of the model's scores, in order.
        region: The part of the picture that is in use.
    """

    def __init__(self, smoothing: Smoothing, tools: Sequence[str], region: Region) -> None:
        self._smoother = make_smoother(smoothing, tools)
        self.region = region
        self.delay = self._smoother.delay
        """Seconds by which a state may be late."""

    def push(self, record: Record) -> list[HandState]:
        """The states that `record` made final. Nothing is carried across an outage."""
        if isinstance(record, Outage):
            return self.flush()
        if isinstance(record, Fault):
            return []
        return self._clipped(self._smoother.push(record))

    def advance(self, time_s: float) -> list[HandState]:
        """Releases what is due at `time_s`, although no frame has come."""
        return self._clipped(self._smoother.advance(time_s))

    def flush(self) -> list[HandState]:
        """Returns the rest and forgets the past."""
        return self._clipped(self._smoother.flush())

    def follow(self, records: Iterable[Record]) -> Iterator[HandState]:
        """The states of a whole recording, from its `records`."""
        for record in records:
            yield from self.push(record)
        yield from self.flush()

    def _clipped(self, states: list[HandState]) -> list[HandState]:
        return [clipped(state, self.region) for state in states]
