import pickle
import shutil

import pytest

from tests.distortion_pictures import textured, write_dicom, write_photos
from toolsight.stream.errors import InputError
from toolsight.training.distortions.sources import Sources, split_sources


def split_of(folder):
    return {file.name: name for name, files in split_sources([folder]).items() for file in files}


def test_adding_renaming_or_copying_pictures_moves_none_between_splits(tmp_path):
    # Enough that no split is filled by the rule for tiny folders, whatever bytes a PNG gets.
    before = split_of(write_photos(tmp_path, 100))
    assert set(before.values()) == {"train", "valid", "test"}
    for name in before:
        shutil.copy(tmp_path / name, tmp_path / f"copy of {name}")
    after = split_of(write_photos(tmp_path, 20, first=100))
    assert all(after[name] == after[f"copy of {name}"] == split for name, split in before.items())


@pytest.mark.parametrize(
    ("count", "filled"), [(1, {"train"}), (2, {"train", "test"}), (3, {"train", "valid", "test"})]
)
def test_a_tiny_folder_fills_what_splits_it_can(tmp_path, count, filled):
    for first in range(0, 18, 3):
        assert set(split_of(write_photos(tmp_path / str(first), count, first)).values()) == filled


@pytest.mark.parametrize("row", ["photo{}.png,p{}", "PHOTO{} , P{}"])
def test_a_patient_stays_in_one_split(tmp_path, row):
    write_photos(tmp_path, 24)
    rows = [row.format(index, index % 4) for index in range(24)]
    (tmp_path / "Groups.CSV").write_text("\n".join(["Image,Group", *rows]))
    splits = split_of(tmp_path)
    assert len({(index % 4, splits[f"photo{index}.png"]) for index in range(24)}) == 4


def test_a_group_number_may_be_saved_as_a_decimal(tmp_path):
    splits = []
    for ending in ("", ".0"):
        rows = [f"photo{index}.png,{index}{ending}" for index in range(12)]
        (write_photos(tmp_path, 12) / "groups.csv").write_text("\n".join(["image,group", *rows]))
        splits.append(split_of(tmp_path))
    assert splits[0] == splits[1]


def test_a_dicom_patient_stays_in_one_split(tmp_path):
    for index in range(20):
        write_dicom(tmp_path / f"{index}.dcm", textured(index)[..., 0], patient=f"P{index % 4}")
    splits = split_of(tmp_path)
    assert len({(index % 4, splits[f"{index}.dcm"]) for index in range(20)}) == 4


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("photo0.png,a", "no group for photo1.png"),
        ("photo0.png,a\nphoto0.png,b", "line 3: photo0.png must have one group"),
        ("photo0.png,\nphoto1.png,b", "line 2"),
    ],
)
def test_a_picture_without_one_known_patient_is_refused(tmp_path, rows, cause):
    (write_photos(tmp_path, 2) / "groups.csv").write_text(f"image,group\n{rows}")
    with pytest.raises(InputError, match=cause):
        split_sources([tmp_path])


def test_a_voc_tree_gives_its_photos_and_not_its_masks(tmp_path):
    write_photos(tmp_path / "VOC2012/JPEGImages", 3)
    write_photos(tmp_path / "VOC2012/SegmentationClass", 3, first=3)
    assert sorted(split_of(tmp_path)) == ["photo0.png", "photo1.png", "photo2.png"]


def test_an_unreadable_picture_is_named_once_and_skipped(tmp_path, monkeypatch):
    named = []
    monkeypatch.setattr(
        "toolsight.training.distortions.sources.log.warning", lambda _, e: named.append(e)
    )
    (bad := write_photos(tmp_path, 1) / "bad.png").write_text("not a picture")
    sources = pickle.loads(pickle.dumps(Sources(sorted(tmp_path.iterdir()))))
    assert {sources.pick(index)[0].name for index in range(6)} == {"photo0.png"}
    assert list(map(str, named)) == [f"{bad}: not a picture"]
    with pytest.raises(InputError, match="none of the 1 pictures"):
        Sources([bad]).pick(0)
