"""One table of awkward cells, through the library, the command line, the page and every export.

Each gives the prediction for what the cell means, or flags the row.
"""

import io
import math
import warnings
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple
from unicodedata import normalize

import pandas as pd
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.file_format.storage import dumps
from fuzzyweb.rules.rows.schema import ColumnFormat, Schema
from tests.cli.running import run
from tests.exports import engines
from tests.web.client import Client, Server

# Each number's range, its value for a blank, and how training had it.
NUMBERS = {
    "plain": (-2000, 2000, 700, ColumnFormat(decimal=".")),
    "money": (0, 5e6, 10**6, ColumnFormat(unit="$", decimal=".")),
    "share": (0, 100, 40, ColumnFormat(unit="%", decimal=".")),
    "rate": (0.2, 2.5, 1, ColumnFormat(unit="%", decimal=".")),
    "hours": (0, 24, 12, ColumnFormat(unit="h")),
    "mass": (0, 200, 80, ColumnFormat(unit="kg", decimal=".")),
    "german": (0, 5000, 900, ColumnFormat(decimal=",")),
    "switch": (0, 1, 0, ColumnFormat()),
}
CATEGORIES = {"town": ("Örebro", "New York", "usa", ""), "grade": ("2", "007", "2.5", "x")}
USUAL = {name: fill for name, (_, _, fill, _) in NUMBERS.items()} | {"town": "usa", "grade": "x"}
BLANK, INFINITE, WORD, UNSEEN = "blank", "infinite", "a word", "unseen"


class Case(NamedTuple):
    """Every tool must take a `plain` cell. A spreadsheet holds a typed one as `in_sheet`."""

    column: str
    cell: object
    meaning: object
    plain: bool = False
    in_sheet: tuple[float, str] | None = None


def cases(column, meanings, plain=False):
    return [Case(column, cell, meaning, plain) for cell, meaning in meanings.items()]


CASES = [
    *cases("plain", {12.5: 12.5, 0.5: 0.5, "12": 12, "-3.25": -3.25, " 12 ": 12}, plain=True),
    *cases("plain", dict.fromkeys([None, "NA", "#N/A", "-", "None", -99.9], BLANK), plain=True),
    *cases("plain", {"+12": 12, "1.9e3": 1900, "1E-2": 0.01, ".5": 0.5, "5.": 5, "12\t": 12}),
    *cases("plain", {"12-": -12, "(12)": -12, "−12": -12, "1,234": 1234, "１２": 12}),
    *cases("plain", {"<15": 15, ">90": 90, "1.5k": 1500, "12 kg": 12, "1e": 1}),
    *cases("plain", dict.fromkeys([math.inf, -math.inf, 1e200, "inf", "-Infinity"], INFINITE)),
    *cases("plain", {"1e999": INFINITE}),
    *cases("plain", dict.fromkeys(["true", "10-15", "1-2", "1.2.3", "1_000", "0x10"], WORD)),
    *cases("plain", dict.fromkeys(["1e-", "e5", "--5", "1..5", "NONE", "-nan", "1/2"], WORD)),
    Case("plain", "7:30", WORD, in_sheet=(7.5 / 24, "h:mm")),
    Case("plain", "07:30", WORD, in_sheet=(7.5 / 24, "hh:mm")),
    Case("plain", "45%", 45, in_sheet=(0.45, "0%")),
    *cases("money", {"$937K": 937_000, "$3.1M": 3_100_000, "$1,200": 1200, "€5": WORD}),
    *cases("money", {"1.234.567": 1_234_567}),
    Case("share", "45%", 45, in_sheet=(0.45, "0%")),
    Case("share", "0.5%", 0.5, in_sheet=(0.005, "0.0%")),
    Case("share", "100%", 100, in_sheet=(1, "0%")),
    Case("rate", "0.2%", 0.2, in_sheet=(0.002, "0.0%")),
    Case("rate", "2.5%", 2.5, in_sheet=(0.025, "0.0%")),
    *cases("share", {45.0: 45}, plain=True),
    *cases("rate", {2.5: 2.5}, plain=True),
    Case("hours", "7:30", 7.5, in_sheet=(7.5 / 24, "h:mm")),
    Case("hours", "11:45 pm", 23.75, in_sheet=(23.75 / 24, "h:mm AM/PM")),
    *cases("hours", {19.75: 19.75}, plain=True),
    *cases("hours", {"18.30.00": 18.5}),
    *cases("mass", {"70 kg": 70, "70 KG": 70, "150 lb": WORD}),
    *cases("german", {4.125: 4.125, "12": 12}, plain=True),
    *cases("german", {"4.125": 4125, "4.500": 4500, "4,5": 4.5, "1.234,5": 1234.5}),
    *cases("switch", {"true": 1, "FALSE": 0, "yes": 1}),
    *cases("town", dict.fromkeys(["Örebro", "ÖREBRO", "örebro", "Örebro\t"], "Örebro"), plain=True),
    *cases("town", {normalize("NFD", "Örebro"): "Örebro", " new york ": "New York"}, plain=True),
    *cases("town", {None: "", "NA": "", "Malmö": UNSEEN, "us*": UNSEEN}, plain=True),
    *cases("town", {"New  York": "New York", "New\xa0York": "New York"}),
    *cases("town", {"usa.": "usa", "ＵＳＡ": "usa", "ÖrEbRo": "Örebro"}),
    *cases("grade", {2.0: "2", "2.00": "2", "7": "007", "2.50": "2.5", "3": UNSEEN}, plain=True),
    *cases("grade", {"02": "2", "2e0": "2"}),
]


