"""Notebook widgets: the explorer, and each of its panels on its own.

`state` turns settings and messages into a *scene* of plain data, and the ES module in `web/` shows
it. `explorer` is the state's face in a notebook, and `page` writes the page that needs no kernel.
"""

import lazy_loader

# The names are listed in __init__.pyi. Each is imported on first use, so that exporting a page
# does not load ipywidgets.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
