"""Opening a user's video file, and nothing that it points to."""

import os
from pathlib import Path
from typing import Any, Final

import av
from av.container import InputContainer
from av.stream import Disposition

from stream.errors import InputError, first_line
from stream.video.limits import MAX_PIXELS, check_picture_size

# Playlists and concat scripts, which make FFmpeg open other files and addresses, are not here.
FORMATS: Final = (
    "mov,matroska,avi,asf,flv,mpegts,mpeg,mpegvideo,mxf,dv,ogg,nut,gif,ivf,obu,yuv4mpegpipe,"
    "h264,hevc,m4v,mjpeg,mpjpeg,jpeg_pipe,wav,mp3,aac,flac"
)
DECODER_OPTIONS: Final = {"max_pixels": str(MAX_PIXELS)}
ANY_TAG_ENCODING: Final[dict[str, Any]] = (
    {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
)
"""PyAV 18 fails on a tag that is not UTF-8 unless told; PyAV 19 has dropped the option."""


def open_container(path: Path) -> InputContainer:
    if path.is_dir():
        raise InputError(f"{path}: this folder holds no videos")
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path}: permission denied")
    try:
        container: InputContainer = av.open(
            f"file:{path}",  # Or `case:1.mp4` would name a protocol.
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


def main_video(container: InputContainer, name: object) -> av.VideoStream:
    """The largest video stream that is not cover art."""
    streams = [s for s in container.streams.video if Disposition.attached_pic not in s.disposition]
    if not streams:
        sound = "holds sound but" if container.streams.audio else "holds"
        raise InputError(f"{name}: {sound} no video")
    if not (streams := [stream for stream in streams if stream.codec_context is not None]):
        raise InputError(f"{name}: there is no decoder for its video")
    stream = max(streams, key=lambda s: s.codec_context.width * s.codec_context.height)
    check_picture_size(stream.codec_context.width, stream.codec_context.height, name)
    stream.codec_context.options = dict(DECODER_OPTIONS)
    return stream
