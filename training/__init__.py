"""Data, networks, checkpoints, metrics and studies."""

import stream  # noqa: F401  (turns telemetry off before any library loads)
