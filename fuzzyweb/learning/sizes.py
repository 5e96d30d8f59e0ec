"""The same problem with fewer rules, and with more."""

import math
from collections.abc import Iterator

from fuzzyweb.learning.commit.commit import Commit
from fuzzyweb.learning.commit.moves import allowed
from fuzzyweb.learning.constants import COMMIT, TUNE
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.finishing import finished
from fuzzyweb.learning.numbering import with_numbers_kept
from fuzzyweb.learning.problem.conversion import model_of
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.tune.tuning import tuned
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.settings import Settings


def books_by_size(
    examples: Examples, settings: Settings, book: FuzzySystem
) -> Iterator[FuzzySystem]:
    """`book`, then one of each smaller size that pins and limits allow, then up to the ceiling."""
    if book.is_classical:  # it keeps its rules
        yield book
        return
    problem = Problem(examples, settings, book)

    def best_of(fits: list[Fit]) -> Commit:
        fits = [tuned(fit, TUNE.steps) for fit in fits]
        commit = Commit(min(fits, key=lambda fit: (-fit.layout.n_rules, fit.cost)))
        for slot in commit.weakest_first()[: COMMIT.reworded_per_size]:
            commit.reword(slot, keep=commit.fit.model.slots)
        return commit

    def larger(commit: Commit, far: bool) -> Fit | None:
        return commit.grown(math.inf, far, keep=commit.fit.model.slots)

    if book.rules:
        yield book
    commit = start = Commit(allowed(problem, model_of(problem)))
    while len(commit.fit.model.rules) > 1 and (slots := commit.weakest_first()):
        commit = best_of([allowed(problem, commit.without(slot)) for slot in slots[:3]])
        yield with_numbers_kept(finished(commit.fit)[1], problem)
    commit = start
    while fit := larger(commit, far=False) or larger(commit, far=True):
        commit = best_of([fit])
        yield with_numbers_kept(finished(commit.fit)[1], problem)
