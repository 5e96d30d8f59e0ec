"""Read a table as people save it: split it into cells, find the table, and type each column."""

import warnings
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from fuzzyweb.data import footer, tidying
from fuzzyweb.data.decoding import ENCODINGS
from fuzzyweb.data.formats import Source, bytes_of, grid_from, is_parquet, parquet_frame
from fuzzyweb.data.grid import Grid
from fuzzyweb.data.layout import Shape, distinct_names, find_top, header_names
from fuzzyweb.data.table import (
    NO_LIMITS,
    Limits,
    ReadOptions,
    Table,
    counted,
    listed,
    strays_text,
    uncomputed_text,
)
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.cells import decimal_shown, sample_of
from fuzzyweb.rules.matching import match_names
from fuzzyweb.rules.schema import ColumnFormat
from fuzzyweb.rules.spelling import name_text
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
    return frame


def load_table(
    source: Source,
    options: ReadOptions | None = None,
    *,
    name: str | None = None,
    limits: Limits = NO_LIMITS,
    book: FuzzySystem | None = None,
) -> Table:
    """With `book`, the file is read for prediction, and as the book's training file was."""
    options, data = options or ReadOptions(), bytes_of(source, limits)
    name = name or (Path(source).name if isinstance(source, str | PathLike) else "table")
    known = [*book.schema.columns, *book.columns, *(t.name for t in book.targets)] if book else []
    if is_parquet(data):
        frame = parquet_frame(data, limits)
        frame = frame.set_axis(distinct_names([*map(str, frame.columns)]), axis="columns")
        table, separator, native = Table(frame, options=ReadOptions(header=True)), None, set()
    else:
        grid = grid_from(data, options, limits, [*set(known)])
        table, native = _table_in(grid, options, book, [*set(known)])
        separator = grid.separator
        del grid
    if not len(table.frame):
        raise FuzzywebError("The table has no rows of data.")
    limits.check(rows=len(table.frame), columns=table.frame.shape[1], cells=table.frame.size)
    return _typed(replace(table, name=name), options.decimal, separator, native, book)


def _table_in(
    grid: Grid, options: ReadOptions, book: FuzzySystem | None, known: list[str]
) -> tuple[Table, set[str]]:
    """The table with its cells still as text, and the names of its columns of native numbers."""
    cells, notes = grid.cells, []
    if grid.encoding and not options.encoding and not grid.encoding.startswith("utf"):
        guess = ENCODINGS.get(grid.encoding, grid.encoding)
        notes.append(f"The text was read as {guess}. If letters look wrong, choose the encoding.")
    if options.sheet is None and (others := [name for name in grid.sheets if name != grid.sheet]):
        notes.append(f"Read the sheet {name_text(str(grid.sheet))}. The others: {listed(others)}.")
    if options.header_row is not None and options.header_row not in cells.index:
        raise FuzzywebError(f"Row {options.header_row} cannot be the header: it has no cells.")
    shape = Shape(cells.loc[options.header_row :])
    header, start = find_top(shape, options, known)
    if n_above := len(cells.loc[: (header or start) - 1]):
        notes.append(f"Skipped {counted(n_above, 'row')} above the table.")
    body, names = cells.loc[start:], []
    if header:
        names = header_names(cells, header)[: grid.lengths[header]]
        for row in cells.loc[header + 1 : start - 1].index:
            notes.append(f"Row {row}, under the header, has no numbers and was skipped.")
        body = footer.without_repeats(body, cells.loc[header], notes)
    elif not book:
        notes.append("No header was found, so the columns are numbered.")
    if not len(body):
        return Table(body), set()

    rows = body.index
    body = footer.without_footer(body, shape.numeric_places, bool(book), notes)
    widths = grid.lengths[body.index[:200]]
    if book and not header:
        names = _training_names(book, widths.max(), body.dropna(axis="columns", how="all"))
    elif names and (widths == len(names) + 1).all() and body[len(names)].count():
        names = ["", *names] if body[0].head(200).is_unique else names  # R names no row names
    slipped = footer.slipped_rows(body, grid, len(names), notes)
    named = dict(enumerate(names))
    places = [p for p, column in body.items() if named.get(p) or column.count()]
    if book:
        # A row of bare separators is a row to predict, unless it pads the file or precedes a footer.
        lengths = grid.lengths.loc[start : body.index[-1] if len(body) < len(rows) else None]
        is_row = (lengths > 1) | ((len(places) == 1) & (lengths.index < body.index[-1]))
        blank = lengths.index[is_row].difference(cells.index)
        is_padded = (blank > body.index[-1]).sum() > len(body)
        body = body.reindex(body.index.union(blank[blank < body.index[-1]] if is_padded else blank))
    columns = dict(zip(places, distinct_names([named.get(p, "") for p in places]), strict=True))
    top = cells.head(_TOP_ROWS)
    table = Table(
        body[places].rename(columns=columns),
        notes=tuple(notes),
        options=ReadOptions(grid.sheet, bool(header), header and int(header), grid.encoding),
        sheets=grid.sheets,
        top_rows=tuple(zip(top.index, top.to_numpy(object, na_value="").tolist(), strict=True)),
        slipped_rows=slipped,
        uncomputed=tuple(columns[p] for p in places if p in grid.uncomputed),
    )
    return table, {columns[place] for place in places if place in grid.native}


