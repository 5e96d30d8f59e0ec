"""A target in per cent keeps its sign, wherever its rules and predictions are shown."""

import hashlib
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fuzzyweb import FuzzyRegressor, FuzzywebError, RuleBook, read_table
from fuzzyweb.rules.text.printing import fingerprint
from tests.cli.running import QUICK, output
from tests.web.client import Client, Server

RULE = "IF x IS high THEN growth RISES BY 12%"
LINES = [
    "START growth AT -4",
    "IF x IS high THEN growth RISES BY 12",
    "INPUT x: range 0 to 10, blank 5",
    "  TERM low: at 0",
    "  TERM high: at 10",
    "OUTPUT growth: range -4 to 8 (unit %)",
]
BOOK = RuleBook.parse("\n".join(LINES))
TABLE = "x,growth\n" + "".join(f"{x:.2f},{1.2 * x - 4:.2f}%\n" for x in np.linspace(0, 10, 80))


def test_rules_without_the_sign_gain_it_and_keep_their_fingerprint():
    assert [*map(str, BOOK.all_rules)] == [RULE, "START growth AT -4%"]
    assert RuleBook.parse(str(BOOK)) == BOOK
    assert fingerprint(BOOK) == hashlib.sha256("\n".join(LINES).encode()).hexdigest()[:16]


def test_a_factor_has_no_sign_and_a_case_has():
    ending = "\n".join(LINES[2:]).replace("-4", "1")
    text = f"START growth AT 2%\nIF x IS high THEN growth TIMES 3\n{ending}"
    assert str(RuleBook.parse(text)).splitlines()[:2] == text.splitlines()[:2]
    with pytest.raises(FuzzywebError, match="a factor is not in per cent"):
        RuleBook.parse(text.replace("TIMES 3", "TIMES 3%"))
    case = "IF x IS BLANK THEN growth IS 3% (weight 0.5)"
    assert str(RuleBook.parse("\n".join([case, LINES[2], LINES[-1]])).rules[0]) == case


def test_the_sign_is_refused_on_a_target_that_has_none():
    with pytest.raises(FuzzywebError, match="growth is not in per cent"):
        RuleBook.parse(str(BOOK).replace(" (unit %)", ""))


def test_the_commands_and_the_estimator_take_the_sign_and_give_it(tmp_path):
    table, known, model = (tmp_path / name for name in ("t.csv", "known.txt", "m.json"))
    table.write_text(TABLE)
    known.write_text(RULE)
    assert RULE in output("fit", table, "--rules", known, "--out", model, *QUICK).splitlines()
    rows, frame = pd.read_csv(io.StringIO(output("predict", model, table))), read_table(table)
    assert (rows["growth"][0], rows["predicted_growth"].str[-1].unique()) == ("-4.00%", ["%"])
    numbers = rows["predicted_growth"].str[:-1].astype(float)
    assert numbers.tolist() == pytest.approx(RuleBook.load(model).predict(frame))
    fitted = FuzzyRegressor(rules=RULE, max_rules=2).fit(frame[["x"]], frame["growth"])
    assert RULE in str(fitted.rulebook_).splitlines()


def test_the_page_takes_the_sign_and_shows_it():
    with Server() as server, Client(server).open("xor", steps_per_frame=100) as tab:
        assert tab.use_table(TABLE.encode()).edit("write", text=RULE).rules == [RULE]
        assert all(rule.endswith("%") for rule in tab.finish().rules)


def test_the_workbook_shows_the_sign():
    cell = openpyxl.load_workbook(io.BytesIO(BOOK.export("xlsx")), data_only=True)["Predict"]["A2"]
    assert (cell.value, cell.number_format[-3:]) == (2, '"%"')
