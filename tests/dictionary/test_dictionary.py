"""fairseq's Dictionary. Expected values are what fairseq gives, except where it hangs or loses."""

import io
import json
import pickle
from pathlib import Path

import numpy
import pytest
from hub import GPT2, ROBERTA, hub_file, reference
from hypothesis import given
from texts import awkward_text
from word_list_cases import LFS_POINTER, TEXT, saved, small_dictionary

import clipbpe_explained as bpe
from clipbpe_explained.dictionary import Dictionary, VocabularyWarning
from clipbpe_explained.dictionary.ranking import Cut, Filled, Moved, Sorted, Tie

pytestmark = pytest.mark.filterwarnings("error")

SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]
FILLERS = [f"madeupword000{number}" for number in range(6)]
FLAG = "#fairseq:overwrite"
W = small_dictionary()


def loaded(text, **options):
    return Dictionary.load(io.StringIO(text), **options)


def entries(dictionary):
    return list(zip(dictionary.symbols, dictionary.count, strict=True))[dictionary.nspecial :]


def as_saved(dictionary):
    dictionary.save(file := io.StringIO())
    return file.getvalue()


def test_the_specials():
    new = Dictionary()
    assert (new.symbols, new.count, len(new)) == (SPECIALS, [1] * 4, 4)
    assert (new.bos(), new.pad(), new.eos(), new.unk(), new.unk_index) == (0, 1, 2, 3, 3)
    other = Dictionary(unk="?", extra_special_symbols=["<mask>"])
    assert (other.symbols[3:], other.nspecial, other.index("x")) == (["?", "<mask>"], 5, 3)


def test_adding_merging_and_comparing():
    first, second = loaded("a 1"), loaded("b 5\na 2")
    assert (first.add_symbol("a", 2), first.add_symbol("c")) == (4, 5)
    first.update(second)
    assert (entries(first), first.count[0]) == ([("a", 5), ("c", 1), ("b", 5)], 2)
    assert loaded("a 1") == loaded("a 9") != loaded("b 1")
    assert first != "a"


def test_loading_follows_file_order():
    dictionary = loaded("rare 1\ncommon 99")
    assert (dictionary.index("rare"), dictionary.index("common"), len(dictionary)) == (4, 5, 6)
    assert [entry.line for entry in dictionary.listing().entries[3:]] == [None, 1, 2]
    assert "line 2: the count rises from 1 to 99" in str(dictionary.notes[0])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", []),
        ("a -3\nb +2\nc 1_000 \t", [("a", -3), ("b", 2), ("c", 1000)]),
        ("a 2\r\nb 1\r\n", [("a", 2), ("b", 1)]),
        ("a 2\rb 1", [("a", 2), ("b", 1)]),
        (f"a 2 {FLAG}", [("a", 2)]),
        ("a 2\r\n".encode("utf-16"), [("a", 2)]),
    ],
)
def test_files_that_load(tmp_path, content, expected):
    assert entries(Dictionary.load(saved(tmp_path, content))) == expected


@pytest.mark.parametrize(
    ("row", "symbol"),
    [
        *[("new york 3", "new york"), ("a  1", "a "), ("  5", " "), (" 5", "")],
        *[("\xa0 5", "\xa0"), ("\u2028 5", "\u2028"), ("# top 10", "# top")],
    ],
)
def test_a_symbol_with_whitespace_keeps_its_id_and_warns(tmp_path, row, symbol):
    with pytest.warns(VocabularyWarning, match="line 1: .* whitespace"):
        dictionary = Dictionary.load(saved(tmp_path, row + "\nz 1"))
    assert dictionary.symbols[4:] == [symbol, "z"]


@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        ("a 1\n\nb 1\n", ValueError, "line 2: the line is blank"),
        ("a 1\nb", ValueError, "line 2: 'b' has no count"),
        ("a\t1", ValueError, r"line 1: 'a\\t1' has a tab"),
        ("a 1.5", ValueError, "line 1: 'a 1.5' has no count.* whole number"),
        ("a 1 #other", ValueError, "line 1: 'a 1 #other' has no count"),
        (f"a {FLAG}", ValueError, "line 1: .* has no count"),
        ("# comment", ValueError, "line 1: .* no comments"),
        ("a 1\na 2", RuntimeError, "line 2: 'a' is already on line 1"),
        ("<unk> 0", RuntimeError, "line 1: '<unk>' is already built in.* different ids"),
        (b"a 1\n\x81 2", ValueError, "line 2: byte 0x81 is not valid UTF-8"),
        ("<unk>\t0\n▁the\t-3.25\n", ValueError, "line 1: .* SentencePiece"),
        ("[PAD]\n[UNK]\n", ValueError, "line 1: .* vocab.txt"),
        ('{"a": 1}', ValueError, "line 1: .* JSON"),
        (LFS_POINTER, ValueError, "line 1: .*git lfs pull"),
    ],
)
def test_files_that_do_not_load(tmp_path, content, kind, message):
    with pytest.raises(kind, match=f"file.txt, {message}") as caught:
        Dictionary.load(saved(tmp_path, content))
    assert isinstance(caught.value, bpe.Error)


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        Dictionary.load(tmp_path / "none.txt")