def book_of():
    lines = ["START y AT 0", "OUTPUT y: range 0 to 9000"]
    for name, (low, high, fill, _) in NUMBERS.items():
        lines += [
            f"IF {name} IS high THEN y RISES BY 100",
            f"INPUT {name}: range {low} to {high}, blank {fill}, missing -99.9",
            f"TERM low: at {low}\nTERM high: at {high}",
        ]
    for name, words in CATEGORIES.items():
        spelled = [f'"{word}"' if word else "BLANK" for word in words]
        lines += [f"IF {name} IS {w} THEN y RISES BY {n}00" for n, w in enumerate(spelled, start=1)]
        lines.append(f"INPUT {name}: one of {', '.join(spelled)}")
    formats = {name: format for name, (*_, format) in NUMBERS.items()}
    formats |= dict.fromkeys(CATEGORIES, ColumnFormat("category"))
    return replace(RuleBook.parse("\n".join(lines)), schema=Schema((*USUAL, "y"), formats))


BOOK = book_of()


def worked_out(column, meaning):
    """The prediction, without any of the product's code."""
    row, total = USUAL | {column: meaning}, 0
    for name, (low, high, fill, _) in NUMBERS.items():
        value = fill if row[name] in (BLANK, INFINITE, WORD) else row[name]
        total += 100 * (value - low) / (high - low)
    return total + sum(100 * (w.index(row[n]) + 1) for n, w in CATEGORIES.items() if row[n] in w)


NONE = (None, True)


def faults(tool, chosen=CASES, reads_all=False):
    """`tool` gives a case's prediction or None, and whether the row is flagged."""
    found = []
    for case in chosen:
        predicted, flagged = answer = tool(case)
        must_predict = case.plain or (reads_all and case.meaning != WORD)
        if predicted is None:
            is_sound = flagged and not must_predict
        elif predicted == pytest.approx(worked_out(case.column, case.meaning), abs=1e-6):
            is_sound = flagged or case.meaning not in (INFINITE, WORD, UNSEEN)
            is_sound &= not (flagged and case.plain and isinstance(case.meaning, int | float))
        else:  # an export may fail to know a rare spelling of a category, but must say so
            is_sound = flagged and case.column in CATEGORIES and not must_predict
        found += [(case, answer)] * (not is_sound)
    return "\n".join(f"{case}: {answer}" for case, answer in found)


def rows_of(case):
    return pd.DataFrame([USUAL | {case.column: case.cell}])


def test_the_library():
    def tool(case):
        try:
            with warnings.catch_warnings(action="ignore"):
                return BOOK.predict(rows_of(case))[0], bool(BOOK.doubts(rows_of(case))[0])
        except FuzzywebError:
            return NONE

    assert faults(tool, reads_all=True) == ""


