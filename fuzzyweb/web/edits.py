"""The edits that the page may ask for, and what each does to a rule book.

A rule goes by its number. START or OTHERWISE is 0.
"""

from dataclasses import replace
from typing import Annotated, TypeAlias

from msgspec import Meta

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules import editing, editing_terms
from fuzzyweb.rules.consequents import Linear, Said
from fuzzyweb.rules.differences import differences, new_pins, side_effects
from fuzzyweb.rules.rule import Condition, Connective, Pin, Relation
from fuzzyweb.rules.text.parsing import with_rewritten, with_written
from fuzzyweb.rules.variables import BLANK
from fuzzyweb.web.limits import require_showable
from fuzzyweb.web.messages import Count, Label, Message, Number

RuleText: TypeAlias = Annotated[str, Meta(max_length=100_000)]


class _Edit(Message, frozen=True, tag_field="op", kw_only=True):
    """Edits in a row that share a `gesture`, such as the moves of one drag, are undone as one."""

    gesture: Label | None = None


class Switch(_Edit, frozen=True, tag="switch"):
    rule: Count
    on: bool


class Delete(_Edit, frozen=True, tag="delete"):
    rule: Count


class SetConnective(_Edit, frozen=True, tag="connective"):
    rule: Count
    connective: Connective


class SetCondition(_Edit, frozen=True, tag="condition"):
    rule: Count
    input: str
    terms: tuple[str, ...]
    relation: Relation = "is"
    negated: bool = False


class RemoveCondition(_Edit, frozen=True, tag="remove_condition"):
    rule: Count
    input: str


class SetCategory(_Edit, frozen=True, tag="category"):
    """Put one category into a rule's condition on `input`, or take it out."""

    rule: Count
    input: str
    category: str
    included: bool


class SetConsequent(_Edit, frozen=True, tag="consequent"):
    """One number as it is printed. An effect on classes comes to speak for the class `output`."""

    rule: Count
    output: Count
    number: Number


class SetWord(_Edit, frozen=True, tag="word"):
    """The term that a classical rule gives an output. With None, it says nothing of that output."""

    rule: Count
    output: str
    term: str | None
    negated: bool = False


class SetLine(_Edit, frozen=True, tag="line"):
    """One number of the line in a classical rule: its constant, at 0, or a slope.

    None makes OTHERWISE blank.
    """

    rule: Count
    output: str
    place: Count
    number: Number | None


class SetWeight(_Edit, frozen=True, tag="weight"):
    rule: Count
    weight: Number


class Rewrite(_Edit, frozen=True, tag="rewrite"):
    rule: Count
    text: RuleText


class PinRule(_Edit, frozen=True, tag="pin_rule"):
    rule: Count
    pin: Pin


class Write(_Edit, frozen=True, tag="write"):
    text: RuleText


class MoveTerm(_Edit, frozen=True, tag="move_term"):
    input: str
    term: str
    centre: Number | None = None
    width: Number | None = None


class SetTermNumber(_Edit, frozen=True, tag="term_number"):
    """One number of a classical shape or line. Here and below, `input` may name an output."""

    input: str
    term: str
    place: Count
    number: Number


class RenameTerm(_Edit, frozen=True, tag="rename_term"):
    input: str
    term: str
    name: str


class PinTerm(_Edit, frozen=True, tag="pin_term"):
    input: str
    term: str
    pinned: bool


class SetThreshold(_Edit, frozen=True, tag="threshold"):
    probability: Number | None
    subject: Count | None = None


Edit: TypeAlias = (
    Switch
    | Delete
    | SetConnective
    | SetCondition
    | RemoveCondition
    | SetCategory
    | SetConsequent
    | SetWord
    | SetLine
    | SetWeight
    | Rewrite
    | PinRule
    | Write
    | MoveTerm
    | SetTermNumber
    | RenameTerm
    | PinTerm
    | SetThreshold
)


def applied(edit: Edit, book: RuleBook) -> RuleBook:
    edited = _changed(edit, book)
    require_showable(edited)
    return edited