def test_a_byte_order_mark_is_removed(tmp_path):
    dictionary = Dictionary.load(saved(tmp_path, "\ufeffa 1"))
    assert dictionary.index("a") == 4 and "byte-order mark" in dictionary.notes[0].text
    assert entries(Dictionary.from_files(saved(tmp_path, "\ufeffa"))) == [("a", 1)]


def test_a_flagged_row_takes_a_new_slot_and_saves_with_its_flag():
    text = f"a 1\nb 1\na 7 {FLAG}\n"
    dictionary = loaded(text)
    assert (len(dictionary), dictionary.index("a"), dictionary.index("b")) == (7, 6, 5)
    assert dictionary[4] == dictionary[6] == "a"
    assert as_saved(dictionary) == text


def test_finalizing_keeps_the_larger_count_of_a_repeat():
    dictionary = loaded(f"a 9\nb 5\na 1 {FLAG}")
    dictionary.finalize(padding_factor=1)
    assert entries(dictionary) == [("a", 9), ("b", 5)]


def test_an_overwritten_special():
    with pytest.warns(VocabularyWarning, match="goes on using id 3"):
        dictionary = loaded(f"<unk> 0 {FLAG}\n</s> 0 {FLAG}")
    assert dictionary.encode_line("<unk> new </s>") == [4, 3, 5, 2]
    assert dictionary.string([5, 2]) == "</s>"
    with pytest.raises(bpe.Error, match="Cannot finalize"):
        dictionary.finalize()


def test_without_specials():
    dictionary = loaded("a 1\nb 2\n", add_special_symbols=False)
    assert (dictionary.encode("a b"), dictionary.string([0, 1])) == ([0, 1], "a b")
    assert as_saved(dictionary) == "a 1\nb 2\n"
    for call in (lambda: dictionary.index("c"), lambda: dictionary.encode_line("a")):
        with pytest.raises(bpe.Error, match="add_special_symbols=False"):
            call()
    dictionary.finalize(padding_factor=1)
    assert dictionary.symbols == ["b", "a"]


def test_building(tmp_path):
    built = Dictionary.from_files(saved(tmp_path, TEXT))
    assert built.symbols[4:] == ["Zebra", "cat", "dog", "ran", "sat", "the"]
    assert built.count[2] == 4
    assert built == Dictionary.from_text(TEXT) == Dictionary.from_text(TEXT.splitlines())
    assert Dictionary.from_text("\n<unk>\u2028</s>\r\n").count == [1, 1, 4, 2]
    two = Dictionary.from_files(saved(tmp_path, "z y", "1"), saved(tmp_path, "a z", "2"))
    assert entries(two) == [("y", 1), ("z", 2), ("a", 1)]
    with pytest.raises(bpe.Error, match="line 2: byte 0x81 is not valid UTF-8"):
        Dictionary.from_files(saved(tmp_path, b"ok\ncaf\x81\n"))


RANKED = [("the", 3), ("sat", 2), ("Zebra", 1), ("cat", 1), ("dog", 1), ("ran", 1)]


@pytest.mark.parametrize(
    ("options", "kept", "fillers"),
    [
        ({}, 6, 6),
        ({"padding_factor": 1}, 6, 0),
        ({"padding_factor": 0, "nwords": 0}, 6, 0),
        ({"threshold": 2}, 2, 2),
        ({"nwords": 7}, 3, 1),
        ({"nwords": 2, "padding_factor": 1}, 0, 0),
    ],
)
def test_finalizing(options, kept, fillers):
    dictionary = small_dictionary(**options)
    assert dictionary.symbols[:4] == SPECIALS
    assert entries(dictionary) == RANKED[:kept] + [(name, 0) for name in FILLERS[:fillers]]


def test_ties_go_by_code_point_and_a_taken_filler_name_is_passed_over():
    dictionary = loaded("é 1\nb 1\na 1\nB 1\n9 1\n10 1\nmadeupword0001 0")
    dictionary.finalize(padding_factor=13)
    assert dictionary.symbols[4:] == [
        "10",
        "9",
        "B",
        "a",
        "b",
        "é",
        *(FILLERS[n] for n in (1, 0, 2)),
    ]


