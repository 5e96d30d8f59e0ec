"""What each picture shows, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from fuzzyweb.rules.consequents import Said
from fuzzyweb.rules.explaining.dependence import Curve, InputEffect
from fuzzyweb.rules.explaining.waterfall import Waterfall
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.shapes import Shape, grid_with_corners
from fuzzyweb.rules.spelling import brief_text, share_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import NumberInput

# Mid tones, which stand out from both a light and a dark background.
MAIN, RISE, FALL, NEUTRAL = "#8566e8", "#d9722b", "#3b86dd", "#8a8a96"
SERIES = ("#3b86dd", "#1a9e85", "#d9722b", "#c957a8", "#a08a12", "#dd5a5f", "#5aa13a")

_MOST_STEPS = 16


@dataclass(frozen=True)
class Line:
    """A line without a label is left out of the legend. A band runs from `low` to `high`."""

    label: str
    colour: str
    x: Sequence[float]
    y: Sequence[float]
    dashed: bool = False
    dotted_at: Sequence[float] = ()  # the sizes of dots on its points, from 0 to 1
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class Histogram:
    low: float
    high: float
    shares: Sequence[float]


@dataclass(frozen=True)
class LineChart:
    title: str
    x_label: str
    y_label: str
    lines: list[Line]
    rows: Histogram | None = None
    x_percent: bool = False
    y_percent: bool = False
    extent: Sequence[float] = ()  # values that the y axis must hold, besides those of the lines


@dataclass(frozen=True)
class Bar:
    """A bar with no length is drawn as a mark. `dots` follow the chart's `legend`.

    A `whisker` has a least and a greatest value.
    """

    label: str
    note: str
    start: float
    end: float
    colour: str
    dots: Sequence[float] = ()
    whisker: Sequence[float] = ()


@dataclass(frozen=True)
class BarChart:
    title: str
    x_label: str
    bars: list[Bar]
    x_percent: bool = False
    legend: list[tuple[str, str]] = field(default_factory=list)  # labels and colours
    extent: Sequence[float] = ()  # values that the axis must hold, besides those of the bars


Chart: TypeAlias = LineChart | BarChart


def book_charts(
    book: FuzzySystem, effects: Sequence[InputEffect]
) -> tuple[list[Chart], list[Chart]]:
    """The charts of these effects, and those of the used inputs' terms, in the same order."""
    measured = {effect.input: effect for effect in effects}
    used = [variable.name for variable in book.used_inputs]
    names = [name for name in dict.fromkeys([*measured, *used]) if name in used]
    terms = [terms_chart(book, name, measured.get(name)) for name in names]
    terms += (output_chart(book, output) for output in book.outputs if output.is_fuzzy)
    drawn = [chart for effect in effects for chart in effect_charts(effect, effects)]
    return drawn, [chart for chart in terms if chart]


def terms_chart(
    book: FuzzySystem, name: str, effect: InputEffect | None = None
) -> LineChart | None:
    """The terms of a number input, over its rows if its effect is given.

    Words that say it all, such as categories, need no picture.
    """
    variable = book.input(name)
    if not isinstance(variable, NumberInput) or not any(
        book.term_meaning(name, term) for term in variable.term_names
    ):
        return None
    rows = _histogram(effect) if effect and effect.x else None
    low, high = (rows.low, rows.high) if rows else (variable.low, variable.high)
    corners = np.clip([place for term in variable.terms for place in term.places], low, high)
    x = np.union1d(np.linspace(low, high, 2 if variable.order else 80), corners)
    lines = [
        Line(
            ": ".join(filter(None, (term.name, book.term_meaning(name, term.name)))),
            SERIES[place % len(SERIES)],
            x.tolist(),
            term.membership(x).tolist(),
        )
        for place, term in enumerate(variable.terms)
    ]
    return LineChart(f"Terms of {name}", name, "membership", lines, rows, y_percent=True)


def output_chart(book: FuzzySystem, output: Output) -> LineChart:
    """The terms of a Mamdani output."""
    terms = [term for term in output.terms if isinstance(term, Shape)]
    x = grid_with_corners((p for term in terms for p in term.places), output.low, output.high, 80)
    lines = [
        Line(
            f"{term.name}: {book.said_meaning(Said(output.name, term.name))}",
            SERIES[place % len(SERIES)],
            x.tolist(),
            term.membership(x).tolist(),
        )
        for place, term in enumerate(terms)
    ]
    title = f"Terms of {output.name}"
    return LineChart(title, output.name, "membership", lines, None, y_percent=True)


def effect_charts(effect: InputEffect, among: Sequence[InputEffect] = ()) -> list[Chart]:
    """One for each target. Classes share one, and a second shows how a partner changes it.

    Each has the scale of all the effects that it stands `among`, so steeper means larger.
    """
    outputs = dict.fromkeys(curve.output for curve in effect.curves)
    groups = [[curve for curve in effect.curves if curve.output == name] for name in outputs]
    if effect.probabilities and len(groups) > 1:
        groups = [[group[0] for group in groups], *(group for group in groups if len(group) > 1)]
    return [
        replace(_effect_chart(effect, group), extent=_extent(group[0].output, [effect, *among]))
        for group in groups
    ]


