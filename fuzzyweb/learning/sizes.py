"""The same problem with fewer rules, and with more."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from fuzzyweb.learning import moves
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.learner import objective_for
from fuzzyweb.learning.tuning import Tangent, tuned
from fuzzyweb.rules.book import RuleBook
from fuzzyweb.settings import Settings


def books_by_size(examples: Examples, settings: Settings, book: RuleBook) -> Iterator[RuleBook]:
    objective = objective_for(examples, settings, book, np.random.default_rng(settings.seed))
    space = objective.space
    if book.rules:
        yield book
    fit = start = Fit(objective, space.starting_model())
    while (
        len(fit.model) > 1
        and (loose := np.flatnonzero(~space.fixed_conditions[fit.model.slots])).size
    ):
        fit = min(
            (tuned(Fit(objective, fit.model.without(r)), 4) for r in loose), key=lambda f: f.cost
        )
        yield space.book_of(fit.model)
    fit = start
    while (
        len(fit.model) < space.n_slots
        and (model := moves.grown(fit, Tangent(fit) if len(fit.model) else None, set())) is not None
    ):
        fit = tuned(Fit(objective, model), 6)
        yield space.book_of(fit.model)
