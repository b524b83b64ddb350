from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from benchmarks.picture_faults.clips import CHANGES, knock
from tests.media import write_video
from toolsight.stream.distortions.stills import picture_faults
from toolsight.stream.distortions.watcher import PictureWatcher
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame
from toolsight.training.distortions.picture_faults import AMOUNTS, add_picture_fault

MASKED = View(masks=((0, 0, 0.4, 0.4),))
BLACK = np.zeros((240, 320, 3), np.uint8)


@cache
def room(seed=0):
    random, picture = np.random.default_rng(seed), np.full((240, 320, 3), 120, np.uint8)
    for x, y, radius in random.integers((0, 0, 8), (320, 240, 30), (150, 3)).tolist():
        cv2.circle(picture, (x, y), radius, random.integers(15, 235, 3).tolist(), -1)
    return picture


def scene(seconds, change=None, seed=0, rate=2):
    """A fixed camera on a room in which one thing moves."""
    for index in range(round(seconds * rate)):
        picture = cv2.circle(
            room(seed).copy(), (60 + 37 * index % 200, 150), 35, (220, 190, 160), -1
        )
        yield change(picture, time_s=index / rate) if change else picture


class Feed:
    def __init__(self, view=None, **options):
        self.watcher, self.view, self.time_s = PictureWatcher(**options), view, 0.0
        self.displaced = []

    def play(self, pictures, rate=2):
        """The kind, start and end of each change."""
        changes, self.displaced = [], []
        for picture in pictures:
            changes += self.watcher.push(Frame.from_rgb(picture, self.view, 0, self.time_s))
            self.displaced.append(self.watcher.displaced)
            self.time_s = round(self.time_s + 1 / rate, 6)
        return [(event.kind, event.start, event.end) for event in changes]


def started(view=None, **options):
    feed = Feed(view, **options)
    assert feed.play(scene(4)) == []
    return feed


UPSIDE_DOWN = CHANGES["moved", "upside down"]


@pytest.mark.parametrize("view", [None, replace(MASKED, hands_only=True)], ids=["", "hidden"])
@pytest.mark.parametrize(("kind", "name"), CHANGES)
def test_each_fault_is_its_own_event_and_a_hand_or_lamp_is_none(kind, name, view):
    feed, start_s = started(view), 3.5 if kind == "moved" else 4
    assert feed.play(scene(5, CHANGES[kind, name])) == ([(kind, start_s, None)] if kind else [])
    assert [event.kind for event in feed.watcher.active] == ([kind] if kind else [])
    assert feed.play(scene(2)) == ([(kind, start_s, 9)] if kind else [])
    assert not feed.watcher.active and not feed.watcher.displaced


def test_a_fault_of_two_seconds_is_no_event():
    feed = started()
    assert feed.play([*scene(2, CHANGES["out_of_focus", "strong"]), *scene(4)]) == []


def test_a_lens_that_is_covered_is_an_event_only_when_it_stays_so():
    glove = [np.full_like(BLACK, (200 + n, 180 + n, 160 + n)) for n in range(22)]
    feed = started()
    assert feed.play([*glove[:12], *scene(2)]) == []
    assert feed.play(glove) == [("hazy", 12, None)]


def test_a_feed_that_starts_with_a_fault_has_it_until_a_person_confirms():
    feed, dark = Feed(), CHANGES["dark", "strong"]
    assert feed.play(scene(4, dark)) == [("dark", 0, None)]
    feed.watcher.confirm()
    assert feed.play(scene(8, dark)) == [("dark", 0, 4)]


def test_black_and_frozen_are_told_from_their_start():
    black = cv2.rectangle(BLACK.copy(), (0, 0), (100, 8), (255, 255, 255), -1)  # A clock.
    assert started().play([*[black] * 14, *scene(2), *[room()] * 12, *scene(1)]) == [
        ("black", 4, None),
        ("black", 4, 11),
        ("frozen", 13, None),
        ("frozen", 13, 19),
    ]


def test_an_empty_room_with_sensor_noise_is_not_frozen():
    random, feed = np.random.default_rng(0), Feed()
    noisy = (room() + random.integers(0, 5, (240, 320, 1), np.uint8) for _ in range(24))
    assert feed.play(noisy) == [] and feed.watcher.unchanged_s == 0


def test_a_still_picture_is_known_before_it_is_an_event():
    feed = started()
    assert feed.play([room()] * 4) == [] and feed.watcher.unchanged_s == 1.5
    feed.watcher.interrupt()
    assert feed.watcher.unchanged_s == 0


@pytest.mark.parametrize("options", [{"g": "5"}, {"g": "7", "tune": "zerolatency", "crf": "28"}])
def test_a_frozen_picture_is_noticed_through_an_encoder(tmp_path, shared_data, options):
    still = next(VideoFile(shared_data / "videos/side_view.mp4").frames()).to_rgb()
    video = write_video(tmp_path / "frozen.mp4", [still] * 40, rate=5, options=options)
    watcher = PictureWatcher()
    assert [e.kind for f in VideoFile(video).frames() for e in watcher.push(f)] == ["frozen"]


@pytest.mark.parametrize("rest_s", [0, 3])
def test_a_camera_that_keeps_moving_has_not_been_knocked(rest_s):
    def wander(picture, time_s):
        return knock(0.04 * time_s, 3 * time_s, picture, time_s)

    feed = Feed()
    assert feed.play([*scene(rest_s), *scene(6, wander), *scene(6, UPSIDE_DOWN), *scene(6)]) == []
    assert not feed.watcher.displaced


