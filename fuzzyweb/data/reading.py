"""Read a table as people save it. The file's content decides its format, not its name."""

import re
import warnings
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TypeAlias

import pandas as pd

from fuzzyweb.data.cells import folded, is_empty, is_word
from fuzzyweb.data.columns import stray_note
from fuzzyweb.data.delimited import TextSource, check_lengths
from fuzzyweb.data.footer import without_footer
from fuzzyweb.data.layout import Layout, column_names, find_layout
from fuzzyweb.data.matching import training_file
from fuzzyweb.data.table import NO_LIMITS, Limits, Table, quoted
from fuzzyweb.data.tidying import numbers_if_meant, sample_of, settle_decimal, to_words
from fuzzyweb.data.workbook import WorkbookSource, is_workbook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import CategoryInput

Source: TypeAlias = str | PathLike[str] | bytes | BinaryIO


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A CSV, TSV, space-separated, xlsx or xls file, with each column as numbers or as text.

    `source` is a path, bytes or a binary file. The options are found from the file unless given.
    `attrs["notes"]` lists what was skipped or assumed. A stray word among numbers is read as
    blank, with a warning that gives its place.
    """
    table = load_table(source, sheet=sheet, header=header, decimal=decimal, encoding=encoding)
    strays = [note for name in table.written if (note := stray_note(table, name))]
    for note in strays:
        warnings.warn(note, stacklevel=2)
    frame = table.frame.reset_index(drop=True)
    frame.attrs["notes"] = [*table.notes, *strays]
    return frame


def load_table(
    source: Source,
    *,
    name: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    limits: Limits = NO_LIMITS,
    book: FuzzySystem | None = None,
) -> Table:
    """With `book`, the file is read as the one that the book was trained on."""
    if decimal not in (None, ".", ","):
        raise FuzzywebError(f"The decimal mark must be '.' or ',', not {quoted(decimal)}.")
    name = name or (Path(source).name if isinstance(source, str | PathLike) else "table")
    cells = _cells_of(_bytes_of(source, limits), sheet, encoding, limits)
    layout = find_layout(cells.sample, header, _known_names(book))
    top = cells.sample[layout.start :]
    used = {place for row in top for place, cell in enumerate(row) if not is_empty(cell)}
    limits.check(columns=len(used))
    names = _header_of(layout, top, book)
    body = cells.body(layout, decimal, _text_places(names, book))

    frame = _without_rows_of_spaces(body.frame)
    if not len(frame):
        raise FuzzywebError("The table has no rows of data.")
    frame, footer_notes = without_footer(frame, layout, body.decimal or ".")
    slipped, length_notes = frame.index[:0], list[str]()
    if body.lengths is not None:
        slipped, length_notes = check_lengths(frame, body.lengths, len(names), cells.separator)
    named = {place for place, name in enumerate(names) if name}
    places = [p for p in range(frame.shape[1]) if p in named or frame[p].notna().any()]
    limits.check(columns=len(places))
    frame = frame[places].set_axis(column_names(names, places), axis="columns")

    texts = [name for name, dtype in frame.dtypes.items() if dtype.kind not in "if"]
    samples = {str(name): sample_of(frame[name]) for name in texts}
    decimal = body.decimal or settle_decimal(samples, cells.separator)
    frame, written, tidying_notes = _tidied(frame, decimal)
    layout_notes = layout.notes if layout.header or not names else ()
    return Table(
        frame,
        name,
        (*cells.notes, *layout_notes, *footer_notes, *length_notes, *tidying_notes),
        written,
        has_header=bool(layout.header),
        decimal=decimal,
        sheet=cells.sheet,
        sheets=cells.sheets,
        slipped_rows=tuple(slipped),
    )


def _bytes_of(source: Source, limits: Limits) -> bytes:
    try:
        if isinstance(source, str | PathLike):
            limits.check(file_bytes=Path(source).stat().st_size)
            source = Path(source).read_bytes()
        data = source if isinstance(source, bytes) else source.read()
    except OSError as error:
        raise FuzzywebError(f"Cannot read {source!s}: {error.strerror}.") from error
    limits.check(file_bytes=len(data))
    return data.encode() if isinstance(data, str) else data


def _cells_of(
    data: bytes, sheet: str | None, encoding: str | None, limits: Limits
) -> TextSource | WorkbookSource:
    if sheet is not None and not is_workbook(data):
        raise FuzzywebError("The file is not a workbook, so it has no sheets.")
    cells = (
        WorkbookSource(data, sheet, limits)
        if is_workbook(data)
        else TextSource(data, encoding, limits)
    )
    # A spreadsheet that expects another separator puts each whole line of a CSV in one cell.
    lines = [str(row[0]) if len(row) == 1 else "" for row in cells.sample if row]
    if len(lines) > 1 and is_word(lines[0]) and all(re.search("[,;\t]", line) for line in lines):
        text = "".join(f"{row[0] or ''}\n" if row else "\n" for row in cells.rows())
        return TextSource(text.encode(), "utf-8", limits)
    return cells


def _known_names(book: FuzzySystem | None) -> list[str]:
    if not book:
        return []
    return [
        *{*training_file(book).columns, *book.columns, *(target.name for target in book.targets)}
    ]


def _header_of(layout: Layout, top: list, book: FuzzySystem | None) -> tuple[str, ...]:
    """The name at each place. Without a header, a book gives the order of its training file."""
    widths = [len(row) for row in top if row]
    if layout.header or not book or not widths:
        # R leaves the column of row names out of the header.
        one_short = layout.header and set(widths) == {len(layout.header) + 1}
        row_names = [row[0] for row in top if row and not is_empty(row[-1])]
        if one_short and len(set(row_names)) == len(widths):
            return ("", *layout.header)
        return layout.header
    targets = [target.name for target in book.targets]
    whole = training_file(book).columns or [*book.columns, *targets]
    orders = (whole, [name for name in whole if name not in targets], book.columns)
    filled = max(p + 1 for row in top for p, cell in enumerate(row) if not is_empty(cell))
    for width in (max(widths), filled):
        for order in orders:
            if len(order) == width:
                return tuple(order)
    raise FuzzywebError(
        f"The file has no header, and its {max(widths)} columns are not the {len(whole)} of the "
        "training table, with or without the target. Add a row of column names."
    )


def _text_places(names: tuple[str, ...], book: FuzzySystem | None) -> set[int]:
    """A book's text inputs stay text, even where this file has only the likes of 1.10 in them."""
    texts = {folded(v.name) for v in (book.inputs if book else ()) if isinstance(v, CategoryInput)}
    return {place for place, name in enumerate(names) if folded(name) in texts}


