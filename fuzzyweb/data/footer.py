"""Rows below the header that are not data: totals, footnotes, and repeats of the header."""

import re

import numpy as np
import pandas as pd

from fuzzyweb.data.cells import folded, is_empty, is_word, read_number
from fuzzyweb.data.layout import Layout
from fuzzyweb.data.table import counted, quoted
from fuzzyweb.data.tidying import to_numbers
from fuzzyweb.errors import FuzzywebError

_TOTAL = re.compile(r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|somme|gesamt|итого|合计)\W*")
_STATISTIC = re.compile(
    r"(average|avg|mean|mittelwert|moyenne|median|min(imum)?|max(imum)?|sd|std?\W*(dev)?|count)\W*"
)
_MOST_FOOTER_ROWS = 30


def without_footer(
    frame: pd.DataFrame, layout: Layout, decimal: str
) -> tuple[pd.DataFrame, list[str]]:
    frame, notes = _without_repeats(frame, layout)
    for _ in range(min(_MOST_FOOTER_ROWS, len(frame) - 1)):
        if not (kind := _footer_kind(frame, layout, decimal)):
            break
        first = next(iter(_filled(frame, -1).values()))
        notes.append(f"Row {frame.index[-1]} ({quoted(first)}) is {kind} and was skipped.")
        frame = frame.iloc[:-1]
    _refuse_second_table(frame, layout)
    return frame, notes


def _without_repeats(frame: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, list[str]]:
    """Files that were joined have the header again."""
    repeats = frame
    named = [(place, name) for place, name in enumerate(layout.header) if name and place in frame]
    for place, name in named:
        repeats = repeats[repeats[place] == name]
    if not named or not len(repeats):
        return frame, []
    return frame.drop(repeats.index), [f"Skipped {counted(len(repeats), 'repeat')} of the header."]


def _refuse_second_table(frame: pd.DataFrame, layout: Layout) -> None:
    """After an empty row, names stand in each column of numbers."""
    starts = frame.iloc[1:-1][np.diff(frame.index[:-1]) > 1]
    numeric = [place for place in layout.numeric if place in frame][:2]
    for place in numeric:
        cells = starts[place].dropna()
        words = cells[cells.astype(str).str.match(r"[^\W\d]") & (cells.dtype.kind == "O")]
        starts = starts.loc[[row for row, cell in words[:100].items() if is_word(cell)]]
    if len(numeric) > 1 and len(starts) and not any(map(read_number, starts.iloc[0].dropna())):
        raise FuzzywebError(
            f"A second table starts at row {starts.index[0]}. Save each table by itself."
        )


def _filled(frame: pd.DataFrame, position: int) -> dict:
    row = frame.iloc[[position]].astype(object).iloc[0]
    return {place: cell for place, cell in row.items() if not is_empty(cell)}


def _footer_kind(frame: pd.DataFrame, layout: Layout, decimal: str) -> str | None:
    last = _filled(frame, -1)
    place, first = next(iter(last.items()))
    if len(frame) > 4 and _columns_matched(frame, last, decimal, "sum") > 1:
        return "a row of totals"
    if not is_word(first) or (frame[place] == first).sum() > 1:
        return None
    label = folded(str(first))
    if _TOTAL.fullmatch(label):
        return "a row of totals"
    gaps = np.diff(frame.index[-_MOST_FOOTER_ROWS:]) > 1
    set_apart = gaps.any() and gaps.mean() < 0.4
    out_of_place = place in layout.numeric
    if _STATISTIC.fullmatch(label):
        above = folded(str(frame[place].iloc[-2]))
        in_summary = _STATISTIC.fullmatch(above) or _TOTAL.fullmatch(above)
        if out_of_place or gaps[-1] or in_summary or _columns_matched(frame, last, decimal, "mean"):
            return "a summary"
    numbers = [read_number(last.get(column)) for column in layout.numeric]
    has_numbers = any(number and len(number.unit) < 5 for number in numbers)  # not "2024 edition"
    sentence = ":" in label or len(label.split()) > 2
    if len(last) == 1:
        is_note = layout.width > 1 and (out_of_place or sentence or set_apart)
    elif has_numbers:
        is_note = out_of_place and set_apart and len(last) <= layout.width // 2
    else:
        is_note = bool(layout.numeric) and (set_apart or (out_of_place and sentence))
    return "a footnote" if is_note else None


def _columns_matched(frame: pd.DataFrame, last: dict, decimal: str, statistic: str) -> int:
    """In how many columns the last row is the sum or mean of those above. 0 if in one it is not."""
    matched = 0
    for place, cell in last.items():
        if read_number(cell):
            values = to_numbers(frame[place], decimal).values
            above = values.iloc[:-1].astype(float)
            tolerance = 0.01 if statistic == "mean" else 1e-6
            if not np.isclose(values.iloc[-1], above.agg(statistic), tolerance, 0):
                return 0
            matched += (above.abs() > 0).sum() > 2
    return int(matched)
