"""The cases of a results folder."""

from collections.abc import Sequence
from dataclasses import replace

from toolsight.stream.errors import SettingsError
from toolsight.stream.figures.cases import Case, summarise
from toolsight.stream.report.marks import Recording
from toolsight.stream.report.wording import plural
from toolsight.stream.results.folder import Results
from toolsight.stream.tracking.edits import Edit


def read_cases(results: Results) -> tuple[Recording, list[Case]]:
    """From summary.json where it holds them, which is quick, and else from the log."""
    recording = results.summary_as(Recording)
    if (cases := recording.cases) is None:
        cases = cases_with(results)
        recording = replace(recording, cases=cases)
    return recording, cases


def cases_with(results: Results, further: Sequence[Edit] = ()) -> list[Case]:
    """From the log and the edits, as if the `further` ones had been stored too."""
    manifest = results.manifest
    is_feed = manifest.run is not None and manifest.source is None
    return summarise(results.series(), [*results.edits(), *further], not is_feed)[1]


def numbered_case(cases: Sequence[Case], number: int) -> Case:
    """Cases count from 1, in order of time."""
    if not 1 <= number <= len(cases):
        raise SettingsError(
            f"there is no case {number}: the recording has {plural(len(cases), 'case')}"
        )
    return cases[number - 1]


def case_title(recording_name: str, case: Case, number: int, cases: int) -> str:
    """A case that nobody has named goes by its recording."""
    if case.name != f"Case {number}":
        return case.name
    return recording_name if cases == 1 else f"{recording_name}, case {number}"
