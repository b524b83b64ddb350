"""How wrong labels hurt: the same training, with a growing share of its labels swapped."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Final

import numpy as np
from pydantic import TypeAdapter

from toolsight.stream.common.arrays import Array
from toolsight.stream.common.plots import save_figure
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.distortions.kinds import KINDS
from toolsight.stream.errors import SettingsError
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.text.writing import write_json, write_table
from toolsight.training.distortions.batches import as_batch, fixed_batches
from toolsight.training.distortions.figures import class_box_plot, map_curves
from toolsight.training.distortions.samples import Packed, pack
from toolsight.training.distortions.settings import Recipe, Split, Study
from toolsight.training.distortions.stored import open_samples
from toolsight.training.distortions.study_results import Run, StudyResults
from toolsight.training.distortions.trainer import fit, new_network
from toolsight.training.loop import Schedule, training_device
from toolsight.training.run_record import hash_files
from toolsight.training.studies import Result, run_study

CURVE_POINTS: Final = 4


@dataclass(frozen=True)
class _Setup:
    folders: tuple[Path, ...]
    data_hash: str
    study: Study
    device: Device


def study_label_noise(
    folders: Sequence[Path],
    out: Path,
    study: Study | None = None,
    device: Device = DEFAULT_DEVICE,
    cluster: str | None = None,
    progress: Progress = no_progress,
) -> StudyResults:
    """Does the runs that `out` lacks, then writes the table and the plots.

    Args:
        folders: Clean pictures, or generated sets.
        out: The study's folder. Finished runs in it are not repeated.
        study: The shares of wrong labels, the repeats and the training. By default `reduced`.
        device: "auto" takes a GPU where there is one.
        cluster: The address of a Ray cluster whose nodes see the pictures at the same path.
        progress: Called with the runs done and their total.
    """
    study = study or Study()
    if study.training.steps is None or study.training.minutes:
        raise SettingsError("a study needs a number of steps, so that its runs can be compared")
    if study.training.one_channel or study.training.wrong_label_share:
        raise SettingsError("a study takes neither one_channel nor wrong_label_share")
    if study.train_pictures < study.training.batch:
        raise SettingsError("there must be at least one batch of training pictures")
    files = open_samples(folders, ["train", "test"], Recipe()).files
    setup = _Setup(tuple(f.resolve() for f in folders), hash_files(files), study, device)
    shared = asdict(study.training) | asdict(study) | {"data": setup.data_hash}
    for name in ("training", "noise_percents", "repeats", "one_channel", "wrong_label_share"):
        del shared[name]
    jobs = {
        f"noise{percent:g}_repeat{repeat}": (percent, repeat)
        for repeat in range(1, study.repeats + 1)
        for percent in study.noise_percents
    }
    try:
        done = run_study(partial(_run, setup), jobs, shared, out, cluster, progress)
    finally:
        _pictures.cache_clear()
    results = StudyResults(1, study, tuple(map(TypeAdapter(Run).validate_python, done.values())))
    write_json(out / "study.json", asdict(results))
    write_table(out / "table.csv", *results.table())
    save_figure(class_box_plot(results), out / "classes.png")
    save_figure(map_curves(results), out / "map.png")
    return results


def mislabelled(labels: Array, percent: float, seed: int) -> Array:
    """Gives that share of the pictures one of the other three labels, for good.

    With one seed, the pictures spoilt at a lower share are spoilt alike at every higher one.
    """
    random = np.random.default_rng(seed)
    spoilt = random.permutation(len(labels)) < round(len(labels) * percent / 100)
    shifts = random.integers(1, len(KINDS), len(labels)) * spoilt
    return np.where(labels > 0, (labels - 1 + shifts[:, None]) % len(KINDS) + 1, 0)


def _run(setup: _Setup, job: tuple[float, int]) -> Result:
    percent, repeat = job
    training = replace(setup.study.training, seed=setup.study.training.seed + repeat)
    device = training_device(setup.device)
    train, test = _pictures(setup, "train"), _pictures(setup, "test")
    noisy = as_batch(
        train._replace(labels=mislabelled(train.labels, percent, training.seed)), device
    )
    batches = partial(fixed_batches, noisy, training.batch, training.seed)
    schedule = Schedule(training.steps, checks=CURVE_POINTS, save_every=CURVE_POINTS)
    with tempfile.TemporaryDirectory() as scratch:
        history = fit(new_network(training, device), batches, [test], schedule, Path(scratch))
    last = history[-1]
    ap50 = {kind: last[f"ap50_{kind}"] for kind in KINDS if f"ap50_{kind}" in last}
    curve = tuple((int(check["step"]), check["map50"]) for check in history)
    return asdict(Run(percent, repeat, ap50, last["map50_95"], curve))


@lru_cache(2)
def _pictures(setup: _Setup, split: Split) -> Packed:
    study = setup.study
    recipe = Recipe(visible_only=study.visible_only)
    samples = open_samples(setup.folders, [split], recipe, study.training.seed)
    count = study.train_pictures if split == "train" else study.test_pictures
    with ThreadPoolExecutor(min(4, usable_cores())) as pool:
        return pack(pool.map(samples.sample, range(count)))
