"""A careful look at one picture: where its hands are, and how best to go on looking at them."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from toolsight.stream.common.boxes import Box, area
from toolsight.stream.hands.fast import Candidates
from toolsight.stream.hands.general import Sighting, merged
from toolsight.stream.hands.layout import find_views
from toolsight.stream.hands.networks import SURE, Networks, best_boxes, best_scores, finds_all
from toolsight.stream.hands.pairing import Pairing
from toolsight.stream.hands.windows import MARGIN, around, closer, hand_size, size_of, within
from toolsight.stream.settings.detection import MIN_CONFIDENCE, NetworkChoice
from toolsight.stream.settings.view import Region
from toolsight.stream.video.frame import Frame

BEYOND_DOUBT: Final = 0.7
"""Two hands at this score from the fast network need no second opinion."""
FAST_HAND_SHARE: Final = 0.22
"""Of its picture's width, that a hand takes up in the fast network's training stills."""
PATCHES_PER_HAND: Final = 9.0
"""Across, at which the general network sees best."""
FEWEST_PER_HAND: Final = 6.5
VIDEO_PATCHES: Final = (220, 300)
STILL_PATCHES: Final = (300, 450, 600)
FIRST_PATCHES: Final = 300
CLEARLY_BETTER: Final = 0.25
"""In the sum of both hands' scores."""
HINT: Final = 0.12
"""A hand this faint is worth a closer look."""


class Survey(NamedTuple):
    view: Region
    """The camera's view, without bars."""
    views: Sequence[Region]
    """All the views in the picture."""
    fast: Candidates
    fast_window: Region
    hands: Sequence[Sighting] | None = None
    """What the general network saw; None if it was not asked."""
    general_window: Region | None = None
    patches: int = FIRST_PATCHES
    fits: bool | None = None
    """Whether the fast network sees the hands that are there; None without hands to judge by."""

    @property
    def strength(self) -> float:
        general = sum(hand.score for hand in (self.hands or ())[:2])
        return max(general, sum(best_scores(self.fast))) + bool(self.fits)

    def describe_view(self) -> str:
        """For a picture with several."""
        first, last = self.views[0], self.views[-1]
        if len(self.views) > 2:
            which = "the one"
        elif first[2] <= last[0]:
            which = "the left one" if self.view == first else "the right one"
        else:
            which = "the upper one" if self.view == first else "the lower one"
        return (
            f"the picture holds {len(self.views)} camera views, and {which} at "
            f"{','.join(map(str, self.view))} is followed: set a crop to choose another"
        )


class Surveyor:
    """`still` spends several looks of the general network on a picture, and not just one."""

    def __init__(self, networks: Networks, choice: NetworkChoice, still: bool) -> None:
        self._networks, self._still = networks, still
        self._choice: NetworkChoice = choice if networks.head else "fast"

    def survey(self, frame: Frame, followed: Region | None = None, audit: bool = False) -> Survey:
        """Of the view that was `followed` so far, or else of the one with the clearest hands.

        An `audit` asks the general network however sure the fast one is.
        """
        views = find_views(frame)
        wanted = [followed] if followed else views
        surveys = [self._with_fast(frame, view, views) for view in wanted]
        if self._choice == "fast":
            return _clearest(surveys)
        if self._choice == "auto" and not audit:
            for survey in surveys:
                if len(best_boxes(survey.fast, BEYOND_DOUBT)) == 2:
                    return survey._replace(fits=True)
        return _clearest([self._with_general(frame, survey) for survey in surveys])

    def _with_fast(self, frame: Frame, view: Region, views: Sequence[Region]) -> Survey:
        windows = [view]
        if views == [view] and view != frame.geometry.region:
            windows.append(frame.geometry.region)  # A model may have learned with the bars.
        found = self._networks.look_fast([within(frame, window) for window in windows])
        surveys = zip(found, windows, strict=True)
        return _clearest([Survey(view, views, fast, window) for fast, window in surveys])

    def _with_general(self, frame: Frame, survey: Survey) -> Survey:
        general, view = self._networks.general, survey.view
        hands = general.look(within(frame, view), FIRST_PATCHES)
        hints = self._surgeons(frame, view, hands, MIN_CONFIDENCE)
        hints = hints or [hand.box for hand in hands[:2] if hand.score >= HINT]
        window, patches = _fitted(view, hints, STILL_PATCHES if self._still else VIDEO_PATCHES)
        shown = within(frame, window)
        if hints and self._still:
            looks = [hands, general.look(shown, patches, flipped=True)]
            if (window, patches) != (view, FIRST_PATCHES):
                looks.append(general.look(shown, patches))
            hands = merged(looks)
        elif window != view:
            hands = general.look(shown, patches)
        if not (clear := self._surgeons(frame, view, hands, SURE)):
            return survey._replace(hands=hands)
        survey = survey._replace(hands=hands, general_window=window, patches=patches)
        return self._judged(frame, survey, clear)

    def _judged(self, frame: Frame, survey: Survey, hands: Sequence[Box]) -> Survey:
        """Gives the fast network a second chance on hands that are too small for it."""
        width, height = self._networks.fast_input_wh
        window = closer(survey.view, hands, FAST_HAND_SHARE, width / height)
        if window != survey.view and not finds_all(survey.fast, hands):
            (fast,) = self._networks.look_fast([within(frame, window)])
            if sum(best_scores(fast)) > sum(best_scores(survey.fast)) + CLEARLY_BETTER:
                survey = survey._replace(fast=fast, fast_window=window)
        fits = bool(best_boxes(survey.fast)) and finds_all(survey.fast, hands, MIN_CONFIDENCE)
        return survey._replace(fits=fits)

    @staticmethod
    def _surgeons(frame: Frame, view: Region, hands: Sequence[Sighting], least: float) -> list[Box]:
        chosen = Pairing().choose(hands, within(frame, view).geometry, frame.time_s)
        return best_boxes(chosen, least)


def _clearest(surveys: Sequence[Survey]) -> Survey:
    """The first, unless another is clearly better."""
    best = max(surveys, key=lambda survey: survey.strength)
    return best if best.strength > surveys[0].strength + CLEARLY_BETTER else surveys[0]


def _fitted(view: Region, hands: Sequence[Box], budgets: Sequence[int]) -> tuple[Region, int]:
    """The window and the number of patches that show these hands at the best size."""
    if not hands:
        return view, FIRST_PATCHES
    window, size = view, hand_size(hands)
    if area(view) * (FEWEST_PER_HAND / size) ** 2 > budgets[-1]:
        width, height = size_of(around(hands, MARGIN * size))
        aspect = min(max(width / height, 1), 2)
        window = closer(view, hands, PATCHES_PER_HAND / (budgets[-1] * aspect) ** 0.5, aspect)
    wanted = area(window) * (PATCHES_PER_HAND / size) ** 2
    return window, min(budgets, key=lambda patches: abs(patches - wanted))
