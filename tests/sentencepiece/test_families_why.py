"""What is said about the three families' splits, worked out again by brute force."""

import json
import random
import re
from functools import cache
from itertools import accumulate, pairwise
from xml.etree import ElementTree

import family_models as models
import pytest
from family_models import twins
from texts import HOSTILE

import clipbpe_explained as bpe
from clipbpe_explained.sentencepiece import Lattice, unigram
from clipbpe_explained.stages.bytes import BYTE_OF
from clipbpe_explained.views import to_html
from clipbpe_explained.views.stepping import word_frames
from clipbpe_explained.views.svg import inline


def words(number, longest=12):
    """Made-up compounds, which is what splits in interesting ways."""
    parts = sorted(set(re.findall("[a-z]{2,7}", models.PRACTICE.read_text(encoding="utf-8"))))
    pick = random.Random(0)
    return ["".join(pick.choices(parts, k=2))[:longest] for _ in range(number)]


def pieces(tokens):
    return [token.piece for token in tokens]


def cuts(split):
    return [*accumulate(map(len, split[:-1]))]


# Unigram


@cache
def t5_scores():
    return dict(json.loads(models.json_text("t5"))["model"]["vocab"])


def every_split(word, scores):
    if not word:
        yield []
    for end in range(1, len(word) + 1):
        if word[:end] in scores:
            yield from ([word[:end], *rest] for rest in every_split(word[end:], scores))


def ranked_splits(word, scores):
    """Each split with its score, best first."""
    scored = ((sum(map(scores.get, split)), split) for split in every_split(word, scores))
    return sorted(scored, reverse=True)


def margin_in(sentence):
    return 0 if "the same" in sentence else float(re.search(r"scores (\S+) less", sentence)[1])


def test_the_runner_up_and_each_boundary():
    t5, seen = twins("t5.json").ours, set()
    for word in words(120):
        (top, best), *others = ranked_splits("▁" + word, t5_scores())
        why, (lattice,) = bpe.why(word, t5), bpe.trace(word, t5).of(Lattice)
        assert pieces(why.tokens) == best and lattice.score == pytest.approx(top)
        second_score, second = others[0]
        assert [each.piece for each in lattice.pieces_of(lattice.runner_up)] == second
        assert f"{top:.2f}" in why.summary
        assert margin_in(why.summary) == pytest.approx(top - second_score, abs=0.0051)
        for cut, boundary in zip(cuts(best), why.boundaries, strict=True):
            across = [score for score, split in others if cut not in cuts(split)]
            assert boundary.causes == (bpe.Cause.BEST_SCORE if across else bpe.Cause.NO_PIECE,)
            seen |= {*boundary.causes}
            if across:
                margin = margin_in(boundary.sentences[0])
                assert margin == pytest.approx(top - across[0], abs=0.0051)
    assert len(seen) == 2


def test_the_best_path_to_each_position():
    (word,) = bpe.trace("firecracker", twins("t5.json").ours).words
    _, *frames, last = word_frames(word)
    for end, frame in enumerate(frames, start=1):
        score, split = ranked_splits("▁firecracker"[:end], t5_scores())[0]
        assert [text for text, kind in frame.tiles if kind != "rest"] == split
        assert f"{score:.2f}" in [run.text for run in frame.says.runs]
    assert len(frames) == 12 and [text for text, _ in last.tiles] == ["▁fire", "cra", "cker"]


def test_why_not_and_bans_for_unigram():
    t5, pick, with_bans = twins("t5.json").ours, random.Random(0), 0
    for word in words(30, longest=9):
        splits = ranked_splits("▁" + word, t5_scores())
        score, wanted = pick.choice(splits[1:6])
        result = bpe.why_not(word, wanted, t5)
        assert result.reachable and pieces(result.expected) == wanted
        assert result.margin == pytest.approx(splits[0][0] - score, abs=1e-9)

        def winner(banned, splits=splits):
            return next(split for _, split in splits if not {*split} & {*banned})

        if result.blockers:
            with_bans += 1
            assert winner(result.blockers) == wanted
            assert all(winner({*result.blockers} - {piece}) != wanted for piece in result.blockers)
            why = bpe.why(word, t5.without(*result.blockers))
            assert pieces(why.tokens) == wanted and why.what_if
            for cut, boundary in zip(cuts(wanted), why.boundaries, strict=True):
                assert (bpe.Cause.BANNED_PIECE in boundary.causes) == (cut not in cuts(winner([])))
    assert with_bans > 20


@pytest.mark.parametrize(
    ("wanted", "reason"),
    [
        (["fire", "cracker"], "“cracker” is not a token: the vocabulary has no such piece"),
        (["fire", "crack", "er"], "only after a space, as “▁crack”"),
        (["fire", "cra", "cker"], "“cker” is banned"),
    ],
)
def test_a_split_that_unigram_cannot_make(wanted, reason):
    result = bpe.why_not("firecracker", wanted, twins("t5.json").ours.without("cker"))
    assert not result.reachable and reason in result.summary


def test_unknown_characters():
    why = bpe.why("猫犬", twins("t5.json").ours)
    assert [token.id for token in why.tokens] == [3, 2]
    assert "no piece for “猫” and “犬”" in why.summary
    for name in "siglip.model", "mistral.model", "mistral.json":
        causes = [boundary.causes[0] for boundary in bpe.why("🦩", twins(name).ours).boundaries]
        assert causes[1:] == [bpe.Cause.BYTE_FALLBACK] * 3


