"""From a rule book to the arrays that training works on, and back.

A *literal* is anything a condition can say. They are numbered: first the fuzzy terms, then the
categories, then the negation of each of those, and last `anything`, which is 1 on every row.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.blank_book import fresh_terms
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.model import Model, Sample
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.rounding import rounded_term, rounded_values, rounded_weight
from fuzzyweb.rules.rule import Condition, Consequent, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.variables import NumberInput
from fuzzyweb.settings import Settings

LIGHTEST = 0.01
# Measured on an input's fresh terms, not on the book's, so that training on cannot compound them.
NARROWEST = 0.25  # of the narrowest width
WIDEST = 3.0  # of the widest
LEAST_GAP = 0.25  # of the least distance between two centres
_HUGE = 1e6  # in training's units, so that squares and their sums fit in float32
_FARTHEST = 4.0  # widths from the centre; beyond, float32 products would turn denormal and slow


class Space:
    """The literals of the inputs at `columns` of `book`, and the limits that keep them readable.

    The book's rules take the first slots. `fixed_conditions` and `fixed_values` say, for each
    slot, what is pinned.
    """

    def __init__(
        self, book: FuzzySystem, examples: Examples, columns: Sequence[int], settings: Settings
    ) -> None:
        self.book, self.examples, self.columns = book, examples, list(columns)
        self.n_slots = max(settings.max_rules, len(book.rules))
        self.length = max([settings.max_conditions, *(len(rule.conditions) for rule in book.rules)])
        self._number_literals()
        self._limit_terms(settings.n_terms)
        self._limit_rules()

    def _number_literals(self) -> None:
        named = [(c, self.book.inputs[c]) for c in self.columns]
        self._terms = [(c, v, t) for c, v in named if isinstance(v, NumberInput) for t in v.terms]
        crisp = [
            (c, v, name)
            for c, v in named
            if not isinstance(v, NumberInput)
            for name in v.categories
        ]
        atoms = [(c, v, term.name) for c, v, term in self._terms] + crisp
        self._categories = [(c, v.categories.index(name)) for c, v, name in crisp]
        self._said = [
            Condition(v.name, (name,), "is", no) for no in (False, True) for _, v, name in atoms
        ]
        self.n_terms, self.n_atoms, self.anything = len(self._terms), len(atoms), 2 * len(atoms)
        self.owner = np.array([c for c, _, _ in atoms] * 2 + [-1])
        # With two terms, NOT low would only be a harder way to say high.
        negatable = [len(v.term_names) != 2 for _, v, _ in atoms]
        self.is_bell = np.array([t.shape == "bell" for *_, t in self._terms] + [False] * len(crisp))
        self.offered = np.array([True] * len(atoms) + negatable + [True])

    def _limit_terms(self, n_terms: int) -> None:
        inputs, terms = [v for _, v, _ in self._terms], [t for _, _, t in self._terms]
        self._origin = np.array([v.fill for v in inputs])
        owners = self.owner[: self.n_terms]
        scales = {c: _scales(fresh_terms(self.examples, c, n_terms)) for c in set(owners.tolist())}
        self._unit, *limits = np.array([scales[c] for c in owners]).reshape(-1, 4).T
        narrowest, widest, least_gap = limits / self._unit
        self.start_centre = self._placed(np.array([t.centre for t in terms]))
        widths = np.array([t.width for t in terms]) / self._unit
        self.start_log_width = np.log(widths.clip(1 / _HUGE, _HUGE))
        self.free = np.array([not t.pinned for t in terms], dtype=bool)
        self._lowest = self._placed(np.array([v.low for v in inputs]))
        self._highest = self._placed(np.array([v.high for v in inputs]))
        reach = [
            [_FARTHEST * (t.shape != side) for t in terms] for side in ("flat_below", "flat_above")
        ]
        self._below, self._above = np.array(reach, dtype=np.float32)[:, :, None]
        ordered = (owners[1:] == owners[:-1]) & (np.diff(self.start_centre) >= 0)
        self._least_gap = np.where(ordered, least_gap[1:], -np.inf)
        self.log_width_limits = (
            np.minimum(self.start_log_width, np.log(narrowest)),
            np.maximum(self.start_log_width, np.log(widest)),
        )

    def _placed(self, values: Array) -> Array:
        """A value of each term's input, in training's units."""
        return ((values - self._origin) / self._unit).clip(-_HUGE, _HUGE)

    def _limit_rules(self) -> None:
        pins = [rule.pin for rule in self.book.rules]
        pins += ["none"] * (self.n_slots - len(pins))
        self.fixed_conditions = np.array([pin != "none" for pin in pins])
        self.fixed_values = np.array([pin == "whole" for pin in pins])
        self.otherwise = self.scaled(np.array(self.book.otherwise.values))
        self.otherwise_weight = self.book.otherwise.weight
        if np.abs(self.scaled(self.book.consequents)).max() > _HUGE:
            raise FuzzywebError(
                "A rule's consequent is too far outside the target's range to train."
            )
        values = self.examples.dense
        self.value_limits = (self.scaled(values.min(axis=0)), self.scaled(values.max(axis=0)))

    def scaled(self, values: Array) -> Array:
        """Outputs in training's units. Probabilities stay as they are."""
        if self.examples.has_classes:
            return values.astype(float)
        return (values - self.examples.mean) / self.examples.spread

    def unscaled(self, values: Array) -> Array:
        if self.examples.has_classes:
            return values
        return values * self.examples.spread + self.examples.mean

    def sample(self, encoded: Array, values: Array | None = None) -> Sample:
        cleaned = {c: self.book.inputs[c].cleaned(encoded[:, c]) for c in self.columns}
        x = np.empty((self.n_terms, len(encoded)), dtype=np.float32)
        for term, (column, _, _) in enumerate(self._terms):
            x[term] = np.clip(
                (cleaned[column] - self._origin[term]) / self._unit[term], -_HUGE, _HUGE
            )
        crisp = np.array([cleaned[c] == code for c, code in self._categories], dtype=np.float32)
        y = np.empty((len(encoded), 0)) if values is None else self.scaled(values)
        crisp = crisp.reshape(len(self._categories), len(encoded))
        return Sample(x, crisp, np.ascontiguousarray(y.T, dtype=np.float32))

    def literals(self, centre: Array, log_width: Array, sample: Sample) -> tuple[Array, Array]:
        """Each literal's truth on each row, and each term's distance from its centre in widths."""
        kind = sample.x.dtype
        distance = sample.x - centre.astype(kind)[:, None]
        distance *= np.exp(-log_width).astype(kind)[:, None]
        np.maximum(distance, -self._below, out=distance)
        np.minimum(distance, self._above, out=distance)
        truth = np.empty((self.anything + 1, len(sample)), dtype=kind)
        np.exp(-np.square(distance), out=truth[: self.n_terms])
        truth[self.n_terms : self.n_atoms] = sample.crisp
        np.subtract(1, truth[: self.n_atoms], out=truth[self.n_atoms : -1])
        truth[-1] = 1
        return truth, distance

    def blend(self, votes: Array, values: Array) -> tuple[Array, Array]:
        """Each row's total vote, and the (outputs, rows) mean of the values that it weighs."""
        total = votes.sum(axis=0) + self.otherwise_weight
        rest = (self.otherwise_weight * self.otherwise[:, None]).astype(votes.dtype)
        return total, (values.T.astype(votes.dtype) @ votes + rest) / total

    def centre_limits(self, centre: Array) -> tuple[Array, Array]:
        """How far each centre may move now and stay in order, apart, and in its input's range."""
        room = np.maximum(np.diff(centre) - self._least_gap, 0) / 2
        lower, upper = np.minimum(self._lowest, centre), np.maximum(self._highest, centre)
        lower[1:] = np.maximum(lower[1:], centre[1:] - room)
        upper[:-1] = np.minimum(upper[:-1], centre[:-1] + room)
        return lower, upper

    def allowed_values(self, values: Array) -> Array:
        """The nearest consequents inside the target's range, or that are probabilities."""
        if not self.examples.has_classes:
            return np.clip(values, *self.value_limits)
        descending = -np.sort(-values, axis=-1)
        excess = (descending.cumsum(axis=-1) - 1) / np.arange(1, values.shape[-1] + 1)
        return np.maximum(values - excess.max(axis=-1, keepdims=True), 0)

    def distinct(self, model: Model) -> Model:
        """Of rules with the same conditions, the pinned ones stay, or else the heaviest."""
        kept = self.fixed_conditions[model.slots]
        order = np.lexsort((-model.log_weight, ~kept))
        kept[order[np.unique(model.conditions[order], axis=0, return_index=True)[1]]] = True
        return model.keeping(kept)

    def starting_model(self) -> Model:
        """The book's own rules."""
        rules = self.book.rules
        conditions = np.full((len(rules), self.length), self.anything)
        for row, rule in zip(conditions, rules, strict=True):
            row[: len(rule.conditions)] = sorted(map(self._said.index, rule.conditions))
        log_weight = np.log([rule.weight for rule in rules])
        values = self.scaled(self.book.consequents[:-1])
        slots = np.arange(len(rules))
        return Model(self.start_centre, self.start_log_width, conditions, log_weight, values, slots)

    def book_of(self, model: Model) -> FuzzySystem:
        """The model in the table's names and units, rounded. What is pinned is copied as it is."""
        centres = (model.centre * self._unit + self._origin).tolist()
        widths = (np.exp(model.log_width) * self._unit).tolist()
        moved: dict[int, list[Gaussian]] = {}
        for (column, variable, term), centre, width in zip(
            self._terms, centres, widths, strict=True
        ):
            learned = Gaussian(term.name, centre, width, term.shape)
            moved.setdefault(column, []).append(
                term if term.pinned else rounded_term(variable, learned)
            )
        inputs = (
            replace(v, terms=tuple(moved[c])) if c in moved and isinstance(v, NumberInput) else v
            for c, v in enumerate(self.book.inputs)
        )
        rules = tuple(self._rule(model, rule) for rule in np.argsort(model.slots))
        return replace(self.book, inputs=tuple(inputs), rules=rules, about={})

    def _rule(self, model: Model, rule: int) -> Rule:
        slot = model.slots[rule]
        if self.fixed_values[slot]:
            return replace(self.book.rules[slot], number=int(slot) + 1)
        targets, values = self.book.targets, self.unscaled(model.values[rule])
        consequent = Consequent(
            tuple(targets),
            tuple(rounded_values(targets, values, 3 * self.examples.spread)),
            "cases",
        )
        weight = rounded_weight(math.exp(model.log_weight[rule]))
        if self.fixed_conditions[slot]:
            return replace(
                self.book.rules[slot], consequent=consequent, weight=weight, number=int(slot) + 1
            )
        literals = sorted(
            set(model.conditions[rule].tolist()) - {self.anything}, key=self.owner.__getitem__
        )
        return Rule(
            tuple(self._said[literal] for literal in literals),
            consequent,
            weight,
            number=int(slot) + 1,
        )


def _scales(terms: Sequence[Gaussian]) -> tuple[float, float, float, float]:
    """An input's unit, its limits on widths, and the least gap between its centres."""
    widths, gaps = [term.width for term in terms], np.diff([term.centre for term in terms])
    return (
        float(np.mean(widths)),
        NARROWEST * min(widths),
        WIDEST * max(widths),
        LEAST_GAP * min(gaps),
    )