def what_changed(edit: Edit, before: RuleBook, after: RuleBook) -> list[str]:
    """All that an edit did beyond what it asked for in so many words."""
    if isinstance(edit, PinRule | PinTerm):
        return []
    if isinstance(edit, MoveTerm) and not after.is_classical:  # its neighbours' edges move too
        return [*new_pins(before, after), *differences(before, after)]
    if not isinstance(edit, Write | Rewrite):
        return new_pins(before, after)
    old = {rule.number for rule in before.rules} - {getattr(edit, "rule", None)}
    typed = edit.text.lower()
    read = (r for r in after.rules if r.number not in old and str(r).lower() not in typed)
    return [
        *(f"Read as rule {rule.number}: {rule}" for rule in read),
        *side_effects(before, after, [edit.rule] if isinstance(edit, Rewrite) else []),
        *new_pins(before, after),
    ]


def is_slow(edit: Edit) -> bool:
    """Whether it may take long enough to belong in a thread."""
    return isinstance(edit, Write | Rewrite)


def _changed(edit: Edit, book: RuleBook) -> RuleBook:
    match edit:
        case Switch(number, on):
            return editing.with_switch(book, number, on)
        case Delete(number):
            return editing.without_rule(book, number)
        case SetConnective(number, connective):
            return editing.with_connective(book, number, connective)
        case Write(text):
            return with_written(book, text)
        case SetCondition(number, input, terms, relation, negated):
            return editing.with_condition(book, number, Condition(input, terms, relation, negated))
        case RemoveCondition(number, input):
            return editing.without_condition(book, number, input)
        case SetCategory(number):
            return editing.with_condition(book, number, _regrouped(edit, book))
        case SetConsequent(number, output, stated):
            return editing.with_output(book, number, output, stated)
        case SetWord(number, output, term, negated):
            said = None if term is None else Said(output, term, negated)
            return editing.with_said(book, number, output, said)
        case SetLine(number, output):
            return editing.with_said(book, number, output, Said(output, _line(edit, book)))
        case SetWeight(number, weight):
            return editing.with_weight(book, number, weight)
        case Rewrite(number, text):
            return with_rewritten(book, number, text)
        case PinRule(number, pin):
            return editing.with_pin(book, number, pin)
        case MoveTerm(input, term, centre, width):
            dragged = edit.gesture is not None
            return editing_terms.with_term_moved(book, input, term, centre, width, dragged)
        case SetTermNumber(input, term):
            numbers = _with_number(_numbers_of(book, input, term), edit.place, edit.number)
            return editing_terms.with_term_numbers(book, input, term, numbers, bool(edit.gesture))
        case RenameTerm(input, term, name):
            return editing_terms.with_term_renamed(book, input, term, name)
        case PinTerm(input, term, pinned):
            return editing_terms.with_term_pinned(book, input, term, pinned)
        case SetThreshold(probability, subject):
            return editing.with_threshold(book, probability, subject)


def _line(edit: SetLine, book: RuleBook) -> Linear | str:
    if edit.number is None:
        return BLANK
    said = {each.output: each.term for each in book.rule(edit.rule).said}.get(edit.output)
    line = said if isinstance(said, Linear) else Linear(0)
    return line.with_numbers(_with_number(line.numbers, edit.place, edit.number))


def _numbers_of(book: RuleBook, owner: str, name: str) -> tuple[float, ...]:
    owners = (variable for variable in (*book.inputs, *book.outputs) if variable.name == owner)
    terms = (term for each in owners for term in getattr(each, "terms", ()) if term.name == name)
    return getattr(next(terms, None), "numbers", ())


def _with_number(numbers: tuple[float, ...], place: int, number: float) -> list[float]:
    if place >= len(numbers):
        raise FuzzywebError("There is no such number to change.")
    return [*numbers[:place], number, *numbers[place + 1 :]]


def _regrouped(edit: SetCategory, book: RuleBook) -> Condition:
    old = next((c for c in book.rule(edit.rule).conditions if c.input == edit.input), None)
    if not old or old.relation != "one_of":
        raise FuzzywebError("That rule has no IS ONE OF on this input.")
    terms = [term for term in old.terms if term != edit.category] + [edit.category] * edit.included
    if not terms:
        raise FuzzywebError("IS ONE OF needs at least one value. Tick another first.")
    return replace(old, terms=tuple(terms))
