"""Books written by hand, and rows for them."""

import numpy as np
import pandas as pd

from fuzzyweb import RuleBook
from fuzzyweb.evaluation.about import with_training_summary
from fuzzyweb.evaluation.split import Part

CAR_INPUTS = """\
INPUT weight: range 1600 to 5200, blank 2800
  TERM low: at 1850  # at or under 2,535, fully up to 1,850
  TERM medium: at 3220  # 2,535 to 4,180, fully at 3,220
  TERM high: at 5140  # at or over 4,180, fully from 5,140
INPUT year: range 1970 to 1982, blank 1976
  TERM low: at 1972  # at or under 1976, fully up to 1972
  TERM high: at 1980  # at or over 1976, fully from 1980
INPUT origin: one of europe, japan, usa
"""
CARS_TEXT = f"""\
START mpg AT 20
IF weight IS low THEN mpg RISES BY 12
IF year IS low THEN mpg FALLS BY 8
IF weight IS AT MOST medium AND origin IS ONE OF europe, japan THEN mpg RISES BY 6

{CAR_INPUTS}OUTPUT mpg: range 10 to 36
"""
CARS = RuleBook.parse(CARS_TEXT)
UNHELD = RuleBook.parse(CARS_TEXT.replace("range 10 to 36", "range -999 to 999"))

PRICES = RuleBook.parse(f"""
START price AT 5000
IF weight IS AT LEAST medium THEN price TIMES 1.5
IF year IS high AND origin IS usa THEN price TIMES 0.8
{CAR_INPUTS}OUTPUT price: range 100 to 7000, link log
""")

LOANS = RuleBook.parse("""
START ODDS OF good AT 1 AND ODDS OF bad AT 0.25
IF months IS high THEN ODDS OF bad TIMES 6
IF savings IS AT LEAST some THEN ODDS OF good TIMES 3
INPUT months: range 4 to 72, blank 18
  TERM low: at 6
  TERM high: at 48
INPUT savings: one of BLANK, none, some, plenty (in order)
OUTPUT risk: one of good, bad
""")

FAN = RuleBook.parse("""
IF heat IS hot AND room IS NOT cellar THEN fan IS 90
IF heat IS mild THEN fan IS 30 (weight 0.5)
IF room IS attic THEN fan IS 90 (weight 0.2)
OTHERWISE fan IS 10 (weight 0.001)
INPUT heat: range -40 to 40, blank 20, missing -200
  TERM mild: centre 20, width 5
  TERM hot: centre 30, width 8, flat above
INPUT room: one of attic, cellar, BLANK
OUTPUT fan: range 0 to 100
""")

WEATHER = RuleBook.parse("""
IF heat IS cold THEN sky IS snow (70%) OR rain (20%) OR sun (10%)
IF heat IS hot THEN sky IS sun (90%) OR rain (10%)
INPUT heat: range -10 to 30
  TERM cold: centre 0, width 8, flat below
  TERM hot: centre 20, width 8, flat above
OUTPUT sky: one of rain, snow, sun
""")

FLOWERS = RuleBook.parse("""
IF petal IS low THEN ODDS OF a TIMES 20
IF petal IS high AND sepal IS high THEN ODDS OF c TIMES 9
INPUT petal: range 0 to 6
  TERM low: at 1
  TERM high: at 5
INPUT sepal: range 0 to 6
  TERM low: at 1
  TERM high: at 5
OUTPUT kind: one of a, b, c
""")

TWO_TARGETS = RuleBook.parse(f"""
START mpg AT 20 AND price AT 5000
IF weight IS low THEN mpg RISES BY 2 AND price FALLS BY 2000
IF year IS high THEN mpg RISES BY 5
{CAR_INPUTS}OUTPUT mpg: range 10 to 36
OUTPUT price: range 1000 to 9000
""")

BOOKS = {
    "effects": CARS,
    "log": PRICES,
    "odds": LOANS,
    "three classes": FLOWERS,
    "two targets": TWO_TARGETS,
    "cases": FAN,
    "class cases": WEATHER,
}


def rows_for(book, n_rows=2000, seed=0):
    """Rows spread evenly over each input's range or categories."""
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            v.name: random.choice(v.categories, n_rows)
            if hasattr(v, "categories")
            else random.uniform(v.low, v.high, n_rows)
            for v in book.inputs
        }
    )


def outcomes_for(book, rows, seed=1):
    """What the book predicts, or classes drawn with its probabilities."""
    if not book.class_target:
        return book.predict(rows)
    draws = np.random.default_rng(seed).random((len(rows), 1))
    codes = (draws > book.predict_proba(rows).cumsum(axis=1)).sum(axis=1)
    return np.array(book.class_target.classes)[codes]


def values_for(book, rows):
    """`outcomes_for` as a (rows, targets) matrix, with classes as their places."""
    outcomes = outcomes_for(book, rows)
    if book.class_target:
        outcomes = pd.Index(book.class_target.classes).get_indexer(outcomes)
    return outcomes.reshape(len(rows), -1)


def summarised(book, rows=None):
    """The book as an estimator leaves it, had it been fitted on rows that bear it out."""
    rows = rows_for(book) if rows is None else rows
    part = Part(book.encode(rows), values_for(book, rows), np.arange(len(rows)))
    return with_training_summary(book, part)
