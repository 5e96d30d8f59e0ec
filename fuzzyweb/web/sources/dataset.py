"""What a tab learns from: a demo, a table, a painting, or just the vocabulary of a loaded book."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.data.roles import Doubt
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.baselines import baselines, tree_baseline
from fuzzyweb.evaluation.scores import Baseline
from fuzzyweb.evaluation.second_scores import other_scores
from fuzzyweb.evaluation.shrinking import surface_split
from fuzzyweb.evaluation.split import Part, Split
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.explaining.observations import some_of
from fuzzyweb.rules.holes import spread_rows
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.rounding import rounded_range
from fuzzyweb.rules.series import Series
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.variables import ClassTarget, Input, NumberInput, NumberTarget, Target
from fuzzyweb.settings import Settings
from fuzzyweb.web.sources.table_messages import TableChoices
from fuzzyweb.web.sources.uploads import Upload

LIVE_ROWS = 500
"""While a run goes on, it is scored on at most this many held-out rows."""
MOST_POINTS = 1500
"""The rows that a chart draws."""

_DRAWN_ROWS = 2000  # about what drawing a frame costs, in rows
_LIGHT_WORK = 800_000  # rows × columns × rules that still take only milliseconds
_STRAYING = 0.5  # with this share of its values outside its range, an output gets a wider scale

OtherScores: TypeAlias = dict[Doubt, float | None]


@dataclass(frozen=True, eq=False)
class Dataset:
    key: str
    title: str
    watch: str
    """What to watch for in it, or what to do next."""
    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]
    split: Split | None = None
    presets: Mapping[str, Any] = field(default_factory=dict)
    function: Callable[[Array], Array] | None = None
    upload: Upload | None = None
    choices: TableChoices | None = None
    painted: Array | None = None
    system: RuleBook | None = None
    """The classical book that it was opened for. A fresh start on it is that book."""
    imitated: RuleBook | None = None
    """The classical book whose own surface these rows are."""
    series: Series | None = None
    """How some of its inputs and targets are made from time."""
    shifts: tuple[str, ...] = ()
    """All that a later table without the target has shown. Its rows are not kept."""
    _baselines: dict[int, list[Baseline]] = field(default_factory=dict, init=False)
    _fitting: Lock = field(default_factory=Lock, init=False)
    _other_scores: dict[str, OtherScores] = field(default_factory=dict, init=False)
    _refitting: Lock = field(default_factory=Lock, init=False)

    @classmethod
    def of_book(cls, book: RuleBook, name: str = "") -> "Dataset":
        if book.is_classical:
            watch = "Open a log of its inputs and outputs to compare the two, and to tune it."
            title, targets = name or "Fuzzy system", shown_targets(book)
            return cls("model", title, watch, book.inputs, targets, system=book)
        watch = "Open a table with the same columns to score these rules and train on."
        series = book.schema.series
        return cls("model", "Saved rule book", watch, book.inputs, book.targets, series=series)

    @classmethod
    def of_surface(cls, system: RuleBook, name: str) -> "Dataset":
        split = surface_split(system)
        inputs, targets = split.examples.inputs, split.examples.targets

        def function(rows: Array) -> Array:
            frame = pd.DataFrame(rows, columns=[variable.name for variable in inputs])
            return system.evaluate(system.encode(frame, warn=False))

        watch = "The rows are points of the system's own surface. Undo returns to the system."
        dataset = cls("model", f"Surface of {name}", watch, inputs, targets, split, imitated=system)
        has_text = any(not isinstance(variable, NumberInput) for variable in inputs)
        return dataset if has_text else replace(dataset, function=function)

    @property
    def classes(self) -> tuple[str, ...] | None:
        return self.targets[0].class_names if isinstance(self.targets[0], ClassTarget) else None

    @property
    def has_change(self) -> bool:
        return any(made.is_target for made in self.series.made) if self.series else False

    @property
    def has_paint(self) -> bool:
        return self.painted is not None and len(self.painted) > 0

    @property
    def is_users_own(self) -> bool:
        return self.key == "table" or self.has_paint

    @property
    def rows(self) -> Split:
        """The split, for work that cannot be done without one."""
        if not self.split:
            raise FuzzywebError("This data set has no rows.")
        return self.split

    @property
    def open_parts(self) -> dict[str, Part]:
        """Test rows are never shown, so that they cannot guide an edit."""
        return {"training": self.rows.training, "held-out": self.rows.held_out}

    @cached_property
    def live_part(self) -> Part:
        return sample(self.rows.held_out, LIVE_ROWS)

    @cached_property
    def drawn_rows(self) -> Indices:
        """The places of the training rows that the panels draw, with some of every class."""
        values = self.rows.examples.values
        chosen = some_of(len(values), MOST_POINTS)
        if not self.classes:
            return chosen
        codes, each = pd.Series(values[:, 0]), max(1, MOST_POINTS // (20 * len(self.classes)))
        chosen = np.union1d(chosen, codes.groupby(codes).head(each).index)
        return chosen[values[chosen, 0] >= 0]

    @cached_property
    def typical_row(self) -> tuple[float, ...]:
        """Each number at its median, and each text input at its commonest category."""
        row = []
        for place, variable in enumerate(self.inputs):
            if isinstance(variable, NumberInput):
                row.append(variable.fill)
            else:
                codes = self.split.examples.rows[:, place] if self.split else np.zeros(1)
                row.append(float(np.bincount(codes[codes >= 0].astype(int), minlength=1).argmax()))
        return tuple(row)

    @cached_property
    def nbytes(self) -> int:
        parts = (self.split.training, self.split.held_out, self.split.test) if self.split else ()
        task = self.split and self.split.task  # kept for second scores
        kept = int(task.inputs.memory_usage().sum()) if task else 0
        return kept + sum(part.rows.nbytes + part.values.nbytes for part in parts)

    def is_heavy(self, n_rules: int | None) -> bool:
        """Whether work on these rows could hold up other tabs, and so belongs in a thread."""
        n_rows = len(self.split.examples.rows) if self.split else 0
        n_columns = len(self.inputs) + len(self.classes or self.targets)
        work = (n_rows + _DRAWN_ROWS) * n_columns * max(n_rules or 0, 12)
        return work > _LIGHT_WORK or bool(self.system)

    def place_of(self, name: str) -> int:
        for place, variable in enumerate(self.inputs):
            if variable.name == name:
                return place
        raise FuzzywebError(f"There is no input {name_text(name[:80])}.")

    def column(self, name: str | None) -> pd.Series | None:
        """Any of the table's own, by row number."""
        if name is None:
            return None
        if not self.upload or name not in self.upload.table.frame:
            raise FuzzywebError(f"There is no column {name_text(name[:80])}.")
        return self.upload.table.frame[name]

    def encodes_like(self, book: RuleBook) -> bool:
        """Whether the book reads these rows as they are, and predicts their targets."""
        ours, theirs = (self.inputs + self.targets), (book.inputs + book.targets)
        same_split = len(self.inputs) == len(book.inputs)
        return same_split and list(map(_coding, ours)) == list(map(_coding, theirs))

    def baselines(self, n_rules: int) -> list[Baseline]:
        """Slow the first time, so call it in a thread. Every tab on a demo shares the result."""
        if n_rules not in self._baselines:
            with self._fitting:
                known = next(iter(self._baselines.values()), None)
                self._baselines[n_rules] = (
                    baselines(self.rows, n_rules)
                    if known is None
                    else [
                        tree_baseline(self.rows, n_rules) if b.name == "tree" else b for b in known
                    ]
                )
        return self._baselines[n_rules]

    def known_scores(self, book: RuleBook, settings: Settings) -> OtherScores | None:
        return self._other_scores.get(_learned_by(book, settings))

    def other_scores(self, book: RuleBook, settings: Settings) -> OtherScores:
        """Slow the first time, as each is a whole run, so call it in a thread."""
        key = _learned_by(book, settings)
        with self._refitting:
            if key not in self._other_scores:
                self._other_scores[key] = other_scores(book, self.rows, settings)
        return self._other_scores[key]


def _learned_by(book: RuleBook, settings: Settings) -> str:
    """All that rules learned afresh take from a book, so that most edits need no new run."""
    return repr((settings, book.form, book.monotone, book.threshold))


def shown_targets(book: RuleBook) -> tuple[Target, ...]:
    """A Sugeno file's range often says nothing of its lines, and would leave one flat colour."""
    if book.form != "sugeno":
        return book.targets

    def shown(output: Output, values: Array) -> Target:
        values = values[np.isfinite(values)]
        if not len(values) or np.mean((values < output.low) | (values > output.high)) < _STRAYING:
            return output
        low, high = np.quantile(values, [0.02, 0.98])
        return NumberTarget(output.name, *rounded_range(low, high, outwards=True))

    return tuple(map(shown, book.outputs, book.evaluate(spread_rows(book, _DRAWN_ROWS, 0)).T))


def sample(part: Part, most: int) -> Part:
    if len(part) <= most:
        return part
    return part.take(some_of(len(part), most))


def _coding(variable: Input | Target) -> list[object]:
    parts = ("name", "categories", "classes", "missing_codes")
    return [getattr(variable, part, None) for part in parts]
