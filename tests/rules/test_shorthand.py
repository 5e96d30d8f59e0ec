"""Rules as an engineer would write them."""

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.differences import side_effects
from fuzzyweb.rules.editing import unpinned
from fuzzyweb.rules.text.parsing import with_rewritten, with_written

VOCABULARY = """
    INPUT temperature: range 10 to 40.5, blank 25
      TERM low: at 10
      TERM medium: at 15
      TERM high: at 20
    INPUT people: range 0 to 6, blank 2
      TERM low: at 0
      TERM high: at 6
    INPUT room: one of hall, office, kitchen, a>b, male, female_wing
    OUTPUT speed: range -5000 to 5000
"""
BLANK = unpinned(RuleBook.parse(f"START speed AT 0{VOCABULARY}"))
USED = RuleBook.parse(f"START speed AT 0\nIF temperature IS high THEN speed RISES BY 7{VOCABULARY}")
LOANS = RuleBook.parse("""
    START ODDS OF bad AT 0.5
    INPUT room: one of hall, office
    OUTPUT risk: one of bad, good
""")


def rows(**columns):
    return pd.DataFrame(columns).assign(
        **{
            n: v
            for n, v in {"temperature": 10, "people": 0, "room": "hall"}.items()
            if n not in columns
        }
    )


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("temperature > 30", "temperature IS over_30"),
        ("Temperature>=30", "temperature IS over_30"),
        ("temperature is above 30", "temperature IS over_30"),
        ("temperature IS over_30", "temperature IS over_30"),
        ("temperature ≤12.5", "temperature IS under_12.5"),
        ("temperature is not less than 12", "temperature IS NOT under_12"),
        ("room = kitchen", "room IS kitchen"),
        ('room=="kitchen"', "room IS kitchen"),
        ("room != hall", "room IS NOT hall"),
        ("room IS a>b", "room IS a>b"),
        ("room IS hall OR office", "room IS ONE OF hall, office"),
        (
            "room = hall or room = office and people = high",
            "room IS ONE OF hall, office AND people IS high",
        ),
        ("temperature IS low OR medium", "temperature IS AT MOST medium"),
        ("temperature IS low OR high", "temperature IS NOT medium"),
    ],
)
def test_conditions_are_shown_back_in_the_syntax(written, shown):
    book = with_written(BLANK, f"when {written}, then speed rises by 1")
    assert str(book.rules[0]) == f"IF {shown} THEN speed RISES BY 1"
    assert RuleBook.parse(str(book)).rules[0].conditions == book.rules[0].conditions


@pytest.mark.parametrize(
    ("written", "amount"),
    [("increases by 100", 100), ("goes down by 2.5", -2.5), ("+= 3", 3), ("-=3", -3), ("- 4", -4)],
)
def test_so_are_amounts(written, amount):
    assert with_written(BLANK, f"IF room = hall THEN speed {written}").rules[0].values == (amount,)


@pytest.mark.parametrize("book", [BLANK, USED])
def test_comparisons_hold_by_half_at_their_number_and_leave_other_rules_alone(book):
    written = with_written(
        book, "IF temperature > 30 THEN speed += 100\nIF temperature > 35 THEN speed += 1000"
    )
    asked = rows(temperature=[12, 18, 29, 30, 31, 34, 35, 36, 40])
    added = written.predict(asked) - book.predict(asked)
    assert added == pytest.approx([0, 0, 0, 50, 100, 100, 600, 1100, 1100])
    assert side_effects(book, written) == []


@pytest.mark.parametrize(("sign", "first"), [(">", 4), (">=", 3), ("<", 3), ("<=", 4)])
def test_a_comparison_of_counts_is_exact(sign, first):
    book = with_written(BLANK, f"IF people {sign} 3 THEN speed += 1")
    counts = np.arange(7)
    assert book.predict(rows(people=counts)).tolist() == [*((counts >= first) == (">" in sign))]


