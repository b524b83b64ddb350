"""The text of hands.csv and segments.csv."""

from collections.abc import Iterable, Iterator

from toolsight.stream.hands.states import SIDES, Segment
from toolsight.stream.results import names
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.tracking.rows import SOURCES
from toolsight.stream.tracking.series import Series


def hands_header(manifest: Manifest) -> str:
    return ",".join(names.HANDS_COLUMNS) + ("\n" if manifest.start_utc_s is None else ",utc\n")


def hands_text(series: Series, manifest: Manifest) -> Iterator[str]:
    """Tool names are words joined by underscores, so they need no quotes and no guard."""
    tools = [*series.tools, ""]
    for part in series.parts():
        times_s, hands = part.times_s.tolist(), []
        for hand, side in enumerate(SIDES):
            columns = part.tool, part.confidence, part.boxes, part.source
            rows = zip(*(column[:, hand].tolist() for column in columns), strict=True)
            cells = [
                f"{side},{tools[tool]},{confidence:.3f},{x1:.1f},{y1:.1f},{x2:.1f},{y2:.1f},"
                f"{SOURCES[source]}"
                for tool, confidence, (x1, y1, x2, y2), source in rows
            ]
            hands.append(cells)
        starts = [f"{f},{t:.4f}," for f, t in zip(part.frames.tolist(), times_s, strict=True)]
        ends = ["\n" if manifest.start_utc_s is None else f",{manifest.utc(t)}\n" for t in times_s]
        frames = zip(starts, *hands, ends, strict=True)
        text = "".join([f"{at}{left}{end}{at}{right}{end}" for at, left, right, end in frames])
        yield text.replace(",nan,nan,nan,nan,", ",,,,,")


def segments_text(lines: Iterable[str], manifest: Manifest) -> bytes:
    utc = () if manifest.start_utc_s is None else ("start_utc", "end_utc")
    return "\n".join([",".join(names.SEGMENTS_COLUMNS + utc), *lines, ""]).encode()


def segment_line(segment: Segment, manifest: Manifest) -> str:
    side, tool, start_s, end_s, first, last = segment
    line = f"{side},{tool or ''},{round(start_s, 4)},{round(end_s, 4)},{first},{last}"
    if manifest.start_utc_s is None:
        return line
    return f"{line},{manifest.utc(start_s)},{manifest.utc(end_s)}"
