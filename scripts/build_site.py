"""Build the course as readable pages that need no kernel and no network: `make site`."""

import re
import sys
from concurrent.futures import ProcessPoolExecutor
from html import escape
from pathlib import Path
from string import Template

import nbformat
from build_reference import reference
from lessons import LESSONS, read, run
from markdown_it import MarkdownIt
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

WEB = Path(__file__).with_name("web")
COURSE = "CLIP's tokenizer, explained"
PLAYGROUND = "playground"
LIVE = "live"
"""The folder in which `make lite` puts JupyterLite, beside these pages."""

MARKDOWN = MarkdownIt("commonmark").enable("table")
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
ONLY_WHEN_LIVE = re.compile(r'<span class="live">.*?</span>', re.DOTALL)


class BuildError(Exception):
    """Something that the person who builds the site must put right."""


def web_file(name):
    return (WEB / name).read_text(encoding="utf-8")


def title_of(path):
    cells = read(path).cells
    heading = re.match(r"# (.+)", cells[0].source) if cells else None
    return heading[1] if heading else path.stem


def summary_of(path):
    """The line in italics under a lesson's title, which says its track and its length."""
    cells = read(path).cells
    line = re.search(r"^\*([^*].*)\*$", cells[0].source, re.MULTILINE) if cells else None
    return MARKDOWN.renderInline(ONLY_WHEN_LIVE.sub("", line[1])) if line else ""


def live_address(name):
    return f"{LIVE}/notebooks/index.html?path={name}.ipynb"


def run_for_reading(path):
    """The lesson with fresh outputs, in the forms that `still_outputs.py` gives them."""
    notebook = read(path)
    setup = Path(__file__).with_name("still_outputs.py").read_text(encoding="utf-8")
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"exec({setup!r}, {{}})"))
    for cell in notebook.cells:
        cell.pop("execution_count", None)
    try:
        del run(notebook).cells[0]
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        started = [at for at, cell in enumerate(notebook.cells) if "execution_count" in cell]
        number = max(started, default=0)
        if isinstance(error, CellExecutionError):
            error = f"{error.ename}: {error.evalue}\n{notebook.cells[number].source}"
        raise BuildError(f"{path.name}, cell {number}: {error}") from None
    return notebook


def prose(markdown):
    html = MARKDOWN.render(ONLY_WHEN_LIVE.sub("", COMMENT.sub("", markdown)))
    html = re.sub(r'href="([\w-]+)\.ipynb', r'href="\1.html', html)
    return html.replace("<table>", '<div class="wide"><table>').replace(
        "</table>", "</table></div>"
    )


def output_html(output):
    data = output.get("data", {})
    if "text/html" in data:
        return data["text/html"]
    if "image/svg+xml" in data:
        return data["image/svg+xml"]
    if "text/markdown" in data:
        return prose(data["text/markdown"])
    return f"<pre>{escape(output.get('text') or data.get('text/plain', ''))}</pre>"


def listing(code):
    return highlight(code, PythonLexer(), HtmlFormatter())


def code_cell(cell, how_to_run):
    parts = []
    if not cell.metadata.get("jupyter", {}).get("source_hidden"):
        parts.append(listing(cell.source))
    else:  # its opening comment says to run it, or to unfold it
        code = listing(re.sub(r"\A(?:#.*\n)+", "", cell.source))
        parts.append(f'<details class="folded"><summary>Folded code</summary>{code}</details>')
    for output in cell.outputs:
        parts.append(f'<div class="output">{output_html(output)}</div>')
        if purpose := output.get("metadata", {}).get("run_to"):
            parts.append(f'<p class="note">To {purpose}, {how_to_run}.</p>')
    return "\n".join(parts)


def page(title, body, links=""):
    style = [web_file("site.css")]
    for scheme, name in (("light", "default"), ("dark", "github-dark")):
        colours = HtmlFormatter(style=name).get_token_style_defs(".highlight")
        style += [f"@media (prefers-color-scheme: {scheme}) {{", *colours, "}"]
    return Template(web_file("page.html")).substitute(
        title=escape(title),
        style="\n".join(style),
        links=links,
        body=body,
        script=web_file("site.js"),
    )


def lesson_page(path, live):
    what = "the playground" if path.stem == PLAYGROUND else "this lesson"
    links = f'<a href="index.html">{COURSE}</a>'
    if live:
        how_to_run = f'<a href="{live_address(path.stem)}">run {what}</a>'
        links += f'<a class="button" href="{live_address(path.stem)}">Run {what}</a>'
    else:
        how_to_run = f'<a href="index.html#run">run {what} in Jupyter</a>'
    parts = []
    for cell in run_for_reading(path).cells:
        if cell.cell_type == "markdown":
            parts.append(prose(cell.source))
        elif cell.cell_type == "code":
            parts.append(code_cell(cell, how_to_run))
    return page(title_of(path), "\n".join(parts), links)


def front_page(lessons, live):
    rows = []
    for path in lessons:
        title = escape(title_of(path))
        row = f'<div><a href="{path.stem}.html">{title}</a><small>{summary_of(path)}</small></div>'
        if live:
            row += f'<a href="{live_address(path.stem)}" aria-label="Run {title}">Run</a>'
        rows.append(f"<li>{row}</li>")
    start = Template(web_file("start_live.html" if live else "start_still.html"))
    body = Template(web_file("front.html")).substitute(
        course=COURSE,
        start=start.substitute(playground=live_address(PLAYGROUND)),
        lessons="\n".join(rows),
    )
    return page(COURSE, body)


def reference_page():
    return page("API reference", reference(), f'<a href="index.html">{COURSE}</a>')


def build(folder, lessons=LESSONS, *, live=False):
    """Write the front page, each lesson and the reference. If any lesson fails, write nothing."""
    with ProcessPoolExecutor(max_workers=2) as pool:
        jobs = {path.stem: pool.submit(lesson_page, path, live) for path in lessons}
    pages, failures = {"index": front_page(lessons, live)}, []
    for name, job in jobs.items():
        try:
            pages[name] = job.result()
        except BuildError as error:
            failures.append(str(error))
    if failures:
        raise BuildError("\n\n".join(failures))
    pages["reference"] = reference_page()
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in pages.items():
        (folder / f"{name}.html").write_text(text, encoding="utf-8")


def main(builder):
    folder = Path(sys.argv[1])
    try:
        builder(folder)
    except BuildError as error:
        sys.exit(f"The site was not built.\n\n{error}")
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    print(f"Built {folder} ({size / 1e6:.1f} MB).")


if __name__ == "__main__":
    main(build)
