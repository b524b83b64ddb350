import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from toolsight.stream.errors import InputError, SettingsError, ToolsightError
from toolsight.stream.live.feed_list import list_feeds
from toolsight.stream.live.settings import LocalCamera
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.view import View


def feeds_from(folder, text, **shared):
    (folder / "feeds.toml").write_text(text, encoding="utf-8")
    return list_feeds([folder / "feeds.toml"], **shared)


def test_names_are_unique_and_hold_nothing_of_the_path():
    feeds = list_feeds(["rtsp://a:b@cam/secret", "rtsp://cam/2?x=1", "CAM=rtsp://other/", 0])
    assert [feed.name for feed in feeds] == ["cam-2", "cam-3", "CAM", "camera-0"]
    with pytest.raises(SettingsError, match="two feeds are named A"):
        list_feeds(["a=0", "A=1"])


def test_a_name_may_be_in_any_script():
    names = [
        feed.name
        for feed in list_feeds(["Salle\u00a0ope\u0301ra (2)=0", "\u0915\u0915\u094d\u0937=1"])
    ]
    assert names == ["Salle op\u00e9ra (2)", "\u0915\u0915\u094d\u0937"]


def test_a_file_gives_each_feed_its_own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("ROOM_PASSWORD", "p@ss/w#rd")
    (tmp_path / "case.mp4").touch()
    text = """
        [[feed]]
        name = "Room 1"
        source = "rtsp://cam/1"
        user = "admin"
        password = "${ROOM_PASSWORD}"
        mask = [[0, 0, 10, 10], "20, 20, 30, 30"]
        crop = [0, 0, 320, 240]
        mirror = false
        ffmpeg = { rtsp_transport = "udp", framerate = 30 }
        [[feed]]
        Source = 0
        Masks = [1, 2, 3, 4]
        [[feed]]
        source = "case.mp4"
    """
    room, local, file = feeds_from(tmp_path, text, view=View(True, None, ((5, 5, 6, 6),)))
    assert (room.name, room.origin.password) == ("Room 1", "p@ss/w#rd")
    assert room.view == View(
        False, (0, 0, 320, 240), ((5, 5, 6, 6), (0, 0, 10, 10), (20, 20, 30, 30))
    )
    assert room.ffmpeg == {"rtsp_transport": "udp", "framerate": "30"}
    assert (local.origin, local.view.mirror) == (LocalCamera("0"), True)
    assert local.view.masks[1] == (1, 2, 3, 4)
    assert file.origin == tmp_path / "case.mp4"
    assert "p@ss" not in repr(room)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("maks = [0, 0, 9, 9]", "maks"),
        ("mask = [0, 0, 9, 9]\nmasks = [1, 1, 9, 9]", "masks"),
        ("mask = [9, 9, 0, 0]", "not a region"),
        ("name = '../up'", "name"),
        ("timeout = nan", "timeout"),
        ("password = hunter2", "line 3"),
        ("password = ['hunter2']", "password"),
        ("ca_file = 'none.pem'", "no such file"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        feeds_from(tmp_path, f"[[feed]]\nsource = 'rtsp://a:hunter2@cam/'\n{line}\n")
    assert "hunter2" not in str(refusal.value)


KEYS = ["name", "source", "user", "mask", "crop", "mirror", "timeout", "ffmpeg", "ca_file"]
KEYS += ["network", "looks", "hands_only", "track"]
VALUES = ["0", "-1", "''", "'a'", "[]", "[[]]", "[1,2,3,4]", "{a=1}", "true", "inf", '"\\u0000"']


@settings(suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), max_size=3))
def test_any_file_is_read_or_refused(tmp_path, entries):
    lines = (f"{key} = {value}" for key, value in ({"source": "0"} | entries).items())
    try:
        assert len(feeds_from(tmp_path, "\n".join(["[[feed]]", *lines]))) == 1
    except ToolsightError as error:
        assert "feeds.toml" in str(error)


@pytest.mark.parametrize(
    ("typed", "name", "file_name"),
    [
        ("OR #1=rtsp://cam/1?channel=2", "OR #1", "OR #1"),
        ("Room 1 = rtsp://cam/1?channel=2", "Room 1", "Room 1"),
        (" OR 1/2: C+ =rtsp://cam/1?channel=2 ", "OR 1/2: C+", "OR 1_2_ C+"),
        ("\u0627\u200c\u0628=rtsp://cam/1?channel=2", *["\u0627\u200c\u0628"] * 2),
        ("rtsp://cam/1?channel=2", "cam", "cam"),
    ],
)
def test_names_as_people_type_them(typed, name, file_name):
    (feed,) = list_feeds([typed])
    assert (feed.name, feed.file_name, feed.origin.rest) == (name, file_name, "/1?channel=2")


def test_a_name_that_cannot_be_used_is_blamed_and_no_password_is_shown():
    with pytest.raises(SettingsError, match="a feed's name has"):
        list_feeds([f"{'long' * 20}=rtsp://cam/"])
    with pytest.raises(SettingsError, match="two feeds are named"):
        list_feeds(["a/b=0", "a:b=1"])
    with pytest.raises(InputError) as refusal:
        list_feeds(["nurse:hunter=two@cam/1"])
    assert "hunter" not in str(refusal.value)


def test_a_file_sets_network_looks_and_hands_only_for_one_feed(tmp_path):
    text = "[[feed]]\nsource=0\nlooks='all'\nnetwork='Fast'\nhands_only=true\n"
    text += "mask='0,0,9,9@64x48'\n[[feed]]\nsource=1"
    first, second = feeds_from(tmp_path, text, detection=Detection("fast", 5))
    assert (first.detection, second.detection) == (Detection("fast", "all"), Detection("fast", 5))
    assert (first.view, second.view) == (View(masks=["0,0,9,9@64x48"], hands_only=True), View())
