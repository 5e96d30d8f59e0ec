"""The commands, as a user runs them: results on stdout, notes on stderr, one line on failure."""

import contextlib
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzyRegressor, RuleBook, read_table
from fuzzyweb.cli import main
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare
from fuzzyweb.evaluation.about import read_about
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.exports import FORMATS
from tests.data.shapes import german, homes, saved

PROGRAM = [sys.executable, "-c", "from fuzzyweb.cli import main; main()"]
ROOT = Path(__file__).parent.parent
QUICK = ("--no-baselines", "--max-rules", "4")

HOMES = homes(120).assign(id=range(120))
HOMES["price"] = (HOMES["área"] * 30 + 2000 * (HOMES["city"] == "Zürich")).round()


def run(*arguments):
    out, err, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def output(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homes")
    (folder / "homes.csv").write_text(saved(HOMES), "utf-8")
    (folder / "wrong.txt").write_text("\nIF área IS hihg THEN price IS 1", "utf-8")
    return folder


@pytest.fixture(scope="module")
def fitted(folder):
    return run("fit", folder / "homes.csv", "--out", folder / "model.json")


@pytest.fixture
def book(folder, fitted, monkeypatch):
    monkeypatch.chdir(folder)
    return RuleBook.load("model.json")


def test_fit_prints_the_saved_rules_and_notes_the_rest(fitted, book):
    assert fitted.stdout == output("rules", "model.json") == f"{book}\n"
    assert read_about(book).scores.test > 0.9
    assert "Left out as ids: id." in fitted.stderr
    for line in ("R² on 18 test rows", "Linear model", "Tree", "Gradient boosting", "Saved"):
        assert line in fitted.stderr
    assert "Training" not in fitted.stderr, "no progress bar without a terminal"


def test_fit_gives_the_library_s_rules_for_the_same_rows(book):
    rows = split_task(prepare(load_table("homes.csv"))).training.row_numbers - 2
    frame = read_table("homes.csv").loc[rows].drop(columns="id")
    assert FuzzyRegressor().fit(frame.drop(columns="price"), frame["price"]).rulebook_ == book


def test_another_spelling_of_the_file_gives_the_same_rules(fitted, tmp_path):
    (tmp_path / "de.csv").write_text(f"Häuser\n\n{german(HOMES)}", "cp1252", newline="\r\n")
    assert output("fit", tmp_path / "de.csv", "--no-baselines") == fitted.stdout


def test_predict_writes_the_rows_with_the_book_s_predictions(book, tmp_path):
    printed = output("predict", "model.json", "homes.csv")
    result = pd.read_csv(io.StringIO(printed))
    assert list(result) == [*HOMES, "predicted_price", "uncovered"]
    np.testing.assert_allclose(result["predicted_price"], book.predict(HOMES))
    assert output("predict", "model.json", "homes.csv", "-o", tmp_path / "out.csv") == ""
    assert (tmp_path / "out.csv").read_text("utf-8") == printed


def test_the_printed_rules_predict_as_the_saved_file_does(fitted, book, tmp_path):
    (tmp_path / "rules.txt").write_text(fitted.stdout, "utf-8")
    printed = output("predict", tmp_path / "rules.txt", "homes.csv")
    np.testing.assert_allclose(
        pd.read_csv(io.StringIO(printed))["predicted_price"], book.predict(HOMES)
    )


@pytest.mark.parametrize("format", FORMATS)
def test_export_takes_its_format_from_the_flag_or_the_suffix(format, book, tmp_path):
    path = tmp_path / f"model{FORMATS[format].suffix}"
    output("export", "model.json", "--out", path)
    assert path.read_text("utf-8") == output("export", "model.json", "--format", format)
    assert path.read_text("utf-8") == book.export(format)


def test_report_shows_the_recorded_score(book):
    assert f"{read_about(book).scores.test:.3f}" in output("report", "model.json")


def test_flags_choose_classes_inputs_and_missing_codes(book, tmp_path):
    flags = ["-t", "CITY", "--exclude", "change", "--missing", "income=-1", "--all-rows"]
    output("fit", "homes.csv", *flags, *QUICK, "-o", tmp_path / "m.json")
    found = RuleBook.load(tmp_path / "m.json")
    assert found.input_names == ("área", "income", "price")
    assert found.input("income").missing_codes == (-1,)
    assert (len(found.rules) <= 4, read_about(found).rows.training) == (True, 120)
    result = pd.read_csv(io.StringIO(output("predict", tmp_path / "m.json", "homes.csv")))
    assert result["predicted_city"].tolist() == found.predict(HOMES).tolist()
    np.testing.assert_allclose(result.filter(like="probability_"), found.predict_proba(HOMES))


def test_several_targets_from_one_input(book):
    printed = output("fit", "homes.csv", "-t", "price", "-t", "income", "--input", "área", *QUICK)
    assert RuleBook.parse(printed).output_names == ("price", "income")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_written_rules_are_kept(encoding, book, tmp_path):
    path = tmp_path / "known.txt"
    path.write_text("if ÁREA is High and city is zürich then Price is 7777\r\n", encoding)
    printed = output("fit", "homes.csv", "--rules", path, *QUICK)
    assert "IF área IS high AND city IS Zürich THEN price IS 7777" in printed.splitlines()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit absent.csv", "absent.csv"),
        ("fit homes.csv --target prise", "Did you mean price?"),
        ("fit homes.csv --max-rules 0", "--max-rules"),
        ("fit homes.csv --learning-rate nan", "learning_rate"),
        ("fit homes.csv --kind city", "COLUMN=number"),
        ("fit homes.csv --missing none", "takes a number"),
        ("fit homes.csv --sheet one", "not a workbook"),
        ("fit homes.csv --rules wrong.txt", "ine 2"),
        ("fit homes.csv --out nowhere/model.json", "no folder nowhere"),
        ("fit homes.csv --out homes.csv", "would overwrite"),
        ("fit model.json", "JSON"),
        ("rules homes.csv", "not a fuzzyweb model file"),
        ("predict model.json wrong.txt", "no header"),
        ("export model.json", "Choose a --format"),
        ("export model.json --format java", "fll, fis, c, python"),
        ("train homes.csv", "No such command"),
    ],
)
def test_a_failure_is_one_line_with_its_cause(command, cause, book):
    done = run(*command.split())
    assert done.returncode in (1, 2)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    assert line.startswith("Error: ")
    assert cause in line


def test_a_table_is_read_from_a_pipe_in_an_ascii_locale(book, folder):
    command = [*PROGRAM, "predict", folder / "model.json", "-"]
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    feed = saved(HOMES).encode()
    done = subprocess.run(command, input=feed, capture_output=True, cwd=ROOT, env=ascii_only)
    assert done.stdout.decode() == output("predict", "model.json", "homes.csv")


def test_a_terminal_gets_a_progress_bar(folder):
    screen, terminal = os.openpty()
    with open(terminal, "w", encoding="utf-8") as stderr, contextlib.redirect_stderr(stderr):
        main(["fit", str(folder / "homes.csv"), *QUICK])
    with open(screen, "rb", buffering=0) as shown:
        assert b"\rTraining   0% |" in shown.read(4096)
