"""The commands, as a user runs them: results on stdout, and notes on stderr."""

import io
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from sklearn import metrics

from fuzzyweb import FuzzyRegressor, RuleBook, read_table
from fuzzyweb.data.choices import Choices
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare
from fuzzyweb.evaluation.about import is_edited, read_about
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.exports import FORMATS
from fuzzyweb.rules.explaining.summary import read_summary
from tests.cli.running import HOMES, PROGRAM, ROOMS, ROOT, output
from tests.data.shapes import german
from tests.evaluation import samples


def test_fit_prints_the_saved_rules_and_notes_the_rest(fitted, book):
    assert fitted.stdout == output("rules", "model.json") == f"{book}\n"
    (card,) = read_about(book).scorecards
    assert (book.form, card.score > 0.9, is_edited(book)) == ("effects", True, False)
    assert "Left out as ids: id." in fitted.stderr
    assert "R² on 18 test rows, random split" in fitted.stderr
    assert "95% interval {:.3f} to {:.3f}".format(*card.interval) in fitted.stderr
    for line in ("Linear model", "Tree", "Gradient boosting", "Saved"):
        assert line in fitted.stderr
    assert "Training" not in fitted.stderr, "no progress bar without a terminal"


def test_fit_shows_each_rule_with_its_meaning_and_evidence(fitted, book):
    rest = " ".join(fitted.stderr.split())
    assert re.search(r"The evidence is from \d+ held-out rows", rest)
    for rule, evidence in zip(book.rules, read_summary(book).evidence, strict=True):
        for text in (f"{rule.number}. {rule}", *map(book.meaning, rule.conditions)):
            rest = rest[rest.index(text) :]
        assert evidence.verdict
        rest = rest[rest.index(f"{evidence.opening} {evidence.sentence}") :]
    assert len(book.rules) >= 2


def test_fit_gives_the_library_s_rules_for_the_same_rows(book):
    rows = split_task(prepare(load_table("homes.csv"))).training.row_numbers - 2
    frame = read_table("homes.csv").loc[rows].drop(columns="id")
    theirs = FuzzyRegressor().fit(frame.drop(columns="price"), frame["price"]).rulebook_
    assert (theirs.inputs, theirs.all_rules) == (book.inputs, book.all_rules)


def test_another_spelling_of_the_file_gives_the_same_rules(book, tmp_path):
    (tmp_path / "de.csv").write_text(f"Häuser\n\n{german(HOMES)}", "cp1252", newline="\r\n")
    output("fit", tmp_path / "de.csv", "--no-baselines", "-o", tmp_path / "de.json")
    theirs = RuleBook.load(tmp_path / "de.json")
    assert (theirs.inputs, theirs.all_rules) == (book.inputs, book.all_rules)


def test_predict_writes_the_rows_with_the_book_s_predictions(book, tmp_path):
    printed = output("predict", "model.json", "homes.csv")
    result = pd.read_csv(io.StringIO(printed))
    added = [
        "predicted_price",
        "uncovered",
        "doubts",
        "predicted_price_low",
        "predicted_price_high",
    ]
    assert list(result) == [*HOMES, *added]
    np.testing.assert_allclose(result["predicted_price"], book.predict(HOMES))
    assert output("predict", "model.json", "homes.csv", "-o", tmp_path / "out.csv") == ""
    assert (tmp_path / "out.csv").read_text("utf-8") == f"\ufeff{printed}"


def test_a_txt_file_holds_the_printed_rules_and_predicts_as_they_do(fitted, book, tmp_path):
    path = tmp_path / "m.txt"
    output("fit", "homes.csv", "--no-baselines", "--out", path)
    assert path.read_text("utf-8") == fitted.stdout
    assert output("rules", path) == fitted.stdout
    printed, whole = (
        output("predict", own, "homes.csv").splitlines() for own in (path, "model.json")
    )
    assert printed == [line.rsplit(",", 2)[0] for line in whole]  # a text holds no interval


def test_a_model_file_opens_even_if_it_is_called_txt(fitted, book, tmp_path):
    book.save(tmp_path / "m.txt")
    assert output("rules", tmp_path / "m.txt") == fitted.stdout


@pytest.mark.parametrize("format", [name for name, each in FORMATS.items() if not each.binary])
def test_export_takes_its_format_from_the_flag_or_the_suffix(format, book, tmp_path):
    path = tmp_path / f"model{FORMATS[format].suffix}"
    output("export", "model.json", "--out", path)
    assert path.read_text("utf-8") == output("export", "model.json", "--format", format)
    assert path.read_text("utf-8") == book.export(format)
    assert f"{format} (" in " ".join(output("export", "--help").split())


def test_a_workbook_goes_whole_to_a_file_or_a_pipe(book, folder, tmp_path):
    output("export", "model.json", "--out", tmp_path / "model.xlsx")
    command = [*PROGRAM, "export", folder / "model.json", "-f", "xlsx"]
    piped = subprocess.run(command, capture_output=True, cwd=ROOT, check=True).stdout
    sources = (tmp_path / "model.xlsx", io.BytesIO(piped), io.BytesIO(book.export("xlsx")))
    saved, from_pipe, expected = ([[*s.values] for s in load_workbook(f)] for f in sources)
    assert saved == from_pipe == expected


def test_report_shows_the_recorded_score(book):
    assert f"{read_about(book).scorecards[0].score:.3f}" in output("report", "model.json")


