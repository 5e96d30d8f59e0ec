"""Read the .fis file of MATLAB's Fuzzy Logic Toolbox. `exports/fis.py` writes it."""

import math
import re
from dataclasses import dataclass, field, replace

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
)
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.operators import Operators, require_norm
from fuzzyweb.rules.outputs import Output, OutputTerm, middle_rule
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import NumberInput

SHAPES: dict[type[shapes.Shape], Native] = {
    shapes.Triangular: Native("trimf", (0, 1, 2)),
    shapes.Trapezoidal: Native("trapmf", (0, 1, 2, 3)),
    shapes.Rising: Native("linsmf", (0, 1)),
    shapes.Falling: Native("linzmf", (0, 1)),
    shapes.SCurve: Native("smf", (0, 1)),
    shapes.ZCurve: Native("zmf", (0, 1)),
    shapes.PiCurve: Native("pimf", (0, 1, 2, 3)),
    shapes.Normal: Native("gaussmf", (1, 0)),
    shapes.TwoNormals: Native("gauss2mf", (1, 0, 3, 2)),
    shapes.Bell: Native("gbellmf", (1, 2, 0)),
    shapes.Sigmoid: Native("sigmf", (1, 0)),
    shapes.SigmoidDifference: Native("dsigmf", (1, 0, 3, 2)),
    shapes.SigmoidProduct: Native("psigmf", (1, 0, 3, 2)),
}
DEFUZZIFIERS: dict[str, type[defuzzifiers.Defuzzifier]] = {
    "centroid": defuzzifiers.Centroid,
    "bisector": defuzzifiers.Bisector,
    "mom": defuzzifiers.MeanOfMaximum,
    "som": defuzzifiers.SmallestOfMaximum,
    "lom": defuzzifiers.LargestOfMaximum,
    "wtaver": defuzzifiers.WeightedAverage,
    "wtsum": defuzzifiers.WeightedSum,
}
OPENING = re.compile(r"^[ \t]*\[System\]", re.IGNORECASE | re.MULTILINE)

_OCTAVE_NORMS = {"algebraic_product": "prod", "algebraic_sum": "probor"}
_TERM = re.compile(r"'(?P<name>.*)'\s*+:\s*+'(?P<shape>[^']*+)'\s*+,\s*+\[(?P<numbers>[^\]]*+)\]")
_RULE = re.compile(r"(?P<terms>[^(]*+)\((?P<weight>[^)]*+)\)\s*+:\s*+(?P<connective>\S++)")
_ANGLE = re.compile(r"([-+]?)(?:([0-9]{1,9}(?:\.[0-9]{1,9})?)\*)?pi(?:/([1-9][0-9]{0,9}))?")
_LONGEST_TERM_LINE = 20_000
_MOST_CELLS = 20 * MOST_RULES


@dataclass
class _Section:
    """`entries` has each key's line and value, by the key in lower case.

    `terms` has the line, number and value of each MF.
    """

    title: str
    line: int
    entries: dict[str, tuple[int, str]] = field(default_factory=dict)
    terms: list[tuple[int, int, str]] = field(default_factory=list)

    def entry(self, key: str, default: str | None = None) -> tuple[int, str]:
        if key.lower() not in self.entries and default is None:
            raise LineError(
                f"Line {self.line}: [{self.title}] has no {key}. Is the file cut short?"
            )
        line, value = self.entries.get(key.lower(), (self.line, ""))
        return line, value.removeprefix("'").removesuffix("'").strip() or default or ""

    def count(self, key: str, most: int, what: str) -> int:
        line, value = self.entry(key)
        with at_line(line):
            (number,) = numbers_in([value])
            require_at_most(most, number, what)
            if number < 0 or number % 1:
                raise FuzzywebError(f"{key} must be a whole number.")
        return int(number)


