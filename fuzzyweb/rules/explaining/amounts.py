"""The amounts that some rows show for a book's effects, before the link.

All are fitted afresh together, with the start. If the others stayed as stated, a rule would be
credited with their errors, and with any drift of the whole target.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import logsumexp

from fuzzyweb.rules.arrays import Array, Mask
from fuzzyweb.rules.explaining.observations import Observations
from fuzzyweb.rules.explaining.regression import (
    Estimate,
    Logistic,
    least_squares,
    log_working_values,
)
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.system import FuzzySystem, blocks


class OtherClasses:
    """For any class, the log of all the others' odds, without holding rows × classes."""

    def __init__(self, blocks_of_scores: Iterable[Array]) -> None:
        found = []
        for scores in blocks_of_scores:
            likeliest = scores.argmax(axis=0)
            others = np.where(np.arange(len(scores))[:, None] == likeliest, -np.inf, scores)
            rest = logsumexp(others, axis=0)
            found.append([likeliest, rest, np.logaddexp(scores.max(axis=0), rest)])
        self._likeliest, self._rest, self._total = np.hstack(found)

    def log_odds(self, output: int, own: Array) -> Array:
        """`own` is the score of the class that is left out."""
        others = self._total + np.log1p(-np.minimum(np.exp(own - self._total), 0.5))
        return np.where(self._likeliest == output, self._rest, others)


def shown_amounts(book: FuzzySystem, data: Observations) -> dict[tuple[int, int], Estimate]:
    """By rule number and output. A rule that the rows cannot tell from the others has none."""
    found = _class_amounts(book, data) if book.class_target else _number_amounts(book, data)
    return {(rule.number, output): estimate for rule, output, estimate in found}


def _number_amounts(book: FuzzySystem, data: Observations) -> Iterator[tuple[Rule, int, Estimate]]:
    for output in range(len(book.targets)):
        part = data.take(data.values[:, output] > 0) if book.link == "log" else data
        rules = [rule for rule in book.rules if rule.values[output] or not any(rule.values)]
        columns = _strengths(book, [*rules, book.otherwise], part.rows)
        kept, is_identified = _independent(columns * np.sqrt(part.weights))
        if not kept.any():
            continue
        outcomes, start = part.outcomes(book, output), book.otherwise.consequent.numbers[output]
        if book.link == "log":
            outcomes = log_working_values(columns[kept], outcomes / start, part.weights)
        else:
            outcomes -= start
        estimates = least_squares(columns[kept], outcomes, part.weights, part.clusters)
        for place, estimate in zip(np.flatnonzero(kept), estimates, strict=True):
            if is_identified[place]:
                yield rules[place], output, estimate


def _class_amounts(book: FuzzySystem, data: Observations) -> Iterator[tuple[Rule, int, Estimate]]:
    """A class against the rest. Of two classes, one regression holds the rules of both."""
    start, is_pair = np.array(book.otherwise.values), len(book.output_names) == 2
    scores = (book.scores(data.rows[block]) for block in blocks(len(data)))
    others = None if is_pair else OtherClasses(scores)
    for output in [1] if is_pair else {rule.consequent.subject or 0 for rule in book.rules}:
        rules = [rule for rule in book.rules if is_pair or rule.consequent.subject == output]
        subjects = [rule.consequent.subject or 0 for rule in rules]
        columns = _strengths(book, [*rules, book.otherwise], data.rows)
        columns[:-1][np.not_equal(subjects, output)] *= -1
        stated = np.array([*(sum(rule.values) for rule in rules), start[output]])
        kept, is_identified = _independent(columns * np.sqrt(data.weights))
        if others is None:
            stated[-1] -= start[0]
        else:  # the other classes' rules are fitted again as one, by a factor on their log odds
            rest = others.log_odds(output, stated @ columns)
            stated[-1] -= rest.mean()
            columns = np.vstack([columns, rest.mean() - rest])
            stated, kept = np.append(stated, 1), np.append(kept, True)
        offset = 0 if kept[len(rules)] else stated[len(rules)]
        kept[: len(rules)] = True  # being loosely held, a rule that repeats others does no harm
        outcomes = data.outcomes(book, output)
        fit = Logistic(columns[kept], offset, outcomes, data.weights, data.clusters, stated[kept])
        for place in np.flatnonzero(is_identified).tolist():
            yield rules[place], subjects[place], fit.estimate(place)


def _strengths(book: FuzzySystem, rules: list[Rule], rows: Array) -> Array:
    return np.array([book.strength(rule, rows) for rule in rules])


def _independent(columns: Array) -> tuple[Mask, Mask]:
    """The columns that are independent of those before them, and the rules that are identifiable.

    The start comes last. So where rules cover every case, as low, medium and high do, it stays as
    stated, and their amounts are measured from it.
    """
    products = columns @ columns.T
    sizes = np.sqrt(np.maximum(products.diagonal(), 1e-300))
    products /= np.outer(sizes, sizes)
    kept, left = np.zeros(len(columns), dtype=bool), products.copy()
    for place in range(len(columns)):
        if left[place, place] > 1e-9:
            kept[place] = True
            left -= np.outer(left[place], left[place]) / left[place, place]
    repeated = np.flatnonzero(~kept[:-1])
    combinations = np.linalg.solve(products[np.ix_(kept, kept)], products[np.ix_(kept, repeated)])
    is_identified = kept.copy()
    is_identified[kept] = ~(np.abs(combinations) > 1e-4).any(axis=1)
    is_identified[-1] = False
    return kept, is_identified
