"""Tables with books of effects written by hand, for the tests of the book and its review."""

import numpy as np
import pandas as pd

from tests.browser.driver import number
from tests.browser.samples import csv, fans

FAN_EFFECTS = [
    "IF temperature IS AT LEAST medium THEN speed RISES BY 450",
    "IF temperature IS high THEN speed RISES BY 440",
    "IF temperature IS high AND room IS ONE OF kitchen, hall THEN speed RISES BY 200",
    "IF humidity IS low THEN speed FALLS BY 15",
]
LOAN_EFFECTS = [
    "IF months IS high THEN ODDS OF bad TIMES 30",
    "IF savings IS none THEN ODDS OF bad TIMES 4",
]


def loans(n_rows=600):
    random = np.random.default_rng(0)
    months = random.integers(4, 73, n_rows)
    savings = random.choice(["none", "some", "plenty"], n_rows)
    odds = 0.1 * 30 ** np.clip((months - 38) / 34, 0, 1) * np.where(savings == "none", 4, 1)
    risk = np.where(random.random(n_rows) < odds / (1 + odds), "bad", "good")
    return pd.DataFrame({"months": months, "savings": savings, "risk": risk})


def with_fan_effects(tab):
    return tab.begin_with("START speed AT 280", *FAN_EFFECTS, table=csv(fans()), name="fans.csv")


def with_loan_effects(tab):
    start = "START ODDS OF bad AT 0.1 AND ODDS OF good AT 1"
    return tab.begin_with(start, *LOAN_EFFECTS, table=csv(loans()), name="loans.csv")


def column(tab, selector):
    return [number(text) for text in tab(selector).all_inner_texts()]


def explain(tab, **point):
    """Type a row's values. None leaves one blank."""
    if not tab("#explanation").is_visible():
        tab.press("Explain a prediction")
        tab.page.get_by_text("Type values").click()
    for name, value in point.items():
        if isinstance(value, str):
            tab.field(f"Value of {name}").select_option(value)
        else:
            tab.type(f"Value of {name}", "" if value is None else value)
    return point
