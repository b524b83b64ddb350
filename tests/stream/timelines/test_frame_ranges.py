from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.errors import InputError
from toolsight.stream.timelines.frame_ranges import read_frame_ranges


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def from_text(text):
        path.write_bytes(text.encode())
        return read_frame_ranges(path)

    path = tmp_path_factory.mktemp("ranges") / "left.txt"
    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "0 1 T0\n3 3 T1\n",
        "\ufeffLeft hand\r\nstart\tend\ttool\r\n\r\n3\t3\tt1\r\n0\t1\tt0",
        '0,1,"Empty"\n,,\n3.0;3.0;Needle driver # picked up late\n',
    ],
)
def test_spellings_give_the_same_frames(read, text):
    assert read(text) == ["empty", "empty", None, "needle_driver"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no line"),
        ("0 5 T0\n5 9 T1", "line 2: frame 5 is also"),
        ("0 5 T0\n6 T1", "line 2: expected"),
        ("0.5 1.5 T0\n2 3 T1", "line 1: expected"),
        ("9 5 T0", "must rise"),
        ("0 999999999999 T0", "at most"),
        ("0 5 T7", "is no tool"),
    ],
)
def test_errors_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@given(
    st.lists(
        st.sampled_from(["0", "12", "-", ".", " ", ",", "\n", "T1", "x", "#", "²"]), max_size=12
    )
)
def test_any_text_is_read_or_refused(read, parts):
    with suppress(InputError):
        assert read("".join(parts))[-1]


def test_every_real_timeline_reads_without_gaps(shared_data):
    paths = list(shared_data.glob("vts/timelines/*/*.txt"))
    assert len(paths) == 198
    assert all(all(read_frame_ranges(path)) for path in paths)
