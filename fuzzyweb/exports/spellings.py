"""Other spellings of categories, so that exports match values as the library does.

The library's matcher is asked about each likely spelling when the file is written. The exported
program then needs only to trim a value, lower its case, and look it up. It flags one that it does
not find, so no spelling that is missing here goes unnoticed.
"""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from unicodedata import normalize

import pandas as pd

from fuzzyweb.rules.rows.cells import BLANKS, folded
from fuzzyweb.rules.rows.matching import TRUTHS, match_values
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, label_text

_MOST_PLACES = 4


class Spellings(NamedTuple):
    """Each spelling's code: `exact` as written, `lower` in lower case. The two never disagree."""

    exact: dict[str, int]
    lower: dict[str, int]


def spellings(book: FuzzySystem, variable: CategoryInput) -> Spellings:
    missing = book.schema.format(variable.name).missing_codes
    blanks = [*sorted(BLANKS), *(text for code in missing for text in _as_stored(code))]
    trimmed = [category.strip(" \t") for category in variable.categories]
    exact = _codes(book, variable, [*variable.categories, *trimmed, *_cased(variable), *blanks])
    likely = [*map(_lowered, variable.categories), *TRUTHS, "1", "0", "1.0", "0.0"]
    for category in variable.categories:
        with suppress(ValueError):
            likely += _as_stored(float(category))
    meanings = defaultdict(set)
    for text, code in exact.items():
        meanings[folded(text)].add(code)
    # Words such as the genotypes AA and aa are matched only as written.
    found = _codes(book, variable, likely)
    lower = {t: c for t, c in found.items() if meanings[folded(t)] <= {c}}
    return Spellings(exact, lower)


def _as_stored(number: float) -> list[str]:
    """A spreadsheet turns 007 into 7, and a database 7 into 7.0, or 7.00 in a decimal column."""
    padded = (f"{number:.{places}f}" for places in range(1, _MOST_PLACES + 1))
    return [label_text(number), repr(float(number)), *(t for t in padded if float(t) == number)]


def _cased(variable: CategoryInput) -> list[str]:
    """C and SQLite know the case of A to Z only, and macOS stores an accent as a character."""
    words = [category for category in variable.categories if not category.isascii()]
    cases = (str.upper, str.lower, str.title, str.capitalize, partial(normalize, "NFD"))
    return [case(word) for word in words for case in cases]


def _lowered(text: str) -> str:
    return " ".join(text.split()).lower()


def _codes(book: FuzzySystem, variable: CategoryInput, texts: list[str]) -> dict[str, int]:
    cells = book.schema.without_codes(pd.Series(texts, dtype=object), variable.name)
    codes = match_values(cells, variable.categories).tolist()
    return {text: code for text, code in zip(texts, codes, strict=True) if code != UNSEEN}
