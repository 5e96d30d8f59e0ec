"""The edits that the page may ask for, and what each does to a rule book."""

from dataclasses import replace
from typing import Annotated, TypeAlias

from msgspec import Meta

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules import editing
from fuzzyweb.rules.parsing import parse_rule, with_written
from fuzzyweb.rules.rule import Condition, Pin
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.web.limits import require_showable
from fuzzyweb.web.messages import Count, Message, Number, RuleId

OTHERWISE = "otherwise"

RuleText: TypeAlias = Annotated[str, Meta(max_length=100_000)]


class _Edit(Message, frozen=True, tag_field="op", kw_only=True):
    """Edits in a row that share a `gesture`, such as the moves of one drag, are undone as one."""

    gesture: Annotated[str, Meta(max_length=100)] | None = None


class Switch(_Edit, frozen=True, tag="switch"):
    rule: Count
    on: bool


class SetCondition(_Edit, frozen=True, tag="condition"):
    rule: Count
    input: str
    term: str | None
    negated: bool = False


class SetConsequent(_Edit, frozen=True, tag="consequent"):
    rule: RuleId
    values: list[Number]


class SetWeight(_Edit, frozen=True, tag="weight"):
    rule: RuleId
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


class RenameTerm(_Edit, frozen=True, tag="rename_term"):
    input: str
    term: str
    name: str


class PinTerm(_Edit, frozen=True, tag="pin_term"):
    input: str
    term: str
    pinned: bool


Edit: TypeAlias = (
    Switch
    | SetCondition
    | SetConsequent
    | SetWeight
    | Rewrite
    | PinRule
    | Write
    | MoveTerm
    | RenameTerm
    | PinTerm
)


def applied(edit: Edit, book: RuleBook) -> RuleBook:
    edited = RuleBook.of(_changed(edit, book))
    require_showable(edited)
    return edited


def is_slow(edit: Edit) -> bool:
    """Whether it may take long enough to belong in a thread."""
    return isinstance(edit, Write | Rewrite)


def _changed(edit: Edit, book: RuleBook) -> FuzzySystem:
    match edit:
        case Switch(number, on):
            source, destination = (book.off, book.rules) if on else (book.rules, book.off)
            moved = (*destination, *(rule for rule in source if rule.number == number))
            left = tuple(rule for rule in source if rule.number != number)
            return replace(book, rules=moved if on else left, off=left if on else moved)
        case Write(text):
            return with_written(book, text)
        case SetCondition(id, input, None):
            return editing.without_condition(book, _place(book, id), input)
        case SetCondition(id, input, str(term), negated):
            condition = Condition(input, (term,), "is", negated)
            return editing.with_condition(book, _place(book, id), condition)
        case SetConsequent(id, values):
            return editing.with_consequent(book, _place(book, id), values)
        case SetWeight(id, weight):
            return editing.with_weight(book, _place(book, id), weight)
        case Rewrite(id, text):
            place = _place(book, id)
            rule = replace(parse_rule(text, book), pin=book.rules[place].pin, number=id)
            return editing.with_rule(book, place, rule)
        case PinRule(id, pin):
            return editing.with_pin(book, _place(book, id), pin)
        case MoveTerm(input, term, centre, width):
            return editing.with_term_moved(book, input, term, centre, width)
        case RenameTerm(input, term, name):
            return editing.with_term_renamed(book, input, term, name)
        case PinTerm(input, term, pinned):
            return editing.with_term_pinned(book, input, term, pinned)
    raise NotImplementedError(edit)


def _place(book: RuleBook, id: int | str) -> int:
    ids = [*(rule.number for rule in book.rules), OTHERWISE]
    if id not in ids:
        raise FuzzywebError("That rule is no longer in the book.")
    return ids.index(id)
