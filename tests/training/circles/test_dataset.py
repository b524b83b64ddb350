from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.circles.geometry import Circle
from toolsight.stream.errors import InputError, OutputError
from toolsight.training.circles.dataset import read_labels, write_circle_dataset
from toolsight.training.circles.settings import CircleRecipe

HEADER = "file,row,col,radius\n"


def test_a_seed_fixes_each_split_and_no_picture_repeats(tmp_path):
    def pictures(name, seed, **counts):
        write_circle_dataset(tmp_path / name, CircleRecipe(32), counts, seed)
        return {s: [f.read_bytes() for f in read_labels(tmp_path / name / s)] for s in counts}

    first = pictures("a", 0, train=3, validation=3, test=3)
    assert pictures("b", 0, train=9, test=3)["test"] == first["test"]
    other = pictures("c", 1, test=3)
    assert len({*first["train"], *first["validation"], *first["test"], *other["test"]}) == 12
    with pytest.raises(OutputError, match="not empty"):
        pictures("a", 0, test=1)


def test_labels_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "labels.csv").write_text("My rings\n\nRadius;File;Row;Col\n7,5;a b.png;1;-2\n;;;\n")
    assert read_labels(tmp_path) == {tmp_path / "a b.png": Circle(1, -2, 7.5)}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "lists no pictures"),
        ("a.png,1,2,0", "line 2: the radius"),
        ("a.png,1,x,3", "line 2: col"),
        (",1,2,3", "name is missing"),
        ("a.png,1,2,3\na.png,4,5,6", "line 3: a.png is listed twice"),
    ],
)
def test_a_wrong_label_is_named(tmp_path, rows, cause):
    (tmp_path / "labels.csv").write_text(HEADER + rows)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path)


@given(st.text('a1.,;-e"\n\0 '))
def test_any_table_is_read_or_refused(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("labels")
    (folder / "labels.csv").write_text(HEADER + "z.png,1,2,3\n" + rows)
    with suppress(InputError):
        assert all(circle.radius > 0 for circle in read_labels(folder).values())
