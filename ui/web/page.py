"""The Gradio page: its look, and its tabs."""

from pathlib import Path
from typing import Final

import gradio as gr

from toolsight.ui.web.api import add_endpoints
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.library_parts import add_library_tabs
from toolsight.ui.web.rendering import render
from toolsight.ui.web.tabs import circles, distortions, live, models, picture
from toolsight.ui.web.tabs.parts import panel

STATIC: Final = Path(__file__).parent / "static"
HEAD: Final = '<link rel="icon" href="app/icon.svg">'


def build_page(context: AppContext) -> gr.Blocks:
    page = gr.Blocks(title="toolsight", analytics_enabled=False, fill_width=True)
    with page:
        header = render("header.html", login=bool(context.serving.users), run=context.run)
        panel(header, "shell.js")
        with gr.Tabs(elem_id="tabs", overflow_behavior="wrap"):
            live.add_tab(context)
            add_library_tabs(context)
            for module in (picture, circles, distortions, models):
                module.add_tab(context)
        add_endpoints(page, context)
    return page


def theme() -> gr.themes.Base:
    """The report's colours, and the system's own fonts."""
    fonts = ["system-ui", "Segoe UI", "Roboto", "Helvetica", "Arial", "sans-serif"]
    base = gr.themes.Base(
        primary_hue="sky",
        secondary_hue="sky",
        neutral_hue="slate",
        font=fonts,
        font_mono=["ui-monospace", "Consolas", "monospace"],
    )
    colours = {
        "body_background_fill": ("#f4f6f8", "#11151a"),
        "background_fill_primary": ("#ffffff", "#1a2028"),
        "background_fill_secondary": ("#f4f6f8", "#11151a"),
        "block_background_fill": ("#ffffff", "#1a2028"),
        "input_background_fill": ("#f4f6f8", "#11151a"),
        "body_text_color": ("#17202b", "#e7ebf0"),
        "body_text_color_subdued": ("#566271", "#9eabba"),
        "block_title_text_color": ("#17202b", "#e7ebf0"),
        "block_info_text_color": ("#566271", "#9eabba"),
        "border_color_primary": ("#dde2e8", "#303a46"),
        "slider_color": ("#0b6aa8", "#6bb8ee"),
        "checkbox_background_color_selected": ("#0b6aa8", "#2b86c5"),
        "checkbox_label_background_fill": ("#ffffff", "#1a2028"),
        "checkbox_label_background_fill_selected": ("#d9e9f5", "#1f3a50"),
        "checkbox_label_border_width": ("1px", "1px"),
        "checkbox_border_color": ("#8a96a5", "#6b7888"),
        "checkbox_border_width": ("1px", "1px"),
        "button_primary_background_fill": ("#0b6aa8", "#6bb8ee"),
        "button_primary_background_fill_hover": ("#09588c", "#93ccf3"),
        "button_primary_text_color": ("#ffffff", "#11151a"),
        "button_secondary_background_fill": ("#d9e9f5", "#1f3a50"),
        "button_secondary_background_fill_hover": ("#c5ddef", "#284a66"),
    }
    light = {name: pair[0] for name, pair in colours.items()}
    dark = {f"{name}_dark": pair[1] for name, pair in colours.items()}
    return base.set(
        **light,
        **dark,
        block_radius="10px",
        block_title_text_weight="600",
        button_large_text_size="*text_md",
    )
