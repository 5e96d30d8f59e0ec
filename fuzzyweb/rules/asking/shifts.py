"""Which inputs and rules have other shares of a later table's rows than they had in training.

A shift is sized by the population stability index (PSI), and must also pass a chi-squared test.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.asking.profile import Marginal, Profile, read_profile
from fuzzyweb.rules.explaining.observations import rows_that_fit
from fuzzyweb.rules.spelling import grouped_text, name_text, share_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.text.printing import fingerprint

NO_PROFILE = "This book does not record its training rows, so it cannot tell what has shifted."
NO_SHIFTS = "No input or rule has shifted since training."
_EDITED = "The rules were edited after their rows were counted, so only the inputs are compared."

_LEAST_PSI = 0.1
_CHANCE = 0.01  # that a table with no shift is said to have one, over all the tests


class Shift(NamedTuple):
    """Of an `input`, or of the rows that a `rule` fits."""

    input: str | None
    rule: int | None
    psi: float
    text: str


def shifts(book: FuzzySystem, rows: Array) -> list[Shift] | None:
    """For encoded rows: inputs and then rules, the largest first. None if the book cannot tell."""
    if not (profile := read_profile(book)):
        return None
    found, n_rows = [], (profile.n_rows, len(rows))
    compared = [*_compared(book, profile, rows)] if len(rows) else []
    for name, number, before, after, text in compared:
        counts = np.array([before, after])[:, before + after > 0] * np.array(n_rows)[:, None]
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        limit = chdtri(max(counts.shape[1] - 1, 1), _CHANCE / len(compared))
        old, new = (counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)
        psi = float((new - old) @ np.log(new / old))
        if psi >= _LEAST_PSI and (np.square(counts - expected) / expected).sum() > limit:
            found.append(Shift(name, number, psi, f"{text} (PSI {psi:.2f})."))
    return sorted(found, key=lambda shift: (shift.input is None, -shift.psi))


def shift_sentences(book: FuzzySystem, rows: Array) -> list[str]:
    found, profile = shifts(book, rows), read_profile(book)
    if found is None or not profile:
        return [NO_PROFILE]
    is_edited = profile.fingerprint != fingerprint(book)
    return [shift.text for shift in found] + [_EDITED] * is_edited or [NO_SHIFTS]


def _compared(
    book: FuzzySystem, profile: Profile, rows: Array
) -> Iterator[tuple[str | None, int | None, Array, Array, str]]:
    """An input or a rule, its shares in training and now, and those in words."""
    for variable, column in zip(book.inputs, rows.T, strict=True):
        name, marginal = variable.name, profile.marginals.get(variable.name)
        is_absent = name not in book.needed_inputs and np.isnan(column).all()
        if marginal and any(marginal.shares) and not is_absent and book.is_watched(name):
            before, after = np.array(marginal.shares), marginal.shares_of(variable, column)
            yield name, None, before, after, f"{name_text(name)} {_most_moved(marginal, after)}"
    if profile.fingerprint == fingerprint(book):
        for rule, share in zip(book.rules, np.clip(profile.rule_shares, 0, 1), strict=False):
            now = float(rows_that_fit(book, rule, rows).mean())
            text = f"Rule {rule.number} fits {_against(now, share)}"
            yield None, rule.number, np.array([share, 1 - share]), np.array([now, 1 - now]), text


def _most_moved(marginal: Marginal, after: Array) -> str:
    shares = np.array([marginal.shares, after])
    parts = {"is blank": shares[:, -1]}
    for place, edge in enumerate(marginal.edges):
        parts[f"is over {grouped_text(edge)}"] = shares[:, place + 1 : -1].sum(axis=1)
    for place, ends in enumerate(pairwise(map(grouped_text, marginal.edges)), 1):
        parts[f"is between {' and '.join(ends)}"] = shares[:, place]
    for place, name in enumerate(marginal.categories):
        parts[f"is {term_text(name)}"] = shares[:, place]
    if marginal.categories:
        parts["is a rare or new value"] = shares[:, -2]
    words = max(parts, key=lambda words: np.ptp(parts[words]))
    old, new = parts[words].round(6).clip(0, 1).tolist()
    return f"{words} in {_against(new, old)}"


def _against(now: float, before: float) -> str:
    return f"{share_text(now)} of these rows, against {share_text(before)} in training"
