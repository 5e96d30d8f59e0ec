"""Save and open the model file: JSON, with the fields that `records` declares."""

import json
import re
from collections.abc import Callable
from os import PathLike
from typing import Any

import msgspec
import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import require_distinct
from fuzzyweb.rules.file_format import records, version_1, version_2
from fuzzyweb.rules.file_format.records import FORMAT, VERSION
from fuzzyweb.rules.file_format.writing import write_atomically
from fuzzyweb.rules.system import FuzzySystem

MAX_BYTES = 10_000_000
MAX_NESTING = 32

_READERS: dict[int, Callable[[object], records.FileRecord]] = {
    1: version_1.upgraded,
    2: version_2.upgraded,
    3: lambda document: msgspec.convert(document, records.FileRecord),
}


class _Header(msgspec.Struct):
    format: str = ""
    version: int = 0


def dumps(book: FuzzySystem) -> str:
    """A line for each field, input and rule, so that two files can be compared line by line."""
    document = msgspec.to_builtins(records.record_of(book), enc_hook=_plain)
    fields = []
    for name, value in document.items():
        if name in ("inputs", "targets", "rules", "off") and value:
            items = ",\n".join(f"    {_json(item)}" for item in value)
            fields.append(f'  "{name}": [\n{items}\n  ]')
        else:
            fields.append(f'  "{name}": {_json(value)}')
    text = "{\n" + ",\n".join(fields) + "\n}\n"
    require_small(text.encode())  # what is saved must also open
    return text


def loads(content: str | bytes) -> FuzzySystem:
    require_small(content)
    too_deep = FuzzywebError(f"A model file is limited to {MAX_NESTING} levels of nesting.")
    try:
        document = json.loads(content, parse_constant=_refuse_constant, object_pairs_hook=_object)
        header = msgspec.convert(document, _Header)
    except RecursionError:
        raise too_deep from None
    except (ValueError, msgspec.ValidationError) as error:
        is_ours = f'"{FORMAT}"' in str(content[:200])
        opening = "This model file is damaged" if is_ours else "This is not a fuzzyweb model file"
        raise FuzzywebError(f"{opening}: {_cause(error)}") from None
    if header.format != FORMAT:
        raise FuzzywebError(f'This is not a fuzzyweb model file: "format" is not "{FORMAT}".')
    if header.version not in _READERS:
        raise FuzzywebError(
            f"This model file has format version {header.version}, and this fuzzyweb reads "
            f"versions 1 to {VERSION}. Upgrade fuzzyweb to open a newer file."
        )
    if _deeper_than(MAX_NESTING, document):
        raise too_deep
    try:
        book = records.book_of(_READERS[header.version](document))
        dumps(book)  # what opens must also save: no 1e999, no half characters
    except (ValueError, msgspec.ValidationError) as error:
        raise FuzzywebError(f"This model file is damaged: {_cause(error)}") from None
    return book


def save(book: FuzzySystem, path: str | PathLike[str]) -> None:
    write_atomically(path, dumps(book))


def _cause(error: Exception) -> str:
    """What the JSON readers found, and where, in words for a person who may have edited it."""
    if isinstance(error, FuzzywebError):
        return str(error)
    if isinstance(error, json.JSONDecodeError):
        if not error.doc.strip():
            return "it is empty."
        if error.doc.lstrip().startswith("{") and not error.doc.rstrip().endswith("\n}"):
            return f"it is cut short, or stops being JSON, at line {error.lineno}."
        return f"it is not JSON at line {error.lineno}, column {error.colno}."
    if isinstance(error, UnicodeError):
        return "it is not text in UTF-8."
    if not isinstance(error, msgspec.ValidationError):
        return "it holds a number that is too large."
    said, _, path = str(error).partition(" - at `$")
    place = path.strip(".`") or "the file"
    if field := re.search(r"(unknown|required) field `(.*)`", said):
        has = "has an unknown field" if field[1] == "unknown" else "lacks the field"
        return f'{place} {has} "{field[2][:40]}".'
    return f"{place} holds the wrong kind of value."


def _refuse_constant(name: str) -> None:
    raise FuzzywebError(f"it holds {name}.")


def _deeper_than(levels: int, value: object) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(levels - 1, item) for item in items)


def require_small(content: str | bytes) -> None:
    if len(content) > MAX_BYTES:
        raise FuzzywebError(f"A model file is limited to {MAX_BYTES // 10**6} MB.")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep the last of two fields of one name, and lose the other without a word."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        require_distinct("the field", (name for name, _ in pairs))
    return fields


def _plain(value: Any) -> Any:
    """A NumPy number or string as Python's own."""
    if not isinstance(value, np.generic):
        raise FuzzywebError(f"A model file holds JSON data only, not {type(value).__name__}.")
    return value.item()


def _json(value: object) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
        text.encode()
    except UnicodeError:
        raise FuzzywebError("A model file cannot hold text with half a character in it.") from None
    except ValueError:
        raise FuzzywebError("A model file cannot hold a number that is not finite.") from None
    except TypeError:
        raise FuzzywebError("In a model file, the keys of a dict must be text.") from None
    return text
