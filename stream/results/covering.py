"""Added masks, painted for good into the footage that toolsight itself stored."""

import os
from dataclasses import replace
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.stream.results import names
from toolsight.stream.results.commit import link_or_copy
from toolsight.stream.results.draft import Draft
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.recordings import RECORDINGS, stored_in
from toolsight.stream.results.source import describe_source
from toolsight.stream.video.footage import cover_video

FEED_VIDEOS: Final = (RECORDINGS, "annotated")


def cover_clip(results: Results, draft: Draft, manifest: Manifest) -> Manifest:
    """A live case's clip, which is its source. A user's own video is never changed."""
    clip, source = results.path(names.FOOTAGE), manifest.source
    if not (manifest.run and source and clip.is_file() and source.is_in(clip)):
        return manifest
    link_or_copy(clip, new := draft.path / names.FOOTAGE)
    cover_video(new, manifest.picture_wh, manifest.settings.view, results.view)
    draft.notes.append(f"the mask is painted into {names.FOOTAGE} for good")
    return replace(manifest, source=replace(describe_source(new, draft.path), routes=source.routes))


def cover_recordings(results: Results) -> list[str]:
    """Each of a feed's videos that holds any of these results' time. Returns notes for the user."""
    manifest, feed = results.manifest, results.folder.resolve().parent
    if manifest.run is None or manifest.start_utc_s is None:
        return []
    if manifest.source:
        return ["the feed's own recordings, if it kept any, need the mask on the feed's results"]
    first_utc_s = manifest.start_utc_s + manifest.start_s
    covered, notes = 0, []
    for kind in FEED_VIDEOS:
        videos = [
            v for v in stored_in(feed / kind, f"{feed.name}-", ".mp4") if v.run == manifest.run
        ]
        begun = sum(video.utc_s <= first_utc_s for video in videos)
        for utc_s, _, path in videos[max(begun - 1, 0) :]:
            if utc_s < first_utc_s + manifest.duration_s:
                before = path.stat()
                try:
                    cover_video(path, manifest.picture_wh, manifest.settings.view, results.view)
                except InputError as error:
                    notes.append(f"a recording could not be masked: {error}")
                    continue
                os.utime(path, (before.st_atime, before.st_mtime))  # Its age decides its deletion.
                covered += 1
    if covered:
        notes.append(
            f"the mask is painted into {covered} of the feed's videos for good; "
            "cases that were cut from them have clips of their own"
        )
    return notes
