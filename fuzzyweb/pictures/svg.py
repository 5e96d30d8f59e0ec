"""Charts as SVG, with no script and no style sheet. Their text takes the page's own colour."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from fuzzyweb.pictures import charts
from fuzzyweb.pictures.charts import Bar, BarChart, Chart, Histogram, Line, LineChart
from fuzzyweb.pictures.markup import element, markup
from fuzzyweb.rules.explaining.dependence import InputEffect
from fuzzyweb.rules.explaining.waterfall import Waterfall
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.spelling import grouped_text
from fuzzyweb.rules.system import FuzzySystem

NARROW, WIDE = 340, 560

_FONT, _LEADING = 12, 15
_LETTER = 6.8  # a generous mean width, since text cannot be measured without a browser
_MARGIN, _KEY_WIDTH = 4, 24
_PLOT_HEIGHT, _ROWS_HEIGHT = 120, 22
_MOST_LINES = 4


def terms_svg(book: FuzzySystem, name: str, effect: InputEffect | None = None) -> str:
    """Empty for an input that has no terms to draw."""
    chart = charts.terms_chart(book, name, effect)
    return markup(drawn(chart)) if chart else ""


def output_svg(book: FuzzySystem, output: Output) -> str:
    """Empty for an output whose terms are numbers."""
    return markup(drawn(charts.output_chart(book, output))) if output.is_fuzzy else ""


def effect_svg(effect: InputEffect, among: Sequence[InputEffect] = ()) -> str:
    return markup(*map(drawn, charts.effect_charts(effect, among)))


def waterfall_svg(fall: Waterfall, width: int = WIDE) -> str:
    return markup(drawn(charts.waterfall_chart(fall), width))


def calibration_svg(
    predicted: Sequence[float], observed: Sequence[float], counts: Sequence[float], label: str
) -> str:
    return markup(drawn(charts.calibration_chart(predicted, observed, counts, label)))


def drawn(chart: Chart, width: int = NARROW) -> Element:
    canvas = _Canvas(width)
    canvas.paragraph(chart.title, font_weight="600")
    if isinstance(chart, LineChart):
        _draw_lines(canvas, chart)
    else:
        _draw_bars(canvas, chart)
    height = math.ceil(canvas.y) + 2 * _MARGIN
    return element(
        "svg",
        element("title", chart.title),
        *canvas.parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=str(width),
        role="img",
        fill="currentColor",
        font_family="system-ui, sans-serif",
        font_size=_FONT,
        style="max-width: 100%; height: auto; vertical-align: top",
    )


class _Axis:
    """Maps values to pixels, with round ticks that are far enough apart for their labels."""

    def __init__(self, values: Iterable[float], percent: bool, most_ticks: int = 6) -> None:
        values = list(values)
        low, high = min(values), max(values)
        if high - low <= 1e-9 * max(abs(low), abs(high), 1e-200):
            margin = abs(low) / 10 or 1
            low, high = low - margin, high + margin
            low, high = (max(low, 0), min(high, 1)) if percent else (low, high)
        self.low, self.high, self.percent = low, high, percent
        self.start, self.end = 0.0, 1.0
        self.ticks = self._ticks(most_ticks)

    def _ticks(self, most: int) -> dict[float, str]:
        exponent = math.floor(math.log10(self.high - self.low))
        ticks: list[float] = []
        for size, power in ((5, -2), (1, -1), (2, -1), (5, -1), (1, 0), (2, 0), (5, 0)):
            step = size * 10.0 ** (exponent + power)
            counts = range(
                math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1
            )
            if len(counts) < 2:
                break
            ticks = [float(f"{count * size}e{exponent + power}") for count in counts]
            if len(ticks) <= most:
                break
        if len(ticks) > most:
            ticks = [ticks[0], ticks[-1]]
        return {tick: self._text(tick) for tick in ticks}

    def _text(self, tick: float) -> str:
        if self.percent:
            return f"{100 * tick:.10g}%"
        if max(-self.low, self.high) >= 1e9:
            return np.format_float_scientific(tick, trim="-") if tick else "0"
        return grouped_text(tick) if max(-self.low, self.high) >= 1e4 else f"{tick:.12g}"

    @property
    def label_width(self) -> float:
        return _LETTER * max(map(len, self.ticks.values()))

    def across(self, start: float, end: float) -> None:
        """Lay it from left to right."""
        self.start, self.end = start, end
        self.ticks = self._ticks(max(2, min(6, int((end - start) / (self.label_width + 16)))))

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)


class _Canvas:
    """Filled from the top down. `y` is how far."""

    def __init__(self, width: int) -> None:
        self.width, self.y = width, 0.0
        self.parts: list[Element] = []

    def add(self, tag: str, *text: str, **attributes: str | float) -> None:
        self.parts.append(element(tag, *text, **attributes))

    def rule(self, x1: float, y1: float, x2: float, y2: float, opacity: float = 0.15) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke="currentColor", opacity=opacity)

    def paragraph(
        self, text: str, x: float = _MARGIN, room: float = 0, **style: str | float
    ) -> None:
        letters = (room or self.width - x - _MARGIN) / _LETTER * _narrowness(text)
        lines = textwrap.wrap(text, max(int(letters), 4), max_lines=_MOST_LINES, placeholder="…")
        for line in lines or [""]:
            self.y += _LEADING
            self.add("text", line, x=x, y=self.y - 3, **style)

    def x_axis(self, axis: _Axis, label: str) -> None:
        self.rule(axis.start, self.y, axis.end, self.y, 0.5)
        for tick, text in axis.ticks.items():
            self.rule(axis(tick), self.y, axis(tick), self.y + 3, 0.5)
            half = _LETTER * len(text) / 2
            x = min(max(axis(tick), half), self.width - half)
            self.add("text", text, x=x, y=self.y + _LEADING, text_anchor="middle", opacity=0.8)
        self.y += _LEADING + 3
        middle, room = (axis.start + axis.end) / 2, axis.end - axis.start
        self.paragraph(label, middle, room, text_anchor="middle", opacity=0.8)


def _narrowness(text: str) -> float:
    """Chinese, Japanese and Korean letters are about twice as wide as others."""
    return len(text) / sum(1 + (letter >= "\u2e80") for letter in text) if text else 1


def _stroke(colour: str, dashed: bool) -> dict[str, str | float]:
    dashes = "4 3" if dashed else "none"
    return {"fill": "none", "stroke": colour, "stroke_width": 2, "stroke_dasharray": dashes}


def _draw_lines(canvas: _Canvas, chart: LineChart) -> None:
    canvas.paragraph(chart.y_label, opacity=0.8)
    x = _Axis((value for line in chart.lines for value in line.x), chart.x_percent)
    values = (value for line in chart.lines for value in (*line.y, *line.low, *line.high))
    y = _Axis([*values, *chart.extent], chart.y_percent)
    x.across(max(y.label_width, 4 * _LETTER) + 14, canvas.width - 4 * _MARGIN)
    y.start, y.end = canvas.y + 10 + _PLOT_HEIGHT, canvas.y + 10
    for tick, text in y.ticks.items():
        canvas.rule(x.start, y(tick), x.end, y(tick))
        canvas.add("text", text, x=x.start - 6, y=y(tick) + 4, text_anchor="end", opacity=0.8)
    for line in (line for line in chart.lines if line.low):
        edge = [
            *zip(line.x, line.low, strict=True),
            *zip(line.x[::-1], line.high[::-1], strict=True),
        ]
        text = " ".join(f"{x(across):.1f},{y(up):.1f}" for across, up in edge)
        canvas.add("polygon", points=text, fill=line.colour, opacity=0.2)
    for line in reversed(chart.lines):  # the first lies on top
        _draw_line(canvas, line, x, y)
    canvas.y = y.start + 8
    if chart.rows:
        _draw_rows(canvas, chart.rows, x)
    canvas.x_axis(x, chart.x_label)
    for line in (line for line in chart.lines if line.label):
        key = f"M{_MARGIN} {canvas.y + 8:.1f}h14"
        canvas.add("path", d=key, **_stroke(line.colour, line.dashed))
        canvas.paragraph(line.label, _KEY_WIDTH)


def _draw_line(canvas: _Canvas, line: Line, x: _Axis, y: _Axis) -> None:
    points = [(x(across), y(up)) for across, up in zip(line.x, line.y, strict=True)]
    text = " ".join(f"{across:.1f},{up:.1f}" for across, up in points)
    canvas.add(
        "polyline", points=text, stroke_linejoin="round", **_stroke(line.colour, line.dashed)
    )
    for (across, up), size in zip(points, line.dotted_at, strict=False):
        canvas.add("circle", cx=across, cy=up, r=2 + 4 * size, fill=line.colour)


def _draw_rows(canvas: _Canvas, rows: Histogram, x: _Axis) -> None:
    canvas.y += _ROWS_HEIGHT
    canvas.add("text", "rows", x=x.start - 6, y=canvas.y - 3, text_anchor="end", opacity=0.8)
    width, tallest = (x(rows.high) - x(rows.low)) / len(rows.shares), max(rows.shares)
    for place, share in enumerate(rows.shares):
        if share > 0:
            height = max(_ROWS_HEIGHT * share / tallest, 1)
            left, top = x(rows.low) + place * width, canvas.y - height
            canvas.add("rect", x=left, y=top, width=width - 1, height=height, opacity=0.3)


def _draw_bars(canvas: _Canvas, chart: BarChart) -> None:
    values = (v for bar in chart.bars for v in (bar.start, bar.end, *bar.dots, *bar.whisker))
    x = _Axis([*values, *chart.extent], chart.x_percent)
    x.across(4 * _MARGIN, canvas.width - 4 * _MARGIN)
    for bar in chart.bars:
        canvas.y += 3
        right = canvas.width - _MARGIN
        canvas.add("text", bar.note, x=right, y=canvas.y + _LEADING - 3, text_anchor="end")
        canvas.paragraph(bar.label, room=right - _LETTER * (len(bar.note) + 2))
        _draw_bar(canvas, bar, x, [colour for _, colour in chart.legend[1:]])
    canvas.y += 4
    canvas.x_axis(x, chart.x_label)
    for place, (label, colour) in enumerate(chart.legend):
        if place:
            canvas.add("circle", cx=_MARGIN + 7, cy=canvas.y + 8, r=3.5, fill=colour)
        else:
            canvas.add("rect", x=_MARGIN, y=canvas.y + 4, width=14, height=8, fill=colour)
        canvas.paragraph(label, _KEY_WIDTH)


def _draw_bar(canvas: _Canvas, bar: Bar, x: _Axis, dot_colours: list[str]) -> None:
    middle = canvas.y + 7
    canvas.rule(x.start, middle, x.end, middle)
    left, right = sorted((x(bar.start), x(bar.end)))
    width = max(right - left, 3)
    canvas.add(
        "rect", x=(left + right - width) / 2, y=middle - 5, width=width, height=10, fill=bar.colour
    )
    canvas.rule(x(bar.end), middle - 6, x(bar.end), middle + 6, 1)  # which end is the value
    if bar.whisker:
        canvas.rule(x(bar.whisker[0]), middle, x(bar.whisker[1]), middle, 1)
    for value, colour in zip(bar.dots, dot_colours, strict=True):
        outline: dict[str, str | float] = {"stroke": "currentColor", "stroke_width": 0.5}
        canvas.add("circle", cx=x(value), cy=middle, r=3.5, fill=colour, **outline)
    canvas.y += 13
