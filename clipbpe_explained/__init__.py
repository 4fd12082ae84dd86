"""CLIP's byte-pair tokenizer, one inspectable step at a time.

>>> import clipbpe_explained as bpe
>>> [token.piece for token in bpe.trace("A firecracker").tokens]
['a</w>', 'firec', 'r', 'acker</w>']
"""

import lazy_loader

__version__ = "0.2.0"

# The names are listed in __init__.pyi. Each is imported on first use, to keep start-up quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
