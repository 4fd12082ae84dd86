"""Every checker accepts its solution, and says what is wrong with a plausible mistake."""

import html
import re
from itertools import pairwise

import ftfy
import pytest
from screens import Page, flat, on_terminal

import clipbpe_explained as bpe
from clipbpe_explained.course import check, reveal, source
from clipbpe_explained.course.exercises import EXERCISES, build, pipeline
from clipbpe_explained.stages.bytes import ALPHABET
from clipbpe_explained.stages.merge import merge


def never_whole(text):
    words = build.split_text(build.clean_text(text))
    return [build.VOCAB[piece] for word in words for piece in pipeline.tok.split_word(word)]


def merge_once(symbols, ranks):
    return build.join_pair(symbols, pipeline.best_pair(symbols, ranks))


MISTAKES = {
    "slots_needed": lambda text: len(text.split()) + 2,
    "dear_word": "platypus",
    "tidy": lambda text: re.sub(" +", " ", text).strip().lower(),
    "disguise": " CAT ",
    "split_ascii": lambda text: re.findall("[a-z]+|[0-9]+|[^ a-z0-9]+", text),
    "false_contraction": "moon",
    "utf8_length": lambda n: 1 + (n > 0x80) + (n > 0x800) + (n > 0x10000),
    "symbol_for": lambda byte: chr(byte) if ord(ALPHABET[byte]) == byte else chr(256 + byte),
    "best_pair": lambda symbols, ranks: next((p for p in pairwise(symbols) if p in ranks), None),
    "double_merge": "papa",
    "make_row": lambda ids, length: ([49406, *ids, 49407] + [0] * length)[:length],
    "zero_inside": "wow!",
    "case_1": "no_rule",
    "case_2": "no_rule",
    "case_3": "pattern",
    "case_4": "past_cutoff",
    "case_5": "lost_race",
    "rule_to_ban": ("l", "a"),
    "count_pairs": lambda words: dict.fromkeys((p for word in words for p in pairwise(word)), 1),
    "tied_corpus": "ab ab ab cd cd",
    "clean_text": lambda text: " ".join(html.unescape(ftfy.fix_text(text)).split()).lower(),
    "split_text": lambda text: re.findall(r"\w+|[^\w\s]+", text),
    "spell_word": lambda word: [ALPHABET[byte] for byte in word.encode()] + ["</w>"],
    "join_pair": lambda symbols, p: " ".join(symbols).replace(" ".join(p), "".join(p)).split(),
    "merge_word": merge_once,
    "list_pieces": lambda rules: build.list_pieces(rules)[:-2],
    "encode_text": never_whole,
    "longest_prefix": lambda word, entries: next((e for e in entries if word.startswith(e)), None),
    "training_rows": lambda ids, n: (([0, *ids] + [2] * n)[:n], ([*ids, 1] + [2] * n)[:n]),
    "in_id_order": lambda words: sorted(dict.fromkeys(words), key=words.count, reverse=True),
    "fillers_needed": lambda words: 8 - (4 + words) % 8,
    "tokens_lost": lambda caption: max(0, len(pipeline.tok.encode(caption)) - 77),
    "short_but_too_long": "🐱" * 30,
}


def blank(text): ...


@pytest.mark.parametrize("name", EXERCISES)
def test_solution_mistake_and_no_attempt(name):
    assert check(name, EXERCISES[name].solution).status == "right"
    assert check(name, MISTAKES[name]).status == "wrong"
    assert check(name, ...).status == "unattempted"
    for nonsense in (None, 7, "", (), [1, 2], "x" * 200_000, lambda *arguments: 1 / 0):
        assert check(name, nonsense).status == "wrong"


def test_a_wrong_answer_gets_the_smallest_failing_input():
    verdict = check("split_ascii", MISTAKES["split_ascii"])
    assert dict(verdict.details) == {"text": "'80'", "expected": "['8', '0']", "you gave": "['80']"}
    assert "expected ['8', '0']" in flat(on_terminal(verdict))


def test_a_blank_function_is_no_attempt_but_a_forgotten_return_is():
    def forgetful(text):
        text.lower()

    assert check("tidy", blank).status == "unattempted"
    assert dict(check("tidy", forgetful).details)["you gave"] == "None"


def test_an_endless_loop_is_stopped():
    def endless(code_point):
        while True:
            code_point += 1

    assert "loop for ever" in dict(check("utf8_length", endless).details)["you gave"]


def test_hints_solutions_and_answers_start_folded():
    for result in (check("tidy", blank), reveal(bpe.trace("cat").stage("ids"))):
        assert "<details" in result._repr_html_() and "<details open" not in result._repr_html_()


def test_source_is_the_real_code_and_a_stale_note_is_an_error():
    shown = Page(source(merge, {"winner = ": "a note"})).text
    assert re.search(r"winner = min\(.*\)↳ a note", shown)
    with pytest.raises(bpe.Error, match="No line of merge"):
        source(merge, {"loser = ": "a note"})
