"""The saved format: one versioned JSON file, described in docs/model-file.md.

The records below are the format. They are kept apart from the classes that compute, so that
those can change while saved files go on opening.
"""

import json
import os
import secrets
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rule import Condition, Consequent, Pin, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian, Sides
from fuzzyweb.rules.variables import (
    CategoryInput,
    ClassTarget,
    Input,
    Label,
    NumberInput,
    NumberTarget,
    Target,
)

FORMAT = "fuzzyweb-rulebook"
VERSION = 1
MAX_BYTES = 10_000_000
MAX_NESTING = 32


class _Record(msgspec.Struct, forbid_unknown_fields=True, tag_field="kind"):
    pass


class _Term(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    centre: float
    width: float
    shape: Sides
    pinned: bool


class _NumberInput(_Record, tag="number"):
    name: str
    low: float
    high: float
    fill: float
    terms: list[_Term]
    missing_codes: tuple[float, ...]


class _CategoryInput(_Record, tag="category"):
    name: str
    categories: tuple[str, ...]


class _NumberTarget(_Record, tag="number"):
    name: str
    low: float
    high: float


class _ClassTarget(_Record, tag="class"):
    name: str
    classes: tuple[Label, ...]


class _Condition(msgspec.Struct, forbid_unknown_fields=True):
    input: str
    term: str
    negated: bool


class _Rule(msgspec.Struct, forbid_unknown_fields=True):
    conditions: list[_Condition]
    consequent: list[float]
    weight: float
    pin: Pin


class _Header(msgspec.Struct):
    format: str = ""
    version: int = 0


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: int
    columns: tuple[str, ...]
    inputs: list[_NumberInput | _CategoryInput]
    targets: list[_NumberTarget | _ClassTarget]
    rules: list[_Rule]
    otherwise: _Rule
    about: dict[str, Any] = {}


def dumps(book: FuzzySystem) -> str:
    def variable(item: Input | Target) -> dict[str, Any]:
        kind = {CategoryInput: "category", ClassTarget: "class"}.get(type(item), "number")
        return {"kind": kind, **{k: v for k, v in asdict(item).items() if k != "ordered"}}

    def rule(item: Rule) -> dict[str, Any]:
        said = [{"input": c.input, "term": c.term, "negated": c.negated} for c in item.conditions]
        return {
            "conditions": said,
            "consequent": item.values,
            "weight": item.weight,
            "pin": item.pin,
        }

    document = {
        "format": FORMAT,
        "version": VERSION,
        "columns": book.columns,
        "inputs": [variable(item) for item in book.inputs],
        "targets": [variable(item) for item in book.targets],
        "rules": [rule(item) for item in book.rules],
        "otherwise": rule(book.otherwise),
        "about": dict(book.about),
    }
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def loads(content: str | bytes) -> FuzzySystem:
    if len(content) > MAX_BYTES:
        raise FuzzywebError(f"A model file is limited to {MAX_BYTES // 10**6} MB.")
    too_deep = FuzzywebError(f"A model file is limited to {MAX_NESTING} levels of nesting.")
    try:
        document = json.loads(content, parse_constant=_refuse_constant)
        header = msgspec.convert(document, _Header)
    except RecursionError:
        raise too_deep from None
    except (ValueError, msgspec.ValidationError) as error:
        raise FuzzywebError(f"This is not a fuzzyweb model file: {error}.") from None
    if header.format != FORMAT:
        raise FuzzywebError(f'This is not a fuzzyweb model file: "format" is not "{FORMAT}".')
    if header.version != VERSION:
        raise FuzzywebError(
            f"This model file has format version {header.version}, and this fuzzyweb reads "
            f"version {VERSION}. Upgrade fuzzyweb to open a newer file."
        )
    if _deeper_than(MAX_NESTING, document):
        raise too_deep
    try:
        book = _book(msgspec.convert(document, _File))
        dumps(book).encode()  # what opens must also save: no 1e999, no half characters
    except (ValueError, msgspec.ValidationError) as error:
        raise FuzzywebError(f"This model file is damaged: {error}") from None
    return book


def save(book: FuzzySystem, path: str | PathLike[str]) -> None:
    write_atomically(path, dumps(book))


def load(path: str | PathLike[str]) -> FuzzySystem:
    with open(path, "rb") as file:
        return loads(file.read(MAX_BYTES + 1))


def write_atomically(path: str | PathLike[str], text: str) -> None:
    """A reader finds the old file or the whole new one, whenever the writer stops."""
    final = Path(path).resolve()
    if Path(path).exists() and not Path(path).is_file():  # a device or pipe is not ours to replace
        Path(path).write_bytes(text.encode())
        return
    draft = final.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "xb") as file:
            if final.exists():
                draft.chmod(final.stat().st_mode)
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"it holds {name}")


def _deeper_than(levels: int, value: object) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(levels - 1, item) for item in items)


def _book(file: _File) -> FuzzySystem:
    fields = msgspec.structs.asdict

    def variable(record: _NumberInput | _CategoryInput) -> Input:
        if isinstance(record, _CategoryInput):
            return CategoryInput(**fields(record))
        terms = tuple(Gaussian(**fields(term)) for term in record.terms)
        return NumberInput(**{**fields(record), "terms": terms})

    targets = tuple(
        (ClassTarget if isinstance(record, _ClassTarget) else NumberTarget)(**fields(record))
        for record in file.targets
    )

    def rule(record: _Rule) -> Rule:
        conditions = tuple(
            Condition(c.input, (c.term,), "is", c.negated) for c in record.conditions
        )
        return Rule(
            conditions,
            Consequent(tuple(targets), tuple(record.consequent), "cases"),
            record.weight,
            record.pin,
        )

    inputs, rules = tuple(map(variable, file.inputs)), tuple(map(rule, file.rules))
    return FuzzySystem(inputs, targets, rules, rule(file.otherwise), file.columns, file.about)
