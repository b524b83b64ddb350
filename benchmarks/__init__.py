"""Timed runs, each started as `python -m benchmarks.NAME`."""

import stream  # noqa: F401  (turns telemetry off before any peer loads)
