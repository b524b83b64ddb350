"""Ties regions that were given without a picture to the picture that they were drawn on.

Plain pixels mean those of the source's first picture. That is wrong once the same numbers meet
a picture of another size, so the size that they first met is kept.
"""

import hashlib
import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.stream.settings.view import AnyRegion, Area, View, in_fractions, region_text
from toolsight.stream.text.writing import write_text
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.regions import Size, same_shape, size_text

MEMORY: Final = ".drawn-on"

log = logging.getLogger("toolsight")


def view_for_camera(view: View, picture_wh: Size, camera: str, out: Path | None = None) -> View:
    """`view` for a camera's first picture, which may differ from that of an earlier run."""
    folders = [*([out / MEMORY] if out else []), state_folder() / "drawn-on"]

    def tied(region: AnyRegion) -> AnyRegion:
        if isinstance(region, Area):
            return region
        first_wh = _first_met(f"{camera} {region_text(region)}", picture_wh, folders)
        if first_wh == picture_wh:
            return region
        here = Area(region, picture_wh)
        if not same_shape(first_wh, picture_wh):
            raise InputError(
                f"the picture was {size_text(first_wh)} when {region_text(region)} was first "
                f"used, and has changed its shape: if the region is still right, give it as {here}"
            )
        log.warning(
            "%s is scaled from the camera's earlier %s picture: if it was measured anew, "
            "give it as %s",
            *(region_text(region), size_text(first_wh), here),
        )
        return Area(region, first_wh)

    return replace(view, crop=view.crop and tied(view.crop), masks=tuple(map(tied, view.masks)))


def view_for_videos(view: View, videos: Iterable[Path], out: Path | None = None) -> View:
    """`view` for videos that may differ in size, among themselves or from earlier ones in `out`."""
    return view_for_sizes(view, _picture_sizes(videos, View(track=view.track)), out)


def view_for_sizes(view: View, sizes_wh: Iterable[Size], out: Path | None = None) -> View:
    """Nothing says which picture a shared mask was drawn on, so it hides what it would on each."""
    if not any(map(_is_plain_pixels, view.regions)):
        return view
    sizes = list(dict.fromkeys(sizes_wh))

    def readings(region: AnyRegion, kind: str) -> list[AnyRegion]:
        if isinstance(region, Area) or in_fractions(region):
            return [region]
        possible = [size for size in sizes if region[0] < size[0] and region[1] < size[1]]
        if out and possible:
            possible.append(_first_met(region_text(region), possible[0], [out / MEMORY]))
        if len({*possible, *sizes}) == 1 or not possible:
            return [region]
        areas = [Area(region, size) for size in sorted(set(possible))]
        alike = all(same_shape(area.picture_wh, possible[0]) for area in areas)
        cure = f"say which it was drawn on, as in {' or '.join(map(str, areas[:3]))}"
        about = f"the {kind} {region_text(region)} meets pictures of several sizes"
        if len(areas) > 1 and (kind == "crop" or not alike):
            raise InputError(f"{about}: {cure}")
        if len(areas) > 1:
            log.warning("%s, and hides what it would on each: %s", about, cure)
        return [*areas]

    masks = tuple(area for mask in view.masks for area in readings(mask, "mask"))
    return replace(view, crop=view.crop and readings(view.crop, "crop")[0], masks=masks)


def _is_plain_pixels(region: AnyRegion) -> bool:
    return not isinstance(region, Area) and not in_fractions(region)


def _picture_sizes(videos: Iterable[Path], view: View) -> Iterable[Size]:
    for path in videos:
        with suppress(InputError):  # Its analysis reports that.
            yield VideoFile(path, view).geometry.picture_wh


def state_folder() -> Path:
    """For what must outlast a restart. It may not exist yet, or not be writable."""
    if service := os.environ.get("STATE_DIRECTORY"):  # systemd's
        return Path(service.split(os.pathsep)[0])
    state = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    # `Path.home` raises for an account without a home.
    return Path(state or os.path.expanduser("~/.local/state"), "toolsight")  # noqa: PTH111


def _first_met(key: str, picture_wh: Size, folders: Sequence[Path]) -> Size:
    """A file for each key, so that runs side by side need no lock."""
    name = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]
    known = {folder: _read_size(folder / name) for folder in folders}
    first_wh = next(filter(None, known.values()), picture_wh)
    for folder in folders:
        if known[folder] is None:
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                write_text(folder / name, size_text(first_wh))
                known[folder] = first_wh
    if not any(known.values()):
        log.warning(
            "the picture that a mask or crop was drawn on cannot be remembered: add @%s to it",
            size_text(picture_wh),
        )
    return first_wh


def _read_size(file: Path) -> Size | None:
    with suppress(OSError, ValueError):
        width, height = map(int, file.read_text("ascii").split("x"))
        return (width, height) if min(width, height) > 0 else None
    return None
