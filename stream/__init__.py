"""Everything that runs a model. Nothing here imports torch."""

from stream import privacy

__version__ = "0.1.0"

privacy.silence_telemetry()