def _training_names(book: FuzzySystem, width: int, filled: pd.DataFrame) -> list[str]:
    """A file without a header has the training file's columns, with or without the targets."""
    targets = [target.name for target in book.targets]
    whole = book.schema.columns or [*book.columns, *targets]
    orders = (book.columns, [name for name in whole if name not in targets], whole)
    by_width = {len(order): list(order) for order in orders}
    if names := by_width.get(width) or by_width.get(int(filled.columns[-1]) + 1):
        return names
    raise FuzzywebError(
        f"The file has no header, and its {width} columns are not the {len(whole)} of the "
        "training table, with or without the target. Add a row of column names."
    )


def _typed(
    table: Table, given: str | None, separator: str | None, native: set, book: FuzzySystem | None
) -> Table:
    """A column's decimal mark is the one given, or its own, or the file's, or the book's."""
    frame, notes = table.frame, [*table.notes]
    samples = {
        str(n): sample_of(c) for n, c in frame.items() if c.dtype == "str" and n not in native
    }
    shown = {name: given or decimal_shown(sample) for name, sample in samples.items()}
    in_file = max((".", ","), key=[*shown.values()].count) if any(shown.values()) else None
    formats = book.schema.formats if book else {}
    trained = {own: formats[n].decimal for n, own in match_names(formats, frame.columns).items()}
    columns, read, written, strays = {}, {}, {}, {}
    for name in frame.columns.tolist():
        column, decimal = frame.pop(name), shown.get(name)
        if name in samples and not (decimal := decimal or in_file):
            decimal = tidying.assumed_decimal(name, samples[name], separator, trained.get(name))
        if column.dtype != "str":
            columns[name] = tidying.whole_if_possible(column.astype(float))
            continue
        numbers = tidying.numbers_if_meant(column, decimal, notes)
        if book or not numbers or numbers.units or len(numbers.strays):
            written[name] = column
        if not numbers:
            columns[name] = tidying.to_words(column, notes)
            read[name] = ColumnFormat("category", decimal=decimal)
            continue
        columns[name] = tidying.whole_if_possible(numbers.values)
        read[name] = ColumnFormat("number", next(iter(numbers.units), ""), decimal)
        strays |= {name: numbers.strays} if len(numbers.strays) else {}
    marks = [format.decimal for format in read.values()]
    options = replace(table.options, decimal=given or max(".,", key=marks.count))
    frame = pd.DataFrame(columns, copy=False)
    changes = {"formats": read, "written": written, "strays": strays}
    return replace(table, frame=frame, notes=tuple(notes), options=options, **changes)  # type: ignore[arg-type]
