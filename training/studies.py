"""A study is a list of named runs with one result file each, so that it can stop and go on."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, Literal, TypeVar

from pydantic_core import to_jsonable_python

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import OutputError, SettingsError
from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_json

Job = TypeVar("Job")
Result = dict[str, Any]

RESULTS_FOLDER: Final = "results"


@dataclass(frozen=True)
class Record:
    """The content of one result file."""

    format_version: Literal[1]
    settings: dict[str, Any]
    result: Result


def run_study(
    function: Callable[[Job], Result],
    jobs: Mapping[str, Job],
    settings: object,
    out: Path,
    cluster: str | None = None,
    progress: Progress = no_progress,
) -> dict[str, Result]:
    """Calls `function` for each job that has no result in `out` yet; returns all, by name.

    `settings`, a dataclass or dict, is whatever the runs share and their results depend on. What
    sets one run apart from the others belongs in its name. Runs may be added later; results from
    other settings are refused. For a cluster, the function and the jobs must be picklable.
    """
    from toolsight.stream.analysis.cluster import spread

    if odd := [name for name in jobs if not re.fullmatch(r"\w[\w.+-]*", name)]:
        raise SettingsError(f"{odd[0]!r} cannot name a run: use letters, digits and _ . + -")
    shared = to_jsonable_python(settings)
    records = read_records(out)
    for record in records.values():
        if (name := _first_difference(record.settings, shared)) is not None:
            raise OutputError(
                f"{out} holds a study with {name} = {record.settings.get(name)}, not"
                f" {shared.get(name)}: repeat its settings, or choose another folder"
            )
    results = {name: records[name].result for name in jobs if name in records}
    (out / RESULTS_FOLDER).mkdir(parents=True, exist_ok=True)
    progress(len(results), len(jobs))
    if waiting := [(name, job) for name, job in jobs.items() if name not in results]:
        for (name, _), result in spread(lambda named: function(named[1]), waiting, cluster):
            results[name] = to_jsonable_python(result)
            content = to_jsonable_python(Record(1, shared, results[name]))
            write_json(out / RESULTS_FOLDER / f"{name}.json", content)
            progress(len(results), len(jobs))
    return {name: results[name] for name in jobs}


def read_records(out: Path) -> dict[str, Record]:
    """The runs that have finished in `out`, by name."""
    files = sorted((out / RESULTS_FOLDER).glob("[!.]*.json"))
    return {file.stem: read_config(file, Record) for file in files}


def _first_difference(old: Mapping[str, object], new: Mapping[str, object]) -> str | None:
    return next((name for name in (*new, *old) if old.get(name) != new.get(name)), None)
