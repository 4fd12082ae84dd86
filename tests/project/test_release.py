"""Programs and pickles from every earlier release keep working. docs/api.md has the promise."""

import gzip
import inspect
import json
import pickle
from importlib import import_module
from pathlib import Path

import pytest
import release
from screens import on_terminal

RELEASES = sorted((Path(__file__).parents[1] / "stored").glob("release_*"))
WIDENED = {":budget context_length has another default"}
"""It was 77, and is now the tokenizer's own length. Every tokenizer that `budget` took had 77."""
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def recorded(file):
    texts = [(folder / f"{file}.jsonl").read_text() for folder in RELEASES]
    return [json.loads(line) for text in texts for line in text.splitlines()]


def test_every_module_can_still_be_imported():
    names = recorded("modules")
    assert len(names) > 150
    for name in names:
        import_module(f"{release.PACKAGE}.{name}")


def broken_calls(old, new):
    """How a call that fitted the `old` parameters could fail, or mean something else, now."""
    if old is None:
        return
    if new is None:
        yield "cannot be called"
        return
    now = {name: (kind, default) for name, kind, default in new}
    for place, (name, kind, default) in enumerate(old):
        if kind in POSITIONAL and [p[:2] for p in new[place : place + 1]] != [[name, kind]]:
            yield f"{name} has moved"
        elif name not in now:
            yield f"{name} is gone"
        elif default not in ("required", "given", now[name][1]):
            yield f"{name} has another default"
    optional = {name for name, _, default in old if default != "required"}
    for name, (kind, default) in now.items():
        was_needed = name in [p[0] for p in old] and name not in optional
        if default == "required" and not was_needed and not kind.startswith("VAR_"):
            yield f"{name} is now required"


def breaks(old, thing):
    new = release.described(thing)
    yield from broken_calls(old.get("parameters"), new.get("parameters"))
    for base in old.get("bases", ()):
        if base not in new["bases"]:
            yield f"is no longer a {base}"
    for name, value in old.get("values", {}).items():
        if new["values"].get(name) != value:
            yield f"{name} is no longer {value}"
    for name, parameters in old.get("members", {}).items():
        if inspect.getattr_static(thing, name, thing) is thing:
            yield f"lacks {name}"
        else:
            now = release.parameters(getattr(thing, name))
            yield from (f"{name}: {fault}" for fault in broken_calls(parameters, now))


def test_every_name_takes_the_calls_that_it_took():
    faults = []
    for address, old in recorded("names"):
        try:
            faults += [f"{address} {fault}" for fault in breaks(old, release.resolve(address))]
        except AttributeError:
            faults.append(f"{address} is gone")
    assert set(faults) - WIDENED == set()


@pytest.mark.parametrize(
    "changed",
    [
        lambda b, a=1: 0,
        lambda a: 0,
        lambda a, b: 0,
        lambda a, b=2: 0,
        lambda a, *, b=1: 0,
        lambda a, b=1, *, c: 0,
    ],
)
def test_the_guard_notices_a_break(changed):
    old = release.parameters(lambda a, b=1: 0)
    assert list(broken_calls(old, release.parameters(changed)))
    assert not list(broken_calls(old, release.parameters(lambda a, b=1, c=2, *, d=3: 0)))


def test_every_command_keeps_its_options():
    commands = release.command_options()
    for name, old in recorded("command"):
        new = commands[name]
        if name == "budget":  # see WIDENED
            old["options"]["--context-length"][-1] = None
        assert len(new["arguments"]) >= len(old["arguments"]), name
        assert {flag: new["options"].get(flag) for flag in old["options"]} == old["options"], name


@pytest.mark.parametrize("old", recorded("json_keys"), ids=lambda old: old["arguments"][0])
def test_json_keeps_its_keys(old, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    release.write_inputs(tmp_path)
    assert set(old["keys"]) - set(release.json_keys(old["arguments"])) == set()


def only_keys_of(old, new):
    """`new`, without the keys that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_keys_of(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_keys_of, old, new))
    return new


@pytest.mark.parametrize(
    "path",
    [path for folder in RELEASES for path in sorted(folder.glob("pickles/*"))],
    ids=lambda path: path.stem,
)
def test_a_pickle_opens_whole(path):
    stored = json.loads(gzip.decompress((path.parents[1] / "pickles.json.gz").read_bytes()))
    old, thing = stored[path.stem], pickle.loads(path.read_bytes())
    assert [name for name in old["attributes"] if not hasattr(thing, name)] == []
    for copy in (thing, pickle.loads(pickle.dumps(thing))):
        new = json.loads(json.dumps(release.behaviour(copy)))
        assert only_keys_of(old["behaviour"], new) == old["behaviour"]
    if hasattr(thing, "_repr_html_"):
        assert thing._repr_html_() and on_terminal(thing).strip()


@pytest.mark.parametrize("cells", recorded("listings"))
def test_a_copy_of_a_lesson_still_finds_the_lines_for_its_notes(cells):
    exec("\n".join(cells), {})
