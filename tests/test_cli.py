"""The commands, as a user runs them: results on stdout, notes on stderr, one line on failure."""

import contextlib
import io
import os
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from sklearn import metrics

from fuzzyweb import FuzzyRegressor, RuleBook, read_table
from fuzzyweb.cli import main
from fuzzyweb.data.choices import Choices
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare
from fuzzyweb.evaluation.about import is_edited, read_about
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.exports import FORMATS
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.web import server
from tests.asking.tables import loans, mixes
from tests.data.shapes import german, homes, saved
from tests.evaluation import samples

PROGRAM = [sys.executable, "-c", "from fuzzyweb.cli import main; main()"]
ROOT = Path(__file__).parent.parent
QUICK = ("--no-baselines", "--folds", "0", "--max-rules", "4")

HOMES = homes(120).assign(id=range(120))
HOMES["price"] = (HOMES["área"] * 30 + 2000 * (HOMES["city"] == "Zürich")).round()
ROOMS = samples.rows()[["x", "room", "count", "side"]]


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
    ROOMS.to_csv(folder / "rooms.csv", index=False)
    (folder / "wrong.txt").write_text("\nIF área IS hihg THEN price IS 1", "utf-8")
    return folder


@pytest.fixture(scope="module")
def fitted(folder):
    return run("fit", folder / "homes.csv", "--out", folder / "model.json")


@pytest.fixture
def book(folder, fitted, monkeypatch):
    monkeypatch.chdir(folder)
    return RuleBook.load("model.json")


@pytest.fixture
def fit(folder, tmp_path, monkeypatch):
    """Runs a quick fit, and gives the saved book and the lines of stderr."""
    monkeypatch.chdir(folder)

    def fit_file(*arguments):
        done = run("fit", *arguments, *QUICK, "--out", tmp_path / "m.json")
        assert done.returncode == 0, done.stderr
        return RuleBook.load(tmp_path / "m.json"), done.stderr

    return fit_file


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


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit absent.csv", "absent.csv"),
        ("fit homes.csv --target prise", "Did you mean price?"),
        ("fit homes.csv --max-rules 0", "--max-rules"),
        ("fit homes.csv --learning-rate nan", "learning_rate"),
        ("fit homes.csv --form table", "effects"),
        ("fit homes.csv --kind city", "COLUMN=number"),
        ("fit homes.csv --missing none", "number"),
        ("fit homes.csv --order city", "COLUMN=LEAST"),
        ("fit homes.csv --monotone área=2", "COLUMN=+1|-1"),
        ("fit homes.csv --monotone floor=+1", "floor"),
        ("fit homes.csv --monotone área=+1 --form cases", "effects"),
        ("fit homes.csv --weight change", "zero or more"),
        ("fit homes.csv --class-weight balanced", "holds numbers"),
        ("fit homes.csv --threshold 0.2", "two classes"),
        ("fit rooms.csv --threshold 20", "PROBABILITY"),
        ("fit rooms.csv --threshold up=0.2", "no class up"),
        ("fit rooms.csv --class-weight balanced --class-weight left=2", "not both"),
        ("fit homes.csv --split group", "group:COLUMN"),
        ("fit homes.csv --split random --all-rows", "no rows to --split"),
        ("fit homes.csv --sheet one", "not a workbook"),
        ("fit homes.csv --rules wrong.txt", "ine 2"),
        ("fit homes.csv --out nowhere/model.json", "no folder nowhere"),
        pytest.param(f"fit homes.csv --out {'m' * 300}.json", "name too long", id="long name"),
        ("fit homes.csv --out homes.csv", "would overwrite"),
        ("fit homes.csv --out model.xlsx", "fuzzyweb export"),
        ("fit model.json", "rule book"),
        ("rules homes.csv", "not a fuzzyweb model file"),
        ("predict model.json wrong.txt", "seems to be a rule book"),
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


def test_serve_leaves_the_port_open_unless_one_is_named(monkeypatch):
    ports = []
    monkeypatch.setattr(server, "serve", lambda file, host, port, *rest: ports.append(port))
    output("serve")
    output("serve", "--port", "5000")
    assert ports == [None, 5000]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "fit", "--help"]
    done = subprocess.run(command, capture_output=True, cwd=ROOT, text=True, check=True)
    assert "fuzzyweb.settings" in done.stderr
    assert "numpy" not in done.stderr


