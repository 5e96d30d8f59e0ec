import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.consequents import Consequent
from fuzzyweb.rules.editing import with_switch
from fuzzyweb.rules.editing_terms import with_term_renamed
from fuzzyweb.rules.file_format.storage import dumps, loads
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.text.parsing import MAX_CHARACTERS, with_rewritten, with_written, written_form
from fuzzyweb.rules.variables import CategoryInput, ClassTarget
from tests.rules.samples import BOOKS, CARS, CARS_TEXT, FAN, LOANS, PRICES, WEATHER
from tests.rules.strategies import books

TEXT = """\
IF water IS high AND "age (days)" IS NOT low THEN strength IS 20 (weight 0.5)
IF origin IS usa THEN strength IS 35.5
OTHERWISE strength IS 30 (weight 0.001)

INPUT water: range 100 to 250, blank 180, missing -200
  TERM high: centre 220, width 30, flat above  # at or over 195, fully from 220
INPUT "age (days)": range 1 to 365, blank 28
  TERM low: centre 3, width 20, flat below  # at or under 19.7, fully up to 3
INPUT origin: one of BLANK, usa
OUTPUT strength: range 2 to 80
"""
BOOK = RuleBook.parse(TEXT)


def test_the_printed_form():
    assert str(BOOK).startswith(TEXT)


def test_the_printed_form_of_effects():
    assert str(CARS).startswith(CARS_TEXT)
    assert "START + sum(strength * amount)" in str(CARS)


@settings(max_examples=120)
@given(books())
def test_printing_then_parsing_gives_any_book_back(book):
    for rule in book.rules:
        rewritten = with_rewritten(book, rule.number, str(rule))
        assert rewritten.rule(rule.number) == replace(rule, pin="whole")
    again = RuleBook.parse(str(book))
    assert str(again) == str(book)
    assert [rule.consequent for rule in again.all_rules] == [r.consequent for r in book.all_rules]
    assert (again.threshold, again.monotone) == (book.threshold, book.monotone)
    assert repr(again.targets) == repr(book.targets)  # 1, 1.0 and True are equal, but print apart
    for name, term in book.used_terms:
        read, printed = again.input(name), book.input(name)
        if hasattr(read, "terms") and term:
            assert read.term(term) == replace(printed.term(term), pinned=True)
        assert replace(read, **_no_terms(read)) == replace(printed, **_no_terms(printed))
        assert again.schema.format(name) == book.schema.format(name)


def _no_terms(variable):
    return {"terms": ()} if hasattr(variable, "terms") else {}


@pytest.mark.parametrize("classes", [(7, 8), ("7", "8"), (False, True), (0.5, 4.0), (7, "x")])
def test_classes_keep_their_type(classes):
    targets = (ClassTarget("y", classes),)
    start = Rule((), Consequent(targets, (2, 1), "effects", "softmax"))
    again = RuleBook.parse(str(RuleBook(CARS.inputs, targets, (), start)))
    assert repr(again.class_target.classes) == repr(classes)


def test_names_that_hold_the_syntax_s_own_words_need_no_quotes():
    book = RuleBook.parse("""
        START time of day AT 1
        IF visits IS at least once AND at home IS one THEN time of day RISES BY 2
        INPUT visits: one of never, at least once
        INPUT at home: one of one, two
        OUTPUT time of day: range 0 to 24
    """)
    assert book.predict({"visits": "at least once", "at home": "one"}) == [3]


@pytest.mark.parametrize(
    ("book", "condition", "meaning"),
    [
        (CARS, "weight IS low", "at or under 2,535, fully up to 1,850"),
        (CARS, "weight IS medium", "2,535 to 4,180, fully at 3,220"),
        (CARS, "weight IS AT LEAST medium", "at or over 2,535, fully from 3,220"),
        (CARS, "weight IS AT MOST medium", "at or under 4,180, fully up to 3,220"),
        (CARS, "weight IS AT MOST high", "any value"),
        (CARS, "weight IS NOT AT LEAST medium", "at or under 2,535, fully up to 1,850"),
        (CARS, "weight IS NOT low", "at or over 2,535, fully from 3,220"),
        (CARS, "weight IS NOT medium", "up to 2,535 or from 4,180, not at all at 3,220"),
        (CARS, "year IS NOT high", "at or under 1976, fully up to 1972"),
        (CARS, "weight IS BLANK", ""),
        (CARS, "origin IS usa", ""),
        (LOANS, "savings IS AT LEAST some", "some, plenty"),
        (LOANS, "savings IS NOT AT LEAST some", "blank, none"),
        (LOANS, "savings IS NOT AT MOST none", "blank, some, plenty"),
        (FAN, "heat IS mild", "15.84 to 24.16, fully at 20"),
        (FAN, "heat IS hot", "at or over 23.34, fully from 30"),
        (FAN, "heat IS NOT hot", "at or under 23.34, not at all from 30"),
    ],
)
def test_a_condition_says_what_it_means(book, condition, meaning):
    written = with_written(replace(book, rules=()), f"IF {condition} THEN ?")
    assert written.meaning(written.rules[0].conditions[0]) == meaning


