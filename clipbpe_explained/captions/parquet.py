"""The texts in one column of a Parquet file."""

import re
from collections.abc import Iterator
from typing import Any

from ..errors import DamagedFileError, Error, InputError, MissingPackageError
from ..io import opened
from ..wording import quote
from .columns import Field, choose_field, nearest, position, texts_at, unclear
from .source import Caption, Log, unreadable


def parquet_captions(path: str, column: str | int | None, log: Log) -> Iterator[Caption]:
    """Only the one column is read, a thousand rows at a time. A row's number is its `line`."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise MissingPackageError(
            f"{path}: reading Parquet needs pyarrow. Run `pip install pyarrow`."
        ) from None
    with opened(path) as file:
        if not file.seekable():
            raise InputError("Parquet cannot be read from a pipe. Name the file.")
        try:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
            field = _chosen(table.schema_arrow, column)
            log.say_how(f"{quote('.'.join(field))} in a Parquet table (lines count its rows)")
            log.done, log.size = 0, table.metadata.num_rows
            for batch in table.iter_batches(1000, columns=[field[0]], use_threads=False):
                cells = batch.column(field[0])
                for cell in cells.cast(_as_bytes(cells.type)).to_pylist():
                    log.done += 1
                    for text, problem in texts_at({field[0]: cell}, field):
                        bad = unreadable(path, log.done, text, "UTF-8")
                        yield bad or Caption(path, log.done, text, problem)
        except (Error, MemoryError):
            raise
        except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
            raise DamagedFileError(f"{path}: not a sound Parquet file ({error}).") from None


def _chosen(schema: Any, column: str | int | None) -> Field:
    """The field that `column` means. One with the right name and no texts is not passed over."""
    if isinstance(column, int):
        column = schema.names[position(column, len(schema))]
    fields = dict(leaf for each in schema for leaf in _leaves(each.type, (each.name,)))
    texts = [field for field, is_text in fields.items() if is_text]
    if not texts or (nearest(fields, column) and not nearest(texts, column)):
        advice = " These are the columns that hold strings." if texts else " None holds strings."
        raise unclear([".".join(field) for field in texts or fields], None, advice)
    return choose_field(texts, column)


def _leaves(kind: Any, field: Field) -> Iterator[tuple[Field, bool]]:
    """The way to each plain value inside a column of this type, and whether it can be a text."""
    from pyarrow import types

    if types.is_struct(kind):
        for inner in kind:
            yield from _leaves(inner.type, (*field, inner.name))
    elif hasattr(kind, "value_type") and not types.is_map(kind):  # a list, or repeated values
        yield from _leaves(kind.value_type, field)
    else:
        yield field, bool(re.fullmatch(r"(large_)?(string|binary)(_view)?|null", str(kind)))


def _as_bytes(kind: Any) -> Any:
    """The type with bytes for its strings, and nothing else, so that no cell fails to convert."""
    import pyarrow

    if pyarrow.types.is_struct(kind):
        kept = [each for each in kind if any(is_text for _, is_text in _leaves(each.type, ()))]
        return pyarrow.struct([(each.name, _as_bytes(each.type)) for each in kept])
    if pyarrow.types.is_nested(kind):
        return pyarrow.large_list(_as_bytes(kind.value_type))
    return pyarrow.large_binary()
