import numpy as np
import pytest
import torch

from toolsight.export.general import Decoded
from toolsight.stream.errors import ModelError, SettingsError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.models.folder import GENERAL_NAME, bundled_folder
from toolsight.stream.runtimes.choice import load_head
from toolsight.training.general import fitting
from toolsight.training.general.head import GeneralHead, as_outputs, to_cells
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.dataset_writer import class_names
from toolsight.training.hands.losses import BINS, Truth, detection_loss
from toolsight.training.hands.recipe import Recipe
from toolsight.training.hands.run import train_hands, train_network
from toolsight.training.hands.training_data import TrainingData


def features(rows=9, columns=14):
    return 3 * torch.randn(1, 768, rows, columns, generator=torch.Generator().manual_seed(0))


@torch.no_grad()
@pytest.mark.parametrize("grid", [(9, 14), (21, 6)])
def test_training_starts_from_the_bundled_head_and_its_boxes_are_those_of_the_loss(grid):
    head, seen = GeneralHead.load(), features(*grid)
    shipped = load_head(bundled_folder("hands") / GENERAL_NAME).run(seen.numpy())
    for expected, actual in zip(Decoded(head, BINS)(seen), shipped, strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-3)
    in_pixels = as_outputs(head(seen)).boxes()
    size = 16 * np.tile(to_cells(seen).shape[:1:-1], 2)
    np.testing.assert_allclose(shipped[0] * size, in_pixels, atol=0.2)


@torch.no_grad()
def test_a_head_for_other_tools_keeps_what_it_knows():
    head = GeneralHead.load()
    other = head.with_classes(ClassList(class_names(["clamp", "forceps"])))
    (boxes, scores), (same_boxes, new) = (Decoded(h, BINS)(features()) for h in (head, other))
    assert torch.allclose(boxes, same_boxes, atol=1e-5)
    assert torch.allclose(scores[..., 4:6], new[..., 2:], atol=1e-6)


def test_a_label_without_a_tool_leaves_the_choice_of_tool_alone():
    maps = [torch.zeros(1, 4 * BINS + 3, side, side) for side in (8, 4)]
    outputs = as_outputs(maps)
    logits = (outputs.logits + torch.tensor([-9.0, -7.0, -7.0])).requires_grad_()
    possible = torch.tensor([[[True, True, False]]])
    truth = Truth(torch.tensor([[0]]), torch.tensor([[[0.0, 0, 128, 128]]]), possible)
    detection_loss(outputs._replace(logits=logits), truth, torch.ones(1)).backward()
    first, second, excluded = logits.grad.sum((0, 1))
    assert second / first == pytest.approx(np.exp(2), rel=0.01)
    assert second < 0 < excluded


@pytest.mark.slow
def test_a_stopped_run_goes_on_and_gives_a_model_that_runs(scenery, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "SCENES_PER_FILE", 2)
    recipe, out = (
        Recipe(**scenery, network="general", scenes=6, batch=3, epochs=1),
        tmp_path / "run",
    )

    def stop(done, _):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_hands(recipe, out, device="cpu", progress=stop)
    assert [file.name for file in (out / "features").iterdir()] == ["00000.pt"]
    model = train_hands(recipe, out, device="cpu", resume=True)
    assert model.agreement["fp32"] > 0.999
    assert not (out / "features").exists()
    before, after = (GeneralHead.load(*path).members[1].merge.conv.weight for path in ([], [out]))
    assert 0 < (before - after).abs().max() < 0.05
    observation = HandDetector(out, "cpu").observe_picture(np.zeros((90, 160, 3), np.uint8))
    assert observation.network == "general"


@pytest.mark.slow
def test_a_fast_network_trains_on_scenes_with_the_general_one_as_teacher(scenery, tmp_path):
    taught = {"teacher": "general", "unlabelled": scenery["backgrounds"], "scenes": 4}
    recipe = Recipe(**scenery, **taught, size_wh=(96, 64), batch=4, epochs=4)
    _, history = train_network(recipe, TrainingData(recipe), tmp_path / "run", "cpu", threads=1)
    assert history[-1]["train_loss"] > 0


def test_wrong_settings_and_files_are_refused(scenery, tmp_path):
    with pytest.raises(SettingsError, match="need --backgrounds"):
        Recipe(scenery["data"], network="general")
    with pytest.raises(SettingsError, match="takes no --size"):
        Recipe(**scenery, network="general", size_wh=(64, 64))
    with pytest.raises(ModelError, match="holds no general network"):
        GeneralHead.load(tmp_path)
