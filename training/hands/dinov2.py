"""The teacher: DINOv2-small under a YOLO head. Too slow to deploy, but it generalises better."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from timm.layers.pos_embed import resample_abs_pos_embed
from timm.models import create_model
from torch import Tensor, nn
from torch.nn import functional

from toolsight.stream.errors import ModelError, first_line
from toolsight.stream.text.writing import replacing
from toolsight.telemetry import quiet_ultralytics

with quiet_ultralytics():
    from ultralytics.nn.modules import Conv, Detect

FORMAT_VERSION: Final = 1
METADATA_KEY: Final = "toolsight_teacher"
PATCH: Final = 14
PATCHES_PER_CELL: Final = 1.5
"""Along each side of a stride-16 cell: a 384x288 picture is enlarged to 504x378."""
NECK_CHANNELS: Final = 256
TIMM_NAMES: Final = {
    r"^embeddings\.patch_embeddings\.projection": "patch_embed.proj",
    r"^embeddings\.position_embeddings": "pos_embed",
    r"^embeddings\.": "",
    r"^encoder\.layer": "blocks",
    r"^layernorm": "norm",
    r"attention\.output\.dense": "attn.proj",
    r"attention\.attention": "attn",
    r"layer_scale(\d)\.lambda1": r"ls\1.gamma",
}


class Dinov2Detector(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, class_names: Sequence[str], size_wh: tuple[int, int]) -> None:
        super().__init__()
        self.names, self.input_wh = dict(enumerate(class_names)), size_wh
        self.cells = (size_wh[1] // 16, size_wh[0] // 16)
        self.patches = [round(cells * PATCHES_PER_CELL) for cells in self.cells]
        self.enlarged = tuple(PATCH * patches for patches in self.patches)
        self.backbone: Any = create_model("vit_small_patch14_dinov2", img_size=self.enlarged)
        self.neck = Conv(self.backbone.embed_dim, NECK_CHANNELS, 3, act=nn.SiLU())
        self.coarser = Conv(NECK_CHANNELS, NECK_CHANNELS, 3, 2, act=nn.SiLU())
        self.head = _plain_head(len(class_names))
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1))
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1))

    def forward(self, pictures: Tensor) -> Any:
        pictures = functional.interpolate(pictures, self.enlarged, mode="bilinear")
        tokens = self.backbone.forward_features((pictures - self.mean) / self.deviation)[:, 1:]
        grid = functional.adaptive_avg_pool2d(tokens.mT.unflatten(2, self.patches), self.cells)
        fine = self.neck(grid)
        return self.head.forward_head([fine, self.coarser(fine)], **self.head.one2many)

    def save(self, file: Path) -> None:
        names = list(self.names.values())
        about = {"format_version": FORMAT_VERSION, "names": names, "input_wh": self.input_wh}
        weights = {name: value.cpu().contiguous() for name, value in self.state_dict().items()}
        with replacing(file) as scratch:
            save_file(weights, scratch, {METADATA_KEY: json.dumps(about)})

    @classmethod
    def load(cls, file: Path) -> "Dinov2Detector | None":
        """None for a file that holds anything else."""
        try:
            with safe_open(file, "pt") as stored:
                about = json.loads((stored.metadata() or {})[METADATA_KEY])
        except (OSError, SafetensorError, KeyError):
            return None
        if about["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{file} was written by a newer toolsight: upgrade to use it")
        teacher = cls(about["names"], tuple(about["input_wh"]))
        teacher.load_state_dict(load_file(file))
        return teacher


def load_backbone(vit: Any, download: Path) -> None:
    """From facebook/dinov2-small as Hugging Face stores it."""
    file = download / "model.safetensors" if download.is_dir() else download
    try:
        weights = {_timm_name(name): value for name, value in load_file(file).items()}
        del weights["mask_token"]
        for name in [name for name in weights if ".query." in name]:
            parts = [weights.pop(name.replace("query", p)) for p in ("query", "key", "value")]
            weights[name.replace("query", "qkv")] = torch.cat(parts)
        weights["pos_embed"] = resample_abs_pos_embed(
            weights["pos_embed"], list(vit.patch_embed.grid_size), antialias=False
        )
        vit.load_state_dict(weights)
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise ModelError(f"{file} is not facebook/dinov2-small: {first_line(error)}") from error


class _PlainDetect(Detect):  # type: ignore[misc]
    # Ultralytics sets this on its own class whenever it builds a network.
    legacy = True


def _plain_head(class_count: int) -> Any:
    head = _PlainDetect(class_count, ch=(NECK_CHANNELS, NECK_CHANNELS))
    head.stride = torch.tensor([16.0, 32.0])
    head.bias_init()
    for module in head.modules():
        if isinstance(module, Conv):
            module.act = nn.SiLU()  # The default is global too, and the slim network changes it.
    return head


def _timm_name(name: str) -> str:
    for pattern, replacement in TIMM_NAMES.items():
        name = re.sub(pattern, replacement, name)
    return name
