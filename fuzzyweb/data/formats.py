"""From a file to its cells. The file's content decides its format, not its name."""

import gzip
import io
import re
import zlib
from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TypeAlias

from fuzzyweb.data.delimited import text_grid
from fuzzyweb.data.grid import Grid
from fuzzyweb.data.table import Limits, ReadOptions
from fuzzyweb.data.workbook import OLD_EXCEL, ZIP, workbook_grid
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.cells import is_word

Source: TypeAlias = str | PathLike[str] | bytes | BinaryIO


def read_bytes(source: Source, limits: Limits) -> bytes:
    """Gzipped text is unpacked, and is then held to the limit on a file's size."""
    try:
        if isinstance(source, str | PathLike):
            limits.check(file_bytes=Path(source).stat().st_size)
            source = Path(source).read_bytes()
        data = source if isinstance(source, bytes) else source.read()
    except OSError as error:
        raise FuzzywebError(f"Cannot read {source!s}: {error.strerror}.") from error
    limits.check(file_bytes=len(data))
    if data[:2] != b"\x1f\x8b":
        return data.encode() if isinstance(data, str) else data
    unpacked, packed = io.BytesIO(), gzip.GzipFile(fileobj=io.BytesIO(data))
    try:
        while unpacked.write(packed.read(2**20)):
            Limits(unpacked_bytes=limits.file_bytes).check(unpacked_bytes=unpacked.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise FuzzywebError("The gzipped file is damaged or cut short.") from error
    return unpacked.getvalue()


def read_grid(data: bytes, options: ReadOptions, limits: Limits, known: Collection[str]) -> Grid:
    if data.startswith((ZIP, OLD_EXCEL)):
        grid = workbook_grid(data, options.sheet, limits, known)
    elif options.sheet is not None:
        raise FuzzywebError("The file is not a workbook, so it has no sheets.")
    else:
        grid = text_grid(data, options.encoding, limits)
    # A spreadsheet that expects another separator puts each whole line of a CSV in one cell.
    lines = grid.cells[0].head(200).fillna("").tolist() if grid.cells.shape[1] == 1 else []
    if len(lines) > 1 and is_word(lines[0]) and all(re.search("[,;\t]", line) for line in lines):
        text = "\n".join(grid.cells[0].reindex(grid.lengths.index).fillna("").tolist())
        inner = text_grid(text.encode(), "utf-8", limits)
        return replace(grid, cells=inner.cells, lengths=inner.lengths, separator=inner.separator)
    return grid
