"""The one learner: search, commit, tune, a step at a time."""

from collections import deque
from collections.abc import Collection, Generator, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cache, partial
from itertools import islice

import numpy as np

from fuzzyweb.learning.cancelling import stop_if_unwanted
from fuzzyweb.learning.classical.lines import with_lines
from fuzzyweb.learning.commit.commit import Commit
from fuzzyweb.learning.commit.moves import allowed
from fuzzyweb.learning.constants import CLASSICAL, COMMIT, EFFECTS, ROWS, SEARCH, TUNE
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.finishing import finished
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.numbering import with_numbers_kept
from fuzzyweb.learning.problem.conversion import book_of, model_of
from fuzzyweb.learning.problem.problem import Problem, terms_shaping
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.rows.sampling import ScaledRows, sample_of
from fuzzyweb.learning.search.search import Search
from fuzzyweb.learning.snapshot import Phase, Snapshot
from fuzzyweb.learning.tune.tuning import tuned
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.editing import with_rules_changed
from fuzzyweb.rules.system import FuzzySystem, blocks
from fuzzyweb.settings import Settings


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
        self._n_trials = int(np.clip(COMMIT.trials_per_rule * problem.max_rules, *COMMIT.trials))
        self._fit: Fit | None = None
        self._book: FuzzySystem | None = None
        self._cost = np.inf
        self.phase: Phase = "search"
        self.loss = self._search.loss
        self.step_count = 0
        self._steps = self._run()
        self._shown: tuple[Fit | None, Snapshot] | None = None

    @property
    def finished(self) -> bool:
        return self.phase == "finished"

    @property
    def progress(self) -> float:
        most = self._search.n_steps + self._n_trials + TUNE.steps + 2
        return 1.0 if self.finished else min(self.step_count / most, 1)

    @property
    def cost(self) -> float:
        """Error and size together. Of two finished runs on the same rows, the lower is better."""
        return self._cost

    def step(self) -> None:
        stop_if_unwanted()
        if not self.finished:
            self.phase, self.loss = next(self._steps)
            self.step_count += 1
        if self.finished:  # many classes make the fits large, and only the book is needed now
            self._steps.close()
            self._fit = self._shown = None

    def _run(self) -> Generator[tuple[Phase, float], None, None]:
        problem, search = self._problem, self._search
        for number in range(search.n_steps):
            search.step(number, self.learning_rate)
            yield "search", search.loss

        draft = search.draft(search.vector)
        for fit in _committing(problem, self._start, draft, self._n_trials):
            self._fit = fit
            yield "commit", fit.loss

        committed = _or_unchanged(fit, self._start)
        fit = _on_more_rows(committed)
        lost = (fit.cost - Fit.of(fit.problem, committed.model).cost) / fit.problem.evidence
        if lost * problem.evidence > COMMIT.recommit:
            # More rows showed that a strong rule breaks a limit. Others must take its place.
            fit = _last(_committing(fit.problem, self._start, fit.model, COMMIT.settling_trials))
        for _ in range(TUNE.steps):
            before, self._fit = fit, (fit := tuned(fit, 3, least_gain=TUNE.least_gain / 10))
            yield "tune", fit.loss
            if before.cost - fit.cost < TUNE.least_gain:
                break
        self._fit, book = finished(fit)
        book = with_numbers_kept(book, problem)
        rows, values, weights, _ = fit.problem.sample
        for cost, final in _in_final_form(self._settings, self._fit, book):
            self._cost, self._book = cost, final
            loss = self.examples.loss(final, final.evaluate(rows), values, weights)
            if final.is_classical:
                yield "tune", loss
        yield "finished", loss

    def snapshot(self) -> Snapshot:
        problem, search, final = self._problem, self._search, self._book
        if final:
            return Snapshot.of_book(final, self.step_count, self.phase, self.loss, problem.n_slots)
        fit = self._fit
        if fit and self._shown and self._shown[0] is fit:  # the commit rejected a change
            return replace(self._shown[1], step=self.step_count, phase=self.phase)
        settings, vector = self._settings, search.vector.copy()
        if fit:
            book = cache(partial(book_of, problem, fit.model))
            slots = fit.model.slots
            switches = np.bincount(slots, minlength=problem.n_slots).astype(float)
        else:
            book = cache(lambda: book_of(problem, search.draft(vector)))
            switches = search.switches(vector)
            slots = np.flatnonzero(switches > SEARCH.shown).tolist()
        soft = partial(_soft_outputs, problem, search, vector)
        snapshot = Snapshot(
            step=self.step_count,
            phase=self.phase,
            loss=self.loss,
            circuit_size=len(vector),
            switches=tuple(switches.tolist()),
            slots=tuple(sorted(slots)),
            get_book=book,
            evaluate=(lambda encoded: book().evaluate(encoded)) if fit else soft,
            settle=lambda keep=(): _settled(problem, settings, book(), keep),
        )
        self._shown = fit, snapshot
        return snapshot


