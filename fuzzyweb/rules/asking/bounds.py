"""The most and the least that a book of effects can give over a region."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.asking.doubts import doubts
from fuzzyweb.rules.asking.rows import decoded, input_named, typical_row, value_text
from fuzzyweb.rules.checks import require_distinct
from fuzzyweb.rules.extremes import TooEntangledError, knots, least_sum
from fuzzyweb.rules.rows.schema import not_numbers, unseen_cells, unseen_text
from fuzzyweb.rules.spelling import brief_text, name_text, share_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, CategoryInput, Input, NumberInput


@dataclass(frozen=True)
class Bounds:
    """The range of the target `output`, or of that class's probability. Each end has a row that
    reaches it, and that row's doubts."""

    output: str
    low: float
    high: float
    low_row: pd.Series
    high_row: pd.Series
    low_doubts: str
    high_doubts: str
    text: str

    def __repr__(self) -> str:
        return self.text


def bounds(book: FuzzySystem, region: Mapping[str, Any], output: int | None = None) -> Bounds:
    """An input that `region` does not name may have any value that training met."""
    output = book.focus if output is None else output
    values = {variable.name: _values(book, variable, None) for variable in book.inputs}
    named = [input_named(book, name) for name in region]
    require_distinct("In the region, the input", (variable.name for variable in named))
    for variable, allowed in zip(named, region.values(), strict=True):
        values[variable.name] = _values(book, variable, allowed)
    rows = np.array([extreme_row(book, values, output, sign) for sign in (-1, 1)])
    frame, ends = decoded(book, rows), book.evaluate(rows)[:, output].tolist()
    doubted = doubts(book, frame, rows).tolist()
    lines = [
        _text(book, output, *each)
        for each in zip(("least", "greatest"), ends, rows, doubted, strict=True)
    ]
    low_row, high_row = (frame.iloc[place].rename(None) for place in (0, 1))
    name = book.output_names[output]
    return Bounds(
        name, ends[0], ends[1], low_row, high_row, doubted[0], doubted[1], "\n".join(lines)
    )


def extreme_row(book: FuzzySystem, values: Mapping[str, Array], output: int, sign: int) -> Array:
    """The encoded row of these values at which an output is least (-1) or greatest (1)."""
    if book.averages:
        raise FuzzywebError(
            f"Exact bounds are for effects, and these rules are {book.form}. Their prediction is a "
            "mean, whose extremes need not lie at knots."
        )
    amounts = book.consequents[:-1, output]
    if book.class_target:
        if len(book.output_names) > 2:
            raise FuzzywebError(
                "Exact bounds are for numbers or two classes. Among more, a probability can be "
                "greatest between knots."
            )
        amounts = amounts - book.consequents[:-1, 1 - output]
    effects = [(-sign * a, rule.conditions) for a, rule in zip(amounts, book.rules, strict=True)]
    try:
        where = least_sum(book, [effect for effect in effects if effect[0]], values)[1]
    except TooEntangledError:
        raise FuzzywebError(
            "This region is too costly to search, as the rules join too many inputs. Hold some "
            "of them at one value."
        ) from None
    return np.array([where.get(name, values[name][0]) for name in book.input_names])


def _values(book: FuzzySystem, variable: Input, allowed: Any) -> Array:
    """The encoded values at which an extreme can lie, the most typical first."""
    typical = typical_row(book)[book.place_of(variable.name)] if allowed is None else 0
    if isinstance(variable, CategoryInput):
        if allowed is None:
            return np.append(typical, np.arange(len(variable.categories)))
        return _codes(book, variable, allowed)
    if allowed is None:
        is_asked = (variable.name, BLANK) in book.used_terms
        return np.array([typical, *knots(variable), *[np.nan] * is_asked])
    low, high = _ends(book, variable, allowed)
    inner = [variable.fill, *knots(variable), *variable.missing_codes]
    return np.append(np.clip(inner, low, high), [low, high])


def _codes(book: FuzzySystem, variable: CategoryInput, allowed: Any) -> Array:
    listed = [*allowed] if pd.api.types.is_list_like(allowed) else [allowed]
    cells = pd.Series(listed, name=variable.name, dtype=object)
    codes = book.schema.codes(cells, variable, strict=False)
    if len(unseen := unseen_cells(cells, codes)):
        raise FuzzywebError(f"{unseen_text(unseen).rpartition(' in row ')[0]}.")
    if not listed:
        raise FuzzywebError(f"The region has no value for {name_text(variable.name)}.")
    return codes.astype(float)


def _ends(book: FuzzySystem, variable: NumberInput, allowed: Any) -> tuple[float, float]:
    """An end that is left open is that of the training range."""
    ends = [*allowed] if pd.api.types.is_list_like(allowed) else [allowed] * 2
    name = name_text(variable.name)
    if len(ends) != 2:
        raise FuzzywebError(f"Give {name} one number, or the least and the most.")
    ends = [None if pd.isna(end) or end in (-np.inf, np.inf) else end for end in ends]
    cells = pd.Series(ends, [1, 2], name=variable.name, dtype=object)
    numbers = book.schema.numbers(cells, variable, strict=True)
    if len(numbers.strays):
        raise not_numbers(numbers.strays)
    low, high = numbers.values.to_numpy(float)
    if low > high:
        raise FuzzywebError(f"The range of {name} must run from low to high.")
    open_low, open_high = np.fmin(variable.low, high), np.fmax(variable.high, low)
    return float(open_low if np.isnan(low) else low), float(open_high if np.isnan(high) else high)


def _text(book: FuzzySystem, output: int, end: str, value: float, row: Array, doubt: str) -> str:
    name, result = name_text(book.output_names[output]), brief_text(value, book.spans[output])
    if book.class_target:
        name, result = f"probability of {term_text(book.output_names[output])}", share_text(value)
    place = ", ".join(
        f"{name_text(v.name)} is {value_text(v, row[book.place_of(v.name)])}"
        for v in book.used_inputs
    )
    doubted = f" That row is doubtful: {doubt}." if doubt else ""
    return f"The {end} {name} is {result}{place and ', where '}{place}.{doubted}"
