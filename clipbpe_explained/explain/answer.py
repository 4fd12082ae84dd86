"""What every answer starts with."""

from ..records import Showable, record


@record
class Answer(Showable):
    """A plain answer to a question. Subclasses add the evidence."""

    summary: str
    """A sentence or two that stand on their own."""
    tokenizer: str
    what_if: str
    """How the tokenizer was altered. Empty if it is the real one."""

    def __repr__(self) -> str:
        changes = f", {self.tokenizer} {self.what_if}" if self.what_if else ""
        return f"<{type(self).__name__}{changes}: {self.summary}>"
