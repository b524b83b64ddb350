"""Progress through work that has several stages."""

from toolsight.stream.common.progress import Progress


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """For a stage that takes the whole from `start` to `end`, as shares of 1."""
    return lambda done, total: progress(start + (end - start) * min(done / (total or 1), 1), 1.0)
