"""`ClipTokenizer`: its table, its what-ifs and its errors."""

import gzip
import hashlib
import pickle
import subprocess
import sys

import numpy
import pytest

import clipbpe_explained as bpe
from clipbpe_explained.data import CLIP_TABLE
from clipbpe_explained.engine import table

SMALL = "#version: 0.2\nc a\nca t</w>\n# #\n"


def test_the_shipped_table_is_the_original_file(tok):
    digest = "924691ac288e54409236115652ad4aa250f48203de50a9e4722a6ecd48d6804a"
    assert hashlib.sha256(CLIP_TABLE.read_bytes()).hexdigest() == digest
    assert "OpenAI" in CLIP_TABLE.with_name("LICENSE.clip").read_text()
    assert len(tok.table.ranks) == len(tok.table) == 262_144
    assert tok.table.first(48_895)[-2:] == [("jeky", "ll</w>"), ("ha", "bib</w>")]
    assert bpe.ClipTokenizer(CLIP_TABLE).vocab == tok.vocab


def test_nothing_is_loaded_before_it_is_used():
    script = """
import sys, clipbpe_explained as bpe
assert not {"rich", "ipywidgets", "ftfy", "clipbpe_explained.engine"} & set(sys.modules)
tok = bpe.ClipTokenizer()
bpe.trace("firecracker", tok.without(("re", "c")))
assert not {"rich", "ipywidgets"} & set(sys.modules)
print(*tok.table._indexes)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "48894\n"


def test_every_public_name_resolves_and_only_the_submodules_are_modules():
    modules = {name for name in bpe.__all__ if not callable(getattr(bpe, name))}
    families = {"dictionary", "sentencepiece", "tiktoken", "wordpiece"}
    assert modules == {*families, "simple_tokenizer", "widgets"}


def test_banning_a_rule(tok):
    banned = tok.without(("re", "c"))
    assert banned.decode(banned.encode("firecracker")) == "firecracker "
    assert banned.split_word("firecracker") == ["fire", "cracker</w>"]
    assert banned.encode("firecracker") == bpe.trace("firecracker", banned).ids
    assert banned.with_merges(60_000).split_word("firecracker") == ["fire", "cracker</w>"]
    assert tok.split_word("firecracker") == ["firec", "r", "acker</w>"]


def test_other_cutoffs(tok):
    assert len(bpe.ClipTokenizer(merges=60_932).encode("platypus")) > 1
    assert bpe.ClipTokenizer(merges=60_933).encode("platypus") == [512 + 60_932]
    tok.decode([0])
    assert tok.with_merges(0).tokenize("cat", 6) == [[512, 66, 64, 339, 513, 0]]
    assert tok.with_merges(0).decode([513]) == "<|endoftext|>"


def test_pickling(tok):
    copy = pickle.loads(pickle.dumps(tok.without(("re", "c"))))
    assert copy.split_word("firecracker") == ["fire", "cracker</w>"]


@pytest.mark.parametrize(
    "data",
    [
        SMALL.encode(),
        gzip.compress(SMALL.encode(), mtime=0),
        SMALL.replace("\n", "\r\n").encode("utf-8-sig"),
        SMALL.encode("utf-16"),
        SMALL.rstrip().encode(),
        (SMALL + "\n\n").encode(),
    ],
    ids=["plain", "gzip", "bom-crlf", "utf-16", "no-last-break", "blank-lines"],
)
def test_a_table_as_people_save_it(tmp_path, data):
    (tmp_path / "table").write_bytes(data)
    rows = bpe.ClipTokenizer(tmp_path / "table").tokenize("cat ##!", 5)
    assert rows == [[515, 513, 514, 256, 516]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no merge rules"),
        (b"c a\nca t\n", "line 1: this is a rule"),
        (b"#version\nc a\nc a t\n", "line 3: 'c a t' is not a merge rule"),
        (b"#version\nc a\n\nc t\n", "line 3"),
        (b"#version\nc \x81\n", "line 2: byte 0x81"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (CLIP_TABLE.read_bytes()[:-100], "damaged gzip"),
    ],
    ids=range(7),
)
def test_a_damaged_table(tmp_path, data, message):
    (tmp_path / "table").write_bytes(data)
    with pytest.raises(bpe.Error, match=message):
        bpe.ClipTokenizer(tmp_path / "table")


def test_a_damaged_or_missing_shipped_table(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "CLIP_TABLE", tmp_path / "table.gz")
    with pytest.raises(bpe.Error, match="reinstalling"):
        table.ShippedTable([]).first(1)
    (tmp_path / "table.gz").write_bytes(gzip.compress(SMALL.encode()))
    with pytest.raises(bpe.Error, match="checksum"):
        table.ShippedTable([]).first(1)


def test_empty_text_is_an_empty_trace(tok):
    traced = bpe.trace("")
    assert (traced.steps, traced.tokens, traced.ids, tok.encode("")) == ((), [], [], [])


def test_numpy_ids_decode(tok):
    assert tok.decode(numpy.array([320, 2368])) == "a cat "


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tok: tok.encode(None), "must be a str, not NoneType"),
        (lambda tok: tok.steps(b"cat"), "Decode it first"),
        (lambda tok: tok.tokenize(7), "not int"),
        (lambda tok: tok.tokenize(["a", "cat " * 76]), "Text 1.*78 slots.*truncate"),
        (lambda tok: tok.tokenize("a", 0), "context_length must be"),
        (lambda tok: tok.tokenize("a", 10**30), "context_length is too large"),
        (lambda tok: tok.split_word(None), "must be a str"),
        (lambda tok: tok.from_rules(["a b"]), "Rule 0 is 'a b'. A rule is a pair"),
        (lambda tok: tok.tokenize("a", return_tensors="tf"), "return_tensors must be"),
        (lambda tok: tok.decode([49408]), "^No token has id 49408. Ids run from 0 to 49407"),
        (lambda tok: tok.decode([-1]), "No token has id -1"),
        (lambda tok: tok.decode([[1]]), "flat list"),
        (lambda tok: tok.decode(5), "list of ids"),
        (lambda tok: tok.without("re", "c"), "pair of symbols"),
        (lambda tok: tok.without(("re", "猫")), "no rule"),
        (lambda tok: tok.with_merges(262_145), "only 262,144"),
        (lambda tok: bpe.ClipTokenizer(merges=-1), "0 or more"),
        (lambda tok: bpe.ClipTokenizer("no/such.gz"), "no such file"),
        (lambda tok: bpe.ClipTokenizer(100), "file's path"),
        (lambda tok: bpe.trace("a", 2), "Expected a tokenizer"),
        (lambda tok: bpe.trace("a " * 50_001), "100,000.*`encode`"),
        (lambda tok: bpe.trace("&" + "amp;" * 200), "100 rounds"),
        (lambda tok: bpe.trace("a").stage("merges"), "Choose from"),
        (lambda tok: tok.encode("a" * 10_000_001), "limit is 10,000,000"),
        (lambda tok: tok.encode("&#" + "1" * 5000 + ";"), "HTML entity"),
        (lambda tok: bpe.trace("&#" + "1" * 5000 + ";"), "HTML entity"),
    ],
)
def test_bad_input(tok, call, message):
    with pytest.raises(bpe.Error, match=message):
        call(tok)


def test_a_missing_tensor_library(tok, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(bpe.Error, match="pip install torch"):
        tok.tokenize("a", return_tensors="pt")
