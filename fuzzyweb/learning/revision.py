"""The second phase: local search over rule books. A change is kept if the cost falls."""

import math
from collections.abc import Hashable, Iterator

import numpy as np

from fuzzyweb.learning.candidates import Candidates
from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.knots import tidied
from fuzzyweb.learning.menus import own_sharpness
from fuzzyweb.learning.model import Model, RuleState
from fuzzyweb.learning.proposals import Proposal, proposals
from fuzzyweb.learning.simplifying import distinct, straightened
from fuzzyweb.learning.tuning import Linearisation, tuned, with_values_refitted

# The nats that a round's rewordings must win for there to be another round.
ROUND_GAIN, ROUND_GAIN_PER_ROW, ROUND_GAIN_PER_RULE = 3.0, 0.02, 0.3
# Shares of that: what a rewording must promise, and what a trial's tuning step must win.
REWORDING_GAIN, STEP_GAIN = 0.25, 0.1

_MOST_MISSED = 30  # nats; a rule that is expected to be missed more is never tried without


class Reviser:
    """Holds the current fit. A change that was tried is not proposed again."""

    def __init__(self, fit: Fit) -> None:
        self._problem, self._candidates = fit.problem, Candidates(fit, {})
        self._round_gain = ROUND_GAIN + ROUND_GAIN_PER_ROW * fit.problem.prices.reader_rows
        self._tried: set[Hashable] = set()

    @property
    def fit(self) -> Fit:
        return self._candidates.fit

    def trials(self) -> Iterator[bool]:
        """Try one change at a time, and say whether it lowered the cost."""
        problem = self._problem
        yield from self._straightening()
        yield from self._pruning()
        idle_rounds = 0
        while idle_rounds < problem.effort.idle_rounds:
            yield from self.growing()
            before = self.fit.cost
            yield from self._rewording()
            worthwhile = max(self._round_gain, ROUND_GAIN_PER_RULE * len(self.fit.model.rules))
            idle_rounds += before - self.fit.cost < worthwhile
        if problem.shape.earns_terms:
            before = self.fit.cost
            yield from self._straightening()
            if self.fit.cost < before:
                yield from self._pruning()

    def _straightening(self) -> Iterator[bool]:
        for input in list(self.fit.model.terms):
            if self._problem.earns_terms(input) and len(self.fit.model.terms.get(input, ())) > 2:
                yield self._try(straightened(self._problem, self.fit.model, input))

    def _pruning(self) -> Iterator[bool]:
        while slots := self.weakest_first():
            yield (dropped := self._try(self.without(slots[0])))
            if not dropped:
                return

    def growing(self) -> Iterator[bool]:
        tolerance, found_far = self._problem.effort.tolerance, True
        while found_far:
            yield from self._until_failures(
                map(self._try, iter(lambda: self.grown(tolerance), None))
            )
            yield (found_far := self._try(self.grown(tolerance, far=True)))

    def _rewording(self) -> Iterator[bool]:
        rules, subjects = self.fit.model.rules, self._candidates.subjects
        wanting = {rule.slot for rule in rules if rule.subject in subjects}
        return (self.reword(slot) for slot in self.weakest_first() if slot in wanting)

    def _until_failures(self, trials: Iterator[bool]) -> Iterator[bool]:
        allowed = self._problem.effort.failures * self._problem.detail
        for gained in trials:
            yield gained
            if (allowed := allowed - (not gained)) <= 0:
                return

    def weakest_first(self) -> list[int]:
        """The slots of the unpinned rules, by the cost of the model without each."""
        slots, losses = self.fit.model.slots, self._candidates.linearisation.losses_without()
        return [slots[place] for place in np.argsort(losses) if self.fit.layout.learned[place]]

    def without(self, slot: int) -> Model:
        return tidied(self._problem, self.fit.model.without(self.fit.model.slots.index(slot)))

    def grown(self, tolerance: float = math.inf, far: bool = False) -> Model | None:
        """The model with the best new rule: a small step from its own, or one from `far`."""
        problem, model, candidates = self._problem, self.fit.model, self._candidates
        free = set(range(problem.n_slots)) - set(model.slots) - problem.off_slots
        if len(model.rules) >= problem.max_rules or not free:
            return None
        # A number that the starting book used goes to another rule only as a last resort.
        had = {rule.number - 1 for rule in problem.book.rules}
        slot = min(free, key=lambda slot: (slot in had, slot))
        weight = min(float(np.median(self.fit.total)), 1)
        stems, menu = candidates.distant() if far else (candidates.stems(), candidates.menu())
        found, _ = proposals(candidates.linearisation, stems, menu, model, weight)
        return self._first_new(found, tolerance, model, slot)

    def reword(self, slot: int, may_drop: bool = True) -> bool:
        """Drop a rule, or add, change or drop one of its conditions."""
        problem, fit, candidates = self._problem, self.fit, self._candidates
        if slot not in fit.model.slots:  # an earlier change made it repeat another rule
            return False
        place, tolerance = fit.model.slots.index(slot), problem.effort.tolerance
        rule, rest, smaller = fit.model.rules[place], fit.model.without(place), self.without(slot)
        vacancy = Linearisation(fit.without(place), values_only=not problem.form.averages)
        saved = fit.layout.price - problem.prices.of(smaller) + fit.rule_prices[place]
        saved += sum(own_sharpness(problem, rest, literal) for literal in rule.literals)
        missed = vacancy.fit.cost - vacancy.recoverable - saved - fit.cost
        if may_drop and missed < min(tolerance, _MOST_MISSED) and self._try(smaller):
            return True

        stems = candidates.own_stems(place)
        menu, weight = candidates.menu_without(place, vacancy), math.exp(rule.log_weight)
        found, cost = proposals(vacancy, stems, menu, rest, weight, incumbent=stems[-1])
        found = (_at_least_as_large(rule, proposal) for proposal in found)
        # Any gain is worth a shorter rule, but other wordings must promise more than a little.
        limit = cost + tolerance - REWORDING_GAIN * self._round_gain
        found = (p for p in found if p.cost < limit or p.offer is None)
        return self._try(self._first_new(found, cost + tolerance, rest, slot))

    def _first_new(
        self, found: Iterator[Proposal], limit: float, model: Model, slot: int
    ) -> Model | None:
        replaced = slot if slot in self.fit.model.slots else None
        for proposal in found:
            if proposal.cost > limit:
                break
            if (replaced, proposal.key) in self._tried:
                continue
            self._tried.add((replaced, proposal.key))
            changed = distinct(self._problem, proposal.added(self._problem, model, slot))
            is_whole = len(changed.rules) == len(model.rules) + 1
            if is_whole and _wordings(changed) != _wordings(self.fit.model):
                return changed
        return None

    def _try(self, model: Model | None) -> bool:
        if model is None:
            return False
        problem, cost = self._problem, self.fit.cost
        trial = with_values_refitted(Fit.of(problem, model))
        trial = tuned(trial, problem.effort.trial_steps, cost, STEP_GAIN * self._round_gain)
        if trial.cost < cost:
            self._candidates = Candidates(trial, self._candidates.unused_menus)
        return trial.cost < cost


def _wordings(model: Model) -> set[Hashable]:
    """Knots count too, since an edge elsewhere is another condition under the same name."""
    return {
        (rule.literals, rule.subject, *(model.terms.get(c.input) for c in rule.literals))
        for rule in model.rules
    }


def _at_least_as_large(rule: RuleState, proposal: Proposal) -> Proposal:
    """A reworded rule starts at its old size, which one Newton step from 0 would fall short of."""
    if proposal.stem.subject != rule.subject or rule.values @ proposal.values <= 0:
        return proposal
    return proposal._replace(values=max(rule.values, proposal.values, key=np.linalg.norm))
