"""Series made from scripts and from true timelines, with no video and no model."""

import numpy as np

from tests.stream.results.scripted import TOOLS
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.tracking.rows import SOURCES
from toolsight.stream.tracking.series import UNKNOWN, Series
from toolsight.stream.tracking.tracker import Tracker

EVERYWHERE = (-10_000, -10_000, 10_000, 10_000)


def series_of(records, smoother="none"):
    records = list(records)
    states = Tracker(Smoothing(smoother), TOOLS, EVERYWHERE).follow(records)
    return Series.of(states, records, TOOLS)


def perfect_series(tools, centres_xy, fps=30):
    """As a faultless detector sees [frame, hand] tool indices; an unknown one is out of view."""
    frames, seen = np.arange(len(tools)), tools != UNKNOWN
    boxes = np.concatenate([centres_xy - 50, centres_xy + 50], axis=2).astype(np.float32)
    boxes[~seen] = np.nan
    return Series(
        TOOLS,
        frames,
        frames / fps,
        (frames + 1) / fps,
        tools,
        boxes,
        np.where(seen, SOURCES.index("detected"), SOURCES.index("absent")).astype(np.uint8),
        seen.astype(np.float32),
        (tools[..., None] == np.arange(len(TOOLS))) * np.float32(0.9),
        np.zeros(len(tools), bool),
        np.zeros(tools.shape, bool),
    )
