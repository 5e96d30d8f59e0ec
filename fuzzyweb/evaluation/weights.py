"""Row weights, from a column of them and from weights for classes."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np
import pandas as pd

from fuzzyweb.data.choices import ClassWeight
from fuzzyweb.data.task import Task
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.rows.matching import class_place
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.variables import label_text


def task_weights(task: Task) -> tuple[Array | None, list[str]]:
    """Each row's weight, or None if there are none, and notes that say where they came from."""
    weights, sources = None, []
    if (column := task.weights) is not None:
        weights = column.to_numpy(dtype=float)
        sources.append(name_text(str(column.name)))
    if class_weight := task.class_weight:
        weights = with_class_weights(weights, task.targets.iloc[:, 0], class_weight)
        if isinstance(class_weight, str):
            sources.append("class (balanced)")
        else:
            pairs = (f"{label_text(c)} ×{number_text(w)}" for c, w in class_weight.items())
            sources.append(f"class ({', '.join(pairs)})")
    note = f"Rows are weighted by {' and by '.join(sources)}."
    return weights, [note] if sources else []


def with_class_weights(
    weights: Array | None, labels: pd.Series, class_weight: ClassWeight
) -> Array:
    """Each row's weight times that of its class. "balanced" gives every class the same total."""
    codes, classes = pd.factorize(labels)
    by_class = np.ones(len(classes))
    if class_weight == "balanced":  # scikit-learn's compute_sample_weight only counts the rows
        totals = np.bincount(codes, weights)
        by_class = totals.sum() / np.count_nonzero(totals) / np.where(totals, totals, np.inf)
    elif isinstance(class_weight, Mapping):
        names = [label_text(label) for label in classes]
        for label, weight in class_weight.items():
            place = class_place(label, names)
            if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
                name = name_text(names[place])
                raise FuzzywebError(f"The weight of {name} must be 0 or more, not {weight}.")
            by_class[place] = weight
    else:
        raise FuzzywebError('class_weight must be "balanced", or map classes to their weights.')
    return by_class[codes] * (1 if weights is None else weights)
