"""The classes of a model in training: every tool of its data sets, in either hand."""

from collections.abc import Sequence
from dataclasses import dataclass

from toolsight.stream.errors import InputError
from toolsight.stream.hands.classes import split_class_name
from toolsight.stream.hands.states import SIDES, Side
from toolsight.training.hands.dataset import DataSet

Pair = tuple[Side, str]


@dataclass(frozen=True)
class ClassList:
    names: tuple[str, ...]

    @classmethod
    def covering(cls, data_sets: Sequence[DataSet]) -> "ClassList":
        """A tool that is named for one hand only gains its twin, which flips will teach."""
        names: dict[Pair, str] = {}
        for data_set in data_sets:
            for name in data_set.names:
                if (pair := split_class_name(name)) is None:
                    raise InputError(
                        f"{data_set.root}: the class {name!r} must name one hand and its tool, "
                        "as Left_Forceps or R_scissors do: rename it in the set's list of names"
                    )
                names.setdefault(pair, name)
        for side, tool in map(_other_hand, list(names)):
            names.setdefault((side, tool), f"{side.capitalize()}_{tool.capitalize()}")
        return cls(tuple(names.values()))

    @property
    def pairs(self) -> list[Pair]:
        return [pair for name in self.names if (pair := split_class_name(name))]

    @property
    def mirrored(self) -> list[int]:
        """For each class, the same tool in the other hand."""
        pairs = self.pairs
        return [pairs.index(_other_hand(pair)) for pair in pairs]

    def numbers_of(self, names: Sequence[str]) -> list[int]:
        """Our number for each class of a data set that this list covers."""
        pairs: list[Pair | None] = list(self.pairs)
        return [pairs.index(split_class_name(name)) for name in names]

    def numbers_in(self, names: Sequence[str]) -> list[int | None]:
        """For each of our classes, its number in another model, if that knows it."""
        theirs = [split_class_name(name) for name in names]
        return [theirs.index(pair) if pair in theirs else None for pair in self.pairs]


def _other_hand(pair: Pair) -> Pair:
    return SIDES[1 - SIDES.index(pair[0])], pair[1]
