"""How well the picture watcher names faults, and how seldom it cries wolf.

    python -m benchmarks.picture_faults.accuracy faults|tuning|clean|smoke|stills

`tuning` holds the clips on which the thresholds were chosen; `faults` holds other ones. Making the
clips takes a few minutes, once: they are kept in the temporary folder.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks import DATA
from benchmarks.picture_faults.clips import ONSET_S, SCORING, TUNING, Scene, clips_of
from toolsight.stream.common.files import PICTURE_SUFFIXES, VIDEO_SUFFIXES, files_in
from toolsight.stream.distortions.stills import picture_faults
from toolsight.stream.distortions.watcher import PictureWatcher
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.pictures import read_picture
from toolsight.training.distortions.picture_faults import AMOUNTS, add_picture_fault

WITHIN_S = 5
SMOKE = {10: (6.5, 13.5), 12: (9.5, 25), 2: (4.5, 11), 6: (9.5, 14), 9: (0, 20)}
"""Model-labelled: the seconds of each clip in which smoke is plain for 3 s or more."""
NO_SMOKE = (11, 16)
"""Model-labelled. The three other clips hold thin smoke, for which either answer is right."""


def events_of(video: Path) -> list[tuple[str, float]]:
    """Each event's kind, and the time at which it was reported."""
    watcher = PictureWatcher()
    return [
        (event.kind, frame.time_s)
        for frame in VideoFile(video).frames()
        for event in watcher.push(frame)
        if event.end is None
    ]


def faults(scenes: list[Scene]) -> None:
    cache = Path(tempfile.gettempdir(), "toolsight-picture-faults")
    cache.mkdir(exist_ok=True)
    right = defaultdict(list)
    for scene in scenes:
        for kind, name, clip in clips_of(DATA, scene, cache):
            events = events_of(clip)
            kinds = [found if ONSET_S <= at <= ONSET_S + WITHIN_S else "?" for found, at in events]
            right[kind].append(kinds == ([kind] if kind else []))
            if not right[kind][-1]:
                print(f"  {scene.source} at {scene.start_s} s, {kind} {name}: {events}")
    for kind, results in right.items():
        wanted = f"as {kind} alone within {WITHIN_S} s" if kind else "a hand or a lamp, no event"
        print(f"{wanted}: {sum(results)} of {len(results)} (target 95%)")


def clean() -> None:
    videos = [v for v in files_in(DATA / "videos", VIDEO_SUFFIXES) if v.parent.name != "smoke"]
    videos += [DATA / f"videos/smoke/input_{number}.avi" for number in NO_SMOKE]
    events = {video.name: found for video in videos if (found := events_of(video))}
    print(f"events on {len(videos)} clean videos: {events or 0} (target 0)")


def smoke() -> None:
    for video in files_in(DATA / "videos/smoke", VIDEO_SUFFIXES):
        number = int(video.stem.split("_")[1])
        label = SMOKE.get(number, "none" if number in NO_SMOKE else "thin")
        print(f"{video.name}: smoke {label}, reported {events_of(video)}")


def stills() -> None:
    flagged = total = 0
    for folder in ("rigs", "vts/images", "hands", "backgrounds", "photos", "xrays"):
        files = files_in(DATA / folder, PICTURE_SUFFIXES)
        found = Counter(kind for file in files for kind in picture_faults(file))
        flagged, total = flagged + found.total(), total + len(files)
        print(f"{folder}: {found.total()} of {len(files)} flagged {dict(found)}")
    print(f"clean stills flagged: {flagged / total:.1%} of {total} (target 3% at most)")
    pictures = [read_picture(file) for file in files_in(DATA / "rigs", PICTURE_SUFFIXES)]
    pictures = [
        picture[:: 1 + len(picture) // 800, :: 1 + len(picture) // 800] for picture in pictures
    ]
    for kind in AMOUNTS:
        named = [
            sum(picture_faults(add_picture_fault(p, kind, strength)) == [kind] for p in pictures)
            for strength in (0, 0.5, 1)
        ]
        print(f"{kind} in {len(pictures)} stills of rigs, mild to strong: {named} named")


if __name__ == "__main__":
    parts = {"clean": clean, "smoke": smoke, "stills": stills}
    parts |= {"faults": lambda: faults(SCORING), "tuning": lambda: faults(TUNING)}
    for part in sys.argv[1:] or ("clean", "smoke"):
        parts[part]()
