"""The timing that every method shares: which frames it has seen when it must decide on one."""

from collections import deque
from collections.abc import Callable
from typing import Final, Protocol

from toolsight.stream.hands.states import Hand, HandState, Observation

TIME_TOLERANCE_S: Final = 1e-6
"""Frame 31 is one second after frame 1, although 31/30 - 1/30 is not exactly 1."""


class Estimator(Protocol):
    """A smoothing method on one timeline. It uses whatever future it has been shown."""

    def observe(self, observation: Observation) -> None: ...

    def decide(self) -> tuple[Hand, Hand]:
        """The left and right hand in the oldest frame not yet decided."""


class DelayLine:
    """A `Smoother` that shows its estimator `delay_s` of future before each decision.

    `reach_s` is as far ahead as the method has any use for. Nothing is held longer, so memory
    stays flat even offline.
    """

    def __init__(self, start: Callable[[], Estimator], delay_s: float, reach_s: float) -> None:
        self._start = start
        self._delay_s = delay_s
        self._hold_s = min(delay_s, reach_s)
        self._estimator = start()
        self._waiting: deque[tuple[int, float]] = deque()
        self._latest_s = float("-inf")

    @property
    def delay(self) -> float:
        return self._delay_s

    def push(self, observation: Observation) -> list[HandState]:
        time_s = observation.time_s
        if not time_s > self._latest_s:
            raise ValueError(f"time must rise, but {time_s} s came after {self._latest_s} s")
        self._latest_s = time_s
        # After dropped frames, this one may lie beyond the delay of those that wait.
        states = self._release(time_s - self._hold_s - TIME_TOLERANCE_S)
        self._estimator.observe(observation)
        self._waiting.append((observation.frame, time_s))
        return states + self.advance(time_s)

    def advance(self, time_s: float) -> list[HandState]:
        return self._release(time_s - self._hold_s + TIME_TOLERANCE_S)

    def flush(self) -> list[HandState]:
        states = self._release(float("inf"))
        self._estimator = self._start()
        self._latest_s = float("-inf")
        return states

    def _release(self, until_s: float) -> list[HandState]:
        states = []
        while self._waiting and self._waiting[0][1] <= until_s:
            states.append(HandState(*self._waiting.popleft(), *self._estimator.decide()))
        return states
