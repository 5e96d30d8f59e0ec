"""The .fis file of MATLAB's Fuzzy Logic Toolbox.

The format ends at a weighted sum or average. The link and the clamps are left to the caller, and
the file's opening comment spells them out.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from itertools import product

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports.curves import EVERYWHERE, Curve
from fuzzyweb.exports.names import claim
from fuzzyweb.exports.outline import affirmed, averages, held_targets
from fuzzyweb.exports.sugeno import InputVariable, Sugeno, numbers, runs
from fuzzyweb.rules.rule import Condition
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


class _Terms:
    """One input's membership functions. A rule names one of them by its number, or negates it.

    Categories whose codes are not neighbours need several, and so their rule is written once for
    each. They never overlap, so at most one of those copies fires.
    """

    def __init__(self, variable: InputVariable) -> None:
        self.variable = variable
        self.lines: list[str] = []
        self._numbers: dict[Curve, int] = {}
        self._taken = {term.name.lower() for term in variable.terms.values()}
        for name, shape in variable.terms.values():
            curves = runs(shape) if isinstance(shape, frozenset) else [shape]
            if len(curves) == 1 and curves[0].fis:
                self._add(name, curves[0])

    def alternatives(self, condition: Condition) -> list[int]:
        shape = self.variable.terms[affirmed(condition)].shape
        if isinstance(shape, frozenset):
            if len(curves := runs(shape)) > 1:
                low, high = map(int, self.variable.span)
                codes = set(range(low, high + 1)) - shape if condition.negated else shape
                return [self.number(curve, "codes") for curve in runs(codes)]
            shape = curves[0]
        _require_shape(shape, condition)
        return [-self._numbers[shape] if condition.negated else self._numbers[shape]]

    def number(self, curve: Curve, stem: str) -> int:
        if curve not in self._numbers:
            self._add(claim(stem, self._taken), curve)
        return self._numbers[curve]

    def _add(self, name: str, curve: Curve) -> None:
        assert curve.fis
        self.lines.append(f"'{name}':'{curve.fis.name}',[{numbers(*curve.fis.numbers)}]")
        self._numbers.setdefault(curve, len(self.lines))


def fis_text(book: FuzzySystem) -> str:
    system = Sugeno(book)
    inputs = [_Terms(variable) for variable in system.inputs]
    # fuzzylite skips a rule that fires below 1e-6, so weights go as high as MATLAB's limit of 1.
    decades = math.floor(round(-math.log10(max(rule.weight for rule in book.all_rules)), 9))
    rules = _rules(system, inputs, decades)
    lines = [
        *(f"% {comment}" for comment in _comments(system, decades)),
        "[System]",
        "Name='fuzzyweb'",
        "Type='sugeno'",
        "Version=2.0",
        f"NumInputs={len(inputs)}",
        f"NumOutputs={len(system.scores)}",
        f"NumRules={len(rules)}",
        "AndMethod='prod'",
        "OrMethod='probor'",
        "ImpMethod='prod'",
        "AggMethod='sum'",
        f"DefuzzMethod='{'wtaver' if averages(book) else 'wtsum'}'",
    ]
    for number, terms in enumerate(inputs, start=1):
        lines += _section(f"Input{number}", terms.variable.name, terms.variable.span, terms.lines)
    for number, score in enumerate(system.scores, start=1):
        constants = [
            f"'{system.consequents[place]}':'constant',[{numbers(value)}]"
            for place, value in score.constants.items()
        ]
        lines += _section(f"Output{number}", score.name, score.span, constants)
    return "\n".join([*lines, "", "[Rules]", *rules, ""])


def _comments(system: Sugeno, decades: int) -> list[str]:
    book = system.book
    result = _LINKS[book.link]
    if targets := held_targets(book):
        lows, highs = numbers(*(t.low for t in targets)), numbers(*(t.high for t in targets))
        result = f"min(max({result}, [{lows}]), [{highs}])"
    what = "probabilities" if book.class_target else "prediction"
    return [
        "A rule book learned by fuzzyweb. For one row:",
        '  y = evalfis(readfis("model.fis"), row)  in MATLAB',
        '  y = evalfis(row, readfis("model.fis"))  in Octave',
        f"  {what} = {result}",
        "Clamp each number to its range first: this format cannot do it.",
        *system.comments(has_results=False),
        *[f"Each weight is {10**decades} times the printed one, which changes no result."]
        * bool(decades),
    ]


def _rules(system: Sugeno, inputs: list[_Terms], decades: int) -> list[str]:
    """A line has a term's number for each input, or 0 to ignore it, then one for each output."""
    columns = {terms.variable.name: column for column, terms in enumerate(inputs)}
    constants = [{place: n for n, place in enumerate(s.constants, 1)} for s in system.scores]
    lines: list[str] = []
    for place, rule in enumerate(system.book.all_rules):
        choices = [[0] for _ in inputs]
        for condition in rule.conditions:
            column = columns[system.holder(affirmed(condition)).name]
            choices[column] = inputs[column].alternatives(condition)
        if not rule.conditions:  # it would be dropped, so it asks for a term that always holds
            choices[0] = [inputs[0].number(EVERYWHERE, "anything")]
        if len(lines) + math.prod(map(len, choices)) > MOST_RULES:
            raise FuzzywebError(
                "A FIS rule names one term of each input, so this book's ONE OF conditions would "
                f"need more than {MOST_RULES:,} rules. The FLL format holds them as they are."
            )
        then = numbers(*(numbered.get(place, 0) for numbered in constants))
        weight = f"{Decimal(number_text(rule.weight)).scaleb(decades):f}"
        lines += [f"{numbers(*terms)}, {then} ({weight}) : 1" for terms in product(*choices)]
    return lines


def _require_shape(curve: Curve, condition: Condition) -> None:
    name = name_text(condition.input)
    if not curve.fis:
        raise FuzzywebError(f"A FIS file has no shape for the terms of {name}. Export FLL instead.")
    if curve.finest_edge < _FINEST_EDGE:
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
