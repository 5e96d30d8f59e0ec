"""The test of agreement: whether the whole book moves as one of its effects says.

Take the rows that a rule fits, and move one input until the rule's condition on it is gone. The
rule's own part changes, and so do those of the other rules on that input. The rule *argues* with
its book if the book keeps too little of the rule's own change.
"""

import numpy as np

from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, NumberInput

LEAST_KEPT = 0.25

_MOST_CELLS = 4_000_000  # conditions times rows
_ODDS_ROWS = 150


class Agreement:
    """For fixed conditions and any amounts. `changes` is (conditions, rules): how much each rule's
    strength falls, over the rows that leave that condition.

    Condition c belongs to `rules[c]` and names `inputs[c]`. The next three have a column for each
    row: its truth, the product of its rule's other conditions, and its input's value, which is NaN
    for a category or a blank. A row stands for `counts` rows.
    """

    def __init__(
        self, rules: Indices, inputs: Indices, truths: Array, others: Array, x: Array, counts: Array
    ) -> None:
        self.rules, self._truths, self._others = rules, truths, others
        self._same_input = inputs[:, None] == inputs
        strengths = truths * others
        fits = (strengths >= np.minimum(strengths.max(axis=1, keepdims=True), 0.5)) * counts
        self._exits = _exits(truths, fits, x, counts)
        falls = fits @ strengths.T - sum(rows @ others.T * there for rows, there in self._exits)
        self.changes = falls * self._same_input @ (rules[:, None] == np.arange(rules[-1] + 1))
        self.own = self.changes[np.arange(len(rules)), rules]

    def kept(self, values: Array, class_scores: Array | None = None) -> Array:
        """For each condition, the share of its rule's change that the book keeps.

        `values` is (rules, outputs). With the (classes, rows) scores of three classes or more, a
        class must gain on the others too.
        """
        stated = values[self.rules]
        kept = np.vecdot(self.changes @ values, stated)
        if class_scores is not None:
            kept += np.minimum(-self._gains_of_the_rest(stated, class_scores), 0)
        own = self.own * np.vecdot(stated, stated)
        return np.divide(kept, own, out=np.ones_like(own), where=own > 0)

    def _gains_of_the_rest(self, stated: Array, scores: Array) -> Array:
        """What each condition adds to the log of the other classes' odds, times its amount."""
        gains = np.zeros(len(stated))
        for leaving, there in self._exits:
            for place in np.flatnonzero(leaving.any(axis=1)):
                rows, moved = np.flatnonzero(leaving[place]), self._same_input[place]
                rows = rows[:: len(rows) // _ODDS_ROWS + 1]
                cells, rest = np.ix_(moved, rows), stated[place] == 0
                falls = self._others[cells] * (self._truths[cells] - there[place, moved, None])
                before = scores[np.ix_(rest, rows)]
                odds = _log_total(before) - _log_total(before - stated[moved][:, rest].T @ falls)
                mean = odds @ leaving[place, rows] / leaving[place, rows].sum()
                gains[place] += stated[place].sum() * mean * leaving[place].sum()
        return gains


def _exits(truths: Array, fits: Array, x: Array, counts: Array) -> list[tuple[Array, Array]]:
    """Downwards and upwards: the rows that leave each condition, and all truths where they end.

    A number goes to the nearest row at which the condition is gone, and a category to all such.
    """
    gone = truths <= truths.min(axis=1, keepdims=True) + 1e-6
    places = np.arange(len(truths))
    peak = x[places, np.where(np.isnan(x), -1, truths).argmax(axis=1), None]
    below = np.where(gone & (x < peak), x, -np.inf)
    above = np.where(gone & (x > peak), x, np.inf)
    lower, upper = below.argmax(axis=1), above.argmin(axis=1)
    low, high = below[places, lower, None], above[places, upper, None]
    rises: Mask = high - x < x - low
    has_no_lower = np.isinf(low[:, 0])
    downwards = truths[:, np.where(has_no_lower, upper, lower)].T
    if (unordered := has_no_lower & np.isinf(high[:, 0])).any():
        elsewhere = gone[unordered] * counts
        downwards[unordered] = elsewhere @ truths.T / elsewhere.sum(axis=1, keepdims=True)
    rising = fits * rises
    return [(fits - rising, downwards), (rising, truths[:, upper].T)]


def _log_total(scores: Array) -> Array:
    largest = scores.max(axis=0)
    return largest + np.log(np.exp(scores - largest).sum(axis=0))


def kept_shares(book: FuzzySystem, rows: Array) -> Array:
    """For each of `book.rules`, the least share that the book keeps as one input leaves it.

    It is at most 1. Cases are averaged and not added, so theirs is 1.
    """
    shares = np.ones(len(book.rules))
    if FORMS[book.form].averages or not book.rules or not len(rows):
        return shares
    owned = [(place, c) for place, rule in enumerate(book.rules) for c in rule.conditions]
    most = max(_MOST_CELLS // len(owned), 1)
    if len(rows) > most:
        rows = rows[np.random.default_rng(0).choice(len(rows), most, replace=False)]
    known, truths, others, x = book.truths(rows), *np.ones((3, len(owned), len(rows)))
    for line, (place, condition) in enumerate(owned):
        variable, column = book.input(condition.input), rows[:, book.place_of(condition.input)]
        truths[line], x[line] = known[condition], np.nan
        for other in set(book.rules[place].conditions) - {condition}:
            others[line] *= known[other]
        if isinstance(variable, NumberInput) and condition.term != BLANK:
            x[line] = np.where(variable.is_blank(column), np.nan, variable.cleaned(column))
    rules, inputs = np.array([(place, book.place_of(c.input)) for place, c in owned]).T
    agreement = Agreement(rules, inputs, truths, others, x, np.ones(len(rows)))
    values, n_classes = book.consequents[:-1], len(book.output_names) * bool(book.class_target)
    if n_classes == 2:
        values = np.diff(values)
    elif book.link == "identity":
        values = values / book.spans
    np.minimum.at(
        shares, rules, agreement.kept(values, book.scores(rows) if n_classes > 2 else None)
    )
    return shares
