import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.errors import InputError
from toolsight.stream.hands.classes import split_class_name
from toolsight.training.hands.dataset import read_dataset, video_of
from toolsight.training.hands.label_rows import Label, label_row, read_labels

ROW = "1 0.5 0.5 0.5 0.25\n"
LABEL = Label(1, (0.25, 0.375, 0.75, 0.625))
NAMES = "Right_Empty\nLeft_Empty\n"
YAML_NAMES = "names: [Right_Empty, Left_Empty]\n"
BY_SPLIT = {"images/train/a_1.jpg": "", "images/val/b_1.jpg": ""} | {
    "labels/train/a_1.txt": ROW,
    "labels/val/b_1.txt": ROW,
}
ROBOFLOW = {"train/images/a_1_jpg.rf.0f.jpg": "", "valid/images/b_1_jpg.rf.1e.jpg": ""} | {
    "train/labels/a_1_jpg.rf.0f.txt": ROW,
    "valid/labels/b_1_jpg.rf.1e.txt": ROW,
}
FLAT = {"images/a_1.jpg": "", "images/b_1.jpg": "", "labels/a_1.txt": ROW, "labels/b_1.txt": ROW}
LAYOUTS = {
    "ultralytics": BY_SPLIT
    | {
        "set.yml": "path: ../datasets/gone\ntrain: images/train\nval: [images/val]\ntest:\n"
        "names:\n  1: Left_Empty\n  0: Right_Empty\n"
    },
    "roboflow": ROBOFLOW
    | {
        "data.yaml": "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnc: 2\n"
        f"{YAML_NAMES}roboflow:\n  version: 1\n"
    },
    "cvat for ultralytics": BY_SPLIT
    | {
        "data.yaml": f"Train: Train.txt\nValidation: Validation.txt\npath: .\n{YAML_NAMES}",
        "Train.txt": "data/images/train/a_1.jpg\n",
        "Validation.txt": "data/images/val/b_1.jpg\n",
    },
    "cvat yolo 1.1": {
        "obj.names": NAMES,
        "train.txt": "data/obj_train_data/a_1.PNG\n",
        "valid.txt": "data/obj_valid_data/b_1.PNG\n",
        "obj_train_data/a_1.PNG": "",
        "obj_train_data/a_1.txt": ROW,
        "obj_valid_data/b_1.PNG": "",
        "obj_valid_data/b_1.txt": ROW,
    },
    "split lists": FLAT | {"classes.names": NAMES, "train.txt": "a_1.jpg", "valid.txt": "b_1.jpg"},
    "lists from windows": FLAT
    | {
        "Classes.TXT": "\ufeffRight_Empty \r\nLeft_Empty\r\n\r\n",
        "Train.txt": "C:\\Users\\me\\set\\Images\\A_1.JPG\r\n\r\n",
        "val.txt": '"C:\\Users\\me\\set\\images\\b_1.jpg"\r\n',
    },
    "split folders": BY_SPLIT | {"classes.txt": NAMES, "images/train/._a_1.jpg": ""},
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="")
    return folder


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_data_set(tmp_path, layout):
    data_set = read_dataset(write(tmp_path, LAYOUTS[layout]))
    assert data_set.names == ("Right_Empty", "Left_Empty")
    found = {
        split: [(video_of(still.picture), still.labels) for still in stills]
        for split, stills in data_set.splits.items()
    }
    assert found == {"train": [("a", (LABEL,))], "valid": [("b", (LABEL,))]}
    (warning,) = data_set.warnings
    assert warning.startswith("train has no box of Right_Empty: only mirrored")


def test_a_roboflow_export_does_not_read_its_neighbour(tmp_path):
    write(tmp_path, {"train/images/other_1.jpg": ""})
    data_set = read_dataset(write(tmp_path / "export", LAYOUTS["roboflow"]) / "data.yaml")
    assert video_of(data_set.splits["train"][0].picture) == "a"


def test_a_set_without_splits_is_all_for_training(tmp_path):
    data_set = read_dataset(write(tmp_path, FLAT | {"classes.txt": NAMES}))
    assert {split: len(stills) for split, stills in data_set.splits.items()} == {"train": 2}


