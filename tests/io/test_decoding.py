"""Every reader turns bytes into text in the same way."""

import gzip
import warnings

import pytest
from screens import clipbpe

import clipbpe_explained as bpe
from clipbpe_explained.auditing.captions import Captions
from clipbpe_explained.dictionary import Dictionary
from clipbpe_explained.io.text import read_lines, read_text
from clipbpe_explained.wordpiece import TokenizedCorpus, Vocab

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
WESTERN = [
    "café",
    "naïve",
    "ação não é",
    "hyvää päivää",
    "it’s a “dog” – 5€",
    "ok\ncafé",
    "!\n#\n$",
]
READERS = {
    "whole": lambda path: read_text(path).split(),
    "lines": lambda path: " ".join(read_lines(path)).split(),
    "captions": lambda path: " ".join(row.text for row in Captions(path)).split(),
    "dictionary": lambda path: Dictionary.from_files(path).symbols[4:],
    "vocab": lambda path: Vocab(path).words[3:],
}

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("reader", READERS)
def test_however_it_was_saved(tmp_path, reader, encoding):
    for text in WESTERN if encoding == "cp1252" else [*WESTERN, "кот на крыше", "a 猫 🐱"]:
        for pack in (bytes, gzip.compress):
            (tmp_path / "a").write_bytes(pack(f"{text}\r\n".encode(encoding)))
            assert sorted(READERS[reader](tmp_path / "a")) == sorted(text.split())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("reader", READERS)
def test_the_first_accent_after_a_megabyte(tmp_path, reader, encoding):
    (tmp_path / "a").write_bytes(
        (("x" * 1023 + "\n") * 1024)[4:].encode() + "café".encode(encoding)
    )
    assert "café" in READERS[reader](tmp_path / "a")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_tokenized_corpus(tmp_path, encoding):
    (tmp_path / "a").write_bytes("a\ncafé a\n".encode(encoding))
    corpus = TokenizedCorpus(tmp_path / "a", Vocab.from_words("<unk> a café"), 4)
    assert corpus.fetch(2)["input"] == [[0, 4, 1, 2], [0, 5, 4, 1]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("кот на крыше", "cp1251"), ("一只猫在屋顶上", "gbk"), ("猫が屋根の上にいる", "shift_jis")],
)
@pytest.mark.parametrize("reader", READERS)
def test_another_encoding_is_refused(tmp_path, reader, text, encoding):
    (tmp_path / "a").write_bytes(f"ok\n{text}\n".encode(encoding))
    with pytest.raises(bpe.Error, match=r"line 2: byte .* --encoding"):
        READERS[reader](tmp_path / "a")


def test_utf_8_gets_no_warning(tmp_path):
    (tmp_path / "a").write_bytes("café".encode())
    with warnings.catch_warnings(action="error"):
        assert read_text(tmp_path / "a") == "café"


@pytest.mark.parametrize(
    "command", ["encode", "why", "train a.txt", "dict a.txt", "dict a.txt --build", "audit a.txt"]
)
def test_every_command_says_what_it_assumed(tmp_path, command):
    data = "café 2\n".encode("cp1252")
    (tmp_path / "a.txt").write_bytes(data)
    done = clipbpe(*command.split(), stdin=data, cwd=tmp_path)
    assert done.returncode == 0 and (done.stdout + done.stderr).count("Windows-1252") == 1
