"""The Recordings tab: uploads, their progress, and the open one's video and report."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Final

import gradio as gr

from toolsight.stream.errors import ToolsightError, first_line
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import DEFAULT_DELAY_S, Method, Smoothing, parse_delay
from toolsight.stream.settings.view import View
from toolsight.ui.web import examples
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.downloads import ARCHIVE, OFFERED, offered_files
from toolsight.ui.web.rendering import render
from toolsight.ui.web.results_store import Entry, ResultsStore
from toolsight.ui.web.scratch import KEEP_HOURS
from toolsight.ui.web.tabs.parts import drop_zone, introduction, on, panel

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
class PageState:
    """One page's state. It is changed in place, so that a late refresh cannot undo a click."""

    opened: str = ""
    error: str | None = None
    shown: dict[str, str] = field(default_factory=dict)

    def if_changed(self, part: str, content: str) -> object:
        """Sending the same again would disturb a playing video or an open menu."""
        unchanged, self.shown[part] = self.shown.get(part) == content, content
        return gr.skip() if unchanged else content


def add_tab(context: AppContext, tabs: gr.Tabs) -> Opener:
    with gr.Tab("Recordings", id=TAB_ID) as tab:
        introduction(
            "Results are kept in the library, which all users share. You may close this page."
            if context.stores.library
            else f"Only this browser sees its results. They are deleted after {KEEP_HOURS} idle "
            "hours, or when the server stops, so download what you need."
        )
        with gr.Row():
            with gr.Column(scale=1, min_width=250):
                zone = drop_zone(context, videos=True)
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
        page_state, timer = gr.State(PageState()), gr.Timer(REFRESH_S, active=False)
    outputs = [listing, toolbar, report, timer]

    def refresh(page_state: PageState, request: gr.Request) -> tuple[object, ...]:
        store = context.store(request)
        entries = store.entries()
        by_name = {entry.name: entry for entry in entries}
        opened = by_name.get(page_state.opened) or next(iter(entries), None)
        page_state.opened = opened.name if opened else ""
        # Of the entries that are shown: a job that ended since then still needs a refresh.
        busy = any(entry.at_work for entry in entries)
        return (
            page_state.if_changed("list", _list(entries, opened)),
            page_state.if_changed("toolbar", _toolbar(store, opened, page_state.error)),
            page_state.if_changed("report", render("report_frame.html", entry=opened)),
            gr.Timer(active=busy),
        )

    def add(
        page_state: PageState,
        mirror: bool,
        health: bool,
        sound: bool,
        event: gr.EventData,
        request: gr.Request,
    ) -> tuple[object, ...]:
        settings = Analysis(view=View(mirror), keep_audio=sound, health=health)
        store, page_state.error = context.store(request), None
        try:
            name = store.add(context.upload(request, event.upload), settings)
            page_state.opened = name if event.first else page_state.opened
        except ToolsightError as error:
            page_state.error = str(error)
        return refresh(page_state, request)

    def add_example(page_state: PageState, request: gr.Request) -> Iterator[gr.Button]:
        yield gr.Button("Drawing the clip…", interactive=False)
        try:
            upload = examples.clip_as_upload(context.scratch, request.state.visitor)
            page_state.opened, page_state.error = (
                context.store(request).add(upload, Analysis()),
                None,
            )
        except (ToolsightError, OSError) as error:
            page_state.error = first_line(error)
        yield gr.Button(TRY_EXAMPLE, interactive=True)

    def act(page_state: PageState, event: gr.EventData, request: gr.Request) -> tuple[object, ...]:
        store, name, page_state.error = context.store(request), str(event.name), None
        try:
            if event.action == "open":
                page_state.opened = name
            elif event.action == "cancel":
                store.cancel(name)
            elif event.action == "remove":
                store.remove(name)
            elif event.action == "smooth":
                store.smooth_again(name, Smoothing(event.smoother, parse_delay(event.delay)))
        except ToolsightError as error:
            page_state.error = str(error)
        return refresh(page_state, request)

    in_turn = {"concurrency_id": TAB_ID, "concurrency_limit": 1}
    each = in_turn | {"trigger_mode": "multiple"}
    on([zone.submit], add, [page_state, mirror, health, sound], outputs, **each)
    on([listing.submit, toolbar.submit], act, [page_state], outputs, **each)
    added = on([example.click], add_example, [page_state], [example], trigger_mode="once")
    on([tab.select, timer.tick, added.then], refresh, [page_state], outputs, **in_turn)

    def open_on(trigger: Any) -> None:
        opened = on([trigger], act, [page_state], outputs, **each)
        on([opened.then], lambda: gr.Tabs(selected=TAB_ID), outputs=[tabs])

    return open_on


def _list(entries: list[Entry], opened: Entry | None) -> str:
    recent = [entry.name for entry in entries if not entry.job][:MAX_LISTED]
    listed = [entry for entry in entries if entry.job or entry.name in recent or entry is opened]
    return render("recording_list.html", entries=listed, opened=opened, total=len(entries))


def _toolbar(store: ResultsStore, entry: Entry | None, error: str | None) -> str:
    files = offered_files(store.folder / entry.name) if entry else []
    return render(
        "recording.html",
        entry=entry,
        error=error,
        lasting=store.lasting,
        downloads={file.name: OFFERED[file.name] for file in files} | {ARCHIVE: "All, as a zip"},
        smoothers=SMOOTHERS,
        delays=DELAYS_S,
    )
