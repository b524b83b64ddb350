"""Fills the page templates. Everything put into them is escaped."""

from functools import cache
from pathlib import Path
from typing import Final

import jinja2
from markupsafe import Markup

from toolsight.stream.report import wording

TEMPLATES: Final = Path(__file__).parent / "templates"


def render(template: str, **content: object) -> str:
    return environment().get_template(template).render(content)


@cache
def environment(templates: Path = TEMPLATES) -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    made.globals["inline"] = lambda name: Markup((templates / name).read_text("utf-8"))
    made.filters.update(
        clock=wording.clock,
        duration=wording.duration,
        number=wording.number,
        count=wording.count,
        plural=wording.plural,
        networks=wording.networks_used,
        percent=wording.percent,
        tool=wording.tool_name,
        colour=lambda tool: wording.hex_colour(tool) if tool else "var(--unknown)",
    )
    return made
