"""A whole run of `toolsight teach`: gather, check, teach, compare, and keep the better model."""

import math
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from toolsight.stream.common.files import VIDEO_SUFFIXES, PathLike
from toolsight.stream.common.folders import require_empty_folder
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import ModelError, SettingsError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import SIDES
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.stream.smoothing.raw import unsmoothed
from toolsight.stream.text.writing import writing_to
from toolsight.training.stages_of_work import part_of
from toolsight.training.teach import checks
from toolsight.training.teach.gathering import Budget, gather
from toolsight.training.teach.lesson import Lesson, Score
from toolsight.training.teach.scoring import constant_answer, tally
from toolsight.training.teach.shots import Mark, Shot

TIMELINE_FRAMES: Final = 120
VIDEO_FRAMES: Final = 24
MAX_EFFORT: Final = 100
STAGES: Final = {
    "Reading the labels": (0, 0.12),
    "Teaching the general network": (0.12, 0.3),
    "Labelling more frames": (0.3, 0.38),
    "Teaching the fast network": (0.38, 0.92),
    "Comparing the old and the new model": (0.92, 1),
}


def teach(
    sources: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    model: PathLike | None = None,
    effort: float = 1.0,
    progress: Progress = no_progress,
) -> Lesson:
    """Adapts a model to one camera. Needs the `train` extra.

    Args:
        sources: Results folders with edits, YOLO data sets, or videos.
        out: A new folder, which appears once it is whole. If the new model is worse than the
            old one, it holds only `lesson.json`.
        model: The folder of the model to start from. None is the bundled model.
        effort: A factor on the frames read and the steps taken.
        progress: Called with the share done. An exception from it cancels the work.
    """
    started, out, base = time.monotonic(), Path(out), None if model is None else Path(model)
    paths = [Path(sources)] if isinstance(sources, str | os.PathLike) else list(map(Path, sources))
    if not paths:
        raise SettingsError("give at least one results folder, data set or video to teach from")
    if not 0 < effort <= MAX_EFFORT:
        raise SettingsError(f"the effort must be above 0 and at most {MAX_EFFORT}, not {effort}")
    require_empty_folder(out)
    if base and base.exists() and not any(base.glob("*.safetensors")):
        raise ModelError(f"{base} cannot be taught: it is not a folder that train or teach wrote")
    reading, general, labelling, fast, comparing = (part_of(progress, *s) for s in STAGES.values())
    old = HandDetector(base)
    with _threads() as pool, _staging(out) as folder:
        reading(0, 1)
        budget = Budget(*(math.ceil(n * min(effort, 4)) for n in (TIMELINE_FRAMES, VIDEO_FRAMES)))
        shots = [s for s in pool.map(_finder(old), gather(paths, budget, pool)) if s]
        checks.require_consistent(shots)
        checks.require_enough(
            shots, old.tools, any(p.suffix.lower() in VIDEO_SUFFIXES for p in paths)
        )
        shots = checks.with_some_kept_back(shots)
        named = (mark.tool for shot in shots for mark in shot.marks)
        tools = tuple(dict.fromkeys([*old.tools, *named]))
        reading(1, 2)

        # Importing torch takes seconds, which a wrong call should not wait for.
        from toolsight.training.teach.course import Course

        course = Course(base, tools, folder, effort, pool)
        course.teach_general(shots, general)
        shots = course.label_video(shots, old, labelling)
        course.teach_fast(shots, fast)
        comparing(0, 1)
        scores = _compare(old, base, folder, [shot for shot in shots if shot.held_out], pool)
        seconds = round(time.monotonic() - started, 1)
        better = scores[0].after >= scores[0].before
        name = base.resolve().name if base else "bundled"
        lesson = Lesson(better, scores, _notes(shots, tools), tools, name, seconds)
        for file in [] if better else list(folder.iterdir()):
            file.unlink()
        lesson.save(folder)
        comparing(1, 1)
    return lesson


def stage_at(done: float) -> str:
    return next((name for name, (_, end) in STAGES.items() if done < end), "Done")


@contextmanager
def _threads() -> Iterator[Executor]:
    pool = ThreadPoolExecutor(usable_cores())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    with writing_to(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=f".{out.name}.unfinished-", dir=out.parent)
    with scratch:
        (folder := Path(scratch.name) / out.name).mkdir()
        yield folder
        with writing_to(out):
            if out.is_dir():
                out.rmdir()
            folder.rename(out)


def _finder(detector: HandDetector) -> Callable[[Shot], Shot | None]:
    """Gives boxes to the hands that only a timeline names, and drops a frame that shows none."""

    def with_boxes(shot: Shot) -> Shot | None:
        if all(mark.box for mark in shot.marks):
            return shot
        state = unsmoothed(detector.observe_picture(shot.picture), detector.tools)
        height, width, _ = shot.picture.shape
        said, marks = {mark.side: mark.tool for mark in shot.marks}, []
        for side, hand in zip(SIDES, state.hands, strict=True):
            if hand.box and hand.tool:
                x1, y1, x2, y2 = hand.box
                box = x1 / width, y1 / height, x2 / width, y2 / height
                marks.append(Mark(side, said.get(side, hand.tool), box, side in said))
        return shot._replace(marks=tuple(marks)) if any(m.checked for m in marks) else None

    return with_boxes


def _compare(
    old: HandDetector, base: Path | None, folder: Path, shots: Sequence[Shot], pool: Executor
) -> tuple[Score, ...]:
    """The first score decides."""
    old_fast = old if old.network == "general" else HandDetector(base, network="fast")
    before, after = (
        tally(d, shots, pool) for d in (old_fast, HandDetector(folder, network="fast"))
    )
    hands, constant = before.hands, constant_answer(shots)
    if all(shot.origin == "video" for shot in shots):
        title = "The fast network agrees with the old model"
        return (Score(title, hands, before.named, after.named, constant),)
    alone = Score("Found by the fast network alone", hands, before.found, after.found)
    before, after = (tally(detector, shots, pool) for detector in (old, HandDetector(folder)))
    return (
        Score("Hands found with the right tool", hands, before.named, after.named, constant),
        Score("Hands found on the right side", hands, before.found, after.found),
        alone,
    )


def _notes(shots: Sequence[Shot], tools: Sequence[str]) -> tuple[str, ...]:
    learned = Counter(shot.origin for shot in shots if not shot.held_out)
    words = {"boxes": "boxed", "timeline": "from timelines", "video": "model-labelled"}
    parts = ", ".join(f"{count} {words[origin]}" for origin, count in learned.items())
    kept_back = len(shots) - learned.total()
    notes = [
        f"It learned from {learned.total()} frames ({parts}), and was checked on {kept_back} more. "
        "Frames of the same recording flatter a model."
    ]
    shown = {mark.tool for shot in shots if not shot.held_out for mark in shot.marks}
    if unseen := [tool.replace("_", " ") for tool in tools if tool not in shown]:
        notes.append(
            f"No frame showed these, so the model may now miss them: {', '.join(unseen)}. "
            "If they occur, box or confirm them too."
        )
    return tuple(notes)
