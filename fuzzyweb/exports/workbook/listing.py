"""The sheets that state the book. Each number is written once, and formulas refer to its cell."""

import math
from itertools import groupby
from typing import NamedTuple

from fuzzyweb.exports.curves import numbers_of
from fuzzyweb.exports.names import series_notes
from fuzzyweb.exports.outline import (
    Addend,
    addends,
    class_labels,
    held_targets,
    read_inputs,
    rule_name,
    statements,
)
from fuzzyweb.exports.spellings import spellings
from fuzzyweb.exports.workbook.sheet import Cell, Sheet
from fuzzyweb.rules.consequents import Linear
from fuzzyweb.rules.rows.cells import NUMBER_BLANKS
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.spelling import listed, name_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Term
from fuzzyweb.rules.variables import CategoryInput, NumberInput

_HOW_RULES_COMBINE = {
    "cases": "The prediction is the mean of the rules' numbers, each counted by its strength "
    "times its weight.",
    "identity": "Each rule adds its number, times its strength, to the start. The sum is held to "
    "the target's range.",
    "log": "Each rule multiplies the start by its number, raised to its strength. The product is "
    "held to the target's range.",
    "softmax": "Each rule multiplies a class's odds by its number, raised to its strength. A "
    "probability is a class's share of all the odds.",
}
_HOW_TERMS_HOLD = {
    "cases": "A term holds by exp(-((x - centre) / width)^2), and fully on a flat side.",
    "effects": "A term holds fully at its centre, and fades in a straight line to its neighbours' "
    "centres. Keep the centres in order.",
}
_STRENGTH = (
    "A rule's strength, from 0 to 1, is the product of how far each of its conditions holds."
)
_INVITATION = (
    "Type or paste rows on the sheet Predict. Change a yellow cell, and its results follow."
)


class InputCells(NamedTuple):
    low: str
    high: str
    fill: str
    missing_codes: list[str]


class Lookup(NamedTuple):
    """Spellings with their categories' places: a pair of ranges, and pairs of cells."""

    lower: list[str]
    exact: list[list[str]]


