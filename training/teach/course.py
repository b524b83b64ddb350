"""From checked pictures to a taught model: the general network learns, and teaches a fast one."""

from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.common.progress import Progress
from toolsight.stream.errors import InputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.fast import model_input
from toolsight.stream.video.frame import Frame
from toolsight.training.general.head import BUNDLED_HEAD, HEAD_NAME, GeneralHead
from toolsight.training.general.run import export_head
from toolsight.training.hands.augmentation import Sample
from toolsight.training.hands.checkpoints import WEIGHTS_NAME, load_network, save_network
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.dataset import Label
from toolsight.training.hands.dataset_writer import class_names
from toolsight.training.hands.exporting import export_trained
from toolsight.training.hands.fitting import use_threads
from toolsight.training.hands.general_labels import seen_labels
from toolsight.training.hands.sample_sources import PictureStore, SampleSource, rarity
from toolsight.training.stages_of_work import part_of
from toolsight.training.teach.checks import with_some_kept_back
from toolsight.training.teach.lesson import MIN_BOXED_FRAMES
from toolsight.training.teach.shots import LARGEST_WH, Mark, Origin, Shot, spread
from toolsight.training.teach.tuning import tune_fast, tune_general

SHARES: Final[dict[Origin, float]] = {"boxes": 2, "timeline": 3, "video": 1.5}
CALIBRATION_PICTURES: Final = 16


class Course:
    """Writes a model into `folder`, one network after the other."""

    def __init__(
        self, base: Path | None, tools: Sequence[str], folder: Path, effort: float, pool: Executor
    ) -> None:
        self._base, self._folder, self._effort, self._pool = base, folder, effort, pool
        self._classes = ClassList(class_names(tools))
        use_threads(None)

    def teach_general(self, shots: Sequence[Shot], progress: Progress) -> None:
        own = self._base and (self._base / HEAD_NAME).is_file()
        head = GeneralHead.load(self._base if self._base and own else BUNDLED_HEAD)
        learned = [shot for shot in shots if shot.origin != "video" and not shot.held_out]
        if learned:
            samples, sources = self._samples(learned), self._sources(learned)
            head = tune_general(
                head,
                sources,
                samples,
                self._classes,
                self._effort,
                self._pool,
                progress,
            )
        head.with_classes(self._classes).save(self._folder / HEAD_NAME)
        export_head(self._folder)

    def label_video(
        self, shots: Sequence[Shot], old: HandDetector, progress: Progress
    ) -> list[Shot]:
        """By the general network as it is now. Frames that it is unsure of are left out.

        If it had no labels to learn from, the `old` fast network knows better where it fits.
        """
        kept = [shot for shot in shots if shot.origin != "video"]
        plain = [shot for shot in shots if shot.origin == "video"]
        is_untaught = not kept and old.has_general
        detector, pairs = old if is_untaught else HandDetector(self._folder), self._classes.pairs
        seen = self._pool.map(
            lambda shot: seen_labels(shot.picture, detector, self._classes), plain
        )
        for done, (shot, labels) in enumerate(zip(plain, seen, strict=True), 1):
            if labels is not None:
                kept.append(shot._replace(marks=tuple(Mark(*pairs[n], box) for n, box in labels)))
            progress(done, len(plain))
        if sum(bool(shot.marks) for shot in kept) < MIN_BOXED_FRAMES:
            raise InputError(
                "the general network is sure of hands in too few frames of this video: box the "
                "hands in five frames, and teach from those"
            )
        return with_some_kept_back(kept)

    def teach_fast(self, shots: Sequence[Shot], progress: Progress) -> None:
        learned = [shot for shot in shots if not shot.held_out]
        own = self._base and (self._base / WEIGHTS_NAME).is_file()
        network = tune_fast(
            load_network(self._base if own else None),
            self._sources(learned),
            self._samples(learned),
            self._classes,
            self._effort,
            self._pool,
            part_of(progress, 0, 0.8),
        )
        save_network(network, self._folder / WEIGHTS_NAME)
        frames = [Frame.from_rgb(shot.picture) for shot in spread(learned, CALIBRATION_PICTURES)]
        pictures = model_input(frames, network.input_wh)
        # Lighter and darker too, since a few pictures would leave INT8 no room.
        lit = [(pictures[:4] * gain).clip(0, 255).astype(np.uint8) for gain in (0.75, 1.25)]
        samples = np.concatenate([pictures, *lit])
        export_trained(load_network(self._folder), samples, self._folder, ("fp32", "int8"))

    def _labels(self, shot: Shot) -> list[Label]:
        return [
            Label(self._classes.pairs.index((m.side, m.tool)), m.box) for m in shot.marks if m.box
        ]

    def _samples(self, shots: Sequence[Shot]) -> list[Sample]:
        return [(shot.picture, self._labels(shot)) for shot in shots if shot.marks]

    def _sources(self, shots: Sequence[Shot]) -> list[SampleSource]:
        sources, store = [], PictureStore(LARGEST_WH)
        for origin, share in SHARES.items():
            if entries := [(s.picture, self._labels(s)) for s in shots if s.origin == origin]:
                sources.append(SampleSource(entries, store, share, True, rarity(entries)))
        return sources
