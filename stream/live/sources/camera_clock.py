"""A camera's timestamps, held to this machine's clock. No I/O, thread or clock of its own."""

from typing import Final

from toolsight.stream.video.clock import Clock

WINDOW_S: Final = 1.0
"""The network only ever delays, so the earliest frame in this long shows the true offset."""
TOLERANCE_S: Final = 0.02
MAX_DRIFT: Final = 0.002
"""No camera's crystal is slower. A delay that grows faster is a backlog, and must stay visible."""
MAX_SQUEEZE: Final = 0.5
JUMP_BACK_S: Final = 0.5
JUMP_AHEAD_S: Final = 2.0
SHORTEST_STEP_S: Final = 0.001
MAX_AHEAD_S: Final = 1.0
"""No frame is placed further in the future, whatever its stamp says."""
FAST_GAIN_S: Final = 0.05
FAST_WINDOWS: Final = 3
"""Stamps that gain on this machine in so many windows in a row run fast. A burst is over sooner."""


class CameraClock:
    """For one connection. Frames keep their stamped distances, but do not drift over a day."""

    def __init__(self, fps: float, start_s: float, trust_stamps: bool) -> None:
        """The first frame lies at `start_s`. Without trust, frames lie where they arrive."""
        self.trust_stamps = trust_stamps
        self.behind_s = 0.0
        """By how much every recent frame came late."""
        self._stamps = Clock(fps)
        self._stamp_s: float | None = None
        self._time_s, self._elapsed_s = start_s - SHORTEST_STEP_S, 0.0
        self._offset_s = self._wanted_s = self._least_s = self._window_s = start_s
        self._earlier_least_s = self._arrival_s = start_s
        self._fast_windows = 0

    def lateness_s(self, stamp_s: float | None, arrival_s: float) -> float:
        """How long after its time a frame with this stamp arrives."""
        if stamp_s is None or self._stamp_s is None or not self.trust_stamps:
            return 0.0
        return arrival_s - (self._time_s + stamp_s - self._stamp_s)

    def jumps(self, stamp_s: float | None, arrival_s: float) -> bool:
        if stamp_s is None or self._stamp_s is None or not self.trust_stamps:
            return False
        step_s = stamp_s - self._stamp_s
        ahead_s = min(step_s, -self.lateness_s(stamp_s, arrival_s))
        return step_s < -JUMP_BACK_S or ahead_s > JUMP_AHEAD_S

    def place(self, stamp_s: float | None, arrival_s: float) -> float:
        """The time of the next frame. It always rises."""
        waited_s, self._arrival_s = arrival_s - self._arrival_s, arrival_s
        if stamp_s is None or not self.trust_stamps:
            self._stamps, self._stamp_s, self.behind_s = Clock(None), None, 0.0
            # A time that has run ahead comes back at half speed.
            step_s = max(SHORTEST_STEP_S, MAX_SQUEEZE * waited_s)
            self._time_s = max(arrival_s, self._time_s + step_s)
            return round(self._time_s, 6)
        elapsed_s = self._stamps.tick(stamp_s)
        if self._stamp_s is None:
            start_s = max(arrival_s, self._time_s + SHORTEST_STEP_S)
            self._offset_s = self._wanted_s = self._least_s = self._window_s = start_s
        else:
            self._follow(arrival_s - elapsed_s, elapsed_s - self._elapsed_s, arrival_s)
        self._stamp_s, self._elapsed_s = stamp_s, elapsed_s
        latest_s = max(arrival_s + MAX_AHEAD_S, self._time_s + SHORTEST_STEP_S)
        self._offset_s = min(self._offset_s, latest_s - elapsed_s)
        self._time_s = elapsed_s + self._offset_s
        return round(self._time_s, 6)

    def _follow(self, seen_offset_s: float, step_s: float, arrival_s: float) -> None:
        self._least_s = min(self._least_s, seen_offset_s)
        self._wanted_s = min(self._wanted_s, seen_offset_s)
        if arrival_s - self._window_s >= WINDOW_S:
            gained = self._earlier_least_s - self._least_s > FAST_GAIN_S
            self._fast_windows = self._fast_windows + 1 if gained else 0
            self.trust_stamps = self._fast_windows < FAST_WINDOWS
            # A backlog that clears only wins back what it has lost, so it is no gain.
            self._earlier_least_s = min(self._least_s, self._earlier_least_s + MAX_DRIFT * WINDOW_S)
            self._wanted_s, self._least_s, self._window_s = self._least_s, seen_offset_s, arrival_s
        self.behind_s = self._wanted_s - self._offset_s
        if abs(self.behind_s) > TOLERANCE_S:
            self._offset_s += max(-MAX_SQUEEZE * step_s, min(self.behind_s, MAX_DRIFT * step_s))
