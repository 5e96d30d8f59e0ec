import itertools

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from tests.evaluation.samples import BOOKS

WORDS = ("low", "medium", "high")


def written(random, target, inputs="abcd", n_rules=8, most=3):
    lines = []
    for _ in range(n_rules):
        conditions = [
            f"{name} IS {random.choice(['', 'NOT ', 'AT MOST '])}{random.choice(WORDS[:2])}"
            for name in random.choice([*inputs], random.integers(1, most + 1), replace=False)
        ]
        conditions += [f"room IS {random.choice(['hall', 'NOT loft'])}"] * (random.random() < 0.3)
        lines.append(f"IF {' AND '.join(conditions)} THEN {target[1](random.normal())}")
    for name in inputs:
        lines.append(f"INPUT {name}: range 0 to 10, blank 5")
        knots = np.sort(random.choice(11, 3, replace=False))
        lines += [f"TERM {word}: at {knot}" for word, knot in zip(WORDS, knots, strict=True)]
    lines += [f"IF a IS BLANK THEN {target[1](2)}", "INPUT room: one of hall, loft, shed"]
    unique = {
        line.partition(" THEN ")[0] if "THEN" in line else n: line for n, line in enumerate(lines)
    }
    return RuleBook.parse("\n".join([target[0], *unique.values()]))


TARGETS = {
    "amounts": ("START y AT 0\nOUTPUT y: range -3 to 3", lambda x: f"y RISES BY {x:.2f}"),
    "factors": ("START y AT 1\nOUTPUT y: range 0.01 to 90", lambda x: f"y TIMES {np.exp(x):.2f}"),
    "odds": (
        "START ODDS OF no AT 1 AND ODDS OF yes AT 1\nOUTPUT y: one of no, yes",
        lambda x: f"ODDS OF {'yes' if x > 0.5 else 'no'} TIMES {np.exp(x):.2f}",
    ),
}


@pytest.mark.parametrize("target", TARGETS)
def test_no_row_of_a_region_escapes_and_each_end_is_reached(target):
    random = np.random.default_rng(0)
    for _ in range(15):
        book, spans = written(random, TARGETS[target]), np.sort(random.uniform(-2, 12, (2, 2)))
        region = {"b": tuple(spans[0]), "c": tuple(spans[1]), "d": 4.5, "room": ["hall", "shed"]}
        found = book.bounds(region, "yes" if target == "odds" else None)
        rows = pd.DataFrame({name: random.uniform(*region[name], 3000) for name in "bc"})
        rows["a"] = np.where(random.random(3000) < 0.1, np.nan, random.uniform(-1, 11, 3000))
        rows = rows.assign(d=4.5, room=random.choice(region["room"], 3000))
        ends = pd.DataFrame([found.low_row, found.high_row])
        values, reached = (book.evaluate(book.encode(each))[:, -1] for each in (rows, ends))
        assert found.low - 1e-12 <= values.min() <= values.max() <= found.high + 1e-12
        assert reached.tolist() == pytest.approx([found.low, found.high], abs=1e-12)
        assert all(ends[name].between(*region[name]).all() for name in "bc")
        assert (ends.d == 4.5).all()
        assert ends.room.isin(region["room"]).all()


def test_a_peak_between_the_corners_is_found():
    text = BOOKS["effects on a number"].replace("MONOTONE x: rising", "")
    book = RuleBook.parse(text.replace("AT LEAST medium", "medium"))
    found = book.bounds({"X": (0.2, None), "room": "SHED"})
    assert book.bounds(pd.Series({"X": (0.2, pd.NA), "room": "SHED"})).text == found.text
    assert (found.low, found.high, found.high_row["x"]) == (0, 0.3, 0.5)
    assert "The greatest y is 0.3, where x is 0.5, room is shed." in str(found)


def test_each_end_has_its_doubts(mix_book):
    assert "like no training row" in mix_book.bounds({"cement": 480, "sand": 1350}).high_doubts
    assert mix_book.bounds({"cement": 300, "slag": 150, "sand": 1050}).high_doubts == ""


@pytest.mark.parametrize(
    ("name", "region", "cause"),
    [
        ("cases of numbers", {}, "for effects"),
        ("effects on three classes", {}, "two classes"),
        ("effects on a number", {"rooom": "hall"}, "Did you mean room"),
        ("effects on a number", {"room": "cellar"}, "never met"),
        ("effects on a number", {"room": "last in row B"}, "never met: 'last in row B'"),
        ("effects on a number", {"room": []}, "no value"),
        ("effects on a number", {"x": (1, 0)}, "low to high"),
        ("effects on a number", {"x": [0, 0.5, 1]}, "one number"),
        ("effects on a number", {"x": "much"}, "much"),
    ],
)
def test_what_has_no_exact_bounds_is_refused_with_the_cause(name, region, cause):
    with pytest.raises(FuzzywebError, match=cause):
        RuleBook.parse(BOOKS[name]).bounds(region)


def test_a_region_that_is_too_costly_is_refused_until_it_is_narrowed():
    names = [f"x{place}" for place in range(25)]
    lines = [
        f"IF {a} IS high AND {b} IS low THEN y RISES BY 1"
        for a, b in itertools.combinations(names, 2)
    ]
    lines += [f"INPUT {name}: range 0 to 1\nTERM low: at 0\nTERM high: at 1" for name in names]
    book = RuleBook.parse("\n".join(["START y AT 0", *lines, "OUTPUT y: range 0 to 999"]))
    with pytest.raises(FuzzywebError, match="too costly"):
        book.bounds()
    assert book.bounds(dict.fromkeys(names[12:], 0)).high == 12 * 13
