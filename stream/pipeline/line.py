"""One feed's frames, from their arrival until they are handed out in order."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.feed_detector import Plan
from toolsight.stream.hands.states import NotLooked, Observation
from toolsight.stream.hands.survey import Survey
from toolsight.stream.pipeline.frame_queue import FrameQueue
from toolsight.stream.pipeline.workers import Job, Workers
from toolsight.stream.settings.detection import Detection
from toolsight.stream.video.frame import Frame

PATIENCE_S: Final = 0.1
"""A live look that has not begun by then passes to a newer frame."""
LIVE_LENGTH: Final = 45
"""Frames that may wait behind a slow look."""
BYTES_PER_LANE: Final = 16 << 20
FRAMES_PER_LANE: Final = (4, 16)


@dataclass(slots=True)
class Entry:
    frame: Frame
    previous_s: float
    """The time of the last frame that could have had the look instead."""
    given_up: bool = False
    plan: Plan | None = None
    job: Job | None = None
    place: int = 0


class Line:
    """Looks are made ahead, on the guess that the feed's plans will not change.

    When they do, the frames that wait are planned again. All on the pipeline's caller's thread.
    """

    def __init__(
        self, queue: FrameQueue, detector: HandDetector, detection: Detection, aside: Workers | None
    ) -> None:
        """A live feed has workers `aside`, so that its frames do not wait for a survey."""
        self.queue, self._detection, self._aside = queue, detection, aside
        self._unplanned: deque[Entry] = deque()
        self._planned: deque[Entry] = deque()
        self._previous_s, self._length = -math.inf, LIVE_LENGTH if aside else 1
        self.use(detector)

    @property
    def finished(self) -> bool:
        return self.queue.drained and not (self._planned or self._unplanned)

    def check(self, detector: HandDetector) -> None:
        """Raises what `use` would."""
        detector.feed(self._detection)

    def use(self, detector: HandDetector) -> None:
        self.detector, self.feed = detector, detector.feed(self._detection)
        self._survey: tuple[Frame, Job] | None = None
        self._plan_again()
        for entry in self._unplanned:
            entry.plan = entry.job = None

    def admit(self) -> None:
        for frame in self.queue.take(self._length - len(self._planned) - len(self._unplanned)):
            self._unplanned.append(Entry(frame, self._previous_s))
            if frame.decoded:
                self._previous_s = frame.time_s
            if self._length == 1:
                self._length = self._length_for(frame)

    def next_look(self) -> Entry | None:
        """The first frame that waits for a look. Give it a job, and then call `started`."""
        while self._unplanned and not self._behind_survey():
            entry = self._unplanned[0]
            plan = None if entry.given_up else self.feed.plan(entry.frame, entry.previous_s)
            if plan and plan.is_survey and self._survey_aside(entry.frame, plan):
                continue
            if not self._will_do(entry.plan, plan):
                entry.plan, entry.job = plan, None
            if plan and not entry.job and not self._give_up(entry):
                return entry
            self.started()
        return None

    def started(self) -> None:
        self._planned.append(self._unplanned.popleft())

    def release(self) -> Iterator[tuple[Frame, Observation | NotLooked]]:
        if self._survey and self._survey[1].done:
            (frame, surveying), self._survey = self._survey, None
            survey = surveying.result(0)
            assert isinstance(survey, Survey)
            self.feed.adopt(frame, survey)
            self._plan_again()
        while self._planned and not ((job := self._planned[0].job) and not job.done):
            entry, revision = self._planned.popleft(), self.feed.revision
            if entry.job is None:
                yield entry.frame, NotLooked(entry.frame.index, entry.frame.time_s)
                continue
            yield entry.frame, self.feed.accept(entry.frame, entry.job.result(entry.place))
            if self.feed.revision != revision:
                self._plan_again()

    def _plan_again(self) -> None:
        self._unplanned.extendleft(reversed(self._planned))
        self._planned.clear()

    def _behind_survey(self) -> bool:
        """Any plan would be a guess until it is done."""
        plan = self._planned[-1].plan if self._planned else None
        return plan is not None and plan.is_survey

    def _will_do(self, made: Plan | None, wanted: Plan | None) -> bool:
        """Live, a look at a slightly different window is not worth making twice."""
        if self._aside and made and wanted:
            return made.kind == wanted.kind
        return made == wanted

    def _survey_aside(self, frame: Frame, plan: Plan) -> bool:
        feed = self.feed
        if not (self._aside and feed.postpone_survey()):
            return False
        self._survey = frame, self._aside.submit(lambda: [feed.look(frame, plan)])
        return True

    def _give_up(self, entry: Entry) -> bool:
        if not self._aside or len(self._unplanned) < 2:
            return False
        if time.monotonic() - entry.frame.decoded_at < PATIENCE_S:
            return False
        entry.given_up, entry.plan = True, None
        self._unplanned[1].previous_s = entry.previous_s
        return True

    def _length_for(self, frame: Frame) -> int:
        """Enough of a file to keep every lane busy, as far as memory allows."""
        runtime, (fewest, most) = self.detector.runtime, FRAMES_PER_LANE
        affordable = BYTES_PER_LANE // (frame.image.width * frame.image.height * 3 // 2)
        return runtime.lanes * max(min(affordable, most), fewest, runtime.batch_size)
