"""Columns made from time: the right rows are paired, and no row sees its own future."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from fuzzyweb import FuzzywebError, RuleBook, fit_series
from fuzzyweb.data.predictions import predict_table
from fuzzyweb.data.reading import load_table
from fuzzyweb.evaluation.about import with_training
from fuzzyweb.evaluation.baselines import baselines
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.evaluation.scores import score
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.learning.training import train
from fuzzyweb.rules.file_format.storage import dumps
from fuzzyweb.settings import Settings
from tests.data.test_roles import task_of


def sales(n_rows=144):
    """A rising trend, and a peak each summer."""
    months, random = pd.date_range("2001-01", periods=n_rows, freq="MS"), np.random.default_rng(0)
    sold = (
        100 + 4 * np.arange(n_rows) + 60 * months.month.isin([6, 7]) + random.normal(0, 4, n_rows)
    )
    return pd.DataFrame({"Month": months.strftime("%Y-%m"), "sold": sold.round()})


@pytest.fixture(scope="module")
def book():
    return fit_series(sales()[:120])


def predicted(book, frame):
    table = load_table(frame.to_csv(index=False).encode(), book=book)
    return predict_table(book, table)


@pytest.mark.parametrize(
    ("freq", "unit"),
    [
        ("D", "3_days"),
        ("B", "3_workdays"),
        ("W", "3_weeks"),
        ("ME", "3_months"),
        ("QS", "3_quarters"),
        ("YS", "3_years"),
        ("h", "3_hours"),
        ("15min", "45_minutes"),
    ],
)
def test_gaps_groups_and_any_order_pair_the_right_rows(freq, unit):
    """Each value spells out its store and its step, so a wrong pair cannot hide."""
    random, times = np.random.default_rng(0), pd.date_range("1950-01-03", periods=80, freq=freq)
    whole = pd.DataFrame({"store": np.repeat([*"abc"], 80), "at": np.tile(times, 3)})
    whole["y"] = np.repeat([1000, 2000, 3000], 80) + np.tile(np.arange(80), 3)
    frame = whole.assign(x=-whole.y).sample(frac=0.9, random_state=random)
    task = task_of(frame, targets=["y"], lags=[3], change=False)
    wanted = (task.targets.y - 3).where(lambda before: before.isin(frame.y))
    assert 0.7 < wanted.notna().mean() < 0.95
    np.testing.assert_array_equal(task.inputs[f"y_{unit}_ago"], wanted)
    np.testing.assert_array_equal(task.inputs[f"x_{unit}_ago"], -wanted)


def test_a_clock_that_drifts_and_a_stray_reading_shift_nothing():
    seconds = 600 * np.arange(200) + np.random.default_rng(0).integers(-15, 15, 200)
    at = pd.Timestamp("2024-05-01") + pd.to_timedelta([*seconds, 30_300], unit="s")
    task = task_of(pd.DataFrame({"at": at, "y": [*range(200), -1]}), lags=[7], change=False)
    np.testing.assert_array_equal(
        task.inputs["y_70_minutes_ago"], [np.nan] * 7 + [*range(193), np.nan]
    )


def test_uneven_times_and_no_time_count_rows():
    at = pd.Timestamp("2024") + pd.to_timedelta(
        np.random.default_rng(0).integers(1, 99, 60).cumsum(), "D"
    )
    frame = pd.DataFrame({"at": at, "y": np.arange(60.0) ** 2})
    for rows in (frame[::-1], frame[["y"]]):
        task = task_of(rows, lags=[1], change=False)
        assert (np.sqrt(task.targets.y) - np.sqrt(task.inputs["y_1_row_ago"])).dropna().eq(
            1
        ).sum() == 59
        assert split_task(task).name.startswith("latest by")


def test_rows_that_share_a_time_are_refused():
    with pytest.raises(FuzzywebError, match="share a time with another"):
        task_of(pd.concat([sales(), sales().assign(sold=lambda f: f.sold + 1)]))


@pytest.mark.parametrize("change", [False, True])
def test_no_row_sees_its_own_future(change):
    frame = sales().assign(price=np.random.default_rng(1).random(144))
    choices = {"targets": ["sold"], "lags": [1, 2, 12], "change": change}
    later = frame.copy()
    later.loc[90:, "sold"], later.loc[91:, "price"] = -later.sold, 7
    before, after = (task_of(rows, **choices).inputs for rows in (frame, later))
    pd.testing.assert_frame_equal(before.loc[:92], after.loc[:92])  # row 90 is line 92 of the file
    assert not before.loc[93].equals(after.loc[93])


@pytest.mark.parametrize(
    ("freq", "periods", "offered"),
    [
        ("D", 15, []),
        ("D", 100, ["weekday"]),
        ("D", 800, ["month", "weekday"]),
        ("MS", 60, ["month"]),
        ("h", 100, ["hour"]),
        ("5h", 200, ["weekday", "hour"]),
    ],
)
def test_the_calendar_is_offered_where_the_table_spans_it(freq, periods, offered):
    at, random = pd.date_range("2021-01-01", periods=periods, freq=freq), np.random.default_rng(0)
    frame = pd.DataFrame({"at": at, "x": random.random(periods), "y": random.random(periods)})
    inputs = task_of(frame).inputs
    expected = {"month": at.month_name(), "weekday": at.day_name(), "hour": at.hour}
    assert [*inputs] == ["x", *offered]
    assert all([*inputs[name]] == [*expected[name]] for name in offered)
    assert (
        [*task_of(frame, excluded=["at"]).inputs]
        == [*task_of(frame, excluded=offered).inputs]
        == ["x"]
    )


def test_a_trend_is_followed_and_scored_on_the_target_itself():
    split = split_task(task_of(sales()))
    book = with_training(RuleBook.of(train(split.examples, Settings())), split, Settings())
    actual, rows = sales().sold, split.test.row_numbers - 2
    assert score(book, split.test) == pytest.approx(
        r2_score(actual[rows], book.predict(sales())[rows])
    )
    last = baselines(split, 3)[-1]
    assert last.label == "Same as last time"
    assert last.test == pytest.approx(r2_score(actual[rows], actual[rows - 1]))
    assert score(book, split.test) > 0.9 > last.test


def test_a_steady_rise_goes_on():
    frame = pd.DataFrame({"year": np.arange(1950, 2010), "y": 5.0 * np.arange(60)})
    asked = frame.assign(y=frame.y[:40])
    book = fit_series(asked)
    assert book.predict(asked)[1:] == pytest.approx(frame.y[1:])
    assert not book.uncovered(asked).any()
    assert "<li>y_1_year_ago is y 1 year ago by year.</li>" in report_html(book)


def test_one_column_in_order_is_learned_from_its_own_past():
    assert "sold_1_row_ago" in task_of(sales()[["sold"]]).inputs
    with pytest.raises(FuzzywebError, match="no input"):
        task_of(sales()[["sold"]].sample(frac=1, random_state=0))


def test_noise_is_not_followed():
    frame = sales().assign(sold=np.random.default_rng(0).normal(size=144))
    assert [*task_of(frame).targets] == ["sold"]


def test_the_book_takes_the_raw_table_in_any_form(book):
    frame, expected = sales(), book.predict(sales())
    assert np.abs(expected - frame.sold)[120:].mean() < 10
    dated = frame.assign(Month=pd.to_datetime(frame.Month))
    for again in (RuleBook.parse(str(book)), RuleBook.loads(dumps(book))):
        np.testing.assert_array_equal(again.predict(frame[::-1]), expected[::-1])
    np.testing.assert_array_equal(book.predict(dated.set_index("Month")), expected)
    np.testing.assert_array_equal(predicted(book, frame).frame["predicted_sold"], expected)
    made = task_of(frame).inputs
    np.testing.assert_array_equal(book.predict(made), expected[1:])
    assert "sold_1_month_ago is blank" in book.doubts(frame)[0]
    assert set(book.evidence(frame[100:], frame.sold[100:])["verdict"]) <= {"confirmed", "open"}
    with pytest.raises(FuzzywebError, match="made from: Month is missing"):
        book.predict(frame[["sold"]])


@pytest.mark.parametrize("name", ["sold", None])
def test_a_pandas_series_is_learned_and_forecast_as_its_table_is(book, name):
    series = pd.Series(sales().sold.to_numpy(), pd.to_datetime(sales().Month), name=name)
    np.testing.assert_array_equal(fit_series(series[:120]).predict(series), book.predict(sales()))


def test_last_rows_without_a_target_get_forecasts_that_build_on_each_other(book):
    frame = sales()
    frame.loc[[50, *range(132, 144)], "sold"] = np.nan
    result = predicted(book, frame)
    forecasts, doubts = result.frame["predicted_sold"].to_numpy(), result.frame["doubts"]
    assert np.abs(forecasts - sales().sold)[132:].max() < 40
    np.testing.assert_array_equal(book.predict(frame), forecasts)
    filled = frame.assign(sold=frame.sold.where(frame.index < 132, forecasts))
    assert book.predict(filled) == pytest.approx(forecasts)
    assert doubts.str.contains("forecast").tolist() == [False] * 132 + [True] * 12
    assert doubts[143].endswith("it is a forecast 12 rows ahead")
    assert "The last 12 rows with no target got forecasts" in " ".join(result.notes)


def test_each_group_is_forecast_from_its_own_past():
    stores = pd.concat(
        [sales().assign(sold=lambda f, n=n: f.sold + 1000 * n, shop=f"s{n}") for n in range(3)]
    )
    book = fit_series(stores, "sold")
    asked = stores.reset_index(drop=True)
    unknown = asked.Month >= np.where(asked.shop == "s1", "2012-07", "2012-11")
    forecasts = book.predict(asked.assign(sold=asked.sold.mask(unknown)))
    assert np.abs(forecasts - asked.sold)[unknown].max() < 40


def test_classes_are_forecast_too():
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=90)})
    frame = days.assign(shift=np.resize(["early", "late", "night"], 90))
    book = fit_series(frame)
    assert [*book.predict(frame.assign(shift=frame["shift"][:80]))[80:]] == [*frame["shift"][80:]]
    split = split_task(task_of(frame))
    assert baselines(split, 3)[-1].test == 0


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"lags": [0]}, "whole numbers from 1"),
        ({"lags": [500]}, "No row has another 500 months ago"),
        ({"lags": [], "excluded": ["Month"]}, "no input to predict sold from"),
        ({"excluded": ["sold_1_month_ago"]}, "needs a made column for the value 1 ago"),
        ({"excluded": ["sold_2_months_ago"]}, "There is no column"),
    ],
)
def test_what_cannot_be_made_is_explained(choices, cause):
    with pytest.raises(FuzzywebError, match=cause):
        task_of(sales(), **choices)


def test_a_class_that_training_never_met_is_not_the_same_as_a_missing_day():
    days = pd.date_range("2001-01-01", periods=201).delete(-2)
    frame = pd.DataFrame({"day": days.astype(str), "sky": ["sun", "rain"] * 99 + ["sun", "snow"]})
    last = baselines(split_task(task_of(frame, lags=[1])), 2)[-1]
    assert (last.label, last.test) == ("Same as last time", 0)
