"""From a file's bytes to its text."""

import io
import re
from collections.abc import Iterator

import chardet

from fuzzyweb.errors import FuzzywebError

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "gb18030": "Simplified Chinese (GB18030)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
}
"""For a menu. Any other codec of Python's can be named too."""

# Not cp1250: a few bytes cannot tell it from the far commoner cp1252, and m³ would read as mł.
_GUESSED = {*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32"} - {"cp1250"}
_ASCII_LINES = re.compile(rb"\n[\t-\r -~]*\n")
_BLOCK_CHARACTERS = 1_000_000  # other threads get a turn between blocks


def encoding_of(data: bytes) -> str:
    # Lines of plain numbers would drown the few letters that tell one encoding from another.
    letters = data if data.isascii() else _ASCII_LINES.sub(b"\n", data, 5000)
    found = chardet.detect(letters, include_encodings=_GUESSED, compat_names=False)
    if not found["encoding"]:
        raise FuzzywebError("The file is not plain text: it is compressed, or holds binary data.")
    return found["encoding"].replace("ascii", "utf-8")


def blocks_of(data: bytes, encoding: str) -> Iterator[str]:
    """Whole lines, each ending in a plain line feed."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding)
        while block := text.read(_BLOCK_CHARACTERS) + text.readline():
            yield block.replace("\ufeff", "").removesuffix("\n") + "\n"
    except (UnicodeError, LookupError) as error:
        raise FuzzywebError(f"The text cannot be read as {encoding}: {error}.") from error


def text_of(data: bytes) -> str:
    return "".join(blocks_of(data, encoding_of(data)))
