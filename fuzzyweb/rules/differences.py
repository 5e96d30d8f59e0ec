"""What differs between two states of a book, in sentences, so that no change goes unsaid."""

from collections.abc import Iterable

from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import listed, rules_text
from fuzzyweb.rules.system import FuzzySystem


def differences(before: FuzzySystem, after: FuzzySystem) -> list[str]:
    """Rules are matched by their numbers. None of these if the rules and their words are alike."""
    old, new = ({rule.number: rule for rule in book.rules} for book in (before, after))
    listed_before, listed_after = ({r.number for r in b.on_and_off} for b in (before, after))
    kept = [number for number in new if number in old]
    reworded = [n for n in kept if old[n].antecedent != new[n].antecedent]
    moved = [n for n in kept if _reading(before, old[n]) != _reading(after, new[n])]
    restated = [n for n in kept if _numbers(old[n]) != _numbers(new[n])]
    sentences = [
        _sentence(listed_before - listed_after, "is gone", "are gone"),
        _sentence(new.keys() - old.keys(), "is new", "are new"),
        _sentence(set(reworded) & set(moved), "has other conditions", "have other conditions"),
        _sentence(set(moved) - set(reworded), "has terms that moved", "have terms that moved"),
        _sentence(restated, "has other numbers", "have other numbers"),
        f"{after.base_name} has changed."
        * (_numbers(before.otherwise) != _numbers(after.otherwise)),
    ]
    return [sentence for sentence in sentences if sentence]


def side_effects(before: FuzzySystem, after: FuzzySystem, meant: Iterable[int] = ()) -> list[str]:
    """What an edit did to rules other than those that it was `meant` for."""
    sentences, old = [], {rule.number: rule for rule in before.on_and_off}
    for rule in (r for r in after.rules if r.number in old.keys() - set(meant)):
        was = old[rule.number]
        if _numbers(was) != _numbers(rule):
            sentences.append(f"This replaced rule {rule.number}, which said: {was}")
        sentences += (
            f"In rule {rule.number}, {condition} now means {meaning}. It meant {earlier}."
            for condition, meaning, earlier in zip(
                rule.conditions, _meanings(after, rule), _meanings(before, was), strict=False
            )
            if meaning != earlier and _inputs(rule) == _inputs(was)
        )
    return sentences


def new_pins(before: FuzzySystem, after: FuzzySystem) -> list[str]:
    """What an edit pinned, of the rules and terms that were there before it."""
    pins = {rule.number: rule.pin for rule in before.all_rules}
    names = [
        ("the conditions of " if rule.pin == "conditions" else "")
        + (f"rule {rule.number}" if rule.number else after.base_name)
        for rule in after.all_rules
        if rule.pin not in ("none", pins.get(rule.number, rule.pin))
    ]
    was_pinned = _pinned_terms(before)
    names += (
        f"the term {term}"
        for term, pinned in _pinned_terms(after).items()
        if pinned and was_pinned.get(term) is False
    )
    return [f"Pinned, so that training keeps it: {listed(names, spell=str)}."] if names else []


def _pinned_terms(book: FuzzySystem) -> dict[str, bool]:
    owners = (*book.inputs, *book.outputs)
    return {f"{v.name} {t.name}": t.pinned for v in owners for t in getattr(v, "terms", ())}


def _inputs(rule: Rule) -> list[str]:
    return [condition.input for condition in rule.conditions]


def _meanings(book: FuzzySystem, rule: Rule) -> list[str]:
    return [book.meaning(condition) or str(condition.key) for condition in rule.conditions]


def _reading(book: FuzzySystem, rule: Rule) -> set[tuple[str, str]]:
    return set(zip(_inputs(rule), _meanings(book, rule), strict=True))


def _numbers(rule: Rule) -> object:
    return rule.consequent, rule.weight


def _sentence(numbers: Iterable[int], of_one: str, of_several: str) -> str:
    if not (named := sorted(numbers)):
        return ""
    return f"{rules_text(named).capitalize()} {of_one if len(named) == 1 else of_several}."
