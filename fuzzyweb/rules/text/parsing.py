"""Read the printed syntax back: one rule, lines that add to a book, or a whole book."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import MOST_RULES
from fuzzyweb.rules.consequents import Consequent, FormName
from fuzzyweb.rules.editing import unpinned, with_rule
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LinkName
from fuzzyweb.rules.operators import Operators
from fuzzyweb.rules.outputs import Output, middle_rule
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.rows.schema import ColumnFormat, Schema
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.shapes import SHAPES
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import Book, FuzzySystem
from fuzzyweb.rules.terms import Learned, Term
from fuzzyweb.rules.text import classical, consequents, declarations
from fuzzyweb.rules.text.advice import with_example
from fuzzyweb.rules.text.conditions import ConditionReader
from fuzzyweb.rules.text.shorthand import in_syntax
from fuzzyweb.rules.text.time_lines import read_series
from fuzzyweb.rules.text.tokens import Line
from fuzzyweb.rules.variables import ClassTarget, Input, NumberInput, Target

MAX_CHARACTERS = 5_000_000

_BASE_FORMS = {form.base_name: name for name, form in FORMS.items() if not form.is_classical}
_RULE_OPENINGS = ("IF", *_BASE_FORMS)
_PROMISES = {
    "MONOTONE": declarations.with_monotone_line,
    "THRESHOLD": declarations.with_threshold_line,
}
_OPENINGS = (*_RULE_OPENINGS, "INPUT", "TERM", "OUTPUT", "SYSTEM", "TIME", "MADE", *_PROMISES)
_STRAY_TERM = "a TERM belongs under the INPUT line of a number."


class _Text:
    """Lines by their opening words, which have been read. They may stand in any order."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise FuzzywebError(f"Rule text is limited to {MAX_CHARACTERS:,} characters.")
        self.lines: list[tuple[str, Line]] = []
        self.formats: dict[str, ColumnFormat] = {}
        n_rules = 0
        for number, written in enumerate(text.splitlines(), 1):
            if written and not (line := Line(written, number)).ended:
                opening = next((word for word in _OPENINGS if line.accept(word)), None)
                if (opening := opening or "IF" * line.accept("WHEN")) == "IF":
                    line.respell(in_syntax)
                if not opening:
                    raise line.unexpected(f"{', '.join(_OPENINGS[:-1])} or {_OPENINGS[-1]}")
                if (n_rules := n_rules + (opening == "IF")) > MOST_RULES:
                    raise FuzzywebError(f"Rule text is limited to {MOST_RULES:,} rules.")
                self.lines.append((opening, line))

    def opening_with(self, *openings: str) -> Iterator[tuple[str, Line]]:
        return ((opening, line) for opening, line in self.lines if opening in openings)

    def read_format(self, line: Line, variable: Input | Target) -> None:
        if format := declarations.read_format(line, variable):
            self.formats.setdefault(variable.name, format)

    def declared(self, opening: str, is_classical: bool) -> list[tuple[Line, list[Line]]]:
        """Each INPUT or OUTPUT line, with its TERM lines. Only a classical output has any."""
        groups: list[tuple[str, Line, list[Line]]] = []
        for word, line in self.opening_with("INPUT", "TERM", *["OUTPUT"] * is_classical):
            if word != "TERM":
                groups.append((word, line, []))
            elif groups:
                groups[-1][2].append(line)
            else:
                raise line.error(_STRAY_TERM, column=1)
        return [(line, terms) for word, line, terms in groups if word == opening]

    @property
    def system(self) -> FormName | None:
        """The form that a SYSTEM line names."""
        for _, line in self.opening_with("SYSTEM"):
            with line.looking_ahead():
                return classical.read_form(line)
        return None

    @property
    def implied_system(self) -> FormName | None:
        """The form of a whole book that has what only a classical one can."""
        outputs = [line.rest for _, line in self.opening_with("OUTPUT")]
        if self.form == "effects" or any(words[2:4] == ["ONE", "OF"] for words in outputs):
            return None
        for _, terms in self.declared("OUTPUT", is_classical=True):
            for line in (line for line in terms if not declarations.shape_of_term(line)):
                return "mamdani" if _has_shape(line) else "sugeno"
        rules = (line.rest for _, line in self.opening_with("IF"))
        has_shapes = any(_has_shape(line) for _, line in self.opening_with("TERM"))
        return "sugeno" if has_shapes or any(map(_is_classical, rules)) else None

    @property
    def form(self) -> FormName | None:
        """That of the first rule that shows one, or failing that, of the first term."""
        forms = [self.system] + [
            _BASE_FORMS.get(opening) or consequents.form_of(line)
            for opening, line in self.opening_with(*_RULE_OPENINGS)
        ]
        forms += [name for s in self._shapes for name, f in FORMS.items() if issubclass(s, f.shape)]
        return next(filter(None, forms), None)

    def shape(self, form: FormName) -> type[Learned]:
        usual = FORMS[form].shape
        return next((shape for shape in self._shapes if issubclass(shape, usual)), usual)

    @property
    def _shapes(self) -> Iterator[type[Learned]]:
        shapes = (declarations.shape_of_term(line) for _, line in self.opening_with("TERM"))
        return filter(None, shapes)


