"""The cells of one sheet of a workbook: xlsx or xls."""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice

import pandas as pd
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from fuzzyweb.data.cells import is_empty
from fuzzyweb.data.delimited import Body
from fuzzyweb.data.layout import Layout, top_rows
from fuzzyweb.data.table import NO_LIMITS, Limits, listed
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import find_name, name_text

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CHUNK_CELLS = 100_000  # other threads get a turn between chunks
_CHUNK_BYTES = 2**20
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})([0-9]{1,8})["'][^<>/]*>""")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


class WorkbookSource:
    """`sample` is the top rows of the sheet. `body` then reads all the data rows."""

    separator = None

    def __init__(self, data: bytes, sheet: str | None, limits: Limits) -> None:
        self._limits = limits
        with _faults_named():
            if data.startswith(_ZIP):
                _check_unpacked(data, limits)
            workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
            listing = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            listing.sort(key=lambda entry: entry.visible != SheetVisibleEnum.Visible)
            self.sheets = tuple(entry.name for entry in listing)
            self._cells = _choose(workbook, self.sheets, sheet)
            self.sheet = self._cells.name
            limits.check(cells=self._cells.height * self._cells.width)
            self.sample = top_rows(self.rows())
        self.notes = []
        if sheet is None and len(self.sheets) > 1:
            others = listed(name for name in self.sheets if name != self.sheet)
            self.notes.append(f"Read the sheet {name_text(self.sheet)}. The others: {others}.")

    def rows(self) -> Iterator[list]:
        """From the sheet's first row on, with an error such as #DIV/0! as its text."""
        if self._cells.start:
            for row in self._cells.iter_rows(preserve_errors=True, empty_as_none=True):
                has_error = CellError in map(type, row)
                yield (
                    [c.value if isinstance(c, CellError) else c for c in row] if has_error else row
                )

    def body(self, layout: Layout, decimal: str | None, as_text: Collection[int]) -> Body:
        """Cells keep the type that the workbook gives them, so `as_text` has nothing to do."""
        rows = islice(self.rows(), layout.start, None)
        chunks, first, n_rows = [], layout.start + 1, 0
        with _faults_named():
            while block := list(islice(rows, _CHUNK_CELLS // self._cells.width + 1)):
                chunk = pd.DataFrame(block, range(first, first + len(block)), dtype=object)
                chunks.append(chunk.dropna(how="all").apply(_typed))
                first, n_rows = first + len(block), n_rows + len(chunks[-1])
                self._limits.check(rows=n_rows)
        return Body(pd.concat(chunks) if chunks else pd.DataFrame(), decimal)


def _typed(column: pd.Series) -> pd.Series:
    kind = pd.api.types.infer_dtype(column)
    is_numbers = kind in ("floating", "integer", "mixed-integer-float", "empty")
    return column.astype(float) if is_numbers else column


@contextmanager
def _faults_named() -> Iterator[None]:
    try:
        yield
    except (FuzzywebError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise FuzzywebError("The workbook has a password. Save a copy without one.") from error
    # A panic in the Rust reader arrives as a BaseException of a class that cannot be imported.
    except BaseException as error:
        cause = " ".join(str(error).split())[:100]
        raise FuzzywebError(f"The file is not a workbook that can be read: {cause}.") from error


def _check_unpacked(data: bytes, limits: Limits) -> None:
    """A small zip can unpack to gigabytes, or name one far cell that makes its sheet huge."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > limits.unpacked_bytes:
            raise FuzzywebError(
                f"The workbook unpacks to more than the limit of "
                f"{limits.unpacked_bytes // 2**20:,} MB. Save the sheet as CSV."
            )
        # The sizes of other zipped workbooks, such as ods, cannot be checked before reading.
        if not any(member.filename.lower().endswith("workbook.xml") for member in members):
            raise FuzzywebError(
                "The file is a zip archive, but not an xlsx workbook. "
                "Unpack it, or save the table as CSV or xlsx."
            )
        for member in members:
            rows, columns, rest = 0, 0, b""
            with archive.open(member) as packed:
                while limits != NO_LIMITS and (chunk := packed.read(_CHUNK_BYTES)):
                    chunk, rest = rest + chunk, chunk[-40:]
                    if cells := _FILLED_CELL.findall(chunk):
                        letters, digits = map(set, zip(*cells, strict=True))
                        rows = max(rows, *map(int, digits))
                        columns = max(columns, *map(_column, letters))
                        limits.check(cells=rows * columns)


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _choose(
    workbook: CalamineWorkbook, names: tuple[str, ...], wanted: str | None
) -> CalamineSheet:
    """The sheet asked for, or else the first that holds a table and not only notes."""
    if not names:
        raise FuzzywebError("The workbook has no sheet of cells.")
    if wanted is not None:
        place = find_name(wanted, names)
        if place is None:
            raise FuzzywebError(f"There is no sheet {name_text(wanted)}, only {listed(names)}.")
        names = (names[place],)
    best, best_merit = None, (False, -1)
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.to_python(nrows=20) if sheet.start else []
        full = [row for row in rows if sum(not is_empty(cell) for cell in row) > 1]
        if len(full) >= 15:
            return sheet
        numbers = sum(isinstance(cell, float) for row in full for cell in row)
        if (merit := (numbers > 2, len(full) or len(rows) > 0)) > best_merit:
            best, best_merit = sheet, merit
    assert best
    return best
