"""Nothing that training saw may reach the test: no repeat, no later date, no row of its group."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError
from fuzzyweb.evaluation.baselines import baselines
from fuzzyweb.evaluation.weights import with_class_weights
from tests.evaluation.samples import rows, rows_of, split_of


def parts_of(frame, split):
    return [rows_of(frame, part) for part in (split.training, split.held_out, split.test)]


def shared(parts):
    sets = [set(map(tuple, part.astype(str).to_numpy())) for part in parts]
    return [first & second for first, second in combinations(sets, 2)]


def notes(split):
    return " ".join(split.notes)


def noise(kind, count, random):
    columns = {
        "measurements": lambda: random.normal(size=(count, 3)),
        "one measurement": lambda: random.normal(size=(count, 1)),
        "flags": lambda: random.integers(0, 2, (count, 12)),
        "a few categories": lambda: random.choice([*"pqr"], (count, 2)),
    }
    return pd.DataFrame(columns[kind]()).add_prefix("c")


@pytest.mark.parametrize("method", ["auto", "latest"])
@pytest.mark.parametrize(
    ("kind", "classify"),
    [
        *((kind, c) for kind in ("measurements", "one measurement", "flags") for c in (0, 1)),
        ("a few categories", 0),
    ],
)
def test_repeats_stay_on_one_side(kind, classify, method):
    random = np.random.default_rng(0)
    once = noise(kind, 80, random)
    once["y"] = random.choice(["no", "yes"], 80) if classify else random.normal(size=80)
    frame = once.loc[once.index.repeat(random.integers(2, 8, 80))].sample(frac=1, random_state=0)
    split = split_of(frame, split=method)
    assert not any(shared(parts_of(frame, split)))
    assert min(len(split.held_out), len(split.test)) > 0.08 * len(frame)
    assert f"{frame.duplicated().sum()} repeats" in notes(split)


def test_repeated_noise_cannot_be_predicted_even_under_different_ids():
    frame = pd.concat([pd.DataFrame(np.random.default_rng(0).normal(size=(100, 4)))] * 5)
    frame = frame.add_prefix("c").assign(id=range(500))
    split = split_of(frame, targets=["c3"])
    assert max(other.test for other in baselines(split, 16)) < 0.2


def test_a_row_that_fills_much_of_the_table_is_trained_on():
    frame = rows()[["x", "z", "y"]]
    for place in range(8):
        crowded = pd.concat([frame, frame.iloc[[place] * 200]])
        training, *_ = parts_of(crowded, split_of(crowded))
        assert (training["y"] == frame["y"][place]).sum() == 201


def combination_tables():
    random = np.random.default_rng(0)
    a, b = random.integers(0, 2, (2, 600))
    town, zone = random.integers(0, 40, 600), random.integers(0, 150, 4000)
    grid = pd.DataFrame(random.choice([*"pqr"], (3000, 4))).add_prefix("c")
    return {
        "truth table": pd.DataFrame({"a": a, "b": b, "either": a | b, "y": a ^ b}),
        "nested": pd.DataFrame({"town": town, "county": town // 5, "y": town % 3})
        .astype(str)
        .radd("t"),
        "zones": pd.DataFrame({"zone": [f"z{z}" for z in zone], "y": zone * 1.5}),
        "grid": grid.assign(y=np.where(grid["c0"] == grid["c1"], "same", "other")),
    }


@pytest.mark.parametrize("name", combination_tables())
def test_combinations_of_categories_are_not_repeats(name):
    frame = combination_tables()[name]
    split = split_of(frame)
    training, _, test = parts_of(frame, split)
    assert len(test.merge(training.drop_duplicates())) == len(test) > 0.13 * len(frame)
    assert "repeat" not in notes(split)


def test_rounded_measurements_that_match_by_chance_are_not_repeats():
    frame = rows(600)[["x", "room"]]
    assert "repeat" not in notes(split_of(frame.assign(band=np.where(frame["x"] > 0.3, "a", "b"))))


def test_too_few_different_rows_give_no_test_score():
    frame = pd.concat([rows(10)[["x", "z", "y"]]] * 10)
    split = split_of(frame)
    assert (len(split.training), len(split.test)) == (100, 0)
    assert "fewer than 20 different rows" in notes(split)


def test_classes_too_small_to_spare_a_test_row_are_all_trained_on():
    split = split_of(rows(24)[["x"]].assign(kind=[*"abcdef"] * 4))
    assert (len(split.training), split.name) == (24, "no split")


def walks(days=300):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(days, 5)).cumsum(axis=0))
    dates = pd.date_range("2021-03-01", periods=days)
    return pd.concat([pd.Series(dates, name="day"), frame.add_prefix("w")], axis=1)


@pytest.mark.parametrize("written", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M"])
def test_a_dated_table_is_tested_on_its_latest_rows_in_any_row_order(written):
    frame = walks().sample(frac=1, random_state=0)
    split = split_of(frame.assign(day=frame["day"].dt.strftime(written)))
    training, held_out, test = (part["day"] for part in parts_of(frame, split))
    assert training.max() < held_out.min() <= held_out.max() < test.min()
    assert (len(training), len(test), split.name) == (210, 45, "latest by day")


def test_unrelated_random_walks_predict_each_other_only_in_a_random_split():
    frame = walks().astype({"day": str})
    assert baselines(split_of(frame), 8)[2].test < 0.1
    assert baselines(split_of(frame, split="random"), 8)[2].test > 0.7


def test_one_date_is_never_divided_and_blank_dates_are_trained_on():
    frame = walks().assign(day=np.repeat([f"2021-03-{d:02}" for d in range(1, 11)], 30))
    frame.loc[[5, 295], "day"] = None
    split = split_of(frame)
    training, held_out, test = parts_of(frame, split)
    assert not any(shared([part[["day"]] for part in (training, held_out, test)]))
    assert training["day"].isna().sum() == 2
    assert "day is blank: 2 rows" in notes(split)


def test_rows_that_repeat_under_a_later_date_are_pointed_out():
    frame = walks()
    frame.iloc[-10:, 1:] = frame.iloc[:10, 1:].to_numpy()
    assert "Training has 10 of the test rows" in notes(split_of(frame.astype({"day": str})))


def test_two_dates_fall_back_to_a_random_split_and_say_so():
    split = split_of(walks().assign(day=np.repeat(["2021-03-01", "2021-03-02"], 150)))
    assert split.name == "random split"
    assert "too few dates" in notes(split)


def test_latest_goes_by_row_order_or_by_a_chosen_column():
    frame = rows(100)[["x", "y"]].assign(year=np.repeat(range(2020, 2000, -1), 5))
    by_row = split_of(frame, targets=["y"], split="latest")
    assert by_row.test.row_numbers.tolist() == list(range(87, 102))
    by_year = split_of(frame, targets=["y"], date="year")
    assert set(rows_of(frame, by_year.test)["year"]) == {2018, 2019, 2020}
    assert (by_row.name, by_year.name) == ("latest by row order", "latest by year")


@pytest.mark.parametrize("sizes", [[100, 5, 5], [20] * 4, [3] * 60, [300, *range(1, 20)]])
def test_a_group_stays_on_one_side(sizes):
    frame = rows(sum(sizes))[["x", "y"]]
    frame.insert(0, "patient", np.repeat([f"p{i}" for i in range(len(sizes))], sizes))
    split = split_of(frame, split="group", group="patient")
    parts = parts_of(frame, split)
    assert not any(shared([part[["patient"]] for part in parts]))
    assert len(parts[0]) >= len(frame) / 2
    assert min(map(len, parts)) > 0
    assert (split.name, split.examples.columns) == ("split by patient", ("x",))


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"split": "group", "group": "pair"}, "at least 3 groups"),
        ({"split": "latest"}, "earlier rows all have the same target"),
        ({"class_weight": {"up": 2}}, "no class up"),
        ({"class_weight": {"left": -1}}, "0 or more"),
        ({"class_weight": "balanced", "targets": ["x"]}, "holds numbers"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(choices, cause):
    frame = rows(60).assign(pair=["a", "b"] * 30, side=["left"] * 50 + ["right"] * 10)
    with pytest.raises(FuzzywebError, match=cause):
        split_of(frame[["x", "z", "pair", "side"]], **choices)


def test_weights_follow_their_rows_into_every_part():
    frame = rows()[["x", "count", "side"]]
    split = split_of(frame, weight="count", class_weight={"RIGHT": 3})
    for part in (split.training, split.held_out, split.test):
        own = rows_of(frame, part)
        assert part.weights.tolist() == (own["count"] * (1 + 2 * (own["side"] == "right"))).tolist()
    whole = split_of(frame, weight="count", class_weight="balanced").all_rows
    assert np.bincount(whole.codes, whole.weights) == pytest.approx([frame["count"].sum() / 2] * 2)


def test_a_class_to_weigh_is_matched_as_a_cell_would_be():
    assert with_class_weights(None, pd.Series([True, False]), {1: 3}).tolist() == [3, 1]


@pytest.mark.parametrize("name", ["training", "held_out", "test"])
def test_a_typo_is_named_and_sways_no_score_wherever_it_falls(name):
    frame = rows()[["x", "z"]]
    number = getattr(split_of(frame), name).row_numbers[3]
    scores = []
    for typo in (15_000, -9_000_000):
        frame.loc[number - 2, "z"] = typo
        split = split_of(frame)
        assert f"z = {typo} in row {number}." in notes(split)
        scores.append([(other.held_out, other.test) for other in baselines(split, 4)])
    assert scores[0] == scores[1]
    assert np.min(scores) > 0.6
