"""A row's strongest rules, in words, with its own values."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.asking.rows import result_text, value_text
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.spelling import change_text, name_text, share_text, term_text
from fuzzyweb.rules.system import FuzzySystem, blocks
from fuzzyweb.rules.variables import NumberInput

MOST_REASONS = 3

_FAINT = 0.005  # of a rule's full say


def reasons(book: FuzzySystem, rows: Array, most: int = MOST_REASONS) -> pd.DataFrame:
    """`result`, then `reason_1` and so on, which are "" where fewer rules act."""
    if not isinstance(most, Integral) or most < 1:
        raise FuzzywebError("Ask for at least one reason, as a whole number.")
    texts, results = np.full((len(rows), 1 + most), "", object), book.results(rows)
    texts[:, 0] = [result_text(book, each) for each in results]
    for block in blocks(len(rows) * bool(book.rules), len(book.rules)):
        shares, own = book.shares(rows[block])[:-1], texts[block]
        decided = book.class_codes(results[block]) if book.class_target else np.zeros(len(own), int)
        sizes = _sizes(book, shares, decided)
        for rank, places in enumerate(np.argsort(-sizes, axis=0, kind="stable")[:most], 1):
            for place in np.unique(places):
                acts = (places == place) & (sizes[place] > 0)
                words = _words(book, place, rows[block][acts], shares[place, acts], decided[acts])
                own[acts, rank] = [*words]
    names = ["result", *(f"reason_{rank}" for rank in range(1, most + 1))]
    return pd.DataFrame(texts, columns=names).astype("str")


def _sizes(book: FuzzySystem, shares: Array, decided: Indices) -> Array:
    """(rules, rows), and 0 for no reason. Effects for the decided class come before the others."""
    shares = shares * (shares > _FAINT)
    if book.averages:
        return shares
    values = book.consequents[:-1]
    if not book.class_target:
        spans = 1 if book.link == "log" else book.spans
        return shares * np.abs(values / spans).max(axis=1, keepdims=True)
    gains = shares * (values[:, decided] - values.mean(axis=1, keepdims=True))
    return np.abs(gains) + (gains > 0) * np.abs(values).max()


def _words(
    book: FuzzySystem, place: int, rows: Array, shares: Array, decided: Indices
) -> Iterator[str]:
    rule = book.rules[place]
    parts = [_condition(book, condition, rows) for condition in rule.conditions]
    for share, code, *conditions in zip(shares.tolist(), decided.tolist(), *parts, strict=True):
        because = f" {rule.connective} ".join(conditions)
        yield f"Rule {rule.number}: {because}, so {_outcome(book, rule, share, code)}"


def _condition(book: FuzzySystem, condition: Condition, rows: Array) -> list[str]:
    """Such as "age is high (54)". A category speaks for itself."""
    variable, name = book.input(condition.input), name_text(condition.input)
    places, values = pd.factorize(rows[:, book.place_of(variable.name)], use_na_sentinel=False)
    cells = [value_text(variable, value) for value in values.tolist()]
    if isinstance(variable, NumberInput) and book.meaning(condition):
        relation = "" if condition.relation == "is" else f"{condition.relation.replace('_', ' ')} "
        words = f"{'not ' * condition.negated}{relation}{term_text(condition.term)}"
        pairs = zip((condition.truth(variable, values) < 0.5).tolist(), cells, strict=True)
        texts = [f"{name} is {'partly ' * is_weak}{words} ({cell})" for is_weak, cell in pairs]
    else:
        texts = [f"{name} is {cell}" for cell in cells]
    return [texts[place] for place in places.tolist()]


def _outcome(book: FuzzySystem, rule: Rule, share: float, decided: int) -> str:
    if book.averages:
        return f"{rule.consequent_text}, with {share_text(min(share, 1))} of the say"
    link, subject = LINKS[book.link], rule.consequent.subject
    if subject is not None:
        value = rule.values[subject]
        if len(book.output_names) == 2 and subject != decided:
            subject, value = decided, -value
        factor = change_text(float(np.exp(share * value)), is_factor=True)
        return f"the odds of {term_text(book.output_names[subject])} {factor}"
    changes = link.stated(share * np.array(rule.values)).tolist()
    return " and ".join(
        f"{name_text(name)} {change_text(change, link.multiplies)}"
        for name, value, change in zip(book.output_names, rule.values, changes, strict=True)
        if value
    )
