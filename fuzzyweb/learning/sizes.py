"""The same problem with fewer rules, and with more."""

from collections.abc import Iterator

from fuzzyweb.learning.conversion import model_of
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.finishing import finished_book, plainer
from fuzzyweb.learning.fit import Fit
from fuzzyweb.learning.knots import tidied
from fuzzyweb.learning.model import Model
from fuzzyweb.learning.problem import Problem
from fuzzyweb.learning.revision import Reviser
from fuzzyweb.learning.tuning import tuned
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.settings import Settings

_DROPS_TRIED = 3
_REWORDED = 16


def books_by_size(
    examples: Examples, settings: Settings, book: FuzzySystem
) -> Iterator[FuzzySystem]:
    """`book`, then a book for each smaller size that its pins allow, then up to the ceiling."""
    problem = Problem(examples, settings, book)

    def revised(models: list[Model]) -> Reviser:
        fits = (tuned(Fit.of(problem, model), 6) for model in models)
        reviser = Reviser(min(fits, key=lambda fit: fit.cost))
        for slot in reviser.weakest_first()[:_REWORDED]:
            reviser.reword(slot, may_drop=False)
        return reviser

    if book.rules:
        yield book
    reviser = start = Reviser(Fit.of(problem, tidied(problem, model_of(problem))))
    while len(reviser.fit.model.rules) > 1 and (slots := reviser.weakest_first()):
        reviser = revised([reviser.without(slot) for slot in slots[:_DROPS_TRIED]])
        yield finished_book(plainer(reviser.fit))
    reviser = start
    while model := reviser.grown() or reviser.grown(far=True):
        reviser = revised([model])
        yield finished_book(plainer(reviser.fit))
