"""Tuning moves a book's numbers to fit a log, and keeps all else."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from fuzzyweb import RuleBook
from fuzzyweb.evaluation.split import Split
from fuzzyweb.evaluation.tuning import disagreements, tuning_report
from fuzzyweb.learning.classical.coverage import Coverage
from fuzzyweb.learning.classical.descent import Descent, spreads_of
from fuzzyweb.learning.classical.numbers import Numbers
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.rows.sampling import Sample
from fuzzyweb.learning.training import learner_for
from fuzzyweb.rules.editing import unpinned, with_pin, without_rule
from fuzzyweb.rules.editing_terms import with_term_pinned
from fuzzyweb.rules.holes import spread_rows
from fuzzyweb.rules.text.parsing import with_written
from fuzzyweb.settings import Settings
from tests.pages import ROOT
from tests.rules.samples import CARS

FAN = RuleBook.load(ROOT / "static/examples/fan.fis")
SHIFTS = """
INPUT temperature
  TERM low: trapezoid 10, 10, 13, 21
  TERM medium: triangle 14, 22, 30
  TERM high: trapezoid 22, 31, 40, 40
INPUT humidity
  TERM low: trapezoid 0, 0, 30, 60
  TERM medium: gaussian 58, 15
OUTPUT fan_speed
  TERM slow: triangle 15, 38, 60
  TERM steady: triangle 45, 68, 85
"""
SUGENO = RuleBook.parse("""
IF a IS low OR b IS high THEN y IS flat AND z IS 1
IF a IS high AND b IS NOT high THEN y IS 3 + 0.5 * a - 0.01 * b AND z IS 4
INPUT a: range 0 to 10
  TERM low: bell 1, 3, 2
  TERM high: sigmoid 6, 1
INPUT b: range 1000 to 1100
  TERM high: two-gaussians 1070, 15, 1090, 10
OUTPUT y: range -10 to 5
  TERM flat: 2
