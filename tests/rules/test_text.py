import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.parsing import MAX_CHARACTERS, parse_rule, with_written
from tests.rules.strategies import books

TEXT = """\
IF water IS high AND "age (days)" IS NOT low THEN strength IS 20 (weight 0.5)
IF origin IS usa THEN strength IS 35.5
OTHERWISE strength IS 30 (weight 0.001)

INPUT water: range 100 to 250, blank 180, missing -200
  TERM high: centre 220, width 30, flat above
INPUT "age (days)": range 1 to 365, blank 28
  TERM low: centre 3, width 20, flat below
INPUT origin: one of BLANK, usa
OUTPUT strength: range 2 to 80
"""
BOOK = RuleBook.parse(TEXT)


def test_the_printed_form():
    assert str(BOOK).startswith(TEXT)


@settings(max_examples=150)
@given(books())
def test_printing_then_parsing_gives_any_rule_back(book):
    assert [parse_rule(str(rule), book) for rule in book.rules] == list(book.rules)
    again = RuleBook.parse(str(book))
    assert list(map(str, again.all_rules)) == list(map(str, book.all_rules))
    for name, term in book.used_terms:
        read, printed = again.input(name), book.input(name)
        if hasattr(read, "terms"):
            assert vars(read.term(term)) == vars(printed.term(term)) | {"pinned": True}
        assert vars(read) | {"terms": ()} == vars(printed) | {"terms": ()}


def test_any_letter_case_and_spacing_is_read():
    rule = parse_rule("  if ORIGIN   is USA then STRENGTH is 35.5  # a remark", BOOK)
    assert str(rule) == str(BOOK.rules[1])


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
        ("IF water IS high OR origin IS usa THEN strength IS 1", "expected AND or THEN"),
        ("IF water IS high THEN strength IS 1 (weight 2)", "A weight must be from"),
        ("IF water IS high AND water IS high THEN strength IS 1", "'water' appears 2 times"),
        ("IF origin IS usa THEN strength IS 1\n" * 2, "Line 2, column 1: an earlier line"),
        pytest.param("#" * (MAX_CHARACTERS + 1), "limited to 2,000,000", id="too long"),
    ],
)
def test_a_mistake_is_reported_with_its_place(text, message):
    with pytest.raises(FuzzywebError, match=re.escape(message)):
        with_written(BOOK, text)


WORDS = re.findall(r"\S+|\n", TEXT)


@settings(max_examples=400)
@given(
    st.dictionaries(
        st.integers(0, len(WORDS) - 1),
        st.sampled_from([*WORDS, "", "?", "1e999", "-0", "0", "OR", "%", '"\\x"']) | st.text(),
        max_size=3,
    )
)
def test_damaged_text_is_a_working_book_or_our_own_error(changes):
    text = " ".join(changes.get(place, word) for place, word in enumerate(WORDS))
    for read in (RuleBook.parse, lambda text: with_written(BOOK, text)):
        with suppress(FuzzywebError):
            book = read(text)
            row = dict.fromkeys(book.input_names, 1)
            assert book.explain(row).share.sum() == pytest.approx(1)
