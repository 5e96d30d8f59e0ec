"""Each rule's evidence: the rows that it fits, and what they show beside what it states.

`rows` are encoded. `values` is (rows, targets), with a class as its place among the classes.
Rules are measured a class at a time, so memory grows with the rows alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import (
    brief_text,
    change_text,
    counted,
    grouped_text,
    share_text,
    term_text,
)
from fuzzyweb.rules.system import FuzzySystem, blocks

FITS = 0.5
"""A rule fits the rows on which its strength is at least this."""

_ODDS_PRIOR = 0.05  # a ridge on a log factor, which would be infinite for rows of one class
_CASE_TAIL = 0.05  # a true case lies within the middle 90% of its rows,
_CASE_SLACK = 0.02  # give or take this share of the range, for rows that all have one value


@dataclass(frozen=True)
class Reading:
    """What a rule states of one target or class, and what its rows show.

    For a case, both are values or probabilities. For an effect, both are amounts or factors:
    `shown` is the one that would fit the rows best, with the other rules as they are.
    `average` is the mean target of the rows that the rule fits, or the class's share of them.
    """

    output: str
    stated: float
    shown: float | None
    average: float | None
    agrees: bool


@dataclass(frozen=True)
class Evidence(Reading):
    """Its own reading is of the output on which the rule says most. `share` is of all rows."""

    number: int
    rows: int
    share: float
    sentence: str
    other_targets: list[Reading] = field(default_factory=list)


def rule_evidence(
    book: FuzzySystem, rows: Array, values: Array, weights: Array | None = None
) -> list[Evidence]:
    """One for each of `book.rules`. A row with no weight or no target value plays no part."""
    measurement = _Measurement(book, rows, values, weights)
    by_class = sorted(book.rules, key=lambda rule: rule.consequent.subject or 0)
    found = {rule.number: measurement.evidence(rule) for rule in by_class}
    return [found[rule.number] for rule in book.rules]


def true_rules(book: FuzzySystem, rows: Array, values: Array) -> list[bool]:
    """Which rules are true when read alone, on rows that training never saw.

    An effect is true if it fits a row, if what the other rules leave unexplained has its sign
    when weighted by its strength, and if its contribution's deviation is at most twice the
    prediction's. A case is true if it fits a row and states a value within the middle 90% of
    such rows, or their commonest class.
    """
    measurement = _Measurement(book, rows, values, None)
    return [measurement.is_true(rule) for rule in book.rules]


def fitted_rows(book: FuzzySystem, number: int, rows: Array) -> Mask:
    return book.strength(book.rule(number), rows) >= FITS


class _Measurement:
    """A book's rules against some rows. What the rules have in common is worked out once."""

    def __init__(
        self, book: FuzzySystem, rows: Array, values: Array, weights: Array | None
    ) -> None:
        self.book, self.rows, self.values = book, rows, values
        self.is_case = FORMS[book.form].averages
        weights = np.ones(len(rows)) if weights is None else np.asarray(weights, dtype=float)
        weights = np.where(np.isfinite(values).all(axis=1), weights, 0)
        self.counts = weights > 0
        self._class_score: dict[int, Array] = {}  # of the latest class alone
        self.is_weighted = self.counts.any() and np.ptp(weights[self.counts]) > 0
        self.weights = weights / weights[self.counts].mean() if self.counts.any() else weights

    def evidence(self, rule: Rule) -> Evidence:
        strength = self.book.strength(rule, self.rows) * self.counts
        fits = np.flatnonzero(strength >= FITS)
        first, *others = readings = list(self._readings(rule, strength, fits))
        n_rows = len(fits)
        share = min(float(self.weights[fits].sum() / self.weights.sum()), 1) if n_rows else 0.0
        portion = share_text(share) + " by weight" * bool(self.is_weighted)
        sentence = _sentence(self.book, n_rows, portion, readings)
        return Evidence(
            **vars(first),
            number=rule.number,
            rows=n_rows,
            share=share,
            sentence=sentence,
            other_targets=others,
        )

    def is_true(self, rule: Rule) -> bool:
        strength = self.book.strength(rule, self.rows) * self.counts
        places = np.flatnonzero(self.counts)
        fits = np.flatnonzero(strength >= FITS)
        if not all(reading.agrees for reading in self._readings(rule, strength, fits)):
            return False
        return self.is_case or all(
            abs(rule.values[output]) * strength.std() <= 2 * self._scores(output, places).std()
            for output in self._outputs(rule)
        )

    def _outputs(self, rule: Rule) -> list[int]:
        """Those that the rule speaks of, the one on which it says most first."""
        if self.book.class_target:
            subject = rule.consequent.subject
            return [int(np.argmax(rule.values)) if subject is None else subject]
        sizes = np.abs(np.subtract(rule.values, self.is_case * self.book.consequents[-1]))
        if not LINKS[self.book.link].multiplies:
            sizes /= self.book.spans
        order = np.argsort(-sizes, kind="stable").tolist()
        return [output for output in order if self.is_case or sizes[output]] or order[:1]

    def _readings(self, rule: Rule, strength: Array, fits: Indices) -> Iterator[Reading]:
        for output in self._outputs(rule):
            name, stated = self.book.output_names[output], rule.consequent.numbers[output]
            if not len(fits):
                yield Reading(name, stated, None, None, agrees=False)
                continue
            average = float(np.average(self._outcomes(output, fits), weights=self.weights[fits]))
            if self.is_case:
                yield Reading(
                    name, stated, average, average, self._is_typical(stated, output, fits)
                )
                continue
            shown = self._best_effect(rule.values[output], output, strength)
            agrees = bool(np.sign(shown) == np.sign(rule.values[output]))
            shown = float(LINKS[self.book.link].stated(np.array(shown)))
            yield Reading(name, stated, shown, average, agrees)

    def _outcomes(self, output: int, chosen: Indices) -> Array:
        if self.book.class_target:
            return (self.values[chosen, 0] == output).astype(float)
        return self.values[chosen, output].astype(float)

    def _is_typical(self, stated: float, output: int, fits: Indices) -> bool:
        weights = self.weights[fits] / self.weights[fits].sum()
        if self.book.class_target:
            shares = np.bincount(self.values[fits, 0].astype(int) + 1, weights, output + 2)
            return bool(shares[output + 1] >= shares.max())
        gaps = (self._outcomes(output, fits) - stated) / self.book.spans[output]
        below, above = weights[gaps <= _CASE_SLACK].sum(), weights[gaps >= -_CASE_SLACK].sum()
        return bool(min(below, above) >= _CASE_TAIL)

    def _best_effect(self, effect: float, output: int, strength: Array) -> float:
        """Before the link: least squares for a number, and maximum likelihood for a class."""
        active = np.flatnonzero(strength > 0)
        if self.book.link == "log":
            active = active[self.values[active, output] > 0]
        strength, weights = strength[active], self.weights[active]
        without = self._scores(output, active) - effect * strength
        outcomes = self._outcomes(output, active)
        if self.book.class_target:
            return _best_log_factor(effect, without, strength, outcomes, weights)
        unexplained = LINKS[self.book.link].score_of(outcomes) - without
        weights = weights * strength
        return float(weights @ unexplained / (weights @ strength)) if len(active) else 0.0

    def _scores(self, output: int, chosen: Indices) -> Array:
        """The whole book's score for a target, or its log odds of a class against the rest."""
        if not self.book.class_target:
            return self._all_scores[output][chosen]
        if len(self.book.output_names) == 2:
            return (self._all_scores[output] - self._all_scores[1 - output])[chosen]
        if output not in self._class_score:
            score = np.zeros(len(self.rows))
            for rule in (rule for rule in self.book.all_rules if rule.values[output]):
                score += rule.values[output] * self.book.strength(rule, self.rows)
            self._class_score = {output: score}
        own = self._class_score[output][chosen]
        log_probability = np.minimum(own - self._log_total_odds[chosen], -1e-15)
        return log_probability - np.log(-np.expm1(log_probability))

    @cached_property
    def _all_scores(self) -> Array:
        return np.hstack([self.book.scores(self.rows[block]) for block in blocks(len(self.rows))])

    @cached_property
    def _log_total_odds(self) -> Array:
        totals = np.empty(len(self.rows))
        for block in blocks(len(self.rows)):
            scores = self.book.scores(self.rows[block])
            largest = scores.max(axis=0)
            totals[block] = largest + np.log(np.exp(scores - largest).sum(axis=0))
        return totals


