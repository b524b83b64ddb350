"""Text files as people and spreadsheets save them: plain text, tables and configs."""

import csv
import json
import math
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Final, TextIO, TypeVar

from toolsight.stream.errors import InputError, first_line
from toolsight.stream.text.typed import causes

if TYPE_CHECKING:
    from _csv import Reader

MAX_TEXT_BYTES: Final = 64 << 20
MAX_CONFIG_BYTES: Final = 1 << 20
MAX_CONFIG_NESTING: Final = 16
MAX_TITLE_ROWS: Final = 50
SEPARATORS: Final = ",;\t|"
DEEP_DOTTED_KEY: Final = re.compile(r"^(?:[^.=\n]*+\.){200}", re.MULTILINE)

Config = TypeVar("Config")


@contextmanager
def _open_text(path: Path, max_bytes: int) -> Iterator[TextIO]:
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes >> 20} MB")
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(
            f"{path} is not UTF-8 text: save it as UTF-8 (in a spreadsheet, 'CSV UTF-8')"
        ) from None
    except OSError as error:
        raise InputError(f"{path}: {first_line(error)}") from error


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    with _open_text(path, max_bytes) as file:
        return file.read()


def canonical_name(text: str) -> str:
    """`Start Frame ` -> `start_frame`, for column names and for words such as tools."""
    return "_".join(words_of(text.casefold()))


def words_of(text: str) -> list[str]:
    """Accents stay with their letters, whether they were saved as one character or as two."""
    text = unicodedata.normalize("NFC", text)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell's text; blank where the row or the table lacks it."""
        return self.cells.get(column, "")

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {cause}")

    def number(self, column: str) -> float:
        """Takes a decimal comma too. Our tables hold no thousands separators."""
        try:
            value = float(self[column].replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} must be a number, not {self[column]!r}")
        return value


def read_table(
    path: Path, required: Sequence[str], max_bytes: int = MAX_TEXT_BYTES
) -> Iterator[Row]:
    """The rows under the first line that names all required columns, by canonical column name.

    The header decides the separator. Titles above it and empty rows are skipped.
    """
    with _open_text(path, max_bytes) as file:
        try:
            if not (found := _find_header(file, required)):
                raise InputError(f"{path} has no header row with the columns {', '.join(required)}")
            reader, header = found
            if twice := [name for name, n in Counter(header).items() if name and n > 1]:
                raise InputError(f"{path} has two columns named {twice[0]!r}")
            for cells in reader:
                values = [_unguarded(cell.strip()) for cell in cells]
                row = Row(path, reader.line_num, dict(zip(header, values, strict=False)))
                if any(values[len(header) :]):
                    raise row.error("more cells than the header has columns")
                if any(values):
                    yield row
        except csv.Error as error:
            raise InputError(f"{path}: {error}") from error


def _find_header(file: TextIO, required: Sequence[str]) -> "tuple[Reader, list[str]] | None":
    for separator in SEPARATORS:
        file.seek(0)
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        for cells in islice(reader, MAX_TITLE_ROWS):
            header = [canonical_name(cell) for cell in cells]
            if set(required) <= set(header):
                return reader, header
    return None


def _unguarded(cell: str) -> str:
    """Undoes `stream.text.writing.spreadsheet_text`."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def read_config(path: Path, schema: type[Config]) -> Config:
    """A TOML or JSON file, validated as a dataclass or pydantic model."""
    from pydantic import TypeAdapter, ValidationError

    text, is_toml = read_text(path, MAX_CONFIG_BYTES), path.suffix.lower() == ".toml"
    try:
        # tomllib's time and memory grow with the square of a dotted key's length.
        if not (too_deep := is_toml and bool(DEEP_DOTTED_KEY.search(text))):
            content = tomllib.loads(text) if is_toml else json.loads(text)
            too_deep = _nesting(content) > MAX_CONFIG_NESTING
    except RecursionError:
        too_deep = True
    except ValueError as error:
        raise InputError(f"{path}: {first_line(error)}") from None
    if too_deep:
        raise InputError(f"{path} is nested deeper than the limit of {MAX_CONFIG_NESTING}")
    try:
        return TypeAdapter(schema).validate_python(content)
    except ValidationError as error:
        # Not chained: a config may hold a password.
        raise InputError(f"{path}: {causes(error)}") from None


def _nesting(content: object) -> int:
    if isinstance(content, dict):
        content = list(content.values())
    return 1 + max(map(_nesting, content), default=0) if isinstance(content, list) else 0