def test_a_table_is_read_from_a_pipe_in_an_ascii_locale(book, folder):
    command = [*PROGRAM, "predict", folder / "model.json", "-"]
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    feed = saved(HOMES).encode()
    done = subprocess.run(command, input=feed, capture_output=True, cwd=ROOT, env=ascii_only)
    assert done.stdout.decode() == output("predict", "model.json", "homes.csv")


@pytest.mark.parametrize(
    ("command", "steps"),
    [
        ("fit homes.csv --no-baselines", ["Reading 00:0", "Training   0% |", "Scoring 00:0"]),
        ("predict model.json homes.csv", ["Reading 00:0", "Predicting   0% |"]),
    ],
)
def test_a_terminal_gets_a_progress_bar(command, steps, book):
    screen, terminal = os.openpty()
    with open(terminal, "w", encoding="utf-8") as stderr, contextlib.redirect_stderr(stderr):
        main(command.split())
    shown = b""
    with open(screen, "rb", buffering=0) as file, contextlib.suppress(OSError):
        while more := file.read(4096):
            shown += more
    assert [step for step in steps if f"\r{step}" in shown.decode()] == steps


@pytest.mark.parametrize("command", ["fit homes.csv", "predict model.json homes.csv"])
def test_a_read_only_file_is_refused_before_any_work(command, book, tmp_path):
    path = tmp_path / "kept.json"
    path.write_text("mine")
    path.chmod(0o444)
    done = run(*command.split(), "--out", path)
    assert done.stderr == f"Error: Cannot write {path}: the file is read-only.\n"
    with pytest.raises(PermissionError, match="read-only"):
        book.save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def with_small_files(*arguments, **options):
    """In a process that may write only 100 bytes to a file, as on a disk that fills up."""
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100)); "
    command = [*PROGRAM[:-1], limit + PROGRAM[-1], *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, cwd=ROOT, text=True, **options)


def test_a_save_that_fails_prints_the_rules_and_keeps_the_old_file(fitted, folder, tmp_path):
    path = tmp_path / "model.json"
    path.write_text("old")
    flags = ["--no-baselines", "--out", path]
    done = with_small_files("fit", folder / "homes.csv", *flags, stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout) == (1, fitted.stdout)
    assert done.stderr.splitlines()[-1].startswith(f"Error: Cannot write {path}: it would be larg")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_output_that_cannot_be_written_is_one_line(fitted, folder, tmp_path):
    with open(tmp_path / "out.py", "w") as file:
        done = with_small_files("export", folder / "model.json", "-f", "python", stdout=file)
    (line,) = done.stderr.splitlines()
    assert line.startswith("Error: Cannot write the output: ")


def test_a_process_that_is_ended_while_it_writes_leaves_only_the_old_file(tmp_path):
    code = (
        "import sys; from fuzzyweb.rules.file_format.writing import write_atomically\n"
        "write_atomically(sys.argv[1], (print(flush=True) or input() for _ in 'a'))"
    )
    path, pipes = tmp_path / "out.csv", dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    path.write_text("old")
    with subprocess.Popen([sys.executable, "-c", code, path], cwd=ROOT, **pipes) as writer:
        writer.stdout.readline()
        assert len([*tmp_path.iterdir()]) == 2
        writer.terminate()
        assert writer.wait() == -signal.SIGTERM
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


FAN, FAN_LOG = (ROOT / "static/examples" / name for name in ("fan.fis", "fan-log.csv"))


@pytest.mark.parametrize("name", ["tuned.fis", "tuned.fll", "tuned.json", "tuned.txt"])
def test_tune_saves_the_same_rules_with_better_numbers(tmp_path, name):
    done = run("tune", FAN, FAN_LOG, "--out", tmp_path / name)
    assert "Where rule 4 leads" in done.stderr
    assert "Moved temperature IS high: trapezoid 26, 35, 40, 40 → " in done.stderr
    tuned, log = RuleBook.load(tmp_path / name), pd.read_csv(FAN_LOG)
    assert [*map(str, tuned.rules)] == [*map(str, RuleBook.load(FAN).rules)]
    assert tuned.predict(log) == pytest.approx(RuleBook.parse(done.stdout).predict(log))
    assert metrics.r2_score(log["fan_speed"], tuned.predict(log)) > 0.98


def test_tune_refuses_before_the_wait(tmp_path):
    (tmp_path / "log.csv").write_text("temperature,humidity,speed\n1,2,3\n4,5,6\n", "utf-8")
    assert "no column for the target fan_speed" in run("tune", FAN, tmp_path / "log.csv").stderr
    assert "Mamdani" in run("tune", FAN, FAN_LOG, "--out", tmp_path / "tuned.sql").stderr
    assert "would overwrite" in run("tune", FAN, FAN_LOG, "--out", FAN).stderr


