"""What a run draws its pictures from: data sets, unlabelled footage and negatives."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Final

import cv2

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.files import PICTURE_SUFFIXES, VIDEO_SUFFIXES, expand_folders
from toolsight.stream.errors import InputError
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands.augmentation import Sample
from toolsight.training.hands.dataset import Label

DETAIL: Final = 5 / 3
"""Pictures are kept up to this much larger than the network's input, for close-ups."""
CACHE_BYTES: Final = 4 << 30
VIDEO_BYTES: Final = 1 << 30
"""For the frames of one source's videos, which cannot be read again at will."""
MAX_RARITY: Final = 4.0


class PictureStore:
    """Reads pictures at the size that training needs, and keeps as many as fit."""

    def __init__(self, input_wh: tuple[int, int]) -> None:
        self.input_wh = input_wh
        self.size_wh = round(input_wh[0] * DETAIL), round(input_wh[1] * DETAIL)
        self._kept: dict[Path, Pixels] = {}

    @property
    def picture_bytes(self) -> int:
        return self.size_wh[0] * self.size_wh[1] * 3

    def get(self, picture: Path | Pixels) -> Pixels:
        return self.read(picture) if isinstance(picture, Path) else picture

    def read(self, path: Path) -> Pixels:
        if (picture := self._kept.get(path)) is None:
            picture = read_picture(path)
            scale = min(self.size_wh[0] / picture.shape[1], self.size_wh[1] / picture.shape[0])
            if scale < 1:
                size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
                picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)  # type: ignore[assignment]
            if len(self._kept) * self.picture_bytes < CACHE_BYTES:
                self._kept[path] = picture
        return picture

    def frames(self, video: Path, count: int) -> list[Pixels]:
        """Up to `count` frames, spread evenly without knowing the video's length."""
        kept: list[Pixels] = []
        step = 1
        for frame in VideoFile(video).frames():
            if frame.index % step == 0 and len(kept) == count:
                kept, step = kept[::2], step * 2
            if frame.index % step == 0 and len(kept) < count:
                kept.append(frame.to_rgb(self.size_wh))
        return kept


Entry = tuple[Path | Pixels, Sequence[Label]]


class SampleSource:
    def __init__(
        self,
        entries: Sequence[Entry],
        store: PictureStore,
        share: float,
        labelled: bool = True,
        weights: Sequence[float] | None = None,
    ) -> None:
        self.entries, self.share, self.labelled, self._store = entries, share, labelled, store
        self.most_labels = max(len(labels) for _, labels in entries)
        self._summed_weights = list(accumulate(weights)) if weights else None

    def draw(self, random: Random, weighted_share: float = 1.0) -> Sample:
        weights = self._summed_weights if random.random() < weighted_share else None
        ((picture, labels),) = random.choices(self.entries, cum_weights=weights)
        return self._store.get(picture), labels


def rarity(entries: Sequence[Entry]) -> list[float]:
    """Weights by which a still with a rare class is drawn more often."""
    counts = Counter(label.class_id for _, labels in entries for label in labels)
    most = max(counts.values(), default=1)
    least = (min((counts[n] for n, _ in labels), default=most) for _, labels in entries)
    return [min(MAX_RARITY, (most / count) ** 0.5) for count in least]


def media_files(sources: Sequence[Path]) -> list[Path]:
    files = expand_folders(sources, PICTURE_SUFFIXES | VIDEO_SUFFIXES)
    for file in files:
        if not file.is_file():
            raise InputError(f"{file}: no such picture or video, nor a folder that holds any")
    return files


def footage(files: Sequence[Path], store: PictureStore) -> Iterator[Entry]:
    """Pictures and frames of videos, without labels."""
    videos = {file for file in files if file.suffix.lower() not in PICTURE_SUFFIXES}
    count = max(2, VIDEO_BYTES // store.picture_bytes // max(1, len(videos)))
    for file in files:
        for picture in store.frames(file, count) if file in videos else [file]:
            yield picture, ()
