"""`bpe.trace`: every record that a text leaves."""

from ..limits import MAX_TRACE_CHARACTERS, check_text
from ..loading.choosing import Choice, as_tokenizer
from ..traces.trace import Trace


def trace(text: str, tokenizer: Choice = None) -> Trace:
    """Take `text` through every stage of `tokenizer`, which is CLIP's by default.

    >>> [(token.piece, token.span) for token in trace("  Hot ﬁsh").tokens]
    [('hot</w>', (2, 5)), ('fish</w>', (6, 9))]
    """
    check_text(text, MAX_TRACE_CHARACTERS)
    return Trace.run(text, as_tokenizer(tokenizer))
