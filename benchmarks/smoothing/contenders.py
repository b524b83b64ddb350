"""Our smoothers, and what people use in their place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.smoothing.procedures import FPS, Procedure
from toolsight.stream.common.arrays import Floats
from toolsight.stream.settings.smoothing import Method, Smoothing
from toolsight.stream.smoothing.methods import make_smoother

NO_BOX = (np.nan,) * 4
MAJORITY_FRAMES = 45
MEAN_FRAMES = 5
"""The default of supervision's DetectionsSmoother."""


class Prediction(NamedTuple):
    tools: Sequence[Sequence[str | None]]
    """[hand][frame]"""
    boxes: Floats
    """[hand, frame, 4], NaN where there is none."""


def ours(procedure: Procedure, method: Method, delay_s: float) -> Prediction:
    smoother = make_smoother(Smoothing(method, delay_s), procedure.tools)
    states = [state for seen in procedure.observations for state in smoother.push(seen)]
    hands = list(zip(*(state.hands for state in states + smoother.flush()), strict=True))
    return Prediction(
        [[hand.tool for hand in timeline] for timeline in hands],
        np.array([[hand.box or NO_BOX for hand in timeline] for timeline in hands]),
    )


def majority(raw: Prediction, tools: Sequence[str], delay_s: float) -> Prediction:
    """The commonest label in 45 frames, centred as far as the delay allows. Misses do not vote."""
    ahead = int(min(delay_s * FPS, MAJORITY_FRAMES // 2))
    timelines = []
    for labels in raw.tools:
        votes = np.array(
            [
                np.convolve([label == tool for label in labels], np.ones(MAJORITY_FRAMES))
                for tool in tools
            ]
        )[:, ahead : ahead + len(labels)]
        winners = zip(votes.argmax(axis=0), votes.any(axis=0), strict=True)
        timelines.append([tools[tool] if voted else None for tool, voted in winners])
    return Prediction(timelines, raw.boxes)


def bytetrack(procedure: Procedure) -> Prediction:
    """ByteTrack, then supervision's DetectionsSmoother; each hand takes its best track."""
    import supervision
    from trackers import ByteTrackTracker

    # By default a track starts only at a score of 0.7, which this detector often stays under.
    tracker = ByteTrackTracker(track_activation_threshold=0.25, high_conf_det_threshold=0.25)
    smoother = supervision.DetectionsSmoother(MEAN_FRAMES)
    count, frames = len(procedure.tools), len(procedure.observations)
    tools: list[list[str | None]] = [[None] * frames, [None] * frames]
    boxes = np.full((2, frames, 4), np.nan)
    for frame, observation in enumerate(procedure.observations):
        rows = np.array(
            [
                (*box, max(scores), hand * count + scores.index(max(scores)))
                for hand, candidates in enumerate(observation.candidates)
                for box, scores in candidates
                if max(scores) >= 0.1
            ]
        ).reshape(-1, 6)
        found = tracker.update(
            supervision.Detections(rows[:, :4], None, rows[:, 4], rows[:, 5].astype(int))
        )
        found = smoother.update_with_detections(found)
        for index in np.argsort(found.confidence) if len(found) else ():
            if found.tracker_id[index] >= 0 or found.confidence[index] >= 0.25:
                hand, tool = divmod(found.class_id[index], count)
                tools[hand][frame], boxes[hand, frame] = procedure.tools[tool], found.xyxy[index]
    return Prediction(tools, boxes)


def centred(tracked: Prediction, delay_s: float) -> Prediction:
    """A delay lets ByteTrack's trailing mean be moved back to where it belongs."""
    frames = tracked.boxes.shape[1]
    later = np.minimum(np.arange(frames) + int(min(delay_s * FPS, MEAN_FRAMES // 2)), frames - 1)
    return Prediction(tracked.tools, tracked.boxes[:, later])
