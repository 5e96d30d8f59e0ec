"""The cells of one sheet of a workbook, as the sheet shows them."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pandas as pd

from fuzzyweb.data.grid import Grid, Region, grid_of
from fuzzyweb.data.sheet import NO_VALUE, Reader, Sheet
from fuzzyweb.data.table import Limits
from fuzzyweb.data.xls import xls_sheets
from fuzzyweb.data.xlsx import Workbook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.cells import read_number
from fuzzyweb.rules.rows.matching import match_names
from fuzzyweb.rules.spelling import counted, listed, name_text, percent_text

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_BLOCK_ROWS, _JUDGED_ROWS, _MOST_ROWS = 2000, 20, 2**24
_PLAIN = r"-?[0-9]+(\.[0-9]+)?(e-?[0-9]+)?"


def workbook_grid(data: bytes, wanted: str | None, limits: Limits, known: Collection[str]) -> Grid:
    """`known` are column names to look for, if no sheet is `wanted`."""
    with _opened(data, limits) as readers:
        names = tuple(readers)
        if wanted is not None and not match_names([wanted], names):
            raise FuzzywebError(f"There is no sheet {name_text(wanted)}, only {listed(names)}.")

        def begun(name: str) -> tuple[list, str, Sheet, Iterator]:
            sheet = Sheet()
            rows = (pair for pair in readers[name](sheet) if any(pair[1]))
            return [*islice(rows, _JUDGED_ROWS)], name, sheet, rows

        offered = names if wanted is None else match_names([wanted], names).values()
        top, name, sheet, rest = max(map(begun, offered), key=lambda it: _merit(it[0], known))
        grid = _without_margin(grid_of(_blocks(chain(top, rest), limits), limits), sheet)
    if wanted is None and (others := [other for other in names if other != name]):
        grid.notes = (f"Read the sheet {name_text(name)}. The others: {listed(others)}.",)
    return replace(grid, sheet=name, sheets=names)


def sheet_names(data: bytes, limits: Limits) -> tuple[str, ...]:
    """For offering the others when one sheet cannot be read. A text file has none."""
    with suppress(FuzzywebError), _opened(data, limits) as readers:
        return tuple(readers)
    return ()


@contextmanager
def _opened(data: bytes, limits: Limits) -> Iterator[dict[str, Reader]]:
    try:
        yield Workbook(data, limits).sheets if data.startswith(ZIP) else xls_sheets(data)
    except (FuzzywebError, MemoryError):
        raise
    except Exception as error:  # damage can trip the zip, the XML or a record in any way
        raise FuzzywebError(
            "The file is not a workbook that can be read: it is damaged, cut short, or another "
            "kind of document. Open it in a spreadsheet program, and save it as xlsx or CSV."
        ) from error


def _merit(top: list[tuple[int, list[str]]], known: Collection[str]) -> tuple[int, int]:
    """The known names that a sheet has in one row, and how far it holds a table and not notes."""
    n_known = max((len(match_names(known, row)) for _, row in top), default=0)
    full = [row for _, row in top if len(row) - row.count("") > 1]
    has_numbers = sum(bool(read_number(cell)) for row in full for cell in row) > 2
    return n_known, 100 if len(full) >= 15 else 20 * has_numbers + len(full) + bool(top)


def _blocks(rows: Iterable[tuple[int, list[str]]], limits: Limits) -> Iterator[list[list[str]]]:
    """With the empty rows between. A small file can name a far cell, or one long word often."""
    block, last, width, size = list[list[str]](), 0, 0, 0
    for number, row in rows:
        while not row[-1]:
            row.pop()
        if not last < number <= _MOST_ROWS:
            raise ValueError("The rows are out of order.")
        width, size = max(width, len(row)), size + sum(map(len, row))
        limits.check(cells=(number - 1) * width, unpacked_bytes=size)
        block += [*[[]] * (number - last - 1), row]
        last = number
        if len(block) >= _BLOCK_ROWS:
            yield block
            block = []
    yield block


def _without_margin(grid: Grid, sheet: Sheet) -> Grid:
    """From the first column that has a cell, with the sheet's formulas and merged regions."""
    cells = grid.cells
    for place in (sheet.unsure.keys() - sheet.computed) & {*range(cells.shape[1])}:
        cells.loc[cells.index.intersection(sheet.unsure[place]), place] = NO_VALUE
    margin = int(np.argmax(cells.count() > 0))
    cells = cells.iloc[:, margin:].rename(columns=lambda place: place - margin)
    regions = [r._replace(left=r.left - margin, right=r.right - margin) for r in sheet.merged]
    regions = [r for r in regions if r.top in cells.index and r.left in cells.columns]
    merged = {r: text for r in regions if isinstance(text := cells.at[r.top, r.left], str)}
    # Beside the headings of groups, a name that spans both rows of a header belongs to the lower.
    headings = {r.top for r in merged if r.top == r.bottom and r.top in cells.index[:_JUDGED_ROWS]}
    for r, text in merged.items():
        if r.top in headings and r.bottom == r.top + 1 and r.bottom in cells.index:
            cells.loc[[r.top, r.bottom], r.left] = [None, text]
    lengths = pd.Series(cells.shape[1], grid.lengths.index)
    return Grid(cells, lengths, native={place - margin for place in sheet.native}, merged=merged)


def unmerged(body: pd.DataFrame, merged: dict[Region, str], notes: list[str]) -> pd.DataFrame:
    """Each cell of a merged region has its value. Titles and totals are gone, and never spread."""
    if not (regions := [region for region in merged if region.top in body.index]):
        return body
    cells, has_data = body.to_numpy(object), body.count().to_numpy() > 0
    is_heading = body.count(axis="columns").to_numpy() == 1
    for region in regions:
        top, end = body.index.searchsorted([region.top, region.bottom + 1])
        right = region.left if is_heading[top] else region.right
        cells[top:end, region.left : right + 1] = merged[region]
    cells[:, ~has_data] = None  # merging only made the column beside it wider
    filled = pd.DataFrame(cells, body.index, dtype="str")
    if n_cells := filled.count().sum() - body.count().sum():
        notes.append(f"Filled {counted(n_cells, 'merged cell')} with the value shown across them.")
    return filled


def uncomputed_columns(body: pd.DataFrame) -> list[str]:
    """Those that are mostly formulas without values. In any other, such a cell is a stray word."""
    return [*body.columns[2 * (body == NO_VALUE).sum() > body.count()]]


def on_one_scale(column: pd.Series, notes: list[str]) -> pd.Series:
    """A spreadsheet stores 45% as 0.45, so a cell beside it that shows 0.3 has lost its format."""
    if not column.str.endswith("%").any():
        return column
    bare = column[column.str.fullmatch(_PLAIN) & (column != "0")].astype(float)
    if not len(bare) or bare.abs().max() > 1:
        return column
    shown = bare.map(percent_text)
    notes.append(
        f"{name_text(str(column.name))} shows per cents, so {bare.iloc[0]:g} in row "
        f"{bare.index[0]} was read as {shown.iloc[0]}, and so was any other plain number."
    )
    return shown.reindex(column.index).fillna(column).astype("str")
