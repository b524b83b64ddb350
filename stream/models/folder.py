"""A model is a folder of ONNX files, each of which describes itself.

There is one for each precision, and for hands there may be the head of a general network.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Final, Literal

from toolsight.stream.errors import ModelError

Task = Literal["hands", "circles", "distortions"]
Precision = Literal["fp32", "fp16", "int8"]

FORMAT_VERSION: Final = 1
METADATA_KEY: Final = "toolsight"
CARD_NAME: Final = "MODEL_CARD.md"
GENERAL_NAME: Final = "general.onnx"
BATCH_AXIS: Final = "batch"
FASTEST_FIRST: Final[dict[str, tuple[Precision, ...]]] = {
    "cuda": ("fp16", "fp32", "int8"),
    "cpu": ("int8", "fp32", "fp16"),
}


@dataclass(frozen=True)
class ModelInfo:
    task: Task
    classes: tuple[str, ...]
    input_wh: tuple[int, int] | None
    """None for a network that takes any size."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What else the task's detector needs, such as a threshold."""
    format_version: int = FORMAT_VERSION

    def to_metadata(self) -> dict[str, str]:
        return {METADATA_KEY: json.dumps(asdict(self))}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str]) -> "ModelInfo | None":
        """None for a file that toolsight did not export."""
        if METADATA_KEY not in metadata:
            return None
        try:
            stored = json.loads(metadata[METADATA_KEY])
            if stored["format_version"] > FORMAT_VERSION:
                raise ModelError("this model was exported by a newer toolsight: upgrade to use it")
            size = stored["input_wh"]
            return cls(
                stored["task"], tuple(stored["classes"]), size and tuple(size), stored["settings"]
            )
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"the model's description is damaged: {error!r}") from error


def bundled_folder(task: Task) -> Path:
    return Path(__file__).parent / "bundled" / task


def backbone_file() -> Path:
    """Under every model's general network."""
    return Path(__file__).parent / "bundled" / "backbone" / "int8.onnx"


def precision_file(folder: Path, precision: Precision) -> Path:
    return folder / f"{precision}.onnx"


def has_fast_network(folder: Path) -> bool:
    return any(precision_file(folder, precision).is_file() for precision in FASTEST_FIRST["cpu"])


def choose_file(model: Path, hardware: Literal["cuda", "cpu"]) -> Path:
    """The file itself, or the folder's fastest precision for this hardware."""
    if not model.exists():
        raise ModelError(f"{model}: no such model")
    if model.is_dir():
        for precision in FASTEST_FIRST[hardware]:
            if (file := precision_file(model, precision)).is_file():
                return file
        raise ModelError(f"{model} is not a model folder: it holds no fp32.onnx")
    if model.suffix.lower() in {".pt", ".pth", ".safetensors"}:
        raise ModelError(
            f"{model} is a checkpoint: convert it with `toolsight export`, or, if it comes from "
            "the classic YOLOv5 repository, with its `python export.py --include onnx`"
        )
    return model
