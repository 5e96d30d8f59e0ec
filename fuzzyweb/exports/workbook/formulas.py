"""The columns of the sheet Predict that run the rules, and give the prediction."""

import math
from collections.abc import Sequence

import numpy as np

from fuzzyweb.exports.curves import numbers_of
from fuzzyweb.exports.outline import (
    Addend,
    addends_by_output,
    class_labels,
    rule_name,
    statements,
    voting_rules,
)
from fuzzyweb.exports.symbols import Symbol
from fuzzyweb.exports.workbook.inputs import Group, InputFormulas
from fuzzyweb.exports.workbook.listing import Listing, brief
from fuzzyweb.exports.workbook.sheet import TRUTH_FORMAT
from fuzzyweb.rules.defuzzifiers import WeightedAverage
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.spelling import term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Term
from fuzzyweb.rules.variables import NumberInput


class Formulas(InputFormulas):
    """Examples are the library's own results, kept in the file for viewers that only read."""

    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
        book, votes = self.book, self._votes()
        if book.is_classical:
            for place, addends in enumerate(addends_by_output(book)):
                self._conclude(place, addends, votes)
        else:
            scores = self._scores(self._shares(votes))
            (self._predict_class if book.class_target else self._predict_numbers)(scores)
        self._check()

    def term_numbers(self, variable: NumberInput, term: Term) -> Sequence[Symbol]:
        cells = self.listing.term_numbers[variable.name, term.name]
        return [Symbol(self, *pair) for pair in zip(cells, numbers_of(term), strict=True)]

    def line_numbers(self, addend: Addend) -> Sequence[Symbol]:
        return list(map(self.symbol, self.listing.numbers_of(addend)))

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
