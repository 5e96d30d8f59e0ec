"""Books with any names and numbers, in the engines that are quick to start."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzyweb import FuzzywebError, RuleBook
from tests.exports import engines
from tests.exports.books import rows_for, with_targets
from tests.rules.strategies import KINDS, books


def with_wide_range(book):
    """A narrow range holds most sums at its ends, and so hides their errors."""
    low, high = (1e-100, 1e100) if book.link == "log" else (-1e31, 1e31)
    return with_targets(book, *(replace(t, low=low, high=high) for t in book.targets))


def assert_close(book, rows, outputs, faintest=0):
    """Values of 1e30 may cancel, so a sum may be off by a share of what its own row added up.

    A Gaussian that has died away may still have the truth `faintest`.
    """
    values, outputs = engines.encoded(book, rows), np.asarray(outputs, float)
    assert np.isfinite(outputs).all()
    if book.link != "identity":
        return np.testing.assert_allclose(outputs, book.evaluate(values), rtol=1e-9)
    shares = book.shares(values)
    stray = faintest * shares[-1] / book.otherwise.weight * (book.form == "cases")
    slack = np.abs(book.consequents).T @ (1e-12 * shares + stray)
    least, most = (book.outputs_of(book.scores(values) + sign * slack) for sign in (-1, 1))
    np.testing.assert_array_equal(outputs, outputs.clip(least, most))


def assert_python_agrees(book, rows):
    exec(book.export("python"), model := {})
    predict = model.get("probabilities", model["predict"])
    answers = [predict(row) for row in rows.to_dict("records")]
    outputs = [list(answer.values()) for answer in answers] if book.class_target else answers
    assert_close(book, rows, np.reshape(outputs, (len(rows), -1)))


def assert_sql_agrees_or_names_what_it_cannot_hold(book, rows):
    try:
        query = book.export("sql")
    except FuzzywebError as error:
        refusal = str(error)
    else:
        used = rows[[variable.name for variable in book.used_inputs]]
        table = engines.query_sqlite(query, used)
        return assert_close(book, rows, engines.sql_outputs(book, table), faintest=1e-21)
    assert "letter case" in refusal or "NUL" in refusal


def assert_exports_agree(book):
    rows = rows_for(book, 30)
    assert_python_agrees(book, rows)
    assert_sql_agrees_or_names_what_it_cannot_hold(book, rows)


@pytest.mark.parametrize("kind", KINDS, ids=str)
@settings(max_examples=30)
@given(data=st.data())
def test_the_python_file_and_the_query_agree_with_the_book(kind, data):
    book = data.draw(books([kind]))
    assert_exports_agree(book)
    if book.is_held_to_range:
        assert_exports_agree(with_wide_range(book))


def test_categories_with_spaces_around_them_are_matched_as_in_the_book():
    """A cell is trimmed first. So it finds the first of these, and neither of the others."""
    book = RuleBook.parse("""
        START y AT 0
        IF town IS "Örebro " THEN y RISES BY 1
        IF town IS " a" THEN y RISES BY 2
        INPUT town: one of "Örebro ", " a", "a "
        OUTPUT y: range 0 to 3
    """)
    assert_exports_agree(book)
