"""The pipeline's tokenizer. It works with token strings; its `Vocab` turns them into ids."""

from collections.abc import Iterable, Iterator
from functools import cache

from ..errors import InputError, NotTextError
from ..limits import check_count, check_text
from ..records import Step
from ..stages.decode import decoded_text
from ..stages.ids import Origin, Token
from ..stages.join import join
from ..stages.match import CONTINUES
from ..stages.normalize import CHUNK, WORD, delete_controls, normalize, plain_spaces
from ..stages.split import Word
from ..word_lists import utf8
from .base import WordPieceTokenizer
from .vocab import Vocab, tokens_in


class Tokenizer(WordPieceTokenizer):
    """Lowers text, cuts it into words, and spells each with the longest entries of `vocab`.

    >>> tokenizer = Tokenizer(Vocab.from_words("<unk> un play ##able"))
    >>> tokenizer.encode("Unplayable"), tokenizer.ids("Unplayable")
    (['un', 'play', '##able'], [4, 5, 6])
    >>> tokenizer.decode(['un', 'play', '##able'])
    'un playable'
    """

    name = "WordPiece"
    restart = True

    def __init__(self, vocab: Vocab, max_word_len: int = 100) -> None:
        if not isinstance(vocab, Vocab):
            raise InputError(f"Expected a Vocab, not {type(vocab).__name__}. Pass Vocab(path).")
        super().__init__(vocab.vocab, check_count("max_word_len", max_word_len), CONTINUES)
        self.vocab, self.unk_token = vocab, vocab.unk_token
        self.pieces = dict(enumerate(vocab.words))

    def encode(self, text: str) -> list[str]:
        """The tokens of `text` as strings, with no begin or end token."""
        chunks = CHUNK.findall(delete_controls(plain_spaces(check_text(text))))
        tokens_of = cache(self._chunk_tokens)
        return [token for chunk in chunks for token in tokens_of(chunk)]

    def _chunk_tokens(self, chunk: str) -> list[str]:
        if chunk in self.vocab.specials:
            return [chunk] if chunk in self.vocab else self.split_word(chunk)
        words = WORD.finditer(chunk.lower())
        return [piece for word in words for piece in self.split_word(word[0])]

    def ids(self, text: str) -> list[int]:
        """The ids of the tokens that `encode` gives."""
        return [self.vocab[token] for token in self.encode(text)]

    def decode(self, tokens: Iterable[str]) -> str:
        """Token strings as text. Case, deleted characters and the true spacing are lost."""
        try:
            return decoded_text(join(tokens_in(tokens)))
        except NotTextError:
            raise NotTextError(
                "This decode takes a list of token strings. For ids, pass [vocab[i] for i in ids]."
            ) from None

    def split_steps(self, text: str) -> Iterator[Step]:
        return normalize(text, self.vocab.specials)

    def _whole(self, word: Word) -> Token | None:
        if word.branch != "special" or (name := word.text) not in self.vocab:
            return None
        return Token(word.word, self.vocab[name], name, utf8(name), word.span, Origin.SPECIAL)

    def _unknown_id(self) -> int:
        return self.vocab.unk_idx

    def _join_steps(self, pieces: list[str]) -> Iterable[Step]:
        return join(pieces)
