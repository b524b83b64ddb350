"""`./run` and `scripts/install`, with small scripts in place of Python and pip."""

import os
import shutil
import subprocess

import pytest

from tests.needs import ROOT

PYTHON = """#!/bin/sh
case $1 in
    --version) echo "Python {version}" ;;
    -c) exit {too_old} ;;
    -m) rm -rf .venv; mkdir -p .venv/bin; cp "$0" .venv/bin/python
        printf '#!/bin/sh\\necho "$@" >>pip.log\\n' >.venv/bin/pip
        printf '#!/bin/sh\\necho toolsight "$@"\\n' >.venv/bin/toolsight
        chmod +x .venv/bin/* ;;
esac
"""


@pytest.fixture
def tree(tmp_path):
    tree = tmp_path / "a folder"
    shutil.copytree(ROOT / "scripts", tree / "scripts")
    for name in "run", "pyproject.toml":
        shutil.copy(ROOT / name, tree)
    for name, version in ("old", "3.9.18"), ("new", "3.13.0"):
        (tmp_path / name).write_text(PYTHON.format(version=version, too_old=int(name == "old")))
        (tmp_path / name).chmod(0o755)
    return tree


def run(tree, arguments, python="./new"):
    call, environment = [tree / "run", *arguments.split()], os.environ | {"PYTHON": python}
    return subprocess.run(call, cwd=tree.parent, env=environment, capture_output=True, text=True)


def installs(tree):
    return [line.split()[-1] for line in (tree / "pip.log").read_text().splitlines()]


@pytest.mark.parametrize(("python", "said"), [("./old", "Python 3.9.18"), ("no", "not installed")])
def test_a_python_that_will_not_do_is_named_and_the_cure_works(tree, python, said):
    refused = run(tree, "demo", python)
    assert refused.returncode == 1 and f"is {said}." in refused.stderr
    assert "PYTHON=" in refused.stderr and not (tree / ".venv").exists()
    assert run(tree, "demo").stdout == "toolsight demo\n"


def test_an_environment_that_an_old_python_made_is_replaced(tree):
    subprocess.run([tree.parent / "old", "-m", "venv"], cwd=tree, check=True)
    assert run(tree, "demo").returncode == 0
    assert "3.13" in (tree / ".venv/bin/python").read_text()


def test_the_training_libraries_come_once_with_the_first_command_that_needs_them(tree):
    for arguments in "", "label a.mp4", "teach --help", "circles detect train":
        assert run(tree, arguments).returncode == 0
    assert installs(tree) == ["."]
    for arguments in "teach results --out model", "export", "circles train", "demo":
        assert run(tree, arguments).stdout == f"toolsight {arguments}\n"
    assert installs(tree) == [".", ".[train]"]
