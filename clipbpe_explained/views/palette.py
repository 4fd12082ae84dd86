"""What the back ends agree on: the colours, and how much of a long string to show."""

from ..wording import shorten, visible
from .blocks import Run

# From Okabe and Ito's palette, which people with the common kinds of colour blindness tell apart.
TONES = ((86, 180, 233), (230, 159, 0), (0, 158, 115), (204, 121, 167))
GREY = (140, 140, 140)
WINNER_TONE = 1
WINNER = TONES[WINNER_TONE]


def colour(tone: int | None) -> tuple[int, int, int]:
    return GREY if tone is None else TONES[tone % len(TONES)]


def hex_colour(rgb: tuple[int, int, int], strength: float = 1) -> str:
    """A colour as `#rrggbb`. With less `strength` it is mixed with white."""
    return "#" + bytes(int(255 - (255 - part) * strength) for part in rgb).hex()


def run_text(run: Run) -> str:
    """What to print for a run. Quoted text is cut sooner than our own sentences are."""
    return visible(shorten(run.text, 1000 if run.style in ("plain", "strong", "dim") else 300))


def label_text(label: str) -> str:
    """What to print in a chip or a tree."""
    return visible(shorten(label, 40))
