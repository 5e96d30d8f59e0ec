"""The cells of a text file: CSV with any separator, TSV, or columns set apart by spaces."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from statistics import mode

import numpy as np
import pandas as pd

from fuzzyweb.data.cells import NUMBER_BLANKS, is_code
from fuzzyweb.data.decoding import BLOCK_CHARACTERS, blocks_of, encoding_of
from fuzzyweb.data.dialect import SPACES, Dialect
from fuzzyweb.data.layout import Layout, top_rows
from fuzzyweb.data.table import Limits, counted
from fuzzyweb.data.tidying import decimal_shown
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import LARGEST

_OTHER_FORMAT = re.compile(r'\s*(<[!?h]|(\[\s*)?\{\s*"|(%.*\s*)*+@relation)', re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"\s*+[-+]?[0-9]*+[.,]?[0-9]*+([eE][-+]?[0-9]+)?\s*")
_CHUNK_CELLS = 500_000  # other threads get a turn between chunks
_LONGEST_LINE, _MOST_EMPTY_LINES = 10_000_000, 2_000_000
_WIDEST_ROW = 16_384  # a spreadsheet may pad each row to its last column with separators


@dataclass(frozen=True)
class Body:
    """The data rows, indexed by their numbers in the file, with columns named by place.

    `lengths` is the number of cells that a text file wrote in each row.
    """

    frame: pd.DataFrame
    decimal: str | None
    lengths: pd.Series | None = None


class TextSource:
    """`sample` is the top rows as text. `body` then reads all the data rows."""

    sheet = None
    sheets = ()

    def __init__(self, data: bytes, encoding: str | None, limits: Limits) -> None:
        data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS programs
        self._limits, self.notes = limits, []
        if not encoding:
            encoding = encoding_of(data)
            if not encoding.lower().startswith(("utf", "ascii")):
                self.notes.append(
                    f"The text was read as {encoding}. If letters look wrong, save it as UTF-8."
                )
        self._text = self._rows_only(_within(limits, blocks_of(data, encoding)))
        self.separator = self._dialect.separator
        self.sample = top_rows(self.rows())

    def _rows_only(self, blocks: Iterator[str]) -> bytes:
        start = next(blocks, "")
        if _OTHER_FORMAT.match(start[:10_000]):
            raise FuzzywebError("This is HTML, XML, JSON or ARFF. Save the table as CSV or xlsx.")
        self._dialect = dialect = Dialect.of(start[:BLOCK_CHARACTERS])
        text = io.BytesIO()
        for block in chain([dialect.with_header_uncommented(start)], blocks):
            text.write(dialect.rows_only(block).encode())
        # A spreadsheet may pad a small table with a million empty rows.
        return text.getvalue().rstrip(f"\n {dialect.separator}".encode())

    def rows(self) -> Iterator[list[str]]:
        """While this runs, `_n_lines` is the number of lines read."""
        lines = io.TextIOWrapper(io.BytesIO(self._text), "utf-8")
        reader = csv.reader(lines, **self._dialect.options)
        number = self._n_lines = 0
        try:
            for number, row in enumerate(reader, start=1):
                if reader.line_num > self._n_lines + 2 and self._swallows_rows(row):
                    raise FuzzywebError(_unclosed(number))
                if len(row) > _WIDEST_ROW:
                    self._limits.check(columns=len(row))
                self._n_lines = reader.line_num
                yield row
        except csv.Error as error:
            too_long = f"Row {number + 1} has a cell too long for a table, or a quote never closed."
            raise FuzzywebError(too_long) from error

    def _swallows_rows(self, row: list[str]) -> bool:
        """Whether a stray quote ran on to another, over lines that each have a row's cells."""
        inner = [line for cell in row for line in cell.split("\n")[1:-1]]
        return len(row) > 2 and {line.count(self.separator) + 1 for line in inner} == {len(row)}

    def body(self, layout: Layout, decimal: str | None, as_text: Collection[int]) -> Body:
        """Columns of plain numbers are parsed by pandas. All others are kept as written."""
        rows = [row for row in self.sample[layout.start :] if row]
        if not rows:
            return Body(pd.DataFrame(), decimal)
        lengths, lines_above = self._measure(layout.start)
        width = max(len(layout.header), lengths.max())
        columns = [{row[place] for row in rows if place < len(row)} for place in range(width)]
        decimal = decimal or decimal_shown(cell for cells in columns for cell in cells)
        texts = {p for p, cells in enumerate(columns) if not all(map(_is_plain, cells))}
        texts |= {*as_text}
        frame = self._read(layout.start, lines_above, width, decimal or ".", texts)

        # Further down there may be words, or the first cells to show what a point means.
        undecided = not decimal and self.separator in ";\t "
        again = {
            place
            for place in set(range(width)) - texts
            if not _holds_numbers(frame[place]) or (undecided and _has_fractions(frame[place]))
        }
        if again:
            frame = self._read(layout.start, lines_above, width, decimal or ".", texts | again)
        return Body(frame, decimal, lengths)

    def _measure(self, start: int) -> tuple[pd.Series, int]:
        """The cells in each data row, which pandas does not tell, and the lines above the first."""
        lengths, lines_above, n_filled, widest = [], 0, 0, 1
        for place, row in enumerate(self.rows()):
            if place < start:
                lines_above = self._n_lines
                continue
            lengths.append(len(row))
            n_filled += any(row)
            if len(row) > widest or not place % 10_000:
                widest = max(widest, len(row))
                self._limits.check(rows=n_filled, cells=len(lengths) * widest)
        self._limits.check(rows=n_filled, cells=len(lengths) * widest)
        return pd.Series(lengths, pd.RangeIndex(len(lengths)) + start + 1), lines_above

    def _read(
        self, start: int, lines_above: int, width: int, decimal: str, texts: Collection[int]
    ) -> pd.DataFrame:
        blanks: dict = {p: [""] if p in texts else [*NUMBER_BLANKS] for p in range(width)}
        text = io.BytesIO(self._text)
        for _ in range(lines_above):
            text.readline()
        try:
            chunks = pd.read_csv(
                text,
                **self._dialect.options,
                header=None,
                names=range(width),
                decimal=decimal,
                dtype=dict.fromkeys(texts, object),
                na_values=blanks,
                keep_default_na=False,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=max(100, _CHUNK_CELLS // width),
            )
            frame = pd.concat(chunk.dropna(how="all") for chunk in chunks)
        except pd.errors.ParserError as error:
            row = re.search(r"EOF inside string starting at row (\d+)", str(error))
            cause = f"The file is not a table that can be read: {' '.join(str(error).split())}"
            raise FuzzywebError(_unclosed(start + int(row[1]) + 1) if row else cause) from error
        return frame.set_axis(frame.index + start + 1)


def check_lengths(
    frame: pd.DataFrame, lengths: pd.Series, n_names: int, separator: str | None
) -> tuple[pd.Index, list[str]]:
    """Refuse rows that cannot be lined up with the columns. Give those that may have slipped."""
    lengths = lengths[frame.index]
    usual = mode(lengths.iloc[:1000])
    width = n_names or (usual if separator == SPACES else max(usual, lengths.iloc[0]))
    too_long = frame.iloc[:, width:].notna().any(axis=1)
    too_short = (lengths < width) & (separator == SPACES)
    if (odd := too_long | too_short).any():
        advice = (
            "Where spaces separate columns, write ? for a blank, and quote text that has a space."
            if separator == SPACES
            else "A value that contains the separator needs double quotes around it."
        )
        others = f"the header has {width}" if n_names else f"the other rows have {width}"
        row = odd[odd].index[0]
        raise FuzzywebError(
            f"Row {row} has {counted(lengths[row], 'cell')}, but {others}. {advice}"
        )
    # Many programs leave blanks off the end of a row. One that writes some has lost a cell.
    last = frame.columns[frame.notna().any()][-1]
    short = frame[(lengths < usual) & frame[last].isna()]
    ends_blank = short.isna().to_numpy()[np.arange(len(short)), lengths[short.index] - 1]
    slipped = short.index[ends_blank]
    if not 0 < len(slipped) <= len(frame) // 100 + 1:
        return frame.index[:0], []
    return slipped, [
        f"Row {slipped[0]} has {lengths[slipped[0]]} cells and not {usual}, so its values may be "
        f"in the wrong columns. Training leaves out {counted(len(slipped), 'such row')}."
    ]


def _within(limits: Limits, blocks: Iterator[str]) -> Iterator[str]:
    """Refuse early what is far past a limit. Rows and columns are counted exactly later."""
    n_lines = 0
    for block in blocks:
        if len(block) > _LONGEST_LINE:
            raise FuzzywebError(f"A line is past the limit of {_LONGEST_LINE:,} characters.")
        n_lines += block.count("\n")
        limits.check(rows=n_lines - _MOST_EMPTY_LINES)
        yield block


def _unclosed(row: int) -> str:
    return f"A quote in row {row} is never closed."


def _is_plain(cell: str) -> bool:
    return cell in NUMBER_BLANKS or (bool(_PLAIN_NUMBER.fullmatch(cell)) and not is_code(cell))


def _holds_numbers(column: pd.Series) -> bool:
    return column.dtype.kind in "if" and not (np.abs(column.to_numpy()) > LARGEST).any()


def _has_fractions(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool(column.notna().any())
