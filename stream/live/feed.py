"""One feed's records to its updates and events. Runs on the session's thread."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Final

from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import HandState, absent
from toolsight.stream.live.feed_cases import FeedCases
from toolsight.stream.live.feed_watch import FeedWatch
from toolsight.stream.live.hand_events import HandEvents
from toolsight.stream.live.look_ahead import LookAhead, Released
from toolsight.stream.live.messages import Condition, FeedStatus, PendingEvent, Update
from toolsight.stream.live.sources.source import Interruption, LiveSource
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.tracking.records import FrameRecord, Outage
from toolsight.stream.tracking.tracker import Tracker
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry

JITTER_S: Final = 0.05
"""A frame that is no later than this still counts towards the states that wait for it."""
CURRENT_FOR_S: Final = 3.0
STALLED_AFTER_S: Final = 3.0
"""Past the feed's timeout, when a reader that hangs in a driver cannot report it."""
RECENT_FRAMES: Final = 300


class Feed:
    def __init__(
        self,
        source: LiveSource,
        smoothing: Smoothing,
        detector: HandDetector,
        health: bool,
        run_id: str,
        tell: Callable[[PendingEvent], None],
    ) -> None:
        self.source, self.name, self.delay_s = source, source.settings.name, smoothing.delay_s
        self.watch = FeedWatch(source, health, detector.device, tell)
        self.cases = FeedCases(source, run_id, tell)
        self._smoothing, self._detector, self._tell = smoothing, detector, tell
        self._hand_events = HandEvents()
        self._readers: dict[float, list[Subscription]] = {}
        self._lines: dict[float, LookAhead] = {}
        self._condition: Condition = "connecting"
        self._connection: int | None = None
        self._handled: Interruption | None = None
        self._reason, self._frames, self._outages = "", 0, 0
        self._index, self._time_s, self._decoded_at = -1, 0.0, 0.0
        self._geometry: Geometry | None = None
        self._state: HandState | None = None
        self._recent: deque[tuple[float, float]] = deque(maxlen=RECENT_FRAMES)

    def serve(self, subscriptions: Iterable[Subscription]) -> None:
        """Runs one tracker for each delay that anyone wants. The causal one goes first."""
        own = [(s, s.delays_s) for s in subscriptions if s.covers(self.name)]
        delays_s = {0.0, self.delay_s}.union(*(wanted for _, wanted in own))
        self._readers = {d: [s for s, wanted in own if d in wanted] for d in sorted(delays_s)}
        self._lines = {d: line for d, line in self._lines.items() if d in delays_s}

    def push(self, frame: Frame, record: FrameRecord, detector: HandDetector) -> None:
        if detector is not self._detector:
            if self._connection is not None:
                self._go_down(Interruption(self._index, "another model was chosen"))
            self._detector = detector
        if frame.connection != self._connection:
            if self._connection is not None:
                self._go_down(self.source.interruption or Interruption(self._index, ""))
            self._connection, self._condition, self._reason = frame.connection, "up", ""
            self._tell(PendingEvent("feed_up", frame.time_s))
        self._index, self._time_s, self._decoded_at = frame.index, frame.time_s, frame.decoded_at
        self._frames, self._geometry = self._frames + 1, frame.geometry
        self.watch.push(frame)
        frame = frame.hidden() if self.watch.withheld else frame
        for delay_s, readers in self._readers.items():
            if delay_s not in self._lines:
                smoothing = Smoothing(self._smoothing.method, delay_s)
                tracker = Tracker(smoothing, detector.tools, frame.geometry.region)
                self._lines[delay_s] = LookAhead(tracker)
            pixels = any(reader.pixels for reader in readers)
            released = self._lines[delay_s].push(frame, record, self.watch.faults, pixels)
            self._publish(delay_s, released)

    def tick(self) -> None:
        """Does what falls due while no frame comes."""
        cut, now, timeout_s = self.source.interruption, time.monotonic(), self.source.timeout_s
        if cut and cut is not self._handled and cut.after_frame == self._index:
            self._go_down(cut)
        elif self._condition == "up" and now - self.source.heard_at > timeout_s + STALLED_AFTER_S:
            self._go_down(Interruption(self._index, f"no answer for {timeout_s:g} s"))
        elif (silent_s := now - self._decoded_at - JITTER_S) > 0:
            for delay_s, line in self._lines.items():
                self._publish(delay_s, line.advance(self._time_s + silent_s))
        self.cases.tick()

    def close(self) -> None:
        self._go_down(Interruption(self._index, "stopped", final=True))

    def status(self, dropped: int) -> FeedStatus:
        """Any thread may ask. What is not current is left out, even if the session hangs."""
        recent, now, watch = self._recent.copy(), time.monotonic(), self.watch
        is_current = self._condition == "up" and now - self._decoded_at < CURRENT_FOR_S
        latencies = sorted(latency for _, latency in recent if is_current)
        times = [at for at, _ in recent if now - at < CURRENT_FOR_S]
        no_picture = watch.no_picture
        is_moving = not no_picture and watch.unchanged_s < CURRENT_FOR_S
        return FeedStatus(
            self.name,
            str(self.source.settings.origin),
            no_picture or self._condition,
            self._reason,
            self._geometry.picture_wh if self._geometry else None,
            (len(times) - 1) / (now - times[0]) if times and now > times[0] else 0.0,
            self._frames,
            dropped,
            self._outages,
            latencies[len(latencies) // 2] if latencies else None,
            latencies[len(latencies) * 99 // 100] if latencies else None,
            self._state if is_current and is_moving else None,
            watch.faults,
            watch.network,
            watch.fits,
            watch.withheld,
            self.cases.open,
            self.cases.last,
        )

    def _publish(self, delay_s: float, released: Released) -> None:
        for state, (record, geometry, decoded_at, faults, frame) in released:
            now, utc_s = time.monotonic(), self.source.utc_s(state.time_s)
            latency_ms = 1000 * (now - decoded_at)
            if not delay_s:
                self._recent.append((now, latency_ms))
            if delay_s == self.delay_s:
                self._follow(state, utc_s)
            if readers := self._readers[delay_s]:
                timing = delay_s, utc_s, latency_ms, self._outages
                shown = frame.showing(state.hands) if frame else None
                update = Update(
                    self.name, state, *timing, geometry, record, shown, faults, self._detector
                )
                for reader in readers:
                    reader.put_update(update)

    def _follow(self, state: HandState, utc_s: float) -> None:
        self._state = state
        for event in self._hand_events.push(state):
            self._tell(event)
        # A tool that is frozen in the picture would keep its case open for ever.
        hands = (absent("left"), absent("right")) if self.watch.no_picture else state.hands
        self.cases.push(HandState(state.frame, utc_s, *hands))

    def _go_down(self, cut: Interruption) -> None:
        self._handled, was_up = cut, self._connection is not None
        for delay_s in list(self._lines):
            self._publish(delay_s, self._lines.pop(delay_s).flush())
        self._hand_events, self._connection, self._state = HandEvents(), None, None
        self.watch.interrupt(cut.final)
        if cut.final and not self.source.is_fixed:
            self.cases.finish()
        # A camera that is off fails every second: only a new cause is news.
        if self._condition != "ended" and (was_up or cut.reason != self._reason):
            self._condition, self._reason = "ended" if cut.final else "down", cut.reason
            outage = Outage(self._time_s, cut.reason) if was_up and not cut.final else None
            self._outages += outage is not None
            time_s = self._time_s if was_up else self.source.now_s() if self._frames else None
            details = {"reason": cut.reason}
            self._tell(
                PendingEvent("feed_ended" if cut.final else "feed_down", time_s, details, outage)
            )
