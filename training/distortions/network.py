"""SSD300 from torchvision's parts, on the published VGG16 or on a light backbone."""

from collections.abc import Sequence
from typing import Any, Final

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import vgg
from torchvision.models.detection.anchor_utils import DefaultBoxGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.ssd import SSDFeatureExtractorVGG, SSDHead
from torchvision.ops import Conv2dNormActivation, box_convert

from toolsight.stream.distortions.detector import INPUT_SIDE
from toolsight.stream.distortions.kinds import KINDS
from toolsight.stream.errors import ModelError, first_line
from toolsight.training.distortions.settings import Backbone

CLASSES: Final = 1 + len(KINDS)
"""Class 0 is the background."""
CENTRE_WEIGHT: Final = 10.0
SIZE_WEIGHT: Final = 5.0
NECK_WIDTH: Final = 96
TIMM_NAMES: Final[dict[Backbone, str]] = {
    "mobilenet": "mobilenetv3_small_100.lamb_in1k",
    "resnet18": "resnet18.a1_in1k",
    "vgg16": "vgg16.tv_in1k",
}


class Ssd(nn.Module):
    """[batch, 3, 300, 300] in 0..1 -> box offsets and class logits, map by map in turn."""

    default_boxes: Tensor
    """[n, centre x, centre y, width, height] in 0..1"""
    mean: Tensor
    gain: Tensor

    def __init__(self, backbone: Backbone, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = backbone
        self.outline: nn.Module | None = None
        """Names each cell's kind, in training only. It teaches far faster than boxes alone."""
        self.features: nn.Module
        if backbone == "vgg16":
            layers = vgg.make_layers(vgg.cfgs["D"])
            if pretrained:
                layers.load_state_dict(_timm_model(backbone, True).features.state_dict())
            self.features = SSDFeatureExtractorVGG(layers, highres=False)
            sides, widths = [38, 19, 10, 5, 3, 1], [512, 1024, 512, 256, 256, 256]
            boxes = DefaultBoxGenerator(
                [[2], [2, 3], [2, 3], [2, 3], [2], [2]],
                scales=[0.07, 0.15, 0.33, 0.51, 0.69, 0.87, 1.05],
                steps=[8, 16, 32, 64, 100, 300],
            )
        else:
            self.features = LightFeatures(backbone, pretrained)
            self.outline = nn.Sequential(nn.Conv2d(NECK_WIDTH, 4 * CLASSES, 1), nn.PixelShuffle(2))
            # Regions are large, so the finest map would cost much and find nothing.
            sides, widths = [19, 10, 5, 3], [NECK_WIDTH] * 4
            boxes = DefaultBoxGenerator([[2, 3]] * 4, scales=[0.17, 0.33, 0.53, 0.75, 0.95])
        self.head = SSDHead(widths, boxes.num_anchors_per_location(), CLASSES)
        picture = ImageList(torch.empty(1, 0, INPUT_SIDE, INPUT_SIDE), [(INPUT_SIDE, INPUT_SIDE)])
        (corners,) = boxes(picture, [torch.empty(0, side, side) for side in sides])
        for name, buffer in {
            "default_boxes": box_convert(corners / INPUT_SIDE, "xyxy", "cxcywh"),
            "mean": torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1),
            "gain": 1 / torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1),
        }.items():
            self.register_buffer(name, buffer, persistent=False)

    def feature_maps(self, pictures: Tensor) -> list[Tensor]:
        return list(self.features((pictures - self.mean) * self.gain).values())

    def predictions(self, feature_maps: Sequence[Tensor]) -> list[Tensor]:
        heads = self.head.regression_head, self.head.classification_head
        return [
            head.module_list[i](level) for i, level in enumerate(feature_maps) for head in heads
        ]

    def forward(self, pictures: Tensor) -> list[Tensor]:
        return self.predictions(self.feature_maps(pictures))


