"""What FLL and FIS share: a rule book as variables with named terms, and rules that name them.

Every condition becomes one term of one variable, or its negation. So AT LEAST, AT MOST and ONE OF
each add a term, and IS BLANK on a number adds an input, after the book's own, that is 1 or 0.
Effects and cases become a Sugeno system with constant outputs.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports.curves import Curve, plateau
from fuzzyweb.exports.names import identifiers, input_key, output_keys, output_labels, series_notes
from fuzzyweb.exports.outline import (
    addends_by_output,
    defaults,
    held_targets,
    last_inputs,
    rule_name,
    statements,
    voting_rules,
)
from fuzzyweb.rules import defuzzifiers
from fuzzyweb.rules.consequents import Linear
from fuzzyweb.rules.defuzzifiers import Defuzzifier, FirstOfMaximum
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.outputs import Output, OutputTerm
from fuzzyweb.rules.rule import Condition
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.spelling import name_text, number_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, UNSEEN, CategoryInput, Input, NumberInput, NumberTarget

Membership: TypeAlias = Curve | frozenset[int]
"""A curve, or the codes of some categories."""

FUZZYLITE_WORDS = re.findall(
    r"\w+",
    """if then is and or with not any very seldom somewhat extremely nan inf pi none
    gt ge eq neq le lt min max abs fabs ceil floor round fmod pow sqrt exp log log10 log1p
    sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh""",
)
"""fuzzylite takes these for keywords, hedges or functions wherever they stand in a rule."""

_SCORE_WORDS = {"identity": "", "log": "log", "softmax": "log odds"}


class NamedTerm(NamedTuple):
    name: str
    membership: Membership


@dataclass(frozen=True)
class InputVariable:
    """`terms` are by the condition that each one states. `key` says what a caller passes.

    `settings` are those that neither format has a place for.
    """

    name: str
    span: tuple[float, float]
    terms: dict[Condition, NamedTerm]
    key: str
    clamps: bool = False
    settings: tuple[str, ...] = ()


@dataclass(frozen=True)
class OutputVariable:
    """`output` has the range and the defuzzifier, and `terms` are by their names in the file.

    By a rule's place, `said` has the name of its term, and whether it says NOT.
    """

    name: str
    output: Output
    terms: dict[str, OutputTerm]
    said: dict[int, tuple[str, bool]]
    default: float
    key: str
    settings: tuple[str, ...]


class Layout:
    """`scores` are what the rules give. A link leads from them to the `results`.

    A file that `finishes` works those out itself. If a result is a change, it also has
    `predictions`, and takes each of the `lasts` once more, since the rules' own copy is clamped.

    A system that a person wrote keeps each name that `allows`. Other names become plain words.
    """

    def __init__(
        self,
        book: FuzzySystem,
        allows: Callable[[str], object],
        reserved: Collection[str] = (),
        finishes: bool = False,
    ) -> None:
        _require_no_kept_change(book)
        self.book, self.rules, self._finishes = book, voting_rules(book), finishes
        self.is_learned = book.form not in ("mamdani", "sugeno")
        self._allows, self._taken = allows, set(reserved)
        stated = statements(book)
        blanks = [s for s in stated if _asks_for_a_blank_number(s, book)]
        labels = [*book.input_names, *(f"{s.input} is blank" for s in blanks)]
        names = self._names(labels, "input", self._taken)
        self.inputs = [
            self._input(name, v, [s for s in stated if s.input == v.name and s not in blanks])
            for name, v in zip(names, book.inputs, strict=False)
        ]
        self.inputs += map(_blank_input, names[len(book.inputs) :], blanks)
        self._holders = {statement: v for v in self.inputs for statement in v.terms}
        self.results = self._names(output_labels(book, book.output_names), "output", self._taken)
        self.scores = self._scores()
        lasts = last_inputs(book) if finishes else {}
        self.lasts = {place: self._unclamped(variable) for place, variable in lasts.items()}
        self.inputs += self.lasts.values()
        labels = [f"predicted {name}" for name in book.result_names if lasts]
        self.predictions = self._names(labels, "output", self._taken)

    def holder(self, statement: Condition) -> InputVariable:
        """The variable that has a term for this condition."""
        return self._holders[statement]

    def coefficients(self, line: Linear) -> list[float]:
        """A slope for each input of the file, and then the constant."""
        slopes = [0.0] * len(self.inputs)
        for name, slope in line.slopes:
            slopes[self.book.place_of(name)] = slope
        return [*slopes, line.constant]

    def comments(self) -> list[str]:
        """What to pass, what comes back, and each variable's own name. A person's own system
        needs none of that, unless it takes codes."""
        book = self.book
        has_codes = any(isinstance(variable, CategoryInput) for variable in book.inputs)
        if not (self.is_learned or has_codes or book.made or len(self.inputs) > len(book.inputs)):
            return []
        keys = [(v.name, v.key) for v in self.inputs] + [(v.name, v.key) for v in self.scores]
        if self._finishes and book.link != "identity":
            keys += zip(self.results, output_keys(book, book.output_names), strict=True)
        predicted = (f"the prediction of {name_text(name)}" for name in book.result_names)
        keys += zip(self.predictions, predicted, strict=False)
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
            "Infinity counts as blank.",
            *lines,
            *series_notes(book),
        ]

    def _names(self, labels: list[str], fallback: str, taken: set[str]) -> list[str]:
        kept = {label for label in labels if not self.is_learned and self._allows(label)}
        words, names = identifiers(labels, fallback, [*FUZZYLITE_WORDS, *taken, *kept]), []
        for label, word in zip(labels, words, strict=True):
            names.append(label if label in kept and label not in taken else word)
            taken.add(names[-1])
        return names

    def _input(self, name: str, variable: Input, stated: list[Condition]) -> InputVariable:
        own = [Condition(variable.name, (term,)) for term in variable.term_names]
        conditions = list(dict.fromkeys([*own, *stated]))
        words = self._names(list(map(_term_label, conditions)), "is", set())
        terms = {
            condition: NamedTerm(word, _membership(condition, variable))
            for condition, word in zip(conditions, words, strict=True)
        }
        key, naming = input_key(self.book, variable), _naming(name, variable.name)
        if isinstance(variable, CategoryInput):
            span = UNSEEN, len(variable.categories) - 1
            return InputVariable(name, span, terms, key, settings=naming)
        settings = (*_blanks(variable), *naming)
        ends = variable.low, variable.high
        return InputVariable(name, ends, terms, key, variable.clamps, settings)

    def _unclamped(self, variable: NumberInput) -> InputVariable:
        (name,) = self._names([f"{variable.name} unclamped"], "input", self._taken)
        key = f"{name_text(variable.name)} once more, to which the change is added"
        return InputVariable(name, (variable.low, variable.high), {}, key)

    def _scores(self) -> list[OutputVariable]:
        book, word = self.book, _SCORE_WORDS[self.book.link]
        names, keys = self.results, output_keys(book, book.output_names)
        if word:
            labels = [f"{word} {label}" for label in output_labels(book, book.output_names)]
            names = self._names(labels, "output", self._taken)
            keys = [f"the {word} of {term_text(name)}" for name in book.output_names]
        conclusions = self._conclusions() if book.is_classical else self._constants()
        fallbacks = defaults(book) if book.is_classical else [np.nan] * len(names)
        scores = []
        for name, key, default, (output, said) in zip(
            names, keys, fallbacks, conclusions, strict=True
        ):
            lines = {at: term for at, (term, _) in said.items() if isinstance(term, Linear)}
            labels = [rule_name(book, self.rules[at]).replace(" ", "_") for at in lines]
            words = self._names([*output.term_names, *labels], "is", set())
            word_of = dict(zip([*output.term_names, *lines], words, strict=True))
            terms = dict(zip(words, [*output.terms, *lines.values()], strict=True))
            named = {
                at: (word_of[term if isinstance(term, str) else at], negated)
                for at, (term, negated) in said.items()
            }
            naming = () if word or book.class_target else _naming(name, output.name)
            scores.append(OutputVariable(name, output, terms, named, default, key, naming))
        return scores

    def _conclusions(self) -> Iterable[tuple[Output, dict[int, tuple[str | Linear, bool]]]]:
        for conclusion in self.book.conclusions:
            speakers = conclusion.speakers.items()
            said = {int(at): (s.term, s.negated) for s, places in speakers for at in places}
            yield conclusion.output, dict(sorted(said.items()))

    def _constants(self) -> Iterable[tuple[Output, dict[int, tuple[str | Linear, bool]]]]:
        book = self.book
        for place, addends in enumerate(addends_by_output(book)):
            # A rule that gives a class nothing still counts in its average.
            rules = range(len(self.rules)) if book.averages else [a.place for a in addends]
            values = book.consequents[rules, place].tolist()
            output = Output(
                book.output_names[place],
                *self._span(place, values),
                defuzzifier=FORMS[book.form].defuzzifier,
                clamps=book.link == "identity" and place in held_targets(book),
            )
            yield output, {at: (Linear(v), False) for at, v in zip(rules, values, strict=True)}

    def _span(self, output: int, values: list[float]) -> tuple[float, float]:
        book = self.book
        if book.link != "identity":
            return sum(min(value, 0) for value in values) - 1, sum(max(v, 0) for v in values) + 1
        low, high = result_span(book, output)
        # A person may write a case beyond the target's range. A sum is held to that range.
        return (min(low, *values), max(high, *values)) if book.averages else (low, high)


def result_span(book: FuzzySystem, output: int) -> tuple[float, float]:
    target = book.targets[0 if book.class_target else output]
    return (target.low, target.high) if isinstance(target, NumberTarget) else (0, 1)


def nearest_defuzzifier(
    output: Output, known: Mapping[str, type[Defuzzifier]]
) -> tuple[str, list[str]]:
    """A format's word for it, and the setting that it needs if that word gives other numbers.

    Going by size and going by sign are the same on a range that lies to one side of 0.
    """
    own = output.defuzzifier
    if not isinstance(own, FirstOfMaximum):
        return next(word for word, kind in known.items() if isinstance(own, kind)), []
    ranked = {word: kind for word, kind in known.items() if issubclass(kind, FirstOfMaximum)}
    order = own.rank(output.grid).argsort(kind="stable")
    for word, kind in ranked.items():
        if np.array_equal(kind.rank(output.grid).argsort(kind="stable"), order):
            return word, []
    is_large = isinstance(own, defuzzifiers.LastOfMaximum | defuzzifiers.LargestOfMaximum)
    return list(ranked)[is_large], [f"defuzzifier {own.name}"]


def remarks(settings: Mapping[str, Iterable[str]], meanings: Mapping[str, str]) -> list[str]:
    """Comments that our readers honour, after what each kind of them means for other tools."""
    given = {subject: listed for subject, own in settings.items() if (listed := list(own))}
    keys = {setting.split()[0] for own in given.values() for setting in own}
    explained = [f"  {key}: {meaning}" for key, meaning in meanings.items() if key in keys]
    return [
        *["Only fuzzyweb reads the settings below. For other tools:"] * bool(explained),
        *explained,
        *(f"fuzzyweb {subject}: {', '.join(own)}" for subject, own in given.items()),
    ]


def runs(codes: Collection[int]) -> list[Shape]:
    """Shapes that never overlap, and together are 1 at these codes alone."""
    firsts = sorted(code for code in codes if code - 1 not in codes)
    lasts = sorted(code for code in codes if code + 1 not in codes)
    return [plateau(a - 0.5, a, b, b + 0.5) for a, b in zip(firsts, lasts, strict=True)]


def numbers(*values: float) -> str:
    return " ".join(map(number_text, values))


def _require_no_kept_change(book: FuzzySystem) -> None:
    for place, output in enumerate(book.outputs):
        if output.keeps_previous and place in book.last_values:
            raise FuzzywebError(
                "Where no rule fires, this book keeps the previous "
                f"{name_text(book.result_names[place])}, and FLL or FIS would keep the previous "
                "change. Export Python or C instead."
            )


def _naming(written: str, name: str) -> tuple[str, ...]:
    return () if written == name else (f"name {json.dumps(name)}",)


def _blanks(variable: NumberInput) -> list[str]:
    is_usual = variable.fill == variable.low / 2 + variable.high / 2
    codes = (f"missing {numbers(code)}" for code in variable.missing_codes)
    return [*[f"blank {numbers(variable.fill)}"] * (not is_usual), *codes]


def _asks_for_a_blank_number(statement: Condition, book: FuzzySystem) -> bool:
    return statement.terms == (BLANK,) and not isinstance(
        book.input(statement.input), CategoryInput
    )


def _blank_input(name: str, statement: Condition) -> InputVariable:
    key = f"1 if {name_text(statement.input)} is blank or a missing-value code, and else 0"
    return InputVariable(name, (0, 1), {statement: NamedTerm("true", frozenset({1}))}, key)


def _term_label(condition: Condition) -> str:
    terms = " or ".join(term or "blank" for term in condition.terms)
    return terms if condition.relation in ("is", "one_of") else f"{condition.relation} {terms}"


def _membership(condition: Condition, variable: Input) -> Membership:
    covered = condition.covered(variable)
    if isinstance(variable, CategoryInput):
        return frozenset(variable.codes[category] for category in covered)
    return Curve.of(variable, covered)
