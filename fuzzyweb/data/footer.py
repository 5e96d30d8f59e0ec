"""Rows below the header that are not whole rows of data: totals, footnotes, repeats, misfits."""

import math
import re
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from fuzzyweb.data.dialect import SPACES
from fuzzyweb.data.grid import Grid
from fuzzyweb.data.layout import second_table, set_apart
from fuzzyweb.data.table import counted
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules import cells
from fuzzyweb.rules.cells import is_word, quoted, read_number

_STATISTICS = {
    "sum": r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|somme|gesamt|итого|合计)",
    "mean": "average|avg|mean|mittelwert|moyenne",
    "std": r"sd|std?\W*(dev)?",
    **{name: f"{name}(imum)?" for name in ("min", "max", "median", "count")},
}
_REMARK = re.compile(r"[*†(\[©]|.*:(\s|$)")
_MOST_FOOTER_ROWS = 30


def without_repeats(body: pd.DataFrame, header: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Files that were joined have the header again."""
    rows = body.index
    for place, name in header.iloc[0].dropna().items():
        if not len(rows := rows[body[place].reindex(rows) == name]):
            return body
    notes.append(f"Skipped {counted(len(rows), 'repeat')} of the header.")
    return body.drop(rows)


def without_footer(
    body: pd.DataFrame, numeric: list[int], predicting: bool, notes: list[str]
) -> pd.DataFrame:
    """A row to be predicted may be all but blank, so then only a plain remark is a footnote."""

    @cache
    def numbers(place: int) -> pd.Series:
        return cells.read_numbers(body[place], cells.decimal_shown(cells.sample_of(body[place])))[0]

    end, is_apart = len(body), set_apart(body.index)
    for row in range(len(body) - 1, max(0, len(body) - _MOST_FOOTER_ROWS), -1):
        filled = body.iloc[row].dropna()
        label, is_misplaced = filled.iloc[0], filled.index[0] in numeric and is_word(filled.iloc[0])
        found = {p: read_number(filled[p]) for p in numeric if p in filled}
        places = [p for p, n in found.items() if n and len(n.unit) < 5]  # not "2024 edition"
        named = (s for s, word in _STATISTICS.items() if re.fullmatch(rf"(?i:{word})\W*", label))
        statistic = next(named, None)
        is_narrow = len(filled) == 1 or (is_misplaced and 2 * len(filled) <= body.shape[1])
        is_text = body.shape[1] > 1 and is_word(label) and (is_narrow or (numeric and not places))
        stands_out = is_apart[row] or (is_misplaced and (is_narrow or bool(statistic)))
        if _summarises(row, places, numbers, statistic):
            end = row
        elif is_text or (statistic and statistic != "sum"):
            end = row if _REMARK.match(label) or (stands_out and not predicting) else end
        elif not statistic:
            break
    for number, skipped in body.iloc[end:].iterrows():
        label = quoted(skipped.dropna().iloc[0])
        notes.append(f"Row {number} ({label}) is a total, summary or footnote, and was skipped.")
    for number, after in body.iloc[1 : end - 1][is_apart[1 : end - 1]].head(100).iterrows():
        texts = after.fillna("")
        if len(numeric) > 1 and all(map(is_word, texts[numeric])) and texts[numeric].is_unique:
            raise second_table(int(str(number)))
    return body.iloc[:end]


def _summarises(
    row: int, places: list[int], numbers: Callable[[int], pd.Series], statistic: str | None
) -> bool:
    """Whether the row holds the statistic that its label names, or without one, exact sums."""

    def agrees(place: int) -> bool:
        above, tolerance = numbers(place).iloc[:row], 0.01 if statistic else 1e-6
        stated = numbers(place).iloc[row]
        return math.isclose(stated, above.agg(statistic or "sum"), rel_tol=tolerance)

    if statistic:
        return row > 1 and 2 * sum(map(agrees, places)) >= max(len(places), 1)
    varied = (np.count_nonzero(numbers(place).iloc[:row].fillna(0)) > 2 for place in places)
    return row > 3 and all(map(agrees, places)) and bool(sum(varied) > 1)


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
            f"Row {row} has {counted(lengths[row], 'cell')}, but {others}. {advice}"
        )
    # Many programs leave blanks off the end of a row. One that writes some has lost a cell.
    short = body[lengths < usual]
    if not 0 < len(short) <= len(body) // 100 + 1:
        return ()
    ends_blank = short.isna().to_numpy()[np.arange(len(short)), lengths[short.index] - 1]
    slipped = short.index[ends_blank & short[body.columns[body.count() > 0][-1]].isna()]
    if len(slipped):
        notes.append(
            f"Row {slipped[0]} has {lengths[slipped[0]]} cells and not {usual}, so its values may "
            f"be in the wrong columns. Training leaves out {counted(len(slipped), 'such row')}."
        )
    return tuple(slipped)
