"""Strokes, the eraser, and a painting that has reached its limit."""

import numpy as np
import pytest

from fuzzyweb.web.sources.painting import MOST_POINTS, thinned
from tests.web.samples import printed_book


@pytest.fixture
def painted(open_tab):
    """High on the left and low on the right, in two strokes."""
    tab, random = open_tab("draw"), np.random.default_rng(0)
    assert "Paint" in tab.ask("train")["error"]
    for left in (0, 1):
        for dab in random.random((10, 10, 2)).tolist():
            points = [[x / 2 + 0.5 * (not left), y, left] for x, y in dab]
            tab.do("paint", points=points, gesture=str(left))
    tab.caught_up().until(lambda: tab.status["state"] == "Finished")
    return tab


def test_the_rules_follow_a_painting(painted):
    book = printed_book(painted)
    assert book.form == "cases"
    np.testing.assert_allclose(book.predict({"x0": [0.1, 0.9], "x1": [0.5, 0.5]}), [1, 0], atol=0.1)


def test_undo_takes_back_one_stroke_or_erasure_at_a_time(painted):
    points, rules = painted.state["painted"], painted.rules
    outside = [dab for dab in points if np.hypot(dab[0], dab[1]) > 0.5]
    assert len(outside) < len(points) == 200
    assert painted.act("paint", erase=[0, 0, 0.5]).state["painted"] == outside
    assert painted.act("paint", erase=[0, 0, 0.4]).act("undo").rules == rules
    for count in (100, 0):
        assert painted.act("undo").state["painted"] == points[:count]
    assert painted.act("redo").act("redo").state["painted"] == points


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("wipe", [{"erase": [0.5, 0.5, 1]}, {"clear": True}])
def test_without_points_there_are_no_rules(painted, wipe, edited):
    if edited:
        painted.edit("pin_rule", rule=min(painted.numbered), pin="whole")
    rules = painted.rules
    painted.act("paint", **wipe)
    assert (painted.rules, painted.status["state"], painted.state["saved"]) == ([], "Ready", None)
    assert painted.act("undo").rules == rules


def test_strokes_give_no_other_rule_the_number_of_one_that_an_edited_book_had(painted):
    painted.edit("write", text="IF x1 IS high THEN y IS 1")
    random, gone, before = np.random.default_rng(1), set(), set(painted.numbered)
    for value in (0, 1, 0, 1):
        for dab in (random.random(2) * 0.7 + random.random((3, 30, 2)) * 0.3).tolist():
            painted.do("paint", points=[[x, y, value] for x, y in dab])
        painted.caught_up().until(lambda: painted.status["state"] == "Finished")
        after = set(painted.numbered)
        assert not after & gone
        gone, before = gone | before - after, after
    assert gone


def test_thinning_keeps_old_strokes_however_much_is_painted_after_them():
    random = np.random.default_rng(0)
    first = np.column_stack([np.linspace(0, 1, 60), np.full(60, 0.05), np.zeros(60)])
    points = first
    for _ in range(100):
        points = thinned(np.vstack([points, random.uniform([0, 0.1, 1], [1, 1, 1], (200, 3))]))
    assert len(points) == MOST_POINTS
    np.testing.assert_array_equal(points[:60], first)
    counts = np.histogram2d(*points[60:, :2].T, bins=3, range=[[0, 1], [0.1, 1]])[0]
    assert counts.min() > 0.75 * counts.max()
