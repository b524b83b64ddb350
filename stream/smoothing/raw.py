"""No smoothing: each frame stands alone."""

from collections import deque
from collections.abc import Sequence

from toolsight.stream.hands.states import Candidate, Hand, HandState, Observation, Side, absent
from toolsight.stream.settings.detection import MIN_CONFIDENCE


def unsmoothed(observation: Observation, tools: Sequence[str]) -> HandState:
    """Each hand's best candidate, if it reaches `MIN_CONFIDENCE`."""
    left, right = observation.candidates
    return HandState(
        observation.frame,
        observation.time_s,
        _best("left", left, tools),
        _best("right", right, tools),
    )


def _best(side: Side, candidates: Sequence[Candidate], tools: Sequence[str]) -> Hand:
    if not candidates:
        return absent(side)
    box, scores = candidates[0]
    confidence = max(scores)
    if confidence < MIN_CONFIDENCE:
        return absent(side)
    return Hand(side, tools[scores.index(confidence)], confidence, box, "detected")


class RawEstimator:
    def __init__(self, tools: Sequence[str]) -> None:
        self._tools = tools
        self._undecided: deque[HandState] = deque()

    def observe(self, observation: Observation) -> None:
        self._undecided.append(unsmoothed(observation, self._tools))

    def decide(self) -> tuple[Hand, Hand]:
        return self._undecided.popleft().hands
