"""The contents notebook, and `progress()`, which reads ticks from the saved lessons."""

import json
import re
import shutil

import nbformat
import pytest
from lessons import CONTENTS, LESSONS, read

import clipbpe_explained as bpe
from clipbpe_explained.course import check, progress
from clipbpe_explained.course.exercises import EXERCISES

# What version 0.1.0 saved for a right answer, and for one that was too slow to check.
OLD_TICK = "Verdict(status='right', message='Right on all 204 inputs.', details=(), hints=("
OLD_SLOW = "Verdict(status='right', message='Right on the...re not tried.', details=(), hints=("


@pytest.fixture
def folder(tmp_path):
    for path in [*LESSONS, CONTENTS]:
        shutil.copy(path, tmp_path)
    return tmp_path


def save(folder, number, **shown):
    """Save a lesson in which these exercises show these results."""
    (path,) = folder.glob(f"{number:02}_*.ipynb")
    notebook = read(path)
    for name, text in shown.items():
        (cell,) = [cell for cell in notebook.cells if f'check("{name}"' in cell.source]
        cell.outputs[0].data["text/plain"] = text
    nbformat.write(notebook, path)


def finish(folder, *numbers):
    tick = repr(check("tidy", EXERCISES["tidy"].solution))
    for lesson in progress(folder).lessons:
        if int(lesson.file[:2]) in numbers:
            save(folder, int(lesson.file[:2]), **dict.fromkeys(lesson.ticks, tick))


def test_a_new_copy_has_every_exercise_and_no_tick(folder):
    found = progress(folder)
    assert {name for lesson in found.lessons for name in lesson.left} == set(EXERCISES)
    assert "✓" not in repr(found) and "Go on with [0. Why subwords?](00_why" in repr(found)


def test_the_contents_give_each_lesson_under_its_own_route_and_no_saved_ticks(folder):
    _, cell, routes = read(CONTENTS).cells
    assert cell.source.endswith("progress()") and cell.outputs == []
    listed = [
        (part.split("\n")[0].removeprefix("Optional track: ").lower(), title, file)
        for part in routes.source.split("## ")
        for title, file in re.findall(r"- \[(.*)\]\((.*)\)", part)
    ]
    lessons = progress(folder).lessons
    assert listed == [(lesson.route.lower(), lesson.title, lesson.file) for lesson in lessons]


def test_only_a_finished_check_is_a_tick(folder):
    wrong = repr(check("split_text", str.split))
    save(folder, 9, clean_text=OLD_TICK, split_text=wrong, encode_text=OLD_SLOW)
    ticks = progress(folder).next.ticks
    assert [name for name in ticks if ticks[name]] == ["clean_text"]
    assert "(09_build_it_yourself.ipynb)**, at `split_text`" in repr(progress(folder))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_lesson_that_was_edited_and_saved_elsewhere_keeps_its_ticks(folder, encoding):
    save(folder, 0, unknown_words=OLD_TICK)
    notebook = read(path := folder / LESSONS[0].name)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("# check('tidy', tidy)"))
    for cell in notebook.cells:
        cell.source = re.sub(r'check\("(\w+)", (.*)\)', r"display(check('\1', \2))", cell.source)
    path.write_text(json.dumps(notebook, indent=1), encoding=encoding, newline="\r\n")
    assert progress(folder).next.ticks == {"unknown_words": True, "more_bytes": False}


@pytest.mark.parametrize(
    ("done", "then"),
    [
        ([0, 1], "03"),
        ([0, 1, 2], "03"),
        ([5], "07"),
        ([0, 1, 4, 5, 7, 8, 9], "03"),
        ([0, 1, 3, 4, 5, 7, 8, 9], "02"),
        ([0, 1, 3, 4, 5, 7, 8, 9, 10], "11"),
        (range(16), None),
    ],
)
def test_where_to_go_on(folder, done, then):
    finish(folder, *done)
    following = progress(folder).next
    assert (following and following.file[:2]) == then


def test_a_folder_without_lessons_and_a_damaged_lesson_are_named(tmp_path):
    with pytest.raises(bpe.Error, match="No lesson is saved in"):
        progress(tmp_path)
    for text in ('{"cells": [', "[]", ""):
        (tmp_path / "03_splitting.ipynb").write_text(text)
        with pytest.raises(bpe.Error, match=r"03_splitting\.ipynb is not a whole notebook"):
            progress(tmp_path)
