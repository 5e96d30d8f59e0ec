"""Which slice of the inputs the panels show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from msgspec import field

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.explaining.importance import Importance
from fuzzyweb.rules.rule import Condition
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, UNSEEN, Input, NumberInput
from fuzzyweb.web.messages import Count, Message, Number, Value
from fuzzyweb.web.sources.axes import two_valued
from fuzzyweb.web.sources.dataset import Dataset, sample

LEAD = 2
"""In rules, over an input that would take the place of one on an axis."""
_MEASURED_ROWS = 2000
_MOST_WORK = 4000  # rules × outputs × inputs whose importance takes only milliseconds


class ChangeView(Message, frozen=True):
    x: str | None = None
    y: str | None = None
    follow: bool | None = None
    output: Count | None = None
    at: dict[str, Number | str] = field(default_factory=dict)


@dataclass(frozen=True)
class View:
    """`axes` are one or two places among the inputs. `at` is an encoded row, for the others."""

    axes: tuple[int, ...]
    at: tuple[float, ...]
    output: int = 0
    follow: bool = True
    two_valued: tuple[bool, ...] = ()
    """For each input, whether it would make a poor axis."""
    chosen_for: tuple[tuple[Condition, ...], ...] = ()
    """The conditions of the finished book that chose the axes. An edited number moves no axis."""

    @classmethod
    def of(cls, dataset: Dataset) -> "View":
        poor = two_valued(dataset)
        ranked = sorted(range(len(poor)), key=lambda place: poor[place])
        return cls(tuple(sorted(ranked[:2])), dataset.typical_row, two_valued=poor)

    def following(self, book: FuzzySystem, finished: bool, dataset: Dataset) -> "View":
        """The most important inputs of a finished book, or else the most used.

        In mid-run those on the axes have a lead, so they do not flicker. At the end a tie goes to
        the input in the shorter and heavier rules, where it decides more. An input with two values
        comes last, unless the rules name no other kind.
        """
        if not self.follow or len(book.inputs) <= 2:
            return self
        wording = tuple(rule.conditions for rule in book.rules) if finished else ()
        if wording and wording == self.chosen_for:
            return self
        importance = _importance(book, dataset) if wording else {}
        places = range(len(book.inputs))
        uses, say = [0] * len(places), [0.0] * len(places)
        for rule in book.rules:
            for condition in rule.conditions:
                place = book.input_names.index(condition.input)
                uses[place] += 1
                say[place] += finished * rule.weight / len(rule.conditions)
        has_choice = any(uses[p] and not self.two_valued[p] for p in places)
        poor = [self.two_valued[p] and (has_choice or not uses[p]) for p in places]
        for place in () if finished else self.axes:
            uses[place] += LEAD * bool(uses[place])
        merit = [importance.get(name, 0) for name in book.input_names] if importance else uses
        ranked = sorted(places, key=lambda p: (poor[p], -merit[p], -say[p], p not in self.axes))
        return replace(self, axes=tuple(sorted(ranked[:2])), chosen_for=wording)

    def changed(self, change: ChangeView, dataset: Dataset) -> "View":
        axes = list(self.axes)
        for side, name in enumerate((change.x, change.y)):
            if name is None:
                continue
            if side == len(axes):
                raise FuzzywebError("With one input there is no second axis.")
            place = dataset.place_of(name)
            axes = [axes[side] if other == place else other for other in axes]
            axes[side] = place
        output = self.output if change.output is None else change.output
        if output >= len(dataset.targets):
            raise FuzzywebError(f"There are {len(dataset.targets)} target(s) to show.")
        picked = change.x is not None or change.y is not None
        follow = not picked and (self.follow if change.follow is None else change.follow)
        at = row_with(self.at, change.at, dataset)
        if None in map(decoded_row(dataset.inputs, at).get, change.at):
            raise FuzzywebError("The panels can only be set to a category that training met.")
        kept = self.chosen_for if follow else ()
        return replace(self, axes=tuple(axes), at=at, output=output, follow=follow, chosen_for=kept)

    def through(self, row: Array, dataset: Dataset) -> "View":
        """The slice that an encoded row lies on, as the terms see it."""
        cells = (variable.cleaned(row[[place]])[0] for place, variable in enumerate(dataset.inputs))
        at = [
            old if _decoded(variable, cell) is None else float(cell)
            for variable, cell, old in zip(dataset.inputs, cells, self.at, strict=True)
        ]
        return replace(self, at=tuple(at))


def row_with(
    row: Iterable[float], values: Mapping[str, Value], dataset: Dataset
) -> tuple[float, ...]:
    """An encoded row, with the user's values for some inputs."""
    cells = list(row)
    for name, value in values.items():
        place = dataset.place_of(name)
        cells[place] = _encoded(dataset.inputs[place], value)
    return tuple(cells)


def decoded_row(inputs: Iterable[Input], row: Iterable[float]) -> dict[str, Value]:
    """An encoded row as the user knows it. None is a blank or an unseen category."""
    return {v.name: _decoded(v, cell) for v, cell in zip(inputs, row, strict=True)}


def _decoded(variable: Input, cell: float) -> Value:
    if isinstance(variable, NumberInput):
        return None if np.isnan(cell) else float(cell)
    return variable.categories[int(cell)] if cell >= 0 else None


def _importance(book: FuzzySystem, dataset: Dataset) -> dict[str, float]:
    """Empty if there are no rows to measure it on, or if that would hold up other tabs."""
    work = len(book.rules) * len(book.output_names) * len(book.conditions_on)
    if not dataset.split or dataset.system or work > _MOST_WORK:
        return {}
    part = sample(dataset.split.training, _MEASURED_ROWS)
    return Importance(book, part.rows, part.weights).of_inputs


def _encoded(variable: Input, value: Value) -> float:
    if isinstance(variable, NumberInput):
        if isinstance(value, str):
            raise FuzzywebError(f"{name_text(variable.name)} takes a number.")
        return np.nan if value is None else value
    if isinstance(value, float):
        raise FuzzywebError(f"{name_text(variable.name)} takes the name of a category.")
    category = value or BLANK
    return variable.codes.get(category, UNSEEN)
