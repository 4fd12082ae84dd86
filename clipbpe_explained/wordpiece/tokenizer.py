"""The pipeline's tokenizer. It keeps accents, always lowers the case, and gives token strings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import regex

from ..engine.composed import ComposedTokenizer
from ..engine.mappings import ReadOnly
from ..engine.parts.added import AddedToken, AddedTokens
from ..engine.parts.cleaning import Cleaning, Fix, replacing
from ..engine.parts.spelling import Spelling
from ..engine.parts.splitting import Splitting
from ..errors import InputError, NotTextError
from ..limits import check_count
from ..records import Step
from ..stages.decode import decoded_text
from ..stages.split import named_pattern
from .join import join
from .match import CONTINUES
from .model import LongestMatch
from .vocab import Vocab, tokens_in

IDEOGRAPHS = (
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f"
)
PUNCTUATION = r"\p{P}!-/:-@\[-`{-~"

WORD = named_pattern(
    {
        "word": rf"[^\s{IDEOGRAPHS}{PUNCTUATION}]+",
        "punctuation": f"[{PUNCTUATION}]",
        "ideograph": r"\S",  # nothing else is left
    }
)
"""Each ideograph and each punctuation mark is a word, and so is each run of anything else."""
CHUNK = regex.compile(f"[{IDEOGRAPHS}]|[^ {IDEOGRAPHS}]+")
CLEANING = Cleaning(
    [
        replacing("plain_spaces", r"[^\S ]|[\x1c-\x1f]", " ", spares_ascii=True),
        replacing("delete_controls", r"[\p{C}\ufffd]", "", spares_ascii=True),
    ]
)
SPLITTING = Splitting(Fix("lower", str.lower), WORD)


class SpecialChunks(AddedTokens):
    """A special token counts only as a whole `CHUNK`, and before lowering: `<S>` is not `<s>`."""

    within = f"(?:(?<![^ {IDEOGRAPHS}])|(?=[{IDEOGRAPHS}]))(?:{{}})"
    within += f"(?:(?![^ {IDEOGRAPHS}])|(?<=[{IDEOGRAPHS}]))"


@dataclass(frozen=True)
class PipelineSpelling(Spelling):
    def join_steps(self, pieces: Sequence[str]) -> Iterator[Step]:
        return join(pieces)


class PipelineMatch(LongestMatch):
    """Longest match with restarts, in a `Vocab`."""

    def __init__(self, vocab: Vocab, limit: int) -> None:
        spelling = PipelineSpelling(prefix=CONTINUES)
        super().__init__(vocab.vocab, spelling, vocab.unk_token, limit, restart=True)
        self.source = vocab

    def ids(self, word: str) -> list[int]:
        return [self.source[piece] for piece in self.split(word)]

    def _unknown_id(self) -> int:
        return self.source.unk_idx


class Tokenizer(ComposedTokenizer):
    """Lowers text, cuts it into words, and spells each with the longest entries of `vocab`.

    >>> tokenizer = Tokenizer(Vocab.from_words("<unk> un play ##able"))
    >>> tokenizer.encode("Unplayable"), tokenizer.ids("Unplayable")
    (['un', 'play', '##able'], [4, 5, 6])
    >>> tokenizer.decode(['un', 'play', '##able'])
    'un playable'
    """

    model: PipelineMatch

    def __init__(self, vocab: Vocab, max_word_len: int = 100) -> None:
        if not isinstance(vocab, Vocab):
            raise InputError(f"Expected a Vocab, not {type(vocab).__name__}. Pass Vocab(path).")
        names = [name for name in vocab.specials if name in vocab.vocab and CHUNK.fullmatch(name)]
        specials = [AddedToken(name, vocab[name], normalized=True) for name in names]
        super().__init__(
            "WordPiece",
            PipelineMatch(vocab, check_count("max_word_len", max_word_len)),
            cleaning=CLEANING,
            splitting=SPLITTING,
            added=SpecialChunks(specials, CLEANING.apply),
        )

    @property
    def vocab(self) -> Vocab:  # type: ignore[override]
        return self.model.source

    @property
    def max_word_len(self) -> int:
        """A word with more characters than this is unknown."""
        return self.model.limit

    @cached_property
    def pieces(self) -> Mapping[int, str]:
        return ReadOnly(enumerate(self.vocab.words))

    def encode(self, text: str) -> list[str]:  # type: ignore[override]
        """The tokens of `text` as strings, with no begin or end token. `ids` gives their ids."""
        tokens_of = cache(self.split_word)
        tokens = []
        for word in self.words(text):
            tokens += tokens_of(word) if isinstance(word, str) else [word.content]
        return tokens

    def decode(  # type: ignore[override]
        self, tokens: Iterable[str], skip_special_tokens: bool = False
    ) -> str:
        """Token strings as text. Case, deleted characters and the true spacing are lost."""
        try:
            skipped = self.vocab.specials if skip_special_tokens else ()
            return decoded_text(join([t for t in tokens_in(tokens) if t not in skipped]))
        except NotTextError:
            raise NotTextError(
                "This decode takes a list of token strings. For ids, pass [vocab[i] for i in ids]."
            ) from None
