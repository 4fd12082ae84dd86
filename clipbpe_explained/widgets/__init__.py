"""Notebook widgets: the explorer, and each of its panels on its own.

Python computes a *scene* of plain data from a trace, and the ES module in `web/` shows it. The
same module and scene make the page that needs no kernel.
"""

import lazy_loader

# The names are listed in __init__.pyi. Each is imported on first use, so that exporting a page
# does not load ipywidgets.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
