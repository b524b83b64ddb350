"""How long work reports its progress, to a terminal bar or a web page alike."""

from collections.abc import Callable

Progress = Callable[[float, float | None], None]
"""Called with the amount done and the total, if known. An exception from it cancels the work."""


def no_progress(done: float, total: float | None) -> None:
    pass
