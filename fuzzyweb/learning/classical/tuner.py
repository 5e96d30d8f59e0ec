"""Tune a classical book to some rows. It keeps its rules, its words and their order."""

from dataclasses import replace
from itertools import chain

import numpy as np

from fuzzyweb.learning.classical.coverage import Coverage
from fuzzyweb.learning.classical.descent import Descent, spreads_of
from fuzzyweb.learning.classical.numbers import Numbers
from fuzzyweb.learning.constants import CLASSICAL
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.rows.sampling import Sample, sample_of
from fuzzyweb.learning.snapshot import Phase, Snapshot
from fuzzyweb.rules.system import FuzzySystem, with_value_everywhere
from fuzzyweb.settings import Settings


class Tuner:
    """Stepped and watched as a `Learner` is. Each of its states is a finished book."""

    def __init__(self, examples: Examples, settings: Settings, start: FuzzySystem) -> None:
        self.examples, self.learning_rate = examples, settings.learning_rate
        sample = sample_of(examples, CLASSICAL.rows)
        start = replace(start, about={})
        coverage = Coverage(start, examples.overview)
        numbers = Numbers(start, coverage.terms, spreads_of(start, sample))
        self._descent = Descent(numbers, _anchored(start, sample, coverage))
        self._steps = chain.from_iterable(map(self._descent.steps, CLASSICAL.strides))
        self.phase: Phase = "tune"
        self.step_count = 0

    @property
    def finished(self) -> bool:
        return self.phase == "finished"

    @property
    def progress(self) -> float:
        return 1.0 if self.finished else 1 - 1 / (1 + self.step_count / CLASSICAL.steps * 2)

    @property
    def cost(self) -> float:
        return self._descent.point.cost

    def step(self) -> None:
        if not self.finished:
            self.phase = "tune" if next(self._steps, None) else "finished"
            self.step_count += 1

    def snapshot(self) -> Snapshot:
        book = self._descent.point.book
        return Snapshot.of_book(book, self.step_count, self.phase, _loss(book, self.examples))


def _loss(book: FuzzySystem, examples: Examples) -> float:
    rows, values, weights, _ = sample_of(examples, CLASSICAL.rows)
    return examples.loss(book, with_value_everywhere(book).evaluate(rows), values, weights)


def _anchored(book: FuzzySystem, sample: Sample, coverage: Coverage) -> Sample:
    """Where there are no rows, the book's own answers stand in for them, so it stays as it was."""
    far = coverage.far_rows
    weight = CLASSICAL.anchors * sample.weights.sum() / CLASSICAL.probes
    anchors = far, with_value_everywhere(book).evaluate(far), *np.full((2, len(far)), weight)
    return Sample(*(np.concatenate(pair) for pair in zip(sample, anchors, strict=True)))
