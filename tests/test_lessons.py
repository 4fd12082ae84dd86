"""The notebooks: they run offline, their stored outputs are fresh, and their prose is true."""

import ast
import inspect
import re

import pytest
from hub import BERT, GPT2, MULTILINGUAL_BERT, ROBERTA, hub_file
from lessons import FOLDER, LESSONS, WIDGET, read, run

import clipbpe_explained as bpe
from clipbpe_explained import course
from clipbpe_explained.course.checking import Coding
from clipbpe_explained.course.exercises import EXERCISES

NUMBERED = [path for path in LESSONS if path.name[0].isdigit()]
COMMENT = re.compile(r"<!--(.*?)-->", re.DOTALL)


def for_each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def needs_hub(cell):
    return "hub" in cell.metadata.get("tags", [])


def sources(path, kind):
    return [cell.source for cell in read(path).cells if cell.cell_type == kind]


def stale_cells(path, fresh, among):
    pairs = zip(read(path).cells, fresh.cells, strict=True)
    return [stored.source for stored, cell in pairs if among(stored) and stored != cell]


@for_each(LESSONS)
def test_runs_offline_with_fresh_outputs(path, tmp_path):
    fresh = run(read(path), HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert stale_cells(path, fresh, lambda cell: not needs_hub(cell)) == [], "run `make lessons`"
    hub_outputs = [str(cell.outputs) for cell in fresh.cells if needs_hub(cell)]
    assert all("Skipped" in outputs for outputs in hub_outputs)


HUB_LESSONS = [path for path in LESSONS if any(map(needs_hub, read(path).cells))]


@for_each(HUB_LESSONS)
def test_hub_cells_are_fresh_and_true(path, monkeypatch):
    for model in (BERT, GPT2, MULTILINGUAL_BERT, ROBERTA):
        hub_file(model)
    assert stale_cells(path, run(read(path)), needs_hub) == [], "run `make lessons`"
    assert set(work_through(path, monkeypatch, hub=True)) == {"right"}


def with_solutions(code):
    """A cell as a learner leaves it who copies each folded solution into it."""

    def function(match):
        return inspect.getsource(EXERCISES[match[1]].solution)

    def value(match):
        return f'check("{match[1]}", {EXERCISES[match[1]].solution!r})'

    code = re.sub(r"def (\w+)\(.*\):\n.*\n +\.\.\.", function, code)
    return re.sub(r'check\("(\w+)", \.\.\.\)', value, code)


def work_through(path, monkeypatch, *, hub):
    """Run a lesson with its solutions, and the asserts in its prose. Return the verdicts."""
    verdicts, check = [], course.check
    monkeypatch.setattr(course, "check", lambda *answer: verdicts.append(check(*answer).status))
    helpers = {
        "bpe": bpe,
        "CLIP": bpe.ClipTokenizer(),
        "n": lambda text: len(bpe.trace(text).ids),
        "split": lambda text: " · ".join(
            t.piece.removesuffix("</w>") for t in bpe.trace(text).tokens
        ),
    }
    scope = {"display": repr}
    for cell in read(path).cells:
        if cell.cell_type == "code" and (hub or not needs_hub(cell)):
            exec(with_solutions(cell.source), scope)
        for claim in "".join(COMMENT.findall(cell.source)).split("\n"):
            if hub or not claim.endswith("# hub"):
                exec(compile(claim, f"<{claim}>", "exec"), scope | helpers)
    return verdicts


@for_each(NUMBERED)
def test_prose_is_true_and_pasted_solutions_pass(path, monkeypatch):
    verdicts = work_through(path, monkeypatch, hub=False)
    assert len(verdicts) >= 2 and set(verdicts) == {"right"}


NOT_A_FIGURE = re.compile(
    r"\[[^]]*\]\([^)]*\)|[Ll]essons? \d+(?: and \d+)?|^#* ?\d+\.|About \d+ minutes"
    r"|UTF-8|Latin-1|GPT-2|`[^`]*`",
    re.MULTILINE,
)


@for_each(LESSONS)
def test_every_figure_and_split_in_the_prose_is_asserted(path):
    markdown = "\n".join(sources(path, "markdown"))
    claims, prose = "".join(COMMENT.findall(markdown)), COMMENT.sub("", markdown)
    figures = re.findall(r"\b\d[\d,]*\b", NOT_A_FIGURE.sub("", prose))
    asserted = re.findall(r"\b\d+\b", claims.replace("_", ""))
    assert {figure.replace(",", "") for figure in figures} <= set(asserted)
    assert [
        split for split in re.findall(r"`([^`\n]* · [^`\n]*)`", prose) if split not in claims
    ] == []


@for_each(NUMBERED)
def test_a_lesson_has_its_parts(path):
    prose, code = ("\n".join(sources(path, kind)) for kind in ("markdown", "code"))
    assert all(part in prose for part in ("**Predict.**", "## Recap", "minutes"))
    assert "source(" in code
    assert any(name in code for name in ("clipbpe_explained.widgets", "bpe.explore"))
    onward = re.findall(r"\]\((\w+\.ipynb)\)", prose)
    assert onward[-1] == LESSONS[LESSONS.index(path) + 1].name
    assert all((FOLDER / name).exists() for name in onward)
    assert WIDGET not in path.read_text(encoding="utf-8")
    assert "widgets" not in read(path).metadata


def test_every_exercise_is_in_a_lesson_with_its_solutions_parameters():
    code = "\n".join(cell for path in LESSONS for cell in sources(path, "code"))
    assert set(re.findall(r'check\("(\w+)"', code)) == set(EXERCISES)
    for node in ast.parse(code).body:
        if isinstance(EXERCISES.get(getattr(node, "name", "")), Coding):
            wanted = inspect.signature(EXERCISES[node.name].solution).parameters
            assert [argument.arg for argument in node.args.args] == list(wanted)
