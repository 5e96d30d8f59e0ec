"""One learner, advanced in slices short enough to leave the server responsive."""

import time
from collections.abc import Callable
from functools import partial

from fuzzyweb.book import RuleBook
from fuzzyweb.learning.learner import Learner
from fuzzyweb.settings import Settings
from fuzzyweb.web import green
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state import model_state
from fuzzyweb.web.state.history import History
from fuzzyweb.web.state.model_state import ModelState

SLICE_SECONDS = 0.005
THREAD_SLICE_SECONDS = 0.05
SLOW_STEP_SECONDS = 0.02
"""While steps are this slow, the run takes them in a thread."""


class Run:
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        start: RuleBook | None = None,
        earlier: "Run | None" = None,
    ) -> None:
        """With `earlier`, the step count and the history go on from that run's."""
        self.learner = Learner(dataset.rows.examples, settings, start)
        self._dataset = dataset
        self._first_step = earlier.history.latest.step if earlier else 0
        first = model_state.of_learner(self.learner, dataset, self._first_step)
        self.history: History = earlier.history.continued_by(first) if earlier else History(first)
        self._heavy = self._large = dataset.is_heavy(len(first.switches))
        self._stepping = green.Semaphore()

    def advance(self, most_steps: int, wanted: Callable[[], bool]) -> int:
        """Take one slice of up to `most_steps`, and say how many that was."""
        with self._stepping:
            states: list[ModelState] = []
            try:
                green.work(partial(self._take_steps, most_steps, wanted, states), self._heavy)
            finally:
                # Recorded here, since the slice may have run in a thread or ended in an error.
                for reached in states:
                    self.history.add(reached)
        return len(states)

    def _take_steps(self, most: int, wanted: Callable[[], bool], states: list[ModelState]) -> None:
        deadline = time.monotonic() + (THREAD_SLICE_SECONDS if self._heavy else SLICE_SECONDS)
        while len(states) < most and wanted() and not self.learner.finished:
            began = time.thread_time()
            self.learner.step()
            self._heavy = self._large or time.thread_time() - began > SLOW_STEP_SECONDS
            states.append(model_state.of_learner(self.learner, self._dataset, self._first_step))
            if time.monotonic() > deadline:
                break