def _committing(problem: Problem, start: Model, model: Model, n_trials: int) -> Iterator[Fit]:
    commit = Commit(tuned(allowed(problem, model), TUNE.steps, least_gain=1))
    yield commit.fit
    yield from (commit.fit for _ in islice(commit.trials(start), n_trials))
    is_inexact = commit.fit.error > ROWS.truth_table_error * problem.null_error
    if problem.is_truth_table and problem.must_agree and is_inexact:
        # Some, such as a majority vote, have no short book of effects that all agree.
        problem = copy(problem)
        problem.must_agree = False
        yield from _committing(problem, start, commit.fit.model, n_trials)


def _last(fits: Iterable[Fit]) -> Fit:
    """Without holding the others, which are large where there are many classes."""
    return deque(fits, maxlen=1)[0]


def _or_unchanged(fit: Fit, start: Model) -> Fit:
    """The rules that the run began with must be beaten. On pure noise, that is no rules."""
    return min(tuned(allowed(fit.problem, start), TUNE.steps), fit, key=lambda fit: fit.cost)


def _on_more_rows(fit: Fit) -> Fit:
    problem = fit.problem
    most = problem.most_rows(ROWS.tune_cells / len(problem.loss.null))
    if min(most, len(problem.examples.shuffled)) <= problem.inputs.n_rows:
        return fit
    return allowed(problem.on(sample_of(problem.examples, most)), fit.model)


def _settled(
    run: Problem, settings: Settings, draft: FuzzySystem, keep: Collection[int]
) -> FuzzySystem:
    kept = {number: draft.rule(number) for number in keep}
    whole = {number: replace(rule, pin="whole") for number, rule in kept.items()}
    searched = replace(settings, form=settings.searched_form)
    problem = Problem(run.examples, searched, with_rules_changed(draft, whole))
    problem.held_terms = run.held_terms | terms_shaping(draft, kept.values())
    model = model_of(problem)
    pinned = model._replace(rules=tuple(r for r in model.rules if r.slot in problem.pins))
    fit = _last(_committing(problem, pinned, model, COMMIT.settling_trials))
    fit, book = finished(tuned(_or_unchanged(fit, pinned), TUNE.steps))
    book = with_numbers_kept(with_rules_changed(book, kept), run, keep)
    *_, (_, book) = _in_final_form(settings, fit, book)
    return book


def _in_final_form(
    settings: Settings, fit: Fit, book: FuzzySystem
) -> Iterable[tuple[float, FuzzySystem]]:
    """Each book on the way, with its cost. Only the linear form has a way to go."""
    if settings.form != "linear":
        return [(fit.cost, book)]
    sample = sample_of(fit.problem.examples, CLASSICAL.rows)
    promising = [axis.variable.name for axis in fit.problem.axes]
    ceilings = settings.max_rules or EFFECTS.max_rules, fit.problem.max_conditions
    return with_lines(book, sample, promising, ceilings)


def _soft_outputs(problem: Problem, search: Search, vector: Array, encoded: Array) -> Array:
    circuit, count = search.circuit, len(search.circuit.options)
    outputs = np.empty((len(encoded), len(problem.book.output_names)))
    for block in blocks(len(encoded)):
        inputs = ScaledRows(problem.axes[:count], problem.columns[:count], encoded[block])
        scores = circuit.scores(vector, circuit.conditions.read(inputs))
        outputs[block] = problem.book.outputs_of(problem.loss.unscaled(scores.T, True).T)
    return outputs
