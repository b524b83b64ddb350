"""Earlier results, as rebuilding, comparing and scoring read them."""

import sys
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from toolsight.stream.common.files import PathLike, as_paths, files_in, real_path
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES, HandState, Side
from toolsight.stream.report.timeline import Timeline
from toolsight.stream.results import folder as files
from toolsight.stream.results.folder import Results


def find_results(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """Each results folder at or below these paths, once.

    A path without any stays in the list, so that reading it reports the fact.
    """
    found: dict[Path, Path] = {}
    for path in as_paths(paths):
        if (
            path.name in (files.SEGMENTS, files.SUMMARY, files.HANDS, files.REPORT)
            and path.is_file()
        ):
            path = path.parent
        below = files_in(path, {".json"}) if not (path / files.SUMMARY).exists() else []
        for folder in [file.parent for file in below if file.name == files.SUMMARY] or [path]:
            found.setdefault(real_path(folder), folder)
    return list(found.values())


@contextmanager
def reading_summary(results: Results) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{results.folder / files.SUMMARY} is damaged: {error!r}") from None


def is_finished(results: Results) -> bool:
    """False while a live run writes them, or after it was killed."""
    return "procedure" in results.summary


def stored_states(results: Results) -> Iterator[HandState]:
    try:
        yield from results.states()
    except InputError:
        if is_finished(results):  # A killed run may end in half a row.
            raise


def analysed_timeline(results: Results) -> Timeline:
    frames, times_s = array("q"), array("d")
    tools: dict[Side, list[str | None]] = {side: [] for side in SIDES}
    for state in stored_states(results):
        if not 0 <= state.frame < sys.maxsize or (frames and state.frame <= frames[-1]):
            raise InputError(f"{results.folder / files.HANDS}: frame {state.frame} is out of order")
        frames.append(state.frame)
        times_s.append(state.time_s)
        for hand in state.hands:
            tools[hand.side].append(hand.tool and sys.intern(hand.tool))
    if not frames:
        raise InputError(f"{results.folder / files.HANDS} holds no frame")
    return Timeline(frames, times_s, tools)


def segments_were_changed(results: Results) -> bool:
    return results.pending_corrections
