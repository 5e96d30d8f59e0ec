"""Read the IF part of a rule."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.editing import with_rules_changed
from fuzzyweb.rules.rounding import round_to_span
from fuzzyweb.rules.rows.cells import read_number
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.rule import Condition, Connective, Relation, Rule
from fuzzyweb.rules.spelling import listed, name_text, number_text, term_text
from fuzzyweb.rules.system import Book, FuzzySystem
from fuzzyweb.rules.terms import term_words
from fuzzyweb.rules.text.comparisons import holds_whole_numbers, reworded, with_comparison
from fuzzyweb.rules.text.shorthand import comparison_of
from fuzzyweb.rules.text.tokens import Line
from fuzzyweb.rules.variables import BLANK, Input, NumberInput

_RELATIONS: dict[Relation, tuple[str, str]] = {
    "at_least": ("AT", "LEAST"),
    "at_most": ("AT", "MOST"),
    "one_of": ("ONE", "OF"),
}
_TERM_COUNTS = range(2, 8)
_STANDARD_WORDS = Names(term_words(7))


class ConditionReader:
    """Reads conditions in a book's names.

    With `adds_words`, a standard word that an input lacks, such as `medium`, is made for it,
    provided that no rule or person relies on its present terms. A comparison gets terms of its own.
    """

    def __init__(self, book: FuzzySystem, adds_words: bool = False) -> None:
        self.inputs = list(book.inputs)
        self._book = book
        self._input_names = Names(book.input_names)
        self._term_names: dict[int, Names] = {}
        self._words_read: dict[int, set[str]] = {}
        self._compared: dict[int, NumberInput] = {}
        self._named = {c.input for rule in book.on_and_off for c in rule.conditions}
        self._replaceable = {
            place: variable
            for place, variable in enumerate(book.inputs)
            if adds_words
            and not book.is_classical
            and isinstance(variable, NumberInput)
            and variable.name not in self._named
            and variable.term_names == term_words(len(variable.terms))
            and not any(term.pinned for term in variable.terms)
        }

    def applied_to(self, book: Book) -> Book:
        """The book with the terms that were made."""
        rules = {rule.number: self.reworded(rule) for rule in book.on_and_off}
        return with_rules_changed(book, rules, inputs=tuple(self.inputs))

    def reworded(self, rule: Rule) -> Rule:
        """In the terms as they are now."""
        for before in self._compared.values():
            after: Any = self.inputs[self._book.place_of(before.name)]
            rule = reworded(rule, before, after)
        return rule

    def conditions(self, line: Line) -> tuple[tuple[Condition, ...], Connective]:
        """From after IF to after THEN."""
        conditions, is_classical = [self._condition(line)], self._book.is_classical
        connective: Connective = "or" if is_classical and line.sees("OR") else "and"
        while line.accept(connective):
            conditions.append(self._condition(line))
        if is_classical and (line.sees("AND") or line.sees("OR")):
            raise line.error("a rule has AND or OR, not both. Write a rule for each alternative.")
        if line.sees("OR"):
            raise line.error(
                "OR is for the values of one input. Write a rule for each alternative."
            )
        if not line.accept("THEN"):
            raise line.unexpected(f"{connective.upper()} or THEN")
        return tuple(conditions), connective

    def _condition(self, line: Line) -> Condition:
        place = line.choice("input", self._input_names)
        line.expect("IS")
        negated = line.accept("NOT")
        if compared := self._comparison(line, place):
            return replace(compared, negated=negated)
        relation = self._relation(line, place)
        terms = [self._term(line, place)]
        while relation in ("is", "one_of") and self._has_another(line, place, negated):
            terms.append(self._term(line, place))
        condition = Condition(self.inputs[place].name, tuple(terms), relation, negated)
        if len(terms) > 1 and relation == "is":
            condition = _any_of(condition, self.inputs[place])
        condition.require_fits(self.inputs[place])
        return condition

    def _has_another(self, line: Line, place: int, negated: bool) -> bool:
        """Whether another term of the same input follows. What leads up to it is read."""
        if self._book.is_classical or not line.sees("OR"):
            return line.accept(",")
        with line.looking_ahead():
            line.expect("OR")
            name = line.name("a term")
            is_named, is_negated = line.sees("IS"), line.sees("IS", "NOT")
        if is_named and (negated or is_negated or self._input_names.find(name) != place):
            return False
        line.expect("OR")
        if is_named:
            line.name("an input")
            line.expect("IS")
        return True

    def _comparison(self, line: Line, place: int) -> Condition | None:
        variable, column = self.inputs[place], line.column
        with line.looking_ahead():
            words = line.name("a term") if line.at_word else ""
        found = comparison_of(words)
        if not found or not isinstance(variable, NumberInput) or self._is_term(words, place):
            return None
        number, unit = read_number(found[1]), self._book.unit(variable.name)
        if not number or number.unit.casefold() not in ("", unit.casefold()):
            raise line.error(f"{found[1][:40]} is not a number of {name_text(variable.name)}.")
        if self._book.is_classical:
            raise line.error(f"a classical rule needs a term.{self._advice('', place)}", column)
        line.name("a number")
        line.accept("%")
        is_used = variable.name in self._named or place in self._words_read
        if not (is_used or any(term.pinned for term in variable.terms)):
            variable = replace(variable, terms=())
        self._compared.setdefault(place, variable)
        is_whole = holds_whole_numbers(self._book, variable)
        shape, value = self._book.term_shape, number.value(".")
        self.inputs[place], condition = with_comparison(variable, shape, found[0], value, is_whole)
        self._words_read.setdefault(place, set())
        self._replaceable.pop(place, None)
        self._term_names.pop(place, None)
        return condition

    def _is_term(self, words: str, place: int) -> bool:
        bare = re.sub(r"^at (least|most) ", "", words, flags=re.IGNORECASE)
        return any(self._names(place).find(each) is not None for each in (words, bare))

    def _relation(self, line: Line, place: int) -> Relation:
        for relation, words in _RELATIONS.items():
            if line.sees(*words) and not self._is_a_category(line, place, words):
                line.expect(*words)
                return relation
        return "is"

    def _is_a_category(self, line: Line, place: int, words: tuple[str, str]) -> bool:
        """Whether the words only open a name, as in the unquoted category `at least once`."""
        names = self._names(place)
        with line.looking_ahead():
            line.expect(*words)
            rest = line.name("a term") if line.at_word else ""
        whole = " ".join((*words, rest))
        return bool(rest) and names.find(rest) is None and names.find(whole) is not None

    def _names(self, place: int) -> Names:
        if place not in self._term_names:
            self._term_names[place] = Names(self.inputs[place].term_names)
        return self._term_names[place]

    def _term(self, line: Line, place: int) -> str:
        variable, column = self.inputs[place], line.column
        word = line.name(f"the term of {name_text(variable.name)}")
        term = self._known(word, place) or self._added(word, place)
        if term is None and word == BLANK and variable.has_term(BLANK):
            return BLANK
        if term is None:
            cause = f"unknown term of {name_text(variable.name)}: {term_text(word[:80])}."
            raise line.error(cause + self._advice(word, place), column)
        self._words_read.setdefault(place, set()).add(term)
        return term

    def _known(self, word: str, place: int) -> str | None:
        variable, names = self.inputs[place], self._names(place)
        found = names.find(word)
        is_pair = len(names.all) == 2 and not self._book.is_classical
        if found is None and isinstance(variable, NumberInput) and is_pair:
            found = Names(term_words(2)).find(word)  # of two values, low can only be the lesser
        return None if found is None else names.all[found]

    def _added(self, word: str, place: int) -> str | None:
        """Lay the input's terms out afresh, in the nearest number that has every word so far."""
        if (standard := _STANDARD_WORDS.find(word)) is not None:
            word = _STANDARD_WORDS.all[standard]
        wanted = {word, *self._words_read.get(place, ())}
        counts = [count for count in _TERM_COUNTS if wanted <= set(term_words(count))]
        if place not in self._replaceable or not counts:
            return None
        variable = self._replaceable[place]
        count = min(counts, key=lambda count: abs(count - len(variable.terms)))
        terms = self._book.term_shape.spaced(term_words(count), _centres(variable, count))
        self.inputs[place] = replace(variable, terms=terms)
        del self._term_names[place]
        return word

    def _advice(self, word: str, place: int) -> str:
        variable: Input = self.inputs[place]
        names, name = self._names(place), name_text(variable.name)
        is_standard = _STANDARD_WORDS.find(word) is not None
        if not isinstance(variable, NumberInput) or (names.meant(word) and not is_standard):
            return names.hint(word)
        typed = read_number(word)
        if not (typed and variable.low <= (number := typed.value(".")) <= variable.high):
            number = round_to_span(variable.fill, variable.high - variable.low)
        signs = (">", "<=") if number < variable.high else (">=", "<")
        both = " or ".join(f"{name} {sign} {number_text(number)}" for sign in signs)
        compare = f"compare with a number, as in {both}, "
        return (
            f" Its terms are {listed(variable.term_names) or 'none yet'}. Use one of them, "
            f"{compare * (not self._book.is_classical)}or give the word a meaning in a TERM line "
            f"under INPUT {name}."
        )


def _any_of(condition: Condition, variable: Input) -> Condition:
    """The one condition for `IS a OR b`."""
    terms, order = set(condition.terms), variable.order
    if not isinstance(variable, NumberInput):
        return replace(condition, terms=tuple(dict.fromkeys(condition.terms)), relation="one_of")
    if terms == set(order[: len(terms)]):
        return replace(condition, terms=(order[len(terms) - 1],), relation="at_most")
    if terms == set(order[-len(terms) :]):
        return replace(condition, terms=(order[-len(terms)],), relation="at_least")
    if len(others := set(order) - terms) == 1 and terms < set(order):
        return replace(condition, terms=(*others,), negated=not condition.negated)
    raise FuzzywebError(f"write a rule for each of these terms of {name_text(variable.name)}.")


def _centres(variable: NumberInput, count: int) -> list[float]:
    """Spread as the present terms are, since those follow the rows."""
    present = sorted({term.centre for term in variable.terms})
    present = present if len(present) > 1 else [variable.low, variable.high]
    centres = np.interp(np.linspace(0, len(present) - 1, count), range(len(present)), present)
    return [round_to_span(centre, np.diff(centres).min()) for centre in centres]
