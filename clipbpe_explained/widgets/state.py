"""The explorer without a face: settings and messages go in, and plain data comes out.

Nothing here imports ipywidgets, traitlets, IPython or Rich, so any host can run it. A host does
three things.

1. It calls `update` with the values that its controls change. `VALUES` names them, and each can
   be read as an attribute. `tokenizers`, `rule_range` and `has_chunks` say which controls apply.
2. It gives `shown()` to the function `show`, which `mount` returns in `web/main.js`. While
   `error` is not empty, it shows that instead.
3. It passes each message from those panels to `answer`: {"move": [word, step]},
   {"explain": boundary}, {"ban": rule} or {"reset": true}. Then it shows again.

>>> state = ExplorerState("a firecracker")
>>> state.answer({"ban": ["re", "c"]})
>>> state.update(word=1, step=2)
>>> [token.piece for token in state.trace.tokens], state.shown()["cursor"]
(['a</w>', 'fire', 'cracker</w>'], [1, 2])
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..errors import Error, InputError
from ..explain.compare import named_tokenizers
from ..explain.prompts.budget import budget
from ..explain.prompts.webui import CHUNK, WebUiBudget
from ..explain.why import headline
from ..explain.why.boundaries import Boundary
from ..explain.why.evidence import Evidence
from ..limits import check_text
from ..loading.choosing import Choice, as_tokenizer
from ..stages.ids import Origin
from ..traces.trace import Trace, WordTrace, word_index
from ..views.pictures import check_place
from ..views.stepping import StepFrame
from ..views.tokens import shown_tokens
from .retracing import Retracer, settings
from .scene import card, detail, scene, word_to_open, words_on_show
from .story import playable_frames

Choices = Choice | Sequence[Choice] | Mapping[str, Choice]
"""One tokenizer; or several for a menu, as a list or as a dict that names each."""
VALUES = ("tokenizer", "merges", "banned", "syntax", "text", "trace", "word", "step", "boundary")
"""What can be set. Each may change those after it, so `update` sets them in this order."""
EVERY_PANEL = ("examples", "rules", "overview", "lanes", "why", "stepper")
MAX_BAN_BUTTONS = 6
DEFAULT_TEXT = "A firecracker at the café 🐱"
EXAMPLES = {
    "A plain caption": "A photo of a cat",
    "A lost race": "firecracker",
    "Past the cutoff": "a platypus on artstation",
    "No rule at all": "solarpunk city",
    "Numbers": "throwbackthursday 2024",
    "Cleaning": "It’s  FISH &amp; chips",
    "Weight syntax": "(cat:1.2), long_hair",
    "Other scripts": "café 猫 שלום हिन्दी",
    "Emoji": "🐱 👩\u200d🚀",
    "Too long": "an astronaut riding a horse, "
    + "highly detailed, photorealistic, 8k, " * 8
    + "red",
}


class ExplorerState:
    """What one explorer shows in its `panels`. `Explorer` says what each of `VALUES` means."""

    def __init__(
        self, text: str, tokenizers: Choices = None, panels: Sequence[str] = EVERY_PANEL
    ) -> None:
        self.text, self.panels, self.error = text, panels, ""
        self.tokenizers = _by_name(tokenizers)
        self.tokenizer = next(iter(self.tokenizers))
        self.merges, self.banned = settings(self._retracer.tokenizer)
        self.syntax: str | None = None
        self.trace: Trace | None = None
        self.word: int | None = None
        self.step = 0
        self.boundary: int | None = None
        self.explained: Boundary | None = None
        """The reasons for `boundary`, if they can be asked for."""
        self._frames: list[StepFrame] = []
        self._show(self._retracer.trace(text), is_own=True)

    @property
    def _retracer(self) -> Retracer:
        return self.tokenizers[self.tokenizer]

    def rule_range(self, name: str) -> tuple[int, int] | None:
        """How many rules a tokenizer really uses, and how many it has. None if that is fixed."""
        rules = self.tokenizers[name].real.rules
        if rules is None or rules.by_piece:
            return None
        return rules.cutoff, len(rules.table)

    def has_chunks(self, name: str) -> bool:
        """Whether a tokenizer can count as a web UI does."""
        return self.tokenizers[name].real.framing.length == CHUNK + 2

    def shown(self) -> dict[str, Any]:
        """What the panels draw, ready for JSON. A part that has not changed is the same object."""
        cursor = [self.word, self.step]
        return {"scene": self._scene, "stories": self._stories, "cursor": cursor, "why": self._card}

    # What comes in.

    def check(self, name: str, value: Any) -> Any:
        """`value` as it would be stored, or an error if `name` cannot be set to it."""
        if name == "tokenizer" and value not in [*self.tokenizers]:
            raise InputError(f"tokenizer is one of {[*self.tokenizers]}, not {value!r}.")
        if name == "merges":
            return self._retracer.check_merges(value)
        if name == "banned":
            return self._retracer.check_banned(value)
        if name == "syntax" and value is not None:
            budget("", self._retracer.tokenizer, syntax=value)  # refuses what it cannot count
        if name == "text" and not isinstance(value, str):
            check_text(value)  # a text that is only too long stays in the box, and sets `error`
        if name == "trace" and not isinstance(value, Trace):
            raise InputError(f"trace must come from bpe.trace, not be a {type(value).__name__}.")
        if name == "word" and (value is not None or self.word is not None):
            return word_index(self.trace, value)
        if name == "step":
            return check_place(name, value, self._last_step)
        if name == "boundary" and value is not None:
            return check_place(name, value, self._last_boundary)
        return value

    def update(self, **values: Any) -> None:
        """Set some of `VALUES`. A bad one raises an error, and those after it are not set."""
        for name in sorted(values, key=VALUES.index):
            value = self.check(name, values[name])
            if name == "tokenizer":
                self._choose(value)
            elif name == "trace":
                self._adopt(value)
            elif name == "word":
                self._open(value)
            elif name == "step":
                self.step = value
            elif name == "boundary":
                self._explain(value)
            else:
                setattr(self, name, value)
                self._retrace()

    def answer(self, message: Mapping[str, Any]) -> None:
        """Do what a panel asks. A place that is gone, as the text has changed since, is ignored."""
        match message:
            case {"move": [int(word), step]} if self.trace and word < len(self.trace.words):
                if word != self.word:
                    self.update(word=word, boundary=None)
                self.update(step=min(step, self._last_step))
            case {"explain": int(boundary)} if boundary <= self._last_boundary:
                self.update(boundary=boundary)
            case {"explain": _}:
                self.update(boundary=None)
            case {"ban": rule}:
                self.update(banned=(*self.banned, rule))
            case {"reset": True}:
                self.merges, self.banned = settings(self._retracer.real)
                self._retrace()

    @property
    def _last_step(self) -> int:
        return max(len(self._frames) - 1, 0)

    @property
    def _last_boundary(self) -> int:
        return len(self.trace.tokens) - 2 if self.trace else -1

    # A new trace.

    def _choose(self, tokenizer: str) -> None:
        """Go to another tokenizer. Each keeps its own what-if."""
        self.tokenizer, self.boundary = tokenizer, None
        self.merges, self.banned = settings(self._retracer.tokenizer)
        if not self.has_chunks(tokenizer):
            self.syntax = None
        self._retrace()

    def _retrace(self) -> None:
        try:
            self._retracer.alter(self.merges, self.banned)
            self._show(self._retracer.trace(self.text), is_own=True)
        except Error as error:
            self.trace, self.error = None, str(error)
            self._open(None)
            self._explain(None)

    def _adopt(self, trace: Trace) -> None:
        """Show a trace from outside. Only one that this tokenizer also makes can be asked why."""
        self.text, is_own = trace.text, False
        with suppress(Error):
            is_own = trace == self._retracer.trace(trace.text)
        self._show(trace, is_own=is_own)

    def _show(self, trace: Trace, *, is_own: bool) -> None:
        old, self.trace, self.error = self.trace, trace, ""
        self._can_explain = is_own and "why" in self.panels and trace.own_ids is None
        self.webui: WebUiBudget | None = None
        self.lead = ""
        if is_own and "overview" in self.panels and self.text:
            self._read_whole_text(trace)
        can_ban = is_own and "rules" in self.panels
        self._scene = scene(trace, self.panels, lead=self.lead, webui=self.webui)
        self._scene["can"] = {"explain": self._can_explain, "ban": can_ban, "reset": True}
        self._follow_word(old, trace)
        self._follow_boundary(old, trace)

    def _read_whole_text(self, trace: Trace) -> None:
        """Set `lead`, the sentence under the overview, and `webui`, a web UI's count."""
        if self.syntax is None:
            self.lead = headline(trace, self._retracer.tokenizer, with_cut=False)
        else:
            self.webui = budget(self.text, self._retracer.tokenizer, syntax=self.syntax)
            self.lead = " ".join([self.webui.detail, *self.webui.notes[:1]]).strip()

    def _follow_word(self, old: Trace | None, new: Trace) -> None:
        """Stay at this step if the words are the same. Otherwise open the likeliest word."""
        word, step = self.word, self.step
        had_ended = 0 < step == self._last_step
        if old is None or word is None:
            word, step, had_ended = word_to_open(new.words), 0, False
        elif [each.text for each in old.words] != [each.text for each in new.words]:
            word, step, had_ended = word_to_open(_likely_words(old, word, new)), 0, False
        counted = words_on_show(new, self._scene) if self.webui else []
        if counted and word is not None and word not in counted:  # such as a weight
            word, step = max((at for at in counted if at < word), default=counted[0]), 0
        self._open(word)
        self.step = self._last_step if had_ended else min(step, self._last_step)

    def _follow_boundary(self, old: Trace | None, new: Trace) -> None:
        boundary = None
        if old and old.text == new.text and self.boundary is not None:
            boundary = _nearest_boundary(old, self.boundary, new)
        if boundary is None and "boundary" in self.panels:
            boundary = _first_split(new)
        self._explain(boundary)

    # The word and the boundary that are open.

    def _open(self, index: int | None) -> None:
        self.word, self.step, self._frames = index, 0, []
        self._stories: dict[str, Any] = {}
        if self.trace is None or index is None:
            return
        word = self.trace.words[index]
        self._frames = playable_frames(word)
        if "stepper" in self.panels:
            told = detail(self.trace, word, self._frames, self._scene)
            self._stories[str(index)] = told | {"pieces": self._pieces_to_ban(word)}

    def _pieces_to_ban(self, word: WordTrace) -> list[tuple[str, str]]:
        """The word's pieces with their labels, if the model chooses pieces by their scores."""
        score_of = self._retracer.tokenizer.model.score_of
        known = [token for token in word.tokens if token.origin is not Origin.UNKNOWN]
        scored = shown_tokens([token for token in known if score_of(token.piece) is not None])
        labels = {shown.token.piece: shown.label for shown in scored}
        return [*labels.items()][:MAX_BAN_BUTTONS]

    def _explain(self, boundary: int | None) -> None:
        self.boundary, self.explained = boundary, None
        if self.trace and boundary is not None and self._can_explain:
            self.explained = Evidence(self.trace, self._retracer.tokenizer).boundary(boundary)
        self._card = self.explained and card(self.explained)


