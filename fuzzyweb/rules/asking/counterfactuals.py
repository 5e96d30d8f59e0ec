"""The least changes to a row that reach a goal.

Every change of one or two inputs is tried on a grid that holds the knots. Longer ones grow from
the most promising shorter ones, and from rows that are familiar or that fit a rule. The best for
each set of inputs is then drawn back towards the row.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices, Mask
from fuzzyweb.rules.asking.bounds import extreme_row
from fuzzyweb.rules.asking.goals import Goal
from fuzzyweb.rules.asking.profile import read_familiarity, read_profile
from fuzzyweb.rules.asking.rows import decoded, input_named, result_text, value_text
from fuzzyweb.rules.extremes import knots
from fuzzyweb.rules.rounding import decimals_for
from fuzzyweb.rules.rows.matching import match_names
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem, with_value_everywhere
from fuzzyweb.rules.variables import BLANK, CategoryInput, NumberInput

_MOST_FOUND = 5
_GRID, _FINE_GRID = 12, 400  # values of an input, beside others and alone
_PAIRS, _LONGER = 40_000, 8000  # the most rows that are tried for two inputs, and for each more
_MOST_INPUTS = 8  # that a change grows to
_DRAWS, _ZOOMS = 150, (0.5, 0.2, 0.06, 0.02, 0.005)
_SURPRISE = 0.01  # of the output's span: what a unit of surprise costs a row on its way


@dataclass(frozen=True)
class Counterfactuals:
    """Encoded `rows`, and a sentence for each. With no rows, one sentence says why."""

    rows: Array
    sentences: list[str]
    start: Array

    def laid_over(self, book: FuzzySystem, row: pd.DataFrame) -> pd.DataFrame:
        """Copies of the row as it was given, each with its changes."""
        table = row.iloc[[0] * len(self.rows)].reset_index(drop=True)
        cells, labels = decoded(book, self.rows), match_names(book.input_names, row.columns)
        changed = (self.rows != self.start) & ~np.isnan(self.rows)
        for name, own in zip(book.input_names, changed.T, strict=True):
            if own.any():
                label = labels.get(name, name)
                before = table.get(label, pd.Series(np.nan, table.index))
                after = before.astype(object).mask(own, cells[name]).infer_objects()
                is_whole = before.dtype.kind in "iu" and not (after % 1).any()
                table[label] = after.astype(np.int64) if is_whole else after
        return table


def counterfactuals(
    book: FuzzySystem, row: Array, goal: Goal, vary: Sequence[str]
) -> Counterfactuals:
    search = _Search(book, row, goal, [input_named(book, name).name for name in vary])
    if goal.judged(book, results := book.results(row[None]))[0][0]:
        found, sentences = [row], [f"No change is needed: {result_text(book, results[0])}."]
    else:
        found = search.least()
        sentences = [_sentence(book, row, each) for each in found] or [search.why_none()]
    return Counterfactuals(np.reshape(found, (-1, len(row))), sentences, row)


class _Search:
    def __init__(self, book: FuzzySystem, row: Array, goal: Goal, vary: Sequence[str]) -> None:
        self._book, self._row, self._goal = book, row, goal
        self._valued, self._familiarity = with_value_everywhere(book), read_familiarity(book)
        self._free = np.isin(book.input_names, [*vary])
        self._places = np.flatnonzero(self._free).tolist()
        self._is_number = np.array([isinstance(v, NumberInput) for v in book.inputs])
        ranges = [(v.low, v.high) if isinstance(v, NumberInput) else (0, 1) for v in book.inputs]
        self._low, self._high = np.array(ranges, dtype=float).T
        self._spans = self._high - self._low
        self._decimals = np.array([_decimals(book, place) for place in range(len(row))])
        self._start = np.array([v.cleaned(row[[place]])[0] for place, v in enumerate(book.inputs)])
        self._any_reached = False

    def least(self) -> list[Array]:
        """The fewest inputs first. None changes all the inputs of an earlier one."""
        found, seeds = list[Array](), self._seeds()
        for size, (rows, reached) in enumerate(self._by_size(), 1):
            n_before = len(found)
            found = self._with_best(found, rows[reached])
            if (size >= 2 and (n_before or len(found) >= _MOST_FOUND)) or size >= len(self._places):
                break
        if len(found) < _MOST_FOUND:
            found = self._with_best(found, seeds[self._judged(seeds)[0]])
        return found

    def why_none(self) -> str:
        book, goal = self._book, self._goal.text(self._book)
        if self._any_reached:
            return f"No change was found after which {goal}, but for rows unlike any in training."
        if (best := self._extreme()) is None:
            return f"No change was found after which {goal}."
        result = result_text(book, book.results(best[None])[0])
        end = "best" if book.class_target else "most" if self._sign > 0 else "least"
        return (
            f"There is no change within the training ranges after which {goal}: at {end}, {result}."
        )

    def _by_size(self) -> Iterator[tuple[Array, Mask]]:
        """Rows with one change, then with two, and so on, and which of them will do."""
        rows = self._moved(self._row[None], _FINE_GRID)
        yield rows, self._judged(rows)[0]
        rows = self._moved(self._row[None], _GRID)
        n_moves, (reached, gaps) = max(len(rows), 1), self._judged(rows)
        for budget in (_PAIRS, *[_LONGER] * (_MOST_INPUTS - 2)):
            best = np.flatnonzero(~reached)[np.argsort(gaps[~reached], kind="stable")]
            width = budget // n_moves + 1
            rows = self._moved(_distinct(rows[best[: 4 * width]])[:width], _GRID)
            reached, gaps = self._judged(rows)
            yield rows, reached

    def _moved(self, rows: Array, n_values: int) -> Array:
        """Each row with each value of each input that it has not changed yet."""
        parts, changed = [rows[:0]], self._changed(rows)
        for place in self._places:
            values = self._values(place, n_values)
            parts.append(np.repeat(rows[~changed[:, place]], len(values), axis=0))
            parts[-1][:, place] = np.resize(values, len(parts[-1]))
        return np.asfortranarray(np.concatenate(parts))

    def _values(self, place: int, count: int) -> Array:
        variable = self._book.inputs[place]
        if isinstance(variable, CategoryInput):
            values = np.array([code for name, code in variable.codes.items() if name != BLANK])
            conditions = self._book.conditions_on.get(variable.name, [])
            if len(values) > count and conditions:  # one of each kind that the rules tell apart
                truths = np.transpose([c.truth(variable, values) for c in conditions])
                values = values[np.unique(truths, axis=0, return_index=True)[1]]
        else:
            grid = np.linspace(variable.low, variable.high, count)
            values = np.unique(self._rounded(np.append(grid, knots(variable)), place))
        return values[values != self._row[place]].astype(float)

    def _rounded(self, values: Array, place: int) -> Array:
        return np.round(values, self._decimals[place]).clip(self._low[place], self._high[place])

    def _changed(self, rows: Array) -> Mask:
        return (rows != self._row) & ~np.isnan(rows)

    def _distances(self, rows: Array) -> Array:
        """The number of changes decides, and then their shares of the inputs' ranges."""
        sizes = np.where(self._is_number, np.abs(rows - self._start) / self._spans, 0.5)
        return np.where(self._changed(rows), len(self._row) + sizes, 0).sum(axis=1)

    def _judged(self, rows: Array) -> tuple[Mask, Array]:
        """Whether each row will do, and how far it is from that."""
        reached, gaps = self._goal.judged(self._book, self._valued.results(rows))
        reached &= ~self._book.in_hole(rows)
        self._any_reached |= bool(reached.any())
        if self._familiarity:
            excess = self._familiarity.excess(self._book, rows)
            reached, gaps = reached & (excess <= 0), gaps + _SURPRISE * excess.clip(0)
        return reached, gaps

    def _with_best(self, found: list[Array], rows: Array) -> list[Array]:
        """With the least of these for each new set of inputs, as far as they are needed."""
        rows = rows[np.argsort(self._distances(rows), kind="stable")]
        changed = self._changed(rows)
        for known in found:
            is_new = ~changed[:, self._changed(known)].all(axis=1)
            rows, changed = rows[is_new], changed[is_new]
        for _ in range(_MOST_FOUND - len(found) + 1):
            if len(rows):
                found = [*found, self._drawn_back(rows[0])]
                is_new = ~changed[:, self._changed(found[-1])].all(axis=1)
                rows, changed = rows[is_new], changed[is_new]
        kept: list[Array] = []
        for row in sorted(found, key=lambda row: self._distances(row[None])[0]):
            if not any(self._changed(row)[self._changed(other)].all() for other in kept):
                kept.append(row)
        return kept[:_MOST_FOUND]

    def _drawn_back(self, best: Array) -> Array:
        """Nearer to the row, by ever smaller random steps. An input may go all the way back."""
        random = np.random.default_rng(0)
        for zoom in (*_ZOOMS[:1] * int(self._changed(best).sum() - 2), *_ZOOMS):
            rows, changed = np.tile(best, (_DRAWS, 1)), np.flatnonzero(self._changed(best))
            for place in changed[self._is_number[changed]]:
                step = max(
                    zoom * abs(best[place] - self._start[place]), 10.0 ** -self._decimals[place]
                )
                moves = random.uniform(-1, 1, _DRAWS) * step * (random.random(_DRAWS) < 0.7)
                rows[:, place] = self._rounded(best[place] + moves, place)
            undone = np.resize(changed, _DRAWS // 3)
            rows[np.arange(len(undone)), undone] = self._row[undone]
            rows = np.vstack([best, rows[self._judged(rows)[0]]])
            best = rows[self._distances(rows).argmin()]
        return best

    def _seeds(self) -> Array:
        """Rows that short steps may not lead to: the best of all, and those that fit a rule."""
        book, seeds = self._book, [self._row]
        for rule in book.rules[: _LONGER // _GRID]:
            seeds.append(self._row.copy())
            for condition in rule.conditions:
                place = book.place_of(condition.input)
                if self._free[place]:
                    values = np.append(self._row[place], self._values(place, _GRID))
                    seeds[-1][place] = values[condition.truth(book.inputs[place], values).argmax()]
        rows = np.array(seeds if (best := self._extreme()) is None else [*seeds, best])
        if self._familiarity:
            drawn = self._familiarity.draws(book, self._row, self._free, _LONGER // 5)
            rows = np.vstack([rows, drawn])
        for place in np.flatnonzero(self._free & self._is_number).tolist():
            moved = self._changed(rows)[:, place]
            rows[moved, place] = self._rounded(rows[moved, place], place)
        return rows

    @property
    def _sign(self) -> int:
        own = self._book.results(self._row[None])[0, self._goal.output]
        return -1 if own > self._goal.high else 1

    def _extreme(self) -> Array | None:
        """The row that goes furthest towards the goal, where that can be found exactly."""
        book, values = self._book, {}
        if self._free[[*map(book.place_of, book.last_values.values())]].any():
            return None
        for place, variable in enumerate(book.inputs):
            others = (
                knots(variable) if isinstance(variable, NumberInput) else self._values(place, 0)
            )
            values[variable.name] = np.append(self._row[place], others if self._free[place] else [])
        try:
            return extreme_row(book, values, self._goal.output, self._sign)
        except FuzzywebError:
            return None


def _distinct(rows: Array) -> Array:
    """The same changes can be made in any order."""
    keys = np.nan_to_num(rows) @ np.random.default_rng(0).random(rows.shape[1])
    first: Indices = np.unique(keys, return_index=True)[1]
    return rows[np.sort(first)]


def _decimals(book: FuzzySystem, place: int) -> int:
    """Of a changed value. Whole numbers stay whole."""
    variable, profile = book.inputs[place], read_profile(book)
    if not isinstance(variable, NumberInput):
        return 0
    decimals = decimals_for(min(variable.high - variable.low, 1e100) / 3, 3)
    if profile and variable.name in profile.marginals:
        is_whole = profile.marginals[variable.name].is_whole
    else:
        is_whole = not (knots(variable) % 1).any() and variable.high - variable.low > 1
    return 0 if is_whole else max(decimals, 0)


def _sentence(book: FuzzySystem, row: Array, changed: Array) -> str:
    moves = (
        f"{name_text(v.name)} from {value_text(v, old)} to {value_text(v, new)}"
        for v, old, new in zip(book.inputs, row, changed, strict=True)
        if old != new and not np.isnan(new)
    )
    result = result_text(book, book.results(changed[None])[0])
    return f"Change {' and '.join(moves)}: {result}."
