"""Rows below the header that are not whole rows of data: totals, footnotes, repeats, misfits."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

import numpy as np
import pandas as pd

from fuzzyweb.data.dialect import SPACES
from fuzzyweb.data.grid import Grid
from fuzzyweb.data.layout import second_table, set_apart
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.cells import (
    decimal_shown,
    is_word,
    quoted,
    read_number,
    read_numbers,
    sample_of,
)
from fuzzyweb.rules.spelling import counted

NumbersAt: TypeAlias = Callable[[int], pd.Series]

_STATISTICS = {
    "sum": r"(.* |sub-?)?(totals?|totale|totaal|sum|summe|somme|gesamt|итого|合计)([ :.].*)?",
    "mean": r"(average|avg|mean|mittelwert|moyenne)\W*",
    "std": r"(sd|std?\W*(dev)?)\W*",
    **{name: rf"{name}(imum)?\W*" for name in ("min", "max", "median", "count")},
}
_REMARK = re.compile(r"[*†(\[©]|.*:(\s|$)")
_MOST_FOOTER_ROWS, _MOST_SUBTOTALS = 30, 1000


def without_repeats(body: pd.DataFrame, header: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Files that were joined have the header again."""
    rows = body.index
    for place, name in header.iloc[0].dropna().items():
        if not len(rows := rows[body[place].reindex(rows) == name]):
            return body
    notes.append(f"Skipped {counted(len(rows), 'repeat')} of the header.")
    return body.drop(rows)


def without_summaries(
    body: pd.DataFrame, grid: Grid, numeric: list[int], predicting: bool, notes: list[str]
) -> pd.DataFrame:
    """Without the totals, statistics and footnotes at the end, and for training, subtotals."""

    @cache
    def numbers(place: int) -> pd.Series:
        return read_numbers(body[place], decimal_shown(sample_of(body[place]))).values

    skipped: list[int] = []
    labels = body.drop(columns=numeric).iloc[:, : 0 if predicting else 2]
    is_total = [
        column.str.fullmatch(_STATISTICS["sum"], case=False) for _, column in labels.items()
    ]

    def since_last(place: int) -> pd.Series:
        return numbers(place).loc[skipped[-1] + 1 if skipped else 0 :]

    named = body.index[np.flatnonzero(np.any(is_total, axis=0))]
    for row in named[:_MOST_SUBTOTALS]:
        if _summarises(row, numeric, since_last, "sum"):
            skipped.append(row)
    rest = body.drop(skipped) if skipped else body
    skipped += _footer(rest, grid, numeric, lambda p: numbers(p).drop(skipped), predicting)
    if skipped:
        first = f"Row {skipped[0]} ({quoted(body.loc[skipped[0]].dropna().iloc[0])})"
        more = f", like {counted(len(skipped) - 1, 'other row')}" * (len(skipped) > 1)
        notes.append(f"{first} is a total, summary or footnote, and was skipped{more}.")
        body = body.drop(skipped)
    if numeric and len(body) and (last := body.index[-1]) in named:
        notes.append(f"Row {last} is named like a total, but does not add up, so it was kept.")
    return body


def _footer(
    body: pd.DataFrame, grid: Grid, numeric: list[int], numbers: NumbersAt, predicting: bool
) -> list[int]:
    """A row to be predicted may be all but blank, so then only a plain remark is a footnote."""
    end, is_apart = len(body), set_apart(grid.cells.index)
    for place in range(len(body) - 1, max(0, len(body) - _MOST_FOOTER_ROWS), -1):
        row, filled = body.index[place], body.iloc[place].dropna()
        label, is_misplaced = filled.iloc[0], filled.index[0] in numeric and is_word(filled.iloc[0])
        found = {p: read_number(filled[p]) for p in numeric if p in filled}
        columns = [p for p, n in found.items() if n and len(n.unit) < 5]  # not "2024 edition"
        named = (s for s, words in _STATISTICS.items() if re.fullmatch(words, label.casefold()))
        statistic = next(named, None)
        is_narrow = len(filled) == 1 or (is_misplaced and 2 * len(filled) <= body.shape[1])
        is_text = body.shape[1] > 1 and is_word(label) and (is_narrow or (numeric and not columns))
        is_sentence = grid.lengths[row] == 1 and len(label.split()) > 2
        stands_out = is_apart[grid.cells.index.get_loc(row)] or is_sentence
        stands_out |= is_misplaced and (is_narrow or bool(statistic))
        if _summarises(row, columns, numbers, statistic):
            end = place
        elif is_text or (statistic and statistic != "sum"):
            end = place if _REMARK.match(label) or (stands_out and not predicting) else end
        elif not statistic:
            break
    return body.index[end:].tolist()


