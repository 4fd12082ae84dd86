"""The view of an audit: a short one for a screen, and a full one for its HTML file."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from ..auditing.report import Audit, CostlyWord, Example, Finding, Place
from ..wording import count, shorten
from . import html, to_html, view
from .blocks import Bar, Block, Cell, code, dim, left_out, say, section, strong, table
from .cleaning import FIXES
from .tokens import note_list, prose, what_if_warning

T = TypeVar("T", bound=Place)


@view.register
def _audit(report: Audit) -> Block:
    return _Report(report, rows=5, examples=1, width=60).draw()


def in_full(report: Audit) -> Block:
    """Everything that the report holds."""
    return _Report(report, rows=1000, examples=10, width=1000).draw()


def document(report: Audit) -> str:
    """`in_full`, as a page."""
    return html.document(f"Audit of {report.source or 'texts'}", to_html(in_full(report)))


@dataclass
class _Report:
    """An audit, with how many rows of a list, examples of a finding and characters to show."""

    audit: Audit
    rows: int
    examples: int
    width: int

    def draw(self) -> Block:
        audit, hint = self.audit, None
        if self.examples == 1 and audit.texts > self.rows:
            hint = say(dim("--all and --html list more, and --csv has every text."))
        return section(
            self._unreadable(),
            what_if_warning(audit.tokenizer, audit.what_if),
            *self._headline(),
            say(dim(f"Read as {audit.read_as}.")) if audit.read_as else None,
            note_list(audit.notes),
            self._listing(
                "Rows that gave no text",
                ("Problem", "Row"),
                audit.problems,
                lambda bad: (bad.problem, code(self._cut(bad.text)) if bad.text else ""),
                total=audit.bad_rows,
            ),
            self._histogram(),
            self._listing(
                "Texts over the limit",
                ("Tokens", "Starts", "The model never reads"),
                audit.longest,
                lambda each: (each.tokens, _start(each.text), code(self._cut(each.lost))),
                total=audit.over_limit,
            ),
            self._listing(
                "Words that cost most",
                ("Times", "Extra", "Tokens, and why"),
                audit.costly_words,
                lambda word: (word.count, word.count * (word.tokens - 1), _reason(word)),
                key="Extra: the tokens that would be saved if the word were one token.",
            ),
            self._listing(
                "Words with an unknown token",
                ("Word",),
                audit.unknown_words,
                lambda word: (code(word.text),),
            ),
            self._findings("What cleaning changed, beyond case and spacing", audit.cleaning),
            self._findings("Invisible characters", audit.invisible),
            self._scripts(),
            hint,
        )

    def _unreadable(self) -> Block | None:
        """This comes first, since every count below it leaves those rows out."""
        audit = self.audit
        if not audit.unreadable_rows:
            return None
        share = f"{audit.unreadable_rows:,} of {count(audit.texts + audit.bad_rows, 'row')}"
        return say(f"{share} could not be read as text, for invalid bytes or a NUL.", warning=True)

    def _headline(self) -> list[Block | None]:
        audit = self.audit
        source = f" in {audit.source}" if audit.source else ""
        bad = None
        if audit.bad_rows > audit.unreadable_rows:
            bad = say(count(audit.bad_rows, "row"), " gave no text.", warning=True)
        if not audit.texts:
            return [say(strong(f"No texts{source}.")), bad]
        if audit.limit is None:
            verdict = "No limit is set."
        elif audit.over_limit:
            share = _share(audit.over_limit, audit.texts)
            verdict = (
                f"Over the limit of {audit.limit:,}: {count(audit.over_limit, 'text')} "
                f"({share}), losing {count(audit.lost_tokens, 'token')}."
            )
        else:
            verdict = f"None is over the limit of {audit.limit:,}."
        return [
            say(
                strong(f"{count(audit.texts, 'text')}{source}: "),
                f"{count(audit.tokens, audit.tokenizer + ' token')}, ",
                f"{audit.tokens / audit.texts:,.1f} on average and {max(audit.lengths):,} at most.",
            ),
            say(strong(verdict), f" Cleaning repaired or rewrote {count(audit.changed, 'text')}."),
            self._unknown(),
            bad,
        ]

    def _unknown(self) -> Block | None:
        audit = self.audit
        if audit.unknown_tokens is None:
            return None
        if not audit.unknown_tokens:
            return say("No token is unknown.")
        share = _share(audit.unknown_tokens, audit.tokens)
        return say(
            strong(f"Unknown: {count(audit.unknown_tokens, 'token')} ({share}), "),
            f"in {count(audit.unknown_texts, 'text')}.",
        )

    def _histogram(self) -> Block | None:
        """About ten equal bins up to the limit, and past it bins that double."""
        lengths, limit = self.audit.lengths, self.audit.limit
        if not lengths:
            return None
        top = max(lengths) if limit is None else min(max(lengths), limit)
        step = next(n * 10**p for p in range(9) for n in (1, 2, 5) if 10 * n * 10**p >= top)
        ends = [*range(step, top, step), top]
        while ends[-1] < max(lengths):
            ends.append(min(max(2 * ends[-1], 1), max(lengths)))
        bins: Counter[int] = Counter()
        for length, texts in lengths.items():
            bins[bisect_left(ends, length)] += texts
        rows, starts = [], [min(1, *lengths), *(end + 1 for end in ends)]
        for at in range(min(bins), len(ends)):
            start, end = starts[at], ends[at]
            label = "over the limit" if limit is not None and end > limit else ""
            name = f"{start:,}" if start == end else f"{start:,}–{end:,}"
            rows.append((name, bins[at], Bar(bins[at] / max(bins.values()), label)))
        return section(table(("Tokens", "Texts", ""), rows), title="Lengths")

    def _findings(self, title: str, findings: Sequence[Finding]) -> Block | None:
        rows: list[tuple[Cell, ...]] = []
        for finding in findings[: self.rows]:
            name = say(FIXES.get(finding.name, finding.name.replace("_", " ")))
            head: tuple[Cell, ...] = (
                say(name, dim(f" ({finding.effect})" if finding.effect else "")),
                finding.texts,
            )
            for example in finding.examples[: self.examples]:
                rows.append((*head, self._where(example), _change(example)))
                head = "", ""
        headers = ("What", "Texts", self._place_header, "Example")
        return _titled(title, headers, rows, len(findings) - self.rows)

    def _scripts(self) -> Block | None:
        scripts = self.audit.scripts
        shown = scripts[: 2 * self.rows]
        most = max((each.tokens_per_character for each in shown), default=0) or 1
        rows = [
            (
                each.script,
                each.characters,
                Bar(each.tokens_per_character / most, f"{each.tokens_per_character:.2f}"),
                self._where(each),
            )
            for each in shown
        ]
        headers = ("Script", "Characters", "Tokens per character", self._place_header)
        return _titled("Scripts", headers, rows, len(scripts) - len(shown))

    def _listing(
        self,
        title: str,
        headers: tuple[str, ...],
        items: Sequence[T],
        row: Callable[[T], tuple[Cell, ...]],
        *,
        total: int = 0,
        key: str = "",
    ) -> Block | None:
        rows = [(self._where(item), *row(item)) for item in items[: self.rows]]
        rest = max(total, len(items)) - len(rows)
        return _titled(title, (self._place_header, *headers), rows, rest, key)

    @cached_property
    def _place_header(self) -> str:
        first = next(iter((*self.audit.scripts, *self.audit.problems)), None)
        if first and (first.key or first.file != self.audit.source):
            return "Where"
        return "Line" if self.audit.source else "Item"

    def _where(self, place: Place) -> Cell:
        """As little as will find the text: its file among several, then its key or its line."""
        if place.file == self.audit.source:
            return _end_of(place.key, self.width // 3) or place.line
        file = Path(place.file)
        if file.is_relative_to(self.audit.source):
            file = file.relative_to(self.audit.source)
        whole_file = place.line == 1 and not place.key and self.audit.one_text_a_file
        inside = "" if whole_file else f":{place.key or place.line}"
        return _end_of(f"{file}{inside}", self.width // 3)

    def _cut(self, text: str) -> str:
        return shorten(text, self.width)


def _titled(
    title: str, headers: Sequence[str], rows: Sequence[Sequence[Cell]], rest: int, key: str = ""
) -> Block | None:
    if not rows:
        return None
    below = say(dim(key)) if key else None
    return section(table(headers, rows), left_out(rest, "row"), below, title=title)


def _end_of(name: str, most: int) -> str:
    return name if len(name) <= most else "…" + name[1 - most :]


def _start(text: str) -> Cell:
    return code(text[:20] + ("…" if len(text) > 20 else ""))


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if 1000 * part >= whole else "under 0.1%"


def _reason(word: CostlyWord) -> Cell:
    bare = word.word.strip(" ▁")
    if word.pieces and f"{bare}”" in word.why:
        return say(prose(word.why))
    return say(code(shorten(bare or word.word, 30)), ": ", prose(word.why))


def _change(example: Example) -> Cell:
    if example.after is None:
        return code(example.text)
    alike = normalize("NFC", example.text) == example.after
    remark = dim(" (it looks the same, but is stored differently)" if alike else "")
    return say(code(example.text), " → ", code(example.after), remark)
