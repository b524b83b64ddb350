"""Whether a lesson's labels are enough and agree, and which boxed frames it is checked on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from toolsight.stream.common.boxes import iou
from toolsight.stream.errors import InputError
from toolsight.training.teach.lesson import MIN_BOXED_FRAMES
from toolsight.training.teach.shots import CHECK_EVERY, Shot, spread

SAME_HAND_IOU = 0.85


def require_consistent(shots: Sequence[Shot]) -> None:
    by_picture: dict[int, Shot] = {}
    for shot in (shot for shot in shots if shot.origin == "boxes"):
        for one, other in combinations(shot.marks, 2):
            same = one.box and other.box and iou(one.box, other.box) > SAME_HAND_IOU
            if same and one[:2] != other[:2]:
                raise InputError(
                    f"{shot.where}: one hand is boxed both as {one.side} with {one.tool} and as "
                    f"{other.side} with {other.tool}. Delete one of the boxes"
                )
        twin = by_picture.setdefault(hash(shot.picture.tobytes()), shot)
        if sorted(mark[:2] for mark in twin.marks) != sorted(mark[:2] for mark in shot.marks):
            raise InputError(
                f"{twin.where} and {shot.where} are one picture with different hands or tools. "
                "Correct one of them"
            )


def require_enough(shots: Sequence[Shot], known_tools: Iterable[str], plain_will_do: bool) -> None:
    labelled = [shot for shot in shots if shot.marks]
    if len(labelled) < MIN_BOXED_FRAMES and (labelled or not plain_will_do):
        raise InputError(
            f"there are too few labels, with hands in {len(labelled)} frames: box the hands in "
            f"{MIN_BOXED_FRAMES} frames or more (5 is better), or correct and confirm some "
            "seconds of a timeline in which the hands are found"
        )
    counts = _tool_counts(labelled)
    for tool in sorted(set(counts) - set(known_tools)):
        if counts[tool] < 2:
            raise InputError(f"the new tool {tool} is in one frame only: box it in another")


def with_some_kept_back(shots: Sequence[Shot]) -> list[Shot]:
    """Unless some are already. A frame that alone shows a tool is needed for learning."""
    if any(shot.held_out and shot.marks for shot in shots):
        return list(shots)
    labelled = [place for place, shot in enumerate(shots) if shot.marks]
    counts = _tool_counts(shots)
    spare = [n for n in labelled if all(counts[mark.tool] > 1 for mark in shots[n].marks)]
    chosen = spread(spare or labelled, max(1, len(labelled) // CHECK_EVERY))
    return [shot._replace(held_out=place in chosen) for place, shot in enumerate(shots)]


def _tool_counts(shots: Iterable[Shot]) -> Counter[str]:
    return Counter(tool for shot in shots for tool in {mark.tool for mark in shot.marks})
