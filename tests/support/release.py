"""What a release offered, and how to record it.

`python tests/release.py FOLDER`, with a release installed, writes the record that
test_release.py holds every later release to. A record is never written a second time.
"""

import ast
import enum
import gzip
import inspect
import json
import pickle
import pkgutil
import sys
import tempfile
from contextlib import chdir
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

import typer
from tokenizer_files import BYTES, document, written
from typer.testing import CliRunner

import clipbpe_explained as bpe
from clipbpe_explained.cli import app
from clipbpe_explained.dictionary import Dictionary
from clipbpe_explained.serial import to_data
from clipbpe_explained.wordpiece import BertTokenizer, Tokenizer, Vocab

PACKAGE = "clipbpe_explained"
TEXT = "A  firecracker at the Café <mask> [SEP] plays 2024"
WHOLLY_OFFERED = ("errors", "limits", "records", "simple_tokenizer", "stages.", "views.blocks")
NAMED_IN_DOCS = [
    "tokenizers.byte_pair:BytePairTokenizer",
    "tokenizers.protocol:Traceable",
    "training.learn:learn",
    "views:view",
    "views.trace:STAGE_VIEWS",
]
JSON_COMMANDS = [
    ["alternatives", "artstation"],
    ["audit", "captions.csv"],
    ["budget", "(a:1.2), " + "cat " * 80],
    ["compare", "A café", "-t", "vocab.txt"],
    ["compare", "--layouts"],
    ["decode", "320"],
    ["dict", "dict.txt"],
    ["dict", "captions.csv", "--build", "--steps", "--nwords", "6"],
    ["dict", "dict.txt", "--text", "a", "-t", "clip"],
    ["diff", "a hot dog", "a hotdog"],
    ["encode", "a"],
    ["explain", "It’s \u0345 " + "ab" * 40 + " cat"],
    ["explain", "plays x", "-t", "vocab.txt"],
    ["explain", "cat", "--stage", "merge"],
    ["growth", "cat"],
    ["lookup", "photo"],
    ["ports", "it’s"],
    ["search", "photo"],
    ["similar", "firecracker"],
    ["train", "--practice", "--merges", "3"],
    ["train", "--practice", "--merges", "3", "--rank", "1"],
    ["whole-at", "cat"],
    ["why", "a firecracker"],
    ["why", "cat"],
    ["why-not", "firecracker", "fire", "cracker"],
]


def parameters(function):
    """Each parameter's name, kind and default."""

    def default(value):
        if value is inspect.Parameter.empty:
            return "required"
        plain = value is None or type(value) in (bool, int, float, tuple)
        return repr(value) if plain or (type(value) is str and "/" not in value[:1]) else "given"

    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return [[p.name, p.kind.name, default(p.default)] for p in found]


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith(PACKAGE)


def described(thing):
    """A function's parameters; a class's too, with its members and its standard bases."""
    if not (is_ours(thing) and (inspect.isclass(thing) or inspect.isfunction(thing))):
        return {}
    if not inspect.isclass(thing):
        return {"parameters": parameters(thing)}
    if issubclass(thing, enum.Enum):
        return {"values": {member.name: member.value for member in thing}}
    names = {name for cls in thing.__mro__ if is_ours(cls) for name in vars(cls)}
    members = {name: inspect.getattr_static(thing, name) for name in sorted(names)}
    return {
        "parameters": parameters(thing),
        "bases": [base.__name__ for base in thing.__mro__[1:] if issubclass(base, BaseException)],
        "members": {
            name: parameters(getattr(thing, name))
            if inspect.isfunction(member) or isinstance(member, classmethod)
            else None
            for name, member in members.items()
            if not name.startswith("_")
        },
    }


def modules():
    found = pkgutil.walk_packages(bpe.__path__, f"{PACKAGE}.")
    return [module.name.removeprefix(f"{PACKAGE}.") for module in found]


def resolve(address):
    module, _, name = address.partition(":")
    return getattr(import_module(f"{PACKAGE}.{module}".rstrip(".")), name)


def defined_in(module):
    """The public names that a module defines, as opposed to those that it imports."""
    for node in ast.parse(inspect.getsource(module)).body:
        stored = isinstance(node, ast.Assign) and ast.walk(node.targets[0])
        names = [getattr(each, "id", "") for each in stored or ()] or [getattr(node, "name", "")]
        yield from (name for name in names if len(name) > 1 and not name.startswith("_"))


