"""Still pictures, upright, whatever their format."""

import warnings
from pathlib import Path
from typing import Final

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.common.files import PICTURE_SUFFIXES, files_in
from toolsight.stream.errors import InputError, first_line
from toolsight.stream.video.limits import check_picture_size

# Pillow would also open EPS, by running Ghostscript on it.
FORMATS: Final = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "PPM", "AVIF", "JPEG2000")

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
        with path.open("rb") as file:
            if file.read(132)[128:] == b"DICM":
                return _read_dicom(path)
        with Image.open(path, formats=FORMATS) as image:
            check_picture_size(image.width, image.height, path)
            upright = ImageOps.exif_transpose(image)
            upright.info.pop("transparency", None)  # Pillow warns when it drops a palette's.
            if upright.mode.startswith(("I", "F")):
                samples = np.array(upright)
                return samples.astype(samples.dtype.newbyteorder("="))
            return np.array(upright.convert("L" if upright.mode in ("1", "L", "LA") else "RGB"))
    except UnidentifiedImageError:
        cause = "not a picture" if path.stat().st_size else "the file is empty"
        raise InputError(f"{path}: {cause}") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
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


def _read_dicom(path: Path) -> Array:
    """The first frame, as a viewer shows it."""
    import pydicom
    from pydicom.pixels import processing, utils

    try:
        tags = pydicom.dcmread(path, stop_before_pixels=True)
        check_picture_size(tags.Columns, tags.Rows, path)
        samples = utils.pixel_array(path, index=0)
        if tags.PhotometricInterpretation == "PALETTE COLOR":
            samples = processing.apply_color_lut(samples, tags)
        if samples.ndim == 3:
            return to_rgb(samples)
        grey = processing.apply_modality_lut(samples, tags)
        grey = processing.apply_voi_lut(grey, tags).astype(float)
    except InputError:
        raise
    except Exception as error:  # pydicom raises many kinds for a damaged or unsupported file.
        raise InputError(f"{path}: this DICOM file cannot be read: {first_line(error)}") from error
    grey = (grey - grey.min()) / (np.ptp(grey) or 1)
    if tags.PhotometricInterpretation == "MONOCHROME1":
        grey = 1 - grey
    return np.asarray(grey * 65535 + 0.5, np.uint16)
