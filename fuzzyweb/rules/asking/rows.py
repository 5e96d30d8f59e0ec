"""Encoded rows as people read them, and the names that people give to inputs and outputs."""

from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.asking.profile import read_profile
from fuzzyweb.rules.rows.matching import TRUTHS, Names
from fuzzyweb.rules.spelling import brief_text, grouped_text, name_text, share_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, Input, NumberInput


def input_named(book: FuzzySystem, name: object) -> Input:
    names = Names(book.input_names)
    if (place := names.find(str(name))) is None:
        raise FuzzywebError(f"The book has no input {name_text(str(name))}.{names.hint(str(name))}")
    return book.inputs[place]


def typical_row(book: FuzzySystem) -> Array:
    """Each number at its median, and each category at its commonest value, if that is known."""
    marginals, row = profile.marginals if (profile := read_profile(book)) else {}, []
    for variable in book.inputs:
        if isinstance(variable, NumberInput):
            row.append(variable.fill)
        else:
            known = marginals[variable.name].categories if variable.name in marginals else []
            row.append(variable.codes.get(known[0], 0) if known else 0)
    return np.array(row, dtype=float)


def decoded(book: FuzzySystem, rows: Array) -> pd.DataFrame:
    """Each category has the type that it had in training. An unseen one is blank."""
    columns: dict[str, Any] = {}
    for variable, column in zip(book.inputs, rows.T, strict=True):
        if isinstance(variable, NumberInput):
            columns[variable.name] = column
            continue
        kind = book.schema.format(variable.name).labels
        labels = np.array([*(_label(name, kind) for name in variable.categories), None], object)
        columns[variable.name] = labels[np.fmax(column, -1).astype(int)]
    return pd.DataFrame(columns, range(len(rows))).infer_objects()


def _label(category: str, kind: str) -> object:
    if category == BLANK or kind == "text":
        return category or None
    if kind == "boolean":
        return bool(TRUTHS[category.casefold()]) if category.casefold() in TRUTHS else category
    number = pd.to_numeric(category, errors="coerce")
    return category if np.isnan(number) else number


def value_text(variable: Input, value: float) -> str:
    if isinstance(variable, NumberInput):
        is_blank = variable.is_blank(np.array([value]))[0]
        return "blank" if is_blank else grouped_text(float(f"{value:.10g}"))
    if not value >= 0:
        return "unseen"
    return term_text(category) if (category := variable.categories[int(value)]) else "blank"


def result_text(book: FuzzySystem, results: Array) -> str:
    """One row's `results`, in words."""
    if book.class_target:
        code = int(book.class_codes(results[None])[0])
        chance = share_text(float(results[code]))
        name = name_text(book.class_target.name)
        return f"{name} is {term_text(book.output_names[code])}, with a probability of {chance}"
    triples = zip(book.result_names, results.tolist(), book.spans.tolist(), strict=True)
    return " and ".join(
        f"{name_text(name)} is {'blank' if np.isnan(value) else brief_text(value, span)}"
        for name, value, span in triples
    )
