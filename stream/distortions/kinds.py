"""The kinds of distortion, and one finding. Light enough for the command line to import."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Final, Literal, get_args

if TYPE_CHECKING:
    from toolsight.stream.common.boxes import Box

Kind = Literal["blob", "blur", "channel_change", "distortion"]

KINDS: Final[tuple[Kind, ...]] = get_args(Kind)
DEFAULT_THRESHOLD: Final = 0.7


def title_of(kind: str) -> str:
    return kind.replace("_", " ").title()


@dataclass(frozen=True)
class Distortion:
    kind: Kind
    confidence: float
    box: "Box"
    """x1, y1, x2, y2 in pixels of the picture"""

    def to_json(self) -> dict[str, object]:
        box = [round(edge, 1) for edge in self.box]
        return {"kind": self.kind, "confidence": round(self.confidence, 4), "box": box}
