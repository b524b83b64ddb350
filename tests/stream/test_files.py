import os
from pathlib import Path

from toolsight.stream.common.files import find_videos


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("x")


def test_one_path_is_not_a_list_of_letters():
    assert find_videos("a.mp4") == find_videos(Path("a.mp4")) == [Path("a.mp4")]


def test_links_are_followed_but_not_back_or_up(tmp_path):
    make(tmp_path, "archive/a.mp4", "disk/b.mp4", "private.mp4")
    archive = tmp_path / "archive"
    for name, target in {"more": "../disk", "back": ".", "up": "..", "gone.mp4": "no"}.items():
        (archive / name).symlink_to(target)
    assert find_videos(archive) == [archive / n for n in ("a.mp4", "gone.mp4", "more/b.mp4")]


def test_only_annotated_videos_are_left_out(tmp_path):
    make(tmp_path, "r/observations.bin", "r/annotated.mp4", "r/annotated.outdated.mp4")
    assert find_videos(tmp_path) == [tmp_path]
    make(tmp_path, "r/source.mp4")
    assert find_videos(tmp_path) == [tmp_path / "r/source.mp4"]


def test_a_closed_folder_stays_in_the_list(tmp_path, monkeypatch):
    def scan(path, real=os.scandir):
        if Path(path).name == "closed":
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    make(tmp_path, "a.mp4", "closed/b.mp4")
    monkeypatch.setattr(os, "scandir", scan)  # Permissions do not hold for root.
    assert find_videos(tmp_path) == [tmp_path / "a.mp4", tmp_path / "closed"]
