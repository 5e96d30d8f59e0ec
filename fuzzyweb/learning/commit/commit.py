"""Try one change to the rules at a time, and keep it if the cost falls."""

import math
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import chain, compress

import numpy as np

from fuzzyweb.learning.commit import moves
from fuzzyweb.learning.commit.knots import tidied
from fuzzyweb.learning.commit.neighbourhood import Neighbourhood
from fuzzyweb.learning.commit.proposals import Proposal, proposals
from fuzzyweb.learning.constants import COMMIT, LIMIT, ROWS
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.problem.prices import FORBIDDEN
from fuzzyweb.learning.tune.linearisation import Linearisation
from fuzzyweb.learning.tune.tuning import tuned


class Commit:
    """Holds the current fit, which is within the limits. No change is proposed twice."""

    def __init__(self, fit: Fit) -> None:
        self._problem, self._near = fit.problem, Neighbourhood(fit, {})
        rows = fit.problem.prices.reader_rows
        self._round_gain = COMMIT.round_gain + COMMIT.round_gain_per_row * rows
        # What tuning may win back after a simplification. Past a ceiling, any loss is worth it.
        is_over = fit.layout.price > FORBIDDEN
        self._hope = math.inf if is_over else fit.problem.defaults.simplifying
        self._tried: set[Hashable] = set()
        self._unmet = 0.0  # the most that a new rule promised, when growth last ended

    @property
    def fit(self) -> Fit:
        return self._near.fit

    def trials(self, start: Model) -> Iterator[bool]:
        """Whether each change lowered the cost. The run began with the rules of `start`."""
        yield from self._straightening()
        yield from self._pruning()
        is_poor = 2 * self.fit.error > self._problem.null_error
        if is_poor or self.fit.cost > Fit.of(self._problem, start).cost - self._round_gain:
            yield self._try(min(self._afresh(start), key=lambda fit: fit.cost, default=None))
        idle_rounds = 0
        while idle_rounds < self._problem.defaults.idle_rounds:
            yield from self._growing()
            before = self.fit.cost
            yield from self._rewording()
            yield from self._pruning()
            idle_rounds += before - self.fit.cost < self._round_gain
        if self._unmet > self._round_gain and not self._problem.form.averages:
            yield from self._unblocking()
        yield from self._straightening(most_knots=3)

    def _unblocking(self) -> Iterator[bool]:
        """Grow again without the rules that stand at their limit, and so bar every new one."""
        problem, model = self._problem, self.fit.model
        is_held = self.fit.limits.keeps_at_most(LIMIT.kept_aim + LIMIT.headroom)
        rest = model._replace(rules=tuple(compress(model.rules, ~is_held)))
        other = Commit(tuned(moves.allowed(problem, rest), problem.defaults.trial_steps))
        yield from (False for _ in chain(other._growing(), other._rewording(), other._pruning()))
        yield self._try(other.fit)

    def _afresh(self, start: Model) -> Iterator[Fit]:
        """Far steps from the start, while they keep up. A poor draft's knots may be in the way.

        In few rows, half of a pattern such as XOR does not pay. So they count as more on the way.
        """
        problem = self._problem
        is_wide = problem.evidence < 2 * len(problem.book.inputs)  # some pair then fits by chance
        times = 1 if is_wide else max(ROWS.truth_table / problem.evidence, 1)
        other = Commit(moves.allowed(problem.repeated(times), start))
        while other._try(other.grown(problem.defaults.adding, far=True)):
            yield (fit := moves.allowed(problem, other.fit.model))
            is_half = times > 1 and len(other.fit.model.rules) == len(start.rules) + 1
            if not (is_half or 0 < fit.cost - self.fit.cost < 2 * self._round_gain):
                break

    def _straightening(self, most_knots: float = math.inf) -> Iterator[bool]:
        for input in filter(self._problem.earns_terms, self.fit.model.terms):
            if 2 < len((model := self.fit.model).terms.get(input, ())) <= most_knots:
                yield self._simplify(moves.straightened(self._problem, model, input))

    def _pruning(self) -> Iterator[bool]:
        failures, most = 0, self._problem.defaults.failures
        while failures <= most and (slots := self.weakest_first(self._hope / 2)[failures:]):
            yield (dropped := self._simplify(self.without(slots[0])))
            failures += not dropped

    def _growing(self) -> Iterator[bool]:
        defaults, found_far = self._problem.defaults, True
        while found_far:
            failures = 0
            while failures < defaults.failures * self._problem.detail:
                yield (gained := self._try(self.grown(defaults.adding)))
                failures += not gained
            yield (found_far := self._try(self.grown(defaults.adding, far=True)))

    def _rewording(self) -> Iterator[bool]:
        wanting = {r.slot for r in self.fit.model.rules if r.subject in self._near.subjects}
        slots = [slot for slot in self.weakest_first() if slot in wanting]
        most = int(self._problem.defaults.reworded * self._problem.detail)
        yield from map(self.reword, slots[:most])
        joined = True
        while joined and (model := moves.with_sets_joined(self._problem, self.fit.model)):
            yield (joined := self._simplify(model))

    def _simplify(self, model: Model) -> bool:
        return self._try(moves.within_limits(self._problem, model, self.fit.cost + self._hope))

    def weakest_first(self, most: float = math.inf) -> list[int]:
        """The slots of the unpinned rules that are missed by less than `most`, the least first."""
        slots, losses = self.fit.model.slots, self._near.linearisation.losses_without()
        is_weak = self.fit.layout.learned & (losses < most)
        return [slots[place] for place in np.argsort(losses) if is_weak[place]]

    def without(self, slot: int) -> Model:
        return tidied(self._problem, self.fit.model.without(self.fit.model.slots.index(slot)))

    def grown(self, tolerance: float, far: bool = False, keep: Collection[int] = ()) -> Fit | None:
        """With the best new rule: a small step from the present ones, or one from `far`."""
        problem, model, near = self._problem, self.fit.model, self._near
        self._unmet = self._unmet if far else 0
        free = set(range(problem.n_slots)) - set(model.slots) - problem.barred_slots
        if len(model.rules) >= problem.max_rules or not free:
            return None
        # A number that the starting book used goes to another rule only as a last resort.
        had = {rule.number - 1 for rule in problem.book.rules}
        slot = min(free, key=lambda slot: (slot in had, slot))
        weight = min(float(np.median(self.fit.total)), 1)
        parents, candidates = near.far() if far else (near.parents(), near.candidates(model))
        count = COMMIT.shortlist * (8 if keep else 1)  # a rule that must be found may lie deep
        found = proposals(near.linearisation, parents, candidates, model, weight, count)
        best: Fit | None = None  # the others are let go, as many classes make them large
        for tried, (proposal, changed) in enumerate(
            self._untried(found, tolerance, model, slot), 1
        ):
            fits = filter(None, (best, self._fitted(changed, (slot, *keep))))
            best = min(fits, key=lambda fit: fit.cost, default=None)
            self._unmet = max(self._unmet, -proposal.cost)
            is_enough = best and best.cost - self.fit.cost < COMMIT.enough * proposal.cost
            is_slight = proposal.cost > -COMMIT.promised * self._round_gain
            may_stop = is_slight or tried >= problem.defaults.proposals
            if is_enough or (may_stop and (best or not keep)):
                break
        return best

    def reword(self, slot: int, keep: Collection[int] = ()) -> bool:
        """Add, change or drop one of a rule's conditions. The slots to `keep` stay open."""
        problem, fit, near = self._problem, self.fit, self._near
        if slot not in fit.model.slots:  # an earlier change dropped it
            return False
        place, tolerance = fit.model.slots.index(slot), problem.defaults.rewording
        at = Linearisation(fit.without(place), values_only=not problem.form.averages)
        candidates, rest = near.without(place, at), fit.model.without(place)
        parents, weight = near.parts(place, rest), math.exp(fit.model.rules[place].log_weight)
        found = proposals(at, parents, candidates, rest, weight, COMMIT.shortlist / 2, True)
        # Any gain is worth a shorter rule, but other wordings must promise more than a little.
        limit = tolerance - COMMIT.promised * self._round_gain
        found = (proposal for proposal in found if proposal.cost < limit or not proposal.candidate)
        _, changed = next(self._untried(found, tolerance, rest, slot), (None, None))
        return self._try(changed and self._fitted(changed, (slot, *keep)))

    def _untried(
        self, found: Iterable[Proposal], tolerance: float, model: Model, slot: int
    ) -> Iterator[tuple[Proposal, Model]]:
        """Each with the model that it makes, but one of those that differ only in knots."""
        problem, kinds = self._problem, set()
        replaced = slot if slot in self.fit.model.slots else None
        for proposal in found:
            if proposal.cost > tolerance:
                return
            if proposal.kind in kinds or (key := (replaced, proposal.key(problem))) in self._tried:
                continue
            changed = moves.distinct(problem, proposal.added(problem, model, slot))
            is_whole = len(changed.rules) == len(model.rules) + 1
            if is_whole and _wordings(changed) != _wordings(self.fit.model):
                kinds.add(proposal.kind)
                self._tried.add(key)
                yield proposal, changed

    def _fitted(self, model: Model, needed: Collection[int]) -> Fit | None:
        return moves.within_limits(self._problem, model, self.fit.cost + COMMIT.hope, needed)

    def _try(self, trial: Fit | None) -> bool:
        if not trial:
            return False
        goal, steps = self.fit.cost, self._problem.defaults.trial_steps
        if self._problem.form.averages and trial.model.rules and not self.fit.model.rules:
            # A lone case says nearly the same everywhere. Pruning drops it if no other follows.
            goal += self._problem.prices.first_rule
        trial = tuned(trial, steps, goal, self._round_gain / 10)
        if is_kept := bool(trial.cost < goal):
            self._near = Neighbourhood(trial, self._near.on_unused_inputs)
        return is_kept


def _wordings(model: Model) -> set[Hashable]:
    """Knots count too, since an edge elsewhere is another condition under the same name."""
    terms = model.terms.get
    return {(r.literals, r.subject, *(terms(c.input) for c in r.literals)) for r in model.rules}
