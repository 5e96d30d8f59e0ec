"""What each column is for is decided from the rows, so that no score flatters without a word."""

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.data.choices import Choices
from fuzzyweb.data.dates import moments
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare, task_for_book
from fuzzyweb.evaluation.about import is_foreign, with_training
from fuzzyweb.evaluation.scores import score
from fuzzyweb.evaluation.second_scores import second_scores
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.learning.training import train
from fuzzyweb.settings import Settings

QUICK = Settings(max_rules=6)
DAYS = pd.Series(pd.date_range("2019-01-01", periods=300))
MONTHS = pd.Series(pd.date_range("1950-01-01", periods=300, freq="MS"))
QUARTERS = pd.Series(pd.date_range("1945-01-01", periods=300, freq="QS"))
WEEKS = pd.Series(pd.date_range("2014-12-29", periods=300, freq="7D"))


def table_of(frame):
    return load_table(frame.to_csv(index=False).encode())


def task_of(frame, **choices):
    return prepare(table_of(frame), Choices(**choices))


def doubts(frame, **choices):
    return [tuple(doubt) for doubt in task_of(frame, **choices).roles.doubts]


def scores(frame, **choices):
    split = split_task(task_of(frame, **choices))
    book = train(split.examples, QUICK)
    return score(book, split.test), second_scores(book, split, QUICK)


def patients(ids, n_patients=100, visits=4, seed=0):
    """Each is told apart by their measurements, and has a label drawn at random."""
    random, own = np.random.default_rng(seed), np.repeat(np.arange(n_patients), visits)
    measured = random.normal(size=(n_patients, 5))[own] + random.normal(0, 0.03, (len(own), 5))
    frame = pd.DataFrame(measured.round(3)).add_prefix("band")
    for name, form in ids.items():
        frame.insert(0, name, [form.format(n + 1) for n in random.permutation(n_patients)[own]])
    return frame.assign(status=random.choice(["ill", "well"], n_patients)[own])


def walks(seed=1):
    steps = np.random.default_rng(seed).normal(size=(300, 4))
    return pd.DataFrame(steps.cumsum(axis=0).round(2), columns=[*"abcy"])


