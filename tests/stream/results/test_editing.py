import math

import numpy as np
import pytest

from tests.stream.results.scripted import observations, write_results
from toolsight.stream.analysis.rebuilding import rebuild, refresh
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import NotLooked
from toolsight.stream.results.editing import edit, redo, undo
from toolsight.stream.results.folder import Results
from toolsight.stream.tracking import edits
from toolsight.stream.tracking.corrections import corrected
from toolsight.stream.tracking.edits import Confirm, SetTool, SwapSides
from toolsight.stream.tracking.records import Fault, Outage

EVERY_KIND = [
    edits.AddTool("Pince à griffes"),
    SetTool("left", 0, 1, "pince a\N{COMBINING GRAVE ACCENT} griffes"),
    edits.SetBoxes(3, 0.3, (edits.LabelledBox("right", "hook", (1, 2, 30, 40)),)),
    edits.Note("a", 2, "=grip\n<b>"),
    edits.AddMask((0, 0, 64, 48)),
    edits.CaseSpans(0, None, ((1, 16),)),
    edits.CaseDetails(1, 16, {"person": "T01", "rating:OSATS": "21"}),
]


@pytest.fixture
def results(tmp_path):
    return write_results(tmp_path / "case")


def timeline(series, side):
    return [(s.tool, s.start_s, round(s.end_s, 3)) for s in series.segments() if s.side == side]


def test_every_kind_is_stored_and_the_summary_follows_at_once(results):
    given = [edits.edit_from_json(edits.edit_to_json(one)) for one in EVERY_KIND]
    table = (results.folder / "segments.csv").read_text()
    done = edit(results, *given, by="ann")
    again = Results(results.folder)
    assert (again.edits(), again.history()[0].by, again.stale) == (EVERY_KIND, "ann", True)
    assert done.series.tools[4:] == ("pince_à_griffes", "hook")
    (case,) = again.summary["cases"]
    assert (case["start"], case["person"], case["ratings"]) == (1, "T01", {"OSATS": 21})
    assert again.summary["hands"]["left"]["time_per_tool"]["pince_à_griffes"] == 1
    assert (results.folder / "segments.csv").read_text() == table
    assert not refresh(results.folder).stale
    assert "left,pince_à_griffes,0.0" in (results.folder / "segments.csv").read_text("utf-8")


def test_undo_takes_back_one_step_and_leaves_later_ones(results):
    first = edit(results, SetTool("left", 0, 4, "scissors")).action_id
    edit(results, SetTool("left", 3, 5, None))
    undone = [("empty", 0, 2), ("forceps", 2, 3), (None, 3, 5)]
    assert timeline(undo(results, first).series, "left")[:3] == undone
    assert timeline(redo(results, first).series, "left")[:2] == [("scissors", 0, 3), (None, 3, 5)]
    with pytest.raises(InputError, match="no edit numbered 3"):
        undo(results, 3)


def test_what_was_confirmed_stays_under_another_smoother(tmp_path):
    flicker = [("forceps", 2), ("scissors", 0.1), ("forceps", 1.9)]
    results = write_results(tmp_path / "case", observations(flicker, flicker))
    edit(results, Confirm("left", 1, 3))
    series = rebuild(results.folder, "markov").results.series()
    assert [len(timeline(series, side)) for side in ("left", "right")] == [3, 1]
    assert series.checked.sum(axis=0).tolist() == [20, 0]


def test_a_swap_moves_boxes_and_earlier_corrections_and_two_cancel(results):
    before = results.series()
    after = edit(results, SetTool("left", 4, 5, "scissors"), SwapSides(3, 6)).series
    assert np.array_equal(after.boxes[30:60], before.boxes[30:60, ::-1])
    assert timeline(after.between(3, 6), "right") == [
        ("forceps", 3, 4),
        ("scissors", 4, 5),
        ("forceps", 5, 6),
    ]
    assert np.array_equal(edit(results, SwapSides(3, 6)).series.boxes, before.boxes)


def test_a_swap_spares_a_later_analysis_that_has_the_sides_right(results, tmp_path):
    right = edit(results, SwapSides(0, 20)).series
    records = [one._replace(candidates=one.candidates[::-1]) for one in observations()]
    better = write_results(tmp_path / "better", records).series()
    assert np.array_equal(corrected(better, results.edits()).boxes, right.boxes)


@pytest.mark.parametrize("span", [(0, 0.1), (4.5, 7), (9.9, 30.1), (39, 99), (15, 16)])
def test_a_span_is_that_part_of_the_whole(tmp_path, span):
    held = [("forceps", 10)]
    first, second = (list(observations(held, held, start_s=start_s)) for start_s in (0, 30))
    first[1::2] = [NotLooked(*one[:2]) for one in first[1::2]]
    fault = Fault("dark", 5, None, (0, 0, 9, 9))
    records = [*first[:60], fault, *first[60:], Outage(10, "closed"), *second]
    results = write_results(tmp_path / "case", records)
    whole = edit(results, SwapSides(2, 5), SwapSides(4, 9), SetTool("left", 6, 35, "empty")).series
    part, expected = results.series(*span), whole.between(*span)
    assert (list(part.states()), part.segments()) == (list(expected.states()), expected.segments())
    stored = list(results.records(*span))
    assert [one.frame for one in stored if hasattr(one, "frame")] == expected.frames.tolist()
    assert (fault in stored, Outage(10, "closed") in stored) == (span[0] == 4.5, span[0] == 9.9)
    assert results.summary["events"] == [
        {"kind": "dark", "start": 5, "end": None, "box": [0, 0, 9, 9]},
        {"kind": "outage", "start": 10, "end": 30, "reason": "closed"},
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"kind": "tool", "hand": "both", "start_s": 0, "end_s": 1, "tool": None}, "hand"),
        ({"kind": "tool", "hand": "left", "start_s": 0, "end_s": 1, "tool": "sisors"}, "one of"),
        ({"kind": "swap", "start_s": 2, "end_s": 1}, "cannot run"),
        ({"kind": "swap", "start_s": 0, "end_s": math.nan}, "cannot run"),
        ({"kind": "confirm", "hand": None, "start_s": 50, "end_s": 60}, "no frame"),
        ({"kind": "mask", "box": [700, 0, 800, 10]}, "outside"),
        ({"kind": "add_tool", "name": " ? "}, "letters"),
        ({"kind": "note", "id": "a", "time_s": 0, "text": "x" * 20_000}, "limit"),
        ({"kind": "case_details", "start_s": 0, "end_s": 9, "values": {"date": "soon"}}, "date"),
        ({"kind": "paint"}, "paint"),
    ],
)
def test_a_wrong_edit_is_refused_with_the_rest_of_its_step(results, content, cause):
    with pytest.raises(InputError, match=cause):
        edit(results, edits.Note("a", 0, "fine"), edits.edit_from_json(content))
    assert results.history() == []
