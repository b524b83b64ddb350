import csv
import shutil
import zipfile
from functools import partial
from itertools import chain

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.needs import toolsight
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.demo.clips import write_clip
from toolsight.stream.errors import InputError, OutputError, SettingsError
from toolsight.stream.hands.classes import split_class_name
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.results.editing import edit
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.view import View
from toolsight.stream.tracking.edits import AddMask, AddTool, SetTool
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands import labelling
from toolsight.training.hands.dataset import read_dataset
from toolsight.training.hands.dataset_writer import class_ids, class_names
from toolsight.training.hands.evaluation import evaluate_model
from toolsight.training.hands.label_settings import LabelSettings, tool_names

pytestmark = pytest.mark.slow
label_videos = partial(labelling.label_videos, network="fast")


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    made = write_clip(tmp_path_factory.mktemp("clip") / "clip.mp4", seconds=4, fps=5).video
    return made.rename(tmp_path_factory.mktemp("Jane Doe") / made.name)  # Without its timelines.


@pytest.fixture
def real_video(shared_data, tmp_path_factory):
    """Without its timelines."""
    video = shared_data / "videos/unlabelled/P022_tissue1.mp4"
    return shutil.copy(video, tmp_path_factory.mktemp("real"))


def test_videos_with_one_name_stay_apart_and_each_lies_in_one_split(clip, tmp_path):
    for day in range(6):
        (tmp_path / f"videos/{day}").mkdir(parents=True)
        shutil.copy(clip, tmp_path / f"videos/{day}/=ניתוח 1.MP4")
    twice = tmp_path / "videos/0/=ניתוח 1.MP4"
    labelled = label_videos([tmp_path / "videos", twice], tmp_path / "set", frames=3)
    data = read_dataset(labelled.folder)
    assert {split: len(stills) for split, stills in data.splits.items()} == {
        "train": 12,
        "valid": 6,
    }
    assert len({(pick.video, pick.split) for pick in labelled.picks}) == 6
    assert not [warning for warning in data.warnings if "share footage" in warning]


def test_one_video_gives_its_last_part_to_valid_and_says_so(clip, tmp_path):
    labelled = label_videos([clip], tmp_path, frames=10)
    assert [pick.split for pick in labelled.picks] == ["train"] * 8 + ["valid"] * 2
    assert [pick.frame for pick in labelled.picks] == sorted(pick.frame for pick in labelled.picks)
    assert "one video" in labelled.warnings[0]


def test_the_archive_has_the_layout_that_cvat_imports(clip, tmp_path):
    with zipfile.ZipFile(label_videos([clip], tmp_path, frames=5).archive) as archive:
        text = archive.read("data.yaml").decode()
        config = yaml.safe_load(text)
        assert "Model-labelled" in text
        assert config.pop("names")[2] == "Right_Needle_driver"
        assert config == {"train": "train.txt", "val": "val.txt"}
        expected = {"data.yaml", *config.values()}
        for subset, listing in config.items():
            for line in archive.read(listing).decode().splitlines():
                stem = line.removeprefix(f"./images/{subset}/").removesuffix(".jpg")
                expected |= {f"images/{subset}/{stem}.jpg", f"labels/{subset}/{stem}.txt"}
        assert set(archive.namelist()) == expected
        assert len(expected) == 3 + 2 * 5


@pytest.mark.parametrize("view", [View(), View(mirror=True, crop=(90, 20, 600, 400))])
def test_the_model_agrees_with_its_own_labels_on_the_saved_stills(real_video, tmp_path, view):
    label_videos([real_video], tmp_path, frames=20, view=view)
    scores = evaluate_model(tmp_path, split="train").scores
    assert scores.accuracy > 0.7
    assert scores.mean_iou > 0.8


def test_the_hands_of_another_room_are_boxed_by_default(shared_data, tmp_path):
    labelling.label_videos(shared_data / "videos/other_rigs/pig_leg_1.mp4", tmp_path, frames=3)
    assert all(still.labels for still in read_dataset(tmp_path).splits["train"])


