"""The model file's records, described in docs/model-file.md, and their conversion to a book.

They are declared apart from the classes that compute, so that those can change while users'
files stay as they are.
"""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.consequents import Consequent, Linear, Said, Words
from fuzzyweb.rules.defuzzifiers import DEFUZZIFIERS, Defuzzifier, Sampled
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.operators import Operators
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.rows.schema import ColumnFormat, Schema
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.series import Made, Series
from fuzzyweb.rules.shapes import SHAPES, Shape
from fuzzyweb.rules.structure import Threshold
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian, Triangle
from fuzzyweb.rules.variables import CategoryInput, ClassTarget, Input, NumberInput, NumberTarget

FORMAT = "fuzzyweb-rulebook"
VERSION = 3

_Part = TypeVar("_Part")


class Record(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What only some books need has a default, and is left out of the others' files."""


class GaussianRecord(Record, tag_field="kind", tag="gaussian"):
    name: str
    centre: float
    width: float
    shape: Literal["bell", "flat_below", "flat_above"]
    pinned: bool


class TriangleRecord(Record, tag_field="kind", tag="triangle"):
    name: str
    centre: float
    pinned: bool


class ShapeRecord(Record, tag_field="kind", tag="shape"):
    name: str
    shape: str
    numbers: tuple[float, ...]
    pinned: bool


class LinearRecord(Record, tag_field="kind", tag="linear"):
    constant: float
    slopes: tuple[tuple[str, float], ...]
    name: str
    pinned: bool


class NumberInputRecord(Record, tag_field="kind", tag="number"):
    name: str
    low: float
    high: float
    fill: float
    terms: tuple[GaussianRecord | TriangleRecord | ShapeRecord, ...]
    missing_codes: tuple[float, ...]
    clamps: bool = True


class CategoryInputRecord(Record, tag_field="kind", tag="category"):
    name: str
    categories: tuple[str, ...]
    ordered: bool


class NumberTargetRecord(Record, tag_field="kind", tag="number"):
    name: str
    low: float
    high: float


class DefuzzifierRecord(Record):
    """Only those that read a union have `points`."""

    method: str
    points: int | None = None
    midpoints: bool = False


class OutputRecord(Record, tag_field="kind", tag="output"):
    name: str
    low: float
    high: float
    terms: tuple[ShapeRecord | LinearRecord, ...]
    defuzzifier: DefuzzifierRecord
    aggregation: str
    clamps: bool
    keeps_previous: bool


class OperatorsRecord(Record):
    conjunction: str
    disjunction: str
    implication: str


class SaidRecord(Record):
    output: str
    term: str | LinearRecord
    negated: bool


class ClassTargetRecord(Record, tag_field="kind", tag="class"):
    name: str
    classes: tuple[str | int | float | bool, ...]


class ConditionRecord(Record):
    input: str
    terms: tuple[str, ...]
    relation: Literal["is", "at_least", "at_most", "one_of"]
    negated: bool


class RuleRecord(Record):
    """With a `subject`, the place of a class, `consequent` holds that class's factor alone.

    A classical rule has no numbers there. What it concludes is under `said`.
    """

    number: Annotated[int, Meta(ge=0, le=10**9)]
    conditions: tuple[ConditionRecord, ...]
    consequent: tuple[float, ...]
    subject: int | None
    weight: float
    pin: Literal["none", "conditions", "whole"]
    said: tuple[SaidRecord, ...] = ()
    connective: Literal["and", "or"] = "and"


class ThresholdRecord(Record):
    subject: int
    probability: float


class ColumnFormatRecord(Record):
    kind: Literal["number", "category"]
    unit: str
    decimal: Literal[".", ","] | None
    labels: Literal["text", "number", "boolean"]
    missing_codes: tuple[float, ...]


class MadeRecord(Record):
    name: str
    kind: Literal["month", "weekday", "hour", "value", "change"]
    source: str
    ago: int


class SeriesRecord(Record):
    time: tuple[str, ...]
    made: tuple[MadeRecord, ...]
    unit: Literal[
        "year",
        "quarter",
        "month",
        "week",
        "day",
        "workday",
        "hour",
        "minute",
        "second",
        "step",
        "row",
    ]
    size: float
    day_first: bool
    group: str | None


class SchemaRecord(Record):
    columns: tuple[str, ...]
    formats: dict[str, ColumnFormatRecord]
    series: SeriesRecord | None = None


class FileRecord(Record):
    format: str
    version: int
    form: Literal["effects", "cases", "linear", "sugeno", "mamdani"]
    link: Literal["identity", "log", "softmax"]
    columns: tuple[str, ...]
    inputs: tuple[NumberInputRecord | CategoryInputRecord, ...]
    targets: Annotated[
        tuple[NumberTargetRecord | ClassTargetRecord | OutputRecord, ...], Meta(min_length=1)
    ]
    rules: tuple[RuleRecord, ...]
    otherwise: RuleRecord
    off: tuple[RuleRecord, ...]
    monotone: dict[str, Literal[-1, 1]]
    threshold: ThresholdRecord | None
    schema: SchemaRecord
    operators: OperatorsRecord | None = None
    about: dict[str, Any] = msgspec.field(default_factory=lambda: {})  # written even if empty


_RECORDS: dict[type, type[Record]] = {
    Gaussian: GaussianRecord,
    Triangle: TriangleRecord,
    NumberInput: NumberInputRecord,
    CategoryInput: CategoryInputRecord,
    NumberTarget: NumberTargetRecord,
    ClassTarget: ClassTargetRecord,
    Output: OutputRecord,
    Linear: LinearRecord,
    Said: SaidRecord,
    Operators: OperatorsRecord,
    Made: MadeRecord,
    Series: SeriesRecord,
    Condition: ConditionRecord,
    Threshold: ThresholdRecord,
    ColumnFormat: ColumnFormatRecord,
}
_CLASSES = {record: domain for domain, record in _RECORDS.items()}


def _packed(value: Any) -> Any:
    """Only the fields that a record declares are saved, whatever its class has gained since."""
    if record := _RECORDS.get(type(value)):
        return record(*(_packed(getattr(value, name)) for name in record.__struct_fields__))
    if isinstance(value, Shape):
        return ShapeRecord(value.name, value.word, value.numbers, value.pinned)
    if isinstance(value, Defuzzifier):
        return DefuzzifierRecord(value.name, **vars(value))
    return tuple(map(_packed, value)) if isinstance(value, tuple) else value


def _unpacked(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_unpacked, value))
    if isinstance(value, ShapeRecord):
        if value.shape not in SHAPES:
            raise FuzzywebError(f"There is no shape {value.shape[:40]!r}.")
        return SHAPES[value.shape](value.name, value.numbers, value.pinned)
    if isinstance(value, DefuzzifierRecord):
        if not (kind := DEFUZZIFIERS.get(value.method)):
            raise FuzzywebError(f"There is no defuzzifier {value.method[:40]!r}.")
        return kind(value.points or 0, value.midpoints) if issubclass(kind, Sampled) else kind()
    if domain := _CLASSES.get(type(value)):
        return domain(**{name: _unpacked(getattr(value, name)) for name in value.__struct_fields__})
    return value


