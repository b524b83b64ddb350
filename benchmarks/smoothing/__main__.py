"""Scores every smoother at every delay, on a real video and on 99 simulated procedures.

The peer needs `pip install --no-deps trackers`: its own requirements would bring a second OpenCV.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.smoothing.contenders import Prediction, bytetrack, centred, majority, ours
from benchmarks.smoothing.errors import fit_errors, load_errors, save_errors
from benchmarks.smoothing.procedures import DATA, Procedure, at_rate, real_procedure
from benchmarks.smoothing.scoring import Scores, count, summarise
from benchmarks.smoothing.simulation import procedure_names, simulate
from benchmarks.smoothing.tables import Table, plot, print_scores, read_tables, write_tables
from toolsight.stream.settings.smoothing import DEFAULT_DELAY_S, OFFLINE, Window
from toolsight.stream.smoothing import window

DELAYS_S = (0.0, 0.25, 0.5, 1.0, 2.0, OFFLINE)
RATES_FPS = (10, 30, 60)
Counts = dict[tuple[str, float], Counter[str]]


def predictions(procedure: Procedure, raw: Prediction) -> Iterator[tuple[str, float, Prediction]]:
    tracked = bytetrack(procedure)
    whole_window = ours(procedure, "window", OFFLINE)
    for delay_s in DELAYS_S:
        yield "none", delay_s, raw
        short = delay_s < window.reach_s(Window())
        yield "window", delay_s, ours(procedure, "window", delay_s) if short else whole_window
        yield "45-frame majority", delay_s, majority(raw, procedure.tools, delay_s)
        yield "ByteTrack", delay_s, centred(tracked, delay_s)
        yield "markov", delay_s, ours(procedure, "markov", delay_s)


def count_all(procedure: Procedure) -> Counts:
    raw = ours(procedure, "none", 0)
    return {
        (name, delay_s): count(procedure, predicted, raw)
        for name, delay_s, predicted in predictions(procedure, raw)
    }


def count_simulated(data: Path, name: str) -> Counts:
    return count_all(simulate(data, name, load_errors()))


def pooled(procedures: Iterable[Counts]) -> Table:
    totals: Counts = defaultdict(Counter)
    for counts in procedures:
        for row, counted in counts.items():
            totals[row].update(counted)
    return {row: summarise(total) for row, total in totals.items()}


def check_rates(procedures: list[Procedure]) -> bool:
    spreads = []
    for delay_s in (0.0, DEFAULT_DELAY_S):
        accuracies = []
        for fps in RATES_FPS:
            total: Counter[str] = Counter()
            for procedure in (at_rate(procedure, fps) for procedure in procedures):
                predicted = ours(procedure, "markov", delay_s)
                total.update(count(procedure, predicted, predicted))
            accuracies.append(summarise(total).accuracy)
        print(f"markov at {delay_s:g} s and {RATES_FPS} fps:", *(f"{a:.3f}" for a in accuracies))
        spreads.append(max(accuracies) - min(accuracies))
    return max(spreads) <= 0.02


def real_targets(table: Table) -> Iterator[tuple[str, bool]]:
    for delay_s, accuracy, segments in ((0.0, 0.77, 18), (1.0, 0.78, 14)):
        markov, peer = table["markov", delay_s], table["45-frame majority", delay_s]
        yield (
            f"at {delay_s:g} s: accuracy {accuracy}, at most {segments} segments",
            markov.accuracy >= accuracy and markov.segments <= segments,
        )
        yield (
            f"at {delay_s:g} s: better than the majority in both",
            markov.accuracy > peer.accuracy and markov.segments < peer.segments,
        )


def simulated_targets(table: Table) -> Iterator[tuple[str, bool]]:
    def everywhere(peer: str, holds: Callable[[Scores, Scores], bool]) -> bool:
        return all(holds(table["markov", delay_s], table[peer, delay_s]) for delay_s in DELAYS_S)

    yield (
        "half the frame errors of window",
        everywhere("window", lambda new, old: 1 - new.accuracy <= (1 - old.accuracy) / 2),
    )
    yield (
        "half the false segments of window",
        everywhere("window", lambda new, old: new.false_segments <= old.false_segments / 2),
    )
    yield "half the jitter", everywhere("none", lambda new, old: new.jitter <= old.jitter / 2)
    yield (
        "no loss of IoU",
        everywhere("none", lambda new, old: new.iou_where_seen >= old.iou_where_seen),
    )
    yield "90% of true segments survive", everywhere("none", lambda new, _: new.survival >= 0.9)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--part", choices=("real", "simulated"), help="only this one")
    parser.add_argument("--every", type=int, default=1, help="simulate every Nth procedure")
    parser.add_argument("--jobs", type=int, help="processes; by default one per core")
    parser.add_argument("--refit", action="store_true", help="fit the simulated errors again")
    parser.add_argument("--save", type=Path, help="a JSON file; the part that is not run is kept")
    parser.add_argument("--plot", type=Path, help="where to draw accuracy against delay")
    options = parser.parse_args()

    if options.refit:
        save_errors(fit_errors(real_procedure(options.data)))
    tables = read_tables(options.save) if options.save and options.save.exists() else {}
    targets = []
    if options.part != "real":
        names = procedure_names(options.data)[:: options.every]
        with ProcessPoolExecutor(options.jobs) as pool:
            tables["simulated"] = pooled(pool.map(partial(count_simulated, options.data), names))
        print_scores(f"Simulated: {len(names)} procedures", tables["simulated"])
        sample = [simulate(options.data, name, load_errors()) for name in names[::10]]
        targets += simulated_targets(tables["simulated"])
        targets.append(("simulated: frame rates agree within 2 points", check_rates(sample)))
    if options.part != "simulated":
        real = real_procedure(options.data)
        tables["real"] = pooled([count_all(real)])
        print_scores("Real: side_view.mp4", tables["real"])
        targets += real_targets(tables["real"])
        targets.append(("real: frame rates agree within 2 points", check_rates([real])))
    if options.save:
        write_tables(options.save, tables)
    if options.plot:
        plot(tables, options.plot)
    for target, met in targets:
        print("met   " if met else "MISSED", target)
    return int(not all(met for _, met in targets))


if __name__ == "__main__":
    raise SystemExit(main())
