"""A task's rows in three parts: to train on, held out to guide choices, and for the final test."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.data.task import Task
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.partition import HELD_OUT, TEST, TRAINING
from fuzzyweb.evaluation.split_methods import NO_SPLIT, RANDOM, assign_parts
from fuzzyweb.evaluation.weights import task_weights
from fuzzyweb.learning.rows.examples import Examples, target_values
from fuzzyweb.learning.rows.outliers import wild_places
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.explaining.observations import Observations, checksum
from fuzzyweb.rules.rows.schema import Schema
from fuzzyweb.rules.spelling import counted, name_text, number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import UNSEEN


@dataclass(frozen=True)
class Part:
    """Rows encoded like `Examples`, with their numbers in the file.

    Rows that share one of `clusters` are not independent: repeats, a group, or a stretch of time.
    Where `values` are changes, `offsets` has the last values, to which they are added.
    """

    rows: Array
    values: Array
    row_numbers: np.ndarray
    weights: Array | None = None
    clusters: Indices | None = None
    offsets: Array | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def codes(self) -> Indices:
        """Each row's class."""
        return self.values[:, 0].astype(int)

    @property
    def levels(self) -> Array:
        """The targets themselves, and not their changes."""
        return self.values if self.offsets is None else self.values + self.offsets

    @property
    def row_weights(self) -> Array:
        return np.ones(len(self)) if self.weights is None else self.weights

    def observed(self, is_unseen: bool) -> Observations:
        return Observations(self.rows, self.values, self.row_weights, self.clusters, is_unseen)

    def take(self, places: np.ndarray | slice) -> "Part":
        arrays: list[Any] = [None if array is None else array[places] for array in self._arrays]
        return Part(*arrays)

    @staticmethod
    def joined(parts: Sequence["Part"]) -> "Part":
        pieces = zip(*(part._arrays for part in parts), strict=True)
        arrays: list[Any] = [
            None if any(array is None for array in each) else np.concatenate(each)
            for each in pieces
        ]
        return Part(*arrays)

    @property
    def _arrays(self) -> list[Any]:
        return [getattr(self, each.name) for each in fields(self)]


@dataclass(frozen=True)
class Split:
    """`held_out` guides the user's choices, and `test` serves only the score finally reported.

    Both are empty when every row is used for training. `name` goes beside every score.
    A row whose target is discounted as a typo counts in no score: `discounted_test` holds the
    test's, so that the score with them can be given too. `split_notes` are those of `notes` that
    tell how the parts were made. `task` is what was split, if it came from a table.
    """

    examples: Examples
    held_out: Part
    test: Part
    notes: tuple[str, ...] = ()
    training_row_numbers: np.ndarray | None = None
    source: str = ""
    name: str = RANDOM
    training_clusters: Indices | None = None
    discounted_test: Part | None = None
    split_notes: tuple[str, ...] = ()
    schema: Schema = field(default_factory=Schema)
    task: Task | None = None

    @classmethod
    def training_only(cls, examples: Examples) -> "Split":
        nothing = Part(examples.rows[:0], examples.values[:0], np.arange(0))
        return cls(examples, nothing, nothing, name=NO_SPLIT)

    @cached_property
    def training(self) -> Part:
        examples, numbers = self.examples, self.training_row_numbers
        if numbers is None:
            numbers = np.arange(1, len(examples.rows) + 1)
        part = Part(
            examples.rows, examples.values, numbers, examples.weights, self.training_clusters
        )
        part = _with_offsets(part, examples, self.schema)
        if not examples.discounted:
            return part
        weights = part.row_weights.copy()
        weights[[row for row, _ in examples.discounted]] = 0
        return replace(part, weights=weights)

    @property
    def parts(self) -> tuple[Part, Part, Part]:
        return self.training, self.held_out, self.test

    @property
    def classify(self) -> bool:
        return self.examples.has_classes

    @property
    def table_notes(self) -> list[str]:
        return [note for note in self.notes if note not in self.split_notes]

    @property
    def all_rows(self) -> Part:
        parts = [part for part in self.parts if len(part)]
        if any(part.weights is not None for part in parts):
            parts = [replace(part, weights=part.row_weights) for part in parts]
        return Part.joined(parts)

    @cached_property
    def digests(self) -> tuple[str, str]:
        """Checksums of the training rows and of the table, by which a book knows them again."""
        sums = [checksum(part.rows, part.values) for part in self.parts]
        return f"{sums[0]:016x}", f"{sum(sums) % 2**64:016x}"


