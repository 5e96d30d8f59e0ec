"""What the training rows were like, kept in a book's `about`. It holds none of them."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.asking.familiarity import Familiarity, familiarity_of
from fuzzyweb.rules.explaining.observations import rows_that_fit
from fuzzyweb.rules.file_format.records import read_as
from fuzzyweb.rules.system import Book, FuzzySystem
from fuzzyweb.rules.text.printing import fingerprint
from fuzzyweb.rules.variables import CategoryInput, Input, NumberInput

_MOST_ROWS, _BINS, _ROWS_A_BIN, _MOST_CATEGORIES = 5000, 10, 20, 20


@dataclass(frozen=True)
class Marginal:
    """One input's shares of the rows: up to each of its `edges` and over the last, or in each of
    its commonest `categories` and in the rest. The last share is of blanks."""

    edges: list[float]
    categories: list[str]
    shares: list[float]
    is_whole: bool = False

    def __post_init__(self) -> None:
        has_all = len(self.shares) == len(self.edges) + len(self.categories) + 2
        if not (has_all and 0 <= min(self.shares) <= max(self.shares) <= 1):
            raise ValueError("These are not the shares of these bins.")

    def shares_of(self, variable: Input, column: Array) -> Array:
        count = len(self.shares)
        if isinstance(variable, NumberInput):
            bins = np.where(
                variable.is_blank(column), count - 1, np.searchsorted(self.edges, column)
            )
        else:
            places = {name: place for place, name in enumerate(self.categories)}
            own = [places.get(name, count - 2) for name in variable.categories]
            bins = np.array([*own, count - 2])[np.fmax(column, -1).astype(int)]
            bins[np.isnan(column)] = count - 1
        return np.bincount(bins, minlength=count) / len(column)


@dataclass(frozen=True)
class Profile:
    """Measured on `n_rows`. `rule_shares` are those that the rules of `fingerprint` fit."""

    n_rows: int
    marginals: dict[str, Marginal]
    familiarity: Familiarity | None
    rule_shares: list[float]
    fingerprint: str


def with_profile(book: Book, rows: Array) -> Book:
    """From the training rows, shuffled."""
    rows = np.asfortranarray(rows[:_MOST_ROWS])
    marginals = {
        v.name: _marginal(v, column) for v, column in zip(book.inputs, rows.T, strict=True)
    }
    # A series' earlier values may follow a trend away from all that training saw.
    given = (name for name in book.input_names if name not in book.made)
    names = sorted(given, key=lambda name: name not in book.needed_inputs)
    shares = [round(float(rows_that_fit(book, rule, rows).mean()), 4) for rule in book.rules]
    familiarity = familiarity_of(book, rows, names)
    profile = Profile(len(rows), marginals, familiarity, shares, fingerprint(book))
    return replace(book, about={**book.about, "profile": msgspec.to_builtins(profile)})


def read_profile(book: FuzzySystem) -> Profile | None:
    profile = read_as(book.about.get("profile"), Profile)
    return profile if profile and profile.n_rows > 0 else None


def read_familiarity(book: FuzzySystem) -> Familiarity | None:
    """It is of the rows, so it outlasts an edit of the rules."""
    found = profile.familiarity if (profile := read_profile(book)) else None
    return found if found and all(feature.suits(book) for feature in found.features) else None


def _marginal(variable: Input, column: Array) -> Marginal:
    edges, categories, is_whole = [], [], False
    if isinstance(variable, CategoryInput):
        counts = np.bincount(column[column >= 0].astype(int))
        commonest = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
        categories = [variable.categories[code] for code in commonest if counts[code]]
    elif len(values := np.sort(column[~variable.is_blank(column)])):
        count = int(np.clip(len(values) // _ROWS_A_BIN, 2, _BINS))
        ends = values[np.arange(1, count) * len(values) // count]
        # An edge at the greatest value would part nothing.
        below = values[max(values.searchsorted(values[-1]) - 1, 0)]
        edges = np.unique(np.minimum(ends, below)).tolist()
        is_whole = not (values % 1).any()
    empty = Marginal(edges, categories, [0] * (len(edges) + len(categories) + 2), is_whole)
    return replace(empty, shares=empty.shares_of(variable, column).round(4).tolist())