def test_masked_pixels_never_reach_the_data_set(clip, tmp_path):
    label_videos([clip], tmp_path, frames=3, view=View(masks=((200, 0, 440, 160),)))
    pictures = [read_picture(file) for file in tmp_path.rglob("*.jpg")]
    assert len(pictures) == 3
    assert all(picture[:150, 210:430].max() < 8 < picture[200:].mean() for picture in pictures)


@pytest.mark.parametrize("told_by", ["a file", "a correction"])
def test_frames_where_a_timeline_disagrees_are_favoured_and_take_its_tool(clip, tmp_path, told_by):
    source = shutil.copy(clip, tmp_path / "a.mp4")
    if told_by == "a file":
        (tmp_path / "a.right.txt").write_text("10 19 clamp")
    else:
        results = analyze(
            source, tmp_path / "results", Analysis(video=False), HandDetector(network="fast")
        )
        edit(results, AddTool("clamp"), SetTool("right", 2, 4, "clamp"), AddMask((0, 0, 99, 50)))
        source = tmp_path  # The video is in there too, and must not be used without its mask.
    labelled = label_videos(source, tmp_path / "set", frames=6)
    mistakes = [pick.frame for pick in labelled.picks if pick.reason == "disagrees"]
    assert (len(labelled.picks), len(mistakes)) == (6, 3)
    assert min(mistakes) >= 10
    data = read_dataset(labelled.folder)
    for still in chain(*data.splits.values()):
        has_clamp = "Right_Clamp" in {data.names[label.class_id] for label in still.labels}
        assert has_clamp == (int(still.picture.stem[-6:]) >= 10)
        assert (read_picture(still.picture)[:40, :90].max() < 8) == (told_by == "a correction")


def test_other_tools_keep_the_boxes_and_hands(real_video, tmp_path):
    def boxes(labelled):
        data = read_dataset(labelled.folder)
        labels = (label for still in data.splits["train"] for label in still.labels)
        return [(*split_class_name(data.names[class_id]), box) for class_id, box in labels]

    usual = boxes(label_videos([real_video], tmp_path / "usual", frames=10))
    own = label_videos([real_video], tmp_path / "own", frames=10, tools=["Forceps", "skin hook"])
    renamed = {"scissors": "skin_hook", "needle_driver": "skin_hook"}
    assert boxes(own) == [(side, renamed.get(tool, tool), box) for side, tool, box in usual]
    assert "marked skin_hook" in own.warnings[0]


@given(st.lists(st.text(max_size=12) | st.sampled_from(["ß", "İx", "hand", "3-0", "toolA"])))
def test_any_tool_name_is_refused_or_read_back_from_its_class_name(tools):
    try:
        accepted = LabelSettings(tools=tuple(tools)).tools_given(("forceps",))
    except SettingsError:
        return
    assert list(map(split_class_name, class_names(accepted))) == list(class_ids(accepted))


def test_corrected_labels_are_never_replaced(clip, tmp_path):
    label_videos([clip], tmp_path, frames=1)
    with pytest.raises(OutputError):
        label_videos([clip], tmp_path, frames=1)


def test_no_readable_video_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match=r"gone\.mp4"):
        label_videos([tmp_path / "gone.mp4"], tmp_path / "set")
    assert not (tmp_path / "set").exists()


def test_the_command_goes_on_past_a_bad_video(clip, tmp_path):
    run = toolsight(
        "label", "gone.mp4", clip, "--frames", 4, "--tools", "Clamp, hook", cwd=tmp_path
    )
    assert run.returncode == 1
    assert "error: gone.mp4" in run.stderr
    assert run.stdout.startswith("4 model-labelled frames")
    assert read_dataset(tmp_path / "dataset").names[::2] == (
        "Right_Clamp",
        "Right_Hook",
        "Right_Empty",
    )
    with (tmp_path / "dataset/frames.csv").open() as table:
        assert [row["video"] for row in csv.DictReader(table)] == ["clip.mp4"] * 4


def test_tools_may_be_one_text():
    assert tool_names("clamp,scalpel") == tool_names(["clamp", "scalpel;"]) == ("clamp", "scalpel")


def test_an_unwritable_folder_fails_before_any_video_is_read(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match="cannot be written"):
        label_videos(tmp_path / "gone.mp4", tmp_path / "file/set")
