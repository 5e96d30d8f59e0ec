"""Decide which columns to make from a table's time: its calendar, and its earlier rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np
import pandas as pd

from fuzzyweb.data.choices import Choices
from fuzzyweb.data.dates import is_day_first, moments, part_of
from fuzzyweb.data.roles import Roles
from fuzzyweb.data.timeline import MONTHS, SECONDS, SLACK, Timeline, in_units
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.matching import Names, name_key
from fuzzyweb.rules.series import Made, MadeKind, Series, Unit
from fuzzyweb.rules.spelling import counted, listed, name_text

_SEASONS: dict[Unit, tuple[float, ...]] = {
    "quarter": (4,),
    "month": (12,),
    "week": (52,),
    "day": (7,),
    "workday": (5,),
    "hour": (24, 168),
    "minute": (1440,),
}
_FEWEST_SEASONS = 3
_MOST_LAGGED_COLUMNS = 2000
_STEADY = 0.6  # of the gaps between rows must be one step, or the rows are simply counted
_MOST_TIES = 0.1  # of the rows may share a time with another
_OTHER_NAMES = {"month": "month_of_year", "weekday": "day_of_week", "hour": "hour_of_day"}


def series_for(
    frame: pd.DataFrame, values: Mapping[str, pd.Series], roles: Roles, choices: Choices
) -> Series | None:
    """`values` has the inputs and targets as they are learned from. None if nothing is made."""
    lags = roles.lags
    if not (roles.time or lags):
        return None
    time = [frame[name] for name in roles.time]
    series = Series(roles.time, day_first=bool(time) and is_day_first(time[0]), group=roles.group)
    dates = moments(time, series.day_first, local=True) if time else None
    if lags and not series.group and dates is not None:
        series = replace(series, group=_panel(frame, dates, roles.inputs))
    if dates is not None:
        series = _with_step(series, dates, frame)
    names = [*frame.columns]
    made = [*_calendar(series, dates, names, roles.inputs)] if roles.offers_calendar else []
    if lags:
        timeline = Timeline(series, frame, len(frame))
        _require_one_row_a_time(timeline, frame)
        made += _lagged(timeline, values, roles, choices.change, names)
    return replace(series, made=tuple(made), group=series.group if lags else None) if made else None


def made_notes(series: Series) -> list[str]:
    inputs = [made.name for made in series.made if not made.is_target]
    within = f", within each {name_text(series.group)}" if series.group else ""
    source = listed(series.time) or "the order of the rows"
    notes = [f"Made from {source}{within}: {listed(inputs, most=30)}."] if inputs else []
    for made in (made for made in series.made if made.is_target):
        notes.append(
            f"The rules give {name_text(made.name)}, which is added to "
            f"{name_text(series.last_of(made))}. The score is of {name_text(made.source)} itself."
        )
    return notes


def _panel(frame: pd.DataFrame, dates: pd.Series, inputs: Sequence[str]) -> str | None:
    """Where rows share their times: the input, such as a store, within which they do not."""
    if dates.dropna().duplicated().mean() <= _MOST_TIES:
        return None
    times = pd.factorize(dates)[0]
    for name in inputs:
        codes, found = pd.factorize(frame[name])
        is_few = len(found) <= len(frame) / _FEWEST_SEASONS and frame[name].dtype.kind != "f"
        if is_few and pd.Series(times * len(found) + codes).duplicated().mean() <= _MOST_TIES / 10:
            return name
    return None


def _with_step(series: Series, dates: pd.Series, frame: pd.DataFrame) -> Series:
    """The largest unit in which most rows lie one whole step after another."""
    groups = pd.factorize(frame[series.group])[0] if series.group else np.zeros(len(dates))
    units: list[Unit] = ["year" if part_of(frame[series.time[0]]) == "year" else "step"]
    if dates.dtype.kind == "M":
        units = [*SECONDS]
        known = dates.dropna().drop_duplicates()
        if (known.dt.day_of_week < 5).all() and known.dt.normalize().is_unique:
            units.insert(1, "workday")
        # Months have no fixed length, so their rows keep to one day of the month, or to its end.
        if known.dt.to_period("M").is_unique and (np.ptp(known.dt.day) < 5 if len(known) else 0):
            units = [*MONTHS, *units]
    for unit in units:
        times = pd.DataFrame({"group": groups, "at": in_units(dates, unit)}).dropna()
        gaps = times.sort_values(["group", "at"]).groupby("group")["at"].diff().to_numpy()
        gaps = gaps[gaps > 0]
        usual = float(np.quantile(gaps, 0.4, method="lower")) if len(gaps) else 0
        usual = float(np.median(gaps[np.abs(gaps - usual) <= SLACK * usual])) if usual else 0
        size = float(f"{usual:.6g}") if unit == "step" else round(usual)
        is_whole = size and abs(usual - size) <= 0.01 * size
        if is_whole and np.mean(np.abs(gaps / size - 1) <= SLACK / 2) >= _STEADY:
            return replace(series, unit=unit, size=size)
    return series


def _calendar(
    series: Series, dates: pd.Series | None, names: list[str], inputs: Sequence[str]
) -> Iterator[Made]:
    """Each part that varies, and that comes round often enough for training to see it twice."""
    if dates is None or dates.dtype.kind != "M" or not dates.count():
        return
    days, on = (dates.max() - dates.min()) / pd.Timedelta(days=1), dates.dt
    is_coarse = series.unit in (*MONTHS, "week")
    offers: dict[MadeKind, bool] = {
        "month": days >= 690 and on.month.nunique() > 1,
        "weekday": days >= 20 and on.day_of_week.nunique() > 2 and not is_coarse,
        "hour": days >= 2 and on.hour.nunique() > 2,
    }
    for kind in (kind for kind, offered in offers.items() if offered):
        if Names(inputs).find(kind) is None:
            is_free = Names(names).find(kind) is None
            yield Made(_new_name(kind if is_free else _OTHER_NAMES[kind], names), kind)


def _require_one_row_a_time(timeline: Timeline, frame: pd.DataFrame) -> None:
    tied = timeline.count_at(0)[1] > 1
    if tied.mean() > _MOST_TIES:
        raise FuzzywebError(
            f"{counted(int(tied.sum()), 'row')} share a time with another, the first at row "
            f"{frame.index[tied][0]}, so it is unclear which row comes before which. Name the "
            "column that tells the series apart as the group, or use no lags."
        )


def _lagged(
    timeline: Timeline,
    values: Mapping[str, pd.Series],
    roles: Roles,
    change: bool | None,
    names: list[str],
) -> Iterator[Made]:
    series, is_automatic = timeline.series, roles.lags == "auto"
    lags = [1, *_seasons(timeline)] if is_automatic else sorted(set(map(int, roles.lags)))
    inputs = [name for name in roles.inputs if name != series.group]
    if (len(inputs) + 2 * len(roles.targets)) * len(lags) > _MOST_LAGGED_COLUMNS:
        raise FuzzywebError(f"Lags may make up to {_MOST_LAGGED_COLUMNS:,} columns. Choose fewer.")

    def made(kind: MadeKind, source: str, ago: int) -> Made:
        candidate = Made(source, kind, source, ago)
        if ago and (timeline.earlier(ago) < 0).all():
            raise FuzzywebError(f"No row has another {series.ago_text(ago)}. Choose a shorter lag.")
        words = [source, *["change"] * (kind == "change"), *[series.ago_text(ago)] * bool(ago)]
        name = " ".join(words) if " " in source else " ".join(words).replace(" ", "_")
        return replace(candidate, name=_new_name(name, names))

    for target in roles.targets:
        is_number = values[target].dtype.kind in "if" and not roles.classify
        as_change = is_number and _predicts_change(timeline, values[target], change)
        yield from (made("value", target, ago) for ago in sorted({*lags, *[1] * as_change}))
        yield from (made("change", target, ago) for ago in [0, *lags] if as_change)
    for name in inputs:
        yield from (made("value", name, ago) for ago in (lags[:1] if is_automatic else lags))


def _seasons(timeline: Timeline) -> Iterable[int]:
    series, known = timeline.series, timeline.steps[timeline.order]
    lengths = (length / series.size for length in _SEASONS.get(series.unit, ()))
    steps = [
        int(n) for n in lengths if n > 1 and not n % 1 and _FEWEST_SEASONS * n <= np.ptp(known)
    ]
    return [ago for ago in steps if (timeline.earlier(ago) >= 0).mean() > 0.5] or [2]


def _predicts_change(timeline: Timeline, target: pd.Series, asked: bool | None) -> bool:
    """Whether the last value is a better start than the mean, judged on the earlier rows alone."""
    if asked is not None:
        return asked
    values, before = target.to_numpy(float), timeline.earlier(1)
    is_early = timeline.steps <= np.nanquantile(timeline.steps, 0.7)
    paired = is_early & (before >= 0) & np.isfinite(values + values[before])
    return bool(paired.any() and (values - values[before])[paired].var() < values[paired].var())


def _new_name(name: str, names: list[str]) -> str:
    """Columns are matched in any letter case, so a new name must differ by more than that."""
    taken = set(map(name_key, names))
    candidates = chain([name], (f"{name}_{copy}" for copy in count(2)))
    names.append(next(each for each in candidates if name_key(each) not in taken))
    return names[-1]
