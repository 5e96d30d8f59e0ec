"""Read the printed syntax back: one rule, lines that add to a book, or a whole book."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.forms import Cases
from fuzzyweb.rules.rule import Condition, Consequent, Rule
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian, Sides
from fuzzyweb.rules.tokens import Line, RuleSyntaxError
from fuzzyweb.rules.variables import (
    CategoryInput,
    ClassTarget,
    Input,
    NumberInput,
    NumberTarget,
    Target,
)

MAX_CHARACTERS = 2_000_000
MAX_WRITTEN_RULES = 500


def parse_rule(text: str, book: FuzzySystem) -> Rule:
    """One IF ... THEN line, in the book's names."""
    lines = _lines(text)
    if len(lines) != 1:
        raise FuzzywebError(f"Write one rule on one line; this text has {len(lines)} lines.")
    lines[0].expect("IF")
    return replace(_rule(lines[0], book), pin="none")


def with_written(book: FuzzySystem, text: str) -> FuzzySystem:
    """The book with the text's rules, terms and OTHERWISE added, all pinned.

    Terms written for an input replace its other terms, but for those that a rule names.
    """
    declarations, statements = _sorted_lines(text)
    inputs = list(book.inputs)
    declared, _ = _declarations(declarations, book)
    for variable in declared:
        inputs[book.input_names.index(variable.name)] = variable
    book = _with_statements(replace(book, inputs=tuple(inputs)), statements)
    named = book.used_terms
    for variable in declared:
        if isinstance(variable, NumberInput) and any(term.pinned for term in variable.terms):
            kept = [t for t in variable.terms if t.pinned or (variable.name, t.name) in named]
            inputs[book.input_names.index(variable.name)] = replace(variable, terms=tuple(kept))
    return replace(book, inputs=tuple(inputs))


def parse_book(text: str) -> FuzzySystem:
    """A book from text alone, which must declare each INPUT, TERM and OUTPUT."""
    declarations, statements = _sorted_lines(text)
    inputs, targets = _declarations(declarations, None)
    if not targets:
        raise FuzzywebError("A whole rule book needs a line such as: OUTPUT y: range 0 to 1")
    middle: list[float] = []
    for target in targets:
        if isinstance(target, ClassTarget):
            middle += [1 / len(target.classes)] * len(target.classes)
        else:
            middle.append((target.low + target.high) / 2)
    otherwise = Rule((), Consequent(tuple(targets), tuple(middle), "cases"), Cases.base_weight)
    book = FuzzySystem(tuple(inputs), tuple(targets), (), otherwise)
    book = _with_statements(book, [item for item in statements if item[0] == "OTHERWISE"])
    rules = tuple(_rule(line, book) for opening, line in statements if opening == "IF")
    return replace(book, rules=rules)


def _lines(text: str) -> list[Line]:
    if len(text) > MAX_CHARACTERS:
        raise FuzzywebError(f"Rule text is limited to {MAX_CHARACTERS:,} characters.")
    lines = (Line(line, number) for number, line in enumerate(text.splitlines(), 1) if line)
    return [line for line in lines if not line.ended]


_Opened = list[tuple[str, Line]]


def _sorted_lines(text: str) -> tuple[_Opened, _Opened]:
    """Declarations and rules apart, each with its opening word: rules may stand first."""
    declarations: _Opened = []
    statements: _Opened = []
    for line in _lines(text):
        openings = ("IF", "OTHERWISE", "INPUT", "TERM", "OUTPUT")
        opening = next((word for word in openings if line.accept(word)), None)
        if opening is None:
            raise line.unexpected("IF, OTHERWISE, INPUT, TERM or OUTPUT")
        (statements if opening in ("IF", "OTHERWISE") else declarations).append((opening, line))
    if len(statements) > MAX_WRITTEN_RULES:
        raise FuzzywebError(f"Rule text is limited to {MAX_WRITTEN_RULES} rules.")
    return declarations, statements


@contextmanager
def _whole(line: Line) -> Iterator[None]:
    """Read a line to its end, and give its place to any fault found in what it says."""
    try:
        yield
    except RuleSyntaxError:
        raise
    except FuzzywebError as error:
        raise line.error(str(error), column=1) from None
    line.expect_end()


def _with_statements(book: FuzzySystem, statements: _Opened) -> FuzzySystem:
    written: dict[frozenset[Condition], Rule] = {}
    for opening, line in statements:
        rule = _rule(line, book) if opening == "IF" else _conclusion(line, book, ())
        if rule.antecedent in written:
            raise line.error("an earlier line has the same conditions.", column=1)
        written[rule.antecedent] = rule
    otherwise = written.pop(frozenset(), book.otherwise)
    kept = [rule for rule in book.rules if rule.antecedent not in written]
    return replace(book, rules=(*kept, *written.values()), otherwise=otherwise)


def _rule(line: Line, book: FuzzySystem) -> Rule:
    conditions = [_condition(line, book)]
    while line.accept("AND"):
        conditions.append(_condition(line, book))
    if not line.accept("THEN"):
        raise line.unexpected("AND or THEN")
    return _conclusion(line, book, tuple(conditions))


