"""Tokenizers made of parts. The toy families here use only what docs/architecture.md names."""

import copy
import json
import pickle

import pytest
from hypothesis import given
from screens import Page, flat, on_terminal
from texts import awkward_text

import clipbpe_explained as bpe
from clipbpe_explained.engine.byte_pair import BytePairTokenizer
from clipbpe_explained.engine.composed import ComposedTokenizer
from clipbpe_explained.engine.parts.cleaning import Cleaning, Fix
from clipbpe_explained.engine.parts.framing import Framing
from clipbpe_explained.engine.parts.merges import Merges
from clipbpe_explained.engine.parts.model import Model
from clipbpe_explained.engine.parts.spelling import Spelling
from clipbpe_explained.engine.table import MergeTable
from clipbpe_explained.records import record
from clipbpe_explained.stages.bytes import ALPHABET
from clipbpe_explained.stages.chain import chain
from clipbpe_explained.stages.clean import Cleaned
from clipbpe_explained.stages.decode import Decoded
from clipbpe_explained.stages.ids import Origin
from clipbpe_explained.stages.split import Word, split
from clipbpe_explained.traces.trace import WordEnd
from clipbpe_explained.views.blocks import say
from clipbpe_explained.views.stepping import frames
from clipbpe_explained.widgets.story import story
from clipbpe_explained.wording import piece_text
from clipbpe_explained.wordpiece import BertTokenizer


@given(awkward_text.filter(bool))
def test_the_short_chain_is_the_whole_tokenizer(tok, original, text):
    steps = chain(text, tok.ranks, tok.vocab)
    assert [step.id for step in steps if isinstance(step, bpe.Token)] == original.encode(text)
    assert tuple(steps) == bpe.trace(text).steps


@record
class Chopped(WordEnd):
    stage = "chop"
    size: int

    def cut_reasons(self, word):
        return [{bpe.Cause.MODEL: f"A piece has {self.size} letters."} for _ in word.tokens[1:]]


@frames.register
def _chopping(end: Chopped, word):
    for done in range(1, len(word.tokens) + 1):
        yield [(token.piece, "token") for token in word.tokens[:done]], say(f"Piece {done}.")


class TwoByTwo(Model):
    def steps(self, word):
        starts = range(0, len(word.text), 2)
        yield Chopped(word.word, 2)
        yield from self.tokens_of(word, [("~" if at else "") + word.text[at:][:2] for at in starts])


@pytest.fixture
def toy():
    model = TwoByTwo({"ca": 2, "~fé": 3, "~t": 4, "fé": 5}, Spelling(prefix="~"))
    cleaning = Cleaning([Fix("lower", str.lower)])
    return ComposedTokenizer(
        "toy", model, cleaning=cleaning, framing=Framing([0], [1], length=5, pad=0)
    )


def test_a_new_family_is_traced(toy):
    traced = bpe.trace("Café  cat", toy)
    assert traced.ids == toy.encode("Café  cat") == [2, 3, 2, 4]
    assert [token.span for token in traced.tokens] == [(0, 2), (2, 4), (6, 8), (8, 9)]
    assert toy.decode(traced.ids) == "café cat"
    assert bpe.Trace.from_json(traced.to_json()) == traced
    assert "Chopped" in Page(traced).text and "Chop" in on_terminal(traced)
    assert pickle.loads(pickle.dumps(toy)).encode("cat") == [2, 4]


def test_a_new_family_is_explained(toy):
    assert bpe.why("Café", toy).summary == (
        "“café” splits into “ca” and “fé” because the tokenizer's model cuts it there. "
        "A piece has 2 letters."
    )
    assert [entry.text for entry in bpe.search("fé", toy).entries] == ["~fé", "fé"]
    assert [entry.id for entry in bpe.search("fé", toy, whole_words=True).entries] == [5]
    assert bpe.budget("café cat", toy, context_length=5).dropped_text == "t"
    assert bpe.audit(["café cat", "cat"], tokenizer=toy).over_limit == 1
    assert bpe.compare("cat", [toy, "clip"]).counts == {"toy": 2, "CLIP": 1}


def test_a_new_family_is_in_the_explorer(toy):
    explorer = bpe.explore("café", toy)
    explorer.step, explorer.boundary = 1, 0
    assert not explorer.error and "A piece has 2 letters." in explorer._static_html()
    assert story(explorer.trace.words[0])["frames"][0] == [("ca", "token")]
    assert "~fé" in explorer.trace.to_svg(word=0) and explorer.to_html()


