import pytest

from tests.media import numbered, write_video
from tests.ui.web.library.app import running
from toolsight.ui.web.models import Models


@pytest.fixture(scope="session")
def models():
    return Models(None, None, None, "cpu", "fast")


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Two seconds in which each frame shows its number."""
    return write_video(tmp_path_factory.mktemp("clip") / "case.mp4", numbered(60, 256, 144))


@pytest.fixture
def app(tmp_path, models):
    with running(tmp_path / "library", models) as visitor:
        yield visitor
