"""Everything that runs a model. Nothing here imports torch."""

from stream import privacy

privacy.silence_telemetry()
