"""Propose the rule that would lower the cost most. The caller tunes it and decides.

A candidate is a *stem*, which is some conditions, times one more condition. A few matrix products
rank them all roughly. The best get their gain after a Newton step on all the other parameters.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.learning.candidates import Stem
from fuzzyweb.learning.fit import LIGHTEST
from fuzzyweb.learning.knots import tidied
from fuzzyweb.learning.menus import Menu, Offer
from fuzzyweb.learning.model import Model, RuleState
from fuzzyweb.learning.prices import FORBIDDEN
from fuzzyweb.learning.problem import Problem
from fuzzyweb.learning.tuning import Linearisation
from fuzzyweb.rules.arrays import Array, Indices

SHORTLIST = 40
WEIGHT_FACTORS = (0.2, 1.0, 5.0)  # a case is tried at each of these times the given weight
_LARGEST_START = 3.0  # of a new effect, since a Newton step on log loss can overshoot


class Proposal(NamedTuple):
    """`cost` is the rule's price less its gain."""

    cost: float
    stem: Stem
    offer: Offer | None
    values: Array
    log_weight: float

    @property
    def key(self) -> Hashable:
        offers = (offer.key for offer in (*self.stem.offers, self.offer) if offer)
        return self.stem.subject, *((c.input, c.terms[0] == 0) for c in self.stem.literals), *offers

    def added(self, problem: Problem, model: Model, slot: int) -> Model:
        stem = self.stem
        model = model.adding(
            RuleState(stem.literals, self.values, slot, self.log_weight, stem.subject)
        )
        model = tidied(problem, model)
        for offer in filter(None, (*stem.offers, self.offer)):
            model = offer.added(problem, model)
        return model


def proposals(
    at: Linearisation,
    stems: Sequence[Stem],
    menu: Menu,
    model: Model,
    weight: float,
    incumbent: Stem | None = None,
) -> tuple[Iterator[Proposal], float]:
    """The best rules to add to `model` first, and the cost of the one they would replace."""
    n_conditions = len(model.literals)
    fit, prices = at.fit, at.fit.problem.prices
    strengths = np.array([stem.strength for stem in stems])
    subjects = np.array([stem.subject or 0 for stem in stems])
    truths = np.vstack([menu.truths, np.ones_like(strengths[0])])  # the last is the stem alone
    costs = _prices(at, stems, menu, n_conditions)
    shares = fit.problem.form.share(weight * strengths, fit.total)
    gains, signs = _rough_gains(at, shares, subjects, truths)
    for wanted in (np.array([[stem.direction] for stem in stems]), np.append(menu.directions, 0)):
        costs[~(signs * wanted >= 0)] = np.inf
    allowed = costs < FORBIDDEN / 2
    rough = np.where(allowed, costs - gains, np.inf)
    if incumbent:  # a dropped condition looks worse than it is, so always weigh it
        rough[:, -1] -= FORBIDDEN
    count = min(int(SHORTLIST * fit.problem.detail), int(allowed.sum()))
    chosen = np.argpartition(rough, max(count - 1, 0), axis=None)
    of_stems, of_offers = np.divmod(chosen[:count], len(truths))

    candidates, subjects = strengths[of_stems] * truths[of_offers], subjects[of_stems]
    costs = costs[of_stems, of_offers]
    if incumbent:
        length = len(incumbent.literals)
        price = incumbent.price + prices.of_rule(length) + _crowding(at, n_conditions, length)
        candidates, costs = np.vstack([candidates, incumbent.strength]), np.append(costs, price)
        subjects = np.append(subjects, incumbent.subject or 0)
    factors = WEIGHT_FACTORS if fit.problem.form.averages else (1,)
    weights = np.unique(np.clip(weight * np.array(factors), math.exp(LIGHTEST), 1)).tolist()
    gains, values = map(
        np.array, zip(*(_gains(at, candidates * w, subjects) for w in weights), strict=True)
    )
    best = gains.argmax(axis=0)
    costs = costs + prices.of_support(candidates) - gains.max(axis=0)
    offers = [*menu.offers, None]
    ranked = (
        Proposal(
            costs[place],
            stems[of_stems[place]],
            offers[of_offers[place]],
            values[best[place], place],
            math.log(weights[best[place]]),
        )
        for place in np.argsort(costs[:count]).tolist()
    )
    return ranked, costs[-1] if incumbent else 0


