"""The command line and the web app: parse, call, show."""

import stream  # noqa: F401  (turns telemetry off before any library loads)
