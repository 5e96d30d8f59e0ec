"""The columns of the sheet Predict that take a row's cells, read them, and raise doubts.

A formula names a column of its own row as {12}, by that column's place in `columns`.
{12:all} is that column in every row.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.exports.outline import (
    Program,
    groups_with_points,
    limits,
    read_inputs,
)
from fuzzyweb.exports.symbols import CAPITALISED, Symbol
from fuzzyweb.exports.workbook.listing import Listing
from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.rows.cells import CLOCK
from fuzzyweb.rules.spelling import number_text
from fuzzyweb.rules.variables import BLANK, FAR_OUTSIDE, CategoryInput, Input, NumberInput


class Group(IntEnum):
    """From left to right. Within a group, columns stand in the order in which they were added."""

    RESULT = 0
    INPUT = 1
    CHECK = 2
    PROBABILITY = 3
    ADDEND = 4
    WORKING = 5


class Column(NamedTuple):
    group: Group
    heading: str
    formula: str
    example: Any
    number_format: str = "General"


class _Scale(NamedTuple):
    """A spreadsheet holds 45% as 0.45, and 7:30 as a share of a day."""

    factor: int
    number_format: str
    example: str


_SCALES = {"%": _Scale(100, "0.0##%", "45%"), CLOCK: _Scale(24, "[h]:mm:ss", "7:30")}
_KIND_OF_FORMAT = 'IFERROR(LEFT(CELL("format",{}),1),"")'  # not every spreadsheet can tell
_NO_NUMBER = 'VALUE("no number")'
_ROOM_TO_GROW = 4
"""A column is in bare numbers if, as shares, most would be this many times the range's end."""


