"""Row weights, from a column of them and from weights for classes."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fuzzyweb.data.task import Task
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.rows.matching import class_place
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.variables import label_text

ClassWeight: TypeAlias = str | Mapping[Any, float] | None
"""The word "balanced", or a weight for some of the classes. The others weigh 1."""


def task_weights(task: Task) -> tuple[Array | None, list[str]]:
    """Each row's weight, or None if there are none, and notes that say where they came from."""
    weights, sources = None, []
    if (column := task.weights) is not None:
        weights = column.to_numpy(dtype=float)
        sources.append(name_text(str(column.name)))
    if class_weight := task.class_weight:
        by_class = class_weights(task.targets.iloc[:, 0], class_weight, weights)
        weights = by_class if weights is None else weights * by_class
        if isinstance(class_weight, str):
            sources.append("class (balanced)")
        else:
            pairs = (f"{label_text(c)} ×{number_text(w)}" for c, w in class_weight.items())
            sources.append(f"class ({', '.join(pairs)})")
    note = f"Rows are weighted by {' and by '.join(sources)}."
    return weights, [note] if sources else []


def class_weights(
    labels: pd.Series, class_weight: ClassWeight, row_weights: Array | None = None
) -> Array:
    """Each row's class weight. "balanced" gives every class the same total, with `row_weights`."""
    codes, classes = pd.factorize(labels)
    if class_weight == "balanced":
        totals = np.bincount(codes, row_weights)
        return totals.sum() / np.count_nonzero(totals) / np.where(totals, totals, np.inf)[codes]
    if not isinstance(class_weight, Mapping | None):
        raise FuzzywebError('class_weight must be "balanced", or map classes to their weights.')
    names, weights = [label_text(label) for label in classes], np.ones(len(classes))
    for label, weight in (class_weight or {}).items():
        place = class_place(label, names)
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            name = name_text(names[place])
            raise FuzzywebError(f"The weight of {name} must be 0 or more, not {weight}.")
        weights[place] = weight
    return weights[codes]
