"""The columns of the sheet Predict: each one's formula, and its value on an example row.

A formula names a column of its own row as {12}, by that column's place in `Formulas.columns`.
{12:all} is that column in every row.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.exports.curves import numbers_of
from fuzzyweb.exports.outline import (
    Addend,
    Program,
    addends_by_output,
    class_labels,
    groups_with_points,
    limits,
    read_inputs,
    rule_name,
    statements,
    voting_rules,
)
from fuzzyweb.exports.symbols import CAPITALISED, Symbol
from fuzzyweb.exports.workbook.listing import Listing, brief
from fuzzyweb.exports.workbook.sheet import TRUTH_FORMAT
from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.defuzzifiers import WeightedAverage
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rows.cells import CLOCK
from fuzzyweb.rules.spelling import number_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Term
from fuzzyweb.rules.variables import BLANK, FAR_OUTSIDE, CategoryInput, Input, NumberInput


class Group(IntEnum):
    """From left to right. Within a group, columns stand in the order in which they were added."""

    RESULT = 0
    INPUT = 1
    CHECK = 2
    PROBABILITY = 3
    ADDEND = 4
    WORKING = 5


class Column(NamedTuple):
    group: Group
    heading: str
    formula: str
    example: Any
    number_format: str = "General"


class _Scale(NamedTuple):
    """A spreadsheet holds 45% as 0.45, and 7:30 as a share of a day."""

    factor: int
    number_format: str
    example: str


_SCALES = {"%": _Scale(100, "0.0##%", "45%"), CLOCK: _Scale(24, "[h]:mm:ss", "7:30")}
_KIND_OF_FORMAT = 'IFERROR(LEFT(CELL("format",{}),1),"")'  # not every spreadsheet can tell
_NO_NUMBER = 'VALUE("no number")'
_ROOM_TO_GROW = 4
"""A column is in bare numbers if, as shares, most would be this many times the range's end."""


