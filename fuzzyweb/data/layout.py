"""Where the table lies in a file: under titles and its header, above totals and footnotes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high
from typing import TypeAlias

import numpy as np
import pandas as pd

from fuzzyweb.data.cells import folded, is_empty, is_word, read_number, tidy
from fuzzyweb.data.table import counted, quoted
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.variables import label_text

Row: TypeAlias = Sequence[object]

SAMPLE_ROWS = 200
"""The layout is judged from this many rows at the top."""

_TOTAL = re.compile(r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|somme|gesamt|итого|合计)\W*")
_AVERAGE = re.compile(r"(average|avg|mean|mittelwert|moyenne)\W*")
_MOST_FOOTER_ROWS = 10


@dataclass(frozen=True)
class Layout:
    """`start` is the place of the first data row. `header` is empty when there is none."""

    start: int
    header: tuple[str, ...]
    notes: tuple[str, ...]


def find_layout(rows: Sequence[Row], header: bool | None, known: Collection[str] = ()) -> Layout:
    """`header` is the user's word on whether there is one. `known` are names to expect in it."""
    filled = [place for place, row in enumerate(rows) if _fill(row)]
    if not filled:
        raise FuzzywebError("The file is empty.")
    body = [rows[place] for place in filled[len(filled) // 3 + (len(filled) > 1) :]] or [
        rows[filled[0]]
    ]
    numeric = _number_columns(body)
    places = _below_titles(rows, filled, numeric, median_high(map(_fill, body)))

    # Group names, the header and units are the run of rows that have no numbers.
    run = 1
    while run < min(3, len(places) - 1) and _is_label_row(rows[places[run]], numeric, body):
        run += 1
    top = max(places[:run], key=lambda place: _header_merit(rows[place], known))
    below = [rows[place] for place in places[run:]]
    if header is None:
        header = _names_known(rows[top], known) or _is_header(rows[top], below, numeric, known)
    if not header:
        note = "No header was found, so the columns are numbered."
        return Layout(places[0], (), (*_skipped(filled, places[0]), note))

    notes = _skipped(filled, top)
    for place in places[:run]:
        if place > top:
            notes.append(f"Row {place + 1}, under the header, has no numbers and was skipped.")
    names = tuple("" if is_empty(cell) else tidy(label_text(cell)) for cell in rows[top])
    return Layout(places[run - 1] + 1, names, tuple(notes))


def _fill(row: Row) -> int:
    return sum(not is_empty(cell) for cell in row)


def _cells(row: Row, columns: Collection[int]) -> list[object]:
    return [row[column] for column in columns if column < len(row) and not is_empty(row[column])]


def _number_columns(body: Sequence[Row]) -> list[int]:
    lead: Counter[int] = Counter()
    for row in body[-30:]:
        for column, cell in enumerate(row):
            if not is_empty(cell):
                lead[column] += 1 if read_number(cell) else -is_word(cell)
    return [column for column, numbers in lead.items() if numbers > 0]


def _is_wordy(row: Row, numeric: Collection[int]) -> bool:
    cells = _cells(row, numeric)
    return any(map(is_word, cells)) and not any(map(read_number, cells))


def _below_titles(
    rows: Sequence[Row], filled: list[int], numeric: list[int], usual_fill: int
) -> list[int]:
    """The filled rows from the top of the table on."""

    def is_title(place: int, next_place: int) -> bool:
        row, fill = rows[place], _fill(rows[place])
        if str(row[0]).startswith(("# ", "```")) and len(row) != len(rows[filled[-1]]):
            return True
        if fill == 1 and not is_empty(row[0]) and is_word(row[0]):
            return _fill(rows[next_place]) > 1 or usual_fill > 1
        return False

    def is_full_header(place: int) -> bool:
        wordy = _is_wordy(rows[place], numeric) if numeric else True
        return wordy and _fill(rows[place]) >= usual_fill

    # Export details: narrow rows above a full header, or any block that an empty row sets apart.
    for order, (above, place) in enumerate(pairwise(filled[: len(filled) // 2 + 2]), start=1):
        if not is_full_header(place) or list(rows[place]) == list(rows[filled[0]]):
            continue
        widest = max(_fill(rows[earlier]) for earlier in filled[:order])
        narrow = widest < usual_fill and widest <= max(2, usual_fill // 2)
        set_apart = place > above + 1 and len(numeric) > 0 and widest <= 2 and usual_fill > 1
        if narrow or (set_apart and not _is_data_block(rows, filled[1:order], numeric)):
            return filled[order:]
    for order, (place, next_place) in enumerate(pairwise(filled)):
        if not is_title(place, next_place):
            return filled[order:]
    return filled[-1:]


def _is_data_block(rows: Sequence[Row], places: list[int], numeric: list[int]) -> bool:
    return bool(places) and not any(is_word(c) for p in places for c in _cells(rows[p], numeric))


def _is_label_row(row: Row, numeric: list[int], body: Sequence[Row]) -> bool:
    """A row of names or units, as against a data row whose only number is a stray word."""
    cells = _cells(row, numeric)
    if sum(map(is_word, cells)) < 1 or any(map(read_number, cells)):
        return False
    return len(cells) > 1 or not _recurring(row, [other for other in body if other is not row])


def _recurring(row: Row, others: Sequence[Row]) -> int:
    """How many of the row's words appear again in their own column."""
    return sum(
        is_word(cell) and any(column < len(other) and other[column] == cell for other in others)
        for column, cell in enumerate(row)
    )


def _header_merit(row: Row, known: Collection[str]) -> tuple[bool, int]:
    return _names_known(row, known), len({str(cell) for cell in row if is_word(cell)})


def _names_known(row: Row, known: Collection[str]) -> bool:
    names = {folded(label_text(cell)) for cell in row if not is_empty(cell)}
    return 2 * len(names & {folded(name) for name in known}) > min(len(names), len(known))


def _is_header(row: Row, below: Sequence[Row], numeric: list[int], known: Collection[str]) -> bool:
    others = [other for other in below if list(other) != list(row)]
    if not numeric:
        return 2 * _recurring(row, others) < _fill(row) and not (known and not below)
    cells = _cells(row, numeric)
    if any(map(is_word, cells)):
        return True
    # A name may carry a number, as "1st" does, or be one, as years and wavelengths are.
    if _units(cells) - {unit for other in others[:30] for unit in _units(_cells(other, numeric))}:
        return bool(others)
    return bool(others) and _counts_up(cells) and not _counts_up(_cells(others[0], numeric))


def _units(cells: Row) -> set[str]:
    return {number.unit for number in map(read_number, cells) if number}


def _counts_up(cells: Row) -> bool:
    values = [number.with_point or 0 for number in map(read_number, cells) if number]
    steps = set(np.diff(values))
    if len(steps) != 1 or not all(value.is_integer() for value in values):
        return False
    step, first = steps.pop(), values[0]
    if len(values) == 2:
        return bool(step == 1 and 1900 <= first <= 2100)
    return bool((step == 1 and first in (0, 1)) or (step > 0 and first >= 100))


def _skipped(filled: list[int], top: int) -> list[str]:
    count = filled.index(top)
    return [f"Skipped {counted(count, 'row')} above the table."] if count else []


def column_names(header: Sequence[str], places: Sequence[int]) -> list[str]:
    """A name for the column at each place: numbered where it has none, and never used twice."""
    given = [header[place] if place < len(header) else "" for place in places]
    taken, names, used = set(given), [], set()
    for number, name in enumerate(given, start=1):
        if not name or name in used:
            stem, name, copy = name or f"column_{number}", name or f"column_{number}", 1
            while name in taken:
                copy += 1
                name = f"{stem}_{copy}"
        taken.add(name)
        used.add(name)
        names.append(name)
    return names


def without_footer(frame: pd.DataFrame, header: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """Drop totals and footnotes below the data, and the header where joined files repeat it."""
    notes = []
    if header and not any(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        repeats = np.ones(len(frame), dtype=bool)
        for place in frame.columns:
            if place < len(header) and header[place]:
                repeats &= (frame[place] == header[place]).to_numpy()
        if repeats.any():
            frame = frame[~repeats]
            notes.append(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")
    for _ in range(_MOST_FOOTER_ROWS):
        kind = _footer_kind(frame) if len(frame) > 1 else None
        if not kind:
            break
        first = next(cell for cell in frame.iloc[-1] if not is_empty(cell))
        notes.append(f"Row {frame.index[-1]} ({quoted(first)}) is {kind} and was skipped.")
        frame = frame.iloc[:-1]
    return frame, notes


def _footer_kind(frame: pd.DataFrame) -> str | None:
    last = {place: cell for place, cell in frame.iloc[-1].items() if not is_empty(cell)}
    place, first = next(iter(last.items()))
    if not is_word(first):
        return "a row of totals" if len(frame) > 4 and _adds_up(frame, last) else None
    if (frame[place] == first).sum() > 1:
        return None
    label = folded(str(first))
    if _TOTAL.fullmatch(label):
        return "a row of totals"
    above = frame.iloc[-SAMPLE_ROWS:-1]
    if _AVERAGE.fullmatch(label) and _adds_up(frame, last, mean=True):
        return "a row of averages"
    if len(last) == 1 and place == frame.columns[0] and frame.shape[1] > 1:
        out_of_place = " " in label or label == "```" or not any(map(is_word, above[place]))
        return "a footnote" if out_of_place else None
    return None


def _adds_up(frame: pd.DataFrame, last: dict, mean: bool = False) -> bool:
    """Whether each number in the last row is the sum, or the mean, of the numbers above it."""
    checked = 0
    for place, cell in last.items():
        if not (number := read_number(cell.item() if isinstance(cell, np.generic) else cell)):
            continue
        above = pd.to_numeric(frame[place].iloc[:-1], errors="coerce").dropna().to_numpy(float)
        value = number.with_point
        if value is None or not len(above) or not np.isfinite(above).all():
            return False
        if not np.isclose(value, above.mean() if mean else above.sum(), 0.01 if mean else 1e-6, 0):
            return False
        checked += mean or np.count_nonzero(above) > 2
    return checked > (0 if mean else 1)
