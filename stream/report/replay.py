"""The states of earlier results once more: with the user's corrections, or smoothed anew."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from toolsight.stream.errors import InputError
from toolsight.stream.hands.clipping import clipped
from toolsight.stream.hands.states import SIDES, Hand, HandState, Side
from toolsight.stream.report.segment_rows import read_segment_tools
from toolsight.stream.report.stored import (
    analysed_timeline,
    is_finished,
    segments_were_changed,
    stored_states,
)
from toolsight.stream.results import folder as files
from toolsight.stream.results.folder import Results
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.smoothing.methods import make_smoother

Corrections = Mapping[Side, Sequence[str | None]]


def read_corrections(results: Results) -> Corrections | None:
    """The tools that segments.csv gives, if they are not those of hands.csv."""
    if not (path := results.folder / files.SEGMENTS).exists():
        return None
    analysed = analysed_timeline(results)
    tools = read_segment_tools(path, analysed, results.summary["tools"])
    if not is_finished(results):  # Its segments.csv ends before its hands.csv does.
        for side, own in tools.items():
            covered = len(own) - next((i for i, tool in enumerate(reversed(own)) if tool), len(own))
            own[covered:] = analysed.tools[side][covered:]
    if tools == analysed.tools:
        return None
    if is_finished(results) and not segments_were_changed(results):
        raise InputError(
            f"{results.folder / files.HANDS} was changed, but corrections belong in {path.name}: "
            "move them there, or add --discard-corrections"
        )
    return tools


def corrected_states(results: Results, corrections: Corrections | None) -> Iterator[HandState]:
    def with_tool(hand: Hand, tool: str | None) -> Hand:
        return hand if tool == hand.tool else hand._replace(tool=tool, confidence=float(bool(tool)))

    # hands.csv rounds its times, which would move the end of the last segment.
    pairs = zip(stored_states(results), filter(None, results.observations()), strict=False)
    states = (state._replace(time_s=observation.time_s) for state, observation in pairs)
    if corrections is None:
        return states
    return (
        state._replace(left=with_tool(state.left, left), right=with_tool(state.right, right))
        for state, left, right in zip(states, *(corrections[side] for side in SIDES), strict=False)
    )


def smoothed_states(results: Results, smoothing: Smoothing) -> Iterator[HandState]:
    smoother = make_smoother(smoothing, results.summary["tools"])
    region = tuple(results.summary["region"])
    for observation in itertools.chain(results.observations(), [None]):
        try:
            states = smoother.push(observation) if observation else smoother.flush()
        except ValueError as error:
            raise InputError(
                f"{results.folder / files.OBSERVATIONS} is damaged: {error}"
            ) from error
        yield from (clipped(state, region) for state in states)
