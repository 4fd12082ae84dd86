"""BERT's WordPiece, with the ids that Hugging Face's `tokenizers` gives."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from ..engine.composed import ComposedTokenizer
from ..engine.mappings import ReadOnly
from ..engine.old_unicode import (
    ACCENTS,
    CONTROLS,
    IDEOGRAPHS,
    PUNCTUATION,
    TOO_NEW_FOR_NFD,
    lower,
)
from ..engine.parts.added import AddedToken, AddedTokens
from ..engine.parts.cleaning import Cleaning, Fix
from ..engine.parts.framing import Framing
from ..engine.parts.spelling import Spelling
from ..engine.parts.splitting import Splitting
from ..engine.word_lists import read_list, refuse_other_formats
from ..errors import DamagedFileError, InputError
from ..io.disk import PathLike
from ..limits import check_count
from ..records import Step
from ..stages.clean import Changes
from .join import join_like_bert
from .match import CONTINUES
from .model import LongestMatch
from .tokenizer import plain_spaces, word_pattern

SPECIALS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
_UNSPACED = regex.compile(r"\S+")
_WORD_IN_CHUNK = re.compile(f"[^{PUNCTUATION}]+|.")  # `re` is quicker with so long a class
_TRAILING_SPACE = regex.compile(r"(?r)\s*")


def read_bert_vocab(path: PathLike) -> dict[str, int]:
    """A vocab.txt. An id is a line's index: blank lines count, and the last of a repeat wins."""
    text, _ = read_list(path)
    refuse_other_formats(path, text)
    if not text.strip():
        raise DamagedFileError(f"{path}, line 1: the file has no tokens. Get a new copy.")
    end = "\n" if "\n" in text else "\r"  # a CR inside a line must not shift the later ids
    return {_trimmed(line): id for id, line in enumerate(text.removesuffix(end).split(end))}


def _trimmed(line: str) -> str:
    return _TRAILING_SPACE.sub("", line, count=1) if line[-1:].isspace() else line


_CONTROL, _ACCENT = re.compile(f"[{CONTROLS}]"), re.compile(f"[{ACCENTS}]")
_IDEOGRAPH, _OLD_ENOUGH = re.compile(f"[{IDEOGRAPHS}]"), re.compile(f"[^{TOO_NEW_FOR_NFD}]+")

Fixes = dict[str, Callable[[str], str]]


def delete_controls(text: str) -> str:
    """This comes first, so a form feed joins two words where the pipeline would part them."""
    return _CONTROL.sub("", text)


def space_ideographs(text: str) -> str:
    return _IDEOGRAPH.sub(r" \g<0> ", text)


def decompose(text: str) -> str:
    """NFD: `é` becomes `e` and an accent, and a Hangul syllable becomes its letters."""
    return _OLD_ENOUGH.sub(lambda run: unicodedata.normalize("NFD", run[0]), text)


def delete_accents(text: str) -> str:
    return _ACCENT.sub("", text)


def bert_fixes(
    *, clean_text: bool, ideographs: bool, strip_accents: bool, lowercase: bool
) -> Fixes:
    """The fixes that these options switch on, in order, by name."""
    fixes = [
        (clean_text, delete_controls),
        (clean_text, plain_spaces),
        (ideographs, space_ideographs),
        (strip_accents, decompose),
        (strip_accents, delete_accents),
        (lowercase, lower),
    ]
    return {fix.__name__: fix for wanted, fix in fixes if wanted}


class BertCleaning(Cleaning):
    def apply(self, text: str, changes: Changes | None = None) -> str:
        if not (text.isascii() and text.isprintable()):
            return super().apply(text, changes)
        lowers = self.fixes and self.fixes[-1].name == "lower"  # no other fix acts on such text
        lowered = text.lower() if lowers else text
        if changes is not None and lowered != text:
            changes.setdefault("lower", (text, lowered))
        return lowered


class BertSplitting(Splitting):
    def words(self, text: str, opens_text: bool = True) -> list[str]:
        if text.isascii():
            return super().words(text)
        return [word for chunk in _UNSPACED.findall(text) for word in _WORD_IN_CHUNK.findall(chunk)]


@dataclass(frozen=True)
class BertSpelling(Spelling):
    cleanup: bool = True

    def join_steps(self, pieces: Sequence[str]) -> Iterator[Step]:
        yield join_like_bert(pieces, self.prefix, cleanup=self.cleanup)


class BertTokenizer(ComposedTokenizer):
    """BERT's steps with `vocab`, which maps pieces to ids. Options are named as in tokenizer.json.

    `strip_accents=None` follows `lowercase`. `added` are the tokens that are cut out of the text
    first, by default BERT's five. `framing` is the ids that `add_special_tokens` puts before and
    after a text, by default those of `[CLS]` and `[SEP]`.

    >>> bert = BertTokenizer({"[UNK]": 0, "un": 1, "play": 2, "##able": 3, "cafe": 4})
    >>> bert.encode("Playable unplayable café")
    [2, 3, 0, 4]
    """

    def __init__(
        self,
        vocab: Mapping[str, int],
        *,
        name: str = "BERT",
        lowercase: bool = True,
        strip_accents: bool | None = None,
        clean_text: bool = True,
        handle_chinese_chars: bool = True,
        unk_token: str = "[UNK]",
        continuing_subword_prefix: str = CONTINUES,
        max_input_chars_per_word: int = 100,
        cleanup: bool = True,
        added: Iterable[AddedToken] | None = None,
        framing: tuple[Sequence[int], Sequence[int]] | None = None,
    ) -> None:
        if not isinstance(vocab, Mapping):
            raise InputError(
                f"Expected a mapping of pieces to ids, not {type(vocab).__name__}. "
                "Pass read_bert_vocab(path), or a Vocab's .vocab."
            )
        if unk_token not in vocab:
            fix = 'Pass unk_token="<unk>".' if "<unk>" in vocab else "Add it to the vocabulary."
            raise InputError(f"{name} has no {unk_token!r}, so an unknown word has no id. {fix}")
        limit = check_count("max_input_chars_per_word", max_input_chars_per_word)
        spelling = BertSpelling(prefix=continuing_subword_prefix, cleanup=cleanup)
        fixes = bert_fixes(
            clean_text=clean_text,
            ideographs=handle_chinese_chars,
            strip_accents=lowercase if strip_accents is None else strip_accents,
            lowercase=lowercase,
        )
        pattern = word_pattern(PUNCTUATION, IDEOGRAPHS if handle_chinese_chars else "")
        if added is None:
            names = dict.fromkeys([*SPECIALS, unk_token])
            added = [AddedToken(special, vocab[special]) for special in names if special in vocab]
        if framing is None and "[CLS]" in vocab and "[SEP]" in vocab:
            framing = [vocab["[CLS]"]], [vocab["[SEP]"]]
        cleaning = BertCleaning(Fix(name, fix) for name, fix in fixes.items())
        super().__init__(
            name,
            LongestMatch(dict(vocab), spelling, unk_token, limit, restart=False),
            cleaning=cleaning,
            splitting=BertSplitting(pattern),
            framing=Framing(*framing) if framing else Framing(),
            added=AddedTokens(added, cleaning.apply),
        )

    @cached_property
    def pieces(self) -> Mapping[int, str]:
        """An added token that is looked for in the cleaned text also decodes as cleaned."""
        pieces = {id: piece for piece, id in self.model.vocab.items()}
        for token in self.added.tokens:
            pieces[token.id] = (
                self.cleaning.apply(token.content) if token.normalized else token.content
            )
        return ReadOnly(pieces)
