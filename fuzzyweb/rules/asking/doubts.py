"""Why a row's prediction is doubtful."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.asking.profile import read_familiarity, read_profile
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rows.frames import named_frame
from fuzzyweb.rules.rows.schema import find_columns, unseen_cells
from fuzzyweb.rules.system import FuzzySystem, blocks
from fuzzyweb.rules.variables import BLANK, UNSEEN, NumberInput, is_infinite

_WELL_OUTSIDE = 0.1  # of an input's range
_RANGE_ROWS = 10  # divided by the training rows and added to that, as few leave the range unsure
_MUCH_HELD = 0.1  # of a target's range


def doubts(book: FuzzySystem, rows: Any, encoded: Array | None = None) -> pd.Series:
    """Each row's causes, such as "age is blank; city is unseen", or "" if it has none.

    `encoded` is `book.encode(rows)`, for a caller that already has it.
    """
    frame = named_frame(rows, book.columns)
    if encoded is None:
        encoded = book.encode(frame, warn=False)
    columns = find_columns(frame, book.columns, book.needed_inputs)

    def is_unseen(name: str, codes: Array) -> Mask:
        cells = book.schema.without_codes(columns[name], name)
        return cells.index.isin(unseen_cells(cells, codes).index)

    return _joined(causes(book, encoded, is_unseen), frame.index)


def _is_well_outside(variable: NumberInput, values: Array, share: float) -> Mask:
    """Beyond the range by a share of it, or under half of a least value that is clear of zero, or
    of a sign that training never met."""
    low, high = variable.low, variable.high
    least, most = low - share * (high - low), high + share * (high - low)
    if low >= 0:
        least = max(least, low / 2 if low > variable.fill / 20 else 0)
    if high <= 0:
        most = min(most, 0)
    filled = variable.filled(values)
    return (filled < least) | (filled > most)


def _joined(causes: Iterable[tuple[str, Mask | Indices]], index: pd.Index) -> pd.Series:
    """Rows that have the same causes share one text."""
    codes, texts = np.zeros(len(index), np.intp), [""]
    for cause, rows in causes:
        places, before = pd.factorize(codes[rows])
        codes[rows] = len(texts) + places
        texts += [f"{texts[code]}; {cause}" if code else cause for code in before.tolist()]
    return pd.Series(pd.array(texts, dtype="str").take(codes), index, name="doubts")


def causes(
    book: FuzzySystem, encoded: Array, is_unseen: Callable[[str, Array], Mask]
) -> Iterator[tuple[str, Mask | Indices]]:
    """Each cause, with the rows that it applies to. Codes cannot tell an unseen category from a
    blank that training never met, so `is_unseen` is asked."""
    used, is_outside = book.needed_inputs, np.zeros(len(encoded), bool)
    profile = read_profile(book)
    margin = _WELL_OUTSIDE + (_RANGE_ROWS / profile.n_rows if profile else 0)
    for values, variable in zip(encoded.T, book.inputs, strict=True):
        name = variable.name
        if isinstance(variable, NumberInput):
            yield f"{name} is infinite, and counts as blank", (infinite := is_infinite(values))
            if name in used:
                yield f"{name} is blank", variable.is_blank(values) & ~infinite
            if book.is_watched(name):
                far = variable.is_far_outside(values) & ~infinite
                yield f"{name} is far outside its range", far
                if name in used:
                    well = _is_well_outside(variable, values, margin)
                    yield f"{name} is well outside its range", well & ~far
                    is_outside |= well | far
        elif name in used:
            unseen = is_unseen(name, values)
            yield f"{name} is blank", (values == variable.codes.get(BLANK, UNSEEN)) & ~unseen
            yield f"{name} is unseen", unseen
    yield "no rule covers it", book.in_hole(encoded)
    yield from _unfamiliar(book, encoded, is_outside)
    yield from _held(book, encoded)


def _unfamiliar(book: FuzzySystem, encoded: Array, told: Mask) -> Iterator[tuple[str, Indices]]:
    if not (familiarity := read_familiarity(book)):
        return
    rows = np.flatnonzero((familiarity.excess(book, encoded) > 0) & ~told)
    first, second = familiarity.oddest(book, encoded[rows])
    pairs = first * len(book.inputs) + second
    for places in pd.Series(pairs).groupby(pairs).indices.values():
        names = dict.fromkeys(book.input_names[each[places[0]]] for each in (first, second))
        cause = (
            f"its combination of values is like no training row, above all {' and '.join(names)}"
        )
        yield cause, rows[places]


def _held(book: FuzzySystem, encoded: Array) -> Iterator[tuple[str, Mask]]:
    if book.averages or not book.is_held_to_range:
        return
    low, high = LINKS[book.link].score_of(book.held_ranges)[..., None]
    margin = _MUCH_HELD * (high - low) + 1e-9 * np.abs(high)
    is_held = np.empty((len(low), len(encoded)), bool)
    for block in blocks(len(encoded), len(book.rules)):
        scores = book.scores(encoded[block])
        is_held[:, block] = (scores < low - margin) | (scores > high + margin)
    for name, rows in zip(book.output_names, is_held, strict=True):
        yield f"the rules go well beyond the range of {name}, and were held to it", rows
