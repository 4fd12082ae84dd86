"""The assignments: their tests fail every wrong answer, and nbgrader marks them as documented."""

import ast
import builtins
import csv
import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import nbformat
import pytest
import tokenizers as hf
from mutants import equivalent_mutants, mutants, passes_quickly

import clipbpe_explained as bpe
from clipbpe_explained.course import homework

ROOT = Path(__file__).parents[2]
ASSIGNMENTS = ["implement_bpe", "diagnose_splits"]


@cache
def code_cells(assignment):
    notebook = nbformat.read(ROOT / "homework/source" / assignment / f"{assignment}.ipynb", 4)
    return {cell.id: cell.source for cell in notebook.cells if cell.cell_type == "code"}


def questions(assignment):
    cells = code_cells(assignment)
    return [name for name in cells if f"{name}_test" in cells]


def solved(assignment):
    """The variables of a student who has copied the solutions."""
    scope = {}
    for cell in ["setup", *questions(assignment)]:
        exec(re.sub("^%load_ext.*", "", code_cells(assignment)[cell]), scope)
    return scope


def run_test_cell(cell, scope):
    magic, _, tests = cell.partition("\n")
    homework.run_tests(magic.removeprefix("%%tests "), tests, scope)


def in_a_students_own_style(assignment):
    """Right answers, by their cells' ids, that take every name that any test uses for themselves.

    Each answer needs all those names to keep its values. It keeps the built-in functions that it
    calls in a scope of its own, as the names of those are taken too.
    """
    cells, answers = code_cells(assignment), questions(assignment)
    names = {"join", "bpe", "shorter", "homework"}
    for answer in answers:
        for node in ast.walk(ast.parse(cells[f"{answer}_test"].partition("\n")[2])):
            names.add(getattr(node, "id", "bpe"))
    names -= {*answers, "_"}  # IPython sets _
    assert names & set(vars(builtins)) and len(names) > 15
    solutions = "\n".join(cells[cell] for cell in ["setup", *answers]).partition("\n")[2]
    first = f"mine = {{}}\nexec({solutions!r}, mine)\n{' = '.join(sorted(names))} = 'mine'\n"
    intact = f"    assert {' == '.join(sorted(names))} == 'mine'\n"
    styled = {a: f"def {a}(*given):\n{intact}    return mine[{a!r}](*given)" for a in answers}
    styled[answers[0]] = re.sub(r"### \w+ SOLUTION", "", first) + styled[answers[0]]
    return styled


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_test_reads_and_changes_no_name_but_its_answer(assignment, monkeypatch):
    answers = solved(assignment)
    monkeypatch.setattr(homework, "expect", lambda *test: None)
    for name in questions(assignment):
        scope = {name: answers[name]}
        run_test_cell(code_cells(assignment)[f"{name}_test"], scope)
        assert scope == {name: answers[name]}
        with pytest.raises(AssertionError, match=f"There is no {name}"):
            run_test_cell(code_cells(assignment)[f"{name}_test"], {})


def test_a_teachers_copy_of_the_first_assignments_still_runs():
    """Its tests are plain cells, which share the student's variables."""
    scope = solved("implement_bpe")
    exec("from clipbpe_explained.course import homework", scope)
    exec(code_cells("implement_bpe")["decode_test"].partition("\n")[2], scope)
    with pytest.raises(AssertionError, match="you gave: 'lower low'"):
        exec("homework.expect(decode, ([10, 8, 10, 1], VOCAB), 'low')", scope)


@pytest.mark.parametrize(
    ("assignment", "name"), [(a, name) for a in ASSIGNMENTS for name in questions(a)]
)
def test_every_mutant_of_a_solution_loses_the_points(assignment, name, monkeypatch):
    cells, scope, tests = code_cells(assignment), solved(assignment), []
    monkeypatch.setattr(homework, "expect", lambda function, *test: tests.append(test))
    run_test_cell(cells[f"{name}_test"], scope)
    del tests[150:]  # what fails on these first tests fails on all of them

    assert passes_quickly(scope[name], tests)
    survivors = []
    for line, code in mutants(cells[name]):
        exec(code, scope)
        if passes_quickly(scope[name], tests):
            survivors.append(line)
    assert sorted(survivors) == equivalent_mutants(name)


def test_the_seed_decides_the_tables(monkeypatch):
    usual = list(homework.unseen_tables()), list(homework.unseen_corpora())
    assert usual == (list(homework.unseen_tables()), list(homework.unseen_corpora()))
    monkeypatch.setenv("HOMEWORK_SEED", "spring")
    assert list(homework.unseen_tables()) != usual[0]
    assert list(homework.unseen_corpora()) != usual[1]


