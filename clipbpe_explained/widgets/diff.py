"""Two texts, token by token."""

from ..explain.diff import diff
from ..limits import MAX_TRACE_CHARACTERS, check_text
from ..records import Showable
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import chosen
from .canvas import FormPanel
from .controls import TextBox, row


class Diff(FormPanel):
    """`bpe.diff`, as you type. The traits `a` and `b` are the two texts."""

    def __init__(
        self, a: str = "a hot dog", b: str = "a hotdog", tokenizer: Traceable | None = None
    ) -> None:
        self._tokenizer = chosen(tokenizer)
        first = TextBox(check_text(a, MAX_TRACE_CHARACTERS), "text A")
        second = TextBox(check_text(b, MAX_TRACE_CHARACTERS), "text B")
        super().__init__([row(first), row(second)], a=first, b=second)

    def static_view(self) -> Showable:
        return diff(self.a, self.b, self._tokenizer)
