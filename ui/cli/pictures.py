"""The `detect` commands' loop: a line per picture, in order, on every core."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import typer

from toolsight.stream.common.files import PICTURE_SUFFIXES, expand_folders
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.ui.cli.terminal import for_each, printable

MAX_THREADS = 8
"""Each may hold a decoded photo."""


def goal_for(images: Sequence[Path]) -> Literal["latency", "throughput"]:
    return "latency" if len(images) == 1 and not images[0].is_dir() else "throughput"


def print_each(images: Sequence[Path], describe: Callable[[Path], str]) -> None:
    pool = ThreadPoolExecutor(min(usable_cores() + 1, MAX_THREADS))
    try:
        lines = [pool.submit(describe, file) for file in expand_folders(images, PICTURE_SUFFIXES)]
        for_each(lines, lambda line: typer.echo(printable(line.result())))
    finally:
        pool.shutdown(cancel_futures=True)
