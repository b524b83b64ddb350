"""Fresh training pictures for the default network, drawn in batches on the training device.

Half are the published task. The others hold rings of any width and discs, sharp or blurred, among
textures and shapes that are not circles.
"""

import math
from typing import Final

import torch
from torch import Tensor
from torch.nn import functional

from toolsight.stream.circles.outline import MAX_DEVIATIONS, SIZE_MULTIPLE, standardized
from toolsight.training.circles.generator import thin_outline

SIZES: Final = ((100, 100), (128, 128), (100, 100), (45, 80), (100, 100), (123, 64), (90, 160))
PUBLISHED_SHARE: Final = 0.5
EMPTY_SHARE: Final = 0.12
MIN_SIGNIFICANCE: Final = 5.5
"""Noise is capped to leave this much: a circle that nothing could find teaches nothing."""
THIN_HALF_WIDTH: Final = 0.45
THIN_SOFTNESS: Final = 0.4
"""With `THIN_HALF_WIDTH`, the profile that is nearest to the published outline."""
TEXTURE_GRAINS_PX: Final = (2, 5, 12, 30, 100)


def draw_scenes(
    count: int, size: tuple[int, int], random: torch.Generator
) -> tuple[Tensor, Tensor]:
    """The network's input, and the truth that `outline_loss` takes."""
    published = round(count * PUBLISHED_SHARE)
    parts = (
        _Painter(published, size, random).plain(),
        _Painter(count - published, size, random).varied(),
    )
    pictures, truth = (torch.cat(part) for part in zip(*parts, strict=True))
    padding = (0, -size[1] % SIZE_MULTIPLE, 0, -size[0] % SIZE_MULTIPLE)
    return functional.pad(pictures, padding)[:, None], truth


