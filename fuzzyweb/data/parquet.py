"""The table in a Parquet file. Its numbers stay numbers, and all else becomes text."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fuzzyweb.data.layout import distinct_names
from fuzzyweb.data.table import Limits, ReadOptions, Table
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.units import widened
from fuzzyweb.rules.spelling import listed


def is_parquet(data: bytes) -> bool:
    return bool(re.match(rb"PAR1[\0-\x08\x15-\x19]", data))


def parquet_table(data: bytes, limits: Limits) -> Table:
    try:
        frame, nested = _stored(data, limits)
    except FuzzywebError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise FuzzywebError(
            "The Parquet file cannot be read: it is damaged, cut short or encrypted."
        ) from error
    columns = [*frame.items()]
    levels = [frame.index.get_level_values(n).to_series() for n in range(frame.index.nlevels)]
    index = [
        (level.name or "index", level)
        for level in levels
        if (level.name or level.dtype.kind == "M")
        and not any(name == level.name and level.array.equals(c.array) for name, c in columns)
    ]
    # Of an index and a column with one name, the column keeps it.
    names = distinct_names([str(name) for name, _ in columns + index])
    names = names[len(columns) :] + names[: len(columns)]
    rows = pd.RangeIndex(1, len(frame) + 1)
    read = {n: _cells(c.set_axis(rows)) for n, (_, c) in zip(names, index + columns, strict=True)}
    kept = {name: cells for name, cells in read.items() if cells is not None}
    unread = [*nested, *(name for name in read if name not in kept)]
    notes = (f"Left out {listed(unread)}: rules cannot read binary data, lists or records.",)
    if not kept and unread:
        raise FuzzywebError(f"No column holds numbers or text. {notes[0]}")
    frame = pd.DataFrame(kept, copy=False)
    return Table(frame, notes=notes * bool(unread), options=ReadOptions(header=True))


def _stored(data: bytes, limits: Limits) -> tuple[pd.DataFrame, list[str]]:
    """The columns of single values, and the names of the others."""
    about = pq.read_metadata(pa.BufferReader(data))
    size = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
    rows, columns = about.num_rows, about.num_columns
    limits.check(rows=rows, columns=columns, cells=rows * columns, unpacked_bytes=size)
    # A long word is stored once, however many rows have it, so its copies are counted first.
    stored = pq.ParquetFile(pa.BufferReader(data), read_dictionary=range(columns))
    fields = stored.schema_arrow
    nested = [f.name for f in fields if pa.types.is_nested(getattr(f.type, "storage_type", f.type))]
    flat = [name for name in fields.names if name not in nested] if nested else None
    frame = stored.read(flat, use_threads=False).to_pandas()
    for _, words in frame.select_dtypes("category").items():
        size += sum(len(str(word)) * count for word, count in words.value_counts().items())
        limits.check(unpacked_bytes=size)
    return frame, nested


def _cells(column: pd.Series) -> pd.Series | None:
    """None for binary data, unless it is text that an older program did not mark as such."""
    values = column.cat.categories if column.dtype == "category" else column
    held = pd.api.types.infer_dtype(values)
    if held == "integer" and not column.hasnans and values.max() < 2**63:
        return column.astype("int64")
    if held in ("integer", "floating", "decimal"):
        return widened(column.astype(values.dtype) if held == "floating" else column)
    if held == "bytes":
        try:
            texts = column.map(bytes.decode, na_action="ignore").astype("str")
        except UnicodeDecodeError:
            return None
        return None if texts.str.contains(r"[\x00-\x08]").any() else texts
    if held == "timedelta64":
        column = column.map(str, na_action="ignore")  # whole days too keep their hours
    return column.astype("str")
