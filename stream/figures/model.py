"""The figures of a span of time. Field names are the keys of summary.json; times are seconds.

A field with a default is one that earlier results may lack. docs/report.md defines each.
"""

from dataclasses import dataclass, field

from toolsight.stream.figures.doubt import Doubt, doubtful_time
from toolsight.stream.figures.economy import HandMotion
from toolsight.stream.hands.states import Side


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float


@dataclass(frozen=True)
class Suture(Stretch):
    idle_time: float | None = None
    coordination: float | None = None
    hands: dict[Side, HandMotion] = field(default_factory=dict)
    doubtful: bool = False


@dataclass(frozen=True, kw_only=True)
class Procedure:
    active: Stretch | None
    active_duration: float | None
    sutures: list[Suture]
    time_per_suture: float | None
    dominant_hand: Side | None
    hand_width_px: float | None
    idle_time: float | None = None
    coordination: float | None = None
    outage_time: float = 0.0
    starts_mid_work: bool = False
    stops_mid_work: bool = False


@dataclass(frozen=True, kw_only=True)
class HandFigures(HandMotion):
    seen_share: float
    active_seen_share: float
    time_per_tool: dict[str, float]
    unknown_time: float
    uses_per_tool: dict[str, int]
    tool_changes: int


@dataclass(frozen=True, kw_only=True)
class Figures:
    warnings: list[str]
    detector_fits: bool
    detector_score: float | None
    poorly_seen: list[Side]
    procedure: Procedure
    hands: dict[Side, HandFigures]
    doubtful: list[Doubt] = field(default_factory=list)
    uncertain: list[str] = field(default_factory=list)
    """The figures that checking could change: `sutures`, `left.tool_changes` and so on."""
    checked_share: float = 0.0
    networks: dict[str, float] = field(default_factory=dict)
    """The share of the time for which each network, `fast` or `general`, was in charge."""

    @property
    def tool_changes(self) -> int:
        return sum(hand.tool_changes for hand in self.hands.values())

    @property
    def doubtful_s(self) -> float:
        return doubtful_time(self.doubtful)
