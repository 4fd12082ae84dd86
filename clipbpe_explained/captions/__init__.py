"""Reading texts from files and folders, for `audit`, `train` and a dictionary. See `reader.py`."""
