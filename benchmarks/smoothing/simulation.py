"""Simulated observations: real timelines and real hand motion, with errors drawn at random."""

import zlib
from pathlib import Path

import numpy as np

from benchmarks.smoothing.errors import DetectorErrors, draw_jitter, draw_scores
from benchmarks.smoothing.procedures import FPS, Procedure
from toolsight.stream.common.arrays import Floats
from toolsight.stream.hands.states import FAINTEST_SCORE, SIDES, Candidate, Observation
from toolsight.stream.timelines.frame_ranges import read_frame_ranges

SEED = 1
"""Not the draw that the smoother was tuned on."""
PIXELS_PER_METRE = 1400
HAND_METRES = 0.16
CAMERA_METRES = 0.8
INTRUDER_EVERY_S = 30
INTRUDER_MEAN_S = 0.3
"""The real video has no bystander, so intruders are set rather than fitted."""


def procedure_names(data: Path) -> list[str]:
    return sorted(path.stem for path in (data / "vts/timelines/tools_left").glob("*.txt"))


def simulate(data: Path, name: str, errors: DetectorErrors) -> Procedure:
    tools = errors.tools
    random = np.random.default_rng([SEED, zlib.crc32(name.encode())])
    truth = [read_frame_ranges(data / f"vts/timelines/tools_{side}/{name}.txt") for side in SIDES]
    frames = min(map(len, truth))
    truth = [timeline[:frames] for timeline in truth]
    boxes = _true_boxes(data, name, frames, random)
    hands = []
    for hand, timeline in enumerate(truth):
        held = np.array([tools.index(tool) if tool else 0 for tool in timeline])
        scores = draw_scores(errors, held, random)
        size = boxes[hand, :, 2:3] - boxes[hand, :, 0:1]
        seen = boxes[hand] + size * draw_jitter(errors, scores.max(axis=1), random).clip(-0.4, 0.4)
        candidates = [
            (Candidate(tuple(box), tuple(score)),) if max(score) >= FAINTEST_SCORE else ()
            for box, score in zip(seen.tolist(), scores.tolist(), strict=True)
        ]
        _add_intruders(candidates, boxes[hand], boxes[1 - hand], len(tools), random)
        hands.append(candidates)
    observations = [
        Observation(frame, frame / FPS, pair) for frame, pair in enumerate(zip(*hands, strict=True))
    ]
    return Procedure(tools, observations, truth, boxes)


def _true_boxes(data: Path, name: str, frames: int, random: np.random.Generator) -> Floats:
    """Seen by a camera that faces the surgeon. A procedure without sensors borrows another's."""
    with np.load(data / "vts/motion.npz") as motion:
        recorded = sorted(set(motion) - {"side_view"})
        metres = motion[name if name in recorded else random.choice(recorded)].astype(float)
    metres -= np.median(metres, axis=(0, 1))
    metres = np.pad(metres, ((0, max(0, frames - len(metres))), (0, 0), (0, 0)), "reflect")
    depth, across, down = metres[:frames].T
    zoom = PIXELS_PER_METRE * CAMERA_METRES / (CAMERA_METRES - depth.clip(-0.4, 0.4))
    edges = np.stack([across, down, across, down], axis=-1) + HAND_METRES / 2 * np.array(
        [-1, -1, 1, 1]
    )
    return zoom[..., None] * edges


def _add_intruders(
    candidates: list[tuple[Candidate, ...]],
    own: Floats,
    other: Floats,
    tool_count: int,
    random: np.random.Generator,
) -> None:
    """Now and then the surgeon's other hand, or a bystander's, outscores this one."""
    for start in random.integers(len(own), size=len(own) // (INTRUDER_EVERY_S * FPS)):
        stop = min(len(own), start + random.geometric(1 / (INTRUDER_MEAN_S * FPS)))
        bystander = own[start] + 1.5 * HAND_METRES * PIXELS_PER_METRE * np.array([0, -1, 0, -1])
        is_twin, tool = random.random() < 0.5, random.integers(tool_count)
        for frame in range(start, stop):
            best = max(candidates[frame][0].scores) if candidates[frame] else 0
            score = min(1.0, max(0.5, best + 0.05))
            scores = tuple(score * (index == tool) for index in range(tool_count))
            box = tuple((other[frame] if is_twin else bystander).tolist())
            candidates[frame] = (Candidate(box, tuple(map(float, scores))), *candidates[frame][:2])
