"""Where the table starts: the longest run of rows of like shape, with its header just above."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from fuzzyweb.data.grid import Grid
from fuzzyweb.data.table import ReadOptions
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.cells import is_word, limit_of, read_number, tidy
from fuzzyweb.rules.rows.matching import match_names
from fuzzyweb.rules.spelling import counted

_JUDGED_ROWS, _JUDGED_COLUMNS = 300, 60
_SHORTEST_TABLE, _LONG_COLUMN = 3, 12
# Types and roles, as RDB, Orange, R, pandas and SQL write them under the names.
_DECLARED = re.compile(
    r"[0-9]*[sdnSDN]|[cmitw]|<[a-z]{3,4}>|(?i:continuous|discrete|class|meta|ignore|weight|"
    r"nominal|ordinal|categor(y|ical)|factor|enum|text|str(ing)?|object|(var)?char(acter)?|"
    r"bool(ean)?|logical|date|(date)?time(stamp)?|(big|small|u)?int(eger)?|num(eric|ber)?|real|"
    r"float|double|decimal|[if](?=16|32|64))([0-9]{1,2}|\([0-9, ]+\))?"
)


class TopRows:
    """What the top rows hold, beside what the typical row does. Rows go by their places here."""

    def __init__(self, cells: pd.DataFrame, header_row: int | None) -> None:
        if header_row is not None and header_row not in cells.index:
            raise FuzzywebError(f"Row {header_row} cannot be the header: it has no cells.")
        self.n_rows_above = int(cells.index.searchsorted(header_row or 0))
        top = cells.iloc[self.n_rows_above :].head(_JUDGED_ROWS).dropna(axis="columns", how="all")
        top = top.iloc[:, :_JUDGED_COLUMNS]
        self.row_numbers, self.cells = top.index, top.to_numpy(object, na_value="")
        self.filled = self.cells != ""
        self.words = np.vectorize(is_word)(self.cells)
        self.numbers = np.vectorize(lambda cell: bool(read_number(cell)))(self.cells)
        typical = slice(min(len(top) // 3 + 1, len(top) - 1), None)
        self.columns = self.filled[typical].any(axis=0)
        self.numeric = self.numbers[typical].sum(axis=0) > self.words[typical].sum(axis=0)
        self.numeric_places = list(top.columns[self.numeric])
        self.fills = self.filled.sum(axis=1)
        self.wide = 2 * self.fills > np.median(self.fills[typical])
        self.n_words = self.words[:, self.numeric].sum(axis=1)
        self.n_numbers = self.numbers[:, self.numeric].sum(axis=1)
        self.wordy = self.n_words >= np.clip(self.n_numbers, 1, 2)
        self.set_apart = set_apart(top.index)

    def names(self, row: int) -> set[str]:
        """The row's cells that could name the table's columns."""
        return {cell for cell in self.cells[row, self.columns] if cell and cell[-1] != ":"}

    def recurring(self, row: int) -> int:
        """How many of the row's words come again below it, other than in its copies."""
        same = self.cells[row + 1 :] == self.cells[row]
        is_copy = same.all(axis=1)
        # Joined files repeat their header, but not as often as a row of data may be repeated.
        others = same[~is_copy] if is_copy.sum() <= 1 + len(same) // 10 else same
        return int((others.any(axis=0) & self.words[row]).sum())

    def is_units(self, row: int) -> bool:
        """Words or dashes above the numbers. But "Paris, ND, ND" is a row of data."""
        words = set(self.cells[row, (self.words[row] | (self.cells[row] == "-")) & self.numeric])
        is_named = (self.words[row] & ~self.numeric).any()
        if len(words) <= is_named or self.recurring(row):
            return False
        return not any(_opens_with_value(column) for column in self.cells[row:][:30].T)

    def is_types(self, row: int, follows_types: bool) -> bool:
        """Each cell declares a type, a role or its column's values, as those below it do not."""
        cells = self.cells[row:, self.filled[row]]
        if not all(map(_opens_with_type, cells.T)) or len(cells[0]) + follows_types < 2:
            return False
        is_letters = max(map(len, cells[0])) == 1 and not self.numeric[self.filled[row]].any()
        if is_letters and len(cells) < _LONG_COLUMN and not follows_types:
            return False  # in so few rows, m and s may be a sex and a size
        below = [bool(_DECLARED.fullmatch(cell)) for cell in cells[1:].flat if cell]
        return 2 * sum(below) < len(below) and 2 * self.recurring(row) < len(cells[0])

    def is_captions(self, row: int) -> bool:
        """Words that never come again, above three or more columns in which all others do."""
        if self.numbers[row].any() or self.recurring(row):
            return False
        below = (Counter[str](cells) for cells in self.cells[row + 1 :, self.words[row]].T)
        return sum(c.total() - c[""] >= _LONG_COLUMN and 1 not in c.values() for c in below) > 2

    def is_form(self, row: int) -> bool:
        """Keys and values in turn, as in "Site, north, Shift, late", or a comment."""
        capitals = [cell[:1].isupper() for cell in self.cells[row, :4]]
        return capitals == [True, False, True, False] or self.cells[row, 0].startswith("#")

    def opens_block(self, row: int) -> bool:
        """Whether the row is surely a header, and neither units nor data with slips in it."""
        if not self.wordy[row] or (self.cells[:row] == self.cells[row]).all(axis=1).any():
            return False
        if self.set_apart[row]:
            return bool(self.wide[row])
        if row and self.wordy[row - 1] and self.wide[row - 1] and not self.is_form(row - 1):
            return False
        is_near_top = (self.wide & ~self.wordy)[:row].sum() < _SHORTEST_TABLE
        is_whole = len(self.names(row)) == self.columns.sum()
        return bool(is_near_top and is_whole and self.is_units(row))

    def has_numbers_for_names(self, row: int) -> bool:
        """As years, wavelengths and the likes of 1st are: unlike the numbers below them."""
        read = [[*filter(None, map(read_number, r[self.numeric]))] for r in self.cells[row:][:30]]
        values, *below = ([number.value(None) for number in numbers] for numbers in read)
        if not values or not below or not self.wide[row]:
            return False
        counts_up = _counts_up(values) and not _counts_up(below[0])
        if self.filled[:row, np.flatnonzero(self.filled[row])[-1]].any():
            return counts_up and len(values) > 2 and 1900 <= values[0] <= 2100
        if (self.wordy & (self.fills > 1))[:row].any():
            return counts_up and values[0] >= 100
        units = {n.unit for n in read[0]} - {n.unit for numbers in read[1:] for n in numbers}
        largest = max((abs(value) for others in below for value in others), default=0)
        rise = len(values) > 3 and min(np.diff(values)) > 0
        signs = (rise, min(map(abs, values)) > largest, self.n_words[row])
        return counts_up or any(units) or sum(map(bool, signs)) > 1


