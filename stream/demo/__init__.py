"""A drawn suturing scene with exact ground truth. It needs no torch."""

from typing import Final

DEFAULT_SEED: Final = 0
DEFAULT_SECONDS: Final = 13.0
MAX_SECONDS: Final = 3600
