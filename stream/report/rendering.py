"""Fills the page templates. Everything put into them is escaped."""

from functools import cache
from pathlib import Path
from typing import Final

import jinja2
from markupsafe import Markup

from stream.hands.colours import tool_colour
from stream.report import wording

TEMPLATES: Final = Path(__file__).parent / "templates"


def render(template: str, **content: object) -> str:
    return _environment().get_template(template).render(content)


def css_colour(tool: str | None) -> str:
    return "#{:02x}{:02x}{:02x}".format(*tool_colour(tool)) if tool else "var(--unknown)"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    environment.globals["inline"] = lambda name: Markup((TEMPLATES / name).read_text("utf-8"))
    environment.filters.update(
        clock=wording.clock,
        duration=wording.duration,
        number=wording.number,
        percent=wording.percent,
        tool=wording.tool_name,
        colour=css_colour,
    )
    return environment
