import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

from fuzzyweb import FuzzyClassifier, FuzzyRegressor, FuzzywebError, UnseenCategoryWarning
from fuzzyweb.settings import SETTINGS

# The array API check only skips itself unless SciPy is started in a special mode.
CHECKS = [
    pytest.param(estimator, check, id=f"{type(estimator).__name__}-{check.func.__name__}")
    for kind in (FuzzyRegressor, FuzzyClassifier)
    for estimator, check in estimator_checks_generator(kind(max_rules=4))
    if check.func.__name__ != "check_array_api_input"
]


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((600, 2)), columns=["water", "age"])
    X["origin"] = random.choice(["usa", "japan", "europe"], 600)
    y = 2 * X.age - X.water + (X.origin == "usa") + random.normal(0, 0.05, 600)
    return X, y.rename("strength")


@pytest.fixture(scope="module")
def model(table):
    return FuzzyRegressor().fit(*table)


@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_pipelines_cross_validation_and_grid_search():
    X, y = load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), FuzzyClassifier())
    assert cross_val_score(pipeline, X, y, cv=3).mean() > 0.9
    search = GridSearchCV(FuzzyClassifier(), {"max_rules": [1, 4]}, cv=2).fit(X, y)
    assert search.best_params_ == {"max_rules": 4}


def test_importing_the_library_loads_nothing_of_the_server():
    program = "import sys; from fuzzyweb import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "fuzzyweb.estimators" in loaded
    assert not {"flask", "eventlet", "socketio", "fuzzyweb.web"} & set(loaded)


def test_text_inputs_become_conditions(model, table):
    assert "origin IS usa" in str(model.rulebook_)
    assert model.score(*table) > 0.97


def test_blanks_and_unseen_categories_work_in_training_and_prediction(table):
    X, y = table
    holed = X.mask(np.random.default_rng(1).random(X.shape) < 0.05)
    model = FuzzyRegressor().fit(holed, y + 3 * holed.origin.isna())
    rows = pd.DataFrame({"water": np.nan, "age": 0.5, "origin": ["japan", "mars", None]})
    with pytest.warns(UnseenCategoryWarning, match="mars"):
        japan, mars, blank = model.predict(rows)
    assert blank - japan > 1.5
    assert y.min() < mars < y.max() + 3


def test_a_blank_that_says_nothing_reads_as_the_typical_value(model):
    rows = pd.DataFrame({"water": np.nan, "age": [0.2, 0.9], "origin": "japan"})
    filled = rows.assign(water=model.rulebook_.input("water").fill)
    assert (model.predict(filled) == model.predict(rows)).all()


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, pa.Table.from_pandas, lambda X: X.convert_dtypes(dtype_backend="pyarrow")],
)
def test_other_frames_keep_their_names_and_types(model, table, convert):
    X, y = table
    other = FuzzyRegressor().fit(convert(X), pl.from_pandas(y))
    assert other.rulebook_ == model.rulebook_
    assert (other.predict(convert(X)) == model.predict(X)).all()
    with pytest.raises(ValueError, match="same order"):
        model.predict(convert(X[["age", "water", "origin"]]))


def test_digits_with_padding_zeros_are_codes(table):
    X, y = table
    codes = X.origin.map({"usa": "007", "japan": "010", "europe": "020"})
    assert "origin IS 007" in str(FuzzyRegressor().fit(X.assign(origin=codes), y).rulebook_)


def test_whole_number_labels_go_by_position(model, table):
    X, y = table
    other = FuzzyRegressor().fit(X.set_axis([7, 3, 5], axis="columns"), y)
    assert other.rulebook_.columns == ("x0", "x1", "x2")
    assert (other.predict(X.set_axis([0, 1, 2], axis="columns")) == model.predict(X)).all()


def test_importances_follow_the_columns(table):
    X, y = table
    shares = FuzzyRegressor().fit(X.assign(site=7)[["site", *X]], y).feature_importances_
    assert shares.sum() == pytest.approx(1)
    assert np.argsort(shares).tolist() == [0, 1, 3, 2]


def test_a_stray_word_among_numbers_is_pointed_out(table):
    X, y = table
    with pytest.raises(FuzzywebError, match="age must hold numbers, but row 8 has 'old'"):
        FuzzyRegressor().fit(X.assign(age=X.age.astype(object).where(X.index != 7, "old")), y)


