import json
import shutil

import pytest

from tests.media import decoded, number_in, numbered
from tests.needs import free_port
from tests.stream.live.scripted import ScriptedSource, running
from tests.stream.live.servers import fetch, wait_for
from toolsight.stream.analysis.recording import analyze_into
from toolsight.stream.common.progress import no_progress
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.hands.states import Hand, HandState, absent
from toolsight.stream.live.feed_cases import FeedCases
from toolsight.stream.live.settings import TOKEN_VARIABLE, Outputs
from toolsight.stream.live.sinks import results
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.results.editing import edit
from toolsight.stream.results.folder import Results
from toolsight.stream.results.recordings import stamp
from toolsight.stream.settings.view import View
from toolsight.stream.tracking.edits import Note, notes

MIDNIGHT_UTC_S = 1_800_057_600


class Bench:
    """A feed's cases alone, with ten states a second."""

    def __init__(self):
        self.source, self.events = ScriptedSource(zero_utc_s=0), []
        self.cases = FeedCases(self.source, "0123abcd", self.events.append)

    def run(self, seconds, tool):
        right = Hand("right", tool, 1.0, (0, 0, 9, 9), "detected") if tool else absent("right")
        for _ in range(round(10 * seconds)):
            self.source._index, self.source._time_s = 0, self.source._time_s + 0.1
            self.cases.push(HandState(0, self.source._time_s, absent("left"), right))
            self.cases.tick()

    def told(self):
        return [(event.kind.removeprefix("case_"), round(event.time_s)) for event in self.events]


def work(session, source, *stretches):
    for seconds, session.detector.tool in stretches:
        source.send(round(10 * seconds))


def saved(session):
    return Results(wait_for(lambda: (case := session.status()[0].last_case) and case.folder))


def test_cases_are_found_at_idle_gaps_but_not_at_pauses():
    bench = Bench()
    for stretch in (5, None), (10, "forceps"), (10, None), (10, "forceps"), (40, None):
        bench.run(*stretch)
    bench.run(5, "scissors")
    assert bench.told() == [("started", 5), ("ended", 35), ("started", 75)]


def test_a_marked_case_outlasts_idle_gaps_and_replaces_its_preparation():
    bench = Bench()
    bench.run(10, "forceps")
    found = bench.cases.open
    assert bench.cases.start({"Person": "Ann"}).id == found.id
    bench.run(60, None)
    assert bench.cases.start({"person": "Ann"}).id == found.id
    bench.run(10, "forceps")
    assert bench.cases.start({"person": "Bob"}).id != found.id
    bench.run(10, "forceps")
    bench.cases.end({})
    bench.run(10, "forceps")  # Tidying up is no new case.
    assert bench.told() == [
        ("started", 0),
        ("started", 10),
        ("ended", 80),
        ("started", 80),
        ("ended", 90),
    ]
    assert bench.cases.name({"task": "knot"}).details == {"person": "Bob", "task": "knot"}
    with pytest.raises(InputError, match="no open case"):
        bench.cases.end({})


@pytest.mark.slow
def test_a_marked_case_gets_its_report_and_the_right_clip(tmp_path):
    pictures = numbered(60)
    source = ScriptedSource(view=View(crop=(0, 16, 128, 96)))
    with running(source, out=tmp_path, segment_minutes=2 / 60) as (session, _):
        reader = session.subscribe(Subscription(()))
        source.send(14, pictures.__next__)
        session.start_case("room", person="Ann")
        source.send(30, pictures.__next__)
        session.end_case("room")
        source.send(16, pictures.__next__)
        case = saved(session)
        session.name_case("room", name="Knot 1")
        wait_for(lambda: case.summary["cases"][0]["name"] == "Knot 1" and not case.stale)
    assert case.folder.parent == tmp_path / "cases"
    clip = decoded(case.source_path())
    assert [number_in(picture) for _, picture in clip] == list(range(13, 43))
    states = list(case.states())
    assert [time_s for time_s, _ in clip] == pytest.approx([s.time_s for s in states], abs=0.003)
    assert (case.manifest.picture_wh, states[-1].right.box) == (
        (128, 80),
        pytest.approx((10, 4, 60, 54)),
    )
    ((about,), complete) = case.summary["cases"], case.manifest.complete
    assert (about["name"], about["person"], about["marked"], complete) == (
        "Knot 1",
        "Ann",
        True,
        True,
    )
    (running_record,) = tmp_path.glob("room/2*")
    assert case.folder.name in [c["moved_to"] for c in Results(running_record).summary["cases"]]
    kinds = [event.kind for event in reader.take()[1] if event.kind.startswith("case")]
    assert kinds == ["case_started", "case_ended", "case_saved", "case_named"]


