"""What a person chooses to learn from a table, and the defaults for what they leave open."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, TypeAlias, get_args

from fuzzyweb.data.table import Table
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import require_finite
from fuzzyweb.rules.rows.cells import quoted, read_number
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.rows.schema import Kind
from fuzzyweb.rules.series import MOST_LAG
from fuzzyweb.rules.spelling import listed, name_text
from fuzzyweb.rules.variables import Label

SplitMethod: TypeAlias = Literal["auto", "random", "latest", "group"]
ClassWeight: TypeAlias = Literal["balanced"] | Mapping[Label, float] | None
"""A class that is given no weight weighs 1."""

EVERY_COLUMN = ""
"""As a key of `Choices.missing_codes`."""


@dataclass(frozen=True)
class Choices:
    """By default the last column is the target, and every other that is fit to be one an input.

    `missing_codes` are numbers, or text as it was typed. `orders` has a category's values from
    least to most. `weight`, `group` and `date` name columns, which are then not inputs by default.

    `lags` are the steps back from which values become inputs. None is "auto" if there is nothing
    else to learn from. `change` says whether rules then give the change since the last step.
    `excluded` may also name columns that are made so.
    """

    targets: Sequence[str] = ()
    inputs: Sequence[str] | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    missing_codes: Mapping[str, Sequence[float | str]] = field(default_factory=dict)
    excluded: Sequence[str] = ()
    weight: str | None = None
    class_weight: ClassWeight = None
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    split: SplitMethod = "auto"
    group: str | None = None
    date: str | None = None
    lags: Literal["auto"] | Sequence[int] | None = None
    change: bool | None = None


def column_named(names: Names, wanted: str) -> str:
    if (place := names.find(wanted)) is None:
        raise FuzzywebError(f"There is no column {name_text(wanted)}.{names.hint(wanted)}")
    return names.all[place]


def respelled(choices: Choices, table: Table) -> Choices:
    """The choices in the table's own spelling, with codes as numbers, if they are possible."""
    names = Names(list(table.frame.columns))
    column = partial(column_named, names)
    if not all(kind in get_args(Kind) for kind in choices.kinds.values()):
        raise FuzzywebError(f"A column's kind must be {' or '.join(get_args(Kind))}.")
    if choices.split not in get_args(SplitMethod):
        raise FuzzywebError(f"The split must be one of {listed(get_args(SplitMethod))}.")
    if choices.split == "group" and not choices.group:
        raise FuzzywebError("Choose the column that holds the groups to split by.")
    if choices.lags != "auto" and not all(
        lag in range(1, MOST_LAG + 1) for lag in choices.lags or ()
    ):
        raise FuzzywebError(f'Lags are "auto", or whole numbers from 1 to {MOST_LAG:,}.')
    codes: dict[str, set[float]] = defaultdict(set)
    for wanted, given in choices.missing_codes.items():
        for name in names.all if wanted == EVERY_COLUMN else [column(wanted)]:
            decimal = table.format(name).decimal or table.options.decimal
            codes[name].update(number for code in given for number in _typed_codes(code, decimal))
    require_finite("A missing-value code", *(code for each in codes.values() for code in each))
    orders = {column(name): order for name, order in choices.orders.items() if order}
    kinds: dict[str, Kind] = dict.fromkeys(orders, "category")
    kinds |= {column(name): kind for name, kind in choices.kinds.items()}
    return replace(
        choices,
        targets=[*map(column, choices.targets)],
        inputs=None if choices.inputs is None else [*map(column, choices.inputs)],
        kinds=kinds,
        missing_codes={name: sorted(each) for name, each in codes.items() if each},
        excluded=[name if names.find(name) is None else column(name) for name in choices.excluded],
        orders=orders,
        weight=choices.weight and column(choices.weight),
        group=choices.group and column(choices.group),
        date=choices.date and column(choices.date),
    )


def _typed_codes(typed: float | str, decimal: str | None) -> list[float]:
    """Semicolons and spaces part codes. So does a comma, unless it belongs to a number."""
    if not isinstance(typed, str):
        return [float(typed)]
    codes = []
    for word in filter(None, re.split(r",?[;\s]+", typed)):
        is_whole = (number := read_number(word)) and (decimal or ".") in number.readings
        for part in [word] if is_whole else filter(None, word.split(",")):
            if not (number := read_number(part)):
                raise FuzzywebError(f"A missing-value code must be a number, not {quoted(word)}.")
            codes.append(number.value(decimal))
    return codes
