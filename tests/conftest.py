import logging
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.needs import SHARED, require
from toolsight.telemetry import QUIET_ULTRALYTICS

os.environ.update(QUIET_ULTRALYTICS)

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    """Real videos and stills, which have no open licence and so lie beside the repository."""
    require((SHARED / "data").is_dir(), "the real data in ../shared/data")
    return SHARED / "data"


@pytest.fixture(autouse=True)
def own_logger(monkeypatch):
    """A command that runs in this process takes the logger over."""
    log = logging.getLogger("toolsight")
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", True)


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path_factory, monkeypatch):
    """What toolsight remembers about cameras must not pass from test to test, or to the user."""
    folder = str(tmp_path_factory.mktemp("state"))
    for name in "STATE_DIRECTORY", "XDG_STATE_HOME":
        monkeypatch.setenv(name, folder)
