"""Version 1 of the model file, which held only cases, and its upgrade to today's records."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from fuzzyweb.rules.file_format import records
from fuzzyweb.rules.file_format.records import Record


class _Term(Record):
    name: str
    centre: float
    width: float
    shape: Literal["bell", "flat_below", "flat_above"]
    pinned: bool


class _NumberInput(Record, tag_field="kind", tag="number"):
    name: str
    low: float
    high: float
    fill: float
    terms: tuple[_Term, ...]
    missing_codes: tuple[float, ...]


class _CategoryInput(Record, tag_field="kind", tag="category"):
    name: str
    categories: tuple[str, ...]


class _Condition(Record):
    input: str
    term: str
    negated: bool


class _Rule(Record):
    conditions: tuple[_Condition, ...]
    consequent: tuple[float, ...]
    weight: float
    pin: Literal["none", "conditions", "whole"]


class _File(Record):
    format: str
    version: int
    columns: tuple[str, ...]
    inputs: tuple[_NumberInput | _CategoryInput, ...]
    targets: Annotated[
        tuple[records.NumberTargetRecord | records.ClassTargetRecord, ...], Meta(min_length=1)
    ]
    rules: tuple[_Rule, ...]
    otherwise: _Rule
    about: dict[str, Any] = msgspec.field(default_factory=dict)


class _TrainingFile(msgspec.Struct):
    """What version 1 kept in `about` of how its table was read."""

    columns: tuple[str, ...] = ()
    target_codes: dict[str, tuple[float, ...]] = msgspec.field(default_factory=dict)


def upgraded(document: object) -> records.FileRecord:
    file = msgspec.convert(document, _File)
    return records.FileRecord(
        format=file.format,
        version=records.VERSION,
        form="cases",
        link="identity",
        columns=file.columns,
        inputs=tuple(map(_input, file.inputs)),
        targets=file.targets,
        rules=tuple(_rule(rule, number) for number, rule in enumerate(file.rules, 1)),
        otherwise=_rule(file.otherwise, 0),
        off=(),
        monotone={},
        threshold=None,
        schema=_schema(file),
        about=file.about,
    )


def _input(
    old: _NumberInput | _CategoryInput,
) -> records.NumberInputRecord | records.CategoryInputRecord:
    if isinstance(old, _CategoryInput):
        return records.CategoryInputRecord(old.name, old.categories, ordered=False)
    terms = tuple(records.GaussianRecord(*msgspec.structs.astuple(term)) for term in old.terms)
    return records.NumberInputRecord(
        old.name, old.low, old.high, old.fill, terms, old.missing_codes
    )


def _rule(old: _Rule, number: int) -> records.RuleRecord:
    conditions = tuple(
        records.ConditionRecord(c.input, (c.term,), "is", c.negated) for c in old.conditions
    )
    return records.RuleRecord(number, conditions, old.consequent, None, old.weight, old.pin)


def _schema(file: _File) -> records.SchemaRecord:
    table = records.read_as(file.about.get("file"), _TrainingFile) or _TrainingFile()
    is_class = isinstance(file.targets[0], records.ClassTargetRecord)
    formats = {
        name: records.ColumnFormatRecord(
            "category" if is_class else "number", "", None, "number", codes
        )
        for name, codes in table.target_codes.items()
        if codes
    }
    return records.SchemaRecord(table.columns, formats)
