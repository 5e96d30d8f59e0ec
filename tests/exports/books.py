"""Rule books that between them use everything an export must carry, and rows to try them on."""

import functools
from dataclasses import replace

import numpy as np
import pandas as pd

from fuzzyweb import RuleBook
from fuzzyweb.evaluation.demos import DEMOS
from fuzzyweb.learning.training import train
from fuzzyweb.rules.consequents import Consequent
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.structure import Threshold
from fuzzyweb.rules.terms import Gaussian, Triangle
from fuzzyweb.rules.variables import CategoryInput, ClassTarget, NumberInput, NumberTarget
from fuzzyweb.settings import Settings

AWKWARD_NAMES = [
    *("max", "MAX", "Max ", "if", "is", "any", "not", "very", "x", "int", "NAN", "lambda"),
    *("2nd (kg/m³)", "température", "temperature", "温度", "湿度", "a" * 80, "a" * 81),
    *("*/ boom(); /*", '"); boom(); //', "what??/", "back\\", "'''\nboom()\n'''", '"""+boom()+"""'),
    *("{boom()}", "%s%n", "# x: y; z", "a\rb\u2028c", "[Rules]", "\n[System]\nName='x'"),
    *("=1+1", "{=A1}", "<r>x</r>", "'; DROP TABLE inputs; --", "*", "rule 1", "bell\a", "open"),
]


def book_of(inputs, targets, rules, otherwise, otherwise_weight=0.001):
    """Cases. A rule is (conditions, values, weight), a condition (input, term, negated)."""

    def rule(conditions, values, weight=1.0):
        said = tuple(Condition(name, (term,), "is", bool(no)) for name, term, *no in conditions)
        return Rule(said, Consequent(tuple(targets), values, "cases"), weight)

    lines = tuple(rule(*line) for line in rules)
    return RuleBook(tuple(inputs), tuple(targets), lines, rule([], otherwise, otherwise_weight))


def number(name, low=0.0, high=10.0, names=("low", "medium", "high"), width=0.2, **more):
    span = high - low
    places = zip(names, (0.2, 0.5, 0.8), ("flat_below", "bell", "flat_above"), strict=True)
    terms = tuple(
        Gaussian(term, low + at * span, width * span, shape) for term, at, shape in places
    )
    return NumberInput(name, low, high, low + 0.4 * span, terms, **more)


def mixed():
    inputs = [
        number("heat", -20.0, 40.0, ("cold", "mild", "very hot"), missing_codes=(-200.0, 999.0)),
        CategoryInput("origin", ("", "007", "Zürich", "usa")),
        number("unused"),
        number("load", 1e6, 9e6),
    ]
    rules = [
        ([("heat", "cold"), ("origin", "usa")], [110, -0.003]),
        ([("heat", "mild", True), ("load", "high")], [190.5, 0.004], 0.35),
        ([("origin", "Zürich", True), ("load", "medium")], [150, 0], 0.012),
        ([("origin", ""), ("heat", "very hot")], [110, -0.003], 0.8),
        ([("origin", "007")], [250, 0.001], 0.05),
    ]
    targets = [NumberTarget("cost", 100, 200), NumberTarget("drift", -0.005, 0.005)]
    return book_of(inputs, targets, rules, [140, 0.0005])


def classes(labels=("setosa", "a b", "virginica")):
    inputs = [CategoryInput("site", ("north", "south")), number("length")]
    rules = [
        ([("length", "low")], [1, 0, 0]),
        ([("length", "medium"), ("site", "north")], [0.05, 0.9, 0.05], 0.5),
        ([("length", "low", True), ("site", "north", True)], [0, 0.25, 0.75], 0.7),
    ]
    return book_of(inputs, [ClassTarget("species", labels)], rules, [0.3, 0.3, 0.4])


def narrow(otherwise_weight=0.001):
    """Most rows lie between the terms, where rules fire faintly and OTHERWISE matters."""
    inputs = [number(name, width=0.05) for name in "ab"]
    terms = ("low", "medium", "high")
    rules = [([("a", a), ("b", b)], [1], 0.01) for a in terms for b in terms]
    return book_of(inputs, [NumberTarget("y", 0, 1)], rules, [0], otherwise_weight)


