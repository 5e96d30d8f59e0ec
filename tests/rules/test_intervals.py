"""How often the interval of an effect holds its true amount, on simulated rows."""

import numpy as np
import pytest

from fuzzyweb.rules.explaining.amounts import shown_amounts
from fuzzyweb.rules.explaining.observations import Observations
from fuzzyweb.rules.explaining.regression import Estimate
from tests.rules.samples import FLOWERS, LOANS, UNHELD, rows_for


def even(random, strength, groups):
    return random.normal(0, 3, len(strength))


def heavy(random, strength, groups):
    return random.standard_t(2, len(strength))


def uneven(random, strength, groups):
    return random.normal(0, 1 + 5 * strength)


def shared(random, strength, groups):
    return random.normal(0, 1, len(groups)) + random.normal(0, 3, groups.max() + 1)[groups]


def coverage(book, n_rows, draw, n_groups=None, tell_groups=True, is_weighted=False):
    """How often the first rule's interval holds its true amount. A group shares its first input."""
    random, pool = np.random.default_rng(0), book.encode(rows_for(book))
    rule, hits = book.rules[0], []
    output = rule.consequent.subject or 0
    groups = np.arange(n_rows) % (n_groups or n_rows)
    for _ in range(1000):
        rows = random.choice(pool, n_rows)
        rows[:, 0] = rows[groups, 0]
        outputs, errors = book.evaluate(rows), draw(random, book.strength(rule, rows), groups)
        values = outputs + errors[:, None]
        if book.class_target:
            values = (errors[:, None] > outputs.cumsum(axis=1)).sum(axis=1, keepdims=True)
        weights = random.lognormal(0, 1, n_rows) if is_weighted else np.ones(n_rows)
        seen = Observations(rows, values, weights, groups if tell_groups else None)
        amount = shown_amounts(book, seen.usable()).get((rule.number, output), Estimate(0))
        hits.append(amount.low <= rule.values[output] <= amount.high)
    return np.mean(hits)


def lots(random, strength, groups):
    """Half of a group's rows draw their class with one lot."""
    own, common = random.random((2, len(groups)))
    return np.where(random.random(len(groups)) < 0.5, own, common[groups])


@pytest.mark.parametrize(
    ("book", "n_rows", "draw", "options"),
    [
        (UNHELD, 30, even, {}),
        (UNHELD, 100, heavy, {}),
        (UNHELD, 100, uneven, {}),
        (UNHELD, 100, even, {"is_weighted": True}),
        (UNHELD, 300, shared, {"n_groups": 10}),
        (LOANS, 100, lots, {}),
        (LOANS, 300, lots, {"is_weighted": True}),
        (LOANS, 600, lots, {"n_groups": 20}),
        (FLOWERS, 150, lots, {}),
    ],
)
def test_the_interval_holds_the_truth_about_95_times_in_100(book, n_rows, draw, options):
    assert 0.92 <= coverage(book, n_rows, draw, **options) <= 0.99


def test_without_its_groups_the_interval_would_not():
    assert coverage(UNHELD, 300, shared, n_groups=10, tell_groups=False) < 0.6
