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
    """`tools` names the model's scores, in order."""
    if settings.method == "markov":
        return DelayLine(partial(markov.MarkovEstimator, tools), settings.delay_s, markov.REACH_S)
    if settings.method == "window":
        return DelayLine(partial(window.WindowEstimator, tools), settings.delay_s, window.REACH_S)
    return DelayLine(partial(RawEstimator, tools), min(settings.delay_s, 2 * between.REACH_S), 0.0)
