"""Results made from a script of who holds what, with no video and no model."""

import math

from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.report.page import render_report
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.tracking.tracker import Tracker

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


def manifest_of(folder, fps=10, **fields):
    usual = {
        "name": f"{folder.name}.mp4",
        "picture_wh": (640, 480),
        "region": (0, 0, 640, 480),
        "tools": TOOLS,
        "model": {"name": "script/fp32.onnx", "sha256": "0" * 64},
        "settings": Analysis(Smoothing("none"), video=False),
    }
    return Manifest(fps=float(fps), **usual | fields)


def write_results(folder, records=None, fps=10, finish=True, **fields):
    """`fields` are the manifest's. Unless it finishes, the run is as if killed after frame 50."""
    manifest = manifest_of(folder, fps, **fields)
    tracker = Tracker(manifest.settings.smoothing, manifest.tools, manifest.region)
    with Recorder(folder, manifest) as recorder:
        for count, record in enumerate(observations(fps=fps) if records is None else records):
            recorder.log(record)
            recorder.add(tracker.push(record))
            if not finish and count == 50:
                recorder.checkpoint()
        if finish:
            recorder.add(tracker.flush())
            return recorder.finish(render_report)
    return Results(folder)
