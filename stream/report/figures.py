"""The figures of a procedure, as summary.json holds them. docs/report.md defines each."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, Final

from toolsight.stream.hands.states import SIDES, HandState, Observation, Segment, Side
from toolsight.stream.report import tool_use
from toolsight.stream.report.motion import Motion
from toolsight.stream.report.sightings import Sightings
from toolsight.stream.report.timeline import checksum
from toolsight.stream.report.tool_use import Interval
from toolsight.stream.settings.detection import MIN_CONFIDENCE

MAX_FRAME_S: Final = 1.0
"""A longer wait for a frame is an outage, unless frames always come that slowly."""
MIN_SEEN_SHARE: Final = 0.6
MIN_FITTING_SHARE: Final = 0.25
MIN_FITTING_SCORE: Final = 0.6
"""Between the mean score on real video and that on turned, blurred or dark copies of it."""


class ProcedureFigures:
    """Fed with every observation and every state while a video runs."""

    def __init__(self) -> None:
        self.sightings = {side: Sightings() for side in SIDES}
        self._frames = 0
        self._first_s = self._last_s = self._gap_s = 0.0
        self._score_sum, self._scores = 0.0, 0

    def observe(self, observation: Observation) -> None:
        """A smoother is sure of itself on any video, so the fit is judged by the raw scores."""
        for candidates in observation.candidates:
            if candidates and (score := max(candidates[0].scores)) >= MIN_CONFIDENCE:
                self._score_sum += score
                self._scores += 1

    def add(self, state: HandState) -> None:
        time_s = state.time_s
        if not self._frames:
            self._first_s = self._last_s = time_s
        gap_s = time_s - self._last_s
        step_s = gap_s if gap_s <= MAX_FRAME_S else min(gap_s, self._gap_s)
        self._frames += 1
        self._last_s, self._gap_s = time_s, gap_s
        self.sightings["left"].add(state.left, time_s, step_s)
        self.sightings["right"].add(state.right, time_s, step_s)

    def hand_width(self) -> float | None:
        """The video's one scale, in pixels. Both hands weigh alike, as one is often nearer."""
        widths = [width for hand in self.sightings.values() if (width := hand.width())]
        return fmean(widths) if widths else None

    def motion(self, side: Side) -> Motion:
        return Motion.along(self.sightings[side].track.stretches(), self.hand_width() or 1.0)

    def summarise(self, segments: Sequence[Segment]) -> dict[str, Any]:
        active = tool_use.active_span(segments)
        sutures = tool_use.sutures(segments)
        hands = {side: self._hand(side, segments, active) for side in SIDES}
        score = self._score_sum / self._scores if self._scores else None
        misfit = _misfit(score, max(hand["active_seen_share"] for hand in hands.values()))
        poorly_seen = [side for side in SIDES if hands[side]["active_seen_share"] < MIN_SEEN_SHARE]
        return {
            "warnings": [misfit] if misfit else [_gap(side, hands[side]) for side in poorly_seen],
            "detector_fits": not misfit,
            "detector_score": score and round(score, 3),
            "poorly_seen": poorly_seen,
            "procedure": {
                "active": active and _stored(active),
                "active_duration": active and round(active.end_s - active.start_s, 3),
                "sutures": [_stored(suture) for suture in sutures],
                "time_per_suture": (
                    round(fmean(end - start for start, end in sutures), 3) if sutures else None
                ),
                "dominant_hand": tool_use.dominant_hand(segments),
                "hand_width_px": self.hand_width(),
            },
            "hands": hands,
            "timeline_checksum": checksum(segments),
        }

    def _hand(
        self, side: Side, segments: Sequence[Segment], active: Interval | None
    ) -> dict[str, Any]:
        own = tool_use.of_hand(segments, side)
        motion = self.motion(side).between(*active) if active else self.motion(side)
        followed = motion.followed_s > 0
        seen_share = self._seen_share(side)
        return {
            "seen_share": round(seen_share, 4),
            "active_seen_share": round(self._seen_share(side, active), 4),
            "time_per_tool": {
                tool: round(seconds, 3) for tool, seconds in tool_use.time_per_tool(own).items()
            },
            "unknown_time": round(sum(s.end_s - s.start_s for s in own if not s.tool), 3),
            "uses_per_tool": tool_use.uses_per_tool(own, side),
            "tool_changes": len(tool_use.tool_changes(own, side)),
            "path_length": round(motion.path_length, 2) if followed else None,
            "mean_speed": round(motion.path_length / motion.followed_s, 3) if followed else None,
            "movements": motion.movements if followed else None,
        }

    def _seen_share(self, side: Side, span: Interval | None = None) -> float:
        hand = self.sightings[side]
        if self._frames <= 2:
            return hand.frames / max(self._frames, 1)
        start_s, end_s = span or (self._first_s, self._last_s)
        # Sightings are kept by the second, so the span is widened to whole seconds.
        start_s, end_s = int(start_s), int(end_s) + 1
        length_s = min(end_s, self._last_s) - max(start_s, self._first_s)
        return min(hand.seen_between(start_s, end_s) / length_s, 1.0) if length_s > 0 else 0.0


def _stored(interval: Interval) -> dict[str, float]:
    return {"start": round(interval.start_s, 3), "end": round(interval.end_s, 3)}


def _misfit(score: float | None, best_seen_share: float) -> str | None:
    if best_seen_share < MIN_FITTING_SHARE:
        sign = f"it saw a hand only {best_seen_share:.0%} of the time"
    elif score is not None and score < MIN_FITTING_SCORE:
        sign = f"its mean score is {score:.2f}, under the usual {MIN_FITTING_SCORE} or more"
    else:
        return None
    return (
        f"The detector does not seem to fit this camera: {sign}. Do not rely on these results. "
        "Check that the hands are in view, upright, sharp and large (--crop helps), "
        "or adapt the model with 'toolsight label' and 'toolsight train'."
    )


def _gap(side: Side, hand: dict[str, Any]) -> str:
    share = hand["active_seen_share"]
    return f"The {side} hand was seen only {share:.0%} of the time, so its figures miss much."
