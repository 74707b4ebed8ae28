"""Sphinx's settings. Its sources are what build.py has written."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = "mfmafrag"
extensions = ["myst_parser", "breathe", "sphinx_copybutton", "search_index"]
templates_path = ["templates"]
highlight_language = "text"

myst_enable_extensions = ["attrs_block"]
myst_heading_anchors = 4

breathe_projects = {project: str(Path(__file__).parents[2] / "build/docs-work/entries")}
breathe_default_project = project
breathe_show_include = False
cpp_id_attributes = ["__host__", "__device__"]

html_title = project
html_theme = "furo"
html_favicon = "static/logo.svg"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = False
html_use_index = False
html_show_copyright = False
html_show_search_summary = False  # It fetches pages, which a browser refuses from file://.
html_sidebars = {
    "**": [
        "sidebar/brand.html",
        "explorer-link.html",
        "sidebar/search.html",
        "sidebar/scroll-start.html",
        "sidebar/navigation.html",
        "sidebar/scroll-end.html",
    ]
}
pygments_style = "xcode"
pygments_dark_style = "github-dark"

# Light and dark, as in the explorer's style.css.
COLOURS = {
    "background-primary": ("#ffffff", "#101317"),
    "background-secondary": ("#f5f6f8", "#191d23"),
    "background-hover": ("#eceef1", "#232830"),
    "background-border": ("#d9dde3", "#303640"),
    "foreground-primary": ("#1a1e24", "#e6e9ee"),
    "foreground-secondary": ("#49515c", "#b6bec9"),
    "foreground-muted": ("#5b6470", "#9aa4b1"),
    "highlight-on-target": ("#e4efff", "#1b2c45"),
    "brand-primary": ("#0b62d6", "#78b3ff"),
    "brand-content": ("#0b62d6", "#78b3ff"),
    "brand-visited": ("#0b62d6", "#78b3ff"),
}
html_theme_options = {
    "light_css_variables": {f"color-{name}": light for name, (light, _) in COLOURS.items()},
    "dark_css_variables": {f"color-{name}": dark for name, (_, dark) in COLOURS.items()},
    "top_of_page_buttons": [],
}
