"""One video's or camera's detection: which frames are looked at, where, and by which network.

Each decision follows from the frames and looks so far, and never from a clock. So a file gives
the same result however many looks are made ahead of time.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import Final, Literal, NamedTuple

from av.video.frame import PictureType

from toolsight.stream.common.boxes import iou
from toolsight.stream.hands.fast import Candidates
from toolsight.stream.hands.general import Sighting
from toolsight.stream.hands.look_times import is_due
from toolsight.stream.hands.networks import Networks, best_boxes, finds_all
from toolsight.stream.hands.pairing import Pairing
from toolsight.stream.hands.states import Candidate, NetworkName, NotLooked, Observation
from toolsight.stream.hands.survey import HINT, Survey, Surveyor
from toolsight.stream.hands.survey_times import SurveyTimes
from toolsight.stream.hands.view_choice import ViewChoice
from toolsight.stream.hands.windows import widened, within
from toolsight.stream.settings.detection import MIN_CONFIDENCE, Detection
from toolsight.stream.settings.view import Region
from toolsight.stream.video.frame import Frame

FAST_MOTION_IOU: Final = 0.6
HURRY_S: Final = 0.1
MAY_BE_UNDECODED: Final = (PictureType.B, PictureType.I)
"""These get no extra looks, or the result would depend on whether somebody wanted their pixels."""
LOOKS_TO_FIT: Final = 10
"""The fast network takes over when it has agreed with the general one this often in a row."""


class Plan(NamedTuple):
    """A look that is wanted."""

    kind: Literal["fast", "general", "survey", "audit"]
    window: Region | None
    patches: int = 0

    @property
    def is_survey(self) -> bool:
        return self.kind in ("survey", "audit")


class GeneralLook(NamedTuple):
    hands: Sequence[Sighting]
    fast: Candidates | None


Look = Candidates | GeneralLook | Survey


class FeedDetector:
    """Made by `HandDetector.feed`. Give it each frame in turn, from one thread at a time."""

    def __init__(self, networks: Networks, detection: Detection) -> None:
        self.network: NetworkName = "general" if detection.network == "general" else "fast"
        """The one in use now."""
        self.fits: bool | None = None
        """Whether the fast network fits; None until there were hands to judge by."""
        self.revision = 0
        """Rises whenever `plan` may have changed its answer for frames to come."""
        self._networks, self.looks = networks, detection.looks
        if self.looks is None and networks.runtime.description.startswith("cuda"):
            self.looks = "all"
        self._auto = detection.network == "auto" and networks.head is not None
        self._surveyor = Surveyor(networks, detection.network, still=False)
        self._times, self._pairing = SurveyTimes(audits=self._auto), Pairing()
        self._region: Region | None = None
        self._view: Region | None = None
        self._views = ViewChoice()
        self._usual: Plan | None = None
        self._survey: Plan | None = None
        self._agreed: deque[bool] = deque(maxlen=LOOKS_TO_FIT)
        self._misses = 0
        self._last: Candidates = ((), ())
        self._hurry_until_s = self._previous_s = -math.inf

    @property
    def notes(self) -> list[str]:
        """What was chosen among several, in words for the user."""
        return self._views.notes

    def observe(self, frame: Frame) -> Observation | NotLooked:
        """What is seen in the next frame, if it is one to look at."""
        plan = self.plan(frame, self._previous_s)
        self._previous_s = frame.time_s
        if plan is None:
            return NotLooked(frame.index, frame.time_s)
        return self.accept(frame, self.look(frame, plan))

    def plan(self, frame: Frame, previous_s: float) -> Plan | None:
        """The look that this frame gets, if nothing changes before it."""
        if not frame.decoded:
            return None
        if frame.geometry.region != self._region:
            return Plan("survey", None)
        if is_due(frame.time_s, previous_s, self.looks, self.network):
            return self._survey or self._usual
        if frame.time_s <= self._hurry_until_s and frame.image.pict_type not in MAY_BE_UNDECODED:
            return self._usual
        return None

    def postpone_survey(self) -> bool:
        """For a caller that makes the due survey aside, and gives it to `adopt` later."""
        if self._survey is None:
            return False
        self._survey, self._times.waiting = None, True
        self.revision += 1
        return True

    def look(self, frame: Frame, plan: Plan) -> Look:
        """Runs the networks. Any thread may call it, ahead of time."""
        if plan.is_survey or plan.window is None:
            return self._surveyor.survey(frame, plan.window, plan.kind == "audit")
        shown = within(frame, plan.window)
        if plan.kind == "fast":
            return self._networks.look_fast([shown])[0]
        hands = self._networks.general.look(shown, plan.patches)
        return GeneralLook(hands, self._networks.look_fast([shown])[0] if self._auto else None)

    def accept(self, frame: Frame, look: Look) -> Observation:
        """Learns from the next look, in order."""
        if isinstance(look, Survey):
            self.adopt(frame, look)
            by_general = self.network == "general" and look.hands is not None
            look = GeneralLook(look.hands or (), None) if by_general else look.fast
        assert self._usual and self._usual.window and self._view, "a survey comes first"
        network: NetworkName = "fast"
        if isinstance(look, GeneralLook):
            view = within(frame, self._view).geometry
            network, found = "general", self._pairing.choose(look.hands, view, frame.time_s)
            self._compare(found, look.fast)
        else:
            found = look
            self._watch_for_change(found, frame.time_s)
        if hands := best_boxes(found):
            self._views.saw_hands()
        if self._usual.window != self._region:
            self._use(self._usual._replace(window=widened(self._usual.window, self._view, hands)))
        settled = bool(self.fits) or not self._auto
        if not self._survey and (due := self._times.due(frame, len(hands), network, settled)):
            self._survey = Plan(due, self._views.followed)
            self.revision += 1
        return Observation(frame.index, frame.time_s, found, network)

    def adopt(self, frame: Frame, survey: Survey) -> None:
        """Goes on as the survey of this frame advises."""
        self._views.surveyed(survey, new_picture=frame.geometry.region != self._region)
        self._region, self._view, self._survey = frame.geometry.region, survey.view, None
        self.revision += 1
        if self._auto and survey.fits is not None:
            self._judge(survey)
        elif self._auto and self.fits is None:
            # Without a verdict, something like a hand that only the general network sees will do.
            hinted = survey.hands and survey.hands[0].score >= HINT and not best_boxes(survey.fast)
            self.network = "general" if hinted else "fast"
        self._times.surveyed(frame, soon=bool(self._misses))
        if self.network == "fast":
            self._use(Plan("fast", survey.fast_window))
        else:
            self._use(Plan("general", survey.general_window or survey.view, survey.patches))

    def _judge(self, survey: Survey) -> None:
        """Once the fast network has fitted, one missed hand is no verdict on it."""
        if survey.fits:
            self._misses = 0
            if self.network == "general" and len(best_boxes(survey.fast)) < 2:
                return
        elif self.fits and best_boxes(survey.fast) and self._misses < 2:
            self._misses += 1
            return
        self._misses, self.fits = 0, survey.fits
        self.network = "fast" if survey.fits else "general"

    def _compare(self, general: Candidates, fast: Candidates | None) -> None:
        if fast is None or not best_boxes(general):
            return
        self._agreed.append(finds_all(fast, best_boxes(general)))
        if not self._agreed[-1]:
            self.fits = False
        elif sum(self._agreed) == LOOKS_TO_FIT and self._usual:
            self._agreed.clear()
            self.network, self.fits = "fast", True
            self._use(Plan("fast", self._usual.window))

    def _watch_for_change(self, found: Candidates, time_s: float) -> None:
        """Fast motion and a change of tool earn the next frames a look."""
        last, self._last = self._last, found
        if self._auto and self.fits is None and len(best_boxes(found)) == 2:
            self.fits = True
        if self.looks is None and any(map(_has_changed, last, found)):
            self._hurry_until_s = time_s + HURRY_S
            self.revision += 1

    def _use(self, plan: Plan) -> None:
        if plan != self._usual:
            self._usual = plan
            self.revision += 1


def _has_changed(before: Sequence[Candidate], now: Sequence[Candidate]) -> bool:
    if not (before and now):
        return False
    (old_box, old_scores), (box, scores) = before[0], now[0]
    old_best, best = max(old_scores), max(scores)
    if min(old_best, best) < 2 * MIN_CONFIDENCE:
        return False
    return old_scores.index(old_best) != scores.index(best) or iou(old_box, box) < FAST_MOTION_IOU
