"""Why a row's prediction is doubtful."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.rules.arrays import Array, Mask
from fuzzyweb.rules.rows.frames import named_frame
from fuzzyweb.rules.rows.schema import find_columns, unseen_cells
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, UNSEEN, NumberInput, is_infinite


def doubts(book: FuzzySystem, rows: Any, encoded: Array | None = None) -> pd.Series:
    """Each row's reasons, such as "age is blank; city is unseen", or "" if it has none.

    `encoded` is `book.encode(rows)`, for a caller that already has it.
    """
    frame = named_frame(rows, book.columns)
    if encoded is None:
        encoded = book.encode(frame, warn=False)
    reasons = np.full(len(frame), "", dtype=object)
    for reason, applies in _reasons(book, frame, encoded):
        reasons[applies] += f"; {reason}"
    return pd.Series(reasons, frame.index, "str", "doubts").str.removeprefix("; ")


def _reasons(book: FuzzySystem, frame: pd.DataFrame, encoded: Array) -> Iterator[tuple[str, Mask]]:
    used = book.needed_inputs
    columns = find_columns(frame, book.columns, used)
    for values, variable in zip(encoded.T, book.inputs, strict=True):
        name = variable.name
        if isinstance(variable, NumberInput):
            infinite = is_infinite(values)
            if name in used:
                yield f"{name} is blank", variable.is_blank(values) & ~infinite
            if book.is_watched(name):
                yield (
                    f"{name} is far outside its range",
                    variable.is_far_outside(values) & ~infinite,
                )
            yield f"{name} is infinite, and counts as blank", infinite
        elif name in used:
            cells = book.schema.without_codes(columns[name], name)
            unseen = cells.index.isin(unseen_cells(cells, values).index)
            yield f"{name} is blank", (values == variable.codes.get(BLANK, UNSEEN)) & ~unseen
            yield f"{name} is unseen", unseen
    yield "no rule covers it", book.unruled(encoded)
