"""The end of a long text, which the model never reads."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress

from ..engine.composed import ComposedTokenizer
from ..errors import Error
from ..stages.decode import decoded_text
from ..traces.trace import Trace

_WORD_ENDS = re.compile(r"(?<=\S)\s")


def decoded(ids: Sequence[int], tokenizer: ComposedTokenizer) -> str:
    """What ids that were cut off decode to."""
    return decoded_text(tokenizer.decode_steps(ids)).strip()


def cut_at(text: str, ids: list[int], limit: int, tokenizer: ComposedTokenizer) -> int | None:
    """Where in `text` the token after the first `limit` starts. None if that cannot be found.

    Tracing is slow. So the quick route skips the words that fit, and only the next few characters
    are traced. Either must give the same `ids` as the whole text did.

    >>> from ..engine.clip import default_tokenizer
    >>> cut_at("A  FIRECRACKER", [320, 42806, 81, 7940], 2, default_tokenizer())
    8
    """
    with suppress(Error):
        ends = [0, *(space.start() for space in _WORD_ENDS.finditer(text, 0, 50 * (limit + 1)))]
        fitting = bisect_right(ends, limit, key=lambda end: len(tokenizer.ids(text[:end])))
        for start in ends[max(fitting - 1, 0)], 0:
            done = tokenizer.ids(text[:start]) if start else []
            wanted = limit - len(done)
            size = 16
            while done == ids[: len(done)] and size < 4 * (len(text) - start) + 32:
                part = text[start : start + size]
                found = tokenizer.ids(part)
                if len(found) > wanted and found[: wanted + 1] == ids[len(done) : limit + 1]:
                    return start + Trace.run(part, tokenizer).tokens[wanted].span[0]
                size *= 2
    return None
