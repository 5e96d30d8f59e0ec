"""Check a book without any rows: for holes, rules and terms that never act, and conflicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from fuzzyweb.rules.consequents import Said
from fuzzyweb.rules.holes import Cells, Stretches, boxes, spread_rows
from fuzzyweb.rules.rule import Condition, Rule, Truths
from fuzzyweb.rules.shapes import Shape, grid_with_corners
from fuzzyweb.rules.spelling import brief_text, listed, name_text, rules_text, share_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, NumberInput

_MOST_BOXES = 3
_MOST_OF_A_KIND = 8
_FAINT = 1e-6  # fuzzylite takes a weaker truth for 0
_SAMPLE_ROWS = 10_000


def check(book: FuzzySystem) -> list[str]:
    """A sentence for each fault, within the inputs' ranges. A sound book has none."""
    if book.is_classical and not book.rules:
        return ["There are no rules, so every prediction is OTHERWISE."]
    kinds = {
        "outputs have holes": _holes(book) if book.is_classical else _holes_among_cases(book),
        "rules never act": _idle_rules(book),
        "terms never act": _idle_terms(book) if book.form in ("mamdani", "sugeno") else (),
        "sets of rules conflict": _conflicts(book) if book.averages else (),
    }
    sentences = []
    for kind, each in kinds.items():
        found = list(each)
        sentences += found[:_MOST_OF_A_KIND]
        if more := len(found[_MOST_OF_A_KIND:]):
            sentences.append(f"And {more:,} more {kind}.")
    return sentences


def _holes(book: FuzzySystem) -> Iterator[str]:
    cells = Cells(book)
    for place, holes in enumerate(book.holes(cells.rows).T):
        if not holes.any():
            continue
        conclusion, share = book.conclusions[place], min(float(cells.shares @ holes), 1)
        name, default = name_text(conclusion.output.name), conclusion.default
        result = "blank" if np.isnan(default) else brief_text(default, book.spans[place])
        result = "its previous value" if conclusion.output.keeps_previous else result
        if holes.all():
            yield f"{name} never gets a value from a rule, so it is always {result}."
            continue
        where = [*islice(boxes(book, place, cells, holes), _MOST_BOXES + 1)]
        more = "; and in other places too" if len(where) > _MOST_BOXES else ""
        size = f"on {share_text(share)} of" if share else "at some exact values in"
        yield (
            f"No rule fires for {name} {size} the inputs' ranges, and there it is {result}. "
            f"That is where {'; where '.join(where[:_MOST_BOXES])}{more}."
        )


def _holes_among_cases(book: FuzzySystem) -> Iterator[str]:
    """A case is never quite 0, so among cases a hole is where OTHERWISE outweighs them."""
    if share := float(book.in_hole(spread_rows(book, _SAMPLE_ROWS)).mean()):
        yield f"No rule fires on {share_text(share)} of the inputs' ranges: OTHERWISE decides."


def _idle_rules(book: FuzzySystem) -> Iterator[str]:
    truths: Truths = {}
    for name in book.conditions_on:
        variable = book.input(name)
        values = Stretches.of(name, [book]).values
        if isinstance(variable, NumberInput):
            places = (place for term in variable.terms for place in term.places)
            values = np.r_[
                values, grid_with_corners(places, variable.low, variable.high, 201), np.nan
            ]
        truths |= book.truths_on(name, values)
    acting = {place for conclusion in book.conclusions for place in conclusion.acting.tolist()}
    subsumed = _subsumed_rules(book)
    for place, rule in enumerate(book.rules):
        by_input: dict[str, list[Condition]] = defaultdict(list)
        for condition in rule.conditions:
            by_input[condition.input].append(condition)
        join = np.min if rule.connective == "and" else np.max
        never = [
            own
            for own in by_input.values()
            if join([truths[c] for c in own], axis=0).max() < _FAINT
        ]
        opening = f"Rule {rule.number} never"
        if len(never) > (0 if rule.connective == "and" else len(by_input) - 1):
            words = f" {rule.connective.upper()} ".join(map(str, never[0]))
            yield f"{opening} fires: {words} holds nowhere in the input's range."
        elif not rule.weight:
            yield f"{opening} acts: its weight is 0."
        elif book.is_classical and place not in acting:
            yield f"{opening} acts: {rule.consequent_text} lies outside the output's range."
        elif rule.number in subsumed:
            other = subsumed[rule.number]
            yield f"{opening} acts: rule {other} says the same, and always fires at least as much."


def _subsumed_rules(book: FuzzySystem) -> dict[int, int]:
    """Under max aggregation: each rule that another makes needless, with that other."""
    if not book.outputs or any(output.aggregation != "max" for output in book.outputs):
        return {}
    # Looser rules come first, so a rule need only look among those already passed.
    loosest = sorted(book.rules, key=lambda rule: (len(rule.conditions), -rule.weight))
    by_condition: dict[tuple[Condition, frozenset[Said]], list[Rule]] = defaultdict(list)
    first_of: dict[object, Rule] = {}
    subsumed = {}
    for rule in loosest:
        said, own = frozenset(rule.said), set(rule.conditions)
        same = first_of.setdefault((rule.key, said), rule)
        looser = (
            other
            for condition in (own if rule.connective == "and" else ())
            for other in by_condition[condition, said]
            if len(other.conditions) < len(own) and own.issuperset(other.conditions)
        )
        other = next((other for other in looser if other.weight >= rule.weight), same)
        if other is not rule:
            subsumed[rule.number] = other.number
        elif rule.connective == "and" and len(own) < len(loosest[-1].conditions):
            by_condition[rule.conditions[0], said].append(rule)
    return subsumed


def _idle_terms(book: FuzzySystem) -> Iterator[str]:
    for variable in book.inputs:
        name = name_text(variable.name)
        if variable.name not in book.conditions_on:
            yield f"No rule uses the input {name}."
        elif isinstance(variable, NumberInput):
            spare = (t for t in variable.term_names if (variable.name, t) not in book.used_terms)
            yield from _unnamed(spare, name)
    for conclusion in book.conclusions:
        output, said = conclusion.output, {said.term for said in conclusion.speakers}
        yield from _unnamed((t for t in output.term_names if t not in said), name_text(output.name))
        for term in (term for term in output.terms if term.name in said):
            if isinstance(term, Shape) and not term.membership(output.grid).any():
                yield (
                    f"The term {term_text(term.name)} of {name_text(output.name)} never acts: it "
                    f"is 0 at all {len(output.grid):,} points of the output's range."
                )


def _unnamed(terms: Iterable[str], owner: str) -> Iterator[str]:
    if spare := [term for term in terms if term != BLANK]:
        yield f"No rule uses the term{'s' * (len(spare) > 1)} {listed(spare)} of {owner}."


def _conflicts(book: FuzzySystem) -> Iterator[str]:
    alike: dict[object, list[Rule]] = defaultdict(list)
    for rule in book.rules:
        alike[rule.antecedent, rule.connective].append(rule)
    for rules in (rules for rules in alike.values() if len(rules) > 1):
        claims = [_claims(output.name, rules) for output in book.outputs]
        claims = claims or [{rule.number: rule.consequent_text for rule in rules}]
        for own in (own for own in claims if len(set(own.values())) > 1):
            which = rules_text(own).capitalize()
            said = ", and ".join([*dict.fromkeys(own.values())][:3])
            yield f"{which} conflict: they have the same conditions, but say {said}."


def _claims(name: str, rules: list[Rule]) -> dict[int, str]:
    return {rule.number: str(said) for rule in rules for said in rule.said if said.output == name}
