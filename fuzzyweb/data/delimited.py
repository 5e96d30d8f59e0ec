"""The cells of a text file: CSV with any separator, TSV, or columns set apart by spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import chardet
import numpy as np
import pandas as pd

from fuzzyweb.data.cells import NUMBER_BLANKS, is_code, is_word, read_number
from fuzzyweb.data.layout import SAMPLE_ROWS, Layout
from fuzzyweb.data.table import Limits
from fuzzyweb.data.tidying import decimal_shown
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.variables import LARGEST

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("gb18030", "cp932", "cp949"),
)
_SAMPLE_CHARACTERS = 2_000_000
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 30, 400
_CHUNK_CELLS = 500_000  # other threads get a turn between chunks
_WIDEST_ROW = 16_384  # a spreadsheet may pad each row to its last column with separators


class TextSource:
    """`sample` is the top rows as text. `body` then reads all the data rows."""

    sheet = None
    sheets = ()

    def __init__(self, data: bytes, encoding: str | None, limits: Limits) -> None:
        self._data, self._limits = data, limits
        self._encoding = encoding or _encoding_of(data)
        self.notes = []
        if not encoding and not self._encoding.lower().startswith("utf") and not data.isascii():
            self.notes.append(f"The text was read as {self._encoding}.")

        with self._open() as text:
            start = text.read(_SAMPLE_CHARACTERS)
        lines = start.split("\n")
        if len(start) == _SAMPLE_CHARACTERS:
            lines.pop()
            if len(lines) < 2:
                limits.check(columns=max(map(start.count, ",;\t| ")) // 2)
                raise FuzzywebError("The lines of this file are too long for a table.")
        lines = lines[: 5 * SAMPLE_ROWS]
        if start.lstrip()[:200].lower().startswith(("<!doctype", "<html", "<?xml", '{"', "[{")):
            raise FuzzywebError("This is HTML, XML or JSON. Save the table as CSV or xlsx.")
        self.separator = _separator_of(lines)
        self.sample, self._lines_before = _split(lines, self.separator)
        if (widest := max(map(len, self.sample), default=0)) > _WIDEST_ROW:
            limits.check(columns=widest)

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._data), self._encoding)

    def body(self, layout: Layout, decimal: str | None, as_text: Collection[int]) -> "Body":
        """Columns of plain numbers are parsed by pandas. All others are kept as written."""
        rows = [row for row in self.sample[layout.start :] if any(cell.strip() for cell in row)]
        if not rows:
            return Body(pd.DataFrame(), decimal)
        columns = [
            {row[place] for row in rows if place < len(row)}
            for place in range(max(len(layout.header), *map(len, rows)))
        ]
        decimal = decimal or decimal_shown(cell for cells in columns for cell in cells)
        texts = {*as_text}
        texts |= {p for p, cells in enumerate(columns) if not all(map(_is_plain, cells))}
        frame = self._read(layout, len(columns), decimal or ".", texts)

        # Further down there may be words, or the first cells to show what a point means.
        undecided = not decimal and self.separator in ";\t "
        again = {
            place
            for place in set(frame.columns) - texts
            if not _holds_numbers(frame[place])
            or (undecided and _has_fractions(frame[place]))
            or (self.separator == SPACES and frame[place].hasnans)
        }
        if again:
            written = self._read(layout, len(columns), ".", again, only=sorted(again))
            for place in again:
                frame[place] = written[place]
        usual = Counter(map(len, rows)).most_common(1)[0][0]
        return Body(frame, decimal, max(usual, len(layout.header)), self.separator == SPACES)

    def _read(
        self,
        layout: Layout,
        width: int,
        decimal: str,
        texts: Collection[int],
        only: Sequence[int] | None = None,
    ) -> pd.DataFrame:
        blanks = {place: [""] if place in texts else [*NUMBER_BLANKS] for place in range(width)}
        chunks, n_rows = [], 0
        for chunk in self._chunks(
            layout.start,
            names=range(width),
            usecols=only,
            decimal=decimal,
            dtype=dict.fromkeys(texts, object),
            na_values=blanks,
            chunksize=max(100, _CHUNK_CELLS // width),
        ):
            chunk.index += layout.start + 1
            self._limits.check(cells=(chunk.index[-1] - layout.start) * width)
            chunks.append(chunk if only else chunk.dropna(how="all"))
            n_rows += 0 if only else len(chunks[-1])
            self._limits.check(rows=n_rows)
        return pd.concat(chunks)

    def _chunks(self, start: int, **options: Any) -> Iterator[pd.DataFrame]:
        with self._open() as text:
            for _ in range(self._lines_before[start]):
                text.readline()
            try:
                yield from pd.read_csv(
                    text,
                    sep=r"\s+" if self.separator == SPACES else self.separator,
                    header=None,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    keep_default_na=False,
                    low_memory=False,
                    **options,
                )
            except pd.errors.ParserError as error:
                raise FuzzywebError(_parser_message(str(error), start)) from error


@dataclass(frozen=True)
class Body:
    """The data rows, with columns named by place. A row with more than `width` cells is a fault.

    Where columns are `by_spaces`, so is a row with fewer: nothing shows which cell is missing.
    """

    frame: pd.DataFrame
    decimal: str | None
    width: int | None = None
    by_spaces: bool = False


def too_many_cells(row: int, width: int | str) -> str:
    return (
        f"Row {row} has more than the {width} cells of the other rows. "
        "A value that contains the separator needs double quotes around it."
    )


def _parser_message(error: str, start: int) -> str:
    if ragged := re.search(r"Expected (\d+) fields in line (\d+)", error):
        return too_many_cells(start + int(ragged[2]), ragged[1])
    if unclosed := re.search(r"EOF inside string starting at row (\d+)", error):
        return f"A double quote in row {start + int(unclosed[1]) + 1} is never closed."
    return f"The file is not a table that can be read: {' '.join(error.split())}"


def _encoding_of(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if not found["encoding"]:
        raise FuzzywebError(
            "The file is neither a workbook nor plain text: it holds binary data or control "
            "characters. Save the table as CSV or xlsx."
        )
    return found["encoding"]


def _separator_of(lines: list[str]) -> str:
    """Also blanks the "sep=;" line that some programs write for Excel."""
    import clevercsv

    if declared := re.fullmatch(r'"?sep=([,;\t|:])"?', lines[0]):
        lines[0] = ""
        return declared[1]
    filled = [line for line in lines if line.strip() and not line.startswith(("# ", "```"))]
    # The lower lines are the surer to be data, and not titles.
    lower = filled[min(len(filled) // 3, 100) :][:_SNIFFED_LINES]
    if _is_spaced(filled, lower):
        return SPACES
    if _is_one_column(filled):
        return "\x1f"
    shown = "\n".join(_shortened(line) for line in (filled if len(filled) < 6 else lower))
    present = [mark for mark in ",;\t|" if mark in shown]
    if len(present) < 2:
        return present[0] if present else ","
    dialect = clevercsv.Sniffer().sniff(shown, delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter else max(present, key=shown.count)


def _shortened(line: str) -> str:
    """Without its quoted text, which says nothing of the separator, and cut to sniff quickly."""
    return re.sub(r'"[^"]*"', "text", line)[:_SNIFFED_CHARACTERS]


def _is_spaced(filled: list[str], lower: list[str]) -> bool:
    """Whether spaces alone give even rows, with numbers that no other separator would give."""
    rows = [re.sub(r'"[^"]*"', "text", line).split() for line in lower]
    if not rows:
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    even = [row for row in rows if len(row) == width]
    cells = [cell for row in even for cell in row]
    joined = sum(bool(re.search("[,;|]", cell)) and not read_number(cell) for cell in cells)
    if width < 2 or 3 * count < 2 * len(rows) or 2 * joined >= count:
        return False
    if all("\t" in line for line in lower):
        tabbed = {len(line.split("\t")) for line in (filled[0], *lower)}
        if len(tabbed) == 1 or width not in {len(line.split()) for line in filled[:3]}:
            return False
        return sum(bool(read_number(cell)) for cell in even[0]) > lower[0].count("\t") + 1
    # Values such as "12 kg" or "New York" stand under a header of one word.
    return len(filled[0].split()) > 1 and any(map(read_number, cells))


def _is_one_column(filled: list[str]) -> bool:
    """One name above numbers whose commas would otherwise pass for separators."""
    one_name = bool(filled) and not re.search("[,;\t|]", filled[0])
    return one_name and len(filled) > 1 and not any(map(is_word, filled[1:]))


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The top rows, and how many lines stand before each."""
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, lines_before = [], [0]
    try:
        for row in islice(reader, SAMPLE_ROWS):
            rows.append(row)
            lines_before.append(reader.line_num)
    except csv.Error as error:
        raise FuzzywebError(
            f"Row {len(rows) + 1} has a cell too long for a table, or a double quote that is "
            "never closed."
        ) from error
    return rows, lines_before


def _is_plain(cell: str) -> bool:
    plain = re.fullmatch(r"\s*[-+]?([0-9]*[.,])?[0-9]*([eE][-+]?[0-9]+)?\s*", cell)
    return cell in NUMBER_BLANKS or (bool(plain) and not is_code(cell))


def _holds_numbers(column: pd.Series) -> bool:
    return column.dtype.kind in "if" and not (np.abs(column.to_numpy()) > LARGEST).any()


def _has_fractions(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool(column.notna().any())
