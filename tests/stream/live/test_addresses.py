from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.errors import InputError, SettingsError, ToolsightError
from toolsight.stream.live.addresses import parse_url
from toolsight.stream.live.settings import LocalCamera, Outputs, parse_broker, parse_origin

passwords = st.text(st.characters(codec="utf-8", categories=("L", "N", "P", "S")), min_size=1)


@pytest.mark.parametrize(
    "password", ["plain", "p@ss", "a/b", "a#b", "a?b", "a:b", "@/#", "p@s/s#1"]
)
def test_a_password_may_be_typed_as_it_is(password):
    url = parse_url(f" RTSP://admin:{password}@10.0.0.5:8554/Streaming/101?x=1 ")
    assert (url.user, url.password, url.host, url.port) == ("admin", password, "10.0.0.5", 8554)
    assert url.rest == "/Streaming/101?x=1"
    assert str(url) == "rtsp://10.0.0.5:8554"
    assert password not in repr(url)


@given(passwords)
def test_any_encoded_password_reaches_ffmpeg_unchanged(password):
    url = parse_url(f"rtsp://admin:{quote(password, safe='')}@[::1]:554/a")
    sent = urlsplit(url.with_secrets())
    assert (unquote(sent.password), sent.hostname, sent.path) == (password, "::1", "/a")


def test_variables_are_literal(monkeypatch):
    monkeypatch.setenv("CAMERA_PASSWORD", "100%41@cam.local/${X}")
    monkeypatch.setenv("CAMERA", "rtsp://a:b@cam/1")
    url = parse_url("rtsp://admin:${CAMERA_PASSWORD}@cam/1")
    assert (url.password, url.host) == ("100%41@cam.local/${X}", "cam")
    assert parse_url("${CAMERA}").password == "b"
    with pytest.raises(SettingsError, match="NOT_THERE is not set"):
        parse_url("rtsp://admin:${NOT_THERE}@cam/1")


def test_an_at_sign_in_the_path_is_no_login():
    assert parse_url("http://cam/video?user=a@b.example").host == "cam"
    assert parse_url("srt://cam:9000?passphrase=abc@defghijk").host == "cam"


@pytest.mark.parametrize(
    "text",
    [
        "rtsp://admin:hunter2@cam.local/live?owner=me@mail.example",
        "rtsp://admin:hunter2@10.0.0.5/a@b",
        "rtsp://cam:554/hunter2@b",
        "rtsp://admin:hunter2",
        "rtsp://admin:hunter2@",
        "rtsp://admin:hunter2@cam:99999/",
        "rtsp://admin:hunter2@cam/\nx",
        "rtps://admin:hunter2@cam/",
        "rtsp:/admin:hunter2@cam/",
        "admin:hunter2@10.0.0.5/live",
        "camera:hunter2@10.0.0.5/live",
        "10.0.0.5/live?password=hunter2",
    ],
)
def test_a_doubtful_address_is_refused_without_quoting_it(text):
    with pytest.raises(ToolsightError) as refusal:
        parse_origin(text)
    assert "hunter2" not in str(refusal.value)


@given(
    st.sampled_from(["", "rtsp://", "srt://", "camera:"]),
    st.text("a1:@/#?=%[]${}.~\0 ", max_size=30),
)
def test_any_text_is_read_or_refused(start, text):
    try:
        assert str(parse_origin(start + text))
    except ToolsightError as error:
        assert "\n" not in str(error)


def test_local_cameras_and_files():
    assert parse_origin("2") == LocalCamera("2")
    assert parse_origin("/dev/video1") == LocalCamera("/dev/video1")
    assert parse_origin("Camera: Logitech BRIO") == LocalCamera("Logitech BRIO")
    assert parse_origin(__file__) == Path(__file__)
    with pytest.raises(InputError, match=r"missing\.mp4 is not a file"):
        parse_origin("missing.mp4")


def test_broker_addresses():
    assert parse_broker("mqtts://a:b@hub/site/or%201/")[1] == "site/or 1"
    assert parse_broker("mqtt://hub")[1].startswith("toolsight/")
    assert "hunter2" not in repr(Outputs(mqtt="mqtt://a:hunter2@hub"))
    for wrong in "hub", "http://hub", "mqtt://hub/a/#", "mqtt://hub/$SYS":
        with pytest.raises(SettingsError):
            parse_broker(wrong)
