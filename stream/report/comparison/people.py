"""What must agree across one person's cases: how names are spelt, and the dominant hand."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from toolsight.stream.hands.states import Side
from toolsight.stream.report.comparison.attempts import Attempt
from toolsight.stream.report.comparison.measures import values_of

MIRRORED: Final = "is the camera mirrored?"


@lru_cache(1 << 14)
def folded(text: str) -> str:
    """Equal for names that differ only in case, spacing or how an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def unify_spellings(attempts: Sequence[Attempt]) -> None:
    """The first spelling of each person, group and task holds."""
    for column in ("person", "group", "task"):
        spellings: dict[str, str] = {}
        for attempt in attempts:
            typed = getattr(attempt, column)
            setattr(attempt, column, spellings.setdefault(folded(typed).rstrip("."), typed))


def settle_hands(attempts: Sequence[Attempt]) -> list[str]:
    """Gives each person one dominant hand: the stated one, or else what most of their cases show.

    A case that shows the other hand than the stated one is flagged. Returns a note on those.
    """
    stated: dict[str, Side] = {}
    votes: dict[str, Counter[Side]] = defaultdict(Counter)
    for attempt in attempts:
        if attempt.person and attempt.case.dominant_hand:
            stated.setdefault(attempt.person, attempt.case.dominant_hand)
        if attempt.person and (shown := attempt.case.figures.procedure.dominant_hand):
            votes[attempt.person][shown] += 1 if attempt.flags else len(attempts) + 1
    usual = {person: own.most_common(1)[0][0] for person, own in votes.items()}

    contradicted = []
    for attempt in attempts:
        figures = attempt.case.figures
        told = attempt.case.dominant_hand or stated.get(attempt.person)
        hand = told or usual.get(attempt.person, attempt.dominant_hand)
        if hand != attempt.dominant_hand:
            attempt.dominant_hand, attempt.values = hand, values_of(figures, hand)
        if told and figures.procedure.dominant_hand not in (told, None):
            attempt.flags.append(f"not {told}-handed here: {MIRRORED}")
            contradicted.append(attempt.name)
    if not contradicted:
        return []
    return [
        f"In {', '.join(contradicted[:10])}, the video shows another dominant hand than the one "
        "stated. Is the camera mirrored? If so, analyse it as mirrored; if not, correct the hand."
    ]
