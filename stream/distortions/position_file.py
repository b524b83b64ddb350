"""Keeps a camera's position across a restart.

The file holds edge directions at 80x60, none of them from in or beside a mask.
"""

import logging
import zipfile
from pathlib import Path
from typing import Final

import cv2
import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.distortions.edges import Edges
from toolsight.stream.errors import first_line
from toolsight.stream.text.writing import replacing

SCALE: Final = 127
_log = logging.getLogger("toolsight")


def load_position(path: Path, shown: Pixels, crop: tuple[float, ...]) -> Edges | None:
    """None after the masks or the crop were changed: whoever did that saw the picture."""
    try:
        with np.load(path) as stored:
            # At another resolution, a mask's edge may round the other way.
            same = np.mean(stored["shown"] != shown) < 0.02
            if same and np.allclose(stored["crop"], crop, atol=0.005):
                edges: Edges = stored["edges"].reshape(*shown.shape, 2).astype(np.float32) / SCALE
                return cv2.copyTo(edges, shown)
        path.unlink()  # It may hold what is masked now.
    except FileNotFoundError:
        pass
    except (OSError, ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile) as error:
        _log.warning(
            "%s cannot be read, so the camera's position is learnt anew: %s",
            path,
            first_line(error),
        )
    return None


def save_position(path: Path, edges: Edges | None, shown: Pixels, crop: tuple[float, ...]) -> None:
    """None removes the file. A full disk must not stop the feed, so it is only a warning."""
    try:
        if edges is None:
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez(file, edges=(edges * SCALE).round().astype(np.int8), shown=shown, crop=crop)
    except OSError as error:
        _log.warning("the camera's position cannot be kept in %s: %s", path, first_line(error))
