"""Where one feed's files lie, and which of them came from its camera."""

from collections.abc import Collection
from pathlib import Path
from typing import Final

from toolsight.stream.live.camera_memory import camera_key
from toolsight.stream.live.settings import FeedSettings
from toolsight.stream.results.recordings import RECORDINGS, Stored, runs_in, stamp, stored_in

FOR_CASES: Final = ".for-cases"
"""When only cases are recorded: footage that waits to become a clip, or to be deleted."""


class FeedFolder:
    def __init__(self, out: Path, feed: FeedSettings, run_id: str) -> None:
        self.name, self.path, self._run_id = feed.file_name, out / feed.file_name, run_id
        self._camera = camera_key(feed.origin)
        self.own = self.path / f".camera-{self._camera}"

    def runs(self) -> set[str]:
        """This camera's, earlier ones included."""
        return runs_in(self.path, self._camera)

    def new_results(self, utc_s: float) -> Path:
        self._claim()
        return self.path / stamp(utc_s, self._run_id)

    def new_video(self, kind: str, utc_s: float) -> Path:
        self._claim()
        (self.path / kind).mkdir(exist_ok=True)
        return self.path / kind / f"{self.name}-{stamp(utc_s, self._run_id)}.mp4"

    def results(self, runs: Collection[str]) -> list[Stored]:
        return [found for found in stored_in(self.path, "", "") if found.run in runs]

    def videos(self, kind: str = RECORDINGS) -> list[Stored]:
        """Of any camera."""
        return stored_in(self.path / kind, f"{self.name}-", ".mp4")

    def _claim(self) -> None:
        (self.own / "runs").mkdir(parents=True, exist_ok=True)
        (self.own / "runs" / self._run_id).touch()
