"""Changes that a person makes to a rule book. Each gives a new book, or a clear error.

A rule is addressed by its number, whether it is on or off. The base rule is number 0.
"""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import require_finite
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.rounding import round_to_span
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.rule import Condition, Pin, Rule
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.system import Book, FuzzySystem, Threshold
from fuzzyweb.rules.terms import Term, Triangle
from fuzzyweb.rules.variables import NumberInput

LONGEST_TERM_NAME = 40
NARROWEST, WIDEST = 1e-9, 1000
"""A term's width, as a multiple of its input's range."""


def with_rule(book: Book, number: int, rule: Rule) -> Book:
    """Put `rule` in the place of that number. An edited base rule is pinned, so it is kept."""
    old = book.rule(number)
    if rule.key != old.key:
        for other in (*book.rules, *book.off):
            if other is not old and other.key == rule.key:
                raise FuzzywebError(f"Rule {other.number} has the same conditions: {other}")
    if not number and (rule.consequent, rule.weight) != (old.consequent, old.weight):
        rule = replace(rule, pin="whole")
    return _with_rules_changed(book, {number: replace(rule, number=number)})


def with_condition(book: Book, number: int, condition: Condition) -> Book:
    """Replace the rule's condition on that input, or add it."""
    if not number:
        raise FuzzywebError(f"{FORMS[book.form].base_name} takes no conditions.")
    rule = book.rule(number)
    conditions = {old.input: old for old in rule.conditions} | {condition.input: condition}
    return with_rule(book, number, replace(rule, conditions=tuple(conditions.values())))


def without_condition(book: Book, number: int, input: str) -> Book:
    rule = book.rule(number)
    kept = tuple(condition for condition in rule.conditions if condition.input != input)
    if len(kept) == len(rule.conditions):
        raise FuzzywebError(f"This rule has no condition on {name_text(input)}.")
    if not kept:
        raise FuzzywebError("A rule needs a condition. Switch the rule off instead.")
    return with_rule(book, number, replace(rule, conditions=kept))


def with_consequent(
    book: Book, number: int, numbers: Sequence[float], subject: int | None = None
) -> Book:
    """`numbers` are as printed, one for each target or class.

    An effect on classes takes its one factor, and with `subject`, turns to that class.
    Probabilities that do not add up to 1 are scaled so that they do.
    """
    require_finite("A consequent", *numbers)
    rule = book.rule(number)
    subject = rule.consequent.subject if subject is None else subject
    if subject is not None and len(numbers) == 1:
        numbers = [numbers[0] if place == subject else 1 for place in range(len(rule.values))]
    if book.class_target and FORMS[book.form].averages:
        if min(numbers, default=0) < 0 or not sum(numbers):
            raise FuzzywebError("Probabilities cannot be negative, nor all zero.")
        if abs(sum(numbers) - 1) > 1e-12:
            numbers = _shared_out(Decimal(1), numbers)
    consequent = rule.consequent.with_numbers(numbers, subject)
    return with_rule(book, number, replace(rule, consequent=consequent))


def with_output(book: Book, number: int, output: int, stated: float) -> Book:
    """Set the one printed number for the target or class at `output`.

    An effect on classes turns to that class. In a case, the other classes share what is left.
    """
    consequent = book.rule(number).consequent
    if not 0 <= output < len(consequent.numbers):
        raise FuzzywebError(f"This book has no {'class' if book.class_target else 'target'} there.")
    if consequent.subject is not None:
        return with_consequent(book, number, [stated], output)
    numbers = [*consequent.numbers[:output], *consequent.numbers[output + 1 :]]
    if book.class_target and FORMS[book.form].averages:
        if not 0 <= stated <= 1:
            raise FuzzywebError("A probability must be from 0% to 100%.")
        rest = 1 - Decimal(number_text(stated))
        numbers = _shared_out(rest, numbers if any(numbers) else [1] * len(numbers))
    numbers.insert(output, stated)
    return with_consequent(book, number, numbers)


