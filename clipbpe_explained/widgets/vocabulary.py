"""A browser for the vocabulary: search it, page through it, open an entry."""

from typing import Any

import ipywidgets

from ..explain.lookup import lookup
from ..explain.search import Search, search
from ..limits import check_text
from ..readable import visible
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import chosen
from ..views import to_html
from ..views.prose import prose
from .canvas import FormPanel
from .controls import TextBox, row
from .story import runs

PAGE_SIZE = 40
MATCHES = {"contains": "substring", "is exactly": "text", "regex": "regex"}


class Vocabulary(FormPanel):
    """`bpe.search` and `bpe.lookup`. Its traits are `query`, `match` and `whole_words`."""

    def __init__(self, query: str = "", tokenizer: Traceable | None = None) -> None:
        self._tokenizer = chosen(tokenizer)
        self._page, self._opened = 1, None
        box = TextBox(check_text(query), "search")
        match = ipywidgets.Dropdown(options=MATCHES, description="match").add_class("clipbpe-menu")
        whole = ipywidgets.Checkbox(description="whole words", indent=False)
        super().__init__([row(box, match, whole)], query=box, match=match, whole_words=whole)

    def static_view(self) -> Search:
        options = {"match": self.match, "whole_words": self.whole_words, "page": self._page}
        return search(self.query, self._tokenizer, page_size=PAGE_SIZE, **options)

    def _scene(self) -> dict[str, Any]:
        found = self.static_view()
        opened = None if self._opened is None else lookup(self._opened, self._tokenizer)
        entries = {
            "says": runs(prose(found.summary)),
            "page": found.page,
            "pages": found.pages,
            "opened": self._opened,
            "found": [
                {"id": entry.id, "text": visible(entry.text), "starred": entry.hypothetical}
                for entry in found.entries
            ],
        }
        return {"entries": entries, "html": opened and to_html(opened)}

    def _changed(self, change: object = None) -> None:
        self._page, self._opened = 1, None
        super()._changed(change)

    def _answer(self, message: dict[str, Any]) -> None:
        self._page = message.get("page", self._page)
        self._opened = message.get("open")
        super()._changed()
