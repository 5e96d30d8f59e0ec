"""Rule books that between them use everything an export must carry, and rows to try them on."""

import numpy as np
import pandas as pd

from fuzzyweb import RuleBook
from fuzzyweb.evaluation.demos import DEMOS
from fuzzyweb.learning.training import train
from fuzzyweb.rules.rule import Condition, Rule, consequent_of
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.variables import CategoryInput, ClassTarget, NumberInput, NumberTarget
from fuzzyweb.settings import Settings

AWKWARD_NAMES = [
    *("max", "MAX", "Max ", "if", "is", "any", "not", "very", "x", "int", "NAN", "lambda"),
    *("2nd (kg/m³)", "température", "temperature", "温度", "湿度", "a" * 80, "a" * 81),
    *("*/ boom(); /*", '"); boom(); //', "what??/", "back\\", "'''\nboom()\n'''", '"""+boom()+"""'),
    *("{boom()}", "%s%n", "# x: y; z", "a\rb\u2028c", "[Rules]", "\n[System]\nName='x'"),
]


def book_of(inputs, targets, rules, otherwise, otherwise_weight=0.001):
    def rule(conditions, values, weight=1.0):
        conditions = tuple(Condition(*condition) for condition in conditions)
        return Rule(conditions, consequent_of(targets, values), weight)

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


def awkward():
    names = AWKWARD_NAMES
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
    return train(DEMOS[key].split().examples, Settings(**DEMOS[key].presets))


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
    "peaks": lambda: learned("peaks"),
    "iris": lambda: learned("iris"),
}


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
            values[random.choice(count, 2 * len(odd), replace=False)] = odd * 2
            columns[variable.name] = values
    return pd.DataFrame(columns)
