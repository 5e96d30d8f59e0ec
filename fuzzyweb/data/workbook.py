"""The cells of one sheet of a workbook: xlsx or xls."""

import io
import re
import warnings
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError
from python_calamine import SheetTypeEnum as SheetType
from python_calamine import SheetVisibleEnum as Visibility

from fuzzyweb.data.grid import Grid, grid_of
from fuzzyweb.data.table import NO_LIMITS, Limits
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.matching import match_names
from fuzzyweb.rules.spelling import listed, name_text, number_text, percent_text

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_BLOCK_CELLS, _BLOCK_BYTES, _TOP_ROWS = 100_000, 2**20, 200
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})([0-9]{1,8})["'][^<>/]*>""")


def workbook_grid(data: bytes, wanted: str | None, limits: Limits, known: Collection[str]) -> Grid:
    """`known` are column names to look for, if no sheet is `wanted`."""
    with _opened(data, limits) as (workbook, names):
        if wanted is not None and not match_names([wanted], names):
            raise FuzzywebError(f"There is no sheet {name_text(wanted)}, only {listed(names)}.")
        offered = names if wanted is None else match_names([wanted], names).values()
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in offered)
        sheet = max(sheets, key=lambda sheet: _merit(sheet, known))
        limits.check(cells=sheet.height * sheet.width)
        top = list(islice(_rows(sheet), _TOP_ROWS))
        per_cent, uncomputed = _styles(data, sheet, top) if data.startswith(ZIP) else ({}, set())
        grid = grid_of(_blocks(sheet, per_cent), limits)
    native = {place for row in top for place, cell in enumerate(row) if isinstance(cell, float)}
    if wanted is None and (others := [name for name in names if name != sheet.name]):
        grid.notes = (f"Read the sheet {name_text(sheet.name)}. The others: {listed(others)}.",)
    return replace(grid, sheet=sheet.name, sheets=names, native=native, uncomputed=uncomputed)


def sheet_names(data: bytes, limits: Limits) -> tuple[str, ...]:
    """For offering the others when one sheet cannot be read. A text file has none."""
    with suppress(FuzzywebError), _opened(data, limits) as (_, names):
        return names
    return ()


@contextmanager
def _opened(data: bytes, limits: Limits) -> Iterator[tuple[CalamineWorkbook, tuple[str, ...]]]:
    """The workbook and its sheets of cells, the visible ones first."""
    try:
        if data.startswith(ZIP):
            _check_unpacked(data, limits)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        listing = sorted(workbook.sheets_metadata, key=lambda s: s.visible != Visibility.Visible)
        yield workbook, tuple(entry.name for entry in listing if entry.typ == SheetType.WorkSheet)
    except (FuzzywebError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise FuzzywebError("The workbook has a password. Save a copy without one.") from error
    # A panic in the Rust reader arrives as a BaseException of a class that cannot be imported.
    except BaseException as error:
        cause = " ".join(str(error).split())[:100]
        raise FuzzywebError(f"The file is not a workbook that can be read: {cause}.") from error


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """From the sheet's first row, and from its first column that has a cell."""
    return sheet.iter_rows(preserve_errors=True, empty_as_none=True) if sheet.start else iter(())


def _merit(sheet: CalamineSheet, known: Collection[str]) -> tuple[int, int]:
    """The known names that a sheet has in one row, and how far it holds a table and not notes."""
    rows = sheet.to_python(nrows=20) if sheet.start else []
    n_known = max((len(match_names(known, map(_text, row))) for row in rows), default=0)
    full = [row for row in rows if len(row) - row.count("") > 1]
    has_numbers = sum(isinstance(cell, float) for row in full for cell in row) > 2
    return n_known, 100 if len(full) >= 15 else 20 * has_numbers + len(full) + bool(rows)


def _blocks(sheet: CalamineSheet, per_cent: dict[int, int]) -> Iterator[list[list[str]]]:
    rows = (
        [_text(cell, row >= per_cent.get(place, row + 1)) for place, cell in enumerate(cells)]
        for row, cells in enumerate(_rows(sheet))
    )
    while block := list(islice(rows, _BLOCK_CELLS // (sheet.width + 1) + 1)):
        yield block


def _text(cell: object, per_cent: bool = False) -> str:
    if isinstance(cell, float | int) and not isinstance(cell, bool):
        return percent_text(cell) if per_cent else number_text(cell)
    return cell.value if isinstance(cell, CellError) else "" if cell is None else str(cell)


class _StyleReader(ExcelReader):
    def read_strings(self) -> None:
        """The words are slow to read, and not needed."""
        self.shared_strings = defaultdict[int, str](str)


def _styles(data: bytes, sheet: CalamineSheet, top: list[list]) -> tuple[dict[int, int], set[int]]:
    """The row from which each column shows per cent, and the columns of valueless formulas."""
    with warnings.catch_warnings(action="ignore"):  # of features that openpyxl could not save
        reader = _StyleReader(io.BytesIO(data), read_only=True, keep_links=False)
        reader.read()
    # A program that leaves the calculation to the spreadsheet may store 0 for every result.
    is_stale = b'fullCalcOnLoad="1"' in reader.archive.read(reader.parser.workbook_part_name)
    no_values, left = (None, 0) if is_stale else (None,), sheet.start[1] if sheet.start else 0
    styled = reader.wb[sheet.name].iter_rows(1, len(top) or 1, left + 1, left + sheet.width)
    first, per_cent, valueless = dict[int, int](), Counter[int](), Counter[int]()
    for row, (cells, values) in enumerate(zip(styled, top, strict=False)):
        for place, (cell, value) in enumerate(zip(cells, values, strict=False)):
            if cell.data_type == "f" and value in no_values:
                valueless[place] += 1
            elif isinstance(value, float):
                valueless[place] -= 1
                if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
                    first.setdefault(place, row)
                    per_cent[place] += 2
                per_cent[place] -= place in first
    return {place: first[place] for place in +per_cent}, set(+valueless)


def _check_unpacked(data: bytes, limits: Limits) -> None:
    """A small zip can unpack to gigabytes, or name one far cell that makes its sheet huge."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check(unpacked_bytes=sum(member.file_size for member in archive.infolist()))
        # The sizes of other zipped workbooks, such as ods, cannot be checked before reading.
        if not any(name.lower().endswith("workbook.xml") for name in archive.namelist()):
            raise FuzzywebError(
                "The file is a zip archive, but not an xlsx workbook. "
                "Unpack it, or save the table as CSV or xlsx."
            )
        for member in archive.infolist() if limits != NO_LIMITS else ():
            rows, columns, rest = 0, 0, b""
            with archive.open(member) as packed:
                while chunk := packed.read(_BLOCK_BYTES):
                    cells, rest = _FILLED_CELL.findall(rest + chunk), chunk[-40:]
                    rows = max([rows, *map(int, {digits for _, digits in cells})])
                    letters = {letter.decode() for letter, _ in cells}
                    columns = max([columns, *map(column_index_from_string, letters)])
                    limits.check(cells=rows * columns)
