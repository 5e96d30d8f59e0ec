"""Rule books of any form, with any names and numbers."""

from itertools import pairwise

from hypothesis import strategies as st

from fuzzyweb import RuleBook
from fuzzyweb.rules.consequents import Consequent, Linear, Said, Words
from fuzzyweb.rules.defuzzifiers import DEFUZZIFIERS, Sampled
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.operators import CHOICES, Operators
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.rows.schema import ColumnFormat, Schema
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.shapes import SHAPES
from fuzzyweb.rules.structure import Threshold
from fuzzyweb.rules.terms import Gaussian, Triangle
from fuzzyweb.rules.variables import (
    CategoryInput,
    ClassTarget,
    NumberInput,
    NumberTarget,
    label_text,
)

AWKWARD = ["IF", "is", "Not", "a AND b", "x", "X", "BLANK", "weight", "1e3", '"', "\\", "#", "?"]
AWKWARD += ["a\nb", " a", "a  b", "(%)", "range", "one of", "INPUT", "ß", "a\u2028", "ıs"]
AWKWARD += ["at", "least", "AT LEAST x", "one", "of", "odds", "times", "rises", "by", "start"]
AWKWARD += ["7", "True", "low", "%", "decimal", "unit", "THEN"]
names = (st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=6)).filter(str.strip)
numbers = st.floats(-1e30, 1e30)
positive = st.floats(1e-30, 1e30)
operands = names | st.sampled_from(["+", "-", "*", "-2", ".5", "2*x", "inf", "triangle", "a + b"])
flags = st.tuples(st.booleans(), st.booleans())
_SHAPES = tuple(SHAPES.values())
pins = st.sampled_from(["none", "conditions", "whole"])


def distinct(least, most, of=names, by=None):
    return st.lists(of, min_size=least, max_size=most, unique_by=by or (lambda x: x)).map(tuple)


@st.composite
def inputs(draw, name, form):
    if draw(st.booleans()):
        return CategoryInput(name, draw(distinct(1, 3, names | st.just(""))), draw(st.booleans()))
    low, high = sorted(draw(distinct(2, 2, numbers)))
    words = draw(distinct(1 + (form == "effects"), 3))
    if form == "effects":
        knots = draw(distinct(3, 3, numbers, by=lambda knot: round(knot, 30)))
        terms = [Triangle(*pair, draw(st.booleans())) for pair in zip(words, knots, strict=False)]
    else:
        sides = st.sampled_from(["bell", "flat_below", "flat_above"])
        terms = [
            Gaussian(word, draw(numbers), draw(positive), draw(sides), draw(st.booleans()))
            for word in words
        ]
    codes = tuple(draw(st.lists(numbers, max_size=2)))
    return NumberInput(name, low, high, draw(numbers), tuple(terms), codes)


@st.composite
def conditions(draw, variable):
    is_number = isinstance(variable, NumberInput)
    choices = [("is", (term,)) for term in (*variable.term_names, *[""] * is_number)]
    choices += [(way, (term,)) for way in ("at_least", "at_most") for term in variable.order]
    if not is_number:
        choices.append(("one_of", tuple(draw(st.permutations(variable.categories)))[:2]))
    relation, terms = draw(st.sampled_from(choices))
    return Condition(variable.name, terms, relation, draw(st.booleans()))


@st.composite
def consequents(draw, targets, form, link, is_base):
    if not isinstance(targets[0], ClassTarget):
        stated = [draw(positive if link == "log" else numbers | st.just(0)) for _ in targets]
        return Consequent(targets, stated, form, link)
    count = len(targets[0].classes)
    if form == "cases":
        cuts = [0, *sorted(draw(st.floats(0, 1)) for _ in range(count - 1)), 1]
        return Consequent(targets, [after - before for before, after in pairwise(cuts)], form)
    subject = None if is_base else draw(st.integers(0, count - 1))
    factors = [draw(positive) if subject in (None, place) else 1 for place in range(count)]
    return Consequent(targets, factors, form, link, subject)


KINDS = [
    (form, classify, link)
    for form in ("effects", "cases")
    for classify in (False, True)
    for link in FORMS[form].links(classify)
]


