import math
import re

import pytest

from tests.stream.results.scripted import observations, write_results
from toolsight.stream.errors import SettingsError
from toolsight.stream.report.comparison.folders import compare
from toolsight.stream.report.comparison.outputs import save_comparison
from toolsight.stream.report.comparison.trainee import trainee_page
from toolsight.stream.results.editing import edit
from toolsight.stream.tracking.edits import CaseDetails, Note


def attempt(folder, sewing_s, pause_s=(0, 0), **details):
    def path(hand, time_s):
        angle = min(time_s, pause_s[0]) + max(time_s - pause_s[1], 0)
        return 440 - 240 * hand + 60 * math.cos(angle), 240 + 60 * math.sin(angle)

    right = [("empty", 1)]
    for seconds in sewing_s:
        right += [("needle_driver", seconds), ("scissors", 1), ("empty", 1)]
    left = [("empty", sum(seconds for _, seconds in right))]
    results = write_results(folder, observations(left, right, path=path))
    edit(results, CaseDetails(0, 10, {"task": "suture", **details}))
    return results


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    attempt(root / "zelda-1", (8, 8), person="Zelda", group="experts")
    attempt(root / "yusuf-1", (10, 10), person="Yusuf", group="experts")
    edit(attempt(root / "bob-1", (20, 20), person="Bob"), Note("b", 5, "Only for him"))
    attempt(root / "ann-1", (30, 30), person="Ann", date="2026-01-01")
    latest = attempt(root / "ann-2", (14, 30), (25, 35), person="ann", date="2026-02-01")
    edit(latest, Note("a", 12, "Follow the needle's curve"))
    return root


def test_the_page_names_nobody_else_and_links_each_difference_to_its_moment(course):
    page = trainee_page(compare(course), "ANN", lambda a, t: f"{a.name}@{t and round(t)}")
    assert not re.search("zelda|yusuf|bob|Only for him", page, re.IGNORECASE)
    differences = re.findall(r'<li><b>(.*?)</b>.*?href="(.*?)"', page, re.DOTALL)
    assert differences[0][0].startswith("Both hands were still for ")
    assert differences[0][1] == "ann-2@25"
    assert ("A suture took 23.0 s.", "ann-2@17") in differences
    assert "The reference is 9.0 s to 11.0 s" in page
    assert len(differences) == 3
    assert 'href="ann-2@12"' in page


def test_who_matches_the_reference_is_told_of_no_difference(course):
    assert "no figure lies above the reference range" in trainee_page(compare(course), "Zelda")
    with pytest.raises(SettingsError, match="no case is credited"):
        trainee_page(compare(course), "Nobody")


def test_each_person_gets_a_file(course, tmp_path):
    save_comparison(compare(course), tmp_path, trainees=True)
    assert sorted(p.stem for p in (tmp_path / "trainees").iterdir()) == [
        "Ann",
        "Bob",
        "Yusuf",
        "Zelda",
    ]
    assert "ann-2/report.html#t=12.0" in (tmp_path / "trainees/Ann.html").read_text()