class Listing:
    """Writes the sheets, and keeps the reference of every cell that a formula needs."""

    def __init__(self, book: FuzzySystem) -> None:
        self.book = book
        # By the output's place, and the line's name or else the place of its rule.
        self._lines: dict[tuple[int, str | int], list[str]] = {}
        self.defaults: list[str] = []
        self.weights: dict[int, str] = {}
        self.term_numbers: dict[tuple[str, str], list[str]] = {}
        self.input_cells: dict[str, InputCells] = {}
        self.target_ranges: dict[int, list[str]] = {}
        self.categories: dict[str, str] = {}
        self.memberships: dict[tuple[str, tuple[str, ...]], str] = {}
        self.lookups: dict[str, Lookup] = {}
        self.classes = self.threshold = self.number_blanks = ""

    def numbers_of(self, addend: Addend) -> list[str]:
        return self._lines[addend.output, addend.line.name or addend.place]

    def write_rules(self, sheet: Sheet) -> None:
        book, weighs = self.book, self.book.averages
        title = f"Rules for {', '.join(book.result_names)}"
        remarks = [*_how_rules_combine(book), _INVITATION, *series_notes(book)]
        sheet.open(title, remarks, [11, 50, 38, 11, *[9] * weighs, 58])
        numbers = [Cell(word, "number heading") for word in ("Number", "Weight")[: 1 + weighs]]
        sheet.headings(
            "Rule",
            "IF",
            "THEN",
            *numbers,
            Cell("What the words meant when exported", "aside heading"),
        )
        in_order = sorted(
            addends(book), key=lambda addend: bool(addend.rule.conditions) == weighs, reverse=True
        )
        for _, own in groupby(in_order, key=lambda addend: addend.place):
            for line, addend in enumerate(own):
                self._write_addend(sheet, addend, is_first=not line)
        for place, conclusion in enumerate(book.conclusions):
            default = None if math.isnan(conclusion.default) else conclusion.default
            words = ("Otherwise", "no rule fires", f"{term_text(book.output_names[place])} is")
            self.defaults.append(sheet.line(*map(Cell, words), Cell(default, "editable"))[3])
        if threshold := book.threshold:
            sheet.row += 1
            subject = term_text(book.output_names[threshold.subject])
            words = ("Threshold", f"Predict {subject}", "when its probability is at least")
            *_, self.threshold = sheet.line(
                *map(Cell, words), Cell(threshold.probability, "editable")
            )

    def _write_addend(self, sheet: Sheet, addend: Addend, is_first: bool) -> None:
        book, rule = self.book, addend.rule
        conditions = f"\n{rule.connective.upper()} ".join(map(str, rule.conditions))
        opening = (rule_name(book, rule).capitalize(), conditions)
        weight = Cell(rule.weight, "editable") if is_first else Cell(None)
        references = sheet.line(
            *(Cell(text if is_first else None) for text in opening),
            Cell(_then(book, addend)),
            Cell(None) if addend.line.name else Cell(addend.line.constant, "editable"),
            *[weight] * book.averages,
            Cell(_meanings(book, rule) if is_first else None, "aside"),
        )
        if not addend.line.name:
            self._lines[addend.output, addend.place] = [
                references[3],
                *_write_slopes(sheet, addend.line, 2),
            ]
        if is_first and book.averages:
            self.weights[addend.place] = references[4]

    def write_terms(self, sheet: Sheet) -> None:
        book = self.book
        variables = [v for v in book.used_inputs if isinstance(v, NumberInput)]
        terms = [(variable.name, term) for variable in variables for term in variable.terms]
        n_numbers = max([2, *(len(numbers_of(term)) for _, term in terms)])
        widths = [28, 30 if book.outputs else 18, *[14] * (n_numbers - 1), 20, 52]
        sheet.open("Terms and ranges", _how_terms_hold(book, variables), widths)
        if terms:
            self._write_numbers(sheet, terms, n_numbers)
        for place, output in enumerate(book.outputs):
            if output.terms:
                sheet.headings(output.name, "", Cell("Number", "number heading"))
            for line in output.terms:
                assert isinstance(line, Linear)
                *_, constant = sheet.line(
                    Cell(line.name), Cell("is"), Cell(line.constant, "editable")
                )
                self._lines[place, line.name] = [constant, *_write_slopes(sheet, line, 1)]
        if variables := [v for v in read_inputs(book) if isinstance(v, NumberInput)]:
            words = ["Lowest", "Highest", "A blank counts as"]
            words += ["Missing-value codes"] * any(v.missing_codes for v in variables)
            sheet.headings("Input", *(Cell(word, "number heading") for word in words))
        for v in variables:
            numbers = (Cell(n, "editable") for n in (v.low, v.high, v.fill, *v.missing_codes))
            _, low, high, fill, *codes = sheet.line(Cell(v.name), *numbers)
            self.input_cells[v.name] = InputCells(low, high, fill, codes)
        if targets := held_targets(book):
            sheet.headings(
                "Target", *(Cell(word, "number heading") for word in ("Lowest", "Highest"))
            )
            for place, target in targets.items():
                ends = (Cell(end, "editable") for end in (target.low, target.high))
                self.target_ranges[place] = sheet.line(Cell(target.name), *ends)[1:]
        if book.class_target:
            sheet.headings("Class")
            (self.classes,) = sheet.table([[Cell(label)] for label in class_labels(book)])

    def _write_numbers(self, sheet: Sheet, terms: list[tuple[str, Term]], n_numbers: int) -> None:
        """Each run of terms of one shape has the headings of its numbers."""
        for kind, run in groupby(terms, key=lambda pair: type(pair[1])):
            labels = getattr(kind, "labels", ("centre",))
            gap = n_numbers - len(labels)
            sheet.headings(
                "Input",
                kind.word.capitalize() if issubclass(kind, Shape) else "Term",
                *(Cell(w if len(w) == 1 else w.capitalize(), "number heading") for w in labels),
                *[""] * gap,
                Cell("What it meant when exported", "aside heading"),
            )
            for name, term in run:
                numbers = (Cell(number, "editable") for number in numbers_of(term))
                meaning = Cell(self.book.term_meaning(name, term.name), "aside")
                cells = sheet.line(
                    Cell(name), Cell(term.name), *numbers, *[Cell(None)] * gap, meaning
                )
                self.term_numbers[name, term.name] = cells[2 : 2 + len(labels)]

    def write_categories(self, sheet: Sheet) -> None:
        remark = "1 where a condition holds. A value that training never met counts as 0."
        sheet.open("Categories", [remark], [28, *[22] * 8])
        stated = statements(self.book)
        for variable in self.book.used_inputs:
            if isinstance(variable, CategoryInput):
                self._write_memberships(
                    sheet, variable, [s for s in stated if s.input == variable.name]
                )

    def _write_memberships(
        self, sheet: Sheet, variable: CategoryInput, stated: list[Condition]
    ) -> None:
        sheet.headings(variable.name, *(Cell(brief(s), "number heading") for s in stated))
        covered = [statement.covered(variable) for statement in stated]
        lines = [
            [Cell(name), *(Cell(int(name in names), "editable") for names in covered)]
            for name in variable.categories
        ]
        self.categories[variable.name], *ranges = sheet.table(lines)
        self.memberships |= {(variable.name, c): r for c, r in zip(covered, ranges, strict=True)}

    def write_spellings(self, sheet: Sheet) -> None:
        sheet.open("Spellings", ["How the sheet Predict reads text."], [40, 22])
        sheet.headings("A blank number")
        (self.number_blanks,) = sheet.table([[Cell(text)] for text in sorted(NUMBER_BLANKS)])
        for variable in self.book.used_inputs:
            if isinstance(variable, CategoryInput):
                self.lookups[variable.name] = _write_lookup(sheet, self.book, variable)


