from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import ThreadpoolController

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.learning.commit.moves import allowed
from fuzzyweb.learning.cost.fit import Fit
from fuzzyweb.learning.finishing import finished
from fuzzyweb.learning.learner import Learner
from fuzzyweb.learning.problem.blank_book import starting_book
from fuzzyweb.learning.problem.conversion import model_of
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.sizes import books_by_size
from fuzzyweb.learning.training import train
from fuzzyweb.rules import editing
from fuzzyweb.rules.variables import NumberInput
from fuzzyweb.settings import Settings
from tests.learning.checks import greatest_overlap

forms = pytest.mark.parametrize("form", ["effects", "cases"])


@pytest.fixture(scope="module")
def examples():
    random = np.random.default_rng(0)
    inputs = pd.DataFrame(random.random((300, 3)), columns=["a", "b", "c"])
    y = 10 * np.sin(3 * inputs.a) + 8 * inputs.b * inputs.c + random.normal(0, 0.3, 300)
    return Examples.from_frames(inputs, pd.DataFrame({"y": y}))


def finish(learner):
    while not learner.finished:
        learner.step()
    return learner


def error_of(book, examples):
    return np.mean((book.evaluate(examples.rows) - examples.values) ** 2) / examples.values.var()


def written(examples, text):
    return starting_book(examples, Settings(), text)


def numbered(book):
    return {rule.number: rule for rule in book.rules}


@forms
def test_watching_a_run_does_not_change_it(examples, form):
    learner, phases = Learner(examples, Settings(seed=4, form=form)), []
    while not learner.finished:
        learner.step()
        learner.snapshot().evaluate(examples.rows[:5])
        if learner.step_count == 100:
            learner.snapshot().settle()
        phases.append(learner.phase)
    assert list(dict.fromkeys(phases)) == ["search", "commit", "tune", "finished"]
    assert learner.snapshot().book == train(examples, Settings(seed=4, form=form))
    assert learner.snapshot().book != train(examples, Settings(seed=5, form=form))


@forms
def test_the_first_surface_is_nearly_flat(examples, form):
    surface = Learner(examples, Settings(form=form)).snapshot().evaluate(examples.rows)
    assert surface.std() < 0.1 * examples.values.std()


@forms
def test_the_loss_of_a_finished_run_is_that_of_its_printed_rules(examples, form):
    snapshot = finish(Learner(examples, Settings(form=form))).snapshot()
    assert snapshot.loss == pytest.approx(error_of(snapshot.book, examples), rel=1e-5)


def test_the_switches_of_effects_open_and_close_by_gradient(examples):
    learner = Learner(examples, Settings())
    first = np.array(learner.snapshot().switches[:12])
    while learner.phase == "search":
        last = np.array(learner.snapshot().switches[:12])
        learner.step()
    assert ((first > 0.2) & (first < 0.8)).all()
    assert (last == 0).any()
    assert (last == 1).sum() >= 3


