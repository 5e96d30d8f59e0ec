"""Changes that a person makes to the terms of an input, or of a classical output."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import require_finite
from fuzzyweb.rules.consequents import Linear, Said, Words
from fuzzyweb.rules.editing import with_rules_changed
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.rounding import round_to_span
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.system import Book, FuzzySystem
from fuzzyweb.rules.terms import Term, Triangle
from fuzzyweb.rules.variables import NumberInput

Worded: TypeAlias = NumberInput | Output

_LONGEST_NAME = 40
_NARROWEST, _WIDEST = 1e-9, 1000
"""A term's width, as a multiple of its input's range."""


def with_term_moved(
    book: Book,
    input: str,
    term: str,
    centre: float | None = None,
    width: float | None = None,
    dragged: bool = False,
) -> Book:
    """Typed numbers are kept exactly. Dragged ones have fifteen digits, and are rounded."""
    variable, old = _find_term(book, input, term)
    if isinstance(old, Shape | Linear) or isinstance(variable, Output):
        return _with_moved(book, variable, old, _slid(variable, old, centre, width, dragged))
    new: Any = old
    if width is not None:
        new = _resized(variable, new, width, dragged)
    if centre is not None and centre != old.centre:
        new = replace(new, centre=_checked_centre(variable, new, centre, dragged))
    return _with_moved(book, variable, old, new)


def _with_moved(book: Book, variable: Worded, old: object, new: Any) -> Book:
    """A term that a person moved is pinned, so that training keeps it."""
    return _with_term(book, variable, old, new if new == old else replace(new, pinned=True))


def _slid(
    variable: Worded, term: Any, centre: float | None, width: float | None, dragged: bool
) -> Any:
    """A classical shape moves as a whole."""
    if width is not None or centre is None or isinstance(term, Linear):
        raise FuzzywebError(f"Change the numbers of {name_text(term.name)} instead.")
    pairs = zip(term.numbers, term.roles, strict=True)
    numbers = [n + (centre - term.centre) * (role == "place") for n, role in pairs]
    return term.with_numbers(_rounded(variable, term, numbers, 3 if dragged else 12))


def with_term_numbers(
    book: Book, variable: str, term: str, numbers: Sequence[float], dragged: bool = False
) -> Book:
    """Set all the numbers of a classical shape or line, in the order in which they are printed."""
    owner, old = _find_term(book, variable, term)
    if isinstance(old, Triangle) or len(numbers) != len(old.numbers):
        raise FuzzywebError(f"These are not the numbers of {name_text(term)}.")
    require_finite("A term's numbers", *numbers)
    if dragged and not isinstance(old, Linear):
        numbers = _rounded(owner, old, numbers, 3)
        for first, second in old.ascending * len(numbers):  # a drag stops at the next corner
            if numbers[first] > numbers[second]:
                moved = first if numbers[first] != old.numbers[first] else second
                numbers[moved] = numbers[first + second - moved]
    return _with_moved(book, owner, old, old.with_numbers(numbers))


def _rounded(variable: Worded, term: Any, numbers: Sequence[float], digits: int) -> list[float]:
    """Only the numbers that have changed."""
    span = (variable.high - variable.low) / 2
    return [
        new if new == old else round_to_span(new, span if role == "place" else abs(new), digits)
        for new, old, role in zip(numbers, term.numbers, term.roles, strict=True)
    ]


def _resized(variable: NumberInput, term: Any, width: float, dragged: bool) -> Term:
    if term.adds_up:
        raise FuzzywebError("This term has no width: it reaches to its neighbours. Move those.")
    if width == term.width:
        return term
    if not _NARROWEST <= width / (variable.high - variable.low) <= _WIDEST:
        raise FuzzywebError(
            f"A width must be from {_NARROWEST:g} to {_WIDEST:g} times the range of "
            f"{name_text(variable.name)}."
        )
    return replace(term, width=round_to_span(width, width) if dragged else width)


def _checked_centre(variable: NumberInput, term: Term, centre: float, dragged: bool) -> float:
    """Terms keep their order, or `low` could come to lie above `high`."""
    require_finite("A centre", centre)
    place = variable.term_names.index(term.name)
    below, above = variable.terms[:place][-1:], variable.terms[place + 1 :][:1]
    least = below[0].centre if below else variable.low
    most = above[0].centre if above else variable.high
    if dragged:  # a drag stops short of a neighbour
        margin = (most - least) / 100
        centre = min(max(centre, least + margin * len(below)), most - margin * len(above))
        centre = min(max(round_to_span(centre, most - least), variable.low), variable.high)
    if not variable.low <= centre <= variable.high:
        span = f"{number_text(variable.low)} to {number_text(variable.high)}"
        raise FuzzywebError(
            f"A centre must lie in the range of {name_text(variable.name)}, {span}."
        )
    for side, passed in (("above", below * (centre <= least)), ("below", above * (centre >= most))):
        for other in passed:
            raise FuzzywebError(
                f"{name_text(term.name)} must stay {side} {name_text(other.name)}, which is at "
                f"{number_text(other.centre)}. Move {name_text(other.name)} first."
            )
    return centre


def with_term_pinned(book: Book, input: str, term: str, pinned: bool) -> Book:
    variable, old = _find_term(book, input, term)
    return _with_term(book, variable, old, replace(old, pinned=pinned))


def with_term_renamed(book: Book, input: str, term: str, name: str) -> Book:
    variable, old = _find_term(book, input, term)
    name = name.strip()
    if not name.isprintable() or len(name) > _LONGEST_NAME:
        raise FuzzywebError(f"A term's name is up to {_LONGEST_NAME} printable characters.")
    # Rules are read in any letter case and spacing, so names must differ by more than those.
    if Names([other for other in variable.term_names if other != term]).find(name) is not None:
        raise FuzzywebError(f"{name_text(input)} already has a term {name_text(name)}.")
    return _with_term(book, variable, old, replace(old, name=name))


def _find_term(book: FuzzySystem, name: str, term: str) -> tuple[Worded, Term | Linear]:
    is_output = name not in book.input_names and any(name == own.name for own in book.outputs)
    variable = book.output(name) if is_output else book.input(name)
    if not isinstance(variable, NumberInput | Output):
        raise FuzzywebError(f"{name_text(name)} holds text, so its terms are its own values.")
    if term not in variable.term_names:
        raise FuzzywebError(f"{name_text(name)} has no term {name_text(term)}.")
    return variable, variable.term(term)


def _with_term(book: Book, variable: Any, old: object, new: object) -> Book:
    changed = replace(variable, terms=tuple(new if t is old else t for t in variable.terms))
    # A name that only states a value follows that value.
    terms = [
        replace(now, name=now.value_name)
        if isinstance(now, Triangle) and now.name == was.name == getattr(was, "value_name", "")
        else now
        for was, now in zip(variable.terms, changed.terms, strict=True)
    ]
    changed = replace(changed, terms=tuple(terms))
    names = dict(zip(variable.term_names, changed.term_names, strict=True))

    def renamed(condition: Condition) -> Condition:
        if condition.input != variable.name:
            return condition
        return replace(condition, terms=(names.get(condition.term, condition.term),))

    def resaid(said: Said) -> Said:
        is_own = said.output == variable.name
        return said._replace(term=names.get(said.term, said.term)) if is_own else said

    def reworded(rule: Rule) -> Rule:
        if isinstance(variable, Output):
            return replace(rule, consequent=Words(tuple(map(resaid, rule.said)), book.form))
        return replace(rule, conditions=tuple(map(renamed, rule.conditions)))

    rules = {rule.number: reworded(rule) for rule in book.on_and_off}
    inputs, targets = (
        tuple(changed if other is variable else other for other in variables)
        for variables in (book.inputs, book.targets)
    )
    return with_rules_changed(book, rules, inputs=inputs, targets=targets)
