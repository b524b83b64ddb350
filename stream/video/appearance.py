"""What a picture file says about how to show it: its turn, colours and transparency."""

import io
from contextlib import suppress
from functools import lru_cache
from typing import Final

import numpy as np
from PIL import Image, ImageCms, ImageOps, ImageStat

from toolsight.stream.common.arrays import Array

SCREEN_GAMMA: Final = 2.2
NEARLY_WHITE: Final = 224
TIFF_PHOTOMETRIC: Final = 262
WHITE_IS_ZERO: Final = 0


def as_viewed(image: Image.Image) -> Array:
    """[height, width] grey at the file's own depth, or [height, width, 3] 8-bit sRGB."""
    is_negative = getattr(image, "tag_v2", {}).get(TIFF_PHOTOMETRIC) == WHITE_IS_ZERO
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        samples = np.array(image)
        samples = samples.astype(samples.dtype.newbyteorder("="))
        # Pillow turns 8-bit negatives itself.
        return samples.max() - samples if is_negative else samples
    plain = "L" if image.mode in ("1", "L", "LA") else "RGB"
    tags, alpha = image.info, None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
    shown = _in_srgb(image if image.mode == "CMYK" else image.convert(plain), tags).convert(plain)
    return np.array(shown if alpha is None else _on_paper(shown, alpha))


def _in_srgb(image: Image.Image, tags: dict[str | tuple[int, int], object]) -> Image.Image:
    if isinstance(profile := tags.get("icc_profile"), bytes) and profile:
        transform = _to_srgb(profile, image.mode)
        return transform.apply(image) if transform else image
    gamma = tags.get("gamma")
    if "srgb" not in tags and isinstance(gamma, float) and gamma > 0.1:
        power = 1 / (gamma * SCREEN_GAMMA)
        curve = [round(255 * (level / 255) ** power) for level in range(256)]
        return image.point(curve * len(image.getbands()))
    return image


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to do, or the profile is broken, which viewers also ignore."""
    with suppress(ImageCms.PyCMSError, OSError, ValueError):
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if not ImageCms.getProfileDescription(source).startswith("sRGB IEC"):
            shared = ImageCms.Flags.NOCACHE  # Threads may then use one transform.
            screen = ImageCms.createProfile("sRGB")
            return ImageCms.buildTransform(source, screen, mode, "RGB", flags=shared)
    return None


def _on_paper(image: Image.Image, alpha: Image.Image) -> Image.Image:
    """White, unless the drawing itself is white."""
    drawn = ImageStat.Stat(image.convert("L"), alpha)
    is_white = drawn.count[0] and drawn.mean[0] > NEARLY_WHITE
    paper = Image.new(image.mode, image.size, "black" if is_white else "white")
    return Image.composite(image, paper, alpha)
