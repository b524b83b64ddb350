"""summary.json: the manifest and the figures, for people and their programs."""

import json
from dataclasses import is_dataclass
from typing import Any, NamedTuple

import numpy as np

from toolsight.stream.figures.cases import Case, summarise
from toolsight.stream.figures.model import Figures
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.tracking.edits import added_masks, corrections
from toolsight.stream.tracking.series import Series

_compact = json.JSONEncoder(allow_nan=False, default=vars).encode


class Review(NamedTuple):
    """A recording as its edits leave it."""

    series: Series
    figures: Figures
    cases: list[Case]


def review(results: Results) -> Review:
    series, manifest = results.series(), results.manifest
    # A feed in which nobody works holds no case. A file is one.
    is_feed = manifest.run is not None and manifest.source is None
    return Review(series, *summarise(series, results.edits(), whole=not is_feed))


def outline(manifest: Manifest) -> dict[str, Any]:
    """All that unfinished results say."""
    source = manifest.source
    content = manifest.to_json() | {
        "duration": manifest.duration_s,
        "complete": manifest.complete,
        "edited": False,
        "video_outdated": manifest.video_outdated,
        "source": source
        and {"path": manifest.name, "bytes": source.bytes, "fingerprint": source.fingerprint},
        "start_utc": None if manifest.start_utc_s is None else manifest.utc(manifest.start_s),
    }
    for key in "source", "start_utc", "start_utc_s", "run", "camera", "dropped":
        if content[key] is None:
            del content[key]
    del content["exported"], content["checksums"], content["duration_s"]
    return content


def summary_text(results: Results, found: Review) -> str:
    series, edits = found.series, results.edits()
    used = zip(*series.runs(series.general), strict=True)
    content = {
        **outline(results.manifest),
        "edited": bool(corrections(edits)),
        "added_masks": added_masks(edits),
        "looked_frames": int(np.count_nonzero(~np.isnan(series.scores[:, 0, 0]))),
        "network_spans": [
            {
                "network": "general" if series.general[first] else "fast",
                "start": round(float(series.times_s[first]), 4),
                "end": round(float(series.ends_s[last]), 4),
            }
            for first, last in used
        ],
        **vars(found.figures),
        "cases": found.cases,
    }
    return _json(content) + "\n"


def _json(value: object, indent: str = "\n") -> str:
    """Each item of a list takes one line. Indenting all would take half the time of an edit."""
    value, deeper = vars(value) if is_dataclass(value) else value, indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{json.dumps(key)}: {_json(item, deeper)}" for key, item in value.items())
        return f"{{{deeper}{f',{deeper}'.join(lines)}{indent}}}"
    if isinstance(value, list | tuple) and value and not isinstance(value[0], int | float):
        return f"[{deeper}{f',{deeper}'.join(map(_compact, value))}{indent}]"
    return _compact(value)
