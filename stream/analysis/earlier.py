"""What an analysis does about the results that it finds in its place."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.results import names
from toolsight.stream.results.draft import Draft, FolderTakenError
from toolsight.stream.results.editing import import_table
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.output_folder import choose_folder
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.detection import Detection
from toolsight.stream.tracking.edits import Edit

BUNDLED_BEFORE: Final = frozenset(
    {
        "358e55f54703f92fd8ee0a53badd30e844bb8d882cfa37a3ac3109d80833812e",
        "df1a94b813868b0b334b7d3d9d6d176fbf27c567c12707c04d1d71e0c8bd551f",
    }
)
"""The hand models of earlier releases, by SHA-256. An upgrade does not undo an archive's work."""


def holds_files(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())


def checked_results(folder: Path, settings: Analysis, detector: HandDetector) -> Results:
    """The results in `folder`, which must be whole and made in this way."""
    results = Results(folder)
    earlier = results.manifest
    if earlier.is_of_0_1 and settings.detection == Detection():  # There was no choice then.
        settings = replace(settings, detection=earlier.settings.detection)
    had, wanted = earlier.settings.to_summary(), settings.to_summary()
    changed = [name for name in wanted if had[name] != wanted[name]]
    was_bundled = earlier.model.get("sha256") in BUNDLED_BEFORE
    if earlier.model != detector.identity and not (was_bundled and detector.is_bundled):
        changed.append("model")
    if changed:
        raise OutputError(
            f"{folder} holds this video's results with other settings ({', '.join(changed)}): "
            "choose another --out, or add --overwrite, which keeps your edits"
        )
    needed = [names.HANDS, names.SEGMENTS]
    if settings.video:
        needed.append(earlier.video or names.VIDEO)
    if missing := [name for name in needed if not results.path(name).exists()]:
        source = " with --source" if missing[-1] in names.VIDEOS else ""
        raise OutputError(
            f"{folder} has lost its {missing[0]}: run 'toolsight report'{source} to write it again"
        )
    return results


def carry_over(earlier: Results, manifest: Manifest) -> tuple[Manifest, list[Edit]]:
    """What a new analysis keeps of the one before: its date, its place in time and its edits."""
    with suppress(InputError):  # A table that cannot be read is kept as a copy later.
        import_table(earlier)
    keys = ["created", "start_utc_s", "run", "camera"]
    if earlier.manifest.start_utc_s is not None:  # A feed's footage does not tell these.
        keys += ["name", "problems"]
    kept = {key: getattr(earlier.manifest, key) for key in keys}
    return replace(manifest, exported=earlier.revision, **kept), earlier.edits()


def publish_elsewhere(
    draft: Draft, video: Path, settings: Analysis, detector: HandDetector
) -> Results:
    while True:
        folder = choose_folder(draft.folder.parent, video, set())
        if holds_files(folder):  # The other run had the same video.
            return checked_results(folder, settings, detector)
        with suppress(FolderTakenError):
            draft.move_to(folder)
            return Results(folder)
