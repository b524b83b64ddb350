import numpy as np

from tests.media import numbered, quadrants, write_video
from toolsight.stream.live.picture_watch import PictureWatch
from toolsight.stream.settings.analysis import Span
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame


def changes(frames):
    watch = PictureWatch()
    return [(watch.picture, watch.since_s) for frame in frames if watch.push(frame)]


def at_two_a_second(pictures):
    return (Frame.from_rgb(picture, None, n, n / 2) for n, picture in enumerate(pictures))


def test_black_and_frozen_are_told_from_their_start():
    black = np.zeros((96, 128, 3), np.uint8)
    black[:4, :40] = 255  # A clock in the corner.
    moving = list(numbered(6))[2:]
    pictures = moving + [black] * 14 + moving + [quadrants()] * 12 + moving
    assert changes(at_two_a_second(pictures)) == [
        ("black", 2),
        ("up", 9),
        ("frozen", 11),
        ("up", 17),
    ]


def test_a_frozen_picture_is_noticed_through_an_encoder(tmp_path, shared_data):
    still = next(VideoFile(shared_data / "videos/side_view.mp4").frames()).to_rgb()
    video = write_video(tmp_path / "frozen.mp4", [still] * 40, rate=5, options={"g": "5"})
    assert [picture for picture, _ in changes(VideoFile(video).frames())] == ["frozen"]


def test_real_video_is_neither(shared_data):
    video = VideoFile(shared_data / "videos/side_view.mp4", span=Span(0, 20))
    assert changes(video.frames()) == []
