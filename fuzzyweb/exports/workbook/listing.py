"""The sheets that state the book. Each number is written once, and formulas refer to its cell."""

from itertools import groupby
from typing import NamedTuple

from fuzzyweb.exports.curves import Parameter, curve_of
from fuzzyweb.exports.outline import (
    Part,
    averages,
    class_labels,
    held_targets,
    parts,
    rule_name,
    statements,
)
from fuzzyweb.exports.spellings import spellings
from fuzzyweb.exports.workbook.sheet import Cell, Sheet
from fuzzyweb.rules.rows.cells import NUMBER_BLANKS
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.spelling import name_text, term_text
from fuzzyweb.rules.system import FuzzySystem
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


class Limits(NamedTuple):
    """The cells of a number input."""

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
        self.numbers: dict[tuple[int, int], str] = {}  # by the places of the rule and the output
        self.weights: dict[int, str] = {}
        self.parameters: dict[Parameter, str] = {}
        self.limits: dict[str, Limits] = {}
        self.target_ranges: list[list[str]] = []
        self.categories: dict[str, str] = {}
        self.memberships: dict[tuple[str, tuple[str, ...]], str] = {}
        self.lookups: dict[str, Lookup] = {}
        self.classes = self.threshold = self.number_blanks = ""

    def write_rules(self, sheet: Sheet) -> None:
        book, weighs = self.book, averages(self.book)
        title = f"Rules for {', '.join(target.name for target in book.targets)}"
        remarks = [_HOW_RULES_COMBINE["cases" if weighs else book.link], _STRENGTH, _INVITATION]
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
            parts(book), key=lambda part: bool(part.rule.conditions) == weighs, reverse=True
        )
        for _, own_parts in groupby(in_order, key=lambda part: part.place):
            for line, part in enumerate(own_parts):
                self._write_part(sheet, part, is_first=not line)
        if threshold := book.threshold:
            sheet.row += 1
            subject = term_text(book.output_names[threshold.subject])
            words = ("Threshold", f"Predict {subject}", "when its probability is at least")
            *_, self.threshold = sheet.line(
                *map(Cell, words), Cell(threshold.probability, "editable")
            )

    def _write_part(self, sheet: Sheet, part: Part, is_first: bool) -> None:
        book, rule = self.book, part.rule
        opening = (rule_name(book, rule).capitalize(), "\nAND ".join(map(str, rule.conditions)))
        weight = Cell(rule.weight, "editable") if is_first else Cell(None)
        references = sheet.line(
            *(Cell(text if is_first else None) for text in opening),
            Cell(_then(book, part)),
            Cell(rule.consequent.numbers[part.output], "editable"),
            *[weight] * averages(book),
            Cell(_meanings(book, rule) if is_first else None, "aside"),
        )
        self.numbers[part.place, part.output] = references[3]
        if is_first and averages(book):
            self.weights[part.place] = references[4]

    def write_terms(self, sheet: Sheet) -> None:
        book = self.book
        remarks = [_HOW_TERMS_HOLD[book.form], "A value is clamped to its input's range first."]
        sheet.open("Terms and ranges", remarks, [28, 18, 14, 20, 52])
        variables = [v for v in book.used_inputs if isinstance(v, NumberInput)]
        if any(variable.terms for variable in variables):
            self._write_parameters(sheet, variables)
        if variables:
            words = ["Lowest", "Highest", "A blank counts as"]
            words += ["Missing-value codes"] * any(v.missing_codes for v in variables)
            sheet.headings("Input", *(Cell(word, "number heading") for word in words))
        for v in variables:
            numbers = (Cell(n, "editable") for n in (v.low, v.high, v.fill, *v.missing_codes))
            _, low, high, fill, *codes = sheet.line(Cell(v.name), *numbers)
            self.limits[v.name] = Limits(low, high, fill, codes)
        if targets := held_targets(book):
            sheet.headings(
                "Target", *(Cell(word, "number heading") for word in ("Lowest", "Highest"))
            )
            self.target_ranges = [
                sheet.line(Cell(t.name), Cell(t.low, "editable"), Cell(t.high, "editable"))[1:]
                for t in targets
            ]
        if book.class_target:
            sheet.headings("Class")
            (self.classes,) = sheet.table([[Cell(label)] for label in class_labels(book)])

    def _write_parameters(self, sheet: Sheet, variables: list[NumberInput]) -> None:
        terms = {
            (v.name, term): dict.fromkeys(
                p for p in curve_of(v, [term]).parameters if p.term == term
            )
            for v in variables
            for term in v.term_names
        }
        fields = [Cell(p.field.capitalize(), "number heading") for p in next(iter(terms.values()))]
        gap = [Cell(None)] * (2 - len(fields))
        sheet.headings(
            "Input",
            "Term",
            *fields,
            *[""] * len(gap),
            Cell("What it meant when exported", "aside heading"),
        )
        for (name, term), parameters in terms.items():
            numbers = (Cell(parameter.value, "editable") for parameter in parameters)
            meaning = Cell(self.book.term_meaning(name, term), "aside")
            references = sheet.line(Cell(name), Cell(term), *numbers, *gap, meaning)
            self.parameters |= zip(parameters, references[2:], strict=False)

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


def _then(book: FuzzySystem, part: Part) -> str:
    name = term_text(book.output_names[part.output])
    if averages(book):
        return f"the probability of {name} is" if book.class_target else f"{name} is"
    if book.class_target:
        return f"the odds of {name} {'are multiplied by' if part.rule.conditions else 'start at'}"
    verb = "changes by" if book.link == "identity" else "is multiplied by"
    return f"{name} {verb if part.rule.conditions else 'starts at'}"


def _meanings(book: FuzzySystem, rule: Rule) -> str:
    """A line for each condition, so that it stands beside that condition."""
    meanings = ((condition, book.meaning(condition)) for condition in rule.conditions)
    return "\n".join(text and f"{name_text(c.input)}: {text}" for c, text in meanings).rstrip()
