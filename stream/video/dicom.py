"""DICOM frames, as a viewer shows them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, Final

import av
import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels import processing, utils
from pydicom.pixels.decoders.base import Decoder, DecodeRunner, get_decoder

from toolsight.stream.common.arrays import Array
from toolsight.stream.errors import InputError, first_line
from toolsight.stream.video.containers import DECODER_OPTIONS
from toolsight.stream.video.limits import check_picture_size

FFMPEG_CODECS: Final = {
    uid.JPEGExtended12Bit: "mjpeg",
    uid.JPEGLossless: "mjpeg",
    uid.JPEGLosslessSV1: "mjpeg",
    uid.JPEGLSLossless: "jpegls",
    uid.JPEGLSNearLossless: "jpegls",
}
"""pydicom would need further packages for these."""
DECODER_DEPENDENCIES: Final = dict.fromkeys(FFMPEG_CODECS, ("av",))
CURE: Final = "export it again uncompressed, or convert it with `gdcmconv --raw`"


@contextmanager
def reading_dicom(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # pydicom raises many kinds for a damaged or unsupported file.
        lines = str(error).strip().splitlines()
        cause = lines[-1].strip() if first_line(error).endswith(":") else first_line(error)
        raise InputError(f"{path}: this DICOM file cannot be read ({cause}): {CURE}") from error


def read_tags(path: Path) -> pydicom.Dataset:
    with reading_dicom(path):
        tags = pydicom.dcmread(path, stop_before_pixels=True)
        if not (tags.get("Columns") and tags.get("Rows")):
            raise InputError(f"{path}: this DICOM file holds no picture")
        check_picture_size(tags.Columns, tags.Rows, path)
        if not 0 < frame_count(tags) <= path.stat().st_size:
            raise ValueError(f"it claims {frame_count(tags)} frames")
    return tags


def frame_count(tags: pydicom.Dataset) -> int:
    return int(tags.get("NumberOfFrames") or 1)


def holds_video_stream(tags: pydicom.Dataset) -> bool:
    return tags.file_meta.get("TransferSyntaxUID") in uid.MPEGTransferSyntaxes


def pixel_aspect(tags: pydicom.Dataset) -> Fraction:
    """A pixel's width over its height."""
    for name in ("PixelAspectRatio", "PixelSpacing", "ImagerPixelSpacing"):
        try:
            down, across = map(float, tags.get(name))
        except (TypeError, ValueError):
            continue
        if down > 0 and 0.1 < across / down < 10:
            return Fraction(across / down).limit_denominator(100)
    return Fraction(1)


def shown_frames(
    path: Path, tags: pydicom.Dataset, first: int = 0, still: bool = True
) -> Iterator[Array]:
    """Colour as it is, and grey in 16 bits. A still is stretched from black to white."""
    with reading_dicom(path):
        for samples in _stored_frames(path, tags, first):
            if tags.PhotometricInterpretation == "PALETTE COLOR":
                samples = processing.apply_color_lut(samples, tags)
            yield samples if samples.ndim == 3 else _grey(samples, tags, still)


def _stored_frames(path: Path, tags: pydicom.Dataset, first: int) -> Iterator[Array]:
    syntax = tags.file_meta.TransferSyntaxUID
    indices = range(first, frame_count(tags)) if first else None
    if get_decoder(syntax).is_available and syntax != uid.JPEGExtended12Bit:
        # From a path, one frame at a time is read.
        source = path if frame_count(tags) > 1 and not syntax.is_deflated else pydicom.dcmread(path)
        return utils.iter_pixels(source, indices=indices)
    if syntax not in FFMPEG_CODECS:
        raise InputError(f"{path}: there is no decoder for {syntax.name}: {CURE}")
    decoder = Decoder(syntax)  # Our own, so that the host's pydicom stays as it is.
    decoder.add_plugin("ffmpeg", (__name__, "decode_with_ffmpeg"))
    return (samples for samples, _ in decoder.iter_array(pydicom.dcmread(path), indices=indices))


def _grey(samples: Array, tags: pydicom.Dataset, still: bool) -> Array:
    def windowed(values: Array) -> Array:
        return processing.apply_voi_lut(processing.apply_modality_lut(values, tags), tags)

    grey = bounds = windowed(samples).astype(float)
    if not still:  # One scale for all frames, or the cine would flicker.
        lowest = -(2 ** (tags.BitsStored - 1)) if tags.get("PixelRepresentation") else 0
        bounds = windowed(np.array([[lowest, lowest + 2**tags.BitsStored - 1]], samples.dtype))
    grey = (grey - float(bounds.min())) / (float(bounds.max()) - float(bounds.min()) or math.inf)
    is_inverse = tags.get("PresentationLUTShape") == "INVERSE"
    if is_inverse or tags.PhotometricInterpretation == "MONOCHROME1":
        grey = 1 - grey
    return np.asarray(np.clip(grey, 0, 1) * 65535 + 0.5, np.uint16)


def is_available(syntax: str) -> bool:
    """pydicom asks this of a module that decodes for it."""
    return syntax in FFMPEG_CODECS


def decode_with_ffmpeg(encoded: bytes, runner: DecodeRunner) -> bytes:
    decoder: Any = av.CodecContext.create(FFMPEG_CODECS[runner.transfer_syntax], "r")
    # Or it would give garbage for a kind of JPEG-LS that it does not know.
    decoder.options, decoder.thread_count = DECODER_OPTIONS | {"err_detect": "explode"}, 1
    try:
        (image,) = decoder.decode(av.Packet(encoded)) + decoder.decode(None)
    except av.error.PatchWelcomeError:
        raise ValueError("this kind of compression needs the package python-gdcm") from None
    if runner.samples_per_pixel == 3:
        runner.set_option("planar_configuration", 0)
        runner.set_option("bits_allocated", 8)
        if not image.format.is_rgb:  # Converted here, so pydicom must not do it again.
            runner.set_option("photometric_interpretation", "RGB")
        return bytes(image.to_ndarray(format="rgb24").tobytes())
    samples = image.to_ndarray()
    bits = 8 * samples.itemsize
    runner.set_option("bits_allocated", bits)
    # FFmpeg moves the samples to the top of their word.
    return bytes((samples >> bits - utils._get_jpg_parameters(encoded)["precision"]).tobytes())
