"""`toolsight teach`, in a process of its own: the server loads no torch, and can stop it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError, ToolsightError
from toolsight.training.teach.lesson import Lesson, missing_packages, read_lesson
from toolsight.ui.web.library.recording import Recording
from toolsight.ui.web.library.taught import TaughtModels
from toolsight.ui.web.scratch import without_folders

COMMAND: Final = (sys.executable, "-P", "-m", "toolsight", "teach")
"""With -P, no file in the working folder can stand in for a library."""
UNFINISHED: Final = ".teaching-"

_one_at_a_time = threading.Lock()
"""A run takes every core."""


@dataclass
class Run:
    name: str
    recordings: list[str]
    busy: bool = True
    stage: str = "Starting"
    share: float = 0.0
    error: str | None = None
    lesson: Lesson | None = None


class Teaching:
    def __init__(self, models: TaughtModels, base: Path | None) -> None:
        self._models, self._base = models, base
        self.run: Run | None = None
        """The one at work, or the last."""
        self._process: subprocess.Popen[str] | None = None
        self._watcher: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return bool(self.run and self.run.busy)

    def start(self, recordings: Sequence[Recording], name: str) -> None:
        if missing := missing_packages():
            raise InputError(
                f"Teaching needs packages that this server lacks: {', '.join(missing)}."
            )
        if not recordings:
            raise InputError("Tick at least one recording to learn from.")
        run = Run(self._models.free_name(name), [recording.name for recording in recordings])
        if not _one_at_a_time.acquire(blocking=False):
            raise InputError("Another model is being taught. Try again when that is done.")
        try:
            self._models.folder.mkdir(exist_ok=True)
            out = Path(tempfile.mkdtemp(prefix=UNFINISHED, dir=self._models.folder), run.name)
            self._process = process = self._launch(recordings, out)
        except BaseException:
            _one_at_a_time.release()
            raise
        files = [out, *(file for recording in recordings for file in recording.files)]
        self.run = run
        self._watcher = threading.Thread(target=self._watch, args=(run, process, out, files))
        self._watcher.start()

    def cancel(self) -> None:
        """Stops the run, or forgets the last."""
        if self._process and self._watcher:
            self._process.kill()
            self._watcher.join()
        self.run = None

    def tidy(self) -> None:
        """Removes what a server that was killed has left."""
        for folder in self._models.folder.glob(f"{UNFINISHED}*"):
            shutil.rmtree(folder, ignore_errors=True)

    def _launch(self, recordings: Sequence[Recording], out: Path) -> subprocess.Popen[str]:
        command = [*COMMAND, "--json-progress", "--out", str(out)]
        if self._base:
            command += ["--model", str(self._base)]
        with out.with_name(".log").open("wb") as log:
            return subprocess.Popen(
                [*command, *(str(recording.folder) for recording in recordings)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                errors="replace",
                # Its temporary files hold pictures, and must go even if it is killed.
                env=os.environ | {"TMPDIR": str(out.parent), "PYTHONUTF8": "1"},
            )

    def _watch(
        self, run: Run, process: subprocess.Popen[str], out: Path, files: Sequence[Path]
    ) -> None:
        try:
            with process:
                for line in process.stdout or ():
                    with suppress(ValueError, KeyError, TypeError):  # A library's own output.
                        step = json.loads(line)
                        run.stage, run.share = str(step["stage"]).capitalize(), float(step["done"])
            if process.returncode:
                raise InputError(_cause(process.returncode, out.with_name(".log")))
            lesson = read_lesson(out)
            if lesson.better:
                out.rename(self._models.folder / run.name)
            run.lesson = lesson
        except (ToolsightError, OSError) as error:
            run.error = without_folders(error, *files)
        finally:
            shutil.rmtree(out.parent, ignore_errors=True)
            run.busy = False
            _one_at_a_time.release()


def _cause(status: int, log: Path) -> str:
    if status < 0:
        return "Teaching was stopped. The server may have run out of memory."
    lines = log.read_text("utf-8", "replace").strip().splitlines() or ["Teaching failed."]
    return lines[-1].removeprefix("toolsight: ").removeprefix("error: ")
