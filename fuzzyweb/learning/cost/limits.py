"""What every learned effect must be: in agreement with its book, and supported by its rows."""

from functools import cached_property

import numpy as np

from fuzzyweb.learning.constants import LIMIT
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.explaining.agreement import HALF, Agreement


def lack_rows(strengths: Array, factors: Array, headroom: float = 0) -> Mask:
    """Whether each rule fits too few rows, or has a condition that rests on the few it leaves out.

    `factors` is (rules, conditions, rows). A slope over most rows rests on them all.
    """
    leave_few = _count(factors < HALF - headroom) < LIMIT.rows
    full = _count(factors[leave_few] >= 2 * HALF) / factors.shape[-1]
    leave_few[leave_few] = (full > 0.5) & (full < 1)
    return leave_few.any(axis=1) | (_count(strengths >= HALF + headroom) < LIMIT.rows)


def _count(mask: Mask) -> Indices:
    """Along the last axis. Counting bits is several times faster than `sum`."""
    return np.bitwise_count(np.packbits(mask, axis=-1)).sum(axis=-1)


class Limits:
    """`at` are the factors, strengths, values and scores. Only `judged` rules can fail."""

    def __init__(
        self, problem: Problem, agreement: Agreement | None, judged: Mask, *at: Array
    ) -> None:
        self._problem, self._agreement, self._judged = problem, agreement, judged
        self._factors, self._strengths, self._values, self._scores = at

    @cached_property
    def _changes(self) -> tuple[np.ndarray, Array]:
        """For each way of leaving a condition: its rule, and the fall in every rule's strength."""
        agreement, values = self._agreement, self._values
        if not agreement:
            return np.empty(0, int), np.empty((0, len(values)))
        binds = (agreement.own > 0) & self._judged[agreement.rules]
        binds[1] &= (agreement.changes[1] != agreement.changes[0]).any(axis=-1)
        rules, falls = agreement.rules[np.nonzero(binds)[-1]], agreement.changes[binds]
        if (examples := self._problem.inputs.examples[agreement.inputs]).any():
            # Or a set could take in a category only for another rule to cancel it there.
            own, more = agreement.by_category(examples)
            counts = self._judged[own] & (more[np.arange(len(own)), own] > 0)
            rules, falls = np.append(rules, own[counts]), np.vstack([falls, more[counts]])
        falls *= values.any(axis=1)  # a rule may be left out
        # The fall in another rule varies from row to row, and is counted as a little less kind.
        along = values[rules] @ values.T
        variation = np.maximum(np.abs(falls) - np.square(falls), 0) * along
        variation[np.arange(len(rules)), rules] = 0
        deviation = np.sqrt(np.vecdot(variation, along)[:, None] + 1e-30)
        return rules, falls - LIMIT.caution * variation / deviation

    def margins(self, kept: float = LIMIT.kept_aim) -> tuple[Array, Array, Array]:
        """By how much each way of leaving keeps more than that, and the two factors of the margin's
        gradient by the values: one for each rule, and one for each output."""
        rules, falls = self._changes
        falls, stated = falls.copy(), self._values[rules]
        falls[np.arange(len(rules)), rules] *= 1 - kept
        return np.vecdot(falls @ self._values, stated), falls, stated

    def keeps_at_most(self, kept: float) -> Mask:
        return np.bincount(self._changes[0], self.margins(kept)[0] <= 0, len(self._judged)) > 0

    @cached_property
    def argues(self) -> Mask:
        return self.keeps_at_most(LIMIT.kept)

    @cached_property
    def broken(self) -> Mask:
        problem, agreement, broken = self._problem, self._agreement, self.argues.copy()
        if agreement and problem.loss.has_subjects:
            fails = agreement.kept(self._values, self._scores) < LIMIT.kept
            broken[agreement.rules[fails]] = True
        if problem.needs_support:
            broken |= lack_rows(self._strengths[:-1], self._factors, problem.headroom)
            if not problem.has_classes:  # one row's log loss cannot outweigh many others'
                broken |= self._rests_on_odd_rows()
        return broken & self._judged

    def _rests_on_odd_rows(self) -> Mask:
        """By the jackknife: how far each amount would shrink without its most favourable rows."""
        loss, strengths, values = self._problem.loss, self._strengths, self._values
        gram = (strengths * loss.weights) @ strengths.T
        gram += np.diag(1e-5 * gram.diagonal() + 1e-3)
        pulls = np.linalg.inv(gram) @ strengths
        leverage = np.vecdot(pulls.T, strengths.T) * loss.weights
        residual = loss.derivatives(self._scores).residual / np.maximum(1 - leverage, 0.01)
        influence = pulls[:-1] * (values.astype(residual.dtype) @ residual)
        few = min(LIMIT.rows - 1, len(leverage))
        lost = np.partition(influence, -few, axis=1)[:, -few:].sum(axis=1)
        share = LIMIT.odd_rows_share - 3 * self._problem.headroom
        return lost > share * np.vecdot(values, values)
