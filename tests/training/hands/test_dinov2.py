from pathlib import Path

import pytest
import torch

from tests.needs import require
from toolsight.stream.errors import ModelError
from toolsight.training.hands.dinov2 import Dinov2Detector, load_backbone
from toolsight.training.hands.networks import load_trained
from toolsight.training.hands.recipe import Recipe
from toolsight.training.hands.run import train_hands, train_network
from toolsight.training.hands.training_data import TrainingData
from toolsight.training.loop import read_checkpoint


@pytest.fixture(scope="module")
def download():
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download("facebook/dinov2-small", "model.safetensors")).parent
    except Exception as error:
        return require(False, f"facebook/dinov2-small from Hugging Face ({error})")


def test_the_backbone_answers_as_it_does_in_transformers(download):
    teacher = Dinov2Detector(["Left_Empty"], (96, 64)).eval()
    load_backbone(teacher.backbone, download)
    waves = torch.arange(3 * 84 * 126.0).mul(0.01).sin().view(1, 3, 84, 126)
    expected = [-1.3846, 1.4584, 2.0661, -0.5488]  # Dinov2Model(waves).last_hidden_state[0, 0, :4]
    found = teacher.backbone.forward_features(waves)[0, 0, :4].tolist()
    assert found == pytest.approx(expected, abs=1e-3)


def test_a_teacher_is_trained_and_then_teaches(download, make_data_set, tmp_path):
    data = make_data_set()
    brief = {"data": (data,), "size_wh": (96, 64), "batch": 4, "epochs": 1}
    recipe = Recipe(network="dinov2", start=str(download), **brief)
    teacher = train_hands(recipe, tmp_path / "teacher", device="cpu", threads=1)
    assert teacher.agreement == {}
    assert isinstance(load_trained(str(teacher.folder)), Dinov2Detector)

    recipe = Recipe(start="nothing", teacher=str(teacher.folder), unlabelled=(data,), **brief)
    train_network(recipe, TrainingData(recipe), tmp_path / "student", "cpu", threads=1)
    moments = read_checkpoint(tmp_path / "student")["optimizers"][1]["state"].values()
    # The projection onto the teacher's features learns from nothing but the teacher.
    assert any(m["exp_avg"].any() for m in moments if m["exp_avg"].shape == (256, 128, 1, 1))


def test_a_folder_without_the_backbone_is_named(tmp_path):
    with pytest.raises(ModelError, match="is not facebook/dinov2-small"):
        load_backbone(Dinov2Detector(["Left_Empty"], (64, 64)).backbone, tmp_path)
