"""What smoothing costs for each frame, and as a share of `analyze --no-video`."""

import tempfile
from functools import partial
from timeit import repeat

from benchmarks.smoothing.procedures import DATA, FPS, Procedure, real_procedure
from benchmarks.smoothing.tables import delay_name
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import Observation
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing
from toolsight.stream.smoothing.methods import make_smoother

MAX_SHARE = 0.05


def smooth(real: Procedure, settings: Smoothing, laps: int) -> None:
    smoother = make_smoother(settings, real.tools)
    for lap in range(laps):
        start_s = lap * len(real.observations) / FPS
        for frame, time_s, candidates in real.observations:
            smoother.push(Observation(frame, start_s + time_s, candidates))
    smoother.flush()


def seconds_per_lap(real: Procedure, settings: Smoothing, laps: int = 1) -> float:
    return min(repeat(partial(smooth, real, settings, laps), number=1, repeat=3)) / laps


def main() -> int:
    real = real_procedure(DATA)
    to_microseconds = 1e6 / len(real.observations)
    for method in ("none", "window", "markov"):
        for delay_s in (0.0, 0.25, 1.0, 2.0, OFFLINE):
            cost = seconds_per_lap(real, Smoothing(method, delay_s)) * to_microseconds
            print(f"{method} at delay {delay_name(delay_s)}: {cost:.0f} microseconds a frame")
    cost = seconds_per_lap(real, Smoothing("markov", OFFLINE), laps=10) * to_microseconds
    print(f"markov at delay all, ten times the length: {cost:.0f} microseconds a frame")

    video, detector = DATA / "videos/side_view.mp4", HandDetector()
    with tempfile.TemporaryDirectory() as out:
        job = partial(analyze, video, out, Analysis(video=False), detector, overwrite=True)
        whole_s = min(repeat(job, number=1, repeat=2))
    share = seconds_per_lap(real, Smoothing()) / whole_s
    print(f"the default is {share:.1%} of analyze --no-video, which takes {whole_s:.2f} s")
    return int(share >= MAX_SHARE)


if __name__ == "__main__":
    raise SystemExit(main())
