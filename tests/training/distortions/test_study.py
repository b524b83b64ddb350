from dataclasses import replace

import numpy as np
import pytest

from toolsight.stream.errors import OutputError
from toolsight.training.distortions import study
from toolsight.training.distortions.figures import class_box_plot, map_curves
from toolsight.training.distortions.settings import Study, Training
from toolsight.training.distortions.study_results import bundled_study

LABELS = np.c_[np.arange(4000) % 4 + 1, np.zeros(4000, int)]


def test_exactly_that_share_gets_one_of_the_other_three_labels():
    noisy = study.mislabelled(LABELS, 20, seed=1)
    wrong = noisy[:, 0] != LABELS[:, 0]
    assert wrong.sum() == 800
    assert len(set(zip(LABELS[wrong, 0], noisy[wrong, 0], strict=True))) == 12
    assert set(noisy[:, 0]) == {1, 2, 3, 4}
    assert not noisy[:, 1].any()
    assert np.array_equal(study.mislabelled(LABELS, 0, seed=1), LABELS)


def test_more_noise_keeps_the_mistakes_of_less():
    few, many = (study.mislabelled(LABELS, percent, seed=1) for percent in (0.25, 5))
    assert (few != LABELS).sum() == 10
    assert np.array_equal(few[few != LABELS], many[few != LABELS])


@pytest.mark.slow
def test_a_study_spoils_only_training_labels_and_goes_on_where_it_was(
    photos, tmp_path, monkeypatch
):
    seen, fit = [], study.fit

    def watched(network, batches, validation, *rest):
        seen.append((next(batches(0)).labels[:, 0], validation[0].labels))
        return fit(network, batches, validation, *rest)

    monkeypatch.setattr(study, "fit", watched)
    plan = Study(Training(steps=1, batch=4), (0,), repeats=1, train_pictures=4, test_pictures=4)
    first = study.study_label_noise([photos], tmp_path, plan, "cpu")
    both = study.study_label_noise(
        [photos], tmp_path, replace(plan, noise_percents=(0, 100)), "cpu"
    )
    assert both.runs[0] == first.runs[0]
    (clean, clean_test), (spoilt, spoilt_test) = seen
    assert (clean != spoilt).all()
    assert np.array_equal(clean_test, spoilt_test)
    assert len((tmp_path / "table.csv").read_text().splitlines()) == 3
    assert {file.name for file in tmp_path.glob("*.png")} == {"classes.png", "map.png"}
    with pytest.raises(OutputError, match="test_pictures = 4, not 5"):
        study.study_label_noise([photos], tmp_path, replace(plan, test_pictures=5), "cpu")


def test_the_bundled_study_is_whole_and_plotted():
    results = bundled_study()
    _, rows = results.table()
    assert [row[:2] for row in rows] == [[percent, 3] for percent in (0, 1, 5, 20, 40)]
    assert results.study == Study()
    means = map_curves(results).axes[0].lines[0].get_ydata()
    assert means == pytest.approx([row[2] for row in rows], abs=1e-4)
    assert len(class_box_plot(results).axes[0].get_xticklabels()) == 4
