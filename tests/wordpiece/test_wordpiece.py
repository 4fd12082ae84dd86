"""The pipeline's Vocab and Tokenizer. Expected values are what affjljoo3581/GPT2 gives."""

import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import awkward_text
from word_list_cases import LFS_POINTER, WORDS, saved, small_vocab

import clipbpe_explained as bpe
from clipbpe_explained.stages.decode import Decoded
from clipbpe_explained.stages.split import Word
from clipbpe_explained.wordpiece import BertTokenizer, Tokenizer, Vocab, VocabularyWarning
from clipbpe_explained.wordpiece.match import MatchStep, MatchStop, Outcome, Restart, match

pytestmark = pytest.mark.filterwarnings("error")

V = small_vocab()
TOK = Tokenizer(V)


def words(text, tokenizer=TOK):
    return [word.text for word in bpe.trace(text, tokenizer).of(Word)]


def test_ids_are_positions_after_three_specials(tmp_path):
    vocab = Vocab(saved(tmp_path, WORDS.replace(" ", "\n") + "\n"))
    assert [vocab[word] for word in WORDS.split()] == list(range(3, 17))
    assert (vocab.bos_idx, vocab.eos_idx, vocab.pad_idx, vocab.unk_idx) == (0, 1, 2, 3)
    assert (len(vocab.words), len(vocab), vocab[16], vocab.notes) == (17, 24, "中", [])
    assert "<pad>" in vocab and "Cat" not in vocab and [] not in vocab
    assert list(vocab) == ["<s>", "</s>", "<pad>", *WORDS.split()]
    with pytest.raises(KeyError, match="'Cat' is not in"):
        vocab["Cat"]


def test_specials_can_be_renamed(tmp_path):
    vocab = Vocab(saved(tmp_path, "a ?"), "?", "B", "E", "P")
    assert vocab.words == ["B", "E", "P", "a", "?"]
    assert Tokenizer(vocab).encode("B A b") == ["B", "a", "?"]
    with pytest.raises(bpe.Error, match="one word"):
        Vocab.from_words("a", pad_token=" ")


@pytest.mark.parametrize(
    ("id", "message"), [(17, "unused"), (23, "unused"), (24, "out"), (-1, "out")]
)
def test_an_id_with_no_token_is_refused(id, message):
    with pytest.raises(IndexError, match=f"Id {id} is {message}") as caught:
        V[id]
    assert isinstance(caught.value, bpe.Error)


def test_a_missing_unknown_token_is_reported_at_load(tmp_path):
    with pytest.warns(VocabularyWarning, match="'<unk>' is not an entry"):
        empty, tiny = Vocab(saved(tmp_path, "")), Vocab(saved(tmp_path, "a"))
    assert (len(empty.words), len(empty)) == (3, 8)
    assert Tokenizer(tiny).encode("z") == ["<unk>"]
    for needs_id in (lambda: tiny.unk_idx, lambda: bpe.trace("z", Tokenizer(tiny))):
        with pytest.raises(KeyError, match="Add it to the file"):
            needs_id()
    with pytest.warns(VocabularyWarning, match=r'unk_token="\[UNK\]"'):
        Vocab.from_words("[UNK] a")


@pytest.mark.parametrize(
    ("content", "ids", "warning"),
    [
        ("<unk>\na\n\nb", {"b": 5}, "line 3: it is blank"),
        ("<unk>\na\n\u2028\nb", {"b": 5}, "line 3: it is blank"),
        ("<unk>\nx\xa0y\nb", {"x": 4, "y": 5, "b": 6}, "line 2: .* 2 entries"),
        ("<unk>\n##\u2028\nb", {"##": 4, "b": 5}, "line 2: .* read as '##'"),
        ("<unk>\na\nb\na", {"a": 6, "b": 5}, "line 2: 'a' comes again as id 6"),
        ("<s>\n<pad>\n</s>\n<unk>", {"<s>": 3, "<pad>": 4, "</s>": 5}, "line 1: '<s>' is built"),
    ],
)
def test_odd_files_keep_their_ids_and_warn(tmp_path, content, ids, warning):
    with pytest.warns(VocabularyWarning, match=warning):
        vocab = Vocab(saved(tmp_path, content))
    assert {token: vocab[token] for token in ids} == ids


