"""Propose a change to a committed model's rules. The caller tunes it and decides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.model import Indices, Model
from fuzzyweb.learning.tuning import Tangent
from fuzzyweb.rules.arrays import Array

Wording: TypeAlias = tuple[int, ...]
"""A rule's row of `Model.conditions`."""

SHORTLIST = 24
NEW_WEIGHTS = (0.15, 1.0)
CAUTION = 10.0  # damping of the estimate of what tuning would win back


def reworded(tangent: Tangent, rule: int, tried: set[Wording]) -> Model | None:
    """The model with one condition of a rule added, changed or dropped."""
    fit, model = tangent.fit, tangent.fit.model
    vacancy = _Vacancy(fit, *fit.without(rule))
    stems = _stems(fit, model.conditions[[rule]])
    found = vacancy.best_rule(tangent, stems, [np.exp(model.log_weight[rule])], tried)
    return model.without(rule).adding(*found, model.slots[rule]) if found else None


def grown(tangent: Tangent, tried: set[Wording]) -> Model | None:
    """The model with one more rule: a single condition, or a variation on a rule it has."""
    fit, model, space = tangent.fit, tangent.fit.model, tangent.fit.objective.space
    stems = _stems(fit, np.vstack([model.conditions, np.full(space.length, space.anything)]))
    found = _Vacancy(fit, fit.total, fit.output).best_rule(tangent, stems, NEW_WEIGHTS, tried)
    slot = min(set(range(space.n_slots)) - set(model.slots))
    return model.adding(*found, slot) if found else None


def with_an_input_less(fit: Fit) -> Iterator[Model]:
    """The model without each input in turn. Rules that balance one another go only together."""
    model, space = fit.model, fit.objective.space
    owners = space.owner[model.conditions]
    for column in np.setdiff1d(owners, [-1, *owners[space.fixed_conditions[model.slots]].flat]):
        conditions = np.sort(np.where(owners == column, space.anything, model.conditions))
        shorter = space.distinct(replace(model, conditions=conditions))
        yield shorter.keeping(shorter.conditions[:, 0] != space.anything)


def _stems(fit: Fit, rules: Indices) -> Indices:
    """Wordings with room for one more condition: the rules, and the rules less one condition."""
    space, stems = fit.objective.space, set()
    for rule in rules.tolist():
        literals = tuple(literal for literal in rule if literal != space.anything)
        stems |= {literals[:place] + literals[place + 1 :] for place in range(len(literals) + 1)}
    roomy = sorted(stem for stem in stems if len(stem) < fit.objective.max_conditions)
    padded = [stem + (space.anything,) * (space.length - len(stem)) for stem in roomy]
    return np.array(padded, dtype=np.intp).reshape(-1, space.length)


@dataclass(frozen=True)
class _Vacancy:
    """Room for one rule beside others, whose total vote and output are known.

    A new rule with the share s of the vote moves the output to output + s · (value - output).
    """

    fit: Fit
    total: Array
    output: Array

    def best_rule(
        self, tangent: Tangent, stems: Indices, weights: Sequence[float], tried: set[Wording]
    ) -> tuple[Indices, float, Array] | None:
        """Conditions, log weight and values. The wording is added to `tried`."""
        fit, objective = self.fit, self.fit.objective
        crowding = objective.crowding_price(fit.n_conditions) * (objective.space.owner >= 0)
        prices = objective.literal_prices + crowding
        rough = objective.error_cost(self._rough_errors(stems, float(np.mean(weights))))
        shortlist = self._shortlist(stems, rough + prices[stems].sum(1)[:, None] + prices, tried)
        if not shortlist:
            return None

        conditions = np.repeat(shortlist, len(weights), axis=0)
        weight = np.tile(weights, len(shortlist))
        values, residuals = self._exact_residuals(conditions, weight)
        errors = np.einsum("con,con->c", residuals, residuals).astype(float)
        errors -= 2 * tangent.recoverable(residuals, CAUTION) / tangent.precision
        best = (objective.error_cost(np.maximum(errors, 0)) + prices[conditions].sum(1)).argmin()
        tried.add(tuple(conditions[best].tolist()))
        return conditions[best], np.log(weight[best]), values[best]

    def _shares(self, conditions: Indices, weights: Array) -> Array:
        votes = self.fit.truth[conditions].prod(axis=1)
        votes *= weights.astype(votes.dtype)[:, None]
        votes += 1e-12
        votes /= votes + self.total
        return votes

    def _rough_errors(self, stems: Indices, weight: float) -> Array:
        """(stems, literals), by two matrix products: as if a literal scaled its stem's share."""
        truth, output, objective = self.fit.truth, self.output, self.fit.objective
        residual = objective.sample.y - output
        shares = self._shares(stems, np.array([weight]))
        linear = np.vstack([residual, (residual * output).sum(axis=0)])
        square = np.vstack([output, np.square(output).sum(axis=0), np.ones_like(self.total)])
        first = (linear[:, None] * shares) @ truth.T
        second = (square[:, None] * np.square(shares)) @ np.square(truth).T
        pull, mass = first[:-1] + second[:-2], second[-1] + 1e-9
        values = objective.space.allowed_values((pull / mass).T).T
        change = (values * (values * mass - 2 * pull)).sum(axis=0) + 2 * first[-1] + second[-2]
        return np.maximum(np.vdot(residual, residual) + change, 0)

    def _shortlist(self, stems: Indices, costs: Array, tried: set[Wording]) -> list[Wording]:
        space = self.fit.objective.space
        same_input = (space.owner[stems][:, :, None] == space.owner[:-1]).any(axis=1)
        costs[:, :-1][same_input | ~space.offered[:-1]] = np.inf
        if len(stems) <= space.length + 1:
            # A dropped condition looks worse than it is until the rest is tuned: always try it.
            costs[:, -1] = 0
        seen = {*map(tuple, self.fit.model.conditions.tolist()), (space.anything,) * space.length}
        shortlist: list[Wording] = []
        stem_lists = stems.tolist()
        for index in np.argsort(costs, axis=None)[: np.isfinite(costs).sum()].tolist():
            stem, literal = divmod(index, costs.shape[1])
            wording = tuple(sorted([*stem_lists[stem][:-1], literal]))
            if wording not in seen and wording not in tried:
                seen.add(wording)
                shortlist.append(wording)
                if len(shortlist) == SHORTLIST:
                    break
        return shortlist

    def _exact_residuals(self, conditions: Indices, weights: Array) -> tuple[Array, Array]:
        """Each candidate's best values, and the (candidates, outputs, rows) residual they leave."""
        residual = self.fit.objective.sample.y - self.output
        shares = self._shares(conditions, weights)
        squares = np.square(shares)
        values = (shares @ residual.T + squares @ self.output.T) / (squares.sum(1)[:, None] + 1e-9)
        values = self.fit.objective.space.allowed_values(values)
        moved = shares[:, None] * (values.astype(shares.dtype)[:, :, None] - self.output)
        return values, residual - moved
