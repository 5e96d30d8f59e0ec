"""The one learner: search, commit, tune, a step at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning import commit, search
from fuzzyweb.learning.circuit import Circuit
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.fit import Fit, Objective
from fuzzyweb.learning.plainness import plainer
from fuzzyweb.learning.screening import shortlist
from fuzzyweb.learning.space import Space
from fuzzyweb.learning.terms import blank_book, mean_rule
from fuzzyweb.learning.tuning import tuned
from fuzzyweb.rules.book import RuleBook
from fuzzyweb.rules.variables import Array
from fuzzyweb.settings import Settings

Phase: TypeAlias = Literal["search", "commit", "tune", "finished"]

TUNE_STEPS = 20
SEARCH_ROWS = 4000  # a dozen rules show in a sample, so the rows beyond add only a slow power
SEARCH_CELLS = 60_000  # rows times outputs: the limit for a target with many classes
TUNE_CELLS = 100_000
INPUTS = 16  # the most that the search looks at


@dataclass(frozen=True)
class Snapshot:
    """A run at one step. `book.rules[i]` has the switch `switches[slots[i]]`.

    During the search `book` is a draft and `evaluate` runs the soft circuit. After it, they agree.
    """

    step: int
    phase: Phase
    loss: float
    n_parameters: int
    switches: tuple[float, ...]
    slots: tuple[int, ...]
    book: RuleBook
    evaluate: Callable[[Array], Array]


class Learner:
    """Everything random comes from the seed, so pauses and snapshots never change a run.

    With `start`, training goes on from that book and leaves what is pinned in it alone.
    """

    def __init__(
        self, examples: Examples, settings: Settings, start: RuleBook | None = None
    ) -> None:
        self.examples, self.learning_rate = examples, settings.learning_rate
        self._random = np.random.default_rng(settings.seed)
        self._objective = objective_for(examples, settings, start, self._random)
        self._search = search.Search(self._objective, self._random)
        self.fit: Fit | None = None
        self.phase: Phase = "search"
        self.step_count = 0
        self._steps = self._run()

    @property
    def finished(self) -> bool:
        return self.phase == "finished"

    @property
    def progress(self) -> float:
        return (
            1.0
            if self.finished
            else min(self.step_count / (search.STEPS + commit.TRIALS + TUNE_STEPS), 0.99)
        )

    @property
    def loss(self) -> float:
        return self.fit.loss if self.fit else self._search.loss

    @property
    def cost(self) -> float:
        """Error and size together. Of two finished runs on the same rows, the lower is better."""
        return self.fit.cost if self.fit else np.inf

    def loss_of(self, outputs: Array, values: Array) -> float:
        """Mean squared error, with each number target in units of its training deviation."""
        return float(np.mean(np.square((outputs - values) / self.examples.spread)))

    def step(self) -> None:
        if not self.finished:
            self.phase = next(self._steps)
            self.step_count += 1

    def _run(self) -> Iterator[Phase]:
        for number in range(search.STEPS):
            self._search.step(number, self.learning_rate)
            yield "search"
        yield from self._commit()
        yield from self._tune()
        yield "finished"

    def _commit(self) -> Iterator[Phase]:
        objective = self._objective
        self.fit = tuned(Fit(objective, objective.space.distinct(self._search.draft())), 6)
        yield "commit"
        reviser = commit.Reviser(self.fit, self._random)
        for _ in islice(reviser.trials(), commit.TRIALS):
            self.fit = reviser.fit
            yield "commit"
        # The rules that the run began with must be beaten. On pure noise, that is no rules.
        unchanged = tuned(Fit(objective, objective.space.starting_model()), 10)
        self.fit = min(self.fit, unchanged, key=lambda fit: fit.cost)

    def _tune(self) -> Iterator[Phase]:
        """On more rows. They are the same for every seed, so that restarts can be compared."""
        assert self.fit
        examples, space = self.examples, self._objective.space
        most = max(TUNE_CELLS // examples.values.shape[1], len(self._objective.sample))
        rows = _some_rows(examples, most, np.random.default_rng(0))
        sample = space.sample(examples.rows[rows], examples.values[rows])
        self.fit = Fit(Objective(space, sample, self._objective.max_conditions), self.fit.model)
        for _ in range(TUNE_STEPS):
            before, self.fit = self.fit, tuned(self.fit, 3)
            yield "tune"
            if before.cost - self.fit.cost < 0.05:
                break
        self.fit = plainer(self.fit)

    def snapshot(self) -> Snapshot:
        space, circuit = self._objective.space, self._search.circuit
        model = self.fit.model if self.fit else self._search.draft()
        book = space.book_of(model)
        evaluate: Callable[[Array], Array]
        if self.fit:
            switches = np.isin(np.arange(space.n_slots), model.slots).astype(float)
            n_parameters, evaluate = len(self.fit.offsets) + model.values.size, book.evaluate
        else:
            switches, n_parameters = self._search.switches(), circuit.size
            evaluate = partial(_soft_outputs, circuit, self._search.vector.astype(np.float32))
        slots = tuple(sorted(model.slots.tolist()))
        return Snapshot(
            self.step_count,
            self.phase,
            self.loss,
            n_parameters,
            tuple(switches.tolist()),
            slots,
            book,
            evaluate,
        )


def objective_for(
    examples: Examples, settings: Settings, start: RuleBook | None, random: np.random.Generator
) -> Objective:
    book = start or blank_book(examples, settings)
    if book.input_names != tuple(variable.name for variable in examples.inputs):
        raise FuzzywebError("The starting rules were made for other inputs than this table has.")
    if book.otherwise.pin != "whole":
        book = replace(book, otherwise=mean_rule(examples))
    most = SEARCH_ROWS * max(len(examples.rows) / SEARCH_ROWS, 1) ** 0.15
    rows = _some_rows(examples, int(min(most, SEARCH_CELLS / len(examples.mean))), random)
    encoded, values = examples.rows[rows], examples.values[rows]
    columns = shortlist(book, encoded, values / examples.spread, INPUTS)
    if not columns:
        raise FuzzywebError("No input of the starting rules has a term to train.")
    space = Space(book, examples, columns, settings)
    return Objective(space, space.sample(encoded, values), settings.max_conditions)


def _some_rows(examples: Examples, most: int, random: np.random.Generator) -> np.ndarray:
    count = len(examples.rows)
    return np.arange(count) if count <= most else np.sort(random.choice(count, most, replace=False))


def _soft_outputs(circuit: Circuit, vector: Array, encoded: Array) -> Array:
    space = circuit.space
    return space.unscaled(circuit.outputs(vector, space.sample(encoded)).T.astype(float))
