"""Explanations and evidence as DataFrames, for the library's users."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.checks import as_weights
from fuzzyweb.rules.explaining.contributions import contribution_table, held_by_range
from fuzzyweb.rules.explaining.evidence import rule_evidence
from fuzzyweb.rules.explaining.findings import NO_VERDICT, joined
from fuzzyweb.rules.explaining.importance import rule_importance
from fuzzyweb.rules.explaining.observations import Observations, checksum, clusters_of
from fuzzyweb.rules.explaining.readings import stated_number
from fuzzyweb.rules.file_format.records import read_as
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.rows.frames import is_frame, named_frame
from fuzzyweb.rules.rows.matching import Names, class_place, distinct_texts, match_values
from fuzzyweb.rules.rows.schema import find_columns, not_numbers
from fuzzyweb.rules.spelling import listed
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, UNSEEN, NumberTarget, Target

_EVIDENCE_COLUMNS = [
    *("rule", "verdict", "rows", "share", "output", "stated", "shown", "low", "high"),
    *("average", "others", "agrees", "argues"),
]
_MEASURES = ("shown", "low", "high")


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
    if FORMS[book.form].fuzzy_outputs:  # a union has no parts that add up
        return pd.DataFrame(rules)
    parts = [(own * values)[:, 0] + 0.0 for own, values in book.addends(row, range(len(columns)))]
    table = pd.DataFrame(rules | dict(zip(columns, parts, strict=True)))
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
    if chosen is not None and book.class_target:
        quantity = "log odds" if book.link == "softmax" else "probability"
        columns.name = f"{quantity} of {book.output_names[chosen]}"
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


def evidence(
    book: FuzzySystem, rows: Array, y: Any, sample_weight: Any, groups: Any
) -> pd.DataFrame:
    data = observations(book, rows, y, sample_weight, groups)
    found = rule_evidence(book, data)
    lines = [
        vars(each.readings[0]) | vars(each) | {"rule": str(rule)}
        for each, rule in zip(found, book.rules, strict=True)
    ]
    numbers = pd.Index([rule.number for rule in book.rules], dtype=int, name="number")
    table = pd.DataFrame(lines, numbers, _EVIDENCE_COLUMNS)
    table = table.astype(dict.fromkeys((*_MEASURES, "average", "others"), float))
    table["verdict"] = pd.Series([each.finding.verdict for each in found], numbers, dtype=object)
    for place, name in enumerate(book.output_names if len(book.targets) > 1 else ()):
        said = [next((r for r in each.readings if r.output == name), None) for each in found]
        table[f"stated_{name}"] = [stated_number(book, rule, place) for rule in book.rules]
        for measure in _MEASURES:
            table[f"{measure}_{name}"] = np.array([r and getattr(r, measure) for r in said], float)
    table["importance"] = rule_importance(book, rows, data.weights)
    caveat = "" if data.is_unseen else NO_VERDICT
    table["evidence"] = [joined(each.finding.text, caveat) for each in found]
    return table


def observations(
    book: FuzzySystem, rows: Array, y: Any, sample_weight: Any, groups: Any
) -> Observations:
    values = target_values(book, y)
    weights = np.ones(len(rows)) if sample_weight is None else as_weights(sample_weight)
    if len(values) != len(rows) or weights.shape != (len(rows),):
        raise FuzzywebError(
            f"There are {len(rows):,} rows, but {len(values):,} target values"
            + f" and {weights.size:,} weights" * (sample_weight is not None)
            + "."
        )
    if book.last_values:  # the rules give the change, which is unknown without the last value
        values = values - book.offsets(rows)
        last = rows[:, [*map(book.place_of, book.last_values.values())]]
        values[np.isnan(last).any(axis=1)] = np.nan
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise FuzzywebError("A weight must be a finite number, and cannot be negative.")
    clusters = None if groups is None else clusters_of(groups, len(rows))
    known = np.isfinite(values).all(axis=1)
    digest = f"{checksum(rows[known], values[known]):016x}"
    return Observations(rows, values, weights, clusters, digest not in _training_digests(book))


class _Training(msgspec.Struct):
    digests: list[str] = []


def _training_digests(book: FuzzySystem) -> set[str]:
    """The checksums of the rows that the book was trained on, and of their whole tables."""
    trainings = read_as(book.about.get("trainings"), list[_Training]) or []
    return {digest for training in trainings for digest in training.digests}


def target_values(book: FuzzySystem, y: Any) -> Array:
    """(rows, targets), with NaN for a blank. One column is the target, whatever it is called."""
    names = list(book.result_names)
    if not is_frame(y) and np.ndim(y) == 1:
        y = pd.DataFrame({names[0]: pd.Series(y)})
    frame = named_frame(y, names)
    if len(names) == frame.shape[1] == 1:
        frame = frame.set_axis(names, axis="columns")
    columns = find_columns(frame, names, names)
    targets = (replace(t, name=name) for t, name in zip(book.targets, names, strict=True))
    return np.column_stack([_values(book, target, columns[target.name]) for target in targets])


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
