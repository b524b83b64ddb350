"""States to the stretches in which a hand held one tool."""

from toolsight.stream.hands.states import SIDES, HandState, Segment


class Segmenter:
    def __init__(self, frame_s: float) -> None:
        """`frame_s` is how long a frame lasts until two frames have told."""
        self._frame_s = frame_s
        self._closed: tuple[list[Segment], list[Segment]] = [], []
        self._firsts: list[HandState] = []
        self._last: HandState | None = None

    def add(self, state: HandState) -> None:
        last, self._last = self._last, state
        if last is None:
            self._firsts = [state, state]
            return
        self._frame_s = (state.time_s - last.time_s) / max(1, state.frame - last.frame)
        if state.left.tool != last.left.tool or state.right.tool != last.right.tool:
            for hand in (0, 1):
                if state.hands[hand].tool != last.hands[hand].tool:
                    self._closed[hand].append(self._segment(hand, state.time_s, state.frame - 1))
                    self._firsts[hand] = state

    def interrupt(self) -> None:
        """Ends both hands' segments, so that an outage shows as a gap."""
        self._closed = self._so_far(0), self._so_far(1)
        self._last = None

    def segments(self) -> list[Segment]:
        """The left hand's, then the right's, up to the last state."""
        return self._so_far(0) + self._so_far(1)

    def _so_far(self, hand: int) -> list[Segment]:
        if self._last is None:
            return self._closed[hand]
        end_s = self._last.time_s + self._frame_s
        return [*self._closed[hand], self._segment(hand, end_s, self._last.frame)]

    def _segment(self, hand: int, end_s: float, end_frame: int) -> Segment:
        first = self._firsts[hand]
        tool = first.hands[hand].tool
        return Segment(SIDES[hand], tool, first.time_s, end_s, first.frame, end_frame)
