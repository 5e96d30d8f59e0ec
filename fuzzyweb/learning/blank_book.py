"""Where terms start, and what they are called."""

from dataclasses import replace

import numpy as np

from fuzzyweb.learning.examples import Examples
from fuzzyweb.rules.forms import Cases
from fuzzyweb.rules.parsing import with_written
from fuzzyweb.rules.rounding import rounded_term, rounded_values
from fuzzyweb.rules.rule import Consequent, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian, Sides
from fuzzyweb.rules.variables import NumberInput
from fuzzyweb.settings import Settings

NAMES = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("low", "medium_low", "medium_high", "high"),
    5: ("very_low", "low", "medium", "high", "very_high"),
    6: ("very_low", "low", "medium_low", "medium_high", "high", "very_high"),
    7: ("very_low", "low", "medium_low", "medium", "medium_high", "high", "very_high"),
}

# Wide terms blend into gentle slopes, which small tables need. More rows can pull them narrower.
WIDTH_PER_GAP = 1.15
QUANTILE_SHARE = 0.9
TAIL = 0.03  # the share of rows beyond each outer centre
PAIR_TAIL = 0.25  # two terms alone blend more evenly from further in
_MEASURED_ROWS = 20_000


def blank_book(examples: Examples, settings: Settings) -> FuzzySystem:
    """Fresh terms on every number input, no rules, and OTHERWISE at the training mean."""
    inputs = tuple(
        replace(variable, terms=fresh_terms(examples, column, settings.n_terms or 3))
        if isinstance(variable, NumberInput)
        else variable
        for column, variable in enumerate(examples.inputs)
    )
    return FuzzySystem(inputs, examples.targets, (), mean_rule(examples), examples.columns)


def starting_book(examples: Examples, settings: Settings, text: str) -> FuzzySystem:
    """A blank book with these written rules, in their form unless the settings name one."""
    return with_written(blank_book(examples, settings), text)


def mean_rule(examples: Examples) -> Rule:
    mean = rounded_values(examples.targets, examples.mean, 3 * examples.spread)
    return Rule((), Consequent(tuple(examples.targets), tuple(mean), "cases"), Cases.base_weight)


def fresh_terms(examples: Examples, column: int, n_terms: int) -> tuple[Gaussian, ...]:
    """Mostly at quantiles, so that a skewed input has its terms where its rows are."""
    variable = examples.inputs[column]
    assert isinstance(variable, NumberInput)
    stride = -(-len(examples.rows) // _MEASURED_ROWS)
    values = variable.cleaned(examples.rows[::stride, column])
    count = min(max(len(np.unique(values)), 2), n_terms)
    tail = TAIL if count > 2 else PAIR_TAIL
    quantiles = np.quantile(values, np.linspace(tail, 1 - tail, count))
    if quantiles[0] == quantiles[-1]:
        quantiles = np.linspace(variable.low, variable.high, count)
    even = np.linspace(quantiles[0], quantiles[-1], count)
    centres = QUANTILE_SHARE * quantiles + (1 - QUANTILE_SHARE) * even
    widths = WIDTH_PER_GAP * np.gradient(centres)
    shapes: list[Sides] = ["bell"] * count
    shapes[0], shapes[-1] = "flat_below", "flat_above"
    return tuple(
        rounded_term(variable, Gaussian(*fields))
        for fields in zip(NAMES[count], centres.tolist(), widths.tolist(), shapes, strict=True)
    )
