"""States to hands.csv, segments.csv, summary.json and report.html."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from toolsight.stream.hands.states import Hand, HandState, Observation, Segment
from toolsight.stream.report.figures import ProcedureFigures
from toolsight.stream.results import folder as files
from toolsight.stream.results.segments import Segmenter
from toolsight.stream.text.writing import write_json, write_text


class ResultsWriter:
    """Memory stays flat. Until `finish`, the summary says that the results are incomplete."""

    def __init__(
        self, folder: Path, about: Mapping[str, Any], utc: Callable[[float], str] | None = None
    ) -> None:
        """`about` holds the summary's entries that states do not decide, `fps` among them.

        With `utc`, which turns a time into text, both tables gain UTC columns at their end.
        """
        self.folder, self.about, self._utc = folder, dict(about), utc
        self._frames = 0
        self._segmenter = Segmenter(1 / about["fps"])
        self._segment_lines: dict[Segment, str] = {}
        self._figures = ProcedureFigures()
        self._table = (folder / files.HANDS).open("x", encoding="utf-8", newline="")
        self._table.write(",".join(files.HANDS_COLUMNS + (("utc",) if utc else ())) + "\n")

    def add(self, state: HandState) -> None:
        self._frames += 1
        self._segmenter.add(state)
        self._figures.add(state)
        start = f"{state.frame},{state.time_s:.4f}"
        end = f",{self._utc(state.time_s)}\n" if self._utc else "\n"
        self._table.write(f"{start},{_cells(state.left)}{end}{start},{_cells(state.right)}{end}")

    def observe(self, observation: Observation) -> None:
        """The raw scores tell whether the detector fits the camera."""
        self._figures.observe(observation)

    def interrupt(self) -> None:
        """The feed went down: the timeline gets a gap."""
        self._segmenter.interrupt()

    def checkpoint(self) -> None:
        """Brings the tables and the summary up to date, for a run that may be killed."""
        self._table.flush()
        self._write_segments()
        write_json(self.folder / files.SUMMARY, self._summary() | {"complete": False})

    def finish(self, **about: Any) -> dict[str, Any]:
        """Takes further entries for the summary; any `problems` leave it incomplete."""
        from toolsight.stream.report.page import render_report

        self.about |= about
        self.close()
        self._write_segments()
        segments = self._segmenter.segments()
        summary = self._summary() | self._figures.summarise(segments)
        summary["complete"] = not summary["problems"]
        write_text(self.folder / files.REPORT, render_report(summary, segments, self._figures))
        write_json(self.folder / files.SUMMARY, summary)
        return summary

    def close(self) -> None:
        self._table.close()

    def _summary(self) -> dict[str, Any]:
        segments = self._segmenter.segments()
        start_s, end_s = (segments[0].start_s, segments[-1].end_s) if segments else (0, 0)
        counted = {
            "frames": self._frames,
            "duration": round(end_s - start_s, 4),
            "start_s": start_s,
        }
        unless_told = {"problems": [], "edited": False, "video": None, "events": []}
        version = {"format_version": files.FORMAT_VERSION}
        return version | counted | unless_told | self.about | counted | version

    def _write_segments(self) -> None:
        # A live run does this every second, all day: only new segments are formatted.
        known = self._segment_lines
        lines = {s: known.get(s) or self._segment_line(s) for s in self._segmenter.segments()}
        header = files.SEGMENTS_COLUMNS + (("start_utc", "end_utc") if self._utc else ())
        write_text(self.folder / files.SEGMENTS, "\n".join([",".join(header), *lines.values(), ""]))
        self._segment_lines = lines

    def _segment_line(self, segment: Segment) -> str:
        side, tool, start_s, end_s, first, last = segment
        line = f"{side},{tool or ''},{round(start_s, 4)},{round(end_s, 4)},{first},{last}"
        return f"{line},{self._utc(start_s)},{self._utc(end_s)}" if self._utc else line


def _cells(hand: Hand) -> str:
    # Tool names are words joined by underscores, so they need no quotes and no guard.
    box = "%.1f,%.1f,%.1f,%.1f" % hand.box if hand.box else ",,,"  # noqa: UP031 (twice as fast)
    return f"{hand.side},{hand.tool or ''},{hand.confidence:.3f},{box},{hand.source}"
