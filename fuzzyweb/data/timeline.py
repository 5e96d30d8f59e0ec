"""A table's rows in time: which row lies some steps before another, and the columns made so."""

import calendar
from collections.abc import Mapping
from functools import cache, cached_property

import numpy as np
import pandas as pd

from fuzzyweb.data.dates import moments
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.series import Made, Series, Unit

MONTHS: dict[Unit, int] = {"year": 12, "quarter": 3, "month": 1}
SECONDS: dict[Unit, int] = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
SLACK = 0.2
"""A row within this share of a step of the time sought is that row, since clocks are not exact."""

# Not from `calendar`, whose names follow the computer's language.
_NAMES = {
    "month": pd.date_range("2001-01", periods=12, freq="MS").month_name(),
    "weekday": pd.date_range("2001-01", periods=7).day_name(),
}


def in_units(dates: pd.Series, unit: Unit) -> Array:
    """Each time as a number of units since some start, or NaN."""
    if dates.dtype.kind != "M":
        return dates.to_numpy(float)
    if unit in MONTHS:
        return (12 * dates.dt.year + dates.dt.month).to_numpy(float) / MONTHS[unit]
    seconds = (dates - pd.Timestamp("1970-01-05")).dt.total_seconds().to_numpy()  # a Monday
    if unit == "workday":
        weeks, days = np.divmod(np.floor(seconds / SECONDS["day"]), 7)
        return np.where(days < calendar.SATURDAY, 5 * weeks + days, np.nan)
    return seconds / SECONDS.get(unit, 1)


class Timeline:
    """`columns` has those of the series' time and its group, by the series' names for them."""

    def __init__(
        self, series: Series, columns: pd.DataFrame | Mapping[str, pd.Series], n_rows: int
    ) -> None:
        self.series, self._time = series, [columns[name] for name in series.time]
        self.groups: Indices = np.zeros(n_rows, np.intp)
        if series.group and series.group in columns:
            self.groups = pd.factorize(columns[series.group])[0]
        self.earlier = cache(self._earlier)

    @cached_property
    def _local(self) -> pd.Series:
        return moments(self._time, self.series.day_first, local=True)

    @cached_property
    def steps(self) -> Array:
        """Each row's time in steps, or NaN if it has no time or no group."""
        series, steps = self.series, np.arange(len(self.groups), dtype=float)
        if self._time:
            # A day is a date on the wall, and an hour is an hour in any zone.
            is_short = series.unit in ("hour", "minute", "second", "row")
            dates = moments(self._time, series.day_first) if is_short else self._local
            steps = in_units(dates, series.unit) / series.size
        if series.unit == "row":
            steps = pd.Series(steps).groupby(self.groups).rank(method="dense").to_numpy()
        return np.where(self.groups < 0, np.nan, steps)

    @cached_property
    def _keys(self) -> Array:
        """Steps, with each group moved so far from the others that no lag reaches across."""
        steps = self.steps - np.nanmin(self.steps, initial=np.inf)
        self._span = np.nanmax(steps, initial=0) + 1
        return steps + 2 * self._span * self.groups

    @cached_property
    def order(self) -> Indices:
        """The rows that have a time, by group and then by time."""
        return np.argsort(self._keys, kind="stable")[: np.isfinite(self._keys).sum()]

    def count_at(self, ago: int) -> tuple[Indices, Indices]:
        """For each row: where those so many steps before it begin in `order`, and their number."""
        ordered, sought = self._keys[self.order], self._keys - min(ago, self._span)
        first = ordered.searchsorted(sought - SLACK)
        return first, ordered.searchsorted(sought + SLACK, "right") - first

    def _earlier(self, ago: int) -> Indices:
        """Each row's one row so many steps before, or -1 if there is none or there are several."""
        if not ago:
            return np.arange(len(self.groups))
        first, count = self.count_at(ago)
        return np.where(count == 1, np.append(self.order, -1)[first], -1)

    def column(
        self, made: Made, sources: Mapping[str, pd.Series], rows: Indices | slice
    ) -> pd.Series:
        """The made column for some rows, numbered from 0."""
        if made.source:
            values = sources[made.source].array
            column = pd.Series(values.take(self.earlier(made.ago)[rows], allow_fill=True))
            if made.kind == "change":
                before = pd.Series(values.take(self.earlier(made.ago + 1)[rows], allow_fill=True))
                column = change_of(column, before)
            return column
        dates = self._local.iloc[rows].reset_index(drop=True)
        if dates.dtype.kind != "M":
            return pd.Series(np.nan, dates.index)
        if made.kind == "hour":
            return dates.dt.hour.astype(float)
        numbers = dates.dt.month - 1 if made.kind == "month" else dates.dt.day_of_week
        codes = numbers.fillna(-1).astype(int)
        return pd.Series(pd.Categorical.from_codes(codes, _NAMES[made.kind]))


def change_of(values: pd.Series, before: pd.Series) -> pd.Series:
    """20.7 - 17.9 is 2.8, without the last digits that floats add."""
    changes = values - before
    scale = 10.0 ** (14 - np.ceil(np.log10(values.abs().clip(1e-200) + changes.abs())))
    return (changes * scale).round() / scale
