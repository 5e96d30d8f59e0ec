"""Learn a small book from a system's own surface, and say how far it strays from that."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fuzzyweb.data.task import Task
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.split import Split, split_task
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.holes import spread_rows
from fuzzyweb.rules.spelling import brief_text, counted, listed, name_text, share_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import CategoryInput
from fuzzyweb.settings import Settings

_POINTS, _CHECKED_POINTS = 4000, 20_000
_FEWEST_POINTS = 100
_RULES = (3, 10)  # the least and most that the ceiling is, unless a person sets it
_FAITHFUL_SCORE, _FAITHFUL_GAP = 0.98, 0.15


def surface_split(system: FuzzySystem, source: str = "the system's surface") -> Split:
    """The inputs in use and the outputs, at points where the rules give a value."""
    rows = _points(system, _POINTS, seed=0)
    if len(rows) < _FEWEST_POINTS or not system.rules:
        raise FuzzywebError("The rules fire almost nowhere, so there is no surface to learn from.")
    inputs = _frame(system, rows)
    targets = pd.DataFrame(system.evaluate(rows), inputs.index, list(system.output_names))
    note = f"The rows are {len(rows):,} points of the system's own surface, where its rules fire."
    return split_task(Task(inputs, targets, False, {}, (note,), source, split="random"))


def shrinking_settings(system: FuzzySystem, settings: Settings) -> Settings:
    ceiling = settings.max_rules or int(np.clip(len(system.rules), *_RULES))
    return replace(settings, max_rules=ceiling)


def gap_sentences(system: FuzzySystem, small: FuzzySystem) -> list[str]:
    """Measured on fresh points, with the ranges' ends among them, since gaps are largest there."""
    rows = _points(system, _CHECKED_POINTS, seed=1, with_ends=True)
    frame = _frame(system, rows)
    outputs, copies = system.evaluate(rows), small.evaluate(small.encode(frame, warn=False))
    sentences = [f"From {counted(len(system.rules), 'rule')} to {len(small.rules):,}."]
    is_faithful = True
    for name, actual, copy in zip(system.output_names, outputs.T, copies.T, strict=True):
        gaps, span = np.abs(actual - copy), float(np.ptp(actual))
        if not span:
            continue
        r2, worst = 1 - np.square(gaps).mean() / actual.var(), int(gaps.argmax())
        where = (
            f"{name_text(str(input))} is {value if isinstance(value, str) else brief_text(value)}"
            for input, value in frame.iloc[worst].items()
        )
        sentences.append(
            f"For {name_text(name)}, R² on {len(rows):,} fresh points is {r2:z.3f}. The largest "
            f"gap is {brief_text(gaps[worst])}, or {share_text(gaps[worst] / span)} of the span of "
            f"its values, where {listed(where, spell=str)}."
        )
        is_faithful &= r2 >= _FAITHFUL_SCORE and gaps[worst] <= _FAITHFUL_GAP * span
    if not is_faithful:
        sentences.append(
            "This system does not shrink well to so few rules. Do not use the small book in its "
            "place unless that gap is harmless, or allow more rules."
        )
    elif len(small.rules) >= len(system.rules):
        sentences.append("That is no smaller, so the system is best kept as it is.")
    if len(rows) < _CHECKED_POINTS:
        sentences.append("The system's holes are left out. The small book gives a value there too.")
    return sentences


def _points(system: FuzzySystem, count: int, seed: int, with_ends: bool = False) -> Array:
    if system.class_target:
        raise FuzzywebError("Only a system for numbers has a surface to learn from.")
    rows = spread_rows(system, count, seed)
    if with_ends:
        for column, ranks in zip(rows.T, spread_rows(system, count, seed + 1).T, strict=True):
            ends = np.quantile(ranks, [0.02, 0.98])
            column[:] = np.select(
                [ranks < ends[0], ranks > ends[1]], [column.min(), column.max()], column
            )
    return rows[~system.in_hole(rows)]


def _frame(system: FuzzySystem, rows: Array) -> pd.DataFrame:
    columns = {}
    for variable in system.used_inputs:
        values = rows[:, system.place_of(variable.name)]
        is_text = isinstance(variable, CategoryInput)
        columns[variable.name] = (
            np.take(variable.term_names, values.astype(int)) if is_text else values
        )
    return pd.DataFrame(columns, pd.RangeIndex(1, len(rows) + 1))
