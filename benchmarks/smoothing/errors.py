"""The detector's errors on a real video, as a process from which new errors can be drawn.

A hand passes through bursts in which it is seen rightly, missed, or given a wrong tool.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from benchmarks.smoothing.procedures import Procedure
from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.common.boxes import area
from toolsight.stream.settings.detection import MIN_CONFIDENCE
from toolsight.stream.timelines.metrics import runs

FITTED = Path(__file__).with_name("detector_errors.npz")
"""Kept, so that the simulation stays the same when the bundled model changes."""
RIGHT, MISSED, CONFUSED = CONDITIONS = range(3)
BLIND_SHARE = 0.75
"""A true segment that is confused for more than this is not a burst: no smoother can mend it."""


@dataclass(frozen=True)
class DetectorErrors:
    tools: tuple[str, ...]
    next_condition: Floats
    """[from, to] probabilities."""
    burst_frames: list[Array]
    """By condition, the length of every real burst."""
    scores: list[Floats]
    """By condition, [frame, 2]: the true tool's score and the best other one, in real order."""
    wrong_tool: Floats
    """[true, wrong] probabilities, from bursts of confusion, with one added to every count."""
    jitter: Floats
    """[frame, 5], sorted by column 0, the score; then each edge's noise in box sizes."""


def fit_errors(real: Procedure) -> DetectorErrors:
    count = len(real.tools)
    jumps, wrong_tool = np.zeros((3, 3)), 1 - np.eye(count)
    bursts: list[list[Floats]] = [[] for _ in CONDITIONS]
    for hand, truth in enumerate(real.true_tools):
        best = [o.candidates[hand][:1] for o in real.observations]
        scores = np.array([found[0].scores if found else (0,) * count for found in best])
        for run in runs(truth):
            tool = real.tools.index(run.tool or "")
            others = scores[run.start : run.stop] * (np.arange(count) != tool)
            pairs = np.column_stack([scores[run.start : run.stop, tool], others.max(axis=1)])
            conditions = np.where(pairs[:, 0] >= pairs[:, 1], RIGHT, CONFUSED)
            conditions[pairs.max(axis=1) < MIN_CONFIDENCE] = MISSED
            if np.mean(conditions == CONFUSED) > BLIND_SHARE:
                continue
            order = []
            for condition, group in groupby(range(len(pairs)), conditions.__getitem__):
                frames = list(group)
                order.append(condition)
                bursts[condition].append(pairs[frames])
                if condition == CONFUSED:
                    wrong_tool[tool, others[frames].sum(axis=0).argmax()] += 1
            for jump, times in Counter(pairwise(order)).items():
                jumps[jump] += times
    return DetectorErrors(
        real.tools,
        jumps / jumps.sum(axis=1, keepdims=True),
        [np.array([len(burst) for burst in found]) for found in bursts],
        [np.concatenate(found) for found in bursts],
        wrong_tool / wrong_tool.sum(axis=1, keepdims=True),
        _fit_jitter(real),
    )


def save_errors(errors: DetectorErrors) -> None:
    np.savez_compressed(
        FITTED,
        tools=errors.tools,
        next_condition=errors.next_condition,
        wrong_tool=errors.wrong_tool,
        jitter=errors.jitter.astype(np.float16),
        **{f"bursts{c}": errors.burst_frames[c] for c in CONDITIONS},
        **{f"scores{c}": errors.scores[c].astype(np.float16) for c in CONDITIONS},
    )


def load_errors() -> DetectorErrors:
    with np.load(FITTED) as stored:
        return DetectorErrors(
            tuple(stored["tools"].tolist()),
            stored["next_condition"],
            [stored[f"bursts{c}"] for c in CONDITIONS],
            [stored[f"scores{c}"].astype(float) for c in CONDITIONS],
            stored["wrong_tool"],
            stored["jitter"].astype(float),
        )


def _fit_jitter(real: Procedure) -> Floats:
    """White noise shows in a box's second difference, enlarged by the root of 6."""
    rows = []
    for hand in range(2):
        best = [o.candidates[hand][0] if o.candidates[hand] else None for o in real.observations]
        for before, now, after in zip(best, best[1:], best[2:], strict=False):
            if before and now and after:
                bend = np.add(before.box, after.box) - np.multiply(2, now.box)
                rows.append((max(now.scores), *bend / np.sqrt(6 * area(now.box))))
    return np.array(sorted(rows))


def draw_scores(errors: DetectorErrors, true_tools: Array, random: np.random.Generator) -> Floats:
    """[frame, tool] scores for a hand that holds `true_tools`, given as indices."""
    frames, count = len(true_tools), len(errors.wrong_tool)
    scores = np.zeros((frames, count))
    start, condition, pick = 0, RIGHT, 0.0
    while start < frames:
        length = min(int(random.choice(errors.burst_frames[condition])), frames - start)
        pool = errors.scores[condition]
        pairs = pool[(random.integers(len(pool)) + np.arange(length)) % len(pool)]
        burst = np.arange(start, start + length)
        # Flicker keeps to one wrong tool; only a calm half second lets another take its place.
        if condition == RIGHT and (length > 15 or not start):
            pick = random.random()
        wrong = (errors.wrong_tool.cumsum(axis=1) > pick).argmax(axis=1)
        scores[burst, true_tools[burst]] = pairs[:, 0]
        scores[burst, wrong[true_tools[burst]]] = pairs[:, 1]
        start += length
        condition = random.choice(CONDITIONS, p=errors.next_condition[condition])
    return scores


def draw_jitter(errors: DetectorErrors, scores: Floats, random: np.random.Generator) -> Floats:
    """[frame, 4] noise in box sizes, each from a real frame with about the same score."""
    near = np.searchsorted(errors.jitter[:, 0], scores) + random.integers(-100, 100, len(scores))
    noise = errors.jitter[near.clip(0, len(errors.jitter) - 1), 1:]
    return noise * random.choice((-1, 1), (len(scores), 1))
