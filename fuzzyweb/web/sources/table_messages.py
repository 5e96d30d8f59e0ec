"""What the page may ask about a table. Whatever a request leaves out is guessed."""

import re
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, field

from fuzzyweb.data.choices import Choices
from fuzzyweb.data.table import ReadOptions
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.web.messages import Message, Number

MissingCodes: TypeAlias = Annotated[
    list[Number | Annotated[str, Meta(max_length=500)]], Meta(max_length=20)
]
"""Numbers, or text as it was typed, which is read by the table's decimal mark."""


class Reading(Message, frozen=True, omit_defaults=True):
    sheet: str | None = None
    header: bool | None = None
    header_row: Annotated[int, Meta(ge=1, le=2**31)] | None = None
    encoding: Annotated[str, Meta(max_length=40)] | None = None
    decimal: Literal[".", ","] | None = None

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(**{name: getattr(self, name) for name in Reading.__struct_fields__})


class TableChoices(Reading, frozen=True):
    targets: list[str] = field(default_factory=list)
    inputs: list[str] | None = None
    excluded: list[str] = field(default_factory=list)
    kinds: dict[str, Literal["number", "category"]] = field(default_factory=dict)
    missing_codes: dict[str, MissingCodes] = field(default_factory=dict)
    orders: dict[str, list[str]] = field(default_factory=dict)
    split: Literal["auto", "random", "latest", "group"] = "auto"
    group: str | None = None
    date: str | None = None
    weight: str | None = None
    class_weight: Literal["balanced"] | None = None
    lags: Annotated[str, Meta(max_length=2000)] | None = None
    """The word auto or none, or steps as they were typed."""
    change: bool | None = None
    unmade: list[str] = field(default_factory=list)
    """Made columns to leave out. Under other choices they may not be made at all."""

    @property
    def steps(self) -> Literal["auto"] | list[int] | None:
        if self.lags is None:
            return None
        if self.lags == "auto":
            return "auto"
        if not re.fullmatch(r"none|[\s,;]*[0-9][0-9\s,;]*", self.lags):
            raise FuzzywebError("Type the steps back as whole numbers, such as 1, 2, 7.")
        return [int(word) for word in re.findall("[0-9]+", self.lags)]

    @property
    def for_task(self) -> Choices:
        """With every made column."""
        names = set(TableChoices.__struct_fields__) - {*Reading.__struct_fields__, "lags", "unmade"}
        return Choices(**{name: getattr(self, name) for name in names}, lags=self.steps)


class TableUse(TableChoices, frozen=True):
    keep_book: bool = False


class OtherReading(Message, frozen=True):
    """The kind of the doubt whose second score is to become the first."""

    kind: Literal["without", "group", "latest", "random"]


class LeftOut(Message, frozen=True):
    input: str
