"""Progress and messages, all on stderr, so that stdout holds results alone."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import typer

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError, OutputError

if TYPE_CHECKING:
    from toolsight.stream.results.folder import Results

Item = TypeVar("Item")


def printable(text: object) -> str:
    """A file name may hold escape codes, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))


def prepare_streams() -> None:
    """Windows gives a redirected stream a code page, in which most of the world's names fail."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def say(message: object) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def tell_about(results: "Results", name: object) -> None:
    """What was guessed or left out, what was wrong with the picture, and what is in doubt."""
    from toolsight.stream.distortions.kinds import title_of

    manifest = results.manifest
    for note in manifest.notes:
        say(f"{name}: {note}")
    first_s = {event.kind: event.start for event in reversed(manifest.events)}
    for kind in sorted(first_s.keys() - {"outage", "misfit"}):
        say(f"warning: {name}: picture fault from {first_s[kind]:.1f} s: {title_of(kind)}")
    for warning in results.figures.warnings:
        say(f"warning: {name}: {warning}")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=4,
        transient=True,
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def for_each(items: Iterable[Item], work: Callable[[Item], object]) -> None:
    """One bad input does not stop the others; it makes the command exit with 1."""
    failed = False
    for item in items:
        try:
            work(item)
        except (InputError, OutputError) as error:
            say(f"error: {error}")
            failed = True
    if failed:
        raise typer.Exit(1)
