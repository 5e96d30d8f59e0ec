"""A rule book's arithmetic, step by step. A language only says how to write a step down."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.exports.outline import (
    Program,
    addends_by_output,
    defaults,
    held_targets,
    rule_name,
    statements,
    voting_rules,
)
from fuzzyweb.exports.symbols import Symbol
from fuzzyweb.rules.defuzzifiers import WeightedAverage
from fuzzyweb.rules.spelling import name_text

_LARGEST_EXPONENT = 700  # beyond it, Python and PostgreSQL stop with an error


class Outcome(NamedTuple):
    """For each output: its score, and its prediction.

    No rule covers a row if any test in `holes` holds. A classical book has one for each output.
    """

    scores: list[Symbol]
    predictions: list[Symbol]
    holes: list[str]


class Steps(Program):
    """A program that can give names to values."""

    @abstractmethod
    def let(self, label: str, value: Any, comment: str = "") -> Symbol:
        """Work a value out once. Its name serves from the next stage on."""

    def stage(self, name: str) -> None:
        """Begin the next stage, where a language has such a thing."""

    def fold(self, norm: str, label: str, values: Sequence[Any]) -> Any:
        return self.let(label, self.joined(norm, values))

    def outcome(self) -> Outcome:
        book = self.book
        self.stage("terms")
        terms = {s: self.let(str(s), self.membership(s)) for s in statements(book)}
        self.stage("rules")
        votes = [
            self.let(rule_name(book, rule), self.vote(rule, terms, rule.weight), str(rule))
            for rule in voting_rules(book)
        ]
        return self.concluded(votes) if book.is_classical else self._linked(votes)

    def concluded(self, votes: Sequence[Symbol]) -> Outcome:
        """Of a Sugeno book."""
        book, addends = self.book, addends_by_output(self.book)
        self.stage("totals")
        totals = [
            self.fold("sum", f"votes for {name_text(name)}", [votes[a.place] for a in own] or [0])
            for name, own in zip(book.output_names, addends, strict=True)
        ]
        holes = [f"{total} <= 0" for total in totals]
        self.stage("divisors")
        divisors = [
            self.let(f"divisor of {name_text(output.name)}", self.where(hole, 1, total))
            if isinstance(output.defuzzifier, WeightedAverage) and own
            else None
            for output, own, total, hole in zip(book.outputs, addends, totals, holes, strict=True)
        ]
        return self.defaulted(self._scores(votes, divisors), holes)

    def defaulted(self, scores: list[Symbol], holes: list[str]) -> Outcome:
        predictions = [
            self.where(hole, self.default(place), self._finished(place, score))
            for place, (score, hole) in enumerate(zip(scores, holes, strict=True))
        ]
        return Outcome(scores, predictions, holes)

    def default(self, output: int) -> Any:
        """What a classical output gives where no rule fires."""
        return self.plus_last(output, defaults(self.book)[output])

    def _linked(self, votes: Sequence[Symbol]) -> Outcome:
        book, total, holes = self.book, None, []
        if book.averages:
            self.stage("totals")
            total = self.fold("sum", "all votes", votes)
            holes.append(f"{votes[-1]} > 0.5 * {total}")
        linked = scores = self._scores(votes, [total] * len(book.output_names))
        if book.link == "log":
            linked = self._exponentials("products", "product for", scores)
        elif book.link == "softmax":
            self.stage("best")
            best = self.fold("max", "best score", scores)
            odds = self._exponentials("odds", "odds of", [score - best for score in scores])
            self.stage("totals")
            total = self.fold("sum", "all odds", odds)
            linked = [each / total for each in odds]
        return Outcome(scores, [self._finished(*each) for each in enumerate(linked)], holes)

    def _scores(self, votes: Sequence[Symbol], totals: Sequence[Symbol | None]) -> list[Symbol]:
        """Votes are divided first, as the products of very faint ones would lose their digits."""
        scores, addends = [], addends_by_output(self.book)
        self.stage("scores")
        for name, total, own in zip(self.book.output_names, totals, addends, strict=True):
            shares = (votes[a.place] if total is None else votes[a.place] / total for a in own)
            amounts = [share * self.amount(a) for share, a in zip(shares, own, strict=True)]
            scores.append(self.fold("sum", f"score of {name_text(name)}", amounts or [0]))
        return scores

    def _exponentials(self, stage: str, label: str, scores: Sequence[Symbol]) -> list[Symbol]:
        self.stage(stage)
        exponents: Any = (score.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT) for score in scores)
        named = zip(self.book.output_names, exponents, strict=True)
        return [self.let(f"{label} {name_text(name)}", np.exp(power)) for name, power in named]

    def _finished(self, output: int, value: Symbol) -> Symbol:
        target = held_targets(self.book).get(output)
        return self.plus_last(output, value.clip(target.low, target.high) if target else value)
