"""`--out` of the `detect` commands: each picture, with its result drawn."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toolsight.stream.common.files import PICTURE_SUFFIXES, expand_folders, real_path
from toolsight.stream.errors import OutputError
from toolsight.stream.text.writing import replacing, writing_to

if TYPE_CHECKING:
    from toolsight.stream.common.arrays import Pixels

DrawnOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="FOLDER", help="Save each picture here, with the result drawn."),
]


class DrawnPictures:
    """Names every file first, so that a clash is refused before any work is done."""

    def __init__(self, images: Sequence[Path], out: Path, overwrite: bool) -> None:
        self._out = out
        self._paths: dict[Path, Path] = {}
        files = expand_folders(images, PICTURE_SUFFIXES)
        originals, taken = set(map(real_path, files)), set()
        last_number: dict[str, int] = {}
        for file in dict.fromkeys(files):
            name = file.stem
            while name.casefold() in taken:
                last_number[file.stem] = last_number.get(file.stem, 1) + 1
                name = f"{file.stem}-{last_number[file.stem]}"
            taken.add(name.casefold())
            path = self._paths[file] = out / f"{name}.png"
            if real_path(path) in originals:
                raise OutputError(f"{path} is one of the pictures to read: choose another --out")
            if path.exists() and not overwrite:
                raise OutputError(f"{path} exists: choose another --out, or pass --overwrite")
        with writing_to(out):
            out.mkdir(parents=True, exist_ok=True)

    def save(self, file: Path, drawn: "Pixels") -> Path:
        """From any thread. None of the original's metadata is copied."""
        from PIL import Image

        with writing_to(self._out), replacing(self._paths[file]) as scratch:
            Image.fromarray(drawn).save(scratch, "PNG", compress_level=1)
        return self._paths[file]