def record_of(book: FuzzySystem) -> FileRecord:
    def rule_record(rule: Rule) -> RuleRecord:
        numbers, subject = rule.consequent.numbers, rule.consequent.subject
        stated = numbers if subject is None else (numbers[subject],)
        number = rule.number if rule.conditions else 0
        conditions, said = _packed(rule.conditions), _packed(rule.said)
        return RuleRecord(
            number, conditions, stated, subject, rule.weight, rule.pin, said, rule.connective
        )

    formats = {name: _packed(format) for name, format in book.schema.formats.items()}
    return FileRecord(
        format=FORMAT,
        version=VERSION,
        form=book.form,
        link=book.link,
        columns=book.columns,
        inputs=_packed(book.inputs),
        targets=_packed(book.targets),
        rules=tuple(map(rule_record, book.rules)),
        otherwise=rule_record(book.otherwise),
        off=tuple(map(rule_record, book.off)),
        monotone={name: 1 if sign > 0 else -1 for name, sign in book.monotone.items()},
        threshold=_packed(book.threshold),
        schema=SchemaRecord(book.schema.columns, formats, _packed(book.schema.series)),
        about={**book.about, "retired": sorted(book.retired)} if book.retired else dict(book.about),
        operators=_packed(book.operators) if book.is_classical else None,
    )


def book_of(file: FileRecord) -> FuzzySystem:
    inputs: tuple[Input, ...] = _unpacked(file.inputs)
    targets = _unpacked(file.targets)
    n_classes = len(targets[0].classes) if isinstance(targets[0], ClassTarget) else 0

    def rule(record: RuleRecord) -> Rule:
        if bool(record.number) != bool(record.conditions):
            raise FuzzywebError("The base rule, with no conditions, is the only one numbered 0.")
        numbers, subject = record.consequent, record.subject
        if subject is not None:
            if len(numbers) != 1 or not n_classes:
                raise FuzzywebError("A rule with a subject needs classes, and one factor.")
            numbers = tuple(numbers[0] if place == subject else 1 for place in range(n_classes))
        consequent: Consequent | Words
        if record.said and not numbers and file.link == Words.link:
            consequent = Words(_unpacked(record.said), file.form)
        elif record.said:
            raise FuzzywebError("A rule with words under `said` has no numbers, and no link.")
        else:
            consequent = Consequent(targets, numbers, file.form, file.link, subject)
        conditions, connective = _unpacked(record.conditions), record.connective
        return Rule(conditions, consequent, record.weight, record.pin, record.number, connective)

    if inputs and not file.columns:
        raise FuzzywebError("Every input must be among the columns.")
    formats = {name: _unpacked(format) for name, format in file.schema.formats.items()}
    return FuzzySystem(
        inputs=inputs,
        targets=targets,
        rules=tuple(map(rule, file.rules)),
        otherwise=rule(file.otherwise),
        columns=file.columns,
        about={key: value for key, value in file.about.items() if key != "retired"},
        retired=read_as(file.about.get("retired"), frozenset[int]) or frozenset(),
        off=tuple(map(rule, file.off)),
        monotone=file.monotone,
        threshold=_unpacked(file.threshold),
        schema=Schema(file.schema.columns, formats, _unpacked(file.schema.series)),
        operators=_unpacked(file.operators) or FORMS[file.form].operators,
    )


def read_as(value: object, shape: type[_Part]) -> _Part | None:
    """A part of `about`, which may hold anything: None if it does not have this shape."""
    try:
        return msgspec.convert(value, shape, str_keys=True)
    except msgspec.ValidationError:
        return None
