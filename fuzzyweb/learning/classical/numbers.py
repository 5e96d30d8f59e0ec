"""The numbers of a classical book that may move, as one vector, and the limits on them."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.learning.constants import CLASSICAL
from fuzzyweb.rules.arrays import Array, Mask
from fuzzyweb.rules.consequents import Linear, Words
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.rounding import round_to_span
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import NumberInput


class Entry(NamedTuple):
    """A term of `owner`, as it began, whose numbers stand at `places` in the vector.

    `key` is what rules call it: its name, or the line itself.
    """

    owner: NumberInput | Output
    key: Any
    term: Any
    places: slice


class Numbers:
    """Only the `visited` terms that nobody pinned are in it. `start` is the vector as it began.

    `spreads` has the size of a large change in each output. `units` has the same for each number.
    """

    def __init__(
        self,
        book: FuzzySystem,
        visited: Collection[tuple[str, object]],
        spreads: Mapping[str, float],
    ) -> None:
        self.book, self.spreads, self.entries, size = book, spreads, list[Entry](), 0
        pinned = {name for rule in book.rules if rule.pin == "whole" for name in _named(rule)}
        for owner, key, term in _terms(book):
            if (owner.name, key) in visited and not (term.pinned or (owner.name, key) in pinned):
                self.entries.append(Entry(owner, key, term, slice(size, size + len(term.numbers))))
                size += len(term.numbers)
        self._places = {(entry.owner.name, entry.key): entry.places for entry in self.entries}
        self.start = np.array([n for entry in self.entries for n in entry.term.numbers])
        self.units = np.array([unit for entry in self.entries for unit in self._units(entry)])
        self.is_line = np.array(
            [isinstance(e.term, Linear) for e in self.entries for _ in e.term.numbers], dtype=bool
        )

    @property
    def is_shoulder(self) -> Mask:
        each = (_shoulders(entry.owner, entry.term) for entry in self.entries)
        return np.concatenate([np.zeros(0, bool), *each])

    def _units(self, entry: Entry) -> Iterator[float]:
        owner, _, term, _ = entry
        if isinstance(term, Linear):
            yield self.spreads[owner.name]
            yield from (self.spreads[owner.name] / self._span(name) for name, _ in term.slopes)
            return
        for number, role in zip(term.numbers, term.roles, strict=True):
            own = CLASSICAL.size_unit * (abs(number) or 1)
            yield CLASSICAL.place_unit * (owner.high - owner.low) if role == "place" else own

    def _span(self, name: str) -> float:
        variable: Any = self.book.input(name)
        return float(variable.high - variable.low)

    def _middles(self, line: Linear) -> Array:
        inputs: Iterator[Any] = (self.book.input(name) for name, _ in line.slopes)
        return np.array([variable.fill for variable in inputs], dtype=float)

    def basis(self) -> Array:
        """(numbers, numbers): each column is one unit's move.

        A slope turns its line about the middle of its input, or it would fight the constant.
        A corner takes its term's others along, since a term is likelier to shift than to warp.
        """
        basis = np.diag(self.units)
        for owner, _, term, places in self.entries:
            own = basis[places, places]
            if isinstance(term, Linear):
                own[0, 1:] = -self._middles(term) * own.diagonal()[1:]
            else:
                corners = np.equal(term.roles, "place") & ~_shoulders(owner, term)
                own += np.outer(corners, corners * own.diagonal()) / np.sqrt(corners.sum() or 1)
        return basis

    def rounded(self, vector: Array, errors: Mapping[str, float]) -> Array:
        """To the digits worth printing, given each output's typical error.

        What has barely moved keeps its owner's digits.
        """
        rounded = vector.copy()
        for owner, _, term, places in self.entries:
            own, start, units = rounded[places], self.start[places], self.units[places]
            if isinstance(term, Linear):
                spans = units * errors[owner.name] / self.spreads[owner.name]
                is_still = (np.abs(own - start) < spans / 100).all()
                own[:] = start if is_still else rounded_line(own, spans, self._middles(term))
            else:
                spans = units * CLASSICAL.printed_span
                new, old = (np.array([*map(round_to_span, each, spans)]) for each in (own, start))
                own[:] = np.where(new == old, start, new)
        return rounded

    def book_at(self, vector: Array) -> FuzzySystem:
        book = self.book
        moved = {(e.owner.name, e.key): e.term.with_numbers(vector[e.places]) for e in self.entries}

        def retermed(variable: Any) -> Any:
            terms = tuple(
                moved.get((variable.name, t.name), t) for t in getattr(variable, "terms", ())
            )
            return replace(variable, terms=terms) if terms else variable

        def resaid(rule: Rule) -> Rule:
            said = tuple(
                each._replace(term=moved.get(each[:2], each.term))
                if isinstance(each.term, Linear)
                else each
                for each in rule.said
            )
            return rule if said == rule.said else replace(rule, consequent=Words(said, book.form))

        inputs, targets = (tuple(map(retermed, each)) for each in (book.inputs, book.targets))
        return replace(book, inputs=inputs, targets=targets, rules=tuple(map(resaid, book.rules)))

    def limits(self) -> tuple[Array, Array]:
        """rows @ vector + offsets must stay at least 0. They keep terms whole, and in order."""
        size = len(self.start)
        limits: list[Array] = [np.zeros((0, size + 1))]
        variables = (*self.book.inputs, *self.book.outputs)
        for owner in (v for v in variables if isinstance(v, NumberInput | Output)):
            terms: list[Any] = [t for t in owner.terms if not getattr(t, "slopes", ())]
            affine = {term.name: self._affine_rows(owner, term) for term in terms}
            for term in (term for term in terms if (owner.name, term.name) in self._places):
                limits += self._own_limits(owner, term, affine[term.name])
            for below, above in pairwise(sorted(terms, key=_centre)):
                limits += _order_limits(below, above, affine[below.name], affine[above.name])
        stacked = np.vstack(limits)
        stacked = stacked[stacked[:, :-1].any(axis=1)]
        return stacked[:, :-1], stacked[:, -1]

    def _affine_rows(self, owner: NumberInput | Output, term: Any) -> Array:
        """Each of a term's numbers as a row that multiplies the vector with a 1 after it."""
        affine = np.zeros((len(term.numbers), len(self.start) + 1))
        if places := self._places.get((owner.name, term.name)):
            affine[:, places] = np.eye(len(affine))
        else:
            affine[:, -1] = term.numbers
        return affine

    def _own_limits(self, owner: NumberInput | Output, term: Any, affine: Array) -> list[Array]:
        if isinstance(term, Linear):
            return []
        one = np.eye(1, affine.shape[1], affine.shape[1] - 1)[0]
        places = [place for place, role in enumerate(term.roles) if role == "place"]
        limits = [
            affine[second] - affine[first]
            for first, second in {*term.ascending, *pairwise(places)}
            if term.numbers[first] <= term.numbers[second]
        ]
        for row, number, role in zip(affine, term.numbers, term.roles, strict=True):
            if role != "place":
                signed = row * math.copysign(1, number)
                limits.append(signed - abs(number) * CLASSICAL.least_kept * one)
        margin = CLASSICAL.overhang * (owner.high - owner.low)
        for place in np.flatnonzero(_shoulders(owner, term)):
            side = 1 if term.numbers[place] <= owner.low else -1
            inwards = side * (affine[place] - term.numbers[place] * one)
            limits += [inwards, margin * one - inwards]
        if (extent := term.numbers[places[-1]] - term.numbers[places[0]]) > 0:
            limits.append(
                affine[places[-1]] - affine[places[0]] - CLASSICAL.least_kept * extent * one
            )
        centre = _centre_row(term, affine)
        limits.append(centre - min(owner.low - margin, term.centre) * one)
        return [*limits, max(owner.high + margin, term.centre) * one - centre]


