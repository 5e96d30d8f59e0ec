"""The .fis file of MATLAB's Fuzzy Logic Toolbox.

The format has no link, clamp, default or resolution. The file's opening comment spells them out.
"""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports.curves import EVERYWHERE, Curve
from fuzzyweb.exports.layout import (
    InputVariable,
    Layout,
    OutputVariable,
    nearest_defuzzifier,
    numbers,
    remarks,
    runs,
)
from fuzzyweb.exports.names import claim
from fuzzyweb.exports.outline import affirmed, held_targets, last_inputs
from fuzzyweb.rules.consequents import Linear
from fuzzyweb.rules.defuzzifiers import Centroid, Sampled, WeightedSum
from fuzzyweb.rules.file_format.fis import DEFUZZIFIERS, SHAPES
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.system import FuzzySystem

MOST_RULES = 20_000

# fuzzylite takes numbers within 1e-6 as equal, and this format has no way around that.
_FINEST_EDGE = 1e-4

_LINKS = {
    "identity": "y",
    "log": "exp(y)",
    "softmax": "exp(y - max(y)) / sum(exp(y - max(y)))",
}
_MEANINGS = {
    "clamped": "MATLAB holds no value to its range, so do that yourself.",
    "points": "MATLAB looks at 101 points of an output, unless NumSamplePoints says otherwise.",
    "midpoints": "MATLAB looks at 101 points of an output, ends included, and not at midpoints.",
    "defuzzifier": "som and lom go by size, so they differ where the maximum lies below 0.",
    "otherwise": "Where no rule fires, MATLAB gives the middle of the range.",
    "keeps": "Where no rule fires, MATLAB does not keep the previous value.",
}


class _Terms:
    """One input's membership functions. A rule names one of them by its number, or negates it.

    Categories whose codes are not neighbours need several, and so their rule is written once for
    each. They never overlap, so at most one of those copies fires.
    """

    def __init__(self, variable: InputVariable) -> None:
        self.variable = variable
        self.lines: list[str] = []
        self._by_name: dict[str, int] = {}
        self._by_shape: dict[Shape, int] = {}
        self._taken = {term.name.lower() for term in variable.terms.values()}
        for name, membership in variable.terms.values():
            shape, *more = [membership.shape] if isinstance(membership, Curve) else runs(membership)
            if shape and type(shape) in SHAPES and not more:
                self._add(name, shape)

    def alternatives(self, condition: Condition) -> list[int]:
        name, membership = self.variable.terms[affirmed(condition)]
        if isinstance(membership, Curve):
            _require_exact(membership)
        elif name not in self._by_name:
            low, high = map(int, self.variable.span)
            codes = set(range(low, high + 1)) - membership if condition.negated else membership
            return [self.number(shape, "codes") for shape in runs(codes)]
        return [-self._by_name[name] if condition.negated else self._by_name[name]]

    def number(self, shape: Shape, stem: str) -> int:
        if shape not in self._by_shape:
            self._add(claim(stem, self._taken), shape)
        return self._by_shape[shape]

    def _add(self, name: str, shape: Shape) -> None:
        self.lines.append(_term(name, shape))
        self._by_name[name] = len(self.lines)
        self._by_shape.setdefault(shape, len(self.lines))


def fis_text(book: FuzzySystem) -> str:
    layout = Layout(book, lambda name: name.isprintable() and name == name.strip())
    inputs = [_Terms(variable) for variable in layout.inputs]
    outputs, is_fuzzy = [score.output for score in layout.scores], FORMS[book.form].fuzzy_outputs
    defuzzifier = _shared("defuzzifier", [nearest_defuzzifier(o, DEFUZZIFIERS)[0] for o in outputs])
    aggregation = _shared("aggregation", [output.aggregation for output in outputs])
    decades = _decades(layout)
    # A sum has no total to cancel the weights' factor, so its values take the opposite one.
    scale = 10.0**-decades if isinstance(outputs[0].defuzzifier, WeightedSum) else 1
    rules = _rules(layout, inputs, decades)
    lines = [
        *(f"% {comment}" for comment in _comments(layout, decades, scale)),
        "[System]",
        "Name='fuzzyweb'",
        f"Type='{'mamdani' if is_fuzzy else 'sugeno'}'",
        "Version=2.0",
        f"NumInputs={len(inputs)}",
        f"NumOutputs={len(outputs)}",
        f"NumRules={len(rules)}",
        f"AndMethod='{book.operators.conjunction}'",
        f"OrMethod='{book.operators.disjunction}'",
        f"ImpMethod='{book.operators.implication if is_fuzzy else 'prod'}'",
        f"AggMethod='{aggregation}'",
        f"DefuzzMethod='{defuzzifier}'",
    ]
    for number, terms in enumerate(inputs, start=1):
        lines += _section(f"Input{number}", terms.variable.name, terms.variable.span, terms.lines)
    for number, score in enumerate(layout.scores, start=1):
        own = [
            _line(name, term, layout, scale) if isinstance(term, Linear) else _term(name, term)
            for name, term in score.terms.items()
        ]
        lines += _section(f"Output{number}", score.name, (score.output.low, score.output.high), own)
    return "\n".join([*lines, "", "[Rules]", *rules, ""])


