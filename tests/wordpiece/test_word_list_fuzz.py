"""Whatever a file holds, its reader gives a result that works, or one of our errors."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from word_list_cases import saved, small_vocab

import clipbpe_explained as bpe
from clipbpe_explained.dictionary import Dictionary
from clipbpe_explained.wordpiece import (
    BertTokenizer,
    TokenizedCorpus,
    Tokenizer,
    Vocab,
    read_bert_vocab,
)

pytestmark = pytest.mark.filterwarnings("ignore::clipbpe_explained.wordpiece.VocabularyWarning")

PARTS = [
    *["cat", "##s", "中", "<unk>", "[UNK]", "<s>", "1", "-3", "1.5", "9" * 5000, "#", '{"a":'],
    *[" ", " ", "\n", "\n", " 1\n", " 2\n", " 1 #fairseq:overwrite\n", "\r\n", "\r", "\t"],
    *"\0\x1c\x85\xa0\u2028\ufeff",
]
texts = st.lists(st.sampled_from(PARTS), max_size=10).map("".join)
encoded = st.builds(str.encode, texts, st.sampled_from(["utf-8", "utf-8", "utf-16", "utf-32"]))
starts = st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"\x1f\x8b", b"cat\n"])
contents = encoded | st.builds(bytes.__add__, starts | encoded, st.binary(max_size=20))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(contents)
def test_vocabularies(folder, content):
    path = saved(folder, content)
    with suppress(bpe.Error):
        vocab = Vocab(path)
        assert vocab._repr_html_() and bpe.trace("<s> cats", Tokenizer(vocab)).tokens
    with suppress(bpe.Error):
        assert BertTokenizer(read_bert_vocab(path)).encode("cats")


@given(contents)
def test_dictionaries(folder, content):
    for read in (Dictionary.load, Dictionary.from_files):
        try:
            dictionary = read(saved(folder, content))
            dictionary.save(folder / "again.txt", overwrite=True)
        except bpe.Error:
            continue
        again = Dictionary.load(folder / "again.txt")
        assert (again.symbols, again.count[4:]) == (dictionary.symbols, dictionary.count[4:])
        with suppress(bpe.Error):
            assert dictionary._repr_html_() and dictionary.finalize()._repr_html_()


@given(contents, st.integers(0, 12), st.booleans())
def test_corpora(folder, content, offset, repeat):
    with suppress(bpe.Error):
        corpus = TokenizedCorpus(saved(folder, content), small_vocab(), 4, repeat, map_unknown=True)
        with suppress(bpe.Error):
            corpus.assign({"offset": offset})
        corpus.skip(offset)
        assert {len(row) for row in corpus.fetch(3)["input"]} == {4}
        assert corpus._repr_html_()


@given(
    st.lists(st.sampled_from(["cat", "##s", "中", "é", "#"]), unique=True, min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_sound_files_load(folder, words, encoding, end):
    def file(*lines):
        return saved(folder, "".join(line + end for line in lines).encode(encoding))

    vocab = Vocab(file("<unk>", *words))
    assert vocab.words[4:] == words
    assert [*read_bert_vocab(file("[UNK]", *words))] == ["[UNK]", *words]
    assert Dictionary.load(file(*(f"{word} 1" for word in words))).symbols[4:] == words
    assert Dictionary.from_files(file(*words)).symbols[4:] == sorted(words)
    rows = TokenizedCorpus(file(*words), vocab, 3).fetch(len(words))["input"]
    assert rows == [[0, id, 1] for id in range(4, 4 + len(words))]
