"""The workbook, recalculated by IronCalc."""

import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError
from fuzzyweb.rules import editing, editing_terms
from fuzzyweb.rules.rows.cells import CLOCK
from fuzzyweb.rules.rows.schema import ColumnFormat, Schema
from fuzzyweb.rules.variables import CategoryInput, NumberTarget
from tests.exports import engines
from tests.exports.books import AWKWARD_NAMES, BOOKS, book_called, book_of, rows_for

N_ROWS = 60
ROW = {"weight": 3000, "x": -5, "origin": "usa", "clarity": "VS1"}


def opened(book, **options):
    return openpyxl.load_workbook(io.BytesIO(book.export("xlsx")), **options)


@pytest.mark.parametrize("name", BOOKS)
def test_pasted_rows_are_predicted_as_the_book_does(name, tmp_path):
    book = book_called(name)
    rows = rows_for(book, N_ROWS)
    for variable in set(book.inputs) - set(book.used_inputs):  # these raise no doubts here
        rows[variable.name] = getattr(variable, "fill", None)
    engines.assert_agrees(book, rows, engines.Workbook(book, tmp_path).answers(rows), 1e-9)


@pytest.mark.parametrize("name", ["mixed", "classes", "amounts", "factors", "threshold", "odds"])
def test_the_values_kept_in_the_file_are_those_of_its_formulas(name, tmp_path):
    book = book_called(name)
    workbook = engines.Workbook(book, tmp_path)
    workbook.model.evaluate()
    kept = opened(book, data_only=True)["Predict"].iter_rows(max_row=3, values_only=True)
    for line, calculated in zip(kept, workbook.cells("Predict", 3), strict=True):
        for value, expected in zip(line, calculated, strict=True):
            is_number = isinstance(expected, float)
            assert value == (
                pytest.approx(expected, 1e-9) if is_number else None if expected == "" else expected
            )
    assert line[0] is None


def test_a_sheet_of_full_length_predicts_down_to_its_last_row(tmp_path, monkeypatch):
    monkeypatch.undo()
    book = book_called("tiny")
    rows = rows_for(book, 1000)
    engines.assert_agrees(book, rows, engines.Workbook(book, tmp_path).answers(rows), 1e-9)


def place_of(workbook, sheet, value):
    ((row, column),) = np.argwhere(np.array(workbook.cells(sheet), object) == value)
    return sheet, row, column


@pytest.mark.parametrize(
    ("name", "sheet", "old", "new", "edit"),
    [
        ("amounts", "Rules", 12.6, -2, lambda b: editing.with_output(b, 1, 0, -2)),
        ("factors", "Rules", 5000, 3000, lambda b: editing.with_output(b, 0, 0, 3000)),
        ("odds", "Rules", 2.4, 0.1, lambda b: editing.with_output(b, 1, 0, 0.1)),
        ("threshold", "Rules", 0.2, 0.6, lambda b: editing.with_threshold(b, 0.6, 1)),
        ("mixed", "Rules", 0.35, 0.01, lambda b: editing.with_weight(b, 2, 0.01)),
        (
            "factors",
            "Terms",
            3220,
            2000,
            lambda b: editing_terms.with_term_moved(b, "weight", "medium", 2000),
        ),
    ],
)
def test_changing_a_number_changes_the_results_as_editing_the_book_does(
    name, sheet, old, new, edit, tmp_path
):
    book = book_called(name)
    rows, workbook = rows_for(book, N_ROWS), engines.Workbook(book, tmp_path)
    before = workbook.answers(rows)
    workbook.type(*place_of(workbook, sheet, old), new)
    after = workbook.answers(rows)
    assert after.labels != before.labels
    engines.assert_agrees(edit(book), rows, after._replace(uncovered=None), 1e-9)


def test_each_rule_has_its_part_and_each_row_its_doubts(tmp_path):
    book = replace(book_called("factors"), schema=Schema(formats={"x": ColumnFormat(unit="%")}))
    changes = [{}, dict.fromkeys(ROW), {"origin": "mars", "weight": 9000}, {"weight": "heavy"}]
    rows = pd.DataFrame([ROW | change for change in [*changes, {"weight": "NA", "x": -0.09}]])
    table = engines.Workbook(book, tmp_path).predict(rows)

    assert table["rule 1 times"][0] == pytest.approx(1.35 ** ((3000 - 1850) / (3220 - 1850)))
    assert table["start"][0] == 5000
    assert table["predicted_price"][1] == pytest.approx(book.predict(rows[1:2])[0])
    assert table["predicted_price"][3] == "#VALUE!"
    assert table["doubts"].str.strip().tolist() == [
        "",
        "weight is blank. x is blank. origin is blank. clarity is blank.",
        "weight is far outside its range. origin is unseen.",
        "weight is not a number.",
        "weight is blank. x could be read in two ways: write it as 45%.",
    ]


@pytest.mark.parametrize(("unit", "factor"), [("%", 100), (CLOCK, 24)])
def test_per_cent_and_time_cells_are_read_as_shown_and_so_are_bare_numbers(unit, factor, tmp_path):
    book = replace(book_called("factors"), schema=Schema(formats={"x": ColumnFormat(unit=unit)}))
    rows = pd.DataFrame([ROW | {"x": x} for x in (-7.5, -2, -5, -4.25, -100)])
    for pasted in (rows, rows.assign(x=rows["x"] / factor)):
        table = engines.Workbook(book, tmp_path).predict(pasted)
        assert table["predicted_price"].tolist() == pytest.approx(book.predict(rows))
        assert table["doubts"].tolist() == [*[""] * 4, "x is far outside its range. "]


@pytest.mark.parametrize("place", [0, 3, 6])
def test_rows_of_the_training_table_fit_with_its_ids_and_notes(place, tmp_path):
    others = ["id", "weight", "note", "x", "origin", "clarity"]
    columns = [*others[:place], "price", *others[place:]]
    book = replace(book_called("factors"), schema=Schema(tuple(columns)))
    rows = pd.DataFrame([ROW | {"id": n, "note": "-", "price": 9, "x": -n} for n in range(2, 6)])
    workbook = engines.Workbook(book, tmp_path)
    for pasted in (others, columns):
        table = workbook.predict(rows, pasted)
        if pasted[: len(others)] == others:
            assert table["predicted_price"].tolist() == pytest.approx(book.predict(rows))
            assert set(table["doubts"]) == {""}
        else:
            assert set(table["predicted_price"]) == {""}
            assert table["doubts"].str.contains("paste the rows without the target").all()


def test_users_text_is_whole_and_never_a_formula():
    workbook = opened(book_called("awkward"))
    cells = [cell for sheet in workbook for line in sheet.iter_rows(max_row=200) for cell in line]
    formulas = [cell for cell in cells if cell.data_type == "f"]
    assert {cell.parent.title for cell in formulas} == {"Predict"}
    assert not any(
        cell.row == 1 or "boom" in cell.value or "1+1" in cell.value for cell in formulas
    )
    headings = {openpyxl.utils.escape.unescape(cell.value) for cell in workbook["Predict"][1]}
    assert headings > set(AWKWARD_NAMES)


def test_text_that_a_cell_would_cut_short_is_refused():
    long = "x" * 40_000
    book = book_of(
        [CategoryInput("k", (long,))], [NumberTarget("y", 0, 1)], [([("k", long)], [1])], [0]
    )
    with pytest.raises(FuzzywebError, match="32,767 characters"):
        book.export("xlsx")
