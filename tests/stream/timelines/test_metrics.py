import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from toolsight.stream.errors import InputError
from toolsight.stream.timelines.metrics import edit_score, matched_segments, runs, score_timelines

pairs_of_labels = st.lists(
    st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "d", None])), min_size=1
)


def test_worked_example():
    truth = "aaaaaaaaaa" + "bbbbbbbbbb"
    found = "aaacaaaaaa" + "aaaaaaabbb"
    scores = score_timelines([(truth, found)])
    assert scores.accuracy == 12 / 20
    assert (scores.segments, scores.true_segments) == (4, 2)
    assert scores.edit == 1 - 2 / 4
    # The two runs of a overlap the truth by 3/10 and 6/17, and only one may match; b by 3/10.
    assert scores.f1_at == pytest.approx({10: 2 / 3, 25: 2 / 3, 50: 0})
    assert scores.macro_f1 == pytest.approx((18 / 26 + 6 / 13) / 2)
    assert scores.classes["c"].frames == 0


def test_an_overlap_of_exactly_the_threshold_matches():
    assert matched_segments(runs("aaaa"), runs("aabb"), 0.5) == 1


def test_unknown_is_wrong_and_frames_without_truth_are_left_out():
    scores = score_timelines([(["a", "a", None, "a"], ["a", None, "b", "a"])])
    assert (scores.frames, scores.accuracy, scores.unknown_share) == (3, 2 / 3, 1 / 3)
    assert scores.segments == 3


def test_uses_on_both_sides_of_a_gap_in_the_truth_stay_apart():
    truth = ["a"] * 5 + [None] * 30 + ["a"] * 5
    throughout = score_timelines([(truth, "a" * 40)])
    assert (throughout.true_segments, throughout.segments) == (2, 1)
    assert (throughout.f1_at[25], throughout.edit) == (2 / 3, 0.5)
    assert score_timelines([(truth, "a" * 5 + "b" * 30 + "a" * 5)]).f1_at[50] == 1


def test_the_constant_answer_is_each_hands_commonest_tool():
    assert score_timelines([("aaab", "cccc"), ("bbcd", "cccc")]).constant_accuracy == 5 / 8


def test_segments_of_two_hands_are_not_joined():
    scores = score_timelines([("aa", "aa"), ("aa", "ab")])
    assert (scores.true_segments, scores.edit) == (2, 0.75)


def test_no_truth_is_an_error():
    with pytest.raises(InputError, match="names no tool"):
        score_timelines([([None], ["a"])])


@given(pairs_of_labels)
def test_frame_scores_match_scikit_learn(pairs):
    truth, found = zip(*pairs, strict=True)
    scores = score_timelines([(truth, found)])
    found = [tool or "unknown" for tool in found]
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(truth, found))
    assert scores.macro_f1 == pytest.approx(
        metrics.f1_score(truth, found, labels=sorted(set(truth)), average="macro")
    )
    table = metrics.precision_recall_fscore_support(
        truth, found, labels=list(scores.classes), zero_division=0
    )
    for ours, theirs in zip(scores.classes.values(), zip(*table, strict=True), strict=True):
        assert (ours.precision, ours.recall, ours.f1, ours.frames) == pytest.approx(theirs)


@given(pairs_of_labels, st.sampled_from([0.1, 0.25, 0.5]))
def test_segment_scores_match_their_plain_definitions(pairs, min_iou):
    truth, found = map(runs, zip(*pairs, strict=True))
    row = list(range(len(found) + 1))
    for i, true in enumerate(truth, 1):
        above, row = row, [i]
        for j, run in enumerate(found):
            row.append(min(row[j] + 1, above[j + 1] + 1, above[j] + (true.tool != run.tool)))
    assert edit_score(truth, found) == 1 - row[-1] / max(len(truth), len(found))

    def overlap(first, second):
        a, b = set(range(*first[1:])), set(range(*second[1:]))
        return len(a & b) / len(a | b) * (first.tool == second.tool)

    best = [(run, max(truth, key=lambda true: overlap(run, true))) for run in found]
    matched = {true for run, true in best if overlap(run, true) >= min_iou}
    assert matched_segments(truth, found, min_iou) == len(matched)
