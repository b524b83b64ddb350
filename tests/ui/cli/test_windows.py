"""Windows, by a stand-in."""

from types import SimpleNamespace

from toolsight.ui.cli import main


def test_wildcards_are_expanded_and_a_password_is_not(tmp_path, monkeypatch):
    (tmp_path / "a.mp4").touch()
    camera = "rtsp://user:pa$$word%PATH%@camera/stream?x=*"
    words = ["live", camera, str(tmp_path / "*.mp4")]
    monkeypatch.setattr(main, "sys", SimpleNamespace(platform="win32", argv=["toolsight", *words]))
    assert main._arguments() == ["live", camera, str(tmp_path / "a.mp4")]
