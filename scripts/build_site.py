"""Build the course as static HTML that needs no kernel and no network: `make site`."""

import html
import re
import sys
from pathlib import Path

import nbformat
from lessons import LESSONS, read, run
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

# Runs before each lesson, so that a widget is shown as its kernel-free page.
EXPORT_WIDGETS = """
import html as _html
from clipbpe_explained.widgets.panel import Panel as _Panel

def _as_page(panel):
    if not hasattr(panel, "to_html"):
        return panel._repr_mimebundle_()
    page = _html.escape(panel.to_html())
    frame = f'<iframe title="{type(panel).__name__}" srcdoc="{page}"></iframe>'
    return {"text/html": frame}

get_ipython().display_formatter.mimebundle_formatter.for_type(_Panel, _as_page)
"""
STYLE = Path(__file__).with_name("site.css").read_text(encoding="utf-8")
PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><style>{style}</style></head>
<body><nav><a href="index.html">CLIP's tokenizer, explained</a></nav>
<main>{body}</main></body></html>
"""


def title_of(notebook):
    return notebook.cells[0].source.split("\n")[0].removeprefix("# ")


def page(title, body):
    light, dark = (
        HtmlFormatter(style=name, nobackground=True).get_token_style_defs(".highlight")
        for name in ("default", "github-dark")
    )
    style = [STYLE, "@media (prefers-color-scheme: light) {", *light, "}"]
    style += ["@media (prefers-color-scheme: dark) {", *dark, "}"]
    return PAGE.format(title=html.escape(title), style="\n".join(style), body=body)


def lesson_page(path):
    notebook = read(path)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(EXPORT_WIDGETS))
    del run(notebook).cells[0]
    for cell in notebook.cells:
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.transient = {"remove_source": True}
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )
    body, _ = exporter.from_notebook_node(notebook)
    return page(title_of(notebook), re.sub(r'href="(\w+)\.ipynb"', r'href="\1.html"', body))


def build(folder, lessons=LESSONS):
    folder.mkdir(parents=True, exist_ok=True)
    links = ""
    for path in lessons:
        (folder / f"{path.stem}.html").write_text(lesson_page(path), encoding="utf-8")
        links += f'<p><a href="{path.stem}.html">{html.escape(title_of(read(path)))}</a></p>'
    about = "<p>The steppers work here. To type your own text and do the exercises, run"
    about += " <code>clipbpe lab</code>.</p>"
    index = page("The course", f"<h1>The course</h1>{about}{links}")
    (folder / "index.html").write_text(index, encoding="utf-8")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
