"""Turns off every library's telemetry. It runs before any of them is imported."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

SILENT_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
}
QUIET_ULTRALYTICS = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "False", "YOLO_VERBOSE": "False"}
"""Read once, on import. They do more than end its telemetry, so the host program keeps its own."""


def silence_telemetry() -> None:
    os.environ.update(SILENT_ENVIRONMENT)


@contextmanager
def quiet_ultralytics() -> Iterator[None]:
    """Import Ultralytics in here: it stays offline, and the process's settings as they were."""
    import cv2

    environment, threads = dict(os.environ), cv2.getNumThreads()
    os.environ.update(QUIET_ULTRALYTICS)
    try:
        yield
    finally:
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
        cv2.setNumThreads(threads)
