"""The explorer, and the widgets that show one of its panels and keep all of its traits."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, ClassVar

import ipywidgets
from traitlets import Any as Trait
from traitlets import observe, validate

from ..engine.composed import ComposedTokenizer
from ..errors import Error, InputError
from ..explain.budget import budget, budget_of
from ..explain.compare import named_tokenizers
from ..explain.webui import CHUNK, WebUiBudget
from ..explain.why import headline
from ..explain.why.boundaries import Boundary
from ..explain.why.evidence import Evidence
from ..limits import check_count, check_text
from ..loading.choosing import Choice, as_tokenizer
from ..stages.ids import Origin
from ..traces.trace import Trace, word_index
from ..views import describe
from ..views.blocks import Block
from ..wording import token_text, visible
from . import still
from .controls import RuleCount, TextBox, example_menu, menu, row
from .page import trace_page
from .panel import CanvasPanel
from .retracing import Retracer, settings
from .scene import card, detail, first_split, nearest, scene, word_to_open
from .story import last_step

Choices = Choice | Sequence[Choice] | Mapping[str, Choice]
"""One tokenizer; or several for a menu, as a list or as a dict that names each."""
SETTINGS = ("text", "tokenizer", "merges", "banned", "syntax")
"""The traits that decide what the tokens are."""
MAX_BAN_BUTTONS = 6
DEFAULT_TEXT = "A firecracker at the café 🐱"


class Value(Trait):
    """A trait whose every value, even None, is judged by `Explorer._checked`."""

    allow_none = False


def explore(
    text: str = DEFAULT_TEXT,
    tokenizer: Choices = None,
    *,
    word: int | None = None,
    step: int = 0,
    syntax: str | None = None,
) -> "Explorer":
    """A notebook widget in which to type a text, step through its words, and ask why.

    A list or a dict of tokenizers gives a menu. `syntax="webui"` starts with web UI counting on.
    """
    return Explorer(text, tokenizer, word=word, step=step, syntax=syntax)


def _by_name(choices: Any) -> dict[str, ComposedTokenizer]:
    several = isinstance(choices, list | tuple | Mapping)
    named = {
        name: as_tokenizer(each)
        for name, each in named_tokenizers(choices if several else [choices])
    }
    if not named:
        raise InputError('There is no tokenizer to explore. Give a list such as ["clip", other].')
    return named


def _has_chunks(tokenizer: ComposedTokenizer) -> bool:
    return tokenizer.framing.length == CHUNK + 2


class Explorer(CanvasPanel):
    """Every panel. Each trait below can be read, set and observed."""

    panels: ClassVar[tuple[str, ...]] = ("examples", "rules", "overview", "lanes", "why", "stepper")

    text = Value("")
    trace = Value(None, help="The trace on show. None while there is an error.")
    word = Value(None, help="The word in the stepper, from 0. None if there are no words.")
    step = Value(0, help="How many of that word's merges have been made.")
    boundary = Value(None, help="The boundary being explained: n is the one after token n.")
    merges = Value(None, help="How many rules are in use. None if the tokenizer has no rules.")
    banned = Value((), help="The banned rules, as pairs; or Unigram's banned pieces.")
    tokenizer = Value("", help="The name of the tokenizer in use, out of those that were given.")
    syntax = Value(None, help='"webui" to count as a web UI does, or None.')

    def __init__(
        self,
        text: str = DEFAULT_TEXT,
        tokenizer: Choices = None,
        *,
        word: int | None = None,
        step: int = 0,
        syntax: str | None = None,
    ) -> None:
        self._retracers = {name: Retracer(each) for name, each in _by_name(tokenizer).items()}
        name, self._retracer = next(iter(self._retracers.items()))
        self._own: Trace | None = self._retracer.trace(text)  # as opposed to one set from outside
        self._quiet = False
        super().__init__(self._make_controls(name))
        try:
            with self._quietly():
                self.text, self.tokenizer, self.syntax = text, name, syntax
                self.merges, self.banned = settings(self._tokenizer)
            self.trace = self._own
            self.word = self.word if word is None else word
            self.step = step
        except Error:
            self.close()
            raise
        self._canvas.observe(self._cursor_moved, "cursor")

    @property
    def _tokenizer(self) -> ComposedTokenizer:
        return self._retracer.tokenizer

    def reset(self) -> None:
        """Go back to the real tokenizer: no banned rule, and its own number of rules."""
        with self.hold_trait_notifications():
            self.merges, self.banned = settings(self._retracer.real)
        if not self._is_own():
            self._retrace()

    def to_html(self) -> str:
        """A whole web page that shows this widget as it is now, and steps without a kernel."""
        if self.error or self.trace is None:
            raise InputError(f"There is nothing to export. {self.error}")
        place = {"word": self.word, "step": self.step, "why": self._canvas.why}
        return trace_page(self.trace, self.panels, **place, **self._reading())

    def static_view(self) -> Block:
        if webui := self._webui():
            return describe(webui)
        return still.view(self.trace, self.panels, self.word, self._why())

    # The controls.

    def _make_controls(self, name: str) -> list[Any]:
        """The box; and above it, whichever settings apply to the panels and the tokenizers."""
        self._box = self._control(TextBox(), "text")
        self._menu = self._switch = None
        self._rule_counts: dict[str, RuleCount] = {}
        if len(self._retracers) > 1:
            self._menu = self._control(menu("tokenizer", [*self._retracers], name), "tokenizer")
        reals = {each: retracer.real for each, retracer in self._retracers.items()}
        if "overview" in self.panels and any(map(_has_chunks, reals.values())):
            self._switch = ipywidgets.Checkbox(description="web UI", indent=False)
            self._switch.observe(self._switched, "value")
        for each, real in reals.items():
            if "rules" in self.panels and real.rules and not getattr(real.rules, "by_piece", False):
                slider = RuleCount(real.rules.cutoff, len(real.rules.table))
                self._rule_counts[each] = self._control(slider, "merges")
        examples = example_menu(self._box) if "examples" in self.panels else None
        above = [*filter(None, [self._menu, examples, self._switch, *self._rule_counts.values()])]
        return [row(*above), row(self._box)] if above else [row(self._box)]

    def _control(self, control: Any, trait: str) -> Any:
        control.observe(partial(self._control_changed, trait), "value")
        return control

    def _control_changed(self, trait: str, change: Any) -> None:
        if not self._quiet:
            setattr(self, trait, change.new)

    def _switched(self, change: Any) -> None:
        if not self._quiet:
            self.syntax = "webui" if change.new else None

    def _set_controls(self) -> None:
        """Make the controls say what the traits say, and hide those that do not apply."""
        with self._quietly():
            self._box.value = self.text
            if self._menu:
                self._menu.value = self.tokenizer
            if self._switch:
                self._switch.value = self.syntax is not None
                self._switch.layout.display = None if _has_chunks(self._tokenizer) else "none"
            for name, slider in self._rule_counts.items():
                slider.layout.display = None if name == self.tokenizer else "none"
                if name == self.tokenizer:
                    slider.value = self.merges

    # What may be set.

    @validate(*SETTINGS, "trace", "word", "step", "boundary")
    def _checked(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if name == "text" and not isinstance(value, str):
            check_text(value)
        if name == "trace" and not (isinstance(value, Trace) or value is self._own):
            raise InputError(f"trace must come from bpe.trace, not be a {type(value).__name__}.")
        if name == "word" and (value is not None or self._words()):
            return word_index(self.trace, value)
        if name == "step":
            return _at_most(name, value, self._last_step())
        if name == "boundary" and value is not None:
            return _at_most(name, value, len(self.trace.tokens) - 2 if self.trace else -1)
        if name == "merges":
            return self._retracer.check_merges(value)
        if name == "banned":
            return self._retracer.check_banned(value)
        if name == "tokenizer" and value not in [*self._retracers]:
            raise InputError(f"tokenizer is one of {[*self._retracers]}, not {value!r}.")
        if name == "syntax" and value is not None:
            budget("", self._tokenizer, syntax=value)  # refuses what it cannot count
        return value

    def _words(self) -> Any:
        return self.trace.words if self.trace else ()

    def _last_step(self) -> int:
        return 0 if self.word is None else last_step(self._words()[self.word])

    # From Python to the browser.

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """Set several traits without drawing after each."""
        was, self._quiet = self._quiet, True
        try:
            yield
        finally:
            self._quiet = was

    @observe(*SETTINGS, "word", "step", "boundary")
    def _changed(self, change: Any) -> None:
        if self._quiet:
            return
        if change.name == "word":
            with self._quietly():
                self.step = 0
            self._draw_word()
        elif change.name == "step":
            self._canvas.cursor = [self.word, self.step]
        elif change.name == "boundary":
            with self.reporting():
                self._draw_why()
        else:
            if change.name == "tokenizer":
                self._switch_tokenizer()
            self._retrace()

    def _switch_tokenizer(self) -> None:
        """Each tokenizer keeps its own what-if."""
        self._retracer = self._retracers[self.tokenizer]
        with self._quietly():
            self.merges, self.banned = settings(self._tokenizer)
            self.boundary = None
            if not _has_chunks(self._tokenizer):
                self.syntax = None

    def _retrace(self) -> None:
        self._own = None
        self._set_controls()
        with self.reporting():
            self._retracer.alter(self.merges, self.banned)
            self._own = self._retracer.trace(self.text)
        unchanged = self._own is not None and self._own == self.trace
        self.trace = self._own
        if unchanged:  # no observer has run
            self._draw_all()

    @observe("trace")
    def _trace_changed(self, change: Any) -> None:
        old, new = change.old, change.new
        with self._quietly():
            if new is None:
                self.word, self.step, self.boundary = None, 0, None
                return
            self.text = new.text
            if new is not self._own:  # it was set from outside
                with suppress(Error):
                    self._own = self._retracer.trace(new.text)
            self._follow_word(old, new)
            self._follow_boundary(old, new)
        self._set_controls()
        self._draw_all()

    def _follow_word(self, old: Trace | None, new: Trace) -> None:
        """Open the word that was just typed. If there is none, stay with the word that is open."""
        before = [word.text for word in old.words] if old else []
        if old and before and before == [word.text for word in new.words]:
            ended = 0 < self.step == last_step(old.words[self.word])
            self.step = self._last_step() if ended else min(self.step, self._last_step())
            return
        if old and before and old.text == new.text:  # another tokenizer cuts other words
            start, end = old.words[self.word].word.span
            likely = [w for w in new.words if w.word.span[0] < end and start < w.word.span[1]]
        else:
            known = set(before)
            likely = [word for word in new.words if word.text not in known]
            if before and not likely:
                likely = [word for word in new.words if word.text == before[self.word]]
        self.word, self.step = word_to_open(likely or new.words), 0

    def _follow_boundary(self, old: Trace | None, new: Trace) -> None:
        boundary = None
        if old and old.text == new.text and self.boundary is not None:
            boundary = nearest(old, self.boundary, new)
        if boundary is None and "boundary" in self.panels:
            boundary = first_split(new)
        self.boundary = boundary

    def _draw_all(self) -> None:
        own = self._is_own()
        explains = own and "why" in self.panels
        can = {"explain": explains, "ban": own and "rules" in self.panels, "reset": True}
        numbers = (slider.number for slider in self._rule_counts.values())
        controls = filter(None, [self._box, self._menu, self._switch, *numbers])
        with self.reporting(), self._canvas.hold_sync():
            reading = self._reading()
            data = scene(self.trace, self.panels, **reading)
            if "webui" in reading:
                self._leave_syntax(data["overview"]["words"])
            self._draw(data | {"can": can}, *controls)
            self._draw_word()
            self._draw_why()

    def _leave_syntax(self, shown: list[dict[str, Any]]) -> None:
        """If the open word is one that a web UI takes out, such as a weight, open another."""
        counted = sorted({word["word"] for word in shown if word["cells"]})
        if counted and self.word not in counted:
            earlier = [index for index in counted if index < self.word]
            with self._quietly():
                self.word, self.step = max(earlier, default=counted[0]), 0

    def _webui(self) -> WebUiBudget | None:
        if self.syntax is None or not self._is_own():
            return None
        return budget(self.text, self._tokenizer, syntax=str(self.syntax))

    def _reading(self) -> dict[str, Any]:
        """What the scene needs the tokenizer for."""
        if "overview" not in self.panels or not self._is_own() or not self.text:
            return {}
        if webui := self._webui():
            after_the_count = webui.summary.partition(". ")[2]
            return {"webui": webui, "lead": " ".join([after_the_count, *webui.notes[:1]]).strip()}
        return {"lead": headline(self.trace, self._tokenizer, with_cut=False)}

    def _draw_word(self) -> None:
        stories = {}
        if "stepper" in self.panels and self.word is not None:
            told = detail(self.trace, self.word, self.panels, cut=self.syntax is None)
            stories[str(self.word)] = told | {"pieces": self._pieces_to_ban()}
        with self._canvas.hold_sync():
            self._canvas.stories = stories
            self._canvas.cursor = [self.word, self.step]

    def _pieces_to_ban(self) -> list[tuple[str, str]]:
        """The open word's pieces with their labels, if the model chooses pieces by their scores."""
        tokens, model = self._words()[self.word].tokens, self._tokenizer.model
        known = (token for token in tokens if token.origin is not Origin.UNKNOWN)
        scored = (token for token in known if model.score_of(token.piece) is not None)
        labels = {token.piece: visible(token_text(token)) for token in scored}
        return [*labels.items()][:MAX_BAN_BUTTONS]

    def _is_own(self) -> bool:
        """Whether this widget's tokenizer made the trace, and so can be asked why and what if."""
        return self.trace is self._own or bool(self.trace == self._own)

    def _why(self) -> Boundary | None:
        if self.boundary is None or not self._is_own() or "why" not in self.panels:
            return None
        if self.trace.own_ids is not None:
            return None
        return Evidence(self.trace, self._tokenizer).boundary(int(self.boundary))

    def _draw_why(self) -> None:
        boundary = self._why()
        self._canvas.why = boundary and card(boundary)

    # From the browser to Python. A message may have crossed with a new trace on its way here.

    def _cursor_moved(self, change: Any) -> None:
        word, step = change.new
        if word is not None and word < len(self._words()):
            with self._canvas.hold_sync():
                if word != self.word:
                    self.boundary = None
                self.word = word
                self.step = min(step, self._last_step())
        self._canvas.cursor = [self.word, self.step]

    def _answer(self, message: dict[str, Any]) -> None:
        match message:
            case {"explain": index} if self.trace:
                gone = index is None or index >= len(self.trace.tokens) - 1
                self.boundary = None if gone else index
            case {"ban": choice}:
                self.banned = (*self.banned, choice)
            case {"reset": True}:
                self.reset()


def _at_most(name: str, value: object, most: int) -> int:
    if (number := check_count(name, value)) > most:
        raise InputError(f"No {name} {number}: there are {most + 1}, counted from 0.")
    return number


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
    """The model's row of slots, and what does not fit in them."""

    panels = ("ruler",)

    def __init__(self, text: str = DEFAULT_TEXT, tokenizer: Choice = None) -> None:
        tokenizer = as_tokenizer(tokenizer)
        budget("a", tokenizer)  # refuses a tokenizer that has no slots
        super().__init__(text, tokenizer)

    def static_view(self) -> Block:
        return describe(budget_of(self.trace))