def _has_shape(term: Line) -> bool:
    return any(mark == ":" and word.lower() in SHAPES for mark, word in pairwise(term.rest))


def _is_classical(rule: list[str]) -> bool:
    """Whether these words of a rule have OR among their conditions, or conclude with a line."""
    then = rule.index("THEN") if "THEN" in rule else len(rule)
    has_slope = any(word == "*" and before[-1].isdigit() for before, word in pairwise(rule[then:]))
    return "OR" in rule[:then] or has_slope


def written_form(text: str) -> FormName | None:
    """The form in which the text is written, or None if it would do for both."""
    return _Text(text).form


def written_shape(text: str, form: FormName) -> type[Learned]:
    """The shape of the text's terms, or the form's own if it has none that suit the form."""
    return _Text(text).shape(form)


def with_rewritten(book: Book, number: int, text: str) -> Book:
    """The book with one line of text in place of the rule of that number, pinned as written."""
    with with_example(book, text):
        if len(lines := _Text(text).lines) != 1:
            raise FuzzywebError(f"Write one rule on one line; this text has {len(lines)} lines.")
        opening, line = lines[0]
        wanted = "IF" if number else book.base_name
        if opening not in _RULE_OPENINGS or (opening == "IF") != bool(number):
            raise line.error(f"this rule starts with {wanted}.", column=1)
        reader = ConditionReader(book, adds_words=True)
        rule = _rule(opening, line, book, reader)
        return with_rule(reader.applied_to(book), number, reader.reworded(rule))


def with_written(book: Book, text: str) -> Book:
    """The book with the text's rules, terms and base rule added, all pinned.

    A rule replaces one with the same conditions. Terms written for an input replace its others,
    but for those on which a rule relies.
    """
    with with_example(book, text):
        return _with_written(book, _Text(text))


def _with_written(book: Book, lines: _Text) -> Book:
    declared = _inputs(lines, book.form, book)
    book = _with_inputs(book, (_merged(v, terms, _named(book, v.name)) for v, terms in declared))
    operators = _operators(lines, book.form, book.operators)
    if book.is_classical:
        changed = _outputs(lines, book.form, book.input_names, book)
        outputs = {output.name: output for output in (*book.outputs, *changed)}
        book = replace(book, targets=tuple(outputs.values()), operators=operators)
    else:
        for _, line in lines.opening_with("OUTPUT"):  # the book's own targets stay
            with line.whole():
                lines.read_format(line, declarations.read_target(line)[0])
    for name, format in lines.formats.items():
        if format.unit and book.unit(name) and format.unit.casefold() != book.unit(name).casefold():
            raise FuzzywebError(
                f"The text has {name_text(name)} in {format.unit}, and the table has it in "
                f"{book.unit(name)}."
            )
    reader = ConditionReader(book, adds_words=True)
    written: dict[object, Rule] = {}
    for opening, line in lines.opening_with(*_RULE_OPENINGS):
        rule = _rule(opening, line, book, reader)
        if written.setdefault(rule.key, rule) is not rule:
            raise line.error("an earlier line has the same conditions.", column=1)
    rules = map(reader.reworded, written.values())
    book = _with_rules(reader.applied_to(book), {rule.key: rule for rule in rules})
    pruned = [_pruned(book, v.name, terms) for v, terms in declared if terms and not book.outputs]
    return _with_promises(_with_inputs(book, pruned), lines)


