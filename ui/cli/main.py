"""The `toolsight` command."""

import atexit
import gc
import glob
import logging
import os
import signal
import sys
from importlib import import_module

import typer

from toolsight.stream.errors import SettingsError, ToolsightError, first_line
from toolsight.ui.cli.terminal import prepare_streams, say

COMMAND_MODULES = [
    "demo",
    "analyze",
    "live",
    "detect",
    "serve",
    "report",
    "cases",
    "compare",
    "timeline",
    "evaluate",
    "teach",
    "train",
    "label",
    "export",
    "doctor",
    "circles",
    "distortions",
]
EXTRA_OF_MODULE = {"ray": "cluster"} | dict.fromkeys(
    ("torch", "torchvision", "ultralytics", "timm", "onnx", "nncf", "pycocotools", "safetensors"),
    "train",
)

app = typer.Typer(
    name="toolsight",
    help="Finds a surgeon's two hands in video, and the tool that each one holds.",
    no_args_is_help=True,
    add_completion=False,
    # Tracebacks with local variables could show a camera's password.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in COMMAND_MODULES:
    app.add_typer(import_module(f"toolsight.ui.cli.{name}").app)


class _SayHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        say(prefix + record.getMessage())


def _arguments() -> list[str]:
    """Windows' shells leave wildcards to the program. Click would expand a password's $ too."""
    if sys.platform != "win32":
        return sys.argv[1:]
    words = [os.path.expanduser(word) for word in sys.argv[1:]]  # noqa: PTH111
    found = [[] if "://" in word else glob.glob(word, recursive=True) for word in words]  # noqa: PTH207
    return [name for word, names in zip(words, found, strict=True) for name in names or [word]]


def main() -> None:
    prepare_streams()
    # The pipeline has a thread for each core already.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    log = logging.getLogger("toolsight")
    log.handlers = [_SayHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    # Unwinds as Ctrl-C does, so that unfinished files are cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    atexit.register(gc.freeze)  # Searching all libraries for garbage at exit takes 0.1 s.
    try:
        app(_arguments())
    except OSError as error:
        say(f"error: {f'{error.filename}: ' if error.filename else ''}{first_line(error)}")
        sys.exit(1)
    except ToolsightError as error:
        say(f"error: {error}")
        sys.exit(2 if isinstance(error, SettingsError) else 1)
    except ModuleNotFoundError as error:
        if (extra := EXTRA_OF_MODULE.get((error.name or "").partition(".")[0])) is None:
            raise
        say(f"error: this needs {error.name}: in toolsight's folder, run pip install '.[{extra}]'")
        sys.exit(1)