def test_the_steps_of_finalizing():
    steps = Dictionary.from_text(TEXT).finalize(threshold=2, nwords=8)
    assert steps.stages == ["reserve", "count", "sort", "ties", "cut", "fill", "move"]
    assert [*steps.of(Sorted)[0].entries] == RANKED
    assert [[*tie.entries] for tie in steps.of(Tie)] == [RANKED[2:]]
    cuts = [(cut.option, [*cut.entries]) for cut in steps.of(Cut)]
    assert cuts == [("nwords", RANKED[4:]), ("threshold", RANKED[2:4])]
    assert (steps.of(Filled)[0].first_id, len(steps.of(Filled)[0].entries)) == (6, 2)


def test_finalizing_a_loaded_file_shows_what_moved():
    (moved,) = loaded("c 5\nb 1\na 1").finalize().of(Moved)
    assert moved.moves == (("a", 6, 5), ("b", 5, 6))


def test_saving(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_dictionary(threshold=2).save("dict.txt")
    expected = b"the 3\nsat 2\nmadeupword0000 0\nmadeupword0001 0\n"
    with pytest.raises(bpe.Error, match="already exists"):
        W.save("dict.txt")
    for symbol in ("a\nb", "a\rb", "\ud800", "\ufeffa"):
        dictionary = Dictionary()
        dictionary.add_symbol(symbol)
        with pytest.raises(bpe.Error, match="Nothing was saved"):
            dictionary.save("dict.txt", overwrite=True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [expected]
    W.save("dict.txt", overwrite=True)
    assert Dictionary.load("dict.txt") == W


def test_a_stored_file_still_loads():
    dictionary = Dictionary.load(Path(__file__).parents[1] / "stored" / "dict_v1.txt")
    assert dictionary.encode("the café sat madeupword0000") == [4, 6, 7, 8]


def test_extra_specials_warn_on_save():
    dictionary = Dictionary.from_text("a", extra_special_symbols=["<mask>"])
    with pytest.warns(VocabularyWarning, match=r"extra_special_symbols=\['<mask>'\]"):
        text = as_saved(dictionary)
    assert loaded(text, extra_special_symbols=["<mask>"]) == dictionary


def test_look_ups():
    assert (W.index("bird"), W[15], list(W)) == (3, FILLERS[5], W.symbols)
    for id in (16, 999, -1):
        for call in (W.__getitem__, lambda id: W.string([id])):
            with pytest.raises(IndexError, match=f"Id {id} is out of range"):
                call(id)


@pytest.mark.parametrize(
    ("line", "options", "ids", "length"),
    [
        ("the bird sat", {}, [4, 3, 5, 2], 16),
        ("the bird sat", {"append_eos": False}, [4, 3, 5], 16),
        ("the bird sat", {"reverse_order": True}, [5, 3, 4, 2], 16),
        ("the bird sat", {"add_if_not_exist": True}, [4, 16, 5, 2], 17),
        ("", {}, [2], 16),
    ],
)
def test_encode_line(line, options, ids, length):
    dictionary = small_dictionary()
    assert (dictionary.encode_line(line, **options), len(dictionary)) == (ids, length)
    assert dictionary.count[4] == 3 + (length == 17)


def test_encode_line_with_a_callback_and_arrays():
    seen = {}
    assert W.encode_line("the x", consumer=seen.__setitem__, return_tensors="np").dtype == "int32"
    assert seen == {"the": 4, "x": 3}


@pytest.mark.parametrize("form", [list, numpy.array, lambda ids: [*numpy.array(ids)]])
@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({}, "the <unk> sat <pad> <pad>"),
        ({"escape_unk": True}, "the <<unk>> sat <pad> <pad>"),
        ({"escape_unk": True, "unk_string": "?", "separator": "|"}, "the|?|sat|<pad>|<pad>"),
        ({"include_eos": True, "extra_symbols_to_ignore": {1}}, "the <unk> sat </s>"),
    ],
)
def test_string(form, options, text):
    ids = [0, 4, 3, 5, 2, 1, 1]
    assert W.string(form(ids), **options) == text
    assert W.string(form([ids, ids]), **options) == f"{text}\n{text}"


def cleaned_up(text, scheme):
    dictionary = Dictionary.from_text(text)
    return dictionary.string(dictionary.encode_line(text), scheme)