def test_every_command_takes_a_system(tmp_path):
    assert output("check", FAN).startswith("No holes")
    holed = tmp_path / "holed.fis"
    holed.write_text(FAN.read_text("utf-8").replace("[16 25 34]", "[25 26 34]"), "utf-8")
    assert "where temperature is 24 to 25." in output("check", holed)
    predicted = pd.read_csv(io.StringIO(output("predict", holed, FAN_LOG)))
    assert predicted["uncovered"].equals(predicted["temperature"].between(24, 25))
    assert RuleBook.parse(output("rules", FAN)) == RuleBook.load(FAN)
    assert "fan_speed IS fast" in output("report", FAN)


def test_fit_shrinks_a_system_and_states_its_true_gap():
    done = run("fit", FAN, "--no-baselines")
    system, small = RuleBook.load(FAN), RuleBook.parse(done.stdout)
    grid = np.meshgrid(np.linspace(10, 40, 200), np.linspace(0, 100, 200))
    rows = np.stack(grid, axis=-1).reshape(-1, 2)
    stated = float(re.search(r"The largest gap is ([\d.]+)", done.stderr)[1])
    assert stated == pytest.approx(
        np.abs(system.predict(rows) - small.predict(rows)).max(), rel=0.1
    )
    assert metrics.r2_score(system.predict(rows), small.predict(rows)) > 0.99
    assert "does not shrink well" not in done.stderr
    assert "does not shrink well" in run("fit", FAN, "--no-baselines", "--max-rules", "1").stderr
    assert run("fit", FAN, "--exclude", "humidity").returncode == 2


def test_fit_gives_each_role_with_its_reason_and_keeps_patients_on_one_side(tmp_path):
    random = np.random.default_rng(0)
    patients = pd.DataFrame({"patient_id": range(60), "pulse": random.normal(70, 9, 60).round(1)})
    visits = patients.assign(ill=random.choice(["no", "yes"], 60)).loc[np.repeat(range(60), 5)]
    visits.assign(pulse=visits.pulse + random.normal(0, 0.01, 300)).to_csv(
        tmp_path / "visits.csv", index=False
    )
    notes = run("fit", tmp_path / "visits.csv", *QUICK).stderr
    assert "Target, as the last column that can be one: ill." in notes
    assert "Group, as an id that recurs: patient_id." in notes
    assert re.search(r"Accuracy on 45 test rows.*patient_id", notes)


def test_the_flag_beside_a_second_score_gives_that_score(tmp_path):
    HOMES.assign(**{"paid in all": HOMES["price"] + 1}).to_csv(tmp_path / "leak.csv", index=False)
    fit = ("fit", tmp_path / "leak.csv", "-t", "price", *QUICK)
    notes = " ".join(run(*fit).stderr.split())
    second = re.search(r'"paid in all" gives the answer away. Without it, R² is (\S+)\. ', notes)[1]
    flag = shlex.split(notes.partition("For that, add: ")[2])
    assert re.search(rf"\n +{second}  \d rules?", run(*fit, *flag).stderr)


def test_lags_are_chosen_on_the_command_line(tmp_path):
    random = np.random.default_rng(0)
    rain = random.uniform(0, 10, 200).round(1)
    days = pd.date_range("2020-01-01", periods=200)
    river = pd.DataFrame({"day": days, "rain": rain, "flow": 3 * np.roll(rain, 2)})
    river.sample(frac=1, random_state=0).to_csv(tmp_path / "river.csv", index=False)
    fit = ("fit", tmp_path / "river.csv", "--max-rules", "4")
    assert "_ago" not in output(*fit, "--no-baselines")
    done = run(*fit, "--lags", "1,2")
    assert "IF rain_2_days_ago IS" in done.stdout
    assert "Same as last time" in done.stderr
    assert "write auto|none|1,2,7" in run(*fit, "--lags", "soon").stderr


def test_without_a_giveaway_the_calendar_alone_gives_the_second_score(tmp_path):
    y = np.random.default_rng(0).integers(100, size=120)
    months = pd.date_range("2001-01", periods=120, freq="MS")
    pd.DataFrame({"date": months, "copy": y + 0.5, "y": y}).to_csv(tmp_path / "t.csv", index=False)
    notes = run("fit", tmp_path / "t.csv", *QUICK).stderr
    assert float(re.search(r"Without it, R² is (\S+)\. ", notes)[1]) < 0.1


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
