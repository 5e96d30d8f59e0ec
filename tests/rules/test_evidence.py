"""What the evidence says of rules that are written by hand, on rows whose truth is known."""

import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzyweb import FuzzyRegressor, FuzzywebError, RuleBook
from fuzzyweb.rules.editing import with_consequent, with_output
from fuzzyweb.rules.explaining.amounts import shown_amounts
from fuzzyweb.rules.explaining.evidence import rule_evidence
from fuzzyweb.rules.explaining.observations import Observations
from fuzzyweb.rules.explaining.summary import read_summary
from tests.rules.samples import (
    BOOKS,
    CARS,
    FLOWERS,
    LOANS,
    PRICES,
    TWO_TARGETS,
    UNHELD,
    WEATHER,
    outcomes_for,
    rows_for,
)
from tests.rules.strategies import books

LINE = "range 0 to 1\nTERM low: at 0\nTERM high: at 1"
SICK = RuleBook.parse("""
START ODDS OF no AT 1 AND ODDS OF yes AT 0.25
IF smokes IS daily THEN ODDS OF yes TIMES 4
INPUT smokes: one of daily, never
OUTPUT sick: one of no, yes
""")
FOUR_CARS = pd.DataFrame({"weight": [1700, 1850, 5140, 5200], "year": 1981, "origin": "usa"})


def noisy(book, rows, deviation=2):
    return book.predict(rows) + np.random.default_rng(3).normal(0, deviation, len(rows))


def smokers(daily, never):
    rows = pd.DataFrame({"smokes": ["daily"] * len(daily) + ["never"] * len(never)})
    return rows, np.where([*daily, *never], "yes", "no")


def test_evidence_is_what_a_calculator_gives():
    rows = pd.concat([FOUR_CARS] * 2)
    table = CARS.evidence(rows, [29, 31, 29, 31, 29, 31, 29, 31] - 9 * (rows.weight > 5000))
    first = table.loc[1]
    assert (first.rows, first.share, first.average, first.others) == (4, 0.5, 30, 21)
    # Each group's mean has a variance of (4 / 3) / 4, and t is 2.365 for 7 degrees of freedom.
    assert [first.shown, first.low, first.high] == pytest.approx([9, 7.069, 10.931], abs=1e-3)
    assert (first.stated, first.agrees, first.verdict) == (12, True, "confirmed")
    assert first.evidence == (
        "Confirmed. Fits 4 rows (50%): average 30, against 21 for the rest. "
        "For its effect, the rows show +9 (95% interval +7.07 to +10.9)."
    )
    assert table.loc[2].evidence == "Too few rows to tell. Fits none of these rows."
    assert np.isnan(table.loc[2].shown)


@pytest.mark.parametrize("book", [CARS, PRICES, LOANS, FLOWERS, TWO_TARGETS])
def test_rows_show_the_true_effect_whatever_the_rule_states(book):
    rows = rows_for(book, 20_000)
    rows = rows[rows.weight.between(1900, 2900)] if "weight" in rows else rows  # none is held
    outcomes = outcomes_for(book, rows)
    truth = book.evidence(rows, outcomes).loc[1]
    assert truth.shown == pytest.approx(truth.stated, rel=0.1)
    wrong = 1 / truth.stated if book.link != "identity" else -truth.stated
    edited = with_output(book, 1, book.output_names.index(truth.output), wrong)
    found = edited.evidence(rows, outcomes).loc[1]
    assert (truth.agrees, found.agrees) == (True, False)
    assert (truth.verdict, found.verdict) == ("confirmed", "contradicted")
    assert "show the opposite" in found.evidence
    assert found.shown == pytest.approx(truth.shown, rel=1e-2)