@pytest.mark.parametrize(
    "text",
    [
        "1\t0.5\t0.5\t0.5\t0.25\r\n\r\n",
        "1,0.5,0.5,0.5,0.25\n,,,,\n",
        "1, 0.5, 0.5, 0.5, 0.25",
        "1;0,5;0,5;0,5;0,25",
        "# class x y w h\n 1.0  5e-1 .5 0,5 0.25 ",
        "1 0.25 0.375 0.75 0.375 0.5 0.625",
        "1 0.5 0.5 0.5 0.25 0.93",  # A confidence.
        "1 0.5 0.5 0.5 0.25 17",  # A track.
        "1 0.5 0.5 0.5 0.25 0.93 1",
        "1 0.25 0.375 0.75 0.375 0.5 0.625 17",
        "1 0.25 0.5 0.5 0.375 0.75 0.5 0.5 0.625",  # A turned box.
        "1 0.25 0.5 0.5 0.375 0.75 0.5 0.5 0.625 0.93",
        "1 0.5 0.5 0.5 0.25 0.4 0.4 2 0 0 0",  # Key points, though no data.yaml says so.
        "1 0.5 0.5 0.5 0.25 0.4 0.4 2.000 17",
        "1 0.5 0.5 0.5 0.25 0.4 0.4 1 0 0 0 0.6 0.6 1 0 0 0",
        ROW + ROW,
        label_row(LABEL),
    ],
)
def test_rows_as_people_save_them(tmp_path, text):
    assert read_labels(write(tmp_path, {"a.txt": text}) / "a.txt", 2) == (LABEL,)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2 0.5 0.5 0.1 0.1", "from 0 to 1$"),
        ("0.5 0.5 0.5 0.1 0.1", "whole number"),
        ("0 320 240 50 50", "fractions"),
        ("0 0.5 0.5 0.1", "4 values"),
        ("0 0.5 0.5 0.1 0.1 -37.5", "is it an angle"),
        ("0 0.5 0.5 0 0.1", "no area"),
        ("0 0.5 nan 0.1 0.1", "'nan' is not a number"),
        ("Left 0.5 0.5 0.1 0.1", "'Left' is not a number"),
    ],
)
def test_a_bad_row_fails_by_file_and_line(tmp_path, row, cause):
    write(tmp_path, LAYOUTS["split lists"] | {"labels/b_1.txt": f"{ROW}\n{row}\n"})
    with pytest.raises(InputError, match=rf"b_1\.txt, line 3: .*{cause}"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"train.txt": "a_1.jpg\ngone.jpg"}, r"train\.txt, line 2: no such picture"),
        ({"classes.names": "Right_Empty\n\nLeft_Empty"}, "class 1 has a blank name"),
        ({"classes.names": "Left_Empty\nLeft_Empty"}, "two classes"),
        ({"data.yaml": "names: [a, b\ntrain: x"}, "line 2"),
        ({"data.yaml": "names: {0: a, 2: b}"}, "without a gap"),
        ({"data.yaml": f"nc: 3\n{YAML_NAMES}"}, "nc does not match"),
        ({"data.yaml": f"train: gone\n{YAML_NAMES}"}, "'gone', which does not exist"),
        ({"data.yaml": f"train: gone/images\n{YAML_NAMES}"}, "'gone/images', which does not"),
        ({"data.yaml": "names: " + "[" * 5000}, "nested deeper"),
        ({"a.yaml": "", "b.yaml": ""}, "give one"),
    ],
)
def test_a_broken_data_set_names_its_fault(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(write(tmp_path, LAYOUTS["split lists"] | files))


@pytest.mark.parametrize(
    ("shape", "points"),
    [("[2, 2]", "0.4 0.4 0.6 0.6"), ("[2, 3]", "0.4 0.4 0.8 -0.1 1.2 0.3"), ("[1, 2]", "0 0 7")],
)
def test_key_points_leave_the_box(tmp_path, shape, points):
    config = f"train: images/train\nval: images/val\nkpt_shape: {shape}\n{YAML_NAMES}"
    files = BY_SPLIT | {"data.yaml": config, "labels/train/a_1.txt": f"{ROW.strip()} {points}"}
    assert read_dataset(write(tmp_path, files)).splits["train"][0].labels == (LABEL,)


def test_outlines_are_said_and_may_touch_the_edge(tmp_path):
    outline = "1 0.5 0.5 0.9 0.5 1 0.7 1 1 0.5 1"
    data_set = read_dataset(write(tmp_path, LAYOUTS["split lists"] | {"labels/a_1.txt": outline}))
    assert data_set.splits["train"][0].labels == (Label(1, (0.5, 0.5, 1, 1)),)
    assert data_set.warnings[1].startswith("1 rows are read as outlines")


@pytest.mark.parametrize(
    ("subset", "split"), [("round2", "train"), ("default", "train"), ("Test 2", "test")]
)
@pytest.mark.parametrize("layout", ["cvat for ultralytics", "cvat yolo 1.1"])
def test_a_subset_of_any_name_is_used_and_said(tmp_path, layout, subset, split):
    files = dict(LAYOUTS[layout])
    if "data.yaml" in files:
        files["data.yaml"] += f"{subset}: {subset}.txt\n"
        picture, label = f"images/{subset}/c_1.HEIC", f"labels/{subset}/c_1.txt"
    else:
        picture, label = f"obj_{subset}_data/c_1.jfif", f"obj_{subset}_data/c_1.txt"
    files |= {f"{subset}.txt": f"data/{picture}\n", picture: "", label: ROW}
    data_set = read_dataset(write(tmp_path, files))
    assert data_set.splits[split][-1] == (tmp_path / picture, (LABEL,), tmp_path / label)
    assert data_set.warnings[1].casefold() == f"the subset {subset!r} is used as {split}".casefold()


def test_labelled_pictures_that_are_left_out_are_counted(tmp_path):
    unlisted = {"images/loose/c_1.jpg": "", "labels/loose/c_1.txt": ROW}
    unreadable = {"images/train/d_1.xyz": "", "labels/train/d_1.txt": ROW}
    _, left_out = read_dataset(
        write(tmp_path, LAYOUTS["ultralytics"] | unlisted | unreadable)
    ).warnings
    assert left_out.startswith("2 label files are left out")


@pytest.mark.parametrize(
    ("name", "pair"),
    [
        ("R_scissors", ("right", "scissors")),
        ("needle driver (L)", ("left", "needle_driver")),
        ("LH-forceps", ("left", "forceps")),
        ("RScissors", ("right", "scissors")),
        ("Right_L_hook", ("right", "l_hook")),
        ("righthand", ("right", "empty")),
        ("Left_pince a\u0300 disse\u0301quer", ("left", "pince_\xe0_diss\xe9quer")),
        ("L_hook_R", None),
        ("retractor", None),
    ],
)
def test_class_names_as_people_write_them(name, pair):
    assert split_class_name(name) == pair


def test_pictures_without_any_label_file_are_refused(tmp_path):
    with pytest.raises(InputError, match="no picture has a label file"):
        read_dataset(write(tmp_path, {"classes.txt": NAMES, "images/a.jpg": ""}))


def test_shared_videos_and_missing_label_files_warn(tmp_path):
    files = LAYOUTS["split lists"] | {"images/a_2.jpg": "", "test.txt": "a_2.jpg"}
    _, shared, missing = read_dataset(write(tmp_path, files)).warnings
    assert shared == "train and test share footage, so figures on test flatter: a"
    assert missing.startswith("1 of 3 pictures have no label file")


@pytest.mark.parametrize(
    ("name", "video"),
    [
        ("P016_balloon1_1329.jpg", "P016_balloon1"),
        ("case 7-frame-0012.png", "case 7"),
        ("case_mp4-12_jpg.rf.0a1b.jpg", "case_mp4"),
        ("frame_000012.png", None),
        ("IMG_4711.JPG", None),
        ("table.jpg", None),
    ],
)
def test_the_video_is_read_from_a_name(name, video):
    assert video_of(Path(name)) == video


def test_the_published_split_has_both_warnings(shared_data):
    data_set = read_dataset(shared_data / "vts")
    assert [len(stills) for stills in data_set.splits.values()] == [790, 132, 117]
    absent, shared = data_set.warnings
    assert "Right_Forceps" in absent
    assert "train and valid share footage" in shared


@given(
    st.sampled_from(["labels/a_1.txt", "train.txt", "classes.names", "data.yaml"]),
    st.text(st.characters(codec="utf-8"))
    | st.lists(
        st.sampled_from([*"01.,-[]{}:&*!/ \n\0", "names: ", "train: ", "path: ", "..", "1e999"])
    ).map("".join),
)
def test_any_text_is_read_or_refused(tmp_path_factory, name, text):
    folder = write(tmp_path_factory.mktemp("fuzz") / "set", LAYOUTS["split lists"] | {name: text})
    with contextlib.suppress(InputError):
        for stills in read_dataset(folder).splits.values():
            for _, (x1, y1, x2, y2) in (label for still in stills for label in still.labels):
                assert 0 <= x1 < x2 <= 1
                assert 0 <= y1 < y2 <= 1
