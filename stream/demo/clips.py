"""A drawn clip as a video file, with its truth."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Final

import av
import cv2

from toolsight.stream.common.arrays import Array
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.demo import DEFAULT_SECONDS, DEFAULT_SEED, MAX_SECONDS
from toolsight.stream.demo.room import HEIGHT, WIDTH
from toolsight.stream.demo.scene import Scene, TrueHand
from toolsight.stream.errors import SettingsError
from toolsight.stream.hands.states import SIDES, HandState
from toolsight.stream.text.writing import replacing, write_text
from toolsight.stream.timelines.metrics import TimelineScores, score_timelines

DESCRIPTION: Final = "A synthetic scene, drawn by toolsight. It is not real footage."


@dataclass(frozen=True)
class Clip:
    video: Path
    truth: list[tuple[TrueHand, TrueHand]]
    """The left and the right hand in each frame."""
    timelines: tuple[Path, Path]
    """Each hand's true tools as text, which `toolsight evaluate` reads."""

    def score(self, states: Iterable[HandState]) -> TimelineScores:
        """The tools of both hands, in every frame of the clip, against the truth."""
        found = zip(*(state.hands for state in states), strict=True)
        return score_timelines(
            ([hand.tool for hand in true], [hand.tool for hand in hands])
            for true, hands in zip(zip(*self.truth, strict=True), found, strict=True)
        )


def write_clip(
    path: str | os.PathLike[str],
    seed: int = DEFAULT_SEED,
    seconds: float = DEFAULT_SECONDS,
    fps: int = 30,
    progress: Progress = no_progress,
) -> Clip:
    """Draws a suturing clip, and writes it with its true timelines.

    Args:
        path: `NAME.mp4`. `NAME.left.txt` and `NAME.right.txt` are written beside it.
        seed: Decides the scene.
        seconds: The clip's length, at most an hour.
        fps: Its frames a second.
        progress: Called with the frames done and the total. An exception from it cancels.
    """
    if not 0 < seconds <= MAX_SECONDS:
        raise SettingsError(f"a clip lasts more than 0 and at most {MAX_SECONDS} s, not {seconds}")
    if seed < 0:
        raise SettingsError(f"the seed must be 0 or more, not {seed}")
    video, scene = Path(path), Scene(seed, seconds)
    video.parent.mkdir(parents=True, exist_ok=True)
    times_s = [frame / fps for frame in range(max(round(seconds * fps), 1))]
    with replacing(video) as scratch, av.open(scratch, "w") as container:
        container.metadata["comment"] = DESCRIPTION
        stream = container.add_stream("libx264", fps, options={"preset": "superfast", "crf": "21"})
        stream.codec_context.width, stream.codec_context.height = WIDTH, HEIGHT
        for done, time_s in enumerate(times_s, 1):
            planes: Array = cv2.cvtColor(scene.picture(time_s), cv2.COLOR_RGB2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
            progress(done, len(times_s))
        container.mux(stream.encode())
    truth = [scene.truth(time_s) for time_s in times_s]
    left, right = (video.with_suffix(f".{side}.txt") for side in SIDES)
    for file, hands in zip((left, right), zip(*truth, strict=True), strict=True):
        write_text(file, _frame_ranges([hand.tool for hand in hands]))
    return Clip(video, truth, (left, right))


def _frame_ranges(tools: list[str]) -> str:
    runs = ((tool, list(run)) for tool, run in groupby(range(len(tools)), tools.__getitem__))
    return "".join(f"{frames[0]} {frames[-1]} {tool}\n" for tool, frames in runs)
