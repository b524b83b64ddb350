"""The choice of network, on frames whose colour says what each network sees."""

import numpy as np
import pytest

from tests.detectors import FakeDetector
from toolsight.stream.errors import ModelError, SettingsError
from toolsight.stream.hands.general import Sighting
from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.pipeline.pipeline import Pipeline
from toolsight.stream.settings.detection import Detection
from toolsight.stream.video.frame import Frame

HOME, EMPTY_HOME, OTHER_ROOM = (200, 40, 40), (150, 40, 40), (40, 40, 200)
MISLEADING = 250, 40, 40
BOXES = (40.0, 10.0, 60.0, 30.0), (4.0, 10.0, 24.0, 30.0)
ELSEWHERE = (40.0, 36.0, 50.0, 46.0), (4.0, 36.0, 14.0, 46.0)


def colour_of(frame):
    return tuple(frame.image.to_ndarray()[0, 0])


class General:
    def __init__(self):
        self.times = []

    def look(self, frame, patches, flipped=False):
        self.times.append(frame.time_s)
        if colour_of(frame) == EMPTY_HOME:
            return []
        return [Sighting(box, 0.9, np.eye(2)[side, :, None]) for side, box in enumerate(BOXES)]


class TwoNetworks(FakeDetector):
    tools, has_general = ("forceps",), True

    def __init__(self):
        self.general = General()

    def observe(self, frames):
        seen = [{HOME: BOXES, MISLEADING: ELSEWHERE}.get(colour_of(frame)) for frame in frames]
        hands = [tuple((Candidate(box, (0.9,)),) for box in boxes or ()) for boxes in seen]
        return [Observation(0, 0, found or ((), ())) for found in hands]


class Film:
    def __init__(self, *scenes):
        """Each scene is a colour and its seconds."""
        self.colours = [colour for colour, seconds in scenes for _ in range(10 * seconds)]

    def frames(self, stop=None):
        for index, colour in enumerate(self.colours):
            yield Frame.from_rgb(np.full((48, 64, 3), colour, np.uint8), None, index, index / 10)


def watch(film, detection=None):
    detector = TwoNetworks()
    feed = detector.feed(detection)
    records = [feed.observe(frame) for frame in film.frames()]
    return [r for r in records if isinstance(r, Observation)], feed, detector.general.times


def changes(looks):
    pairs = zip([None, *looks], looks, strict=False)
    return [(b.time_s, b.network) for a, b in pairs if not a or a.network != b.network]


def test_where_the_fast_network_fits_a_minute_needs_no_other():
    looks, feed, asked = watch(Film((HOME, 30), (EMPTY_HOME, 3), (HOME, 27)))
    assert (len(looks), changes(looks), feed.fits, asked) == (600, [(0, "fast")], True, [])


def test_another_room_gets_the_general_network_from_its_first_frame():
    looks, feed, _ = watch(Film((OTHER_ROOM, 4)))
    assert (len(looks), changes(looks), feed.fits) == (20, [(0, "general")], False)
    for look in looks:
        assert tuple(side[0].box for side in look.candidates) == BOXES


def test_a_change_of_room_is_noticed_both_ways():
    looks, feed, _ = watch(Film((HOME, 5), (OTHER_ROOM, 5), (HOME, 5)))
    assert changes(looks) == [(0, "fast"), (5.1, "general"), (11.9, "fast")]
    assert feed.fits


@pytest.mark.parametrize(("before", "fits"), [([], None), ([(HOME, 2)], True)])
def test_an_idle_bench_is_no_misfit_and_is_checked_once(before, fits):
    looks, feed, asked = watch(Film(*before, (EMPTY_HOME, 60)))
    assert (changes(looks), feed.fits, len(asked)) == ([(0, "fast")], fits, 1)


def test_a_fast_network_that_is_sure_and_wrong_is_found_out():
    looks, feed, _ = watch(Film((MISLEADING, 140)))
    assert [network for _, network in changes(looks)] == ["fast", "general"]
    assert 120 < changes(looks)[1][0] < 125
    assert feed.fits is False


@pytest.mark.parametrize("network", ["fast", "general"])
def test_a_network_that_was_asked_for_is_kept(network):
    looks, feed, asked = watch(Film((HOME, 12), (OTHER_ROOM, 12)), Detection(network))
    assert (changes(looks), feed.fits) == ([(0, network)], None)
    assert bool(asked) == (network == "general")


def test_the_pipeline_changes_network_at_the_same_frames():
    film = Film((HOME, 3), (OTHER_ROOM, 3), (EMPTY_HOME, 3), (HOME, 4))
    with Pipeline([film], TwoNetworks(), live=False, detection=Detection()) as pipeline:
        looks = [record for _, _, record in pipeline if isinstance(record, Observation)]
    assert looks == watch(film)[0]


def test_a_live_feed_changes_network_without_losing_a_frame():
    class Paced(Film):
        def frames(self, stop):
            for frame in super().frames():
                stop.wait(0.02)
                yield frame

    source = Paced((HOME, 1), (OTHER_ROOM, 5))
    with Pipeline([source], TwoNetworks(), live=True, detection=Detection()) as pipeline:
        records = [record for _, _, record in pipeline]
    assert [record.frame for record in records] == list(range(60))
    looks = [record for record in records if isinstance(record, Observation)]
    assert [network for _, network in changes(looks)] == ["fast", "general"]


def test_a_model_without_a_general_network_says_so():
    detector = TwoNetworks()
    detector.general, detector.has_general = None, False
    detector.runtime = type("Runtime", (), {"signature": type("Signature", (), {"file": "m"})})
    with pytest.raises(ModelError, match="no general network"):
        detector.feed(Detection("general"))


@pytest.mark.parametrize(("given", "looks"), [("5", 5), (" All", "all"), (2.5, 2.5), (None, None)])
def test_looks_are_read_from_text(given, looks):
    assert Detection(looks=given).looks == looks


@pytest.mark.parametrize("looks", [0, -1, 0.5, "nan", "inf", "many", "", [5]])
def test_impossible_looks_are_refused(looks):
    with pytest.raises(SettingsError, match="looks must be"):
        Detection(looks=looks)
