"""Installing as the README says, and beside a user's own modules."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
import urllib.request
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from tests.needs import ROOT, free_port, program

pytestmark = pytest.mark.slow

MAX_INSTALL_BYTES = 1.2 * 2**30
"""Without bytecode, which `scripts/install` leaves out."""
MAX_WHEEL_BYTES = 100e6
FOLDERS = "stream", "export", "training", "ui"
NEED_TRAINING = {"teach", "train", "export"}
BESIDE_THEIR_OWN = """
import export, stream, training, ui
import toolsight
import toolsight.export, toolsight.training.distortions.generator, toolsight.ui.cli.main
assert {module.OWNER for module in (export, stream, training, ui)} == {"user"}
(picture, _), = toolsight.generate_circles(toolsight.CircleRecipe(), 1)
assert toolsight.CircleDetector(device="cpu").detect(picture)
"""
IMPORT_ALL = """
import importlib, pkgutil, toolsight.stream, toolsight.ui
for package in toolsight.stream, toolsight.ui:
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
"""


def applicable(lines, extras=()):
    requirements = map(Requirement, lines or ())
    return [
        wanted
        for wanted in requirements
        if not wanted.marker or any(wanted.marker.evaluate({"extra": e}) for e in ("", *extras))
    ]


def base_requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return applicable(project["dependencies"])


def bytes_of(files):
    return sum(file.lstat().st_size for file in files if file.suffix != ".pyc" and file.is_file())


def readme_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)


def run(call, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        call, cwd=folder, env=environment | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{call}: {done.stderr}"
    return done.stdout


def assert_serves(call, folder):
    port = free_port()
    loopback = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([*call, "--port", str(port)], cwd=folder) as server:
        try:
            while server.poll() is None:
                try:
                    assert b"toolsight" in loopback.open(f"http://127.0.0.1:{port}").read()
                    return
                except OSError:
                    time.sleep(0.2)
            pytest.fail("the server ended")
        finally:
            server.terminate()


def test_an_install_of_the_newest_versions_stays_within_its_size():
    """Those of this environment. The fresh one below has the oldest."""
    waiting, files = [*base_requirements(), Requirement("pip")], set()
    seen = set()
    while waiting:
        if (wanted := waiting.pop()) not in seen:
            seen.add(wanted)
            package = metadata.distribution(wanted.name)
            files |= {file.locate() for file in package.files}
            waiting += applicable(package.requires, wanted.extras)
    own = [file for folder in FOLDERS for file in (ROOT / folder).rglob("*")]
    assert 500e6 < bytes_of([*files, *own]) < MAX_INSTALL_BYTES


@pytest.mark.skipif(not os.environ.get("CI"), reason="installs 1 GB of packages; set CI=1 to run")
@pytest.mark.timeout(900)
def test_the_readme_on_a_fresh_install_of_the_oldest_versions(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    tree, work, oldest = tmp_path / "tree", tmp_path / "work", tmp_path / "oldest.txt"
    tree.mkdir()
    for name in ".gitignore", "LICENSE", "README.md", "pyproject.toml", "run":
        shutil.copy(ROOT / name, tree)
    for name in "scripts", *FOLDERS:
        shutil.copytree(ROOT / name, tree / name, ignore=shutil.ignore_patterns("__pycache__"))
    ignored = shutil.ignore_patterns("__pycache__", *FOLDERS)
    shutil.copytree(ROOT / "toolsight", tree / "toolsight", ignore=ignored)
    git = [program("git"), "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
        run([*git, "-c", "core.compression=0", *arguments], tree)
    (work / "ui").mkdir(parents=True)
    for name in "stream.py", "export.py", "training.py", "ui/__init__.py":
        (work / name).write_text("OWNER = 'user'\n")
    bounds = {
        r.name: s.version for r in base_requirements() for s in r.specifier if ">" in s.operator
    }
    assert len(bounds) == len(base_requirements())
    oldest.write_text("".join(f"{name}=={version}\n" for name, version in bounds.items()))

    lines = [line.partition("#")[0] for block in readme_blocks("sh") for line in block.splitlines()]
    first, *others = [line.split() for line in lines if line.startswith("./run")]
    assert first == ["./run", "demo"]
    run(first, tree, PIP_CONSTRAINT=str(oldest), PYTHON=sys.executable)
    shutil.copy(tree / "results/demo.mp4", work / "surgery.mp4")
    assert not list(tree.glob(".venv/lib/*/site-packages/torch"))
    pip, python, toolsight = (tree / ".venv/bin" / name for name in ("pip", "python", "toolsight"))
    assert f"gradio=={bounds['gradio']}" in run([pip, "freeze"], work)
    run([python, "-c", BESIDE_THEIR_OWN], work)

    # One build serves both: pip makes the wheel of a git URL as it would to install it.
    run([pip, "wheel", "--no-deps", "--wheel-dir", work, f"git+{tree.as_uri()}"], work)
    (wheel,) = work.glob("*.whl")
    assert wheel.stat().st_size < MAX_WHEEL_BYTES
    run([pip, "install", "--no-deps", "--force-reinstall", wheel], work)
    for package in "toolsight", *FOLDERS:
        shutil.rmtree(tree / package)
    run([python, "-c", BESIDE_THEIR_OWN + IMPORT_ALL], work)
    run([python, "-m", "toolsight", "--help"], work)

    for _, *arguments in [["", "demo", "--seconds", "2", "--out", "again"], *others]:
        if arguments[0] == "serve":
            assert_serves([toolsight, *arguments], work)
        elif arguments[0] == "live":
            run([toolsight, *arguments, "--duration", "2", "--metrics", str(free_port())], work)
        elif arguments[0] not in NEED_TRAINING:
            run([toolsight, *arguments], work)
    assert json.loads((work / "results/surgery/summary.json").read_text())["complete"]
    for example in readme_blocks("python"):
        run([python, "-c", example], work)
