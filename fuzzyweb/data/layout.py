"""Where the table starts in a file: under any titles, and its header."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import median_high
from typing import TypeAlias

import numpy as np

from fuzzyweb.data.cells import folded, is_empty, is_word, read_number, tidy
from fuzzyweb.data.table import counted
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.variables import label_text

Row: TypeAlias = Sequence[object]

_SAMPLE_ROWS = 200
_MOST_TOP_ROWS = 100_000


@dataclass(frozen=True)
class Layout:
    """`start` is the place of the first data row. `header` is empty when there is none.

    `numeric` are the places of the columns of numbers, and `width` the cells that most rows fill.
    """

    start: int
    header: tuple[str, ...]
    numeric: tuple[int, ...]
    width: int
    notes: tuple[str, ...]


def top_rows(rows: Iterable[list]) -> list[list]:
    """The rows that the layout is judged from: up to the 200th that is not empty."""
    top, n_filled = [], 0
    for row in islice(rows, _MOST_TOP_ROWS):
        filled = not all(map(is_empty, row))
        top.append(row if filled else [])
        if (n_filled := n_filled + filled) == _SAMPLE_ROWS:
            break
    return top


def find_layout(rows: Sequence[Row], header: bool | None, known: Collection[str] = ()) -> Layout:
    """`header` is the user's word on whether there is one. `known` are names to expect in it."""
    filled = [place for place, row in enumerate(rows) if _fill(row)]
    if not filled:
        raise FuzzywebError("The file is empty.")
    body = [rows[place] for place in filled[len(filled) // 3 + 1 :] or filled]
    numeric, width = _number_columns(body), median_high(map(_fill, body))
    places = _below_titles(rows, filled, numeric, width)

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
        return Layout(places[0], (), tuple(numeric), width, (*_skipped(filled, places[0]), note))

    notes = _skipped(filled, top)
    for place in places[:run]:
        if place > top:
            notes.append(f"Row {place + 1}, under the header, has no numbers and was skipped.")
    names = _names(rows[top], rows[top - 1] if top and _fill(rows[top - 1]) > 1 else ())
    return Layout(places[run - 1] + 1, names, tuple(numeric), width, tuple(notes))


def _names(row: Row, groups: Row) -> tuple[str, ...]:
    """A row of group names above the header fills its gaps, and tells apart names used twice."""
    own, above = (
        ["" if is_empty(cell) else tidy(label_text(cell)) for cell in cells]
        for cells in (row, [*groups, *[""] * len(row)])
    )
    names, group, uses = [], "", Counter(own)
    for name, heading in zip(own, above, strict=False):
        group = heading or group
        names.append(f"{group} {name}".strip() if name and uses[name] > 1 else name or heading)
    return tuple(names)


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
        return fill == 1 and is_word(row[0]) and (_fill(rows[next_place]) > 1 or usual_fill > 1)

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
    others = [other for other in body if list(other) != list(row)]
    return _is_wordy(row, numeric) and not _recurring(row, others)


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
        # Joined files repeat their header, but not as often as a row of data may be repeated.
        rarely_repeated = len(below) - len(others) <= 1 + len(below) // 10
        return (
            rarely_repeated
            and 2 * _recurring(row, others) < _fill(row)
            and not (known and not below)
        )
    cells = _cells(row, numeric)
    n_words, values = sum(map(is_word, cells)), _values(cells)
    if n_words > 1 or (n_words and (len(values) < 2 or not others)):
        return True
    if not others:
        return False
    # A name may carry a number, as "1st" does, or be one, as years and wavelengths are.
    if _units(cells) - {unit for other in others[:30] for unit in _units(_cells(other, numeric))}:
        return True
    if _counts_up(values, bool(n_words)) and not _counts_up(_values(_cells(others[0], numeric))):
        return True
    # One word among numbers is a slip in a row of data, if the numbers are like those below.
    below_values = [value for other in others[:30] for value in _values(_cells(other, numeric))]
    largest = max(map(abs, below_values), default=0)
    return bool(n_words) and min(map(abs, values)) > largest


def _units(cells: Row) -> set[str]:
    return {number.unit for number in map(read_number, cells) if number}


def _values(cells: Row) -> list[float]:
    return [n.with_point or n.with_comma or 0.0 for n in map(read_number, cells) if n]


def _counts_up(values: list[float], beside_a_name: bool = False) -> bool:
    steps = np.diff(values)
    if not len(steps) or steps.min() <= 0:
        return False
    if beside_a_name and len(values) > 3:
        return True
    if not np.allclose(steps, steps[0]):
        return False
    if len(values) == 2:
        return bool(steps[0] == 1 and 1900 <= values[0] <= 2100)
    return bool((steps[0] == 1 and values[0] in (0, 1)) or values[0] >= 100)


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
