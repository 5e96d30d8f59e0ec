"""Changes to a committed model's structure. Each proposes its best guess; the caller checks it."""

import numpy as np

from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.space import LIGHTEST, Indices, Model
from fuzzyweb.learning.tuning import Tangent
from fuzzyweb.rules.variables import Array

SHORTLIST = 24
CAUTION = 10.0
NEW_WEIGHTS = (0.15, 1.0)
OLD_WEIGHTS = (1.0,)


def reworded(fit: Fit, rule: int, tangent: Tangent, tried) -> Model | None:
    """The rule with one condition added, changed or dropped."""
    model = fit.model
    weight = np.exp(model.log_weight[rule])
    stems = _stems(fit, model.conditions[rule : rule + 1])
    return _best_rule(
        fit,
        tangent,
        rule,
        stems,
        np.minimum(weight * np.array(OLD_WEIGHTS), 1),
        model.slots[rule],
        tried,
    )


def grown(fit: Fit, tangent: Tangent | None, tried) -> Model | None:
    """The model with one more rule: a single condition, or a variation on a rule it has."""
    model, space = fit.model, fit.objective.space
    seeds = np.vstack([model.conditions, np.full(space.length, space.anything)])
    slot = np.setdiff1d(np.arange(space.n_slots), model.slots)[0]
    return _best_rule(fit, tangent, None, _stems(fit, seeds), np.array(NEW_WEIGHTS), slot, tried)


def _stems(fit: Fit, rules: Indices) -> Indices:
    """Condition lists with room for one more: the rules, and the rules less one condition."""
    space, stems = fit.objective.space, set()
    for rule in rules.tolist():
        literals = tuple(literal for literal in rule if literal != space.anything)
        stems |= {literals[:place] + literals[place + 1 :] for place in range(len(literals) + 1)}
    roomy = sorted(stem for stem in stems if len(stem) < fit.objective.max_conditions)
    padded = [stem + (space.anything,) * (space.length - len(stem)) for stem in roomy]
    return np.array(padded, dtype=np.intp).reshape(-1, space.length)


def _others(fit: Fit, replaced: int | None) -> tuple[Array, Array]:
    """The total vote and the output of every rule but `replaced`."""
    if replaced is None:
        return fit.total, fit.output
    space, kind = fit.objective.space, fit.output.dtype
    kept = (np.arange(len(fit.model)) != replaced).astype(kind)
    total = kept @ fit.votes + space.otherwise_weight
    rest = (space.otherwise_weight * space.otherwise[:, None]).astype(kind)
    return total, ((fit.model.values.T.astype(kind) * kept) @ fit.votes + rest) / total


def _best_rule(fit, tangent, replaced, stems, weights, slot, tried) -> Model | None:
    objective, space = fit.objective, fit.objective.space
    total, output = _others(fit, replaced)
    residual = objective.sample.y - output
    kind = output.dtype
    strengths = fit.truth[stems].prod(axis=1)

    # A rough pass over every stem and literal, in which a literal scales its stem's share.
    votes = strengths * kind.type(weights.mean()) + 1e-12
    shares = votes / (votes + total)
    linear = np.vstack([residual, (residual * output).sum(axis=0)])
    square = np.vstack([output, np.square(output).sum(axis=0), np.ones_like(total)])
    first = (linear[:, None] * shares) @ fit.truth.T
    second = (square[:, None] * np.square(shares)) @ np.square(fit.truth).T
    pull = first[:-1] + second[:-2]
    values = space.allowed_values((pull / (second[-1] + 1e-9)).transpose(1, 2, 0)).transpose(
        2, 0, 1
    )
    change = (values * (values * second[-1] - 2 * pull)).sum(axis=0) + 2 * first[-1] + second[-2]
    length = (stems != space.anything).sum(axis=1)[:, None] + (space.owner >= 0)
    rough = objective.error_cost(np.maximum(np.vdot(residual, residual) + change, 0))
    rough += objective.condition_price * length
    clash = (space.owner[stems][:, :, None] == space.owner[:-1]).any(axis=1)
    rough[:, :-1][clash | ~space.offered[:-1]] = np.inf
    rough[length == 0] = np.inf
    if replaced is not None:
        rough[:, -1] -= 1e9

    seen = set(map(tuple, fit.model.conditions.tolist())) | tried
    shortlist = []
    stem_lists = stems.tolist()
    for index in np.argsort(rough, axis=None)[: np.isfinite(rough).sum()].tolist():
        stem, literal = divmod(index, rough.shape[1])
        conditions = tuple(sorted([*stem_lists[stem][:-1], literal]))
        if conditions not in seen:
            seen.add(conditions)
            shortlist.append(conditions)
            if len(shortlist) == SHORTLIST:
                break
    if not shortlist:
        return None

    # An exact pass over the shortlist, less what tuning the other numbers would win back.
    conditions = np.repeat(shortlist, len(weights), axis=0)
    weight = np.tile(weights, len(shortlist))
    votes = fit.truth[conditions].prod(axis=1) * weight.astype(kind)[:, None] + 1e-12
    shares = votes / (votes + total)
    squares = np.square(shares)
    values = space.allowed_values(
        (shares @ residual.T + squares @ output.T) / (squares.sum(axis=1)[:, None] + 1e-9)
    )
    residuals = residual - shares[:, None] * (values.astype(kind)[:, :, None] - output)
    errors = np.square(residuals).sum(axis=(1, 2), dtype=float)
    if tangent:
        errors = np.maximum(
            errors - 2 * tangent.recoverable(residuals, CAUTION) / tangent.precision, 0
        )
    costs = objective.error_cost(errors) + objective.condition_price * (
        conditions != space.anything
    ).sum(axis=1)
    best = costs.argmin()
    tried.add(tuple(conditions[best].tolist()))
    model = fit.model if replaced is None else fit.model.without(replaced)
    return model.adding(conditions[best], np.log(weight[best]), values[best], slot)


def droppable(fit: Fit, tangent: Tangent) -> Array:
    space = fit.objective.space
    out = np.zeros(len(fit.model))
    res = np.array([fit.objective.sample.y - _others(fit, r)[1] for r in range(len(fit.model))])
    return np.square(res).sum(axis=(1, 2))