@pytest.mark.parametrize(
    ("scheme", "text", "expected"),
    [
        ("none", "un@@ able", "un@@ able"),
        ("@@ ", "un@@ believ@@ able cat", "unbelievable cat"),
        ("subword_nmt", "un@@ believ@@ able cat@@", "unbelievable cat"),
        ("@@", "un@@ believ@@ able cat", "un believ able cat"),
        ("sentencepiece", "▁un able ▁cat", "unable cat"),
        ("wordpiece", "_un able _cat", "unable cat"),
        ("letter", "h i | y o |", "hi yo"),
        ("_EOW", "un able_EOW cat_EOW", "unable cat"),
        ("silence", "a <SIL> b", "a b"),
        ("##", "play ##ing cat", "playing cat"),
    ],
)
def test_clean_ups(scheme, text, expected):
    assert cleaned_up(text, scheme) == expected


def test_clean_ups_that_mislead_or_do_not_exist():
    with pytest.warns(VocabularyWarning, match='bpe_symbol="##"'):
        assert cleaned_up("play ##ing cat", "wordpiece") == "play##ingcat"
    for scheme in ("", "bert"):
        with pytest.raises(NotImplementedError, match="Choose from"):
            cleaned_up("a", scheme)


@pytest.mark.parametrize(
    "call",
    [
        lambda: W.index(4),
        lambda: W["the"],
        lambda: W.string("the"),
        lambda: W.string([4.0]),
        lambda: W.decode([[4]]),
        lambda: W.update({"a": 1}),
        lambda: W.add_symbol("a", 1.5),
        lambda: W.finalize(threshold="2"),
        lambda: W.finalize(padding_factor=10**12),
        lambda: Dictionary(extra_special_symbols="<mask>"),
        lambda: Dictionary.load(io.BytesIO(b"a 1")),
        lambda: Dictionary.load(None),
        lambda: Dictionary.from_text(b"a"),
        lambda: Dictionary.from_vocabularies({"a": 0}, {"a": 0}),
    ],
)
def test_bad_arguments_change_nothing(call):
    with pytest.raises(bpe.Error):
        call()
    assert entries(W) == entries(small_dictionary())


def test_a_trace():
    traced = bpe.trace(" the\x1cThe <pad>", pickle.loads(pickle.dumps(W)))
    assert [(token.id, token.span, token.origin) for token in traced.tokens] == [
        *[(4, (1, 4), "listed"), (3, (5, 8), "unknown"), (1, (9, 14), "special")]
    ]


@given(awkward_text, awkward_text)
def test_the_trace_agrees_with_encode_and_survives_json(known, new):
    dictionary = Dictionary.from_text(known)
    traced = bpe.trace(f"{known} {new}", dictionary)
    assert traced.ids == dictionary.encode(traced.text)
    assert bpe.Trace.from_json(traced.to_json()) == traced


def test_roberta_is_gpt2_through_a_dictionary(tmp_path):
    gpt2, roberta = (json.loads(hub_file(m, "vocab.json").read_bytes()) for m in (GPT2, ROBERTA))
    Dictionary.from_vocabularies(gpt2, roberta).save(tmp_path / "dict.txt")
    dictionary = Dictionary.load(tmp_path / "dict.txt")
    assert len(dictionary) == 4 + 50_257 + 3 + 1
    assert dictionary.symbols[-4:] == [*FILLERS[:3], "<mask>"]
    assert all(dictionary.index(str(id)) == roberta[piece] for piece, id in gpt2.items())

    tokenizer = bpe.load(hub_file(GPT2))
    hello = dictionary.renumber("Hello world!", tokenizer)
    assert [token.id for token in hello.tokens] == [15496, 995, 0]
    assert hello.ids == (0, 31414, 232, 328, 2)
    text = "A café's firecracker,  猫 🐱\n"
    assert [*dictionary.renumber(text, tokenizer).ids] == reference(ROBERTA).encode(text).ids


def test_blank_lines_at_the_end_change_nothing():
    assert Dictionary.load(io.StringIO("a 2\r\nb 1\r\n\r\n \n")).encode("a b") == [4, 5]


def test_the_rest_of_fairseqs_methods():
    d = Dictionary.load(io.StringIO("a 7\n"))
    d.add_from_file(io.StringIO("b 3\n"))
    d.pad_to_multiple_(8)
    assert d.symbols[4:] == ["a", "b", "madeupword0000", "madeupword0001"]
    assert [d.get_count(id) for id in range(4, 8)] == [7, 3, 0, 0]
    assert (d.unk_string(), d.unk_string(escape=True)) == ("<unk>", "<<unk>>")
    with pytest.raises(bpe.Error, match="'b' is already"):
        d.add_from_file(io.StringIO("c 1\nb 1\n"))
    assert "c" not in d
    assert d.decode([0, 4, 2, 1], skip_special_tokens=True) == "a"
