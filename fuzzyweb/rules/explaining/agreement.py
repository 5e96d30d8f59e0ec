"""The test of agreement: whether the whole book moves as one of its effects says.

Take the rows that a rule fits, and move one input until the rule's condition on it is gone. The
rule's own part changes, and so do those of the other rules on that input. The rule *argues* with
its book if the book keeps too little of the rule's own change.
"""

from collections.abc import Callable

import numpy as np

from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.explaining.observations import some_of
from fuzzyweb.rules.system import FuzzySystem, blocks
from fuzzyweb.rules.variables import BLANK, NumberInput

LEAST_KEPT = 0.25
_ROUNDING = 1e-4  # of a truth, in the single precision that training uses
HALF = 0.5 - _ROUNDING
"""A rule fits a row from this strength, which allows for rounding."""

_FAINT = 0.1
_MOST_CELLS = 4_000_000  # conditions times rows
_ODDS_ROWS = 40, 200  # the fewest and most of a rule's rows on which many classes are compared


class Agreement:
    """For fixed conditions and any amounts.

    Condition c belongs to `rules[c]` and names `inputs[c]`. The next three have a column for each
    row: its truth, the product of its rule's other conditions, and its input's value, which is NaN
    for a category or a blank. `outermost` is `outermost_of(x)`. A row stands for `counts` rows.

    A number leaves a condition downwards or upwards, to the nearest row at which that is gone, or
    to the rows that `stops` gives for it. A category goes to all rows at which it is gone.
    `changes` is (stops, directions, conditions, rules): each rule's mean fall in strength.
    """

    def __init__(
        self,
        n_rules: int,
        rules: Indices,
        inputs: Indices,
        truths: Array,
        others: Array,
        x: Array,
        outermost: Indices,
        counts: Array,
        stops: Callable[[Indices], Indices] = lambda nearest: nearest[None],
    ) -> None:
        self.rules, self.inputs, self._truths, self._others = rules, inputs, truths, others
        self._same_input, each = inputs[:, None] == inputs, np.arange(len(rules))
        strengths = truths * others
        fits = (strengths >= np.minimum(strengths.max(axis=1, keepdims=True), HALF)) * counts
        self._fits = fits = np.divide(fits, fits.sum(axis=1, keepdims=True), out=fits)

        gone = truths <= truths.min(axis=1, keepdims=True) + _ROUNDING
        # A term that ends just past the last row is as good as gone there.
        gone[each, outermost] |= (truths[each, outermost] < _FAINT) & ~np.isnan(x[each, outermost])
        offsets = x - x[each, (truths * ~np.isnan(x)).argmax(axis=1), None]
        with np.errstate(all="ignore"):
            nearness = np.divide(gone, offsets, out=offsets)
        np.copyto(nearness, 0, where=~np.isfinite(nearness))
        nearest = np.array([nearness.argmin(axis=1), nearness.argmax(axis=1)])
        self._can_leave = nearness[each, nearest] * [[-1], [1]] > 0
        self._ends = truths.T[stops(nearest)]
        if (unordered := ~self._can_leave.any(axis=0)).any():
            elsewhere, self._can_leave[0, unordered] = gone[unordered] * counts, True
            self._ends[:, 0, unordered] = elsewhere @ truths.T / elsewhere.sum(axis=1)[:, None]
        self._mean_others = fits @ others.T * self._same_input
        falls = fits @ strengths.T * self._same_input - self._mean_others * self._ends
        self._to_rules = np.eye(n_rules, dtype=x.dtype)[rules]
        self.changes = falls * self._can_leave[..., None] @ self._to_rules
        self.own = self.changes[..., each, rules]

    def by_category(self, examples: Mask) -> tuple[Indices, Array]:
        """As `changes`, with their rules, if all of a rule's rows had one category of its set.

        `examples` is (conditions, rows), and marks a row of each category.
        """
        places, rows = np.nonzero(examples & (self._truths > 0))
        falls = self._mean_others[places] * (self._truths[:, rows].T - self._ends[0, 0, places])
        return self.rules[places], falls @ self._to_rules

    def kept(self, values: Array, class_scores: Array | None = None) -> Array:
        """For each condition, the share of its rule's change that the book keeps.

        `values` is (rules, outputs). With the (classes, rows) scores of three classes or more, a
        class must gain on the others too.
        """
        stated = values[self.rules]
        kept = np.vecdot(self.changes[0].sum(axis=0) @ values, stated)
        if class_scores is not None:
            kept -= np.maximum(self._gains_of_the_rest(stated, class_scores), 0)
        own = self.own[0].sum(axis=0) * np.vecdot(stated, stated)
        return np.divide(kept, own, out=np.ones_like(kept), where=own > 0)

    def _gains_of_the_rest(self, stated: Array, scores: Array) -> Array:
        """What each condition adds to the log of the other classes' odds, times its amount."""
        count = min(int(np.clip(_MOST_CELLS / 10 / stated.size, *_ODDS_ROWS)), scores.shape[1])
        draws = (np.arange(len(stated) * count) + 0.5) / count  # evenly, among each rule's rows
        drawn = self._fits.cumsum(dtype=float).searchsorted(draws).reshape(-1, count)
        drawn = drawn.clip(max=self._fits.size - 1) % scores.shape[1]
        gains, stated = np.zeros(len(stated)), stated.astype(scores.dtype)
        for first in np.unique(self._same_input.argmax(axis=1)):
            moved = np.flatnonzero(self._same_input[first])
            others, truths, amounts = self._others[moved], self._truths[moved], stated[moved].T
            ways = np.argwhere(self._can_leave & self._same_input[first])
            for block in blocks(len(ways), count * (len(moved) + len(scores))):
                directions, places = ways[block].T
                rows, ends = drawn[places], self._ends[0, directions, places][:, moved].T[..., None]
                falls = others[:, rows] * (truths[:, rows] - ends)
                is_own = (stated[places] != 0).T[..., None]
                before = scores[:, rows] - 1e4 * is_own.astype(scores.dtype)
                after = before - np.tensordot(amounts, falls, 1)
                np.add.at(gains, places, (_logsumexp(before) - _logsumexp(after)).mean(axis=1))
        return gains * stated.sum(axis=1)


