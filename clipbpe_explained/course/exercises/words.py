"""Telling a word from a row of letters, for the puzzles that ask for one.

The package has no dictionary, and a rare word must not be refused. So only the spelling is judged.
"""

from functools import cache

import regex

from ...engine.clip import default_tokenizer
from ...stages.bytes import WORD_END

IF_REAL = "Right, if it is a real word. The check has no dictionary."


def unlike_a_word(word: str, *, odd_triples: int = 2) -> str:
    """Why this is not a word, or nothing.

    An odd triple is three letters in a row that none of CLIP's whole words has.
    """
    if not regex.fullmatch(r"\p{L}[\p{L}\p{M}]{0,44}", word):
        return "Use one word, with letters only."
    word = word.lower()
    if regex.search(r"(.)\1\1", word):
        return "That does not look like a word: it has a letter three times in a row."
    if not word.isascii():  # the other tests know only English
        return ""
    if not regex.search("[aeiouy]", word):
        return "That does not look like a word: it has no vowel."
    repeats = regex.search(r"(..)\1\1|[^aeiouy]{7}", word)
    if repeats or len(_triples(word) - _usual_triples()) > odd_triples:
        return "That does not look like an English word. Find another."
    return ""


def _triples(word: str) -> set[str]:
    """Each three letters in a row. The word's start and end count as letters."""
    spaced = f" {word} "
    return {spaced[at : at + 3] for at in range(len(word))}


@cache
def _usual_triples() -> set[str]:
    pieces = default_tokenizer().vocab
    words = [piece.removesuffix(WORD_END) for piece in pieces if piece.endswith(WORD_END)]
    return {triple for word in words if len(word) >= 5 for triple in _triples(word)}
