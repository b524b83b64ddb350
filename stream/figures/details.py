"""What people say about a case: its name, who did which task and when, and their ratings."""

import math
from collections.abc import Mapping
from datetime import datetime
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.text.reading import canonical_name

RATING: Final = "rating:"
KNOWN: Final = ("name", "person", "group", "task", "date", "dominant_hand", "whole", "moved_to")
YES: Final = ("yes", "true", "1")
SIDE_OF_WORD: Final[dict[str, Side]] = {
    word: side for side in SIDES for word in (side, side[0], f"{side}_hand", f"{side}_handed")
}


def checked_details(values: Mapping[str, str]) -> dict[str, str]:
    """The values of a `CaseDetails` edit, from what a person typed. A blank one clears its key."""
    checked = {}
    for typed_key, typed in values.items():
        key, text = _key(typed_key), " ".join(str(typed).split())
        checked[key] = text and _value(key, text)
    return checked


def rating_value(text: str) -> float | None:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _key(typed: str) -> str:
    typed = " ".join(typed.split())
    if typed.lower().startswith(RATING) and (scale := typed[len(RATING) :].strip()):
        return RATING + scale
    if key := canonical_name(typed):
        return key
    raise InputError(f"{typed!r} cannot name a detail of a case: it has no letter or digit")


def _value(key: str, text: str) -> str:
    if key == "date":
        try:
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
        except ValueError:
            raise InputError(f"{text!r} is not a date: write it as 2025-03-31") from None
        return moment.isoformat(timespec="seconds").removesuffix("T00:00:00")
    if key == "dominant_hand":
        if side := SIDE_OF_WORD.get(canonical_name(text)):
            return side
        raise InputError(f"the dominant hand must be left or right, not {text!r}")
    if key == "whole":
        return "yes" if text.lower() in YES else ""
    if key.startswith(RATING) and rating_value(text) is None:
        raise InputError(f"the rating {key.removeprefix(RATING)} must be a number, not {text!r}")
    return text
