"""Read the FuzzyLite Language. `exports/fll.py` writes it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules import defuzzifiers, shapes
from fuzzyweb.rules.checks import LARGEST, MOST_RULES
from fuzzyweb.rules.consequents import FormName, Linear, Said, Words
from fuzzyweb.rules.file_format.reading import (
    MOST_TERMS,
    MOST_VARIABLES,
    LineError,
    Native,
    Remarks,
    at_line,
    distinct,
    linear_term,
    numbered_lines,
    numbers_in,
    quoted,
    require_at_most,
    stale_setting,
)
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.operators import CHOICES, Operators
from fuzzyweb.rules.outputs import Output, OutputTerm
from fuzzyweb.rules.rule import Condition, Connective, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, NumberInput

SHAPES: dict[type[shapes.Shape], Native] = {
    shapes.Triangular: Native("Triangle", (0, 1, 2)),
    shapes.Trapezoidal: Native("Trapezoid", (0, 1, 2, 3)),
    shapes.Rising: Native("Ramp", (0, 1)),
    shapes.Falling: Native("Ramp", (1, 0)),
    shapes.SCurve: Native("SShape", (0, 1)),
    shapes.ZCurve: Native("ZShape", (0, 1)),
    shapes.PiCurve: Native("PiShape", (0, 1, 2, 3)),
    shapes.Normal: Native("Gaussian", (0, 1)),
    shapes.TwoNormals: Native("GaussianProduct", (0, 1, 2, 3)),
    shapes.Bell: Native("Bell", (0, 1, 2)),
    shapes.Sigmoid: Native("Sigmoid", (0, 1)),
    shapes.SigmoidDifference: Native("SigmoidDifference", (0, 1, 3, 2)),
    shapes.SigmoidProduct: Native("SigmoidProduct", (0, 1, 3, 2)),
}
DEFUZZIFIERS: dict[str, type[defuzzifiers.Defuzzifier]] = {
    "Centroid": defuzzifiers.Centroid,
    "Bisector": defuzzifiers.Bisector,
    "MeanOfMaximum": defuzzifiers.MeanOfMaximum,
    "SmallestOfMaximum": defuzzifiers.FirstOfMaximum,
    "LargestOfMaximum": defuzzifiers.LastOfMaximum,
    "WeightedAverage": defuzzifiers.WeightedAverage,
    "WeightedSum": defuzzifiers.WeightedSum,
}
NORMS = {
    "Minimum": "min",
    "AlgebraicProduct": "prod",
    "Maximum": "max",
    "AlgebraicSum": "probor",
    "UnboundedSum": "sum",
}
OPENING = re.compile(r"^[ \t]*(Engine|InputVariable)[ \t]*:", re.MULTILINE)

_KEYS = {
    "Engine": {"description"},
    "InputVariable": {"description", "enabled", "range", "lock-range", "term"},
    "RuleBlock": {"description", "enabled", "activation", "rule", *vars(Operators())},
}
_KEYS["OutputVariable"] = _KEYS["InputVariable"] | {"aggregation", "defuzzifier", "default"}
_KEYS["OutputVariable"] |= {"lock-previous"}
_HEDGES = {"very", "somewhat", "seldom", "extremely"}
_RESOLUTION = 1000  # fuzzylite's, where a file states none
_ANYTHING = shapes.Trapezoidal("any", (-LARGEST, -LARGEST, LARGEST, LARGEST))

_Choice = TypeVar("_Choice")


@dataclass
class _Block:
    """`entries` has the line and words of each key, and `items` those of each term or rule.

    Rules know a variable by its `word`. Its `name` differs if an export had to respell it.
    """

    kind: str
    word: str
    name: str
    line: int
    entries: dict[str, tuple[int, list[str]]] = field(default_factory=dict)
    items: list[tuple[int, list[str]]] = field(default_factory=list)

    def entry(self, key: str, *default: str) -> tuple[int, list[str]]:
        line, words = self.entries.get(key, (self.line, []))
        return line, words or [*default]

    def choice(self, key: str, choices: Mapping[str, _Choice], default: str) -> _Choice:
        line, (word, *_) = self.entry(key, default)
        if word not in choices:
            known = " or ".join(choices)
            raise LineError(f"Line {line}: Here {key} is {known}, not {quoted(word)}.")
        return choices[word]

    def flag(self, key: str, default: str = "false") -> bool:
        return self.choice(key, {"true": True, "false": False}, default)

    def norm(self, role: str) -> str | None:
        known = {word: norm for word, norm in NORMS.items() if norm in CHOICES[role]}
        return self.choice(role, {**known, "none": None}, "none")


def read_fll(text: str) -> FuzzySystem:
    remarks = Remarks(lines := numbered_lines(text))
    blocks = _blocks(lines, remarks)
    words_taken, names = set[str](), set[str]()
    for block in (*blocks["InputVariable"], *blocks["OutputVariable"]):
        with at_line(block.line):
            if not block.word or block.word in words_taken:
                raise FuzzywebError("Each variable needs a name of its own.")
            block.choice("enabled", {"true": True}, "true")
        words_taken.add(block.word)
        block.name = distinct(block.name, names)
    named_inputs = {block.word: _input(block, remarks) for block in blocks["InputVariable"]}
    inputs = [*named_inputs.values()]
    named_outputs = {own.word: _output(own, inputs, remarks) for own in blocks["OutputVariable"]}
    outputs = [*named_outputs.values()]
    form: FormName = "mamdani" if outputs[0].is_fuzzy else "sugeno"
    for block, output in zip(blocks["OutputVariable"], outputs, strict=True):
        if output.is_fuzzy != outputs[0].is_fuzzy:
            line = block.entry("defuzzifier")[0]
            raise LineError(f"Line {line}: A hybrid of Mamdani and Sugeno cannot be opened.")

    reader = _RuleReader(named_inputs, named_outputs, form, remarks)
    rules, off, norms = list[Rule](), list[Rule](), dict[str, str]()
    for block in blocks["RuleBlock"]:
        block.choice("activation", {"General": None, "none": None}, "none")
        given = {role: block.norm(role) for role in vars(Operators())}
        for line, words in block.items:
            with at_line(line):
                rule = replace(reader.rule(words), number=len(rules) + len(off) + 1)
                (rules if block.flag("enabled", "true") else off).append(rule)
                joins = "conjunction" if rule.connective == "and" else "disjunction"
                needed = [joins] * (len(rule.conditions) > 1) + ["implication"] * (form != "sugeno")
                for role in needed:
                    if not (norm := given[role]):
                        raise FuzzywebError(f"This rule needs its block to name a {role}.")
                    if norms.setdefault(role, norm) != norm:
                        raise FuzzywebError(f"Rule blocks must agree on their {role}.")
    defaults = tuple(map(_default, blocks["OutputVariable"]))
    return FuzzySystem(
        tuple(reader.inputs.values()),
        tuple(outputs),
        tuple(rules),
        Rule((), Words(defaults, form)),
        off=tuple(off),
        operators=replace(FORMS[form].operators, **norms),
    )


def _blocks(lines: list[tuple[int, str]], remarks: Remarks) -> dict[str, list[_Block]]:
    blocks: dict[str, list[_Block]] = {kind: [] for kind in _KEYS}
    block, number, n_rules = None, 1, 0
    for number, written in lines:
        key, colon, value = (part.strip() for part in written.partition("#")[0].partition(":"))
        with at_line(number):
            if colon and key in _KEYS:
                blocks[key].append(block := _Block(key, value, remarks.name(value, value), number))
                require_at_most(MOST_VARIABLES, len(blocks[key]), "inputs, outputs or rule blocks")
            elif not key and not colon:
                continue
            elif not (colon and block and key in _KEYS[block.kind]):
                raise FuzzywebError(f"{quoted(written)} does not belong here in a .fll file.")
            elif key in ("term", "rule"):
                block.items.append((number, value.split()))
                require_at_most(MOST_RULES, n_rules := n_rules + (key == "rule"), "rules")
                if key == "term":
                    kind = block.kind.removesuffix("Variable").lower()
                    require_at_most(MOST_TERMS[kind], len(block.items), f"terms of an {kind}")
            elif block.entries.setdefault(key, (number, value.split()))[0] != number:
                raise FuzzywebError(f"{key} appears twice.")
    for kind in ("InputVariable", "OutputVariable", "RuleBlock"):
        if not blocks[kind]:
            raise LineError(f"Line {number}: The file ends with no {kind}. Is it cut short?")
    if not n_rules and not blocks["RuleBlock"][-1].entry("activation")[1]:
        raise LineError(f"Line {number}: The file ends before its rules. Is it cut short?")
    return blocks


def _input(block: _Block, remarks: Remarks) -> NumberInput:
    terms = tuple(term for term in _terms(block, None, remarks) if isinstance(term, shapes.Shape))
    with at_line(block.entry("range")[0]):
        low, high = _range(block, terms)
        middle, clamps = low / 2 + high / 2, block.flag("lock-range")
        return remarks.input(
            block.word, NumberInput(block.name, low, high, middle, terms, (), clamps)
        )


def _output(block: _Block, inputs: list[NumberInput], remarks: Remarks) -> Output:
    line, (_, *options) = block.entry("defuzzifier", "none")
    kind = block.choice("defuzzifier", DEFUZZIFIERS, "none")
    defuzzifier: defuzzifiers.Defuzzifier
    with at_line(line):
        if issubclass(kind, defuzzifiers.Sampled):
            points = numbers_in(options)[0] if options else _RESOLUTION
            defuzzifier = kind(int(points), midpoints=True)
            if not (aggregation := block.norm("aggregation")):
                raise FuzzywebError("This defuzzifier needs the output to name an aggregation.")
        elif options not in ([], ["Automatic"], ["TakagiSugeno"]):
            raise FuzzywebError("Tsukamoto systems cannot be opened.")
        else:
            defuzzifier, aggregation = kind(), "sum"
    terms = _terms(block, None if issubclass(kind, defuzzifiers.Sampled) else inputs, remarks)
    with at_line(block.entry("range")[0]):
        locks = block.flag("lock-range"), block.flag("lock-previous")
        low, high = _range(block, terms)
        output = Output(block.name, low, high, terms, defuzzifier, aggregation, *locks)
    return remarks.output(block.word, output)


def _default(block: _Block) -> Said:
    line, words = block.entry("default", "nan")
    with at_line(line):
        return Said(block.name, BLANK if words[0] == "nan" else Linear(numbers_in(words)[0]))


def _range(block: _Block, terms: Sequence[OutputTerm]) -> tuple[float, float]:
    """An open end, which is only ever shown, is taken from the terms."""
    ends = numbers_in(block.entry("range", "-inf", "inf")[1])
    if len(ends) != 2:
        raise FuzzywebError("A range is two numbers, such as 0 10.")
    low, high = ends
    if max(map(abs, ends)) < LARGEST:
        return low, high
    is_sampled = block.kind == "OutputVariable" and any(isinstance(t, shapes.Shape) for t in terms)
    if is_sampled or block.flag("lock-range"):
        raise FuzzywebError(f"{quoted(block.name)} needs a range with two finite ends.")
    places = [p for t in terms for p in (t.numbers[:1] if isinstance(t, Linear) else t.places)]
    places = [place for place in (*places, *ends) if abs(place) < LARGEST] or [0]
    margin = (max(places) - min(places)) / 10 or 1
    return (
        low if low > -LARGEST else min(places) - margin,
        high if high < LARGEST else max(places) + margin,
    )


def _terms(
    block: _Block, inputs: list[NumberInput] | None, remarks: Remarks
) -> tuple[OutputTerm, ...]:
    """With `inputs`, they are the constants and lines of a Sugeno output."""
    terms, taken = list[OutputTerm](), set[str]()
    for line, words in block.items:
        with at_line(line):
            if len(words) < 3:
                raise FuzzywebError("A term is a name, a shape and its numbers.")
            term = distinct(words[0], taken), words[1], words[2:]
            remark, settings = remarks.settings(f"{block.word}.{words[0]}")
            if not settings:
                terms.append(_shape(*term) if inputs is None else _linear(*term, inputs))
                continue
        with at_line(remark):  # an export wrote a formula or a table for a shape that FLL lacks
            is_stand_in = inputs is None and words[1] in ("Function", "Discrete")
            match settings:
                case [["shape", word, *numbers]] if is_stand_in and word in shapes.SHAPES:
                    terms.append(shapes.SHAPES[word](term[0], tuple(numbers_in(numbers))))
                case [["not", _]] if is_stand_in:
                    pass  # rules that name it say NOT
                case _:
                    raise stale_setting(settings[0])
    return tuple(terms)


def _linear(name: str, shape: str, words: list[str], inputs: list[NumberInput]) -> Linear:
    if shape == "Function":
        raise FuzzywebError("A Function term is a formula, and fuzzyweb has no formulas.")
    if shape not in ("Constant", "Linear"):
        raise FuzzywebError(
            f"A Sugeno output's term is Constant or Linear, not {quoted(shape)}. Tsukamoto and "
            "hybrid systems cannot be opened."
        )
    numbers = numbers_in(words)
    if shape == "Linear":  # fuzzylite lets the constant be left out
        return linear_term(name, numbers + [0] * (len(numbers) == len(inputs)), inputs)
    if len(numbers) != 1:
        raise FuzzywebError(f"A Constant is one number, not {len(numbers)}.")
    return Linear(numbers[0], name=name)


def _shape(name: str, shape: str, words: list[str]) -> shapes.Shape:
    kinds = [kind for kind, native in SHAPES.items() if native.name == shape]
    if not kinds:
        known = ", ".join(dict.fromkeys(native.name for native in SHAPES.values()))
        raise FuzzywebError(f"The shape {quoted(shape)} is not one that fuzzyweb has: {known}.")
    numbers, length = numbers_in(words), len(kinds[0].labels)
    if len(numbers) == length + 1 and numbers.pop() != 1:
        raise FuzzywebError(f"This {shape} has a height, and fuzzyweb's shapes all reach 1.")
    if len(kinds) > 1 and numbers[0] == numbers[-1]:
        raise FuzzywebError(f"A {shape} needs two different numbers, which show its direction.")
    if shape == "Trapezoid" and numbers != sorted(numbers):  # fuzzylite would not cross its edges
        raise FuzzywebError(f"The corners of the Trapezoid {quoted(name)} must not fall.")
    kind = kinds[-1] if numbers[0] > numbers[-1] else kinds[0]
    return SHAPES[kind].shape(kind, name, numbers)


class _RuleReader:
    """`inputs` gains a term that always holds, if a rule says only that an input `is any`."""

    def __init__(
        self,
        inputs: dict[str, NumberInput],
        outputs: dict[str, Output],
        form: FormName,
        remarks: Remarks,
    ) -> None:
        self.inputs = {variable.name: variable for variable in inputs.values()}
        self._names = {word: variable.name for word, variable in inputs.items()}
        self._outputs, self._form, self._remarks = outputs, form, remarks

    def rule(self, words: list[str]) -> Rule:
        weight = 1.0
        if words[-2:-1] == ["with"]:
            words, weight = words[:-2], numbers_in(words[-1:])[0]
        # With one connective, brackets change nothing.
        words = " ".join(words).replace("(", " ").replace(")", " ").split()
        if words[:1] != ["if"] or "then" not in words:
            raise FuzzywebError("A rule is written as: if a is b then c is d. Is it cut short?")
        before, after = words[1 : words.index("then")], words[words.index("then") + 1 :]
        if "and" in before and "or" in before:
            raise FuzzywebError("This rule mixes and with or. Write a rule for each alternative.")
        connective: Connective = "or" if "or" in before else "and"
        conditions = [self._condition(*each) for each in _propositions(before, connective)]
        if connective == "and":
            conditions = [c for c in conditions if c.term != "any" or c.negated] or conditions[:1]
        for name in {condition.input for condition in conditions if condition.term == "any"}:
            if not (variable := self.inputs[name]).has_term("any"):
                self.inputs[name] = replace(variable, terms=(*variable.terms, _ANYTHING))
        said = tuple(self._said(*each) for each in _propositions(after, "and"))
        return Rule(tuple(conditions), Words(said, self._form), weight, connective=connective)

    def _condition(self, name: str, negated: bool, term: str) -> Condition:
        if name in self._outputs:
            raise FuzzywebError(f"The output {quoted(name)} feeds a rule, as only an input can.")
        if name not in self._names:
            raise FuzzywebError(f"There is no input {quoted(name)}.")
        condition = Condition(self._names[name], (term,), negated=negated)
        if term != "any":
            condition.require_fits(self.inputs[condition.input])
        return condition

    def _said(self, name: str, negated: bool, term: str) -> Said:
        if name not in self._outputs:
            raise FuzzywebError(f"There is no output {quoted(name)}.")
        if negated:
            raise FuzzywebError("After then, not is a hedge, and fuzzyweb has no hedges.")
        output, (_, settings) = self._outputs[name], self._remarks.settings(f"{name}.{term}")
        match settings:
            case [["not", opposite]]:
                term, negated = opposite, True
        output.require_fits(said := Said(output.name, term, negated))
        return said


def _propositions(words: list[str], connective: str) -> Iterator[tuple[str, bool, str]]:
    """Each one's variable, whether it is negated, and its term."""
    for text in " ".join(words).split(f" {connective} "):
        name, *rest = text.split() or [""]
        if hedge := next((word for word in rest[1:-1] if word in _HEDGES), None):
            raise FuzzywebError(f"{hedge!r} is a hedge, and fuzzyweb has no hedges.")
        if len(rest) < 2 or rest[0] != "is" or set(rest[1:-1]) - {"not"}:
            raise FuzzywebError(f"{quoted(text)} does not read as: variable is term.")
        yield name, len(rest) % 2 == 1, rest[-1]
