from dataclasses import replace
from itertools import combinations, product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzyweb import RuleBook
from fuzzyweb.rules.editing import with_consequent
from fuzzyweb.rules.text.parsing import with_written
from tests.rules.samples import CARS, LOANS

TERMS = "range 0 to 2\nTERM low: at 0\nTERM medium: at 1\nTERM high: at 2"


def book_of(rules, names="abc"):
    inputs = "".join(f"INPUT {name}: {TERMS}\n" for name in names)
    return RuleBook.parse(
        f"START y AT 0\n{rules}\n{inputs}OUTPUT y: range -999 to 999\nMONOTONE a: rising"
    )


def test_an_edit_that_breaks_the_promise_is_named():
    book = with_written(CARS, "MONOTONE weight: falling")
    assert book.monotone_breaks() == []
    assert with_consequent(book, 3, [-6]).monotone_breaks() == [
        "Not monotone: mpg should never rise with weight, but the change from 3,220 to 5,140 is "
        "+6 where origin is europe. Here rule 3 goes the wrong way."
    ]


def test_two_classes_and_ordered_categories():
    assert replace(LOANS, monotone={"months": 1, "savings": -1}).monotone_breaks() == []
    (sentence,) = replace(LOANS, monotone={"savings": 1}).monotone_breaks()
    assert "odds of bad should never fall with savings" in sentence
    assert "from none to some is ×0.333" in sentence


def test_a_rule_that_others_make_up_for_is_no_break():
    rules = """
        IF a IS high THEN y FALLS BY 0.3
        IF a IS high AND b IS low THEN y RISES BY 0.1
        IF a IS high AND b IS NOT low THEN y RISES BY 0.1
        IF a IS high AND c IS AT LEAST low THEN y RISES BY 0.2
    """
    assert book_of(rules).monotone_breaks() == []
    assert "where b is blank" in "".join(
        book_of(rules + "IF a IS high AND b IS BLANK THEN y FALLS BY 0.01").monotone_breaks()
    )


def test_rules_too_entangled_to_check_are_not_passed():
    names = [f"x{n}" for n in range(24)]
    rules = [
        f"IF a IS high AND {first} IS low AND {second} IS high THEN y FALLS BY 1"
        for first, second in combinations(names, 2)
    ]
    (sentence,) = book_of("\n".join(rules), ["a", *names]).monotone_breaks()
    assert sentence.startswith("Not checked")


WORDS = ["low", "medium", "high", "AT LEAST medium", "NOT medium", "BLANK"]
rules = st.tuples(
    st.dictionaries(st.sampled_from("abc"), st.sampled_from(WORDS), min_size=1), st.integers(-2, 4)
).map(
    lambda rule: (
        f"IF {' AND '.join(f'{name} IS {word}' for name, word in rule[0].items())} "
        f"THEN y RISES BY {rule[1]}"
    )
)


@settings(max_examples=200)
@given(st.lists(rules, max_size=6), st.integers(0, 4))
def test_a_break_is_found_exactly_when_some_prediction_falls(rules, slope):
    book = book_of("\n".join([*rules, f"IF a IS NOT low THEN y RISES BY {slope}"]))
    steps = np.linspace(0, 2, 5)
    grid = np.array(list(product(steps, [*steps, np.nan], [*steps, np.nan])))
    falls = np.diff(book.predict(grid).reshape(len(steps), -1), axis=0).min() < -1e-9
    assert bool(book.monotone_breaks()) == falls
