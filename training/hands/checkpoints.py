"""Networks for the hand detector: built, saved and loaded."""

import copy
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

import safetensors
import safetensors.torch
import yaml
from PIL import Image
from torch import nn

from toolsight.stream.errors import ModelError, SettingsError, first_line
from toolsight.stream.models.folder import METADATA_KEY
from toolsight.stream.text.writing import replacing
from toolsight.telemetry import quiet_ultralytics
from toolsight.training.hands.recipe import DEFAULT_SIZE_WH

with quiet_ultralytics():
    from ultralytics.nn.modules import Conv, Detect
    from ultralytics.nn.tasks import DetectionModel, load_checkpoint, yaml_model_load
    from ultralytics.utils import patches
    from ultralytics.utils.torch_utils import initialize_weights

FORMAT_VERSION: Final = 1
STARTING: Final = Path(__file__).parent / "starting"
BUNDLED_WEIGHTS: Final = STARTING / "yolov5n-slim.safetensors"
WEIGHTS_NAME: Final = "weights.safetensors"
SIZES: Final = ("slim", "n", "s", "m", "l", "x")
ACTIVATIONS: Final = {"torch.nn.ReLU()": nn.ReLU, "torch.nn.SiLU()": nn.SiLU}
LAYERS: Final = frozenset({"Conv", "C3", "SPPF", "Concat", "nn.Upsample", "Detect"})

# Ultralytics wraps this on import, and answers any damaged picture by asking for a HEIF plugin.
Image.open = getattr(patches, "_image_open", Image.open)


def build_network(
    layout: str | dict[str, Any],
    names: Sequence[str],
    input_wh: tuple[int, int] = DEFAULT_SIZE_WH,
) -> Any:
    """An untrained `DetectionModel` of one of `SIZES`, with `.names` and `.input_wh`."""
    if isinstance(layout, dict):
        if unknown := {layer[2] for layer in layout["backbone"] + layout["head"]} - LAYERS:
            raise ModelError(f"the checkpoint has layers that YOLOv5 has not: {sorted(unknown)}")
        config = copy.deepcopy(layout)
    elif layout == "slim":
        config = yaml.safe_load((STARTING / "yolov5n-slim.yaml").read_text())
    elif layout in SIZES:
        config = yaml_model_load(f"yolov5{layout}.yaml")
    else:
        raise SettingsError(f"unknown network {layout!r}: choose from {', '.join(SIZES)}")
    # Ultralytics evaluates this text, and keeps the result for every network built later.
    activation = config.pop("activation", "torch.nn.SiLU()")
    usual, Conv.default_act = Conv.default_act, ACTIVATIONS[activation]()
    try:
        network = DetectionModel(config | {"nc": len(names)}, verbose=False)
        if "head_widths" in config:
            _resize_head(network.model[-1], *config["head_widths"])
    finally:
        Conv.default_act = usual
    network.yaml["activation"] = activation
    network.names, network.input_wh = dict(enumerate(names)), input_wh
    return network


def _resize_head(head: Any, box_width: int, class_width: int) -> None:
    """Ultralytics sizes its head for 80 classes, which is a third of the slim network's work."""
    for branches, width in ((head.cv2, box_width), (head.cv3, class_width)):
        for level, (first, _, last) in enumerate(branches):
            branches[level] = nn.Sequential(
                Conv(first.conv.in_channels, width, 3),
                Conv(width, width, 3),
                nn.Conv2d(width, last.out_channels, 1),
            )
    initialize_weights(head)
    head.bias_init()


def save_network(network: Any, path: Path) -> None:
    """Weights in FP16, with all that is needed to build the network again. Holds no code."""
    description = {
        "format_version": FORMAT_VERSION,
        "layout": network.yaml,
        "names": list(network.names.values()),
        "input_wh": network.input_wh,
    }
    weights = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    with replacing(path) as scratch:
        scratch.write_bytes(
            safetensors.torch.save(weights, {METADATA_KEY: json.dumps(description)})
        )


def weights_file(path: Path) -> Path:
    return path / WEIGHTS_NAME if path.is_dir() else path


def load_network(path: Path | None = None) -> Any:
    """A run, its `.safetensors`, an Ultralytics `.pt`, or None for the bundled weights."""
    path = weights_file(path) if path else BUNDLED_WEIGHTS
    if not path.is_file():
        raise ModelError(f"{path}: no such checkpoint")
    try:
        network = _load_pickled(path) if path.suffix.lower() == ".pt" else _load_own(path)
    except ModelError:
        raise
    except Exception as error:  # A damaged file fails anywhere in torch or Ultralytics.
        raise ModelError(
            f"{path} is not a hand detector's checkpoint: {first_line(error)}"
        ) from error
    return network.float().eval()


def _load_own(path: Path) -> Any:
    with safetensors.safe_open(path, "pt") as file:
        description = json.loads((file.metadata() or {})[METADATA_KEY])
    if description["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{path} was saved by a newer toolsight: upgrade to use it")
    names, input_wh = description["names"], tuple(description["input_wh"])
    network = build_network(description["layout"], names, input_wh)
    network.load_state_dict(safetensors.torch.load_file(path))
    return network


def _load_pickled(path: Path) -> Any:
    if b"models.yolo" in path.read_bytes():
        raise ModelError(
            f"{path} comes from the classic YOLOv5 repository: export it there with "
            "`python export.py --include onnx`, and pass the ONNX file to --model"
        )
    network, checkpoint = load_checkpoint(str(path.resolve()))
    head = network.model[-1]
    if type(head) is not Detect or head.reg_max == 1:
        raise ModelError(
            f"{path} is no YOLOv5: export it with Ultralytics, and pass that to --model"
        )
    size = checkpoint.get("train_args", {}).get("imgsz", DEFAULT_SIZE_WH[0])
    width = -(-(size if isinstance(size, int) else max(size)) // 32) * 32
    network.input_wh = width, -(-width * 3 // 128) * 32
    return network
