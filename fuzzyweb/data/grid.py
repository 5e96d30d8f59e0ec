"""A file's cells as text, whatever its format, before anything is known of the table in them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fuzzyweb.data.table import Limits
from fuzzyweb.errors import FuzzywebError

ROWS = pa.list_(pa.large_string())
"""The Arrow type of a block of rows, each as long as it was written."""

_SPARE_ROWS = 1000  # titles and footnotes do not count, so the exact check comes later


@dataclass
class Grid:
    """`cells` has the rows that are not empty, by their numbers, and the columns by their places.

    `lengths` counts the cells written in every row. `native` are the places of a workbook's true
    numbers, which have no decimal mark to guess, and `uncomputed` of its formulas without values.
    """

    cells: pd.DataFrame
    lengths: pd.Series
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    native: set[int] = field(default_factory=set)
    uncomputed: set[int] = field(default_factory=set)


def grid_of(blocks: Iterable[pa.ListArray], limits: Limits) -> Grid:
    """What is far past a limit is refused before the rest is read."""
    parts, lengths, kept, n_rows, width = [], [], [], 0, 0
    for rows in blocks:
        cells, offsets = pc.utf8_trim_whitespace(rows.flatten()), rows.offsets.to_numpy()
        is_filled = np.append(pc.binary_length(cells).to_numpy() > 0, False)
        lengths.append(np.diff(offsets))
        fills = np.add.reduceat(is_filled, offsets[:-1], dtype=int) * (lengths[-1] > 0)
        kept.append(fills > 0)
        if not fills.any():
            continue
        starts, ends = offsets[:-1][kept[-1]], offsets[1:][kept[-1]]
        n_rows, width = n_rows + len(starts), max(width, widest := (ends - starts).max())
        limits.check(rows=n_rows - _SPARE_ROWS, columns=fills.max(), cells=(n_rows - 1) * width)
        places = starts + np.arange(widest)[:, None]
        places[places >= ends] = len(cells)
        columns = zip(places, is_filled[places], strict=True)
        taken = {str(p): cells.take(pa.array(c, mask=~f)) for p, (c, f) in enumerate(columns)}
        parts.append(pa.table(taken))
    if not parts:
        raise FuzzywebError("The file is empty.")
    frame = pa.concat_tables(parts, promote_options="default").to_pandas().rename(columns=int)
    written = pd.Series(np.concatenate(lengths), pd.RangeIndex(1, sum(map(len, kept)) + 1))
    return Grid(frame.set_axis(written.index[np.concatenate(kept)]), written)
