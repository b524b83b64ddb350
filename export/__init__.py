"""Built networks to checked ONNX models."""

import stream  # noqa: F401  (turns telemetry off before any library loads)
