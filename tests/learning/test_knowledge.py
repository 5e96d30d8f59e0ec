"""What users know: monotone inputs, weights, a target that multiplies, and a threshold."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzyweb import FuzzyClassifier, FuzzyRegressor, FuzzywebError, RuleBook

rng = np.random.default_rng
GRADES = pd.CategoricalDtype(["poor", "fair", "good", "best"], ordered=True)


def table(seed, rows=300):
    random = rng(seed)
    X = pd.DataFrame(random.random((rows, 3)), columns=["a", "b", "c"])
    X["grade"] = pd.Categorical.from_codes(random.integers(4, size=rows), dtype=GRADES)
    X["town"] = random.choice(["x", "y", "z"], rows)
    return X


@settings(max_examples=15)
@given(
    seed=st.integers(0, 10**6),
    task=st.sampled_from(["identity", "log", "classes"]),
    signs=st.tuples(*[st.sampled_from([-1, 1])] * 3),
)
def test_a_monotone_input_holds_exactly_against_rows_that_say_otherwise(seed, task, signs):
    X = table(seed)
    y = np.sin(9 * X.a) + 4 * (X.a - 0.5) * (X.b - X.c) + X.grade.cat.codes % 2 * X.b
    monotone = dict(zip(["a", "b", "grade"], signs, strict=True))
    if task == "classes":
        model = FuzzyClassifier(monotone=monotone).fit(X, y > y.median())
    else:
        model = FuzzyRegressor(monotone=monotone, link=task).fit(X, y + 10)
    book = RuleBook.parse(str(model.rulebook_))
    assert book.rules
    assert not book.monotone_breaks()
    points = table(seed + 1, 100)
    for name, sign in monotone.items():
        steps = GRADES.categories if name == "grade" else np.linspace(-0.1, 1.1, 40)
        rows = pd.concat([points.assign(**{name: value}) for value in steps])
        scores = book.scores(book.encode(rows))
        outputs = scores[1] - scores[0] if task == "classes" else book.predict(rows)
        assert (sign * np.diff(outputs.reshape(len(steps), -1), axis=0) >= 0).all()


def test_a_true_promise_costs_nothing():
    X = table(0, 1000)
    y = X.b * X.c - np.sqrt(X.a)
    assert FuzzyRegressor(monotone={"A": -1, "b": 1}).fit(X[:500], y[:500]).score(X, y) > 0.98


@pytest.mark.parametrize("form", ["effects", "cases"])
def test_heavy_rows_decide(form):
    X = table(0, 600)
    first = np.arange(600) < 300
    y = np.where(first, X.a, -X.a)
    for weights, sign in ((first + 0.01, 1), (~first * 7.0, -1)):
        model = FuzzyRegressor(form=form).fit(X, y, sample_weight=weights)
        assert model.score(X, sign * X.a) > 0.95


def test_the_scale_of_weights_plays_no_part():
    X = table(0)
    y, weights = X.a + rng(1).normal(0, 0.3, 300), 1 + X.c.round(1)
    small, large = (FuzzyRegressor().fit(X, y, weights * k).rulebook_ for k in (2**-20, 2**20))
    assert small == large


def test_balanced_classes_and_a_low_threshold_both_find_more_of_a_rare_class():
    X = table(0, 4000)
    y = rng(1).random(4000) < 0.3 * X.a**4

    def recall(**options):
        return FuzzyClassifier(**options).fit(X, y).predict(X)[y].mean()

    assert recall() < 0.05
    assert recall(class_weight="balanced") > 0.7
    assert recall(class_weight={True: 15}) > 0.7
    assert recall(threshold=0.06) > 0.7


def test_under_the_log_link_rules_multiply():
    X = table(0, 1000)
    y = pd.Series(200 * np.where(X.town == "x", 1.35, 1) * 8**X.a, name="price")
    model = FuzzyRegressor(link="log").fit(X, y)
    assert "IF town IS x THEN price TIMES 1.35" in str(model.rulebook_)
    assert model.predict(X) == pytest.approx(y, rel=0.02)


@pytest.mark.parametrize(
    ("model", "weights", "cause"),
    [
        (FuzzyRegressor(monotone={"aa": 1}), None, "aa, which is not an input. Did you mean a"),
        (FuzzyRegressor(monotone={0: 1}), None, "takes names"),
        (FuzzyRegressor(monotone={"a": 2}), None, "must be 1, -1 or 0"),
        (FuzzyRegressor(monotone={"town": 1}), None, "categories have no order"),
        (FuzzyRegressor(monotone={"a": 1}, form="cases"), None, "Only effects"),
        (FuzzyClassifier(monotone={"a": 1}), None, "two classes can be monotone"),
        (
            FuzzyRegressor(monotone={"a": 1}, rules="IF a IS high THEN y FALLS BY 1"),
            None,
            "pinned rules cannot be kept",
        ),
        (FuzzyRegressor(link="log"), None, "above zero, but y has 0"),
        (FuzzyRegressor(link="log", form="cases"), None, "log link is for effects"),
        (FuzzyRegressor(), [1] * 299 + [-2], "negative.* row 300 has -2"),
        (FuzzyClassifier(threshold=0.2), None, "needs a target with two classes"),
        (FuzzyClassifier(class_weight={7: 2}), None, "no class 7"),
    ],
)
def test_what_cannot_be_honoured_is_refused_with_the_cause(model, weights, cause):
    with pytest.raises(FuzzywebError, match=cause):
        model.fit(table(0), np.arange(300) % 3, sample_weight=weights)
