"""The Recordings tab. static/library/recordings.js draws it, from what ui/web/library sends."""

import gradio as gr
from markupsafe import Markup

from toolsight.stream.common.files import VIDEO_SUFFIXES
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.rendering import render
from toolsight.ui.web.scratch import KEEP_HOURS
from toolsight.ui.web.tabs.parts import panel


def add_tab(context: AppContext) -> None:
    limit = context.serving.max_upload_bytes
    zone = render("drop_zone.html", videos=True, suffixes=sorted(VIDEO_SUFFIXES), limit=limit)
    lasting = bool(context.stores.library)
    page = render("recordings.html", drop_zone=Markup(zone), lasting=lasting, keep_hours=KEEP_HOURS)
    with gr.Tab("Recordings"):
        panel(page, "library/recordings.js")
