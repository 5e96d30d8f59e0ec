"""A book's inputs for a table whose last rows have no target yet: each builds on the one before."""

import numpy as np
import pandas as pd

from fuzzyweb.data.for_book import History, given_inputs, history_for
from fuzzyweb.data.table import Table
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Indices
from fuzzyweb.rules.spelling import counted
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import label_text

_MOST_AHEAD = 5000


def with_forecasts(
    book: FuzzySystem, table: Table, notes: list[str]
) -> tuple[pd.DataFrame, Indices]:
    """The inputs, and for each row how many rows it lies past its group's last target, or 0."""
    given, ahead = given_inputs(book, table, notes), np.zeros(len(table.frame), np.intp)
    if not (history := history_for(book, table, notes)):
        return given, ahead
    if own := [name for name in book.result_names if name in history.sources]:
        ahead = _ahead(history, own)
    if ahead.max(initial=0) > _MOST_AHEAD:
        raise FuzzywebError(f"Forecasts reach up to {_MOST_AHEAD:,} rows past the last target.")
    for _, found in sorted(pd.Series(ahead).groupby(ahead).indices.items())[1:]:
        rows = np.asarray(found)
        inputs = given.iloc[rows].join(history.inputs(rows))
        results = book.predictions(book.schema.encode(inputs, book.inputs)).reshape(len(rows), -1)
        for name, values in zip(book.result_names, results.T, strict=True):
            if name in own:
                source = history.sources[name]
                filled = values if source.dtype.kind == "f" else [*map(label_text, values)]
                source.iloc[rows] = source.iloc[rows].fillna(pd.Series(filled, inputs.index))
    if count := int(np.count_nonzero(ahead)):
        notes.append(
            f"The last {counted(count, 'row')} with no target got forecasts, each built on the one "
            "before. Their errors add up."
        )
    return given.join(history.inputs(slice(None))), ahead


def with_ahead(doubts: pd.Series, ahead: Indices) -> pd.Series:
    """Each row's doubts, which now say if it is a forecast."""
    if not ahead.any():
        return doubts
    said = [
        f"; it is a forecast {counted(count, 'row')} ahead" * (count > 0)
        for count in ahead.tolist()
    ]
    return (doubts + pd.array(said, dtype="str")).str.removeprefix("; ")


def _ahead(history: History, targets: list[str]) -> Indices:
    order, groups = history.timeline.order, history.timeline.groups[history.timeline.order]
    is_known = np.all([history.sources[name].notna().to_numpy()[order] for name in targets], axis=0)
    places = pd.Series(np.arange(len(order)))
    last = places.where(is_known).groupby(groups).transform("max")
    ahead = np.zeros(len(history.row_numbers), np.intp)
    ahead[order] = (places - last).fillna(0).clip(lower=0)
    return ahead