def _by_name(choices: Any) -> dict[str, Retracer]:
    if not isinstance(choices, list | tuple | Mapping):
        choices = [choices]
    named = {name: Retracer(as_tokenizer(each)) for name, each in named_tokenizers(choices)}
    if not named:
        raise InputError('There is no tokenizer to explore. Give a list such as ["clip", other].')
    return named


def _likely_words(old: Trace, open_word: int, new: Trace) -> Sequence[WordTrace]:
    """The words that were just typed, or else those that stand for the word that was open."""
    was = old.words[open_word].word
    if old.text == new.text:  # another tokenizer cuts other words
        start, end = was.span
        likely = [w for w in new.words if w.word.span[0] < end and start < w.word.span[1]]
    else:
        known = {word.text for word in old.words}
        typed = [word for word in new.words if word.text not in known]
        likely = typed or [word for word in new.words if word.text == was.text]
    return likely or new.words


def _first_split(trace: Trace) -> int | None:
    """The first boundary inside a word, if there is one."""
    tokens = trace.tokens
    return next((at for at, token in enumerate(tokens[1:]) if token.word == tokens[at].word), None)


def _nearest_boundary(old: Trace, index: int, new: Trace) -> int | None:
    """Where a boundary has gone, now that the same text is split by other rules."""
    was, tokens = old.tokens[index], new.tokens
    near = [at for at, token in enumerate(tokens[:-1]) if token.word == was.word]
    return min(near, key=lambda at: abs(tokens[at].span[1] - was.span[1]), default=None)
