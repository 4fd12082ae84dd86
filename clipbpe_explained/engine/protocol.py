"""What `trace` and everything built on it need from a tokenizer."""

from collections.abc import Iterable, Iterator
from typing import Protocol, runtime_checkable

from ..records import Step


@runtime_checkable
class Traceable(Protocol):
    """A tokenizer that can show its work."""

    @property
    def name(self) -> str:
        """What to call it on screen."""

    @property
    def what_if(self) -> str:
        """How it was altered from the real tokenizer of that name. Empty if it was not."""

    def steps(self, text: str) -> Iterator[Step]:
        """Every stage's records: at least one `Cleaned`, each `Word`, and each `Token`."""

    def decode_steps(self, ids: Iterable[int]) -> Iterator[Step]:
        """The records of decoding, ending in a `Decoded`."""
