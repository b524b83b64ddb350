"""Timed runs, each started as `python -m benchmarks.NAME`."""

import os
from pathlib import Path

from toolsight.telemetry import QUIET_ULTRALYTICS

os.environ.update(QUIET_ULTRALYTICS)  # Before any peer loads.

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
REAL_VIDEO = DATA / "videos" / "side_view.mp4"