def _extent(output: str, effects: Sequence[InputEffect]) -> tuple[float, float]:
    """The least and the greatest value of one target, or of any class's probability."""
    curves = [c for e in effects for c in e.curves if e.probabilities or c.output == output]
    values = [v for c in curves for v in (*c.values, *c.low, *c.high, c.blank) if v is not None]
    return min(values), max(values)


def _effect_chart(effect: InputEffect, curves: list[Curve]) -> Chart:
    title = f"{effect.input}: importance {share_text(effect.importance)}"
    one_output = len({curve.output for curve in curves}) == 1
    quantity = curves[0].output
    if effect.probabilities:
        quantity = f"probability of {quantity}" if one_output else "probability"
    if curves[0].low:
        quantity += ", with the refits' range"
    labels = [curve.given or "all rows" if one_output else curve.output for curve in curves]
    colours = [MAIN, *SERIES[1:], SERIES[0]]  # blue comes last, being nearest to MAIN
    if effect.labels:
        return _effect_bars(
            effect, curves, title, quantity, list(zip(labels, colours, strict=False))
        )
    lines = [
        Line(label if len(curves) > 1 else "", colour, effect.x, c.values, low=c.low, high=c.high)
        for label, colour, c in zip(labels, colours, curves, strict=False)
    ]
    if (blank := curves[0].blank) is not None:
        label = "when blank" if one_output else f"{curves[0].output}, when blank"
        lines.append(Line(label, MAIN, [effect.x[0], effect.x[-1]], [blank] * 2, dashed=True))
    rows = _histogram(effect)
    return LineChart(title, effect.input, quantity, lines, rows, y_percent=effect.probabilities)


def _effect_bars(
    effect: InputEffect,
    curves: list[Curve],
    title: str,
    quantity: str,
    legend: list[tuple[str, str]],
) -> BarChart:
    """Bars start from the mean over the rows, so that they show each value's effect."""
    values = curves[0].values
    mean = float(np.average(values, weights=np.add(effect.distribution, 1e-12)))
    span = max(values) - min(values)
    bars = [
        Bar(
            label,
            f"{_value_text(value, span, effect.probabilities)} · {share_text(share)} of rows",
            mean,
            value,
            MAIN,
            [curve.values[place] for curve in curves[1:]],
            [end[place] for end in (curves[0].low, curves[0].high) if end],
        )
        for place, (label, value, share) in enumerate(
            zip(effect.labels, values, effect.distribution, strict=True)
        )
    ]
    return BarChart(title, quantity, bars, effect.probabilities, legend if len(curves) > 1 else [])


def _histogram(effect: InputEffect) -> Histogram:
    return Histogram(effect.x[0], effect.x[-1], effect.distribution)


def waterfall_chart(fall: Waterfall) -> BarChart:
    """The smallest steps of a long one are gathered into one bar."""
    span = np.ptp([fall.start, *(step.after for step in fall.steps)])
    start, result = (_value_text(v, span, fall.probabilities) for v in (fall.start, fall.result))
    of_rules = [step for step in fall.steps if step.number is not None]
    small = sorted(of_rules, key=lambda step: -abs(step.after - step.before))[_MOST_STEPS:]
    moves = [
        (f"{step.number}. {step.label}", step.change, step.after - step.before)
        for step in of_rules
        if step not in small
    ]
    if small:
        moves.append((f"{len(small)} more", "", sum(step.after - step.before for step in small)))
    moves += [(s.label, s.change, s.after - s.before) for s in fall.steps if s.number is None]
    bars = [Bar(fall.start_label, start, fall.start, fall.start, NEUTRAL)]
    for label, change, move in moves:
        level = bars[-1].end
        bars.append(Bar(label, change, level, level + move, RISE if move > 0 else FALL))
    bars.append(Bar("Prediction", result, fall.result, fall.result, MAIN))
    quantity = f"probability of {fall.output}" if fall.probabilities else fall.output
    return BarChart(f"From {start} to {result}", quantity, bars, fall.probabilities)


def calibration_chart(
    predicted: Sequence[float], observed: Sequence[float], counts: Sequence[float], label: str
) -> LineChart:
    """Bins of rows by predicted probability. A dot's area follows its count."""
    sizes = np.sqrt(np.divide(counts, max([*counts, 1]))).tolist()
    lines = [
        Line("perfectly calibrated", NEUTRAL, [0, 1], [0, 1], dashed=True),
        Line(label, MAIN, predicted, observed, dotted_at=sizes),
    ]
    labels = ("Calibration", "predicted probability", "observed share")
    return LineChart(*labels, lines, x_percent=True, y_percent=True)


def _value_text(value: float, span: float, is_probability: bool) -> str:
    return share_text(value) if is_probability else brief_text(value, 10 * span)
