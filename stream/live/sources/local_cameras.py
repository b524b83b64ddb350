"""USB cameras and capture cards, by index or by name."""

import sys
from collections.abc import Sequence
from typing import Final

import av
from av.device import DeviceInfo

from toolsight.stream.errors import InputError

DRIVER: Final = {"win32": "dshow", "darwin": "avfoundation"}.get(sys.platform, "v4l2")


def list_cameras(driver: str = DRIVER) -> list[DeviceInfo]:
    try:
        devices = av.enumerate_input_devices(driver)
    except (av.FFmpegError, ValueError):
        return []
    return [device for device in devices if "video" in (device.media_types or ["video"])]


def locate(wanted: str, cameras: Sequence[DeviceInfo], driver: str = DRIVER) -> str:
    """What FFmpeg's driver calls this camera."""
    if driver == "v4l2" and (wanted.isdecimal() or wanted.startswith("/dev/")):
        return f"/dev/video{wanted}" if wanted.isdecimal() else wanted
    if wanted.isdecimal():
        matches = list(cameras[int(wanted) :][:1])
    else:
        word = wanted.casefold()
        matches = [c for c in cameras if word in (c.name.casefold(), c.description.casefold())]
        matches = matches or [c for c in cameras if word in c.description.casefold()]
    if len(matches) != 1:
        there = ", ".join(f"{c.description} ({c.name})" for c in matches or cameras) or "none"
        raise InputError(
            f"{'several cameras match' if matches else 'no such camera'}; found: {there}"
        )
    return {"dshow": "video={}", "avfoundation": "{}:none"}.get(driver, "{}").format(
        matches[0].name
    )