class Formulas(Program):
    """Examples are the library's own results, kept in the file for viewers that only read."""

    functions = CAPITALISED
    choice = "IF({0}, {1}, {2})"

    def __init__(self, listing: Listing) -> None:
        super().__init__(listing.book)
        book = self.book
        self.listing = listing
        self.columns: list[Column] = []
        self._example = np.array([[_typical(variable) for variable in book.inputs]], dtype=float)
        self._values: dict[str, str] = {}
        self._filled: dict[str, str] = {}
        self._blanks: dict[str, str] = {}
        self._notes: list[str] = []
        self._is_shifted = ""
        cells = self._lay_out_inputs()
        for variable in read_inputs(book):
            if isinstance(variable, NumberInput):
                self._read_number(variable, cells[variable.name])
            else:
                self._read_category(variable, cells[variable.name])
        votes = self._votes()
        if book.is_classical:
            for place, addends in enumerate(addends_by_output(book)):
                self._conclude(place, addends, votes)
        else:
            scores = self._scores(self._shares(votes))
            (self._predict_class if book.class_target else self._predict_numbers)(scores)
        self._check()

    def number(self, value: float) -> str:
        return number_text(value).upper()

    def term_numbers(self, variable: NumberInput, term: Term) -> Sequence[Symbol]:
        cells = self.listing.term_numbers[variable.name, term.name]
        return [Symbol(self, *pair) for pair in zip(cells, numbers_of(term), strict=True)]

    def line_numbers(self, addend: Addend) -> Sequence[Symbol]:
        return list(map(self.symbol, self.listing.numbers_of(addend)))

    def value(self, variable: NumberInput) -> Symbol:
        return self.symbol(self._values[variable.name])

    def filled(self, variable: NumberInput) -> Symbol:
        return self.symbol(self._filled[variable.name])

    def is_blank(self, variable: NumberInput) -> Symbol:
        return self.symbol(self._blanks[variable.name])

    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> Symbol:
        place = self._values[variable.name]
        truths = self.listing.memberships[variable.name, tuple(categories)]
        return self.symbol(f"IF({place}=0,0,INDEX({truths},{place}))")

    def _clamp(self, x: str, low: str, high: str) -> str:
        return self.functions["clip"].format(x, low, high)

    def _add(
        self, group: Group, heading: str, formula: str, example: Any, shown: str = "General"
    ) -> str:
        value = example.item() if isinstance(example, np.generic) else example
        self.columns.append(Column(group, heading, formula, value, shown))
        return f"{{{len(self.columns) - 1}}}"

    def _work(self, heading: str, formula: str, example: Any) -> str:
        return self._add(Group.WORKING, heading, formula, example)

    def _lay_out_inputs(self) -> dict[str, str]:
        """The training table's columns in its order, so that its rows fit, with the targets last.

        Where they were not last, a row that still has them is out of step, and fills those places.
        """
        book, trained = self.book, self.book.schema.columns
        targets = [
            name for name in trained if name in book.result_names and name not in book.columns
        ]
        others = [name for name in trained if name not in targets]
        cells = {name: self._add_input(name) for name in others}
        if [*others, *targets] == [*trained]:
            cells |= {name: self._add_input(name) for name in targets}
        else:
            spare = [self._add(Group.INPUT, "leave empty", "", None) for _ in targets]
            self._is_shifted = f"COUNTA({spare[0][:-1]}:all}})>0"
            words = "The columns are out of step: paste the rows without the target. "
            note = f'IF({self._is_shifted},"{words}","")'
            self._notes.append(self._work("doubt about the columns", note, ""))
        return cells | {name: self._add_input(name) for name in book.columns if name not in cells}

    def _add_input(self, name: str) -> str:
        is_read = name in self.book.needed_inputs and isinstance(self.book.input(name), NumberInput)
        scale = _SCALES.get(self.book.unit(name)) if is_read else None
        typed: Any = self._typed(name)
        if not scale:
            return self._add(Group.INPUT, name, "", typed)
        return self._add(Group.INPUT, name, "", typed / scale.factor, scale.number_format)

    def _typed(self, name: str) -> str | float | None:
        if name not in self.book.input_names:
            return None
        variable = self.book.input(name)
        typical = _typical(variable)
        return variable.categories[int(typical)] if isinstance(variable, CategoryInput) else typical

    def _read_number(self, variable: NumberInput, cell: str) -> None:
        name, (low, high, fill, codes) = variable.name, self.listing.input_cells[variable.name]
        number, unit_doubts = self._in_own_unit(variable, cell, f"MAX({high},-{low})")
        is_infinite = f"IFERROR(ABS({number})>{self.number(LARGEST)},FALSE)"
        is_word = f'SUMPRODUCT(1*EXACT({self.listing.number_blanks}&"",TRIM({cell}&"")))>0'
        tests = [f"ISNA({cell})", f"IFERROR({is_word},FALSE)", is_infinite]
        tests += [f"IFERROR(OR({cell}={code},{number}={code}),FALSE)" for code in codes]
        blank = self._work(f"{name} is blank", f"IF(OR({','.join(tests)}),1,0)", 0)
        ends = (low, high) if variable.clamps else map(self.number, limits(variable))
        self._blanks[name], self._filled[name] = blank, f"IF({blank}=1,{fill},{number})"
        clamped = self._clamp(self._filled[name], *ends)
        value = self._values[name] = self._work(f"{name} in range", clamped, _typical(variable))
        is_far = f"MAX({number}-{high},{low}-{number})>{FAR_OUTSIDE}*({high}-{low})"
        doubts = [
            (is_infinite, "is infinite, and counts as blank"),
            (f"{blank}=1", "is blank"),
            (f"AND(ISERROR({value}),ISNUMBER({cell}))", "is shown in a unit that training lacked"),
            (f"ISERROR({value})", "is not a number"),
            *unit_doubts,
            *[(is_far, "is far outside its range")] * self.book.is_watched(name),
        ]
        self._note(name, cell, doubts)

    def _in_own_unit(
        self, variable: NumberInput, cell: str, largest: str
    ) -> tuple[str, list[tuple[str, str]]]:
        """The cell's number or an error, and any doubt that it is in the unit of training."""
        name, doubts = variable.name, []
        shown, heading = (_KIND_OF_FORMAT.format(each) for each in (cell, f"{cell[:-1]}:name}}"))
        if scale := _SCALES.get(self.book.unit(name)):
            most, column = f"{_ROOM_TO_GROW}*{largest}/{scale.factor}", f"{cell[:-1]}:all}}"
            large = f'COUNTIF({column},">"&{most})+COUNTIF({column},"<"&-{most})'
            are_bare = f"IF(2*({large})>COUNT({column})-COUNTIF({column},0),1,0)"
            bare = self._work(f"{name} is in bare numbers", are_bare, 0)
            value = f"IF({bare}=1,{cell}*1,ROUND({cell}*{scale.factor},12))"
            looks_bare = f'AND({shown}<>"",{shown}<>"P")' if scale is _SCALES["%"] else "FALSE"
            is_unclear = f"AND({cell}<>0,IF({bare}=1,ABS({cell}*1)<={most},{looks_bare}))"
            doubts.append((is_unclear, f"could be read in two ways: write it as {scale.example}"))
        else:
            # LibreOffice calls most formats of time G, which is then not its word for General.
            others = [f'{shown}="D"', f'AND({shown}="G",{heading}<>"G",{cell}>0,{cell}<1)']
            others += [f'{shown}="P"'] * (max(variable.high, -variable.low) > 2)  # or fractions
            value = f"IF(OR({','.join(others)}),{_NO_NUMBER},{cell}*1)"
        # A spreadsheet would make a number of text such as 1-2 or 7:30, each locale in its own way.
        is_plain = f'{cell}*1&""=TRIM({cell})'
        if groups_with_points(self.book, variable):
            is_plain = f'AND({is_plain},LEFT(RIGHT(TRIM({cell}),4),1)<>".")'
        formula = f"IF(ISTEXT({cell}),IF({is_plain},{cell}*1,{_NO_NUMBER}),{value})"
        return self._work(f"{name} as a number", formula, _typical(variable)), doubts

    def _read_category(self, variable: CategoryInput, cell: str) -> None:
        name, typed = variable.name, self._typed(variable.name)
        as_text = f'IF(ISLOGICAL({cell}),IF({cell},"true","false"),{cell}&"")'  # in any language
        as_text = f'IF(ISNA({cell}),"#N/A",SUBSTITUTE({as_text},CHAR(9)," "))'
        text = self._work(f"{name} as text", as_text, typed)
        # MATCH would take * and ? in the text for wildcards.
        lower, exact = self.listing.lookups[name]
        found = [f"SUMPRODUCT(({lower[0]}=LOWER(TRIM({text})))*{lower[1]})"] if lower else []
        found += [f"EXACT({spelling},{text})*{place}" for spelling, place in exact]
        place = self._work(f"place of {name}", f"MAX({','.join(found)})", _typical(variable) + 1)
        self._values[name] = place
        blank = (f'TRIM({text})=""', "is blank, and so unseen")
        if BLANK in variable.codes:
            blank = (f"{place}={variable.codes[BLANK] + 1}", "is blank")
        doubts = [blank, (f"{place}=0", "is unseen")]
        self._note(name, cell, doubts, typed == BLANK)

    def _note(
        self, name: str, cell: str, doubts: list[tuple[str, str]], is_blank: bool = False
    ) -> None:
        """The first doubt that applies. {12:name} is the heading of column 12."""
        formula = '""'
        for test, words in reversed(doubts):
            formula = f'IF({test},{cell[:-1]}:name}}&" {words}. ",{formula})'
        example = f"{name} is blank. " if is_blank else ""
        self._notes.append(self._work(f"doubt about {name}", formula, example))

    def _votes(self) -> list[str]:
        book, example = self.book, self._example
        terms = {
            s: self.symbol(
                self._work(brief(s), self.text(self.membership(s)), book.truth(s, example)[0])
            )
            for s in statements(book)
        }
        votes, strengths = [], book.strengths(example)[:, 0]
        for place, rule in enumerate(voting_rules(book)):
            weight = self.symbol(self.listing.weights[place]) if book.averages else 1
            vote = self.text(self.vote(rule, terms, weight))
            heading = f"{'vote' if book.averages else 'strength'} of {rule_name(book, rule)}"
            votes.append(self._work(heading, vote, strengths[place] * rule.weight))
        return votes

    def _conclude(self, place: int, addends: list[Addend], votes: list[str]) -> None:
        """One output of a Sugeno book."""
        book, example, output = self.book, self._example, self.book.outputs[place]
        shown, is_hole = _to_four_digits(book, place), book.holes(example)[0, place]
        strengths = book.strengths(example)[:, 0]
        voted = sum(strengths[addend.place] * addend.rule.weight for addend in addends)
        own_votes = "+".join(votes[addend.place] for addend in addends) or "0"
        if addends and len(addends) == len(votes):
            own_votes = f"SUM({votes[0]}:{votes[-1]})"
        total = self._work(f"votes for {output.name}", own_votes, voted)
        ((shares, values),) = book.addends(example, [place])
        cells = []
        for addend in addends:
            share = self.symbol(votes[addend.place])
            if isinstance(output.defuzzifier, WeightedAverage):
                share /= self.symbol(total)
            formula = self.where(f"{total}=0", 0, share * self.amount(addend)).text
            heading = f"{rule_name(book, addend.rule)} adds"
            heading += f" ({term_text(output.name)})" * (len(book.outputs) > 1)
            added = (shares * values)[addend.place, 0]
            cells.append(self._add(Group.ADDEND, heading, formula, added, shown))
        score = f"SUM({cells[0]}:{cells[-1]})" if cells else "0"
        fallback = default = self.listing.defaults[place]
        if ends := self.listing.target_ranges.get(place):
            score, fallback = self._clamp(score, *ends), self._clamp(default, *ends)
        score, fallback = (self.plus_last(place, self.symbol(f)).text for f in (score, fallback))
        fallback = f'IF(ISNUMBER({default}),{fallback},"")'
        if output.keeps_previous:
            above = f"{{{len(self.columns)}:above}}"
            fallback = f"IF(ISNUMBER({above}),{above},{fallback})"
        predicted = book.results(example)[0, place]
        formula = f"IF({total}=0,{fallback},{score})"
        kept = "" if np.isnan(predicted) else predicted
        self._add(Group.RESULT, f"predicted_{book.result_names[place]}", formula, kept, shown)
        words = f"No rule covers {'it' if len(book.outputs) == 1 else f'output {place + 1}'}. "
        note = f'IF(ISERROR({total}),"",IF({total}=0,"{words}",""))'
        self._notes.append(self._work(f"doubt about {output.name}", note, words * bool(is_hole)))

    def _shares(self, votes: list[str]) -> list[str]:
        """For each effect or case, what its numbers count by."""
        book, example = self.book, self._example
        if not book.averages:
            return votes
        voted = book.strengths(example)[:, 0] @ [rule.weight for rule in book.all_rules]
        total = self._work("all votes", f"SUM({votes[0]}:{votes[-1]})", voted)
        words = "No rule covers it. "
        note = f'IF(ISERROR({total}),"",IF({votes[-1]}>{total}/2,"{words}",""))'
        self._notes.append(
            self._work("doubt about the rules", note, words * bool(book.in_hole(example)[0]))
        )
        return [f"{vote}/{total}" for vote in votes]

    def _scores(self, shares: list[str]) -> list[tuple[str, float]]:
        """Each output's sum of amounts or product of factors, with its example."""
        book, link = self.book, LINKS[self.book.link]
        example_shares, scores = book.shares(self._example)[:, 0], []
        verb = "times" if link.multiplies else "adds"
        for output, addends in enumerate(addends_by_output(book)):
            name = book.output_names[output]
            shown = "0.000" if link.multiplies else _to_four_digits(book, output)
            cells = []
            examples = [example_shares[a.place] * a.rule.values[output] for a in addends]
            for addend, example in zip(addends, examples, strict=True):
                (number,), share = self.listing.numbers_of(addend), shares[addend.place]
                formula = f"POWER({number},{share})" if link.multiplies else f"{number}*{share}"
                heading = rule_name(book, addend.rule)
                heading += f" {verb}" if addend.rule.conditions or book.averages else ""
                heading += f" ({term_text(name)})" if len(book.output_names) > 1 else ""
                cells.append(self._add(Group.ADDEND, heading, formula, link.stated(example), shown))
            combined = f"{'PRODUCT' if link.multiplies else 'SUM'}({cells[0]}:{cells[-1]})"
            scores.append((combined, float(link.stated(np.sum(examples)))))
        return scores

    def _predict_numbers(self, scores: list[tuple[str, float]]) -> None:
        book, ranges = self.book, self.listing.target_ranges
        examples = book.results(self._example)[0]
        for place, (name, (score, unheld)) in enumerate(
            zip(book.output_names, scores, strict=True)
        ):
            if ranges:
                score = self._clamp(
                    self._work(f"{name} before its range", score, unheld), *ranges[place]
                )
            shown = _to_four_digits(book, place)
            heading = f"predicted_{book.result_names[place]}"
            formula = self.plus_last(place, self.symbol(score)).text
            self._add(Group.RESULT, heading, formula, examples[place], shown)

    def _predict_class(self, scores: list[tuple[str, float]]) -> None:
        book, formulas = self.book, [formula for formula, _ in scores]
        if book.link == "softmax":
            named = zip(book.output_names, scores, strict=True)
            odds = [self._work(f"odds of {term_text(name)}", *score) for name, score in named]
            formulas = [f"{each}/SUM({odds[0]}:{odds[-1]})" for each in odds]
        examples = book.evaluate(self._example)
        probabilities = [
            self._add(Group.PROBABILITY, f"probability_{name}", formula, example, "0.0%")
            for name, formula, example in zip(book.output_names, formulas, examples[0], strict=True)
        ]
        every = f"{probabilities[0]}:{probabilities[-1]}"
        place = f"MATCH(MAX({every}),{every},0)"
        if book.threshold:
            subject = book.threshold.subject
            reached = f"{probabilities[subject]}>={self.listing.threshold}"
            place = f"IF({reached},{subject + 1},{2 - subject})"
        label = class_labels(book)[book.class_codes(examples)[0]]
        formula = f"INDEX({self.listing.classes},{place})"
        are_truths = all(isinstance(each, bool) for each in class_labels(book))
        shown = TRUTH_FORMAT if are_truths else "General"
        self._add(Group.RESULT, f"predicted_{book.targets[0].name}", formula, label, shown)

    def _check(self) -> None:
        example = "".join(self.columns[int(note[1:-1])].example for note in self._notes)
        for place, column in enumerate(self.columns if self._is_shifted else ()):
            if column.group in (Group.RESULT, Group.PROBABILITY):
                guarded = f'IF({self._is_shifted},"",{column.formula})'
                self.columns[place] = column._replace(formula=guarded)
        self._add(Group.CHECK, "doubts", "&".join(self._notes) or '""', example)


def _to_four_digits(book: FuzzySystem, output: int) -> str:
    """A number format that shows a thousandth of the span, or less, and any per cent sign."""
    decimals = max(3 - math.floor(math.log10(book.spans[output])), 0)
    digits = "0.000E+00" if decimals > 8 else f"#,##0.{'0' * decimals}".removesuffix(".")
    return digits + '"%"' * (not book.class_target and book.unit(book.result_names[output]) == "%")


def _typical(variable: Input) -> float:
    """An encoded value for the example row."""
    if isinstance(variable, CategoryInput):
        return next((code for name, code in variable.codes.items() if name != BLANK), 0)
    low, high = limits(variable)
    return min(max(variable.fill, low), high)