def split_task(task: Task, book: FuzzySystem | None = None, *, all_rows: bool = False) -> Split:
    """With `book`, rows are encoded in its vocabulary and not in one measured from them."""
    weights, weight_notes = task_weights(task)
    assigned = assign_parts(task, all_rows)

    def of(array: Any, part: int) -> Any:
        return None if array is None else array[assigned.parts == part]

    inputs, targets = of(task.inputs, TRAINING), of(task.targets, TRAINING)
    if weights is not None and not of(weights, TRAINING).any():
        raise FuzzywebError("Every training row has a weight of zero.")
    if book:
        rows, values = book.encode(inputs, warn=False), target_values(book.targets, targets)
        wild = () if task.classify else wild_places(rows, values, of(weights, TRAINING))
        vocabulary = (book.inputs, book.targets, book.columns)
        examples = Examples(*vocabulary, rows, values, of(weights, TRAINING), wild)
    else:
        examples = Examples.from_frames(
            inputs,
            targets,
            classify=task.classify,
            missing_codes=task.missing_codes,
            weights=of(weights, TRAINING),
            changes=set(task.targets.columns) - set(task.roles.targets or task.targets.columns),
        )

    def encoded(which: int) -> Part:
        part = encode_part(examples, of(task.inputs, which), of(task.targets, which))
        part = replace(part, weights=of(weights, which), clusters=of(assigned.clusters, which))
        return _with_offsets(part, examples, task.schema)

    split = Split(
        examples,
        encoded(HELD_OUT),
        encoded(TEST),
        notes=(*task.notes, *weight_notes, *assigned.notes),
        training_row_numbers=inputs.index.to_numpy(),
        source=task.source,
        name=assigned.name,
        training_clusters=of(assigned.clusters, TRAINING),
        split_notes=assigned.notes,
        schema=task.schema,
        task=task,
    )
    return _noting_unseen_classes(split) if task.classify else _without_typos(split)


def encode_part(examples: Examples, inputs: pd.DataFrame, targets: pd.DataFrame) -> Part:
    rows = Schema().encode(inputs, examples.inputs, warn=False)
    return Part(rows, target_values(examples.targets, targets), inputs.index.to_numpy())


def _with_offsets(part: Part, examples: Examples, schema: Schema) -> Part:
    series, names = schema.series, [variable.name for variable in examples.inputs]
    changes = {made.name: made for made in series.made if made.is_target} if series else {}
    if not (series and changes):
        return part
    offsets = np.zeros(part.values.shape)
    for column, target in zip(offsets.T, examples.targets, strict=True):
        if target.name in changes:
            if (last := series.last_of(changes[target.name])) not in names:
                raise FuzzywebError(
                    f"{name_text(last)} never varies, so there is no change to learn."
                )
            column[:] = part.rows[:, names.index(last)]
    return replace(part, offsets=offsets)


def _noting_unseen_classes(split: Split) -> Split:
    numbers = np.concatenate([part.row_numbers[part.codes == UNSEEN] for part in split.parts])
    if not len(numbers):
        return split
    note = (
        f"A class that training never met is in {counted(len(numbers), 'row')}, the first at row "
        f"{numbers.min()}. Such a row counts as wrong."
    )
    return replace(split, notes=(*split.notes, note))


def _without_typos(split: Split) -> Split:
    """One wild target would decide R² alone, and only if chance put it among the test rows."""
    whole = Part.joined([replace(split.training, weights=split.examples.weights), *split.parts[1:]])
    values, numbers = whole.values, whole.row_numbers
    wild = wild_places(whole.rows, values, whole.weights)
    later = [place for place in wild if place[0] >= len(split.training)]
    places = sorted([*split.examples.discounted, *later], key=lambda place: numbers[place[0]])
    if not places:
        return split
    named = ", ".join(
        f"{name_text(split.examples.targets[target].name)} = {number_text(values[row, target])} "
        f"in row {numbers[row]}"
        for row, target in places
    )
    note = f"Not trained on or scored, as a likely typo far from the rest: {named}."
    kept = np.ones(len(values), dtype=bool)
    kept[[row for row, _ in later]] = False
    _, held_out, test = np.split(kept, np.cumsum([len(part) for part in split.parts[:2]]))
    return replace(
        split,
        held_out=split.held_out.take(held_out),
        test=split.test.take(test),
        discounted_test=None if test.all() else split.test.take(~test),
        notes=(*split.notes, note),
    )
