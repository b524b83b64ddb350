from dataclasses import replace

import numpy as np
import pytest
import torch

from toolsight.stream.distortions.detector import DistortionDetector
from toolsight.stream.errors import OutputError
from toolsight.training.distortions import batches, exporting, trainer
from toolsight.training.distortions.evaluation import score
from toolsight.training.distortions.samples import pack
from toolsight.training.distortions.settings import Recipe, Training
from toolsight.training.distortions.stored import open_samples
from toolsight.training.loop import Schedule, read_checkpoint

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def few_pictures(monkeypatch):
    monkeypatch.setattr(trainer, "VALIDATION_PICTURES", 1)
    monkeypatch.setattr(exporting, "CALIBRATION_PICTURES", 4)
    monkeypatch.setattr(exporting, "PARITY_PICTURES", 1)


@pytest.mark.slow
def test_the_light_network_learns_and_every_export_agrees(photos, tmp_path):
    samples = open_samples([photos], ["train"], Recipe())
    packed = pack(map(samples.sample, range(2)))
    network = trainer.new_network(Training(), CPU)
    batch = batches.as_batch(packed)
    trainer.fit(network, lambda _: [batch], [packed], Schedule(50, checks=1), tmp_path)
    agreements = exporting.export_network(network, samples, tmp_path / "model")
    assert set(agreements) == {"fp32", "fp16", "int8"}
    runtime = DistortionDetector(tmp_path / "model", "cpu").runtime
    assert score(lambda pictures: runtime.run(pictures)[0], [packed]).precision.map50 > 0.99


@pytest.mark.slow
def test_vgg16_trains_exports_and_passes_parity(photos, tmp_path):
    network = trainer.new_network(Training("vgg16", pretrained=False), CPU)
    assert len(network.default_boxes) == 8732
    samples = open_samples([photos], ["train"], Recipe())
    packed = pack([samples.sample(0)])
    before = network.features.features[0].weight.clone()
    batch = batches.as_batch(packed)
    trainer.fit(network, lambda _: [batch], [packed], Schedule(2, checks=1), tmp_path)
    assert not torch.equal(before, network.features.features[0].weight)
    assert exporting.export_network(network, samples, tmp_path / "model")["fp32"] > 0.999


@pytest.mark.slow
def test_a_stopped_run_resumes_to_the_same_weights(photos, tmp_path):
    training = Training(steps=2, batch=2)

    def train(out, training=training, **options):
        return trainer.train_distortions([photos], out, training, "cpu", export=False, **options)

    def stop(figures):
        raise KeyboardInterrupt

    train(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "stopped", on_check=stop)
    with pytest.raises(OutputError, match="earlier run"):
        train(tmp_path / "stopped")
    with pytest.raises(OutputError, match="repeat these settings"):
        train(tmp_path / "stopped", replace(training, seed=1), resume=True)
    train(tmp_path / "stopped", resume=True)
    whole, resumed = (read_checkpoint(tmp_path / name)["weights"] for name in ("whole", "stopped"))
    torch.testing.assert_close(resumed, whole)


@pytest.mark.slow
def test_workers_make_the_same_batches(photos):
    samples = open_samples([photos], ["train"], trainer.TRAINING_RECIPE, augmented=True)
    here, there = (next(batches.streamed_batches(samples, 40, 0, CPU, n, 3)) for n in (0, 1))
    torch.testing.assert_close(here, there)
    assert here.labels[:, 0].unique().tolist() == [0, 1, 2, 3, 4]


def test_parity_sees_a_fault_in_the_few_boxes_that_matter():
    expected = np.zeros((1, 3000, 8), np.float32)
    expected[0, :10, 4] = 0.9
    wrong_kind = np.roll(expected, 1, 2)
    assert exporting.agreement([expected], [expected]) == 1
    assert exporting.agreement([expected], [wrong_kind]) < 0.2
