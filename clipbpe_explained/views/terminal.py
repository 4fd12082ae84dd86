"""Blocks as Rich renderables. Strings reach Rich only inside `Text`, which parses no markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import singledispatch

from rich import box
from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.segment import Segment
from rich.table import Table as RichTable
from rich.text import Text
from rich.tree import Tree as RichTree

from . import blocks
from .blocks import WINNER, Block, Chip, colour, hex_colour
from .sentences import Sentence, label_text, run_text, say


def _on(rgb: tuple[int, int, int]) -> str:
    """Black on a pale tint: legible whether the terminal is light or dark."""
    return f"#000000 on {hex_colour(rgb, 0.5)}"


_RUN_STYLES = {"code": "cyan", "strong": "bold", "dim": "dim", "winner": _on(WINNER)}


def _text(sentence: Sentence, *, quote: bool = False) -> Text:
    """Quotation marks and brackets say what colour does, for those who cannot see it."""
    line = Text(overflow="fold")
    for run in sentence.runs:
        text = run_text(run)
        if run.style == "winner":
            text = f"«{text}»"
        elif run.style == "code" and (quote or text != text.strip() or not text):
            text = f"“{text}”"
        line.append(text, _RUN_STYLES.get(run.style))
    return line


@singledispatch
def render(block: Block) -> RenderableType:
    """`block` as something that a Rich console prints."""
    raise TypeError(f"{type(block).__name__} is not a block.")


@render.register
def _sentence(sentence: Sentence) -> RenderableType:
    line = _text(sentence, quote=True)
    if not sentence.warning:
        return line
    marked = RichTable.grid(padding=(0, 1))
    marked.add_row(Text("!", "bold yellow"), line)
    return marked


@dataclass
class _Chips:
    """Chips laid out for the console's width, each with its lines centred below it."""

    chips: Sequence[Chip]
    columns: int | None

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        stacks = [[self._label(chip), *map(label_text, chip.below)] for chip in self.chips]
        widths = [min(max(map(cell_len, stack)), options.max_width) for stack in stacks]
        if self.columns:
            widths = [max(widths, default=0)] * len(widths)
        row: list[int] = []
        for at, width in enumerate(widths):
            taken = sum(widths[other] + 1 for other in row)
            if row and (taken + width > options.max_width or len(row) == self.columns):
                yield from self._lines(row, stacks, widths)
                if not self.columns:
                    yield Text()
                row = []
            row.append(at)
        yield from self._lines(row, stacks, widths)

    @staticmethod
    def _label(chip: Chip) -> str:
        return ("({})" if chip.faded else "[{}]").format(label_text(chip.label))

    def _lines(self, row: list[int], stacks: list[list[str]], widths: list[int]) -> Iterator[Text]:
        for depth in range(max((len(stacks[at]) for at in row), default=0)):
            cells = []
            for at in row:
                chip = self.chips[at]
                cell = Text(stacks[at][depth] if depth < len(stacks[at]) else "")
                if chip.faded:
                    cell.stylize("dim")
                elif depth == 0:
                    cell.stylize(_on(colour(chip.tone)))
                cell.overflow = "ellipsis"
                cell.align("center", widths[at])
                cells.append(cell)
            line = Text(" ").join(cells)
            line.rstrip()
            yield line


@render.register
def _strip(strip: blocks.Strip) -> RenderableType:
    return _Chips(strip.chips, strip.columns)


def _cell(cell: blocks.Cell) -> Text:
    if isinstance(cell, blocks.Bar):
        eighths = round(cell.fraction * 20 * 8)
        bar = "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()
        return Text.assemble((bar, "cyan"), " ", _text(say(cell.label)))
    return _text(say(str(cell) if isinstance(cell, int) else cell))


@render.register
def _table(table: blocks.Table) -> RenderableType:
    drawn = RichTable(
        box=box.SIMPLE_HEAD,
        show_header=any(table.headers),
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for at, header in enumerate(table.headers):
        numeric = table.is_numeric(at)
        drawn.add_column(_cell(header), justify="right" if numeric else "left", overflow="fold")
    for cells in table.rows:
        drawn.add_row(*map(_cell, cells))
    return drawn


def _tree(tree: blocks.Tree) -> RichTree:
    note = f"  {label_text(tree.note)}" if tree.note else ""
    label = Text.assemble((label_text(tree.label), "bold" if tree.children else ""), (note, "dim"))
    drawn = RichTree(label, guide_style="dim")
    drawn.children = [_tree(child) for child in tree.children]
    return drawn


@render.register
def _forest(forest: blocks.Forest) -> RenderableType:
    return Columns(map(_tree, forest.trees), padding=(0, 3))


@render.register
def _listing(listing: blocks.CodeBlock) -> RenderableType:
    lines = []
    for line in listing.lines:
        lines.append(_text(line.code))
        if line.note:
            lines.append(Text(f"{' ' * line.indent}↳ {line.note}", "yellow"))
    return Group(*lines)


@dataclass
class _Indented:
    """Unlike Rich's `Padding`, this leaves no spaces at the ends of lines."""

    inner: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        narrower = options.update(width=max(options.max_width - 2, 1), height=None)
        for line in console.render_lines(self.inner, narrower, pad=False):
            yield from (Segment("  " if line else ""), *line, Segment.line())


def _shown(section: blocks.Section) -> Iterator[Block]:
    for block in section.blocks:
        if isinstance(block, blocks.Section) and not block.title:
            yield from _shown(block)
        else:
            yield block


@render.register
def _section(section: blocks.Section) -> RenderableType:
    parts: list[RenderableType] = []
    previous = None
    for block in _shown(section):
        tight = isinstance(previous, Sentence) and not isinstance(
            block, blocks.Section | blocks.Table
        )
        if previous is not None and not tight:
            parts.append(Text())
        parts.append(render(block))
        previous = block
    if not section.title:
        return Group(*parts)
    title = _text(say(section.title))
    title.stylize("bold underline")
    return Group(title, _Indented(Group(*parts)))
