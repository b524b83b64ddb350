"""What this machine has."""

import ctypes
import math
import os
import re
import sys
from pathlib import Path

GPU_CURES = {
    r"out of memory|failed to allocate|ALLOC_FAILED": "free some of its memory; see nvidia-smi",
    r"driver version|driver/library": "update its driver to one for CUDA 13",
    r"failed to load|cannot open shared|LoadLibrary|without CUDA support|No module named": (
        "in toolsight's folder, run pip install '.[gpu]'"
    ),
}
CORES_VARIABLE = "TOOLSIGHT_CORES"


def limit_cores(cores: int) -> None:
    """For a process that shares its machine with other workers."""
    os.environ[CORES_VARIABLE] = str(cores)


def usable_cores() -> int:
    """Honours CPU affinity and a container's quota, which `os.cpu_count` ignores."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if (limit := os.environ.get(CORES_VARIABLE, "")).isdecimal():
        cores = min(cores, max(1, int(limit)))
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):
        return cores


def gpu_cure(cause: str) -> str:
    """What to add to a GPU's error, if its cure is known."""
    cures = (cure for sign, cure in GPU_CURES.items() if re.search(sign, cause, re.IGNORECASE))
    return next((f": {cure}" for cure in cures), "")


def nvidia_card() -> str | None:
    """The first visible card's name. Asks the driver, which needs no CUDA library."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    name = ctypes.create_string_buffer(256)
    if driver.cuInit(0) or driver.cuDeviceGetName(name, len(name), 0):
        return None
    return name.value.decode()
