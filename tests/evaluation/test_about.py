"""A book says how it was made, and claims of a score only what is known."""

import json
import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from fuzzyweb import RuleBook
from fuzzyweb.evaluation import wording
from fuzzyweb.evaluation.about import is_edited, read_about, scored_rows, with_scores, with_training
from fuzzyweb.evaluation.baselines import baselines
from fuzzyweb.evaluation.records import About
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.evaluation.split import Split
from fuzzyweb.learning.problem.blank_book import blank_book
from fuzzyweb.rules.editing import with_consequent, with_pin, with_switch, with_threshold
from fuzzyweb.rules.explaining.findings import NO_VERDICT
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.rules.file_format.storage import dumps, loads
from fuzzyweb.settings import Settings
from tests.evaluation import samples
from tests.evaluation.samples import measured, rows_of, split_for, split_of

SAVED = Path(__file__).parent / "saved"
FIRST, SECOND = samples.rows(), samples.rows(300, seed=1)
WRITTEN = samples.book("effects on a number")
OWN, OTHER = split_for(WRITTEN, FIRST), split_for(WRITTEN, SECOND, "new.csv")
BOOK = measured(WRITTEN, OWN)


def reopened(book):
    return RuleBook.of(loads(dumps(book)))


def r2(book, rows):
    return r2_score(rows["y"], book.predict(rows))


@pytest.mark.parametrize("name", samples.BOOKS)
def test_the_record_survives_saving(name):
    book = samples.book(name)
    book = measured(book, split_for(book, FIRST))
    assert len(read_about(book).scorecards) == 1
    assert read_about(reopened(book)) == read_about(book)
    assert not is_edited(reopened(book))


def test_on_its_own_table_a_book_is_scored_on_the_test_rows():
    (card,) = read_about(BOOK).scorecards
    assert card.score == pytest.approx(r2(BOOK, rows_of(FIRST, OWN.test)))
    assert (card.label, card.caveat) == ("60 test rows, random split", "")


@pytest.mark.parametrize("choices", [{}, {"split": "latest"}])
def test_a_saved_book_knows_its_table_again(choices):
    frame = FIRST[["x", "room", "y"]].assign(site="A", x=FIRST["x"].mask(FIRST["x"] < 0.05))
    split = split_of(frame, targets=["y"], **choices)
    book = reopened(with_training(blank_book(split.examples, Settings()), split, Settings()))
    scored = scored_rows(book, split_for(book, frame, "renamed.csv", **choices))
    assert scored.part.row_numbers.tolist() == split.test.row_numbers.tolist()


def test_scoring_on_another_table_uses_every_row_and_changes_no_provenance():
    about = read_about(with_scores(BOOK, OTHER, baselines(OTHER, 2)))
    own, other = about.scorecards
    assert About(about.trainings, [own]) == read_about(BOOK)
    assert other.score == pytest.approx(r2(BOOK, SECOND))
    assert (other.label, other.caveat) == ("all 300 rows of new.csv", wording.UNKNOWN_OVERLAP)
    assert (other.training, other.held_out, other.baselines) == (None, None, [])


@pytest.mark.parametrize(
    ("frame", "choices", "caveat"),
    [
        (FIRST[::-1], {}, wording.INCLUDES_TRAINING),
        (FIRST, {"split": "latest"}, wording.INCLUDES_TRAINING),
        (FIRST[1:], {}, wording.UNKNOWN_OVERLAP),
    ],
    ids=["reversed", "split otherwise", "a row less"],
)
def test_former_training_rows_are_never_called_test_rows(frame, choices, caveat):
    scored = scored_rows(BOOK, split_for(BOOK, frame, **choices))
    assert (scored.is_test, len(scored.part), scored.caveat) == (False, len(frame), caveat)


def test_a_written_book_claims_no_training():
    about = read_about(with_scores(WRITTEN, OWN))
    assert (about.trainings, about.scorecards[0].label) == ([], "all 400 rows of rooms.csv")


