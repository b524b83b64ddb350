"""Real clips with a fault put in, compressed once and kept in a cache folder."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from toolsight.stream.settings.analysis import Span
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.pictures import read_picture
from toolsight.training.distortions.picture_faults import AMOUNTS, add_picture_fault

RATE, ONSET_S, LENGTH_S = 2, 4, 9.5
WIDTH = 640
QUALITY = "28"


class Scene(NamedTuple):
    source: str
    """A video, or a pattern for stills of one camera that are played in order."""
    start_s: float = 0
    fixed: bool = True


TUNING = [
    *(
        Scene(f"videos/unlabelled/{n}.mp4")
        for n in ("P016_balloon1", "P022_tissue1", "P022_tissue2")
    ),
    *(Scene(f"vts/images/{name}*") for name in ("P019_balloon1", "P027_balloon1")),
    Scene("videos/smoke/input_16.avi", fixed=False),
    Scene("videos/smoke/input_11.avi", fixed=False),
]
SCORING = [
    *(Scene("videos/side_view.mp4", start_s) for start_s in (0, 20, 40)),
    *(Scene(f"videos/other_rigs/pig_leg_{name}") for name in ("1.mp4", "3.mkv")),
    Scene("videos/other_rigs/pig_leg_2.mp4", fixed=False),
    *(
        Scene(f"videos/other_rigs/operation_{name}.mp4", fixed=False)
        for name in ("ALT", "FIS", "SIG", "SIG2", "TRAM")
    ),
    Scene("videos/laparoscopy.mp4", fixed=False),
    Scene("rigs/theatre_a/*.jpg", fixed=False),
]


def knock(shift: float, degrees: float, picture, time_s):
    height, width = picture.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    matrix[:, 2] += 0.9 * shift * width, -0.45 * shift * width
    return cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def blend_ellipse(picture, other, centre: tuple[float, float], radius: float):
    y, x = np.mgrid[0:1:24j, 0:1:32j]
    inside = (radius - np.hypot(x - centre[0], y - centre[1])) * 10 + 0.5
    share = cv2.resize(inside.clip(0, 1).astype(np.float32), picture.shape[1::-1])
    return cv2.blendLinear(other, picture, share, 1 - share)


def hand(colour: tuple[int, int, int], picture, time_s):
    """A blurred glove or sleeve that wavers over about two thirds of the picture."""
    centre = 0.45 + 0.12 * np.sin(2 * time_s), 0.7
    return blend_ellipse(picture, np.full_like(picture, colour), centre, 0.52)


def lamp(picture, time_s):
    """Burns out a fifth of the picture."""
    return blend_ellipse(picture, cv2.convertScaleAbs(picture, alpha=4), (0.5, 0.5), 0.25)


CHANGES: dict[tuple[str | None, str], Callable] = {
    **{
        (kind, name): partial(add_picture_fault, kind=kind, strength=strength)
        for kind in AMOUNTS
        for name, strength in (("mild", 0), ("medium", 0.5), ("strong", 1))
    },
    ("moved", "by 4%"): partial(knock, 0.04, 0),
    ("moved", "by 25%"): partial(knock, 0.25, 0),
    ("moved", "turned 8 degrees"): partial(knock, 0.03, 8),
    ("moved", "upside down"): partial(knock, 0, 180),
    (None, "glove"): partial(hand, (225, 205, 180)),
    (None, "sleeve"): partial(hand, (35, 40, 70)),
    (None, "lamp"): lamp,
}
"""By the event that each should give, and a name."""


def pictures_of(data: Path, scene: Scene) -> list:
    """A short clip is played forwards and backwards."""
    count = round(RATE * LENGTH_S)
    if "*" in scene.source:
        files = sorted(data.glob(scene.source))[:count]
        return [Frame.from_rgb(read_picture(file)).to_rgb((WIDTH, WIDTH)) for file in files]
    video = VideoFile(data / scene.source, span=Span(scene.start_s, scene.start_s + LENGTH_S))
    pictures, next_s = [], 0.0
    for frame in video.frames():
        if frame.time_s >= next_s:
            pictures.append(frame.to_rgb((WIDTH, WIDTH)))
            next_s = frame.time_s + 0.9 / RATE
    return list(islice(cycle(chain(pictures, pictures[-2:0:-1])), count))


def write_clip(path: Path, pictures: list, change: Callable) -> None:
    scratch = path.with_suffix(".part")
    with av.open(str(scratch), "w", format="mp4") as file:
        stream = file.add_stream("libx264", RATE, {"crf": QUALITY, "preset": "superfast"})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        for index, picture in enumerate(pictures):
            since_s = index / RATE - ONSET_S
            shown = change(picture, time_s=since_s) if since_s >= 0 else picture
            file.mux(stream.encode(av.VideoFrame.from_ndarray(shown, "rgb24")))
        file.mux(stream.encode())
    scratch.replace(path)


def clips_of(data: Path, scene: Scene, cache: Path) -> Iterator[tuple[str | None, str, Path]]:
    pictures, stem = [], Path(scene.source.replace("/*", "")).stem.strip("*")
    for (kind, name), change in CHANGES.items():
        if kind == "moved" and not scene.fixed:
            continue
        path = cache / f"{stem} {scene.start_s} {kind} {name}.mp4"
        if not path.exists():
            pictures = pictures or pictures_of(data, scene)
            write_clip(path, pictures, change)
        yield kind, name, path