def file_of(case):
    """Text goes in a text file, and a true number in Parquet. Usual rows stand around it."""
    rows = pd.DataFrame([USUAL, USUAL | {case.column: case.cell}, USUAL], dtype=object)
    if isinstance(case.cell, float):
        return rows_of(case).to_parquet()
    return rows.to_csv(index=False, sep="|", float_format="%g").encode()


def answer_in(content):
    rows = pd.read_csv(io.StringIO(content))
    row = rows.iloc[len(rows) // 2]
    return row["predicted_y"], pd.notna(row["doubts"])


def test_the_command_line(tmp_path):
    def tool(case):
        (tmp_path / "rows").write_bytes(file_of(case))
        done = run("predict", tmp_path / "model.json", tmp_path / "rows")
        return NONE if done.returncode else answer_in(done.stdout)

    BOOK.save(tmp_path / "model.json")
    assert faults(tool, reads_all=True) == ""


def test_the_page():
    def tool(case):
        status, _, body = tab.http("/predictions", file_of(case))
        return NONE if status == 400 else answer_in(body.decode("utf-8-sig"))

    with Server() as server, Client(server).open("xor") as tab:
        tab.post("/model", dumps(BOOK).encode())
        assert faults(tool, reads_all=True) == ""


def test_python():
    def tool(case):
        row = USUAL | {case.column: case.cell}
        try:
            return model["predict"](row), model["uncovered"](row)
        except ValueError:
            return NONE

    exec(BOOK.export("python"), model := {})
    assert faults(tool) == ""


def test_sql(query):
    """Cells of one column and one type go in one table, whose column then has their type."""
    text, tables, answers = BOOK.export("sql"), defaultdict(list), {}
    for case in CASES:
        tables[case.column, type(case.cell)].append(case)
    for chosen in tables.values():
        table = query(text, pd.concat(map(rows_of, chosen), ignore_index=True))
        for case, row in zip(chosen, table.itertuples(), strict=True):
            answers[case] = None if pd.isna(row.predicted_y) else row.predicted_y, row.uncovered > 0
    assert faults(answers.get) == ""


@pytest.mark.parametrize("engine", [engines.gcc, engines.pyfuzzylite, engines.octave])
def test_the_formats_that_take_no_text_for_a_number(engine, tmp_path):
    """FLL and FIS have no flag. Their caller fills each blank, and gives each category's code."""
    chosen = [c for c in CASES if c.column in CATEGORIES or not isinstance(c.cell, str)]
    rows = pd.DataFrame([USUAL | {case.column: case.cell} for case in chosen], dtype=object)
    outputs, _, flags = engine(BOOK, rows.astype(dict.fromkeys(NUMBERS, float)), tmp_path)
    flags = flags or [case.meaning in (INFINITE, UNSEEN) for case in chosen]
    answers = iter(zip(outputs[:, 0], flags, strict=True))
    assert faults(lambda case: next(answers), chosen) == ""


IN_A_SHEET = [case for case in CASES if case.cell not in (math.inf, -math.inf)]
TYPED = [c._replace(cell=c.in_sheet, plain=c.column != "plain") for c in CASES if c.in_sheet]


def answer_on_sheet(predicted, doubts):
    return predicted if isinstance(predicted, int | float) else None, bool(doubts)


def test_the_workbook(tmp_path):
    def tool(case):
        cell = case.cell[0] if isinstance(case.cell, tuple) else case.cell
        row = workbook.predict(rows_of(case._replace(cell=cell))).iloc[0]
        return answer_on_sheet(row["predicted_y"], row["doubts"])

    workbook = engines.Workbook(BOOK, tmp_path)
    # The other typed cells differ from numbers only in their formats, which IronCalc cannot read.
    assert faults(tool, [*IN_A_SHEET, *(case for case in TYPED if case.plain)]) == ""


@pytest.mark.libreoffice
def test_the_workbook_in_libreoffice(tmp_path):
    chosen = [*IN_A_SHEET, *TYPED]
    lines = engines.libreoffice(BOOK, [USUAL | {c.column: c.cell} for c in chosen], tmp_path)
    answers = (answer_on_sheet(line["predicted_y"], line["doubts"]) for line in lines)
    assert faults(lambda case: next(answers), chosen) == ""