def test_an_edit_keeps_the_provenance_and_voids_the_scores():
    for edited in (with_consequent(BOOK, 1, [0.2]), with_switch(BOOK, 1, on=False)):
        assert is_edited(edited)
        assert read_about(edited) == About(read_about(BOOK).trainings)
        (card,) = read_about(with_scores(edited, OWN)).scorecards
        assert card.score == pytest.approx(r2(edited, rows_of(FIRST, OWN.test)))
    assert read_about(with_pin(BOOK, 1, "whole")) == read_about(BOOK)


def test_a_new_threshold_voids_the_scores():
    book = samples.book("effects on two classes")
    book = measured(book, split_for(book, FIRST))
    assert read_about(with_threshold(book, 0.6)).scorecards == []


def test_training_on_adds_to_the_provenance_and_owns_up_to_the_earlier_rows():
    again = with_training(WRITTEN, OWN, Settings(), start=BOOK)
    assert scored_rows(again, OWN).caveat == ""
    moved = with_training(WRITTEN, OTHER, Settings(seed=2), start=BOOK)
    runs = [(t.source, t.settings["seed"], t.given_rules) for t in read_about(moved).trainings]
    assert runs == [("rooms.csv", 7, 0), ("new.csv", 2, 2)]
    assert scored_rows(moved, OTHER).caveat == wording.EARLIER_TRAINING
    assert scored_rows(moved, OWN).caveat == wording.INCLUDES_TRAINING


def test_a_typo_among_the_test_rows_gives_both_scores():
    frame = FIRST.copy()
    frame.loc[OWN.test.row_numbers[0] - 2, "y"] = 70
    (card,) = read_about(measured(WRITTEN, split_for(WRITTEN, frame))).scorecards
    test = rows_of(frame, OWN.test)
    assert (card.score, card.with_discounted) == pytest.approx((r2(BOOK, test[1:]), r2(BOOK, test)))


@pytest.mark.parametrize("kind", ["numbers", "classes"])
def test_a_version_1_record_is_read_whole_until_its_rules_change(kind):
    path = SAVED / f"version-1-{kind}.json"
    old = json.loads(path.read_text("utf-8"))["about"]
    for book in (RuleBook.load(path), reopened(RuleBook.load(path))):
        about = read_about(book)
        (training,), (card,) = about.trainings, about.scorecards
        assert [card.training, card.held_out, card.score] == list(old["scores"].values())
        assert [vars(record) for record in card.rules.values()] == old["rules"]
        assert [other.test for other in card.baselines] == [b["test"] for b in old["baselines"]]
        assert (training.notes, training.settings) == (old["notes"], old["settings"])
        assert not is_edited(book)
        changed = read_about(with_switch(book, 1, on=False))
        assert (changed.trainings[0].source, changed.scorecards) == (old["source"], [])


@pytest.mark.parametrize("kind", ["numbers", "classes", "cases"])
def test_files_and_text_of_0_2_0_print_and_predict_as_they_did(kind):
    text = (SAVED / f"version-2-{kind}.txt").read_text("utf-8")
    old = json.loads((SAVED / "predicted-by-0.2.0.json").read_text("utf-8"))
    for book in (RuleBook.load(SAVED / f"version-2-{kind}.json"), RuleBook.parse(text)):
        assert re.sub("  # .*", "", f"{book}\n") == re.sub("  # .*", "", text)
        outputs = book.evaluate(book.encode(pd.DataFrame(old["rows"])))
        np.testing.assert_allclose(outputs, old[kind], 1e-14)


@pytest.mark.parametrize(
    ("kind", "rows", "worth"),
    [
        ("numbers", "all 300 rows of new.csv", "R² falls by 0."),
        ("classes", "the 280 training rows", "accuracy falls by"),
        ("cases", "the 400 training rows", ""),
    ],
)
def test_a_version_2_summary_is_still_shown_but_with_no_verdict(kind, rows, worth):
    path = SAVED / f"version-2-{kind}.json"
    old = json.loads(path.read_text("utf-8"))["about"]
    for book in (RuleBook.load(path), reopened(RuleBook.load(path))):
        summary, report = read_summary(book), unescape(report_html(book))
        assert summary.rule_importance == old["summary"]["rule_importance"]
        assert [c.score for c in read_about(book).scorecards] == [
            card["score"] for card in old["scorecards"]
        ]
        assert not any(each.verdict for each in summary.evidence)
        assert worth in report
        for page in (report, unescape(book._repr_html_())):
            assert f"The evidence is from {rows}. It was saved by an earlier fuzzyweb" in page
            assert all(each["sentence"] in page for each in old["summary"]["evidence"])
            assert all(f"{e['input']}: importance" in page for e in old["summary"]["effects"])


