"""What a table's owner would check: agreement, words and support, under default settings."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from fuzzyweb import FuzzyClassifier, FuzzyRegressor, RuleBook
from fuzzyweb.evaluation.demos import DEMOS
from fuzzyweb.evaluation.scores import score
from fuzzyweb.learning.problem.shapes import SHAPES
from fuzzyweb.learning.rows.axes import NumberAxis
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.sizes import books_by_size
from fuzzyweb.learning.training import train
from fuzzyweb.rules.editing_terms import with_term_moved
from fuzzyweb.rules.terms import Triangle
from fuzzyweb.rules.variables import NumberInput
from fuzzyweb.settings import Settings
from tests.learning.checks import faults, rows_fitted, shares_kept

rng = np.random.default_rng


def stones(seed, rows=800):
    """Effects that multiply and level off, which tempts one rule to correct another."""
    random = rng(seed)
    X = pd.DataFrame(
        {
            "size": random.lognormal(0, 0.5, rows),
            "age": random.choice([1, 3, 7, 14, 28, 28, 28, 90, 365], rows),
            "polish": random.normal(size=rows),
            "grade": random.choice(list("ABCDE"), rows),
        }
    )
    quality = X.grade.map(dict(zip("ABCDE", [1.6, 1.3, 1, 0.8, 0.5], strict=True)))
    y = 10 * X["size"] * quality + 6 * np.tanh(np.log(X.age) - 2 + X.polish)
    return X, y + random.normal(0, 1, rows)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_rules_agree_with_their_book_and_words_with_their_rows(seed, classes):
    X, y = stones(seed)
    model = FuzzyClassifier() if classes else FuzzyRegressor()
    model.fit(X, pd.qcut(y, classes, labels=False) if classes else y)
    book = RuleBook.parse(str(model.rulebook_))
    assert len(book.rules) >= 5
    assert faults(book, X) == (0, 0, 0)
    assert all(term.centre % 1 == 0 for term in book.input("age").terms)


def test_no_set_takes_in_a_category_that_goes_the_other_way():
    for seed in range(4):
        X, y = stones(seed)
        book = FuzzyRegressor().fit(X, y).rulebook_
        grades = dict(zip("ABCDE", range(5), strict=True))
        for rule in book.rules:
            for condition in (c for c in rule.conditions if c.input == "grade"):
                inside = {grades[g] for g in grades if (g in condition.terms) != condition.negated}
                assert (4 if rule.values[0] > 0 else 0) not in inside


def test_books_of_every_size_are_free_of_faults():
    X, y = stones(3)
    examples = Examples.from_frames(X, y.to_frame("y"))
    start = train(examples, Settings(max_rules=8))
    books = [*map(RuleBook.of, books_by_size(examples, Settings(max_rules=12), start))]
    assert {len(book.rules) for book in books} >= set(range(1, len(start.rules) + 2))
    assert {faults(book, X) for book in books} == {(0, 0, 0)}


@pytest.mark.parametrize("step", [1, 0.37])
def test_knots_that_round_to_one_number_stay_apart(step):
    values = np.arange(6) * step
    axis, shape = NumberAxis(NumberInput("x", 0, values[-1], 0), values), SHAPES[Triangle]
    crowded = tuple(shape.placed(axis, knot) for knot in (0.42, 0.44, 1.0, 1.0 + 1e-9))
    knots = [term.centre for term in shape.finished(axis, crowded, list("abcd"))]
    assert (np.diff(knots) > 0).all()
    assert knots == ([2, 3, 4, 5] if step == 1 else pytest.approx([0.777, 0.814, 1.85, 1.85], 1e-3))


def test_the_checks_can_fail():
    X, _ = stones(0)
    book = RuleBook.parse("""
        START y AT 0
        IF size IS AT LEAST medium THEN y RISES BY 9
        IF size IS NOT low AND grade IS E THEN y FALLS BY 4
        IF size IS high THEN y RISES BY 1
        INPUT size: range 0 to 9
          TERM low: at 1.5
          TERM medium: at 2
          TERM high: at 9
        INPUT grade: one of A, B, C, D, E
        OUTPUT y: range -99 to 99
    """)
    assert faults(book, X) == (1, 2, 1)


def test_a_written_rule_is_kept_though_it_argues():
    X, y = stones(0)
    written = "IF size IS high AND grade IS E THEN y FALLS BY 2"
    book = FuzzyRegressor(rules=written).fit(X, y).rulebook_
    kept = {str(r): min(shares_kept(book, r, book.encode(X))) for r in book.rules}
    assert kept.pop(written) < 0.25
    assert min(kept.values()) >= 0.25


def test_xor_as_a_table_agrees():
    X = pd.DataFrame(product([0, 1], repeat=2), columns=["a", "b"])
    book = FuzzyRegressor().fit(X, X.a ^ X.b).rulebook_
    assert book.predict(X) == pytest.approx(X.a ^ X.b, abs=0.1)
    assert faults(book, X)[0] == 0


def test_a_term_that_no_word_is_true_of_is_named_by_its_value_and_follows_it():
    X = pd.DataFrame({"x": np.append(rng(0).normal(size=2000), [-4, 4])})
    book = FuzzyRegressor().fit(X, 3 * X.x.to_numpy()).rulebook_
    assert book.input("x").term_names == ("under_0", "over_0")
    moved = with_term_moved(book, "x", "under_0", 0)
    assert moved.input("x").term_names == ("under_2", "over_2")
    assert moved.rules[0].conditions[0].term in ("under_2", "over_2")


def test_a_condition_is_worded_by_its_smaller_side():
    X = pd.DataFrame(rng(0).random((3000, 2)), columns=["load", "heat"])
    y = 9 * (X.load < 0.9) * (X.heat > 0.7) + 4 * (X.load < 0.3)
    book = FuzzyRegressor().fit(X, y + rng(1).normal(0, 0.3, 3000)).rulebook_
    runs = [c for r in book.rules for c in r.conditions if c.relation != "is" or c.negated]
    assert any(condition.negated for condition in runs)
    for condition in runs:
        share = book.truth(condition, book.encode(X)).mean()
        assert (1 - share if condition.negated else share) <= 0.55


@pytest.mark.parametrize(
    "errors",
    [
        lambda random, n: random.standard_t(1.5, n),
        lambda random, n: random.lognormal(0, 1.5, n) - np.exp(1.125),
        lambda random, n: random.normal(0, np.where(random.random(n) < 0.02, 40, 1)),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_heavy_tailed_errors_buy_no_rules(errors, seed):
    random, n = rng(seed), 2000
    X = pd.DataFrame({"distance": random.lognormal(0.5, 0.8, n), "riders": random.poisson(1.5, n)})
    X["zone"] = [f"z{zone}" for zone in random.zipf(1.6, n).clip(0, 40)]
    fare = 3 * X.distance + 4 * (X.riders > 2)
    book = FuzzyRegressor().fit(X, fare + errors(random, n)).rulebook_
    fitted = rows_fitted(book, book.encode(X))
    assert fitted.min() >= 4
    assert (fitted < 10).sum() <= 2
    assert r2_score(fare, book.predict(X)) > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_a_few_large_claims_get_no_rule(seed):
    random = rng(seed)
    claims = (random.random(800) < 0.1) * random.lognormal(5, 1.7, 800)
    assert not FuzzyRegressor().fit(random.random((800, 3)), claims).rulebook_.rules


@pytest.mark.parametrize(("side", "spread"), [(3, 8), (4, 3), (5, 8), (5, 1)])
@pytest.mark.sweep(few=3, full=10)
def test_whole_noise_on_a_grid_is_no_truth_table(side, spread, seeds):
    X = np.array(list(product(range(side), repeat=2)))
    noise = (rng(seed).normal(50, spread, len(X)).round() for seed in seeds)
    assert np.mean([not FuzzyRegressor().fit(X, y).rulebook_.rules for y in noise]) >= 0.9


def hires(cranes):
    random = rng(0)
    X = pd.DataFrame({"kind": random.choice(["car", "van"], 200), "hours": random.random(200) * 8})
    X.loc[: cranes - 1, "kind"] = "crane"
    return X, 7 + X.hours + 990 * (X.kind == "crane") + random.normal(0, 0.3, 200)


@pytest.mark.parametrize("column", ["kind", "tonnes"])
@pytest.mark.parametrize("cranes", [4, 6])
def test_a_rare_and_large_kind_gets_its_rule(column, cranes):
    X, y = hires(cranes)
    X["tonnes"] = np.where(X.kind == "crane", 50, 1) + rng(1).random(200)
    X = X[[column, "hours"]]
    assert FuzzyRegressor().fit(X, y).predict(X) == pytest.approx(y, rel=0.05, abs=4)


def test_a_kind_that_is_too_rare_for_a_rule_is_doubted():
    X, y = hires(2)
    with pytest.warns(UserWarning, match="looks like a typo"):
        book = FuzzyRegressor().fit(X, y + 2 * (X.kind == "van")).rulebook_
    assert book.doubts(X[:3]).tolist() == ["kind is unseen"] * 2 + [""]


@pytest.mark.parametrize("column", ["kind", "wheels"])
@pytest.mark.parametrize("trikes", [2, 3])
def test_no_rule_rests_on_the_few_rows_that_it_leaves_out(column, trikes):
    for seed in range(3):
        random, is_trike = rng(seed), np.arange(300) < trikes
        X = pd.DataFrame({"weight": random.random(300), "kind": np.where(is_trike, "trike", "car")})
        X["wheels"] = np.where(is_trike, 3, random.choice([4, 6, 8], 300))
        X, y = X[[column, "weight"]], 10 * X.weight - 6 * is_trike + random.normal(0, 1, 300)
        book = FuzzyRegressor().fit(X, y).rulebook_
        truths = (book.truth(c, book.encode(X)) for rule in book.rules for c in rule.conditions)
        assert min((truth < 0.5).sum() for truth in truths) >= 4


def test_four_typos_that_have_nothing_in_common_are_ignored():
    X = rng(0).random((300, 3))
    y = 10 * X[:, 0] + rng(1).normal(0, 0.5, 300)
    with pytest.warns(UserWarning, match="looks like a typo") as warnings:
        model = FuzzyRegressor().fit(X, np.where(np.arange(300) < 4, 9999, y))
    assert len(warnings) == 4
    assert model.score(X, y) > 0.95


@pytest.mark.filterwarnings("ignore:Training ignored")
def test_rows_of_weight_zero_change_nothing():
    X = rng(0).random((205, 2))
    y = np.append(10 * X[:200, 0] + rng(1).normal(0, 0.5, 200), [10_000] * 5)
    weighted = FuzzyRegressor().fit(X, y, sample_weight=np.arange(205) <= 200)
    assert weighted.rulebook_ == FuzzyRegressor().fit(X[:201], y[:201]).rulebook_
    assert weighted.score(X[:200], y[:200]) > 0.95


def test_a_blank_reads_as_the_median_however_wide_the_column():
    X = pd.DataFrame({"level": np.repeat([10, 20, 300_000], [40, 30, 40])})
    assert FuzzyRegressor().fit(X, np.log(X.level)).rulebook_.input("level").fill == 20


@pytest.mark.sweep(few=2, full=10)
def test_effects_find_both_peaks(seeds):
    demo = DEMOS["peaks"]
    split, presets = demo.split(), {**demo.presets, "form": "effects"}
    books = [train(split.examples, Settings(seed=seed, **presets)) for seed in seeds]
    points = np.array([[0.3, 0.3], [0.5, 0.5], [0.7, 0.7]])
    heights = [book.evaluate(points)[:, 0] for book in books]
    found = (
        score(b, split.test) >= 0.9 and h.argmin() == 1 for b, h in zip(books, heights, strict=True)
    )
    assert np.mean([*found]) >= 0.9
