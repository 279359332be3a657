"""The rows of a Parquet file, of which a few kilobytes can stand for terabytes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import parquet

from realitybench.core.errors import InputError
from realitybench.core.io import limits


def parquet_rows(path: Path) -> Iterator[list[tuple[str, Any]]]:
    try:
        with parquet.ParquetFile(path) as file:
            _check_size(path, file.metadata)
            names = file.schema_arrow.names
            for batch in file.iter_batches(batch_size=256, use_threads=False):
                for cells in zip(*map(_cells, batch.columns), strict=True):
                    yield list(zip(names, cells, strict=True))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is a damaged Parquet file: {error}") from None


def _cells(column: Any) -> Any:
    try:
        return column.to_pylist()
    except (ValueError, OverflowError):  # a time that Python cannot hold, as one in nanoseconds
        return column.cast(pyarrow.string()).to_pylist()


def _check_size(path: Path, metadata: Any) -> None:
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    limits.check_rows(path, sum(group.num_rows for group in groups))
    limits.check_columns(path, metadata.num_columns)
    size, shared = 0, []
    for number, group in enumerate(groups):
        for place in range(group.num_columns):
            chunk, width = group.column(place), metadata.schema.column(place).length
            size += chunk.total_uncompressed_size + chunk.num_values * max(width, limits.CELL_BYTES)
            if chunk.has_dictionary_page and chunk.physical_type == "BYTE_ARRAY":
                shared.append((number, chunk))
    limits.check_unpacked(path, size, limits.MOST_BYTES)

    # A text that many cells share is stored once. No cell is longer than its chunk.
    at_most = sum(chunk.num_values * chunk.total_uncompressed_size for _, chunk in shared)
    if size + at_most > limits.MOST_BYTES:
        for number, chunk in shared:
            size += _written_out(path, metadata, number, chunk.path_in_schema)
            size -= chunk.total_uncompressed_size
            limits.check_unpacked(path, size, limits.MOST_BYTES)


def _written_out(path: Path, metadata: Any, group: int, column: str) -> int:
    """The bytes of a column's texts, counted without making their copies."""
    from pyarrow import compute

    with parquet.ParquetFile(path, metadata=metadata, read_dictionary=[column]) as file:
        table = file.read_row_group(group, [column], use_threads=False)
    size = 0
    for array in (array for chunked in table.columns for array in chunked.chunks):
        while array.type.num_fields:  # down through lists and structs
            array = array.field(0) if pyarrow.types.is_struct(array.type) else array.values
        if pyarrow.types.is_dictionary(array.type):
            lengths = compute.binary_length(array.dictionary).take(array.indices)
            size += compute.sum(lengths, min_count=0).as_py()
        else:
            size += array.nbytes
    return size