@forms
def test_a_draft_settles_into_a_real_book_and_a_run_ends_near_its_best(examples, form):
    learner, errors = Learner(examples, Settings(form=form)), []
    while not learner.finished:
        learner.step()
        snapshot = learner.snapshot()
        if learner.phase != "search":
            errors.append(error_of(snapshot.book, examples))
        if learner.step_count == 100:
            draft = snapshot.book.rules[-1]
            settled = snapshot.settle(keep=(draft.number,))
    assert error_of(settled, examples) < 0.1
    assert settled.rule(draft.number).conditions == draft.conditions
    assert {rule.pin for rule in settled.rules} == {"none"}
    assert errors[-1] < min(errors) + 0.02


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([2, 3, 7, 40, 150]),
    task=st.sampled_from(["number", "numbers", "classes"]),
    chosen=st.builds(
        Settings,
        max_rules=st.integers(1, 7),
        max_conditions=st.integers(1, 4),
        n_terms=st.integers(2, 7),
        learning_rate=st.sampled_from([0.001, 0.1, 1.0]),
        form=st.sampled_from(["effects", "cases"]),
    ),
)
def test_any_table_gives_a_readable_book_that_is_its_text(seed, rows, task, chosen):
    random = np.random.default_rng(seed)
    inputs = pd.DataFrame(
        {
            "wide": random.lognormal(0, 4, rows) * 10.0 ** random.integers(-9, 9),
            "offset": 1e9 + np.arange(rows),
            "mostly zero": random.random(rows) * (random.random(rows) < 0.1),
            "blanks": np.where(random.random(rows) < 0.3, np.nan, random.normal(size=rows)),
            "text": random.choice(["a", "b", "c d", None], rows),
        }
    )
    signal = np.arange(rows) / rows + 0.3 * (inputs.text == "a") + random.normal(0, 0.05, rows)
    targets = {
        "number": {"y": 1e6 * signal},
        "numbers": {"y": signal, "z": inputs.wide},
        "classes": {"y": signal.rank() * 3 // (rows + 1)},
    }[task]
    examples = Examples.from_frames(inputs, pd.DataFrame(targets), classify=task == "classes")
    book = RuleBook.of(train(examples, chosen))

    assert len(book.rules) <= chosen.max_rules
    assert all(len(rule.conditions) <= chosen.max_conditions for rule in book.rules)
    assert len({rule.key for rule in book.rules}) == len(book.rules)
    outputs = book.evaluate(examples.rows)
    if task != "classes":
        assert (outputs >= examples.values.min(axis=0) - 1e-9 * np.abs(outputs)).all()
        assert (outputs <= examples.values.max(axis=0) + 1e-9 * np.abs(outputs)).all()
    assert greatest_overlap(book) <= 0.7
    for variable in book.inputs:
        if isinstance(variable, NumberInput):
            centres = [term.centre for term in variable.terms]
            assert variable.low <= centres[0] <= centres[-1] <= variable.high
            assert len(centres) <= chosen.n_terms
    printed = RuleBook.parse(str(book))
    assert (printed.evaluate(printed.encode(inputs)) == outputs).all()


@pytest.mark.parametrize(
    "text",
    [
        """
        INPUT a
          TERM cold: centre 0.123456, width 0.2
          TERM warm: centre 0.6, width 0.3
        IF a IS cold AND b IS low THEN y IS 3.21 (weight 0.5)
        IF b IS high AND c IS high THEN y IS ?
        OTHERWISE y IS 7.77
        """,
        """
        INPUT a
          TERM cold: at 0.123456
          TERM warm: at 0.5
          TERM hot: at 1
        IF a IS cold AND b IS low THEN y FALLS BY 1.234
        IF b IS high AND c IS AT LEAST medium THEN y RISES BY ?
        START y AT 7.77
        """,
    ],
)
def test_what_is_pinned_stays_and_the_rest_fits_around_it(examples, text):
    start = written(examples, text)
    book = train(examples, Settings(), start)
    assert book.form == start.form == ("cases" if "OTHERWISE" in text else "effects")
    assert start.rules[0] in book.rules
    (left_open,) = (rule for rule in book.rules if rule.pin == "conditions")
    assert left_open.conditions == start.rules[1].conditions
    assert left_open.values != start.rules[1].values
    assert book.otherwise == start.otherwise
    assert book.input("a").terms == start.input("a").terms
    assert len(book.rules) > 2
    assert error_of(book, examples) < error_of(start, examples) / 5


def test_a_fixed_structure_has_only_its_numbers_tuned(examples):
    terms = ("low", "medium", "high")
    start = written(examples, "\n".join(f"IF a IS {term} THEN y IS ?" for term in terms))
    book = train(examples, Settings(max_rules=3), start)
    assert {rule.conditions for rule in book.rules} == {rule.conditions for rule in start.rules}
    assert book.input("a").terms != start.input("a").terms
    assert error_of(book, examples) < 0.3


@forms
def test_training_on_again_and_again_keeps_the_fit_and_the_terms_sane(examples, form):
    book = first = train(examples, Settings(max_rules=4, form=form))
    for seed in range(8):
        book = train(examples, Settings(max_rules=4, learning_rate=1.0, seed=seed), book)
    assert error_of(book, examples) < 1.1 * error_of(first, examples)
    assert greatest_overlap(book) <= 0.7
    for variable in book.inputs:
        assert (np.diff([term.centre for term in variable.terms]) > 0.03).all()


def test_training_on_keeps_each_rules_number(examples):
    first = train(examples, Settings())
    again = numbered(train(examples, Settings(seed=1), first))
    numbers = {rule.antecedent: rule.number for rule in first.rules}
    surviving = [rule for rule in again.values() if rule.antecedent in numbers]
    assert len(surviving) >= 3
    assert all(rule.number == numbers[rule.antecedent] for rule in surviving)


@forms
def test_lower_ceilings_apply_when_training_on(examples, form):
    first = train(examples, Settings(form=form, n_terms=4))
    assert len(first.rules) > 3
    book = train(examples, Settings(max_rules=3, max_conditions=1, n_terms=2), first)
    assert 0 < len(book.rules) <= 3
    assert {len(rule.conditions) for rule in book.rules} == {1}
    assert {len(variable.terms) for variable in book.used_inputs} == {2}


def test_a_rule_that_is_held_to_no_amount_is_not_printed(examples):
    book = written(examples, "IF b IS high THEN y FALLS BY 1\nIF c IS high THEN y RISES BY 4")
    free = tuple(replace(rule, pin="none") for rule in book.rules)
    problem = Problem(examples, Settings(monotone={"b": -1}), replace(book, rules=free))
    _, printed = finished(Fit.of(problem, model_of(problem)))
    assert [rule.conditions[0].input for rule in printed.rules] == ["c"]


@pytest.mark.parametrize("seed", range(10))
def test_cases_are_found_when_the_draft_has_none_worth_keeping(examples, seed):
    tight = Settings(form="cases", max_rules=3, max_conditions=1, n_terms=2, seed=seed)
    assert error_of(train(examples, tight), examples) < 0.5


@forms
def test_a_rule_that_is_switched_off_stays_off_and_is_not_learned_again(examples, form):
    start = editing.with_switch(train(examples, Settings(form=form)), 1, on=False)
    book = train(examples, Settings(), start)
    assert book.off == start.off
    assert 1 not in numbered(book)
    assert start.off[0].antecedent not in {rule.antecedent for rule in book.rules}


def test_an_edit_that_is_always_true_can_be_trained_on(examples):
    start = editing.with_pin(written(examples, "IF a IS AT LEAST low THEN y RISES BY 1"), 1, "none")
    assert error_of(train(examples, Settings(), start), examples) < 0.15


def test_rules_cannot_be_trained_on_in_the_other_form(examples):
    with pytest.raises(FuzzywebError, match="These rules are cases"):
        Learner(examples, Settings(form="effects"), written(examples, "IF a IS low THEN y IS 1"))


@pytest.mark.parametrize("numbers", ["0, width 1e-90", "0, width 1e90", "1e90, width 1"])
def test_an_absurd_starting_term_does_no_harm(examples, numbers):
    start = written(examples, f"INPUT c\nTERM odd: centre {numbers}\nIF c IS odd THEN y IS 9")
    assert error_of(train(examples, Settings(), start), examples) < 0.9


def test_an_absurd_consequent_is_refused(examples):
    with pytest.raises(FuzzywebError, match="too far outside"):
        Learner(examples, Settings(), written(examples, "IF a IS low THEN y IS 1e99"))


def test_restarts_keep_the_best_run_for_any_number_of_jobs(examples):
    chosen = Settings(max_rules=5, seed=3)
    seeds = [3, *np.random.SeedSequence(3).generate_state(2)]
    runs = [finish(Learner(examples, replace(chosen, seed=seed))) for seed in seeds]
    best = min(runs, key=lambda run: run.cost).snapshot().book
    assert len({run.cost for run in runs}) == 3
    assert train(examples, chosen, n_restarts=3) == best
    assert train(examples, chosen, n_restarts=3, n_jobs=2) == best
    with joblib.parallel_config("multiprocessing"):
        assert train(examples, chosen, n_restarts=3, n_jobs=2) == best


def test_training_takes_one_thread_and_gives_the_others_back(examples):
    blas, during = ThreadpoolController().select(user_api="blas"), set()

    def threads():
        return {pool["num_threads"] for pool in blas.info()}

    with blas.limit(limits=2):
        train(examples, Settings(max_rules=2), on_progress=lambda _: during.update(threads()))
        assert (during, threads()) == ({1}, {2})


@forms
def test_there_is_a_book_of_every_size_and_larger_ones_fit_better(examples, form):
    chosen = Settings(max_rules=9, form=form)
    book = train(examples, replace(chosen, max_rules=5))
    books = {len(other.rules): other for other in books_by_size(examples, chosen, book)}
    assert sorted(books) == list(range(1, 10))
    assert books[len(book.rules)] == book
    errors = [error_of(books[size], examples) for size in (1, 3, 9)]
    assert errors == sorted(errors, reverse=True)


def test_rules_that_more_rows_reject_are_replaced(examples, monkeypatch):
    def with_one_rule_left(fit):
        return allowed(fit.problem, fit.model._replace(rules=fit.model.rules[:1]))

    monkeypatch.setattr("fuzzyweb.learning.learner._on_more_rows", with_one_rule_left)
    errors = train(examples, Settings()).evaluate(examples.rows) - examples.values
    assert errors.var() < 0.05 * examples.values.var()
