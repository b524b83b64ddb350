"""Where and how the detector runs."""

from typing import Final, Literal

Device = Literal["auto", "cuda", "cpu"]

DEFAULT_DEVICE: Final[Device] = "auto"
MIN_CONFIDENCE: Final = 0.25
"""An unsmoothed prediction below this is not reported as a hand."""
