"""A file's cells as text, whatever its format, before anything is known of the table in them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress, zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from fuzzyweb.data.table import Limits
from fuzzyweb.errors import FuzzywebError

TEXT = pa.large_string()
WIDEST_ROW = 16_384  # a spreadsheet may pad each row to its last column with separators
_SPARE_ROWS = 1000  # titles and footnotes do not count, so the exact check comes later


class Region(NamedTuple):
    """The numbers of its first and last rows, and the places of its first and last columns."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass
class Grid:
    """`cells` has the rows that are not empty, by their numbers, and the columns by their places.

    `lengths` counts the cells written in every row. `native` are the places of a workbook's true
    numbers, which have no decimal mark to guess, and `merged` has what each merged region shows.
    """

    cells: pd.DataFrame
    lengths: pd.Series
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    native: set[int] = field(default_factory=set)
    merged: dict[Region, str] = field(default_factory=dict)


def grid_of(blocks: Iterable[pa.Table | list[list[str]]], limits: Limits) -> Grid:
    """From blocks of even columns or of rows. What is far past a limit is refused at once."""
    parts, lengths, kept, n_rows, width = [], [], [], 0, 0
    for block in blocks:
        if isinstance(block, pa.Table):
            lengths.append(np.full(len(block), block.num_columns))
            fills = np.sum([column.is_valid() for column in block.columns], axis=0)
        else:
            lengths.append(np.array([*map(len, block)], dtype=int))
            block = [[*map(str.rstrip, row)] for row in block]
            fills = lengths[-1] - [row.count("") for row in block]
        kept.append(fills > 0)
        n_rows, width = n_rows + kept[-1].sum(), lengths[-1].max(initial=width, where=kept[-1])
        n_columns = width if width > WIDEST_ROW else fills.max(initial=0)
        limits.check(rows=n_rows - _SPARE_ROWS, columns=n_columns, cells=(n_rows - 1) * width)
        if isinstance(block, list):
            columns = zip_longest(*compress(block, kept[-1]))
            arrays = (pa.array([cell or None for cell in cells], TEXT) for cells in columns)
            block = pa.table({f"f{place}": array for place, array in enumerate(arrays)})
        parts.append(block.filter(kept[-1]) if len(block) > kept[-1].sum() else block)
    if not n_rows:
        raise FuzzywebError("The file is empty.")
    cells = pa.concat_tables(parts, promote_options="default").to_pandas()
    written = pd.Series(np.concatenate(lengths), pd.RangeIndex(1, sum(map(len, kept)) + 1))
    cells.index, cells.columns = written.index[np.concatenate(kept)], pd.RangeIndex(cells.shape[1])
    return Grid(cells, written)
