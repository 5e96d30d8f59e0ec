"""Scores and rule statistics, against scikit-learn and against the book's own answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, r2_score

from fuzzyweb import RuleBook
from fuzzyweb.data.table import Table
from fuzzyweb.data.task import Choices, prepare, task_for_book
from fuzzyweb.evaluation.about import read_about, with_about
from fuzzyweb.evaluation.baselines import baselines
from fuzzyweb.evaluation.rule_statistics import rule_statistics
from fuzzyweb.evaluation.scores import score
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.rules.storage import dumps, loads
from fuzzyweb.settings import Settings

TERMS = """
    INPUT x: range 0 to 1
      TERM low: centre 0, width 0.5
      TERM high: centre 1, width 0.5
"""
NUMBERS = RuleBook.parse(f"""{TERMS}
    IF x IS low THEN y IS 0 AND z IS 100
    IF x IS high THEN y IS 1 AND z IS 150
    OUTPUT y: range 0 to 1
    OUTPUT z: range 100 to 200
""")
CLASSES = RuleBook.parse(f"""{TERMS}
    IF x IS low THEN side IS left
    IF x IS high THEN side IS right
    OUTPUT side: one of left, right
""")

X = np.random.default_rng(0).random(400)
FRAME = pd.DataFrame(
    {"x": X, "y": X**2, "z": 100 + 100 * X, "side": np.where(X > 0.6, "right", "left")}
)


def split_for(book, frame=FRAME):
    return split_task(task_for_book(Table(frame), book), book)


def independent_score(book, part):
    rows = FRAME.loc[part.row_numbers]
    if book.class_target:
        return accuracy_score(rows["side"], book.predict(rows))
    return r2_score(rows[["y", "z"]], book.predict(rows))


@pytest.mark.parametrize("book", [NUMBERS, CLASSES], ids=["numbers", "classes"])
def test_the_score_and_what_each_rule_adds_to_it(book):
    split = split_for(book)
    whole = independent_score(book, split.held_out)
    assert score(book, split.held_out) == pytest.approx(whole)
    first, second, otherwise = rule_statistics(book, split)
    without_first = independent_score(replace(book, rules=book.rules[1:]), split.held_out)
    assert first.score_lost == pytest.approx(whole - without_first)

    rows = FRAME.loc[split.training.row_numbers]
    assert first.rows.tolist() == np.flatnonzero(rows["x"] < 0.5).tolist()
    assert (first.share + second.share, otherwise.share) == (pytest.approx(1), 0)
    led = rows.iloc[second.rows]
    answers = book.predict(led)
    errors = answers != led["side"] if book.class_target else abs(answers[:, 0] - led["y"])
    assert second.error == pytest.approx(errors.mean())


def test_each_baseline_shows_what_its_kind_can_learn():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.uniform(-1e6, 1e6, 600), "b": random.choice([*"pq"], 600)})
    frame["line"] = frame["a"] / 1e6 + (frame["b"] == "p")
    frame["crossed"] = np.where((frame["a"] > 0) == (frame["b"] == "p"), "same", "other")
    frame.loc[0, "a"] = np.nan

    def scores(target):
        split = split_task(prepare(Table(frame), Choices([target], ["a", "b"])))
        return {baseline.label: baseline.test for baseline in baselines(split, n_rules=2)}

    line, crossed = scores("line"), scores("crossed")
    assert line["Linear model"] > 0.98 > 0.8 > line["Tree, 2 leaves"] > 0.2
    assert crossed["Gradient boosting"] > 0.95 > 0.8 > crossed["Linear model"]


def test_a_table_of_one_class_has_no_baselines():
    assert baselines(split_for(CLASSES, FRAME.assign(side="left")), n_rules=2) == []


def test_recorded_scores_survive_saving_but_not_a_change_to_the_rules():
    split = split_for(NUMBERS)
    book = loads(dumps(with_about(NUMBERS, split, Settings(), [])))
    assert read_about(book).scores.test == pytest.approx(independent_score(book, split.test))
    lighter = (replace(book.rules[0], weight=0.5), book.rules[1])
    assert read_about(replace(book, rules=lighter)) is None
