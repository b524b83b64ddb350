"""The real video that the web benchmarks use."""

from collections.abc import Iterator
from itertools import islice

from tests.needs import SHARED
from toolsight.stream.common.arrays import Pixels
from toolsight.stream.video.file import VideoFile

VIDEO = SHARED / "data" / "videos" / "side_view.mp4"


def pictures(start: int, count: int) -> Iterator[Pixels]:
    return (frame.to_rgb() for frame in islice(VideoFile(VIDEO).frames(), start, start + count))
