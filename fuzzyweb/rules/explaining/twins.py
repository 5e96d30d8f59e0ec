"""Inputs that rise and fall so closely together that a rule on one may really be about another."""

import numpy as np
import pandas as pd

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.explaining.observations import some_of
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import NumberInput

_LEAST_CORRELATION = 0.95  # Pearson's or Spearman's
_FEWEST_ROWS, _MOST_ROWS = 20, 250


def twin_groups(book: FuzzySystem, rows: Array) -> dict[str, tuple[str, ...]]:
    """Each input that the rules use and that has twins, with them, in the order of the inputs."""
    rows = rows[some_of(len(rows), _MOST_ROWS)]
    columns = {
        variable.name: variable.cleaned(column)
        for variable, column in zip(book.inputs, rows.T, strict=True)
        if isinstance(variable, NumberInput) or variable.ordered or len(variable.categories) == 2
    }
    names = list(columns)
    used = [place for place, name in enumerate(names) if name in book.conditions_on]
    if len(rows) < _FEWEST_ROWS or not used:
        return {}
    values = np.nan_to_num(np.array(list(columns.values())))
    ranks = pd.DataFrame(values).rank(axis="columns").to_numpy()
    # A column that varies in only a row or two could match another by chance.
    varies = (values != np.sort(values)[:, [len(rows) // 2]]).sum(axis=1, keepdims=True) > 2
    are_twins = np.zeros((len(used), len(names)), dtype=bool)
    for table in (values, ranks):
        centred = (table - table.mean(axis=1, keepdims=True)) * varies
        centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-300)
        are_twins |= np.abs(centred[used] @ centred.T) >= _LEAST_CORRELATION
    return {
        names[place]: tuple(names[other] for other in np.flatnonzero(line))
        for place, line in zip(used, are_twins, strict=True)
        if line.sum() > 1
    }
