"""Doubt against a real video's true timelines, for the tests and the benchmarks."""

from typing import NamedTuple

import numpy as np

from toolsight.stream.figures.doubt import find_doubt
from toolsight.stream.hands.states import SIDES
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.timelines.reading import tools_of


class DoubtShares(NamedTuple):
    of_time: float
    """Each hand's time counts by itself, as each hand's frames do in the accuracy."""
    of_video: float
    """In which either hand is in doubt."""
    wrong: float
    of_wrong_frames: float | None


def true_tools(video):
    return [read_frame_ranges(video.with_suffix(f".{side}.txt")) for side in SIDES]


def doubt_shares(series, truth):
    wrong = np.array(list(tools_of(series).values())) != np.array(truth)[:, series.frames]
    doubted = np.zeros_like(wrong)
    for doubt in find_doubt(series):
        doubted[SIDES.index(doubt.hand), series.rows_between(doubt.start, doubt.end)] = True
    held = float(doubted[wrong].mean()) if wrong.any() else None
    return DoubtShares(*map(float, (doubted.mean(), doubted.any(0).mean(), wrong.mean())), held)
