"""The commands on classical systems."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from fuzzyweb import RuleBook
from tests.cli.running import ROOT, output, run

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
