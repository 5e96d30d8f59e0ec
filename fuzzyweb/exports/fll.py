"""The FuzzyLite Language."""

import math
from decimal import Decimal

from fuzzyweb.exports.curves import EVERYWHERE, Dialect
from fuzzyweb.exports.outline import affirmed, averages, held_targets
from fuzzyweb.exports.sugeno import InputVariable, Shape, Sugeno, Term, numbers, result_span, runs
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import UNSEEN

# fuzzylite takes numbers within 1e-6 as equal, which would bend a finer edge of its own shapes.
_FINEST_EDGE = 0.01


class _Formula(Dialect):
    """A Function term takes neither exponents nor a leading minus."""

    minus = "0 - "

    def number(self, value: float) -> str:
        digits = f"{Decimal(number_text(abs(value))):f}"
        return f"(0 - {digits})" if value < 0 else digits

    def clamp(self, x: str, low: str, high: str) -> str:
        return f"min(max({x}, {low}), {high})"


def fll_text(book: FuzzySystem) -> str:
    text = _text(Sugeno(book))
    # In a file with a Function term, pyfuzzylite keeps the name x for the term's own argument.
    return _text(Sugeno(book, reserved=["x"])) if " Function " in text else text


def _text(system: Sugeno) -> str:
    book = system.book
    # fuzzylite skips a rule that fires below 1e-6. In an average only the ratios of weights count,
    # so they are raised until OTHERWISE weighs at least 1, and a skipped rule hardly matters.
    decades = math.ceil(round(-math.log10(book.otherwise.weight), 9))
    comments = ["A rule book learned by fuzzyweb.", *system.comments(has_results=True)]
    if decades:
        comments.append(
            f"Each weight is {10**decades} times the printed one, which changes no result."
        )
    lines = [*(f"# {comment}" for comment in comments), "Engine: fuzzyweb"]
    for variable in system.inputs:
        lines += _input(variable)
    lines += _outputs(system)
    lines += [
        "RuleBlock: rules",
        "  enabled: true",
        "  conjunction: AlgebraicProduct",
        "  disjunction: none",
        "  implication: none",
        "  activation: General",
    ]
    for place, rule in enumerate(book.all_rules):
        term = system.consequents[place]
        then = [f"{score.name} is {term}" for score in system.scores if place in score.constants]
        if book.link != "identity" and not rule.conditions:
            then += [f"{result} is linked" for result in system.results]
        weight = Decimal(number_text(rule.weight)).scaleb(decades)
        ending = f" with {weight:f}" if averages(book) else ""
        lines.append(f"  rule: if {_antecedent(rule, system)} then {' and '.join(then)}{ending}")
    return "\n".join(lines) + "\n"


def _input(variable: InputVariable) -> list[str]:
    # pyfuzzylite does not recognise a variable that has no terms.
    terms = variable.terms.values() or [Term("anything", EVERYWHERE)]
    return [
        f"InputVariable: {variable.name}",
        "  enabled: true",
        f"  range: {numbers(*variable.span)}",
        f"  lock-range: {'false' if variable.is_coded else 'true'}",
        *(f"  term: {name} {_shape(shape)}" for name, shape in terms),
    ]


def _shape(shape: Shape) -> str:
    if isinstance(shape, frozenset):
        if len(curves := runs(shape)) > 1:
            points = (numbers(code, code in shape) for code in range(UNSEEN, max(shape) + 2))
            return f"Discrete {' '.join(points)}"
        shape = curves[0]
    if shape.fll and shape.finest_edge >= _FINEST_EDGE:
        return f"{shape.fll.name} {numbers(*shape.fll.numbers)}"
    return f"Function {shape.formula('x', _Formula())}"


def _outputs(system: Sugeno) -> list[str]:
    """Outputs are worked out in order, so a link is a formula over the scores that stand above."""
    book, lines = system.book, []
    is_held, is_linked = bool(held_targets(book)), book.link != "identity"
    defuzzifier = "WeightedAverage" if averages(book) else "WeightedSum"
    for score in system.scores:
        lines += _output(score.name, score.span, is_held and not is_linked, defuzzifier)
        lines += [
            f"  term: {system.consequents[place]} Constant {numbers(value)}"
            for place, value in score.constants.items()
        ]
    for output, result in enumerate(system.results if is_linked else ()):
        lines += _output(result, result_span(book, output), is_held, defuzzifier)
        lines.append(f"  term: linked Function {_link(system, output)}")
    return lines


def _link(system: Sugeno, output: int) -> str:
    own = system.scores[output].name
    if system.book.link == "log":
        return f"exp(min({own}, 700))"
    others = (f"exp(min({s.name} - {own}, 700))" for s in system.scores if s.name != own)
    return f"1 / (1 + {' + '.join(others)})"


def _output(name: str, span: tuple[float, float], is_held: bool, defuzzifier: str) -> list[str]:
    return [
        f"OutputVariable: {name}",
        "  enabled: true",
        f"  range: {numbers(*span)}",
        f"  lock-range: {'true' if is_held else 'false'}",
        "  aggregation: none",
        f"  defuzzifier: {defuzzifier} TakagiSugeno",
        "  default: nan",
        "  lock-previous: false",
    ]


def _antecedent(rule: Rule, system: Sugeno) -> str:
    propositions = []
    for condition in rule.conditions:
        variable = system.holder(statement := affirmed(condition))
        term = variable.terms[statement].name
        propositions.append(f"{variable.name} is {'not ' * condition.negated}{term}")
    return " and ".join(propositions) or f"{system.inputs[0].name} is any"
