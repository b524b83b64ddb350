"""The smoother for a user's settings."""

from collections.abc import Sequence
from functools import partial

from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.smoothing import between, markov, window
from toolsight.stream.smoothing.contract import Smoother
from toolsight.stream.smoothing.delay_line import DelayLine
from toolsight.stream.smoothing.raw import RawEstimator, unsmoothed

__all__ = ["make_smoother", "unsmoothed"]


def make_smoother(settings: Smoothing, tools: Sequence[str]) -> Smoother:
    """A smoother for frames of your own.

    Args:
        settings: The method, and how far it may look ahead.
        tools: The names of the model's scores, in order: `HandDetector.tools`.
    """
    if settings.method == "markov":
        return DelayLine(partial(markov.MarkovEstimator, tools), settings.delay_s, markov.REACH_S)
    if settings.method == "window":
        start = partial(window.WindowEstimator, tools, settings.window)
        return DelayLine(start, settings.delay_s, window.reach_s(settings.window))
    return DelayLine(partial(RawEstimator, tools), min(settings.delay_s, 2 * between.REACH_S), 0.0)
