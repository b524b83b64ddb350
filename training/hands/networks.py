"""The student that a run starts with, and its teacher."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from toolsight.stream.errors import ModelError, SettingsError
from toolsight.training.hands.checkpoints import (
    build_network,
    load_network,
    save_network,
    weights_file,
)
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.objective import Teacher
from toolsight.training.hands.recipe import BUNDLED, DEFAULT_SIZE_WH, NOTHING, Recipe
from toolsight.training.hands.weight_transfer import inherit


def load_trained(source: str) -> Any:
    """`bundled`, a run's folder or a checkpoint; a YOLO network or a DINOv2 teacher."""
    if source == BUNDLED:
        return load_network()
    file = weights_file(Path(source))
    try:
        return load_network(file)
    except ModelError:
        from toolsight.training.hands.dinov2 import Dinov2Detector

        if (teacher := Dinov2Detector.load(file)) is None:
            raise
        return teacher.eval()


def save_trained(network: Any, file: Path) -> None:
    if is_yolo(network):
        save_network(network, file)
    else:
        network.save(file)


def is_yolo(network: nn.Module) -> bool:
    return hasattr(network, "yaml")


def build_student(recipe: Recipe, classes: ClassList) -> Any:
    size_wh = recipe.size_wh or DEFAULT_SIZE_WH
    if recipe.network == "dinov2":
        from toolsight.training.hands.dinov2 import Dinov2Detector, load_backbone

        detector = Dinov2Detector(classes.names, size_wh)
        if recipe.origin != NOTHING:
            load_backbone(detector.backbone, Path(recipe.origin))
        _expect_small_boxes(detector.head)
        return detector
    if recipe.origin == NOTHING:
        student = build_network(recipe.network or "slim", classes.names, size_wh)
        _expect_small_boxes(student.model[-1])
        return student
    trained = load_trained(recipe.origin)
    if not is_yolo(trained):
        raise SettingsError(f"{recipe.origin} is a DINOv2 teacher: pass it as --teacher")
    size_wh = recipe.size_wh or trained.input_wh
    student = build_network(recipe.network or trained.yaml, classes.names, size_wh)
    if _body_shapes(student) != _body_shapes(trained):
        raise SettingsError(
            f"{recipe.origin} is not a network of size {recipe.network}: leave out --network, or "
            "pass --start nothing"
        )
    inherit(student, trained, classes)
    return student


def load_teacher(source: str, classes: ClassList, device: torch.device) -> Teacher:
    network = load_trained(source)
    numbers = classes.numbers_in(list(network.names.values()))
    if unknown := [name for name, n in zip(classes.names, numbers, strict=True) if n is None]:
        raise ModelError(
            f"the teacher {source} does not know {unknown[0]}: train a teacher on these tools first"
        )
    network = network.requires_grad_(False).to(device, memory_format=torch.channels_last)
    return Teacher(network, *torch.tensor([numbers, classes.mirrored], device=device))


def _expect_small_boxes(head: Any) -> None:
    """A new head guesses boxes 15 cells wide. They overlap a hand so little that the loss, which
    is weighted by overlap, all but vanishes. This makes them about four cells wide."""
    for branch in head.cv2:
        branch[-1].bias.data -= 0.4 * torch.arange(head.reg_max).repeat(4)


def _body_shapes(network: Any) -> list[torch.Size]:
    return [weight.shape for weight in network.model[:-1].parameters()]
