"""Charts as a matplotlib figure. matplotlib is an optional extra, so it is imported on use."""

import textwrap
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from fuzzyweb.errors import MissingExtraError
from fuzzyweb.pictures.charts import NEUTRAL, BarChart, Chart, LineChart
from fuzzyweb.pictures.markup import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PANEL_INCHES = (4.4, 3.3)
_MOST_COLUMNS = 3
_STYLE = {
    "text.parse_math": False,  # a column called "$ per $" is not mathematics
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
}


def figure_of(charts: Sequence[Chart], remark: str = "", wide: bool = False) -> "Figure":
    """A grid of panels, or the remark if there are none. `wide` leaves room for long labels."""
    pyplot = _pyplot()
    columns = min(max(len(charts), 1), _MOST_COLUMNS)
    rows = max(-(-len(charts) // columns), 1)
    most_bars = max((len(c.bars) for c in charts if isinstance(c, BarChart)), default=0)
    height = max(_PANEL_INCHES[1], (0.45 if wide else 0.3) * most_bars + 1)
    size = (_PANEL_INCHES[0] * columns * (1 + wide), height * rows)
    with pyplot.rc_context(_STYLE):
        figure = pyplot.figure(figsize=size, layout="constrained")
        for place, chart in enumerate(charts, 1):
            axes = figure.add_subplot(rows, columns, place)
            axes.set(title=_wrapped(chart.title), xlabel=_wrapped(chart.x_label))
            if chart.x_percent:
                axes.xaxis.set_major_formatter(_percent)
            if isinstance(chart, LineChart):
                _draw_lines(axes, chart)
            else:
                _draw_bars(axes, chart, 60 if wide else 22)
        if not charts:
            figure.text(0.5, 0.5, _wrapped(remark), ha="center")
    figure._repr_mimebundle_ = partial(_show_once, figure)
    return figure


def _pyplot() -> Any:
    try:
        import_module("matplotlib")
        return import_module("matplotlib.pyplot")
    except ImportError:
        raise MissingExtraError(
            "Plots need matplotlib. Install it with: pip install matplotlib"
        ) from None


def _show_once(figure: "Figure", **_: object) -> dict[str, str]:
    """A notebook shows a cell's last value, and then every open figure: the same one twice."""
    if "inline" in _pyplot().get_backend():
        _pyplot().close(figure)
    return {}


def _draw_lines(axes: "Axes", chart: LineChart) -> None:
    axes.set_ylabel(_wrapped(chart.y_label, 36))
    if chart.y_percent:
        axes.yaxis.set_major_formatter(_percent)
    keys = []
    if chart.extent:
        axes.update_datalim([(0, value) for value in chart.extent], updatex=False)
    for place, line in enumerate(chart.lines):
        style = "--" if line.dashed else "-"
        (handle,) = axes.plot(line.x, line.y, style, color=line.colour, zorder=20 - place)
        if line.low:
            axes.fill_between(
                line.x, line.low, line.high, color=line.colour, alpha=0.2, linewidth=0
            )
        keys += [(handle, line.label)] * bool(line.label)
    if chart.rows:
        bottom, top = axes.get_ylim()
        strip = (top - bottom) / 6
        heights = strip * np.divide(chart.rows.shares, max(chart.rows.shares) or 1)
        edges = np.linspace(chart.rows.low, chart.rows.high, len(heights) + 1)
        floor = bottom - strip
        axes.set_yticks([tick for tick in axes.get_yticks() if bottom <= tick <= top])
        axes.stairs(floor + heights, edges, baseline=floor, fill=True, color=NEUTRAL, alpha=0.35)
        axes.set_ylim(floor, top)
    _draw_legend(axes, keys)


def _draw_bars(axes: "Axes", chart: BarChart, letters: int) -> None:
    axes.use_sticky_edges = False
    if chart.extent:
        axes.update_datalim([(value, 0) for value in chart.extent], updatey=False)
    places = range(len(chart.bars))
    lengths = [bar.end - bar.start for bar in chart.bars]
    starts, colours = [bar.start for bar in chart.bars], [bar.colour for bar in chart.bars]
    handles: list[Any] = [
        axes.barh(places, lengths, 0.6, starts, color=colours, edgecolor=colours, linewidth=2)
    ]
    axes.scatter([bar.end for bar in chart.bars], places, 260, NEUTRAL, marker="|", zorder=2)
    for place, bar in enumerate(chart.bars):
        axes.plot(bar.whisker, [place] * len(bar.whisker), color=NEUTRAL, zorder=2)
    for series, (_, colour) in enumerate(chart.legend[1:]):
        dots = [bar.dots[series] for bar in chart.bars]
        handles.append(axes.scatter(dots, places, 24, colour, edgecolors="white", zorder=3))
    axes.set_yticks(places, [_wrapped(bar.label, letters) for bar in chart.bars])
    axes.secondary_yaxis("right").set_yticks(places, [printable(b.note) for b in chart.bars])
    axes.invert_yaxis()
    _draw_legend(axes, list(zip(handles, (label for label, _ in chart.legend), strict=False)))


def _draw_legend(axes: "Axes", keys: list[tuple[Any, str]]) -> None:
    """Below the panel, where it hides nothing."""
    if keys:
        handles, labels = [key[0] for key in keys], [_wrapped(key[1]) for key in keys]
        axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(0, -0.22), frameon=False)


def _percent(share: float, _: object) -> str:
    return f"{100 * share:.6g}%"


def _wrapped(text: str, letters: int = 50) -> str:
    return textwrap.fill(printable(text), letters, max_lines=3, placeholder="…")
