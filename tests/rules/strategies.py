"""Rule books with any names and numbers."""

from hypothesis import strategies as st

from fuzzyweb import RuleBook
from fuzzyweb.rules.rule import Condition, Rule, consequent_of
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.variables import CategoryInput, ClassTarget, NumberInput, NumberTarget

AWKWARD = ["IF", "is", "Not", "a AND b", "x", "X", "BLANK", "weight", "1e3", '"', "\\", "#", "?"]
AWKWARD += ["a\nb", " a", "a  b", "(%)", "range", "one of", "INPUT", "ß", "a\u2028", "ıs"]
names = (st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=6)).filter(str.strip)
numbers = st.floats(-1e30, 1e30)


def distinct_names(least, most, of=names):
    return st.lists(of, min_size=least, max_size=most, unique=True).map(tuple)


@st.composite
def inputs(draw, name):
    if draw(st.booleans()):
        return CategoryInput(name, draw(distinct_names(1, 3, names | st.just(""))))
    low, high = sorted(draw(st.lists(numbers, min_size=2, max_size=2, unique=True)))
    shapes = st.sampled_from(["bell", "flat_below", "flat_above"])
    terms = tuple(
        Gaussian(
            term, draw(numbers), draw(st.floats(1e-30, 1e30)), draw(shapes), draw(st.booleans())
        )
        for term in draw(distinct_names(1, 3))
    )
    codes = tuple(draw(st.lists(numbers, max_size=2)))
    return NumberInput(name, low, high, draw(numbers), terms, codes)


@st.composite
def books(draw):
    variables = tuple(draw(inputs(name)) for name in draw(distinct_names(1, 3)))
    classify = draw(st.booleans())
    if classify:
        targets = (ClassTarget(draw(names), draw(distinct_names(2, 3))),)
    else:
        targets = tuple(NumberTarget(name, 0.0, 1.0) for name in draw(distinct_names(1, 2)))

    def rule(named):
        conditions = tuple(
            Condition(v.name, draw(st.sampled_from(v.term_names)), draw(st.booleans()))
            for v in named
        )
        if classify:
            cuts = [0, *sorted(draw(st.integers(0, 1000)) for _ in targets[0].classes[1:]), 1000]
            values = [(cuts[place + 1] - cut) / 1000 for place, cut in enumerate(cuts[:-1])]
        else:
            values = [draw(numbers) for _ in targets]
        return Rule(conditions, consequent_of(targets, values), draw(st.floats(1e-6, 1)))

    subsets = st.lists(st.sampled_from(variables), min_size=1, unique_by=lambda v: v.name)
    rules = tuple(map(rule, draw(st.lists(subsets, min_size=1, max_size=3))))
    return RuleBook(variables, targets, rules, rule([]))