def test_terms_that_are_named_by_a_value_still_have_a_meaning():
    book = RuleBook.parse(CARS_TEXT.replace(" low", " under_46").replace(" high", " over_46"))
    assert book.term_meaning("year", "over_46") == "at or over 1976, fully from 1980"


def test_a_unit_is_printed_and_read():
    book = RuleBook.parse(CARS_TEXT.replace("blank 2800", "blank 2800 (unit lb, decimal comma)"))
    assert book.term_meaning("weight", "low") == "at or under 2,535 lb, fully up to 1,850"
    row = {"year": 1980, "origin": "usa"}
    assert book.predict(row | {"weight": "1.850 lb"}) == book.predict(row | {"weight": 1850})
    with pytest.raises(FuzzywebError, match="kg"):
        book.predict(row | {"weight": "900 kg"})


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("IF a IS low THEN y IS 3", "cases"),
        ("IF a IS low THEN y IS ?", "cases"),
        ("otherwise y is 3", "cases"),
        ("INPUT a\nTERM low: centre 1, width 2", "cases"),
        ("IF a IS low THEN y FALLS BY 3", "effects"),
        ('IF a IS low THEN ODDS OF "is" TIMES ?', "effects"),
        ("START y AT 3", "effects"),
        ("INPUT a\nTERM low: at 1", "effects"),
        ("IF a IS low THEN ?", None),
        ("# nothing", None),
    ],
)
def test_the_form_of_a_text(text, form):
    assert written_form(text) == form


@pytest.mark.parametrize(
    ("book", "text", "advice"),
    [
        (CARS, "IF year IS high THEN mpg IS 31.5", "IF year IS high THEN mpg RISES BY 11.5"),
        (CARS, "IF year IS high THEN mpg TIMES 0.5", "IF year IS high THEN mpg FALLS BY 10"),
        (CARS, "OTHERWISE mpg IS 25", "START mpg AT 25"),
        (CARS, "INPUT year\nTERM mid: centre 1975, width 3", "TERM mid: at 1975"),
        (PRICES, "IF year IS low THEN price RISES BY 500", "IF year IS low THEN price TIMES 1.1"),
        (LOANS, "IF months IS low THEN risk IS good", "IF months IS low THEN ODDS OF good TIMES 2"),
        (FAN, "IF heat IS hot THEN fan RISES BY 5", "IF heat IS hot THEN fan IS 15"),
        (FAN, "START fan AT 5", "OTHERWISE fan IS 5 (weight 0.001)"),
        (WEATHER, "IF heat IS hot THEN ODDS OF sun TIMES 3", "IF heat IS hot THEN sky IS sun"),
    ],
)
def test_the_other_form_is_answered_with_how_to_say_it(book, text, advice):
    with pytest.raises(FuzzywebError, match=f"{re.escape(advice)}$"):
        with_written(book, text)


@pytest.mark.parametrize(
    ("book", "text", "message"),
    [
        (CARS, "IF year IS low THEN mpg RISES BY 1 (weight 0.5)", "An effect has no weight"),
        (CARS, "IF origin IS AT LEAST usa THEN ?", "column 1: AT LEAST and AT MOST need"),
        (CARS, "IF year IS ONE OF low, high THEN ?", "ONE OF is for categories"),
        (CARS, "IF year IS medium THEN ?", "Its terms are low, high. Use one of them"),
        (CARS, "THRESHOLD mpg: 20%", "needs a target with two classes"),
        (CARS, "MONOTONE origin: rising", "categories have no order"),
        (
            CARS,
            "INPUT origin: one of usa, japan, europe (in order)",
            "not have origin in this order",
        ),
        (CARS, "INPUT weight\nTERM light: at 1850", "'low' and 'light' are at the same value"),
        (FAN, "MONOTONE heat: rising", "Only effects"),
        (FAN, "IF heat IS AT LEAST hot THEN ?", "Write heat IS hot"),
        (LOANS, "THRESHOLD bad: 20", "above 0 and below 1"),
        (LOANS, "IF months IS low THEN ODDS OF bad TIMES 0", "above zero"),
        (LOANS, "IF months IS low THEN bad TIMES 2", "such as ODDS OF bad TIMES 2"),
    ],
)
def test_what_a_form_cannot_say_is_refused(book, text, message):
    with pytest.raises(FuzzywebError, match=re.escape(message)):
        with_written(book, text)


def test_a_question_mark_leaves_the_number_to_training():
    for then in ("?", "mpg RISES BY ?"):
        rule = with_written(CARS, f"IF origin IS usa THEN {then}").rules[-1]
        assert (rule.values, rule.pin) == ((0,), "conditions")


def test_a_written_rule_takes_the_number_of_the_one_that_it_replaces():
    text = "IF origin IS ONE OF japan, europe AND weight IS AT MOST medium THEN mpg RISES BY 1"
    for book in (CARS, with_switch(CARS, 3, on=False)):
        book = with_written(book, text)
        assert (len(book.rules), book.off, book.rule(3).values) == (3, (), (1,))