def test_several_targets_and_a_single_input():
    x = pd.DataFrame({"x": np.linspace(0, 1, 200)})
    y = pd.DataFrame({"up": 1000 * x.x, "hill": np.sin(np.pi * x.x) / 1000})
    model = FuzzyRegressor().fit(x, y)
    assert model.rulebook_.output_names == ("up", "hill")
    assert model.score(x, y) > 0.95


def test_twelve_inputs_with_four_terms_stay_small():
    X = np.random.default_rng(0).random((1000, 12))
    tracemalloc.start()
    book = FuzzyRegressor(n_terms=4).fit(X, np.sin(4 * X).sum(axis=1)).rulebook_
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4**12  # less than a byte for each cell of the grid of terms
    assert 0 < len(book.rules) <= 16


def test_units_do_not_matter_and_are_printed_as_given(model, table):
    X, y = table
    far = X.assign(water=3e6 + 1e6 * X.water, age=X.age / 1000)
    target = 100 + 100 * (y - y.min()) / np.ptp(y)
    other = FuzzyRegressor().fit(far, target)
    assert other.score(far, target) == pytest.approx(model.score(X, y), abs=0.01)
    assert 100 <= other.rulebook_.otherwise.values[0] <= 200
    assert all(1 <= abs(rule.values[0]) <= 100 for rule in other.rulebook_.rules)
    assert all(3e6 <= term.centre <= 4e6 for term in other.rulebook_.input("water").terms)
    assert all(0 <= term.centre <= 0.001 for term in other.rulebook_.input("age").terms)


def test_huge_target_values_do_not_coarsen_the_other_end_of_the_range(table):
    X, y = table
    wild = y.clip(lower=0.25).where(y.index > 9, 1e9)
    assert "range 0.25 to 1000000000" in str(FuzzyRegressor(max_rules=2).fit(X, wild).rulebook_)


def test_a_constant_input_is_left_out_and_named(model, table):
    X, y = table
    other = FuzzyRegressor().fit(X.assign(site=7), y)
    assert other.left_out_ == ["site"]
    assert "Left out as constant: site" in str(other.rulebook_)
    assert other.rulebook_.rules == model.rulebook_.rules


@pytest.mark.parametrize("kind", [FuzzyRegressor, FuzzyClassifier])
def test_a_constant_target_is_refused(table, kind):
    with pytest.raises(FuzzywebError, match="target strength is constant"):
        kind().fit(table[0], pd.Series(1, table[0].index, name="strength"))


def test_columns_in_another_order_never_give_other_numbers(model, table):
    X, _ = table
    turned = X[["age", "water", "origin"]]
    assert (model.rulebook_.predict(turned) == model.predict(X)).all()
    with pytest.raises(ValueError, match="same order"):
        model.predict(turned)
    for predict in (model.predict, model.rulebook_.predict):
        with pytest.raises(ValueError, match="age"):
            predict(X.drop(columns="age"))


def test_a_far_row_gets_a_finite_prediction_and_the_flag(model, table):
    X, y = table
    far = pd.DataFrame({"water": [1e300, -np.inf, 50], "age": 0.5, "origin": "usa"})
    assert pd.Series(model.predict(far)).between(y.min(), y.max()).all()
    assert model.rulebook_.uncovered(far).all()
    assert not model.rulebook_.uncovered(X).any()


@pytest.mark.parametrize("seed", range(4))
def test_the_highest_learning_rate_still_learns(table, seed):
    model = FuzzyRegressor(learning_rate=SETTINGS["learning_rate"].high, random_state=seed)
    assert model.fit(*table).score(*table) > 0.9


def test_written_rules_are_kept_in_any_letter_case(table):
    model = FuzzyRegressor(rules=["if WATER is High then Strength is 0.25"]).fit(*table)
    assert model.rulebook_.form == "cases"
    assert "IF water IS high THEN strength IS 0.25" in map(str, model.rulebook_.rules)
    assert model.score(*table) > 0.8


@pytest.mark.parametrize(
    "options", [{"max_rules": 0}, {"n_terms": 2.5}, {"learning_rate": np.nan}, {"n_restarts": 0}]
)
def test_a_bad_setting_is_named_with_its_range(table, options):
    with pytest.raises(FuzzywebError, match=f"{next(iter(options))} must be .* from"):
        FuzzyRegressor(**options).fit(*table)
