"""Fills the app's templates. Everything put into them is escaped."""

import base64
import io
from pathlib import Path
from typing import Final
from urllib.parse import quote

from PIL import Image

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.report import rendering as reports

TEMPLATES: Final = Path(__file__).parent / "templates"
SHOWN_WH: Final = (1280, 1280)


def render(template: str, **content: object) -> str:
    shared = {"in_url": in_url, "report_style": reports.TEMPLATES / "page.css"}
    page = reports.environment(TEMPLATES).get_template(template).render(shared | content)
    # A file's name may hold bytes that are not text.
    return page.encode(errors="replace").decode()


def in_url(name: str) -> str:
    return quote(name, safe="", errors="replace")


def data_url(content: bytes, media_type: str) -> str:
    """Pictures travel inside the answer, so that they leave no file to guard."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture_url(pixels: Pixels) -> str:
    image, buffer = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail(SHOWN_WH)
    image.save(buffer, "JPEG", quality=92, subsampling=0)
    return data_url(buffer.getvalue(), "image/jpeg")
