"""The two ways in which the explorer alters a tokenizer, and the way back."""

from typing import Any

from ..errors import InputError
from ..limits import check_count
from ..records import Pair
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.protocol import Traceable


def settings(tokenizer: Traceable) -> tuple[int | None, tuple[Pair, ...]]:
    """How many rules are in use, and which are banned."""
    if isinstance(tokenizer, BytePairTokenizer):
        return tokenizer.merges, tokenizer.banned
    return None, ()


class WhatIf:
    """Makes altered copies of the real tokenizer behind the `given` one."""

    def __init__(self, given: Traceable) -> None:
        self.real = self._latest = given
        self.total = len(given.table) if isinstance(given, BytePairTokenizer) else 0
        if isinstance(given, BytePairTokenizer) and given.what_if:
            self.real = given.unbanned().with_merges(given.real_merges)

    def altered(self, merges: int | None, banned: tuple[Pair, ...]) -> Traceable:
        """The real tokenizer with these settings."""
        if (merges, banned) == settings(self.real):
            return self.real
        if merges is not None and (merges, banned) != settings(self._latest):
            self._latest = self._with_rules().with_merges(merges).without(*banned)
        return self._latest

    def check_merges(self, merges: object) -> int | None:
        if merges is None and not isinstance(self.real, BytePairTokenizer):
            return None
        self._with_rules()
        if (number := check_count("merges", merges)) > self.total:
            raise InputError(f"merges={number:,}, but the table has only {self.total:,} rules.")
        return number

    def check_banned(self, rules: Any) -> tuple[Pair, ...]:
        if not isinstance(rules, list | tuple):
            raise InputError(f"banned is a list of rules such as [('re', 'c')], not {rules!r}.")
        return self._with_rules().without(*rules).banned if rules else ()

    def _with_rules(self) -> BytePairTokenizer:
        if not isinstance(self.real, BytePairTokenizer):
            raise InputError(f"{self.real.name} has no merge rules to count or to ban.")
        return self.real
