"""The Recordings tab: uploads, their progress, and the open one's video and report."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Final

import gradio as gr

from toolsight.stream.errors import ToolsightError, first_line
from toolsight.stream.settings import (
    DEFAULT_DELAY_S,
    Analysis,
    Method,
    Smoothing,
    View,
    parse_delay,
)
from toolsight.ui.web import examples
from toolsight.ui.web.downloads import ARCHIVE, OFFERED, offered_files
from toolsight.ui.web.rendering import render
from toolsight.ui.web.scratch import KEEP_HOURS
from toolsight.ui.web.shelf import Entry, Shelf
from toolsight.ui.web.tabs.parts import drop_zone, introduction, on, panel
from toolsight.ui.web.workshop import Workshop

TAB_ID: Final = "recordings"
MAX_LISTED: Final = 8
"""Of finished recordings. The Library tab has the rest."""
REFRESH_S: Final = 0.3
TRY_EXAMPLE: Final = "Try the drawn example"
MIRROR: Final[dict[str, Any]] = {
    "label": "The camera mirrors its picture",
    "info": "Tick this if left and right come out swapped.",
}
SMOOTHERS: Final[dict[Method, str]] = {
    "markov": "Markov model",
    "window": "Window rules",
    "none": "No smoothing",
}
DELAYS_S: Final = (0.0, 0.5, 1.0, DEFAULT_DELAY_S, 5.0)

Opener = Callable[[Any], None]
"""Makes an event, whose data holds a recording's `name`, open it in this tab."""


@dataclass
class Desk:
    """One page's state. It is changed in place, so that a late refresh cannot undo a click."""

    opened: str = ""
    error: str | None = None
    shown: dict[str, str] = field(default_factory=dict)

    def if_changed(self, part: str, content: str) -> object:
        """Sending the same again would disturb a playing video or an open menu."""
        unchanged, self.shown[part] = self.shown.get(part) == content, content
        return gr.skip() if unchanged else content


def add_tab(workshop: Workshop, tabs: gr.Tabs) -> Opener:
    with gr.Tab("Recordings", id=TAB_ID) as tab:
        introduction(
            "Results are kept in the library, which all users share. You may close this page."
            if workshop.shelves.library
            else f"Only this browser sees its results. They are deleted after {KEEP_HOURS} idle "
            "hours, or when the server stops, so download what you need."
        )
        with gr.Row():
            with gr.Column(scale=1, min_width=250):
                zone = drop_zone(workshop, videos=True)
                example = gr.Button(TRY_EXAMPLE)
                with gr.Accordion("Options for new uploads", open=False):
                    mirror = gr.Checkbox(**MIRROR)
                    health = gr.Checkbox(label="Look for picture faults")
                    sound = gr.Checkbox(label="Keep the sound")
                listing = panel(script="actions.js", elem_id="recording-list")
            with gr.Column(scale=3, min_width=560):
                toolbar = panel(script="actions.js", elem_id="recording")
                report = panel(
                    render("report_frame.html", entry=None), "report.js", elem_id="report"
                )
        # Inside the tab: Gradio would count them as tabs.
        desk, timer = gr.State(Desk()), gr.Timer(REFRESH_S, active=False)
    outputs = [listing, toolbar, report, timer]

    def refresh(desk: Desk, request: gr.Request) -> tuple[object, ...]:
        shelf = workshop.shelf(request)
        entries = shelf.entries()
        by_name = {entry.name: entry for entry in entries}
        opened = by_name.get(desk.opened) or next(iter(entries), None)
        desk.opened = opened.name if opened else ""
        # Of the entries that are shown: a job that ended since then still needs a refresh.
        busy = any(entry.at_work for entry in entries)
        return (
            desk.if_changed("list", _list(entries, opened)),
            desk.if_changed("toolbar", _toolbar(shelf, opened, desk.error)),
            desk.if_changed("report", render("report_frame.html", entry=opened)),
            gr.Timer(active=busy),
        )

    def add(
        desk: Desk,
        mirror: bool,
        health: bool,
        sound: bool,
        event: gr.EventData,
        request: gr.Request,
    ) -> tuple[object, ...]:
        settings = Analysis(view=View(mirror), keep_audio=sound, health=health)
        shelf, desk.error = workshop.shelf(request), None
        try:
            name = shelf.add(workshop.upload(request, event.upload), settings)
            desk.opened = name if event.first else desk.opened
        except ToolsightError as error:
            desk.error = str(error)
        return refresh(desk, request)

    def add_example(desk: Desk, request: gr.Request) -> Iterator[gr.Button]:
        yield gr.Button("Drawing the clip…", interactive=False)
        try:
            upload = examples.clip_as_upload(workshop.scratch, request.state.visitor)
            desk.opened, desk.error = workshop.shelf(request).add(upload, Analysis()), None
        except (ToolsightError, OSError) as error:
            desk.error = first_line(error)
        yield gr.Button(TRY_EXAMPLE, interactive=True)

    def act(desk: Desk, event: gr.EventData, request: gr.Request) -> tuple[object, ...]:
        shelf, name, desk.error = workshop.shelf(request), str(event.name), None
        try:
            if event.action == "open":
                desk.opened = name
            elif event.action == "cancel":
                shelf.cancel(name)
            elif event.action == "remove":
                shelf.remove(name)
            elif event.action == "smooth":
                shelf.smooth_again(name, Smoothing(event.smoother, parse_delay(event.delay)))
        except ToolsightError as error:
            desk.error = str(error)
        return refresh(desk, request)

    in_turn = {"concurrency_id": TAB_ID, "concurrency_limit": 1}
    each = in_turn | {"trigger_mode": "multiple"}
    on([zone.submit], add, [desk, mirror, health, sound], outputs, **each)
    on([listing.submit, toolbar.submit], act, [desk], outputs, **each)
    added = on([example.click], add_example, [desk], [example], trigger_mode="once")
    on([tab.select, timer.tick, added.then], refresh, [desk], outputs, **in_turn)

    def open_on(trigger: Any) -> None:
        opened = on([trigger], act, [desk], outputs, **each)
        on([opened.then], lambda: gr.Tabs(selected=TAB_ID), outputs=[tabs])

    return open_on


def _list(entries: list[Entry], opened: Entry | None) -> str:
    recent = [entry.name for entry in entries if not entry.job][:MAX_LISTED]
    listed = [entry for entry in entries if entry.job or entry.name in recent or entry is opened]
    return render("recording_list.html", entries=listed, opened=opened, total=len(entries))


def _toolbar(shelf: Shelf, entry: Entry | None, error: str | None) -> str:
    files = offered_files(shelf.folder / entry.name) if entry else []
    return render(
        "recording.html",
        entry=entry,
        error=error,
        lasting=shelf.lasting,
        downloads={file.name: OFFERED[file.name] for file in files} | {ARCHIVE: "All, as a zip"},
        smoothers=SMOOTHERS,
        delays=DELAYS_S,
    )
