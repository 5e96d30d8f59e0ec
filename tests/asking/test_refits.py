import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzyClassifier, FuzzyRegressor, FuzzywebError, RuleBook, fit_series
from fuzzyweb.data.choices import Choices
from fuzzyweb.data.for_book import table_of
from fuzzyweb.data.task import prepare
from fuzzyweb.evaluation.folds import Folds
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.rules.asking.refits import agreeing, changed, read_refits
from fuzzyweb.rules.editing import without_rule
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.rules.file_format.storage import dumps
from tests.asking.tables import loans, mixes
from tests.evaluation.samples import BOOKS


def inside(book, X, y, level=0.9):
    ends = book.interval(X, level)
    return y.between(ends.low, ends.high)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.98])
def test_an_interval_covers_its_share_of_new_rows(mix_book, level):
    rows = mixes(4000, seed=1)
    assert inside(mix_book, rows, rows.strength, level).mean() == pytest.approx(level, abs=0.04)


def test_it_widens_where_the_errors_do(mix_book):
    rows = mixes(4000, seed=1)
    thirds, ends = pd.qcut(mix_book.predict(rows), 3, labels=False), mix_book.interval(rows)
    assert inside(mix_book, rows, rows.strength).groupby(thirds).mean().min() > 0.83
    low, _, high = (ends.high - ends.low).groupby(thirds).mean()
    assert high > 2 * low


def test_it_follows_an_input_that_only_moves_the_errors():
    def made(count, seed):
        random = np.random.default_rng(seed)
        X = pd.DataFrame({"x": random.random(count), "gauge": random.choice(["a", "b"], count)})
        return X, 10 * X.x + random.normal(size=count) * np.where(X.gauge == "a", 0.2, 2)

    book, (X, y) = FuzzyRegressor(2, folds=5).fit(*made(800, 0)).rulebook_, made(4000, 1)
    assert inside(book, X, y).groupby(X.gauge).mean().between(0.85, 0.95).all()
    assert book.interval(X[["x"]]).notna().all(axis=None)


def test_several_targets_and_the_log_link_have_intervals():
    rows = mixes(400)
    y = rows[["strength"]].assign(
        cost=rows.cement * np.random.default_rng(0).lognormal(0, 0.1, 400)
    )
    book = FuzzyRegressor(3, link="log", folds=3).fit(rows.iloc[:, :-1], y).rulebook_
    ends = book.interval(rows)
    assert [*ends] == ["low_strength", "high_strength", "low_cost", "high_cost"]
    assert 0.85 < y.cost.between(ends.low_cost, ends.high_cost).mean() < 0.97


def test_it_is_saved_and_an_edit_puts_it_out_of_date(mix_book):
    rows = mixes(5).set_axis([*"abcde"])
    assert RuleBook.loads(dumps(mix_book)).interval(rows).equals(mix_book.interval(rows))
    assert [*mix_book.interval(rows).index] == [*"abcde"]
    edited = without_rule(mix_book, 1)
    with pytest.raises(FuzzywebError, match="out of date"):
        edited.interval(rows)
    assert "out of date" in report_html(edited)
    assert "Its 90% interval is" in report_html(mix_book)


def test_a_book_with_no_interval_says_why(mix_book, loan_book):
    rows = mixes(40)
    X, y = rows.iloc[:, :-1], rows.strength
    for book, level, cause in [
        (FuzzyRegressor(2).fit(X, y).rulebook_, 0.9, "folds=5"),
        (FuzzyRegressor(2, folds=5).fit(X[:12], y[:12]).rulebook_, 0.9, "too few"),
        (FuzzyRegressor(2, folds=2).fit(X, y).rulebook_, 0.99, "too few rows for a 99%"),
        (mix_book, 90, "level"),
    ]:
        with pytest.raises(FuzzywebError, match=cause):
            book.interval(X, level)
    with pytest.raises(FuzzywebError, match="for numbers"):
        loan_book.interval(loans(3))


def test_refits_change_no_rule_and_their_score_cannot_flatter():
    random = np.random.default_rng(0)
    patients = np.repeat(np.arange(24), 8)
    X = random.normal(size=(24, 4))[patients] + random.normal(0, 0.01, (192, 4))
    y = random.integers(2, size=24)[patients]
    known, new = (FuzzyClassifier(folds=4).fit(X, y, groups=each) for each in (None, patients))
    assert known.refit_score_ > 0.9
    assert new.refit_score_ < 0.7
    plain = FuzzyClassifier().fit(X, y)
    assert (plain.refit_score_, str(plain.rulebook_)) == (None, str(new.rulebook_))


