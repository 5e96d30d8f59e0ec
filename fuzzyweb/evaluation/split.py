"""One fixed split of a task's rows: 70% to train on, 15% held out, 15% for the final score."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.data.matching import TrainingFile
from fuzzyweb.data.task import Task
from fuzzyweb.learning.examples import Examples, target_values
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.schema import encode

FEWEST_ROWS_TO_SPLIT = 20

_TRAINING, _HELD_OUT, _TEST = range(3)
# Dealt to each class in turn. It opens with training rows, so a rare class is always learned.
_DEAL = np.array([0, 0, 1, 0, 2, 0, 0, 0, 0, 1, 0, 2, 0, 0, 0, 0, 1, 0, 2, 0])


@dataclass(frozen=True)
class Part:
    """Rows encoded like `Examples`, with their numbers in the file."""

    rows: Array
    values: Array
    row_numbers: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class Split:
    """`held_out` guides the user's choices. `test` serves only the score finally reported.

    Both are empty when every row is used for training.
    """

    examples: Examples
    held_out: Part
    test: Part
    notes: tuple[str, ...] = ()
    training_row_numbers: np.ndarray | None = None
    source: str = ""
    file: TrainingFile = field(default_factory=TrainingFile)

    @property
    def training(self) -> Part:
        numbers = self.training_row_numbers
        if numbers is None:
            numbers = np.arange(1, len(self.examples.rows) + 1)
        return Part(self.examples.rows, self.examples.values, numbers)

    @property
    def classify(self) -> bool:
        return self.examples.has_classes


def split_task(task: Task, book: RuleBook | None = None, *, all_rows: bool = False) -> Split:
    """With `book`, rows are encoded in its vocabulary and not in one measured from them."""
    notes = list(task.notes)
    parts = np.full(len(task.targets), _TRAINING)
    if all_rows:
        notes.append("Every row is used for training, so none is left to score on.")
    elif len(parts) < FEWEST_ROWS_TO_SPLIT:
        notes.append(
            f"With fewer than {FEWEST_ROWS_TO_SPLIT} rows, all are used for training, "
            "so none is left to score on."
        )
    else:
        parts = _deal(task)

    training = parts == _TRAINING
    inputs, targets = task.inputs[training], task.targets[training]
    if book:
        values = target_values(book.targets, targets)
        examples = Examples(book.inputs, book.targets, book.columns, book.encode(inputs), values)
    else:
        examples = Examples.from_frames(
            inputs, targets, classify=task.classify, missing_codes=task.missing_codes
        )
    held_out, test = (
        encode_part(examples, task.inputs[parts == part], task.targets[parts == part])
        for part in (_HELD_OUT, _TEST)
    )
    numbers = inputs.index.to_numpy()
    return Split(examples, held_out, test, tuple(notes), numbers, task.source, task.file)


def encode_part(examples: Examples, inputs: pd.DataFrame, targets: pd.DataFrame) -> Part:
    rows = encode(inputs, examples.inputs, needed=())
    return Part(rows, target_values(examples.targets, targets), inputs.index.to_numpy())


def _deal(task: Task) -> np.ndarray:
    """Each row's part. The seed is fixed, so that runs on one table are scored on the same rows."""
    strata, values = pd.factorize(task.targets.iloc[:, 0])
    # Numbers are dealt like classes where they are so few that chance could leave one out.
    if not task.classify and len(values) > max(2, min(10, len(strata) // 10)):
        strata = np.zeros_like(strata)
    order = np.random.RandomState(0).permutation(len(strata))
    shuffled = pd.Series(strata[order])
    parts = np.empty_like(strata)
    parts[order] = _DEAL[shuffled.groupby(shuffled).cumcount().to_numpy() % len(_DEAL)]
    return parts
