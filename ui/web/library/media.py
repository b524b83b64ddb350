"""A recording's pictures. All of them pass through its view, so none shows what a mask hides."""

from functools import lru_cache
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.analysis.annotating import draw_video
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError
from toolsight.stream.results import names
from toolsight.stream.results.folder import Results
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.tracking.edits import corrections
from toolsight.stream.tracking.series import Interval
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.footage import SAME_MOMENT_S, as_shown, needs_encoding, write_footage
from toolsight.stream.video.frame import Frame
from toolsight.ui.web.library.cache import digest
from toolsight.ui.web.library.catalog import Extent
from toolsight.ui.web.library.recording import NO_SOURCE, Recording

COPIED_PIECE_S: Final = 600
ENCODED_PIECE_S: Final = 20
"""A player waits for the piece that it needs, and not for the whole recording."""


class Media:
    """As the masks are when it is made."""

    def __init__(self, recording: Recording) -> None:
        results = self._results = recording.results
        self._cache, self._view, self._manifest = recording.cache, results.view, results.manifest
        self.source = recording.footage_path()
        self._hidden = results.hidden_stretches()

    @property
    def look(self) -> str:
        """Changes whenever a picture would."""
        manifest = self._manifest
        sharp = self._view.hands_only and (manifest.model, manifest.settings)
        return digest((self._view, self._hidden, manifest.settings.keep_audio, sharp))

    def pieces(self) -> list[Interval]:
        """The spans of the footage's files. The last takes in what is too short for one more."""
        if self.source is None:
            return []
        encodes = self._view.hides or _needs_encoding(
            self.source, self._view, self._manifest.created
        )
        length_s, whole = (
            ENCODED_PIECE_S if encodes else COPIED_PIECE_S,
            self._results.summary_as(Extent),
        )
        count = max(1, round(whole.duration / length_s))
        starts_s = [whole.start_s + number * length_s for number in range(count)]
        if count > 1:  # On a frame, so that no moment at a join lacks its picture.
            starts_s[1:] = [nearest_frame_s(self._results, start_s) for start_s in starts_s[1:]]
        edges_s = list(dict.fromkeys([*starts_s, whole.start_s + whole.duration]))
        return list(map(Interval, edges_s, edges_s[1:]))

    def frame_at(self, time_s: float) -> Frame:
        """Never one from before or after the span that was analysed."""
        whole = self._results.summary_as(Extent)
        last_s = whole.start_s + whole.duration - SAME_MOMENT_S
        frame = self._video().frame_at(max(whole.start_s, min(time_s, last_s)))
        states = self._results.series(frame.time_s - 1, frame.time_s + 1).states()
        return next(as_shown([frame], states, self._hidden))

    def clip(self, name: str, span: Interval, progress: Progress = no_progress) -> Path:
        """Clean footage, whose time 0 is the span's start."""

        def write(out: Path, progress: Progress) -> None:
            write_footage(
                self._video(Span(*span)),
                out,
                states=self._results.series(*span).states() if self._view.hands_only else (),
                keep_audio=self._manifest.settings.keep_audio,
                hidden=self._hidden,
                progress=progress,
            )

        return self._cache.made(name, (self.look, span), write, progress)

    def annotated(self, progress: Progress = no_progress) -> Path:
        """The stored one where it is up to date, or where it is all that there is."""
        results, manifest = self._results, self._manifest
        stored, shown = results.video_path(), corrections(results.edits())
        is_current = shown == corrections(results.edit_log.edits(manifest.exported))
        if stored and (not self.source or (is_current and not manifest.video_outdated)):
            return stored

        def draw(out: Path, progress: Progress) -> None:
            draw_video(results, out, self._video(manifest.settings.span), progress)

        version = self.look, manifest.model, manifest.settings, shown
        return self._cache.made(names.VIDEO, version, draw, progress)

    def _video(self, span: Span | None = None) -> VideoFile:
        if self.source is None:
            raise InputError(NO_SOURCE)
        return VideoFile(self.source, self._view, span)


def nearest_frame_s(results: Results, time_s: float) -> float:
    """The nearest moment at which a frame begins, or the last one ends."""
    near = results.unedited(time_s - 1, time_s + 1)
    edges_s = np.concatenate([near.times_s, near.ends_s])
    return float(edges_s[np.abs(edges_s - time_s).argmin()]) if len(near) else time_s


@lru_cache(maxsize=64)
def _needs_encoding(source: Path, view: View, _created: float) -> bool:
    """Remembered, since each edit asks, and the answer takes decoding a frame."""
    return needs_encoding(VideoFile(source, view))