@pytest.mark.parametrize("all_rows", [False, True])
def test_folds_keep_to_groups_and_to_time(all_rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"k": random.permutation(np.repeat(range(40), 5))})
    frame = frame.assign(x=frame.k + random.random(200), y=random.normal(size=200))

    def keys(choices):
        split = split_task(prepare(table_of(frame), choices), all_rows=all_rows)
        whole, x = split.training.rows, [v.name for v in split.examples.inputs].index("x")
        learned = [fold.rows[:, x] for fold in Folds(split, 5).examples()]
        assert len(learned) == 5
        return [(own // 1, np.setdiff1d(whole[:, x], own) // 1) for own in learned]

    by_group = keys(Choices(["y"], group="k", split="group"))
    assert not any(np.isin(left_out, own).any() for own, left_out in by_group)
    assert sum(len(left_out) for _, left_out in by_group) == sum(map(len, by_group[0]))
    assert all(own.max() < left_out.min() for own, left_out in keys(Choices(["y"], date="k")))


def test_a_series_has_an_interval_for_the_next_step_alone():
    walk = np.random.default_rng(0).normal(size=400).cumsum()
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=400), "y": walk})
    book = fit_series(frame[:200], folds=5)
    assert inside(book, frame, frame.y)[200:].mean() == pytest.approx(0.9, abs=0.07)
    ahead = book.interval(frame.assign(y=frame.y[:397]))
    assert ahead.low[396:].notna().tolist() == [True, True, False, False]


def test_the_interval_of_a_growing_series_grows_with_it():
    steps = np.random.default_rng(0).normal(0.004, 0.02, 900)
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=900), "y": np.exp(steps.cumsum())})
    book = fit_series(frame[:500], folds=5)
    assert inside(book, frame, frame.y)[700:].mean() > 0.8
    assert book.interval(frame).iloc[0].isna().all()


def test_a_trend_between_folds_does_not_count_as_explained():
    walk = np.random.default_rng(0).normal(0.5, 1, 300).cumsum()
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=300), "y": walk})
    within = np.mean([fold.var() for fold in np.array_split(walk[150:], 5)])
    assert read_refits(fit_series(frame, folds=5)).score == pytest.approx(1 - 1 / within, abs=0.02)


def test_a_refit_agrees_only_if_every_input_of_the_rule_moves_its_way():
    text = (
        BOOKS["effects on a number"]
        .replace("MONOTONE x: rising", "")
        .replace("0 to 0.9", "-9 to 9")
    )
    book = RuleBook.parse(text)
    others = [
        RuleBook.parse(text.replace(*change))
        for change in [("0.7", "0.5"), (" AND room IS ONE OF hall, loft", ""), ("RISES", "FALLS")]
    ]
    random = np.random.default_rng(0)
    rows = np.column_stack([random.random(500), random.integers(3, size=500)])
    assert agreeing(book, others, rows) == {1: 1, 2: 2}


def test_the_share_of_changed_decisions_is_counted():
    book = RuleBook.parse(BOOKS["effects on two classes"])
    other, rows = without_rule(book, 1), np.column_stack([np.linspace(0, 1, 99), [1] * 99])
    differing = np.mean(book.predictions(rows) != other.predictions(rows))
    assert changed(book, [book, other], rows) == [pytest.approx(differing / 2)]
    assert differing > 0


def test_curves_show_how_far_refits_disagree_and_true_rules_recur(loan_book):
    months = next(e for e in read_summary(loan_book).effects if e.input == "months").curves[0]
    gaps = np.subtract(months.high, months.low)
    assert 0 < gaps.min() < gaps.max() < 0.25
    assert np.abs(np.add(months.high, months.low) / 2 - months.values).max() < 0.1
    assert read_refits(loan_book).agreeing[1] == 5
    report = report_html(loan_book)
    assert all(words in report for words in ("in 5 of 5 refits", "of the decisions", "<polygon"))


def test_one_fold_is_refused_before_any_training(monkeypatch):
    monkeypatch.delattr("fuzzyweb.estimators.train")
    rows = mixes(50)
    with pytest.raises(FuzzywebError, match="at least 2 folds"):
        FuzzyRegressor(folds=1).fit(rows.drop(columns="strength"), rows.strength)
