import sys

import pytest

from toolsight.ui.cli.main import main


@pytest.fixture
def in_process(monkeypatch, capsys):
    """Runs a group's command without a new process: exit status, stdout and stderr."""

    def run(group, arguments):
        monkeypatch.setattr(sys, "argv", ["toolsight", group, *arguments.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run
