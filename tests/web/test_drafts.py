"""A draft is finished into a real book before anything is made from it. A replay only looks."""

import io

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import RuleBook
from fuzzyweb.evaluation.about import read_about
from fuzzyweb.exports import FORMATS, export
from fuzzyweb.rules.file_format.storage import loads
from tests.web.samples import assert_surface_is_the_printed_book, cars, csv, printed_book, wave

STEP = 60


@pytest.fixture
def draft(tab):
    tab.use_table(csv(cars())).advance_to(STEP)
    assert tab.state["book"]["draft"]
    return tab


def fit_to_cars(book):
    frame = cars()
    return 1 - np.mean(np.square(book.predict(frame) - frame.mpg)) / frame.mpg.var()


def assert_was_finished(tab):
    tab.caught_up()
    assert not tab.state["book"]["draft"]
    assert f"step {STEP} was finished" in tab.status["finishing"]
    assert fit_to_cars(printed_book(tab)) > 0.85
    assert_surface_is_the_printed_book(tab)


def test_a_paused_draft_is_reviewed_after_its_frame_and_not_in_it(draft):
    draft.awaited("review")
    draft.socket.send('42["step",{}]')  # not `do`, which may read past that frame
    draft.until(lambda: draft.status["step"] > STEP)
    assert draft.state["review"] is None
    assert {rule["number"] for rule in draft.awaited("review")["rules"]} == set(draft.numbered)


def test_every_download_of_a_draft_is_the_finished_book_that_is_then_on_screen(draft):
    for format in draft.post("/declarations", None)["formats"]:
        key, paused = format["key"], draft.state["book"]
        file = draft.download(key)
        assert_was_finished(draft)
        assert f"{draft.status['score']:.3f}" in draft.status["finishing"]
        saved = RuleBook.of(loads(draft.state["saved"]["text"]))
        assert str(saved) == draft.state["book"]["text"]
        if key == "json":
            assert str(RuleBook.of(loads(file))) == str(saved)
        elif key == "text":
            assert file == f"{saved}\n"
        elif key == "report":
            assert f"stopped at its step {STEP}" in file
        elif not FORMATS[key].binary:
            assert file == export(saved, key)
        assert draft.act("undo").state["book"] == paused


def test_predictions_from_a_draft_come_from_the_finished_book(draft):
    status, _, file = draft.http("/predictions?name=new.csv", csv(cars(40)))
    assert status == 200
    assert_was_finished(draft)
    predicted = pd.read_csv(io.BytesIO(file), encoding="utf-8-sig").predicted_mpg
    np.testing.assert_allclose(predicted, printed_book(draft).predict(cars(40)), rtol=1e-5)


def test_keeping_a_drafts_rules_on_another_table_finishes_it_and_scores_all_rows(draft):
    other = cars(90)
    draft.use_table(csv(other), keep_book=True)
    book = printed_book(draft)
    error = np.mean(np.square(book.predict(other) - other.mpg))
    assert draft.status["score"] == pytest.approx(1 - error / other.mpg.var(ddof=0))
    assert (draft.status["scored_on"], draft.status["split"]) == ("all rows", None)
    assert draft.status["score"] > 0.85
    draft.act("configure", settings={"seed": 77})
    (training,) = read_about(loads(draft.download("json"))).trainings
    assert training.settings["seed"] == 0
    assert training.rows.training + training.rows.held_out + training.rows.test == 200


def test_each_rule_of_a_draft_can_be_pinned_as_it_was_seen(draft):
    seen, rules = draft.status["score"], draft.state["book"]["rules"]
    for rule in (rules[0], rules[-1]):
        draft.edit("pin_rule", rule=rule["number"], pin="whole")
        assert_was_finished(draft)
        (pinned,) = [r for r in draft.state["book"]["rules"] if r["pin"] == "whole"]
        assert pinned["number"] == rule["number"]
        assert pinned["text"].split("THEN")[0] == rule["text"].split("THEN")[0]
        assert draft.state["edits"]["score_before"] == seen
        assert draft.act("undo").status["score"] == seen


def test_a_mistaken_edit_leaves_a_draft_as_it_was(draft):
    before = draft.state["book"]
    assert "error" in draft.ask("edit", {"op": "write", "text": "IF nonsense"})
    assert draft.caught_up().state["book"] == before


def test_the_browser_gets_a_finished_copy_of_a_paused_draft_and_none_of_a_moving_one(draft):
    kept = draft.awaited("saved")
    assert fit_to_cars(RuleBook.of(loads(kept["text"]))) > 0.85
    assert f"step {STEP} was finished" in kept["finishing"]
    assert draft.state["book"]["draft"]
    draft.act("configure", settings={"steps_per_frame": 1}).act("train")
    assert draft.state["saved"] is None


def test_a_replay_changes_the_present_only_when_asked_by_name(tab):
    present = tab.use_table(csv(wave(300, 3))).finish().state["book"]
    early = tab.act("replay", step=STEP).status["step"]
    pin = {"op": "pin_rule", "rule": min(tab.numbered), "pin": "whole"}
    assert "only looks" in tab.ask("edit", pin)["error"]

    saved = tab.download("text")
    assert saved == tab.caught_up().state["book"]["text"] + "\n" != present["text"] + "\n"
    assert f"step {early} was finished" in tab.status["finishing"]
    assert str(RuleBook.of(loads(tab.state["saved"]["text"]))) == present["text"]
    assert tab.act("replay", step=None).state["book"] == present

    tab.act("replay", step=STEP).act("keep_replayed")
    assert (tab.status["step"], tab.status["replaying"]) == (early, False)
    assert tab.state["book"]["draft"]
    assert tab.download("text") == saved
    tab.act("undo")
    assert tab.act("undo").state["book"] == present


def test_a_run_waits_during_a_replay_and_then_goes_on(open_tab):
    tab = open_tab(steps_per_frame=1).advance_to(3).act("train").act("replay", step=1)
    assert (tab.status["state"], tab.status["step"]) == ("Paused", 1)
    assert tab.act("replay", step=None).status["state"] == "Training"
