"""The FuzzyLite Language."""

import math
from decimal import Decimal

from fuzzyweb.exports import sugeno
from fuzzyweb.exports.names import FuzzyNames
from fuzzyweb.exports.sugeno import numbers
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.variables import CategoryInput, Input

# fuzzylite takes numbers within 1e-6 as equal, which would bend a narrower GaussianProduct.
_NARROWEST_PRODUCT = 0.01


def fll_text(book: FuzzySystem) -> str:
    names = FuzzyNames.of(book)
    # fuzzylite skips a rule that fires below 1e-6. Only the ratios of weights count, so they are
    # raised until OTHERWISE weighs at least 1, and a skipped rule cannot move the result.
    decades = math.ceil(round(-math.log10(book.otherwise.weight), 9))
    comments = [
        "A rule book learned by fuzzyweb.",
        "Pass a text input as its code, and a blank number as the value it stands for.",
        f"Each weight is {10**decades} times the printed one, which changes no result.",
        *names.key(book),
    ]
    lines = [*(f"# {comment}" for comment in comments), "Engine: fuzzyweb"]
    for variable in book.inputs:
        lines += _input(variable, names)
    consequents = sugeno.consequent_names(book)
    outputs = zip(names.outputs, sugeno.output_ranges(book), book.consequents.T, strict=True)
    for name, span, values in outputs:
        lines += [
            f"OutputVariable: {name}",
            "  enabled: true",
            f"  range: {numbers(*span)}",
            "  lock-range: false",
            "  aggregation: none",
            "  defuzzifier: WeightedAverage TakagiSugeno",
            "  default: nan",
            "  lock-previous: false",
        ]
        pairs = zip(consequents, values, strict=True)
        lines += [f"  term: {term} Constant {numbers(value)}" for term, value in pairs]
    lines += [
        "RuleBlock: rules",
        "  enabled: true",
        "  conjunction: AlgebraicProduct",
        "  disjunction: none",
        "  implication: none",
        "  activation: General",
    ]
    for rule, consequent in zip(book.all_rules, consequents, strict=True):
        then = " and ".join(f"{output} is {consequent}" for output in names.outputs)
        weight = Decimal(number_text(rule.weight)).scaleb(decades)
        lines.append(f"  rule: if {_antecedent(rule, names)} then {then} with {weight:f}")
    return "\n".join(lines) + "\n"


def _input(variable: Input, names: FuzzyNames) -> list[str]:
    if isinstance(variable, CategoryInput):
        shapes = [f"Triangle {numbers(*sugeno.crisp(c))}" for c in range(len(variable.categories))]
    else:
        shapes = [_shape(term) for term in variable.terms]
    terms = zip(names.terms[variable.name].values(), shapes, strict=True)
    return [
        f"InputVariable: {names.inputs[variable.name]}",
        "  enabled: true",
        f"  range: {numbers(*sugeno.input_range(variable))}",
        f"  lock-range: {'false' if isinstance(variable, CategoryInput) else 'true'}",
        *(f"  term: {name} {shape}" for name, shape in terms),
    ]


def _shape(term: Gaussian) -> str:
    sigma = sugeno.sigma(term)
    if term.shape == "bell":
        return f"Gaussian {numbers(term.centre, sigma)}"
    if term.width >= _NARROWEST_PRODUCT:
        left, right = sugeno.plateau(term)
        return f"GaussianProduct {numbers(left, sigma, right, sigma)}"
    # A formula takes neither exponents nor negative numbers.
    centre, width = (f"{Decimal(number_text(abs(n))):f}" for n in (term.centre, term.width))
    side = "max" if term.shape == "flat_below" else "min"
    offset = f"x {'+' if term.centre < 0 else '-'} {centre}"
    return f"Function exp(0 - pow({side}({offset}, 0) / {width}, 2))"


def _antecedent(rule: Rule, names: FuzzyNames) -> str:
    conditions = [
        f"{names.inputs[c.input]} is {'not ' * c.negated}{names.terms[c.input][c.term]}"
        for c in rule.conditions
    ]
    return " and ".join(conditions) or f"{next(iter(names.inputs.values()))} is any"
