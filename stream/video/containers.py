"""Opening a user's video file, and nothing that it points to."""

import os
import re
import stat
from pathlib import Path
from typing import Any, Final

import av
from av.container import InputContainer
from av.stream import Disposition

from toolsight.stream.common.files import is_dicom
from toolsight.stream.errors import InputError, first_line
from toolsight.stream.video.limits import MAX_PIXELS, check_picture_size

# Playlists and concat scripts, which make FFmpeg open other files and addresses, are not here.
FORMATS: Final = (
    "mov,matroska,avi,asf,flv,mpegts,mpeg,mpegvideo,mxf,dv,dhav,ogg,nut,gif,ivf,obu,yuv4mpegpipe,"
    "h264,hevc,m4v,mjpeg,mpjpeg,jpeg_pipe,wav,mp3,aac,flac"
)
ONE_VIDEO_IN_SEVERAL_SIZES: Final = frozenset({"hls", "dash"})
DECODER_OPTIONS: Final = {"max_pixels": str(MAX_PIXELS)}
ANY_TAG_ENCODING: Final[dict[str, Any]] = (
    {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
)
"""PyAV 18 fails on a tag that is not UTF-8 unless told; PyAV 19 has dropped the option."""


def open_container(path: Path) -> InputContainer:
    if cause := _why_unreadable(path):
        if re.match(r"\w{2,}:/", path.as_posix()):  # Not repeated, as it may hold a password.
            raise InputError("an address is not a video file: for a camera, use 'toolsight live'")
        raise InputError(f"{path}: {cause}")
    try:
        container: InputContainer = av.open(
            _content(path),
            options=DECODER_OPTIONS,
            container_options={"format_whitelist": FORMATS, "protocol_whitelist": "file"},
            **ANY_TAG_ENCODING,
        )
    except av.FFmpegError as error:
        cause = first_line(error) if isinstance(error, OSError) else "not a video file"
        with path.open("rb") as file:
            if file.read(8)[4:] == b"ftyp":
                cause = "this MP4 has no index; its recording or copying was cut short"
        raise InputError(f"{path}: {cause}") from error
    return container


def _content(path: Path) -> Any:
    if is_dicom(path):
        from toolsight.stream.video.dicom_stream import EmbeddedStream

        return EmbeddedStream(path)
    return f"file:{path}"  # Or `case:1.mp4` would name a protocol.


def _why_unreadable(path: Path) -> str | None:
    try:
        status = path.stat()
    except OSError as error:
        return "no such file" if isinstance(error, FileNotFoundError) else first_line(error)
    if not os.access(path, os.R_OK):
        return "permission denied"
    if stat.S_ISDIR(status.st_mode):
        return "this folder holds no videos"
    if not stat.S_ISREG(status.st_mode):
        return "not a regular file"
    return None if status.st_size else "the file is empty"


def video_tracks(container: InputContainer) -> list[av.VideoStream]:
    """Without cover art and thumbnails."""
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    return [stream for stream in container.streams.video if not stream.disposition & stills]


def main_video(container: InputContainer, name: object, track: int | None = None) -> av.VideoStream:
    """The video track of this number, from 1, or else the one that a player would show."""
    if not (streams := video_tracks(container)):
        sound = "holds sound but" if container.streams.audio else "holds"
        raise InputError(f"{name}: {sound} no video")
    if track and track > len(streams):
        raise InputError(f"{name}: there is no video track {track}: it has {len(streams)}")
    streams = [streams[track - 1]] if track else streams
    if not (streams := [stream for stream in streams if stream.codec_context is not None]):
        raise InputError(f"{name}: there is no decoder for its video")
    if container.format.name in ONE_VIDEO_IN_SEVERAL_SIZES:
        stream = max(streams, key=lambda s: s.codec_context.width * s.codec_context.height)
    else:
        stream = next((s for s in streams if Disposition.default in s.disposition), streams[0])
    check_picture_size(stream.codec_context.width, stream.codec_context.height, name)
    stream.codec_context.options = dict(DECODER_OPTIONS)
    return stream


def track_notes(container: InputContainer, chosen: av.VideoStream) -> list[str]:
    """Says which of several video tracks is read."""
    if len(streams := video_tracks(container)) == 1:
        return []
    titles = {
        stream.index: f"track {number}"
        + (f" ({decoder.width}x{decoder.height})" if (decoder := stream.codec_context) else "")
        for number, stream in enumerate(streams, 1)
    }
    read, others = titles.pop(chosen.index), ", ".join(titles.values())
    return [f"video {read} is read, and not {others}: the setting 'track' chooses another"]
