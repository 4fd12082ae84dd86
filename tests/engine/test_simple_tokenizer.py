"""Code written for the original, run on both modules."""

import gzip
import inspect

import pytest
import regex
from hypothesis import given
from oracles import original_module
from texts import awkward_text

import clipbpe_explained as bpe
from clipbpe_explained import simple_tokenizer as ours


@pytest.fixture(scope="module")
def simple():
    return ours.SimpleTokenizer()


@given(awkward_text)
def test_functions(simple, original, text):
    for name in ("basic_clean", "whitespace_clean"):
        assert getattr(ours, name)(text) == getattr(original_module(), name)(text)
    assert simple.encode(text) == original.encode(text)
    assert simple.decode(simple.encode(text)) == original.decode(original.encode(text))
    assert simple.pat.findall(text) == original.pat.findall(text)


def test_attributes_and_parameter_names(simple, original):
    for name in ("encoder", "decoder", "byte_encoder", "byte_decoder", "bpe_ranks"):
        assert [*getattr(simple, name).items()] == [*getattr(original, name).items()]
    theirs = original_module()
    assert ours.get_pairs(("a", "b", "a", "b")) == theirs.get_pairs(("a", "b", "a", "b"))
    assert ours.bytes_to_unicode() == theirs.bytes_to_unicode()
    assert simple.bpe("firecracker") == original.bpe("firecracker")
    for name in ("__init__", "bpe", "encode", "decode"):
        a, b = (inspect.signature(getattr(t, name)).parameters for t in (simple, original))
        assert list(a) == list(b)


def test_adding_a_token_by_editing_attributes():
    def run(module):
        tokenizer = module.SimpleTokenizer(module.default_bpe())
        tokenizer.encoder["<toy>"], tokenizer.decoder[49408] = 49408, "<toy>"
        tokenizer.cache["<toy>"] = "<toy>"
        tokenizer.pat = regex.compile("<toy>|" + tokenizer.pat.pattern, regex.IGNORECASE)
        return tokenizer.encode("a <toy> cat"), tokenizer.decode([49408, 320])

    assert run(ours) == run(original_module())


@pytest.mark.parametrize("ending", ["", "\n", "\n\n"])
def test_a_short_table_gives_the_originals_ids(tmp_path, ending):
    path = tmp_path / "table.gz"
    path.write_bytes(gzip.compress(f"#version: 0.2\nc a\nca t</w>{ending}".encode()))
    assert ours.SimpleTokenizer(path).encoder == original_module().SimpleTokenizer(path).encoder


def load_bytes(module, folder, data):
    (folder / "table.gz").write_bytes(data)
    return module.SimpleTokenizer(folder / "table.gz")


PACKED = gzip.compress(b"#version: 0.2\nc a\n")


@pytest.mark.parametrize(
    "mistake",
    [
        lambda module, folder: module.SimpleTokenizer().encode(None),
        lambda module, folder: module.SimpleTokenizer().encode(b"cat"),
        lambda module, folder: module.SimpleTokenizer().encode(["cat"]),
        lambda module, folder: module.SimpleTokenizer().encode("&#" + "1" * 5000 + ";"),
        lambda module, folder: module.SimpleTokenizer().decode([49408]),
        lambda module, folder: module.SimpleTokenizer().decode(["cat"]),
        lambda module, folder: module.SimpleTokenizer().decode([[320]]),
        lambda module, folder: module.SimpleTokenizer().decode(None),
        lambda module, folder: module.SimpleTokenizer(folder / "missing.gz"),
        lambda module, folder: load_bytes(module, folder, b"not a table"),
        lambda module, folder: load_bytes(module, folder, PACKED[:-9]),
        lambda module, folder: load_bytes(module, folder, PACKED[:10] + b"\xff" * 20),
    ],
)
def test_the_originals_exception_types_still_catch(mistake, tmp_path):
    with pytest.raises(Exception) as theirs:
        mistake(original_module(), tmp_path)
    with pytest.raises(theirs.type) as mine:
        mistake(ours, tmp_path)
    assert isinstance(mine.value, bpe.Error)
