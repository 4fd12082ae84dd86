"""BERT's WordPiece, with the ids that Hugging Face's `tokenizers` gives."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

import regex

from ..disk import PathLike
from ..errors import DamagedFileError, InputError
from ..limits import check_count, check_text
from ..records import Step
from ..stages.added import AddedToken, AddedTokens
from ..stages.bert import bert_fixes
from ..stages.bert_characters import IDEOGRAPHS, PUNCTUATION
from ..stages.clean import change
from ..stages.decode import decoded_text
from ..stages.ids import Token
from ..stages.join import join_like_bert
from ..stages.match import CONTINUES
from ..stages.normalize import numbered, word_pattern, words_in
from ..stages.spans import Tracked
from ..stages.split import Word
from ..word_lists import read_list, refuse_other_formats
from .base import WordPieceTokenizer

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


class BertTokenizer(WordPieceTokenizer):
    """BERT's steps with `vocab`, which maps pieces to ids. Options are named as in tokenizer.json.

    `strip_accents=None` follows `lowercase`. `added` are the tokens that are cut out of the text
    first, by default BERT's five. `framing` is the ids that `add_special_tokens` puts before and
    after a text, by default those of `[CLS]` and `[SEP]`.

    >>> bert = BertTokenizer({"[UNK]": 0, "un": 1, "play": 2, "##able": 3, "cafe": 4})
    >>> bert.encode("Playable unplayable café")
    [2, 3, 0, 4]
    """

    restart = False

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
        self.name, self.vocab, self.unk_token, self.cleanup = name, dict(vocab), unk_token, cleanup
        limit = check_count("max_input_chars_per_word", max_input_chars_per_word)
        super().__init__(self.vocab, limit, continuing_subword_prefix)
        self._fixes = bert_fixes(
            clean_text=clean_text,
            ideographs=handle_chinese_chars,
            strip_accents=lowercase if strip_accents is None else strip_accents,
            lowercase=lowercase,
        )
        self._word = word_pattern(PUNCTUATION, IDEOGRAPHS if handle_chinese_chars else "")
        if added is None:
            names = dict.fromkeys([*SPECIALS, unk_token])
            added = [AddedToken(special, vocab[special]) for special in names if special in vocab]
        self.added = AddedTokens(added, self._cleaned)
        self.pieces = {id: piece for piece, id in vocab.items()} | {
            token.id: self._cleaned(token.content) if token.normalized else token.content
            for token in self.added.tokens
        }
        if framing is None and "[CLS]" in vocab and "[SEP]" in vocab:
            framing = [vocab["[CLS]"]], [vocab["[SEP]"]]
        self.framing = framing or ((), ())

    def encode(self, text: str, *, add_special_tokens: bool = False) -> list[int]:
        """The ids of `text`. With `add_special_tokens`, `[CLS]` and `[SEP]` go around them."""
        ids, ids_of = [], cache(self._chunk_ids)
        for part in self.added.cut(check_text(text)):
            if isinstance(part, AddedToken):
                ids.append(part.id)
            else:
                ids += [id for chunk in _UNSPACED.findall(part) for id in ids_of(chunk)]
        before, after = self.framing
        return [*before, *ids, *after] if add_special_tokens else ids

    def _chunk_ids(self, chunk: str) -> list[int]:
        words = _WORD_IN_CHUNK.findall(chunk)
        return [self.vocab[piece] for word in words for piece in self.split_word(word)]

    def decode(self, ids: Iterable[int]) -> str:
        """The text that `ids` stand for, special tokens included. Cleaning is not undone."""
        return decoded_text(self.decode_steps(ids))

    def split_steps(self, text: str) -> Iterator[Step]:
        words: list[Word] = []
        for part in (yield from self.added.steps(text, self._clean_steps)):
            words += [part.word(0)] if part.token else words_in(part.text, part.start, self._word)
        yield from numbered(words)

    def _cleaned(self, text: str) -> str:
        for fix in self._fixes.values():
            text = fix(text)
        return text

    def _clean_steps(self, text: Tracked) -> Iterator[Step]:
        for name, fix in self._fixes.items():
            yield from change(text, name, fix)

    def _whole(self, word: Word) -> Token | None:
        added = self.added.token_of(word)
        return added.token(word) if added else None

    def _unknown_id(self) -> int:
        return self.vocab[self.unk_token]

    def _join_steps(self, pieces: list[str]) -> Iterable[Step]:
        return [join_like_bert(pieces, self.marker, cleanup=self.cleanup)]