def _without_rows_of_spaces(frame: pd.DataFrame) -> pd.DataFrame:
    spaces = frame.select_dtypes(exclude="number")
    spaces = spaces[frame.select_dtypes("number").isna().all(axis=1)]
    for place in spaces.columns:
        spaces = spaces.loc[[is_empty(cell) for cell in spaces[place]]]
    return frame.drop(spaces.index) if len(spaces) else frame


def _tidied(frame: pd.DataFrame, decimal: str) -> tuple[pd.DataFrame, dict, list[str]]:
    columns, written, notes = {}, {}, []
    for name, column in frame.items():
        label = name_text(str(name))
        if column.dtype.kind in "if":
            columns[name] = _whole_if_possible(column)
            continue
        written[name] = column
        if numbers := numbers_if_meant(column, decimal):
            columns[name] = _whole_if_possible(numbers.values)
            if numbers.unit:
                notes.append(f"{label} was read as numbers, without the {quoted(numbers.unit)}.")
            continue
        columns[name], merged = to_words(column)
        if merged:
            pairs = ", ".join(f"{quoted(rare)} as {quoted(usual)}" for rare, usual in merged[:3])
            notes.append(f"In {label}, read {pairs}{', and more' * (len(merged) > 3)}.")
    return pd.DataFrame(columns, copy=False), written, notes


def _whole_if_possible(column: pd.Series) -> pd.Series:
    """So that a column's type does not depend on the format, or on an empty row."""
    values = column.to_numpy()
    if values.dtype.kind == "f" and all(
        (abs(part) < 2**53).all() and (part == part.round()).all() for part in (values[:50], values)
    ):
        return column.astype("int64")
    return column
