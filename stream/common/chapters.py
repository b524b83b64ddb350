"""One take that a camera has split into several files."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Final

NUMBERED: Final = re.compile(
    r"(G[HXLP])(\d\d)(\d{4}\.mp4)"  # GoPro: the chapter, then the take.
    r"|(DJI_\d{4}_)(\d{3})(\.(?:mp4|mov))"
    r"|()(\d{5})(\.m2?ts)",  # AVCHD, which numbers takes and chapters alike.
    re.IGNORECASE,
)
FIRST_OF_OLD_GOPRO: Final = re.compile(r"GOPR(\d{4}\.mp4)", re.IGNORECASE)
MAX_SEAM_S: Final = 0.7


def chapters_of(path: Path) -> list[Path]:
    """`path`, and the files beside it that go on with the same take."""
    chapters = [path]
    while following := _next_chapter(chapters[-1]):
        chapters.append(following)
    return chapters


def chapter_number(path: Path) -> int:
    """From 1, as far as the name tells."""
    match = NUMBERED.fullmatch(path.name)
    if not match or not (number := match[2] or match[5]):
        return 1
    return int(number) + (path.name[:2].upper() == "GP")


def _next_chapter(path: Path) -> Path | None:
    if match := FIRST_OF_OLD_GOPRO.fullmatch(path.name):
        head, number, tail = "GP" if path.name[0] == "G" else "gp", "00", match[1]
    elif match := NUMBERED.fullmatch(path.name):
        head, number, tail = (part for part in match.groups() if part is not None)
    else:
        return None
    following = path.with_name(f"{head}{int(number) + 1:0{len(number)}}{tail}")
    suffixes = following.suffix, following.suffix.swapcase()
    found = next(filter(os.path.isfile, map(following.with_suffix, suffixes)), None)
    return found if found and (head or _clock_runs_on(path, found)) else None


def _clock_runs_on(first: Path, second: Path) -> bool:
    import av  # `--help` imports this module.

    def span_s(path: Path) -> tuple[float, float]:
        with av.open(f"file:{path}", "r", "mpegts") as file:
            start, length = file.start_time or 0, file.duration or 0
        return start / av.time_base, (start + length) / av.time_base

    with suppress(av.FFmpegError, ValueError):
        (began_s, ended_s), (next_s, _) = span_s(first), span_s(second)
        return next_s > began_s + MAX_SEAM_S and abs(next_s - ended_s) < MAX_SEAM_S
    return False
