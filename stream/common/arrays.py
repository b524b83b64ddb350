"""Names for the array types that cross module borders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""[height, width, 3] RGB, or a batch of such, unless a docstring says otherwise."""
Floats = NDArray[np.floating[Any]]
Array = NDArray[Any]
