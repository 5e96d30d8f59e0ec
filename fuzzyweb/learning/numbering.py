"""A rule's number stays with that rule through training, and never goes to an unrelated one."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from fuzzyweb.learning.constants import COMMIT
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.system import FuzzySystem


def with_numbers_kept(
    book: FuzzySystem, problem: Problem, keep: Collection[int] = ()
) -> FuzzySystem:
    """Each starting rule's number goes to the rule that is most like it, or else is retired.

    Pinned rules and those in `keep` have the right numbers already.
    """
    had = {rule.number for rule in problem.book.rules}
    if not had:
        return book
    numbers = {r.number: r.number for r in book.rules if r.pin != "none" or r.number in keep}
    for _, new, old in sorted(_likenesses(book, problem), reverse=True):
        if new not in numbers and old not in numbers.values():
            numbers[new] = old
    taken = {*had, *book.retired, *(rule.number for rule in book.on_and_off)}
    unused = (number for number in count(1) if number not in taken)
    rules = (
        replace(r, number=numbers.get(r.number) or (next(unused) if r.number in had else r.number))
        for r in book.rules
    )
    return replace(book, rules=tuple(rules), retired=book.retired | had)


def _likenesses(book: FuzzySystem, problem: Problem) -> Iterator[tuple[float, int, int]]:
    """For each related pair: how alike they are, the new rule's number, and the starting one's."""
    start, rows = problem.book, problem.sample.rows
    together = _standardised(book, rows) @ _standardised(start, rows).T
    if not book.averages:  # an effect may have been turned round
        together = np.abs(together)
    for new, correlations in zip(book.rules, together.tolist(), strict=True):
        inputs = {condition.input for condition in new.conditions}
        for old, correlation in zip(start.rules, correlations, strict=True):
            likeness = correlation + 2 * (new.antecedent == old.antecedent)
            shares = any(condition.input in inputs for condition in old.conditions)
            if (
                shares
                and likeness > COMMIT.same_rule
                and new.consequent.subject == old.consequent.subject
            ):
                yield likeness, new.number, old.number


def _standardised(book: FuzzySystem, rows: Array) -> Array:
    strengths = book.strengths(rows)[:-1]
    centred: Array = strengths - strengths.mean(axis=1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12)