def _shared(what: str, choices: list[str]) -> str:
    if len(distinct := dict.fromkeys(choices)) > 1:
        raise FuzzywebError(
            f"A FIS file has one {what} for all its outputs, and this book has "
            f"{' and '.join(distinct)}. Export FLL instead."
        )
    return choices[0]


def _decades(layout: Layout) -> int:
    """The power of ten that every weight is multiplied by. MATLAB allows no weight above 1."""
    book, heaviest = layout.book, max((rule.weight for rule in layout.rules), default=1)
    if not book.is_classical:  # fuzzylite skips a rule that fires below 1e-6, so they go high
        return math.floor(round(-math.log10(heaviest), 9))
    if heaviest <= 1:
        return 0
    output = book.outputs[0]
    if output.is_fuzzy and (book.operators.implication == "min" or output.aggregation == "probor"):
        raise FuzzywebError(
            "MATLAB allows no weight above 1, and with this implication and aggregation, smaller "
            "weights would give other numbers. Export FLL instead."
        )
    return -math.ceil(math.log10(heaviest))


def _comments(layout: Layout, decades: int, scale: float) -> list[str]:
    book, lines = layout.book, []
    if layout.is_learned or book.last_values:
        result = _LINKS[book.link]
        if held_targets(book):
            lows, highs = (numbers(*ends) for ends in book.held_ranges)
            result = f"min(max({result}, [{lows}]), [{highs}])"
        result += " + last" * bool(book.last_values)
        lines = [
            "A rule book from fuzzyweb. For one row:",
            '  y = evalfis(readfis("model.fis"), row)  in MATLAB',
            '  y = evalfis(row, readfis("model.fis"))  in Octave',
            f"  {'probabilities' if book.class_target else 'prediction'} = {result}",
            *_last(book),
            "The C++ fuzzylite skips rules that fire below 1e-6. Give it the FLL export instead.",
        ]
    lines += layout.comments()
    if decades:
        values = f" and each value {scale:g} times," * (scale != 1)
        factor = f"{Decimal(1).scaleb(decades):f}"
        lines.append(
            f"Each weight is {factor} times the printed one,{values} which changes no result."
        )
    settings = {
        f"Input{number}": [*["clamped"] * variable.clamps, *variable.settings]
        for number, variable in enumerate(layout.inputs, start=1)
    }
    for number, score in enumerate(layout.scores, start=1):
        settings[f"Output{number}"] = [*_settings(score, book), *score.settings]
    return [*lines, *remarks(settings, _MEANINGS)]


def _last(book: FuzzySystem) -> list[str]:
    """Octave refuses an input beyond its range, so the file itself cannot add a last value."""
    if not (lasts := last_inputs(book)):
        return []
    places = range(len(book.targets))
    added = ", ".join(name_text(lasts[p].name) if p in lasts else "0" for p in places)
    return [
        f"  where last = [{added}], with blanks filled but before any clamping,",
        f"  and the prediction is of {', '.join(map(name_text, book.result_names))}.",
    ]


def _settings(score: OutputVariable, book: FuzzySystem) -> Iterator[str]:
    output = score.output
    yield from nearest_defuzzifier(output, DEFUZZIFIERS)[1]
    if isinstance(own := output.defuzzifier, Sampled) and vars(own) != vars(Centroid()):
        yield f"{'mid' * own.midpoints}points {own.points}"
    if book.is_classical and score.default != output.low / 2 + output.high / 2:
        yield f"otherwise {'blank' if math.isnan(score.default) else numbers(score.default)}"
    yield from ["clamped"] * output.clamps + ["keeps previous"] * output.keeps_previous


def _rules(layout: Layout, inputs: list[_Terms], decades: int) -> list[str]:
    """A line has a term's number for each input, or 0 to ignore it, then one for each output."""
    terms = [{name: n for n, name in enumerate(score.terms, 1)} for score in layout.scores]
    by_name = {own.variable.name: own for own in inputs}
    lines: list[str] = []
    for place, rule in enumerate(layout.rules):
        said = (score.said.get(place, ("", False)) for score in layout.scores)
        then = numbers(
            *(own.get(n, 0) * (-1) ** no for own, (n, no) in zip(terms, said, strict=True))
        )
        weight = f"{Decimal(number_text(rule.weight)).scaleb(decades):f}"
        ending = f", {then} ({weight}) : {2 if rule.connective == 'or' else 1}"
        named = [layout.holder(affirmed(condition)).name for condition in rule.conditions]
        chosen = [
            (n, by_name[n].alternatives(c)) for n, c in zip(named, rule.conditions, strict=True)
        ]
        if not chosen:  # it would be dropped, so it asks for a term that always holds
            chosen = [(inputs[0].variable.name, [inputs[0].number(EVERYWHERE, "anything")])]
        for part in _parts(layout.book, rule, chosen):
            choices = [part.get(name, [0]) for name in by_name]
            if len(lines) + math.prod(map(len, choices)) > MOST_RULES:
                raise FuzzywebError(
                    "A FIS rule names one term of each input, so this book's conditions would "
                    f"need more than {MOST_RULES:,} rules. The FLL format holds them as they are."
                )
            lines += [numbers(*each) + ending for each in product(*choices)]
    return lines


def _parts(
    book: FuzzySystem, rule: Rule, chosen: list[tuple[str, list[int]]]
) -> list[dict[str, list[int]]]:
    """The rule's terms by input. If OR and the union both take the maximum, a rule with OR is the
    same as a rule for each condition, and so it may name an input twice."""
    is_or = rule.connective == "or"
    if len(dict(chosen)) == len(chosen) and not (is_or and any(len(c) > 1 for _, c in chosen)):
        return [dict(chosen)]
    if is_or and book.operators.disjunction == book.outputs[0].aggregation == "max":
        return [dict([each]) for each in chosen]
    raise FuzzywebError(
        f"A FIS rule names one term of each input, and rule {rule.number} needs more. "
        "Export FLL instead."
    )


def _term(name: str, shape: Shape) -> str:
    _require_native(shape, f"the term {name_text(name)}")
    native = SHAPES[type(shape)]
    return f"'{name}':'{native.name}',[{numbers(*native.numbers(shape))}]"


def _line(name: str, line: Linear, layout: Layout, scale: float) -> str:
    stated = layout.coefficients(line) if line.slopes else [line.constant]
    kind = "linear" if line.slopes else "constant"
    return f"'{name}':'{kind}',[{numbers(*(scale * number for number in stated))}]"


def _require_native(shape: Shape | None, what: str) -> None:
    if type(shape) not in SHAPES:
        word = f", a {shape.word}" if shape else ""
        raise FuzzywebError(f"A FIS file has no shape for {what}{word}. Export FLL instead.")


def _require_exact(curve: Curve) -> None:
    name = name_text(curve.variable.name)
    _require_native(curve.shape, f"the term {name_text(curve.first.name)} of {name}")
    if curve.finest_edge < _FINEST_EDGE and not isinstance(curve.first, Shape):
        raise FuzzywebError(
            f"A term of {name} changes within {curve.finest_edge:.2g}, and fuzzylite takes numbers "
            "within 1e-06 as equal, so it would run the FIS file wrongly. Export FLL instead, or "
            f"train on {name} in a smaller unit."
        )


def _section(title: str, name: str, span: Sequence[float], terms: list[str]) -> list[str]:
    return [
        "",
        f"[{title}]",
        f"Name='{name}'",
        f"Range=[{numbers(*span)}]",
        f"NumMFs={len(terms)}",
        *(f"MF{number}={term}" for number, term in enumerate(terms, start=1)),
    ]
