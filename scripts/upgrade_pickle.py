"""Convert a pickle that clipbpe_explained 0.1.0 wrote, so that the installed version opens it.

    python scripts/upgrade_pickle.py OLD NEW

OLD may hold tokenizers, traces, training runs and results, also inside lists, dicts and objects
of your own. It is never changed, and NEW must not exist yet. Opening a pickle can run any code, so
convert only files that you trust.
"""

import argparse
import copy
import pickle
import sys
from pathlib import Path

from old_pickles import records, tokenizers
from old_pickles.reading import CannotUpgrade, read_all

import clipbpe_explained as bpe


def rebuilt(old, memo):
    """Today's object for one stand-in."""

    def upgrade(value):
        return copy.deepcopy(value, memo)

    if type(old).kind in tokenizers.KINDS:
        return tokenizers.rebuilt(old, upgrade)
    return records.rebuilt(old, upgrade)


def upgraded(data):
    """The bytes of a new pickle, for those of an old one. Raises `CannotUpgrade`."""
    # `deepcopy` knows how to go through every container, and calls `rebuilt` for each stand-in.
    try:
        values = [copy.deepcopy(value) for value in read_all(data, rebuilt)]
        return b"".join(map(pickle.dumps, values))
    except bpe.Error as error:
        raise CannotUpgrade(f"one of its tokenizers cannot be built again. {error}") from error
    except pickle.PicklingError as error:
        raise CannotUpgrade(f"it holds a function or a class, not its result ({error}).") from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise CannotUpgrade(f"its contents are not as 0.1.0 wrote them ({error!r}).") from error


def upgrade_file(old, new):
    """Write the file `new`, whole or not at all."""
    if new.exists() or new.is_symlink():
        raise CannotUpgrade(f"{new} exists already. Name a new file.")
    data = upgraded(old.read_bytes())
    file = new.open("xb")
    try:
        with file:
            file.write(data)
    except BaseException:
        new.unlink()
        raise


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("old", metavar="OLD", type=Path, help="the pickle that you have")
    parser.add_argument("new", metavar="NEW", type=Path, help="the file to write")
    paths = parser.parse_args(arguments)
    try:
        upgrade_file(paths.old, paths.new)
    except (CannotUpgrade, OSError) as error:
        sys.exit(f"{paths.old} was not converted: {error}")
    print(f"Wrote {paths.new}")


if __name__ == "__main__":
    main()
