"""Each rule's evidence: the rows that it fits, what they show, and a verdict that can fail."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.explaining import findings
from fuzzyweb.rules.explaining.agreement import LEAST_KEPT, kept_shares
from fuzzyweb.rules.explaining.amounts import shown_amounts
from fuzzyweb.rules.explaining.findings import Finding, joined
from fuzzyweb.rules.explaining.observations import Observations, rows_that_fit
from fuzzyweb.rules.explaining.readings import FEWEST_ROWS, Reading, averages, reading, spoken_of
from fuzzyweb.rules.explaining.surroundings import Surroundings
from fuzzyweb.rules.explaining.twins import twin_groups
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import counted, name_text, share_text
from fuzzyweb.rules.system import FuzzySystem, with_value_everywhere
from fuzzyweb.rules.variables import BLANK, NumberInput


@dataclass(frozen=True)
class Evidence:
    """`rows`, `share` and `average` are of the rows that the rule fits, and `others` is the average
    of the rest. `readings` begin with the output on which the rule says most."""

    rows: int
    share: float
    average: float | None
    others: float | None
    argues: bool
    readings: list[Reading]
    finding: Finding


def rule_evidence(
    book: FuzzySystem,
    data: Observations,
    *,
    training: Array | None = None,
    table: list[Array] | None = None,
    brief: bool = False,
) -> list[Evidence]:
    """One for each of `book.rules`.

    Twins and arguments are sought among the `training` rows, if there are such. `table` has the
    rows of every part of the table, so that a rule's count can be checked against the whole file.
    `brief` is for a book fresh from the learner, on its training rows. It leaves out what could
    only repeat the learner: the amounts, and the test of agreement unless a rule was written.
    """
    if not book.rules:
        return []
    book, data = with_value_everywhere(book), data.usable()
    training = data.rows if training is None else training
    kept: Array = np.ones(len(book.rules))
    if not brief or any(rule.pin != "none" for rule in book.rules):
        kept = kept_shares(book, training)
    gatherer = _Gatherer(book, data, twin_groups(book, training), table, brief)
    return [gatherer.evidence(*pair) for pair in zip(book.rules, kept.tolist(), strict=True)]


class _Gatherer:
    """Gathers the evidence of one rule after another. What they share is worked out once."""

    def __init__(
        self,
        book: FuzzySystem,
        data: Observations,
        twins: dict[str, tuple[str, ...]],
        table: list[Array] | None,
        brief: bool,
    ) -> None:
        self._book, self._data, self._twins, self._table = book, data, twins, table
        self._total_weight, self._is_weighted = data.weights.sum(), bool(data.weights.min() < 1)
        self._amounts = {} if book.averages or brief else shown_amounts(book, data)
        self._surroundings = None if book.averages else Surroundings(book, data)

    def evidence(self, rule: Rule, kept: float) -> Evidence:
        book, data, outputs = self._book, self._data, spoken_of(self._book, rule)
        fits = rows_that_fit(book, rule, data.rows)
        judged, count = self._judged_rows(rule, fits)
        readings = [
            reading(book, rule, output, data, judged, self._amounts.get((rule.number, output)))
            for output in outputs
        ]
        # A rule is contradicted if it is so for any of its targets.
        first, *others = sorted(readings, key=lambda each: each.verdict != "contradicted")
        # The figures behind an effect's verdict can wait, unless they differ from what it states.
        reason = findings.shown_text(book, first)
        can_wait = not book.averages and first.outcome in ("as stated", "open")
        details = [
            reason * can_wait,
            findings.average_interval_text(book, first),
            *(self._aside(each) for each in others if judged.any()),
            "" if judged is fits else f"Each condition holds by half in {self._count(rule, fits)}.",
            *self._blanks(rule),
        ]
        argues = kept < LEAST_KEPT
        twins = (self._twins.get(condition.input) for condition in rule.conditions)
        finding = Finding(
            rule.number,
            self._sentence(rule, first, judged, count, reason * (not can_wait)),
            first.verdict,
            findings.opening_text(first),
            findings.argument_text(kept) if argues else "",
            joined(*details),
            [findings.names_text(group) for group in dict.fromkeys(twins) if group],
        )
        plain = readings[0].average, readings[0].others
        if judged is not fits:
            plain = averages(data.outcomes(book, outputs[0]), data.weights, fits)
        return Evidence(int(fits.sum()), self._share(fits), *plain, argues, readings, finding)

    def _judged_rows(self, rule: Rule, fits: Mask) -> tuple[Mask, str]:
        """A case that fits few rows can still decide many, if no other case fits those better."""
        if self._book.averages:
            leads = self._leaders == rule.number
            if leads.any() and leads.sum() >= min(fits.sum(), FEWEST_ROWS):
                return leads, f"Has the most say in {self._portion(leads)}"
        return fits, f"Fits {self._count(rule, fits)}"

    @cached_property
    def _leaders(self) -> Indices:
        """For each row, the number of the case with the largest vote."""
        numbers = np.array([rule.number for rule in self._book.all_rules])
        return numbers[self._book.leaders(self._data.rows)]

    def _sentence(self, rule: Rule, first: Reading, judged: Mask, count: str, reason: str) -> str:
        book, typical, confounders = self._book, "", ""
        if self._surroundings:
            names = self._surroundings.confounders(rule, first, judged)
            confounders = findings.confounders_text(rule, names)
            if book.class_target:
                before, after = self._surroundings.probabilities(rule, judged)
                typical = findings.probabilities_text(before, after)
        if not judged.any():
            return joined(f"{count}.", typical)
        target = f"For {name_text(first.output)}:" if len(book.targets) > 1 else ""
        plain = f"{count}: {findings.averages_text(book, first)}"
        return joined(target, reason, plain, confounders, typical)

    def _count(self, rule: Rule, fits: Mask) -> str:
        if not self._table:
            return self._portion(fits)
        in_all = sum(int(rows_that_fit(self._book, rule, rows).sum()) for rows in self._table)
        here = counted(int(fits.sum()), "row") if fits.any() else "none of these rows"
        return f"{here} ({in_all:,} in the whole table)"

    def _portion(self, chosen: Mask) -> str:
        if not chosen.any():
            return "none of these rows"
        share = share_text(self._share(chosen)) + " by weight" * self._is_weighted
        return f"{counted(int(chosen.sum()), 'row')} ({share})"

    def _share(self, chosen: Mask) -> float:
        return float(self._data.weights[chosen].sum() / self._total_weight)

    def _aside(self, other: Reading) -> str:
        shown = findings.shown_text(self._book, other)
        plain = f"Its rows {findings.averages_text(self._book, other)}"
        target = f"For {name_text(other.output)}:"
        return joined(target, findings.opening_text(other), shown, plain)

    def _blanks(self, rule: Rule) -> Iterator[str]:
        """A spreadsheet's filter would leave these rows out."""
        for condition in rule.conditions:
            place = self._book.place_of(condition.input)
            variable = self._book.inputs[place]
            if not isinstance(variable, NumberInput) or condition.term == BLANK:
                continue
            parts = self._table or [self._data.rows]
            blanks = (rows[variable.is_blank(rows[:, place])] for rows in parts)
            if any(len(rows) and rows_that_fit(self._book, rule, rows).any() for rows in blanks):
                yield findings.blanks_text(variable)
