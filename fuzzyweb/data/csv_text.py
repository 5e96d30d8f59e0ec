"""Columns as lines of CSV that are safe in a spreadsheet, with quotes only where needed.

Arrow's own writer would quote every text, numbers that are kept as they were written among them.
"""

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fuzzyweb.data.grid import TEXT
from fuzzyweb.rules.rows.cells import read_number

_NOTHING, _COMMA, _QUOTE, _LINE_END = (pa.scalar(text, TEXT) for text in ("", ",", '"', "\n"))
_TRUTHS = pa.array(["False", "True"], TEXT)

_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
# Where the list separator is a semicolon or a tab, a cell is cut there, whatever its quotes.
_LATER_FORMULA = re.compile(r'(?<=[;\t\n])(?=[ "]*(?:[=@]|[-+][^;\t\n]{0,99}[(|]))')
_MAYBE_FORMULA = r'^\t|\r|(^|[;\t\n])[\pZ\pC"]*[-=+@＝＋－＠]'
_SIGNED_NUMBER = r"^[-+][0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?%?$"


def csv_lines(columns: Iterable[Any], of_numbers: Collection[int] = ()) -> str:
    """A column holds numbers, truths or text. A number is written so as to read back exactly.

    `of_numbers` are the places of text that is known to be numbers and blanks, and so no formula.
    """
    *cells, last = (_cells(column, place in of_numbers) for place, column in enumerate(columns))
    last = pc.binary_join_element_wise(last, _LINE_END, _NOTHING, null_handling="replace")
    lines = pc.binary_join_element_wise(*cells, last, _COMMA, null_handling="replace")
    return str(_layout(lines)[0], "utf-8")


def with_points(written: Any, values: Any, has_words: bool) -> pa.Array:
    """A column of numbers that were written with decimal commas. Its words stay as they are."""
    cells = _array(written).cast(TEXT)
    if has_words or _may_hold(cells, ". '(\xa0\u202f"):
        return pc.coalesce(_array(values).cast(TEXT), cells)
    data, ends = _layout(cells)
    buffers = (pa.py_buffer(ends), pa.py_buffer(data.to_pybytes().replace(b",", b".")))
    return pa.LargeStringArray.from_buffers(len(cells), *buffers, cells.is_valid().buffers()[1])


def with_per_cent_signs(values: Any) -> pa.Array:
    return pc.binary_join_element_wise(_array(values).cast(TEXT), pa.scalar("%", TEXT), _NOTHING)


def _array(column: Any) -> pa.Array:
    cells = pa.array(column, from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _cells(column: Any, are_numbers: bool) -> pa.Array:
    cells = _array(column)
    if pa.types.is_boolean(cells.type):
        return _TRUTHS.take(cells.cast(pa.int8()))
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        return cells.cast(TEXT)
    cells = cells.cast(TEXT)
    if are_numbers:
        return _quoted(cells) if _may_hold(cells, ",\n") else cells
    # Dates and ids have hyphens, which are harmless unless they open a cell.
    if not (
        _may_hold(cells, {*',";\n', *_FORMULA_OPENINGS} - {"-"})
        or pc.any(pc.starts_with(pc.utf8_ltrim_whitespace(cells), "-")).as_py()
    ):
        return cells
    distinct = cells.dictionary_encode()
    return _quoted(_without_formulas(distinct.dictionary)).take(distinct.indices)


def _without_formulas(cells: pa.Array) -> pa.Array:
    suspects = pc.match_substring_regex(cells, _MAYBE_FORMULA)
    suspects = pc.and_not(suspects, pc.match_substring_regex(cells, _SIGNED_NUMBER))
    safe = pa.array(map(_inert, cells.filter(suspects).to_pylist()), TEXT)
    return pc.replace_with_mask(cells, suspects, safe)


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _LATER_FORMULA.sub("'", text)
    opens_formula = text.lstrip().startswith(_FORMULA_OPENINGS) or text.startswith("\t")
    if opens_formula and len(text) > 1 and not ((number := read_number(text)) and not number.unit):
        return f"'{text}"
    return text


def _quoted(cells: pa.Array) -> pa.Array:
    doubled = pc.replace_substring(cells, '"', '""')
    quoted = pc.binary_join_element_wise(_QUOTE, doubled, _QUOTE, _NOTHING)
    return pc.if_else(pc.match_substring_regex(cells, '[,"\n]'), quoted, cells)


def _may_hold(cells: pa.Array, marks: Iterable[str]) -> bool:
    """One look at all the cells' bytes spares most columns a look at each cell."""
    data = _layout(cells)[0].to_pybytes()
    return any(mark.encode()[:1] in data for mark in marks)


def _layout(cells: pa.Array) -> tuple[pa.Buffer, np.ndarray]:
    """The cells' bytes end to end, and where each starts in them, and then where the last ends."""
    _, offsets, data = cells.buffers()
    ends = np.frombuffer(offsets, np.int64)[cells.offset :][: len(cells) + 1]
    return data[int(ends[0]) : int(ends[-1])], ends - ends[0]
