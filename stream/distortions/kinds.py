"""The kinds of fault, and one finding. Light enough for the command line to import."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Final, Literal, get_args

if TYPE_CHECKING:
    from toolsight.stream.common.boxes import Box

Kind = Literal["blob", "blur", "channel_change", "distortion"]
"""A damaged region, which the network finds."""
PictureFault = Literal["black", "frozen", "out_of_focus", "overexposed", "dark", "hazy", "moved"]
"""A fault of the whole picture."""
FaultKind = Kind | PictureFault

KINDS: Final[tuple[Kind, ...]] = get_args(Kind)
PICTURE_FAULTS: Final[tuple[PictureFault, ...]] = get_args(PictureFault)
ADVICE: Final[dict[FaultKind, str]] = {
    "black": "Check the camera's power, its cable and the lens cap.",
    "frozen": "The same picture keeps coming: restart the camera or its encoder.",
    "out_of_focus": "Focus the camera on the hands, and wipe the lens.",
    "overexposed": "Lower the camera's exposure, or turn the lamp down.",
    "dark": "Turn the light up, or raise the camera's exposure.",
    "hazy": "Clear the smoke, or wipe the fog off the lens.",
    "moved": "Put the camera back, or check its masks and confirm the new position.",
    "blob": "Part of the picture is speckled: check the lens and the cable.",
    "blur": "Part of the picture is blurred: wipe the lens.",
    "channel_change": "Part of the picture has the wrong colours: check the cable and the encoder.",
    "distortion": "Part of the picture is tinted or shaded: check the cable and the encoder.",
}
DEFAULT_THRESHOLD: Final = 0.7


def title_of(kind: str) -> str:
    return kind.replace("_", " ").title().replace(" Of ", " of ")


@dataclass(frozen=True)
class Distortion:
    kind: Kind
    confidence: float
    box: "Box"
    """x1, y1, x2, y2 in pixels of the picture"""

    def to_json(self) -> dict[str, object]:
        box = [round(edge, 1) for edge in self.box]
        return {"kind": self.kind, "confidence": round(self.confidence, 4), "box": box}