@pytest.mark.parametrize(
    ("true_amount", "verdict", "words"),
    [
        (12, "confirmed", "For its effect, the rows show +1"),
        (8, "confirmed", "The direction holds, but the rows show a smaller effect"),
        (30, "confirmed", "The direction holds, but the rows show a larger effect"),
        (3, "contradicted", "The direction holds, but the rows show a far smaller effect"),
        (0, "contradicted", "The rows show little or no effect"),
        (-12, "contradicted", "The rows show the opposite"),
    ],
)
def test_the_verdict_follows_the_truth_of_one_rule_and_spares_the_others(
    true_amount, verdict, words
):
    rows = rows_for(UNHELD)
    drifted = noisy(with_consequent(UNHELD, 1, [true_amount]), rows) + 50
    table = UNHELD.evidence(rows, drifted)
    assert table.verdict.tolist() == [verdict, "confirmed", "confirmed"]
    assert words in table.evidence[1]


@pytest.mark.parametrize("book", BOOKS.values(), ids=BOOKS)
def test_shuffled_targets_contradict_the_rules_that_the_true_ones_confirm(book):
    rows = rows_for(book, 4000)
    outcomes = outcomes_for(book, rows)
    assert set(book.evidence(rows, outcomes).verdict) == {"confirmed"}
    shuffled = np.random.default_rng(0).permutation(outcomes)
    verdicts = book.evidence(rows, shuffled).verdict
    assert verdicts[1] == "contradicted"
    assert "confirmed" not in set(verdicts)


def test_a_factor_is_measured_on_the_mean_however_the_spread_changes():
    book = RuleBook.parse(str(PRICES).replace("100 to 7000", "100 to 9000"))  # so none is held
    rows = rows_for(book, 20_000)
    spread = 1.2 * book.strength(book.rules[0], book.encode(rows))
    y = book.predict(rows) * np.random.default_rng(0).lognormal(-(spread**2) / 2, spread)
    assert book.evidence(rows, y).shown[1] == pytest.approx(1.5, rel=0.05)


def test_an_effect_that_drowns_in_noise_is_open():
    rows = rows_for(UNHELD, 60)
    table = UNHELD.evidence(rows, noisy(UNHELD, rows, deviation=100))
    assert set(table.verdict) == {"open"}
    assert re.match("Too few rows to tell.* the rows allow −", table.evidence[1])


@pytest.mark.parametrize("sign", [-1, 1])
def test_two_rows_or_two_groups_decide_nothing(sign):
    rows = pd.DataFrame({"weight": [1700] * 2 + [5000] * 98, "year": 1981, "origin": "usa"})
    y = 20 + sign * 12 * (rows.weight < 2000)
    assert CARS.evidence(rows, y).loc[1, ["rows", "verdict"]].tolist() == [2, "open"]
    rows, y = pd.concat([rows] * 9), pd.concat([y] * 9)
    assert CARS.evidence(rows, y).verdict[1] != "open"
    assert CARS.evidence(rows, y, groups=rows.index).verdict[1] == "open"
    assert SICK.evidence(*smokers([sign > 0] * 2, [sign < 0] * 98)).verdict[1] == "open"


def test_rows_of_one_class_give_a_limit_on_one_side():
    rows, y = smokers([1] * 20, [1] * 20 + [0] * 80)
    found = SICK.evidence(rows, y).loc[1]
    assert (found.verdict, found.high) == ("confirmed", np.inf)
    assert 15 < found.low < 60  # 20 of 20 need a chance of about 90%, and the others have 20%
    assert re.search(r"odds ×[\d.]+ or more", found.evidence)
    in_three = SICK.evidence(rows, y, groups=[*np.arange(20) % 3, *range(3, 103)]).loc[1]
    assert in_three.low < found.low / 4


def test_a_factor_on_the_odds_is_given_as_chances_too():
    found = SICK.evidence(*smokers([1, 0] * 50, [1] * 20 + [0] * 80)).loc[1]
    assert found.shown == pytest.approx(4, rel=0.03)
    assert found.evidence.startswith(
        "Confirmed. Fits 100 rows (50%): 50% yes, against 20% for the rest. "
        "For a typical row, 20% becomes 50%."
    )


def test_among_many_classes_a_chance_is_against_all_the_others():
    rows = pd.DataFrame({"petal": [0] * 5 + [6] * 5, "sepal": 0})
    assert "33% becomes 91%" in FLOWERS.evidence(rows, list("aaaaabcbca")).evidence[1]


