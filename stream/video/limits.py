"""The largest picture that is decoded."""

from typing import Final

from toolsight.stream.errors import InputError

MAX_PIXELS: Final = 80_000_000
"""Above 8K video (33 M) and the photos of most cameras."""


def check_picture_size(width: int, height: int, name: object) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{name}: {width}x{height} is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )
