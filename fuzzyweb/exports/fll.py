"""The FuzzyLite Language."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from fuzzyweb.exports.curves import EVERYWHERE, Curve
from fuzzyweb.exports.layout import (
    FUZZYLITE_WORDS,
    InputVariable,
    Layout,
    Membership,
    OutputVariable,
    nearest_defuzzifier,
    numbers,
    remarks,
    result_span,
    runs,
)
from fuzzyweb.exports.names import claim
from fuzzyweb.exports.outline import affirmed, held_targets
from fuzzyweb.exports.symbols import Language, Symbol
from fuzzyweb.rules import shapes
from fuzzyweb.rules.consequents import Linear
from fuzzyweb.rules.defuzzifiers import Bisector, MeanOfMaximum, Sampled, WeightedSum
from fuzzyweb.rules.file_format.fll import DEFUZZIFIERS, NORMS, SHAPES
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import UNSEEN

# fuzzylite takes numbers within 1e-6 as equal, which would bend a finer edge of its own shapes.
# A shape that a person chose is kept until that could move it by 1%.
_FINEST_LEARNED_EDGE, _FINEST_EDGE = 0.01, 1e-4

_NORM_WORDS = {norm: word for word, norm in NORMS.items()}
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_MEANINGS = {
    "ends": "The range is half a step wider on each side, so its midpoints reach these ends.",
    "defuzzifier": "fuzzylite goes by sign and not by size, so it differs below 0.",
}
_CAUTIONS = {
    Bisector: "fuzzylite's Bisector can be a step from fuzzyweb's, or more across a gap.",
    MeanOfMaximum: "The C++ fuzzylite's MeanOfMaximum can differ where several peaks are highest.",
}


class _Formula(Language):
    """A Function term takes neither exponents nor a leading minus."""

    def number(self, value: float) -> str:
        digits = f"{Decimal(number_text(abs(value))):f}"
        return f"(0 - {digits})" if value < 0 else digits

    def negative(self, operand: Symbol) -> Symbol:
        return self.applied("subtract", (0, operand))

    def compared(self, left: str, sign: str, right: str) -> Symbol:
        """pyfuzzylite's truths are no numbers until they are multiplied."""
        return self.symbol(f"(1 * {_COMPARISONS[sign]}({left}, {right}))")


def fll_text(book: FuzzySystem) -> str:
    text = _Writer(book).text()
    # In a file with a Function term, pyfuzzylite keeps the name x for the term's own argument.
    return _Writer(book, reserved=["x"]).text() if " Function " in text else text


class _Writer:
    """`settings` are by variable, or by variable.term."""

    def __init__(self, book: FuzzySystem, reserved: Collection[str] = ()) -> None:
        self.book, self.layout = book, Layout(book, _is_word, reserved, finishes=True)
        self.settings: dict[str, list[str]] = {}
        self._opposites: dict[tuple[str, str], str] = {}

    def text(self) -> str:
        book, layout = self.book, self.layout
        # fuzzylite skips a rule that fires below 1e-6. In an average only the ratios of weights
        # count, so they are raised until OTHERWISE weighs 1, and a skipped rule hardly matters.
        decades = math.ceil(round(-math.log10(book.otherwise.weight), 9))
        implication = FORMS[book.form].fuzzy_outputs and _NORM_WORDS[book.operators.implication]
        lines = [
            "Engine: fuzzyweb",
            *(line for variable in layout.inputs for line in self._input(variable)),
            *(line for score in layout.scores for line in self._score(score)),
            *self._results(),
            *self._predictions(),
            "RuleBlock: rules",
            "  enabled: true",
            f"  conjunction: {_NORM_WORDS[book.operators.conjunction]}",
            f"  disjunction: {_NORM_WORDS[book.operators.disjunction]}",
            f"  implication: {implication or 'none'}",
            "  activation: General",
            *(self._rule(place, rule, decades) for place, rule in enumerate(layout.rules)),
            *(
                f"  rule: if {layout.inputs[0].name} is any then {name} is added"
                for name in layout.predictions
            ),
        ]
        defuzzifiers = {type(output.defuzzifier) for output in book.outputs}
        comments = [
            *["A rule book from fuzzyweb."] * layout.is_learned,
            *layout.comments(),
            *[f"Each weight is {10**decades} times the printed one, which changes no result."]
            * bool(decades),
            *(text for kind, text in _CAUTIONS.items() if kind in defuzzifiers),
            *remarks(self.settings, _MEANINGS),
        ]
        return "\n".join([*(f"# {comment}" for comment in comments), *lines, ""])

    def _input(self, variable: InputVariable) -> Iterator[str]:
        self.settings[variable.name] = [*variable.settings]
        yield from _opening("InputVariable", variable.name, variable.span, variable.clamps)
        for name, membership in variable.terms.values():
            yield f"  term: {name} {self._membership(f'{variable.name}.{name}', membership)}"
        if not variable.terms:  # pyfuzzylite would not recognise it
            yield f"  term: anything {_native(EVERYWHERE)}"

    def _membership(self, subject: str, membership: Membership) -> str:
        if not isinstance(membership, Curve):
            if len(pieces := runs(membership)) == 1:
                return _native(pieces[0])
            codes = range(UNSEEN, max(membership) + 2)
            return f"Discrete {' '.join(numbers(code, code in membership) for code in codes)}"
        shape, language = membership.shape, _Formula()
        finest = _FINEST_EDGE if shape is membership.first else _FINEST_LEARNED_EDGE
        if shape and _is_native(shape) and membership.finest_edge >= finest:
            return _native(shape)
        self.settings[subject] = [_shape_setting(shape)] if shape else []
        return f"Function {language.text(membership.formula(language.symbol('x')))}"

    def _score(self, score: OutputVariable) -> Iterator[str]:
        output, widened = score.output, _widened(score.output)
        word, settings = nearest_defuzzifier(output, DEFUZZIFIERS)
        settings += [f"ends {numbers(output.low, output.high)}"] * (widened is not output)
        self.settings[score.name] = [*settings, *score.settings]
        yield from _output(score.name, widened, word, score.default)
        for name, term in score.terms.items():
            if isinstance(term, Linear):
                line = f"Linear {numbers(*self.layout.coefficients(term))}"
                written = line if term.slopes else f"Constant {numbers(term.constant)}"
            elif _is_native(term):
                written = _native(term)
            else:
                written = _sampled(widened, term.membership(output.grid))
                self.settings[f"{score.name}.{name}"] = [_shape_setting(term)]
            yield f"  term: {name} {written}"
        # After `then`, fuzzylite's `not` turns the rule's strength over, and not its term.
        taken = {name.lower() for name in score.terms}
        for name in dict.fromkeys(name for name, negated in score.said.values() if negated):
            negated: Any = score.terms[name]
            self._opposites[score.name, name] = opposite = claim(f"not_{name}", taken)
            self.settings[f"{score.name}.{opposite}"] = [f"not {name}"]
            yield f"  term: {opposite} {_sampled(widened, 1 - negated.membership(output.grid))}"

    def _results(self) -> Iterator[str]:
        """Outputs are worked out in order, so a link is a formula over the scores above it."""
        book, names = self.book, [score.name for score in self.layout.scores]
        for place, result in enumerate(self.layout.results if book.link != "identity" else ()):
            own, span, clamps = names[place], result_span(book, place), bool(held_targets(book))
            others = " + ".join(f"exp(min({name} - {own}, 700))" for name in names if name != own)
            link = f"exp(min({own}, 700))" if book.link == "log" else f"1 / (1 + {others})"
            output = Output(result, *span, defuzzifier=WeightedSum(), clamps=clamps)
            yield from _output(result, output, "WeightedSum", math.nan)
            yield f"  term: linked Function {link}"

    def _predictions(self) -> Iterator[str]:
        """Every target has one if any is a change, so that they come last and in order."""
        layout = self.layout
        for place, name in enumerate(layout.predictions):
            addends, (low, high) = [layout.results[place]], result_span(self.book, place)
            if last := layout.lasts.get(place):
                addends.append(last.name)
                low, high = low + last.span[0], high + last.span[1]
            output = Output(name, low, high, defuzzifier=WeightedSum(), clamps=False)
            yield from _output(name, output, "WeightedSum", math.nan)
            yield f"  term: added Function {' + '.join(addends)}"

    def _rule(self, place: int, rule: Rule, decades: int) -> str:
        layout, propositions, then = self.layout, [], []
        for condition in rule.conditions:
            variable = layout.holder(statement := affirmed(condition))
            term = variable.terms[statement].name
            propositions.append(f"{variable.name} is {'not ' * condition.negated}{term}")
        for score in layout.scores:
            if place in score.said:
                term, negated = score.said[place]
                then.append(
                    f"{score.name} is {self._opposites[score.name, term] if negated else term}"
                )
        if self.book.link != "identity" and not rule.conditions:
            then += [f"{result} is linked" for result in layout.results]
        antecedent = f" {rule.connective} ".join(propositions) or f"{layout.inputs[0].name} is any"
        weight = Decimal(number_text(rule.weight)).scaleb(decades)
        ending = f" with {weight:f}" if weight != 1 else ""
        return f"  rule: if {antecedent} then {' and '.join(then)}{ending}"


def _is_word(name: str) -> bool:
    return name.isascii() and name.isidentifier() and name not in FUZZYLITE_WORDS


def _is_native(shape: shapes.Shape) -> bool:
    """fuzzylite has its own view of a ramp or an S with no width, and of crossed shoulders."""
    if isinstance(shape, shapes.Rising | shapes.Falling | shapes.SCurve | shapes.PiCurve):
        return type(shape) in SHAPES and shape.numbers[0] < shape.numbers[1]
    is_crossed = isinstance(shape, shapes.Trapezoidal) and shape.numbers[1] > shape.numbers[2]
    return type(shape) in SHAPES and not is_crossed


def _native(shape: shapes.Shape) -> str:
    native = SHAPES[type(shape)]
    return f"{native.name} {numbers(*native.numbers(shape))}"


def _shape_setting(shape: shapes.Shape) -> str:
    return f"shape {shape.word} {numbers(*shape.numbers)}"


def _sampled(output: Output, heights: Any) -> str:
    """An output's term at each point that is looked at. pyfuzzylite runs no Function there."""
    return f"Discrete {' '.join(map(numbers, output.grid, heights))}"


def _widened(output: Output) -> Output:
    """The same with a range whose midpoints are the output's own points."""
    own = output.defuzzifier
    if not isinstance(own, Sampled) or own.midpoints:
        return output
    midpoints = replace(own, midpoints=True)
    half = (output.high - output.low) / (own.points - 1) / 2
    low, high = output.low - half, output.high + half
    # Rounding must not put an outer point beyond the range, where a vertical edge has fallen.
    nudge = float(np.spacing(max(abs(low), abs(high))))
    while (grid := midpoints.grid(low, high))[0] < output.low or grid[-1] > output.high:
        low, high = low + nudge * (grid[0] < output.low), high - nudge * (grid[-1] > output.high)
    return replace(output, low=float(low), high=float(high), defuzzifier=midpoints)


def _opening(kind: str, name: str, span: tuple[float, float], clamps: bool) -> list[str]:
    return [
        f"{kind}: {name}",
        "  enabled: true",
        f"  range: {numbers(*span)}",
        f"  lock-range: {str(clamps).lower()}",
    ]


def _output(name: str, output: Output, defuzzifier: str, default: float) -> list[str]:
    option = (
        output.defuzzifier.points if isinstance(output.defuzzifier, Sampled) else "TakagiSugeno"
    )
    return [
        *_opening("OutputVariable", name, (output.low, output.high), output.clamps),
        f"  aggregation: {_NORM_WORDS[output.aggregation] if output.is_fuzzy else 'none'}",
        f"  defuzzifier: {defuzzifier} {option}",
        f"  default: {numbers(default)}",
        f"  lock-previous: {str(output.keeps_previous).lower()}",
    ]