def per_default_box(predictions: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """[batch, n, 4] offsets and [batch, n, CLASSES] logits, without reading the batch size."""

    def rows(level: Tensor, columns: int) -> Tensor:
        _, channels, height, width = map(int, level.shape)
        return level.permute(0, 2, 3, 1).reshape(-1, channels * height * width // columns, columns)

    offsets = torch.cat([rows(level, 4) for level in predictions[::2]], 1)
    logits = torch.cat([rows(level, CLASSES) for level in predictions[1::2]], 1)
    return offsets.float(), logits.float()


class Decoder(nn.Module):
    """The network's maps -> [batch, n, x1 y1 x2 y2 in 0..1 + a probability per kind]."""

    default_boxes: Tensor

    def __init__(self, network: Ssd) -> None:
        super().__init__()
        self.register_buffer("default_boxes", network.default_boxes)

    def forward(self, *predictions: Tensor) -> Tensor:
        offsets, logits = per_default_box(predictions)
        centres, sizes = self.default_boxes[:, :2], self.default_boxes[:, 2:]
        centre = centres + offsets[..., :2] * (sizes / CENTRE_WEIGHT)
        half = (offsets[..., 2:] / SIZE_WEIGHT).clamp(max=4).exp() * (sizes / 2)
        return torch.cat([centre - half, centre + half, logits.softmax(2)[..., 1:]], 2)


def _conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Module:
    block: nn.Module = Conv2dNormActivation(inputs, outputs, kernel, stride)
    return block


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(_conv(width, width), _conv(width, width))

    def forward(self, features: Tensor) -> Tensor:
        return features.add(self.layers(features))


class Slim(nn.Module):
    """Plain convolutions. Next to MobileNet it spends far more on fine detail, where damage is."""

    widths: Final = (96, 128)

    def __init__(self) -> None:
        super().__init__()
        fine = _conv(3, 16, 2), _conv(16, 32, 2), _conv(32, 32), _conv(32, 64, 2), _conv(64, 64)
        self.to_16 = nn.Sequential(*fine, _conv(64, 96, 2), Residual(96))
        self.to_32 = nn.Sequential(_conv(96, 128, 2), Residual(128))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.to_16(pictures)
        return fine, self.to_32(fine)


class LightFeatures(nn.Module):
    """A backbone's maps at strides 16 and 32, then a pass down from the whole picture and back up.

    A region shows mostly at its edges, so a cell in its middle must hear from far away.
    """

    def __init__(self, backbone: Backbone, pretrained: bool) -> None:
        super().__init__()
        if backbone == "slim":
            self.backbone, widths = Slim(), Slim.widths
        else:
            self.backbone = _timm_model(
                backbone, pretrained, features_only=True, out_indices=(3, 4)
            )
            widths = self.backbone.feature_info.channels()
        width = NECK_WIDTH
        self.lateral = nn.ModuleList(_conv(inputs, width, kernel=1) for inputs in widths)
        self.context = nn.Sequential(_conv(width, width, 2), Residual(width))
        self.top_down = nn.ModuleList(_conv(width, width) for _ in range(2))
        self.shrink = nn.ModuleList(_conv(width, width, 2) for _ in range(3))
        self.bottom_up = nn.ModuleList(Residual(width) for _ in range(2))

    def forward(self, pictures: Tensor) -> dict[int, Tensor]:
        at_19, at_10 = (f(x) for f, x in zip(self.lateral, self.backbone(pictures), strict=True))
        at_5 = self.context(at_10)
        at_10 = self.top_down[0](at_10 + _doubled(at_5))
        at_19 = self.top_down[1](at_19 + _doubled(at_10)[..., :19, :19])
        at_10 = self.bottom_up[0](at_10 + self.shrink[0](at_19))
        at_5 = self.bottom_up[1](at_5 + self.shrink[1](at_10))
        return {19: at_19, 10: at_10, 5: at_5, 3: self.shrink[2](at_5)}


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0).to(features.dtype)


def _timm_model(backbone: Backbone, pretrained: bool, **options: object) -> Any:
    import timm

    try:
        return timm.create_model(TIMM_NAMES[backbone], pretrained=pretrained, **options)
    except (OSError, RuntimeError) as error:
        raise ModelError(
            f"the ImageNet weights timm/{TIMM_NAMES[backbone]} cannot be fetched from Hugging Face"
            f" ({first_line(error)}): go online, or pass --no-pretrained"
        ) from error
