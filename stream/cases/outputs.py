"""A case by itself: its report and its clip."""

from pathlib import Path
from typing import Final

from toolsight.stream.common.files import PathLike
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.report.page import case_report
from toolsight.stream.report.stored_cases import numbered_case, read_cases
from toolsight.stream.results.folder import Results
from toolsight.stream.results.names import MANIFEST, REPORT, SUMMARY
from toolsight.stream.results.recordings import recorded_footage
from toolsight.stream.settings.analysis import Span
from toolsight.stream.text.writing import write_text, writing_to
from toolsight.stream.tracking.series import TOLERANCE_S, Interval
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.footage import write_footage

CLIP: Final = "clip.mp4"


def cut_clip(
    results: Results,
    span: Interval,
    out: Path,
    progress: Progress = no_progress,
) -> Path:
    """Clean footage of a span, with every mask. It is copied, not encoded, where that is safe."""
    # A stored start is rounded, and must not lose the first frame.
    cut = Span(max(span.start_s - TOLERANCE_S / 10, 0), span.end_s)
    path = results.source_path()
    video = VideoFile(path, results.view, cut) if path else recorded_footage(results, cut)
    if video is None:
        raise InputError(f"the video of {results.folder} is no longer where it was analysed")
    manifest, view = results.manifest, results.view
    return write_footage(
        video,
        out,
        states=results.series(*span).states() if view.hands_only else (),
        keep_audio=manifest.settings.keep_audio,
        hidden=results.hidden_stretches(),
        progress=progress,
    )


def save_case(
    results: Results | PathLike,
    number: int,
    out: PathLike,
    *,
    clip: bool = True,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> Path:
    """Writes a case's report.html and clip.mp4, and returns the report.

    Args:
        results: The recording, or its results folder.
        number: The case's place in it, from 1.
        out: The folder to write into.
        clip: Cut the clip, which needs the original video.
        overwrite: Replace an earlier report and clip there.
        progress: Called with the seconds of the clip that are done, and their total.
    """
    results, folder = results if isinstance(results, Results) else Results(results), Path(out)
    case = numbered_case(read_cases(results)[1], number)
    if any((folder / name).exists() for name in (MANIFEST, SUMMARY)):
        raise OutputError(f"{folder} is a results folder: save the case elsewhere")
    if not overwrite and any((folder / name).exists() for name in (REPORT, CLIP)):
        raise OutputError(f"{folder} holds a case already, and overwrite is not set")
    page = case_report(results, number, f"./{CLIP}" if clip else None)
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if clip:
            cut_clip(results, case.span, folder / CLIP, progress)
        else:
            (folder / CLIP).unlink(missing_ok=True)  # It may show another case.
        write_text(folder / REPORT, page)
    return folder / REPORT
