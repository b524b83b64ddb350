"""Detectors whose networks are scripts, around the real choice of looks."""

from types import SimpleNamespace

from toolsight.stream.hands.detector import HandDetector


class FakeDetector(HandDetector):
    """A subclass gives `tools` and `observe(frames)`, which stands in for the fast network."""

    device, network, has_general = "cpu", "auto", False
    runtime = SimpleNamespace(batch_size=1, lanes=1, description="scripted")
    general = None

    def __init__(self):
        pass

    @property
    def _networks(self):
        def look_fast(frames):
            return [found.candidates for found in self.observe(frames)] if frames else []

        return SimpleNamespace(
            runtime=self.runtime,
            look_fast=look_fast,
            fast=True,
            fast_input_wh=(384, 288),
            head=self.general,
            general=self.general,
            general_is_loaded=False,
        )
