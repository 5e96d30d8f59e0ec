"""The second phase: every gate is 0 or 1, and single changes are kept if the cost falls."""

from collections.abc import Iterator
from collections import Counter, defaultdict

import numpy as np

from fuzzyweb.learning import moves
from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.space import Model
from fuzzyweb.learning.tuning import Tangent, tuned

TRIALS = 140
TRIAL_STEPS = 4
PATIENCE = 3
SWAPS = 4
GROWS = 3
SLACK = 0.0
STATS = Counter()


def distinct(model: Model) -> Model:
    """Of rules with the same conditions, the first."""
    return model.keeping(np.sort(np.unique(model.conditions, axis=0, return_index=True)[1]))


def improvements(fit: Fit, random: np.random.Generator) -> Iterator[Fit]:
    objective, space = fit.objective, fit.objective.space
    fit = best = tuned(fit, 8)
    tried = defaultdict(set)
    count = idle = 0
    while idle < PATIENCE:
        idle += 1
        loose = [s for s in fit.model.slots if not space.fixed_conditions[s]]
        weakest = fit.model.slots[np.argsort(moves.droppable(fit, None))] if loose else []
        weakest = [s for s in weakest if s in loose]
        plan = [("reword", s) for s in random.permutation(loose)]
        plan += [
            ("swap", s) for s in weakest[:2] + list(random.permutation(weakest[2:]))[: SWAPS - 2]
        ]
        plan = [("grow", -1)] * max(space.n_slots - len(fit.model), 0) + plan
        tangent = None
        failed = 0
        for kind, slot in plan:
            if kind != "grow" and slot not in fit.model.slots:
                continue
            if kind == "grow" and failed >= GROWS:
                continue
            if len(fit.model) and (tangent is None or tangent.fit is not fit):
                tangent = Tangent(fit)
            goal = (
                fit.cost - 0.05 + SLACK * max(0, 1 - count / (0.8 * TRIALS)) * random.exponential()
            )
            rule = int(np.argmax(fit.model.slots == slot)) if kind != "grow" else None
            if kind == "grow":
                model = moves.grown(fit, tangent if len(fit.model) else None, tried[-1])
            elif kind == "reword":
                model = moves.reworded(fit, rule, tangent, tried[slot])
            else:
                smaller = tuned(Fit(objective, fit.model.without(rule)), 2)
                if smaller.cost < fit.cost:
                    kind, model = "drop", smaller.model
                else:
                    tried[-1].add(tuple(fit.model.conditions[rule].tolist()))
                    model = moves.grown(
                        smaller, Tangent(smaller) if len(smaller.model) else None, tried[-1]
                    )
            if model is not None:
                trial = tuned(Fit(objective, model), TRIAL_STEPS, goal)
                STATS[kind] += 1
                if trial.cost < goal:
                    STATS[kind + "_ok"] += 1
                    STATS[kind + "_gain"] += int(fit.cost - trial.cost)
                    fit = trial
                    if fit.cost < best.cost:
                        if fit.cost < best.cost - 0.5:
                            idle = 0
                        best = fit
                else:
                    failed += 1
            yield best
            count += 1
            if count >= TRIALS:
                return