def read_fis(text: str) -> FuzzySystem:
    lines = numbered_lines(text)
    sections, rule_lines = _sections(lines)
    system = sections.pop("system")
    line, kind = system.entry("Type")
    form: FormName = "mamdani" if kind.lower() == "mamdani" else "sugeno"
    if kind.lower() != form:
        raise LineError(f"Line {line}: The type is mamdani or sugeno, not {quoted(kind)}.")
    n_rules = system.count("NumRules", MOST_RULES, "rules")
    is_fuzzy, usual = FORMS[form].fuzzy_outputs, FORMS[form].operators
    operators = Operators(
        _norm(system, "AndMethod", "conjunction", usual.conjunction),
        _norm(system, "OrMethod", "disjunction", usual.disjunction),
        _norm(system, "ImpMethod", "implication", "min") if is_fuzzy else usual.implication,
    )
    aggregation = _norm(system, "AggMethod", "aggregation", "max") if is_fuzzy else "sum"
    defuzzifier = _defuzzifier(system, form)

    inputs, outputs, taken = list[NumberInput](), list[Output](), set[str]()
    remarks = Remarks(lines)
    for kind in ("Input", "Output"):
        key = f"Num{kind}s"
        with at_line(system.entry(key)[0]):
            if not (n_variables := system.count(key, MOST_VARIABLES, f"{kind.lower()}s")):
                raise FuzzywebError(f"A system needs at least one {kind.lower()}.")
            for number in range(1, n_variables + 1):
                if not (section := sections.pop(f"{kind.lower()}{number}", None)):
                    raise FuzzywebError(f"There is no [{kind}{number}]. Is the file cut short?")
                title, written = f"{kind}{number}", section.entry("Name", section.title)[1]
                name = distinct(remarks.name(title, written), taken)
                is_sugeno = kind == "Output" and not is_fuzzy
                terms = _terms(section, inputs if is_sugeno else None)
                line, span = section.entry("Range")
                with at_line(line):
                    low, high = _range(span)
                    if kind == "Output":
                        output = Output(name, low, high, terms, defuzzifier, aggregation)
                        outputs.append(remarks.output(title, output))
                    else:
                        own = tuple(term for term in terms if isinstance(term, shapes.Shape))
                        plain = NumberInput(name, low, high, low / 2 + high / 2, own, clamps=False)
                        inputs.append(remarks.input(title, plain))
    for section in sections.values():
        raise LineError(f"Line {section.line}: [System] does not count [{section.title[:40]}].")

    with at_line(system.entry("NumRules")[0]):
        require_at_most(_MOST_CELLS, n_rules * (len(inputs) + len(outputs)), "numbers in its rules")
    rules = []
    for line, written in rule_lines[: n_rules + 1]:
        with at_line(line):
            rules.append(_rule(written, inputs, outputs, form))
    if len(rules) != n_rules:
        raise LineError(
            f"Line {system.entry('NumRules')[0]}: NumRules is {n_rules:,}, but the file has "
            f"{len(rule_lines):,}.{' Is it cut short?' * (len(rules) < n_rules)}"
        )
    middles = enumerate(middle_rule(outputs, form).said, 1)
    said = (Said(s.output, remarks.otherwise(f"Output{n}", s.term)) for n, s in middles)
    base = Rule((), Words(tuple(said), form))
    return FuzzySystem(tuple(inputs), tuple(outputs), tuple(rules), base, operators=operators)


def _sections(lines: list[tuple[int, str]]) -> tuple[dict[str, _Section], list[tuple[int, str]]]:
    """By title, and the lines under [Rules]."""
    sections: dict[str, _Section] = {}
    section, rules = None, []
    for number, line in lines:
        with at_line(number):
            if line[0] in "%#":
                continue
            if line[0] == "[" and line[-1] == "]":
                section = _Section(line[1:-1], number)
                if sections.setdefault(section.title.lower(), section) is not section:
                    raise FuzzywebError(f"{quoted(line)} appears twice.")
            elif section and section.title.lower() == "rules":
                rules.append((number, line))
            else:
                key, equals, value = (part.strip() for part in line.partition("="))
                if not (section and equals):
                    raise FuzzywebError(f"{quoted(line)} is not a line of a .fis file.")
                if label := re.fullmatch("MF([0-9]{1,9})", key, re.IGNORECASE):
                    section.terms.append((number, int(label[1]), value))
                elif section.entries.setdefault(key.lower(), (number, value))[0] != number:
                    raise FuzzywebError(f"{quoted(key)} appears twice in [{section.title[:40]}].")
    if "system" not in sections:
        raise FuzzywebError("This is not a .fis file: it has no [System].")
    sections.pop("rules", None)
    return sections, rules


def _norm(system: _Section, key: str, role: str, default: str) -> str:
    line, norm = system.entry(key, default)
    with at_line(line):
        require_norm(role, norm := _OCTAVE_NORMS.get(norm.lower(), norm.lower()))
    return norm


def _defuzzifier(system: _Section, form: FormName) -> defuzzifiers.Defuzzifier:
    line, name = system.entry("DefuzzMethod")
    suited = {
        word: kind
        for word, kind in DEFUZZIFIERS.items()
        if issubclass(kind, defuzzifiers.Sampled) == FORMS[form].fuzzy_outputs
    }
    if name.lower() not in suited:
        known = " or ".join(suited)
        raise LineError(f"Line {line}: A {form} defuzzifier is {known}, not {quoted(name)}.")
    return suited[name.lower()]()


def _range(text: str) -> list[float]:
    ends = _listed(text.removeprefix("[").removesuffix("]"))
    if len(ends) != 2 or max(map(abs, ends)) == LARGEST:
        raise FuzzywebError("A range is two finite numbers, such as [0 10].")
    return ends


