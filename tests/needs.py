"""What tests need from outside the repository, and how they run the command."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def require(present, what):
    """Skips on a developer's machine, but fails in CI, which must have everything."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    require(path, f"{name} on PATH")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def command(*arguments):
    return [sys.executable, "-m", "toolsight", *map(str, arguments)]


def toolsight(*arguments, **options):
    """Runs the real command in a process of its own."""
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)
