"""A data set's data.yaml, and its class names."""

from pathlib import Path
from typing import Final

import yaml

from toolsight.stream.errors import InputError, first_line
from toolsight.stream.text.reading import MAX_CONFIG_BYTES, MAX_CONFIG_NESTING, read_text

MAX_CLASSES: Final = 1000


def read_config(file: Path) -> dict[str, object]:
    """With its keys in lower case, and every value as text."""
    content = _read_yaml(file)
    if not isinstance(content, dict):
        raise InputError(f"{file} must hold `names:` and `train:`")
    return {key.casefold(): value for key, value in content.items()}


def class_names_in(file: Path, content: dict[str, object]) -> tuple[str, ...]:
    names = content.get("names")
    if isinstance(names, dict):
        if set(names) != {str(number) for number in range(len(names))}:
            raise InputError(f"{file}: the names must be numbered from 0 without a gap")
        names = [names[str(number)] for number in range(len(names))]
    checked = checked_names(file, names)
    if content.get("nc", str(len(checked))) != str(len(checked)):
        raise InputError(f"{file}: nc does not match its {len(checked)} names")
    return checked


def key_point_values_in(file: Path, content: dict[str, object]) -> int:
    """How many numbers follow the box in each row."""
    match content.get("kpt_shape"):
        case None | "" | "null" | "~":
            return 0
        case [str(points), "2" | "3" as each] if points.isdecimal() and len(points) < 6:
            return int(points) * int(each)
    raise InputError(f"{file}: kpt_shape must be [points, 2] or [points, 3]")


def checked_names(file: Path, names: object) -> tuple[str, ...]:
    if not isinstance(names, list) or not names or not all(isinstance(n, str) for n in names):
        raise InputError(f"{file} must list the class names")
    if len(names) > MAX_CLASSES:
        raise InputError(f"{file} names more classes than the limit of {MAX_CLASSES}")
    stripped = tuple(name.strip() for name in names)
    for number, name in enumerate(stripped):
        if not name:
            raise InputError(f"{file}: class {number} has a blank name")
        if name in stripped[:number]:
            raise InputError(f"{file} names two classes {name!r}")
    return stripped


def _read_yaml(file: Path) -> object:
    text, depth = read_text(file, MAX_CONFIG_BYTES), 0
    try:
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_CONFIG_NESTING:
                raise InputError(f"{file} is nested deeper than the limit of {MAX_CONFIG_NESTING}")
        # BaseLoader keeps every value as text, so that a class may be named `no` or `3`.
        return yaml.load(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{file}, line {line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"{file}: {first_line(error)}") from None
