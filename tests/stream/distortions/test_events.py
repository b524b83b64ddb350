from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.distortions.events import HealthEvent, Persistence
from toolsight.stream.distortions.kinds import Distortion

HERE, THERE = (0, 0, 100, 100), (200, 0, 300, 100)
FINDINGS = {
    ".": [],
    "b": [Distortion("blur", 0.9, HERE)],
    "d": [Distortion("distortion", 0.9, HERE)],
    "t": [Distortion("blur", 0.9, THERE)],
    "2": [Distortion("blur", 0.9, HERE), Distortion("blob", 0.8, THERE)],
    "=": [Distortion("blur", 0.9, HERE), Distortion("blob", 0.8, (0, 0, 100, 60))],
}


def changes(checks):
    """One letter a second."""
    persistence = Persistence()
    seen = [e for at, one in enumerate(checks) for e in persistence.push(at, FINDINGS[one])]
    return seen + persistence.flush(len(checks) - 0.5)


def ended(checks):
    return [(e.kind, e.start, e.end) for e in changes(checks) if e.end is not None]


def test_an_event_spans_from_the_first_sighting_to_the_first_miss():
    assert changes("..bbbb....") == [HealthEvent("blur", 2, end, HERE) for end in (None, 6)]


def test_a_passing_flickering_or_wandering_finding_is_no_event():
    assert changes("bb..b.b.bb.bb") == changes("btbtbtbt") == []


def test_a_short_gap_does_not_split_an_event_but_a_long_one_does():
    assert ended("bbb..b..b...") == [("blur", 0, 9)]
    assert ended("bbb...bbb...") == [("blur", 0, 3), ("blur", 6, 9)]


def test_doubt_about_the_kind_makes_one_event_of_the_likelier():
    assert ended("dbbdbd...") == ended("======...") == [("blur", 0, 6)]


def test_two_places_make_two_events():
    assert ended("222bb...") == [("blob", 0, 3), ("blur", 0, 5)]


def test_the_end_of_the_feed_ends_an_event():
    assert ended("bbbb") == [("blur", 0, 3.5)]
    assert ended("bbbb.") == [("blur", 0, 4)]


@given(st.text(list(FINDINGS), max_size=40))
def test_every_event_that_begins_ends_once_and_later(checks):
    begun = [(e.kind, e.start) for e in changes(checks) if e.end is None]
    assert sorted(begun) == sorted((kind, start) for kind, start, _ in ended(checks))
    assert all(start < end for _, start, end in ended(checks))