def _crowding(at: Linearisation, n_conditions: int, more: Array | int) -> Array:
    prices = at.fit.problem.prices
    return prices.of_crowding(n_conditions + more) - prices.of_crowding(n_conditions)


def _prices(at: Linearisation, stems: Sequence[Stem], menu: Menu, n_conditions: int) -> Array:
    """(stems, offers + 1). A rule may name an input only once."""
    problem, prices = at.fit.problem, at.fit.problem.prices
    named = np.zeros((len(stems), len(problem.axes)))
    for row, stem in zip(named, stems, strict=True):
        row[stem.inputs] = np.inf
    lengths = np.isinf(named).sum(axis=1)
    sizes = np.arange(lengths.max() + 2)
    by_size = np.array([np.inf, *map(prices.of_rule, sizes[1:])])
    by_size += _crowding(at, n_conditions, sizes)
    costs = np.empty((len(stems), len(menu.offers) + 1))
    costs[:, :-1] = named[:, [offer.input for offer in menu.offers]] + menu.prices
    costs[:, :-1] += by_size[lengths + 1, None]
    costs[:, -1] = by_size[lengths]
    return costs + np.array([stem.price for stem in stems])[:, None]


def _rough_gains(
    at: Linearisation, shares: Array, subjects: Indices, truths: Array
) -> tuple[Array, Array]:
    """(stems, offers): each candidate's gain if only the base moved with it, and its sign."""
    loss, newton_residual, curvature = at.fit.problem.loss, at.newton_residual, at.variances
    if loss.has_subjects:
        newton_residual, curvature = newton_residual[subjects][None], curvature[subjects]
    else:
        newton_residual, curvature = newton_residual[:, None], curvature.mean(axis=0, keepdims=True)
    weighted = curvature * shares
    products = np.concatenate([*(newton_residual * shares), weighted]) @ truths.T
    slopes, masses = products[: -len(shares)], products[-len(shares) :]
    slopes = slopes.reshape(-1, *masses.shape)
    squares = (weighted * shares) @ np.square(truths).T
    spread = squares - 0.999 * np.square(masses) / curvature.sum(axis=1, keepdims=True)
    ridge = loss.value_precision / at.precision
    return at.precision * np.square(slopes).sum(axis=0) / (2 * (spread + ridge)), slopes.sum(axis=0)


def _gains(at: Linearisation, votes: Array, subjects: Indices) -> tuple[Array, Array]:
    """Each candidate's gain once all else has moved to suit it, and values for it to start from."""
    fit, form, loss = at.fit, at.fit.problem.form, at.fit.problem.loss
    residual, curvature, coupling = at.derivatives
    shares, anchor = form.share(votes, fit.total), form.anchor(fit.scores)
    squares, ridge = np.square(shares), loss.value_precision / at.precision
    masses = squares @ at.variances.T + ridge
    speaks = np.ones_like(masses, bool)
    if loss.has_subjects:
        speaks = subjects[:, None] == np.arange(len(residual))
    if form.averages:
        pulled = shares @ residual.T + squares @ (curvature * anchor).T + ridge * loss.null
        values = directions = loss.allowed(pulled / masses).astype(np.float32)
    else:
        values = (shares @ residual.T / masses).clip(-_LARGEST_START, _LARGEST_START) * speaks
        directions = shares @ at.newton_residual.T / masses * speaks
        directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-30

    slopes, own = np.zeros((2, len(votes)))
    overlaps = np.zeros((len(at.free), len(votes)))
    for output in np.flatnonzero(speaks.any(axis=0)):
        some, (places, jacobian) = np.flatnonzero(speaks[:, output]), at.blocks[output]
        change = shares[some] * (directions[some, output, None] - anchor[output])
        slopes[some] += change @ at.newton_residual[output]
        own[some] += np.square(change) @ at.variances[output]
        overlaps[places[:, None], some] += jacobian @ (change * curvature[output]).T
        if coupling is not None:
            overlaps[:, some] -= at.coupled @ (change * coupling[output]).T
    shared = at.precision * np.square(at.whitened(overlaps)).sum(axis=0)
    stiffness = np.maximum(own - shared, 1e-5 * own) + ridge * (not form.averages) + 1e-12
    sizes = np.clip(slopes / stiffness, 0, 1.2 if form.averages else np.inf)
    return at.precision * sizes * (slopes - sizes * stiffness / 2), values.astype(float)
