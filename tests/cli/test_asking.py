"""Questions to a book, on the command line."""

import io
import re
from dataclasses import replace

import pandas as pd
import pytest

from fuzzyweb import RuleBook
from tests.asking.tables import loans, mixes
from tests.cli.running import output, run


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    """A folder with each table and its model, and what `fit` said of each."""
    folder, notes = tmp_path_factory.mktemp("asked"), {}
    for name, rows in (("mixes", mixes(500)), ("loans", loans(500))):
        rows.to_csv(folder / f"{name}.csv", index=False)
        saving = ("--no-baselines", "--max-rules", "5", "--out", folder / f"{name}.json")
        notes[name] = " ".join(run("fit", folder / f"{name}.csv", *saving).stderr.split())
    return folder, notes


def test_fit_gives_the_refits_score_beside_the_tests(asked):
    numbers, classes = asked[1]["mixes"], asked[1]["loans"]
    assert re.search(r"intervals hold for [89]\d% of these rows. On the 350 rows that 5", numbers)
    assert re.search(r"left out, random split, accuracy is [78]\d.\d%, and AUC is 0.[89]", classes)
    assert "the same way in 5 of 5 refits" in numbers
    assert re.search(r"A refit would change \d+% of the decisions", classes)


def test_explain_gives_reasons_and_changes_that_do_change_the_decision(asked):
    model, table = asked[0] / "loans.json", asked[0] / "loans.csv"
    rows = pd.read_csv(table)
    place = int(RuleBook.load(model).predict_proba(rows.assign(owner=False))[:, 0].argsort()[400])
    row = (model, table, "--row", place + 2, "--set", "Owner=no")
    said = output("explain", *row, "--to", "good", "--keep", "owner")
    assert f"months is {rows.months[place]}" in said
    assert re.search(r"risk is bad, .*\n\nWhy:\n  Rule \d: .* odds of bad ×", said)
    assert "Change owner" not in said
    name, value = re.search(r"Change (\w+) from \w+ to (\w+):", said).groups()
    assert "\nrisk is good" in output("explain", *row, "--set", f"{name}={value}")
    assert "Choose a --row of loans.csv, from 2 to 501" in run("explain", model, table).stderr
    assert "Give the goal too" in run("explain", model, "--vary", "months").stderr


def test_predict_gives_the_interval_and_on_request_the_reasons(asked, tmp_path):
    model, table = asked[0] / "mixes.json", asked[0] / "mixes.csv"
    rows = pd.read_csv(io.StringIO(output("predict", model, table, "--reasons")))
    book, names = RuleBook.load(model), ["reason_1", "reason_2", "reason_3"]
    ends = rows[["predicted_strength_low", "predicted_strength_high"]]
    assert ends.to_numpy() == pytest.approx(book.interval(rows).to_numpy())
    assert rows[names].fillna("").equals(book.reasons(rows)[names])
    assert "reason_1" not in output("predict", model, table)
    replace(book, rules=book.rules[1:]).save(tmp_path / "edited.json")
    edited = run("predict", tmp_path / "edited.json", table)
    assert "out of date" in edited.stderr
    assert "strength_low" not in edited.stdout


def test_explain_and_bounds_need_no_file(asked):
    model = asked[0] / "mixes.json"
    said = output("explain", model, "--set", "cement=150", "--at-least", "45", "--keep", "cement")
    assert re.search(r"Change .*: strength is 45\S* Its 90% interval is \S+ to \S+\.\n", said)
    found = RuleBook.load(model).bounds({"cement": (None, 200), "age": 28})
    assert output("bounds", model, "--set", "cement=..200", "--set", "age=28") == f"{found}\n"
    two = output(
        "bounds", asked[0] / "loans.json", "--set", "savings=some", "--set", "savings=much"
    )
    assert "savings is none" not in two


def test_score_says_whether_a_book_holds_and_the_report_says_the_same(asked, tmp_path):
    later = mixes(600, seed=1).query("age > 45").assign(plant=lambda rows: rows.index % 2)
    later.to_csv(tmp_path / "later.csv", index=False, sep=";", decimal=",")
    command = ("score", asked[0] / "mixes.json", tmp_path / "later.csv")
    said = output(*command, "--by", "plant", "--out", tmp_path / "report.html")
    shift = re.search(r"age is over .* in training \(PSI \S+\)\.", said)[0]
    coverage = re.search(r"The 90% intervals hold for \d+% of these rows", said)[0]
    assert "Confirmed." in said
    assert re.search(rf"\n  1 +{later.plant.sum()} +0\.\d{{3}} ", said)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert all(words in report for words in (shift, coverage, "By plant"))
    later.drop(columns="strength").to_csv(tmp_path / "later.csv", index=False)
    alone = output(*command)
    assert shift in alone
    assert "R²" not in alone
