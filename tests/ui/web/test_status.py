"""What the Live tab is told of a feed."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.stream.live.scripted import running
from tests.stream.live.servers import wait_for
from toolsight.ui.web.library.workers import Workers
from toolsight.ui.web.live import status
from toolsight.ui.web.live.choices import Choice
from toolsight.ui.web.results_stores import ResultsStores
from toolsight.ui.web.scratch import Scratch


@pytest.mark.slow
@pytest.mark.parametrize("lasting", [True, False])
def test_a_saved_case_is_linked_by_its_name_in_the_library(tmp_path, lasting):
    cases = tmp_path / "cases"
    with running(out=tmp_path, video=False, find_cases=False) as (session, source):
        source.send(1)
        session.start_case("room")
        source.send(5)
        session.end_case("room")
        source.send(10)
        folder = wait_for(lambda: session.status()[0].last_case.folder)
    feed, given = session.feeds[0], source.settings.view
    station = SimpleNamespace(
        session=session, feed=feed, choice=Choice(), given=given, has_cases=True
    )
    workers, library = Workers(session.detector, None, tmp_path), cases if lasting else None
    with closing(ResultsStores(library, Scratch(tmp_path), workers, cases)) as stores:
        name = status.details(station, stores.feed_prefix)["last_case"]["folder"]
        assert stores.of("visitor").recording(name).folder == folder