@pytest.mark.parametrize("piece", ["fireworkz", ("a", "b"), 3])
def test_only_a_piece_can_be_banned(piece):
    with pytest.raises(bpe.Error, match=r"no piece|Ban a piece"):
        twins("t5.json").ours.without(piece)


def test_text_stays_text_in_the_lattice():
    toy = unigram({"<": -1, "<b": -2, "&": -1, "▁": -1})
    for text in [*(text for text in HOSTILE if "\ud83d" not in text), "a" * 300]:
        for word in bpe.trace(text, toy).words:
            assert "<script" not in to_html(word)
            frames = [*word_frames(word)]
            for step in 0, 2, -1:
                drawn = ElementTree.fromstring(inline("lattice", frames[step].picture()))
                tags = {element.tag.partition("}")[2] for element in drawn.iter()}
                assert tags - {"tspan"} == {"svg", "g", "text", "rect", "path"}


# BPE in which a pair's priority is that of the piece that it would make


@cache
def priorities(name):
    """For each piece, a number that is lower if it is made sooner."""
    if name == "llama3":
        letter = {byte: symbol for symbol, byte in BYTE_OF.items()}
        return {"".join(map(letter.get, data)): n for data, n in models.meta_ranks(name).items()}
    theirs = models.processor("mistral")
    return {theirs.id_to_piece(id): -theirs.get_score(id) for id in range(259, len(theirs))}


def history(symbols, priority, banned=()):
    """Every state that a word goes through."""
    states = [list(symbols)]
    while True:
        now = states[-1]
        pairs = [(at, pair) for at, pair in enumerate(pairwise(now)) if pair not in banned]
        offers = [(priority[a + b], at) for at, (a, b) in pairs if a + b in priority]
        if not offers:
            return states
        at = min(offers)[1]
        states.append([*now[:at], now[at] + now[at + 1], *now[at + 2 :]])


BPES = [("mistral.model", "▁"), ("llama3", "")]


@pytest.mark.parametrize(("name", "mark"), BPES)
def test_each_boundary_of_a_merged_word(name, mark):
    ours, priority, decisive = twins(name).ours, priorities(name.partition(".")[0]), 0
    for word in [*words(150, longest=14), "wwwwwww", "zzzzzzzzzzz", "ababababab"]:
        if not mark and word in priority:
            continue
        *earlier, final = states = history(mark + word, priority)
        why = bpe.why(word, ours)
        assert [list(step.before) for step in bpe.trace(word, ours).merges] == earlier
        for cut, boundary in zip(cuts(final), why.boundaries, strict=True):
            assert boundary.left.piece + boundary.right.piece not in priority
            assert bpe.Cause.NO_ENTRY in boundary.causes
            met = {tuple(state[cuts(state).index(cut) :][:2]) for state in states}
            losers = {pair for pair in met if "".join(pair) in priority}
            assert (bpe.Cause.LOST_RACE in boundary.causes) == bool(losers)
            if race := boundary.race:
                assert race.loser in losers
                assert priority["".join(race.winner)] <= priority["".join(race.loser)]
                again = history(mark + word, priority, [race.winner])[-1]
                assert race.tokens_if_banned == len(again)
                assert race.decisive == (len(again) < len(final) and cut not in cuts(again))
                decisive += race.decisive
    assert decisive > 3


@pytest.mark.parametrize(("name", "mark"), BPES)
def test_why_not_for_merges(name, mark):
    ours, priority = twins(name).ours, priorities(name.partition(".")[0])
    pick, reached = random.Random(0), 0
    for word in words(30, longest=9):
        if not mark and word in priority:
            continue
        wanted = pick.choice([*every_split(mark + word, priority)])
        result = bpe.why_not(word, wanted, ours)
        if not result.reachable:  # then it is no use to allow only what builds each piece alone
            states = [state for piece in wanted for state in history(piece, priority)]
            own = {piece for state in states for piece in state}
            assert history(mark + word, {p: priority[p] for p in own})[-1] != wanted
            continue
        reached += 1
        assert history(mark + word, priority, result.blockers)[-1] == wanted
        for rule in result.blockers:
            assert history(mark + word, priority, {*result.blockers} - {rule})[-1] != wanted
    assert reached > 20


@pytest.mark.parametrize(("name", "mark"), BPES)
def test_an_entrys_parents_are_those_that_really_make_it(name, mark):
    ours, priority = twins(name).ours, priorities(name.partition(".")[0])
    for piece in "ation", "ther", "ness", "able":
        parents = bpe.lookup(piece, ours).parents
        assert pieces(parents) == history(piece, priority)[-2]
    assert mark or not bpe.lookup(" việc", ours).parents  # only looking it up whole reaches it
    with pytest.raises(bpe.Error, match="no table of rules"):
        bpe.growth("cat", ours)


@pytest.mark.parametrize("name", ["t5.json", "siglip.model", "mistral.model", "llama3"])
def test_every_tool_takes_awkward_text(name):
    ours, encode, _ = twins(name)
    texts = [text for text in models.awkward_texts(14, seed=1) if text.strip()]
    for text, other in pairwise(texts):
        answers = bpe.why(text, ours), bpe.diff(text, other, ours), bpe.trace(text, ours)
        assert [token.id for token in answers[0].tokens] == encode(text)
        assert all(map(to_html, answers))
    trace = bpe.trace("né🦩 firecracker", ours)
    assert trace.to_html() and trace.to_svg(word=0)
    assert to_html(bpe.compare("né🦩 firecracker", ["clip", ours]))
    assert to_html(bpe.audit(texts, tokenizer=ours))
    found = bpe.search("fire", tokenizer=ours)
    assert encode("fire")[-1] in [entry.id for entry in found.entries] and to_html(found)
