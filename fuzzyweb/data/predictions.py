"""A table with a book's predictions beside its rows, as CSV that is safe in a spreadsheet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from fuzzyweb.data.forecasts import with_ahead, with_forecasts
from fuzzyweb.data.layout import distinct_names
from fuzzyweb.data.table import Table
from fuzzyweb.rules.asking.doubts import doubts
from fuzzyweb.rules.rows.cells import read_number
from fuzzyweb.rules.spelling import counted, number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import label_text

_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
# Where the list separator is a semicolon or a tab, a cell is cut there, whatever its quotes.
_LATER_FORMULA = re.compile(r'(?<=[;\t\n])(?=[ "]*(?:[=@]|[-+][^;\t\n]{0,99}[(|]))')
_MAYBE_FORMULA = r"[=+@\t\r＝＋－＠]|-[^0-9]|-[0-9.]*[^0-9.]"
_BLOCK_CELLS = 50_000  # other threads get a turn between blocks


@dataclass(frozen=True)
class Predictions:
    """The table's own columns, then the prediction, any probabilities, `uncovered` and `doubts`."""

    frame: pd.DataFrame
    notes: tuple[str, ...]

    def csv_blocks(self, bom: bool = False) -> Iterator[str]:
        """Excel reads accents only after a byte-order mark, which would upset a pipe's reader."""
        if bom:
            yield "\ufeff"
        header = [_inert(name) for name in self.frame.columns]
        step = _BLOCK_CELLS // len(header) + 1
        for start in range(0, len(self.frame), step):
            block = self.frame.iloc[start : start + step]
            cells = pd.DataFrame({name: _cells(column) for name, column in block.items()})
            yield cells.to_csv(index=False, header=not start and header, lineterminator="\n")


def predict_table(book: FuzzySystem, table: Table) -> Predictions:
    """A row for each of the table's, in order."""
    notes = [*table.notes]
    inputs, ahead = with_forecasts(book, table, notes)
    encoded = book.schema.encode(inputs, book.inputs)
    outputs = book.results(encoded)
    if book.class_target:
        names = [f"predicted_{book.class_target.name}"]
        names += [f"probability_{name}" for name in book.output_names]
        added = [book.decide(outputs), *outputs.T]
    else:
        names, added = [f"predicted_{name}" for name in book.result_names], [*outputs.T]
    reasons = with_ahead(doubts(book, inputs, encoded), ahead)
    slipped = [*table.slipped_rows]
    reasons[slipped] = (reasons[slipped] + "; it has lost a cell").str.removeprefix("; ")
    if count := int((reasons != "").sum()):
        notes.append(f"The prediction is doubtful in {counted(count, 'row')}: see `doubts`.")

    own = [_own_cells(table, name).array for name in table.frame.columns]
    names = distinct_names([*table.frame.columns, *names, "uncovered", "doubts"])
    columns = zip(names, [*own, *added, book.flags(encoded), reasons.array], strict=True)
    return Predictions(pd.DataFrame(dict(columns), copy=False), tuple(notes))


def _own_cells(table: Table, name: str) -> pd.Series:
    """As they were written, but for decimal commas: the predictions have points."""
    values, written, format = table.frame[name], table.as_written(name), table.format(name)
    if format.kind == "number" and format.decimal == "," and not format.unit:
        return values.astype(object).where(values.notna(), written)
    return written


def _cells(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "ib":
        return column
    if column.dtype.kind == "f":
        return column.map(number_text, na_action="ignore")
    if column.dtype == "str" and not column.str.contains(_MAYBE_FORMULA).any():
        return column
    return column.map({cell: _inert(label_text(cell)) for cell in column.dropna().unique()})


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _LATER_FORMULA.sub("'", text)
    opens_formula = text.lstrip().startswith(_FORMULA_OPENINGS) or text.startswith("\t")
    if opens_formula and len(text) > 1 and not ((number := read_number(text)) and not number.unit):
        return f"'{text}"
    return text
