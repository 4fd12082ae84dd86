"""The assignments: their tests fail every wrong answer, and nbgrader marks them as documented."""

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
from mutants import equivalent_mutants, mutants

import clipbpe_explained as bpe
from clipbpe_explained.course import homework
from clipbpe_explained.course.running import Budget, plain

ROOT = Path(__file__).parents[2]
ASSIGNMENTS = ["implement_bpe", "diagnose_splits"]


@cache
def code_cells(assignment):
    notebook = nbformat.read(ROOT / "homework/source" / assignment / f"{assignment}.ipynb", 4)
    return {cell.id: cell.source for cell in notebook.cells if cell.cell_type == "code"}


def questions(assignment):
    cells = code_cells(assignment)
    return [name for name in cells if f"{name}_test" in cells]


@pytest.mark.parametrize(
    ("assignment", "name"), [(a, name) for a in ASSIGNMENTS for name in questions(a)]
)
def test_every_mutant_of_a_solution_loses_the_points(assignment, name, monkeypatch):
    cells, scope, tests = code_cells(assignment), {}, []
    for cell in ["setup", *questions(assignment)]:
        exec(compile(cells[cell], "<frozen, so not traced>", "exec"), scope)
    monkeypatch.setattr(homework, "expect", lambda function, *test: tests.append(test))
    exec(cells[f"{name}_test"], scope)

    def passes():
        """What fails on these first tests fails on all of them."""
        for arguments, expected in tests[:150]:
            outcome = Budget(20_000).run(scope[name], arguments)
            if outcome.error or outcome.stopped or plain(outcome.value) != plain(expected):
                return False
        return True

    assert passes()
    survivors = []
    for line, code in mutants(cells[name]):
        exec(code, scope)
        if passes():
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
    ("right", "implement_bpe"): 20,
    ("right", "diagnose_splits"): 20,
    ("wrong", "implement_bpe"): 3,  # apply_rule alone, as encode calls merge_steps
    ("wrong", "diagnose_splits"): 2 + 4 + 4,
    ("blank", "implement_bpe"): 0,
    ("blank", "diagnose_splits"): 0,
}


def hand_in(course, student, assignment):
    notebook = nbformat.read(course / "release" / assignment / f"{assignment}.ipynb", 4)
    for cell in notebook.cells:
        if student != "blank" and cell.id in questions(assignment):
            cell.source = code_cells(assignment)[cell.id]
            if student == "wrong" and cell.id in MISTAKES:
                cell.source = cell.source.replace(*MISTAKES[cell.id], 1)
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