@st.composite
def books(draw, kinds=KINDS):
    form, classify, link = draw(st.sampled_from(kinds))
    variables = tuple(draw(inputs(name, form)) for name in draw(distinct(1, 3)))
    if classify:
        labels = draw(st.sampled_from([names, st.integers(), names | st.booleans() | numbers]))
        targets = (ClassTarget(draw(names), draw(distinct(2, 3, labels, by=label_text))),)
    else:
        targets = tuple(NumberTarget(name, 0.5, 1.0) for name in draw(distinct(1, 2)))

    def rule(named, number=0):
        weight = draw(st.floats(1e-6, 1)) if form == "cases" else 1.0
        said = tuple(draw(conditions(variable)) for variable in named)
        then = draw(consequents(targets, form, link, is_base=not named))
        return Rule(said, then, weight, draw(pins), number)

    subsets = st.lists(st.sampled_from(variables), min_size=1, unique_by=lambda v: v.name)
    rules = [rule(draw(subsets), n) for n in draw(distinct(1, 4, st.integers(1, 600)))]
    n_classes = len(targets[0].classes) if classify else 0
    threshold = st.builds(Threshold, st.integers(0, 1), st.floats(1e-9, 0.999999))
    ordered = [v.name for v in variables if v.order and form == "effects" and n_classes < 3]
    format = st.builds(ColumnFormat, unit=names | st.just(""), decimal=st.sampled_from([None, ","]))
    measured = [v.name for v in variables if isinstance(v, NumberInput)]
    return RuleBook(
        variables,
        targets,
        tuple(rules[:3]),
        rule([]),
        off=tuple(rules[3:]),
        monotone={name: draw(st.sampled_from([-1, 1])) for name in ordered[:1]},
        threshold=draw(st.none() | threshold) if n_classes == 2 else None,
        schema=Schema(formats={name: draw(format) for name in measured[:1]}),
    )


@st.composite
def shapes(draw, name):
    kind = draw(st.sampled_from(list(_SHAPES)))
    drawn = [draw(positive if role == "width" else numbers) for role in kind.roles]
    return kind(name, tuple(sorted(drawn) if kind.ascending else drawn))


@st.composite
def classical_books(draw):
    form = draw(st.sampled_from(["mamdani", "sugeno"]))
    first, second, *results = draw(distinct(3, 4, operands))
    variables = tuple(
        NumberInput(
            name,
            -1.0,
            2.0,
            0.5,
            tuple(draw(shapes(word)) for word in draw(distinct(1, 2, operands))),
            clamps=draw(st.booleans()),
        )
        for name in (first, second)
    )
    slopes = st.lists(
        st.tuples(st.sampled_from([first, second]), numbers), unique_by=lambda p: p[0]
    )

    def line(name=""):
        return Linear(draw(numbers), tuple(draw(slopes)), name)

    def output(name):
        is_fuzzy, words = form == "mamdani", draw(distinct(1, 2, operands))
        kinds = [kind for kind in DEFUZZIFIERS.values() if issubclass(kind, Sampled) == is_fuzzy]
        sampling = (draw(st.integers(2, 50)), draw(st.booleans())) if is_fuzzy else ()
        terms = tuple(draw(shapes(word)) if is_fuzzy else line(word) for word in words)
        defuzzifier = draw(st.sampled_from(kinds))(*sampling)
        aggregation = draw(st.sampled_from(CHOICES["aggregation"]))
        return Output(name, 0.0, 1.0, terms, defuzzifier, aggregation, *draw(flags))

    outputs = tuple(map(output, results))

    def said(output):
        term = draw(st.sampled_from(output.term_names))
        if output.is_fuzzy:
            return Said(output.name, term, draw(st.booleans()))
        return Said(output.name, line() if draw(st.booleans()) else term)

    def rule():
        named = draw(st.lists(st.sampled_from(variables), min_size=1, max_size=3))
        then = Words(tuple(map(said, outputs[: draw(st.integers(1, 2))])), form)
        before = tuple(draw(conditions(variable)) for variable in named)
        connective = draw(st.sampled_from(["and", "or"]))
        return Rule(before, then, draw(st.floats(0, 2)), connective=connective)

    defaults = (Said(o.name, Linear(draw(numbers)) if draw(st.booleans()) else "") for o in outputs)
    norms = {role: draw(st.sampled_from(CHOICES[role])) for role in vars(Operators())}
    norms |= {"implication": "prod"} if form == "sugeno" else {}
    rules = tuple(rule() for _ in range(draw(st.integers(0, 3))))
    base = Rule((), Words(tuple(defaults), form))
    return RuleBook(variables, outputs, rules, base, operators=Operators(**norms))
