"""A worksheet that is written line by line, and the look of its cells."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_rowcol_to_cell

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import name_text

LONGEST_TEXT = 32_767

_RULED = {"bottom": 1, "bottom_color": "#D9D9D9", "valign": "top"}
_HEADING = {"bold": True, "text_wrap": True, "valign": "bottom", "bottom": 1}
_EDITABLE = {**_RULED, "bg_color": "#FFF8DC"}
_GREY = {"font_color": "#666666"}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15},
    "remark": {**_GREY},
    "heading": {**_HEADING, "bg_color": "#DDE6F3"},
    "number heading": {**_HEADING, "bg_color": "#DDE6F3", "align": "right"},
    "quiet heading": {**_HEADING, **_GREY, "bg_color": "#EEEEEE", "bold": False, "align": "right"},
    "text": {**_RULED, "text_wrap": True, "align": "left"},
    "aside": {**_RULED, **_GREY, "text_wrap": True, "indent": 1},
    "editable": {**_EDITABLE, "align": "right"},
    "editable text": {**_EDITABLE, "align": "right", "num_format": "@"},  # so 007 stays 007
    "unused": {**_RULED, **_GREY, "align": "right"},
    "result": {**_RULED, "bold": True, "bg_color": "#E6F2E3", "align": "right"},
    "probability": {**_RULED, "num_format": "0.0%"},
    "check": {**_RULED, "font_color": "#A33C00", "indent": 1, "shrink": True},
    "part": {**_RULED},
    "working": {**_RULED, **_GREY, "align": "right"},
}


class Cell(NamedTuple):
    value: str | float | None
    style: str = "text"


def styles_for(workbook: Any) -> dict[str, Any]:
    return {name: workbook.add_format(style) for name, style in _STYLES.items()}


class Sheet:
    def __init__(self, worksheet: Any, styles: dict[str, Any]) -> None:
        self.worksheet, self.styles = worksheet, styles
        self.row = 0
        worksheet.hide_gridlines(2)
        worksheet.set_landscape()

    def open(self, title: str, remarks: Sequence[str], widths: Sequence[float]) -> None:
        for column, width in enumerate(widths):
            self.worksheet.set_column(column, column, width)
        self.worksheet.fit_to_pages(1, 0)
        self.line(Cell(title, "title"))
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
        places = (xl_rowcol_to_cell(self.row, column, True, True) for column in range(len(cells)))
        references = [f"{self.worksheet.name}!{place}" for place in places]
        self.row += 1
        return references

    def table(self, lines: Sequence[Sequence[Cell]]) -> list[str]:
        """Write the next lines, and give each column's range."""
        references = [self.line(*cells) for cells in lines]
        ends = zip(references[0], references[-1], strict=True)
        return [f"{first}:{last.partition('!')[2]}" for first, last in ends]

    def write(self, row: int, column: int, cell: Cell) -> None:
        value, style = cell.value, self.styles[cell.style]
        if value is None or value == "":
            self.worksheet.write_blank(row, column, None, style)
        elif not isinstance(value, str):
            write = (
                self.worksheet.write_boolean
                if isinstance(value, bool)
                else self.worksheet.write_number
            )
            write(row, column, value, style)
        elif len(value) > LONGEST_TEXT:
            raise FuzzywebError(
                f"A workbook's cell holds {LONGEST_TEXT:,} characters, and this text is longer: "
                f"{name_text(value[:40])}…"
            )
        elif value.startswith("<r>"):  # XlsxWriter would take it whole for markup of its own
            self.worksheet.write_rich_string(row, column, value[0], style, value[1:], style)
        else:
            self.worksheet.write_string(row, column, value, style)
