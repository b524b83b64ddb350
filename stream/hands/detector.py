"""Pictures in, candidates for each hand out."""

import hashlib
import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.errors import ModelError
from toolsight.stream.hands.fast import averaged
from toolsight.stream.hands.feed_detector import FeedDetector, Look, Plan
from toolsight.stream.hands.networks import Networks, best_boxes
from toolsight.stream.hands.pairing import Pairing
from toolsight.stream.hands.states import Observation
from toolsight.stream.hands.survey import Surveyor
from toolsight.stream.hands.windows import in_mirror, within
from toolsight.stream.runtimes.contract import Goal
from toolsight.stream.settings.detection import (
    DEFAULT_DEVICE,
    DEFAULT_NETWORK,
    Detection,
    Device,
    NetworkChoice,
    check_network,
)
from toolsight.stream.settings.view import View
from toolsight.stream.video.frame import Frame

log = logging.getLogger("toolsight")


class HandDetector:
    """Loads a model once. Safe to share among threads.

    Args:
        model: A model folder or an ONNX file. None is the bundled model.
        device: "auto" takes the GPU when one works, "cuda" insists on it, and "cpu" leaves it be.
        goal: "throughput" for many pictures at once, "latency" for one at a time on all cores, or
            "background" for a single core.
        network: "fast", "general", or "auto" for the fast one where it fits and the general one
            elsewhere.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: Device = DEFAULT_DEVICE,
        goal: Goal = "throughput",
        network: NetworkChoice = DEFAULT_NETWORK,
    ) -> None:
        check_network(network)
        self._networks = Networks(model, device, goal)
        if network == "auto" and self._networks.fast is None:
            network = "general"
        self.device, self.network, self.is_bundled = device, network, model is None
        self.runtime = self._networks.runtime
        self.input_wh, self.tools = self._networks.fast_input_wh, self._networks.tools
        self.has_general = self._networks.head is not None
        self._require(network)
        self._surveyor = Surveyor(self._networks, network, still=True)

    @cached_property
    def identity(self) -> dict[str, str]:
        """Which model files these are, for a result's summary."""
        file, head = self.runtime.signature.file, self._networks.head
        found = {"name": f"{file.resolve().parent.name}/{file.name}", "sha256": _digest(file)}
        return found | ({"general_sha256": _digest(head)} if head else {})

    @property
    def general_is_loaded(self) -> bool:
        """It takes about 100 MB."""
        return self.has_general and self._networks.general_is_loaded

    def load(self) -> None:
        """Loads the general network now, so that no live feed has to wait for it."""
        if self.has_general and self.network != "fast":
            _ = self._networks.general

    def observe_picture(self, rgb: Pixels, view: View | None = None) -> Observation:
        """The candidates for each hand in a still.

        Args:
            rgb: The picture, as [height, width, 3].
            view: Its mirroring, crop and masks.
        """
        from toolsight.stream.video.pictures import to_rgb  # Videos need no Pillow.

        return self.observe([Frame.from_rgb(to_rgb(rgb), view)])[0]

    def observe(self, frames: Sequence[Frame]) -> list[Observation]:
        """Takes each of `frames` for a still. For those of one video, `feed` is far faster."""
        found = [self.observe_still(frame) for frame in frames]
        for note in dict.fromkeys(note for _, notes in found for note in notes):
            log.warning(note)
        return [observation for observation, _ in found]

    def feed(self, detection: Detection | None = None) -> FeedDetector:
        """A detector for the frames of one video or camera, which learns from each for the next.

        Args:
            detection: The network, and how often it looks.
        """
        detection = detection or Detection()
        if detection.network == "auto":
            detection = replace(detection, network=self.network)
        self._require(detection.network)
        return FeedDetector(self._networks, detection)

    def look(self, wanted: Sequence[tuple[FeedDetector, Frame, Plan]]) -> list[Look]:
        """The looks that several feeds have planned. The fast ones run as one batch."""
        batch = {
            place: within(frame, plan.window)
            for place, (_, frame, plan) in enumerate(wanted)
            if plan.kind == "fast" and plan.window
        }
        found = self._networks.look_fast(list(batch.values()))
        fast = dict(zip(batch, found, strict=True))
        return [
            fast.get(place) or feed.look(frame, plan)
            for place, (feed, frame, plan) in enumerate(wanted)
        ]

    def observe_still(self, frame: Frame) -> tuple[Observation, list[str]]:
        """With notes on what was chosen among several."""
        survey = self._surveyor.survey(frame)
        notes = [survey.describe_view()] if len(survey.views) > 1 else []
        fast_will_do = survey.fits or (survey.fits is None and best_boxes(survey.fast))
        if survey.hands is None or (fast_will_do and self.network == "auto"):
            found = survey.fast
            if self.has_general:  # Other models may know one-sided work alone.
                mirrored = in_mirror(within(frame, survey.fast_window))
                found = averaged(found, *self._networks.look_fast([mirrored]))
            return Observation(frame.index, frame.time_s, found, "fast"), notes
        found = Pairing().choose(survey.hands, within(frame, survey.view).geometry, frame.time_s)
        return Observation(frame.index, frame.time_s, found, "general"), notes

    def _require(self, network: NetworkChoice) -> None:
        if network == "general" and not self.has_general:
            raise ModelError(
                f"{self.runtime.signature.file} comes with no general network: "
                "that needs a model folder with a general.onnx"
            )
        if network == "fast" and self._networks.fast is None:
            raise ModelError(f"{self.runtime.signature.file} comes with no fast network")


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
