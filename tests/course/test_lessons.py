"""The notebooks: they run offline, their stored outputs are fresh, and their prose is true."""

import ast
import builtins
import inspect
import random
import re
import symtable
import textwrap
from importlib import metadata
from itertools import pairwise
from pathlib import Path

import pytest
from hub import BERT, GPT2, MULTILINGUAL_BERT, ROBERTA, SMOLLM2, hub_file
from lessons import FOLDER, LESSONS, WIDGET, read, run
from oracles import CASES, original_module

import clipbpe_explained as bpe
from clipbpe_explained import course
from clipbpe_explained.course import showing
from clipbpe_explained.course.checking import Coding
from clipbpe_explained.course.exercises import EXERCISES
from clipbpe_explained.course.original import theirs

NUMBERED = [path for path in LESSONS if path.name[0].isdigit()]
COMMENT = re.compile(r"<!--(.*?)-->", re.DOTALL)
WALKTHROUGH = FOLDER / "13_the_original.ipynb"
DOCS = FOLDER.parent / "docs"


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
    for model in (BERT, GPT2, MULTILINGUAL_BERT, ROBERTA, SMOLLM2, "google-t5/t5-small"):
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


def source_with_every_note(function, notes=None):
    """`source` leaves out a note whose line is gone. Today's lessons must have no such note."""
    shown = showing.source(function, notes)
    assert sorted(shown.notes.values()) == sorted((notes or {}).values())
    return shown


def work_through(path, monkeypatch, *, hub):
    """Run a lesson with its solutions, and the asserts in its prose. Return the verdicts."""
    verdicts, check = [], course.check
    monkeypatch.setattr(course, "check", lambda *answer: verdicts.append(check(*answer).status))
    monkeypatch.setattr(course, "source", source_with_every_note)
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
    r"|UTF-8|Latin-1|GPT-2|Llama 3|\(\d{4}\)|`[^`]*`",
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
    assert "source(" in code or path.name[:2] in ("00", "13", "14")  # those write their code out
    assert any(name in code for name in ("clipbpe_explained.widgets", "bpe.explore"))
    assert all((FOLDER / name).exists() for name in re.findall(r"\]\((\w+\.ipynb)\)", prose))
    assert WIDGET not in path.read_text(encoding="utf-8")
    assert "widgets" not in read(path).metadata


ROUTES = ["00 01 03 04 05 07 08 09 co", "02 03", "06 07", "12 13 co", "10 11 14 15 co"]
"""The start of each file's name. The last of a route is the contents, or the core route again."""


@for_each(NUMBERED)
def test_a_lesson_ends_with_one_next_on_its_route(path):
    following = dict(step for route in ROUTES for step in pairwise(route.split()))
    prose = "\n".join(sources(path, "markdown"))
    last = prose.split("\n")[-1]
    assert prose.count("Next:") == 1 and last.startswith("Next:")
    (target,) = re.findall(r"\]\((\w+\.ipynb)\)", last)
    assert target[:2] == following[path.name[:2]]


def names_from_above(code):
    """The variables that a cell uses and does not make."""
    table = symtable.symtable(code, "cell", "exec")
    made = {name.get_name() for name in table.get_symbols() if name.is_local()}
    tables, used = [table], set()
    for table in tables:
        tables += table.get_children()
        used |= {name.get_name() for name in table.get_symbols() if name.is_global()}
    return used - made - set(vars(builtins))


@for_each(NUMBERED)
def test_a_cell_that_asks_to_be_run_works_first_or_says_what_to_run(path):
    title, setup, *cells = read(path).cells
    assert "first choose Run ▸ Run All Cells" in title.source and "setup" in setup.metadata.tags
    asking = [
        cell.source
        for cell in cells
        if cell.cell_type == "code" and re.search(r"check\(|Run this cell", str(cell))
    ]
    assert len(asking) >= 3
    for code in asking:
        assert not names_from_above(code) or "# Run the cells above first.\n" in code, code
        assert not ("check(" in code and names_from_above(code)), code


@for_each(NUMBERED)
def test_no_cell_calls_a_learners_function_unguarded(path):
    theirs = set()
    for code in sources(path, "code"):
        defined = set(re.findall(r"^def (\w+)", code, re.MULTILINE))
        theirs = theirs | defined if "check(" in code else theirs - defined
        unguarded = re.sub(r"^def \w+|try_out\(.*", "", code, flags=re.MULTILINE)
        assert not theirs & set(re.findall(r"(?<!\.)\b(\w+)\(", unguarded)), code


def test_the_package_that_lesson_13_names_is_the_one_that_holds_the_original():
    (package,) = re.findall(r"pip install --no-deps ([\w-]+)", WALKTHROUGH.read_text("utf-8"))
    assert "clip/simple_tokenizer.py" in map(str, metadata.files(package))


def test_every_exercise_is_in_a_lesson_with_its_solutions_parameters():
    code = "\n".join(cell for path in LESSONS for cell in sources(path, "code"))
    assert set(re.findall(r'check\("(\w+)"', code)) == set(EXERCISES)
    for node in ast.parse(code).body:
        if isinstance(EXERCISES.get(getattr(node, "name", "")), Coding):
            wanted = inspect.signature(EXERCISES[node.name].solution).parameters
            assert [argument.arg for argument in node.args.args] == list(wanted)


