"""A first pass over a video, which keeps a little of each frame that might be worth labelling."""

import math
from collections.abc import Callable
from contextlib import closing
from typing import Final

from toolsight.stream.distortions.watcher import PictureWatcher
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import EMPTY, Observation
from toolsight.stream.pipeline.pipeline import Pipeline
from toolsight.stream.settings.detection import FEWEST_LOOKS, Detection
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.training.hands.frame_choice import Glimpse
from toolsight.training.hands.label_sources import LabelSource

MAX_LOOKS_PER_S: Final = 5
"""Frames closer in time than this are much alike."""
LOOKS_PER_PICK: Final = 40
GLIMPSE_WH: Final = (128, 128)
UNNOTICED_MOVE_S: Final = 1.0


def look_through(
    source: LabelSource, detector: HandDetector, picks: int, report: Callable[[float], None]
) -> tuple[list[Glimpse], list[str]]:
    """With notes on what was guessed or left out. A long video is looked at more sparsely."""
    video, glimpses = source.video, list[Glimpse]()
    rate = max(FEWEST_LOOKS, LOOKS_PER_PICK * picks / (video.duration_s or 1e-3))
    detection, has_masks = Detection(looks=min(rate, MAX_LOOKS_PER_S)), bool(video.geometry.masks)
    has_moved = False
    with (
        Pipeline([video], detector, live=False, detection=detection, all_pixels=has_masks) as pipe,
        closing(PictureWatcher()) as watcher,
    ):
        for _, frame, seen in pipe:
            if has_masks:
                watcher.push(frame)
            if watcher.displaced:  # The masks may no longer cover what they hid.
                has_moved, since_s = True, frame.time_s - UNNOTICED_MOVE_S
                while glimpses and glimpses[-1].observation.time_s > since_s:
                    glimpses.pop()
            elif isinstance(seen, Observation) and frame.fits:
                picture = frame.unblurred().to_rgb(GLIMPSE_WH)
                glimpses.append(Glimpse.of(seen, picture, _disagrees(seen, detector, source)))
                report(min(frame.time_s / (video.duration_s or math.inf), 1))
    notes = [*video.notes, *pipe.feeds[0].notes]
    if has_moved:
        notes.append("the camera moved under its masks, and those frames are left out")
    return glimpses, notes


def _disagrees(seen: Observation, detector: HandDetector, source: LabelSource) -> bool:
    """An empty hand that is not found may well be out of the picture."""
    return any(
        source.tool_at(hand.side, seen.frame) not in (None, hand.tool or EMPTY)
        for hand in unsmoothed(seen, detector.tools).hands
    )
