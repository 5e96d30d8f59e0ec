"""The rows on which rules are measured, and which of them a rule fits."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.meanings import holds
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.system import FuzzySystem, blocks


@dataclass(frozen=True)
class Observations:
    """Encoded `rows`, and `values` as (rows, targets), with a class as its place among the classes.

    Rows that share one of `clusters` are not independent: repeats, a group, or a stretch of time.
    Only rows that training never saw, `is_unseen`, can give a verdict.
    """

    rows: Array
    values: Array
    weights: Array
    clusters: Indices | None = None
    is_unseen: bool = False
    _means: dict[str, Any] = field(default_factory=dict, init=False, compare=False)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Mask | Indices) -> "Observations":
        clusters = None if self.clusters is None else self.clusters[chosen]
        return replace(
            self,
            rows=self.rows[chosen],
            values=self.values[chosen],
            weights=self.weights[chosen],
            clusters=clusters,
        )

    def usable(self) -> "Observations":
        """Without the rows that have no weight or no target value."""
        counts = (self.weights > 0) & np.isfinite(self.values).all(axis=1)
        if not counts.any():
            raise FuzzywebError("There are no rows to measure the rules on.")
        kept = self if counts.all() else self.take(counts)
        clusters = kept.clusters
        if clusters is not None:
            clusters, names = pd.factorize(clusters)
            clusters = clusters if len(names) < len(kept) else None
        return replace(kept, weights=kept.weights / kept.weights.max(), clusters=clusters)

    def outcomes(self, book: FuzzySystem, output: int) -> Array:
        """A target's values, or 1 for the rows of a class and 0 for the others."""
        if book.class_target:
            return (self.values[:, 0] == output).astype(float)
        return self.values[:, output].astype(float)

    def mean_prediction(self, book: FuzzySystem) -> Array:
        """Of each output. It is kept, since every rule of a book asks for it."""
        if self._means.get("book") is not book:
            sums = (self.weights[b] @ book.evaluate(self.rows[b]) for b in blocks(len(self)))
            self._means.update(book=book, means=sum(sums) / self.weights.sum())
        return np.asarray(self._means["means"])

    def n_independent(self, chosen: Mask) -> int:
        return int(chosen.sum()) if self.clusters is None else len(pd.unique(self.clusters[chosen]))


def rows_that_fit(book: FuzzySystem, rule: Rule, rows: Array) -> Mask:
    """Those where each of the rule's conditions holds at least by half, or with OR, any of them."""
    fits = np.full(len(rows), rule.connective == "and")
    join = np.logical_and if rule.connective == "and" else np.logical_or
    for condition in rule.conditions:
        place = book.place_of(condition.input)
        fits = join(fits, holds(condition, book.inputs[place], rows[:, place]))
    return fits


def clusters_of(groups: Any, n_rows: int) -> Indices:
    if np.shape(groups) != (n_rows,):
        raise FuzzywebError(f"groups needs one label for each of the {n_rows:,} rows.")
    return pd.factorize(np.asarray(groups, dtype=object), use_na_sentinel=False)[0]


def some_of(n_rows: int, most: int) -> Indices:
    """At most `most` places, always the same. Even steps could miss part of a repeating pattern."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))


def checksum(rows: Array, values: Array) -> int:
    """The sum of the rows' hashes, so that their order does not matter."""
    hashes = np.zeros(len(rows), dtype=np.uint64)
    for column in (*rows.T, *values.T):
        # Blanks and zeros each have several bit patterns.
        plain = np.where(np.isnan(column), np.inf, column).astype(float) + 0.0
        hashes = pd.util.hash_array(hashes ^ plain.view(np.uint64))
    return int(hashes.sum())
