"""What every smoother promises."""

from typing import Protocol

from toolsight.stream.hands.states import HandState, NotLooked, Observation


class Smoother(Protocol):
    """Pure: no I/O, thread or clock. Each frame comes out once, in order, as a state."""

    @property
    def delay(self) -> float:
        """Seconds by which a state may be late: 0 is causal, infinity is offline."""

    def push(self, observation: Observation | NotLooked) -> list[HandState]:
        """Takes the next frame, whose time must be later; returns what became final."""

    def advance(self, time_s: float) -> list[HandState]:
        """Releases what is due at this time, although no frame has come."""

    def flush(self) -> list[HandState]:
        """Returns the rest and forgets the past: the next observation starts a new timeline."""