@pytest.mark.parametrize("then", ["speed += 1\nSTART speed AT 0", "speed = 1"])
@pytest.mark.parametrize(
    ("comparison", "truths"),
    [("> 0", [0, 1, 1]), ("<= 0", [1, 0, 0]), (">= 360", [0, 0, 1]), ("< 360", [1, 1, 0])],
)
def test_a_comparison_can_tell_the_end_of_a_range_from_the_rest(then, comparison, truths):
    declared = "INPUT slag: range 0 to 360\nOUTPUT speed: range 0 to 1"
    book = RuleBook.parse(f"IF slag {comparison} THEN {then}\n{declared}")
    assert book.strengths(np.array([[0.0], [50], [360]]))[0] == pytest.approx(truths, abs=0.001)


def test_a_comparison_within_another_rules_edge_says_what_it_changed():
    written = with_written(USED, "IF temperature > 17 THEN speed += 1")
    (said,) = side_effects(USED, written)
    assert said.startswith("In rule 1, temperature IS high now means at or over 18.8")
    assert said.endswith("It meant at or over 17.5, fully from 20.")


def test_a_comparison_uses_the_terms_that_are_there():
    edge, knot = (with_written(USED, f"IF temperature > {n} THEN speed += 1") for n in (12.5, 20))
    assert str(edge.rules[1].conditions[0]) == "temperature IS AT LEAST medium"
    asked = rows(temperature=[19, 20, 21])
    assert knot.predict(asked) - USED.predict(asked) == pytest.approx([0, 0, 1])


def test_a_rule_that_replaces_another_says_so():
    written = with_written(USED, "IF temperature = high THEN speed += 1")
    assert side_effects(USED, written) == [f"This replaced rule 1, which said: {USED.rules[0]}"]


def test_a_case_and_a_rewritten_rule_can_compare_too():
    cases = RuleBook.parse("IF x > 0.3 THEN y = 1\nINPUT x: range 0 to 1\nOUTPUT y: range 0 to 1")
    assert cases.strengths(np.array([[0.2], [0.3], [0.4]]))[0] == pytest.approx(
        [0, 0.5, 1], abs=0.01
    )
    rewritten = with_rewritten(USED, 1, "if temperature > 30 then speed += 2")
    assert str(rewritten.rule(1)) == "IF temperature IS over_30 THEN speed RISES BY 2"


@pytest.mark.parametrize(
    ("attempt", "asked", "added"),
    [
        (
            "IF temperature between 20 and 30 THEN speed += 5",
            {"temperature": [15, 25, 35]},
            [0, 5, 0],
        ),
        (
            "IF temperature > 20 AND temperature < 30 THEN speed += 5",
            {"temperature": [15, 25, 35]},
            [0, 5, 0],
        ),
        (
            "IF room in (hall, office) THEN reduce speed by 50",
            {"room": ["office", "kitchen"]},
            [-50, 0],
        ),
        ("IF 20 < temperature < 30 THEN speed += 5", {"temperature": [15, 25, 35]}, [0, 5, 0]),
        ("IF room = hall THEN increase speed by 20", {"room": ["hall", "office"]}, [20, 0]),
        ("temperature > 30 -> speed +100", {"temperature": [29, 31]}, [0, 100]),
        ("IF temperature > 30,5 THEN speed += 1", {"temperature": [30.5]}, [0.5]),
        ("IF people > 3 THEN speed = 900", {"people": [3, 4]}, [0, 900]),
        ("IF NOT room = hall THEN speed += 1", {"room": ["hall", "office"]}, [0, 1]),
        ("IF not (temperature > 30) THEN speed += 1", {"temperature": [29, 31]}, [1, 0]),
        ("IF temperature isn't above 30 THEN speed += 1", {"temperature": [29, 31]}, [1, 0]),
        ("IF room != hall THEN increase speed by 1", {"room": ["hall", "office"]}, [0, 1]),
        ("unless room = hall, speed += 1", {"room": ["hall", "office"]}, [0, 1]),
        (
            "IF people > 3 && not room = hall THEN speed += 1",
            {"people": [4, 4, 3], "room": ["hall", "office", "office"]},
            [0, 1, 0],
        ),
        (
            "IF people > 3 || room = office THEN speed += 1",
            {"people": [4, 0, 0], "room": ["hall", "office", "hall"]},
            [1, 1, 0],
        ),
        (
            "IF temperature not between 20 and 30 THEN speed += 5",
            {"temperature": [15, 25, 35]},
            [5, 0, 5],
        ),
        (
            "IF temperature < 20 || temperature > 30 THEN speed += 5",
            {"temperature": [15, 25, 35]},
            [5, 0, 5],
        ),
        ("IF 30 > temperature THEN speed += 1", {"temperature": [29, 31]}, [1, 0]),
        ("IF temperature exceeds 30 THEN speed += 1", {"temperature": [29, 31]}, [0, 1]),
        ("IF temperature up to 30 THEN speed += 1", {"temperature": [29, 31]}, [1, 0]),
        ("IF people > 3 THEN speed += 5 ELSE speed -= 2", {"people": [3, 4]}, [0, 5]),
        ("IF temperature > 10 THEN raise speed by 1", {"temperature": [10, 11]}, [0, 1]),
        (
            "IF room = hall AND 20 < temperature < 30 THEN speed += 5",
            {"temperature": [15, 25, 35, 25], "room": ["hall", "hall", "hall", "office"]},
            [0, 5, 0, 0],
        ),
        ("IF temperature < 300 THEN speed += 1", {"temperature": [10, 40]}, [1, 0]),
    ],
)
def test_other_attempts_get_lines_that_work_and_mean_the_same(attempt, asked, added):
    with pytest.raises(FuzzywebError, match="for example: ") as refusal:
        with_written(BLANK, attempt)
    book = with_written(BLANK, str(refusal.value).partition("for example: ")[2])
    assert book.predict(rows(**asked)) == pytest.approx(added)


