"""What a theatre's own systems may ask of a session, by MQTT or HTTP alike."""

import json
from typing import Any, Final

from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.live.session import LiveSession

COMMANDS: Final = ("start_case", "end_case", "name_case", "confirm_view")
MAX_BODY_BYTES: Final = 16 << 10


def run_command(session: LiveSession, feed: str, command: str, body: bytes) -> dict[str, Any]:
    """`body` is empty, or a JSON object of the case's details. Gives the answer's fields."""
    if command not in COMMANDS:
        raise SettingsError(f"the commands are {', '.join(COMMANDS)}")
    details = _details(body)
    if command == "confirm_view":
        session.confirm_view(feed)
        return {}
    act = {"start_case": session.start_case, "end_case": session.end_case}
    return act.get(command, session.name_case)(feed, **details).to_json()


def _details(body: bytes) -> dict[str, str]:
    if len(body) > MAX_BODY_BYTES:
        raise InputError(f"a command is limited to {MAX_BODY_BYTES} bytes")
    try:
        given = json.loads(body.strip() or b"{}", parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        given = None
    if not (isinstance(given, dict) and all(isinstance(v, str | None) for v in given.values())):
        raise InputError('send nothing, or a JSON object of texts such as {"name": "Case 12"}')
    return {key: value for key, value in given.items() if value is not None}
