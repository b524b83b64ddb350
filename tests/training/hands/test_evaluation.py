import json

import pytest
from PIL import Image

from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands.dataset import Label, read_dataset
from toolsight.training.hands.dataset_writer import DataSetWriter
from toolsight.training.hands.evaluation import evaluate_model


@pytest.fixture(scope="module")
def on_test_stills(shared_data):
    return evaluate_model(shared_data / "vts")


def rewritten(shared_data, folder, names, new_id=lambda class_id: class_id):
    """Every tenth test still, under other class names."""
    writer = DataSetWriter(folder, names)
    for still in read_dataset(shared_data / "vts").splits["test"][::10]:
        labels = [Label(new_id(class_id), box) for class_id, box in still.labels]
        writer.add("valid", still.picture.stem, read_picture(still.picture), labels)
    writer.finish("For a test.")
    return folder


def test_the_figures_agree_with_each_other(on_test_stills):
    figures = on_test_stills.to_json()
    assert (figures["split"], figures["pictures"], figures["boxes"]) == ("test", 117, 234)
    right = sum(row[true] for hand in figures["confusion"].values() for true, row in hand.items())
    assert right / 234 == pytest.approx(figures["accuracy"])
    assert len(on_test_stills.scores.errors) == 234 - right
    assert 0.5 < figures["map50_95"] < figures["map50"] < figures["accuracy"]
    assert "Right_Forceps" not in figures["classes"]
    assert f"{figures['accuracy']:.3f}" in on_test_stills.to_text()


def test_mirrored_stills_swap_the_true_hands(shared_data, on_test_stills):
    mirrored = evaluate_model(shared_data / "vts", mirrored=True).to_json()
    assert sum(mirrored["confusion"]["left"]["needle_driver"].values()) == 84
    assert sum(on_test_stills.to_json()["confusion"]["right"]["needle_driver"].values()) == 84
    assert mirrored["accuracy"] > 0.85


def test_saving_writes_three_files_and_keeps_earlier_ones(on_test_stills, tmp_path):
    on_test_stills.save(tmp_path)
    assert json.loads((tmp_path / "metrics.json").read_text()) == on_test_stills.to_json()
    assert (
        Image.open(tmp_path / "errors.jpg").height > Image.open(tmp_path / "confusion.png").height
    )
    with pytest.raises(OutputError):
        on_test_stills.save(tmp_path)


def test_the_order_and_spelling_of_classes_do_not_matter(shared_data, tmp_path):
    names = read_dataset(shared_data / "vts").names
    respelled = [" ".join(reversed(name.lower().split("_", 1))) for name in reversed(names)]
    plain = evaluate_model(rewritten(shared_data, tmp_path / "plain", names))
    other = evaluate_model(rewritten(shared_data, tmp_path / "other", respelled, lambda i: 7 - i))
    assert other.split == "valid"
    assert other.scores.accuracy == plain.scores.accuracy > 0.7
    assert other.scores.precision == plain.scores.precision


def test_a_tool_that_the_model_lacks_counts_as_wrong(shared_data, tmp_path):
    names = ["Right_Scalpel", "Left_Scalpel", "gauze"]
    evaluation = evaluate_model(rewritten(shared_data, tmp_path, names, lambda i: i % 2))
    assert evaluation.scores.accuracy == evaluation.scores.precision.map50 == 0
    assert evaluation.scores.mean_iou > 0.7
    assert [("scalpel" in w, "gauze" in w) for w in evaluation.warnings] == [(1, 0), (0, 1)]


def test_a_set_of_other_objects_or_a_missing_split_is_refused(shared_data, tmp_path):
    data = rewritten(shared_data, tmp_path, ["cat"], lambda _: 0)
    with pytest.raises(InputError, match="no class names a hand"):
        evaluate_model(data)
    with pytest.raises(InputError, match="no split 'test', only valid"):
        evaluate_model(data, split="test")