def test_repeats_keep_both_slots_and_move_the_specials():
    with pytest.warns(VocabularyWarning):
        vocab = Vocab.from_words("<s> <pad> </s> <unk> a a")
    assert (vocab.bos_idx, vocab.pad_idx, vocab.eos_idx, vocab[7], vocab[8]) == (3, 4, 5, "a", "a")
    assert vocab.row("a", 4).input == (3, 8, 5, 4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \n"])
def test_how_a_file_was_saved_changes_nothing(tmp_path, encoding, end):
    vocab = Vocab(saved(tmp_path, (WORDS.replace(" ", end) + end * 2).encode(encoding)))
    assert vocab.words == V.words
    assert ["byte-order mark" in note.text for note in vocab.notes] == [True] * (
        encoding != "utf-8"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 5\nb 3", "line 1: .* fairseq .* Dictionary.load"),
        ("<unk>\t0\n▁the\t-3.25\n", "SentencePiece"),
        ('{"!": 0, "a": 1}', "JSON"),
        ("#version: 0.2\nĠ t\n", "BPE merges"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        (LFS_POINTER, "line 1: .*git lfs pull"),
        (b"a\nb\x81\n", "line 2: .* UTF-8"),
        (b"a\0\0\0\0\0\0\0", "zero bytes"),
    ],
)
def test_the_wrong_kind_of_file_is_named(tmp_path, content, message):
    with pytest.raises(bpe.Error, match=f"file.txt, .*{message}"):
        Vocab(saved(tmp_path, content))


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="Check the path"):
        Vocab(tmp_path / "none.txt")


def test_a_bert_vocabulary_is_shifted_lowered_and_keeps_accents():
    entries = ["[PAD]", "[UNK]", "[CLS]", "cafe", "Paris"]
    vocab = Vocab.from_words(entries, unk_token="[UNK]")
    ids = {entry: id for id, entry in enumerate(entries)}
    assert "BERT's + 3" in vocab.notes[0].text
    assert Tokenizer(vocab).ids("cafe café Paris") == [6, 4, 4]
    assert BertTokenizer(ids, lowercase=False, strip_accents=True).encode("café Paris") == [3, 4]


@pytest.mark.parametrize(
    ("text", "tokens", "ids"),
    [
        ("Playing cats.", "play ##ing cat ##s .", [4, 5, 10, 6, 11]),
        ("unplayable", "un play ##able", [7, 4, 8]),
        ("thecat", "the cat", [9, 10]),
        ("playx xplay", "<unk> <unk>", [3, 3]),
        ("The\tCAT,中文!", "the cat , 中 <unk> <unk>", [9, 10, 12, 16, 3, 3]),
        ("ca\u200bt", "cat", [10]),
        ("<s> cat </s>", "<s> cat </s>", [0, 10, 1]),
        ("<s>cat", "<unk> <unk> <unk> cat", [3, 3, 3, 10]),
        ("<unk>.", "<unk> <unk> <unk> .", [3, 3, 3, 11]),
        ("<S>", "<unk> <unk> <unk>", [3, 3, 3]),
        ("<\u200bs>", "<s>", [0]),
        ("中<s>", "中 <s>", [16, 0]),
        ("##ing", "# # <unk>", [15, 15, 3]),
        ("cat" + "s" * 97, "cat" + " ##s" * 97, [10] + [6] * 97),
        ("cat" + "s" * 98, "<unk>", [3]),
        *[(nothing, "", []) for nothing in ("", " \n", "\u200b")],
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_encoding(text, tokens, ids):
    traced = bpe.trace(text, TOK)
    assert TOK.encode(text) == tokens.split() == [token.piece for token in traced.tokens]
    assert TOK.ids(text) == ids == traced.ids


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\tb\x0bc\x0cd\x1ce\x1ff\x85g\xa0h\u2028i\u3000j", "a b c d e f g h i j"),
        ("a\0b\ufffdc\ue000d\ud800e\U000e0080f\xadg", "abcdefg"),
        ("a中\u3400\uf900\U00020000\U0002b820b", "a 中 \u3400 \uf900 \U00020000 \U0002b820 b"),
        ("かな한글\U0002ceb0a", "かな한글\U0002ceb0a"),
        ("ΟΔΟΣ İ", "οδος i\u0307"),
        ("a$b+c#d¿e€f©g", "a $ b + c # d ¿ e€f©g"),
        ("é e\u0301", "é e\u0301"),
        ("<s>cat ##ing", "< s > cat # # ing"),
    ],
    ids=range(8),
)
def test_normalisation(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("play ##ing cat ##s .", "playing cats."),
        ("it ' s", "it's"),
        ("cats ' play", "cats'play"),
        ('the " cat " play', 'the"cat"play'),
        ("cat ' '", "cat' '"),
        ('cat " "', 'cat" "'),
        ("3 . 14", "3. 14"),
        ("a ? b ! c , d", "a? b! c, d"),
        ("a ### b", "a# b"),
        ("un play ##able", "un playable"),
        *[(same, same) for same in ("##ing cat", "中 文", "cat ; ( a ) - b", "<s> a </s>", "")],
    ],
)
def test_decoding(tokens, text):
    assert TOK.decode(tokens.split()) == text


