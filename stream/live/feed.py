"""One feed's observations to its updates and events. Runs on the session's thread."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from toolsight.stream.distortions.events import HealthEvent
from toolsight.stream.distortions.kinds import title_of
from toolsight.stream.hands.states import HandState, Observation
from toolsight.stream.live.hand_events import HandEvents
from toolsight.stream.live.look_ahead import LookAhead, Released
from toolsight.stream.live.messages import Condition, EventKind, FeedStatus, PendingEvent, Update
from toolsight.stream.live.picture_watch import Picture, PictureWatch
from toolsight.stream.live.sources.source import LiveSource, Outage
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Size

if TYPE_CHECKING:
    from toolsight.stream.distortions.health import FeedHealth

JITTER_S: Final = 0.05
"""A frame that is no later than this still counts towards the states that wait for it."""
RECENT_FRAMES: Final = 300
RATE_OVER_S: Final = 3.0
PICTURE_EVENTS: Final[dict[Picture, EventKind]] = {
    "up": "feed_recovered",
    "frozen": "feed_frozen",
    "black": "feed_black",
}


class Feed:
    def __init__(
        self,
        source: LiveSource,
        smoothing: Smoothing,
        tools: Sequence[str],
        announce: Callable[[LiveSource, PendingEvent], None],
        new_health: "Callable[[], FeedHealth] | None",
    ) -> None:
        self.source, self.name = source, source.settings.name
        self._smoothing, self._tools, self._announce = smoothing, tools, announce
        self._new_health, self._health = new_health, new_health() if new_health else None
        self._lines: dict[float, tuple[LookAhead, list[Subscription]]] = {}
        self._hand_events, self._watch = HandEvents(), PictureWatch()
        self._condition: Condition = "connecting"
        self._connection: int | None = None
        self._handled: Outage | None = None
        self._reason, self._frames, self._outages = "", 0, 0
        self._index, self._time_s, self._decoded_at = -1, 0.0, 0.0
        self._picture_wh: Size | None = None
        self._state: HandState | None = None
        self._alerts: tuple[str, ...] = ()
        self._recent: deque[tuple[float, float]] = deque(maxlen=RECENT_FRAMES)

    def serve(self, subscriptions: Iterable[Subscription]) -> None:
        """Runs one smoother for each delay that anyone wants. The causal one goes first."""
        own = [s for s in subscriptions if s.covers(self.name)]
        delays_s = {0.0, self._smoothing.delay_s}.union(*(s.delays_s for s in own))
        self._lines = {
            delay_s: (
                self._lines[delay_s][0]
                if delay_s in self._lines
                else LookAhead(replace(self._smoothing, delay_s=delay_s), self._tools),
                [s for s in own if delay_s in s.delays_s],
            )
            for delay_s in sorted(delays_s)
        }

    def push(self, frame: Frame, observation: Observation) -> None:
        if frame.connection != self._connection:
            if self._connection is not None:
                self._go_down(self.source.outage or Outage(self._index, ""))
            self._come_up(frame)
        self._index, self._time_s, self._decoded_at = frame.index, frame.time_s, frame.decoded_at
        self._frames += 1
        for delay_s, (line, readers) in self._lines.items():
            pixels = any(reader.pixels for reader in readers)
            self._publish(delay_s, line.push(frame, observation, self._alerts, pixels))
        if self._watch.push(frame):
            self._condition = self._watch.picture
            self._tell(PICTURE_EVENTS[self._watch.picture], self._watch.since_s)
            self._note_faults([])
        if self._health and (changes := self._health.offer(frame.time_s, frame.to_rgb)):
            self._note_faults(changes)

    def tick(self) -> None:
        """Does what falls due while no frame comes."""
        outage = self.source.outage
        if outage and outage is not self._handled and outage.after_frame == self._index:
            self._go_down(outage)
        elif (silent_s := time.monotonic() - self._decoded_at - JITTER_S) > 0:
            for delay_s, (line, _) in self._lines.items():
                self._publish(delay_s, line.advance(self._time_s + silent_s))

    def close(self) -> None:
        self._new_health = None
        self._go_down(Outage(self._index, "stopped", final=True))

    def status(self, dropped: int) -> FeedStatus:
        """Any thread may ask."""
        recent, now = self._recent.copy(), time.monotonic()
        latencies = sorted(latency for _, latency in recent)
        times = [at for at, _ in recent if now - at < RATE_OVER_S]
        return FeedStatus(
            self.name,
            str(self.source.settings.origin),
            self._condition,
            self._reason,
            self._picture_wh,
            (len(times) - 1) / (now - times[0]) if times and now > times[0] else 0.0,
            self._frames,
            dropped,
            self._outages,
            latencies[len(latencies) // 2] if latencies else None,
            latencies[len(latencies) * 99 // 100] if latencies else None,
            self._state,
            self._alerts,
        )

    def _publish(self, delay_s: float, released: Released) -> None:
        for state, (observation, geometry, connection, decoded_at, alerts, frame) in released:
            now = time.monotonic()
            latency_ms = 1000 * (now - decoded_at)
            if readers := self._lines[delay_s][1]:
                timing = delay_s, self.source.utc_s(state.time_s), latency_ms, connection
                update = Update(self.name, state, *timing, geometry, observation, frame, alerts)
                for reader in readers:
                    reader.put_update(update)
            if not delay_s:
                self._recent.append((now, latency_ms))
            if delay_s == self._smoothing.delay_s:
                self._state = state
                for pending_event in self._hand_events.push(state):
                    self._announce(self.source, pending_event)

    def _come_up(self, frame: Frame) -> None:
        self._connection, self._picture_wh = frame.connection, frame.geometry.picture_wh
        self._condition, self._reason = "up", ""
        self._tell("feed_up", frame.time_s)

    def _go_down(self, outage: Outage) -> None:
        self._handled, was_up = outage, self._connection is not None
        for delay_s, (line, _) in self._lines.items():
            self._publish(delay_s, line.flush())
        self._hand_events, self._watch = HandEvents(), PictureWatch()
        self._connection = self._state = None
        if (health := self._health) and (was_up or outage.final):
            # The next one first, or the model that they share would be unloaded in between.
            self._health = self._new_health() if self._new_health else None
            self._note_faults(health.close())
        self._alerts = ()
        # A camera that is off fails every second: only a new cause is news.
        if self._condition != "ended" and outage.reason != self._reason:
            self._condition, self._reason = "ended" if outage.final else "down", outage.reason
            self._outages += was_up and not outage.final
            time_s = self._time_s if was_up else self.source.now_s() if self._frames else None
            self._tell("feed_ended" if outage.final else "feed_down", time_s, reason=outage.reason)

    def _note_faults(self, changes: Iterable[HealthEvent]) -> None:
        for fault in changes:
            details = {"fault": fault.kind, "box": [round(edge, 1) for edge in fault.box]}
            if fault.end is None:
                self._tell("picture_fault", fault.start, **details)
            else:
                self._tell("picture_fault_ended", fault.end, **details)
        kinds = [fault.kind for fault in self._health.active] if self._health else []
        stuck = [self._watch.picture] * (self._watch.picture != "up")
        self._alerts = tuple(f"Picture fault: {title_of(kind)}" for kind in (*stuck, *kinds))

    def _tell(self, kind: EventKind, time_s: float | None, **details: object) -> None:
        self._announce(self.source, (kind, time_s, details))