def _terms(section: _Section, inputs: list[NumberInput] | None) -> tuple[OutputTerm, ...]:
    """With `inputs`, they are the constants and lines of a Sugeno output."""
    kind = section.title.lower().rstrip("0123456789")
    n_terms = section.count("NumMFs", MOST_TERMS[kind], f"terms of an {kind}")
    labels = [label for _, label, _ in section.terms]
    is_in_order = labels == sorted(labels)  # then a label that is repeated or skipped is harmless
    terms, taken = list[OutputTerm](), set[str]()
    for number, (line, label, written) in enumerate(section.terms[: n_terms + 1], 1):
        with at_line(line):
            if label != number and not is_in_order:
                raise FuzzywebError(
                    f"The terms are out of order: MF{label} stands where MF{number} "
                    "should, so it is unclear which one a rule's number means."
                )
            if not (found := _TERM.fullmatch(written[:_LONGEST_TERM_LINE])):
                raise FuzzywebError("A term is written as 'name':'shape',[numbers].")
            name = distinct(found["name"].strip() or f"mf{number}", taken)
            terms.append(_term(name, found["shape"].strip(), found["numbers"], inputs))
    if len(terms) != n_terms:
        line = section.entry("NumMFs")[0]
        raise LineError(f"Line {line}: NumMFs is {n_terms:,}, but {len(labels):,} terms follow.")
    return tuple(terms)


def _term(name: str, shape: str, written: str, inputs: list[NumberInput] | None) -> OutputTerm:
    def unpadded(length: int) -> list[float]:
        """Old files pad a term's numbers with zeros."""
        numbers = _listed(written)
        return numbers if any(numbers[length:]) else numbers[:length]

    if inputs is not None:
        if shape.lower() == "linear":
            return linear_term(name, unpadded(len(inputs) + 1), inputs)
        if shape.lower() != "constant":
            raise FuzzywebError(
                f"A Sugeno output's term is constant or linear, not {quoted(shape)}. Formulas, "
                "and Tsukamoto or hybrid systems, cannot be opened."
            )
        if len(numbers := unpadded(1)) != 1:
            raise FuzzywebError(f"A constant is one number, not {len(numbers)}.")
        return Linear(numbers[0], name=name)
    for kind, native in SHAPES.items():
        if native.name == shape.lower():
            return native.shape(kind, name, unpadded(len(native.order)))
    known = ", ".join(native.name for native in SHAPES.values())
    raise FuzzywebError(f"The shape {quoted(shape)} is not one that fuzzyweb has: {known}.")


def _rule(text: str, inputs: list[NumberInput], outputs: list[Output], form: FormName) -> Rule:
    if not (found := _RULE.fullmatch(text)):
        raise FuzzywebError("A rule is written as 1 2, 3 (1) : 1. Is the file cut short?")
    numbers, n_variables = _listed(found["terms"]), len(inputs) + len(outputs)
    before_comma = found["terms"].partition(",")[0].split()
    is_misplaced = found["terms"].count(",") == 1 and len(before_comma) != len(inputs)
    if len(numbers) != n_variables or is_misplaced:
        raise FuzzywebError(
            f"A rule needs a number for each input and output: {len(inputs)}, then {len(outputs)}."
        )
    conditions, said = [], []
    variables: list[NumberInput | Output] = [*inputs, *outputs]
    for variable, number in zip(variables, numbers, strict=True):
        if number % 1:
            raise FuzzywebError(f"{number:g} puts a hedge on a term, and fuzzyweb has no hedges.")
        if abs(number) > len(variable.terms):
            raise FuzzywebError(f"{quoted(variable.name)} has no term number {abs(number):g}.")
        if not number:
            continue
        term = variable.term_names[int(abs(number)) - 1]
        if isinstance(variable, Output):
            said.append(Said(variable.name, term, number < 0))
            variable.require_fits(said[-1])
        else:
            conditions.append(Condition(variable.name, (term,), negated=number < 0))
    weight, connective = numbers_in([found["weight"].strip(), found["connective"]])
    if not conditions or connective not in (1, 2):
        raise FuzzywebError("A rule needs a condition, and ends in 1 for AND or 2 for OR.")
    rule = Rule(tuple(conditions), Words(tuple(said), form), weight)
    return replace(rule, connective="or") if connective == 2 else rule


def _listed(text: str) -> list[float]:
    return [_evaluated(word) for word in text.replace(",", " ").split()]


def _evaluated(word: str) -> float:
    """MATLAB evaluates what it reads, so a range of angles may be written as [-pi/4 3*pi/4]."""
    if not (angle := _ANGLE.fullmatch(word)):
        return numbers_in([word])[0]
    sign, times, over = angle.groups("1")
    return float(sign + times) * math.pi / float(over)
