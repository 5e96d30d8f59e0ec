"""Read a table as people save it: split it into cells, find the table, and type each column."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from fuzzyweb.data import footer
from fuzzyweb.data.column_types import decimal_marks, typed
from fuzzyweb.data.formats import Source, read_bytes, read_grid
from fuzzyweb.data.grid import Grid
from fuzzyweb.data.layout import TopRows, distinct_names, find_top, header_names
from fuzzyweb.data.parquet import is_parquet, parquet_table
from fuzzyweb.data.sheet import NO_VALUE
from fuzzyweb.data.table import NO_LIMITS, Limits, ReadOptions, Table, strays_text, uncomputed_text
from fuzzyweb.data.workbook import on_one_scale, uncomputed_columns, unmerged
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.as_read import AsRead, attach
from fuzzyweb.rules.rows.units import ambiguity_text
from fuzzyweb.rules.system import FuzzySystem

_TOP_ROWS = 30


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A text, gzipped, Parquet, xlsx or xls file, with each column as numbers or as text.

    `source` is a path, bytes or a binary file. The options are found from the file unless given.
    `attrs["notes"]` lists what was skipped or assumed. A stray word among numbers is read as
    blank, with a warning that gives its place.
    """
    table = load_table(source, ReadOptions(sheet, header, header_row, encoding, decimal))
    losses = [strays_text(name, strays) for name, strays in table.strays.items()]
    losses += [uncomputed_text(table.uncomputed)] if table.uncomputed else []
    for note in losses:
        warnings.warn(note, stacklevel=2)
    frame = table.frame.reset_index(drop=True)
    frame.attrs["notes"] = [*table.notes, *losses]
    attach(frame, dict(_as_read(table)))
    return frame


def _as_read(table: Table) -> Iterator[tuple[str, AsRead]]:
    for name, format in table.formats.items():
        cell, numbers = table.ambiguous.get(name), table.frame[name]
        if format.kind == "number" and (format.unit or format.decimal == "," or cell):
            yield name, AsRead.of(numbers, format.unit, format.decimal, cell)


def load_table(
    source: Source,
    options: ReadOptions | None = None,
    *,
    name: str | None = None,
    limits: Limits = NO_LIMITS,
    book: FuzzySystem | None = None,
) -> Table:
    """With `book`, the file is read for prediction, and as the book's training file was."""
    options, data = options or ReadOptions(), read_bytes(source, limits)
    name = name or (Path(source).name if isinstance(source, str | PathLike) else "table")
    if is_parquet(data):
        table, separator, native = parquet_table(data, limits), None, set[str]()
    else:
        table, separator, native = _text_table(data, options, limits, book)
    if not len(table.frame):
        raise FuzzywebError("The table has no rows of data.")
    limits.check(rows=len(table.frame), columns=table.frame.shape[1], cells=table.frame.size)
    texts = [n for n, dtype in table.frame.dtypes.items() if dtype == "str" and n not in native]
    marks, ambiguous = decimal_marks(
        table.frame[texts], options.decimal, separator, book.schema if book else None
    )
    decimal = options.decimal or max(".,", key=[*marks.values()].count)
    options = replace(table.options, decimal=decimal)
    guesses = [  # only commas between the cells all but rule out a decimal comma
        f"{ambiguity_text(n, cell)} The decimal mark was taken to be {marks[n]!r}."
        for n, cell in ambiguous.items()
        if separator != "," and not book
    ]
    notes = (*table.notes, *guesses[:1])
    table = replace(table, name=name, notes=notes, options=options, ambiguous=ambiguous)
    return typed(table, marks, keep_written=bool(book))


def _text_table(
    data: bytes, options: ReadOptions, limits: Limits, book: FuzzySystem | None
) -> tuple[Table, str | None, set[str]]:
    """The table with its cells still as text, its separator, and its columns of native numbers."""
    known = {*book.schema.columns, *book.columns, *(t.name for t in book.targets)} if book else ()
    grid = read_grid(data, options, limits, known)
    cells, notes = grid.cells, [*grid.notes]
    head = TopRows(cells, options.header_row)
    header, start = find_top(head, options, known, notes)
    body = cells.loc[start:]
    body = footer.without_repeats(body, cells.loc[[header]], notes) if header else body
    if not len(body):
        return Table(body), None, set()
    body = footer.without_summaries(body, grid, head.numeric_places, bool(book), notes)
    footer.require_one_table(body, grid, head.numeric_places)
    body = unmerged(body, grid.merged, notes)
    names = header_names(grid, header, body) if header else _training_names(book, grid, body, notes)
    slipped = footer.slipped_rows(body, grid, len(names), notes)
    named = dict(enumerate(names))
    places = [place for place, count in enumerate(body.count()) if named.get(place) or count]
    columns = dict(zip(places, distinct_names([named.get(p, "") for p in places]), strict=True))
    body, top = body[places].rename(columns=columns), cells.head(_TOP_ROWS)
    native = [columns[place] for place in places if place in grid.native]
    for name in native:
        body[name] = on_one_scale(body[name], notes)
    uncomputed = uncomputed_columns(body) if grid.sheet else []
    for name in uncomputed:
        body[name] = body[name].mask(body[name] == NO_VALUE)
    table = Table(
        _with_blank_rows(body, grid, start) if book else body,
        notes=tuple(notes),
        options=ReadOptions(grid.sheet, bool(header), header, grid.encoding),
        sheets=grid.sheets,
        top_rows=tuple(zip(top.index, top.to_numpy(object, na_value="").tolist(), strict=True)),
        slipped_rows=slipped,
        uncomputed=tuple(uncomputed),
    )
    return table, grid.separator, set(native)


def _training_names(
    book: FuzzySystem | None, grid: Grid, body: pd.DataFrame, notes: list[str]
) -> list[str]:
    """A file without a header has the training file's columns, with or without the targets."""
    if not book:
        notes.append("No header was found, so the columns are numbered.")
        return []
    targets = book.result_names
    whole = book.schema.columns or [*book.columns, *targets]
    orders = (book.columns, [name for name in whole if name not in targets], whole)
    by_width, width = {len(order): list(order) for order in orders}, grid.lengths[body.index].max()
    if names := by_width.get(width) or by_width.get(np.flatnonzero(body.count())[-1] + 1):
        return names
    raise FuzzywebError(
        f"The file has no header, and its {width} columns are not the {len(whole)} of the "
        "training table, with or without the target. Add a row of column names."
    )


def _with_blank_rows(body: pd.DataFrame, grid: Grid, start: int) -> pd.DataFrame:
    """A row of bare separators is predicted too, and so is an empty line, unless all have one."""
    last, lengths = body.index[-1], grid.lengths.loc[start:]
    is_spaced = len(body) > 3 and np.diff(body.index).min() > 1
    first = 0 if body.shape[1] == 1 else last if is_spaced else body.index[0]
    is_empty = (lengths == 0) | (body.shape[1] == 1)  # a comment has one cell
    is_row = (lengths > 1) | (is_empty & (lengths.index > first) & (lengths.index < last))
    blank = lengths.index[is_row].difference(grid.cells.index)
    # At the end, they may set a footer apart, or pad the file to a spreadsheet's full height.
    if last < grid.cells.index[-1] or (blank > last).sum() > len(body):
        blank = blank[blank < last]
    return body.reindex(body.index.union(blank)) if len(blank) else body
