"""The sheet Predict: a line for each row that a person types or pastes, with its formulas ready."""

import re

from xlsxwriter.utility import xl_col_to_name

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports.names import input_key
from fuzzyweb.exports.outline import read_inputs
from fuzzyweb.exports.workbook.formulas import Formulas
from fuzzyweb.exports.workbook.inputs import Column, Group
from fuzzyweb.exports.workbook.sheet import Cell, Sheet
from fuzzyweb.rules.variables import CategoryInput

MOST_COLUMNS = 16_384
LONGEST_FORMULA = 8192

_READY_CELLS = 50_000
_FEWEST_ROWS, _MOST_ROWS = 10, 1000
_MOST_FROZEN = 3
_ROW, _ROW_ABOVE = "§", "¶"

# Each group's width, and the styles of its heading and its cells.
_LOOKS = {
    Group.RESULT: (20, "number heading", "result"),
    Group.INPUT: (13, "number heading", "editable"),
    Group.CHECK: (36, "aside heading", "check"),
    Group.PROBABILITY: (18, "number heading", "part"),
    Group.ADDEND: (13, "number heading", "part"),
    Group.WORKING: (14, "quiet heading", "working"),
}


def write_predictions(sheet: Sheet, formulas: Formulas) -> None:
    columns, worksheet = formulas.columns, sheet.worksheet
    if len(columns) + 2 > MOST_COLUMNS:
        raise _too_large(f"more than the {MOST_COLUMNS:,} columns that a sheet has")
    order = sorted(range(len(columns)), key=lambda number: columns[number].group)
    letters = {number: xl_col_to_name(place) for place, number in enumerate(order)}
    n_rows = min(max(_READY_CELLS // len(columns), _FEWEST_ROWS), _MOST_ROWS)

    # A row is in use if it or any below it holds something, so a blank row among others counts.
    inputs = [letters[number] for number in order if columns[number].group == Group.INPUT]
    counted, in_use = (xl_col_to_name(len(columns) + offset) for offset in (0, 1))
    n_typed = sum(c.group == Group.INPUT and c.example not in (None, "") for c in columns)
    count = Column(
        Group.WORKING, "cells filled", f"COUNTA({inputs[0]}{_ROW}:{inputs[-1]}{_ROW})", n_typed
    )
    use = Column(
        Group.WORKING, "row in use", f"MIN(1,MAX({counted}{_ROW}:{counted}${n_rows + 1}))", 1
    )

    for place, number in enumerate(order):
        column = columns[number]
        if column.group == Group.INPUT:
            _write_input(sheet, place, column, n_rows, formulas)
        else:
            formula = f'IF(${in_use}{_ROW}=0,"",{_resolved(column.formula, letters, n_rows)})'
            _write_formulas(sheet, place, column._replace(formula=formula), n_rows, unused="")
    for place, column in enumerate((count, use), start=len(columns)):
        _write_formulas(sheet, place, column, n_rows, unused=0)

    worksheet.set_row(0, 48)
    n_results = sum(column.group == Group.RESULT for column in columns)
    worksheet.freeze_panes(1, n_results if n_results <= _MOST_FROZEN else 0)
    worksheet.set_selection(1, n_results, 1, n_results)


def _resolved(formula: str, letters: dict[int, str], n_rows: int) -> str:
    def cell(match: re.Match[str]) -> str:
        letter = letters[int(match[1])]
        rows = {":name": "$1", ":above": _ROW_ABOVE, ":all": f"$2:{letter}${n_rows + 1}"}
        return letter + rows.get(match[2], _ROW)

    return re.sub(r"\{(\d+)(:name|:above|:all)?\}", cell, formula)


def _write_heading(sheet: Sheet, place: int, column: Column, style: str) -> None:
    longest_word = max(map(len, column.heading.split()), default=0)
    width = max(_LOOKS[column.group][0], min(longest_word + 3, 32))
    sheet.worksheet.set_column(place, place, width)
    sheet.write(0, place, Cell(column.heading, style))


def _write_formulas(
    sheet: Sheet, place: int, column: Column, n_rows: int, unused: str | int
) -> None:
    """`unused` is the formula's value in a row that is not in use."""
    _, heading, style = _LOOKS[column.group]
    _write_heading(sheet, place, column, heading)
    if len(column.formula.replace(_ROW, str(n_rows + 1))) > LONGEST_FORMULA:
        raise _too_large(f"a formula of more than {LONGEST_FORMULA:,} characters")
    example = column.example
    if isinstance(example, str):  # XlsxWriter escapes these in a text cell, but not in a result
        example = re.sub(
            r"[\0-\x08\x0b-\x1f\ufffe\uffff]", lambda m: f"_x{ord(m[0]):04X}_", example
        )
    look = sheet.format(style, column.number_format)
    for row in range(1, n_rows + 1):
        formula = column.formula.replace(_ROW, str(row + 1)).replace(_ROW_ABOVE, str(row))
        value = example if row == 1 else unused
        sheet.worksheet.write_formula(row, place, formula, look, value)


def _write_input(sheet: Sheet, place: int, column: Column, n_rows: int, formulas: Formulas) -> None:
    """Columns that no rule uses are there too, so that rows of the training table fit."""
    book = formulas.book
    variable = next((v for v in read_inputs(book) if v.name == column.heading), None)
    _, heading, style = _LOOKS[Group.INPUT]
    help = {"validate": "any", "input_message": "No rule uses this column. It may stay empty."}
    if variable is None:
        heading, style = "quiet heading", "unused"
    elif isinstance(variable, CategoryInput):
        style = "editable text"
        source = f"={formulas.listing.categories[variable.name]}"
        help = {"validate": "list", "source": source, "error_type": "information"}
    else:
        help["input_message"] = input_key(book, variable, bare=False)[-250:]
    _write_heading(sheet, place, column, heading)
    for row in range(1, n_rows + 1):
        sheet.write(
            row, place, Cell(column.example if row == 1 else None, style), column.number_format
        )
    sheet.worksheet.data_validation(1, place, n_rows, place, help)


def _too_large(need: str) -> FuzzywebError:
    return FuzzywebError(f"This book's workbook would need {need}. Export Python or C instead.")
