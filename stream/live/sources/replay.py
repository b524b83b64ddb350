"""A video file, played at its own pace as if it were a camera."""

import threading
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.stream.live.settings import FeedSettings
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame

NEXT_LAP: Final = "the file starts again"


class Replay(LiveSource):
    def __init__(self, settings: FeedSettings, out: Path | None = None) -> None:
        super().__init__(settings, out)
        self._file = VideoFile(
            Path(str(settings.origin)), replace(settings.view, crop=None, masks=())
        )
        self._place_view(self._file.geometry)
        self.fps = self._file.fps
        for note in self._file.notes:
            self._note(note)

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        while self._awaits_peers() and not stop.wait(0.05):
            pass
        while not stop.is_set():
            try:
                yield from self._play(stop)
                self.problems = self._file.problems
            except InputError as error:
                self.problems = [str(error)]
                break
            if not self.settings.loop:
                break
            self._interrupt(NEXT_LAP)
        self._interrupt("; ".join(self.problems) or "the file has ended", final=True)

    def _play(self, stop: threading.Event) -> Generator[Frame]:
        start_s = self._time_s + 1 / self.fps if self._index >= 0 else 0.0
        with closing(self._file.frames(stop)) as frames:
            for frame in frames:
                time_s = round(start_s + frame.time_s, 6)
                if stop.wait(time_s - self.now_s()):
                    return
                geometry = self._place_view(frame.geometry)
                self._index, self._time_s = self._index + 1, time_s
                yield Frame(self._index, time_s, frame.image, geometry, self._connection)
