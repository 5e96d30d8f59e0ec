"""The one learner: search, revise, tune, a step at a time."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np

from fuzzyweb.learning.conversion import book_of, model_of
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.finishing import committed, finished_book, plainer, with_numbers_kept
from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.knots import tidied
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.problem import Problem
from fuzzyweb.learning.revision import Reviser
from fuzzyweb.learning.sampling import ScaledRows, sample_of
from fuzzyweb.learning.search import Search
from fuzzyweb.learning.tuning import tuned
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.rule import Pin
from fuzzyweb.rules.system import FuzzySystem, blocks
from fuzzyweb.settings import Settings

Phase: TypeAlias = Literal["search", "commit", "tune", "finished"]

TRIALS_PER_RULE = 8
MOST_TRIALS = 400
SETTLING_TRIALS = 30
TUNE_STEPS = 8
GROWTH_TRIALS = 6
GROWTH_CELLS, TUNE_CELLS = 8000, 60_000  # rows times outputs
FIRST_RULE_PRICE = 1.0
"""Nats more, for there to be any learned rule: the best of many rules always gains a little."""


@dataclass(frozen=True)
class Snapshot:
    """A run at one step. Rule number n has `switches[n - 1]`, and `slots` are the open places.

    During the search `book` is a draft and `evaluate` runs the soft circuit. After it, they agree.
    `settle(keep=())` finishes this state into a real book, quickly, and leaves the run as it is.
    The rules whose numbers are in `keep` stay, with their conditions.
    """

    step: int
    phase: Phase
    loss: float
    circuit_size: int
    switches: tuple[float, ...]
    slots: tuple[int, ...]
    get_book: Callable[[], FuzzySystem]
    evaluate: Callable[[Array], Array]
    settle: Callable[..., FuzzySystem]

    @property
    def book(self) -> FuzzySystem:
        """It is made on first use, since that costs more than a step."""
        return self.get_book()

    @property
    def n_parameters(self) -> int:
        return self.circuit_size if self.phase == "search" else self.book.n_parameters


class Learner:
    """Everything random comes from the seed, so pauses and snapshots never change a run.

    With `start`, training goes on from that book and leaves what is pinned in it alone.
    `loss` is the mean loss over the training rows, as `Examples.loss` gives it.
    """

    def __init__(
        self, examples: Examples, settings: Settings, start: FuzzySystem | None = None
    ) -> None:
        self.examples, self.learning_rate = examples, settings.learning_rate
        self._settings = settings
        self._problem = problem = Problem(examples, settings, start)
        self._start = model_of(problem)
        self._search = Search(problem, self._start, np.random.default_rng(settings.seed))
        self._n_trials = min(TRIALS_PER_RULE * max(problem.max_rules, 16), MOST_TRIALS)
        self._fit: Fit | None = None
        self._book: FuzzySystem | None = None
        self.phase: Phase = "search"
        self.loss = self._search.loss
        self.step_count = 0
        self._steps = self._run()

    @property
    def finished(self) -> bool:
        return self.phase == "finished"

    @property
    def progress(self) -> float:
        most = self._search.n_steps + self._n_trials + TUNE_STEPS + 2
        return 1.0 if self.finished else self.step_count / most

    @property
    def cost(self) -> float:
        """Error and size together. Of two finished runs on the same rows, the lower is better."""
        return self._fit.cost if self._fit else np.inf

    def step(self) -> None:
        if not self.finished:
            self.phase, self.loss = next(self._steps)
            self.step_count += 1

    def _run(self) -> Iterator[tuple[Phase, float]]:
        problem, search = self._problem, self._search
        for number in range(search.n_steps):
            search.step(number, self.learning_rate)
            yield "search", search.loss

        reviser = Reviser(committed(problem, search.draft(search.vector)))
        for _ in islice(reviser.trials(), self._n_trials):
            self._fit = reviser.fit
            yield "commit", self._fit.loss
        self._fit = fit = _best_of(reviser.fit, self._start)

        # A sample shows the main rules. More rows can prove a few finer ones.
        if fit.model.rules and (larger := _on_more_rows(fit, GROWTH_CELLS)) is not fit:
            reviser = Reviser(tuned(larger, 2, least_gain=1))
            for _ in islice(reviser.growing(), GROWTH_TRIALS):
                self._fit = fit = reviser.fit
                yield "commit", fit.loss

        fit = _on_more_rows(fit, TUNE_CELLS)
        for _ in range(TUNE_STEPS):
            before, self._fit = fit, (fit := tuned(fit, 3, least_gain=0.02))
            yield "tune", fit.loss
            if before.cost - fit.cost < 0.2:
                break
        self._fit = fit = plainer(with_numbers_kept(fit, self._start))
        self._book = book = finished_book(fit)
        rows, values, weights = fit.problem.sample
        yield "finished", self.examples.loss(book, book.evaluate(rows), values, weights)

    def snapshot(self) -> Snapshot:
        problem, search, finished = self._problem, self._search, self._book
        examples, settings, vector = self.examples, self._settings, search.vector.copy()
        model = self._fit.model if self._fit else search.draft(vector)
        book = cache(partial(book_of, problem, model) if finished is None else lambda: finished)
        switches = np.bincount(model.slots, minlength=problem.n_slots)
        return Snapshot(
            step=self.step_count,
            phase=self.phase,
            loss=self.loss,
            circuit_size=len(vector),
            switches=tuple(map(float, switches if self._fit else search.switches(vector))),
            slots=tuple(sorted(model.slots)),
            get_book=book,
            evaluate=(
                (lambda encoded: book().evaluate(encoded))
                if self._fit
                else partial(_soft_outputs, problem, search, vector)
            ),
            settle=lambda keep=(): finished or _settled(examples, settings, book(), keep),
        )


def _on_more_rows(fit: Fit, cells: int) -> Fit:
    problem = fit.problem
    most = problem.most_rows(cells / len(problem.loss.null))
    if min(most, len(problem.examples.shuffled)) <= problem.inputs.n_rows:
        return fit
    return Fit.of(problem.on(sample_of(problem.examples, most)), fit.model)


def _best_of(fit: Fit, start: Model) -> Fit:
    """The rules that the run began with must be beaten. On pure noise, that is no rules."""
    problem = fit.problem
    unchanged = tuned(Fit.of(problem, tidied(problem, start)), 10)
    margin = FIRST_RULE_PRICE + len(fit.model.rules)
    return fit if fit.cost + margin * (not start.rules) < unchanged.cost else unchanged


def _settled(
    examples: Examples, settings: Settings, draft: FuzzySystem, keep: Collection[int]
) -> FuzzySystem:
    held = {rule.number for rule in draft.rules if rule.number in keep and rule.pin == "none"}

    def with_held(book: FuzzySystem, pin: Pin) -> FuzzySystem:
        rules = (replace(rule, pin=pin) if rule.number in held else rule for rule in book.rules)
        return replace(book, rules=tuple(rules))

    problem = Problem(examples, settings, with_held(draft, "conditions"))
    model = model_of(problem)
    reviser = Reviser(committed(problem, model))
    for _ in islice(reviser.trials(), SETTLING_TRIALS):
        pass
    pinned = model._replace(rules=tuple(r for r in model.rules if r.slot in problem.pins))
    fit = plainer(tuned(_best_of(reviser.fit, pinned), TUNE_STEPS))
    return with_held(finished_book(fit), "none")


def _soft_outputs(problem: Problem, search: Search, vector: Array, encoded: Array) -> Array:
    circuit, count = search.circuit, len(search.circuit.options)
    outputs = np.empty((len(encoded), len(problem.book.output_names)))
    for block in blocks(len(encoded)):
        inputs = ScaledRows(problem.axes[:count], problem.columns[:count], encoded[block])
        scores = circuit.scores(vector, circuit.conditions.read(inputs))
        outputs[block] = problem.book.outputs_of(problem.loss.unscaled(scores.T, True).T)
    return outputs
