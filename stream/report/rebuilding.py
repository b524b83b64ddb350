"""Results made again without the detector: smoothed otherwise, or from a corrected timeline."""

import filecmp
import itertools
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Final, NamedTuple

from toolsight.stream.common.files import PathLike
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.hands.states import HandState
from toolsight.stream.live.messages import utc_text
from toolsight.stream.report.replay import corrected_states, read_corrections, smoothed_states
from toolsight.stream.report.stored import is_finished, reading_summary
from toolsight.stream.results import folder as files
from toolsight.stream.results.folder import OUTDATED_VIDEO, Results
from toolsight.stream.results.output_folder import describe_source, staging
from toolsight.stream.results.video import AnnotatedVideo, alerts_at
from toolsight.stream.results.writer import ResultsWriter
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import OFFLINE, Method, Smoothing
from toolsight.stream.text.writing import writing_to
from toolsight.stream.video.file import VideoFile

NEEDED: Final = (
    "name",
    "frames",
    "fps",
    "picture_wh",
    "region",
    "tools",
    "edited",
    "video",
    "events",
)
PROGRESS_EVERY: Final = 64


class Rebuilt(NamedTuple):
    results: Results
    notes: list[str]
    """What became of the earlier timeline and video, in words for the user."""


def rebuild(
    folder: PathLike,
    smoother: Method | None = None,
    delay_s: float | None = None,
    *,
    out: PathLike | None = None,
    source: PathLike | None = None,
    redraw: bool = True,
    discard_corrections: bool = False,
    progress: Progress = no_progress,
) -> Rebuilt:
    """Rebuilds a results folder in place, or as a new folder under `out`.

    With a smoother, a delay or `discard_corrections`, the stored observations are smoothed again.
    Otherwise changes to segments.csv are applied. `source` is the video, if it has moved.
    """
    earlier = Results(folder)
    with reading_summary(earlier):
        about = earlier.summary | {key: earlier.summary[key] for key in NEEDED}
        about["problems"] = about["problems"] + ["the run was cut off"] * (not is_finished(earlier))
        settings = Analysis.from_summary(about["settings"])
    target = Path(out) / earlier.folder.resolve().name if out else earlier.folder
    if not out and not is_finished(earlier):
        raise OutputError(f"{target} is unfinished and may still be written to: add --out")
    if out and target.exists():
        raise OutputError(f"{target} exists already: choose another --out")

    notes = []
    if changed := smoother is not None or delay_s is not None or discard_corrections:
        if not (out or discard_corrections) and (about["edited"] or read_corrections(earlier)):
            raise OutputError(
                f"{earlier.folder} has a corrected timeline, which smoothing again would replace: "
                "write elsewhere with --out, or add --discard-corrections"
            )
        method, delay = settings.smoothing.method, settings.smoothing.delay_s
        smoothing = Smoothing(smoother or method, delay if delay_s is None else delay_s)
        settings = replace(settings, smoothing=smoothing)
        about |= {"settings": about["settings"] | settings.to_summary(), "edited": False}
        states = smoothed_states(earlier, smoothing)
    else:
        corrections = read_corrections(earlier)
        states = corrected_states(earlier, corrections)
        if changed := corrections is not None:
            about["edited"] = True
            notes.append("applied the corrections in segments.csv")

    had_video = about["video"] in files.VIDEOS
    old_video = earlier.folder / str(about["video"])
    outdated = changed or about["video"] == OUTDATED_VIDEO
    wanted = redraw and (source or (had_video and (outdated or not old_video.is_file())))
    footage = _footage(earlier, source, settings) if wanted else None
    keep_video = had_video and not footage and old_video.is_file()
    about |= {"video": None, "video_outdated": keep_video and outdated}
    if footage:
        about |= {"video": files.VIDEO, "source": describe_source(footage.path)}
    elif keep_video:
        about["video"] = OUTDATED_VIDEO if outdated else files.VIDEO
    if about["video_outdated"]:
        notes.append(
            f"the video still shows the earlier labels, so it is named {OUTDATED_VIDEO}: "
            "to draw it again, run 'toolsight report' with --source and the original video"
        )

    with writing_to(target), staging(target.resolve(), overwrite=not out) as scratch:
        _write(earlier, scratch, about, states, footage, progress)
        if keep_video:
            _link(old_video, scratch / about["video"])
        if out:
            _link(earlier.folder / files.OBSERVATIONS, scratch / files.OBSERVATIONS)
        elif kept := _set_aside(target / files.SEGMENTS, scratch / files.SEGMENTS):
            notes.append(f"the earlier timeline is kept as {kept.name}")
    return Rebuilt(Results(target), notes)


def _footage(results: Results, given: PathLike | None, settings: Analysis) -> VideoFile | None:
    """The very video that was analysed, if it can still be had."""
    known = results.summary.get("source") or {}
    path = Path(given or known.get("path", ""))
    if path.is_file() and describe_source(path)["fingerprint"] == known.get("fingerprint"):
        return VideoFile(path, settings.view, settings.span)
    if given:
        raise InputError(f"{given} is not the video that {results.folder} was made from")
    return None


def _write(
    earlier: Results,
    folder: Path,
    about: Mapping[str, Any],
    states: Iterable[HandState],
    footage: VideoFile | None,
    progress: Progress,
) -> None:
    with ExitStack() as stack:
        zero_s = about.get("start_utc_s")  # Only a live feed's results have one.
        utc = None if zero_s is None else lambda time_s: utc_text(zero_s + time_s)
        writer = stack.enter_context(closing(ResultsWriter(folder, about, utc)))
        after_outage = set()
        for before, observation in itertools.pairwise(
            itertools.chain([None], earlier.observations())
        ):
            if observation:
                writer.observe(observation)
                if before is None:
                    after_outage.add(observation.frame)
        video = None
        if footage:
            keep_audio = about["settings"]["keep_audio"]
            video = AnnotatedVideo(folder / files.VIDEO, footage, OFFLINE, keep_audio)
            stack.enter_context(video)
        for count, state in enumerate(states):
            if state.frame in after_outage:
                writer.interrupt()
            writer.add(state)
            if video:
                video.add(state, alerts_at(state.time_s, about["events"]))
            if count % PROGRESS_EVERY == 0:
                progress(count, about["frames"])
        written = writer.finish()["frames"]
    if is_finished(earlier) and written != about["frames"]:
        raise InputError(
            f"{earlier.folder} is damaged: it holds {written} of {about['frames']} frames"
        )


def _link(existing: Path, new: Path) -> None:
    try:
        new.hardlink_to(existing)
    except OSError:  # Another disk, or one without links.
        shutil.copyfile(existing, new)


def _set_aside(old: Path, new: Path) -> Path | None:
    """Keeps whatever a user typed into segments.csv, notes included.

    It is the first change to the folder, so a file that a spreadsheet has locked stops all of it.
    """
    if not old.exists() or filecmp.cmp(old, new, shallow=False):
        return None
    names = (old.with_stem(f"{old.stem}.earlier-{number}") for number in itertools.count(1))
    return old.rename(next(name for name in names if not name.exists()))
