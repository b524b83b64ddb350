"""Observations for the smoothers' tests."""

from hypothesis import strategies as st

from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.smoothing.methods import make_smoother

TOOLS = ("scissors", "needle_driver", "forceps", "empty")


def seen(tool="empty", score=0.8, x=100.0, y=100.0, size=100.0, tools=TOOLS):
    return Candidate((x, y, x + size, y + size), tuple(score * (name == tool) for name in tools))


def feed(left, right=None, fps=30):
    """Each hand is a list, by frame, of None, a candidate or a list of candidates."""

    def candidates(entry):
        return tuple(entry) if isinstance(entry, list) else (entry,) if entry else ()

    return [
        Observation(frame, frame / fps, (candidates(pair[0]), candidates(pair[1])))
        for frame, pair in enumerate(zip(left, right or [None] * len(left), strict=True))
    ]


def smooth(observations, method, delay_s, tools=TOOLS):
    smoother = make_smoother(Smoothing(method, delay_s), tools)
    return [state for one in observations for state in smoother.push(one)] + smoother.flush()


_candidates = st.lists(
    st.builds(
        seen,
        st.sampled_from(TOOLS),
        st.sampled_from([0.06, 0.15, 0.3, 0.6, 0.9, 1.0]),
        st.sampled_from([0.0, 10.0, 45.0, 500.0]),
        st.sampled_from([0.0, 20.0]),
        st.sampled_from([0.5, 100.0, 120.0]),
    ),
    max_size=3,
).map(lambda found: tuple(sorted(found, key=lambda one: -max(one.scores))))


@st.composite
def feeds(draw, steady=False):
    """Stretches of like frames. Unless steady at 30 fps: any rate, a late start, dropped frames."""
    fps = 30 if steady else draw(st.sampled_from([1, 10, 25, 30000 / 1001, 60]))
    frame = draw(st.sampled_from([0, 100_000]))
    stretch = st.tuples(
        st.sampled_from([1, 1, 2, 3, 8, 35]),
        st.just(0) if steady else st.sampled_from([0, 0, 0, 1, 7, 200, 100_000]),
        _candidates,
        _candidates,
    )
    observations = []
    for length, dropped, left, right in draw(st.lists(stretch, min_size=1, max_size=14)):
        frame += dropped
        for _ in range(length):
            observations.append(Observation(frame, frame / fps, (left, right)))
            frame += 1
    return observations
