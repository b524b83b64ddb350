"""A video track's packets, what they tell about damage, and which need no decoding."""

import heapq
import math
from collections.abc import Callable, Iterator
from typing import Final, TypeAlias

import av
from av.container import InputContainer

from toolsight.stream.errors import first_line

STATES_ITS_LENGTH: Final = frozenset({"mov", "matroska", "avi", "asf", "flv"})
MAY_BE_SPLICED: Final = frozenset({"mpegts", "mpeg"})
STANDALONE_FRAMES: Final = frozenset({"mjpeg", "prores", "dnxhd", "dvvideo", "rawvideo", "png"})
LENGTH_TOLERANCE_S: Final = 0.25
PACKETS_TO_SPLICE: Final = 3
DAMAGED: Final = "the video is damaged: some frames are missing or corrupt"

VideoPacket: TypeAlias = "av.Packet[av.VideoStream]"
Wanted = Callable[[float], bool]
"""Asked with a frame's time, ahead of it and in decoding order."""


def format_of(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def add_once(problems: list[str], problem: str) -> None:
    if problem not in problems:
        problems.append(problem)


def packets_of(
    container: InputContainer, stream: av.VideoStream, fps: float, problems: list[str]
) -> Iterator["VideoPacket | None"]:
    """The track's packets, then None, which drains the decoder. Notes a file that ends early."""
    ticks_s = [float(other.time_base or 0) for other in container.streams]
    form, wanted, reached_s = format_of(container), stream.index, 0.0
    # FFmpeg steps over a hole in an AVI without a word, but the index still lists its frames.
    missing = len(stream.index_entries) if form == "avi" else 0
    try:
        # Every stream, since sound may outlast the picture in a file that is whole.
        for packet in container.demux():
            if packet.size and packet.stream_index < len(ticks_s):
                end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                reached_s = max(reached_s, end * ticks_s[packet.stream_index])
                if packet.stream_index == wanted:
                    missing -= 1
                    yield packet  # type: ignore[misc]
    except av.FFmpegError as error:
        problems.append(f"reading stopped at {reached_s:.1f} s: {first_line(error)}")
    else:
        stated_s = (container.duration or 0) / av.time_base
        if form == "avi":  # FFmpeg shortens a cut AVI's duration, but not its count.
            stated_s = stream.frames * ticks_s[wanted]
        if form in STATES_ITS_LENGTH and reached_s < stated_s - LENGTH_TOLERANCE_S - 2 / fps:
            problems.append(f"the file is cut short: {reached_s:.1f} of {stated_s:.1f} s")
        elif missing > 0:
            add_once(problems, DAMAGED)
    yield None


def with_damage(
    packets: Iterator["VideoPacket | None"], may_be_spliced: bool
) -> Iterator[tuple["VideoPacket | None", bool]]:
    """Each packet, and whether data has been lost by then.

    Where two whole streams are joined, FFmpeg calls one of the first's last packets corrupt.
    The timestamps that jump back just after it tell that from a loss.
    """
    patience = PACKETS_TO_SPLICE if may_be_spliced else 0
    due, previous = math.inf, -math.inf
    for number, packet in enumerate(packets):
        if packet is None:
            yield None, due < math.inf
            return
        if packet.is_corrupt:
            due = min(due, number + patience)
        if may_be_spliced and (stamp := packet.dts) is not None:
            due, previous = math.inf if stamp < previous else due, stamp
        yield packet, number >= due


def thinned(
    packets: Iterator["VideoPacket | None"],
    stream: av.VideoStream,
    wanted: Wanted,
    first_stamp_s: float,
    unwanted: list[float],
) -> Iterator["VideoPacket | None"]:
    """Spares the decoder the unwanted frames that no other is built on.

    The timestamps of all unwanted frames go onto the heap `unwanted`.
    """
    decoder, tick_s = stream.codec_context, float(stream.time_base or 0)
    stand_alone = decoder.name in STANDALONE_FRAMES
    for number, packet in enumerate(packets):
        skip = False
        if number and packet is not None and packet.pts is not None:
            stamp_s = packet.pts * tick_s
            is_shown = stamp_s > first_stamp_s and not (packet.is_discard or packet.is_corrupt)
            if skip := is_shown and not wanted(round(stamp_s - first_stamp_s, 6)):
                heapq.heappush(unwanted, stamp_s)
        if not stand_alone:
            decoder.skip_frame = "NONREF" if skip else "DEFAULT"
        if not (skip and stand_alone):
            yield packet