@pytest.mark.parametrize(
    ("start", "attempt", "advised"),
    [
        ("speed AT 400", "speed decreases by 10%", "speed FALLS BY 40"),
        ("speed AT 400", "speed * 1.5", "speed RISES BY 200"),
        ("speed AT 400", "speed halves", "speed FALLS BY 200"),
        (None, "odds of bad increase by 150%", "ODDS OF bad TIMES 2.5"),
        (None, "odds of good * 3", "ODDS OF good TIMES 3"),
        (None, "odds of bad divided by 4", "ODDS OF bad TIMES 0.25"),
        (None, "bad is less likely", "ODDS OF bad TIMES 0.5"),
        (None, "risk is not bad", "ODDS OF bad TIMES 0.5"),
    ],
)
def test_a_factor_is_advised_in_the_books_own_way(start, attempt, advised):
    book = with_written(BLANK, f"START {start}") if start else LOANS
    with pytest.raises(FuzzywebError, match=f"for example: IF room IS hall THEN {advised}$"):
        with_written(book, f"IF room = hall THEN {attempt}")


def test_a_word_in_the_targets_name_is_no_verb():
    book = RuleBook.parse(f"START speed AT 400{VOCABULARY}".replace("speed", "drop_factor"))
    with pytest.raises(FuzzywebError, match=r"THEN drop_factor RISES BY 5$"):
        with_written(book, "IF room = hall THEN raise drop_factor by 5")


@pytest.mark.parametrize(
    "condition",
    [
        "temperature IS hot",
        "temperature IS slow",
        "room IS ale",
        "room IS wing",
        "pressure IS low",
    ],
)
def test_no_hint_is_a_word_of_another_meaning(condition):
    with pytest.raises(FuzzywebError, match="unknown") as refusal:
        with_written(USED, f"IF {condition} THEN speed RISES BY 1")
    assert "Did you mean" not in str(refusal.value)


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("temperature IS hihg", "Did you mean high"),
        ("room == 'kitchen'", "Did you mean kitchen"),
        ("temperature = 10", "as in temperature > 10 or temperature <= 10,"),
        ("temperature >= 10", "would tell no rows apart"),
        ("temp > 30", "Did you mean temperature"),
        ("temperature > 300", "runs from 10 to 40.5"),
        ("temperature > 30 lb", "not a number of temperature"),
        ("temperature > 30 OR people > 2", "Write a rule for each"),
        ("room != hall OR room != office", "Write a rule for each"),
    ],
)
def test_what_cannot_be_meant_is_refused_with_the_cause(condition, cause):
    with pytest.raises(FuzzywebError, match=cause):
        with_written(USED, f"IF {condition} THEN speed RISES BY 1")
