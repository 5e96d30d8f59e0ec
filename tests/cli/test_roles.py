"""The columns' roles and series, on the command line."""

import re
import shlex

import numpy as np
import pandas as pd

from tests.cli.running import HOMES, QUICK, output, run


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