def _opens_with_value(column: np.ndarray) -> bool:
    """Above plain numbers, 100 g or 1000s is their unit."""
    first, *below = (read_number(limit_of(cell)) for cell in column)
    if not (first and first.unit.isalpha() and first.value(None) in (1, 10, 100, 1000)):
        return bool(first)
    return first.unit in {number.unit for number in below if number}


def _opens_with_type(column: np.ndarray) -> bool:
    values = set(column[0].split())
    is_list = len(values) > 1 and values >= set(column[2:]) - {""} != set()
    return is_list or bool(_DECLARED.fullmatch(column[0]))


def set_apart(row_numbers: pd.Index) -> np.ndarray:
    """The rows that follow an empty one, unless most do."""
    gaps = np.diff(row_numbers, prepend=row_numbers[0]) > 1
    return gaps & (gaps.sum() < max(3, 0.4 * len(gaps)))


def find_top(
    head: TopRows, options: ReadOptions, known: Collection[str], notes: list[str]
) -> tuple[int | None, int]:
    """The numbers of the header's row, if there is one, and of the first row of data."""
    is_title = ~head.wide | ((head.fills <= 2) & ~head.filled[:, head.columns][:, -1])
    first = int(np.argmin(is_title & head.words.any(axis=1) & (head.n_numbers == 0)))
    header = None
    if options.header_row:
        header = 0
    elif options.header is not False:
        header = _header(head, first, known)
    if header is None and options.header:
        header = first
    top, numbers = first if header is None else header, head.row_numbers.tolist()
    is_data = head.numbers.any(axis=1) & (head.fills > 2) & head.wide & ~head.wordy
    if is_data[:top].sum() >= _SHORTEST_TABLE:
        raise second_table(numbers[top])
    if n_above := top + head.n_rows_above:
        notes.append(f"Skipped {counted(n_above, 'row')} above the table.")
    if header is None:
        return None, numbers[top]
    is_types = False
    while top + 2 < len(numbers):
        is_types = head.is_types(top + 1, is_types)
        # A row to be predicted may well have only words that no other row has.
        if not (is_types or head.is_units(top + 1) or (not known and head.is_captions(top + 1))):
            break
        top += 1
        held = "declares types or roles" if is_types else "has no numbers"
        notes.append(f"Row {numbers[top]}, under the header, {held} and was skipped.")
    return numbers[header], numbers[top] + 1