def plain(n_rows=300):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(0, 10, (n_rows, 3)).round(2), columns=[*"abc"])
    return frame.assign(y=(frame.a + frame.b / 2 + random.normal(size=n_rows)).round(2))


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("ids", "n_patients"),
    [
        ({"patient_id": "P{}"}, 100),
        ({"patient_id": "P{}"}, 12),
        ({"Subject No": "{}"}, 100),
        ({"who": "Mx {}"}, 60),
        ({"animal": "{}"}, 60),
    ],
)
def test_repeated_patients_stay_on_one_side(ids, n_patients, shuffled):
    frame, (name,) = patients(ids, n_patients, 400 // n_patients), ids
    task = task_of(frame.sample(frac=1, random_state=0) if shuffled else frame)
    assert (task.roles.reasons[name][0], name in task.inputs) == ("group", False)
    split = split_task(task)
    trained, tested = (set(task.groups[part.row_numbers]) for part in (split.training, split.test))
    assert tested
    assert not trained & tested


def test_patients_with_random_labels_score_near_chance_and_a_kind_split_says_so():
    frame = patients({"patient_id": "P{}"}, n_patients=40, visits=10)
    honest, second = scores(frame)
    kind, (other,) = scores(frame, split="random")
    assert (second, other.kind, other.score) == ([], "group", honest)
    assert kind > honest + 0.2
    assert "For known values of patient_id" in other.text


def test_dated_visits_are_still_split_by_patient():
    frame = patients({"patient_id": "P{}"})
    frame.insert(0, "visit", np.resize(DAYS[::30], len(frame)))
    assert split_task(task_of(frame)).name == "split by patient_id"


def test_patients_without_an_id_get_a_second_score():
    assert doubts(patients({})) == [("latest", ())]


def test_a_category_of_many_values_stays_an_input_and_gets_both_scores():
    frame, random = plain(600), np.random.default_rng(1)
    zones = random.integers(0, 30, len(frame))
    frame = frame.assign(y=frame.y + 8 * random.normal(size=30)[zones])
    frame.insert(0, "zone", [f"z{zone}" for zone in zones])
    known, (new,) = scores(frame)
    assert "zone" in task_of(frame).inputs
    assert (new.kind, new.columns) == ("group", ["zone"])
    assert known > 0.7 > 0.3 > new.score


def test_recurring_codes_are_categories_if_there_is_nothing_else():
    random = np.random.default_rng(0)
    codes = random.integers(0, 40, 400)
    frame = pd.DataFrame({"zip_code": 10_000 + codes, "y": random.normal(0, 5, 40)[codes]})
    own, (second,) = scores(frame.assign(y=(frame.y + random.normal(size=400)).round(2)))
    assert own > 0.7
    assert second.text == "The score holds only for values of zip_code that are in this table."


@pytest.mark.parametrize(
    "frame",
    [
        plain(),
        plain().sort_values("y"),
        plain().sort_values("a"),
        plain().assign(y=lambda f: np.where(f.y > 7, "high", "low")).sort_values("y"),
        plain().assign(a=lambda f: (4 * f.a).round()),
        plain().assign(c=np.resize([*"abcdefghijklmnopqrst"], 300)),
    ],
    ids=["plain", "by target", "by input", "by class", "whole numbers", "idle categories"],
)
def test_an_ordinary_table_raises_no_doubt(frame):
    task = task_of(frame)
    assert (task.roles.doubts, split_task(task).name) == ((), "random split")
    assert [*task.inputs] == [*"abc"]


@pytest.mark.parametrize(
    ("written", "dates"),
    [
        (QUARTERS.dt.to_period("Q").astype(str), QUARTERS),
        ("Q" + QUARTERS.dt.quarter.astype(str) + QUARTERS.dt.strftime(" %Y"), QUARTERS),
        (MONTHS.dt.strftime("%YM%m"), MONTHS),
        (MONTHS.dt.strftime("%b-%y"), MONTHS),
        (MONTHS.dt.strftime("%B %Y"), MONTHS),
        (MONTHS.dt.strftime("%m/%Y"), MONTHS),
        (MONTHS.dt.strftime("%m/%d/%y"), MONTHS),
        (MONTHS.dt.strftime("%d/%m/%y"), MONTHS),
        (MONTHS.dt.strftime("%d-%b-%y"), MONTHS),
        (MONTHS.dt.strftime("%Y%m"), MONTHS),
        (WEEKS.dt.strftime("%G-W%V"), WEEKS),
        (DAYS.dt.strftime("%Y%m%d"), DAYS),
        (pd.DataFrame({"year": DAYS.dt.year, "month": DAYS.dt.month, "day": DAYS.dt.day}), DAYS),
        (pd.DataFrame({"Month": MONTHS.dt.strftime("%b"), "Year": MONTHS.dt.year}), MONTHS),
        (pd.DataFrame({"yr": QUARTERS.dt.year, "qtr": QUARTERS.dt.quarter}), QUARTERS),
    ],
    ids=lambda value: " ".join(map(str, np.ravel(value.iloc[1]))),
)
def test_a_series_is_tested_on_its_latest_rows_however_its_time_is_written(written, dates):
    time = written if written.ndim == 2 else written.to_frame("period")
    frame = pd.concat([time, walks()], axis="columns")
    for order in (np.arange(300), np.random.default_rng(0).permutation(300)):
        task = task_of(frame.iloc[order])
        assert task.dates.tolist() == dates[order].tolist()
        assert set(task.dates[split_task(task).test.row_numbers]) == set(dates[-45:])


@pytest.mark.parametrize(
    "written",
    [
        DAYS.dt.strftime("%Y%m%d"),
        MONTHS.dt.strftime("%Y%m"),
        1_600_000_000 + 900 * np.arange(300),
        1_600_000_000_000 + 3_600_000 * np.arange(300),
    ],
    ids=["days", "months", "seconds", "milliseconds"],
)
def test_numbers_that_can_only_be_times_need_no_telling_name(written):
    assert task_of(walks().assign(a=written).sample(frac=1, random_state=0)).roles.time == ("a",)


@pytest.mark.parametrize(("first", "step"), [(190_000, 100), (1_500_000_000, 3_000_000)])
def test_prices_and_frequencies_of_that_size_are_not_times(first, step):
    frame = plain().assign(a=first + step * np.random.default_rng(0).permutation(300))
    assert [*task_of(frame).inputs] == [*"abc"]


def test_walks_with_no_time_get_the_score_of_their_last_rows_too():
    kind, (latest,) = scores(walks())
    assert kind > 0.5 > latest.score
    assert "For random rows" in latest.text
    assert "the last rows of the file" in latest.text


def test_a_walk_over_one_input_is_doubted_and_a_curve_is_not():
    x, noise = np.arange(300), np.random.default_rng(0).normal(size=300)
    assert doubts(walks()[["a", "y"]]) == [("latest", ())]
    assert doubts(pd.DataFrame({"t": x, "y": walks().y})) == [("latest", ())]
    for size in (0, 0.2):
        assert doubts(pd.DataFrame({"t": x, "y": np.sin(x / 20) + size * noise})) == []


def test_years_are_time_only_where_they_make_a_series():
    years = pd.DataFrame({"year": np.arange(1700, 2000)})
    assert task_of(years.join(walks())).roles.time == ("year",)
    assert "year" in task_of(years.join(plain())).inputs
    assert "year" in task_of((years // 10 + 1800).join(walks())).inputs


@pytest.mark.parametrize("name", ["date_of_birth", "DOB", "since"])
def test_a_date_that_an_age_repeats_is_not_the_time(name):
    ages = np.random.default_rng(0).uniform(20, 70, 200)
    born = pd.Timestamp("2024-01-01") - pd.to_timedelta(ages * 365, unit="D")
    frame = pd.DataFrame({name: born.date, "age": ages.astype(int), "y": ages**2 + ages % 1 * 500})
    task = task_of(frame)
    assert (task.roles.reasons[name][0], split_task(task).name) == ("unused", "random split")
    frame.insert(1, "seen", DAYS[:200])
    assert task_of(frame).roles.time == ("seen",)
    assert task_of(frame, date=name).roles.time == (name,)


def test_a_duration_beside_a_date_is_an_input():
    frame, random = plain(), np.random.default_rng(0)
    frame.insert(0, "ran_for", [f"0:{m}:{s}" for m, s in random.integers(10, 60, (300, 2))])
    frame.insert(0, "day", DAYS.to_numpy()[np.arange(300) // 3])
    assert task_of(frame).roles.time == ("day",)
    assert "ran_for" in task_of(frame).inputs


def test_a_time_zone_orders_the_rows_and_leaves_the_hour_as_written():
    written = pd.Series(["2024-10-27T02:30+02:00", "2024-10-27T02:10+01:00"])
    assert moments([written]).is_monotonic_increasing
    assert moments([written], local=True).dt.hour.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("added", "columns"),
    [
        (lambda f: {"cents": f.y * 100}, ("cents",)),
        (lambda f: {"logged": np.log(f.y + 5).round(2)}, ("logged",)),
        (lambda f: {"rest": (f.y - f.a).round(2)}, ("rest", "a")),
        (lambda f: {"gross": (f.y + f.b + f.c).round(2)}, ("gross", "b", "c")),
    ],
)
def test_what_gives_a_number_away_is_named(added, columns):
    frame = pd.DataFrame(added(plain())).join(plain())
    own, (second,) = scores(frame)
    assert (second.kind, tuple(second.columns)) == ("without", columns)
    assert set(columns) <= set(task_of(frame).inputs)
    assert second.score == scores(frame, excluded=columns)[0] != own
    assert doubts(frame, excluded=columns) == []


@pytest.mark.parametrize(
    "leak",
    [
        lambda bad: bad * 1,
        lambda bad: np.where(bad, "closed", np.resize(["open", "new"], len(bad))),
        lambda bad: np.argsort(np.argsort(bad, kind="stable")) * 3 + 1000,
        lambda bad: np.where(bad, np.arange(len(bad)) % 50, np.nan),
    ],
    ids=["flag", "status", "serial", "blank"],
)
def test_what_gives_a_class_away_is_named(leak):
    bad = np.random.default_rng(0).random(300) < 0.3
    frame = plain().assign(c=leak(bad), y=np.where(bad, "bad", "good"))
    own, (second,) = scores(frame)
    assert own > 0.97 > 0.8 > second.score
    assert second.text.startswith("c gives the answer away. Without it, accuracy is")


def test_classes_that_hardly_recur_are_refused():
    with pytest.raises(FuzzywebError, match=r"150 different values in 150 rows.*hardly recur"):
        task_of(plain(150).assign(y=[f"lot {n} b" for n in range(150)]), targets=["y"])


@pytest.mark.parametrize(
    "frame",
    [patients({"who": "Mx {}"}), DAYS.to_frame("day").join(walks()[["y"]])],
    ids=["groups", "lags"],
)
def test_a_saved_book_finds_its_own_split_again(frame):
    split = split_task(task_of(frame))
    book = RuleBook.of(with_training(train(split.examples, QUICK), split, QUICK))
    again = split_task(task_for_book(table_of(frame), book), book)
    assert not is_foreign(book, again)
    assert score(book, again.test) == score(book, split.test)
