"""The row whose prediction the user has asked about."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.web.messages import Count, Message, Value
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.view import View, row_with

NO_ROW = "Explain a prediction first."


class Explain(Message, frozen=True):
    """With `tries`, the point holds changes to the row in question, which is kept in mind.

    With `amends`, it holds changes to the row on show, which the page may not have seen yet.
    """

    point: dict[str, Value] | None = None
    row: Count | None = None
    part: Literal["training", "held-out"] | None = None
    tries: bool = False
    amends: bool = False


@dataclass(frozen=True, eq=False)
class ExplainedRow:
    """An encoded row to explain. One from the table also has its number and its true values."""

    encoded: Array
    row: int | None = None
    actual: Array | None = None
    origin: "ExplainedRow | None" = None
    """The row in question, if this one only tries a change to it."""

    def moved(self, values: Mapping[str, Value], dataset: Dataset) -> "ExplainedRow":
        return ExplainedRow(np.array([row_with(self.encoded[0], values, dataset)], dtype=float))


def explained_row(
    question: Explain, dataset: Dataset, view: View, present: ExplainedRow | None
) -> ExplainedRow | None:
    if question.tries:
        if not present:
            raise FuzzywebError(NO_ROW)
        origin = present.origin or present
        if not question.point:
            return origin
        return replace(origin.moved(question.point, dataset), origin=origin)
    if question.amends and present:
        return present.moved(question.point or {}, dataset)
    if question.row is None:
        if question.point is None:
            return None
        return ExplainedRow(np.array([row_with(view.at, question.point, dataset)], dtype=float))
    for name, part in dataset.open_parts.items():
        places = np.flatnonzero(part.row_numbers == question.row)
        if len(places) and question.part in (None, name):
            return ExplainedRow(part.rows[places[:1]], question.row, part.values[places[0]])
    raise FuzzywebError(f"Row {question.row} is not among the training or held-out rows.")
