"""A rule book as a file that other tools run."""

from collections.abc import Callable
from dataclasses import dataclass

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports.c import c_text
from fuzzyweb.exports.fis import fis_text
from fuzzyweb.exports.fll import fll_text
from fuzzyweb.exports.python import python_text
from fuzzyweb.exports.sql import sql_text
from fuzzyweb.exports.workbook import workbook_bytes
from fuzzyweb.rules.system import FuzzySystem


@dataclass(frozen=True)
class Format:
    """`write` gives bytes if the format is `binary`, and else text, to be saved as UTF-8."""

    label: str
    suffix: str
    write: Callable[[FuzzySystem], str | bytes]
    binary: bool = False


FORMATS = {
    "fll": Format("FuzzyLite", ".fll", fll_text),
    "fis": Format("MATLAB", ".fis", fis_text),
    "c": Format("C99", ".c", c_text),
    "python": Format("Python", ".py", python_text),
    "sql": Format("SQL", ".sql", sql_text),
    "xlsx": Format("Excel workbook", ".xlsx", workbook_bytes, binary=True),
}


def export(book: FuzzySystem, format: str) -> str | bytes:
    if format not in FORMATS:
        known = ", ".join(FORMATS)
        raise FuzzywebError(f"There is no format {str(format)[:40]!r}. Choose from {known}.")
    if not book.inputs:
        raise FuzzywebError("A rule book needs at least one input to be exported.")
    return FORMATS[format].write(book)
