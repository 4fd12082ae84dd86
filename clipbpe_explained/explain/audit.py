"""What a tokenizer makes of a whole dataset."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from ..disk import PathLike, check_not_input
from ..errors import Error
from ..files.captions import Caption, Captions
from ..limits import check_count
from ..progress import progress_bar
from ..readable import character_name, code_point, shorten
from ..stages.frame import Frame
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import chosen, trace
from .audit_csv import csv_rows
from .audit_records import Audit, BadRow, Example, Finding, LongText
from .audit_text import (
    TRACED,
    Reading,
    around,
    effect_of,
    first_change,
    lost_as_typed,
    lost_text,
    read,
)
from .audit_words import WordTally

LISTED = 100
"""How many long texts and bad rows the report lists. The CSV file has every one."""
WORDS, EXAMPLES, KINDS = 30, 10, 200


def audit(
    source: PathLike | Iterable[str],
    column: str | int | None = None,
    tokenizer: Traceable | None = None,
    *,
    limit: int | None = None,
    format: str | None = None,
    encoding: str | None = None,
    quotes: bool | None = None,
    csv: PathLike | None = None,
    overwrite: bool = False,
    progress: bool | None = None,
) -> Audit:
    """Tokenize every text in a file, a folder of .txt files, standard input (`-`) or an iterable.

    `limit` is how many tokens of a text the model reads: for CLIP, 75. `format`, `encoding` and
    `quotes` overrule what is found from the file. `csv` names a file to get a row for each text.

    >>> audit(["a cat", "a firecracker", "cat " * 80])
    Audit(texts=3, tokens=86, over_limit=1, changed=0, bad_rows=0)
    """
    tokenizer = chosen(tokenizer)
    captions = Captions(source, column, format=format, encoding=encoding, quotes=quotes)
    tally = _Tally(tokenizer, _room(tokenizer) if limit is None else check_count("limit", limit))
    if csv is not None:
        check_not_input(csv, source)
    output = nullcontext() if csv is None else csv_rows(csv, overwrite=overwrite)
    with output as write, progress_bar(progress) as move:
        for number, caption in enumerate(captions):
            if number % 64 == 0:
                move(f"{number:,} texts", captions.done, captions.size)
            tally.add(caption, write)
        return tally.report(captions.name, captions.notes)


def _room(tokenizer: Traceable) -> int | None:
    """The slots between the start and end tokens, if the tokenizer has a row."""
    return next((len(row.row) - 2 for row in trace("a", tokenizer).of(Frame)), None)


class _Findings:
    """For each name, how many texts have it and the first few of them."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, list[Example]] = defaultdict(list)
        self.full = False

    def add(self, name: str, where: Caption, example: Callable[[], Sequence[str]]) -> None:
        if name not in self.counts and len(self.counts) == KINDS:
            self.full = True
            return
        self.counts[name] += 1
        if self.counts[name] <= EXAMPLES:
            self.examples[name].append(Example(where.file, where.line, *example()))

    def __iter__(self) -> Iterator[Finding]:
        for name, texts in self.counts.most_common():
            yield Finding(name, texts, tuple(self.examples[name]))


class _Tally:
    def __init__(self, tokenizer: Traceable, limit: int | None) -> None:
        self.tokenizer, self.limit = tokenizer, limit
        self.lengths: Counter[int] = Counter()
        self.words, self.cleaning, self.invisible = WordTally(), _Findings(), _Findings()
        self.changed = self.bad_rows = self.over_limit = self.lost_tokens = 0
        self.problems: list[BadRow] = []
        self.longest: list[tuple[int, int, Caption, list[int]]] = []

    def add(self, caption: Caption, write: Callable[..., object] | None) -> None:
        file, line, text, problem = caption
        try:
            reading = None if problem else read(text, self.tokenizer)
        except Error as error:
            reading, problem = None, str(error)
        if reading is None:
            self.bad_rows += 1
            if self.bad_rows <= LISTED:
                self.problems.append(BadRow(file, line, shorten(text, 200), problem))
            if write:
                write(file=file, line=line, text=text, problem=problem)
            return
        lost = [] if self.limit is None else reading.ids[self.limit :]
        self._count(caption, reading, lost)
        if write:
            write(
                file=file,
                line=line,
                text=text,
                tokens=len(reading.ids),
                lost_tokens=len(lost),
                lost=lost_text(lost, self.tokenizer) if lost else "",
                cleaning=" ".join(reading.fixes),
                invisible=" ".join(map(code_point, reading.invisible)),
            )

    def _count(self, caption: Caption, reading: Reading, lost: list[int]) -> None:
        self.lengths[len(reading.ids)] += 1
        self.words.add(reading.words, caption.file, caption.line)
        self.changed += bool(reading.fixes)
        for name, change in reading.fixes.items():
            self.cleaning.add(name, caption, partial(first_change, *change))
        for character in reading.invisible[:KINDS]:
            self.invisible.add(character, caption, partial(around, caption.text, character))
        if lost:
            self.over_limit += 1
            self.lost_tokens += len(lost)
            kept = caption._replace(text=shorten(caption.text, TRACED))
            heapq.heappush(self.longest, (len(reading.ids), -self.over_limit, kept, lost[:TRACED]))
            if len(self.longest) > LISTED:
                heapq.heappop(self.longest)

    def _long_texts(self) -> Iterator[LongText]:
        for tokens, _, (file, line, text, _), ids in sorted(self.longest, reverse=True):
            typed = lost_as_typed(text, self.limit or 0, self.tokenizer)
            more = "…" * (len(ids) < tokens - (self.limit or 0))
            yield LongText(file, line, text, tokens, typed or lost_text(ids, self.tokenizer) + more)

    def report(self, source: str, notes: list[str]) -> Audit:
        caveats = {
            "There were too many different words to remember, so the rarest were forgotten on the "
            "way: a costly word may occur more often, and earlier, than shown.": self.words.forgot,
            f"Only the first {KINDS} kinds of invisible character are listed.": self.invisible.full,
        }
        invisible = (
            replace(
                each, name=character_name(each.name), effect=effect_of(each.name, self.tokenizer)
            )
            for each in self.invisible
        )
        return Audit(
            texts=self.lengths.total(),
            tokens=sum(length * texts for length, texts in self.lengths.items()),
            over_limit=self.over_limit,
            changed=self.changed,
            bad_rows=self.bad_rows,
            source=source,
            tokenizer=self.tokenizer.name,
            what_if=self.tokenizer.what_if,
            limit=self.limit,
            lost_tokens=self.lost_tokens,
            lengths=dict(sorted(self.lengths.items())),
            longest=tuple(self._long_texts()),
            costly_words=tuple(self.words.costly(WORDS, self.tokenizer)),
            cleaning=tuple(self.cleaning),
            invisible=tuple(invisible),
            scripts=tuple(self.words.scripts()),
            problems=tuple(self.problems),
            notes=(*notes, *(note for note, applies in caveats.items() if applies)),
        )
