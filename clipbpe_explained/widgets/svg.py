"""The token strip and the merge tree as SVG pictures, for slides.

They use only shapes and attributes that slide programs read: no style sheet, no transparency.
"""

from collections.abc import Sequence
from html import escape

from ..readable import token_text, visible
from ..stages.ids import Token
from ..tokenizers.trace import Trace, WordTrace
from ..views.palette import colour
from ..views.tokens import id_text, what_if_warning
from .tree import BOX, FONT, LETTER, MARGIN, box_width, lay_out

STRIP_WIDTH = 960
INK, FAINT = "#1a1a1a", "#595959"


def strip_svg(trace: Trace) -> str:
    """The tokens over their ids, in rows that wrap."""
    shapes, x, y, widest = [], 0, 0, 0
    for token in trace.tokens:
        label = visible(token_text(token))
        width = max(box_width(label), box_width(id_text(token)) - 18)
        if x and x + width > STRIP_WIDTH:
            x, y = 0, y + 2 * BOX + 6
        shapes += [
            _box(label, x + width / 2, y, width, token.word),
            _text(id_text(token), x + width / 2, y + BOX - 2, 13, FAINT),
        ]
        x += width + 6
        widest = max(widest, x)
    box = -MARGIN, -BOX, widest + 2 * MARGIN, y + 2.5 * BOX
    return _picture("Tokens", trace.tokens, shapes, box, trace)


def tree_svg(trace: Trace, word: WordTrace) -> str:
    """Each of the word's tokens, with the merges that built it."""
    drawing = lay_out(word)
    pen = f'fill="none" stroke="{FAINT}" stroke-width="1.5"'
    shapes = [f'<path d="{node.lines}" {pen}/>' for node in drawing.nodes if node.lines]
    for node in drawing.nodes:
        tone = word.word.word if node.id else None
        shapes.append(_box(node.label, node.x, node.y, node.width, tone))
        if node.rank is not None:
            shapes.append(_text(str(node.rank), node.x, node.y + BOX + 2, 12, FAINT))
        if node.id:
            shapes.append(_text(f"id {node.id}", node.x, node.y - BOX + 4, 12, INK))
    left, top, width, height = drawing.box
    box = left, top - 6, width, height + 18
    return _picture("Merge tree", word.tokens, shapes, box, trace)


def _picture(
    title: str,
    tokens: Sequence[Token],
    shapes: list[str],
    box: Sequence[float],
    trace: Trace,
) -> str:
    left, top, width, height = box
    if warning := what_if_warning(trace.tokenizer, trace.what_if):
        caption = visible("".join(run.text for run in warning.runs))
        width = max(width, len(caption) * LETTER * 13 / FONT + 2 * MARGIN)
        shapes = [*shapes, _text(caption, left + width / 2, top + height + 6, 13, INK)]
        height += BOX
    pieces = escape(visible(" ".join(map(token_text, tokens))))
    size = f'width="{width:g}" height="{height:g}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} '
            f'viewBox="{left:g} {top:g} {width:g} {height:g}" text-anchor="middle" '
            "font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\">",
            f"<title>{title}: {pieces}</title>",
            f'<rect x="{left:g}" y="{top:g}" {size} rx="8" fill="#ffffff"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _box(label: str, x: float, y: float, width: float, tone: int | None) -> str:
    edge = bytes(colour(tone)).hex()
    fill = bytes(255 - (255 - part) // 4 for part in colour(tone)).hex()
    place = f'x="{x - width / 2:g}" y="{y - BOX / 2:g}" width="{width:g}" height="{BOX}" rx="6"'
    box = f'<rect {place} fill="#{fill}" stroke="#{edge}" stroke-width="1.5"/>'
    return box + _text(label, x, y, FONT, INK)


def _text(text: str, x: float, y: float, size: int, ink: str) -> str:
    place = f'x="{x:g}" y="{y + size * 0.35:g}"'
    return f'<text {place} font-size="{size}" fill="{ink}">{escape(text)}</text>'
