import random
from functools import cache
from itertools import pairwise

import hub
import merge_oracle as oracle
import pytest

import clipbpe_explained as bpe

MARKER_ENDS = ("</w>", "/w>", "w>", ">")


def pieces(tokens):
    return [token.piece for token in tokens]


def cut_at_random(symbols, pick):
    cuts = [at for at in range(1, len(symbols)) if pick.random() < 0.35]
    return ["".join(symbols[a:b]) for a, b in pairwise([0, *cuts, len(symbols)])]


def every_split(symbols, ranks, banned=frozenset(), kept=frozenset()):
    """What bans can give, found by trying each rule that fires both ways."""
    history = [*oracle.states(symbols, ranks, banned)]
    yield history[-1][0]
    for _, rule in history[:-1]:
        if rule not in kept:
            yield from every_split(symbols, ranks, banned | {rule}, kept)
            kept |= {rule}


def check_why_not(word, wanted, tokenizer, ranks, suffix="</w>"):
    symbols, result = oracle.symbols_of(word, suffix), bpe.why_not(word, wanted, tokenizer)
    assert result.reachable == (wanted in every_split(symbols, ranks)), (word, wanted)
    if result.reachable:
        assert oracle.split(symbols, ranks, result.blockers) == wanted == pieces(result.rerun)
        for rule, obstacle in zip(result.blockers, result.obstacles, strict=True):
            otherwise = oracle.split(symbols, ranks, set(result.blockers) - {rule})
            assert wanted != otherwise == [*obstacle.otherwise]
    return result.reachable


def test_why_not_on_thousands_of_words(tok):
    pick, answers = random.Random(0), []
    for word in oracle.words(2000):
        word = word[:7] if word.isascii() else word[:2]
        wanted = cut_at_random(oracle.symbols_of(word), pick)
        answers.append(check_why_not(word, wanted, tok, oracle.clip_ranks()))
    assert 300 < sum(answers) < 1700


def test_why_not_on_unusual_tables():
    pick = random.Random(0)
    for _ in range(150):
        ranks = {rule: rank for rank, rule in enumerate(oracle.toy_table(pick))}
        tokenizer = bpe.ClipTokenizer.from_rules(ranks)
        word = "".join(pick.choices("ab", k=pick.randint(2, 9)))
        symbols = oracle.symbols_of(word)
        for wanted in [cut_at_random(symbols, pick), *every_split(symbols, ranks)]:
            check_why_not(word, wanted, tokenizer, ranks)


@pytest.mark.parametrize("wanted", [["fire", "cracker"], ("Fire", "cracker</w>")])
def test_firecracker(tok, wanted):
    result = bpe.why_not("Firecracker", wanted)
    assert result.reachable and result.blockers == (("re", "c"),)
    assert tok.without(*result.blockers).split_word("firecracker") == ["fire", "cracker</w>"]


def test_why_not_across_words():
    result = bpe.why_not("a firecracker <|endoftext|>", ["a", "fire", "cracker", "<|endoftext|>"])
    assert result.blockers == (("re", "c"),)
    assert bpe.why_not("café", ["caf", "é"]).blockers == (("caf", "Ã©</w>"),)


@pytest.mark.parametrize(
    ("word", "wanted", "reason"),
    [
        ("artstation", ["artstation"], "rank 62,613"),
        ("solarpunk", ["solarpunk"], "no rule in the table makes it"),
        ("congratul", ["congratul"], "only where the word goes on"),
        ("2024", ["20", "24"], "before merging"),
        ("aaaaa", ["a", "aa", "aa"], "in each other's way"),
        ("<|endoftext|>", ["<|", "endoftext|>"], "looked up whole"),
    ],
)
def test_why_a_split_cannot_be_had(word, wanted, reason):
    result = bpe.why_not(word, wanted)
    assert not result.reachable and not result.blockers and reason in result.summary


def test_a_split_that_needs_a_banned_rule(tok):
    assert "not in use" in bpe.why_not("lowest", ["lowest"], tok.without(("l", "o"))).summary


@pytest.mark.parametrize(
    "wanted", [["fire", "works"], ["fire"], [], ["firecracker", ""], "fire", 3]
)
def test_pieces_must_spell_the_word(wanted):
    with pytest.raises(bpe.Error, match=r"do not spell|list of strings"):
        bpe.why_not("firecracker", wanted)


