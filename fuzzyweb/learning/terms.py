"""Where terms start, and what they are called."""

from dataclasses import replace

import numpy as np

from fuzzyweb.learning.examples import Examples
from fuzzyweb.rules.book import RuleBook
from fuzzyweb.rules.rule import OTHERWISE_WEIGHT, Rule, consequent_of
from fuzzyweb.rules.variables import Array, NumberInput, Shape, Term
from fuzzyweb.rules.rounding import rounded_term, rounded_values
from fuzzyweb.settings import Settings

NAMES = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("low", "medium_low", "medium_high", "high"),
    5: ("very_low", "low", "medium", "high", "very_high"),
    6: ("very_low", "low", "medium_low", "medium_high", "high", "very_high"),
    7: ("very_low", "low", "medium_low", "medium", "medium_high", "high", "very_high"),
}

WIDTH_PER_GAP = 0.7
QUANTILE_SHARE = 0.6
TAIL = 0.02
_MEASURED_ROWS = 20_000


def blank_book(examples: Examples, settings: Settings) -> RuleBook:
    """Starting terms on every number input, no rules, and OTHERWISE at the training mean."""
    stride = -(-len(examples.rows) // _MEASURED_ROWS)
    inputs = tuple(
        replace(variable, terms=_starting_terms(variable, column[::stride], settings.n_terms))
        if isinstance(variable, NumberInput)
        else variable
        for variable, column in zip(examples.inputs, examples.rows.T, strict=True)
    )
    return RuleBook(inputs, examples.targets, (), mean_rule(examples), examples.columns)


def mean_rule(examples: Examples) -> Rule:
    mean = rounded_values(examples.targets, examples.mean, 3 * examples.spread)
    return Rule((), consequent_of(examples.targets, mean), OTHERWISE_WEIGHT)


def _starting_terms(variable: NumberInput, column: Array, n_terms: int) -> tuple[Term, ...]:
    """Between even and quantile spacing, so a skewed input has its terms where its rows are."""
    values = variable.cleaned(column)
    count = int(np.clip(len(np.unique(values)), 2, n_terms))
    quantiles = np.quantile(values, np.linspace(TAIL, 1 - TAIL, count))
    if quantiles[0] == quantiles[-1]:
        quantiles = np.linspace(variable.low, variable.high, count)
    even = np.linspace(quantiles[0], quantiles[-1], count)
    centres = QUANTILE_SHARE * quantiles + (1 - QUANTILE_SHARE) * even
    widths = WIDTH_PER_GAP * np.gradient(centres)
    shapes: list[Shape] = ["flat_below", *["bell"] * (count - 2), "flat_above"]
    return tuple(
        rounded_term(variable, Term(*fields))
        for fields in zip(NAMES[count], centres.tolist(), widths.tolist(), shapes, strict=True)
    )
