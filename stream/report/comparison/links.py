"""Where a page sends its reader for a case, or for a moment of it."""

import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from toolsight.stream.report.comparison.attempts import Attempt
from toolsight.stream.results.names import REPORT

Link = Callable[[Attempt, float | None], str | None]
"""The address of an attempt, or of a time in its recording; None for no link."""


def links_from(folder: Path) -> Link:
    """To the reports in the results folders, for a page that lies in `folder`."""
    here = folder.resolve()

    def link(attempt: Attempt, time_s: float | None) -> str:
        report = attempt.folder.resolve() / REPORT
        if report.drive == here.drive:
            address = quote(os.fsencode(Path(os.path.relpath(report, here)).as_posix()))
        else:
            address = report.as_uri()
        if time_s is None and len(attempt.recording.cases or ()) > 1:
            time_s = attempt.case.start
        return address if time_s is None else f"{address}#t={time_s:.1f}"

    return link
