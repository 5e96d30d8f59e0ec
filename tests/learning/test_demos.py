"""What the demo sets promise, for the printed rules on fresh points, on every seed."""

from functools import cache

import numpy as np
import pytest
from sklearn.metrics import r2_score

from fuzzyweb import RuleBook
from fuzzyweb.evaluation.demos import DEMOS
from fuzzyweb.learning.constants import CASES
from fuzzyweb.learning.learner import Learner
from fuzzyweb.settings import Settings
from tests.learning.checks import greatest_overlap

pytestmark = pytest.mark.sweep(few=3, full=20)

TRUTH_TABLE = {("low", "low"): 0, ("low", "high"): 1, ("high", "low"): 1, ("high", "high"): 0}


@cache
def run(name, seed):
    """The printed book read back, its R², and the switches as the search left them."""
    demo = DEMOS[name]
    learner = Learner(demo.split().examples, Settings(seed=seed, **demo.presets))
    while not learner.finished:
        if name == "xor" and learner.step_count == CASES.search_steps:
            searched = learner.snapshot()
        learner.step()
    assert greatest_overlap(learner.snapshot().book) <= 0.7
    book = RuleBook.parse(str(RuleBook.of(learner.snapshot().book)))
    points = np.random.default_rng(99).random((2000, demo.points.shape[1]))
    fresh = {f"x{place}": column for place, column in enumerate(points.T)}
    score = r2_score(demo.function(points), book.predict(fresh))
    return book, score, np.sort(searched.switches) if name == "xor" else None


@pytest.fixture
def holds(seeds):
    return lambda name, claim: all(claim(*run(name, seed)) for seed in seeds)


def test_xor_becomes_its_truth_table(holds):
    def claim(book, score, _):
        table = {tuple(c.term for c in r.conditions): round(r.values[0]) for r in book.rules}
        return len(book.rules) == 4 and table == TRUTH_TABLE and score >= 0.95

    assert holds("xor", claim)


def test_xors_rules_carry_no_weights(holds):
    assert holds("xor", lambda book, *_: all(rule.weight == 1 for rule in book.rules))


def test_xors_switches_are_decided_by_gradient_alone(holds):
    assert holds("xor", lambda _, __, switches: switches[1] < 0.1 and switches[2] > 0.9)


def test_xors_closed_switches_stay_closed():
    learner, counts = Learner(DEMOS["xor"].split().examples, Settings(**DEMOS["xor"].presets)), []
    while not learner.finished:
        learner.step()
        counts.append(len(learner.snapshot().slots))
    assert counts[0] == 6
    assert counts == sorted(counts, reverse=True)


def test_sparse_names_only_the_two_inputs_that_matter(holds):
    assert holds("sparse", lambda book, r2, _: book.input_names == ("x0", "x3") and r2 >= 0.97)


@pytest.mark.parametrize(("name", "floor", "rules"), [("step", 0.85, 6), ("peaks", 0.97, 8)])
def test_a_surface_is_followed_by_few_rules(name, floor, rules, holds):
    assert holds(name, lambda book, score, _: score >= floor and len(book.rules) <= rules)


def test_random_needs_all_five_inputs(holds):
    def claim(book, score, _):
        return score >= 0.95 and len(book.rules) <= 12 and len(book.inputs) == 5

    assert holds("random", claim)