def tiny():
    rules = [([("gap", "low")], [0]), ([("gap", "medium")], [1]), ([("gap", "high")], [0.2])]
    return book_of([number("gap", -2e-6, 3e-6)], [NumberTarget("y", 0, 1)], rules, [0.5])


def no_rules():
    return book_of([NumberInput("x", 0, 1, 0.5)], [NumberTarget("y", 0, 10)], [], [4.5])


def text_only():
    rules = [([("size", "S")], [1]), ([("size", "anything")], [7])]
    sizes = CategoryInput("size", ("S", "anything", "s"))
    return book_of([sizes], [NumberTarget("y", 0, 10)], rules, [4.5])


def awkward(names=AWKWARD_NAMES):
    inputs = [number(name, names=(names * 2)[n + 1 : n + 4]) for n, name in enumerate(names)]
    inputs.append(CategoryInput("then", tuple(dict.fromkeys(name.strip() for name in names))))
    shares = np.eye(len(names))
    rules = [
        ([(v.name, v.term_names[n % 3]), ("then", inputs[-1].categories[n], True)], shares[n], 0.5)
        for n, v in enumerate(inputs[:-1])
    ]
    return book_of(inputs, [ClassTarget("max", tuple(names))], rules, shares[0])


def edited():
    """Names that the formats use themselves, terms dragged to extremes, and an input with none."""
    inputs = [
        number("otherwise", -9e8, -1e8, ("otherwise", "rule_1", "5")),
        NumberInput("termless", 0, 1, 0.5),
        number("rule_1", 0.001, 0.009, ("y", "not", "blank"), width=3.0),
        number("y", 1e9, 1e9 + 10, width=0.08),
    ]
    rules = [
        ([("otherwise", "otherwise"), ("rule_1", "y")], [-5e7]),
        ([("otherwise", "rule_1", True), ("rule_1", "not", True)], [1e6]),
        ([("otherwise", "5"), ("y", "high", True)], [1e6], 0.5),
        ([("y", "medium")], [0], 0.05),
    ]
    return book_of(inputs, [NumberTarget("Y", -1e6, 1e6)], rules, [3], otherwise_weight=1.0)


def learned(key):
    return RuleBook.of(train(DEMOS[key].split().examples, Settings(**DEMOS[key].presets)))


INPUTS = """
INPUT weight: range 1600 to 5200, blank 2800, missing -99.9, missing 0
  TERM low: at 1850
  TERM medium: at 3220
  TERM heavy: at 4000.5
  TERM high: at 6000
INPUT x: range -8 to -1, blank -9
  TERM low: at -7
  TERM high: at -2.5
INPUT origin: one of europe, BLANK, japan, "Côte d'Or", usa, 007
INPUT clarity: one of I1, BLANK, SI2, VS1, flawless (in order)
"""
CONDITIONS = [
    "weight IS medium",
    'weight IS AT LEAST heavy AND origin IS ONE OF europe, "Côte d\'Or", 007',
    "weight IS NOT AT MOST medium AND x IS low",
    "weight IS BLANK AND clarity IS AT LEAST VS1",
    "x IS NOT BLANK AND origin IS NOT ONE OF japan, usa AND clarity IS AT MOST SI2",
    "origin IS BLANK AND weight IS AT LEAST low",
    "clarity IS NOT AT MOST SI2 AND x IS NOT high",
]


def effects(start, consequents, ending):
    """Every kind of condition, with blanks, missing-value codes and a knot out of range."""
    rules = (f"IF {c} THEN {then}" for c, then in zip(CONDITIONS, consequents, strict=True))
    return RuleBook.parse("\n".join([f"START {start}", *rules, INPUTS, ending]))


def amounts():
    """The sums leave both targets' ranges, on both sides."""
    changes = [
        f"mpg {'RISES' if n > 0 else 'FALLS'} BY {abs(n)} AND drift RISES BY {abs(n) % 3 / 1000}"
        for n in (12.6, -8.1, -14, 7, 9.25, -3, 4)
    ]
    ranges = "OUTPUT mpg: range 10 to 36\nOUTPUT drift: range -0.001 to 0.001"
    return effects("mpg AT 20 AND drift AT -0.002", changes, ranges)