def parse_book(text: str) -> FuzzySystem:
    """A book from text alone, which must declare each INPUT, TERM and OUTPUT."""
    lines = _Text(text)
    form = lines.system or lines.implied_system or lines.form or "cases"
    inputs = tuple(_merged(v, terms, set()) for v, terms in _inputs(lines, form, None))
    if not any(lines.opening_with("OUTPUT")):
        raise FuzzywebError("A whole rule book needs a line such as: OUTPUT y: range 0 to 1")
    targets: tuple[Target, ...]
    if FORMS[form].is_classical:
        targets = _outputs(lines, form, [variable.name for variable in inputs], None)
        base = middle_rule(targets, form)
    else:
        targets, link = _targets(lines, form)
        base = _even_rule(targets, form, link)
    schema, operators = _schema(lines), _operators(lines, form, FORMS[form].operators)
    book = FuzzySystem(inputs, targets, (), base, schema=schema, operators=operators)
    reader = ConditionReader(book)
    bases = list(lines.opening_with(*_BASE_FORMS))
    for opening, line in bases:
        book = replace(book, otherwise=_rule(opening, line, book, reader))
    if len(bases) > 1:
        raise bases[1][1].error("an earlier line has the same conditions.", column=1)
    rules = tuple(_rule(opening, line, book, reader) for opening, line in lines.opening_with("IF"))
    if form == "effects" and not bases and not book.class_target:
        raise FuzzywebError(f"Effects need a value to start from, such as: {book.otherwise}")
    book = replace(reader.applied_to(book), rules=tuple(map(reader.reworded, rules)))
    book = _with_promises(book, lines)
    return unpinned(book) if book.is_classical else book  # or tuning could move nothing


def _schema(lines: _Text) -> Schema:
    """A column that others are made from is read as they are."""
    series, formats = read_series(lines.opening_with("TIME", "MADE")), dict(lines.formats)
    for made in series.made if series else ():
        if made.source and made.name in formats:
            formats.setdefault(made.source, formats[made.name])
    return Schema(formats=formats, series=series)


def _rule(opening: str, line: Line, book: FuzzySystem, reader: ConditionReader) -> Rule:
    with line.whole():
        conditions, connective = reader.conditions(line) if opening == "IF" else ((), "and")
        if book.is_classical:
            if opening == "START":
                raise FuzzywebError(f"a {book.form} system has OTHERWISE, and no START.")
            return classical.read_rule(line, book, conditions, connective)
        return consequents.read_rule(line, book, conditions, opening)


def _with_rules(book: Book, written: dict[object, Rule]) -> Book:
    """A rule that replaces another takes its number, and is switched on."""
    numbers: dict[object, int] = {rule.key: rule.number for rule in (*book.off, *book.rules)}
    added = [replace(r, number=numbers.get(key, 0)) for key, r in written.items() if r.conditions]
    return replace(
        book,
        rules=(*(rule for rule in book.rules if rule.key not in written), *added),
        off=tuple(rule for rule in book.off if rule.key not in written),
        otherwise=written.get(book.otherwise.key, book.otherwise),
    )


def _with_promises(book: Book, lines: _Text) -> Book:
    for opening, line in lines.opening_with(*_PROMISES):
        with line.whole():
            book = _PROMISES[opening](book, line)
    return book


def _inputs(
    lines: _Text, form: FormName, book: FuzzySystem | None
) -> list[tuple[Input, list[Term]]]:
    """Each INPUT, with the terms written under it."""
    declared: list[tuple[Input, list[Term]]] = []
    shape = book.term_shape if book else lines.shape(form)
    for line, terms in lines.declared("INPUT", FORMS[form].is_classical):
        with line.whole():
            declared.append((variable := declarations.read_input(line, book), []))
            lines.read_format(line, variable)
        for term in terms:
            with term.whole():
                if not isinstance(variable, NumberInput):
                    raise FuzzywebError(_STRAY_TERM)
                declared[-1][1].append(declarations.read_term(term, form, shape))
    return declared