def test_merges_of_plain_characters_read_as_characters():
    vocab = {piece: id for id, piece in enumerate(["é", "t", "à", "té", "ét", "étà"])}
    rules = [("t", "é"), ("é", "t"), ("ét", "à")]
    tok = ComposedTokenizer("plain", Merges(vocab, MergeTable(rules)))
    answer = bpe.why("étéétà", tok)
    assert [token.piece for token in answer.tokens] == ["é", "té", "étà"]
    assert answer.boundaries[0].race.loser == ("é", "t")
    assert bpe.Cause.INSIDE_CHARACTER not in answer.boundaries[0].causes
    traced, long = bpe.trace("étéétà", tok), bpe.trace("été" * 30, tok)
    shown = [answer, traced, traced.merges[0], bpe.lookup("étà", tok), bpe.growth("étà", tok)]
    shown += [bpe.why_not("été", ["ét", "é"], tok), bpe.alternatives("été", tok)]
    for result in shown:
        assert "é" in flat(on_terminal(result)) and "‹" not in on_terminal(result)
    assert story(traced.words[0])["symbols"] == [*"étéétà"]
    assert [bpe.Trace.from_json(each.to_json()) for each in (traced, long)] == [traced, long]
    assert piece_text("café") == "café"


class Halves:
    """The least that can be traced."""

    name, what_if = "halves", ""

    def steps(self, text):
        spans, middle = tuple((at, at + 1) for at in range(len(text))), len(text) // 2
        yield Cleaned(text, text, spans)
        yield Word(0, text, "all", 0, spans)
        for id, (start, end) in enumerate([(0, middle), (middle, len(text))]):
            piece = text[start:end]
            yield bpe.Token(0, id, piece, piece.encode(), (start, end), Origin.LISTED)

    def decode_steps(self, ids):
        yield Decoded("", "")


def test_a_bare_traceable_gets_a_plain_true_answer():
    answer = bpe.why("cats", Halves())
    assert answer.cause is bpe.Cause.MODEL and "records do not say why" in answer.summary
    assert bpe.audit(["cats"], tokenizer=Halves()).tokens == 2
    assert not bpe.explore("cats", Halves()).error


class ByHand(BytePairTokenizer):
    def __init__(self):
        self.name, self.table = "by hand", MergeTable([("a", "b"), ("b", "c")])
        self.merges = self.real_merges = 2
        self.ranks = self.table.ranks
        self.vocab = {piece: id for id, piece in enumerate([*ALPHABET.values(), "ab", "bc"])}

    def split_steps(self, text):
        yield Cleaned(text, text, tuple((at, at + 1) for at in range(len(text))))
        yield from split(text)

    def encode(self, text):
        return [id for word in text.split() for id in self.word_cache[word]]


def test_a_subclass_of_byte_pair_tokenizer():
    tok = ByHand()
    assert tok.encode("abc") == bpe.trace("abc", tok).ids == [256, 66]
    assert tok.without(("a", "b")).encode("abc") == [64, 257]
    assert bpe.why("abc", tok).boundaries[0].race.loser == ("b", "c")


def test_whole_words_go_by_the_tokenizers_own_marker():
    bert = BertTokenizer({"[UNK]": 0, "sing": 1, "@@ing": 2}, continuing_subword_prefix="@@")
    assert [entry.piece for entry in bpe.search("ing", bert, whole_words=True).entries] == ["sing"]
    assert [entry.piece for entry in bpe.search("@@i", bert).entries] == ["@@ing"]


@pytest.mark.parametrize("table", ["vocab", "ranks", "pieces"])
@pytest.mark.parametrize("merges", [None, 100])
def test_shared_tables_cannot_be_changed(table, merges):
    shared = getattr(bpe.ClipTokenizer(merges=merges), table)
    with pytest.raises(TypeError):
        shared["zzz"] = 1
    with pytest.raises((TypeError, AttributeError)):
        shared.clear()
    assert "zzz" not in getattr(bpe.ClipTokenizer(), table)


def test_a_table_can_be_copied_and_saved(tok):
    mine = copy.copy(tok.vocab)
    mine["zzz"] = 1
    assert len(json.loads(json.dumps(tok.vocab))) == len(mine) - 1 == 49_408


@pytest.mark.parametrize(
    "ask", [bpe.trace, bpe.why, bpe.growth, bpe.budget, bpe.ports, bpe.lookup, bpe.similar]
)
def test_a_name_stands_for_a_tokenizer_everywhere(ask):
    assert ask("cat", "clip") == ask("cat")
