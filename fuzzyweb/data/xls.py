"""The sheets of a workbook in Excel's format of 2003 and before."""

import io
from collections.abc import Iterator
from functools import partial

import xlrd

from fuzzyweb.data.grid import Region
from fuzzyweb.data.sheet import Reader, Sheet, shown_by
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import number_text

_LOCKED = "The workbook has a password. Save a copy without one."


def xls_sheets(data: bytes) -> dict[str, Reader]:
    """The visible ones come first."""
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # a flaw in the container, which Excel forgives
        )
    except xlrd.XLRDError as error:
        # An xlsx file with a password is kept in the older format's container.
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in data:
            raise FuzzywebError(_LOCKED) from error
        raise
    sheets = sorted(book.sheets(), key=lambda sheet: bool(sheet.visibility))
    return {stored.name: partial(_rows, book, stored) for stored in sheets}


def _rows(
    book: xlrd.Book, stored: xlrd.sheet.Sheet, sheet: Sheet
) -> Iterator[tuple[int, list[str]]]:
    codes = {number: format.format_str for number, format in book.format_map.items()}
    numbers = enumerate(style.format_key for style in book.xf_list)
    shows = {place: shown_by(key, codes.get(key), book.datemode) for place, key in numbers}
    sheet.merged += [Region(t + 1, b, left, r - 1) for t, b, left, r in stored.merged_cells]
    for row in range(stored.nrows):
        cells = stored.row_values(row)
        for place, kind in enumerate(stored.row_types(row)):
            if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                show = shows.get(stored.cell_xf_index(row, place), number_text)
                cells[place] = show(cells[place])
                sheet.native.add(place)
            elif kind == xlrd.XL_CELL_BOOLEAN:
                cells[place] = str(bool(cells[place]))
            elif kind == xlrd.XL_CELL_ERROR:
                cells[place] = xlrd.error_text_from_code.get(cells[place], "#VALUE!")
        yield row + 1, cells
