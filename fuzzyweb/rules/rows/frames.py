"""Rows in any form that users hold them, as one pandas frame with named columns."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import counted, name_text


def is_frame(rows: Any) -> bool:
    """Whether these are a data frame of pandas, polars, pyarrow or a library like them."""
    return isinstance(nw.from_native(rows, pass_through=True), nw.DataFrame | nw.LazyFrame)


def named_frame(rows: Any, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Columns without names, or with whole numbers for labels, go by position.

    They are then called as in `columns`, or x0, x1 and so on.
    """
    frame = _pandas_frame(rows)
    if frame.columns.empty or not all(isinstance(label, Integral) for label in frame.columns):
        columns = [str(label) for label in frame.columns]
    elif columns is None:
        columns = [f"x{place}" for place in range(frame.shape[1])]
    elif len(columns) != frame.shape[1]:
        raise FuzzywebError(
            f"Rows without column names need {len(columns)} values each, in the order of "
            f"training, but these have the shape {frame.shape}."
        )
    frame = frame.set_axis(list(columns), axis="columns")
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.ArrowDtype):
            cells = pa.chunked_array(pa.array(frame.iloc[:, place]))
            frame.isetitem(place, cells.to_pandas().array)
    return frame


def _pandas_frame(rows: Any) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    if is_frame(rows):
        frame = nw.from_native(rows)
        return (frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_pandas()
    if isinstance(rows, pd.Series) and isinstance(rows.index, pd.DatetimeIndex | pd.PeriodIndex):
        return rows.to_frame(rows.name or "y")  # values over time; any other Series is one row
    if isinstance(rows, Mapping | pd.Series):
        one_row = all(np.ndim(value) == 0 for _, value in rows.items())
        # Series are left out, since pandas lines them up by their indexes.
        lengths = {n: len(v) for n, v in rows.items() if np.ndim(v) and type(v) is not pd.Series}
        if len(set(lengths.values())) > 1:
            short, *_, long = sorted(lengths, key=lengths.__getitem__)
            raise FuzzywebError(
                f"The columns differ in length: {name_text(str(long))} has "
                f"{counted(lengths[long], 'value')}, and {name_text(str(short))} has "
                f"{lengths[short]:,}."
            )
        return pd.DataFrame([dict(rows)] if one_row else dict(rows))
    if isinstance(rows, list | tuple) and rows and isinstance(rows[0], Mapping):
        if not all(isinstance(row, Mapping | pd.Series) for row in rows):
            raise FuzzywebError("Some rows name their columns and some do not. Give all one form.")
        return pd.DataFrame(list(rows))
    # As objects, since NumPy would turn numbers that stand beside text into text.
    array = np.atleast_2d(rows if isinstance(rows, np.ndarray) else np.array(rows, dtype=object))
    if array.ndim != 2:
        raise FuzzywebError(f"Rows must form a table, but these have the shape {array.shape}.")
    return pd.DataFrame(array, copy=False)
