import csv
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.errors import InputError, OutputError
from toolsight.training.distortions.settings import SPLITS, Recipe
from toolsight.training.distortions.stored import Stored, generate_distortions, open_samples

RECIPE = Recipe(clean_share=0.3, regions=2)


@pytest.fixture(scope="module")
def generated(photos, tmp_path_factory):
    out = tmp_path_factory.mktemp("generated")
    assert sum(generate_distortions([photos], out, 30, RECIPE, seed=5).values()) == 30
    return out


@pytest.mark.parametrize("split", SPLITS)
def test_a_set_on_disk_equals_the_one_made_on_the_fly(photos, generated, split):
    stored = open_samples([generated], [split], Recipe())
    fresh = open_samples([photos], [split], RECIPE, seed=5)
    assert sorted(stored.files) == sorted((generated / split).iterdir())
    for index in range(len(stored.files)):
        assert stored.sample(index).regions == fresh.sample(index).regions
        assert np.array_equal(stored.sample(index).pixels, fresh.sample(index).pixels)


def test_no_source_serves_two_splits(generated):
    rows = list(csv.DictReader((generated / "labels.csv").read_text().splitlines()))
    assert len({(row["source"], row["split"]) for row in rows}) == 12


def test_earlier_output_and_the_sources_are_left_alone(photos, generated):
    with pytest.raises(OutputError, match="not empty"):
        generate_distortions([photos], generated)
    with pytest.raises(OutputError, match="would count as clean"):
        generate_distortions([photos], photos / "out")


def test_distorted_pictures_are_never_taken_for_clean_ones(photos, generated, tmp_path):
    with pytest.raises(InputError, match="not both"):
        open_samples([photos, generated], ["test"], Recipe())
    with pytest.raises(InputError, match="generated set"):
        open_samples([generated / "test"], ["test"], Recipe())
    with pytest.raises(InputError, match="generated set"):
        generate_distortions([generated], tmp_path)


@pytest.fixture(scope="module")
def read_row(generated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("edited")
    (folder / "generated.json").write_bytes((generated / "generated.json").read_bytes())

    def read(row):
        (folder / "labels.csv").write_text(f"file,split,kind,corners\n{row}", errors="replace")
        return Stored([folder], ["test"])

    return read


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("../secret.png,test,blur,0 0 9 0 9 9 0 9", "not a picture of this set"),
        ("test/0.png,test,smear,0 0 9 0 9 9 0 9", "the kind must be"),
        ("test/0.png,testing,blur,0 0 9 0 9 9 0 9", "the split must be"),
        ("test/0.png,test,blur,0 0 9", "eight whole numbers"),
        ("test/0.png,test,blur,0 0 9 0 9 9 0 9\n" * 9, "8 regions at most"),
    ],
)
def test_a_wrong_row_is_named(read_row, row, cause):
    with pytest.raises(InputError, match=cause):
        read_row(row)


@given(st.sampled_from(["", "test/0.png,test,", "test/0.png,test,Blur,"]), st.text())
def test_any_row_gives_whole_regions_or_a_message(read_row, start, rest):
    with suppress(InputError):
        regions = read_row(start + rest).regions.values()
        assert all(len(region.corners) == 4 for some in regions for region in some)


def test_wrong_labels_go_to_that_share_of_the_training_split_alone(photos, tmp_path):
    kinds = []
    for share in (0, 0.25):
        out = tmp_path / str(share)
        counts = generate_distortions([photos], out, 40, Recipe(wrong_label_share=share))
        rows = csv.DictReader((out / "labels.csv").read_text().splitlines())
        kinds.append([(row["split"], row["corners"], row["kind"]) for row in rows])
    changed = [(a, b) for a, b in zip(*kinds, strict=True) if a != b]
    assert len(changed) == counts["train"] // 4 > 0
    assert all(a[:2] == b[:2] and a[0] == "train" for a, b in changed)

    # Training on the clean set spoils the same pictures, in every epoch.
    spoilt = open_samples([tmp_path / "0"], ["train"], Recipe(wrong_label_share=0.25))
    seen = [spoilt.sample(index).regions[0].kind for index in range(2 * counts["train"])]
    assert seen == 2 * [kind for split, _, kind in kinds[1] if split == "train"]
