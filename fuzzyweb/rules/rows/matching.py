"""Which column or term a name stands for, and which category or class a cell stands for.

A spelling matches itself first. Failing that, it matches the one word that means the same. Where
two words could be meant, as the genotypes AA and aa could by Aa, it matches neither.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Indices
from fuzzyweb.rules.rows.cells import BLANKS, folded, read_number
from fuzzyweb.rules.spelling import listed, name_text, term_text
from fuzzyweb.rules.variables import BLANK, UNSEEN, label_text

TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}

_SLIP = 0.72  # difflib's ratio: two letters of four that change places give 0.75


def match_names(wanted: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """The name for each one wanted that has one. Case, spaces and underscores may differ."""
    asked, offered = dict.fromkeys(wanted), dict.fromkeys(names)
    found = {name: name for name in asked if name in offered}
    spare = _by_key([name for name in offered if name not in found], name_key)
    rest = _by_key([name for name in asked if name not in found], name_key)
    return found | {name: spare[key] for key, name in rest.items() if key in spare}


class Names:
    """For looking up one typed name at a time, by the same rule as `match_names`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.all = names
        self._places = {name: place for place, name in enumerate(names)}

    @cached_property
    def _respelled(self) -> dict[Hashable, str]:
        return _by_key(self.all, name_key)

    def find(self, name: str) -> int | None:
        spelled = name if name in self._places else self._respelled.get(name_key(name))
        return None if spelled is None else self._places[spelled]

    def meant(self, name: str) -> str | None:
        """The name of which this is a slip or a short form, and not just the least unlike one."""
        key = name_key(name.strip("'‘’“”"))[:200]
        spelled = {name_key(known): known for known in self.all}
        alike = [own for own in spelled if _digits(own) == _digits(key) and own[:1] == key[:1]]
        found = get_close_matches(key, alike, n=1, cutoff=_SLIP)
        found += (own for own in alike if own == key[:-1] or (len(key) > 2 and own.startswith(key)))
        return spelled[found[0]] if found else None

    def hint(self, name: str) -> str:
        """A sentence that offers the name that was meant, or else lists them."""
        if (meant := self.meant(name)) is not None:
            return f" Did you mean {term_text(meant)}?"
        return f" Choose from {listed(self.all, spell=term_text)}." if self.all else ""


def _digits(text: str) -> list[str]:
    return re.findall(r"\d", text)


def class_place(label: object, classes: Sequence[str]) -> int:
    """The place of a class that a person names, matched as a cell would be."""
    (place,) = match_values(pd.Series([label]), classes)
    if place == UNSEEN:
        name = name_text(label_text(label))
        raise FuzzywebError(f"There is no class {name}. The classes are {listed(classes)}.")
    return int(place)


def match_values(column: pd.Series, known: Sequence[str], decimal: str | None = None) -> Indices:
    """The place of each cell among the `known` words, or UNSEEN."""
    places, texts = distinct_texts(column)
    exact = {word: place for place, word in enumerate(known)}
    meant = [BLANK if text in BLANKS and text not in exact else text for text in texts]
    if any(text and text not in exact for text in meant):
        by_spelling = _by_key(known, folded)
        by_value = _by_key(known, _value_key)
        if not set(map(folded, known)) <= {*TRUTHS, BLANK}:  # NO among countries is not 0
            by_value = {key: word for key, word in by_value.items() if folded(word) not in TRUTHS}
        for text in set(meant) - set(exact):
            if word := by_spelling.get(folded(text)) or by_value.get(_value_key(text, decimal)):
                exact[text] = exact[word]
    return np.array([exact.get(text, UNSEEN) for text in meant], dtype=np.intp)[places]


def without_codes(column: pd.Series, codes: Sequence[float]) -> pd.Series:
    """With the cells that stand for these missing-value codes made blank."""
    return column.mask(match_values(column, [*map(label_text, codes)]) >= 0) if codes else column


def distinct_texts(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's place in the list of the column's values as text. Blank comes last, at -1."""
    try:
        places, values = pd.factorize(column)
    except TypeError:
        name = name_text(str(column.name))
        raise FuzzywebError(f"{name} has a list or a dict in a cell. Give one value.") from None
    return places, [*(label_text(value).strip() for value in values), BLANK]


def _value_key(text: str, decimal: str | None = ".") -> Hashable:
    """A spreadsheet saves the code 007 as 7, and a database saves True as 1."""
    if (truth := TRUTHS.get(folded(text))) is not None:
        return truth, ""
    number = read_number(text)
    is_exact = number and abs(number.value(decimal)) < 2**53
    return (number.value(decimal), number.unit) if number and is_exact else None


def name_key(name: str) -> str:
    return re.sub(r"[\s_]+", "", folded(name))


def _by_key(words: Sequence[str], key: Callable[[str], Hashable]) -> dict[Hashable, str]:
    """Each word that shares its key with no other."""
    keys = [key(word) for word in words]
    uses = Counter(keys)
    return {k: word for k, word in zip(keys, words, strict=True) if k and uses[k] == 1}