def _header(head: TopRows, first: int, known: Collection[str]) -> int | None:
    """Of the rows that could be names, the one that best covers the columns of the longest run."""
    rows = range(len(head.cells))
    for row in rows[:30] if known else ():
        names = set(head.cells[row, head.filled[row]])
        if 2 * len(match_names(known, names)) > min(len(names), len(known)):
            return row
    if not head.numeric.any():
        is_data = 2 * head.recurring(first) >= head.fills[first] or (known and len(rows) == 1)
        return None if is_data else first
    opens = np.array([head.opens_block(row) for row in rows])
    runs, alike = opens.cumsum(), head.wide & ~head.wordy
    start = int(np.argmax(alike & (runs == np.bincount(runs, alike).argmax())))

    def merit(row: int) -> tuple[int, int, int]:
        beyond = int((head.filled[row] & ~head.columns).sum())
        return len(head.names(row)), -beyond, row if opens[row] or not head.wordy[row] else -row

    covers = 2 * head.fills >= head.columns.sum()
    worded = np.flatnonzero(head.wordy & covers & ((head.fills > 1) | (np.array(rows) >= first)))
    numbered = [row for row in rows[start : start + 3] if head.has_numbers_for_names(row)]
    return max([*worded[worded <= start], *numbered], key=merit, default=None)


def _counts_up(values: list[float]) -> bool:
    """In even steps, from where a count, a year or a wavelength would start."""
    steps = np.diff(values)
    if not len(steps) or steps.min() <= 0 or not np.allclose(steps, steps[0]):
        return False
    if len(values) == 2:
        return bool(steps[0] == 1 and 1900 <= values[0] <= 2100)
    return bool((steps[0] == 1 and values[0] in (0, 1)) or values[0] >= 100)


def second_table(row: int) -> FuzzywebError:
    return FuzzywebError(f"A second table starts at row {row}. Save each table by itself.")


def header_names(grid: Grid, row: int, body: pd.DataFrame) -> list[str]:
    """A row of group names above the header fills its gaps, and tells apart names used twice."""
    above, own = grid.cells.loc[row - 1 : row].reindex([row - 1, row]).to_numpy(object, na_value="")
    has_data, width = body.count().to_numpy() > 0, grid.lengths[row]
    names, group, uses = [], "", Counter[str](own)
    for name, heading in zip(
        own, np.where(has_data & (sum(above != "") > 1), above, ""), strict=True
    ):
        group = heading or group
        names.append(tidy(f"{group} {name}" if name and uses[name] > 1 else name or heading))
    # R leaves the column of row names out of the header.
    is_one_short = (grid.lengths[body.index[:200]] == width + 1).all() and has_data[width]
    return [""] * bool(is_one_short and body[0].head(200).is_unique) + names[:width]


def distinct_names(given: Sequence[str]) -> list[str]:
    """Numbered where a column has no name, and never used twice."""
    taken, names = set(given), dict[str, None]()
    for number, name in enumerate(given, start=1):
        if not name or name in names:
            stem, name, copy = name or f"column_{number}", name or f"column_{number}", 1
            while name in taken or name in names:
                name = f"{stem}_{(copy := copy + 1)}"
        names[name] = None
    return list(names)
