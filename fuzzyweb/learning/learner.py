"""The one learner: search, commit, tune, a step at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning import commit, search
from fuzzyweb.learning.blank_book import blank_book, mean_rule
from fuzzyweb.learning.circuit import Circuit
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.fit import Fit, Objective
from fuzzyweb.learning.plainness import plainer
from fuzzyweb.learning.screening import shortlist
from fuzzyweb.learning.space import Space
from fuzzyweb.learning.tuning import tuned
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.settings import Settings

Phase: TypeAlias = Literal["search", "commit", "tune", "finished"]

TUNE_STEPS = 20
SEARCH_ROWS = 4000  # a dozen rules show in a sample, so the rows beyond add only a slow power
SEARCH_CELLS = 60_000  # rows times outputs: the limit for a target with many classes
TUNE_CELLS = 60_000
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
    get_book: Callable[[], FuzzySystem]
    evaluate: Callable[[Array], Array]

    def settle(self) -> FuzzySystem:
        """This state finished into a real book, quickly. The run itself is not changed."""
        return self.book

    @property
    def book(self) -> FuzzySystem:
        """A draft is made on first use, since it costs more than a step."""
        return self.get_book()


class Learner:
    """Everything random comes from the seed, so pauses and snapshots never change a run.

    With `start`, training goes on from that book and leaves what is pinned in it alone.
    `loss` is the mean squared error, with each number target in units of its deviation.
    """

    def __init__(
        self, examples: Examples, settings: Settings, start: FuzzySystem | None = None
    ) -> None:
        self.examples, self.learning_rate = examples, settings.learning_rate
        self._random = np.random.default_rng(settings.seed)
        self._objective = objective_for(examples, settings, start, self._random)
        self._search = search.Search(self._objective, self._random)
        self._fit: Fit | None = None
        self.phase: Phase = "search"
        self.loss = self._search.loss
        self.step_count = 0
        self._steps = self._run()

    @property
    def finished(self) -> bool:
        return self.phase == "finished"

    @property
    def progress(self) -> float:
        most = search.STEPS + commit.TRIALS + TUNE_STEPS + 2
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
        examples, objective, space = self.examples, self._objective, self._objective.space
        for number in range(search.STEPS):
            self._search.step(number, self.learning_rate)
            yield "search", self._search.loss

        self._fit = tuned(Fit(objective, space.distinct(self._search.draft())), 6)
        yield "commit", self._fit.loss
        reviser = commit.Reviser(self._fit, self._random)
        for _ in islice(reviser.trials(), commit.TRIALS):
            # The best so far, so that rules on probation are not shown unless they come to pay.
            self._fit = min(self._fit, reviser.fit, key=lambda fit: fit.cost)
            yield "commit", self._fit.loss
        # The rules that the run began with must be beaten. On pure noise, that is no rules.
        unchanged = tuned(Fit(objective, space.starting_model()), 10)
        model = min(self._fit, unchanged, key=lambda fit: fit.cost).model

        # More rows, and the same for every seed, so that restarts can be compared.
        rows, values = _some_rows(
            examples, TUNE_CELLS / len(examples.mean), np.random.default_rng(0)
        )
        self._fit = Fit(
            Objective(space, space.sample(rows, values), objective.max_conditions), model
        )
        for _ in range(TUNE_STEPS):
            before, self._fit = self._fit, tuned(self._fit, 3)
            yield "tune", self._fit.loss
            if before.cost - self._fit.cost < 0.05:
                break
        self._fit = plainer(self._fit)
        yield (
            "finished",
            float(
                np.mean(
                    np.square(
                        (space.book_of(self._fit.model).evaluate(rows) - values) / examples.spread
                    )
                )
            ),
        )

    def snapshot(self) -> Snapshot:
        space, circuit = self._objective.space, self._search.circuit
        model = self._fit.model if self._fit else self._search.draft()
        book = cache(partial(space.book_of, model))
        evaluate: Callable[[Array], Array]
        if self._fit:
            switches = np.bincount(model.slots, minlength=space.n_slots).astype(float)
            n_parameters, evaluate = len(self._fit.offsets) + model.values.size, book().evaluate
        else:
            switches = np.pad(self._search.switches(), (0, space.n_slots - circuit.n_rules))
            n_parameters = circuit.size
            evaluate = partial(_soft_outputs, circuit, self._search.vector.astype(np.float32))
        return Snapshot(
            step=self.step_count,
            phase=self.phase,
            loss=self.loss,
            n_parameters=n_parameters,
            switches=tuple(switches.tolist()),
            slots=tuple(sorted(model.slots.tolist())),
            get_book=book,
            evaluate=evaluate,
        )


def objective_for(
    examples: Examples, settings: Settings, start: FuzzySystem | None, random: np.random.Generator
) -> Objective:
    """What the search and the commit work on: some of the rows, and the promising inputs."""
    settings = replace(
        settings,
        max_rules=settings.max_rules or 12,
        max_conditions=settings.max_conditions or 4,
        n_terms=settings.n_terms or 3,
    )
    book = start or blank_book(examples, settings)
    if book.input_names != tuple(variable.name for variable in examples.inputs):
        raise FuzzywebError("The starting rules were made for other inputs than this table has.")
    if book.otherwise.pin != "whole":
        book = replace(book, otherwise=mean_rule(examples))
    most = SEARCH_ROWS * max(len(examples.rows) / SEARCH_ROWS, 1) ** 0.15
    rows, values = _some_rows(examples, min(most, SEARCH_CELLS / len(examples.mean)), random)
    columns = shortlist(book, rows, values / examples.spread, INPUTS)
    if not columns:
        raise FuzzywebError("No input of the starting rules has a term to train.")
    space = Space(book, examples, columns, settings)
    return Objective(space, space.sample(rows, values), settings.max_conditions)


def _some_rows(examples: Examples, most: float, random: np.random.Generator) -> tuple[Array, Array]:
    if len(examples.rows) <= most:
        return examples.rows, examples.dense
    chosen = np.sort(random.choice(len(examples.rows), int(most), replace=False))
    return examples.rows[chosen], examples.dense[chosen]


def _soft_outputs(circuit: Circuit, vector: Array, encoded: Array) -> Array:
    space = circuit.space
    return space.unscaled(circuit.outputs(vector, space.sample(encoded)).T.astype(float))