def factors():
    times = (f"price TIMES {n}" for n in (1.35, 0.2, 0.5, 3, 2.5, 0.9, 1.1))
    return effects("price AT 5000", times, "OUTPUT price: range 1000 to 12000, link log")


def odds(labels):
    start = " AND ".join(f"ODDS OF c{n} AT {1 / (1 + n % 3):.2}" for n in range(len(labels)))
    times = (
        f"ODDS OF c{5 * n % len(labels)} TIMES {factor}"
        for n, factor in enumerate((2.4, 30, 0.05, 7, 1.5, 1, 4))
    )
    book = effects(
        start, times, f"OUTPUT risk: one of {', '.join(f'c{n}' for n in range(len(labels)))}"
    )
    return with_targets(book, ClassTarget("risk", tuple(labels)))


def with_targets(book, *targets):
    def moved(*rules):
        return tuple(replace(r, consequent=replace(r.consequent, targets=targets)) for r in rules)

    rules, off, (base,) = moved(*book.rules), moved(*book.off), moved(book.otherwise)
    return replace(book, targets=targets, rules=rules, off=off, otherwise=base)


def with_inputs(book, *inputs):
    changed = {variable.name: variable for variable in inputs}
    return replace(book, inputs=tuple(changed.get(v.name, v) for v in book.inputs))


def tiny_effects():
    knots = Triangle("low", -1e-6), Triangle("high", 2e-6)
    return with_inputs(factors(), NumberInput("x", -2e-6, 3e-6, 0, knots))


def sets_in_cases():
    book = RuleBook.parse("""
        IF zone IS ONE OF a, c, d AND size IS AT LEAST M THEN late IS yes (90%) OR no (10%)
        IF zone IS NOT ONE OF a, d THEN late IS no (70%) OR yes (30%) (weight 0.4)
        IF age IS BLANK THEN late IS no (weight 0.2)
        INPUT zone: one of a, b, c, d, e
        INPUT size: one of S, M, L (in order)
        INPUT age: range 0 to 90, blank 40
          TERM old: centre 70, width 20
        OUTPUT late: one of no, yes
    """)
    return replace(book, threshold=Threshold(1, 0.27))


def only_a_start():
    start = Rule((), Consequent((NumberTarget("y", 0, 10),), [4], "effects"))
    return RuleBook((NumberInput("x", 0, 1, 0.5),), start.consequent.targets, (), start)


BOOKS = {
    "mixed": mixed,
    "classes": classes,
    "numbered classes": lambda: classes((0, 1, 5)),
    "NumPy classes": lambda: classes(tuple(np.array(["x", "y", "z"]))),
    "edited": edited,
    "narrow": narrow,
    "lighter otherwise": lambda: narrow(2e-5),
    "tiny": tiny,
    "no rules": no_rules,
    "text only": text_only,
    "awkward": awkward,
    "sets in cases": sets_in_cases,
    "amounts": amounts,
    "factors": factors,
    "tiny effects": tiny_effects,
    "only a start": only_a_start,
    "threshold": lambda: replace(odds([True, False]), threshold=Threshold(1, 0.2)),
    "odds": lambda: odds(["good", "bad", "so so"]),
    "odds of many": lambda: odds(range(11)),
    "peaks": lambda: learned("peaks"),
    "iris": lambda: learned("iris"),
}


@functools.cache
def book_called(name):
    return BOOKS[name]()


def rows_for(book, count=400):
    """Values inside and beyond each range, blanks, missing-value codes and unseen words."""
    random = np.random.default_rng(0)
    columns = {}
    for variable in book.inputs:
        if isinstance(variable, CategoryInput):
            words = np.array([*variable.categories, "never met", None], dtype=object)
            columns[variable.name] = pd.Series(random.choice(words, count), dtype=object)
        else:
            span = variable.high - variable.low
            values = variable.low + span * random.uniform(-0.1, 1.1, count)
            odd = [np.nan, *variable.missing_codes, variable.high + span, -1e200]
            odd += [term.centre for term in variable.terms]
            values[random.choice(count, 2 * len(odd), replace=False)] = odd * 2
            columns[variable.name] = values
    return pd.DataFrame(columns)
