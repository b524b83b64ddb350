"""A recording's cases as text for a terminal."""

from toolsight.stream.figures.cases import Case
from toolsight.stream.report.marks import marks_of
from toolsight.stream.report.stored_cases import read_cases
from toolsight.stream.report.wording import aligned, clock, duration, plural
from toolsight.stream.results.folder import Results


def cases_text(results: Results) -> str:
    recording, cases = read_cases(results)
    header = ["case", "name", "from", "to", "person", "task", "active", "sutures", "marks"]
    rows = [
        [str(number), *_cells(case), ", ".join(marks_of(case, recording))]
        for number, case in enumerate(cases, 1)
    ]
    return f"{results.folder}: {plural(len(cases), 'case')}\n{aligned(header, rows)}".rstrip()


def _cells(case: Case) -> list[str]:
    procedure = case.figures.procedure
    figures = {
        "active_duration": duration(procedure.active_duration),
        "sutures": str(len(procedure.sutures)),
    }
    texts = [f"{text}?" if key in case.figures.uncertain else text for key, text in figures.items()]
    return [case.name, clock(case.start), clock(case.end), case.person, case.task, *texts]
