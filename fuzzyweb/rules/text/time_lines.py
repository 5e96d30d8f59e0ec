"""The TIME and MADE lines, which say how columns are made from time and from earlier rows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.series import Made, Series, Unit
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.text.tokens import Line


def time_line(series: Series) -> str:
    parts = [f"every {number_text(series.size)} {series.unit}"]
    parts += ["day first"] * series.day_first
    parts += [f"within {name_text(series.group)}"] if series.group else []
    opening = f"TIME {', '.join(map(name_text, series.time))}".strip()
    return f"{opening}: {', '.join(parts)}"


def made_line(made: Made) -> str:
    how = f" of {name_text(made.source)}, {made.ago} ago" if made.source else ""
    return f"  MADE {name_text(made.name)}: {made.kind}{how}"


def read_series(lines: Iterable[tuple[str, Line]]) -> Series | None:
    series, made = None, []
    for opening, line in lines:
        with line.whole():
            if (opening == "TIME") == bool(series):
                raise FuzzywebError("MADE lines belong under one TIME line.")
            if opening == "TIME":
                series = _read_time(line)
            else:
                made.append(_read_made(line))
    return series and replace(series, made=tuple(made))


def _read_time(line: Line) -> Series:
    time = []
    while not line.accept(":"):
        time.append(line.name("a column of time"))
        line.accept(",")
    line.expect("every")
    size = line.number()
    unit = next((u for u in get_args(Unit) if line.accept(u) or line.accept(f"{u}s")), None)
    if unit is None:
        raise line.unexpected("a unit, such as day or month")
    day_first = line.accept(",", "day", "first")
    group = line.name("the groups' column") if line.accept(",", "within") else None
    return Series(tuple(time), (), unit, size, day_first, group)


def _read_made(line: Line) -> Made:
    name = line.name("the made column's name")
    line.expect(":")
    for kind in ("month", "weekday", "hour"):
        if line.accept(kind):
            return Made(name, kind)
    is_change = line.accept("change", "of")
    if not (is_change or line.accept("value", "of")):
        raise line.unexpected("month, weekday, hour, value of or change of")
    source = line.name("a column")
    line.expect(",")
    if (ago := line.number()) % 1:
        raise FuzzywebError("a lag is a whole number.")
    line.expect("ago")
    return Made(name, "change" if is_change else "value", source, int(ago))
