"""The explorer's panels, each as a widget of its own. They keep all of its traits."""

from ..explain.budget import budget, budget_of
from ..tokenizers.protocol import Traceable
from ..views import describe
from ..views.blocks import Block, section
from .explorer import DEFAULT_TEXT, Explorer
from .still import HINT


class Lanes(Explorer):
    """The stages as aligned lanes: typed, cleaned, words, bytes, tokens, ids."""

    panels = ("lanes",)


class Stepper(Explorer):
    """One word, merge by merge, with its growing tree."""

    panels = ("words", "stepper")


class Predict(Explorer):
    """The stepper as a game: pick the pair that merges next."""

    panels = ("words", "stepper", "predict")


class Boundaries(Explorer):
    """Why each boundary is there, and what banning a rule or moving the cutoff would do."""

    panels = ("rules", "tokens", "why", "boundary")


class Ruler(Explorer):
    """The model's 77 slots, and what does not fit in them."""

    panels = ("ruler",)

    def __init__(self, text: str = DEFAULT_TEXT, tokenizer: Traceable | None = None) -> None:
        budget("a", tokenizer)  # refuses a tokenizer that has no slots
        super().__init__(text, tokenizer)

    def static_view(self) -> Block:
        return section(describe(budget_of(self.trace)), HINT)