@pytest.mark.parametrize("term", ["low", "medium", "NOT medium", "AT LEAST medium", "NOT high"])
def test_a_filter_on_the_printed_meaning_finds_the_same_rows(term):
    book = RuleBook.parse(f"""
        START y AT 0
        IF a IS {term} AND b IS high THEN y RISES BY 1
        INPUT a: range 0 to 1
          TERM low: at 0.1
          TERM medium: at 0.2
          TERM high: at 0.7
        INPUT b: {LINE}
        OUTPUT y: range 0 to 1
    """)
    steps = np.arange(21) / 20
    rows = pd.DataFrame([(a, b) for a in steps for b in steps], columns=["a", "b"])
    filters = []
    for condition in book.rules[0].conditions:
        name, text = condition.input, book.meaning(condition).partition(",")[0]
        text = re.sub(r"at or under|up to", f"{name} <=", text)
        text = re.sub(r"at or over|from", f"{name} >=", text)
        filters.append(f"({text.replace(' to ', f' <= {name} <= ')})")
    found, filtered = book.evidence(rows, rows.a).loc[1], rows.query(" and ".join(filters))
    assert {0.15, 0.45} & set(filtered.a)
    assert (found.rows, found.average) == (len(filtered), pytest.approx(filtered.a.mean()))
    assert found.others == pytest.approx(rows.a.drop(filtered.index).mean())


def test_blanks_that_are_counted_are_owned_up_to():
    rows = FOUR_CARS.assign(weight=[1700, np.nan, 5140, 5200], origin="japan")
    table = CARS.evidence(rows, [1, 2, 3, 4])
    assert table.rows.tolist() == [1, 0, 2]
    note = "The count includes rows with no weight, which is read as 2,800."
    assert [note in text for text in table.evidence] == [False, False, True]


def three_inputs(rules):
    inputs = "\n".join(f"INPUT {name}: {LINE}" for name in "abc")
    return RuleBook.parse(f"START y AT 0\n{rules}\n{inputs}\nOUTPUT y: range -99 to 99")


def test_the_input_that_hides_an_effect_is_named_and_so_is_a_twin():
    book = three_inputs(
        "IF a IS high THEN y RISES BY 5\nIF b IS high THEN y FALLS BY 9\n"
        "IF c IS high THEN y FALLS BY 20"
    )
    rows = rows_for(book)

    def first(**columns):
        table = rows.assign(**columns)
        return book.evidence(table, noisy(book, table, 0.1)).loc[1]

    assert not re.search("equal values|twins", first().evidence)
    hidden = first(b=0.6 * rows.a + 0.4 * rows.b)
    assert hidden.verdict == "confirmed"
    assert hidden.average < hidden.others
    assert "is meant at equal values of b, unlike these averages." in hidden.evidence
    assert "Nearly twins: a and c." in first(c=rows.a**9).evidence


def test_a_rule_is_not_meant_at_equal_values_of_its_own_input():
    book = three_inputs(
        "IF a IS high AND b IS high THEN y RISES BY 2\nIF a IS high THEN y RISES BY 9\n"
        "IF c IS high THEN y RISES BY 9"
    )
    rows = rows_for(book)
    alone, with_c = (
        book.evidence(table, noisy(book, table, 0.1)).evidence[1]
        for table in (rows, rows.assign(c=0.6 * rows.a + 0.4 * rows.c))
    )
    assert "Other rules on a also move these averages." in alone
    assert "is meant at equal values of c, unlike these averages." in with_c


def test_a_rule_that_argues_with_its_book_says_so():
    book = three_inputs(
        "IF a IS high THEN y FALLS BY 9\nIF a IS high AND b IS high THEN y RISES BY 4"
    )
    rows = rows_for(book)
    table = book.evidence(rows, noisy(book, rows))
    assert table.argues.tolist() == [False, True]
    assert table.evidence.str.contains("argues with its book.*the other way").tolist() == [0, 1]


