"""What else is true of an effect's rows, which a reader of its plain averages needs to know."""

from functools import cached_property

import numpy as np
from scipy.special import expit

from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.explaining.amounts import OtherClasses
from fuzzyweb.rules.explaining.observations import Observations, some_of
from fuzzyweb.rules.explaining.readings import Reading
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.system import FuzzySystem

_MOST_ROWS = 2000
_PLAIN = (0.5, 1.5)  # averages that differ by such multiples of a rule's own part do show it
_LEAST_BLAME = 0.25  # of the rule's own part, for the other rules to be the reason
_EXPLAINED, _MOST_NAMED = 0.75, 3  # so much of the gap, by at most so many inputs


class Surroundings:
    """Each `fits` is a mask over all of `data`, of which a sample is used."""

    def __init__(self, book: FuzzySystem, data: Observations) -> None:
        self._book, self._data, self._chosen = book, data, some_of(len(data), _MOST_ROWS)
        self._weights = data.weights[self._chosen]
        self._truths = book.truths(data.rows[self._chosen])
        self._strengths = book.shares_of(self._truths, (len(self._chosen),))

    def probabilities(self, rule: Rule, fits: Mask) -> tuple[float, float]:
        """Of the rule's class, at its rows' mean log odds: without the rule, and with all of it."""
        subject, weights = rule.consequent.subject or 0, self._weights * fits[self._chosen]
        weights, effect = weights if weights.any() else self._weights, rule.values[subject]
        strengths = self._strengths[self._book.rule_places[rule.number]]
        without = self._log_odds[subject] - effect * strengths
        typical = weights @ without / weights.sum()
        before, after = expit(np.array([typical, typical + effect])).clip(1e-9, 1 - 1e-9)
        return float(before), float(after)

    def confounders(self, rule: Rule, reading: Reading, fits: Mask) -> list[str]:
        """The few inputs whose rules keep the plain averages from showing this one, if they do."""
        inside, outside = self._weights * fits[self._chosen], self._weights * ~fits[self._chosen]
        if not (inside.any() and outside.any()):
            return []
        inside, outside = inside / inside.sum(), outside / outside.sum()
        pulls = self._pulls(self._book.output_names.index(reading.output))
        gaps = pulls * (self._strengths @ (inside - outside))[:-1]
        place = self._book.rule_places[rule.number]
        own, gaps[place] = gaps[place], 0
        if not own or _PLAIN[0] <= (ratio := self._plain_gap(reading, fits) / own) <= _PLAIN[1]:
            return []
        blames = gaps / own * np.sign(ratio - 1)
        if blames.sum() < _LEAST_BLAME:
            return []
        # A rule's blame goes to its conditions, by how much each differs between the two sets.
        owners, inputs, truths = self._conditions
        moves = np.abs(truths @ (inside - outside)) / (truths @ (inside + outside) + 1e-12) + 1e-12
        by_input = np.bincount(inputs, (blames / np.bincount(owners, moves))[owners] * moves)
        ranked = np.argsort(-by_input, kind="stable")
        totals = np.cumsum(by_input[ranked].clip(0))
        needed = int(np.searchsorted(totals, _EXPLAINED * totals[-1])) + 1
        return [self._book.input_names[place] for place in ranked[: min(needed, _MOST_NAMED)]]

    def _pulls(self, output: int) -> Array:
        """What each rule adds to a target's score, or roughly to a class's log odds."""
        values = self._book.consequents[:-1]
        if not self._book.class_target:
            return values[:, output]
        rivals = self._class_weights * (np.arange(values.shape[1]) != output)
        return values[:, output] - values @ rivals / rivals.sum()

    def _plain_gap(self, reading: Reading, fits: Mask) -> float:
        """Between the averages of a rule's rows and of the others, on the scale of the score."""
        means = np.array([reading.average, reading.others], dtype=float)
        if self._book.class_target:  # half a row of each kind keeps the odds finite
            n_rows = np.array([fits.sum(), (~fits).sum()])
            means = (n_rows * means + 0.5) / (n_rows * (1 - means) + 0.5)
        inside, outside = means if self._book.link == "identity" else np.log(means.clip(1e-300))
        return float(inside - outside)

    @cached_property
    def _conditions(self) -> tuple[Indices, Indices, Array]:
        """For each condition of each rule: the places of the rule and the input, and its truths."""
        book, truths = self._book, self._truths
        owned = [(place, c) for place, rule in enumerate(book.rules) for c in rule.conditions]
        owners, inputs = np.array([(place, book.place_of(c.input)) for place, c in owned]).T
        return owners, inputs, np.array([truths[c] for _, c in owned])

    @cached_property
    def _log_odds(self) -> dict[int, Array]:
        """Of each class that a rule speaks for, against the rest."""
        scores = self._book.consequents.T @ self._strengths
        subjects = {rule.consequent.subject or 0 for rule in self._book.rules}
        others = OtherClasses([scores])
        return {k: scores[k] - others.log_odds(k, scores[k]) for k in subjects}

    @cached_property
    def _class_weights(self) -> Array:
        codes, n_classes = self._data.values[:, 0].astype(int), len(self._book.output_names)
        return np.bincount(codes + 1, self._data.weights, n_classes + 1)[1:] + 1e-12
