"""The report's figures against the real video's hand sensors and against 99 real timelines."""

from collections import Counter

import cv2
import numpy as np

from benchmarks.smoothing.procedures import DATA, FPS
from toolsight.stream.analysis.recording import track
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import SIDES, Segment
from toolsight.stream.report import tool_use
from toolsight.stream.report.figures import ProcedureFigures
from toolsight.stream.report.motion import Motion
from toolsight.stream.report.timeline import runs
from toolsight.stream.report.track import POINTS_PER_S, Stretch
from toolsight.stream.report.wording import aligned
from toolsight.stream.results.segments import Segmenter
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.smoothing.methods import make_smoother
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.video.file import VideoFile

VIDEO = DATA / "videos" / "side_view.mp4"
PICTURE_LAG_FRAMES = 11
SPOILED = {
    "as it is": lambda rgb: rgb,
    "red and blue swapped": lambda rgb: rgb[..., ::-1],
    "an eighth as bright": lambda rgb: rgb // 8,
    "blurred over 31 px": lambda rgb: cv2.blur(rgb, (31, 31)),
    "a quarter turn": np.rot90,
    "upside down": lambda rgb: rgb[::-1, ::-1],
}


def true_segments(paths):
    return [
        Segment(side, tool, start / FPS, stop / FPS, start, stop - 1)
        for side, path in zip(SIDES, paths, strict=True)
        for tool, start, stop in runs(read_frame_ranges(path))
    ]


def summarised(states, figures):
    segmenter = Segmenter(1 / FPS)
    for state in states:
        figures.add(state)
        segmenter.add(state)
    return figures.summarise(segmenter.segments())


def pixels_per_metre(states, sensors):
    """The mean scale of the affine camera that best takes the sensors to the boxes' centres."""
    pairs = [
        (
            *sensors[state.frame - PICTURE_LAG_FRAMES, hand],
            1,
            *np.reshape(found.box, (2, 2)).mean(0),
        )
        for state in states[PICTURE_LAG_FRAMES:]
        for hand, found in enumerate(state.hands)
        if found.source == "detected"
    ]
    camera = np.linalg.lstsq(*np.hsplit(np.array(pairs), [4]))[0]
    return np.linalg.svd(camera[:3])[1].mean()


def against_sensors(detector):
    states, figures = list(track(VIDEO, detector=detector)), ProcedureFigures()
    summary = summarised(states, figures)
    sensors = np.load(DATA / "vts" / "motion.npz")["side_view"]
    width_m = figures.hand_width() / pixels_per_metre(states, sensors)
    truth = true_segments([VIDEO.with_suffix(f".{side}.txt") for side in SIDES])
    active, step = tool_use.active_span(truth), FPS // POINTS_PER_S
    procedure = summary["procedure"]
    rows = [
        ["active duration, s", procedure["active_duration"], active.end_s - active.start_s],
        ["finished sutures", len(procedure["sutures"]), len(tool_use.sutures(truth))],
    ]
    for hand, side in enumerate(SIDES):
        points = sensors[: len(sensors) // step * step, hand].reshape(-1, step, 3).mean(1)
        start_s = (PICTURE_LAG_FRAMES + 1) / FPS
        sensed = Motion.along([Stretch(start_s, None, points)], width_m).between(*active)
        seen, ours = figures.motion(side).between(*active), summary["hands"][side]
        correlation = np.corrcoef(seen.speeds, np.interp(seen.times_s, *sensed))[0, 1]
        rows += [
            [
                f"{side}: tool changes",
                ours["tool_changes"],
                len(tool_use.tool_changes(truth, side)),
            ],
            [f"{side}: seen while active", ours["active_seen_share"], None],
            [f"{side}: path length", ours["path_length"], sensed.path_length],
            [f"{side}: mean speed", ours["mean_speed"], sensed.speeds.mean()],
            [f"{side}: movements", ours["movements"], sensed.movements],
            [f"{side}: correlation of speed", correlation, None],
        ]
    print(f"One hand width is {figures.hand_width():.0f} px, about {width_m:.2f} m.")
    text = [[name, *("" if v is None else f"{v:.3g}" for v in values)] for name, *values in rows]
    print(aligned(["", "video", "sensors and timelines"], text))


def on_real_timelines():
    sutures, left_handed = Counter(), []
    for left in sorted((DATA / "vts" / "timelines" / "tools_left").glob("*.txt")):
        segments = true_segments([left, left.parent.with_name("tools_right") / left.name])
        sutures[len(tool_use.sutures(segments))] += 1
        left_handed += [left.stem] * (tool_use.dominant_hand(segments) == "left")
    print(f"\nProcedures by the number of sutures found: {dict(sorted(sutures.items()))}")
    print(f"Left hand dominant: {', '.join(left_handed)}\n")


def verdicts(detector):
    """On every fifth frame."""
    seen = {name: [] for name in SPOILED}
    for frame in VideoFile(VIDEO).frames():
        if frame.index % 5 == 0:
            for name, spoil in SPOILED.items():
                observation = detector.observe_picture(np.ascontiguousarray(spoil(frame.to_rgb())))
                seen[name].append(observation._replace(frame=frame.index, time_s=frame.time_s))
    rows = []
    for name, observations in seen.items():
        figures, smoother, states = (
            ProcedureFigures(),
            make_smoother(Smoothing(), detector.tools),
            [],
        )
        for observation in observations:
            figures.observe(observation)
            states += smoother.push(observation)
        summary = summarised(states + smoother.flush(), figures)
        shares = (f"{hand['active_seen_share']:.0%}" for hand in summary["hands"].values())
        rows.append([name, str(summary["detector_score"]), *shares, str(summary["detector_fits"])])
    print(aligned(["the real video", "mean score", "left seen", "right seen", "fits"], rows))


if __name__ == "__main__":
    hands = HandDetector()
    against_sensors(hands)
    on_real_timelines()
    verdicts(hands)
