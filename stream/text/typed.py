"""JSON to dataclasses. pydantic is imported on first use, since writing results needs none."""

import json
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from toolsight.stream.errors import InputError

if TYPE_CHECKING:
    from pydantic import TypeAdapter, ValidationError


@cache
def _adapter(schema: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(schema)


def parse_json(text: str | bytes, schema: Any, what: object) -> Any:
    """`what` begins the message of an `InputError`."""
    from pydantic import ValidationError

    if isinstance(text, str) and "\\ud" in text:
        # A file name that is not valid text holds half characters, which pydantic refuses.
        with suppress(ValueError, RecursionError):
            text = json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
    try:
        return _adapter(schema).validate_json(text)
    except ValidationError as error:
        raise InputError(f"{what}: {causes(error)}") from None


def causes(error: "ValidationError") -> str:
    """Without the values, which may hold a password."""
    places = ((".".join(map(str, cause["loc"])), cause["msg"]) for cause in error.errors()[:3])
    return "; ".join(f"{place}: {message}" if place else message for place, message in places)