def unpinned(book):
    inputs = [
        replace(v, terms=tuple(replace(t, pinned=False) for t in v.terms)) for v in book.inputs[:2]
    ]
    return replace(book, inputs=(*inputs, *book.inputs[2:]))


def test_a_standard_word_is_made_for_an_input_that_no_rule_uses():
    blank = replace(unpinned(CARS), rules=())
    book = with_written(blank, "IF year IS medium THEN ?\nIF year IS very_high THEN ?")
    assert [(t.name, t.centre) for t in book.input("year").terms[::2]] == [
        ("very_low", 1972),
        ("medium", 1976),
        ("very_high", 1980),
    ]
    with pytest.raises(FuzzywebError, match="Its terms are low, high"):
        with_written(unpinned(CARS), "IF year IS medium THEN ?")


def test_low_and_high_find_the_two_values_of_an_input():
    book = with_term_renamed(CARS, "year", "high", "1980")
    assert with_written(book, "IF year IS high THEN ?").rules[-1].conditions[0].term == "1980"


def test_written_terms_replace_the_others_unless_a_rule_relies_on_those():
    text = "INPUT weight\nTERM light: at 1850\nTERM heavy: at 4000"
    blank = replace(unpinned(CARS), rules=())
    assert with_written(blank, text).input("weight").term_names == ("light", "heavy")
    book = with_written(unpinned(CARS), text.replace("1850", "1700"))
    assert book.input("weight").term_names == ("light", "low", "medium", "heavy", "high")


@pytest.mark.parametrize("form", ["effects", "cases"])
def test_the_largest_books_print_parse_save_and_load(form):
    zones = CategoryInput("zone", tuple(f"zone {n}" for n in range(5000)))
    targets = (ClassTarget("y", tuple(range(200))),)
    link = "softmax" if form == "effects" else "identity"
    base = Consequent(targets, [0.005] * 200, form, link)

    def rule(n):
        factors = [2 if place == n % 200 else 1 for place in range(200)]
        then = base.with_numbers(factors, n % 200) if form == "effects" else base
        return Rule((Condition("zone", zones.categories[n::100], "one_of"),), then, pin="whole")

    book = RuleBook((zones,), targets, tuple(map(rule, range(500))), Rule((), base, pin="whole"))
    assert RuleBook.parse(str(book)) == RuleBook.of(loads(dumps(book))) == book


def test_any_letter_case_and_spacing_is_read():
    book = with_rewritten(BOOK, 2, "  if ORIGIN   is USA then STRENGTH is 36.5  # a remark")
    assert str(book.rule(2)) == str(BOOK.rule(2)).replace("35.5", "36.5")


def test_a_rule_and_a_row_find_a_column_by_the_same_spellings():
    book = RuleBook.parse(CARS_TEXT.replace("weight", "kerb_weight"))
    written = with_written(book, "IF Kerb Weight IS high THEN mpg FALLS BY 1")
    assert str(written.rules[-1]) == "IF kerb_weight IS high THEN mpg FALLS BY 1"
    assert written.predict({"Kerb Weight": 5140, "year": 1980, "origin": "usa"}) == [19]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "IF watr IS high THEN strength IS 1",
            "column 4: unknown input: watr. Did you mean water?",
        ),
        ("\nIF water IS hihg THEN strength IS 1", "Line 2, column 13: unknown term of water"),
        ("IF water IS high THEN strenght IS 1", "Did you mean strength?"),
        ("IF water IS high THEN strength IS lots", "column 35: expected a number"),
        ("IF water IS high THEN strength IS nan", "expected a finite number"),
        ("IF water IS high OR origin IS usa THEN strength IS 1", "Write a rule for each"),
        ("IF water IS high THEN strength IS 1 (weight 2)", "A weight must be from"),
        ("IF water IS high AND water IS high THEN strength IS 1", "'water' appears 2 times"),
        ("IF origin IS usa THEN strength IS 1\n" * 2, "Line 2, column 1: an earlier line"),
        pytest.param("#" * (MAX_CHARACTERS + 1), "limited to 5,000,000", id="too long"),
    ],
)
def test_a_mistake_is_reported_with_its_place(text, message):
    with pytest.raises(FuzzywebError, match=re.escape(message)):
        with_written(BOOK, text)


@settings(max_examples=250)
@given(st.sampled_from(list(BOOKS.values())), st.data())
def test_damaged_text_is_refused_or_is_a_book_that_prints_and_predicts(whole, data):
    words = re.findall(r"\S+|\n", re.sub("#.*", "", str(whole)))
    junk = st.sampled_from([*words, "", "?", "1e999", "-0", "0", "OR", "%", '"\\x"']) | st.text()
    changes = data.draw(st.dictionaries(st.integers(0, len(words) - 1), junk, max_size=2))
    text = " ".join(changes.get(place, word) for place, word in enumerate(words))
    for read in (RuleBook.parse, lambda text: with_written(whole, text)):
        try:
            book = read(text)
        except FuzzywebError:
            continue
        assert np.isfinite(book.evaluate(np.zeros((1, len(book.inputs))))).all()
        assert str(RuleBook.parse(str(book))) == str(book)
