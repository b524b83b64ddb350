"""Still pictures, as a viewer shows them, whatever their format."""

import io
import logging
import warnings
from pathlib import Path
from typing import Final

import numpy as np
from PIL import Image, UnidentifiedImageError

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.common.files import PICTURE_SUFFIXES, files_in, is_dicom
from toolsight.stream.errors import InputError, first_line
from toolsight.stream.video.appearance import as_viewed
from toolsight.stream.video.limits import check_picture_size

# Pillow would also open EPS, by running Ghostscript on it.
FORMATS: Final = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "PPM", "AVIF", "JPEG2000")
HEIF_BRANDS: Final = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
END_OF_JPEG: Final = b"\xff\xd9"

# Our own limit is lower, and refuses with one line.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def picture_files(folder: Path) -> list[Path]:
    return files_in(folder, PICTURE_SUFFIXES)


def read_picture(path: Path) -> Pixels:
    """8-bit RGB."""
    return to_rgb(read_samples(path))


def read_samples(path: Path) -> Array:
    """[height, width] grey at the file's own depth, or [height, width, 3] 8-bit RGB."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: this folder holds no pictures")
        if is_dicom(path):
            return _read_dicom(path)
        with _open(path) as image:
            check_picture_size(image.width, image.height, path)
            if image.format not in ("JPEG", "MPO"):  # A phone's further pictures are depth maps.
                _say_if_several(path, getattr(image, "n_frames", 1))
                return as_viewed(image)
            try:
                return as_viewed(image)
            except OSError:
                return _read_unclosed_jpeg(path)
    except UnidentifiedImageError:
        cause = "not a picture" if path.stat().st_size else "the file is empty"
        raise InputError(f"{path}: {cause}") from None
    except (OSError, EOFError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: {first_line(error)}") from error


def to_rgb(samples: Array) -> Pixels:
    """Deeper samples are scaled by the bits that they use: 12-bit data often lies in 16."""
    if not samples.size or samples.ndim < 2 or samples.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(
            f"a picture is an array of [height, width] or [height, width, 3], not {samples.shape}"
        )
    if samples.ndim == 3 and samples.shape[2] != 3:
        samples = samples[..., :3] if samples.shape[2] == 4 else samples[..., 0]
    if samples.dtype != np.uint8:
        peak = float(np.nanmax(samples))
        unit = samples.dtype.kind == "f" and peak <= 1
        white = 1 if unit else 2 ** max(8, int(peak).bit_length() + 1 & ~1) - 1
        samples = np.clip(np.nan_to_num(samples) * (255 / white) + 0.5, 0, 255).astype(np.uint8)
    return np.dstack([samples] * 3) if samples.ndim == 2 else samples


def _open(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=FORMATS)
    except UnidentifiedImageError:
        with path.open("rb") as file:
            if file.read(12)[8:] not in HEIF_BRANDS:
                raise
    import pi_heif

    try:
        photos = pi_heif.open_heif(path)
        check_picture_size(photos.size[0], photos.size[1], path)
        _say_if_several(path, len(photos))
        image: Image.Image = photos.to_pillow()
    except RuntimeError as error:
        raise ValueError(first_line(error)) from error
    return image


def _say_if_several(path: Path, count: int) -> None:
    if count > 1:
        logging.getLogger("toolsight").warning("%s holds %d pictures: one is read", path, count)


def _read_unclosed_jpeg(path: Path) -> Array:
    """Some cameras leave out the end marker. If no more is missing, what follows has no effect."""
    content = path.read_bytes().removesuffix(END_OF_JPEG[:1])
    closed, padded = (
        as_viewed(Image.open(io.BytesIO(content + filler + END_OF_JPEG), formats=["JPEG"]))
        for filler in (b"", b"\xa5" * 256)
    )
    if not np.array_equal(closed, padded):
        raise InputError(f"{path}: the picture is cut short")
    return closed


def _read_dicom(path: Path) -> Array:
    import cv2

    from toolsight.stream.video import dicom

    tags = dicom.read_tags(path)
    if dicom.holds_video_stream(tags):
        raise InputError(f"{path}: this DICOM file holds a video, not a picture")
    _say_if_several(path, dicom.frame_count(tags))
    samples = next(dicom.shown_frames(path, tags), None)
    if samples is None:
        raise InputError(f"{path}: this DICOM file holds no picture")
    samples = to_rgb(samples) if samples.ndim == 3 else samples
    width = max(1, round(samples.shape[1] * dicom.pixel_aspect(tags)))
    check_picture_size(width, len(samples), path)
    return samples if width == samples.shape[1] else cv2.resize(samples, (width, len(samples)))
