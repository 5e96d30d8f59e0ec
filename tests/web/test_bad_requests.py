"""Any sequence of socket events gets a right result or our own clear error."""

import math
from random import Random

import pytest

from fuzzyweb.web.failures import UNEXPECTED
from tests.web.samples import assert_surface_is_the_printed_book, cars, csv

JUNK = [None, True, -1, 0.5, 1e-300, 1e99, 1e308, 2**63, 10**400, math.nan, math.inf, "", "\ud800"]
JUNK += ["x" * 5000, "otherwise", "__class__", [], [[]], [1, "a"], {}, {"a": {"b": None}}]
STEADY = ("data", "view", "edits", "book", "surface", "painted", "explanation", "region")


def plausible_request(random, state):
    """One that the page might send in this state, though not always at a fitting time."""
    pick, data = random.choice, state["data"]
    variable = pick(data["inputs"])
    name, terms = variable["name"], state["book"]["terms"].get(variable["name"], [])
    term = pick(variable.get("categories") or [term["name"] for term in terms] or ["low"])
    value = term if "categories" in variable else random.uniform(variable["low"], variable["high"])
    rule = pick([rule["number"] for rule in state["book"]["rules"] + state["book"]["off"]] or [0])
    outcome = f"{data['targets'][0]} IS {pick(data['classes'] or [0.5])}"
    text = f'IF {name} IS "{term}" THEN {pick([outcome, "?"])}'
    changes = [("seed", 2), ("max_rules", 1), ("max_rules", None), ("n_terms", 7), ("link", "log")]
    changes += [("learning_rate", 1), ("form", "effects"), ("form", "cases")]
    setting = pick([*changes, ("monotone", {name: 1})])
    edits = [
        {"op": "switch", "rule": rule, "on": pick([True, False])},
        {"op": "condition", "rule": rule, "input": name, "terms": [term]},
        {"op": "remove_condition", "rule": rule, "input": name},
        {"op": "consequent", "rule": rule, "output": 0, "number": random.random()},
        {"op": "weight", "rule": pick([rule, 0]), "weight": pick([1e-6, 0.5, 1])},
        {"op": "rewrite", "rule": rule, "text": text},
        {"op": "pin_rule", "rule": rule, "pin": pick(["none", "conditions", "whole"])},
        {"op": "write", "text": text},
        {"op": "write", "text": f"INPUT {name}\nTERM odd: centre 0, width {pick([1e-90, 1e90])}"},
        {"op": "move_term", "input": name, "term": term, "centre": value, "gesture": "a"},
        {"op": "move_term", "input": name, "term": term, "width": pick([1e-90, 1e-5, 0.3, 900])},
        {"op": "rename_term", "input": name, "term": term, "name": pick(["hot", "is not", "<é>"])},
        {"op": "pin_term", "input": name, "term": term, "pinned": True},
    ]
    bare = [
        "train",
        "train",
        "pause",
        "step",
        "step",
        "reset",
        "undo",
        "undo",
        "redo",
        "sizes",
        "keep_replayed",
    ]
    return pick(
        [
            *(("edit", edit) for edit in edits),
            *((event, {}) for event in bare),
            ("configure", {"settings": dict([setting])}),
            ("configure", {"dataset": pick(["xor", "iris", "draw", "table"])}),
            ("view", pick([{"x": name}, {"y": name}, {"at": {name: value}}, {"output": 0}])),
            ("focus", {"rule": rule}),
            ("explain", pick([{"point": {name: value}}, {"row": random.randrange(30)}])),
            ("explain", {"point": pick([{}, {name: value}]), "tries": True}),
            ("counterfactuals", {"vary": [name], **pick([{"at_least": 0.5}, {"to": "setosa"}])}),
            ("bounds", pick([{"ranges": {name: [0, None]}}, {"categories": {name: [term]}}])),
            ("break_down", {"column": pick([None, name])}),
            ("rows", {"rule": rule, "offset": pick([0, 10**6])}),
            ("replay", {"step": pick([None, 0, 5, 10**6])}),
            ("adopt", {"size": random.randrange(3)}),
            ("paint", {"points": [[random.random() for _ in range(3)] for _ in range(12)]}),
            ("paint", pick([{"erase": [0.5, 0.5, 0.6]}, {"clear": True}])),
            ("return", {"dataset": pick(["table", "draw"])}),
            ("open", {}),
        ]
    )


