"""A lesson with saved outputs looks as if it has run. So in Jupyter, explain each `NameError`.

`clipbpe lab` runs this file in every new kernel, so it imports nothing from the package.
"""


def _remind_of_cells_above(result: object) -> None:
    error = getattr(result, "error_in_exec", None)
    if type(error) is NameError and error.name:
        print(
            f"Does a cell above make `{error.name}`? A cell can show a saved output without having "
            "run.\nSelect this cell, choose Run ▸ Run All Above Selected Cell, and try again."
        )


def _start_reminding() -> None:
    import builtins

    if hasattr(builtins, "get_ipython"):
        events = builtins.get_ipython().events
        names = [getattr(each, "__name__", "") for each in events.callbacks["post_run_cell"]]
        if _remind_of_cells_above.__name__ not in names:
            events.register("post_run_cell", _remind_of_cells_above)


_start_reminding()
