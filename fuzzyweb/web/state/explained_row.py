"""The row whose prediction the user has asked about."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.web.messages import Count, Message, Value
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.view import View, row_with


class Explain(Message, frozen=True):
    point: dict[str, Value] | None = None
    row: Count | None = None
    part: Literal["training", "held-out"] | None = None


@dataclass(frozen=True, eq=False)
class ExplainedRow:
    """An encoded row to explain. One from the table also has its number and its true values."""

    encoded: Array
    row: int | None = None
    actual: Array | None = None

    def moved(self, values: Mapping[str, Value], dataset: Dataset) -> "ExplainedRow":
        return ExplainedRow(np.array([row_with(self.encoded[0], values, dataset)], dtype=float))


def explained_row(question: Explain, dataset: Dataset, view: View) -> ExplainedRow | None:
    if question.row is None:
        if question.point is None:
            return None
        return ExplainedRow(np.array([row_with(view.at, question.point, dataset)], dtype=float))
    for name, part in dataset.open_parts.items():
        places = np.flatnonzero(part.row_numbers == question.row)
        if len(places) and question.part in (None, name):
            return ExplainedRow(part.rows[places[:1]], question.row, part.values[places[0]])
    raise FuzzywebError(f"Row {question.row} is not among the training or held-out rows.")
