"""Makes many scenes of few pictures, with the harmless flaws that real cameras and video have.

A model that never saw these takes a defocused background, a glint or a black border for damage.
"""

from collections.abc import Sequence
from typing import Final

import cv2
import numpy as np
from numpy.random import Generator

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.training.distortions.generator import quadrilateral
from toolsight.training.distortions.sources import Sources

GREY_WEIGHTS: Final = np.array([0.299, 0.587, 0.114])


def random_scene(sources: Sources, random: Generator) -> Pixels:
    width = random.uniform(320, 540) if random.random() < 0.88 else random.uniform(540, 800)
    size = int(width), int(width * random.uniform(0.56, 1.15 if width < 540 else 0.8))
    scene = _view(sources, size, random)
    if random.random() < 0.35:
        _paste_object(scene, sources, random)
    for chance, flaw in (
        (0.3, _sharpened),
        (0.2, _out_of_focus),
        (0.12, _uneven_light),
        (0.08, _glints),
        (0.15, _grain),
        (0.07, _round_border),
        (0.12, _bars),
        (0.08, _caption),
    ):
        if random.random() < chance:
            scene = flaw(scene, random)
    return np.asarray(scene, np.uint8)


def transmitted(pixels: Pixels, random: Generator) -> Pixels:
    """Damage is often scaled and compressed along with the picture."""
    if random.random() < 0.3:
        pixels = np.asarray(cv2.GaussianBlur(pixels, (3, 3), random.uniform(0.5, 1)), np.uint8)
    if random.random() < 0.6:
        return pixels
    options = cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 96))
    return np.asarray(cv2.imdecode(cv2.imencode(".jpg", pixels, options)[1], cv2.IMREAD_COLOR))


def _view(sources: Sources, size: tuple[int, int], random: Generator) -> Array:
    _, picture = sources.pick(int(random.integers(len(sources.files))))
    whole = np.array(picture.shape[1::-1])
    seen = whole * random.uniform(0.55 if random.random() < 0.6 else 0.95, 1, 2)
    if random.random() < 0.3:
        centre = tuple((whole / 2).tolist())
        turn = cv2.getRotationMatrix2D(centre, random.uniform(-45, 45), 1)
        border = cv2.BORDER_CONSTANT if random.random() < 0.15 else cv2.BORDER_REFLECT
        picture = np.asarray(cv2.warpAffine(picture, turn, whole.tolist(), borderMode=border))
    x, y = (random.random(2) * (whole - seen)).astype(int)
    method = cv2.INTER_NEAREST if random.random() < 0.3 else cv2.INTER_LINEAR
    part = _part(picture, (x, y, *seen.astype(int)))
    return _recoloured(cv2.resize(part, size, interpolation=method), random)


def _paste_object(scene: Array, sources: Sources, random: Generator) -> None:
    """Boards, papers and screens are quadrilaterals too, but the scene does not show through."""
    height, width = scene.shape[:2]
    inside, shape = np.zeros((height, width), np.uint8), random.random()
    if shape < 0.25:
        _part(inside, _rectangle(scene, random))[:] = 1
    elif shape < 0.8:
        cv2.fillConvexPoly(inside, np.array(quadrilateral(width, height, random)), 1)
    else:
        inside = (_clouds(scene, random) > 0.5).view(np.uint8)
    _, _, width, height = box = cv2.boundingRect(inside)
    if width and height:
        other = _view(sources, (width, height), random)
        if random.random() < 0.5:
            # A plain one in nearly its background's colour is the easiest to take for an offset.
            colour = np.array(cv2.mean(_part(scene, box))[:3]) + random.normal(0, 12, 3)
            colour += random.uniform(30, 130) * random.choice([1, 1, -1])
            contrast = random.uniform(0.05, 0.7)
            shift = colour - contrast * np.array(cv2.mean(other)[:3])
            other = cv2.transform(other, np.c_[contrast * np.eye(3), shift])
        cv2.copyTo(other, _part(inside, box), _part(scene, box))


def _recoloured(scene: Array, random: Generator) -> Array:
    if random.random() < 0.2:
        return scene
    saturation = 0 if random.random() < 0.06 else random.uniform(0.7, 1.5)
    matrix = saturation * np.eye(3) + (1 - saturation) * GREY_WEIGHTS
    if random.random() < 0.3:
        matrix = cv2.Rodrigues(np.full(3, random.uniform(-np.pi, np.pi) / 3**0.5))[0] @ matrix
    cast = random.uniform(0.88, 1.12, (3, 1)) if saturation and random.random() < 0.3 else 1
    scene = cv2.transform(scene, matrix * cast * random.uniform(0.75, 1.25))
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(random.uniform(-0.4, 0.4))
    return cv2.LUT(scene, curve.round().astype(np.uint8))


