"""Pieces back to text, as the sentencepiece library does it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..engine.parts.spelling import BYTE_OF_PIECE, MARK, unmarked

_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class ModelDecoder:
    """Control pieces such as `</s>` vanish.

    >>> ModelDecoder({"</s>"}, "<unk>", " ? ")(["▁a", "<0xC3>", "<0xA9>", "<unk>", "</s>"])
    'aé ? '
    """

    controls: Collection[str]
    unknown: str
    unknown_text: str
    byte_fallback: bool = True
    drops_first_space: bool = True
    drops_all_first_spaces: bool = False

    def __call__(self, pieces: Sequence[str]) -> str:
        parts, at_start = [], self.drops_first_space
        for are_bytes, group in groupby(pieces, self._is_byte):
            if are_bytes:
                text = bytes(map(BYTE_OF_PIECE.__getitem__, group)).decode(errors="surrogateescape")
                parts.append(_STRAY_BYTE.sub("\ufffd", text))
                at_start = False
                continue
            for piece in group:
                if piece in self.controls:
                    continue
                text = unmarked(piece.removeprefix(MARK) if at_start else piece)
                parts.append(self.unknown_text if piece == self.unknown else text)
                at_start = at_start and self.drops_all_first_spaces and not parts[-1]
        return "".join(parts)

    def _is_byte(self, piece: str) -> bool:
        return self.byte_fallback and piece in BYTE_OF_PIECE
