"""Turns a feed's samples into the whole-picture faults that last. No I/O, thread or clock."""

from typing import Final

from toolsight.stream.distortions.edges import Edges, Place, edges_of
from toolsight.stream.distortions.kinds import PictureFault
from toolsight.stream.distortions.normal import Judgement, NormalPicture
from toolsight.stream.distortions.position import Position
from toolsight.stream.distortions.quality import measure
from toolsight.stream.distortions.sample import Sample, is_black
from toolsight.stream.distortions.stillness import Stillness

BLACK_AFTER_S: Final = 2.0
FROZEN_AFTER_S: Final = 5.0
FAULT_AFTER_S: Final = 2.9
"""Longer than an autofocus hunts, or an exposure takes to settle."""
COVERED_AFTER_S: Final = 10.0
"""For a picture that may be a hand or a back before the lens."""
OVER_AFTER_S: Final = 0.9
MOVED_AFTER_S: Final = 2.4
SETTLED_AFTER_S: Final = 1.4
PROVEN_FIXED_CHECKS: Final = 60


class WholePicture:
    def __init__(self, reference: Edges | None, masked: bool) -> None:
        self.faults: dict[PictureFault, float] = {}
        """Those that last, with their start."""
        self.ended_s: dict[PictureFault, float] = {}
        """When each was last over."""
        self.displaced = False
        self.position, self._masked = Position(reference, may_sway=masked), masked
        self._normal = NormalPicture()
        self._here_s: float | None = None
        self._settled_s: float | None = None
        self.interrupt()

    @property
    def proven(self) -> bool:
        """Whether the camera must be taken for a fixed one, and not for a scope at rest."""
        return self._masked or self.position.checks >= PROVEN_FIXED_CHECKS

    def confirm(self, time_s: float) -> None:
        """The next picture is the normal one, wherever it points and however it looks."""
        for kind in list(self.faults):
            self._set(kind, None, time_s)
        self.interrupt()
        self.position.forget(moving=not self.position.steady)
        self._normal = NormalPicture(trusted=True)

    def glance(self, sample: Sample) -> None:
        """Between two checks: notices a knock at once."""
        self.displaced = self.position.jolted(edges_of(sample.small_luma, sample.shown))

    def interrupt(self) -> None:
        """Nothing is known across an outage, but a camera that was moved stays so."""
        self.faults = {kind: start for kind, start in self.faults.items() if kind == "moved"}
        self.stillness = Stillness()
        self._suspected: dict[PictureFault, tuple[float, float]] = {}
        self._clear_s: dict[PictureFault, float] = {}
        self._here_s = self._settled_s = None

    def push(self, time_s: float, sample: Sample) -> None:
        black = is_black(sample)
        if black:
            self.stillness = Stillness()
        else:
            self.stillness.push(time_s, sample)
        frozen = self.stillness.lasted_s >= FROZEN_AFTER_S
        self._set("frozen", self.stillness.since_s if frozen else None, time_s)
        judgement = Judgement("black") if black else self._normal.judge(*measure(sample))
        fault, same_scene = judgement
        fixed = self.position.reference is not None
        covered = fixed and not same_scene and fault in {"hazy", "out_of_focus", "dark"}
        self._follow_quality(time_s, fault, COVERED_AFTER_S if covered else FAULT_AFTER_S)
        place = self.position.push(edges_of(sample.small_luma, sample.shown))
        self._follow_position(time_s, place, judgement)

    def _follow_quality(self, time_s: float, fault: PictureFault | None, after_s: float) -> None:
        if fault:
            first_s = self._suspected.get(fault, (time_s,))[0]
            self._suspected[fault] = first_s, time_s
            self._clear_s.pop(fault, None)
            if time_s - first_s >= (BLACK_AFTER_S if fault == "black" else after_s):
                self._set(fault, first_s, time_s)
        for kind in [kind for kind in self._suspected if kind != fault]:
            clear_s = self._clear_s.setdefault(kind, time_s)
            # Smoke thins and thickens, so one good check ends nothing. Black is never in doubt.
            if kind == "black" or time_s - clear_s >= OVER_AFTER_S:
                del self._suspected[kind], self._clear_s[kind]
                self._set(kind, None, clear_s)

    def _follow_position(self, time_s: float, place: Place, judgement: Judgement) -> None:
        self.displaced = place != "here"
        if place == "here":
            if "moved" in self.faults:
                self._normal = NormalPicture()
            self._here_s, self._settled_s = time_s, None
            self._set("moved", None, time_s)
            return
        if self._here_s is None:
            self._here_s = time_s
        if "moved" in self.faults:
            return
        away_s, steady, sound = time_s - self._here_s, self.position.steady, not judgement.fault
        settled = steady and (place == "shifted" or (place == "unknown" and sound))
        if settled and self._settled_s is None:
            self._settled_s = time_s
        knocked = settled and time_s - (self._settled_s or 0) >= SETTLED_AFTER_S
        # Carried off, or left facing a wall or a dark corner.
        lost = (sound and self.proven) or (steady and not judgement.same_scene)
        if (knocked and away_s >= MOVED_AFTER_S) or (lost and away_s >= COVERED_AFTER_S):
            self._set("moved", self._here_s, time_s)
            self._normal = NormalPicture()
        elif away_s >= MOVED_AFTER_S and sound and not (self.proven or self._settled_s or steady):
            self.position.forget(moving=True)

    def _set(self, kind: PictureFault, start_s: float | None, time_s: float) -> None:
        if start_s is not None:
            self.faults.setdefault(kind, start_s)
        elif self.faults.pop(kind, None) is not None:
            self.ended_s[kind] = time_s
