"""ELAN's annotation files (EAF 3.0): a tier for each hand."""

import mimetypes
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Final
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES, Segment
from toolsight.stream.text.reading import read_text
from toolsight.stream.timelines.annotations import Annotation, track_name

SCHEMA: Final = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
TIER_TYPE: Final = "tool"


def eaf_text(segments: Sequence[Segment], video_name: str) -> str:
    """ELAN looks for the video beside the file."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    document = Element(
        "ANNOTATION_DOCUMENT", SCHEMA, AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0"
    )
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    url = quote(video_name, errors="replace")
    SubElement(
        header,
        "MEDIA_DESCRIPTOR",
        MEDIA_URL=f"file:///{url}",
        MIME_TYPE=mimetypes.guess_type(video_name)[0] or "video/*",
        RELATIVE_MEDIA_URL=f"./{url}",
    )
    known = [segment for segment in segments if segment.tool]
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(known))

    # Each end has a slot of its own, so that moving one annotation moves no other.
    edges = sorted(
        (max(round(time_s * 1000), 0), number, end)
        for number, segment in enumerate(known, 1)
        for end, time_s in enumerate((segment.start_s, segment.end_s))
    )
    order, slots = SubElement(document, "TIME_ORDER"), {}
    for slot, (time_ms, number, end) in enumerate(edges, 1):
        slots[number, end] = f"ts{slot}"
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{slot}", TIME_VALUE=str(time_ms))
    tiers = {
        side: SubElement(document, "TIER", LINGUISTIC_TYPE_REF=TIER_TYPE, TIER_ID=track_name(side))
        for side in SIDES
    }
    for number, segment in enumerate(known, 1):
        annotation = SubElement(
            SubElement(tiers[segment.side], "ANNOTATION"),
            "ALIGNABLE_ANNOTATION",
            ANNOTATION_ID=f"a{number}",
            TIME_SLOT_REF1=slots[number, 0],
            TIME_SLOT_REF2=slots[number, 1],
        )
        SubElement(annotation, "ANNOTATION_VALUE").text = segment.tool
    SubElement(
        document,
        "LINGUISTIC_TYPE",
        GRAPHIC_REFERENCES="false",
        LINGUISTIC_TYPE_ID=TIER_TYPE,
        TIME_ALIGNABLE="true",
    )
    ElementTree.indent(document)
    body = ElementTree.tostring(document, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def read_eaf(path: Path) -> list[Annotation]:
    """Times count from the video's beginning, also where ELAN was given an offset."""
    text = read_text(path)
    if "<!DOCTYPE" in text:  # Its entities could swell without bound, and ELAN writes none.
        raise InputError(f"{path} is not an ELAN file: it declares a document type")
    try:
        document = ElementTree.fromstring(text.lstrip())
        if document.tag != "ANNOTATION_DOCUMENT":
            raise InputError(f"{path} is not an ELAN file: it holds no ANNOTATION_DOCUMENT")
        return _annotations(document, path)
    except (ElementTree.ParseError, ValueError, OverflowError) as error:
        raise InputError(f"{path} is not a whole ELAN file: {error}") from None


def _annotations(document: Element, path: Path) -> list[Annotation]:
    media = document.find("HEADER/MEDIA_DESCRIPTOR")
    origin_ms = 0 if media is None else int(media.get("TIME_ORIGIN", 0))
    times_s = {
        slot.get("TIME_SLOT_ID"): (int(value) + origin_ms) / 1000
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    slots = {
        aligned.get("ANNOTATION_ID"): (aligned.get("TIME_SLOT_REF1"), aligned.get("TIME_SLOT_REF2"))
        for aligned in document.iter("ALIGNABLE_ANNOTATION")
    }
    found = []
    for tier in document.iterfind("TIER"):
        name = tier.get("TIER_ID", "")
        for annotation in tier.iterfind("ANNOTATION/*"):
            # On a dependent tier, an annotation has the times of the one that it refers to.
            own = annotation.get("ANNOTATION_REF") or annotation.get("ANNOTATION_ID")
            start, end = slots.get(own, (None, None))
            if start in times_s and end in times_s:
                label = annotation.findtext("ANNOTATION_VALUE", "")
                found.append(Annotation(name, label, times_s[start], times_s[end]))
            elif not tier.get("PARENT_REF"):
                raise InputError(f"{path}: an annotation on the tier {name!r} has no time")
    return found
