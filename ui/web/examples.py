"""What each tab shows before the visitor has brought anything: the drawn scene."""

import shutil
import threading
from functools import cache
from pathlib import Path
from typing import Final

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.demo import DEFAULT_SECONDS, DEFAULT_SEED
from toolsight.stream.demo.clips import write_clip
from toolsight.stream.demo.scene import Scene
from toolsight.ui.web.scratch import Scratch

CLIP_NAME: Final = "Drawn example.mp4"
STILL_AT_S: Final = 2.5

_writing = threading.Lock()


@cache
def scene() -> Scene:
    return Scene(DEFAULT_SEED, DEFAULT_SECONDS)


def still() -> Pixels:
    return scene().picture(STILL_AT_S)


def clip(scratch: Scratch) -> Path:
    with _writing:
        path = scratch.root / CLIP_NAME
        return path if path.exists() else write_clip(path).video


def clip_as_upload(scratch: Scratch, visitor: str) -> Path:
    return shutil.copyfile(clip(scratch), scratch.new_file(visitor, CLIP_NAME))
