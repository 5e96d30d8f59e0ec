"""Whether a book still holds on a later table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from fuzzyweb import FuzzywebError, RuleBook, score_table
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.rules.asking.shifts import NO_PROFILE, NO_SHIFTS, shifts
from tests.asking.tables import loans, mixes


def test_a_table_like_training_holds(mix_book):
    rows = mixes(800, seed=1)
    found, ends = score_table(mix_book, rows), mix_book.interval(rows)
    assert found.score == pytest.approx(r2_score(rows.strength, mix_book.predict(rows)))
    assert found.coverage == pytest.approx(rows.strength.between(ends.low, ends.high).mean())
    assert found.shifts == [NO_SHIFTS]
    assert found.verdicts[1] == "confirmed"


def test_chance_is_seldom_called_a_shift(loan_book):
    tables = [loans(count, seed) for count in (5, 30, 200) for seed in range(1, 31)]
    assert sum(bool(shifts(loan_book, loan_book.encode(rows))) for rows in tables) <= 3


def test_a_rule_that_no_longer_holds_is_contradicted(mix_book):
    rows = mixes(800, seed=1)
    found = score_table(mix_book, rows.assign(strength=rows.strength - 0.3 * rows.age))
    on_age = {r.number for r in mix_book.rules if [c.input for c in r.conditions] == ["age"]}
    assert {found.verdicts[number] for number in on_age} == {"contradicted"}
    assert found.coverage < 0.5


@pytest.mark.parametrize("target", ["kept", "absent", "blank"])
def test_shifted_inputs_and_rules_are_named_with_or_without_the_target(loan_book, target):
    rows = loans(1500, seed=1).query("months > 33")
    rows = {"kept": rows, "absent": rows.drop(columns="risk"), "blank": rows.assign(risk=None)}[
        target
    ]
    found = score_table(loan_book, rows)
    on_months = [r.number for r in loan_book.rules if "months" in str(r)]
    assert found.shifts[0].startswith("months is over 3")
    assert "of these rows, against" in found.shifts[0]
    assert {int(each.split()[1]) for each in found.shifts[1:]} == set(on_months)
    assert (found.score is None) == (target != "kept")


def test_new_categories_and_blanks_are_shifts(loan_book):
    rows = loans(300, seed=1)
    rows.loc[:100, ["savings", "months"]] = ["gold", np.nan]
    text = " ".join(score_table(loan_book, rows).shifts)
    assert "savings is a rare or new value in 34%" in text
    assert "months is blank in 34%" in text


def test_a_book_with_no_record_says_that_it_cannot_tell(mix_book):
    assert score_table(RuleBook.parse(str(mix_book)), mixes(50)).shifts == [NO_PROFILE]


def test_scores_are_broken_down_by_any_column(loan_book):
    rows = loans(600, seed=1).assign(branch=["north", "south", None] * 200)
    rows["opened"] = pd.date_range("2026-01-01", periods=600, freq="6h")
    rows.loc[5, "risk"] = None
    found, south = score_table(loan_book, rows, by="Branch"), rows[rows.branch == "south"]
    assert found.groups.rows.to_dict() == {"north": 200, "south": 200, "blank": 199}
    own, is_bad = found.groups.loc["south"], south.risk == "bad"
    assert own.score == pytest.approx((loan_book.predict(south) == south.risk).mean())
    assert own.auc == pytest.approx(roc_auc_score(is_bad, loan_book.predict_proba(south)[:, 0]))
    assert '<th scope="row">south</th>' in report_html(found.book)
    ages, months = (score_table(loan_book, rows, by).groups.index for by in ("age", "opened"))
    assert (len(ages), ages[0][:5], ages[-1][-5:]) == (5, "20 to", "to 69")
    assert [*months] == [f"2026-0{month}" for month in range(1, 6)]
    with pytest.raises(FuzzywebError, match="Did you mean branch"):
        score_table(loan_book, rows, by="brunch")
