"""How sure, why, what would change it, the most and the least, and whether it still holds."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from fuzzyweb import RuleBook, score_table
from fuzzyweb.cli.commands import program
from fuzzyweb.rules.asking.refits import OUT_OF_DATE, interval_sentence, read_refits
from tests.web.client import Client, Server, eventually
from tests.web.samples import FAN, csv, engines, fan_log

SMALL = {"max_rules": 3, "steps_per_frame": 100}
ROW = {"load": 3, "speed": 3.2, "oil": "old"}

# Refits never end, but with the seed 1 they fail.
FAULTY_REFITS = """
import sys, time
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.web.state import refitting
def learn(self, wanted, learn=refitting.Refitting.learn):
    print("began", file=sys.stderr, flush=True)
    learn(self, wanted)
    print("stopped", file=sys.stderr, flush=True)
refitting.Refitting.learn, refitting._after_a_slice = learn, lambda _: time.sleep(0.01)
def learner_for(examples, settings, start, make=refitting.learner_for):
    if settings.seed == 1:
        raise FuzzywebError("No luck.")
    return make(examples, settings, start)
refitting.learner_for = learner_for
"""


def refitted(tab):
    tab.caught_up().until(lambda: not tab.state["refits"]["pending"])
    return tab


def explained(tab, **point):
    return tab.act("explain", point=ROW | point).state["explanation"]


def answer(tab, section, **question):
    tab.act(section, **question).until(lambda: not tab.state[section].get("searching"))
    return tab.state[section]


@pytest.fixture(scope="module")
def model(running_server):
    """Saved as soon as its run has ended."""
    with Client(running_server).open("xor", **SMALL) as tab:
        tab.use_table(csv(engines())).act("configure", settings={"max_rules": 3})
        return tab.finish().download("json")


@pytest.fixture
def loaded(tab, model):
    tab.use_table(csv(engines())).post("/model", model.encode())
    return tab.caught_up()


def test_a_save_waits_for_refits_that_are_those_of_fit(model, tmp_path):
    (table := tmp_path / "table.csv").write_bytes(csv(engines()))
    flags = ["--max-rules", "3", "--no-baselines", "-o", str(tmp_path / "fit.json")]
    assert CliRunner().invoke(program, ["fit", str(table), *flags]).exit_code == 0
    page, fit = RuleBook.loads(model), RuleBook.load(tmp_path / "fit.json")
    assert (read_refits(page).count, read_refits(page).score) == (5, read_refits(fit).score)
    pd.testing.assert_frame_equal(page.interval(engines()), fit.interval(engines()))
    assert page.about["summary"]["effects"] == fit.about["summary"]["effects"]


def test_refits_reach_every_section_and_follow_edits_undo_and_train(tab):
    tab.use_table(csv(engines())).act("configure", settings={"max_rules": 2})
    book = RuleBook.loads(refitted(tab.finish()).state["saved"]["text"])
    interval = interval_sentence(book, book.encode(ROW))
    assert explained(tab)["interval"] == interval
    assert "90% interval" in interval
    assert f"R² is {read_refits(book).score:.3f}" in tab.state["refits"]["score"]
    assert "would change the predicted heat" in tab.state["refits"]["changed"]
    assert all("of 5 refits" in rule["details"] for rule in tab.state["review"]["rules"])
    assert "intervals hold for" in tab.state["review"]["final"]["coverage"]
    assert all(effect["curves"][0]["low"] for effect in tab.awaited("effects"))
    assert not tab.status["edited"]

    tab.edit("consequent", rule=next(iter(tab.numbered)), output=0, number=3)
    assert tab.state["explanation"]["interval"] == tab.state["refits"]["score"] == OUT_OF_DATE
    assert tab.act("undo").state["explanation"]["interval"] == interval
    assert "90% interval" in refitted(tab.act("redo").finish()).state["explanation"]["interval"]


def test_an_adopted_size_and_retrained_lines_get_refits_of_their_own(tab):
    tab.use_table(csv(engines(80))).act("configure", settings={"max_rules": 2})
    whole = refitted(tab.finish()).state["refits"]["score"]
    tab.act("sizes").until(lambda: tab.state["sizes"]["done"])
    assert "5 refits" in refitted(tab.act("adopt", size=1)).state["refits"]["score"] != whole
    assert tab.act("adopt", size=2).state["refits"]["score"] == whole
    tab.act("configure", settings={"form": "linear"}).finish().finish()
    assert "5 refits" in refitted(tab).state["refits"]["score"]


def test_a_threshold_keeps_the_refits_and_is_scored_by_them(tab):
    frame = engines().assign(heat=lambda rows: np.where(rows.heat > 75, "hot", "cool"))
    tab.use_table(csv(frame)).act("configure", settings={"max_rules": 2})
    before = refitted(tab.finish()).state["refits"]
    after = tab.edit("threshold", probability=0.999).state["refits"]
    assert not after["pending"]
    assert "5 refits" in after["score"] != before["score"]
    assert "of the decisions" in after["changed"]


def test_refits_hold_nothing_up_stop_when_stale_and_say_if_they_fail():
    with Server(prelude=FAULTY_REFITS) as server, Client(server).open("xor", **SMALL) as tab:
        assert tab.finish().state["refits"] == {"pending": False, "score": "", "changed": ""}
        tab.use_table(csv(engines())).act("configure", settings={"max_rules": 2}).finish()
        eventually(lambda: tab.caught_up() and server.log == "began\n")
        assert explained(tab)["interval"] == "Working out its interval…"
        assert tab.download("text").startswith("START")
        tab.edit("consequent", rule=next(iter(tab.numbered)), output=0, number=3)
        assert tab.state["explanation"]["interval"] == OUT_OF_DATE
        eventually(lambda: tab.caught_up() and server.log == "began\nstopped\n")
        assert "refits" not in json.loads(tab.download("json"))["about"]
        assert tab.finish().state["refits"]["pending"]

        tab.act("reset").act("configure", settings={"seed": 1}).finish()
        assert RuleBook.loads(tab.download("json")).rules
        assert explained(refitted(tab))["interval"].endswith("no interval. No luck.")


def test_too_few_rows_and_a_tuned_system_get_no_interval(tab):
    refitted(tab.use_table(csv(engines(12))).finish())
    assert "too few" in explained(tab)["interval"]
    tab.post("/model?name=fan.fis", FAN.encode())
    tab.post("/table", csv(fan_log(60)))
    tab.post("/table/use", {"keep_book": True})
    assert tab.caught_up().finish().state["refits"] == {
        "pending": False,
        "score": "",
        "changed": "",
    }


def test_a_loaded_book_gives_its_reasons_doubts_and_saved_interval(loaded, model):
    book, shown = RuleBook.loads(model), explained(loaded)
    assert shown["interval"] == interval_sentence(book, book.encode(ROW))
    assert shown["reasons"] == [*filter(None, book.reasons(ROW).iloc[0, 1:])] != []
    assert shown["doubts"] == []
    assert all(effect["curves"][0]["low"] for effect in loaded.awaited("effects"))
    assert explained(loaded, load=8.5)["doubts"] == [
        "Its combination of values is like no training row, above all load and speed."
    ]
    (doubt,) = explained(loaded, load=-1)["doubts"]
    assert doubt.startswith("load is well outside the range of the training rows, 1 to 9.")
    loaded.edit("consequent", rule=0, output=0, number=500)
    assert explained(loaded)["doubts"] == [
        "The rules go well beyond the range of heat, and were held to it."
    ]


def test_the_veil_covers_where_no_row_lies(loaded):
    grid = loaded.act("view", x="load", y="speed").state["unfamiliar"]
    cells = np.frombuffer(grid["cells"], np.uint8).reshape(grid["height"], grid["width"])
    assert (cells[-1, 0], cells[0, -1], np.diag(cells)[4:-4].max()) == (255, 255, 0)
    pairs = (
        engines().assign(kind=lambda rows: np.where(rows.oil == "old", "a", "b")).iloc[:, [2, 4, 3]]
    )
    grid = loaded.use_table(csv(pairs)).act("view", x="oil", y="kind").state["unfamiliar"]
    assert list(grid["cells"]) == [255, 0, 0, 255]


def test_changes_are_the_librarys_and_stay_while_one_is_tried(loaded, model):
    book, start = RuleBook.loads(model), explained(loaded)
    found = answer(loaded, "counterfactuals", at_most=66, vary=["load", "oil"])
    expected = book.counterfactuals(ROW, at_most=66, vary=["load", "oil"])
    assert [row["text"] for row in found["rows"]] == expected.attrs["notes"]
    for row in found["rows"]:
        tried = loaded.act("explain", point=row["point"], tries=True).state["explanation"]
        assert tried["point"] == ROW | row["point"]
        assert tried["prediction"][0] <= 66
        assert tried["interval"] == row["interval"]
        assert loaded.state["counterfactuals"] == found
    assert loaded.act("explain", tries=True).state["explanation"] == start

    none = answer(loaded, "counterfactuals", at_least=500, vary=["load"])
    assert (none["rows"], none["text"][:18]) == ([], "There is no change")
    assert (
        "No change is needed" in answer(loaded, "counterfactuals", at_least=0, vary=["oil"])["text"]
    )
    for bad in ({"vary": ["oil"]}, {"at_most": 1, "vary": []}, {"at_most": 1, "vary": ["x"]}):
        assert "error" in loaded.ask("counterfactuals", bad)
    assert loaded.act("explain").act("explain", point=ROW).state["counterfactuals"] is None


def test_bounds_are_reached_by_their_rows_and_other_forms_are_refused(loaded, model):
    explained(loaded)
    found = answer(loaded, "bounds", ranges={"load": [2, None]}, categories={"oil": ["new"]})
    expected = RuleBook.loads(model).bounds({"load": (2, None), "oil": ["new"]})
    assert [row["text"] for row in found["rows"]] == expected.text.splitlines()
    reached = [explained(loaded, **row["point"])["prediction"][0] for row in found["rows"]]
    assert reached == pytest.approx([expected.low, expected.high])
    assert "from low to high" in answer(loaded, "bounds", ranges={"load": [5, 2]})["text"]

    loaded.act("reset").edit("write", text="IF load IS low THEN heat IS 60")
    refusal = answer(loaded, "bounds")
    assert refusal["refused"]
    assert "these rules are cases" in refusal["text"]


def test_a_later_table_is_judged_as_score_judges_it(loaded, model):
    frame = engines(500, seed=1).query("load > 5").assign(id=lambda rows: "n" + rows.index.map(str))
    expected = score_table(RuleBook.loads(model), frame, by="oil")
    assert loaded.state["later"] is None
    loaded.post("/table?name=later.csv", csv(frame))
    loaded.post("/table/use", {"keep_book": True})
    loaded.act("break_down", column="oil")
    later, review = loaded.awaited("later"), loaded.awaited("review")
    assert later["shifts"] == expected.shifts
    assert later["shifts"][0].startswith(("load", "speed"))
    assert [line[:3] for line in later["groups"][1:]] == [
        [name, str(group.rows), f"{group.score:.3f}"]
        for name, group in zip(expected.groups.index, expected.groups.itertuples(), strict=True)
    ]
    assert {rule["number"]: rule["verdict"] for rule in review["rules"]} == expected.verdicts
    assert f"{expected.coverage:.0%}" in review["final"]["coverage"]
    assert "200 groups" in loaded.ask("break_down", {"column": "id"})["error"]
    report = loaded.download("report")
    assert all(text in report for text in ("By oil", later["shifts"][0], "intervals hold"))

    assert loaded.post("/table", csv(frame.drop(columns="heat")))["fits_book"]
    loaded.post("/table/use", {"keep_book": True})
    assert loaded.caught_up().state["later"] == {"shifts": expected.shifts, "columns": []}
    assert loaded.state["review"] is None
