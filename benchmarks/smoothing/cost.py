"""What smoothing and recording cost for each frame, and what fewer looks cost in accuracy."""

import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from timeit import repeat

from benchmarks.smoothing.contenders import ours
from benchmarks.smoothing.errors import load_errors
from benchmarks.smoothing.procedures import DATA, Procedure, real_procedure, with_looks
from benchmarks.smoothing.scoring import count, summarise
from benchmarks.smoothing.simulation import procedure_names, simulate
from benchmarks.smoothing.tables import delay_name
from toolsight.stream.results.draft import Draft
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import DEFAULT_DELAY_S, OFFLINE, Smoothing
from toolsight.stream.tracking.tracker import Tracker

LOOKS = 30, 10, 5, 3
REGION = 0, 0, 640, 480
MAX_SKIPPED_US = 20
"""For a frame that was not looked at, from its record to its row."""
MAX_LOSS = 0.005
"""Of accuracy, at 10 looks a second."""


def smooth(real: Procedure, settings: Smoothing) -> None:
    list(Tracker(settings, real.tools, REGION).follow(real.observations))


def record(real: Procedure) -> None:
    manifest = Manifest("cost", REGION[2:], REGION, 30.0, real.tools, {}, Analysis())
    tracker = Tracker(Smoothing(), real.tools, REGION)
    with (
        tempfile.TemporaryDirectory() as out,
        Draft(Path(out, "cost")) as draft,
        Recorder(draft, manifest) as recorder,
    ):
        for one in real.observations:
            recorder.log(one)
            recorder.add(tracker.push(one))
        recorder.add(tracker.flush())
        recorder.end()


def microseconds_a_frame(work: partial[None]) -> float:
    return min(repeat(work, number=1, repeat=3)) * 1e6 / len(work.args[0].observations)


def main() -> int:
    real = real_procedure(DATA)
    for method in ("none", "window", "markov"):
        for delay_s in (0.0, DEFAULT_DELAY_S, OFFLINE):
            cost = microseconds_a_frame(partial(smooth, real, Smoothing(method, delay_s)))
            print(f"{method} at delay {delay_name(delay_s)}: {cost:.0f} microseconds a look")

    simulated = [simulate(DATA, name, load_errors()) for name in procedure_names(DATA)[::25]]
    raws = [ours(procedure, "none", 0) for procedure in simulated]
    costs, accuracies = {}, {}
    print("looks  microseconds a frame  real accuracy  simulated accuracy  IoU")
    for looks in LOOKS:
        costs[looks] = microseconds_a_frame(partial(record, with_looks(real, looks)))
        predicted = ours(with_looks(real, looks), "markov", DEFAULT_DELAY_S)
        accuracies[looks] = summarise(count(real, predicted, predicted)).accuracy
        total: Counter[str] = Counter()
        for procedure, raw in zip(simulated, raws, strict=True):
            predicted = ours(with_looks(procedure, looks), "markov", DEFAULT_DELAY_S)
            total.update(count(procedure, predicted, raw))
        scores = summarise(total)
        print(
            f"{looks:5} {costs[looks]:21.0f} {accuracies[looks]:14.3f} "
            f"{scores.accuracy:19.3f} {scores.iou:.3f}"
        )
    skipped_us, loss = (10 * costs[3] - costs[30]) / 9, accuracies[30] - accuracies[10]
    print(f"a frame that is not looked at: {skipped_us:.0f} microseconds (target {MAX_SKIPPED_US})")
    print(f"accuracy lost at 10 looks: {loss:.3f} (target {MAX_LOSS})")
    return int(skipped_us > MAX_SKIPPED_US or loss > MAX_LOSS)


if __name__ == "__main__":
    raise SystemExit(main())
