"""A web UI's count. Each recorded case has the chunks and the count that Forge's code gave."""

import json
from collections import Counter
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from screens import Page, flat, on_terminal

import clipbpe_explained as bpe
from clipbpe_explained.explain.prompts import webui
from clipbpe_explained.wordpiece import Tokenizer, Vocab

CASES_FILE = Path(__file__).with_name("webui_cases.jsonl")
CASES = [json.loads(line) for line in CASES_FILE.read_text(encoding="utf-8").splitlines()]


def counted(text):
    return bpe.budget(text, syntax="webui")


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_recorded_cases(case):
    result = counted(case["text"])
    assert [[token.id for token in chunk] for chunk in result.chunks] == case["chunks"]
    assert result.counter == case["count"]
    assert f"shows {case['count']}/{75 * len(case['chunks'])}" in result.summary


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("a (b) [c] ((d))", [1, 1.1, 1 / 1.1, 1.21]),
        ("(a [b] c:2) d", [2, 2 / 1.1, 2, 1]),
        ("a (b", [1, 1.1]),
        ("a \\(b", [1, 1, 1]),
        ("(a: -.5 )", [-0.5]),
    ],
)
def test_weights(text, weights):
    assert counted(text).weights[0] == pytest.approx(weights)


@pytest.mark.parametrize(
    ("text", "endings", "sizes", "said"),
    [
        ("a BREAK b", ["break", "text"], [1, 1], "BREAK ends it"),
        ("a " * 54 + "," + " a" * 21, ["full", "text"], [75, 1], "It is full"),
        ("a " * 55 + "," + " a" * 20, ["comma", "text"], [56, 20], "19 tokens after that move on"),
        ("a " * 73 + "," + " a" * 2, ["comma", "text"], [74, 2], "1 token after that moves on"),
        ("a " * 60 + "," + " a" * 14 + ",", ["full", "text"], [75, 1], "room for 74 more"),
    ],
    ids=range(5),
)
def test_why_a_chunk_ends(text, endings, sizes, said):
    result = counted(text)
    assert ([*result.endings], [*map(len, result.chunks)]) == (endings, sizes)
    assert said in flat(on_terminal(result)) and said in Page(result).text


def test_spans_are_in_the_prompt_as_typed():
    text = "<lora:ink:1> (Red:1.2) \\(fox\\) BREAK sky"
    result = counted(text)
    typed = [text[slice(*token.span)] for chunk in result.chunks for token in chunk]
    assert (typed, result.tags) == (["Red", "(", "fox", ")", "sky"], ("<lora:ink:1>",))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[fox:wolf:0.5]", "prompt editing"),
        ("[fox|wolf]", "alternation"),
        ("fox AND wolf", "AND"),
        ("fox # wolf", "a comment"),
        ("embedding:badhands", "embedding"),
        ("(fox BREAK wolf)", "BREAK inside brackets"),
        ("it’s", "transformers"),
    ],
)
def test_what_may_differ_is_said(text, said):
    (note,) = counted(text).notes
    assert said in note
    assert counted("(fox:1.2), [wolf] BREAK sand").notes == ()


@given(st.lists(st.sampled_from([*"()[]\\:<>, é", "BREAK", "1.5", "<a:b>", "fox"])).map("".join))
def test_any_prompt_is_counted_or_refused(text):
    try:
        result = counted(text)
    except bpe.Error as error:
        assert "is not a number" in str(error)
        return
    assert result.counter >= result.used == sum(map(len, result.weights))
    assert result.summary[:13] in flat(on_terminal(result))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("(a:1.2.3)", {}, "“1.2.3” is not a number"),
        ("a", {"syntax": "comfy"}, "No syntax is called"),
        ("a", {"context_length": 5}, "always have 77"),
        ("a", {"tokenizer": Tokenizer(Vocab.from_words("<unk>"))}, "no such row"),
    ],
)
def test_mistakes(text, options, message):
    with pytest.raises(bpe.Error, match=message):
        bpe.budget(text, **{"syntax": "webui"} | options)


def weights_by_the_rules(text):
    """Each letter's weight, by multiplying everything inside a bracket as it closes."""
    weights, opened, factors = [], {"(": [], "[": []}, {"(": 1.1, "[": 1 / 1.1}
    for character in text + ")]" * len(text):
        if character in opened:
            opened[character].append(len(weights))
        elif character == "a":
            weights.append(1.0)
        elif opened[bracket := {")": "(", "]": "["}[character]]:
            start = opened[bracket].pop()
            weights[start:] = [weight * factors[bracket] for weight in weights[start:]]
    return weights


@pytest.mark.parametrize("depth", [0, 28, 100])
@given(st.lists(st.sampled_from(["(", "[", ")", "]", "(", "[", "a"]), max_size=40).map("".join))
def test_weights_at_any_depth(depth, text):
    text = "([a" * depth + text + "a)" * (depth // 2)
    result = counted(text.replace("a", " a "))
    pairs = zip(chain(*result.chunks), chain(*result.weights), strict=True)
    weights = [weight for token, weight in pairs if token.piece == "a</w>"]
    assert weights == pytest.approx(weights_by_the_rules(text))


def test_deep_nesting_takes_linear_work(monkeypatch):
    """Count how often a run's weight is set."""
    writes = Counter()

    def count_and_set(run, name, value):
        writes[name] += 1
        vars(run)[name] = value

    monkeypatch.setattr(webui._Run, "__setattr__", count_and_set)
    assert counted("(a" * 1000).used == 1000
    assert 1000 < writes["weight"] < 50 * 1000