OUTPUT z: range 0 to 5
""")
FRESH = spread_rows(FAN, 3000, seed=9)


def log(truth, rows=None, noise=0.04):
    rows = spread_rows(truth, 400) if rows is None else rows
    values = truth.predict(rows)
    return rows, values + np.random.default_rng(0).normal(0, noise * values.std(0), values.shape)


def split_of(book, rows, values):
    vocabulary = book.inputs, book.targets, book.columns
    return Split.training_only(Examples(*vocabulary, rows, values.reshape(len(rows), -1)))


def variables(book):
    return (*book.inputs, *book.outputs)


@pytest.mark.parametrize("defuzzifier", ["centroid", "bisector", "mean of maximum"])
def test_shifted_terms_are_found_again(defuzzifier):
    start = with_written(FAN, f"OUTPUT fan_speed: range 0 to 100, {defuzzifier}")
    truth = with_written(start, SHIFTS)
    tuned = start.tuned(*log(truth))
    assert r2_score(truth.predict(FRESH), start.predict(FRESH)) < 0.8
    assert r2_score(truth.predict(FRESH), tuned.predict(FRESH)) > 0.97
    assert tuned.rules == start.rules


def test_corners_that_only_open_a_hole_together_with_a_shoulder_still_move():
    grid = "\n".join(
        f"IF a IS t{i} AND b IS t{j} THEN y IS t{(i + j + 1) // 2}" for i, j in np.ndindex(3, 3)
    )

    def system(*inner):
        terms = "\nTERM t0: triangle 0, 0, {}\nTERM t1: triangle {}, {}, {}\n"
        terms += "TERM t2: triangle {}, 100, 100\n"
        owners = ("INPUT a", "INPUT b", "OUTPUT y")
        declared = (
            f"{o}: range 0 to 100" + terms.format(*n) for o, n in zip(owners, inner, strict=True)
        )
        return RuleBook.parse(f"{grid}\n{''.join(declared)}")

    usual = 50, 10, 50, 90, 50
    start, truth = (
        system(usual, usual, usual),
        system((58, 4, 42, 82, 44), (30, 24, 64, 99, 60), usual),
    )
    fresh = spread_rows(truth, 2000, seed=9)
    assert r2_score(truth.predict(fresh), start.tuned(*log(truth)).predict(fresh)) > 0.995


def test_lines_and_constants_of_several_outputs_are_tuned():
    text = str(SUGENO).replace("3 + 0.5 * a", "1 + 0.9 * a").replace("flat: 2", "flat: -1")
    truth = RuleBook.parse(
        text.replace("sigmoid 6, 1", "sigmoid 5, 1.4").replace("z IS 4", "z IS 3")
    )
    tuned, fresh = SUGENO.tuned(*log(truth)), spread_rows(SUGENO, 1000, seed=9)
    assert (
        r2_score(truth.predict(fresh), tuned.predict(fresh), multioutput="raw_values").min() > 0.99
    )
    assert [r.conditions for r in tuned.rules] == [r.conditions for r in SUGENO.rules]
    assert RuleBook.parse(str(tuned)) == tuned


def test_the_slopes_agree_with_the_books_own_changes():
    rows, values = log(SUGENO)
    sample = Sample(rows, values, *np.ones((2, len(rows))))
    numbers = Numbers(SUGENO, Coverage(SUGENO, rows).terms, spreads_of(SUGENO, sample))
    jacobian = Descent(numbers, sample).jacobian(1e-4)
    assert jacobian.shape[1] == SUGENO.n_parameters
    for slopes, move in zip(jacobian.T, np.diag(numbers.units * 1e-5), strict=True):
        more, less = (numbers.book_at(numbers.start + m).evaluate(rows) for m in (move, -move))
        expected = ((more - less) / (2 * move.sum()) / [*numbers.spreads.values()]).T.ravel()
        assert slopes == pytest.approx(expected, abs=1e-3 * np.abs(expected).max())


@pytest.mark.filterwarnings("ignore:These rules cannot fit")
@pytest.mark.parametrize("seed", range(6))
def test_no_log_breaks_the_order_or_opens_a_hole(seed):
    """These logs pull the terms past one another, and reward a hole for its middling value."""
    start, rows = without_rule(without_rule(FAN, 5), 2 + seed % 2), spread_rows(FAN, 300, seed)
    values = 100 - FAN.predict(rows) if seed < 3 else FAN.predict(rows)
    values[np.abs(rows[:, 0] - 12 - 5 * seed) < 3] = 50
    split = split_of(start, rows, values)
    tuner = learner_for(split.examples, Settings(), start)
    edges = np.stack(np.meshgrid(np.linspace(10, 40, 121), np.linspace(0, 100, 101)), -1)
    probes = np.vstack([FRESH, edges.reshape(-1, 2)])
    while not tuner.finished:
        tuner.step()
        book = tuner.snapshot().book
        assert not (book.in_hole(probes) & ~start.in_hole(probes)).any()
        for variable, was in zip(variables(book), variables(start), strict=True):
            assert variable.term_names == was.term_names
            assert (np.diff([term.centre for term in variable.terms]) > 0).all()
    assert variables(book) != variables(start)


def test_a_hole_that_the_rows_lie_in_is_closed():
    start = unpinned(with_written(FAN, "INPUT temperature\nTERM medium: triangle 25, 26, 27"))
    tuned = start.tuned(*log(FAN))
    assert start.uncovered(FRESH).mean() > 0.03
    assert not tuned.uncovered(FRESH).any()


@pytest.mark.filterwarnings("ignore:These rules cannot fit")
def test_pins_hold():
    start = with_pin(with_term_pinned(FAN, "fan_speed", "slow", True), 3, "whole")
    tuned = start.tuned(*log(with_written(FAN, SHIFTS)))
    kept = {
        (variable.name, term.name)
        for variable, was in zip(variables(tuned), variables(start), strict=True)
        for term in variable.terms
        if term in was.terms
    }
    ruled = {("temperature", "high"), ("humidity", "high"), ("fan_speed", "steady")}
    assert kept == {("fan_speed", "slow"), *ruled}


def test_what_the_rows_never_visit_stays_and_is_named():
    truth, rows = with_written(FAN, SHIFTS), spread_rows(FAN, 600)
    rows, values = log(truth, rows[rows[:, 0] < 22])
    tuned, cool, hot = FAN.tuned(rows, values), FRESH[FRESH[:, 0] < 22], FRESH[FRESH[:, 0] > 34]
    assert r2_score(truth.predict(cool), tuned.predict(cool)) > 0.95
    assert tuned.input("temperature").term("high") == FAN.input("temperature").term("high")
    assert np.abs(tuned.predict(hot) - FAN.predict(hot)).mean() < 2
    report = "\n".join(tuning_report(FAN, tuned, split_of(FAN, rows, values)))
    assert "such as temperature over 22" in report
    assert "No row visits rules 1, 2, 3." in report
    assert "left as it was: temperature IS high." in report
    assert "Moved temperature IS low: trapezoid 10, 10, 15, 24 → trapezoid" in report
    assert "cannot fit" not in report


def test_a_log_that_the_rules_cannot_fit_is_called_so():
    rows = spread_rows(FAN, 400)
    waves = 50 + 40 * np.sin(rows[:, 0] / 2) * np.cos(rows[:, 1] / 15)
    with pytest.warns(UserWarning, match="cannot fit this log.*rules themselves need changing"):
        FAN.tuned(rows, waves)
    with pytest.warns(UserWarning, match="cannot fit this log.*mostly noise"):
        FAN.tuned(rows, np.random.default_rng(0).uniform(0, 100, len(rows)))


def test_the_rule_that_the_rows_disagree_with_is_named():
    assert disagreements(FAN, split_of(FAN, *log(FAN)).training) == []
    truth = with_written(FAN, "IF temperature IS low AND humidity IS high THEN fan_speed IS fast")
    first, *_ = disagreements(FAN, split_of(FAN, *log(truth)).training)
    assert first.startswith("Where rule 9 leads")


def test_rows_without_weight_or_value_do_not_count():
    rows, values = log(with_written(FAN, SHIFTS))
    expected = FAN.tuned(rows[100:], values[100:])
    values[:50], values[50:100] = np.nan, 0
    assert FAN.tuned(rows, values, np.arange(len(rows)) // 50 != 1) == expected


def test_a_book_of_effects_keeps_its_rules_too():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"weight": random.uniform(1600, 5200, 300)})
    rows["year"], rows["origin"] = (
        random.uniform(1970, 1982, 300),
        random.choice(["usa", "japan"], 300),
    )
    start = unpinned(replace(CARS, otherwise=replace(CARS.otherwise, pin="none")))
    values = 22 + (CARS.predict(rows) - 20) / 2
    tuned = start.tuned(rows, values)
    assert [(r.conditions, r.pin) for r in tuned.rules] == [
        (r.conditions, "none") for r in CARS.rules
    ]
    assert r2_score(values, tuned.predict(rows)) > 0.97 > r2_score(values, start.predict(rows))