def _condition(line: Line, book: FuzzySystem) -> Condition:
    variable = book.inputs[line.choice("input", book.input_names)]
    line.expect("IS")
    negated = line.accept("NOT")
    term = line.choice(f"term of {name_text(variable.name)}", variable.term_names)
    return Condition(variable.name, (variable.term_names[term],), "is", negated)


def _conclusion(line: Line, book: FuzzySystem, conditions: tuple[Condition, ...]) -> Rule:
    with _whole(line):
        target = book.class_target
        values = _probabilities(line, target) if target else _values(line, book)
        weight = 1.0 if conditions else Cases.base_weight
        if line.accept("("):
            line.expect("weight")
            weight = line.number()
            line.expect(")")
        consequent = Consequent(
            tuple(book.targets), tuple(values or book.otherwise.values), "cases"
        )
        rule = Rule(conditions, consequent, weight, "whole" if values else "conditions")
    return rule


def _values(line: Line, book: FuzzySystem) -> list[float] | None:
    """A number for each target, or None where `?` leaves them to training."""
    names = book.output_names
    given: dict[int, float | None] = {}
    while not given or line.accept("AND"):
        column, place = line.column, line.choice("target", names)
        if place in given:
            raise line.error(f"{name_text(names[place])} is given twice.", column)
        line.expect("IS")
        given[place] = None if line.accept("?") else line.number()
    if all(value is None for value in given.values()):
        return None
    values = []
    for place, name in enumerate(names):
        if (value := given.get(place)) is None:
            raise line.error(f"give a number for {name_text(name)} too, or ? for every target.")
        values.append(value)
    return values


def _probabilities(line: Line, target: ClassTarget) -> list[float] | None:
    line.choice("target", [target.name])
    line.expect("IS")
    if line.accept("?"):
        return None
    given: dict[int, float] = {}
    while not given or line.accept("OR"):
        column, place = line.column, line.choice("class", target.class_names)
        if place in given:
            raise line.error("this class is given twice.", column)
        given[place] = 1.0
        if not line.sees("(", "weight") and line.accept("("):
            given[place] = float(Decimal(number_text(line.number())).scaleb(-2))
            line.expect("%", ")")
    return [given.get(place, 0.0) for place in range(len(target.classes))]


def _declarations(lines: _Opened, book: FuzzySystem | None) -> tuple[list[Input], list[Target]]:
    """With a book, names must be its own, and what a line leaves out is taken from it."""
    inputs: list[Input] = []
    targets: list[Target] = []
    for opening, line in lines:
        with _whole(line):
            if opening == "INPUT":
                inputs.append(_input(line, book))
            elif opening == "OUTPUT":
                targets.append(_target(line))
            elif inputs and isinstance(inputs[-1], NumberInput):
                inputs[-1] = _with_term(inputs[-1], _term(line))
            else:
                raise line.error("a TERM belongs under the INPUT line of a number.", column=1)
    return inputs, targets


def _input(line: Line, book: FuzzySystem | None) -> Input:
    known = book.inputs[line.choice("input", book.input_names)] if book else None
    name = known.name if known else line.name("the input's name")
    line.accept(":")
    if known and line.ended:
        return known
    if not isinstance(known, NumberInput) and line.accept("one", "of"):
        listed = CategoryInput(name, _names(line))
        return known or listed
    if isinstance(known, CategoryInput):
        raise line.unexpected("'one of', as this input holds text")
    low, high = _range(line)
    fill = line.number() if line.accept(",", "blank") else None
    codes = []
    while line.accept(",", "missing"):
        codes.append(line.number())
    variable = known or NumberInput(name, low, high, (low + high) / 2)
    return replace(
        variable,
        low=low,
        high=high,
        fill=variable.fill if fill is None else fill,
        missing_codes=tuple(codes) or variable.missing_codes,
    )


def _target(line: Line) -> Target:
    name = line.name("the target's name")
    line.expect(":")
    if line.accept("one", "of"):
        return ClassTarget(name, _names(line))
    return NumberTarget(name, *_range(line))


def _term(line: Line) -> Gaussian:
    name = line.name("the term's name")
    line.expect(":")
    if not line.accept("center"):
        line.expect("centre")
    centre = line.number()
    line.expect(",", "width")
    width = line.number()
    shape: Sides = "bell"
    if line.accept(",", "flat", "below"):
        shape = "flat_below"
    elif line.accept(",", "flat", "above"):
        shape = "flat_above"
    return Gaussian(name, centre, width, shape, pinned=True)


def _with_term(variable: NumberInput, term: Gaussian) -> NumberInput:
    others = [other for other in variable.terms if other.name != term.name]
    return replace(variable, terms=tuple(sorted([*others, term], key=lambda t: t.centre)))


def _range(line: Line) -> tuple[float, float]:
    line.expect("range")
    low = line.number()
    line.expect("to")
    return low, line.number()


def _names(line: Line) -> tuple[str, ...]:
    names = [line.name("a name")]
    while line.accept(","):
        names.append(line.name("a name"))
    return tuple(names)