def test_an_estimator_says_which_written_rule_argues_and_gives_no_verdict():
    lines = ["IF a IS high THEN y FALLS BY 9", "IF a IS high AND b IS high THEN y RISES BY 4"]
    maker = three_inputs("\n".join(lines))
    rows = rows_for(maker, 300)
    y = pd.Series(noisy(maker, rows), name="y")
    book = FuzzyRegressor(2, rules=lines).fit(rows, y).rulebook_
    found = zip(book.rules, read_summary(book).evidence, strict=True)
    assert {str(rule): bool(each.argument) for rule, each in found} == {lines[0]: 0, lines[1]: 1}
    assert "Training saw these rows, so they give no verdict." in book._repr_html_()
    assert book.evidence(rows, y).verdict.isna().all()


def test_rules_that_cover_every_case_are_measured_from_the_start():
    book = three_inputs("IF a IS low THEN y RISES BY 3\nIF a IS high THEN y RISES BY 9")
    rows = rows_for(book)
    assert book.evidence(rows, noisy(book, rows)).shown.tolist() == pytest.approx([3, 9], abs=0.3)


def test_rules_that_the_rows_cannot_tell_apart_are_open():
    book = three_inputs("IF a IS high THEN y RISES BY 50\nIF b IS high THEN y FALLS BY 49")
    rows = rows_for(book).eval("b = a")
    assert set(book.evidence(rows, noisy(book, rows)).verdict) == {"open"}


def test_a_case_is_not_refuted_by_being_blended_with_its_neighbours():
    book = RuleBook.parse("""
        IF x IS low THEN y IS 0
        IF x IS high THEN y IS 1
        INPUT x: range 0 to 1
          TERM low: centre 0, width 1.2
          TERM high: centre 1, width 1.2
        OUTPUT y: range 0 to 1
    """)
    rows = rows_for(book)
    y = noisy(book, rows, 0.05)
    found = book.evidence(rows, y).loc[1]
    assert found.low < y[rows.x < 0.5].mean() == pytest.approx(found.shown) != 0
    assert found.shown > 0.4
    assert found.evidence.startswith("Confirmed. Its rows lie below the rest, as it says.")
    flipped = book.evidence(rows, 1 - y).loc[1]
    assert flipped.evidence.startswith("Contradicted. Its rows lie above the rest, and it says the")
    assert "But together the cases predict" in book.evidence(rows, y + 1).evidence[2]


def test_a_case_that_fits_one_row_is_judged_on_all_that_it_decides():
    rows = pd.DataFrame({"heat": [0, 7, 7, 8, 8, 8, 8, 8, *range(20, 30)]})
    found = WEATHER.evidence(rows, ["snow"] * 7 + ["rain"] + ["sun"] * 10).loc[1]
    assert (found.rows, found.average, found.shown, found.agrees) == (1, 1, 7 / 8, True)
    assert found.verdict == "confirmed"
    assert "Has the most say in 8 rows (44%): 88% snow, against 0% for the rest." in found.evidence


@pytest.mark.parametrize("book", BOOKS.values(), ids=BOOKS)
def test_a_weight_counts_as_so_many_copies_of_a_row(book):
    rows = rows_for(book, 3000)
    outcomes = outcomes_for(book, rows)
    if not book.class_target:
        outcomes = outcomes * np.random.default_rng(2).uniform(0.5, 1.5, outcomes.shape)
    copies = np.arange(len(rows)) % 4
    repeated = np.repeat(np.arange(len(rows)), copies)
    weighed = book.evidence(rows, outcomes, sample_weight=copies)
    copied = book.evidence(rows.iloc[repeated], outcomes[repeated])
    np.testing.assert_allclose(weighed[["share", "average"]], copied[["share", "average"]])
    assert "by weight" in weighed.evidence[1]
    assert "by weight" not in copied.evidence[1]
    np.testing.assert_allclose(weighed.shown, copied.shown, rtol=2e-3)
    np.testing.assert_allclose(weighed.importance, copied.importance, atol=0.02)