def _how_rules_combine(book: FuzzySystem) -> list[str]:
    if not book.is_classical:
        return [_HOW_RULES_COMBINE["cases" if book.averages else book.link], _STRENGTH]
    operators = book.operators
    return [
        *(f"{name_text(o.name)} is {o.defuzzifier.equation}." for o in book.outputs),
        f"A rule's strength joins its conditions: AND by {operators.conjunction}, and OR by "
        f"{operators.disjunction}. A value with a name is on the sheet Terms.",
    ]


def _how_terms_hold(book: FuzzySystem, variables: list[NumberInput]) -> list[str]:
    if not book.is_classical:
        return [_HOW_TERMS_HOLD[book.form], "A value is clamped to its input's range first."]
    kinds = dict.fromkeys(type(term) for variable in variables for term in variable.terms)
    clamped = [variable.name for variable in variables if variable.clamps]
    return [
        *(
            f"{k.word.capitalize()}: {k.legend}." if issubclass(k, Shape) else k.legend
            for k in kinds
        ),
        "An edge that was vertical when exported stays so, and no other may become so.",
        f"Clamped to their ranges first: {listed(clamped)}." if clamped else "No value is clamped.",
    ]


def _write_slopes(sheet: Sheet, line: Linear, indent: int) -> list[str]:
    return [
        sheet.line(
            *[Cell(None)] * indent, Cell(f"plus {name_text(name)} times"), Cell(slope, "editable")
        )[-1]
        for name, slope in line.slopes
    ]


def _write_lookup(sheet: Sheet, book: FuzzySystem, variable: CategoryInput) -> Lookup:
    def lines(how: str, codes: dict[str, int]) -> list[list[Cell]]:
        if codes:
            sheet.headings(f"{variable.name}, {how}", "Place among its categories")
        return [[Cell(text), Cell(code + 1)] for text, code in codes.items()]

    known = spellings(book, variable)
    lower = sheet.table(lines("in any letter case", known.lower)) if known.lower else []
    # Spreadsheets differ in how they lower İ and a final Σ.
    rest = {t: c for t, c in known.exact.items() if t.lower() not in known.lower or {*"İΣ"} & {*t}}
    return Lookup(lower, [sheet.line(*cells) for cells in lines("exactly so", rest)])


def brief(condition: Condition) -> str:
    """Short enough for a heading."""
    text = str(condition)
    return text if len(text) <= 60 else f"{text[:59]}…"


def _then(book: FuzzySystem, addend: Addend) -> str:
    name = term_text(book.output_names[addend.output])
    if addend.line.name:
        return f"{name} is {term_text(addend.line.name)}"
    if book.averages:
        return f"the probability of {name} is" if book.class_target else f"{name} is"
    if book.class_target:
        return f"the odds of {name} {'are multiplied by' if addend.rule.conditions else 'start at'}"
    verb = "changes by" if book.link == "identity" else "is multiplied by"
    return f"{name} {verb if addend.rule.conditions else 'starts at'}"


def _meanings(book: FuzzySystem, rule: Rule) -> str:
    """A line for each condition, so that it stands beside that condition."""
    meanings = ((condition, book.meaning(condition)) for condition in rule.conditions)
    return "\n".join(text and f"{name_text(c.input)}: {text}" for c, text in meanings).rstrip()