def _outputs(
    lines: _Text, form: FormName, inputs: Sequence[str], book: FuzzySystem | None
) -> tuple[Output, ...]:
    """Those of a classical book, with their terms. With a book, each must be its own."""
    outputs, names = [], Names(inputs)
    for line, terms in lines.declared("OUTPUT", is_classical=True):
        with line.whole():
            output = declarations.read_output(line, form, book)
            lines.read_format(line, output)
        own = {term.name: term for term in output.terms}
        for term in terms:
            with term.whole():
                written = classical.read_output_term(term, output, names)
            own[written.name] = written
        outputs.append(replace(output, terms=tuple(own.values())))
    return tuple(outputs)


def _operators(lines: _Text, form: FormName, operators: Operators) -> Operators:
    for _, line in lines.opening_with("SYSTEM"):
        with line.whole():
            if classical.read_form(line) != form:
                raise FuzzywebError(f"this book's form is {form}, and a book keeps its form.")
            operators = classical.read_operators(line, operators)
    return operators


def _merged(variable: Input, written: list[Term], named: set[str]) -> Input:
    """A written term takes the place of one of its name, or of an unused one at its knot."""
    if not isinstance(variable, NumberInput):
        return variable
    terms = {term.name: term for term in written}
    knots = {term.centre for term in written if term.adds_up}
    kept = {t.name: t for t in variable.terms if t.name in named or t.centre not in knots}
    return replace(variable, terms=tuple((kept | terms).values()))


def _pruned(book: FuzzySystem, name: str, written: list[Term]) -> Input:
    """The input without the terms that the written ones replace.

    A term that adds up takes its meaning from its neighbours, so all of them stay or all go.
    """
    variable = book.input(name)
    assert isinstance(variable, NumberInput)
    named = _named(book, name)
    kept = tuple(term for term in variable.terms if term.pinned or term.name in named)
    only_written = {term.name for term in kept} == {term.name for term in written}
    if written[0].adds_up and not (only_written and len(kept) > 1):
        return variable
    return replace(variable, terms=kept)


def _named(book: FuzzySystem, input: str) -> set[str]:
    """The input's terms that a rule names, whether it is on or off."""
    conditions = (c for rule in book.on_and_off for c in rule.conditions)
    return {term for c in conditions if c.input == input for term in c.terms if term}


def _with_inputs(book: Book, changed: Iterable[Input]) -> Book:
    inputs = {variable.name: variable for variable in (*book.inputs, *changed)}
    return replace(book, inputs=tuple(inputs.values()))


def _targets(lines: _Text, form: FormName) -> tuple[tuple[Target, ...], LinkName]:
    targets, logs = [], [consequents.multiplies(line) for _, line in lines.opening_with("IF")][:1]
    for _, line in lines.opening_with("OUTPUT"):
        with line.whole():
            target, is_log = declarations.read_target(line)
            lines.read_format(line, target)
            if is_log and "log" not in FORMS[form].links(for_classes=False):
                raise FuzzywebError("the log link is for effects, and these rules are cases.")
        targets.append(target)
        logs.append(is_log)
    links = FORMS[form].links(isinstance(targets[0], ClassTarget))
    return tuple(targets), "log" if any(logs) and "log" in links else links[0]


def _even_rule(targets: tuple[Target, ...], form: FormName, link: LinkName) -> Rule:
    """A base rule for a text that has none: the middle of the range, or even odds."""
    numbers: list[float] = []
    for target in targets:
        if isinstance(target, ClassTarget):
            numbers += [1 if link == "softmax" else 1 / len(target.classes)] * len(target.classes)
        else:
            numbers.append((target.low + target.high) / 2)
    return Rule((), Consequent(targets, tuple(numbers), form, link), FORMS[form].base_weight)