def test_each_of_several_targets_has_its_evidence():
    rows = rows_for(TWO_TARGETS)
    y = pd.DataFrame(TWO_TARGETS.predict(rows), columns=["mpg", "price"])
    table = TWO_TARGETS.evidence(rows, y[["price", "mpg"]])
    assert table.output.tolist() == ["price", "mpg"]
    assert table.shown_mpg.tolist() == pytest.approx([2, 5])
    assert table.loc[1].shown_price == pytest.approx(-2000)
    assert table.low_mpg[1] <= 2 <= table.high_mpg[1]
    one_reversed = TWO_TARGETS.evidence(rows, y.assign(mpg=-y.mpg)).loc[1]
    assert one_reversed.evidence.startswith("Contradicted. For mpg: The rows show the opposite")
    assert "For price: Confirmed." in one_reversed.evidence


def test_a_row_without_a_target_value_plays_no_part():
    for y in ([np.nan, 31, 20, 22], pl.Series("any name", [None, 31, 20, 22])):
        assert CARS.evidence(FOUR_CARS, y).loc[1, ["rows", "shown"]].tolist() == [
            1,
            pytest.approx(10),
        ]


@pytest.mark.parametrize(
    ("book", "y", "weights", "message"),
    [
        (CARS, [1, 2, 3], None, "4 rows, but 3 target values"),
        (CARS, [1, 2, 3, "many"], None, "row 4 has 'many'"),
        (CARS, [1, 2, 3, 4], [1, 1, 1, -1], "cannot be negative"),
        (CARS, [1, 2, 3, 4], [1, 1, 1, "heavy"], "must be a number"),
        (CARS, [1, 2, 3, 4], [0, 0, 0, 0], "no rows"),
        (LOANS, [0, 1, 0, 1], None, "classes: good, bad"),
    ],
)
def test_bad_targets_and_weights_are_refused(book, y, weights, message):
    with pytest.raises(FuzzywebError, match=message):
        book.evidence(rows_for(book, 4), y, weights)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(books(), st.sampled_from([1, 3, 40]), st.booleans())
def test_any_book_has_evidence_on_any_rows(book, n_rows, has_groups):
    random = np.random.default_rng(n_rows)
    values = random.integers(-1, len(book.output_names), (n_rows, 1)).astype(float)
    if not book.class_target:
        values = np.column_stack([random.uniform(t.low, t.high, n_rows) for t in book.targets])
    rows = book.encode(rows_for(book, n_rows), warn=False)
    groups = np.arange(n_rows) // 4 if has_groups else None
    seen = Observations(rows, values, random.uniform(0.1, 1, n_rows), groups, is_unseen=True)
    for each in rule_evidence(book, seen):
        assert each.finding.text.startswith(("Confirmed.", "Too few", "Contradicted."))
        for reading in (r for r in each.readings if r.low is not None):
            assert reading.low <= reading.shown <= reading.high


def test_groups_need_a_label_for_each_row():
    with pytest.raises(FuzzywebError, match="one label for each of the 4 rows"):
        CARS.evidence(FOUR_CARS, [1, 2, 3, 4], groups=["a", "b"])


def test_the_evidence_never_holds_rows_by_classes():
    names, n_rows = [f"c{i}" for i in range(200)], 150_000
    book = RuleBook.parse(f"""
        IF x IS low THEN ODDS OF c0 TIMES 9
        IF x IS high THEN ODDS OF c1 TIMES 9
        INPUT x: {LINE}
        OUTPUT kind: one of {", ".join(names)}
    """)
    seen = Observations(rows_for(book, n_rows).to_numpy(), np.c_[:n_rows] % 200, np.ones(n_rows))
    tracemalloc.start()
    amounts = shown_amounts(book, seen)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert amounts[1, 0].low < 0 < amounts[1, 0].high
    assert peak < n_rows * 200 * 4


def test_a_book_without_rules_has_no_evidence():
    assert replace(CARS, rules=()).evidence(FOUR_CARS, [1, 2, 3, 4]).empty
