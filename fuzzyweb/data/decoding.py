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

_GUESSED = {*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32"}
_ASCII_LINES = re.compile(rb"[\r\n][\t-\r -~]*[\r\n]")
_BETWEEN_WORDS = re.compile(
    rb"""(?: (?<![\x80-\xff]) (?:
        [\t-\r -?]++                                     # digits and punctuation
        | (?: [\x80\x89\x96\xa0\xb0-\xb2\xb5]            # signs, such as the euro and the degree
            | [\xa3\xa5] (?![A-Za-z]{2})                 # pounds and yen
            | (?<![a-ln-z]) [\xb3\xbc-\xbe] (?![a-z])    # cubic metres and fractions
        )++ (?![\x80-\xff]) [\t-\r -?]*+
    ))++""",
    re.VERBOSE,
)
_JUDGED_LINES, _JUDGED_WORDS = 5000, 50_000
_BLOCK_CHARACTERS = 1_000_000  # other threads get a turn between blocks


def encoding_of(data: bytes) -> str:
    is_whole = data.isascii() or b"\0" in data[:1000]  # UTF-16 cannot be cut between any two bytes
    found = chardet.detect(
        data if is_whole else _words(data),
        include_encodings=_GUESSED,
        prefer_superset=not is_whole,  # words of plain ASCII, beside signs, are Western
        compat_names=False,
    )
    if not found["encoding"]:
        raise FuzzywebError("The file is not plain text: it is compressed, or holds binary data.")
    return found["encoding"].replace("ascii", "utf-8")


def _words(data: bytes) -> bytes:
    """Each word once. The detector knows prose, and takes a column of £ for a Ł or a Cyrillic Ј."""
    lines = _ASCII_LINES.sub(b"\n", data, _JUDGED_LINES)
    return b" ".join(dict.fromkeys(_BETWEEN_WORDS.split(lines, _JUDGED_WORDS)[:_JUDGED_WORDS]))


def blocks_of(data: bytes, encoding: str) -> Iterator[str]:
    """Whole lines, each ending in a plain line feed."""
    name = encoding if encoding.startswith("utf") else ENCODINGS.get(encoding, encoding)
    refusal = f"The text cannot be read as {name}"
    try:
        text = io.TextIOWrapper(file := io.BytesIO(data), encoding)
        while block := text.read(_BLOCK_CHARACTERS) + text.readline():
            yield block.replace("\ufeff", "").removesuffix("\n") + "\n"
    except LookupError as error:
        raise FuzzywebError(f"{refusal}: no encoding has that name. Try utf-8.") from error
    except UnicodeDecodeError as error:
        before = data[: file.tell() - len(error.object) + error.start].decode(encoding, "ignore")
        line = 1 + max(map(before.count, "\r\n"))
        raise FuzzywebError(
            f"{refusal}: line {line} has a character from another encoding, or is cut short. "
            "Choose the encoding, or save the file as UTF-8."
        ) from error
    except UnicodeError as error:
        raise FuzzywebError(f"{refusal}. Choose another encoding.") from error


def text_of(data: bytes) -> str:
    return "".join(blocks_of(data, encoding_of(data)))
