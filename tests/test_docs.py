"""The manual's code runs, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzyClassifier, FuzzyRegressor, RuleBook
from fuzzyweb.cli import main
from fuzzyweb.rules.editing import without_rule
from tests.pages import ROOT, Passage

PAGES = sorted(str(p.relative_to(ROOT)) for p in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme_runs(capsys):
    readme = Passage.of("README.md")
    readme.run_python()
    assert RuleBook.parse(capsys.readouterr().out).rules
    readme.run_commands()
    rows = pd.read_csv("predictions.csv")
    assert rows["predicted_target"].corr(rows["target"]) > 0.6
    assert "predicted_target" in Path("model.sql").read_text(encoding="utf-8")


def test_the_library_page_runs_and_does_what_it_says():
    names = Passage.of("docs/library.md").run_python()
    rows = names["X_test"]
    assert np.array_equal(names["predictions"], names["model"].predict(rows))
    assert (names["book"].form, names["cases"].form) == ("effects", "cases")
    informed = names["informed"]
    assert "IF bp IS high THEN target TIMES" in str(informed.rulebook_)
    assert (informed.predict(rows.assign(bmi=rows["bmi"] + 1)) >= informed.predict(rows)).all()
    by_default = (names["cautious"].predict_proba(rows)[:, 1] >= 0.5).sum()
    assert names["cautious"].predict(rows).sum() > by_default
    assert names["balanced"].predict(rows).sum() > by_default


def test_the_library_page_gives_every_parameter_with_its_default():
    table = re.search(r"^\| parameter .*?\n\n", Passage.of("docs/library.md").text, re.S | re.M)[0]
    stated = dict(re.findall(r"^\| `(\w+)` \| `?(.*?)`? \|", table, re.MULTILINE))
    defaults = FuzzyRegressor().get_params() | FuzzyClassifier().get_params()
    assert stated == {name: repr(value).replace("'", '"') for name, value in defaults.items()}


def test_the_manual_names_every_option_of_every_command(capsys):
    commands = re.findall(r"`(\w+) \[?(?:FILE|MODEL)", Passage.of("docs/command-line.md").text)
    main(["--help"])
    assert set(commands) == set(re.findall(r"^  (\w+)  ", capsys.readouterr().out, re.MULTILINE))
    for command in commands:
        main([command, "--help"])
    option = re.compile(r"--[a-z-]+")
    manual = " ".join(Passage.of(page).text for page in PAGES if page.startswith("docs"))
    assert set(option.findall(capsys.readouterr().out)) <= set(option.findall(manual))


def test_the_controller_page_runs_and_does_what_it_says(capsys):
    shutil.copytree(ROOT / "static/examples", ".", dirs_exist_ok=True)
    page = Passage.of("docs/systems.md")
    page.run_commands()
    assert re.search(
        r"held-out rows.*: 0.7(0[5-9]|1[0-4]) before, 0.99\d after", capsys.readouterr().err
    )
    assert RuleBook.load("small.json").form == "effects"
    names = page.run_python()
    assert names["tuned"].rules == names["book"].rules == RuleBook.load("tuned.fis").rules
    (hole,) = without_rule(without_rule(names["book"], 2), 3).check()
    assert hole in " ".join(page.text.replace(">", "").split())


def test_the_classical_system_of_the_syntax_page_runs():
    _, text = Passage.of("docs/syntax.md").blocks()
    assert RuleBook.parse(text).predict([[35, 20]]) > 75


def test_the_asking_page_runs_and_does_what_it_says():
    names = Passage.of("docs/asking.md").run_python()
    book, later, changes = names["book"], names["later"], names["changes"]
    assert book.predict(later)[0] > 180 >= book.predict(changes).max()
    assert names["ends"].index.equals(names["why"].index)
    assert names["reach"].low < names["reach"].high
    assert 0.8 < names["held"].coverage < 0.97
    assert [*names["held"].groups.index] == ["1", "2"]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", Passage.of(path).prose, re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    found = re.findall(r'(?:\]\(|src=")([^)"\s]+)', Passage.of(page).prose)
    return [link for link in found if "://" not in link]


def leads_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = (ROOT / page).parent / file if file else ROOT / page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_leads_somewhere():
    found = [(page, link) for page in PAGES for link in links(page)]
    assert [each for each in found if not leads_somewhere(*each)] == []


def test_the_readme_lists_every_page():
    assert set(PAGES) - set(links("README.md")) == {"README.md"}


def test_the_series_page_runs_and_does_what_it_says():
    page = Passage.of("docs/series.md")
    names = page.run_python()
    truth = 238 + np.arange(6) + 30 * (np.arange(6) == 5)
    assert names["forecasts"] == pytest.approx(truth, abs=5)
    page.run_commands()
    rows = pd.read_csv("forecasts.csv")[138:]
    assert rows["predicted_sold"].to_numpy() == pytest.approx(truth, abs=5)
    assert "it is a forecast 3 rows ahead" in rows["doubts"][140]
    printed = [line.split("  #")[0] for line in str(names["book"]).splitlines()]
    assert set(Passage.of("docs/syntax.md").blocks()[0].splitlines()) <= set(printed)
    assert "IF month IS December THEN sold_change RISES BY" in str(names["book"])