@pytest.mark.slow
@pytest.mark.parametrize("killed", [False, True])
def test_a_found_case_stays_one_across_midnight_a_new_folder_and_a_restart(
    tmp_path, monkeypatch, killed
):
    monkeypatch.setattr(results, "LONGEST_FOLDER_S", 24 if killed else 3)
    out = tmp_path / "out"
    with running(ScriptedSource(zero_utc_s=MIDNIGHT_UTC_S - 3), out=out) as (session, source):
        work(session, source, (1, None), (4, "forceps"))
        if killed:
            wait_for(lambda: list(out.glob("room/.camera*/cases/r*.json")))
            wait_for(
                lambda: (
                    [Results(f.parent).manifest.frames for f in out.glob("room/2*/summary.json")]
                    == [50]
                )
            )
            scratch_files = shutil.ignore_patterns(".[0-9]*")
            out = shutil.copytree(out, tmp_path / "as a kill leaves it", ignore=scratch_files)
            stillborn = f"room-{stamp(MIDNIGHT_UTC_S + 2, session.run_id)}.mp4"
            (out / "room/recordings" / stillborn).touch()
    if not killed:
        (stump,) = map(Results, out.glob("cases/*"))
        assert not stump.manifest.complete
        edit(stump, Note("a", 1.0, "good grip"))
    with running(ScriptedSource(zero_utc_s=MIDNIGHT_UTC_S + 60), out=out) as (session, source):
        work(session, source, (2, "forceps"), (23, None))
        case = saved(session)
    assert list(out.glob("cases/*")) == [case.folder]
    ((about,), manifest) = case.summary["cases"], case.manifest
    assert (manifest.start_utc_s, manifest.complete) == (
        pytest.approx(MIDNIGHT_UTC_S - 2, abs=0.6),
        True,
    )
    assert about["end"] == pytest.approx(64.5, abs=1.5)
    assert [(event.kind, round(event.end - event.start)) for event in manifest.events] == [
        ("outage", 58)
    ]
    assert decoded(case.source_path())[-1][0] == pytest.approx(about["end"], abs=0.2)
    assert [note.text for note in notes(case.edits())] == ["good grip"] * (not killed)
    assert not list(out.glob("room/.camera*/cases/*"))

    session.detector.tool, edits = "scissors", case.edits()
    again = analyze_into(
        case.source_path(), case.folder, manifest.settings, session.detector, True, no_progress
    )
    assert {segment.tool for segment in again.series().segments()} >= {"scissors"}
    assert (again.edits(), again.source_path()) == (edits, case.folder / "footage.mp4")
    for key in "name", "start_utc_s", "complete", "duration_s":
        assert getattr(again.manifest, key) == getattr(manifest, key)
    (outage,), (before,) = (
        [e for e in m.events if e.kind == "outage"] for m in (again.manifest, manifest)
    )
    assert outage.end == pytest.approx(before.end, abs=0.003)
    # A kill costs the footage its last frames.
    assert outage.start == pytest.approx(before.start, abs=0.6 if killed else 0.003)


@pytest.mark.slow
def test_recording_cases_only_keeps_their_clips_and_nothing_else(tmp_path):
    with running(out=tmp_path, record="cases") as (session, source):
        work(session, source, (2, None))
        assert not list(tmp_path.rglob("*.mp4"))
        work(session, source, (3, "empty"), (3, "forceps"), (23, None))
        case = saved(session)
    assert list(tmp_path.rglob("*.mp4")) == [case.source_path()]
    assert case.manifest.start_utc_s == pytest.approx(source.zero_utc_s + 2, abs=0.5)
    assert len(decoded(case.source_path())) == case.manifest.frames == pytest.approx(65, abs=10)


@pytest.mark.slow
def test_results_that_only_serve_cases_go_after_a_day_and_the_cases_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "LONGEST_PASSING_FOLDER_S", 0.95)

    def run(hour, keep_results):
        source = ScriptedSource(zero_utc_s=MIDNIGHT_UTC_S + 3600 * hour)
        outputs = {"video": False, "find_cases": False, "keep_results": keep_results}
        with running(source, out=tmp_path, **outputs) as (session, _):
            source.send(1)
            session.start_case("room")
            source.send(24)
            session.end_case("room")
        return len(list(tmp_path.glob("room/2*")))

    # The last folder before the limit stays, since it may reach past it.
    assert [run(0, False), run(25, True), run(26, False)] == [3, 4, 5]
    assert [Results(case).manifest.frames for case in tmp_path.glob("cases/*")] == [24] * 3


@pytest.mark.slow
def test_a_library_that_cannot_be_written_is_named_and_the_next_run_saves_the_case(tmp_path):
    (library := tmp_path / "library").touch()
    with running(out=tmp_path, library=library, video=False) as (session, source):
        source.send(1)
        session.start_case("room")
        source.send(5)
        session.end_case("room")
    assert session.failures == ["the cases of room dropped 1 results"]
    library.unlink()
    with running(out=tmp_path, library=library, video=False):
        pass
    (case,) = map(Results, library.iterdir())
    assert (case.manifest.frames, case.source_path()) == (5, None)


def test_http_commands_need_the_option_and_the_token(monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, token := "correct horse battery")
    start = "/feeds/OR%20%231/start_case"
    with running(ScriptedSource("OR #1"), metrics=str(port := free_port())):
        assert fetch(port, start, b"", token)[0] == 403
    with running(ScriptedSource("OR #1"), metrics=str(port), control=True) as (session, _):
        refused = [
            fetch(port, start, b""),
            fetch(port, start, b"", token + "x"),
            fetch(port, start, None, token),
            fetch(port, "/feeds/hall/start_case", b"", token),
            fetch(port, start, b"name=x", token),
            fetch(port, start, b'{"date": "soon"}', token),
            fetch(port, start, rb'{"name": "\ud800"}', token),
        ]
        assert [status for status, _ in refused] == [401, 401, 404, 404, 400, 400, 400]
        assert session.status()[0].case is None
        status, answer = fetch(port, start, '\ufeff{"Name": "Nähen"}'.encode(), token)
        assert (status, json.loads(answer)["name"]) == (200, "Nähen")
        assert 'case_open{feed="OR #1"} 1' in fetch(port, "/metrics")[1]
    monkeypatch.setenv(TOKEN_VARIABLE, "1234")
    with pytest.raises(SettingsError, match="16 characters"):
        Outputs(metrics="9108", control=True)
