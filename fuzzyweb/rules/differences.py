"""What differs between two states of a book, in sentences, so that no change goes unsaid."""

from collections.abc import Iterable

from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import listed
from fuzzyweb.rules.system import FuzzySystem


def differences(before: FuzzySystem, after: FuzzySystem) -> list[str]:
    """Rules are matched by their numbers. None of these if the rules and their words are alike."""
    old, new = ({rule.number: rule for rule in book.rules} for book in (before, after))
    kept = [number for number in new if number in old]
    reworded = [n for n in kept if old[n].antecedent != new[n].antecedent]
    moved = [n for n in kept if _reading(before, old[n]) != _reading(after, new[n])]
    restated = [n for n in kept if _numbers(old[n]) != _numbers(new[n])]
    sentences = [
        _said(old.keys() - new.keys(), "is gone", "are gone"),
        _said(new.keys() - old.keys(), "is new", "are new"),
        _said(set(reworded) & set(moved), "has other conditions", "have other conditions"),
        _said(set(moved) - set(reworded), "has terms that moved", "have terms that moved"),
        _said(restated, "has other numbers", "have other numbers"),
    ]
    return [sentence for sentence in sentences if sentence]


def side_effects(before: FuzzySystem, after: FuzzySystem, meant: Iterable[int] = ()) -> list[str]:
    """What an edit did to rules other than those that it was `meant` for."""
    sentences, old = [], {rule.number: rule for rule in (*before.rules, *before.off)}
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


def _inputs(rule: Rule) -> list[str]:
    return [condition.input for condition in rule.conditions]


def _meanings(book: FuzzySystem, rule: Rule) -> list[str]:
    return [book.meaning(condition) or str(condition.key) for condition in rule.conditions]


def _reading(book: FuzzySystem, rule: Rule) -> set[tuple[str, str]]:
    return set(zip(_inputs(rule), _meanings(book, rule), strict=True))


def _numbers(rule: Rule) -> object:
    return rule.consequent, rule.weight


def _said(numbers: Iterable[int], of_one: str, of_several: str) -> str:
    if len(named := sorted(numbers)) < 2:
        return f"Rule {named[0]} {of_one}." if named else ""
    return f"Rules {listed(map(str, named), spell=str)} {of_several}."
