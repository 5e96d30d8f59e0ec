"""Why a row got its result, and what would change it."""

import itertools

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzyClassifier, FuzzywebError, RuleBook
from tests.asking.tables import loans, mixes
from tests.asking.test_bounds import TARGETS, written
from tests.evaluation.samples import BOOKS

WEAK = {"cement": 150.0, "slag": 50.0, "sand": 1300.0, "age": 28}
REFUSED = {"months": 54, "savings": "none", "owner": False, "age": 30, "name": "case 7"}


def book_of(name):
    return RuleBook.parse(BOOKS[name])


def n_changed(changes, row):
    return (changes != pd.Series(row)).sum(axis=1).tolist()


def test_reasons_give_the_strongest_rules_with_the_rows_own_values():
    rows = pd.DataFrame({"x": [0.9, 0.2, 0], "room": "loft"}, index=[7, 8, 9])
    assert book_of("effects on a number").reasons(rows, most=2).T.to_dict("list") == {
        7: [
            "y is 0.86",
            "Rule 1: x is high (0.9) and room is loft, so y +0.56",
            "Rule 2: x is at least medium (0.9), so y +0.3",
        ],
        8: ["y is 0.12", "Rule 2: x is partly at least medium (0.2), so y +0.12", ""],
        9: ["y is 0", "", ""],
    }


def test_reasons_speak_of_the_decided_class_and_begin_with_what_led_to_it():
    book = RuleBook.parse(BOOKS["effects on two classes"].replace("x IS low AND ", ""))
    right, left = book.reasons({"x": [1, 0.75], "room": "hall"}).to_numpy()
    assert right[0] == "side is right, with a probability of 50%"
    assert [each.split(", so ")[1] for each in (*right[1:3], *left[1:3])] == [
        "the odds of right ×30",
        "the odds of right ×0.111",
        "the odds of left ×9",
        "the odds of left ×0.183",
    ]


def test_cases_give_their_share_of_the_say():
    (reason,) = book_of("cases of classes").reasons({"x": 0}, most=1).reason_1
    assert reason == "Rule 1: x is low (0), so side IS left, with 98% of the say"


def test_contributions_name_their_class():
    book, row = book_of("effects on two classes"), {"x": 0, "room": "hall"}
    second, first = book.contributions(row), book.contributions(row, "left")
    assert (second.columns.name, first.columns.name) == ("log odds of right", "log odds of left")
    assert first.rule_2[0] == -second.rule_2[0] == book.explain(row).contribution_left[1]


def test_a_threshold_can_name_its_class():
    rows = loans(300)
    X, y = rows.iloc[:, :-1], rows.risk
    model = FuzzyClassifier(3, threshold={"bad": 0.2}).fit(X, y)
    assert ((model.predict(X) == "bad") == (model.predict_proba(X)[:, 0] >= 0.2)).all()
    with pytest.raises(FuzzywebError, match="no class worse"):
        FuzzyClassifier(threshold={"worse": 0.2}).fit(X, y)


def test_changes_are_whole_rows_that_reach_the_class(loan_book):
    changes = loan_book.counterfactuals(REFUSED, to="GOOD", vary=["months", "savings", "owner"])
    assert [*changes] == [*REFUSED]
    assert len(changes) == len(changes.attrs["notes"]) > 0
    assert (loan_book.predict(changes) == "good").all()
    assert changes.dtypes.equals(pd.DataFrame([REFUSED]).dtypes)
    assert (changes[["age", "name"]] == [30, "case 7"]).all(axis=None)
    assert n_changed(changes, REFUSED) == sorted(n_changed(changes, REFUSED))
    # One month less of a change would not do.
    nearer = changes[changes.months < 54].assign(months=lambda rows: rows.months + 1)
    assert set(loan_book.predict(nearer)) == {"bad"}


def test_changes_stay_among_familiar_rows(mix_book):
    alone = mix_book.counterfactuals(WEAK, at_least=38, vary="cement")
    assert alone.empty
    assert "unlike any in training" in alone.attrs["notes"][0]
    changes = mix_book.counterfactuals(WEAK, at_least=50, vary=["cement", "slag", "sand"])
    assert mix_book.predict(changes) == pytest.approx(50.25, abs=0.25)
    assert not mix_book.doubts(changes).any()
    assert (changes.iloc[:, :3].sum(axis=1) - 1500).abs().max() < 200


def test_no_change_is_said_to_be_none(mix_book):
    changes = mix_book.counterfactuals(WEAK, at_least=70, vary=["age"])
    best = mix_book.bounds(WEAK | {"age": (1, 90)}).high
    assert (changes.empty, [*changes]) == (True, [*WEAK])
    assert changes.attrs["notes"][0].endswith(f"at most, strength is {best:.1f}.")
    reached = mix_book.counterfactuals(WEAK, at_most=70)
    assert n_changed(reached, WEAK) == [0]


def test_the_fewest_inputs_are_found_whenever_any_change_will_do():
    random, names = np.random.default_rng(1), [*"abcd"]
    grid = pd.DataFrame(itertools.product(range(11), repeat=4), columns=names).assign(room="hall")
    sizes = []
    for _ in range(25):
        book = written(random, TARGETS["amounts"])
        row, values = grid.iloc[random.integers(len(grid))], book.predict(grid)
        goal = round(random.uniform(book.predict(row)[0], values.max() + 0.1), 2)
        changes = book.counterfactuals(row, at_least=goal, vary=names)
        assert (book.predict(changes) >= goal).all()
        fewest = sorted(n_changed(grid[values >= goal], row))[:1]
        assert n_changed(changes, row)[:1] == fewest
        sizes += fewest or [None]
    assert {None, 1, 2, 3} <= set(sizes)


def test_cases_and_several_targets_can_be_changed_too():
    book = book_of("cases of numbers")
    changes = book.counterfactuals({"x": 0.1}, at_least=130, at_most=131, output="z")
    assert 130 <= book.predict(changes)[0, 1] < 130.2


@pytest.mark.parametrize(
    ("name", "asked", "cause"),
    [
        ("effects on a number", {}, "at least a number"),
        ("effects on a number", {"at_least": 2, "at_most": 1}, "above its greatest"),
        ("effects on a number", {"at_least": 0.8, "vary": ["rom"]}, "Did you mean room"),
        ("effects on two classes", {"at_least": 0.5}, "reach a class"),
        ("effects on two classes", {"to": "up"}, "no class up"),
        ("cases of numbers", {"at_least": 1}, "Name the goal's output"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(name, asked, cause):
    with pytest.raises(FuzzywebError, match=cause):
        book_of(name).counterfactuals({"x": 0, "room": "hall"}, **asked)


def test_several_rows_are_refused(mix_book):
    with pytest.raises(FuzzywebError, match="one row"):
        mix_book.counterfactuals(mixes(2), at_least=50)
