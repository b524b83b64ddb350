"""One feed's states at each delay that some viewer wants, in the form that the page draws."""

from collections.abc import Collection, Sequence
from typing import Any, Final

from toolsight.stream.hands.clipping import clipped
from toolsight.stream.hands.states import HandState, Observation
from toolsight.stream.settings.smoothing import Method, Smoothing
from toolsight.stream.smoothing.contract import Smoother
from toolsight.stream.smoothing.methods import make_smoother
from toolsight.stream.video.geometry import Geometry

DELAYS_S: Final = tuple(quarter / 4 for quarter in range(1, 13))
"""The choices for the look-ahead. A page holds that many seconds of pictures."""
GAP_S: Final = 2.0
"""After a longer pause, a new timeline begins."""


class Tracks:
    def __init__(self, method: Method, tools: Sequence[str]) -> None:
        self._method, self._tools = method, tools
        self._smoothers: dict[float, Smoother] = {}
        self._time_s = 0.0

    def push(
        self, observation: Observation, geometry: Geometry, delays_s: Collection[float]
    ) -> dict[str, Any]:
        """`states` holds, by delay, those that became final; "0" holds this frame's own."""
        continued = 0 < observation.time_s - self._time_s < GAP_S
        earlier, self._time_s = self._smoothers if continued else {}, observation.time_s
        self._smoothers = {
            delay_s: earlier.get(delay_s)
            or make_smoother(Smoothing(self._method, delay_s), self._tools)
            for delay_s in {0.0, *delays_s}
        }
        states = {
            f"{delay_s:g}": [_to_json(state, geometry) for state in smoother.push(observation)]
            for delay_s, smoother in self._smoothers.items()
        }
        return {"frame": observation.frame, "time": observation.time_s, "states": states}


def _to_json(state: HandState, geometry: Geometry) -> dict[str, object]:
    """Boxes are fractions of the picture that the page shows."""
    hands = [
        {
            "tool": hand.tool or "",
            "confidence": round(hand.confidence, 2),
            "box": hand.box and [round(edge, 4) for edge in geometry.to_output(hand.box, (1, 1))],
            "source": hand.source,
        }
        for hand in clipped(state, geometry.region).hands
    ]
    return {"frame": state.frame, "hands": hands}
