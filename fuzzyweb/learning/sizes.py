"""The same problem with fewer rules, and with more."""

from collections.abc import Iterator

import numpy as np

from fuzzyweb.learning import moves
from fuzzyweb.learning.commit import Reviser
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.learner import objective_for
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.plainness import plainer
from fuzzyweb.learning.tuning import Tangent, tuned
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.settings import Settings

_DROPS_TRIED = 4


def books_by_size(
    examples: Examples, settings: Settings, book: FuzzySystem
) -> Iterator[FuzzySystem]:
    """`book`, then a book for each smaller size that its pins allow, then up to the ceiling."""
    random = np.random.default_rng(settings.seed)
    objective = objective_for(examples, settings, book, random)
    space = objective.space

    def revised(models: list[Model]) -> Fit:
        fits = (tuned(Fit(objective, model), 6) for model in models)
        reviser = Reviser(min(fits, key=lambda fit: fit.cost), random)
        for slot in 2 * reviser.weakest_first():
            reviser.reword(slot)
        return plainer(reviser.fit)

    if book.rules:
        yield book
    fit = start = Fit(objective, space.starting_model())
    while len(fit.model) > 1 and (slots := Reviser(fit, random).weakest_first()):
        fit = revised([fit.model.without(fit.model.rule_in(slot)) for slot in slots[:_DROPS_TRIED]])
        yield space.book_of(fit.model)
    fit = start
    while len(fit.model) < space.n_slots and (model := moves.grown(Tangent(fit), set())):
        fit = revised([model])
        yield space.book_of(fit.model)
