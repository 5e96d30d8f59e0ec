"""A book's scores within each group of a table's rows, and how often its intervals hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fuzzyweb.data.dates import is_date, moments
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.classes import auc
from fuzzyweb.evaluation.scores import metric_name, score, score_text
from fuzzyweb.evaluation.split import Part
from fuzzyweb.rules.asking.intervals import LEVEL
from fuzzyweb.rules.asking.refits import intervals
from fuzzyweb.rules.spelling import brief_text, grouped_text, name_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import label_text

_FEW_VALUES, _BANDS, _MOST_MONTHS, _MOST_GROUPS = 12, 5, 24, 200
_FEWEST_ROWS = 10  # for an R², which a few like targets would make absurd


@dataclass(frozen=True)
class GroupScore:
    """`actual` and `predicted` are means of the first target, or shares of the class in focus."""

    name: str
    rows: int
    score: float | None
    auc: float | None
    coverage: float | None
    actual: float
    predicted: float


@dataclass(frozen=True)
class Breakdown:
    column: str
    groups: list[GroupScore]

    def table(self, book: FuzzySystem) -> list[list[str]]:
        """A heading, and a line for each group."""
        metric, focus = metric_name(book), term_text(book.output_names[book.focus])
        has_intervals = any(each.coverage is not None for each in self.groups)
        mean = focus if book.class_target else f"mean {name_text(book.result_names[0])}"
        lines = [[self.column, "rows", metric, mean, f"predicted {mean}", "AUC", "in interval"]]
        for each in self.groups:
            means = (
                score_text(value, "share")
                if book.class_target
                else brief_text(value, book.spans[0])
                for value in (each.actual, each.predicted)
            )
            scores = score_text(each.auc, "AUC"), score_text(each.coverage, "share")
            lines.append(
                [each.name, f"{each.rows:,}", score_text(each.score, metric), *means, *scores]
            )
        return [
            [*line[:5], *line[5:6] * bool(book.class_target), *line[6:] * has_intervals]
            for line in lines
        ]


def coverage(book: FuzzySystem, part: Part) -> float | None:
    """The share of the rows inside their intervals, if the book has such."""
    try:
        low, high = intervals(book, part.rows, LEVEL)
    except FuzzywebError:
        return None
    slack, weights = 1e-9 * book.spans, part.row_weights * np.isfinite(low).all(axis=1)
    inside = (low - slack <= part.levels) & (part.levels <= high + slack)
    return float(np.average(inside.mean(axis=1), weights=weights)) if weights.any() else None


def breakdown(book: FuzzySystem, part: Part, column: pd.Series) -> Breakdown:
    """`column` is the table's, by row number."""
    labels = _labels(column.loc[part.row_numbers]).reset_index(drop=True)
    if (count := labels.nunique()) > _MOST_GROUPS:
        raise FuzzywebError(
            f"Scores can be broken down into {_MOST_GROUPS} groups, but "
            f"{name_text(str(column.name))} has {count:,} values."
        )
    groups = labels.groupby(labels, dropna=False, observed=True)
    own = (
        ("blank" if pd.isna(name) else str(name), rows.index.to_numpy()) for name, rows in groups
    )
    parts = ((name, part.take(places)) for name, places in own)
    scores = [_scored(book, *pair) for pair in parts if pair[1].row_weights.any()]
    return Breakdown(str(column.name), scores)


def _scored(book: FuzzySystem, name: str, part: Part) -> GroupScore:
    results, area = book.results(part.rows), None
    pair = [part.levels[:, 0], np.nan_to_num(results[:, 0], nan=part.levels[:, 0].mean())]
    if book.class_target:
        pair = [part.codes == book.focus, book.class_codes(results) == book.focus]
        area = auc(book.evaluate, part)
    actual, predicted = np.average(pair, axis=1, weights=part.row_weights).tolist()
    is_scored = book.class_target or len(part) >= _FEWEST_ROWS
    scores = score(book, part) if is_scored else None, area, coverage(book, part)
    return GroupScore(name, len(part), *scores, actual, predicted)


def _labels(column: pd.Series) -> pd.Series:
    """Many numbers go in bands, and many dates by month or by year."""
    known, is_number = column.dropna(), column.dtype.kind in "if"
    if known.nunique() <= _FEW_VALUES:
        return column.astype("category").cat.rename_categories(label_text)
    if is_number:
        bands = (column.rank(method="min", pct=True) * _BANDS).map(np.ceil)
        ends = column.groupby(bands).agg(["min", "max"]).map(grouped_text)
        names = ends["min"].where(ends["min"] == ends["max"], ends["min"] + " to " + ends["max"])
        return bands.astype("category").cat.rename_categories(names.to_dict())
    if all(map(is_date, known.head(100).astype(str))):
        dates = moments([column], local=True)
        months = dates.dt.strftime("%Y-%m")
        return months if months.nunique() <= _MOST_MONTHS else dates.dt.strftime("%Y")
    return column