def check_growth(word, tokenizer, table, suffix="</w>"):
    symbols, result = oracle.symbols_of(word, suffix), bpe.growth(word, tokenizer)
    ends = [split.merges - 1 for split in result.splits[1:]] + [len(table)]
    for split, end in zip(result.splits, ends, strict=True):
        for size in split.merges, end:
            assert oracle.split(symbols, table, below=size) == [*split.pieces]
        assert split.tokens == len(split.pieces)
        assert split.rule is None or table[split.rule] == split.merges - 1
    whole = [split.merges for split in result.splits if split.tokens == 1]
    assert [result.whole_at] == (whole or [None])
    return result


def test_growth_on_many_words(tok):
    for word in oracle.words(1000):
        for split in check_growth(word, tok, oracle.whole_table()).splits[1:]:
            assert split.id == 511 + split.merges
            assert split.hypothetical == (split.merges > oracle.CUTOFF)


def test_growth_on_unusual_tables():
    pick = random.Random(0)
    for _ in range(300):
        ranks = {rule: rank for rank, rule in enumerate(oracle.toy_table(pick))}
        check_growth("".join(pick.choices("ab", k=8)), bpe.ClipTokenizer.from_rules(ranks), ranks)
    with pytest.raises(bpe.Error, match="twice"):
        bpe.growth("ab", bpe.ClipTokenizer.from_rules([("a", "b")] * 2))


def test_whole_at(tok):
    words = "platypus", "Lowest", "a", "<|endoftext|>", "solarpunk", "2024", ""
    assert [*map(bpe.whole_at, words)] == [60_933, 11_587, 0, 0, None, None, None]
    assert bpe.whole_at("lowest", tok.without(("l", "o"))) is None


def test_what_ifs_on_gpt2():
    lines = hub.hub_file(hub.GPT2, "merges.txt").read_text("utf-8").splitlines()[1:]
    ranks = {tuple(line.split()): rank for rank, line in enumerate(lines)}
    gpt2, pick = bpe.load(hub.hub_file(hub.GPT2)), random.Random(0)
    ids = hub.reference(hub.GPT2).get_vocab()
    for word in (f" {word[:5]}" for word in oracle.words(20) if word.isascii()):
        check_why_not(word, cut_at_random(oracle.symbols_of(word, ""), pick), gpt2, ranks, "")
        for split in check_growth(word, gpt2, ranks, "").splits[1:]:
            assert (split.id, split.hypothetical) == (ids["".join(split.rule)], False)


def test_alternatives_of_the_teaching_words():
    assert pieces(bpe.alternatives("artstation").longest_match) == ["arts", "tation</w>"]
    result = bpe.alternatives("tacobell")
    assert (len(result.bpe), pieces(result.shortest)) == (3, ["taco", "bell</w>"])
    assert "not the shortest" in result.summary


def test_alternatives_on_many_words(original):
    def starts(rest):
        prefixes = (rest[:end] for end in range(len(rest), 0, -1))
        return [p for p in prefixes if p in original.encoder and rest[len(p) :] not in MARKER_ENDS]

    @cache
    def fewest(rest):
        return 1 + min(fewest(rest[len(piece) :]) for piece in starts(rest)) if rest else 0

    words = oracle.words(1000)
    result = bpe.alternatives(" ".join(words))
    greedy, shortest = iter(result.longest_match), iter(result.shortest)
    for word in words:
        rest = spelled = "".join(oracle.symbols_of(word))
        assert "".join(next(shortest).piece for _ in range(fewest(spelled))) == spelled
        while rest:
            token = next(greedy)
            assert (token.piece, token.id) == (starts(rest)[0], original.encoder[token.piece])
            rest = rest[len(token.piece) :]


def test_why_not_refuses_a_long_text_before_tracing_it():
    with pytest.raises(bpe.Error, match="limit for why_not is 10,000"):
        bpe.why_not("a " * 5001, ["a"] * 5001)


def test_an_unknown_character_in_a_merged_word():
    plain = bpe.train({"hug": 10, "pug": 5}, like="plain").tokenizer
    (boundary,) = bpe.why("mug", plain).boundaries
    assert "none joins “m” to “ug”" in boundary.sentences[0]
    assert bpe.why_not("mug", ["m", "u", "g"], plain).blockers == (("u", "g"),)
