"""What the page may ask about a table."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from fuzzyweb.web.messages import Message, Number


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
    kinds: dict[str, Literal["number", "category"]] = field(default_factory=dict)
    missing_codes: dict[str, Annotated[list[Number], Meta(max_length=20)]] = field(default_factory=dict)


class TableUse(TableChoices, frozen=True):
    keep_book: bool = False
