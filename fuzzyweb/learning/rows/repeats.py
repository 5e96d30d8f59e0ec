"""Tell repeated records from rows that are alike because their columns have few values.

A record that is in both training and the test is remembered, not predicted. But every row of a
truth table has its twins, and keeping those together would test on cases that training never saw.
"""

import numpy as np
import pandas as pd

from fuzzyweb.learning.constants import REPEAT
from fuzzyweb.rules.arrays import Indices


def record_numbers(inputs: pd.DataFrame, targets: pd.DataFrame, classify: bool) -> Indices:
    """A number for each row, in order of first appearance. Only repeats share one."""
    combinations = _row_codes(inputs)
    answers = _row_codes(targets)
    records = pd.factorize(combinations * len(inputs) + answers)[0]
    n_records, n_combinations = records.max() + 1, combinations.max() + 1
    singly = np.arange(len(inputs))
    if n_records == len(inputs):
        return singly

    chance, most_values, is_measured = 1.0, 1, False
    for _, column in inputs.items():
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        n_values = codes.max() + 1
        chance *= _match_rate(codes)
        most_values = max(most_values, n_values)
        is_fine = n_values > min(REPEAT.few_values, max(5, n_records / 2))
        is_measured |= column.dtype.kind in "iuf" and is_fine
    # Among a few categories, equal targets are no coincidence: the inputs may decide them.
    has_many_answers = answers.max() >= max(REPEAT.few_values, 2 * n_combinations)
    if is_measured or (has_many_answers and not classify):
        if _match_rate(records) <= REPEAT.above_chance * chance:
            chance *= max(_match_rate(answers), _neighbour_rate(inputs, combinations, answers))
    elif n_combinations <= max(REPEAT.few_combinations, 2 * most_values):
        return singly
    return records if _match_rate(records) > REPEAT.above_chance * chance else singly


def _neighbour_rate(inputs: pd.DataFrame, combinations: Indices, answers: Indices) -> float:
    """How often rows with nearly the same inputs have the same target, as within a class."""
    first = np.unique(combinations, return_index=True)[1]
    ranks = [pd.factorize(column, sort=True)[0] for _, column in inputs.iloc[first].items()]
    changes = np.diff(answers[first[np.lexsort(ranks)]])
    return float(np.mean(changes == 0)) if len(changes) else 0.0


def _row_codes(frame: pd.DataFrame) -> Indices:
    return pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]


def _match_rate(codes: Indices) -> float:
    """The chance that two different rows have the same code."""
    counts = np.bincount(codes).astype(float)
    return float(counts @ (counts - 1) / (len(codes) * (len(codes) - 1)))
