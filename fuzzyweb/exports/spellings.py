"""Other spellings of categories, so that exports match values as the library does.

The library's matcher is asked about each likely spelling when the file is written. The exported
program then needs only to trim a value, lower its case, and look it up.
"""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from fuzzyweb.rules.cells import BLANKS, folded
from fuzzyweb.rules.matching import TRUTHS, match_values
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, label_text


class Spellings(NamedTuple):
    """Each spelling's code: `exact` as written, `lower` in lower case. The two never disagree."""

    exact: dict[str, int]
    lower: dict[str, int]


def spellings(variable: CategoryInput) -> Spellings:
    exact = _codes([*variable.categories, *sorted(BLANKS)], variable)
    likely = [*map(_lowered, variable.categories), *TRUTHS, "1", "0", "1.0", "0.0"]
    for category in variable.categories:
        with suppress(ValueError):  # a spreadsheet turns 007 into 7, and a database 7 into 7.0
            likely += [label_text(float(category)), repr(float(category))]
    meanings = defaultdict(set)
    for text, code in exact.items():
        meanings[folded(text)].add(code)
    # Words such as the genotypes AA and aa are matched only as written.
    lower = {t: c for t, c in _codes(likely, variable).items() if meanings[folded(t)] <= {c}}
    return Spellings(exact, lower)


def _lowered(text: str) -> str:
    return " ".join(text.split()).lower()


def _codes(texts: list[str], variable: CategoryInput) -> dict[str, int]:
    codes = match_values(pd.Series(texts, dtype=object), variable.categories).tolist()
    return {text: code for text, code in zip(texts, codes, strict=True) if code != UNSEEN}
