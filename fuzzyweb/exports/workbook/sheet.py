"""A worksheet that is written line by line, and the look of its cells."""

import textwrap
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_rowcol_to_cell

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import name_text

LONGEST_TEXT = 32_767
TRUTH_FORMAT = '"TRUE";;"FALSE"'  # LibreOffice keeps a truth value as 1 or 0

_LINE_HEIGHT, _TALLEST = 15, 409

_RULED = {"bottom": 1, "bottom_color": "#D9D9D9", "valign": "top"}
_HEADING = {"bold": True, "text_wrap": True, "valign": "bottom", "bottom": 1}
_EDITABLE = {**_RULED, "bg_color": "#FFF8DC"}
_GREY = {"font_color": "#666666"}
_INDENTED = {"align": "left", "indent": 1}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15, "valign": "vcenter"},
    "remark": {**_GREY},
    "heading": {**_HEADING, "bg_color": "#DDE6F3"},
    "aside heading": {**_HEADING, "bg_color": "#DDE6F3", **_INDENTED},
    "number heading": {**_HEADING, "bg_color": "#DDE6F3", "align": "right"},
    "quiet heading": {**_HEADING, **_GREY, "bg_color": "#EEEEEE", "bold": False, "align": "right"},
    "text": {**_RULED, "text_wrap": True, "align": "left"},
    "aside": {**_RULED, **_GREY, "text_wrap": True, **_INDENTED},
    "editable": {**_EDITABLE, "align": "right"},
    "editable text": {**_EDITABLE, "align": "right", "num_format": "@"},  # so 007 stays 007
    "unused": {**_RULED, **_GREY, "align": "right"},
    "result": {**_RULED, "bold": True, "bg_color": "#E6F2E3", "align": "right"},
    "check": {**_RULED, "font_color": "#A33C00", **_INDENTED, "shrink": True},
    "part": {**_RULED},
    "working": {**_RULED, **_GREY, "align": "right"},
}


class Cell(NamedTuple):
    value: str | float | None
    style: str = "text"


class Sheet:
    def __init__(self, workbook: Any, name: str) -> None:
        self.worksheet = worksheet = workbook.add_worksheet(name)
        self._workbook = workbook
        self._formats: dict[tuple[str, str], Any] = {}
        self._widths: Sequence[float] = ()
        self.row = 0
        worksheet.hide_gridlines(2)
        worksheet.set_landscape()

    def format(self, style: str, number_format: str = "General") -> Any:
        if (style, number_format) not in self._formats:
            properties = {"num_format": number_format, **_STYLES[style]}
            self._formats[style, number_format] = self._workbook.add_format(properties)
        return self._formats[style, number_format]

    def open(self, title: str, remarks: Sequence[str], widths: Sequence[float]) -> None:
        self._widths = widths
        for column, width in enumerate(widths):
            self.worksheet.set_column(column, column, width)
        self.worksheet.fit_to_pages(1, 0)
        self.line(Cell(title, "title"))
        self.worksheet.set_row(0, 2 * _LINE_HEIGHT)
        for remark in remarks:
            self.line(Cell(remark, "remark"))

    def headings(self, *cells: str | Cell) -> None:
        """Start a table, below an empty line."""
        self.row += 1
        self.line(*(Cell(cell, "heading") if isinstance(cell, str) else cell for cell in cells))

    def line(self, *cells: Cell) -> list[str]:
        """Write the next line, and give each cell's reference."""
        for column, cell in enumerate(cells):
            self.write(self.row, column, cell)
        # Not every spreadsheet grows a line to fit its wrapped text.
        heights = map(_lines_needed, cells, chain(self._widths, repeat(self._widths[-1])))
        self.worksheet.set_row(self.row, min(_LINE_HEIGHT * max(heights) + 2, _TALLEST))
        places = (xl_rowcol_to_cell(self.row, column, True, True) for column in range(len(cells)))
        references = [f"{self.worksheet.name}!{place}" for place in places]
        self.row += 1
        return references

    def table(self, lines: Sequence[Sequence[Cell]]) -> list[str]:
        """Write the next lines, and give each column's range."""
        references = [self.line(*cells) for cells in lines]
        ends = zip(references[0], references[-1], strict=True)
        return [f"{first}:{last.partition('!')[2]}" for first, last in ends]

    def write(self, row: int, column: int, cell: Cell, number_format: str = "General") -> None:
        value, style = cell.value, self.format(cell.style, number_format)
        if value is None or value == "":
            self.worksheet.write_blank(row, column, None, style)
        elif isinstance(value, bool):
            self.worksheet.write_boolean(row, column, value, self.format(cell.style, TRUTH_FORMAT))
        elif not isinstance(value, str):
            self.worksheet.write_number(row, column, value, style)
        elif len(value) > LONGEST_TEXT:
            raise FuzzywebError(
                f"A workbook's cell holds {LONGEST_TEXT:,} characters, and this text is longer: "
                f"{name_text(value[:40])}…"
            )
        elif value.startswith("<r>"):  # XlsxWriter would take it whole for markup of its own
            self.worksheet.write_rich_string(row, column, value[0], style, value[1:], style)
        else:
            self.worksheet.write_string(row, column, value, style)


def _lines_needed(cell: Cell, width: float) -> int:
    if not (isinstance(cell.value, str) and _STYLES[cell.style].get("text_wrap")):
        return 1
    return sum(len(textwrap.wrap(line, int(width) - 1)) or 1 for line in cell.value.split("\n"))