def test_an_arm_that_sags_slowly_is_noticed():
    feed = started()
    changes = feed.play(scene(150, lambda picture, time_s: knock(time_s / 3000, 0, picture, 0)))
    assert [(kind, end) for kind, _, end in changes] == [("moved", None)]


def test_under_masks_the_very_first_knocked_frame_is_displaced():
    feed = started(MASKED)
    feed.play([*scene(0.2, rate=10), *scene(1, CHANGES["moved", "by 4%"], rate=10)], rate=10)
    assert feed.displaced == [False] * 2 + [True] * 10


def test_a_masked_camera_that_sways_is_watched_and_one_that_roams_is_not():
    def sway(picture, time_s):
        return knock(0.006 * np.sin(5 * time_s), 0, picture, time_s)

    feed = Feed(MASKED)
    feed.play(room(seed) for seed in range(20))
    assert not feed.watcher.knows_position and not any(feed.displaced)
    assert feed.play(scene(15, sway)) == [] and not any(feed.displaced)
    assert feed.watcher.knows_position
    feed.play(map(sway, scene(2, UPSIDE_DOWN), range(4)))
    assert all(feed.displaced)


def test_a_masked_camera_that_is_carried_off_stays_displaced():
    feed = started(MASKED)
    assert feed.play(room(seed) for seed in range(1, 30)) == [("moved", 3.5, None)]
    assert all(feed.displaced)


def test_moved_outlasts_an_outage_and_ends_when_a_person_confirms():
    feed = started()
    feed.play([*scene(4, UPSIDE_DOWN), *[BLACK] * 6])
    assert [event.kind for event in feed.watcher.interrupt()] == ["black"]
    assert feed.play(scene(4, UPSIDE_DOWN)) == [] and all(feed.displaced)
    feed.watcher.confirm()
    assert feed.play(scene(4, UPSIDE_DOWN)) == [("moved", 3.5, 15)] and not any(feed.displaced)
    assert feed.play(scene(4)) == [("moved", 18.5, None)]
    assert [(event.kind, event.end) for event in feed.watcher.close()] == [("moved", 22.5)]


def test_a_camera_that_was_knocked_during_a_restart_is_displaced_at_once(tmp_path):
    started(MASKED, remember=tmp_path / "position")
    for _ in range(2):
        feed = Feed(MASKED, remember=tmp_path / "position")
        assert feed.play(scene(4, UPSIDE_DOWN)) == [("moved", 0, None)] and all(feed.displaced)
    feed.watcher.confirm()
    feed.play(scene(4, UPSIDE_DOWN))
    feed = Feed(MASKED, remember=tmp_path / "position")
    larger = (cv2.resize(picture, (640, 480)) for picture in scene(4, UPSIDE_DOWN))
    assert feed.play(larger) == [] and not any(feed.displaced)
    assert Feed(MASKED, remember=tmp_path / "position").play(scene(4)) == [("moved", 0, None)]


def test_the_stored_position_owes_nothing_to_masked_pixels(tmp_path):
    def other_face(picture, time_s):
        picture[:96, :128] = room(1)[:96, :128]
        return picture

    stored = []
    for name, change in (("a", None), ("b", other_face)):
        Feed(MASKED, remember=tmp_path / name).play(scene(4, change))
        stored.append(np.load(tmp_path / name)["edges"])
    assert stored[0].any() and np.array_equal(*stored)


def test_new_masks_remove_the_stored_position_and_a_damaged_file_is_said(tmp_path, caplog):
    started(MASKED, remember=tmp_path / "position")
    feed = Feed(View(masks=((0.5, 0.5, 1, 1),)), remember=tmp_path / "position")
    feed.play(scene(0.5, UPSIDE_DOWN))
    assert feed.displaced == [False] and not (tmp_path / "position").exists()
    (tmp_path / "position").write_bytes(b"PK\x03\x04 cut short")
    started(MASKED, remember=tmp_path / "position")
    assert "cannot be read" in caplog.text and np.load(tmp_path / "position")["edges"].any()


def test_frames_that_were_not_decoded_are_not_frozen():
    watcher, frame = PictureWatcher(), Frame.from_rgb(room())
    assert not any(watcher.push(replace(frame, time_s=t, decoded=not t)) for t in range(10))


@pytest.mark.parametrize(
    "name", ["side_view.mp4", "laparoscopy.mp4", "unlabelled/P022_tissue1.mp4"]
)
def test_real_video_has_no_event(shared_data, name):
    watcher, video = PictureWatcher(), VideoFile(shared_data / "videos" / name, span=Span(0, 20))
    assert not any(watcher.push(frame) for frame in video.frames())


def test_real_smoke_is_hazy(shared_data):
    watcher, video = PictureWatcher(), VideoFile(shared_data / "videos/smoke/input_10.avi")
    began, ended = (event for frame in video.frames() for event in watcher.push(frame))
    assert (began.kind, ended.start, ended.end) == ("hazy", 6.5, pytest.approx(13.5, abs=0.5))


@pytest.mark.parametrize("kind", AMOUNTS)
def test_a_still_with_a_plain_fault_is_named(kind):
    assert picture_faults(add_picture_fault(room(), kind)) == [kind]


def test_stills_of_real_rooms_are_clean(shared_data):
    stills = sorted(shared_data.glob("rigs/*/*.jpg"))[::3]
    assert len(stills) > 10 and not any(map(picture_faults, stills))


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (241, 321, 3)])
def test_any_shape_of_still_gets_an_answer(shape):
    assert picture_faults(np.zeros(shape, np.uint8)) == ["black"]
