"""Ordinary awkward tables, under default settings, scored on rows that training never saw."""

import weakref
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine, make_blobs, make_friedman1
from sklearn.model_selection import StratifiedKFold, cross_val_score

from fuzzyweb import FuzzyClassifier, FuzzyRegressor
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.learner import Learner
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.rows.outliers import usual_range
from fuzzyweb.settings import Settings
from tests.learning.checks import faults

rng = np.random.default_rng


def fitted(X, y, rows, classify=False, **options):
    """The book from the first rows, and its score on the rest."""
    model = (FuzzyClassifier if classify else FuzzyRegressor)(**options).fit(X[:rows], y[:rows])
    return model.rulebook_, model.score(X[rows:], y[rows:])


def test_every_rule_is_true_on_fresh_rows():
    X, y = make_friedman1(3000, 8, noise=1, random_state=0)
    book, score = fitted(X, y, 1000)
    assert score > 0.9
    assert book.evidence(X[1000:], y[1000:]).agrees.all()
    assert faults(book, X[:1000]) == (0, 0, 0)
    assert len(book.rules) <= 16
    assert sum(len(rule.conditions) for rule in book.rules) <= 38
    assert book.evidence(X[:1000], y[:1000]).importance.is_monotonic_decreasing


def test_seeds_agree_on_the_inputs_that_rules_name():
    X, y = load_diabetes(return_X_y=True)
    books = (FuzzyRegressor(random_state=seed).fit(X, y).rulebook_ for seed in range(5))
    named = [{frozenset(c.input for c in r.conditions) for r in book.rules} for book in books]
    assert np.median([len(a & b) / len(a | b) for a, b in combinations(named, 2)]) >= 0.5


@pytest.mark.parametrize(
    "x", [rng(0).random(300), np.arange(20.0), rng(0).normal(size=5000), rng(0).lognormal(size=500)]
)
def test_a_straight_line_is_one_exact_rule(x):
    model = FuzzyRegressor().fit(x[:, None], 50 * x)
    assert len(model.rulebook_.rules) == 1
    assert model.predict(x[:, None]) == pytest.approx(50 * x, abs=0.01 * np.ptp(50 * x))


@pytest.mark.parametrize("side", [5, 6, 7])
@pytest.mark.sweep(few=2, full=10)
def test_xor_is_found_in_few_rows_where_half_of_it_does_not_pay(side, seeds):
    X = np.vstack([list(product(np.linspace(0, 1, side), repeat=2)), rng(0).random((500, 2))])
    y = X.sum(axis=1) - 2 * X.prod(axis=1)
    assert min(fitted(X, y, side**2, random_state=seed)[1] for seed in seeds) > 0.99


def test_rounding_keeps_rules_that_a_refit_would_set_against_each_other():
    random = rng(0)
    X = random.random((2150, 4))
    y = (X[:, :2] > 0.7).any(axis=1) * 1.0
    book, score = fitted(X, y + random.normal(0, 0.1 * y.std(), len(y)), 150)
    assert score > 0.85
    assert faults(book, X[:150]) == (0, 0, 0)


def test_rules_at_their_limit_do_not_end_the_search():
    tables = (make_friedman1(3000, 20, noise=1, random_state=seed) for seed in range(3))
    assert min(fitted(X, y, 2000)[1] for X, y in tables) > 0.94


@pytest.mark.parametrize("inputs", [50, 100])
@pytest.mark.sweep(few=2, full=10)
def test_xor_is_found_among_many_inputs(inputs, seeds):
    def found(seed):
        X, pair = rng(seed).random((4000, inputs)), sorted(rng(seed).choice(inputs, 2, False))
        a, b = X[:, pair].T
        y = (
            a * (1 - b)
            + (1 - a) * b
            + rng(seed + 1).normal(0, 0.05, 4000) * (np.arange(4000) < 2000)
        )
        book, score = fitted(X, y, 2000, random_state=seed)
        return [v.name for v in book.used_inputs] == [f"x{i}" for i in pair] and score >= 0.95

    assert np.mean([*map(found, seeds)]) >= 0.9


@pytest.mark.parametrize(
    ("rows", "classes"), [(30, 0), (100, 0), (500, 0), (300, 2), (300, 5), (200, 15)]
)
@pytest.mark.sweep(few=2, full=10)
def test_pure_noise_gives_no_rules_and_says_so(rows, classes, seeds):
    def text(seed):
        random = rng(seed)
        y = random.integers(classes, size=rows) if classes else random.normal(size=rows)
        model = (FuzzyClassifier if classes else FuzzyRegressor)(random_state=seed)
        return str(model.fit(random.random((rows, 6)), y).rulebook_)

    assert np.mean([text(seed).startswith("# No rules: START alone") for seed in seeds]) >= 0.9


def test_copies_of_noise_prove_nothing():
    X, y = rng(0).random((100, 4)).repeat(5, axis=0), rng(1).normal(size=100).repeat(5)
    assert not FuzzyRegressor().fit(X, y).rulebook_.rules


