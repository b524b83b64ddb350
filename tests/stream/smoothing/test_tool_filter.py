import numpy as np
import pytest

from benchmarks.smoothing.rates import measure_rates
from tests.stream.smoothing.feeds import TOOLS
from toolsight.stream.smoothing.tool_chain import MEASURED_PER_S, ToolChain
from toolsight.stream.smoothing.tool_filter import EVIDENCE_PER_S, ToolFilter


def plain_posterior(scores, at):
    """The textbook forward-backward pass, by tool."""
    chain = ToolChain(TOOLS)
    changes = chain.changes(0.04)
    likelihoods = np.exp(EVIDENCE_PER_S * 0.04 * scores[:, chain.tool_of_phase] ** 2)
    forward = (np.arange(len(changes)) < len(TOOLS)).astype(float)
    for likelihood in likelihoods[: at + 1]:
        forward = forward @ changes * likelihood
    backward = np.ones(len(changes))
    for likelihood in likelihoods[:at:-1]:
        backward = changes @ (likelihood * backward)
    return np.bincount(chain.tool_of_phase, forward * backward) / (forward @ backward)


@pytest.mark.parametrize("lag", [0, 1, 7, 100])
def test_the_two_stacks_equal_forward_backward(lag):
    scores = np.random.default_rng(lag).random((12, 4)).repeat(5, axis=0)
    scores[20:28] = 0
    tool_filter, decisions = ToolFilter(TOOLS), []
    for frame in range(len(scores) + lag):
        if frame < len(scores):
            tool_filter.observe(0.04, scores[frame].tolist() if scores[frame].any() else None)
        if frame >= lag:
            decisions.append(tool_filter.decide())
    for at, (tool, probability) in enumerate(decisions):
        posterior = plain_posterior(scores[: at + lag + 1], at)
        assert probability == pytest.approx(posterior[tool])
        assert probability >= posterior.max() / 2


def test_a_long_and_certain_future_does_not_overflow():
    tool_filter = ToolFilter(TOOLS)
    for frame in range(3000):
        tool_filter.observe(0.2, [float(tool == frame // 100 % 4) for tool in range(4)])
    assert tool_filter.decide() == (0, pytest.approx(1, abs=0.01))


@pytest.mark.parametrize("tools", [TOOLS, (*TOOLS, "clamp"), ("hook", "clamp"), TOOLS[:2]])
@pytest.mark.parametrize("elapsed_s", [1 / 60, 3600])
def test_any_tool_can_follow_any_other(tools, elapsed_s):
    changes = ToolChain(tools).changes(elapsed_s)
    assert changes.sum(axis=1) == pytest.approx(1)
    assert (changes[:, : len(tools)] > 0).all()


def test_the_rates_are_those_of_the_real_timelines(shared_data):
    assert measure_rates(shared_data) == MEASURED_PER_S
