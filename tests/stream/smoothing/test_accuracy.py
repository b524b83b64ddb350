"""Regression on real data. `python -m benchmarks.smoothing` prints the full figures."""

from collections import Counter

import pytest

from benchmarks.smoothing.contenders import majority, ours
from benchmarks.smoothing.errors import load_errors
from benchmarks.smoothing.procedures import at_rate, real_procedure, with_looks
from benchmarks.smoothing.scoring import count, summarise
from benchmarks.smoothing.simulation import procedure_names, simulate

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def real(shared_data):
    return real_procedure(shared_data)


def score(procedures, method, delay_s):
    total = Counter()
    for procedure in procedures:
        total.update(count(procedure, ours(procedure, method, delay_s), ours(procedure, "none", 0)))
    return summarise(total)


@pytest.mark.parametrize(("delay_s", "accuracy", "segments"), [(0, 0.77, 18), (1, 0.78, 14)])
def test_the_real_video(real, delay_s, accuracy, segments):
    raw = ours(real, "none", 0)
    peer = summarise(count(real, majority(raw, real.tools, delay_s), raw))
    markov = score([real], "markov", delay_s)
    assert markov.accuracy >= max(accuracy, peer.accuracy)
    assert 6 <= markov.segments <= min(segments, peer.segments)


def test_frame_rates_agree_on_the_real_video(real):
    accuracies = [score([at_rate(real, fps)], "markov", 1).accuracy for fps in (10, 30, 60)]
    assert max(accuracies) - min(accuracies) <= 0.02


def test_fewer_looks_cost_little_on_the_real_video(real):
    every = score([real], "markov", 2).accuracy
    for looks, loss in (10, 0.005), (5, 0.01), (3, 0.02):
        assert score([with_looks(real, looks)], "markov", 2).accuracy >= every - loss


def test_true_segments_survive_in_simulated_procedures(shared_data):
    names = procedure_names(shared_data)[::25]
    procedures = [simulate(shared_data, name, load_errors()) for name in names]
    markov, raw = score(procedures, "markov", 1), score(procedures, "none", 0)
    assert markov.accuracy >= 0.95
    assert markov.survival >= 0.9
    assert markov.jitter <= raw.jitter / 2
    assert markov.iou_where_seen >= raw.iou_where_seen
