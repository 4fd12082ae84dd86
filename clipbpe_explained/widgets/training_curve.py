"""The compression curve, as SVG that takes its text colour from the page."""

from collections.abc import Sequence

from ..views.palette import WINNER, colour

LEFT, RIGHT, TOP, BOTTOM = 62, 385, 34, 215
MAX_POINTS = 400


def curve_svg(sizes: Sequence[int], done: int) -> str:
    """The corpus's size after each number of merges, with a dot at `done`."""
    last = len(sizes) - 1

    def place(merges: int) -> tuple[float, float]:
        x = LEFT + (RIGHT - LEFT) * merges / max(last, 1)
        return round(x, 1), round(BOTTOM - (BOTTOM - TOP) * sizes[merges] / sizes[0], 1)

    def line(end: int, style: str) -> str:
        marks = [*range(0, end, 1 + end // MAX_POINTS), end]
        points = " ".join("{},{}".format(*place(merges)) for merges in marks)
        return f'<polyline points="{points}" fill="none" stroke="rgb{colour(0)}" {style}/>'

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="currentColor">{words}</text>'

    x, y = place(done)
    title = f"Tokens in the corpus: {sizes[done]:,} ({sizes[done] / sizes[0]:.0%})"
    axes = f"M{LEFT} {TOP}V{BOTTOM}H{RIGHT}"
    parts = [
        text(LEFT, 16, "start", title),
        f'<path d="{axes}" fill="none" stroke="currentColor" opacity="0.5"/>',
        text(LEFT - 9, TOP + 5, "end", f"{sizes[0]:,}"),
        text(LEFT - 9, BOTTOM + 5, "end", "0"),
        text(LEFT, BOTTOM + 20, "middle", "0"),
        text((LEFT + RIGHT) / 2, BOTTOM + 20, "middle", "merges"),
        text(RIGHT, BOTTOM + 20, "end", f"{last:,}"),
        line(last, 'stroke-width="2" stroke-dasharray="3 4"'),
        line(done, 'stroke-width="3.5"'),
        f'<circle cx="{x}" cy="{y}" r="6" fill="rgb{WINNER}" stroke="currentColor"/>',
    ]
    size = 'viewBox="0 0 395 242" width="395" font-size="14" style="max-width:100%"'
    return f'<svg role="img" aria-label="{title}" {size}>{"".join(parts)}</svg>'