def rounded_line(numbers: Array, spans: Array, middles: Array) -> list[float]:
    """To two figures of `spans`. The constant takes up what the slopes lose at the `middles`."""
    slopes = [round_to_span(*pair, 2) for pair in zip(numbers[1:], spans[1:], strict=True)]
    return [round_to_span(numbers[0] + (numbers[1:] - slopes) @ middles, spans[0], 2), *slopes]


def _shoulders(owner: NumberInput | Output, term: Any) -> Mask:
    """The corners of a vertical edge at an end of an input's range, which must stay near it."""
    numbers, held = term.numbers, np.zeros(len(term.numbers), dtype=bool)
    for first, second in term.ascending if isinstance(owner, NumberInput) else ():
        if numbers[first] == numbers[second] and not owner.low < numbers[first] < owner.high:
            held[[first, second]] = True
    return held


def _order_limits(below: Any, above: Any, lower: Array, upper: Array) -> list[Array]:
    """Neighbours stay apart, their corners stay in order, and neither swallows the other."""
    one = np.eye(1, lower.shape[1], lower.shape[1] - 1)[0]
    gap, began = (
        _centre_row(above, upper) - _centre_row(below, lower),
        _centre(above) - _centre(below),
    )
    limits = [gap - CLASSICAL.least_kept * began * one] if began else []
    if type(below) is not type(above) or isinstance(below, Linear) or not began:
        return limits
    for place, role in enumerate(below.roles):
        pair = below.numbers[place], above.numbers[place]
        if role == "place" and pair[0] <= pair[1]:
            limits.append(upper[place] - lower[place])
        elif role == "width":
            most = CLASSICAL.most_overlap * sum(pair) / began
            limits.append(most * gap - upper[place] - lower[place])
    return limits


def _centre(term: Any) -> float:
    return float(term.constant if isinstance(term, Linear) else term.centre)


def _centre_row(term: Any, affine: Array) -> Array:
    """The median of its places, which keep their order."""
    if isinstance(term, Linear):
        return np.asarray(affine[0])
    places = [place for place, role in enumerate(term.roles) if role == "place"]
    places.sort(key=lambda place: term.numbers[place])
    return np.asarray(affine[places[(len(places) - 1) // 2]] + affine[places[len(places) // 2]]) / 2


def _terms(book: FuzzySystem) -> Iterator[tuple[NumberInput | Output, Any, Any]]:
    """Each term with its owner and its key. Lines that are written out in rules come last."""
    for owner in (*book.inputs, *book.outputs):
        if isinstance(owner, NumberInput | Output):
            yield from ((owner, term.name, term) for term in owner.terms)
    for conclusion in book.conclusions:
        lines = (said.term for said in conclusion.speakers if isinstance(said.term, Linear))
        yield from ((conclusion.output, line, line) for line in lines)


def _named(rule: Rule) -> list[tuple[str, object]]:
    return [*((c.input, c.term) for c in rule.conditions), *(said[:2] for said in rule.said)]
