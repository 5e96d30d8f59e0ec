"""Run the learner to its end, once or from several seeds."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import ThreadpoolController

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.classical.tuner import Tuner
from fuzzyweb.learning.constants import CLASSICAL
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.finishing import finished
from fuzzyweb.learning.learner import Learner
from fuzzyweb.learning.problem.conversion import model_of
from fuzzyweb.learning.problem.problem import Problem, held_terms
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.tune import tuning
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.settings import RESTARTS, Settings

Progress = Callable[[float], object]

_thread_pools = cache(ThreadpoolController)


def learner_for(
    examples: Examples, settings: Settings, start: FuzzySystem | None = None
) -> Learner | Tuner:
    """A classical book keeps its rules, so only its numbers are trained."""
    if start and start.is_classical:
        return Tuner(examples, settings, start)
    return Learner(examples, settings, start)


def train(
    examples: Examples,
    settings: Settings,
    start: FuzzySystem | None = None,
    n_restarts: int = 1,
    n_jobs: int | None = None,
    on_progress: Progress = lambda share: None,
) -> FuzzySystem:
    """The book of the lowest cost. The first run has the given seed, and fixes the others'."""
    RESTARTS.checked("n_restarts", n_restarts)
    if n_restarts == 1:
        return _renumbered(_run(examples, settings, start, on_progress)[1], start)
    seeds = [settings.seed, *np.random.SeedSequence(settings.seed).generate_state(n_restarts - 1)]
    runs = [delayed(_run)(examples, replace(settings, seed=seed), start) for seed in seeds]
    # In batches, since not every joblib backend can hand over results one by one.
    results, size = [], 2 * effective_n_jobs(n_jobs)
    with Parallel(n_jobs) as parallel:
        for first in range(0, n_restarts, size):
            results += parallel(runs[first : first + size])
            on_progress(len(results) / n_restarts)
    return _renumbered(min(results, key=lambda result: result[0])[1], start)


def tuned(
    examples: Examples, book: FuzzySystem, on_progress: Progress = lambda share: None
) -> FuzzySystem:
    """The same rules, in any form, with their numbers fitted to the rows."""
    if book.is_classical:
        return _run(examples, Settings(), book, on_progress)[1]
    if not book.rules:
        raise FuzzywebError("This book has no rules to tune.")
    pins = {rule.number: rule.pin for rule in book.rules}
    held = (replace(rule, pin="conditions") if rule.pin == "none" else rule for rule in book.rules)
    problem = Problem(examples, Settings(), replace(book, rules=tuple(held)))
    problem.held_terms = held_terms(book)
    fit = tuning.tuned(Fit.of(problem, model_of(problem)), CLASSICAL.steps)
    result = finished(fit)[1]
    rules = (replace(result.rule(number), pin=pin) for number, pin in pins.items())
    return replace(result, rules=tuple(rules))


def _renumbered(book: FuzzySystem, start: FuzzySystem | None) -> FuzzySystem:
    """Nobody watched the switches, so a new book's rules can be numbered as they are listed."""
    was_watched = start and (start.retired or any(rule.pin == "none" for rule in start.rules))
    if start and (start.is_classical or start.off or was_watched):
        return book
    return replace(book, rules=tuple(replace(rule, number=0) for rule in book.rules))


def _run(
    examples: Examples,
    settings: Settings,
    start: FuzzySystem | None,
    on_progress: Progress = lambda share: None,
) -> tuple[float, FuzzySystem]:
    # On matrices this small, more threads only wait for one another, and can change the last bits.
    with _thread_pools().limit(limits=1, user_api="blas"):
        learner = learner_for(examples, settings, start)
        while not learner.finished:
            learner.step()
            on_progress(learner.progress)
    return learner.cost, learner.snapshot().book