def _summarises(row: int, columns: list[int], numbers: NumbersAt, statistic: str | None) -> bool:
    """Whether the row holds the statistic that its label names, or without one, exact sums."""

    def agrees(place: int) -> bool:
        above, tolerance = numbers(place).loc[: row - 1], 0.005 if statistic else 1e-6
        is_close = math.isclose(
            numbers(place)[row], above.agg(statistic or "sum"), rel_tol=tolerance
        )
        return is_close and len(above) > (1 if statistic else 3)

    if statistic:
        stated = [place for place in columns if abs(numbers(place)[row]) > 0]
        return 2 * sum(map(agrees, stated)) >= max(len(stated), 1)
    varied = (np.count_nonzero(numbers(place).loc[: row - 1].fillna(0)) > 2 for place in columns)
    return all(map(agrees, columns)) and bool(sum(varied) > 1)


def require_one_table(body: pd.DataFrame, grid: Grid, numeric: list[int]) -> None:
    """After an empty row, and perhaps a title, a second table has names above the numbers."""
    starts = grid.cells.index[set_apart(grid.cells.index)][:100]
    for row in body.index[1:-1].intersection([*starts, *(starts + 1)]) if len(numeric) > 1 else ():
        names = set(body.loc[row].fillna("")[numeric])
        if len(names) == len(numeric) and all(map(is_word, names)):
            raise second_table(row)


def slipped_rows(body: pd.DataFrame, grid: Grid, width: int, notes: list[str]) -> tuple[int, ...]:
    """Refuse rows that cannot be lined up with `width` names. Give those that have lost a cell."""
    lengths, spaced = grid.lengths[body.index], grid.separator == SPACES
    usual = int(lengths.iloc[:1000].mode().iloc[0])
    others = f"the header has {width}" if width else f"the other rows have {usual}"
    width = width or (usual if spaced else max(usual, lengths.iloc[0]))
    misfits = body.iloc[:, width:].notna().any(axis=1) | ((lengths < width) & spaced)
    if misfits.any():
        advice = (
            "Where spaces separate columns, write ? for a blank, and quote text that has a space."
            if spaced
            else "A value that contains the separator needs double quotes around it."
        )
        row = body.index[misfits][0]
        raise FuzzywebError(
            f"Row {row} has {counted(lengths[row], 'cell')}, but {others}. {advice} "
            "If the table starts further down, choose its header row."
        )
    # Many programs leave blanks off the end of a row. One that writes some has lost a cell.
    short = body[lengths < usual]
    if not len(short):
        return ()
    ends_blank = short.isna().to_numpy()[np.arange(len(short)), lengths[short.index] - 1]
    lacks_last = short[body.columns[body.count() > 0][-1]].isna()
    slipped = short.index[ends_blank & lacks_last & (len(short) <= len(body) // 100 + 1)]
    if len(slipped):
        notes.append(
            f"Row {slipped[0]} has {lengths[slipped[0]]} cells and not {usual}, so its values may "
            f"be in the wrong columns. Training leaves out {counted(len(slipped), 'such row')}."
        )
    if len(cut := short.index[lacks_last].difference(slipped)):
        more = f", like {counted(len(cut) - 1, 'other row')}" * (len(cut) > 1)
        notes.append(
            f"Row {cut[0]} has {counted(lengths[cut[0]], 'cell')} and not {usual}{more}. "
            "The missing cells were taken to be the last ones."
        )
    return tuple(slipped)