@for_each(NUMBERED)
def test_each_prediction_has_its_answer_and_its_explanation_folded(path):
    cells = [cell.source for cell in read(path).cells]
    for at, cell in enumerate(cells):
        if "**Predict.**" in cell:
            assert re.search(r"^reveal\(", cells[at + 1], re.MULTILINE), cell
            assert cells[at + 2].startswith("<details>") and "</details>" in cells[at + 2], cell


def table_rows(markdown):
    lines = [line for line in markdown.split("\n") if line.startswith("| ")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def test_the_teachers_page_gives_each_lessons_own_route_and_time():
    rows = table_rows((DOCS / "teaching.md").read_text(encoding="utf-8"))
    for path in NUMBERED:
        (row,) = [row for row in rows if path.name in "".join(row)]
        route = "Core route" if path.name in row[0] else f"Optional track: {row[0]}"
        assert f"*{route}. About {row[-1]} minutes".lower() in sources(path, "markdown")[0].lower()


def test_the_first_lessons_terms_are_the_glossarys():
    glossary = [row[:4] for row in table_rows((DOCS / "glossary.md").read_text(encoding="utf-8"))]
    (terms,) = [cell for cell in sources(NUMBERED[0], "markdown") if "| Term |" in cell]
    assert [row for row in table_rows(terms) if row not in glossary] == []


def test_the_table_of_names_leads_to_lessons_that_use_them():
    (table,) = [cell for cell in sources(WALKTHROUGH, "markdown") if "| Name |" in cell]
    listed = set()
    for names, _, links in table_rows(table)[1:]:
        lesson = FOLDER / re.search(r"\((\w+\.ipynb)\)", links)[1]
        text = "\n".join(cell.source for cell in read(lesson).cells if cell.source != table)
        for name in re.findall(r"`(\w+)`", names):
            assert re.search(rf"\b{name}\b", text), (name, lesson.name)
            listed.add(name)
    original = original_module().SimpleTokenizer
    assert {*vars(original()), *(name for name in vars(original) if name[0] != "_")} <= listed


@pytest.fixture(scope="module")
def walkthrough():
    """What lesson 13 defines, for a learner who has done none of its exercises."""
    scope = {}
    for code in sources(WALKTHROUGH, "code"):
        exec(code, scope)
    return scope


def test_the_walkthroughs_tables_are_the_originals(walkthrough):
    original = original_module().SimpleTokenizer()
    for name in ("byte_encoder", "byte_decoder", "encoder", "decoder", "bpe_ranks"):
        assert list(walkthrough[name].items()) == list(getattr(original, name).items()), name
    assert original.cache.items() <= walkthrough["cache"].items()
    ours, its = walkthrough["default_bpe"](), original_module().default_bpe()
    assert Path(ours).read_bytes() == Path(its).read_bytes()


def test_the_walkthroughs_functions_are_the_originals(walkthrough):
    module, chance = original_module(), random.Random(13)
    original = module.SimpleTokenizer()
    parts = [*"aaannl ' \n\t\x1c\xa0É7²猫の🐱ſ<!", "&amp;", "amp;", "'RE", "Ã©", "<|endoftext|>"]
    parts += ["'s", "'t", "'ve", "'m", "'ll", "'d", "<|startoftext|>", "</w>"]
    texts = [case["text"] for case in CASES] + bpe.practice_corpus()
    texts += ["".join(chance.choices(parts, k=chance.randrange(20))) for _ in range(1500)]
    for text in texts:
        for name in ("basic_clean", "whitespace_clean"):
            assert walkthrough[name](text) == getattr(module, name)(text), (name, text)
        assert walkthrough["pat"].findall(text) == original.pat.findall(text), text
        assert walkthrough["encode"](text) == original.encode(text), text
        word = tuple(text) or ("a",)
        assert walkthrough["get_pairs"](word) == module.get_pairs(word), text
        ids = original.encode(text)[1:] + chance.choices(range(len(original.decoder)), k=2)
        assert walkthrough["decode"](ids) == original.decode(ids), ids
    for word in list(original.cache):
        assert walkthrough["bpe"](word) == original.bpe(word), word


def test_theirs_shows_the_installed_original(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = original_module()
    function, method = theirs("default_bpe", "bpe").results
    assert function.code == inspect.getsource(module.default_bpe).rstrip()
    assert method.code == textwrap.dedent(inspect.getsource(module.SimpleTokenizer.bpe)).rstrip()


def test_theirs_reads_a_copy_beside_the_notebook_or_shows_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("clipbpe_explained.course.original.find_spec", lambda name: None)
    assert theirs("bpe") is None

    copy = tmp_path / "simple_tokenizer.py"
    copy.write_bytes("\ufeff# ¡\r\ndef bpe(token):\r\n    pass\r\n".encode())
    assert theirs("bpe").results[0].code == "def bpe(token):\n    pass"
    with pytest.raises(bpe.Error, match="no function called encode"):
        theirs("encode")
    copy.write_text("<!DOCTYPE html>")
    with pytest.raises(bpe.Error, match="not its web page"):
        theirs("bpe")


def test_the_originals_code_is_not_stored():
    cells = [cell for cell in read(WALKTHROUGH).cells if cell.cell_type == "code"]
    showing = [cell for cell in cells if "theirs(" in cell.source]
    assert showing and all(cell.outputs == [] for cell in showing)
