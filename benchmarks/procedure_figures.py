"""The report's figures and its doubt, against hand sensors and true timelines."""

import tempfile
from collections import Counter

import numpy as np
from scipy.stats import spearmanr

from benchmarks.smoothing.procedures import DATA, FPS
from tests.stream.figures.real import doubt_shares, true_tools
from tests.stream.figures.series import perfect_series
from tests.stream.results.scripted import TOOLS
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.figures import economy, tool_use
from toolsight.stream.figures.motion import Motion
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import SIDES
from toolsight.stream.report.wording import aligned, number, percent
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.timelines.metrics import score_timelines
from toolsight.stream.timelines.reading import tools_of

VIDEO = DATA / "videos" / "side_view.mp4"
TIMELINES = DATA / "vts" / "timelines"
PICTURE_LAG_FRAMES = 11
WINDOW_S = 10
WORK_STARTS_S = 9.5


def doubt(analysed):
    rows = []
    for video, results in analysed.items():
        series, truth = results.series(), true_tools(video)
        shares = doubt_shares(series, truth)
        pairs = zip(truth, tools_of(series).values(), strict=True)
        scores = score_timelines((true[: len(found)], found) for true, found in pairs)
        rows.append(
            [
                video.stem,
                f"{scores.accuracy:.3f} ({scores.constant_accuracy:.3f})",
                f"{scores.segments} ({scores.true_segments})",
                *map(percent, (shares.of_time, shares.of_video, shares.of_wrong_frames)),
            ]
        )
    header = ["accuracy (constant)", "segments (true)", "in doubt", "either hand", "wrong in doubt"]
    print(aligned(["video", *header], rows))
    print("Targets on side_view: at most 30% in doubt, holding 70% of the wrong frames.\n")


class Camera:
    """The affine camera that best takes the sensors to the boxes' centres, and its errors."""

    def __init__(self, series, sensors, width_px):
        centres = (series.boxes[..., :2] + series.boxes[..., 2:])[PICTURE_LAG_FRAMES:] / 2
        points = _with_ones(sensors[: len(centres)])
        seen = series.seen[PICTURE_LAG_FRAMES:]
        self._matrix = np.linalg.lstsq(points[seen], centres[seen])[0]
        working = slice(round(WORK_STARTS_S * FPS), None)
        self._errors, self._seen = (centres - points @ self._matrix)[working], seen[working]
        self._width_px = width_px
        self.width_m = width_px / np.linalg.svd(self._matrix[:3])[1].mean()

    def sensed(self, sensors, lag_frames=0):
        times_s, tool = (np.arange(len(sensors)) + lag_frames) / FPS, np.zeros(len(sensors), int)
        return [Motion.along(times_s, tuple(sensors[:, h].T / self.width_m), tool) for h in (0, 1)]

    def filmed(self, sensors, tools, random):
        """With the real video's errors and lost sightings, replayed from a random place."""
        frames = np.arange(len(sensors))
        replayed = (frames + random.integers(len(self._errors))) % len(self._errors)
        centres = (_with_ones(sensors) @ self._matrix + self._errors[replayed]) / self._width_px
        return [
            Motion.along(frames[seen] / FPS, tuple(centres[seen, hand].T), tools[seen, hand])
            for hand, seen in enumerate(self._seen[replayed].T)
        ]


def _with_ones(points):
    return np.concatenate([points, np.ones((*points.shape[:2], 1))], axis=2)


def figures_of(motions, span):
    during = [motion.between(*span) for motion in motions]
    both = economy.BothHands.of(*during)
    found = {"idle_time": both.idle_time, "coordination": both.coordination}
    for side, motion in zip(SIDES, during, strict=True):
        found |= {f"{side} {k}": v for k, v in vars(economy.hand_motion(motion)).items()}
    return found


def true_procedures():
    """Each one's name, its tools as indices, and its segments."""
    for left in sorted((TIMELINES / "tools_left").glob("*.txt")):
        hands = [read_frame_ranges(TIMELINES / f"tools_{side}" / left.name) for side in SIDES]
        tools = np.array([[TOOLS.index(tool) for tool in hand] for hand in hands]).T
        yield left.stem, tools, perfect_series(tools, np.zeros((len(tools), 2, 2))).segments()


def against_sensors(results):
    series, width_px = results.series(), results.figures.procedure.hand_width_px
    sensors = np.load(DATA / "vts" / "motion.npz")
    camera, end_s = Camera(series, sensors["side_view"], width_px), series.span.end_s
    both = (
        [Motion.of(series, hand, width_px, 0) for hand in (0, 1)],
        camera.sensed(sensors["side_view"], PICTURE_LAG_FRAMES),
    )
    whole = [figures_of(motions, (WORK_STARTS_S, end_s)) for motions in both]
    starts_s = np.arange(0, end_s - WINDOW_S, WINDOW_S / 2)
    windows = [[figures_of(m, (at_s, at_s + WINDOW_S)) for m in both] for at_s in starts_s]
    procedures, sutures, random = [], [], np.random.default_rng(0)
    for name, tools, segments in true_procedures():
        if name in sensors:
            own = sensors[name][: len(tools)]
            both = camera.filmed(own, tools[: len(own)], random), camera.sensed(own)
            procedures.append([figures_of(m, tool_use.active_span(segments)) for m in both])
            sutures += [[figures_of(m, span) for m in both] for span in tool_use.sutures(segments)]

    def agreement(pairs, key):
        values = np.array([[one[key] for one in pair] for pair in pairs], float)
        return number(spearmanr(*values.T, nan_policy="omit")[0], 2)

    groups = {"windows": windows, "procedures": procedures, "sutures": sutures}
    rows = [
        [
            key,
            *(number(one[key], 2) for one in whole),
            *(agreement(g, key) for g in groups.values()),
        ]
        for key in whole[0]
    ]
    print(f"One hand width is {width_px:.0f} px, about {camera.width_m:.2f} m.")
    print(aligned(["", "video", "sensors", *(f"{len(g)} {n}" for n, g in groups.items())], rows))
    print("The last three are rank correlations; the last two with a simulated camera.\n")


def on_true_timelines():
    sutures, left_handed = Counter(), []
    for name, _, segments in true_procedures():
        sutures[len(tool_use.sutures(segments))] += 1
        if tool_use.dominant_hand(segments) == "left":
            left_handed.append(name)
    print(f"Procedures by the number of sutures found: {dict(sorted(sutures.items()))}")
    print(f"Left hand dominant: {', '.join(left_handed)}")


if __name__ == "__main__":
    detector = HandDetector()
    videos = [VIDEO, *sorted((DATA / "videos" / "unlabelled").glob("*.mp4"))]
    with tempfile.TemporaryDirectory() as scratch:
        analysed = {v: analyze(v, scratch, Analysis(video=False), detector) for v in videos}
        doubt(analysed)
        against_sensors(analysed[VIDEO])
    on_true_timelines()