def test_a_tokenizer_library_earns_nothing_but_printing_is_fine():
    ours = bpe.from_rules(["a b"])
    theirs = hf.Tokenizer(hf.models.BPE({"a": 0, "b": 1, "ab": 2}, [("a", "b")]))

    def lazily(word):
        yield from ours.split_word(word)

    for answer in (ours.split_word, lazily, lambda word: theirs.encode(word).tokens):
        with pytest.raises(AssertionError, match="must be your own code"):
            homework.expect(answer, ("ab",), ["ab"])
    homework.expect(lambda word: print(word) or re.findall("..", word), ("ab",), ["ab"])


# The wrong submission: for each question, what is done to its solution.
MISTAKES = {
    "merge_steps": ("fitting[0]", "fitting[-1] if len(word) > 6 else fitting[0]"),
    "decode": ("    return", "    while text:\n        print(text)\n    return"),
    "train": (
        "    corpus = [([",
        "    marked = {word + '_': times for word, times in word_counts.items()}\n"
        "    return bpe.train(marked, merges, 'first_seen', like='plain', min_count=1).merges\n"
        "    corpus = [([",
    ),
    "cutoff_needed": ("    for", "    return bpe.whole_at(word, bpe.from_rules(table))\n    for"),
    "diagnose": ("helpful_bans(word, rules)", "rules"),
}
MARKS = {
    ("right", "implement_bpe"): 20,  # in a style that takes every name that the tests use
    ("right", "diagnose_splits"): 20,
    ("wrong", "implement_bpe"): 3,  # apply_rule alone, as encode calls merge_steps
    ("wrong", "diagnose_splits"): 4 + 4,  # the test of boundaries is deleted, and its marks lost
    ("blank", "implement_bpe"): 0,
    ("blank", "diagnose_splits"): 0,
}


def hand_in(course, student, assignment):
    notebook = nbformat.read(course / "release" / assignment / f"{assignment}.ipynb", 4)
    for cell in list(notebook.cells):
        if student == "right":
            cell.source = in_a_students_own_style(assignment).get(cell.id, cell.source)
        elif student == "wrong" and cell.id in questions(assignment):
            cell.source = code_cells(assignment)[cell.id]
            if cell.id in MISTAKES:
                cell.source = cell.source.replace(*MISTAKES[cell.id], 1)
        elif student == "wrong" and cell.id == "boundaries_test":
            notebook.cells.remove(cell)
        elif student == "wrong" and cell.id == "diagnose_test":
            cell.source = "pass"  # nbgrader puts the tests back
    folder = course / "submitted" / student / assignment
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / f"{assignment}.ipynb")


def test_nbgrader_releases_and_marks_with_the_commands_in_the_manual(tmp_path):
    nbgrader = os.environ.get("NBGRADER") or shutil.which("nbgrader")
    if not nbgrader:
        pytest.skip("needs nbgrader: set NBGRADER to its command, in a venv of its own")
    course = tmp_path / "course"
    shutil.copytree(ROOT / "homework/source", course / "source")
    shutil.copy(ROOT / "homework/nbgrader_config.py", course)
    kernel = {"argv": [sys.executable, "-m", "ipykernel", "-f", "{connection_file}"]}
    (tmp_path / "kernels/python3").mkdir(parents=True)
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(kernel))
    environment = os.environ | {
        "PATH": str(Path(nbgrader).parent) + os.pathsep + os.environ["PATH"],
        "JUPYTER_PATH": str(tmp_path),
        "JUPYTER_CONFIG_DIR": str(tmp_path),
        "IPYTHONDIR": str(tmp_path),
    }
    manual = (ROOT / "docs/homework.md").read_text("utf-8")
    _install, release, mark = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)

    def run(commands):
        script = commands.replace("implement_bpe", '"*"')  # both assignments at once
        done = subprocess.run(
            ["sh", "-ec", script], cwd=course, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    run(release)
    for assignment in ASSIGNMENTS:
        released = (course / "release" / assignment / f"{assignment}.ipynb").read_text("utf-8")
        assert released.count("# YOUR CODE HERE") == len(questions(assignment)) == 5
        assert "unseen_" not in released and "SOLUTION" not in released
    for student, assignment in MARKS:
        hand_in(course, student, assignment)
    run(mark)
    with (course / "grades.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {(row["student_id"], row["assignment"]): float(row["score"]) for row in rows} == MARKS
    feedback = (course / "feedback/wrong/implement_bpe/implement_bpe.html").read_text("utf-8")
    assert "must be your own code" in feedback and "loop for ever" in feedback
