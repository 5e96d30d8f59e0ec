"""From a file's bytes to its text."""

import io
import re
from collections.abc import Iterator

import chardet

from fuzzyweb.errors import FuzzywebError

BLOCK_CHARACTERS = 1_000_000  # other threads get a turn between blocks

# Not cp1250: a few bytes cannot tell it from the far commoner cp1252, and m³ would read as mł.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "cp932", "cp949"),
)
_ASCII_LINES = re.compile(rb"(?<=\n)[\t-\r -~]*\n")


def encoding_of(data: bytes) -> str:
    # Lines of plain numbers would drown the few letters that tell one encoding from another.
    found = chardet.detect(_ASCII_LINES.sub(b"", data, 5000), include_encodings=_ENCODINGS)
    if not found["encoding"] or data.startswith(b"\x1f\x8b"):
        raise FuzzywebError("The file is not plain text: it is compressed, or holds binary data.")
    return found["encoding"]


def blocks_of(data: bytes, encoding: str) -> Iterator[str]:
    """Whole lines, each ending in a plain line feed."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding)
        while block := text.read(BLOCK_CHARACTERS) + text.readline():
            # pandas would end a cell at a NUL, and read 3␀5 as 3.
            yield block.replace("\0", "␀").replace("\ufeff", "").removesuffix("\n") + "\n"
    except (UnicodeError, LookupError) as error:
        raise FuzzywebError(f"The text cannot be read as {encoding}: {error}.") from error