class InputFormulas(Program):
    """Each column has a formula, and its value on an example row."""

    functions = CAPITALISED
    choice = "IF({0}, {1}, {2})"

    def __init__(self, listing: Listing) -> None:
        super().__init__(listing.book)
        book = self.book
        self.listing = listing
        self.columns: list[Column] = []
        self._example = np.array([[_typical(variable) for variable in book.inputs]], dtype=float)
        self._values: dict[str, str] = {}
        self._filled: dict[str, str] = {}
        self._blanks: dict[str, str] = {}
        self._notes: list[str] = []
        self._is_shifted = ""
        cells = self._lay_out_inputs()
        for variable in read_inputs(book):
            if isinstance(variable, NumberInput):
                self._read_number(variable, cells[variable.name])
            else:
                self._read_category(variable, cells[variable.name])

    def number(self, value: float) -> str:
        return number_text(value).upper()

    def value(self, variable: NumberInput) -> Symbol:
        return self.symbol(self._values[variable.name])

    def filled(self, variable: NumberInput) -> Symbol:
        return self.symbol(self._filled[variable.name])

    def is_blank(self, variable: NumberInput) -> Symbol:
        return self.symbol(self._blanks[variable.name])

    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> Symbol:
        place = self._values[variable.name]
        truths = self.listing.memberships[variable.name, tuple(categories)]
        return self.symbol(f"IF({place}=0,0,INDEX({truths},{place}))")

    def _clamp(self, x: str, low: str, high: str) -> str:
        return self.functions["clip"].format(x, low, high)

    def _add(
        self, group: Group, heading: str, formula: str, example: Any, shown: str = "General"
    ) -> str:
        value = example.item() if isinstance(example, np.generic) else example
        self.columns.append(Column(group, heading, formula, value, shown))
        return f"{{{len(self.columns) - 1}}}"

    def _work(self, heading: str, formula: str, example: Any) -> str:
        return self._add(Group.WORKING, heading, formula, example)

    def _lay_out_inputs(self) -> dict[str, str]:
        """The training table's columns in its order, so that its rows fit, with the targets last.

        Where they were not last, a row that still has them is out of step, and fills those places.
        """
        book, trained = self.book, self.book.schema.columns
        targets = [
            name for name in trained if name in book.result_names and name not in book.columns
        ]
        others = [name for name in trained if name not in targets]
        cells = {name: self._add_input(name) for name in others}
        if [*others, *targets] == [*trained]:
            cells |= {name: self._add_input(name) for name in targets}
        else:
            spare = [self._add(Group.INPUT, "leave empty", "", None) for _ in targets]
            self._is_shifted = f"COUNTA({spare[0][:-1]}:all}})>0"
            words = "The columns are out of step: paste the rows without the target. "
            note = f'IF({self._is_shifted},"{words}","")'
            self._notes.append(self._work("doubt about the columns", note, ""))
        return cells | {name: self._add_input(name) for name in book.columns if name not in cells}

    def _add_input(self, name: str) -> str:
        is_read = name in self.book.needed_inputs and isinstance(self.book.input(name), NumberInput)
        scale = _SCALES.get(self.book.unit(name)) if is_read else None
        typed: Any = self._typed(name)
        if not scale:
            return self._add(Group.INPUT, name, "", typed)
        return self._add(Group.INPUT, name, "", typed / scale.factor, scale.number_format)

    def _typed(self, name: str) -> str | float | None:
        if name not in self.book.input_names:
            return None
        variable = self.book.input(name)
        typical = _typical(variable)
        return variable.categories[int(typical)] if isinstance(variable, CategoryInput) else typical

    def _read_number(self, variable: NumberInput, cell: str) -> None:
        name, (low, high, fill, codes) = variable.name, self.listing.input_cells[variable.name]
        number, unit_doubts = self._in_own_unit(variable, cell, f"MAX({high},-{low})")
        is_infinite = f"IFERROR(ABS({number})>{self.number(LARGEST)},FALSE)"
        is_word = f'SUMPRODUCT(1*EXACT({self.listing.number_blanks}&"",TRIM({cell}&"")))>0'
        tests = [f"ISNA({cell})", f"IFERROR({is_word},FALSE)", is_infinite]
        tests += [f"IFERROR(OR({cell}={code},{number}={code}),FALSE)" for code in codes]
        blank = self._work(f"{name} is blank", f"IF(OR({','.join(tests)}),1,0)", 0)
        ends = (low, high) if variable.clamps else map(self.number, limits(variable))
        self._blanks[name], self._filled[name] = blank, f"IF({blank}=1,{fill},{number})"
        clamped = self._clamp(self._filled[name], *ends)
        value = self._values[name] = self._work(f"{name} in range", clamped, _typical(variable))
        is_far = f"MAX({number}-{high},{low}-{number})>{FAR_OUTSIDE}*({high}-{low})"
        doubts = [
            (is_infinite, "is infinite, and counts as blank"),
            (f"{blank}=1", "is blank"),
            (f"AND(ISERROR({value}),ISNUMBER({cell}))", "is shown in a unit that training lacked"),
            (f"ISERROR({value})", "is not a number"),
            *unit_doubts,
            *[(is_far, "is far outside its range")] * self.book.is_watched(name),
        ]
        self._note(name, cell, doubts)

    def _in_own_unit(
        self, variable: NumberInput, cell: str, largest: str
    ) -> tuple[str, list[tuple[str, str]]]:
        """The cell's number or an error, and any doubt that it is in the unit of training."""
        name, doubts = variable.name, []
        shown, heading = (_KIND_OF_FORMAT.format(each) for each in (cell, f"{cell[:-1]}:name}}"))
        if scale := _SCALES.get(self.book.unit(name)):
            most, column = f"{_ROOM_TO_GROW}*{largest}/{scale.factor}", f"{cell[:-1]}:all}}"
            large = f'COUNTIF({column},">"&{most})+COUNTIF({column},"<"&-{most})'
            are_bare = f"IF(2*({large})>COUNT({column})-COUNTIF({column},0),1,0)"
            bare = self._work(f"{name} is in bare numbers", are_bare, 0)
            value = f"IF({bare}=1,{cell}*1,ROUND({cell}*{scale.factor},12))"
            looks_bare = f'AND({shown}<>"",{shown}<>"P")' if scale is _SCALES["%"] else "FALSE"
            is_unclear = f"AND({cell}<>0,IF({bare}=1,ABS({cell}*1)<={most},{looks_bare}))"
            doubts.append((is_unclear, f"could be read in two ways: write it as {scale.example}"))
        else:
            # LibreOffice calls most formats of time G, which is then not its word for General.
            others = [f'{shown}="D"', f'AND({shown}="G",{heading}<>"G",{cell}>0,{cell}<1)']
            others += [f'{shown}="P"'] * (max(variable.high, -variable.low) > 2)  # or fractions
            value = f"IF(OR({','.join(others)}),{_NO_NUMBER},{cell}*1)"
        # A spreadsheet would make a number of text such as 1-2 or 7:30, each locale in its own way.
        is_plain = f'{cell}*1&""=TRIM({cell})'
        if groups_with_points(self.book, variable):
            is_plain = f'AND({is_plain},LEFT(RIGHT(TRIM({cell}),4),1)<>".")'
        formula = f"IF(ISTEXT({cell}),IF({is_plain},{cell}*1,{_NO_NUMBER}),{value})"
        return self._work(f"{name} as a number", formula, _typical(variable)), doubts

    def _read_category(self, variable: CategoryInput, cell: str) -> None:
        name, typed = variable.name, self._typed(variable.name)
        as_text = f'IF(ISLOGICAL({cell}),IF({cell},"true","false"),{cell}&"")'  # in any language
        as_text = f'IF(ISNA({cell}),"#N/A",SUBSTITUTE({as_text},CHAR(9)," "))'
        text = self._work(f"{name} as text", as_text, typed)
        # MATCH would take * and ? in the text for wildcards.
        lower, exact = self.listing.lookups[name]
        found = [f"SUMPRODUCT(({lower[0]}=LOWER(TRIM({text})))*{lower[1]})"] if lower else []
        found += [f"EXACT({spelling},{text})*{place}" for spelling, place in exact]
        place = self._work(f"place of {name}", f"MAX({','.join(found)})", _typical(variable) + 1)
        self._values[name] = place
        blank = (f'TRIM({text})=""', "is blank, and so unseen")
        if BLANK in variable.codes:
            blank = (f"{place}={variable.codes[BLANK] + 1}", "is blank")
        doubts = [blank, (f"{place}=0", "is unseen")]
        self._note(name, cell, doubts, typed == BLANK)

    def _note(
        self, name: str, cell: str, doubts: list[tuple[str, str]], is_blank: bool = False
    ) -> None:
        """The first doubt that applies. {12:name} is the heading of column 12."""
        formula = '""'
        for test, words in reversed(doubts):
            formula = f'IF({test},{cell[:-1]}:name}}&" {words}. ",{formula})'
        example = f"{name} is blank. " if is_blank else ""
        self._notes.append(self._work(f"doubt about {name}", formula, example))


def _typical(variable: Input) -> float:
    """An encoded value for the example row."""
    if isinstance(variable, CategoryInput):
        return next((code for name, code in variable.codes.items() if name != BLANK), 0)
    low, high = limits(variable)
    return min(max(variable.fill, low), high)