def spoiled(random, value):
    """The same value with junk in one place, at any depth."""
    if not value or not isinstance(value, dict | list) or random.random() < 0.1:
        return random.choice(JUNK)
    place = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy = value.copy()
    copy[place] = spoiled(random, value[place])
    return copy


def steady_state(tab):
    return {section: tab.state[section] for section in STEADY} | {"status": tab.status}


@pytest.mark.parametrize("seed", range(4))
def test_random_sequences_of_events(open_tab, seed):
    random, tab = Random(seed), open_tab(["xor", "iris", "draw"][seed % 4 % 3])
    if seed % 4 == 3:
        tab.use_table(csv(cars()))
    outcomes = []
    for _ in range(80):
        event, fields = plausible_request(random, tab.state)
        fields = spoiled(random, fields) if random.random() < 0.3 else fields
        before, reply = steady_state(tab), tab.ask(event, fields)
        tab.caught_up()
        outcomes.append("error" in reply)
        assert reply.get("error") != UNEXPECTED, (event, fields)
        assert "early" not in (tab.status["problem"] or ""), (event, fields, tab.status)
        if "error" in reply and before["status"]["state"] != "Training":
            assert steady_state(tab) == before, (event, fields)
        if tab.state["book"]["text"] and not tab.state["book"]["draft"]:
            assert_surface_is_the_printed_book(tab)
    assert 10 < sum(outcomes) < 70


@pytest.mark.parametrize(
    "text",
    [
        '["disconnect", {}]',
        '["connect"]',
        '["*"]',
        '["launch", {}]',
        '["reset", {}, {}]',
        '["reset", {"force": true}]',
        '["configure", {"settings": {"seed": NaN}}]',
        '["configure", {"settings": {"seed": 1.5}}]',
        '["configure", {"settings": {"seed": 1, "max_rules": 1e9}}]',
        '["configure", {"settings": {"steps_per_frame": true}}]',
        '["configure", {"dataset": "iris", "settings": {"colour": 1}}]',
        f'["replay", {{"step": {"9" * 5000}}}]',
        '["view", {"x": "x1", "at": {"x0": "high"}}]',
        '["paint", {"points": [[0, 0, 0]]}]',
        '["configure", {"settings": {"monotone": {"nothing": 1}}}]',
        '["configure", {"settings": {"monotone": {"x0": [1]}}}]',
        '["configure", {"settings": {"monotone": {"x0": 1}}}]',
        '["keep_replayed"]',
        '["explain", {"tries": true}]',
        '["counterfactuals", {"vary": ["x0"], "at_least": 1}]',
        '["bounds", {"ranges": {"x0": [0, 1, 2]}}]',
        '["break_down", {"column": "x0"}]',
        '["adopt", {"size": 1}]',
        '["view", ' + "[" * 100_000,
        '["view", ' + "[" * 900 + "]" * 901,
        '{"event": "reset"}',
        "[[]]",
        "[]",
        "",
    ],
    ids=lambda text: text[:50],
)
def test_a_bad_request_gets_an_error_and_changes_nothing(xor, text):
    before, settings = steady_state(xor), xor.state["settings"]
    assert xor.ask_in_text(text)["error"] != UNEXPECTED
    assert steady_state(xor.caught_up()) == before
    assert xor.state["settings"] == settings


def test_a_bad_opening_can_be_tried_again(connect):
    client = connect()
    for fields in ({"dataset": "nothing"}, {"settings": {"n_terms": 0}}, {"token": 5}):
        assert "error" in client.ask("open", fields)
    assert client.open("peaks").state["data"]["key"] == "peaks"
