"""Every export that takes text matches a category's other spellings as the library does."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fuzzyweb.rules.rows.schema import ColumnFormat, Schema
from fuzzyweb.rules.variables import CategoryInput, NumberTarget
from tests.exports import engines
from tests.exports.books import book_of


def sql(query):
    return lambda book, rows, _: engines.sql_answers(book, query(book.export("sql"), rows))


ENGINES = {
    "python": engines.python,
    "c": engines.gcc,
    "sqlite": sql(engines.query_sqlite),
    "duckdb": sql(engines.query_duckdb),
    "postgres": sql(engines.query_postgres),
    "workbook": lambda book, rows, folder: engines.Workbook(book, folder).answers(rows),
}

NAMES = [
    pytest.param(name, marks=[pytest.mark.postgres] * (name == "postgres")) for name in ENGINES
]

# Categories, then cells with the place of the category that each one means, or None.
CASES = {
    "words": (
        ("New York", "", "Zürich", "AA", "aa", "NO"),
        {" new york ": 0, "NEW YORK": 0, "NA": 1, " ": 1, "zürich": 2, "AA": 3, "aa": 4}
        | {"Aa": None, "0": None, "no": 5, "New": None, "New Yorker": None},
    ),
    "numbers": (("007", "4", "2.5"), {7.0: 0, 4.0: 1, 2.5: 2, 3.0: None}),
    "whole numbers": (("007", "4"), {7: 0, 4: 1, 3: None}),
    "truths as numbers": (("False", "True"), {0: 0, 1: 1, 2: None}),
    "truths": (("no", "yes"), {False: 0, True: 1}),
    "NA as a category": (("NA", ""), {"NA": 0, "n/a": 1}),
}


@pytest.mark.parametrize("engine", NAMES)
@pytest.mark.parametrize("case", CASES)
def test_a_cell_finds_its_category(case, engine, tmp_path):
    categories, cells = CASES[case]
    rules = [([("kind", name)], [place]) for place, name in enumerate(categories)]
    book = book_of([CategoryInput("kind", categories)], [NumberTarget("y", -1, 9)], rules, [-1])
    rows = pd.DataFrame({"kind": list(cells)})

    answers = ENGINES[engine](book, rows, tmp_path)
    expected = [-1 if place is None else place for place in cells.values()]
    assert np.round(answers.outputs[:, 0]).tolist() == expected
    engines.assert_agrees(book, rows, answers, 1e-12)


@pytest.mark.parametrize("engine", NAMES)
@pytest.mark.parametrize("cells", [["4", "-99", "3"], [4, -99, 3], [4.0, -99.0, 3.0]])
def test_a_category_s_missing_value_code_is_blank(cells, engine, tmp_path):
    rules = [([("kind", "")], [0]), ([("kind", "4")], [1])]
    book = book_of([CategoryInput("kind", ("", "4"))], [NumberTarget("y", -1, 9)], rules, [-1])
    trained = ColumnFormat("category", labels="number", missing_codes=(-99.0,))
    book, rows = replace(book, schema=Schema(formats={"kind": trained})), {"kind": cells}

    answers = ENGINES[engine](book, pd.DataFrame(rows), tmp_path)
    assert np.round(answers.outputs[:, 0]).tolist() == [1, 0, -1]
