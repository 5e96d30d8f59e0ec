"""The ways of splitting a table: at random, by time, or by group."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fuzzyweb.data.task import Task
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.partition import (
    TEST,
    TRAINING,
    grouped_parts,
    ordered_parts,
    stratified_parts,
)
from fuzzyweb.learning.rows.repeats import record_numbers
from fuzzyweb.rules.arrays import Indices
from fuzzyweb.rules.spelling import counted, name_text

RANDOM, NO_SPLIT, LATEST = "random split", "no split", "latest by"
FEWEST_ROWS_TO_SPLIT = 20

_STRETCHES = 67  # of time, so that the test's 15% makes ten


@dataclass(frozen=True)
class Assignment:
    """Each row's part, and its cluster of rows that are not independent of it."""

    parts: Indices
    clusters: Indices
    name: str
    notes: tuple[str, ...] = ()


def assign_parts(task: Task, all_rows: bool) -> Assignment:
    made = task.schema.series.made if task.schema.series else ()
    undated = task.inputs.drop(columns=[m.name for m in made if not m.source], errors="ignore")
    records = record_numbers(undated if undated.size else task.inputs, task.targets, task.classify)
    n_records = int(records.max()) + 1
    if all_rows:
        return _unsplit(records, "Every row is used for training")
    if n_records < FEWEST_ROWS_TO_SPLIT:
        few = f"fewer than {FEWEST_ROWS_TO_SPLIT} {'different ' * (n_records < len(records))}rows"
        return _unsplit(records, f"With {few}, all are used for training")
    assigned = _assigned(task, records)
    if not (assigned.parts == TEST).any():
        return _unsplit(records, "Every class has so few rows that all are used for training")
    return _noting(assigned, *_repeats_notes(task, records, assigned.parts))


def _assigned(task: Task, records: Indices) -> Assignment:
    """By default, a dated table is tested on its latest rows, and any other at random."""
    dates, notes = task.dates, []
    if task.split == "group" and task.groups is not None:
        return _by_group(task, task.groups)
    if task.split == "latest":
        if dates is not None and not dates.dropna().is_monotonic_increasing:
            notes.append(f"The rows are not in order of {name_text(str(dates.name))}.")
        return _noting(_latest(task, records, "row order"), *notes)
    if task.split == "auto" and dates is not None:
        try:
            return _by_date(task, dates)
        except FuzzywebError as error:
            notes.append(f"{error} The split is random instead.")
    return Assignment(stratified_parts(records, _strata(task)), records, RANDOM, tuple(notes))


def _noting(assigned: Assignment, *notes: str) -> Assignment:
    return replace(assigned, notes=(*assigned.notes, *notes))


def _unsplit(records: Indices, reason: str) -> Assignment:
    note = f"{reason}, so none is left to score on."
    return Assignment(np.full(len(records), TRAINING), records, NO_SPLIT, (note,))


def _repeats_notes(task: Task, records: Indices, parts: Indices) -> list[str]:
    numbers = task.inputs.index[pd.Series(records).duplicated().to_numpy()]
    if not len(numbers):
        return []
    found = f"Found {counted(len(numbers), 'repeat')} of an earlier row"
    outcome = "Identical rows stay on one side of the split."
    if seen := int(np.isin(records[parts == TEST], records[parts == TRAINING]).sum()):
        outcome = f"Training has {seen:,} of the test rows under another date or group."
    return [f"{found}, the first at row {numbers[0]}. {outcome}"]


def _by_date(task: Task, dates: pd.Series) -> Assignment:
    """Rows of one date stay together. Rows without one are trained on."""
    name, dated = name_text(str(dates.name)), dates.notna().to_numpy()
    ranks = pd.factorize(dates, sort=True)[0]
    if ranks.max() < 2:
        raise FuzzywebError(f"{name} has too few dates to test on the latest.")
    assigned = _latest(task, np.maximum(ranks, 0), name)
    notes = [f"The test rows are the latest by {name}, so the score is that of a forecast."]
    if not dated.all():
        notes.append(f"Trained on, as {name} is blank: {counted(int((~dated).sum()), 'row')}.")
    return _noting(assigned, *notes)


def _latest(task: Task, ranks: Indices, order: str) -> Assignment:
    parts = ordered_parts(ranks)
    if (task.targets[parts == TRAINING].nunique() < 2).any() and task.targets.nunique().min() > 1:
        raise FuzzywebError(f"By {order}, the earlier rows all have the same target.")
    stretches = np.cumsum(np.bincount(ranks)) * _STRETCHES // (len(ranks) + 1)
    return Assignment(parts, stretches[ranks], f"{LATEST} {order}")


def _by_group(task: Task, groups: pd.Series) -> Assignment:
    """Rows without a group are one more group."""
    name, clusters = name_text(str(groups.name)), pd.factorize(groups, use_na_sentinel=False)[0]
    if clusters.max() < 2:
        raise FuzzywebError(
            f"A split by group needs at least 3 groups, but {name} has {clusters.max() + 1}."
        )
    note = f"Each of the {clusters.max() + 1:,} values of {name} stays on one side of the split."
    return Assignment(grouped_parts(clusters, _strata(task)), clusters, f"split by {name}", (note,))


def _strata(task: Task) -> Indices:
    strata, values = pd.factorize(task.targets.iloc[:, 0])
    # Numbers are dealt like classes where they are so few that chance could leave one out.
    few = len(values) <= max(2, min(10, len(strata) // 10))
    return strata if task.classify or few else np.zeros_like(strata)
