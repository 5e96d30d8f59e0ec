"""Explanations and evidence as DataFrames, for the library's users."""

from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.explaining.contributions import contribution_table, held_by_range
from fuzzyweb.rules.explaining.evidence import Reading, rule_evidence
from fuzzyweb.rules.explaining.importance import rule_importance
from fuzzyweb.rules.rows.frames import is_frame, named_frame
from fuzzyweb.rules.rows.matching import Names, class_place, distinct_texts, match_values
from fuzzyweb.rules.rows.schema import find_columns, not_numbers
from fuzzyweb.rules.spelling import listed
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, UNSEEN, NumberTarget, Target

_EVIDENCE_COLUMNS = ["rule", "rows", "share", "output", "stated", "shown", "average", "agrees"]


def explanation(book: FuzzySystem, row: Array) -> pd.DataFrame:
    if len(row) != 1:
        raise FuzzywebError(f"explain takes one row, not {len(row)}.")
    shares = book.shares(row)
    several = len(book.output_names) > 1
    columns = [f"contribution_{name}" if several else "contribution" for name in book.output_names]
    rules = {
        "rule": [str(rule) for rule in book.all_rules],
        "strength": book.strengths(row)[:, 0],
        "weight": [rule.weight for rule in book.all_rules],
        "share": shares[:, 0],
    }
    parts = shares * book.consequents + 0.0
    table = pd.DataFrame(rules | dict(zip(columns, parts.T, strict=True)))
    if book.is_held_to_range:
        held = [
            held_by_range(book, score, place)[0] for place, score in enumerate(book.scores(row))
        ]
        if any(held):
            names = [name for name, move in zip(book.output_names, held, strict=True) if move]
            line: Any = [f"Held to the range of {listed(names)}", 1.0, 1.0, 1.0, *held]
            table.loc[len(table)] = line
    return table


def contributions(book: FuzzySystem, rows: Any, output: object) -> pd.DataFrame:
    chosen = output_place(book, output)
    if chosen is None and len(book.output_names) <= 1 + bool(book.class_target):
        chosen = len(book.output_names) - 1  # the one target, or the second class
    parts, table = contribution_table(book, book.encode(rows), chosen)
    columns = pd.Index([name for _, name in parts])
    if chosen is None:
        labels = book.class_target.classes if book.class_target else book.output_names
        columns = pd.MultiIndex.from_tuples([(labels[place], name) for place, name in parts])
    index = rows.index if isinstance(rows, pd.DataFrame) else None
    return pd.DataFrame(table.T, index, columns, copy=False)


def output_place(book: FuzzySystem, output: object) -> int | None:
    """The place of a target or class that a user names."""
    if output is None:
        return None
    if book.class_target:
        return class_place(output, book.output_names)
    if (place := Names(book.output_names).find(str(output))) is None:
        known = listed(book.output_names)
        raise FuzzywebError(f"The book has no target {output!r}. It has {known}.")
    return place


def evidence(book: FuzzySystem, rows: Array, y: Any, sample_weight: Any) -> pd.DataFrame:
    values = _target_values(book, y)
    weights = np.ones(len(rows)) if sample_weight is None else np.asarray(sample_weight, float)
    if len(values) != len(rows) or weights.shape != (len(rows),):
        raise FuzzywebError(
            f"There are {len(rows):,} rows, but {len(values):,} target values"
            + f" and {weights.size:,} weights" * (sample_weight is not None)
            + "."
        )
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise FuzzywebError("A weight must be a finite number, and cannot be negative.")
    found = rule_evidence(book, rows, values, weights)
    lines = [{**vars(e), "rule": str(rule)} for e, rule in zip(found, book.rules, strict=True)]
    numbers = pd.Index([rule.number for rule in book.rules], dtype=int, name="number")
    table = pd.DataFrame(lines, numbers, _EVIDENCE_COLUMNS)
    table = table.astype(dict.fromkeys(("shown", "average"), float))
    if len(book.targets) > 1:
        readings: list[dict[str, Reading]] = [
            {reading.output: reading for reading in (e, *e.other_targets)} for e in found
        ]
        for place, name in enumerate(book.output_names):
            table[f"stated_{name}"] = [rule.consequent.numbers[place] for rule in book.rules]
            shown = [said[name].shown if name in said else None for said in readings]
            table[f"shown_{name}"] = np.array(shown, dtype=float)
    table["importance"] = rule_importance(book, rows, weights)
    table["evidence"] = [e.sentence for e in found]
    return table


def _target_values(book: FuzzySystem, y: Any) -> Array:
    """(rows, targets), with NaN for a blank. One column is the target, whatever it is called."""
    names = [target.name for target in book.targets]
    if not is_frame(y) and np.ndim(y) == 1:
        y = pd.DataFrame({names[0]: pd.Series(y)})
    frame = named_frame(y, names)
    if len(names) == frame.shape[1] == 1:
        frame = frame.set_axis(names, axis="columns")
    columns = find_columns(frame, names, names)
    return np.column_stack([_values(book, t, columns[t.name]) for t in book.targets])


def _values(book: FuzzySystem, target: Target, column: pd.Series) -> Array:
    if isinstance(target, NumberTarget):
        numbers = book.schema.numbers(column, target, strict=True)
        if len(numbers.strays):
            raise not_numbers(numbers.strays)
        is_code = numbers.values.isin(book.schema.format(target.name).missing_codes)
        return numbers.values.mask(is_code).to_numpy(dtype=float)
    codes = match_values(column, target.class_names)
    if len(codes) and (codes == UNSEEN).all():
        known = listed(target.class_names)
        raise FuzzywebError(f"None of the target values is one of the book's classes: {known}.")
    places, texts = distinct_texts(column)
    return np.where(np.array([text == BLANK for text in texts])[places], np.nan, codes)