@pytest.mark.parametrize(("rows", "floor"), [(30, 0.5), (50, 0.6)])
@pytest.mark.sweep(few=3, full=15)
def test_few_rows_are_not_memorised(rows, floor, seeds):
    def score(seed):
        X = rng(seed).normal(size=(rows + 1000, 11))
        return fitted(X[:, :10], X[:, 0] + 0.6 * X[:, 10], rows)[1]

    assert np.median([*map(score, seeds)]) >= floor


@pytest.mark.parametrize(
    ("inputs", "function"),
    [
        (2, lambda X: X.sum(axis=1) % 2),
        (2, lambda X: X.prod(axis=1)),
        (3, lambda X: X.sum(axis=1) % 2),
        (3, lambda X: X.sum(axis=1) // 2),
        (3, lambda X: np.where(X[:, 0], X[:, 1], X[:, 2])),
    ],
)
def test_a_small_truth_table_is_learned(inputs, function):
    X = np.array(list(product([0, 1], repeat=inputs)))
    y, classifier = function(X), FuzzyClassifier()
    assert (classifier.fit(X, y).predict(X) == y).all()
    assert {c.term for rule in classifier.rulebook_.rules for c in rule.conditions} <= {"0", "1"}
    assert FuzzyRegressor().fit(X, y).predict(X) == pytest.approx(y, abs=0.1)


def test_a_higher_ceiling_does_not_hurt_a_small_table():
    X, y = load_wine(return_X_y=True)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    low, high = (cross_val_score(FuzzyClassifier(most), X, y, cv=folds) for most in (12, 30))
    assert high.mean() >= low.mean() - 0.02


@pytest.mark.parametrize("bands", [4, 6, 10])
def test_each_band_along_one_input_is_found(bands):
    X = rng(1).random((3000, 3))
    assert fitted(X, (bands * X[:, 0]).astype(int), 100 * bands, classify=True)[1] > 0.97


def test_a_refit_of_many_classes_is_not_lost_by_overshooting():
    X, y = make_blobs(3600, 6, centers=60, cluster_std=0.4, random_state=0)
    frames = pd.DataFrame(X).add_prefix("x"), pd.DataFrame({"y": y})
    learner = Learner(Examples.from_frames(*frames, classify=True), Settings())
    while learner.phase == "search":
        learner.step()
    assert learner.loss < 0.2


def test_twenty_six_classes_are_all_found():
    X, y = make_blobs(2000, 6, centers=26, cluster_std=0.6, random_state=1)
    book, score = fitted(X, y, 1300, classify=True)
    assert score > 0.98
    assert len(set(book.predict(X))) == 26


@pytest.mark.parametrize("form", ["effects", "cases"])
def test_each_of_nine_classes_gets_a_rule(form):
    X = rng(0).random((1200, 3))
    y = 3 * (3 * X[:, 0]).astype(int) + (3 * X[:, 1]).astype(int)
    assert fitted(X, y, 600, classify=True, form=form)[1] > 0.9


def test_sixty_four_classes_are_mostly_told_apart():
    X = rng(0).random((3000, 3))
    y = 8 * (8 * X[:, 0]).astype(int) + (8 * X[:, 1]).astype(int)
    assert fitted(X, y, 2000, classify=True)[1] > 0.6


@pytest.mark.parametrize(
    "is_rare",
    [
        lambda X: X[:, 0] > 0.999,
        lambda X: (X[:, 0] > 0.97) & (X[:, 1] < 0.035),
        lambda X: np.abs(X[:, 0] - 0.4) < 0.0005,
    ],
)
def test_a_class_of_one_row_in_a_thousand_is_found(is_rare):
    X = rng(0).random((120_000, 4))
    y = is_rare(X)
    predicted = FuzzyClassifier().fit(X[:20_000], y[:20_000]).predict(X[20_000:])
    assert predicted[y[20_000:]].mean() > 0.8
    assert y[20_000:][predicted].mean() > 0.8


def test_inputs_over_twelve_decades():
    X = 10 ** rng(0).uniform(-6, 6, (2000, 2))
    assert fitted(X, np.log10(X).sum(axis=1), 1000)[1] > 0.97
    assert fitted(X, X[:, 0] > 1e-4, 400, classify=True)[1] > 0.99


def test_a_typo_in_a_mostly_zero_input_costs_nothing_and_widens_no_range():
    random = rng(0)
    X = pd.DataFrame({"age": random.random(3000), "leak": random.uniform(0, 9, 3000)})
    X["leak"] *= random.random(3000) < 0.03
    y = 3 * X.age + X.leak
    X.loc[X.leak[:1500].idxmax(), "leak"] = 10_000
    book, score = fitted(X, y, 1500)
    assert score > 0.99
    assert book.input("leak").terms[0].membership(np.zeros(1)) == 1
    assert book.uncovered({"age": [0.5, 0.5], "leak": [9, 500]}).tolist() == [False, True]


@pytest.mark.parametrize("typo", [12_400, -9999])
def test_a_typo_in_the_target_is_ignored_and_named(typo):
    X = rng(0).random((1000, 3))
    y = 100 + 30 * X[:, 0] + 20 * X[:, 1] + rng(1).normal(0, 2, 1000)
    clean = fitted(X, y, 500)[1]
    y[41] = typo
    with pytest.warns(UserWarning, match=f"row 42: its y of {typo} looks like a typo"):
        assert fitted(X, y, 500)[1] > clean - 0.005


@pytest.mark.parametrize(
    "draw",
    [
        lambda r: r.lognormal(0, 1.5, 2000),
        lambda r: r.pareto(1.2, 300),
        lambda r: r.standard_t(2, 500),
    ],
)
def test_a_heavy_tail_is_not_a_typo(draw):
    tails = [np.sort(draw(rng(seed))) for seed in range(200)]
    assert sum(usual_range(tail) != (tail[0], tail[-1]) for tail in tails) <= 2


def test_a_blank_can_speak():
    random = rng(0)
    X = pd.DataFrame({"load": random.random(800), "serviced": 1.0}).mask(
        random.random((800, 2)) < 0.3
    )
    book, score = fitted(X, X.serviced.isna(), 100, classify=True)
    assert score == 1
    assert [v.name for v in book.used_inputs] == ["serviced"]
    book, score = fitted(X, X.load.fillna(3), 400)
    assert score > 0.999
    assert "IF load IS BLANK THEN" in str(book)


def test_many_zones_fall_into_a_few_sets():
    random = rng(0)
    zones, groups = random.integers(150, size=5000), random.integers(3, size=150)
    X = pd.DataFrame({"zone": [f"z{zone}" for zone in zones]})
    book, score = fitted(X, 2 * groups[zones] + random.normal(0, 0.3, 5000), 3000)
    assert score > 0.96
    assert len(book.rules) <= 3
    assert {rule.conditions[0].relation for rule in book.rules} == {"one_of"}


@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("rows_each", [1, 3])
def test_a_column_of_ids_is_not_memorised(classify, rows_each):
    X = pd.DataFrame(
        {"id": [f"n{row // rows_each}" for row in range(600)], "a": rng(0).random(600)}
    )
    y = X.a + rng(1).normal(0, 0.5, 600)
    book = (FuzzyClassifier().fit(X, y > 0.5) if classify else FuzzyRegressor().fit(X, y)).rulebook_
    assert [variable.name for variable in book.used_inputs] == ["a"]


def test_a_rare_category_is_not_told_by_two_rules_that_cancel():
    network = np.repeat(["3G", "4G", "5G", "WiFi"], [60, 50, 40, 2])
    y = pd.Series(network).map({"3G": 5, "4G": 30, "5G": 90, "WiFi": 200}) + rng(0).normal(size=152)
    X = pd.DataFrame({"network": network})
    book = FuzzyRegressor().fit(X, y).rulebook_
    for rule, average in zip(book.rules, book.evidence(X, y).average, strict=True):
        assert np.sign(rule.values[0]) == np.sign(average - book.otherwise.values[0])


def test_a_few_measurements_are_not_a_truth_table():
    assert (
        len(FuzzyRegressor().fit(np.c_[[3, 8, 9, 14, 20, 31]], [7, 2, 9, 4, 8, 3]).rulebook_.rules)
        == 0
    )


def test_an_ordered_category_keeps_its_order():
    order = ["I1", "SI2", "SI1", "VS2", "VS1", "VVS", "IF"]
    grades = pd.Categorical.from_codes(rng(0).integers(7, size=600), order, ordered=True)
    y = 5.0 * (grades.codes >= 4) + rng(1).normal(0, 0.3, 600)
    book = FuzzyRegressor().fit(pd.DataFrame({"clarity": grades}), y).rulebook_
    assert [str(c) for r in book.rules for c in r.conditions] == ["clarity IS AT LEAST VS1"]


def test_row_order_changes_nothing():
    rows = np.arange(50_001)
    X = np.column_stack([rows % 3, rng(0).random(len(rows))])
    y, order = 5.0 * (X[:, 0] == 1) + X[:, 1], rng(1).permutation(rows)
    model = FuzzyRegressor().fit(X, y)
    assert model.score(X, y) > 0.999
    assert FuzzyRegressor().fit(X[order], y[order]).rulebook_ == model.rulebook_


def test_many_weak_inputs_are_all_used():
    X = rng(0).normal(size=(4000, 41))
    book, score = fitted(X[:, :40], X[:, :30].sum(axis=1) + X[:, 40], 2000, max_rules=40)
    assert len(book.used_inputs) >= 30
    assert score > 0.95


def test_few_fits_are_held_while_many_rules_are_dropped_and_none_at_the_end(monkeypatch):
    alive, counts, make = weakref.WeakSet(), [], Fit.__init__

    def counted(fit, *arguments, **options):
        alive.add(fit)
        counts.append(len(alive))
        make(fit, *arguments, **options)

    monkeypatch.setattr(Fit, "__init__", counted)
    X = pd.DataFrame(rng(0).random((1000, 3))).add_prefix("x")
    y = pd.DataFrame({"y": (40 * X.x0).astype(int)})
    learner = Learner(Examples.from_frames(X, y, classify=True), Settings())
    while not learner.finished:
        learner.step()
    assert max(counts) < 10
    assert not alive
