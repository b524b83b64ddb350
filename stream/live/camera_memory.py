"""What must outlast a restart, kept for each camera rather than for each name."""

import hashlib
import logging
import os
import platform
from contextlib import suppress
from functools import cache
from pathlib import Path

from toolsight.stream.common.files import real_path
from toolsight.stream.live.addresses import Url
from toolsight.stream.live.settings import LOOPBACK, FeedSettings, Origin
from toolsight.stream.video.drawn_on import state_folder

log = logging.getLogger("toolsight")


@cache
def camera_key(origin: Origin) -> str:
    """Tells the cameras of one recorder apart. Slow and short, as a path may hold a password."""
    if isinstance(origin, Url):
        is_local = origin.host in ("", "localhost", "::1", LOOPBACK)
        text = f"{platform.node() * is_local} {str(origin).lower()}{origin.rest}"
    elif isinstance(origin, Path):
        text = str(real_path(origin))
    else:
        text = f"{platform.node()} {origin}"
    data = text.encode(errors="replace")
    return hashlib.pbkdf2_hmac("sha256", data, b"toolsight camera", 20_000, 4).hex()


def position_file(feed: FeedSettings, out: Path | None) -> Path | None:
    """Where a camera with masks keeps its position. None without masks, or if nothing can."""
    if not feed.view.masks:
        return None
    masks = hashlib.sha256(repr(feed.view.regions).encode()).hexdigest()[:8]
    for folder in state_folder() / "positions", out and out / ".positions":
        with suppress(OSError):
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
                if os.access(folder, os.W_OK):
                    return folder / f"{camera_key(feed.origin)}-{masks}"
    log.warning("%s: a restart will forget where the camera points: set STATE_DIRECTORY", feed.name)
    return None
