"""TokenizedCorpus. Rows and offsets are what affjljoo3581/GPT2 gives."""

import gzip
import io
import pickle
import sys
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from word_list_cases import CORPUS, LFS_POINTER, saved, small_vocab

import clipbpe_explained as bpe
from clipbpe_explained.wordpiece import Dataset, EndOfData, TokenizedCorpus, VocabularyWarning

pytestmark = pytest.mark.filterwarnings("error")

INPUTS = [[0, 9, 10, 1, 2], [0, 1, 2, 2, 2], [0, 4, 5, 11, 1]]
OUTPUTS = [[9, 10, 1, 2, 2], [1, 2, 2, 2, 2], [4, 5, 11, 1, 2]]


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")

    def corpus_of(content=CORPUS, seq_len=5, **options):
        return TokenizedCorpus(saved(folder, content), small_vocab(), seq_len, **options)

    return corpus_of


def test_a_dataset_is_only_an_interface():
    data = Dataset()
    for call in (data.fetch, data.where, lambda: data.skip(1), lambda: data.assign({})):
        with pytest.raises(NotImplementedError):
            call()


def test_samples_and_offsets(opened):
    corpus = opened()
    for sample, offset in [(0, 8), (1, 26), (2, 39), (0, 8)]:
        assert corpus.fetch() == {"input": INPUTS[sample], "output": OUTPUTS[sample]}
        assert corpus.where() == {"offset": offset}
    assert corpus.dropped == 1


def test_a_batch_wraps(opened):
    corpus = opened()
    assert corpus.fetch(1) == {"input": INPUTS[:1], "output": OUTPUTS[:1]}
    assert corpus.fetch(7)["input"] == (INPUTS * 3)[1:8]


def test_tensors(opened, monkeypatch):
    corpus = opened()
    flat, rows = corpus.fetch(return_tensors="np"), corpus.fetch(1, return_tensors="np")
    assert (flat["input"].shape, rows["output"].shape) == ((5,), (1, 5))
    assert flat["input"].dtype == "int64"
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(bpe.Error, match="pip install torch"):
        corpus.fetch(return_tensors="pt")
    assert corpus.fetch()["input"] == INPUTS[2]


@pytest.mark.parametrize(
    ("lines", "offset"),
    [(-1, 0), (0, 0), (1, 8), (2, 25), (3, 26), (4, 39), (5, 8), (8, 39), (4 * 10**15 + 2, 25)],
)
def test_skip(opened, lines, offset):
    corpus = opened()
    corpus.skip(lines)
    assert corpus.where() == {"offset": offset}


def test_skip_counts_lines_and_checks_nothing(opened):
    corpus = opened()
    corpus.skip(2)
    assert corpus.fetch()["input"] == INPUTS[1]
    corpus.skip(6)
    assert corpus.where() == {"offset": 8}
    corpus = opened(b"dog \xff\nthe cat\n")
    corpus.skip(1)
    assert corpus.fetch()["input"] == INPUTS[0]


def test_the_end_of_the_data(opened):
    corpus = opened(repeat=False)
    with pytest.raises(EndOfData, match="has 4 left"):
        corpus.skip(5)
    assert [corpus.fetch(2)["input"] for _ in range(2)] == [INPUTS[:2], INPUTS[2:]]
    with pytest.raises(EndOfData):
        list(map(corpus.fetch, [1]))
    corpus.assign({"offset": 0})
    corpus.skip(4)
    assert list(corpus) == []


def test_iteration(opened):
    assert [sample["output"] for sample in opened(repeat=False)] == OUTPUTS
    assert [sample["output"] for sample in islice(opened(), 6)] == OUTPUTS * 2


def test_a_position_moves_between_corpora(opened):
    first = opened()
    first.fetch(2)
    second = opened()
    second.assign(first.where())
    assert second.fetch() == pickle.loads(pickle.dumps(first)).fetch()
    assert second.where() == {"offset": 39}