def outermost_of(x: Array) -> Indices:
    """(2, lines): the places of each line's lowest number and of its highest."""
    return np.array([np.fmin(x, np.inf).argmin(axis=1), np.fmax(x, -np.inf).argmax(axis=1)])


def _logsumexp(scores: Array) -> Array:
    largest = scores.max(axis=0)
    return largest + np.log(np.exp(np.maximum(scores - largest, -50)).sum(axis=0))


def kept_shares(book: FuzzySystem, rows: Array) -> Array:
    """For each of `book.rules`, the least share that the book keeps as one input leaves it.

    It is at most 1. Cases are averaged and not added, so theirs is 1.
    """
    shares = np.ones(len(book.rules))
    if book.averages or not book.rules or not len(rows):
        return shares
    owned = [(place, c) for place, rule in enumerate(book.rules) for c in rule.conditions]
    rows = rows[some_of(len(rows), max(_MOST_CELLS // len(owned), 1))]
    known, truths, others, x = book.truths(rows), *np.ones((3, len(owned), len(rows)))
    for line, (place, condition) in enumerate(owned):
        variable, column = book.input(condition.input), rows[:, book.place_of(condition.input)]
        truths[line], x[line] = known[condition], np.nan
        for other in set(book.rules[place].conditions) - {condition}:
            others[line] *= known[other]
        if isinstance(variable, NumberInput) and condition.term != BLANK:
            x[line] = np.where(variable.is_blank(column), np.nan, variable.cleaned(column))
    rules, inputs = np.array([(place, book.place_of(c.input)) for place, c in owned]).T
    on_rows = truths, others, x, outermost_of(x), np.ones(len(rows))
    agreement = Agreement(len(shares), rules, inputs, *on_rows)
    values, n_classes = book.consequents[:-1], len(book.output_names) * bool(book.class_target)
    if n_classes == 2:
        values = np.diff(values)
    elif book.link == "identity":
        values = values / book.spans
    kept = agreement.kept(values, book.scores(rows) if n_classes > 2 else None)
    np.minimum.at(shares, rules, kept)
    return shares
