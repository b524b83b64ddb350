"""The three detectors, each loaded once for all visitors."""

from functools import cached_property
from pathlib import Path

from toolsight.stream.circles.detector import CircleDetector
from toolsight.stream.distortions.detector import DistortionDetector
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.models.folder import Task
from toolsight.stream.runtimes.contract import Runtime
from toolsight.stream.settings.detection import Device


class Models:
    """A bundled model waits for its first use; one that the user named must load at once."""

    def __init__(
        self, hands: Path | None, circles: Path | None, distortions: Path | None, device: Device
    ) -> None:
        self._paths: dict[Task, Path | None] = {"circles": circles, "distortions": distortions}
        self._device = device
        self.hands = HandDetector(hands, device)
        for task, path in self._paths.items():
            if path:
                self.runtime(task)

    @cached_property
    def circles(self) -> CircleDetector:
        return CircleDetector(self._paths["circles"], self._device)

    @cached_property
    def distortions(self) -> DistortionDetector:
        return DistortionDetector(self._paths["distortions"], self._device)

    def runtime(self, task: Task) -> Runtime:
        found: Runtime = getattr(self, task).runtime
        return found