def _rectangle(scene: Array, random: Generator) -> tuple[int, int, int, int]:
    """x, y, width, height; it often touches an edge."""
    whole = np.array(scene.shape[1::-1])
    width, height = size = (whole * random.uniform(0.1, 1.1, 2).clip(0, 1)).astype(int)
    x, y = ((whole - size) * random.uniform(-0.5, 1.5, 2).clip(0, 1)).astype(int)
    return int(x), int(y), int(width), int(height)


def _part(scene: Array, rectangle: Sequence[int]) -> Array:
    x, y, width, height = rectangle
    return scene[y : y + height, x : x + width]


def _clouds(scene: Array, random: Generator) -> Array:
    """Patches in 0..1 that have no straight edge."""
    coarse = random.normal(size=random.integers(2, 7, 2)).astype(np.float32)
    field = cv2.resize(coarse * random.uniform(1, 6), (64, 48), interpolation=cv2.INTER_CUBIC)
    return cv2.resize((field + 0.5).clip(0, 1), scene.shape[1::-1])


def _blend_softly(scene: Array, other: Array, random: Generator) -> Array:
    weight = _clouds(scene, random)
    return cv2.blendLinear(other, scene, weight, 1 - weight)


def _sharpened(scene: Array, random: Generator) -> Array:
    """Resampling softens a scene, and a crisp edge must not be a sign of damage."""
    amount = random.uniform(0.5, 2)
    return cv2.addWeighted(scene, 1 + amount, cv2.GaussianBlur(scene, (3, 3), 0), -amount, 0)


def _out_of_focus(scene: Array, random: Generator) -> Array:
    reach = int(random.integers(3, 22))
    if random.random() < 0.5:
        blurred = cv2.blur(cv2.blur(scene, (reach, reach)), (reach // 2, reach // 2))
    else:  # Motion, along one axis; training turns pictures on their side too.
        blurred = cv2.blur(scene, (2 * reach, int(random.integers(1, 4))))
    return blurred if random.random() < 0.25 else _blend_softly(scene, blurred, random)


def _uneven_light(scene: Array, random: Generator) -> Array:
    """A lamp's pool, a shadow or smoke."""
    gains = random.uniform(0.4, 1.6) * random.uniform(0.85, 1.15, 3)
    haze = np.full(3, random.uniform(0, 90) * (gains.mean() < 0.8))
    return _blend_softly(scene, cv2.transform(scene, np.c_[np.diag(gains), haze]), random)


def _glints(scene: Array, random: Generator) -> Array:
    """As on wet tissue and steel."""
    grey = cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY)
    peaks = cv2.subtract(cv2.blur(grey, (3, 3)), cv2.blur(grey, (15, 15)))
    least = np.quantile(peaks[::4, ::4], random.uniform(0.96, 0.998))
    shine = cv2.blur((peaks > least).view(np.uint8) * np.uint8(255), (2, 2))
    return cv2.add(scene, cv2.merge([shine] * 3))


def _grain(scene: Array, random: Generator) -> Array:
    reach = int(2 * 20 ** random.random())
    noise = random.integers(-reach, reach + 1, scene.shape[:2], np.int8)
    return cv2.add(scene, cv2.merge([noise] * 3), dtype=cv2.CV_8U)


def _round_border(scene: Array, random: Generator) -> Array:
    """As through an endoscope."""
    height, width = scene.shape[:2]
    centre = (random.uniform(0.42, 0.58, 2) * (width, height)).astype(int).tolist()
    outside = np.ones((height, width), np.uint8)
    cv2.circle(outside, centre, int(random.uniform(0.45, 0.9) * height), 0, -1)
    return cv2.copyTo(np.full_like(scene, random.integers(20)), outside, scene)


def _bars(scene: Array, random: Generator) -> Array:
    """Letterboxing, or a painted privacy mask."""
    shade = random.choice([0, 0, 16, 114, 128, 255])
    if random.random() < 0.5:
        _part(scene, _rectangle(scene, random))[:] = shade
    else:
        side = scene if random.random() < 0.5 else scene.swapaxes(0, 1)
        bar = int(len(side) * random.uniform(0.02, 0.22))
        side[:bar] = side[-bar:] = shade
    return scene


def _caption(scene: Array, random: Generator) -> Array:
    x, y, _, _ = _rectangle(scene, random)
    colour, scale = random.choice([0, 255, 255], 3).tolist(), random.uniform(0.3, 1)
    for line in range(1, random.integers(2, 6)):
        text = "".join(map(chr, random.integers(46, 123, random.integers(1, 24))))
        place = x, y + int(32 * scale * line)
        cv2.putText(scene, text, place, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 1, cv2.LINE_AA)
    return scene
