"""Results made from a script of who holds what, with no video and no model."""

import math
from contextlib import closing

from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.results.folder import OBSERVATIONS, Results
from toolsight.stream.results.observations import ObservationWriter
from toolsight.stream.results.writer import ResultsWriter
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.smoothing.methods import unsmoothed

TOOLS = ("scissors", "needle_driver", "forceps", "empty")
HAND_PX = 100
HELPING = [("empty", 2), ("forceps", 8), ("empty", 10)]
SEWING = [("empty", 1), ("needle_driver", 11), ("empty", 1), ("scissors", 2), ("empty", 5)]


def still(hand, time_s):
    return 440 - 240 * hand, 240


def circling(hand, time_s):
    """The right hand circles at one hand width a second, and the left at half of that."""
    angle = time_s * (hand + 1) / 2
    return 440 - 240 * hand + HAND_PX * math.cos(angle), 240 + HAND_PX * math.sin(angle)


def observations(left=HELPING, right=SEWING, fps=10, path=circling, score=0.9, start_s=0):
    """A script is a list of (tool, seconds); with the tool None, the hand is out of view."""
    tools = [[t for t, s in script for _ in range(round(s * fps))] for script in (left, right)]
    for frame, pair in enumerate(zip(*tools, strict=True), round(start_s * fps)):
        found = []
        for hand, tool in enumerate(pair):
            x, y = path(hand, frame / fps)
            half = HAND_PX / 2 * (1 if tool == "empty" else 1.4)
            scores = tuple(score if tool == known else 0.0 for known in TOOLS)
            box = x - half, y - half, x + half, y + half
            found.append((Candidate(box, scores),) if tool else ())
        yield Observation(frame, frame / fps, tuple(found))


def write_results(folder, seen=None, fps=10, finish=True, **about):
    """`seen` holds observations, and None for an outage."""
    folder.mkdir(parents=True)
    about = {
        "name": f"{folder.name}.mp4",
        "toolsight": "0",
        "picture_wh": (640, 480),
        "region": (0, 0, 640, 480),
        "fps": fps,
        "tools": TOOLS,
        "model": {"name": "script/fp32.onnx", "sha256": "0" * 64},
        "settings": Analysis(Smoothing("none"), video=False).to_summary(),
    } | about
    with (
        closing(ResultsWriter(folder, about)) as writer,
        closing(ObservationWriter(folder / OBSERVATIONS, len(TOOLS))) as stored,
    ):
        for observation in observations(fps=fps) if seen is None else seen:
            stored.add(observation)
            if observation is None:
                writer.interrupt()
                continue
            writer.observe(observation)
            writer.add(unsmoothed(observation, TOOLS))
            if not finish and observation.frame == 50:
                writer.checkpoint()
        if finish:
            writer.finish()
    return Results(folder)
