"""The explorer's state, as a host with no Jupyter uses it."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from texts import awkward_text

import clipbpe_explained as bpe
from clipbpe_explained.widgets.state import ExplorerState


def test_it_runs_without_the_notebook_and_terminal_libraries():
    code = (
        "import sys; from clipbpe_explained.widgets.state import ExplorerState as State;"
        "state = State('a firecracker'); state.update(syntax='webui', boundary=1);"
        "print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True)
    loaded = set(done.stdout.split())
    assert "clipbpe_explained.widgets.scene" in loaded
    assert not {"ipywidgets", "anywidget", "traitlets", "IPython", "rich"} & loaded


@given(awkward_text)
def test_what_it_shows_is_json(original, text):
    shown = json.loads(json.dumps(ExplorerState(text).shown()))
    cells = [cell for word in shown["scene"]["overview"]["words"] for cell in word["cells"]]
    assert [int(id) for cell in cells for _, id, _ in cell["tokens"]] == original.encode(text)


def test_several_values_are_set_in_an_order_that_keeps_them_all():
    state = ExplorerState("", {"one": "clip", "two": "clip"})
    state.update(step=2, word=0, text="lowest", banned=[("r", "e")], tokenizer="two")
    assert (state.shown()["cursor"], state.banned) == ([0, 2], (("r", "e"),))
    with pytest.raises(bpe.Error, match="No word 1"):
        state.update(word=1)


def test_a_step_sends_nothing_again():
    state = ExplorerState("a firecracker")
    before = state.shown()
    state.answer({"move": [1, 99]})
    assert state.shown()["cursor"] == [1, 8]
    assert all(state.shown()[part] is before[part] for part in ("scene", "stories"))


@pytest.mark.parametrize("message", [{"move": [5, 1]}, {"move": [None, 0]}, {"explain": 7}])
def test_a_message_about_a_place_that_is_gone_is_ignored(message):
    state = ExplorerState("a firecracker")
    state.answer(message)
    assert (state.word, state.step, state.boundary) == (1, 0, None)


def test_a_text_that_is_too_long_sets_the_error_until_it_is_mended():
    state = ExplorerState("cat")
    state.update(text="a" * 10_001)
    assert "limit" in state.error and state.trace is None
    state.update(text="dog")
    assert (state.error, state.word) == ("", 0)
