"""Books written by hand, and a table that they roughly fit."""

import numpy as np
import pandas as pd

from fuzzyweb import RuleBook
from fuzzyweb.data.choices import Choices
from fuzzyweb.data.table import Table
from fuzzyweb.data.task import prepare, task_for_book
from fuzzyweb.evaluation.about import with_scores, with_training
from fuzzyweb.evaluation.baselines import baselines
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.settings import Settings

BELLS = """
    INPUT x: range 0 to 1
      TERM low: centre 0, width 0.5
      TERM high: centre 1, width 0.5
"""
TRIANGLES = """
    INPUT x: range 0 to 1, blank 0.5
      TERM low: at 0
      TERM medium: at 0.5
      TERM high: at 1
    INPUT room: one of hall, loft, shed
"""
BOOKS = {
    "cases of numbers": f"""{BELLS}
        IF x IS low THEN y IS 0 AND z IS 100
        IF x IS high THEN y IS 1 AND z IS 150
        OUTPUT y: range 0 to 1
        OUTPUT z: range 100 to 200
    """,
    "cases of classes": f"""{BELLS}
        IF x IS low THEN side IS left
        IF x IS high THEN side IS right
        OUTPUT side: one of left, right
    """,
    "effects on a number": f"""{TRIANGLES}
        START y AT 0
        IF x IS high AND room IS ONE OF hall, loft THEN y RISES BY 0.7
        IF x IS AT LEAST medium THEN y RISES BY 0.3
        OUTPUT y: range 0 to 0.9
        MONOTONE x: rising
    """,
    "effects on two classes": f"""{TRIANGLES}
        START ODDS OF left AT 1 AND ODDS OF right AT 0.3
        IF x IS high THEN ODDS OF right TIMES 30
        IF x IS low AND room IS hall THEN ODDS OF left TIMES 9
        OUTPUT side: one of left, right
        THRESHOLD right: 30%
    """,
    "effects on three classes": f"""{TRIANGLES}
        START ODDS OF small AT 1 AND ODDS OF middling AT 0.1 AND ODDS OF large AT 0.5
        IF x IS high THEN ODDS OF large TIMES 30
        IF room IS shed THEN ODDS OF small TIMES 2
        OUTPUT size: one of small, middling, large
    """,
}


def book(name):
    return RuleBook.parse(BOOKS[name])


def rows(count=400, seed=0):
    random = np.random.default_rng(seed)
    x = random.random(count)
    blurred = x + random.normal(0, 0.15, count)
    return pd.DataFrame(
        {
            "x": x.round(2),
            "room": random.choice(["hall", "loft", "shed"], count),
            "count": random.integers(0, 5, count),
            "y": x**2 + random.normal(0, 0.05, count),
            "z": 100 + 100 * blurred,
            "side": np.where(blurred > 0.7, "right", "left"),
            "size": np.array(["small", "middling", "large"])[np.digitize(blurred, [0.4, 0.6])],
        }
    )


def table(frame, name="rooms.csv"):
    """As read from a file with a header, so that the first row is row 2."""
    return Table(frame.set_axis(pd.RangeIndex(2, len(frame) + 2)), name)


def split_of(frame, **choices):
    return split_task(prepare(table(frame), Choices(**choices)))


def split_for(book, frame, name="rooms.csv", **choices):
    return split_task(task_for_book(table(frame, name), book, Choices(**choices)), book)


def rows_of(frame, part):
    return frame.iloc[part.row_numbers - 2]


def measured(book, split, with_baselines=False):
    """As if the book had been learned from this split, and then saved."""
    others = baselines(split, len(book.rules)) if with_baselines else []
    return with_scores(with_training(book, split, Settings(seed=7)), split, others)
