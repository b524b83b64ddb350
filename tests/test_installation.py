"""The README's commands: from a fresh copy of the tree, then from a wheel with the tree gone."""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.request

import pytest

from tests.needs import ROOT, free_port

MAX_INSTALL_BYTES = 1.2 * 2**30
"""Without bytecode, which `scripts/install` leaves out."""
FOLDERS = "stream", "export", "training", "ui"


def readme_commands():
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    return [line.partition("#")[0].split() for block in blocks for line in block.splitlines()]


def run(call, folder):
    done = subprocess.run(call, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, f"{call}: {done.stderr}"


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


@pytest.mark.skipif(not os.environ.get("CI"), reason="installs 1 GB of packages; set CI=1 to run")
@pytest.mark.timeout(600)
def test_the_readme_on_a_fresh_install(tmp_path):
    tree, work = tmp_path / "tree", tmp_path / "work"
    unshipped = {"runs", "results", "build", "dist", *(path.name for path in ROOT.glob(".*"))}
    shutil.copytree(ROOT, tree, ignore=lambda folder, _: unshipped if folder == str(ROOT) else ())
    work.mkdir()
    first, *others = [call for call in readme_commands() if call[0] == "./run"]
    assert first == ["./run", "demo"]
    run(first, tree)
    shutil.copy(tree / "results/demo.mp4", work / "surgery.mp4")

    programs = tree / ".venv/bin"
    run([programs / "pip", "wheel", "--no-deps", "--wheel-dir", work, tree], work)
    (wheel,) = work.glob("*.whl")
    run([programs / "pip", "install", "--no-deps", "--force-reinstall", wheel], work)
    for package in "toolsight", *FOLDERS:
        shutil.rmtree(tree / package)
    assert not list(tree.glob(".venv/lib/*/site-packages/torch"))
    files = (file for file in (tree / ".venv").rglob("*") if file.suffix != ".pyc")
    assert sum(file.lstat().st_size for file in files) < MAX_INSTALL_BYTES

    for _, *arguments in [["", "demo", "--seconds", "2", "--out", "again"], *others]:
        call = [programs / "toolsight", *arguments]
        if arguments[0] == "serve":
            assert_serves(call, work)
        else:
            run(call + ["--duration", "2"] * (arguments[0] == "live"), work)
    assert json.loads((work / "results/surgery/summary.json").read_text())["complete"]
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    run([programs / "python", "-c", example], work)
