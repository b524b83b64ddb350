"""Checks an installation, and names the cure for what is wrong with it."""

import platform
import time
from collections.abc import Callable, Iterator
from importlib import metadata
from typing import Literal, NamedTuple, get_args

from toolsight import __version__
from toolsight.stream.errors import ToolsightError, first_line
from toolsight.stream.models.folder import Task
from toolsight.stream.runtimes import machine


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "problem"]
    subject: str
    text: str


def examine() -> Iterator[Finding]:
    system = f"{platform.system()} {platform.machine()}, {machine.usable_cores()} cores"
    yield Finding("ok", "toolsight", f"{__version__}, Python {platform.python_version()}, {system}")
    yield _one_of("ONNX Runtime", "onnxruntime-gpu", "onnxruntime")
    yield _one_of("OpenCV", "opencv-python-headless", "opencv-python", "opencv-contrib-python")
    yield _video()
    yield _gpu()
    yield from map(_model, get_args(Task))
    yield _general()
    for extra, package in ("train", "ultralytics-opencv-headless"), ("cluster", "ray"):
        if version := _version(package):
            yield Finding("ok", f"[{extra}]", f"{package} {version}")
        else:
            yield Finding("note", f"[{extra}]", f"not installed; pip install '.[{extra}]' adds it")


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _one_of(subject: str, *packages: str) -> Finding:
    """These wheels write the same files, so a second one breaks the first."""
    found = {package: version for package in packages if (version := _version(package))}
    if len(found) == 1:
        return Finding("ok", subject, " ".join(*found.items()))
    cure = f"pip install {packages[0]}"
    if not found:
        return Finding("problem", subject, f"not installed: run {cure}")
    cause = f"{' and '.join(found)} are both installed and overwrite each other"
    return Finding("problem", subject, f"{cause}: run pip uninstall -y {' '.join(found)} && {cure}")


def _video() -> Finding:
    try:
        import av

        av.Codec("libx264", "w")
    except (ImportError, ValueError) as error:
        cure = "run pip install --force-reinstall --only-binary av av"
        return Finding("problem", "video", f"H.264 cannot be written ({first_line(error)}): {cure}")
    return Finding("ok", "video", f"PyAV {av.__version__}, with H.264")


def _gpu() -> Finding:
    from toolsight.stream.runtimes.choice import load_runtime

    if machine.nvidia_card() is None:
        return Finding("note", "GPU", "no NVIDIA card with a driver; the CPU is used")
    try:
        return Finding("ok", "GPU", load_runtime(None, "hands", "cuda").description)
    except ToolsightError as error:
        return Finding("problem", "GPU", str(error))


def _model(task: Task) -> Finding:
    import numpy as np

    from toolsight.stream.runtimes.choice import load_runtime

    try:
        runtime = load_runtime(None, task)
    except ToolsightError as error:
        return Finding("problem", f"{task} model", str(error))
    shape = [axis or 128 for axis in runtime.signature.input_shape[1:]]
    blank = np.zeros([1, *shape], runtime.signature.input_type)
    speed = _speed(lambda: runtime.run(blank))
    return Finding("ok", f"{task} model", f"{speed} on {runtime.description}")


def _general() -> Finding:
    import numpy as np

    from toolsight.stream.hands.networks import Networks
    from toolsight.stream.hands.survey import FIRST_PATCHES
    from toolsight.stream.video.frame import Frame

    try:
        network = Networks(None, "auto", "latency").general
    except ToolsightError as error:
        return Finding("problem", "general network", str(error))
    blank = Frame.from_rgb(np.zeros((480, 640, 3), np.uint8))
    speed = _speed(lambda: network.look(blank, FIRST_PATCHES))
    return Finding("ok", "general network", f"{speed} on {network.backbone.description}")


def _speed(look: Callable[[], object]) -> str:
    look()
    began = time.perf_counter()
    look()
    return f"{1000 * (time.perf_counter() - began):.1f} ms a picture"
