"""What teaching achieved, as the terminal and the web app show it. Nothing heavy is imported."""

from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_json

LESSON_NAME: Final = "lesson.json"
MIN_BOXED_FRAMES: Final = 3
"""Two to learn from, and one to check on."""
NEEDED_PACKAGES: Final = ("torch", "ultralytics", "safetensors", "onnx", "onnxslim", "nncf")


@dataclass(frozen=True)
class Score:
    """How many hands were right, in frames that were not learned from."""

    title: str
    hands: int
    before: int
    after: int
    constant: int | None = None
    """By always naming each hand's most frequent tool."""


@dataclass(frozen=True)
class Row:
    title: str
    before: str
    after: str
    constant: str


@dataclass(frozen=True)
class Lesson:
    better: bool
    """False if the new model did worse than the old one. It is then not written."""
    scores: tuple[Score, ...]
    notes: tuple[str, ...]
    tools: tuple[str, ...]
    base: str
    """The model that was taught."""
    seconds: float
    format_version: int = 1

    @property
    def rows(self) -> tuple[Row, ...]:
        def shown(right: int | None, hands: int) -> str:
            return "" if right is None else f"{right} of {hands} ({right / hands:.0%})"

        return tuple(
            Row(s.title, *(shown(right, s.hands) for right in (s.before, s.after, s.constant)))
            for s in self.scores
        )

    @property
    def verdict(self) -> str:
        if self.better:
            return "The new model does at least as well on frames that it did not learn from."
        return (
            "The new model does worse on frames that it did not learn from, so the old one stays. "
            "Box more frames, or correct more of a timeline, and teach again."
        )

    def save(self, folder: Path) -> None:
        write_json(folder / LESSON_NAME, asdict(self))


def read_lesson(folder: Path) -> Lesson:
    return read_config(folder / LESSON_NAME, Lesson)


def missing_packages() -> list[str]:
    """Those of the `train` extra that teaching needs, found without importing them."""
    return [name for name in NEEDED_PACKAGES if find_spec(name) is None]
