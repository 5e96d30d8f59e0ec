"""Many inputs, no signal, a high ceiling, many classes, and very few rows."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_score

from fuzzyweb import FuzzyClassifier, FuzzyRegressor


@pytest.mark.parametrize(("inputs", "least"), [(50, 9), (100, 8)])
def test_xor_is_found_among_many_inputs(inputs, least):
    def found(seed):
        random = np.random.default_rng(seed)
        X = random.random((4000, inputs))
        y = X[:, 0] * (1 - X[:, 3]) + (1 - X[:, 0]) * X[:, 3]
        noisy = y[:2000] + random.normal(0, 0.05, 2000)
        model = FuzzyRegressor(random_state=seed).fit(X[:2000], noisy)
        names = [variable.name for variable in model.rulebook_.used_inputs]
        return names == ["x0", "x3"] and model.score(X[2000:], y[2000:]) >= 0.95

    assert sum(map(found, range(10))) >= least


@pytest.mark.parametrize(("rows", "classes"), [(100, 0), (500, 0), (300, 2), (300, 5), (200, 15)])
def test_pure_noise_gives_no_rules_and_says_so(rows, classes):
    def text(seed):
        random = np.random.default_rng(seed)
        y = random.integers(classes, size=rows) if classes else random.normal(size=rows)
        model = (FuzzyClassifier if classes else FuzzyRegressor)(random_state=seed)
        return str(model.fit(random.random((rows, 6)), y).rulebook_)

    assert sum(text(seed).startswith("# No rules: OTHERWISE alone") for seed in range(10)) >= 9


def test_a_higher_ceiling_does_not_hurt_a_small_table():
    X, y = load_wine(return_X_y=True)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    low, high = (cross_val_score(FuzzyClassifier(most), X, y, cv=folds) for most in (12, 30))
    assert high.mean() >= low.mean() - 0.02


def test_a_truth_table_of_four_rows_is_learned():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert FuzzyClassifier().fit(X, y).predict(X).tolist() == y
    assert FuzzyRegressor().fit(X, y).predict(X) == pytest.approx(y, abs=0.1)


def test_each_of_nine_classes_gets_a_rule():
    X = np.random.default_rng(0).random((1200, 3))
    y = 3 * (3 * X[:, 0]).astype(int) + (3 * X[:, 1]).astype(int)
    assert FuzzyClassifier().fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.9


def test_more_classes_than_rules_still_use_the_rules():
    X = np.random.default_rng(0).random((3000, 3))
    y = 8 * (8 * X[:, 0]).astype(int) + (8 * X[:, 1]).astype(int)
    assert FuzzyClassifier().fit(X[:2000], y[:2000]).score(X[2000:], y[2000:]) > 6 / 64


def test_a_rare_class_is_found():
    X = np.random.default_rng(0).random((6000, 5))
    y = (X[:, 0] > 0.85) & (X[:, 1] < 0.15)
    predicted = FuzzyClassifier().fit(X[:2000], y[:2000]).predict(X[2000:])
    assert predicted[y[2000:]].mean() > 0.8
    assert y[2000:][predicted].mean() > 0.8