@pytest.mark.parametrize("offset", [4, 1, 999, 10, 8, -1, "9", 10**30])
def test_only_a_line_start_can_be_assigned(opened, offset):
    with pytest.raises(bpe.Error, match=r"offset|No line"):
        opened("the cat\r\n中\r\n").assign({"offset": offset})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_offsets_are_bytes_however_the_file_was_saved(opened, encoding, end):
    lines = (CORPUS + "中\u2028cat").replace("\n", end).split(end)
    corpus = opened(end.join(lines).encode(encoding))
    for done, expected in zip([1, 3, 4], INPUTS, strict=True):
        assert corpus.fetch()["input"] == expected
        assert corpus.where() == {"offset": len((end.join(lines[:done]) + end).encode(encoding))}
        corpus.assign(corpus.where())
    assert corpus.fetch(2)["input"] == [[0, 16, 10, 1, 2], INPUTS[0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\ufeff", "empty"),
        ("the cat the cat\n" * 3, "every line has more than 3 tokens"),
        ("cat\ndog\n", "line 2: 'dog' is not in the vocabulary"),
        ("cat\rcat cat cat cat Cats.\n", "line 2: 'Cats.' .* Tokenizer.encode"),
        (b"cat\ncaf\x81\n", "line 2: not valid UTF-8"),
        ("cat\n".encode("utf-16") + b"c", "middle of a UTF-16-LE character"),
        (LFS_POINTER, "git lfs pull"),
        (gzip.compress(b"cat\n", mtime=0), "Unpack it"),
    ],
    ids=range(9),
)
def test_bad_files(opened, content, message):
    with pytest.raises(bpe.Error, match=f"file.txt.*{message}"):
        opened(content).fetch(2)


def test_bad_arguments(opened, tmp_path):
    for call, message in [
        (lambda: opened(seq_len=1), "seq_len must be .* 2 or more"),
        (lambda: opened().fetch(0), "batch must be"),
        (lambda: opened().fetch(-1), "batch must be"),
        (lambda: opened().assign(8), "where"),
        (lambda: opened("").skip(1), "empty"),
        (lambda: TokenizedCorpus(tmp_path / "none", small_vocab(), 5), "no such file"),
        (lambda: TokenizedCorpus(tmp_path, "vocab.txt", 5), "must be a Vocab"),
    ]:
        with pytest.raises(bpe.Error, match=message):
            call()


def test_a_failed_batch_loses_nothing_and_unknowns_can_be_mapped(opened):
    corpus = opened("cat\ndog\n")
    with pytest.raises(KeyError):
        corpus.fetch(2)
    assert corpus.where() == {"offset": 0}
    mapped = opened("cat\ndog\n", 3, map_unknown=True)
    assert mapped.fetch(2)["input"] == [[0, 10, 1], [0, 3, 1]]


def test_a_line_with_its_own_specials_warns_once(opened):
    corpus = opened("<s> cat </s>\n")
    with pytest.warns(VocabularyWarning, match="line 1: .* begin or end token"):
        assert corpus.fetch()["input"] == [0, 0, 10, 1, 1]
    corpus.fetch()


def test_the_survey_counts_what_training_never_sees(opened):
    corpus = opened(CORPUS * 10)
    found = corpus.survey()
    assert (found.samples, found.blank, found.dropped, found.complete) == (30, 10, 10, True)
    assert [line for line, _ in found.first_dropped][:2] == [2, 6]
    assert found.first_dropped[0][1].tokens == ("the", "cat", "play", "##s")
    assert (corpus.survey(39).complete, corpus.survey(40).complete) == (False, True)
    assert corpus.where() == {"offset": 0}


def test_no_file_is_left_open(opened, monkeypatch):
    files, real_open = [], io.open
    monkeypatch.setattr(io, "open", lambda *a, **k: files.append(real_open(*a, **k)) or files[-1])
    corpus = opened("cat\ncat\ndog\ncat\n")
    corpus.skip(1)
    corpus.fetch()
    with pytest.raises(KeyError) as kept_alive:
        corpus.fetch()
    assert kept_alive and len(files) > 4 and all(file.closed for file in files)


@given(st.lists(st.sampled_from([None, 1, 2, 5, -1, -2, -9]), max_size=8))
def test_any_mix_of_fetches_and_skips(opened, calls):
    corpus, line = opened(), 0
    by_line = [INPUTS[0], None, *INPUTS[1:]]
    for size in calls:
        if size and size < 0:
            corpus.skip(-size)
            line -= size
            continue
        expected = []
        while len(expected) < (size or 1):
            expected += filter(None, [by_line[line % 4]])
            line += 1
        assert corpus.fetch(size)["input"] == (expected if size else expected[0])