def lesson_listings():
    """Each lesson's imports, and the cells that pin notes to lines of the package's source."""
    for path in sorted((Path(bpe.__file__).parents[1] / "notebooks").glob("[0-9]*.ipynb")):
        cells = json.loads(path.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        yield [code[0], *(cell for cell in code if "source(" in cell)]


def offered(samples):
    """The address of every offered name, and of the class of everything in `samples`."""
    yield from NAMED_IN_DOCS
    for name in ["", *modules()]:
        module = import_module(f"{PACKAGE}.{name}".rstrip("."))
        names = defined_in(module) if name.startswith(WHOLLY_OFFERED) else ()
        yield from (f"{name}:{each}" for each in getattr(module, "__all__", names))
    waiting = list(samples.values())
    while waiting:
        thing = waiting.pop()
        if is_ours(type(thing)):
            yield f"{type(thing).__module__.removeprefix(PACKAGE + '.')}:{type(thing).__name__}"
        if is_dataclass(thing):
            waiting += [getattr(thing, field.name) for field in fields(thing)]
        elif isinstance(thing, tuple):
            waiting += thing


def command_options():
    """For each subcommand, its arguments in order, and each option with its default."""
    return {
        name: {
            "arguments": [p.name for p in command.params if p.param_type_name == "argument"],
            "options": {
                flag: [p.is_flag, p.multiple, p.default]
                for p in command.params
                for flag in (*p.opts, *p.secondary_opts)
                if flag.startswith("-")
            },
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def write_inputs(folder):
    rows = ["id,caption", "1,a café’s\u200b firecracker", "2," + "cat " * 80, "3,"]
    (folder / "captions.csv").write_text("\n".join(rows), encoding="utf-8")
    (folder / "vocab.txt").write_text("[UNK]\na\nplay\n##s\n", encoding="utf-8")
    (folder / "dict.txt").write_text("320 1\nb 2\n", encoding="utf-8")


def key_paths(value, path=""):
    """Each key of a JSON value, with the keys above it. A step's kind counts as a key."""
    if isinstance(value, dict):
        path += f"<{value['kind']}>" if "kind" in value else ""
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from key_paths(item, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}[]"
        for item in value:
            yield from key_paths(item, f"{path}[]")


def json_keys(arguments):
    """Run in the folder that `write_inputs` filled."""
    done = CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return sorted(set(key_paths(json.loads(done.stdout))))


def tokenizers(folder):
    words = "<unk> a at the play ##s cafe fire ##cracker"
    byte_level = document(
        [*BYTES, "Ġa", "at", "Ġat"],
        ["Ġ a", "a t", "Ġa t"],
        added=[("<mask>", {"special": True, "lstrip": True}), ("CAFÉ", {"normalized": True})],
        normalizer={"type": "Lowercase"},
        post_processor={"type": "BertProcessing", "cls": ["!", 0], "sep": ["#", 2]},
    )
    loaded = bpe.load(written(folder, byte_level))
    entries = ["[UNK]", "[CLS]", "[SEP]", *words.replace("##", "@@").split(), "Cafe"]
    ids = {piece: id for id, piece in enumerate(entries)}
    return {
        "clip": bpe.ClipTokenizer(),
        "clip_what_if": bpe.ClipTokenizer(merges=30_000).without(("re", "c")),
        "clip_from_rules": bpe.ClipTokenizer.from_rules([("a", "t</w>")], name="mine"),
        "byte_level": loaded,
        "byte_level_what_if": loaded.with_merges(2).without(("Ġ", "a")),
        "trained_clip": bpe.train(bpe.practice_corpus(), 20).tokenizer,
        "trained_gpt2": bpe.train(bpe.practice_corpus(), 20, like="gpt2").tokenizer,
        "bert": BertTokenizer(ids, continuing_subword_prefix="@@"),
        "bert_cased": BertTokenizer(ids, lowercase=False, strip_accents=True, cleanup=False),
        "pipeline": Tokenizer(Vocab.from_words(words), max_word_len=8),
        "dictionary": Dictionary.from_text("the cat at the"),
    }


def results(made):
    long_word = "supercalifragilistic" * 4
    training = bpe.train(bpe.practice_corpus(), 5)
    traced = bpe.trace("It’s a " + long_word)
    assert training.tokenizer and traced.words  # used, so that the pickles hold what is cached
    return {
        "trace": traced,
        "trace_word": traced.words[0],
        "trace_stage": bpe.trace("cat").stage("merge"),
        "trace_wordpiece": bpe.trace(TEXT, made["pipeline"]),
        "why": bpe.why("a firecracker"),
        "why_not": bpe.why_not("firecracker", ["fire", "cracker"]),
        "growth": bpe.growth("cat"),
        "alternatives": bpe.alternatives("artstation"),
        "budget": bpe.budget("a cat, a hat"),
        "diff": bpe.diff("a hot dog", "a hotdog"),
        "ports": bpe.ports("it’s"),
        "lookup": bpe.lookup("firec"),
        "search": bpe.search("firecr"),
        "similar": bpe.similar("firecracker", limit=2),
        "compare": bpe.compare(TEXT, [made["clip"], made["bert"]]),
        "layouts": bpe.id_layouts(),
        "training": training,
        "audit": bpe.audit(["a café’s\u200b firecracker", "cat " * 80, None]),
        "listing": made["dictionary"].listing(),
        "renumbering": made["dictionary"].renumber("a cat"),
        "finalize": Dictionary.from_text("b a b c").finalize(nwords=6),
        "row": made["pipeline"].vocab.row("a play", 6),
    }


def behaviour(thing):
    """What a result holds, or what a tokenizer does, as JSON values."""
    if is_dataclass(thing):
        return to_data(thing)
    traced = bpe.trace(TEXT, thing)
    seen = {"encode": thing.encode(TEXT), "trace": json.loads(traced.to_json())}
    if hasattr(thing, "added") and not hasattr(thing, "tokenize") and seen["encode"] == traced.ids:
        seen["framed"] = thing.encode(TEXT, add_special_tokens=True)
    return seen


def record(folder):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_inputs(Path())
        keys = [{"arguments": each, "keys": json_keys(each)} for each in JSON_COMMANDS]
        made = tokenizers(Path())
    samples = made | results(made)
    stored = {
        name: {
            "behaviour": behaviour(thing),
            "attributes": [key for key in vars(thing) if not key.startswith("_")],
        }
        for name, thing in samples.items()
    }
    (folder / "pickles").mkdir(parents=True)
    for name, thing in samples.items():
        (folder / "pickles" / f"{name}.pickle").write_bytes(pickle.dumps(thing))
    (folder / "pickles.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode(), mtime=0))
    names = {address: described(resolve(address)) for address in sorted(set(offered(samples)))}
    for file, lines in {
        "modules": modules(),
        "names": names.items(),
        "command": command_options().items(),
        "json_keys": keys,
        "listings": lesson_listings(),
    }.items():
        (folder / f"{file}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute())
