import contextlib
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.settings.analysis import parse_time
from toolsight.stream.settings.smoothing import parse_delay
from toolsight.stream.settings.view import parse_region
from toolsight.stream.text.reading import canonical_name, read_config, read_table
from toolsight.stream.text.writing import write_table


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("text")


@dataclass
class Config:
    rate: float


@pytest.mark.parametrize(
    "text",
    [
        "hand,start time\nleft,1.5\n",
        "\ufeffHand;Start Time\r\nleft;1,5\r\n;\r\n",
        "My study\n\nHAND\t START_TIME \n\nleft\t1.5",
        'sep=;\n"start time";"notes";"hand"\n"1.5";"a, b; c";"left"\n',
    ],
)
def test_tables_as_spreadsheets_save_them(scratch, text):
    (scratch / "a.csv").write_bytes(text.encode())
    rows = read_table(scratch / "a.csv", ["hand", "start_time"])
    assert [(row["hand"], row.number("start_time")) for row in rows] == [("left", 1.5)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("hand\nleft".encode("utf-16"), "not UTF-8"),
        (b"side\nleft", "no header row with the columns hand"),
        (b"hand,Hand\nleft,right", "two columns named 'hand'"),
        (b"hand,start\nleft,1,5", "line 2: more cells"),
    ],
)
def test_an_unclear_table_names_the_cause(scratch, content, cause):
    (scratch / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(read_table(scratch / "a.csv", ["hand"]))


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "-2+3", "+cmd|x"])
def test_formulas_are_guarded_and_come_back(scratch, text):
    write_table(scratch / "a.csv", ["name", "value"], [[text, -1]])
    assert (scratch / "a.csv").read_text() == f"name,value\n'{text},-1\n"
    assert next(read_table(scratch / "a.csv", ["name"]))["name"] == text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "[" * 500_000, "nested deeper"),
        ("a.json", "[" * 20 + "]" * 20, "nested deeper"),
        ("a.toml", "a = " + "[" * 500_000, "nested deeper"),
        ("a.toml", "a." * 400_000 + "a = 1", "nested deeper"),
        ("a.json", " " * 2_000_000, "limit of 1 MB"),
        ("a.json", "{}", "rate: Field required"),
    ],
    ids=range(6),
)
def test_configs_past_a_limit(scratch, name, text, cause):
    (scratch / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_config(scratch / name, Config)


@given(st.text('hand,;"\t\n\r\0 1.[]{}=:rate') | st.text())
def test_any_text_is_read_or_refused_in_one_line(scratch, text):
    for name, read in [
        ("a.csv", lambda path: [row.number("hand") for row in read_table(path, ["hand"])]),
        ("a.json", lambda path: read_config(path, Config)),
        ("a.toml", lambda path: read_config(path, Config)),
    ]:
        (scratch / name).write_bytes(text.encode())
        try:
            read(scratch / name)
        except InputError as error:
            assert name in str(error)
            assert "\n" not in str(error)


@given(st.text("0123456789:,.-ael"))
def test_any_option_is_parsed_or_refused(text):
    with contextlib.suppress(SettingsError):
        assert parse_time(text) >= 0
    with contextlib.suppress(SettingsError):
        assert len(parse_region(text)) == 4
    with contextlib.suppress(SettingsError):
        assert isinstance(parse_delay(text), float)


def test_times_as_people_type_them():
    assert [parse_time(text) for text in ("90", "1:30", "1:01:30.5")] == [90, 90, 3690.5]


def test_accents_and_vowel_signs_stay_in_their_words():
    assert (
        canonical_name("Pince a\N{COMBINING GRAVE ACCENT} disse\u0301quer") == "pince_à_disséquer"
    )
    assert canonical_name("कैंची") == "कैंची"
