"""CLIP's byte-pair tokenizer, one inspectable step at a time.

>>> import clipbpe_explained as bpe
>>> [token.piece for token in bpe.trace("A firecracker").tokens]
['a</w>', 'firec', 'r', 'acker</w>']
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import Error as Error

if TYPE_CHECKING:
    from .stages.ids import Token as Token
    from .stages.merge import MergeStep as MergeStep
    from .tokenizers.clip import ClipTokenizer as ClipTokenizer
    from .tokenizers.trace import Trace as Trace
    from .tokenizers.trace import trace as trace

__version__ = "0.1.0"

# Each name's module is imported on first use, so importing the package costs next to nothing.
_HOMES = {
    "Token": "stages.ids",
    "MergeStep": "stages.merge",
    "ClipTokenizer": "tokenizers.clip",
    "Trace": "tokenizers.trace",
    "trace": "tokenizers.trace",
}
__all__ = ["Error"]
__all__ += _HOMES


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
