"""The shape of every request. Nothing from a browser is used before it has passed through here."""

import json
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.rule import Pin

Number: TypeAlias = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Fraction: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**31)]
RuleId: TypeAlias = Count | Literal["otherwise"]
Value: TypeAlias = Number | str | None
RuleText: TypeAlias = Annotated[str, Meta(max_length=100_000)]


class Message(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """Also the request that has no fields."""


class Configure(Message, frozen=True):
    dataset: str | None = None
    settings: dict[str, int | float] = {}


class Open(Configure, frozen=True):
    token: str | None = None


class ChangeView(Message, frozen=True):
    x: str | None = None
    y: str | None = None
    follow: bool | None = None
    output: Count | None = None
    at: dict[str, Number | str] = {}


class Focus(Message, frozen=True):
    rule: Count | None


class Explain(Message, frozen=True):
    point: dict[str, Value] | None = None
    row: Count | None = None
    part: Literal["training", "held-out"] | None = None


class Rows(Message, frozen=True):
    rule: RuleId | None = None
    offset: Count = 0


class Replay(Message, frozen=True):
    step: Count | None


class Adopt(Message, frozen=True):
    size: Count


class Paint(Message, frozen=True):
    points: Annotated[list[tuple[Fraction, Fraction, Fraction]], Meta(max_length=2000)] = []
    erase: tuple[Fraction, Fraction, Fraction] | None = None
    clear: bool = False


class _Edit(Message, frozen=True, tag_field="op"):
    pass


class Switch(_Edit, frozen=True, tag="switch"):
    rule: Count
    on: bool


class SetCondition(_Edit, frozen=True, tag="condition"):
    rule: Count
    input: str
    term: str | None
    negated: bool = False


class SetConsequent(_Edit, frozen=True, tag="consequent"):
    rule: RuleId
    values: list[Number]


class SetWeight(_Edit, frozen=True, tag="weight"):
    rule: RuleId
    weight: Number


class Rewrite(_Edit, frozen=True, tag="rewrite"):
    rule: Count
    text: RuleText


class PinRule(_Edit, frozen=True, tag="pin_rule"):
    rule: Count
    pin: Pin


class Write(_Edit, frozen=True, tag="write"):
    text: RuleText


class MoveTerm(_Edit, frozen=True, tag="move_term"):
    input: str
    term: str
    centre: Number | None = None
    width: Number | None = None
    gesture: Annotated[str, Meta(max_length=100)] | None = None


class RenameTerm(_Edit, frozen=True, tag="rename_term"):
    input: str
    term: str
    name: str


class PinTerm(_Edit, frozen=True, tag="pin_term"):
    input: str
    term: str
    pinned: bool


Edit: TypeAlias = (
    Switch
    | SetCondition
    | SetConsequent
    | SetWeight
    | Rewrite
    | PinRule
    | Write
    | MoveTerm
    | RenameTerm
    | PinTerm
)


class Reading(Message, frozen=True):
    sheet: str | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None

    @property
    def options(self) -> dict[str, Any]:
        return {"sheet": self.sheet, "header": self.header, "decimal": self.decimal}


class TableChoices(Reading, frozen=True, omit_defaults=True):
    targets: list[str] | None = None
    inputs: list[str] | None = None
    kinds: dict[str, Literal["number", "category"]] = {}
    missing_codes: dict[str, Annotated[list[Number], Meta(max_length=20)]] = {}


class TableUse(TableChoices, frozen=True):
    keep_book: bool = False


Shape = TypeVar("Shape", bound=Message)


def from_json(text: str | bytes, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(text, type=shape)
    except (ValueError, RecursionError) as error:
        raise _invalid(error) from None


def from_query(query: dict[str, str], shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(query, shape, strict=False)
    except ValueError as error:
        raise _invalid(error) from None


def from_event(arguments: tuple[Any, ...], shape: Any) -> Any:
    """Going back through strict JSON also refuses NaN, bytes and broken Unicode."""
    if len(arguments) > 1:
        raise FuzzywebError("A request takes one object.")
    try:
        text = json.dumps(arguments[0] if arguments else {}, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise FuzzywebError("A request holds only text and finite numbers.") from None
    return from_json(text, shape)


def _invalid(error: Exception) -> FuzzywebError:
    return FuzzywebError(f"This request is not valid: {str(error)[:200]}.")
