"""Timed runs, each started as `python -m benchmarks.NAME`."""

from pathlib import Path

import toolsight  # noqa: F401  (turns telemetry off before any peer loads)

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
REAL_VIDEO = DATA / "videos" / "side_view.mp4"
