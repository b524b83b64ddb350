"""Whole-picture faults of a single picture."""

import os

from toolsight.stream.common.arrays import Array
from toolsight.stream.distortions.detector import as_pixels
from toolsight.stream.distortions.kinds import PictureFault
from toolsight.stream.distortions.quality import fault_by_itself, measure
from toolsight.stream.distortions.sample import is_black, shown_part, take_sample
from toolsight.stream.video.frame import Frame


def picture_faults(picture: Array | str | os.PathLike[str]) -> list[PictureFault]:
    """Which of black, dark, overexposed, hazy and out_of_focus the picture is: one, or none.

    A still has no normal picture to be compared with, so only a plain fault is named.

    Args:
        picture: A file, or an RGB or grey array of any bit depth.
    """
    frame = Frame.from_rgb(as_pixels(picture))
    sample = take_sample(frame, shown_part(frame))
    fault = "black" if is_black(sample) else fault_by_itself(measure(sample)[0])
    return [fault] if fault else []
