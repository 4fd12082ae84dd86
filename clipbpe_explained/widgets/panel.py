"""What every widget shares: a static view for readers without a kernel, and a place for errors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets
from traitlets import Unicode

from ..errors import Error
from ..records import Showable
from ..views import to_html
from ..views.blocks import Block, say, strong


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """`controls` above `results`. While there is an error, it shows in place of the results."""

    error = Unicode(read_only=True, help="The message on show, or an empty string.")

    def __init__(self, controls: Sequence[Any], results: Sequence[Any]) -> None:
        self._alert = ipywidgets.HTML()
        self._results = ipywidgets.VBox(results)
        super().__init__([*controls, self._alert, self._results])
        self._alert.layout.margin = "0"
        self.add_class("clipbpe-panel")

    def static_view(self) -> Showable | Block:
        """What a reader sees where widgets do not run, such as in an untrusted notebook."""
        raise NotImplementedError

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show what goes wrong in this block, since Jupyter hides a callback's exceptions."""
        try:
            yield
        except Error as error:
            self._report(str(error))
        except Exception as error:
            self._report(f"This is a bug in clipbpe_explained: {error!r}")
            raise
        else:
            self._report("")

    def _report(self, message: str) -> None:
        self.set_trait("error", message)
        self._alert.value = f'<div role="alert">{self._static_html()}</div>' if message else ""
        self._results.layout.display = "none" if message else None

    def _static_html(self) -> str:
        if self.error:
            return to_html(say(strong("Error: "), self.error, warning=True))
        return to_html(self.static_view())

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**options), "text/html": self._static_html()}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} widget>"
