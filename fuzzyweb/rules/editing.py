"""Changes that a person makes to a rule book. Each gives a new book, or a clear error.

A rule is addressed by its number, whether it is on or off. The base rule is number 0.
"""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import require_finite
from fuzzyweb.rules.consequents import Said, Words
from fuzzyweb.rules.rule import Condition, Connective, Pin, Rule
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.structure import Threshold
from fuzzyweb.rules.system import Book


def with_rule(book: Book, number: int, rule: Rule) -> Book:
    """Put `rule` in the place of that number. What changes is pinned, so that training keeps it."""
    old = book.rule(number)
    if rule.key != old.key:
        for other in book.on_and_off:
            if other is not old and other.key == rule.key:
                raise FuzzywebError(f"Rule {other.number} has the same conditions: {other}")
    if not book.is_classical and rule.pin == old.pin:  # tuning keeps a classical rule anyway
        if (rule.consequent, rule.weight) != (old.consequent, old.weight):
            rule = replace(rule, pin="whole")
        elif rule.antecedent != old.antecedent and rule.pin == "none":
            rule = replace(rule, pin="conditions")
    return with_rules_changed(book, {number: replace(rule, number=number)})


def with_condition(book: Book, number: int, condition: Condition) -> Book:
    """Replace the rule's condition on that input, or add it."""
    if not number:
        raise FuzzywebError(f"{book.base_name} takes no conditions.")
    rule = book.rule(number)
    if sum(old.input == condition.input for old in rule.conditions) > 1:
        raise FuzzywebError(f"This rule names {name_text(condition.input)} twice. Edit its text.")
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
    if book.class_target and book.averages:
        if min(numbers, default=0) < 0 or not sum(numbers):
            raise FuzzywebError("Probabilities cannot be negative, nor all zero.")
        if abs(sum(numbers) - 1) > 1e-12:
            numbers = _shared_out(Decimal(1), numbers)
    consequent = rule.stated.with_numbers(numbers, subject)
    return with_rule(book, number, replace(rule, consequent=consequent))


def with_output(book: Book, number: int, output: int, stated: float) -> Book:
    """Set the one printed number for the target or class at `output`.

    An effect on classes turns to that class. In a case, the other classes share what is left.
    """
    consequent = book.rule(number).stated
    if not 0 <= output < len(consequent.numbers):
        raise FuzzywebError(f"This book has no {'class' if book.class_target else 'target'} there.")
    if consequent.subject is not None:
        return with_consequent(book, number, [stated], output)
    numbers = [*consequent.numbers[:output], *consequent.numbers[output + 1 :]]
    if book.class_target and book.averages:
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


def with_said(book: Book, number: int, output: str, said: Said | None) -> Book:
    """Change what a classical rule says of one output. With None, it says nothing of it."""
    rule, own = book.rule(number), book.output(output)
    by_output = {each.output: each for each in rule.said} | {own.name: said}
    kept = tuple(each for name in book.output_names if (each := by_output.get(name)))
    return with_rule(book, number, replace(rule, consequent=Words(kept, book.form)))


def with_connective(book: Book, number: int, connective: Connective) -> Book:
    return with_rule(book, number, replace(book.rule(number), connective=connective))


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
        raise FuzzywebError(f"A book always has its {book.base_name}.")
    rules, off = (tuple(r for r in kept if r.number != number) for kept in (book.rules, book.off))
    return replace(book, rules=rules, off=off, retired=book.retired | {number})


def without_input(book: Book, name: str) -> Book:
    """The rules that name it go too."""
    variable = book.input(name)
    for rule in book.on_and_off:
        if any(condition.input == name for condition in rule.conditions):
            book = without_rule(book, rule.number)
    return replace(
        book,
        inputs=tuple(other for other in book.inputs if other is not variable),
        monotone={other: sign for other, sign in book.monotone.items() if other != name},
    )


def with_threshold(book: Book, probability: float | None, subject: int | None = None) -> Book:
    """Predict the class at `subject` from this probability up. None predicts the likelier."""
    if probability is None:
        return replace(book, threshold=None)
    subject = book.focus if subject is None else subject
    return replace(book, threshold=Threshold(subject, float(probability)))


def unpinned(book: Book) -> Book:
    def freed(variable: Any) -> Any:
        terms = [replace(term, pinned=False) for term in getattr(variable, "terms", ())]
        return replace(variable, terms=tuple(terms)) if terms else variable

    rules = {rule.number: replace(rule, pin="none") for rule in book.on_and_off}
    inputs, targets = (tuple(map(freed, each)) for each in (book.inputs, book.targets))
    return with_rules_changed(book, rules, inputs=inputs, targets=targets)


def with_rules_changed(book: Book, changed: dict[int, Rule], **fields: Any) -> Book:
    return replace(
        book,
        rules=tuple(changed.get(rule.number, rule) for rule in book.rules),
        off=tuple(changed.get(rule.number, rule) for rule in book.off),
        otherwise=changed.get(0, book.otherwise),
        **fields,
    )