def _best_log_factor(
    start: float, log_odds: Array, strength: Array, outcomes: Array, weights: Array
) -> float:
    """Logistic regression on one rule's strength, by Newton steps kept inside a bracket."""
    weights = weights * strength
    low, high = -50.0, 50.0
    effect = float(np.clip(start, low, high))
    for _ in range(60):
        probabilities = 0.5 + 0.5 * np.tanh((log_odds + effect * strength) / 2)
        slope = weights @ (outcomes - probabilities) - _ODDS_PRIOR * effect
        curvature = weights @ (strength * probabilities * (1 - probabilities)) + _ODDS_PRIOR
        step = float(slope / curvature)
        if abs(step) < 1e-3:
            return effect + step
        low, high = (effect, high) if slope > 0 else (low, effect)
        effect = effect + step if low < effect + step < high else (low + high) / 2
    return effect


def _sentence(book: FuzzySystem, n_rows: int, portion: str, readings: list[Reading]) -> str:
    if not n_rows:
        return "Fits none of the rows."
    found = [_finding(book, reading) for reading in readings]
    if len(book.targets) > 1:
        found = [f"{term_text(r.output)} {text}" for r, text in zip(readings, found, strict=True)]
    return f"Fits {counted(n_rows, 'row')} ({portion}): {'; '.join(found)}."


def _finding(book: FuzzySystem, reading: Reading) -> str:
    assert reading.average is not None
    assert reading.shown is not None
    if book.class_target:
        seen = f"{share_text(reading.average)} {term_text(reading.output)}"
    else:
        span = book.spans[book.output_names.index(reading.output)]
        seen = f"average {brief_text(reading.average, span)}"
    if FORMS[book.form].averages:
        stated = share_text(reading.stated) if book.class_target else grouped_text(reading.stated)
        return f"{seen}, where the rule states {stated}"
    is_factor, odds = LINKS[book.link].multiplies, "odds " * bool(book.class_target)
    shown, stated = (change_text(change, is_factor) for change in (reading.shown, reading.stated))
    return f"{seen}, showing {odds}{shown} where the rule states {stated}"
