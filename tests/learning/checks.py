"""What a book's owner would check, worked out through the public names alone."""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from fuzzyweb.rules.variables import NumberInput

PLACES = {"very_low": (0, 20), "low": (0, 40), "medium_low": (15, 55), "medium": (30, 70)}
PLACES |= {"medium_high": (45, 85), "high": (60, 100), "very_high": (80, 100)}


def faults(book, X):
    """How many rules argue with the book, how many words are untrue, and how many rules fit fewer
    than 4 rows."""
    rows = book.encode(X)
    arguing = sum(min(shares_kept(book, rule, rows)) < 0.25 for rule in book.rules)
    return arguing, len(untrue_words(book, rows)), int((rows_fitted(book, rows) < 4).sum())


def rows_fitted(book, rows):
    return (book.strengths(rows)[:-1] > 0.499999).sum(axis=1)


def shares_kept(book, rule, rows):
    """Rows are really moved, one input at a time, and scored again."""
    strength, output = book.strength(rule, rows), int(np.argmax(np.abs(rule.values)))
    fitting = rows[strength >= min(0.499999, strength.max())]

    def score(rows):
        scores = book.scores(rows)
        rest = logsumexp(np.delete(scores, output, axis=0), axis=0) if book.class_target else 0
        return scores[output] - rest

    for condition in rule.conditions:
        place, truth = book.place_of(condition.input), book.truth(condition, rows)
        gone = rows[truth == truth.min(), place]
        if isinstance(book.inputs[place], NumberInput) and condition.term:
            gone = np.unique(book.inputs[place].cleaned(gone))
            here = book.inputs[place].cleaned(fitting[:, place])
            ends = [(gone[np.abs(gone - here[:, None]).argmin(axis=1)], 1)]
        else:
            ends = zip(*np.unique(gone, return_counts=True), strict=True)
        own = whole = 0
        for value, count in ends:
            moved = fitting.copy()
            moved[:, place] = value
            own += count * (book.strength(rule, fitting) - book.strength(rule, moved)).sum()
            whole += count * (score(fitting) - score(moved)).sum()
        yield whole / (own * rule.values[output]) if own else 1


def untrue_words(book, rows):
    found = []
    for variable in (v for v in book.used_inputs if isinstance(v, NumberInput)):
        column = pd.Series(rows[:, book.place_of(variable.name)]).dropna()
        for term in (term for term in variable.terms if term.name in PLACES):
            truth = term.membership(column.to_numpy())
            least, most = (column.rank(method=tie, pct=True) @ truth for tie in ("min", "max"))
            low, high = np.multiply(PLACES[term.name], truth.sum() / 100)
            found += [(variable.name, term.name)] * int(most < low or least > high + 1e-9)
    return found


def greatest_overlap(book):
    """The most that any value belongs to two terms of one input."""
    overlaps = [0]
    for variable in book.inputs:
        if isinstance(variable, NumberInput):
            centres = [variable.low, *(term.centre for term in variable.terms), variable.high]
            values = np.interp(np.arange(200 * len(centres)) / 200, range(len(centres)), centres)
            memberships = np.sort([term.membership(values) for term in variable.terms], axis=0)
            overlaps.append(memberships[-2].max())
    return max(overlaps)
