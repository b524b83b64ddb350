"""The timing that every method shares: which frames it has seen when it must decide on one."""

import math
from collections import deque
from collections.abc import Callable
from typing import Final, Protocol

from toolsight.stream.hands.states import Hand, HandState, NotLooked, Observation
from toolsight.stream.smoothing import between

TIME_TOLERANCE_S: Final = 1e-6
"""Frame 31 is one second after frame 1, although 31/30 - 1/30 is not exactly 1."""


class Estimator(Protocol):
    """A smoothing method on one timeline. It uses whatever future it has been shown."""

    def observe(self, observation: Observation) -> None: ...

    def decide(self) -> tuple[Hand, Hand]:
        """The left and right hand in the oldest observation not yet decided."""


class DelayLine:
    """A `Smoother` that shows its estimator `delay_s` of future before each decision.

    `reach_s` is as far ahead as the method has any use for. Nothing is held longer, so memory
    stays flat even offline. The estimator never hears of a frame that was not looked at.
    """

    def __init__(self, start: Callable[[], Estimator], delay_s: float, reach_s: float) -> None:
        self._start = start
        self._delay_s = delay_s
        self._hold_s = min(delay_s, reach_s)
        self._hold_for_look_s = min(delay_s, max(reach_s, 2 * between.REACH_S))
        self._begin()

    def _begin(self) -> None:
        self._estimator = self._start()
        self._waiting: deque[tuple[int, float]] = deque()
        self._undecided: deque[tuple[int, float]] = deque()
        """The frame and time of each look that waits. A `NotLooked` waits as itself."""
        self._before: HandState | None = None
        self._after: HandState | None = None
        """The next look, if the frames before it have needed its state already."""
        self._latest_s = -math.inf

    @property
    def delay(self) -> float:
        return self._delay_s

    def push(self, observation: Observation | NotLooked) -> list[HandState]:
        time_s = observation.time_s
        if not time_s > self._latest_s:
            raise ValueError(f"time must rise, but {time_s} s came after {self._latest_s} s")
        self._latest_s = time_s
        states = []
        if isinstance(observation, Observation):
            # After dropped frames, this one may lie beyond the delay of those that wait.
            states = self._release(time_s - TIME_TOLERANCE_S)
            self._estimator.observe(observation)
            self._undecided.append(observation[:2])
            self._waiting.append(self._undecided[-1])
        else:
            self._waiting.append(observation)
        return states + self._release(time_s + TIME_TOLERANCE_S)

    def advance(self, time_s: float) -> list[HandState]:
        return self._release(time_s + TIME_TOLERANCE_S)

    def flush(self) -> list[HandState]:
        states = self._release(math.inf)
        self._begin()
        return states

    def _release(self, now_s: float) -> list[HandState]:
        states, waiting = [], self._waiting
        while waiting and (frame := waiting[0])[1] <= now_s - self._hold_s:
            if not isinstance(frame, NotLooked):
                self._before, self._after = self._after or self._decide(), None
                states.append(self._before)
            else:
                if self._after is None and self._undecided:
                    self._after = self._decide()
                if self._after is None and frame.time_s > now_s - self._hold_for_look_s:
                    break
                states.append(between.state_between(frame, self._before, self._after))
            waiting.popleft()
        return states

    def _decide(self) -> HandState:
        return HandState(*self._undecided.popleft(), *self._estimator.decide())
