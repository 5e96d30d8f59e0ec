"""Each column's role, the columns that are made from time, and second scores."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import RuleBook
from fuzzyweb.evaluation.about import read_about
from tests.web.samples import cars, csv, leaky, sales, shops
from tests.web.test_files import refusal

DECEMBER = "IF month IS December THEN sold_change RISES BY 30"


def reasons(preview):
    return {column["name"]: (column["role"], column["reason"]) for column in preview["columns"]}


def made(preview):
    return [column["name"] for column in preview["made"]]


def inputs(tab):
    return [variable["name"] for variable in tab.caught_up().state["data"]["inputs"]]


def second(tab):
    tab.until(lambda: tab.state["second"] and tab.state["second"][0]["score"] is not None)
    return tab.state["second"][0]


def visits():
    random = np.random.default_rng(0)
    people = pd.DataFrame({"patient_id": random.permutation(40) + 100})
    people = people.assign(pulse=random.normal(70, 9, 40), ill=random.choice(["yes", "no"], 40))
    frame = people.loc[people.index.repeat(5)].sample(frac=1, random_state=0)
    return frame.assign(pulse=(frame.pulse + random.normal(0, 0.1, 200)).round(2))


def test_a_found_role_has_its_reason_and_can_be_overruled(tab):
    first = tab.post("/table", csv(visits()))
    assert reasons(first)["patient_id"] == ("group", "as an id that recurs")
    assert first["split"]["name"] == "split by patient_id"
    asked = tab.post("/table/preview", {"kinds": {"patient_id": "category"}})
    assert reasons(asked)["patient_id"] == ("input", "as categories")
    assert asked["split"]["name"] == "random split"
    role, reason = reasons(tab.post("/table/preview", {"excluded": ["patient_id"]}))["patient_id"]
    assert (role, "still the group" in reason) == ("unused", True)


@pytest.mark.parametrize(
    "choices", [{"lags": "none", "unmade": ["month"]}, {"lags": "1-3"}, {"split": "group"}]
)
def test_roles_still_show_beside_a_choice_that_cannot_be_met(tab, choices):
    tab.post("/table", csv(sales()))
    preview = tab.post("/table/preview", choices)
    assert preview["problem"]
    assert [role for role, _ in reasons(preview).values()] == ["time", "target"]


def test_a_made_column_stays_on_offer_when_left_out_and_may_cease_to_be_made(tab):
    choices = {"lags": "1; 3", "change": False, "unmade": ["month", "sold_12_months_ago"]}
    tab.use_table(csv(sales()), **choices)
    assert inputs(tab) == ["sold_1_month_ago", "sold_3_months_ago"]
    assert made(tab.post("/table", None)) == ["month", *inputs(tab)]


@pytest.mark.parametrize(
    ("frame", "choices"),
    [
        (sales(), {}),
        (sales(), {"lags": "2, 5", "change": True, "unmade": ["month", "sold_5_months_ago"]}),
        (sales(), {"lags": "none"}),
        (sales()[["sold"]], {"lags": "1"}),
        (shops(), {"lags": "auto"}),
        (shops(), {"group": "shop", "excluded": ["when"]}),
        (visits(), {}),
    ],
)
def test_a_saved_book_finds_its_test_rows_and_its_choices_in_the_raw_table(
    open_tab, frame, choices
):
    maker, tab = open_tab().use_table(csv(frame), **choices), open_tab()
    saved = maker.act("configure", settings={"max_rules": 2}).finish().download("json")
    final = maker.caught_up().awaited("review")["final"]  # the download has waited for the refits
    assert final["is_test"]
    tab.post("/model", saved.encode())
    assert tab.post("/table", csv(frame))["fits_book"]
    tab.post("/table/use", {"keep_book": True})
    assert tab.caught_up().awaited("review")["final"] == final

    shown = tab.post("/table", None)["choices"]
    tab.post("/table/use", shown | {"keep_book": True})
    assert tab.caught_up().awaited("review")["final"] == final
    tab.post("/table/use", shown)
    assert inputs(tab) == inputs(maker)
    assert tab.state["data"]["targets"] == maker.state["data"]["targets"]

    maker.post("/table/use", choices | {"keep_book": True})
    assert choices.items() <= maker.post("/table", None)["choices"].items()


def test_typed_lags_count_towards_the_limit_on_cells(tab):
    tab.post("/table", csv(cars(40_000)))  # 400 times its cells are 64 million
    lags = " ".join(map(str, range(1, 400)))
    assert "past the limit" in tab.post("/table/preview", {"lags": lags})["problem"]


def test_kept_rules_refuse_other_made_columns(tab):
    tab.use_table(csv(sales())).edit("write", text=DECEMBER)
    for choice, cause in [
        ({"lags": "none"}, "have the lags 1, 12"),
        ({"change": False}, "give the change"),
        ({"unmade": ["month"]}, "have the input month"),
    ]:
        assert cause in refusal(tab, "/table/use", choice | {"keep_book": True})["error"]


def test_a_change_is_reviewed_explained_and_forecast_as_the_target_itself(tab):
    frame = sales()
    review = tab.use_table(csv(frame)).finish().awaited("review")
    actual, predicted = np.frombuffer(review["fit"], "<f4").reshape(-1, 2).T
    r2 = 1 - np.square(actual - predicted).mean() / actual.var()
    assert r2 == pytest.approx(tab.status["score"], abs=1e-4)
    assert "Same as last time" in [each["label"] for each in tab.awaited("baselines")]

    (line,) = tab.awaited("over_time")["lines"]
    seconds = line["clock"]["start"] + line["clock"]["unit"] * np.array(line["at"])
    days = pd.to_datetime(seconds, unit="s").strftime("%Y-%m-%d")
    assert line["actual"] == pytest.approx(frame.set_index("when").sold[days].tolist())
    assert (line["predicted"], line["breaks"]) == (pytest.approx(predicted), [])

    explanation = tab.act("explain", row=30).state["explanation"]  # the header is row 1
    (result,) = explanation["results"]
    assert [result["last"], result["actual"]] == pytest.approx(frame.sold[27:29].tolist())
    assert result["value"] == pytest.approx(result["last"] + explanation["prediction"][0])

    longer = sales(123)
    _, headers, body = tab.http("/predictions", csv(longer.assign(sold=frame.sold)))
    forecasts = pd.read_csv(io.BytesIO(body)).predicted_sold[120:]
    assert forecasts.tolist() == pytest.approx(longer.sold[120:].tolist(), abs=15)
    assert "3 rows with no target got forecasts" in headers["Fuzzyweb-Notes"]


def test_the_log_link_says_why_it_cannot_give_a_change(tab):
    tab.use_table(csv(sales()))
    assert "the value itself" in tab.ask("configure", {"settings": {"link": "log"}})["error"]
    tab.post("/table/use", {"change": False})
    assert tab.act("configure", settings={"link": "log"}).state["book"]["multiplies"]
    tab.post("/table/use", {})
    assert tab.caught_up().state["settings"]["link"] == "identity"


def test_each_group_has_its_own_line_which_breaks_at_a_gap(tab):
    frame = shops().drop(index=[45, 46]).sample(frac=1, random_state=0)
    tab.use_table(csv(frame), lags="auto").edit("write", text=DECEMBER)
    east, west = tab.awaited("over_time")["lines"]
    assert (east["group"], len(east["breaks"]), west["breaks"]) == ("east", 1, [])
    assert max(east["actual"]) < 1000 < min(west["actual"])


def test_a_long_series_of_classes_is_drawn_from_its_latest_times(tab):
    hours = pd.date_range("2020-01-01", periods=5000, freq="h")
    frame = pd.DataFrame({"when": hours, "lamp": np.where(hours.hour < 8, "on", "off")})
    tab.use_table(csv(frame)).edit("write", text="IF hour IS low THEN ODDS OF on TIMES 9")
    (line,) = tab.awaited("over_time")["lines"]
    assert (len(line["at"]), set(line["actual"])) == (600, {0, 1})
    assert "latest 600" in line["remark"]


def test_a_table_without_time_or_doubt_has_neither(tab):
    tab.use_table(csv(cars())).edit("write", text="IF weight IS low THEN mpg IS 36")
    assert (tab.state["over_time"], tab.state["second"]) == (None, None)
    assert "no such doubt" in refusal(tab, "/table/otherwise", {"kind": "group"})["error"]


def test_a_giveaway_is_named_at_once_then_scored_saved_and_left_out(tab):
    (named,) = tab.use_table(csv(leaky())).state["second"]
    assert (named["text"], named["score"]) == ("refunded gives the answer away.", None)
    found = second(tab.finish())
    assert found["score"] < 0.7 < tab.status["score"]
    assert tab.state["saved"]["summary"].endswith("(in doubt)")
    (saved,) = read_about(RuleBook.loads(tab.download("json"))).scorecards[-1].second
    assert (saved.text, saved.score) == (found["text"], found["score"])
    assert "refunded gives the answer away" in tab.download("report")

    tab.edit("switch", rule=next(iter(tab.numbered)), on=False)
    assert tab.state["second"][0]["score"] == found["score"]  # with no wait for another run

    tab.post("/table/otherwise", {"kind": "without"})
    assert (inputs(tab), tab.state["second"]) == (["size"], None)
    assert tab.finish().awaited("review")["final"]["score"] == found["score"]
    assert inputs(tab.act("undo")) == ["size", "refunded"]


@pytest.mark.parametrize(
    ("frame", "choices", "kind", "split"),
    [
        (visits(), {"kinds": {"patient_id": "category"}}, "group", "split by patient_id"),
        (sales(), {"split": "random"}, "latest", "latest by when"),
    ],
)
def test_taking_the_other_split_gives_the_second_score(tab, frame, choices, kind, split):
    tab.use_table(csv(frame), **choices).finish()
    tab.until(lambda: "Working" not in json.dumps(tab.state["second"]))
    (found,) = (each for each in tab.state["second"] if each["kind"] == kind)
    tab.post("/table/otherwise", {"kind": kind})
    final = tab.caught_up().finish().awaited("review")["final"]
    assert (tab.status["split"], final["score"]) == (split, found["score"])
