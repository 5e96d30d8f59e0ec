"""Books with any names and numbers, in the engines that are quick to start."""

import numpy as np
from hypothesis import given, settings

from fuzzyweb import FuzzywebError
from tests.exports import engines
from tests.exports.books import rows_for
from tests.rules.strategies import books

EXAMPLES = settings(max_examples=60)


def assert_close(book, rows, outputs):
    """Values of 1e30 may cancel, so errors are measured against the largest of them."""
    scale = max(np.abs(book.consequents).max(), 1)
    assert engines.errors(book, rows, outputs).max() < 1e-9 * scale


@EXAMPLES
@given(books())
def test_the_python_file_agrees_with_the_book(book):
    rows, model = rows_for(book, 30), {}
    exec(book.export("python"), model)
    predict = model.get("probabilities", model["predict"])
    answers = [predict(row) for row in rows.to_dict("records")]
    outputs = [list(answer.values()) for answer in answers] if book.class_target else answers
    assert_close(book, rows, np.reshape(outputs, (len(rows), -1)))


@EXAMPLES
@given(books())
def test_the_query_agrees_with_the_book_or_names_what_sql_cannot_hold(book):
    rows = rows_for(book, 30)
    try:
        query = book.export("sql")
    except FuzzywebError as error:
        refusal = str(error)
    else:
        used = rows[[variable.name for variable in book.used_inputs]]
        table = engines.query_sqlite(query, used)
        return assert_close(book, rows, engines.sql_outputs(book, table))
    assert "letter case" in refusal or "NUL" in refusal
