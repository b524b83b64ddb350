"""BORIS's project files (format 7) and its exported events: a subject for each hand."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Any, Final, TypeVar

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES, Segment
from toolsight.stream.report.wording import hex_colour
from toolsight.stream.text.reading import Row, canonical_name, read_table, read_text
from toolsight.stream.timelines.annotations import Annotation, track_name

PLAYERS: Final = 8
STOP_AHEAD_S: Final = 0.001
"""As BORIS does itself, a state stops this long before the next one starts."""
COLUMNS: Final = ("subject", "behavior")

Found = TypeVar("Found")
Toggle = tuple[float, str, str]
"""Time, subject and behaviour. Of a pair, the first starts a state and the second stops it."""


def project_text(
    segments: Sequence[Segment], tools: Sequence[str], video_name: str, fps: float
) -> str:
    """A project with one observation. BORIS looks for the video beside the file."""
    events = sorted(
        [round(time_s, 3), track_name(segment.side), segment.tool, "", ""]
        for segment in segments
        if segment.tool
        for time_s in (segment.start_s, segment.end_s - STOP_AHEAD_S)
    )
    now = datetime.now().isoformat(timespec="seconds")
    length_s = max((segment.end_s for segment in segments), default=0.0)
    media = {"length": round(length_s, 3), "fps": fps, "hasVideo": True, "hasAudio": False}
    observation = {
        "file": {str(n): [video_name] if n == 1 else [] for n in range(1, PLAYERS + 1)},
        "type": "MEDIA",
        "date": now,
        "description": "",
        "time offset": 0.0,
        "events": events,
        "observation time interval": [0, 0],
        "independent_variables": {},
        "visualize_spectrogram": False,
        "visualize_waveform": False,
        "close_behaviors_between_videos": False,
        "media_info": {key: {video_name: value} for key, value in media.items()}
        | {"offset": {"1": 0.0}},
    }
    project = {
        "time_format": "hh:mm:ss",
        "project_date": now,
        "project_name": Path(video_name).stem,
        "project_description": "The tool in each hand, from toolsight",
        "project_format_version": "7.0",
        "subjects_conf": {
            str(number): {"key": side[0], "name": track_name(side), "description": ""}
            for number, side in enumerate(SIDES)
        },
        "behaviors_conf": {str(n): _behaviour(n, tools) for n in range(len(tools))},
        "observations": {Path(video_name).stem: observation},
        "behavioral_categories": [],
        "independent_variables": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    return json.dumps(project, indent=1) + "\n"


def _behaviour(number: int, tools: Sequence[str]) -> dict[str, Any]:
    return {
        "type": "State event",
        "key": str(number + 1) if number < 9 else "",
        "code": tools[number],
        "description": "",
        "color": hex_colour(tools[number]),
        "category": "",
        "modifiers": {},
        "excluded": ",".join(tool for tool in tools if tool != tools[number]),
        "coding map": "",
    }


def read_project(path: Path, video_name: str) -> list[Annotation]:
    """The state events of the project's only observation, or of the one of this video."""
    try:
        project = json.loads(read_text(path))
        behaviours = project["behaviors_conf"].values()
        states = {b["code"] for b in behaviours if "state" in b["type"].lower()}
        offers = {
            (name, *(one.get("file") or {}).get("1", ())): one
            for name, one in project["observations"].items()
        }
        observation = _of_video(offers, video_name, path)
        offset_s = float(observation.get("time offset") or 0)
        toggles = [
            (float(time_s) - offset_s, str(subject), str(code))
            for time_s, subject, code, *_ in observation["events"]
            if code in states
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError):
        raise InputError(f"{path} is not a whole BORIS project") from None
    return _paired(toggles, path)


def read_events(path: Path, video_name: str) -> list[Annotation]:
    """A table from "Export events", aggregated or tabular."""
    offers: dict[tuple[str, ...], list[Row]] = {}
    for row in read_table(path, COLUMNS):
        media = row["media_file_name"] or row["media_file"] or row["media_file_path"]
        offers.setdefault((row["observation_id"], media), []).append(row)
    found, toggles = [], []
    for row in _of_video(offers, video_name, path):
        if (row["behavior_type"] or row["status"]).upper() == "POINT":
            continue
        offset_s = row.number("time_offset_s") if row["time_offset_s"] else 0.0
        if "start_s" in row.cells:
            start_s, stop_s = (row.number(column) - offset_s for column in ("start_s", "stop_s"))
            found.append(Annotation(row["subject"], row["behavior"], start_s, stop_s))
        else:
            toggles.append((row.number("time") - offset_s, row["subject"], row["behavior"]))
    return found + _paired(toggles, path)


def _of_video(offers: Mapping[tuple[str, ...], Found], video_name: str, path: Path) -> Found:
    """Each key is an observation's name, then its video files."""
    wanted = canonical_name(Path(video_name).stem)
    matches = [
        found
        for (name, *files), found in offers.items()
        if len(offers) == 1
        or wanted in map(canonical_name, (name, *(PureWindowsPath(file).stem for file in files)))
    ]
    if len(matches) != 1:
        raise InputError(
            f"{path} holds {len(matches) or 'no'} observations of {video_name}, where one is needed"
        )
    return matches[0]


def _paired(toggles: Iterable[Toggle], path: Path) -> list[Annotation]:
    found = []
    started: dict[tuple[str, str], float] = {}
    for time_s, subject, behaviour in sorted(toggles):
        if (subject, behaviour) in started:
            found.append(Annotation(subject, behaviour, started.pop((subject, behaviour)), time_s))
        else:
            started[subject, behaviour] = time_s
    for (subject, behaviour), time_s in started.items():
        raise InputError(
            f"{path}: {behaviour!r} of {subject!r} starts at {time_s:.1f} s and never stops: "
            "use BORIS's 'Fix unpaired events'"
        )
    return found
