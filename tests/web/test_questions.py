"""Why this prediction, what each rule does, and how many rules are worth having."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare
from fuzzyweb.evaluation.split import split_task
from tests.web.samples import cars, csv, printed_book

RULES = """
IF weight IS low THEN mpg IS 36
IF weight IS high AND power IS high THEN mpg IS 20
IF origin IS usa THEN mpg IS 22
"""


@pytest.fixture
def written(tab):
    return tab.use_table(csv(cars())).edit("write", text=RULES)


def parts(frame):
    """The training, held-out and test rows of a table, by their numbers in its file."""
    table = load_table(csv(frame))
    split = split_task(prepare(table))
    return [table.frame.loc[p.row_numbers] for p in (split.training, split.held_out, split.test)]


@pytest.mark.parametrize(
    "point",
    [
        {"weight": 1000, "power": 250, "origin": "usa"},
        {"weight": None, "power": 1e9, "origin": "mars"},
    ],
)
def test_an_explanation_is_the_librarys_and_adds_up(written, point):
    shown, book = written.act("explain", point=point).state["explanation"], printed_book(written)
    lines, expected = pd.DataFrame(shown["lines"]), book.explain(point)
    assert list(lines.text) == list(expected.rule)
    for column in ("strength", "share"):
        np.testing.assert_allclose(lines[column], expected[column])
    np.testing.assert_allclose(np.sum([*lines.contribution], axis=0), shown["prediction"])
    np.testing.assert_allclose(shown["prediction"], book.predict(point))
    assert shown["uncovered"] == (point["power"] == 1e9)
    assert written.act("explain").state["explanation"] is None


def test_the_explained_point_and_the_slice_move_together(written):
    row = written.do("rows", offset=3)["rows"][0]
    shown = written.act("explain", row=row["row"], part=row["part"]).state["explanation"]
    assert list(shown["point"].values()) == row["inputs"]
    assert (shown["actual"], shown["prediction"]) == (
        row["actual"],
        pytest.approx(row["predicted"]),
    )
    assert written.state["view"]["at"] == shown["point"]
    moved = written.act("view", at={"power": 77}).state["explanation"]
    assert (moved["point"], moved["row"]) == ({**shown["point"], "power": 77}, None)


def test_each_rule_has_its_share_error_worth_and_rows(written):
    book, (training, held_out, _) = printed_book(written), parts(cars())
    leaders = book.shares(book.encode(training)).argmax(axis=0)
    errors = (book.predict(training) - training.mpg).abs()
    shown = written.awaited("review")["rules"]
    assert [rule["rule"] for rule in shown] == [0, 1, 2, "otherwise"]
    for place, rule in enumerate(shown[:-1]):
        led = training.index[leaders == place]
        others = replace(book, rules=book.rules[:place] + book.rules[place + 1 :])
        whole, rest = (r2_score(held_out.mpg, b.predict(held_out)) for b in (book, others))
        assert rule["share"] == pytest.approx(len(led) / len(training))
        assert rule["error"] == pytest.approx(errors[led].mean())
        assert rule["score_loss"] == pytest.approx(whole - rest)
        listed = written.do("rows", rule=place)
        assert (listed["total"], [row["row"] for row in listed["rows"]]) == (len(led), [*led[:50]])


def test_a_rule_in_focus_lights_its_own_corner(tab):
    tab.edit("write", text="IF x0 IS high AND x1 IS low THEN y IS 1")
    region = tab.act("focus", rule=0).state["region"]
    cells = np.frombuffer(region["cells"], np.uint8).reshape(region["height"], region["width"])
    assert cells[0, -1] > 250
    assert max(cells[0, 0], cells[-1, 0], cells[-1, -1]) < 100
    assert tab.act("focus", rule=None).state["region"] is None


def test_a_size_can_be_adopted_and_test_rows_touch_only_the_final_score(open_tab):
    frame = cars()
    *_, test = parts(frame)
    in_test = np.isin(load_table(csv(frame)).frame.index, test.index)
    tabs = [open_tab(), open_tab()]
    for tab, table in zip(tabs, (frame, frame.assign(mpg=frame.mpg + 9 * in_test)), strict=True):
        tab.use_table(csv(table)).act("configure", settings={"max_rules": 4})
        assert "finished" in tab.ask("sizes")["error"]
        tab.finish().act("sizes").until(lambda tab=tab: tab.state["sizes"]["done"])
    tab, altered = tabs
    points = tab.state["sizes"]["points"]
    assert [point["size"] for point in points] == [1, 2, 3, 4]
    assert altered.state["sizes"]["points"] == points
    assert altered.state["review"]["test_score"] < tab.state["review"]["test_score"] - 0.5
    assert "not among" in tab.ask("explain", {"row": int(test.index[0])})["error"]

    found = tab.rules
    tab.act("adopt", size=2)
    assert (len(tab.rules), tab.status["score"]) == (2, points[1]["score"])
    final = r2_score(test.mpg, printed_book(tab).predict(test))
    assert tab.state["review"]["test_score"] == pytest.approx(final)
    assert tab.act("undo").rules == found