def test_a_version_2_book_gets_verdicts_on_its_table():
    book = RuleBook.load(SAVED / "version-2-classes.json")
    book = with_scores(book, split_for(book, FIRST))
    assert read_summary(book).evidence[0].verdict == "confirmed"
    assert read_about(book).scorecards[0].worth == "R² of the chances"


def test_the_evidence_is_from_the_held_out_rows_and_the_count_also_from_the_whole_table():
    summary, held_out = read_summary(BOOK), rows_of(FIRST, OWN.held_out)
    assert summary.source == "The evidence is from 60 held-out rows, random split."
    own = BOOK.evidence(held_out, held_out["y"])
    assert [each.verdict for each in summary.evidence] == own.verdict.tolist() == ["confirmed"] * 2
    counts = (
        f"Fits {(held_out.x >= 0.25).sum()} rows ({(FIRST.x >= 0.25).sum()} in the whole table)"
    )
    assert counts in summary.evidence[1].sentence


def test_the_targets_of_the_test_rows_play_no_part_in_the_evidence():
    spoiled = replace(OWN, test=replace(OWN.test, values=-OWN.test.values))
    assert read_summary(measured(WRITTEN, spoiled)).evidence == read_summary(BOOK).evidence


def test_a_split_s_groups_reach_the_evidence():
    one_group = replace(OWN.held_out, clusters=np.zeros(len(OWN.held_out), dtype=int))
    summary = read_summary(with_scores(BOOK, replace(OWN, held_out=one_group)))
    assert [each.verdict for each in summary.evidence] == ["open", "open"]


RESPLIT = split_for(BOOK, FIRST, "other name.csv", split="latest")
UNSPLIT = Split.training_only(OWN.examples)


@pytest.mark.parametrize(
    ("book", "split", "caveat", "has_verdicts"),
    [
        (BOOK, OTHER, wording.UNKNOWN_OVERLAP, True),
        (WRITTEN, OWN, "60 held-out rows, random split.", True),
        (with_training(WRITTEN, OTHER, Settings(), BOOK), OTHER, wording.EARLIER_TRAINING, True),
        (with_training(WRITTEN, UNSPLIT, Settings()), UNSPLIT, NO_VERDICT, False),
        (BOOK, RESPLIT, wording.MAY_BE_SEEN, False),
        (with_training(WRITTEN, RESPLIT, Settings(), BOOK), RESPLIT, wording.MAY_BE_SEEN, False),
        (BOOK, split_for(BOOK, FIRST[1:]), wording.MAY_BE_SEEN, False),
    ],
    ids=["new table", "written", "trained on", "no split", "resplit", "retrained", "a row less"],
)
def test_only_rows_that_training_is_not_known_to_have_seen_give_verdicts(
    book, split, caveat, has_verdicts
):
    summary = read_summary(with_scores(book, split))
    assert summary.source.endswith(caveat)
    for each in summary.evidence:
        assert bool(each.verdict) == ("95% interval" in each.text) == has_verdicts


def test_the_library_knows_the_rows_that_a_saved_book_was_trained_on():
    book = reopened(BOOK)
    for rows in (FIRST, rows_of(FIRST, OWN.training)[::-1]):
        table = book.evidence(rows, rows["y"])
        assert table[["verdict", "low", "high"]].isna().all(axis=None)
        assert table.evidence.str.endswith(NO_VERDICT).all()
        assert table.agrees.all()
    assert book.evidence(SECOND, SECOND["y"]).verdict.notna().all()


@pytest.mark.parametrize("about", [{"trainings": 3}, {"rows": "many"}, {"summary": []}])
def test_a_record_that_makes_no_sense_is_passed_over(about):
    book = replace(WRITTEN, about=about)
    assert read_about(book) == About()
    assert "no scores" in report_html(book)
