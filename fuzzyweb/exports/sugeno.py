"""What FLL and FIS share: a rule book as a zero-order Takagi-Sugeno system.

Every condition becomes one term of one variable, or its negation. So AT LEAST, AT MOST and ONE OF
each add a term, and IS BLANK on a number adds an input, after the book's own, that is 1 or 0.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fuzzyweb.exports.curves import Curve, Trapezoid, curve_of
from fuzzyweb.exports.names import identifiers, input_key, output_keys, output_labels
from fuzzyweb.exports.outline import averages, parts_by_output, rule_name, statements
from fuzzyweb.rules.rule import Condition
from fuzzyweb.rules.spelling import name_text, number_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, UNSEEN, CategoryInput, Input, NumberTarget

Shape: TypeAlias = Curve | frozenset[int]
"""A curve, or the codes of some categories."""

# fuzzylite takes these for keywords, hedges or functions wherever they stand in a rule.
_FUZZYLITE_WORDS = re.findall(
    r"\w+",
    """if then is and or with not any very seldom somewhat extremely nan inf pi none
    gt ge eq neq le lt min max abs fabs ceil floor round fmod pow sqrt exp log log10 log1p
    sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh""",
)
_SCORE_WORDS = {"identity": "", "log": "log", "softmax": "log odds"}


class Term(NamedTuple):
    name: str
    shape: Shape


@dataclass(frozen=True)
class InputVariable:
    """`terms` are by the condition that each one states. `key` says what a caller passes."""

    name: str
    span: tuple[float, float]
    terms: dict[Condition, Term]
    key: str
    is_coded: bool


@dataclass(frozen=True)
class OutputVariable:
    """`constants` are by the place of their rule among `book.all_rules`."""

    name: str
    span: tuple[float, float]
    constants: dict[int, float]
    key: str


class Sugeno:
    """`scores` are what the rules add up or average. A link leads from them to the `results`."""

    def __init__(self, book: FuzzySystem, reserved: Collection[str] = ()) -> None:
        self.book = book
        self._taken = [*_FUZZYLITE_WORDS, *reserved]
        stated = statements(book)
        blanks = [s for s in stated if _asks_for_a_blank_number(s, book)]
        names = self._names([*book.input_names, *(f"{s.input} is blank" for s in blanks)], "input")
        self.inputs = [
            self._input(name, v, [s for s in stated if s.input == v.name and s not in blanks])
            for name, v in zip(names, book.inputs, strict=False)
        ]
        self.inputs += map(_blank_input, names[len(book.inputs) :], blanks)
        self._holders = {statement: v for v in self.inputs for statement in v.terms}
        self.results = self._names(output_labels(book), "output")
        self.scores = self._scores()
        self.consequents = [rule_name(book, rule).replace(" ", "_") for rule in book.all_rules]

    def holder(self, statement: Condition) -> InputVariable:
        """The variable that has a term for this condition."""
        return self._holders[statement]

    def comments(self, has_results: bool) -> list[str]:
        """What to pass, what comes back, and each variable's own name."""
        book = self.book
        keys = [(v.name, v.key) for v in self.inputs] + [(v.name, v.key) for v in self.scores]
        if has_results and book.link != "identity":
            keys += zip(self.results, output_keys(book), strict=True)
        lines = [
            key if key.partition(":")[0] == name else f"{name} is {key}"
            for name, key in keys
            if key != name
        ]
        if threshold := book.threshold:
            subject = term_text(book.output_names[threshold.subject])
            least = number_text(threshold.probability)
            lines.append(f"Predict {subject} when its probability is at least {least}.")
        return [
            "Pass a text input as its code, and a blank number as the value it stands for.",
            *lines,
        ]

    def _names(self, labels: list[str], fallback: str) -> list[str]:
        names = identifiers(labels, fallback, self._taken)
        self._taken += names
        return names

    def _input(self, name: str, variable: Input, stated: list[Condition]) -> InputVariable:
        own = [Condition(variable.name, (term,)) for term in variable.term_names]
        conditions = list(dict.fromkeys([*own, *stated]))
        words = identifiers(map(_term_label, conditions), "is", _FUZZYLITE_WORDS)
        terms = {
            condition: Term(word, _shape(condition, variable))
            for condition, word in zip(conditions, words, strict=True)
        }
        key = input_key(self.book, variable)
        if isinstance(variable, CategoryInput):
            return InputVariable(name, (UNSEEN, len(variable.categories) - 1), terms, key, True)
        return InputVariable(name, (variable.low, variable.high), terms, key, False)

    def _scores(self) -> list[OutputVariable]:
        book, word = self.book, _SCORE_WORDS[self.book.link]
        names, keys = self.results, output_keys(book)
        if word:
            names = self._names([f"{word} {label}" for label in output_labels(book)], "output")
            keys = [f"the {word} of {term_text(name)}" for name in book.output_names]
        scores = []
        for output, own_parts in enumerate(parts_by_output(book)):
            constants = {part.place: part.value for part in own_parts}
            if averages(book):  # a rule that gives a class nothing still counts in its average
                constants = dict(enumerate(book.consequents[:, output].tolist()))
            span = self._span(output, list(constants.values()))
            scores.append(OutputVariable(names[output], span, constants, keys[output]))
        return scores

    def _span(self, output: int, values: list[float]) -> tuple[float, float]:
        book = self.book
        if book.link != "identity":
            return sum(min(value, 0) for value in values) - 1, sum(max(v, 0) for v in values) + 1
        low, high = result_span(book, output)
        # A person may write a case beyond the target's range. A sum is held to that range.
        return (min(low, *values), max(high, *values)) if averages(book) else (low, high)


def result_span(book: FuzzySystem, output: int) -> tuple[float, float]:
    target = book.targets[0 if book.class_target else output]
    return (target.low, target.high) if isinstance(target, NumberTarget) else (0, 1)


def runs(codes: Collection[int]) -> list[Trapezoid]:
    """Curves that never overlap, and together are 1 at these codes alone."""
    firsts = sorted(code for code in codes if code - 1 not in codes)
    lasts = sorted(code for code in codes if code + 1 not in codes)
    return list(map(Trapezoid.over_codes, firsts, lasts))


def numbers(*values: float) -> str:
    return " ".join(map(number_text, values))


def _asks_for_a_blank_number(statement: Condition, book: FuzzySystem) -> bool:
    return statement.terms == (BLANK,) and not isinstance(
        book.input(statement.input), CategoryInput
    )


def _blank_input(name: str, statement: Condition) -> InputVariable:
    key = f"1 if {name_text(statement.input)} is blank or a missing-value code, and else 0"
    return InputVariable(name, (0, 1), {statement: Term("true", frozenset({1}))}, key, True)


def _term_label(condition: Condition) -> str:
    terms = " or ".join(term or "blank" for term in condition.terms)
    return terms if condition.relation in ("is", "one_of") else f"{condition.relation} {terms}"


def _shape(condition: Condition, variable: Input) -> Shape:
    covered = condition.covered(variable)
    if isinstance(variable, CategoryInput):
        return frozenset(variable.codes[category] for category in covered)
    return curve_of(variable, covered)
