"""What a tokenizer makes of a whole dataset."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from ..engine.composed import ComposedTokenizer
from ..errors import Error
from ..io.disk import PathLike
from ..io.inputs import keeping_inputs
from ..io.progress import progress_bar
from ..limits import check_count
from ..loading.choosing import Choice, as_tokenizer
from ..stages.clean import Changes
from ..wording import INVISIBLE, character_name, code_point, count, shorten
from .captions import Captions, Source
from .lost import cut_at, decoded
from .report import Audit, BadRow, Example, Finding, LongText, csv_rows
from .source import Caption
from .words import WordTally

LISTED = 100
"""How many long texts and bad rows the report lists. The CSV file has every one."""
WORDS, EXAMPLES, KINDS = 30, 10, 200


ROUTINE = {"lower", "strip", "collapse_whitespace", "plain_spaces", "space_ideographs"}
ROUTINE |= {"add_prefix_space", "strip_beside_added_token"}
"""Changes of case and spacing, which nearly every text has."""

SHOWN = 5_000
"""The report has this many characters of a long text, and as many of what it loses."""


class TextFacts(NamedTuple):
    ids: list[int]
    words: list[tuple[str, int]]
    """Each cleaned word, and how many tokens it takes."""
    fixes: Changes
    invisible: list[str]


def audit(
    source: Source,
    column: str | int | None = None,
    tokenizer: Choice = None,
    *,
    limit: int | None = None,
    format: str | None = None,
    encoding: str | None = None,
    quotes: bool | None = None,
    separator: str | None = None,
    header: int | None = None,
    extension: str | None = None,
    first_line: bool = False,
    csv: PathLike | None = None,
    overwrite: bool = False,
    progress: bool | None = None,
) -> Audit:
    """Tokenize every text in a file, a folder, standard input (`-`), several `Path`s, or strings.

    `column` is a name, a dotted path such as `annotations.caption`, or a number from 1. `limit` is
    how many tokens of a text the model reads: for CLIP, 75. `format`, `encoding`, `quotes`,
    `separator` and `header` (a line's number, or 0 for none) overrule what is found from the file.
    In a folder or a tar archive, `extension` picks the caption files, and `first_line` reads only
    the first line of each. `csv` names a file to get a row for each text.

    >>> audit(["a cat", "a firecracker", "cat " * 80])
    Audit(texts=3, tokens=86, over_limit=1, changed=0, bad_rows=0)
    """
    captions = Captions(
        source,
        column,
        format=format,
        encoding=encoding,
        quotes=quotes,
        separator=separator,
        header=header,
        extension=extension,
        first_line=first_line,
    )
    output = nullcontext() if csv is None else csv_rows(csv, overwrite=overwrite)
    with keeping_inputs(), output as write, progress_bar(progress) as move:
        tokenizer = as_tokenizer(tokenizer)
        room = tokenizer.framing.room if limit is None else check_count("limit", limit)
        tally = _Tally(tokenizer, room)
        for number, caption in enumerate(captions):
            if number % 64 == 0:
                move(f"{number:,} texts", captions.log.done, captions.log.size)
            tally.add(caption, write)
        return tally.report(captions)


def _unknown_id(tokenizer: ComposedTokenizer) -> int | None:
    piece = getattr(tokenizer.model, "unknown", None)
    return None if piece is None else tokenizer.vocab.get(piece)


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
            self.examples[name].append(Example(where.file, where.line, *example(), key=where.key))

    def __iter__(self) -> Iterator[Finding]:
        for name, texts in self.counts.most_common():
            yield Finding(name, texts, tuple(self.examples[name]))


class _Tally:
    def __init__(self, tokenizer: ComposedTokenizer, limit: int | None) -> None:
        self.tokenizer, self.limit = tokenizer, limit
        self.lengths: Counter[int] = Counter()
        self.words, self.cleaning, self.invisible = WordTally(), _Findings(), _Findings()
        self.changed = self.bad_rows = self.over_limit = self.lost_tokens = 0
        self.problems: list[BadRow] = []
        self.longest: list[tuple[int, int, Caption, int, list[int]]] = []
        self.unknown_id = _unknown_id(tokenizer)
        self.unknown_tokens = self.unknown_texts = 0
        self.unknown_words: dict[str, Example] = {}

    def add(self, caption: Caption, write: Callable[..., object] | None) -> None:
        file, line, text, problem, key = caption
        try:
            facts = None if problem else read(text, self.tokenizer)
        except Error as error:
            facts, problem = None, str(error)
        if facts is None:
            self.bad_rows += 1
            if self.bad_rows <= LISTED:
                self.problems.append(BadRow(file, line, shorten(text, 200), problem, key=key))
            if write:
                write(file=file, line=line, text=text, problem=problem, key=key)
            return
        lost = [] if self.limit is None else facts.ids[self.limit :]
        self._count(caption, facts, lost)
        unknown = None if self.unknown_id is None else facts.ids.count(self.unknown_id)
        if unknown:
            self._count_unknown(caption, unknown)
        if write:
            write(
                file=file,
                line=line,
                text=text,
                tokens=len(facts.ids),
                lost_tokens=len(lost),
                lost=decoded(lost, self.tokenizer) if lost else "",
                cleaning=" ".join(facts.fixes),
                invisible=" ".join(map(code_point, facts.invisible)),
                key=key,
                unknown_tokens=unknown,
            )

    def _count(self, caption: Caption, facts: TextFacts, lost: list[int]) -> None:
        self.lengths[len(facts.ids)] += 1
        self.words.add(facts.words, caption)
        self.changed += bool(facts.fixes)
        for name, change in facts.fixes.items():
            self.cleaning.add(name, caption, partial(first_change, *change))
        for character in facts.invisible[:KINDS]:
            self.invisible.add(character, caption, partial(around, caption.text, character))
        if lost:
            self.over_limit += 1
            self.lost_tokens += len(lost)
            self._keep_if_longest(caption, facts.ids)

    def _keep_if_longest(self, caption: Caption, ids: list[int]) -> None:
        limit = self.limit or 0
        start = caption._replace(text=caption.text[: 2 * SHOWN + 20 * limit])
        entry = len(ids), -self.over_limit, start, len(caption.text), ids[: limit + SHOWN]
        heapq.heappush(self.longest, entry)
        if len(self.longest) > LISTED:
            heapq.heappop(self.longest)

    def _count_unknown(self, caption: Caption, tokens: int) -> None:
        self.unknown_tokens += tokens
        self.unknown_texts += 1
        if len(self.unknown_words) < LISTED:
            for word, ids in self.tokenizer.words_with_ids(caption.text, {}):
                if self.unknown_id in ids and len(self.unknown_words) < LISTED:
                    example = Example(
                        caption.file, caption.line, shorten(word, 40), key=caption.key
                    )
                    self.unknown_words.setdefault(example.text, example)

    def _long_texts(self) -> Iterator[LongText]:
        limit = self.limit or 0
        for tokens, _, (file, line, text, _, key), size, ids in sorted(self.longest, reverse=True):
            cut = cut_at(text, ids, limit, self.tokenizer)
            if cut is None:
                lost, whole = decoded(ids[limit:], self.tokenizer), len(ids) == tokens
            else:
                lost = text[cut : cut + SHOWN]
                whole = cut + len(lost) == size
            if size > SHOWN:
                text = f"{text[:SHOWN]}… ({count(size - SHOWN, 'more character')})"
            yield LongText(
                file, line, text, tokens, lost if whole else lost.rstrip() + "…", key=key
            )

    def _why_no_texts(self, captions: Captions) -> list[str]:
        if self.lengths:
            return []
        if self.problems:
            return [f"Every row is a bad row. The first: {self.problems[0].problem}"]
        if "header on line" in captions.read_as:
            return ["There is a header, and no row below it."]
        return ["The source is empty, or holds only blank lines."]

    def report(self, captions: Captions) -> Audit:
        tokens = sum(length * texts for length, texts in self.lengths.items())
        has_unknown = self.unknown_id is not None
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
            tokens=tokens,
            over_limit=self.over_limit,
            changed=self.changed,
            bad_rows=self.bad_rows,
            source=captions.name,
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
            notes=(
                *self._why_no_texts(captions),
                *captions.notes,
                *(note for note, applies in caveats.items() if applies),
            ),
            read_as=captions.read_as,
            unknown_tokens=self.unknown_tokens if has_unknown else None,
            unknown_rate=self.unknown_tokens / max(tokens, 1) if has_unknown else None,
            unknown_texts=self.unknown_texts,
            unknown_words=tuple(self.unknown_words.values()),
        )


def read(text: str, tokenizer: ComposedTokenizer) -> TextFacts:
    """One text through `tokenizer`, by its quick route."""
    invisible = []
    if not (text.isascii() and text.isprintable()):
        invisible = [each for each in dict.fromkeys(INVISIBLE.findall(text)) if each not in "\t\n"]
    changes: Changes = {}
    ids: list[int] = []
    words = []
    for word, own in tokenizer.words_with_ids(text, changes):
        ids += own
        words.append((word, len(own)))
    fixes = {name: change for name, change in changes.items() if name not in ROUTINE}
    return TextFacts(ids, words, fixes, invisible)


def first_change(before: str, after: str) -> tuple[str, str]:
    """The stretch in which two texts first differ.

    >>> first_change("a dog’s bowl", "a dog's bowl")
    ('dog’s', "dog's")
    """
    at = sum(takewhile(bool, map(str.__eq__, before, after)))
    return _word_at(before, at), _word_at(after, at)


def _word_at(text: str, at: int) -> str:
    """The word at `at`, or as much of it as is near."""
    word = text.rfind(" ", 0, at) + 1
    end = text.find(" ", max(at, word + 1))
    end = len(text) if end < 0 else end
    before, after = "…" if word < at - 12 else "", "…" if end > at + 12 else ""
    return before + text[max(word, at - 12) : min(end, at + 12)] + after


def around(text: str, character: str) -> list[str]:
    """The stretch of `text` in which `character` first occurs."""
    return [_word_at(text, text.index(character))]


def effect_of(character: str, tokenizer: ComposedTokenizer) -> str:
    """What the tokenizer does with `character`, found by putting it between two letters."""
    try:
        found, joined, apart = (read(f"a{gap}b", tokenizer).ids for gap in (character, "", " "))
    except Error:
        return ""
    return (
        "vanishes" if found == joined else "acts as a space" if found == apart else "costs tokens"
    )
