"""Clean footage that a browser plays: a whole recording, or a clip of it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Final, Protocol

import av

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import OutputError, first_line
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.text.writing import replacing
from toolsight.stream.video.copying import CannotCopy, browsers_play, copy_packets
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame, Sighting
from toolsight.stream.video.geometry import Size
from toolsight.stream.video.sound import Sound
from toolsight.stream.video.writer import VideoWriter

PROGRESS_STEP_S: Final = 0.25
SAME_MOMENT_S: Final = 0.004
"""Above the rounding of stored times, and below half a frame at 120 a second."""
LONGEST_KEYFRAME_GAP_S: Final = 20

Stretches = Sequence[tuple[float, float | None]]
"""Start and end in seconds; None is the end of the video."""


class Moment(Protocol):
    """What is needed of a `HandState`."""

    @property
    def time_s(self) -> float: ...
    @property
    def hands(self) -> Iterable[Sighting]: ...


def needs_encoding(video: VideoFile) -> bool:
    """As far as its first file tells."""
    first = next(video.tracks(video.span.start_s, video.span.end_s), (None,))[0]
    return not (video.is_clean and browsers_play(first))


def write_footage(
    video: VideoFile,
    out: Path,
    *,
    states: Iterable[Moment] = (),
    keep_audio: bool = False,
    hidden: Stretches = (),
    progress: Progress = no_progress,
) -> Path:
    """An MP4 of `video.span` without tags. Its time 0 is the span's start.

    Packets are copied where the view hides nothing in them. Under `hands_only`, `states` say what
    stays sharp. The `hidden` stretches are black.
    """
    span = video.span
    total_s = min(span.end_s, video.duration_s or math.inf) - span.start_s
    due_s = 0.0

    def reached(time_s: float) -> None:
        nonlocal due_s
        if time_s >= due_s:
            due_s = time_s + PROGRESS_STEP_S
            progress(time_s, total_s if 0 < total_s < math.inf else None)

    try:
        with replacing(out) as scratch:
            if not needs_encoding(video) and not _may_be_copied_along(hidden, span):
                with suppress(CannotCopy):
                    copy_packets(video, scratch, keep_audio, reached)
                    return out
            with closing(video.frames(count=False)) as frames:
                _encode(video, as_shown(frames, states, hidden), scratch, keep_audio, reached)
    except (av.FFmpegError, OSError) as error:
        raise OutputError(f"{out} cannot be written: {first_line(error)}") from error
    return out


def cover_video(
    path: Path,
    picture_wh: Size,
    recorded: View,
    view: View,
    states: Iterable[Moment] = (),
    start_s: float = 0.0,
) -> None:
    """Rewrites stored footage, which obeys `recorded`, to obey `view`.

    `start_s` is the time of its first frame on the clock of `states`.
    """
    video = VideoFile.of_segments([(path, start_s)], picture_wh, recorded, view, Span(start_s))
    if not video.is_clean:
        write_footage(video, path, states=states, keep_audio=True)


def as_shown(
    frames: Iterable[Frame], states: Iterable[Moment], hidden: Stretches = ()
) -> Iterator[Frame]:
    """Each frame with the hands of its own moment, if there is a state for it."""
    moments = iter(states)
    state: Moment | None = None
    for frame in frames:
        if frame.geometry.view.hands_only:
            while state is None or state.time_s < frame.time_s - SAME_MOMENT_S:
                if (state := next(moments, None)) is None:
                    break
            if state and state.time_s <= frame.time_s + SAME_MOMENT_S:
                frame = frame.showing(state.hands)
        is_hidden = any(a <= frame.time_s and (b is None or frame.time_s < b) for a, b in hidden)
        yield frame.hidden() if is_hidden else frame


def _may_be_copied_along(hidden: Stretches, span: Span) -> bool:
    """A copy reaches from the keyframe before the span to a few frames past it."""
    start_s, end_s = span.start_s - LONGEST_KEYFRAME_GAP_S, span.end_s + 1
    return any(a < end_s and (b is None or b > start_s) for a, b in hidden)


def _encode(
    video: VideoFile,
    frames: Iterable[Frame],
    out: Path,
    keep_audio: bool,
    reached: Callable[[float], None],
) -> None:
    start_s = video.span.start_s
    sound = Sound(video, start_s) if keep_audio else None
    with closing(VideoWriter(out, video.fps, sound=sound, start_s=start_s)) as writer:
        for frame in frames:
            writer.write(frame.shown(), frame.time_s)
            reached(frame.time_s - start_s)
