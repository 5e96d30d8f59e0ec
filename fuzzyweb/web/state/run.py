"""One learner, advanced in slices short enough to leave the server responsive."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fuzzyweb.learning.snapshot import Snapshot
from fuzzyweb.learning.training import learner_for
from fuzzyweb.web import green
from fuzzyweb.web.state import model_state
from fuzzyweb.web.state.history import History
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.provenance import Origin, Provenance
from fuzzyweb.web.state.refitting import refitting_of

SLICE_SECONDS = 0.005
THREAD_SLICE_SECONDS = 0.05
SLOW_STEP_SECONDS = 0.02
"""While steps are this slow, the run takes them in a thread."""


class Run:
    """A run is fixed by its provenance and each step's learning rate.

    So a `copy` holds only those, and takes the same steps again when it is first looked at.
    """

    def __init__(self, provenance: Provenance, earlier: History | None = None) -> None:
        """With `earlier`, the step count and the history go on from an earlier run's."""
        self.provenance, self._earlier = provenance, earlier
        self._first_step = earlier.latest.step if earlier else 0
        self._rates: list[float] = []
        self._history: History | None = None
        self._last: ModelState | None = None
        """The last new model. A step that changes nothing shares its book and its scores."""
        self._stepping = green.Semaphore()

    @property
    def history(self) -> History:
        return self._history or self._load()

    @property
    def n_steps(self) -> int:
        return len(self._rates)

    @property
    def result(self) -> ModelState | None:
        """The last state, if the run is over."""
        latest = self._history and self._history.latest
        return latest if latest and not latest.settle else None

    def copy(self) -> "Run":
        run = Run(self.provenance)
        run._rates = list(self._rates)
        return run

    def until(self, state: ModelState) -> "Run":
        """The run that came to a state in this history, stopped there. It may be an earlier run."""
        assert state.origin
        provenance, first_step, rates = state.origin
        earlier = self.history.until(first_step) if first_step else None
        run = Run(replace(provenance, rate_changed=False), earlier)
        run._first_step, run._rates = first_step, list(rates[: state.step - first_step])
        return run

    def advance(self, most_steps: int, rate: float, wanted: Callable[[], bool]) -> int:
        """Take one slice of up to `most_steps`, and say how many that was."""
        with self._stepping:
            history, states = self.history, list[ModelState]()
            try:
                green.work(partial(self._slice, most_steps, rate, wanted, states), self._heavy)
            finally:
                # Recorded here, since the slice may have run in a thread or ended in an error.
                for reached in states:
                    history.add(reached)
                    self._rates.append(rate)
        return len(states)

    def wait_for_slice(self) -> None:
        with self._stepping:
            pass

    def _load(self) -> History:
        provenance = self.provenance
        self._learner = learner_for(
            provenance.dataset.rows.examples, provenance.settings, provenance.start
        )
        snapshot = self._learner.snapshot()
        self._first_book = snapshot.book
        first = replace(self._state(snapshot), is_random=provenance.start is None)
        self._heavy = self._large = provenance.dataset.is_heavy(len(first.switches))
        history = self._earlier.continued_by(first) if self._earlier else History(first)
        for rate in self._rates:
            history.add(self._step(rate))
        self._history, self._earlier = history, None
        return history

    def _slice(
        self, most: int, rate: float, wanted: Callable[[], bool], states: list[ModelState]
    ) -> None:
        deadline = time.monotonic() + (THREAD_SLICE_SECONDS if self._heavy else SLICE_SECONDS)
        while len(states) < most and wanted() and not self._learner.finished:
            began = time.thread_time()
            states.append(self._step(rate))
            self._heavy = self._large or time.thread_time() - began > SLOW_STEP_SECONDS
            if time.monotonic() > deadline:
                break

    def _step(self, rate: float) -> ModelState:
        if rate != self._learner.learning_rate:
            self.provenance = replace(self.provenance, rate_changed=True)
            self._learner.learning_rate = rate
        self._learner.step()
        return self._state(self._learner.snapshot())

    def _state(self, snapshot: Snapshot) -> ModelState:
        provenance, progress = self.provenance, self._learner.progress
        dataset, step = provenance.dataset, self._first_step + snapshot.step
        if self._learner.finished:
            book = provenance.recorded(snapshot.book)
            state = model_state.of_book(book, dataset, step, n_switches=len(snapshot.switches))
            refitting = refitting_of(book, dataset, provenance.settings, provenance.start)
            state = replace(state, refitting=refitting, what_changed=provenance.what_changed(book))
        elif self._last and self._last.evaluate is snapshot.evaluate:
            state = replace(self._last, step=step, phase=snapshot.phase, progress=progress)
        else:
            settle = partial(provenance.settled, snapshot)
            state = self._last = model_state.of_snapshot(
                snapshot, dataset, step, progress, settle, self._first_book
            )
        if state.is_checkpoint:
            state.measure()  # here, since this may be a thread, and an error must end the run
        repeatable = provenance.start is None and not provenance.rate_changed
        origin = Origin(provenance, self._first_step, self._rates)
        return replace(
            state, origin=origin, repeated_by=provenance.settings if repeatable else None
        )