class _Painter:
    """Each random choice is [count, 1, 1], so that it spreads over its picture."""

    def __init__(self, count: int, size: tuple[int, int], random: torch.Generator) -> None:
        self.count, self.size, self.random = count, size, random
        self.rows = torch.arange(size[0], device=random.device).float()[:, None]
        self.cols = torch.arange(size[1], device=random.device).float()

    def plain(self) -> tuple[Tensor, Tensor]:
        row, col = (self._between(0, length).floor() for length in self.size)
        radius = self._spread(7, 0.6 * max(self.size)).floor()
        present = 1 - self._chance(EMPTY_SHARE)
        ring = thin_outline(self.rows - row, self.cols - col, radius)
        noise = self._noise(ring, self._between(0.25, 0.7) * (1 + self._chance(0.2)))
        one = torch.ones_like(row)
        truth = row, col, radius, present, 0 * one, THIN_HALF_WIDTH * one, THIN_SOFTNESS * one
        return standardized(ring * present * self._sign(0.8) + noise), torch.cat(truth, 1)[..., 0]

    def varied(self) -> tuple[Tensor, Tensor]:
        # Circles that were placed by a person, or by a lens, are often near the middle.
        scope = self._chance(0.22)
        stray = 0.55 - 0.45 * self._chance(0.2).maximum(scope)
        row, col = (length * (0.5 + stray * self._between(-1, 1)) for length in self.size)
        radius = (
            self._spread(3.5, 0.7 * max(self.size))
            .lerp(self._between(10, 0.6 * max(self.size)), self._chance(0.4))
            .lerp(self._between(0.25, 0.62) * max(self.size), scope)
        )
        present, filled = 1 - self._chance(2 * EMPTY_SHARE), self._chance(0.35).maximum(scope)
        half_width = self._spread(0.3, 12).minimum(0.4 * radius)
        softness = (
            self._spread(0.15, 5)
            .minimum(0.25 * radius)
            .lerp(self._between(0.2, 0.6), self._chance(0.4))
        )
        distance = torch.hypot(self.rows - row, self.cols - col) - radius
        figure = _profile(distance, filled, half_width, softness)
        uneven = (self._texture() * self._between(0, 0.9) * self._chance(0.35)).exp().clamp(max=3)
        clutter = self._texture() * self._spread(0.02, 0.4) * self._chance(0.5)
        patches = (self._texture(smooth=True) * self._spread(2, 30) + self._between(-6, 6)).tanh()
        clutter += patches * self._spread(0.05, 0.5) * self._chance(0.3)
        clutter += self._other_shape() + self._other_shape()
        picture = figure * uneven * present + clutter * self._chance(0.75)
        level = self._spread(0.003, 1.5).lerp(self._between(0.05, 0.7), self._chance(0.4))
        # Through a scope: a scene in a black surround, often far brighter than its own border.
        glare = patches * self._between(0, 0.8) + self._texture(smooth=True) * self._between(0, 0.7)
        glare -= (distance / radius + 1).square() * self._between(0, 1.5) * present - 0.4
        scene = (glare + clutter).exp().clamp(0.2, 6) * (1 - present * (1 - figure))
        bar = self._spread(0.3, 12) * self._chance(0.4)
        scene *= (self.rows.minimum(self.size[0] - 1 - self.rows) + 1 - bar).clamp(0, 1)
        picture = picture.lerp(scene, scope)
        level = level.lerp(self._spread(0.003, 0.1), scope)
        picture += self._noise(figure - figure.mean((1, 2), keepdim=True), level)
        truth = row, col, radius, present, filled, half_width, softness.clamp(min=THIN_SOFTNESS)
        # A part of a larger picture has any contrast: the whole picture sets the scale.
        gain = self._spread(0.3, 8) ** self._chance(0.35) * self._sign(0.5).maximum(2 * scope - 1)
        picture = standardized(picture)
        picture -= picture[:, :1, :1].clamp(-1, 1) * self._chance(0.3)
        return (picture * gain).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS), torch.cat(truth, 1)[..., 0]

    def _other_shape(self) -> Tensor:
        """A polygon of 3 to 6 sides or an ellipse, at times so long that it is a line or a bar."""
        down, across = (
            self.rows - self._between(0, self.size[0]),
            self.cols - self._between(0, self.size[1]),
        )
        turn = self._between(0, 2 * math.pi) * self._chance(0.7)
        ellipse = self._chance(0.2)
        stretch = self._spread(1, 2).lerp(self._spread(1, 40), self._chance(0.4)) + 0.5 * ellipse
        long = (down * turn.cos() + across * turn.sin()) / stretch
        short = across * turn.cos() - down * turn.sin()
        sector = 2 * math.pi / self._between(3, 7).floor().lerp(4 + 0 * turn, self._chance(0.5))
        facing = ((torch.atan2(short, long) + sector / 2) % sector - sector / 2).cos()
        distance = torch.hypot(long, short) * facing.lerp(1 + 0 * turn, ellipse) - self._spread(
            3, 60
        )
        shape = _profile(distance, self._chance(0.5), self._spread(0.3, 4), self._spread(0.2, 1.5))
        return shape * self._spread(0.2, 1.5) * self._sign(0.5) * self._chance(0.4)

    def _texture(self, smooth: bool = False) -> Tensor:
        """Noise of several grains, in random proportions, with a deviation near 1."""
        grains = TEXTURE_GRAINS_PX[1:] if smooth else TEXTURE_GRAINS_PX
        layers, power = [], []
        for grain in grains:
            weight = self._between(0, 1) ** 2 * grain ** (0.8 if smooth else 0.4)
            knots = self._normal(*(length // grain + 2 for length in self.size)) * weight
            layers.append(functional.interpolate(knots[None], self.size, mode="bilinear")[0])
            power.append(weight**2)
        return torch.stack(layers).sum(0) * 1.4 / (torch.stack(power).sum(0) + 1e-9).sqrt()

    def _noise(self, signal: Tensor, level: Tensor) -> Tensor:
        most = signal.square().sum((1, 2), keepdim=True).sqrt() / MIN_SIGNIFICANCE
        gaussian = self._normal(*self.size)
        uniform = (gaussian / math.sqrt(2)).erf() * math.sqrt(3)
        return gaussian.lerp(uniform, self._chance(0.25)) * level.minimum(most + 1e-3)

    def _normal(self, *size: int) -> Tensor:
        return torch.randn(self.count, *size, generator=self.random, device=self.random.device)

    def _between(self, low: float, high: float) -> Tensor:
        empty = torch.empty(self.count, 1, 1, device=self.random.device)
        return empty.uniform_(low, high, generator=self.random)

    def _spread(self, low: float, high: float) -> Tensor:
        """Evenly on a logarithmic scale."""
        return self._between(math.log(low), math.log(high)).exp()

    def _chance(self, share: float) -> Tensor:
        return (self._between(0, 1) < share).float()

    def _sign(self, positive_share: float) -> Tensor:
        return 2 * self._chance(positive_share) - 1


def _profile(distance: Tensor, filled: Tensor, half_width: Tensor, softness: Tensor) -> Tensor:
    """A ring or a filled shape of peak 1, from each pixel's distance to the outline."""
    ring = ((distance + half_width) / softness).tanh() - ((distance - half_width) / softness).tanh()
    solid = (1 - (distance / softness).tanh()) / 2
    return (ring / (2 * (half_width / softness).tanh())).lerp(solid, filled)
