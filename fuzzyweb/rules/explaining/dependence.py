"""Each input's effect, as partial dependence: the mean prediction with the input set to a value."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.explaining.importance import Importance
from fuzzyweb.rules.rule import Condition, Rule, Truths
from fuzzyweb.rules.spelling import brief_text, grouped_text, listed, name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import BLANK, CategoryInput, NumberInput

_BACKGROUND_ROWS = 96
_RAKINGS = 4
_DAMPING = 0.01  # or a rare condition would put all the weight on a few rows
_CURVE_POINTS = 25
_BINS = 24
_MOST_BARS = 12
_MOST_CLASSES = 6


@dataclass(frozen=True)
class Curve:
    """The mean prediction of one target, or probability of one class, at each point or bar.

    `given` is empty for the mean over all rows, or says where the partner input is held.
    `blank` is the mean for a blank number, if a rule speaks of that. `low` and `high` are the least
    and greatest of the refits' values, if the book has refits.
    """

    output: str
    given: str
    values: list[float]
    blank: float | None = None
    low: list[float] = field(default_factory=list)
    high: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class InputEffect:
    """Curves over `x`, or else bars with `labels`.

    `distribution` is the share of the rows in each bar, or in equal bins from x[0] to x[-1].
    `partner` is the input with which this one shares its most important rules, if any.
    `commonest` is the category of most rows, and None for a number.
    """

    input: str
    importance: float
    x: list[float]
    labels: list[str]
    distribution: list[float]
    partner: str | None
    curves: list[Curve]
    probabilities: bool = False
    commonest: str | None = None


def input_effects(
    book: FuzzySystem, rows: Array, weights: Array | None = None, refits: Sequence[FuzzySystem] = ()
) -> list[InputEffect]:
    """One for each input that the rules use, the most important first."""
    return effects_of(Importance(book, rows, weights), refits) if book.rules else []


def effects_of(importance: Importance, refits: Sequence[FuzzySystem] = ()) -> list[InputEffect]:
    dependence = _PartialDependence(importance, refits)
    ranked = sorted(importance.of_inputs.items(), key=lambda pair: -pair[1])
    return [dependence.effect(*pair) for pair in ranked]


class _PartialDependence:
    def __init__(self, importance: Importance, refits: Sequence[FuzzySystem]) -> None:
        book, sample = self.book, self.sample = importance.book, importance.sample
        self.rule_importance = importance.of_rules
        chosen, self.weights = _background(importance)
        self.background = book.truths(sample[chosen])
        self.refits = [(refit, refit.truths(importance.whole_rows(chosen))) for refit in refits]

    def effect(self, name: str, importance: float) -> InputEffect:
        points, labels, distribution = self._axis(name)
        has_blank = not labels and (name, BLANK) in self.book.used_terms
        tried = np.append(points, [np.nan] * has_blank)
        truths = self.book.truths_on(name, tried[:, None])
        means = {"": self._means(truths, len(tried))}
        outputs = self._outputs(name, means[""])
        partner = self._partner(name)
        if partner:
            for given, value in self._partner_values(partner, name).items():
                held = self.book.truths_on(partner, np.array([value], dtype=float))
                means[given] = self._means(truths | held, len(tried))
        ends = self._refits_ends(name, points)
        curves = [
            Curve(
                self.book.output_names[output],
                given,
                mean[: len(points), output].tolist(),
                float(mean[-1, output]) if has_blank else None,
                *(end[:, output].tolist() for end in ends if not given),
            )
            for given, mean in means.items()
            for output in (outputs[:1] if given and self.book.class_target else outputs)
        ]
        x = [] if labels else points.tolist()
        is_classes, commonest = bool(self.book.class_target), self._commonest(name)
        shares = distribution.tolist()
        return InputEffect(
            name, importance, x, labels, shares, partner, curves, is_classes, commonest
        )

    def _commonest(self, name: str) -> str | None:
        variable = self.book.input(name)
        if not isinstance(variable, CategoryInput):
            return None
        return variable.categories[int(self._category_shares(variable).argmax())]

    def _means(self, truths: Truths, n_points: int) -> Array:
        """(points, outputs), with these truths in place of the background's."""
        shape = (n_points, _BACKGROUND_ROWS)
        return self.weights @ self.book.evaluate_truths(self.background | truths, shape)

    def _refits_ends(self, name: str, points: Array) -> list[Array]:
        """The least and the greatest of the refits' means, each (points, outputs)."""
        shape, means = (len(points), _BACKGROUND_ROWS), []
        for refit, background in self.refits:
            moved = refit.truths_on(name, points[:, None]) if name in refit.conditions_on else {}
            means.append(self.weights @ refit.evaluate_truths(background | moved, shape))
        return [np.min(means, axis=0), np.max(means, axis=0)] if means else []

    def _outputs(self, name: str, means: Array) -> list[int]:
        """The targets that the input's rules speak of, or the classes that it moves most."""
        if not self.book.class_target:
            if self.book.averages:
                return list(range(means.shape[1]))
            values = [rule.values for rule in self._rules_on(name)]
            return np.flatnonzero(np.any(values, axis=0)).tolist() or [0]
        if means.shape[1] == 2:
            return [self.book.focus]
        return np.argsort(-np.ptp(means, axis=0), kind="stable")[:_MOST_CLASSES].tolist()

    def _rules_on(self, name: str) -> list[Rule]:
        return [r for r in self.book.rules if any(c.input == name for c in r.conditions)]

    def _partner(self, name: str) -> str | None:
        shared: dict[str, float] = {}
        for rule, importance in zip(self.book.rules, self.rule_importance, strict=True):
            named = [condition.input for condition in rule.conditions]
            for other in named * (name in named):
                shared[other] = shared.get(other, 0) + importance
        shared.pop(name, None)
        return max(shared, key=shared.__getitem__, default=None)

    def _partner_values(self, partner: str, name: str) -> dict[str, float]:
        """Up to three values of the partner that the rules which name both inputs tell apart."""
        variable = self.book.input(partner)
        conditions = [c for r in self._rules_on(name) for c in r.conditions if c.input == partner]
        if isinstance(variable, CategoryInput):
            groups = self._groups(variable, conditions)[:3]
            opening = f"{name_text(partner)} IS "
            return {opening + "ONE OF " * (len(g) > 1) + _label(variable, g): g[0] for g in groups}
        values = {term.name: term.centre for term in variable.terms}
        if not variable.clamps:
            values = {name: min(max(x, variable.low), variable.high) for name, x in values.items()}
        if any(condition.term == BLANK for condition in conditions):
            values[BLANK] = np.nan
        truths = np.array([c.truth(variable, np.array([*values.values()])) for c in conditions])
        told_apart = np.sort(np.unique(truths.T, axis=0, return_index=True)[1])
        chosen = [[*values][told_apart[place]] for place in (0, len(told_apart) // 2, -1)]
        held = {str(Condition(partner, (term,))): values[term] for term in chosen}
        if len(held) > 1:
            return held
        ends = {variable.low, variable.high, *held.values()}
        return {f"{name_text(partner)} = {brief_text(value)}": value for value in sorted(ends)}

    def _axis(self, name: str) -> tuple[Array, list[str], Array]:
        """The values to try, their labels if they are bars, and the rows' distribution."""
        variable, column = self.book.input(name), self.sample[:, self.book.place_of(name)]
        if isinstance(variable, NumberInput):
            return _number_axis(variable, column, (name, BLANK) in self.book.used_terms)
        shares = self._category_shares(variable)
        groups = [[code] for code in range(len(shares))]
        if len(groups) > _MOST_BARS:
            groups = self._groups(variable, self.book.conditions_on[name])[:_MOST_BARS]
            if variable.ordered:
                groups = sorted(map(sorted, groups))
        points = np.array([group[0] for group in groups], dtype=float)
        labels = [_label(variable, group) for group in groups]
        return points, labels, np.array([shares[group].sum() for group in groups])

    def _category_shares(self, variable: CategoryInput) -> Array:
        codes = self.sample[:, self.book.place_of(variable.name)]
        counts = np.bincount(codes[codes >= 0].astype(int), minlength=len(variable.categories))
        return counts / len(codes)

    def _groups(self, variable: CategoryInput, conditions: list[Condition]) -> list[list[int]]:
        """The codes of categories that these conditions treat alike, the commonest first."""
        shares = self._category_shares(variable)
        codes = np.argsort(-shares, kind="stable")
        truths = np.array([c.truth(variable, codes.astype(float)) for c in conditions]).T
        groups: dict[bytes, list[int]] = {}
        for code, truth in zip(codes.tolist(), truths, strict=True):
            groups.setdefault(truth.tobytes(), []).append(code)
        return sorted(groups.values(), key=lambda group: -shares[group].sum())


def _background(importance: Importance) -> tuple[Indices, Array]:
    """A few places in the sample, and weights with which they stand for all of it.

    The rows are spread evenly by their prediction. But rows that predict alike can differ in every
    input, and a lopsided choice of them would tilt the other inputs' curves. So they are raked:
    weighted until each condition, and the prediction, has the mean that it has in the sample.
    """
    predicted = importance.outputs[:, importance.book.focus]
    steps = (np.arange(_BACKGROUND_ROWS) + 0.5) * len(predicted) / _BACKGROUND_ROWS
    places = np.argsort(predicted, kind="stable")[steps.astype(int)]
    traits = [predicted / (np.ptp(predicted) or 1), *importance.truths.values()]
    gaps = np.array([trait[places] - trait.mean() for trait in traits])
    weights = np.full(len(places), 1 / len(places))
    for _ in range(_RAKINGS):
        spread = (gaps * weights) @ gaps.T + _DAMPING * np.eye(len(gaps))
        weights *= np.exp(np.clip(-np.linalg.solve(spread, gaps @ weights) @ gaps, -1, 1))
        weights /= weights.sum()
    return places, weights


def _label(variable: CategoryInput, codes: list[int]) -> str:
    return listed([variable.categories[code] or "blank" for code in codes], most=3, spell=str)


def _number_axis(
    variable: NumberInput, column: Array, speaks_of_blank: bool
) -> tuple[Array, list[str], Array]:
    """A curve, or a bar for each term if a straight axis would show nothing between them."""
    blank = variable.is_blank(column)
    values = variable.cleaned(column[~blank])
    centres = np.clip([term.centre for term in variable.terms], variable.low, variable.high)
    # The far tails are left out, or one wild value would squeeze the rest into a corner.
    ends = [*centres, *(np.quantile(values, [0.002, 0.998]) if len(values) else ())]
    low, high = (min(ends), max(ends)) if len(set(ends)) > 1 else (variable.low, variable.high)
    counts = np.histogram(np.clip((values - low) / (high - low), 0, 1), _BINS, (0, 1))[0]
    if len(centres) == 2 and len(values) and np.isin(values, centres).all():
        labels = [*variable.term_names]
    elif variable.order and counts[0] > len(values) / 2 and centres[1] < low + (high - low) / 100:
        labels = [f"{term.name} (at {grouped_text(term.centre)})" for term in variable.terms]
    else:
        return np.union1d(np.linspace(low, high, _CURVE_POINTS), centres), [], counts / len(column)
    nearest = np.argmax([term.membership(values) for term in variable.terms], axis=0)
    counts = np.bincount(nearest, minlength=len(centres))
    if speaks_of_blank:
        centres, counts = np.append(centres, np.nan), np.append(counts, blank.sum())
        labels.append("blank")
    return centres, labels, counts / len(column)
