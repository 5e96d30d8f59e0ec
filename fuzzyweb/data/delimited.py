"""The cells of a text file: CSV with any separator, TSV, or columns set apart by spaces."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow

from fuzzyweb.data.decoding import ENCODINGS, blocks_of, encoding_of
from fuzzyweb.data.dialect import Dialect, dialect_of
from fuzzyweb.data.grid import TEXT, WIDEST_ROW, Grid, grid_of
from fuzzyweb.data.table import Limits
from fuzzyweb.errors import FuzzywebError

_LONGEST_LINE, _MOST_EMPTY_LINES = 10_000_000, 2_000_000
_OTHER_FORMATS = {
    r'\A\s*\{[^\[]*"fuzzyweb|^(IF .* THEN |INPUT .*: (range|one of) )': "a rule book",
    r"\A(\s*[%#].*\n)*+\s*\[System\]": "a fuzzy system in MATLAB's .fis format",
    r"\A(\s*#.*\n)*+\s*Engine:.*\n(.*\n){0,3}InputVariable:": "a fuzzy system in the .fll format",
    r'\A\s*(\[\s*)?\{\s*"': "JSON",
    r"\A\s*<[!?hH]": "HTML or XML",
    r"\A(\s*%.*\n)*+\s*@(?i:relation)": "ARFF",
}


def text_grid(data: bytes, given: str | None, limits: Limits) -> Grid:
    data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS programs
    encoding = given or encoding_of(data)
    if len(data) > limits.rows:
        limits.check(rows=max(map(data.count, (b"\n", b"\r"))) - _MOST_EMPTY_LINES)
    blocks: Iterator[str] = map(_within_limit, blocks_of(data, encoding))
    start = next(blocks, "")
    for pattern, name in _OTHER_FORMATS.items():
        if re.search(pattern, start[:10_000], re.MULTILINE):
            raise FuzzywebError(f"The file seems to be {name}, not a table such as CSV or xlsx.")
    dialect = dialect_of(start)
    blocks = chain([dialect.with_header_uncommented(start)], blocks)
    grid = grid_of(_cells(map(dialect.rows_only, blocks), dialect), limits)
    guess = ENCODINGS.get(encoding, encoding)
    note = f"The text was read as {guess}. If letters look wrong, choose the encoding."
    notes = () if given or encoding.startswith("utf") else (note,)
    return replace(grid, separator=dialect.separator, encoding=encoding, notes=notes)


def _within_limit(block: str) -> str:
    if len(block) > _LONGEST_LINE:
        raise FuzzywebError(f"A line is past the limit of {_LONGEST_LINE:,} characters.")
    return block


def _cells(blocks: Iterator[str], dialect: Dialect) -> Iterator[pa.Table | list[list[str]]]:
    """Arrow is quick on a block of even rows. The csv module reads all others."""
    n_rows, unclosed = 0, ""
    for block in blocks:
        if unclosed or (cells := _even_cells(block, dialect)) is None:
            cells, unclosed = _rows(unclosed + block, dialect, n_rows)
        n_rows += len(cells)
        yield cells
        if len(unclosed) > _LONGEST_LINE:
            break
    if unclosed:
        raise FuzzywebError(f"A quote in row {n_rows + 1} is never closed.")


def _even_cells(block: str, dialect: Dialect) -> pa.Table | None:
    """None unless each line is one whole row. Arrow would miss a quote that follows a space."""
    mark, quote = dialect.delimiter, dialect.quote
    if quote in block and ((mark != " " and f" {quote}" in block) or block.count(quote) % 2):
        return None
    unquoted = "".join(block[: block.find("\n")].split(quote)[::2])
    if (width := unquoted.count(mark) + 1) > WIDEST_ROW:
        return None  # Arrow would set memory aside for each column before any limit is checked
    types = {f"f{place}": TEXT for place in range(width)}
    try:
        cells = arrow.read_csv(
            pa.BufferReader(block.encode()),
            arrow.ReadOptions(column_names=[*types], use_threads=False, block_size=2**26),
            arrow.ParseOptions(
                delimiter=mark, quote_char=quote, escape_char=dialect.escape or False
            ),
            arrow.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True),
        )
    except pa.ArrowInvalid:
        return None
    if " " in block and mark != " ":
        trim = pc.utf8_rtrim_whitespace if quote in block else pc.utf8_trim_whitespace
        trimmed = map(trim, cells.columns)
        cells = pa.table([pc.if_else(pc.equal(c, ""), None, c) for c in trimmed], [*types])
    return cells if len(cells) == block.count("\n") else None


def _rows(block: str, dialect: Dialect, above: int) -> tuple[list[list[str]], str]:
    """The block's rows, and the text of a last one that is still inside its quotes."""
    csv.field_size_limit(max(csv.field_size_limit(), 3 * _LONGEST_LINE))
    lines, rows = io.StringIO(block).readlines(), list[list[str]]()
    quoting = {"quotechar": dialect.quote, "escapechar": dialect.escape, "skipinitialspace": True}
    reader = csv.reader([*lines, "\n"], delimiter=dialect.delimiter, **quoting)  # type: ignore[arg-type]
    while (line := reader.line_num) < len(lines):
        row = next(reader)
        if reader.line_num > len(lines):
            return rows, "".join(lines[line:])
        # A stray quote runs on to another, over lines that each have a row's cells.
        inner = {
            text.count(dialect.delimiter) + 1 for text in lines[line + 1 : reader.line_num - 1]
        }
        if len(row) > 2 and inner == {len(row)}:
            raise FuzzywebError(f"A quote in row {above + len(rows) + 1} is never closed.")
        rows.append(row if lines[line].strip(" \n") else [])
    return rows, ""