def test_flags_choose_classes_inputs_and_missing_codes(fit, tmp_path):
    flags = ["-t", "CITY", "--exclude", "change", "--missing", "income=-1", "--all-rows"]
    found, notes = fit("homes.csv", *flags)
    assert found.input_names == ("área", "income", "price")
    assert found.input("income").missing_codes == (-1,)
    assert (len(found.rules) <= 4, read_about(found).trainings[0].rows.training) == (True, 120)
    assert "flatters" in notes
    result = pd.read_csv(io.StringIO(output("predict", tmp_path / "m.json", "homes.csv")))
    assert result["predicted_city"].tolist() == found.predict(HOMES).tolist()
    np.testing.assert_allclose(result.filter(like="probability_"), found.predict_proba(HOMES))


def test_a_header_row_and_a_missing_code_are_taken_as_typed(fit, tmp_path):
    frame = samples.rows(60)[["x", "y"]]
    frame.loc[:5, "x"] = -99.9
    text = frame.to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "de.csv").write_text(f"a;b\n1;2\n{text}")
    found, _ = fit(tmp_path / "de.csv", "--header-row", "3", "--missing", "-99,9")
    assert found.input("x").missing_codes == (-99.9,)


def test_a_fitted_book_knows_its_units_and_is_not_called_edited(fit, tmp_path):
    frame = samples.rows(60)[["x", "y"]]
    frame.assign(x=frame["x"].map("{} kg".format)).to_csv(tmp_path / "kg.csv", index=False)
    found, _ = fit(tmp_path / "kg.csv")
    assert (found.unit("x"), is_edited(found)) == ("kg", False)


def test_several_targets_from_one_input(fit):
    found, _ = fit("homes.csv", "-t", "price", "-t", "income", "--input", "área", "--form", "cases")
    assert (found.output_names, found.form) == (("price", "income"), "cases")


def test_a_link_an_order_and_a_monotone_input_reach_the_book(fit, tmp_path):
    order = ["<1", "1,5", ">=2"]
    frame = samples.rows(200)[["x"]].assign(grade=np.resize(order, 200))
    frame["cost"] = np.exp(frame["grade"].map(order.index) - frame["x"])
    frame.to_csv(tmp_path / "costs.csv", index=False)
    flags = ["--link", "log", "--monotone", "X=-1", "--order", 'Grade=<1, "1,5",>=2']
    found, _ = fit(tmp_path / "costs.csv", *flags)
    assert (found.link, found.monotone) == ("log", {"x": -1})
    assert found.input("grade").order == tuple(order)


def test_class_scores_follow_the_threshold_and_the_weights(fit):
    flags = ["--threshold", "20%", "--weight", "count", "--class-weight", "right=2"]
    found, notes = fit("rooms.csv", *flags)
    assert "THRESHOLD right: 20%" in str(found)
    assert found.input_names == ("x", "room")

    split = split_task(prepare(load_table("rooms.csv"), Choices(weight="count")))
    test, held_out = (samples.rows_of(ROOMS, part) for part in (split.test, split.held_out))
    truth = (test["side"], found.predict(test))
    weights = {"sample_weight": test["count"] * (1 + (test["side"] == "right"))}
    precision, recall, *_ = metrics.precision_recall_fscore_support(*truth, **weights)
    auc = metrics.roc_auc_score(test["side"], found.predict_proba(test)[:, 1], **weights)
    _, (missed, caught) = metrics.confusion_matrix(*truth)
    lines = [" ".join(line.split()) for line in notes.splitlines()]
    counted = f"{caught / (missed + caught):.1%} {caught / (truth[1] == 'right').sum():.1%}"
    below = lines.index(f"right {missed + caught} {counted}") + 1
    assert lines[below] == f"weighted {recall[1]:.1%} {precision[1]:.1%}"
    assert f"Without weights, accuracy is {metrics.accuracy_score(*truth):.1%}, and" in notes
    assert f"right {missed} {caught}" in lines
    assert f" {metrics.accuracy_score(*truth, **weights):.1%} " in notes
    assert f"AUC {auc:.3f}" in notes
    (_, alarms), (misses, _) = metrics.confusion_matrix(held_out["side"], found.predict(held_out))
    assert f"misses {misses} of" in notes
    assert f"with {alarms} false alarm" in notes


def test_a_class_that_is_never_predicted_is_named(fit):
    _, notes = fit("rooms.csv", "--input", "room")
    assert "The rules never predict right." in notes


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("latest", "latest by row order"),
        ("latest:X", "latest by x"),
        ("group:room", "split by room"),
    ],
)
def test_the_split_is_named_beside_the_score(flag, name, fit):
    _, notes = fit("rooms.csv", "--split", flag)
    assert f"test rows, {name}, after training" in notes


@pytest.mark.parametrize(
    ("encoding", "then", "form"),
    [("utf-8-sig", "IS 7777", "cases"), ("utf-16", "RISES BY 777", "effects")],
)
def test_written_rules_are_kept_and_set_the_form(encoding, then, form, fit, tmp_path):
    path = tmp_path / "known.txt"
    path.write_text(f"if ÁREA is High and city is zürich then Price {then.lower()}\r\n", encoding)
    found, _ = fit("homes.csv", "--rules", path)
    assert f"IF área IS high AND city IS Zürich THEN price {then}" in str(found).splitlines()
    assert found.form == form
