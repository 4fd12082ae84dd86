"""The texts in one column of a Parquet file."""

from collections.abc import Iterator
from typing import Any

from ..errors import DamagedFileError, Error, InputError, MissingPackageError
from ..io.disk import opened
from ..wording import quote
from .columns import ColumnError, Field, choose_field, position, texts_at
from .source import Caption, Log


def parquet_captions(path: str, column: str | int | None, log: Log) -> Iterator[Caption]:
    """Only the one column is read, a thousand rows at a time. A row's number is its `line`."""
    try:
        import pyarrow  # type: ignore[import-untyped, unused-ignore]
        import pyarrow.parquet  # type: ignore[import-untyped, unused-ignore]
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
            log.say_how(
                f"column {quote('.'.join(field))} of a Parquet table (lines count its rows)"
            )
            log.done, log.size = 0, table.metadata.num_rows
            for batch in table.iter_batches(1000, columns=[field[0]], use_threads=False):
                for row in batch.to_pylist():
                    log.done += 1
                    for text, problem in texts_at(row, field):
                        yield Caption(path, log.done, text, problem)
        except (Error, MemoryError):
            raise
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise DamagedFileError(f"{path}: not a sound Parquet file ({error}).") from None


def _chosen(schema: Any, column: str | int | None) -> Field:
    if isinstance(column, int):
        column = schema.names[position(column, len(schema))]
    fields = [field for each in schema for field in _text_fields(each.type, (each.name,))]
    if not fields:
        raise ColumnError("none of its columns holds strings.")
    return choose_field(fields, column)


def _text_fields(kind: Any, field: Field) -> Iterator[Field]:
    """The way to each string inside a column of this type."""
    from pyarrow import types

    if types.is_struct(kind):
        for inner in kind:
            yield from _text_fields(inner.type, (*field, inner.name))
    elif hasattr(kind, "value_type"):  # a list, or a dictionary of repeated values
        yield from _text_fields(kind.value_type, field)
    elif "string" in str(kind) and not types.is_nested(kind):
        yield field
