"""Requests as typed messages. Nothing from a browser is used before it has been decoded here."""

import json
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import LARGEST

Number: TypeAlias = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Fraction: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**31)]
Label: TypeAlias = Annotated[str, Meta(max_length=100)]
Dabs: TypeAlias = Annotated[list[tuple[Fraction, Fraction, Fraction]], Meta(max_length=2000)]
Value: TypeAlias = Number | str | None


class Message(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """Also the request that has no fields."""


class Configure(Message, frozen=True):
    dataset: str | None = None
    settings: dict[str, Any] = {}


class Open(Configure, frozen=True):
    """`page` is made up by each page as it loads. It tells a duplicate from a reconnection."""

    token: str | None = None
    page: Label | None = None


class ReturnTo(Message, frozen=True):
    dataset: Literal["table", "draw"]


class Focus(Message, frozen=True):
    rule: Count | None


class Replay(Message, frozen=True):
    step: Count | None


class Adopt(Message, frozen=True):
    size: Count


class BreakDown(Message, frozen=True):
    column: str | None


class Paint(Message, frozen=True):
    """Dabs in a row that share a `gesture` are one stroke, and are undone as one."""

    points: Dabs = []
    erase: tuple[Fraction, Fraction, Fraction] | None = None
    clear: bool = False
    gesture: Label | None = None


class Restore(Configure, frozen=True):
    """What the browser kept: a model file's text, a painting, or both."""

    text: str | None = None
    title: str = ""
    painted: Dabs = []


Request = TypeVar("Request", bound=Message)


def from_json(text: str | bytes, kind: type[Request]) -> Request:
    try:
        return msgspec.json.decode(text, type=kind)
    except (ValueError, RecursionError) as error:
        raise _invalid(error) from None


def from_query(query: dict[str, str], kind: type[Request]) -> Request:
    try:
        return msgspec.convert(query, kind, strict=False)
    except ValueError as error:
        raise _invalid(error) from None


def from_event(arguments: tuple[Any, ...], kind: Any) -> Any:
    """Going back through strict JSON also refuses NaN, bytes and broken Unicode."""
    if len(arguments) > 1:
        raise FuzzywebError("A request takes one object.")
    try:
        text = json.dumps(arguments[0] if arguments else {}, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise FuzzywebError("A request holds only text and finite numbers.") from None
    return from_json(text, kind)


def _invalid(error: Exception) -> FuzzywebError:
    return FuzzywebError(f"This request is not valid: {str(error)[:200]}.")
