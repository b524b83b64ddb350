"""The MPEG stream within a DICOM file, as a file of its own."""

import bisect
import io
import struct
from itertools import accumulate
from pathlib import Path
from typing import Any, Final

import pydicom

ITEM: Final = b"\xfe\xff\x00\xe0"
PIXEL_DATA_HEADER_BYTES: Final = 12


class EmbeddedStream(io.RawIOBase):
    """Reads its fragments where they lie: the stream may be larger than memory."""

    def __init__(self, path: Path) -> None:
        self._file, self._position = path.open("rb"), 0
        pydicom.dcmread(self._file, stop_before_pixels=True)
        self._file.seek(PIXEL_DATA_HEADER_BYTES, io.SEEK_CUR)
        items = []
        while len(header := self._file.read(8)) == 8 and header.startswith(ITEM):
            (size,) = struct.unpack("<I", header[4:])
            items.append((self._file.tell(), size))
            self._file.seek(size, io.SEEK_CUR)
        self._fragments = items[1:]  # The first is a table of offsets.
        self._starts = list(accumulate((size for _, size in self._fragments), initial=0))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._starts[-1])[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        number = bisect.bisect_right(self._starts, self._position) - 1
        if number >= len(self._fragments):
            return 0
        (place, size), within = self._fragments[number], self._position - self._starts[number]
        self._file.seek(place + within)
        count = self._file.readinto(memoryview(buffer)[: size - within])
        self._position += count
        return count

    def close(self) -> None:
        self._file.close()
        super().close()
