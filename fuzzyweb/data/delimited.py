"""The cells of a text file: CSV with any separator, TSV, or columns set apart by spaces."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc

from fuzzyweb.data.decoding import blocks_of, encoding_of
from fuzzyweb.data.dialect import Dialect, dialect_of
from fuzzyweb.data.grid import ROWS, Grid, grid_of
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


def text_grid(data: bytes, encoding: str | None, limits: Limits) -> Grid:
    data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS programs
    encoding = encoding or encoding_of(data)
    blocks = _within(limits, blocks_of(data, encoding))
    start = next(blocks, "")
    for pattern, name in _OTHER_FORMATS.items():
        if re.search(pattern, start[:10_000], re.MULTILINE):
            raise FuzzywebError(f"The file seems to be {name}, not a table such as CSV or xlsx.")
    dialect = dialect_of(start)
    blocks = chain([dialect.with_header_uncommented(start)], blocks)
    lines = chain.from_iterable(map(dialect.lines, blocks))
    grid = grid_of(_rows(lines, dialect, start.count("\n") + 1), limits)
    return replace(grid, separator=dialect.separator, encoding=encoding)


def _within(limits: Limits, blocks: Iterator[str]) -> Iterator[str]:
    n_lines = 0
    for block in blocks:
        if len(block) > _LONGEST_LINE:
            raise FuzzywebError(f"A line is past the limit of {_LONGEST_LINE:,} characters.")
        n_lines += block.count("\n")
        limits.check(rows=n_lines - _MOST_EMPTY_LINES)
        yield block


def _rows(lines: Iterator[str], dialect: Dialect, block_lines: int) -> Iterator[pa.ListArray]:
    """Arrow splits a block at once. One that has quotes goes through the csv module."""
    n_rows = 0
    while block := list(islice(lines, block_lines)):
        if dialect.quote in "".join(block):
            rows = pa.array(_quoted_rows(block, lines, dialect, n_rows), ROWS)
        else:
            rows = pc.split_pattern(pa.array(block, pa.large_string()), dialect.delimiter)
        n_rows += len(rows)
        yield rows


def _quoted_rows(block: list[str], rest: Iterator[str], dialect: Dialect, above: int) -> list:
    """A quoted cell may run on into the `rest` of the lines."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    reader = csv.reader(
        (f"{line}\n" for line in chain(block, rest, ["\0"])),
        delimiter=dialect.delimiter,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=True,
    )
    rows: list[list[str]] = []
    while (line := reader.line_num) < len(block):
        rows.append(row := next(reader))
        if reader.line_num > line + 1:
            # A stray quote runs to the end, or on to another over lines that each have a row's cells.
            inner = {t.count(dialect.delimiter) + 1 for c in row for t in c.split("\n")[1:-1]}
            if row[-1].endswith("\0\n") or (len(row) > 2 and inner == {len(row)}):
                raise FuzzywebError(f"A quote in row {above + len(rows)} is never closed.")
    return rows
