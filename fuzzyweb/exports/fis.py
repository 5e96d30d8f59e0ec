"""The .fis file of MATLAB's Fuzzy Logic Toolbox."""

from collections.abc import Sequence

from fuzzyweb.exports import sugeno
from fuzzyweb.exports.names import FuzzyNames, identifiers
from fuzzyweb.exports.sugeno import FAR, numbers
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.variables import CategoryInput, Input

_EVERYWHERE = f"'trapmf',[{numbers(-2 * FAR, -FAR, FAR, 2 * FAR)}]"


def fis_text(book: FuzzySystem) -> str:
    names = FuzzyNames.of(book)
    comments = [
        "A rule book learned by fuzzyweb.",
        "Pass a text input as its code, and a blank number as the value it stands for.",
        "Clamp each number to its range first: this format cannot do it.",
        *names.key(book),
    ]
    lines = [
        *(f"% {comment}" for comment in comments),
        "[System]",
        "Name='fuzzyweb'",
        "Type='sugeno'",
        "Version=2.0",
        f"NumInputs={len(book.inputs)}",
        f"NumOutputs={len(names.outputs)}",
        f"NumRules={len(book.all_rules)}",
        "AndMethod='prod'",
        "OrMethod='probor'",
        "ImpMethod='prod'",
        "AggMethod='sum'",
        "DefuzzMethod='wtaver'",
    ]
    for number, variable in enumerate(book.inputs, start=1):
        terms = dict(zip(names.terms[variable.name].values(), _shapes(variable), strict=True))
        if number == 1:
            # A rule with no conditions is dropped, so OTHERWISE asks for a term that always holds.
            terms[identifiers(["anything"], "is", terms)[0]] = _EVERYWHERE
        span = sugeno.input_range(variable)
        lines += _section(f"Input{number}", names.inputs[variable.name], span, terms)
    outputs = zip(names.outputs, sugeno.output_ranges(book), book.consequents.T, strict=True)
    for number, (name, span, values) in enumerate(outputs, start=1):
        constants = (f"'constant',[{numbers(value)}]" for value in values)
        terms = dict(zip(sugeno.consequent_names(book), constants, strict=True))
        lines += _section(f"Output{number}", name, span, terms)
    lines += ["", "[Rules]"]
    for number, rule in enumerate(book.all_rules, start=1):
        then = numbers(*[number] * len(names.outputs))
        lines.append(f"{numbers(*_antecedent(rule, book))}, {then} ({numbers(rule.weight)}) : 1")
    return "\n".join(lines) + "\n"


def _section(title: str, name: str, span: Sequence[float], terms: dict[str, str]) -> list[str]:
    return [
        "",
        f"[{title}]",
        f"Name='{name}'",
        f"Range=[{numbers(*span)}]",
        f"NumMFs={len(terms)}",
        *(f"MF{n}='{term}':{shape}" for n, (term, shape) in enumerate(terms.items(), start=1)),
    ]


def _shapes(variable: Input) -> list[str]:
    if isinstance(variable, CategoryInput):
        return [f"'trimf',[{numbers(*sugeno.crisp(c))}]" for c in range(len(variable.categories))]
    return [_shape(term) for term in variable.terms]


def _shape(term: Gaussian) -> str:
    sigma = sugeno.sigma(term)
    if term.shape == "bell":
        return f"'gaussmf',[{numbers(sigma, term.centre)}]"
    left, right = sugeno.plateau(term)
    return f"'gauss2mf',[{numbers(sigma, left, sigma, right)}]"


def _antecedent(rule: Rule, book: FuzzySystem) -> list[int]:
    """For each input, the number of its term: negative for NOT, and 0 to ignore the input."""
    indexes = [0] * len(book.inputs)
    for condition in rule.conditions:
        index = book.input(condition.input).term_names.index(condition.term) + 1
        indexes[book.input_names.index(condition.input)] = -index if condition.negated else index
    if not rule.conditions:
        indexes[0] = len(book.inputs[0].term_names) + 1
    return indexes
