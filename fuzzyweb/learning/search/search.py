"""The first phase: Adam on the soft circuit, while noise and prices decide every gate."""

import math

import numpy as np

from fuzzyweb.learning.commit.candidates import category_literals
from fuzzyweb.learning.constants import INPUTS, LIMIT, SEARCH
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.model import BLANK_TERM, Literal, Model, RuleState
from fuzzyweb.learning.problem.conversion import starting_terms
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.learning.search.adam import Adam
from fuzzyweb.learning.search.circuit import Circuit, Pressure, gates
from fuzzyweb.learning.search.seeding import seeded_cases, seeded_effects
from fuzzyweb.rules.arrays import Array

_REPRICE = 10  # steps between two settings of the prices


class Search:
    """Rule r of the circuit has `slots[r]`. `loss` is a running mean over batches."""

    def __init__(self, problem: Problem, start: Model, random: np.random.Generator) -> None:
        self._problem, self._start, self._random = problem, start, random
        self.n_steps, loss = problem.defaults.search_steps, problem.loss
        n_outputs = len(loss.null)
        by_rows = problem.inputs.n_rows // SEARCH.rows_per_rule
        useful = max(SEARCH.fewest_rules, by_rows, n_outputs * 3 // 2)
        free = sorted(set(range(problem.n_slots)) - set(start.slots) - problem.barred_slots)
        self.slots = start.slots + free[: max(min(useful, problem.max_rules - len(start.rules)), 0)]
        pins = np.array([problem.pins.get(slot, "none") for slot in self.slots])
        self._fixed_conditions, self._fixed_values = pins != "none", pins == "whole"

        inputs = range(min(len(problem.axes), max(INPUTS.searched, len(problem.book.used_inputs))))
        numbers = [input for input in inputs if input in problem.number_axes]
        terms = {i: start.terms.get(i) or starting_terms(problem, i) for i in numbers}
        self._middles: list[Literal] = []
        options = [self._options(input, len(terms.get(input, ()))) for input in inputs]
        self.circuit = Circuit(problem, terms, options, len(self.slots))
        self._read = self.circuit.conditions.read(problem.inputs)
        # The rows are already shuffled, and alike for every seed.
        count = max(problem.inputs.n_rows // max(problem.defaults.batch, 2 * n_outputs), 1)
        batches = np.array_split(np.arange(problem.inputs.n_rows), count)
        self._batches = [(self._read.take(rows, axis=1), loss.take(rows)) for rows in batches]
        self.vector = np.zeros(self.circuit.size)
        self._at = self.circuit.unpack(self.vector)
        self._adam = Adam(self.circuit.size)
        self._seed_rules()
        scores = self.circuit.scores(self.vector, self._read).astype(np.float32)
        self.loss = loss.mean(loss.error(scores))
        self._null_loss = loss.mean(problem.null_error) + 1e-12
        self._schedule(0)

    def _options(self, input: int, n_terms: int) -> list[Literal]:
        problem = self._problem
        if axis := problem.number_axes.get(input):
            literals = problem.shape.literals(input, n_terms)
            self._middles += [literal for literal in literals if literal.is_middle(n_terms)]
            literals += [Literal(input, (BLANK_TERM,))] * axis.has_blanks
        else:
            null = problem.loss.null_scores
            literals = category_literals(problem, input, problem.loss.derivatives(null))
            literals = literals[:: len(literals) // SEARCH.options + 1]
        allowed = [c for c in literals if not math.isnan(problem.direction(c, n_terms))]
        return [*dict.fromkeys(allowed + [c for c in self._start.literals if c.input == input])]

    def _seed_rules(self) -> None:
        problem, loss, at, circuit = self._problem, self._problem.loss, self._at, self.circuit
        at.terms[:] = circuit.conditions.start
        at.values[-1], at.log_weight[-1] = self._start.base, problem.base_log_weight
        truths = circuit.conditions.truths(at.terms, self._read).values
        truths = truths.reshape(len(circuit.options), -1, truths.shape[1])
        plain = np.array([[bool(c and not c.negated) for c in each] for each in circuit.options])
        given = len(self._start.rules)
        subjects: list[int | None] = [None] * (len(self.slots) - given)
        if loss.has_subjects:
            classes = np.argsort(-np.bincount(loss.y), kind="stable")[: len(np.unique(loss.y))]
            subjects = [*np.resize(classes, len(subjects)).tolist()]
        if problem.form.averages:
            logits, values = seeded_cases(truths, plain, loss, len(subjects), self._random)
        else:
            if not loss.has_subjects:  # more knots can refine two edges, but not a middle term
                plain &= [[c not in self._middles for c in each] for each in circuit.options]
            scores = Fit.of(problem, self._start).scores
            logits, values = seeded_effects(truths, plain, loss, subjects, scores)
        at.choice[:, given:] = self._random.normal(logits, SEARCH.jitter)
        at.values[given:-1] = values
        at.switch[:] = self._random.normal(0, 0.3, len(self.slots))
        self.subjects = [rule.subject for rule in self._start.rules] + subjects
        outputs = np.arange(len(loss.null))
        self._speaks = np.array([(s is None) | (outputs == s) for s in [*self.subjects, None]])
        for place, rule in enumerate(self._start.rules):
            chosen = np.array([[c in rule.literals for c in each] for each in circuit.options])
            chosen[:, 0] = ~chosen.any(axis=1)
            firmness = SEARCH.decided if self._fixed_conditions[place] else SEARCH.decided / 2
            at.choice[:, place], at.switch[place] = firmness * chosen, firmness
            at.log_weight[place], at.values[place] = rule.log_weight, rule.values

    def step(self, number: int, learning_rate: float) -> None:
        problem, at = self._problem, self._at
        if (turn := number % _REPRICE) == 0:
            self._schedule(number)
        read, loss = self._batches[number % len(self._batches)]
        precision = self._precision * problem.inputs.n_rows / read.shape[1]
        charges = precision, self._noise[turn], self._pressure
        scores, gradient = self.circuit.gradient(self.vector, read, loss, *charges)
        self.loss += (loss.mean(loss.error(scores)) - self.loss) * 0.2
        gradient += self._prior * (self.vector - self._home)

        rate = learning_rate * min((number + 1) / (SEARCH.warm_up * self.n_steps), 1)
        self.vector -= self._adam.step(gradient, rate) * self._rates
        within = np.minimum(np.maximum(at.terms, self._bounds.lower), self._bounds.upper)
        at.terms[:] = self.circuit.conditions.legal(within)
        if problem.form.averages:
            free = np.append(~self._fixed_values, False)
            np.copyto(at.log_weight, at.log_weight.clip(LIMIT.lightest, 0), where=free)
            np.copyto(at.values, loss.allowed(at.values), where=free[:, None])

    def _schedule(self, number: int) -> None:
        """Set the prices, and each parameter's share of the learning rate: none if it is pinned."""
        problem, prices, conditions = self._problem, self._problem.prices, self.circuit.conditions
        ramp = float(np.interp(number / self.n_steps, SEARCH.ramp, (0, 1)))
        self._noise = self._random.logistic(0, SEARCH.noise * ramp, (_REPRICE, len(self.slots)))
        self._bounds = conditions.bounds(self._at.terms)
        self._precision = problem.loss.precision(self.loss * problem.evidence, problem.evidence)
        condition = prices.condition + prices.interaction
        rule = SEARCH.price * prices.rule + problem.form.averages * self._repetition()
        indecision = ramp**2 * condition * SEARCH.indecision
        self._pressure = Pressure(ramp * rule, ramp * condition, indecision)
        self._rates, self._prior, self._home = np.zeros((3, self.circuit.size))
        of, prior, home = map(self.circuit.unpack, (self._rates, self._prior, self._home))
        prior.terms[:], home.terms[:] = conditions.precision, conditions.home
        prior.values[:-1] = problem.loss.value_precision * (not problem.form.averages)
        # Adam's steps do not shrink with the gradient, so they are made to shrink with the error.
        calm = min(2 * math.sqrt(self.loss / self._null_loss), 1) * (1 - SEARCH.cooling * ramp)
        of.terms[:] = calm * SEARCH.term_rate * self._bounds.reach
        moves = ~np.append(self._fixed_values, problem.base_is_pinned or problem.form.averages)
        of.log_weight[moves] = calm * SEARCH.weight_rate * problem.form.averages
        of.values[moves] = calm * SEARCH.value_rate * problem.loss.step * self._speaks[moves]
        of.choice[:, ~self._fixed_conditions] = SEARCH.choice_rate / self.n_steps
        # Switches barely move before the ramp, so that a rule has time to find its place.
        haste = min(0.02 + 2 * ramp, 1)
        of.switch[~self._fixed_conditions] = haste * SEARCH.switch_rate / self.n_steps

    def _repetition(self) -> Array:
        """For each rule, a price on the chance that it repeats one that is more firmly on."""
        chances, switch = self.circuit.chances(self._at.choice), self._at.switch
        same = (chances @ chances.transpose(0, 2, 1)).prod(axis=0) * (switch[:, None] < switch)
        return SEARCH.repetition * self._precision * self._problem.evidence * same.max(axis=1)

    def switches(self, vector: Array) -> Array:
        """One for each of the problem's slots."""
        switches = np.zeros(self._problem.n_slots)
        switches[self.slots] = gates(self.circuit.unpack(vector).switch)
        return switches

    def draft(self, vector: Array) -> Model:
        """The rules whose switches are open, each with its likeliest conditions."""
        at, options = self.circuit.unpack(vector), self.circuit.options
        chances = self.circuit.chances(at.choice)
        likeliest, relevance = chances[:, :, 1:].argmax(axis=2).T + 1, 1 - chances[:, :, 0].T
        rank = (-relevance).argsort(axis=1).argsort(axis=1)
        most = np.where(self._fixed_conditions, len(options), self._problem.max_conditions)
        stated = (rank == 0) | ((relevance > 0.5) & (rank < most[:, None]))
        rules = []
        for r in np.flatnonzero(gates(at.switch) > SEARCH.shown).tolist():
            chosen = filter(None, (options[d][likeliest[r, d]] for d in np.flatnonzero(stated[r])))
            numbers = at.values[r].copy(), self.slots[r], float(at.log_weight[r])
            rules.append(RuleState(tuple(chosen), *numbers, self.subjects[r]))
        return Model(self.circuit.conditions.terms_at(at.terms), tuple(rules), at.values[-1].copy())