def _shared_out(total: Decimal, parts: Sequence[float]) -> list[float]:
    """In proportion, to tenths of a percent. The largest takes what rounding leaves over."""
    shares = [Decimal(int(1000 * float(total) * part / sum(parts))).scaleb(-3) for part in parts]
    shares[parts.index(max(parts))] += total - sum(shares)
    return [float(share) for share in shares]


def with_weight(book: Book, number: int, weight: float) -> Book:
    return with_rule(book, number, replace(book.rule(number), weight=weight))


def with_pin(book: Book, number: int, pin: Pin) -> Book:
    return with_rule(book, number, replace(book.rule(number), pin=pin))


def with_switch(book: Book, number: int, on: bool) -> Book:
    """A rule that is off predicts nothing and is not learned again, but stays in the book."""
    rule = book.rule(number)
    if on == any(other is rule for other in book.rules) and number:
        return book
    rest = without_rule(book, number)
    if not on:
        return replace(rest, off=(*rest.off, rule))
    place = sum(other.number < number for other in rest.rules)
    return replace(rest, rules=(*rest.rules[:place], rule, *rest.rules[place:]))


def without_rule(book: Book, number: int) -> Book:
    if not book.rule(number).conditions:
        raise FuzzywebError(f"A book always has its {FORMS[book.form].base_name}.")
    rules, off = (tuple(r for r in kept if r.number != number) for kept in (book.rules, book.off))
    return replace(book, rules=rules, off=off)


def with_threshold(book: Book, probability: float | None, subject: int | None = None) -> Book:
    """Predict the class at `subject` from this probability up. None predicts the likelier."""
    if probability is None:
        return replace(book, threshold=None)
    subject = book.focus if subject is None else subject
    return replace(book, threshold=Threshold(subject, float(probability)))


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
    new: Any = old
    if width is not None:
        new = _resized(variable, new, width, dragged)
    if centre is not None and centre != old.centre:
        new = replace(new, centre=_checked_centre(variable, new, centre, dragged))
    return _with_term(book, variable, old, new)


def _resized(variable: NumberInput, term: Any, width: float, dragged: bool) -> Term:
    if term.adds_up:
        raise FuzzywebError("This term has no width: it reaches to its neighbours. Move those.")
    if width == term.width:
        return term
    if not NARROWEST <= width / (variable.high - variable.low) <= WIDEST:
        raise FuzzywebError(
            f"A width must be from {NARROWEST:g} to {WIDEST:g} times the range of "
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
    if not name.isprintable() or len(name) > LONGEST_TERM_NAME:
        raise FuzzywebError(f"A term's name is up to {LONGEST_TERM_NAME} printable characters.")
    # Rules are read in any letter case and spacing, so names must differ by more than those.
    if Names([other for other in variable.term_names if other != term]).find(name) is not None:
        raise FuzzywebError(f"{name_text(input)} already has a term {name_text(name)}.")
    return _with_term(book, variable, old, replace(old, name=name))


def _find_term(book: FuzzySystem, input: str, term: str) -> tuple[NumberInput, Term]:
    variable = book.input(input)
    if not isinstance(variable, NumberInput):
        raise FuzzywebError(f"{name_text(input)} holds text, so its terms are its own values.")
    if term not in variable.term_names:
        raise FuzzywebError(f"{name_text(input)} has no term {name_text(term)}.")
    return variable, variable.term(term)


def _with_term(book: Book, variable: NumberInput, old: Term, new: Term) -> Book:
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

    rules = {
        rule.number: replace(rule, conditions=tuple(map(renamed, rule.conditions)))
        for rule in (*book.rules, *book.off)
    }
    inputs = tuple(changed if other is variable else other for other in book.inputs)
    return _with_rules_changed(book, rules, inputs=inputs)


def _with_rules_changed(book: Book, changed: dict[int, Rule], **fields: Any) -> Book:
    return replace(
        book,
        rules=tuple(changed.get(rule.number, rule) for rule in book.rules),
        off=tuple(changed.get(rule.number, rule) for rule in book.off),
        otherwise=changed.get(0, book.otherwise),
        **fields,
    )
