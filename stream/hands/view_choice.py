"""Which of a picture's camera views a feed keeps to."""

from typing import Final

from toolsight.stream.hands.survey import Survey
from toolsight.stream.settings.view import Region

SURVEYS_TO_MERGE: Final = 3
"""A seam may vanish for a moment, where both views show the same drape."""
MOST_NOTES: Final = 10


class ViewChoice:
    """The first view in which hands are seen, for as long as the picture holds several."""

    def __init__(self) -> None:
        self.followed: Region | None = None
        self.notes: list[str] = []
        self._proposed: Survey | None = None
        self._seamless = 0

    def surveyed(self, survey: Survey, new_picture: bool) -> None:
        several = len(survey.views) > 1
        self._seamless = 0 if several else self._seamless + 1
        if new_picture or self._seamless >= SURVEYS_TO_MERGE:
            self.followed = None
        self._proposed = survey if several and not self.followed else None

    def saw_hands(self) -> None:
        if self._proposed:
            self.followed, note = self._proposed.view, self._proposed.describe_view()
            self.notes = [*dict.fromkeys([*self.notes, note])][-MOST_NOTES:]
            self._proposed = None
