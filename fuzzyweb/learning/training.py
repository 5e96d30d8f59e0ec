"""Run the learner to its end, once or from several seeds."""

from collections.abc import Callable

from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.learner import Learner
from fuzzyweb.rules.book import RuleBook
from fuzzyweb.settings import Settings


def train(
    examples: Examples,
    settings: Settings,
    start: RuleBook | None = None,
    n_restarts: int = 1,
    n_jobs: int | None = None,
    on_progress: Callable[[float], object] | None = None,
) -> RuleBook:
    learner = Learner(examples, settings, start)
    while not learner.finished:
        learner.step()
        if on_progress:
            on_progress(learner.progress)
    return learner.snapshot().book
