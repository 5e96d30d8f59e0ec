"""Where a book for numbers and some rows disagree, and whether any numbers could mend that."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.explaining.observations import Observations, some_of
from fuzzyweb.rules.spelling import brief_text, counted, name_text
from fuzzyweb.rules.system import FuzzySystem, with_value_everywhere
from fuzzyweb.rules.variables import NumberInput

_MOST_RULES = 5
_CLEAR = 3.0  # standard errors, for a gap to be more than noise
_SLIGHT = 0.03  # of the rows' own range: a smaller gap is not worth naming
_MOST_ROWS, _NEIGHBOURS = 3000, 5
_SHORTFALL, _POOR = 0.05, 0.5  # in R²


def disagreements(book: FuzzySystem, data: Observations) -> list[str]:
    """The rows that no rule covers, and the rules whose rows lie farthest from the prediction."""
    book, data = with_value_everywhere(book), data.usable()
    leaders = book.leaders(data.rows)
    outputs, holes, sentences = book.evaluate(data.rows), book.holes(data.rows), []
    for output, name in enumerate(map(name_text, book.output_names)):
        actual, predicted = data.values[:, output], outputs[:, output]
        span, found = float(np.ptp(actual)), []
        if n_holes := int(holes[:, output].sum()):
            sentences.append(f"No rule fires for {name} in {counted(n_holes, 'row')}.")
        for place in np.unique(leaders[~holes[:, output]]):
            own = (leaders == place) & ~holes[:, output]
            shown, said = (
                np.average(v[own], weights=data.weights[own]) for v in (actual, predicted)
            )
            gap, n_rows = abs(shown - said), data.n_independent(own)
            noise = np.std(actual[own] - predicted[own]) / np.sqrt(max(n_rows - 1, 1))
            if n_rows > 2 and gap > max(_CLEAR * noise, _SLIGHT * span):
                rule = book.all_rules[place]
                sentence = (
                    f"Where rule {rule.number} leads, in {counted(int(own.sum()), 'row')}, {name} "
                    f"averages {brief_text(shown, span)}, but the rules give "
                    f"{brief_text(said, span)}: {rule}"
                )
                found.append((-(gap**2) * data.weights[own].sum(), sentence))
        sentences += [sentence for _, sentence in sorted(found)[:_MOST_RULES]]
        if more := len(found[_MOST_RULES:]):
            sentences.append(f"The rows of {counted(more, 'more rule')} disagree less.")
    return sentences


def misfits(book: FuzzySystem, data: Observations) -> Iterator[str]:
    """For a book that was tuned to these rows: a sentence for each output that it cannot follow.

    How well the nearest rows predict one another shows what better rules could do.
    """
    data = data.usable()
    data = data.take(some_of(len(data), _MOST_ROWS))
    if book.class_target or len(data) <= 2 * _NEIGHBOURS:
        return
    outputs = with_value_everywhere(book).evaluate(data.rows)
    nearest = nearest_rows(book, data.rows, _NEIGHBOURS)
    for name, actual, predicted in zip(book.output_names, data.values.T, outputs.T, strict=True):
        deviations = actual - np.average(actual, weights=data.weights)
        if not (variation := data.weights @ np.square(deviations)) or not np.ptp(actual):
            continue
        reached, possible = (
            1 - data.weights @ np.square(actual - guess) / variation
            for guess in (predicted, actual[nearest].mean(axis=1))
        )
        opening = (
            f"These rules cannot fit this log. Even tuned, their R² for {name_text(name)} on the "
            f"rows that they were tuned to is {reached:z.2f}"
        )
        if reached < possible - _SHORTFALL:
            yield (
                f"{opening}, where the nearest rows predict one another with {possible:z.2f}. "
                "The rules themselves need changing, unless pins or a part of the ranges without "
                "rows hold them back."
            )
        elif reached < _POOR:
            yield (
                f"{opening}. The nearest rows predict one another no better, so the log may be "
                "mostly noise, or depend on something that is not an input."
            )


def nearest_rows(book: FuzzySystem, rows: Array, count: int) -> Indices:
    """(rows, count): the places of the rows most like each, itself left out."""
    filled = np.column_stack(
        [
            variable.filled(column) if isinstance(variable, NumberInput) else np.nan_to_num(column)
            for variable, column in zip(book.inputs, rows.T, strict=True)
        ]
    )
    scaled = filled / np.where(np.ptp(filled, axis=0), np.ptp(filled, axis=0), 1)
    found = KDTree(scaled).query(scaled, count + 1)[1]
    order = np.argsort(found == np.arange(len(rows))[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, order[:, :-1], axis=1)
