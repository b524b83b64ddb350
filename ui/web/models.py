"""The three detectors, each loaded once for all visitors."""

from functools import cached_property
from pathlib import Path

from toolsight.stream.circles.detector import CircleDetector
from toolsight.stream.common.arrays import Pixels
from toolsight.stream.distortions.detector import DistortionDetector
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import HandState
from toolsight.stream.models.folder import Task
from toolsight.stream.runtimes.contract import Runtime
from toolsight.stream.settings.detection import DEFAULT_NETWORK, Device, NetworkChoice
from toolsight.stream.settings.view import View
from toolsight.stream.smoothing.methods import unsmoothed


class Models:
    """A bundled model waits for its first use; one that the user named must load at once."""

    def __init__(
        self,
        hands: Path | None,
        circles: Path | None,
        distortions: Path | None,
        device: Device,
        network: NetworkChoice = DEFAULT_NETWORK,
    ) -> None:
        self.paths: dict[Task, Path | None] = {
            "hands": hands,
            "circles": circles,
            "distortions": distortions,
        }
        self._device = device
        self.hands = HandDetector(hands, device, network=network)
        self._by_network = {DEFAULT_NETWORK: self.hands, network: self.hands}
        for task, path in self.paths.items():
            if path:
                self.runtime(task)

    @cached_property
    def circles(self) -> CircleDetector:
        return CircleDetector(self.paths["circles"], self._device)

    @cached_property
    def distortions(self) -> DistortionDetector:
        return DistortionDetector(self.paths["distortions"], self._device)

    def find_hands(
        self, pixels: Pixels, view: View, network: NetworkChoice = DEFAULT_NETWORK
    ) -> tuple[HandState, str]:
        """In a still, and which network saw them. "auto" is the server's own choice."""
        if network not in self._by_network:
            detector = HandDetector(self.paths["hands"], self._device, "latency", network)
            self._by_network[network] = detector
        seen = self._by_network[network].observe_picture(pixels, view)
        return unsmoothed(seen, self.hands.tools), seen.network

    def runtime(self, task: Task) -> Runtime:
        found: Runtime = getattr(self, task).runtime
        return found
