"""The whole job on a drawn clip: draw it, analyse it as any video, and check the answer."""

import itertools
import os
from dataclasses import dataclass
from pathlib import Path

from toolsight.stream.analysis.recording import analyze
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.demo import DEFAULT_SECONDS, DEFAULT_SEED
from toolsight.stream.demo.clips import Clip, write_clip
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.results.folder import Results


@dataclass(frozen=True)
class Demo:
    clip: Clip
    results: Results


def run_demo(
    out: str | os.PathLike[str],
    seed: int = DEFAULT_SEED,
    seconds: float = DEFAULT_SECONDS,
    detector: HandDetector | None = None,
    progress: Progress = no_progress,
) -> Demo:
    """Writes `out/demo.mp4` and `out/demo/`, or `demo-2` and so on if those are taken."""
    folder = Path(out)
    names = (f"demo-{number}" if number > 1 else "demo" for number in itertools.count(1))
    name = next(n for n in names if not (folder / n).exists() and not any(folder.glob(f"{n}.*")))

    def half(before: float) -> Progress:
        return lambda done, total: progress(before + done / (total or seconds), 2)

    clip = write_clip(folder / f"{name}.mp4", seed, seconds, progress=half(0))
    return Demo(clip, analyze(clip.video, folder, detector=detector, progress=half(1)))
