"""Computes the figures of any span of a recording."""

from collections.abc import Sequence
from statistics import fmean
from typing import Final

import numpy as np

from toolsight.stream.figures import economy, tool_use
from toolsight.stream.figures.case_finder import find_spans
from toolsight.stream.figures.doubt import Doubt, doubtful_time, find_doubt
from toolsight.stream.figures.fit import judge_fit
from toolsight.stream.figures.model import Figures, HandFigures, Procedure, Stretch, Suture
from toolsight.stream.figures.motion import Motion, hand_width
from toolsight.stream.hands.states import SIDES, Segment, Side
from toolsight.stream.tracking.series import Interval, Series

COUNTS_OF_A_HAND: Final = ("tool_changes", "uses_per_tool", "time_per_tool")
MAX_SHIFT_SHARE: Final = 0.02
"""Doubt that could move the active duration by less leaves it a fact."""


def measure(
    series: Series, cases: Sequence[Interval] | None = None, doubtful: list[Doubt] | None = None
) -> Figures:
    """The time between `cases` is idle: no suture, motion or verdict takes it in.

    By default the cases are found at idle gaps. To measure one case, pass its own span, and
    its part of the recording's `doubtful` stretches, so that the two agree on what to check.
    """
    cases = (find_spans(series) if cases is None else cases) or [series.span]
    segments = series.segments()
    timelines = [series.between(*case).segments() for case in cases]
    actives = [active for timeline in timelines if (active := tool_use.active_span(timeline))]
    worked = actives or [series.span]
    parts = [series.between(*span) for span in worked]
    width = hand_width(series)
    motions = motions_of(series, worked, width)
    both = economy.BothHands.of(*motions.values())
    doubtful = find_doubt(series) if doubtful is None else doubtful
    sutures = [
        _suture(span, motions, both.between(*span), doubtful)
        for timeline in timelines
        for span in tool_use.sutures(timeline)
    ]
    seen, active_seen = _seen_shares([series], [series.span]), _seen_shares(parts, worked)
    fit = judge_fit(parts, active_seen, bool(actives))

    watched_s = sum(float(part.lengths_s.sum()) for part in parts)
    outage_s = max(sum(span.length_s for span in worked) - watched_s, 0.0)
    procedure = Procedure(
        active=_stretch(actives[0].start_s, actives[-1].end_s) if actives else None,
        active_duration=round(watched_s, 3) if actives else None,
        sutures=sutures,
        time_per_suture=round(fmean(s.end - s.start for s in sutures), 3) if sutures else None,
        dominant_hand=tool_use.dominant_hand(segments),
        hand_width_px=width,
        idle_time=both.idle_time,
        coordination=both.coordination,
        outage_time=round(outage_s, 3),
        starts_mid_work=bool(actives) and worked[0].start_s < series.span.start_s + tool_use.EDGE_S,
        stops_mid_work=tool_use.stops_mid_work(timelines[-1]),
    )
    lengths_s = series.lengths_s
    total_s = float(lengths_s.sum()) or 1.0
    general = float(lengths_s[series.general].sum()) / total_s
    networks = {"fast": round(1 - general, 4), "general": round(general, 4)}
    return Figures(
        warnings=[*fit.warnings, *_doubt_warning(doubtful)],
        detector_fits=fit.fits,
        detector_score=fit.score,
        poorly_seen=fit.poorly_seen,
        procedure=procedure,
        hands={
            side: _hand(side, segments, motions[side], seen[side], active_seen[side])
            for side in SIDES
        },
        doubtful=doubtful,
        uncertain=_uncertain(doubtful, actives, list(SIDES) if not fit.fits else fit.poorly_seen),
        checked_share=round(float((lengths_s @ series.checked).mean()) / total_s, 4),
        networks={name: share for name, share in networks.items() if share},
    )


def motions_of(
    series: Series, spans: Sequence[Interval], width_px: float | None
) -> dict[Side, Motion]:
    """Each hand's motion within these spans, which are in order."""
    motions, edges_s = {}, np.ravel(spans)
    for hand, side in enumerate(SIDES):
        whole = Motion.of(series, hand, width_px or 1.0, origin_s=spans[0].start_s)
        motions[side] = whole[edges_s.searchsorted(whole.times_s) % 2 == 1]
    return motions


def _seen_shares(parts: Sequence[Series], spans: Sequence[Interval]) -> dict[Side, float]:
    """An outage is time unseen."""
    seen_s = np.sum([part.lengths_s @ part.seen for part in parts], axis=0)
    shares = seen_s / (sum(span.length_s for span in spans) or 1.0)
    return {side: round(float(share), 4) for side, share in zip(SIDES, shares, strict=True)}


def _hand(
    side: Side, segments: Sequence[Segment], motion: Motion, seen: float, active_seen: float
) -> HandFigures:
    own = tool_use.of_hand(segments, side)
    return HandFigures(
        seen_share=seen,
        active_seen_share=active_seen,
        time_per_tool={tool: round(s, 3) for tool, s in tool_use.time_per_tool(own).items()},
        unknown_time=round(sum(s.end_s - s.start_s for s in own if not s.tool), 3),
        uses_per_tool=tool_use.uses_per_tool(own, side),
        tool_changes=len(tool_use.tool_changes(own, side)),
        **vars(economy.hand_motion(motion)),
    )


def _suture(
    span: Interval, motions: dict[Side, Motion], both: economy.BothHands, doubtful: Sequence[Doubt]
) -> Suture:
    during = {side: motion.between(*span) for side, motion in motions.items()}
    return Suture(
        round(span.start_s, 3),
        round(span.end_s, 3),
        both.idle_time,
        both.coordination,
        {side: economy.hand_motion(motion) for side, motion in during.items()},
        any(doubt.start < span.end_s and span.start_s < doubt.end for doubt in doubtful),
    )


def _stretch(start_s: float, end_s: float) -> Stretch:
    return Stretch(round(start_s, 3), round(end_s, 3))


def _uncertain(
    doubtful: Sequence[Doubt], actives: Sequence[Interval], unseen: Sequence[Side]
) -> list[str]:
    """Any tool may hide in a doubtful stretch, so one of them puts every count in question."""
    sides = [side for side in SIDES if side in unseen or any(d.hand == side for d in doubtful)]
    if not sides:
        return []
    keys = ["sutures", "time_per_suture", "tool_changes"]
    keys += [f"{side}.{key}" for side in sides for key in COUNTS_OF_A_HAND]
    # Doubt well inside the work moves neither of its ends.
    shift_s = sum(
        doubt.end - doubt.start
        for doubt in doubtful
        if not any(span.start_s < doubt.start and doubt.end < span.end_s for span in actives)
    )
    if shift_s > MAX_SHIFT_SHARE * sum(span.length_s for span in actives):
        keys.append("active_duration")
    return keys


def _doubt_warning(doubtful: Sequence[Doubt]) -> list[str]:
    if not doubtful:
        return []
    seconds = doubtful_time(doubtful)
    stretches = "1 stretch" if len(doubtful) == 1 else f"{len(doubtful)} stretches"
    return [
        f"The tool is in doubt in {stretches}, {seconds:.1f} s in all. Sutures, tool changes and "
        "tool times may be wrong until a person has checked them."
    ]