def test_every_prefix_and_the_restart_are_recorded():
    steps = bpe.trace("Unplayable", TOK).stage("match").steps
    assert [type(step) for step in steps] == [
        *[MatchStep] * 2,
        Restart,
        *[MatchStep] * 2,
        MatchStop,
    ]
    assert [getattr(step, "piece", "") for step in steps] == ["un", None, "", "play", "##able", ""]
    assert steps[0].rejected == ["unplayable"[:end] for end in range(10, 2, -1)]
    assert steps[1].rejected == ["##playable"[:end] for end in range(10, 2, -1)]
    assert steps[3].rejected == ["playable", "playabl", "playab", "playa"]
    assert BertTokenizer(V.vocab, unk_token="<unk>").encode("unplayable") == [3]


@pytest.mark.parametrize(
    ("text", "outcome", "pieces"),
    [
        ("xplay", Outcome.NO_START, ()),
        ("playingx", Outcome.STUCK, ("play", "##ing")),
        ("cat" * 34, Outcome.TOO_LONG, ()),
        ("<\u200bs>", Outcome.SPECIAL, ("<s>",)),
    ],
    ids=range(4),
)
def test_how_a_word_ended(text, outcome, pieces):
    traced = bpe.trace(text, TOK)
    (stop,), (token,) = traced.of(MatchStop), traced.tokens
    assert (stop.outcome, stop.pieces, token.span) == (outcome, pieces, (0, len(text)))
    assert token.origin == ("unknown" if stop.unknown else "special")


def test_choices_are_final_and_a_bare_marker_matches_nothing():
    assert Tokenizer(Vocab.from_words("<unk> a ab ##bc ##")).encode("abc ax") == ["<unk>"] * 2


@pytest.mark.parametrize(("word", "pieces"), [("play##", "play # #"), ("###", "# # #")])
def test_a_typed_hash_is_never_taken_for_the_marker(word, pieces):
    assert TOK.split_word(word) == pieces.split()


def test_specials_are_exempt_from_the_length_limit():
    short = Tokenizer(V, max_word_len=3)
    assert short.ids("<pad> play cat") == bpe.trace("<pad> play cat", short).ids == [2, 3, 10]


def test_spans_point_into_the_typed_text():
    text = "İ  CA\u200bTs,中"
    assert [text[slice(*token.span)] for token in bpe.trace(text, TOK).tokens] == [
        *["İ", "CA\u200bT", "s", ",", "中"]
    ]


def test_look_ups_grow_in_step_with_a_word():
    class Counting(set):
        calls = 0

        def __contains__(self, piece):
            self.calls += 1
            return super().__contains__(piece)

    entries = Counting({"a", "##a"})
    *_, stop = match("a" * 5000, entries, limit=5000, longest=3)
    assert len(stop.pieces) == 5000 <= entries.calls <= 3 * 5000


pieces = st.lists(
    st.builds(str.__add__, st.sampled_from(["", "##"]), st.text("abc", min_size=1, max_size=2)),
    unique=True,
    max_size=10,
)


@given(pieces, st.text("abc", min_size=1, max_size=8))
def test_each_search_rejects_only_what_is_not_an_entry(entries, word):
    traced = bpe.trace(word, Tokenizer(Vocab.from_words(["<unk>", *entries])))
    for step in traced.of(MatchStep):
        assert not set(step.rejected) & set(entries)
        assert step.piece in [None, *entries]
    spelled = "".join(token.piece.removeprefix("##") for token in traced.tokens)
    assert spelled in (word, "<unk>")


@given(awkward_text, st.sampled_from(["<s>", "<S>", " [UNK] ", "中[UNK]", "playing"]), awkward_text)
def test_the_trace_agrees_with_encode_and_survives_json(before, middle, after):
    text = before + middle + after
    tokenizer = Tokenizer(Vocab.from_words(f"[UNK] {WORDS} a b σ ς ##a", unk_token="[UNK]"))
    traced = bpe.trace(text, tokenizer)
    assert traced.ids == tokenizer.ids(text)
    assert traced.of(Decoded)[0].text == tokenizer.decode(tokenizer.encode(text))
    assert all(traced.cleaned.startswith(word.text, word.start) for word in traced.of(Word))
    assert bpe.Trace.from_json(traced.to_json()) == traced


def test_a_stored_trace_still_opens():
    stored = Path(__file__).parents[1] / "stored" / "trace_wordpiece_v1.json"
    traced = bpe.Trace.from_json(stored.read_bytes())
    assert (traced.ids, traced.of(Restart)[0].start) == ([7, 4, 8, 3], 2)
    assert traced.of(MatchStop)[1].outcome is Outcome.NO_START


def test_it_pickles():
    assert pickle.loads(pickle.dumps(TOK)).ids("Playing") == [4, 5]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tokenizer("vocab.txt"), "must be a Vocab"),
        (lambda: Tokenizer(V, -1), "max_word_len"),
        (lambda: TOK.encode(b"cat"), "Decode it"),
        (lambda: TOK.decode([4, 5]), "token strings"),
        (lambda: V[1.5], "whole number"),
        (lambda: Vocab.from_words(None), "must be a str"),
        (lambda: bpe.trace("a" * 10_001, TOK), "limit"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(bpe.Error, match=message):
        call()
