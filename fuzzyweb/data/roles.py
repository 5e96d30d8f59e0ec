"""The one place that decides what each column is for, and why.

A person's choice comes first, then what the rows show, and last what a column is called.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from fuzzyweb.data.choices import Choices, SplitMethod
from fuzzyweb.data.columns import Column, default_target
from fuzzyweb.data.dates import moments, part_of
from fuzzyweb.data.leaks import FEWEST_ROWS, leaks
from fuzzyweb.data.resemblance import (
    FEWEST_GROUPS,
    RowSample,
    adjacent_pairs,
    correlation,
    group_pairs,
)
from fuzzyweb.data.table import Table, uncomputed_text
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.checks import require_distinct
from fuzzyweb.rules.rows.cells import CLOCK
from fuzzyweb.rules.spelling import listed, name_text

Role: TypeAlias = Literal["input", "target", "weight", "group", "time", "unused"]

_CHOSEN = "by choice"
_UNFIT_AS = {"id": "ids", "counter": "counters that follow row order", "date": "dates or times"}
_BIRTH = re.compile(r"birth|born|\bdob\b|d\.o\.b|geburt|naissance|nacimiento", re.IGNORECASE)
_CLOCK_NAME = re.compile(r"time|clock|(uhr)?zeit|hora|heure|time.?of.?day", re.IGNORECASE)

_FEWEST_IDS = 5
_SMALL_GROUP = 10  # rows
_SORTED = 0.95  # of the steps from one row to the next go one way
_TWIN = 0.95  # a correlation of ranks
_SAME, _STRONG, _ALIKE = 0.95, 0.5, 0.3  # correlations within pairs of rows
_SLIGHT = 0.02  # of the target's variance: residuals so small are only the simple model's own


class Doubt(NamedTuple):
    """A reason for a second score: on the `latest` rows, on `random` ones, on new groups of a
    column, or `without` some inputs. `known` has none to give, as its column is the only input."""

    kind: Literal["latest", "random", "group", "without", "known"]
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Roles:
    """`reasons` has each column's role and why. `split` is the one chosen, or that suits them."""

    targets: list[str]
    inputs: list[str]
    classify: bool
    time: tuple[str, ...] = ()
    group: str | None = None
    split: SplitMethod = "auto"
    lags: Literal["auto"] | Sequence[int] = ()
    offers_calendar: bool = False
    doubts: tuple[Doubt, ...] = ()
    reasons: dict[str, tuple[Role, str]] = field(default_factory=dict)

    def lines(self, *roles: Role) -> list[str]:
        """A sentence for the columns of each role and reason."""
        names = defaultdict(list)
        for name, (role, reason) in self.reasons.items():
            names[role, reason].append(name)
        return [
            f"{'Left out' if role == 'unused' else role.title() + ','} {reason}: {listed(own, 50)}."
            for wanted in roles
            for (role, reason), own in names.items()
            if role == wanted
        ]


def decide(choices: Choices, table: Table, columns: Sequence[Column]) -> Roles:
    """From choices that are `respelled`."""
    return _Decision(choices, table, columns).roles()


class _Decision:
    def __init__(self, choices: Choices, table: Table, columns: Sequence[Column]) -> None:
        self._choices, self._table, self._frame = choices, table, table.frame
        self._columns = {column.name: column for column in columns}
        self._targets, self._inputs = _targets_and_inputs(choices, table, columns)
        first = self._targets[0]
        kind = choices.kinds.get(first, self._columns[first].target_kind)
        self._classify = len(self._targets) == 1 and kind == "category"
        self._asked = {*(choices.inputs or ()), *choices.kinds} & set(self._inputs)
        self._reasons: dict[str, tuple[Role, str]] = {}
        self._doubts: list[Doubt] = []

    @cached_property
    def _sample(self) -> RowSample:
        return RowSample(self._frame, self._inputs, self._targets, self._classify)

    def roles(self) -> Roles:
        choices = self._choices
        group, is_per_group = self._group()
        time = self._time(group)
        inputs = [name for name in self._inputs if name not in (group, *time)]
        inputs += [name for name in time if name in self._asked and self._is_a_number(name)]
        needs_lags = choices.lags is None and not inputs
        if needs_lags and (time or (not group and self._is_autocorrelated())):
            self._choices = choices = replace(choices, lags="auto")
        inputs = inputs or self._last_resort(group, time)
        group = None if group in inputs and not choices.group else group
        split = choices.split
        if split == "auto" and group and (is_per_group or not (time or choices.lags)):
            split = "group"
        elif split == "auto" and choices.lags and not time:
            split = "latest"
        self._doubt_split(split, group, time, inputs)
        self._doubts += (
            Doubt("without", each) for each in leaks(self._sample, inputs, self._targets)
        )
        is_offered = choices.inputs is None or bool(set(time) & set(choices.inputs))
        return Roles(
            self._targets,
            [name for name in self._columns if name in inputs],
            self._classify,
            time,
            group,
            split,
            choices.lags or (),
            offers_calendar=is_offered and not set(time) & set(choices.excluded),
            doubts=tuple(self._doubts),
            reasons={name: self._reason(name, inputs) for name in self._columns},
        )

    def _is_a_number(self, name: str) -> bool:
        return self._columns[name].kind == "number" and self._columns[name].left_out != "date"

    def _reason(self, name: str, inputs: Sequence[str]) -> tuple[Role, str]:
        choices, column = self._choices, self._columns[name]
        if name in self._targets:
            return "target", _CHOSEN if choices.targets else "as the last column that can be one"
        if name == choices.weight:
            return "weight", _CHOSEN
        if name in self._reasons and not (name in inputs and self._reasons[name][0] == "unused"):
            return self._reasons[name]
        if name in inputs:
            kind = choices.kinds.get(name, column.kind)
            return "input", "as numbers" if kind == "number" else "as categories"
        if column.left_out:
            return "unused", f"as {_UNFIT_AS.get(column.left_out, column.left_out)}"
        return "unused", _CHOSEN

    def _last_resort(self, group: str | None, time: Sequence[str]) -> list[str]:
        """With nothing else, earlier values or recurring codes are what there is to learn from."""
        if time or self._choices.lags:
            return []
        if group and not self._choices.group and group not in self._choices.excluded:
            self._reasons[group] = "input", "as categories, since there is no other"
            self._doubts.append(Doubt("known", (group,)))
            return [group]
        others = (name for name in self._columns if name not in self._targets)
        unfit = {name: self._reason(name, ()) for name in others if self._columns[name].left_out}
        notes = Roles([], [], False, reasons=unfit).lines("unused")
        raise FuzzywebError(
            " ".join([f"There is no input to predict {listed(self._targets)} from.", *notes])
        )

    def _group(self) -> tuple[str | None, bool]:
        """The column whose rows are not independent, and whether each group has one answer."""
        sample, choices = self._sample, self._choices
        if choices.group:
            self._reasons[choices.group] = "group", _CHOSEN
            pairs = group_pairs(sample.codes(choices.group))
            return choices.group, correlation(sample.target, pairs) > _SAME
        found = []
        for name, codes in self._recurring():
            column, pairs = self._columns[name], group_pairs(codes)
            n_groups, is_number = codes.max() + 1, self._is_a_number(name) and not column.is_id
            is_one_answer = correlation(sample.target, pairs) > _SAME
            is_free = name not in self._asked and len(self._inputs) > (name in self._inputs)
            is_named = column.is_id and name not in self._asked
            if is_named and (column.left_out or (is_one_answer and is_free)):
                found.append((is_one_answer, n_groups, name, "as an id that recurs"))
                continue
            if not column.is_id and n_groups < FEWEST_GROUPS:
                continue
            if is_number and _group_effect(sample.target, codes, is_number) < _ALIKE:
                continue
            are_alike = sample.input_correlation(pairs, name) > _ALIKE
            is_small = len(codes) <= _SMALL_GROUP * n_groups
            if is_free and is_one_answer and (are_alike or (is_small and not is_number)):
                found.append((True, n_groups, name, "as its rows share their target"))
            elif (are_alike or not is_number) and _group_effect(
                sample.residuals([name]), codes, is_number
            ) > _ALIKE:
                self._doubts.append(Doubt("known" if self._inputs == [name] else "group", (name,)))
        if not found:
            return None, False
        # Of nested groups, such as visits of patients, the larger holds the others together.
        is_one_answer, _, name, reason = max(found, key=lambda each: (each[0], -each[1]))
        self._reasons[name] = "group", reason
        return name, is_one_answer

    def _recurring(self) -> Iterator[tuple[str, Indices]]:
        """Columns of words or whole numbers in which most rows share their value with another."""
        aside = {*self._targets, self._choices.weight, self._choices.date}
        for name, column in self._columns.items():
            is_fit = column.left_out in (None, "id") and column.distinct >= _FEWEST_IDS
            if name in aside or not is_fit or column.distinct > 0.9 * len(self._frame):
                continue
            values = self._sample.column(name)
            if values.dtype.kind != "f" or (values.dropna() % 1 == 0).all():
                codes = self._sample.codes(name)
                shared = (np.bincount(codes + 1)[codes + 1] > 1) & (codes >= 0)
                is_enough = shared.mean() > (0.2 if column.left_out else 0.5) if len(codes) else 0
                if is_enough and codes.max() + 1 >= _FEWEST_IDS and not part_of(values):
                    yield name, codes

    def _time(self, group: str | None) -> tuple[str, ...]:
        """The columns that say when each row was observed."""
        choices, candidates = self._choices, [*self._dated()]
        if choices.date:
            time = next((own for own in candidates if own[0] == choices.date), (choices.date,))
            self._reasons |= dict.fromkeys(time, ("time", _CHOSEN))
            return time
        found = []
        for time in candidates:
            dates = moments([self._frame[name] for name in time])
            if dates.nunique() > 1 and (verdict := self._time_verdict(time, dates, group)):
                found.append((verdict, time))
        if not found:
            return ()
        (rank, reason), time = min(found, key=lambda each: each[0][0])
        self._reasons |= dict.fromkeys(time, ("time", reason))
        if rank == 1 and choices.split == "auto" and set(self._inputs) - {*time, group}:
            self._doubts.append(Doubt("random", time))
        return time

    def _time_verdict(
        self, time: tuple[str, ...], dates: pd.Series, group: str | None
    ) -> tuple[int, str] | None:
        """A rank, the surest first, and a reason. None if these are not times of observation."""
        sample, others = self._sample, [name for name in self._inputs if name not in (*time, group)]
        ranks = pd.factorize(dates.iloc[sample.rows], sort=True)[0]
        within = sample.codes(group) if group else None
        residuals, pairs = sample.residuals(time), adjacent_pairs(ranks, within)
        is_alike = correlation(residuals, pairs) > _ALIKE
        is_alike &= np.square(residuals).sum(axis=1).mean() > _SLIGHT if len(residuals) else False
        is_sorted = _is_sorted(ranks, within)
        if _BIRTH.search(time[0].replace("_", " ")):
            self._reasons[time[0]] = "unused", "as a date of birth, and not a time of observation"
            return None
        if dates.dtype.kind != "M" and not self._columns[time[0]].left_out:  # a year alone
            is_one_each = not pd.DataFrame({"at": ranks, "of": within}).duplicated().any()
            is_alike |= not others and correlation(sample.target, pairs) > _STRONG
            return (0, "as the years of a series") if is_one_each and is_alike else None
        if is_sorted:
            return 0, "as dates that the rows follow"
        if is_alike or not others:
            return 1, "as dates, since rows that are close in them are alike"
        own = pd.Series(ranks).mask(ranks < 0)
        for name in (name for name in others if self._is_a_number(name)):
            if abs(own.corr(pd.Series(sample.codes(name)).where(own.notna()))) > _TWIN:
                reason = f"as a date that {name_text(name)} repeats, and not a time of observation"
                self._reasons[time[0]] = "unused", reason
                return None
        return 2, "as dates"

    def _dated(self) -> Iterator[tuple[str, ...]]:
        """Each column of dates, and a year with its month and day, with any time of day."""
        aside = {*self._targets, self._choices.weight, self._choices.group}
        free = [name for name in self._columns if name not in aside]
        parts = {part: name for name in reversed(free) if (part := part_of(self._frame[name]))}
        days: list[tuple[str, ...]] = [(n,) for n in free if self._columns[n].left_out == "date"]
        if "year" in parts and not days and parts["year"] not in self._asked:
            finer = next((part for part in ("month", "week", "quarter") if part in parts), None)
            own = ["year", finer, "day" if finer == "month" else None]
            days.append(tuple(parts[part] for part in own if part in parts))
        clocks = [(n,) for n in free if self._table.format(n).unit == CLOCK]
        hours = tuple(parts[part] for part in ("hour", "minute") if part in parts)
        for day in days:
            options = [*clocks, *[hours] * ("hour" in parts)]
            yield next((day + own for own in options if self._is_time_of_day(day, own)), day)

    def _is_time_of_day(self, day: tuple[str, ...], clock: tuple[str, ...]) -> bool:
        """A duration beside a date is not: its days hold one row each, or rows in any order."""
        columns = [self._sample.column(name) for name in (*day, *clock)]
        days = moments(columns[: len(day)]).dropna()
        if days.dtype.kind != "M" or columns[len(day)].max() > 24:
            return False
        written = self._table.as_written(clock[0]).head(100).astype(str)
        if written.str.contains(r"[ap]\.?m", case=False).any():
            return True
        if days.duplicated().mean() < 0.5:
            return False
        is_named = part_of(columns[len(day)]) or _CLOCK_NAME.fullmatch(clock[0])
        return bool(is_named or _is_sorted(pd.factorize(moments(columns), sort=True)[0]))

    def _doubt_split(
        self, split: SplitMethod, group: str | None, time: tuple[str, ...], inputs: list[str]
    ) -> None:
        """Where the split may let training see near copies of the test rows."""
        sample, is_random = self._sample, split == "random" or (split == "auto" and not time)
        if split == "group" or self._choices.lags or not inputs:
            self._doubts = [
                doubt for doubt in self._doubts if doubt.kind not in ("group", "random")
            ]
        elif group and correlation(sample.residuals(), group_pairs(sample.codes(group))) > _ALIKE:
            self._doubts.append(Doubt("group", (group,)))
        groups = [doubt for doubt in self._doubts if doubt.kind == "group"]
        self._doubts = [doubt for doubt in self._doubts if doubt not in groups[1:]]
        if is_random and time:
            self._doubts.append(Doubt("latest", time))
        elif is_random and (self._choices.lags or (not groups and self._has_drift(inputs))):
            self._doubts.append(Doubt("latest"))

    def _is_autocorrelated(self) -> bool:
        """Whether each target is like the one before, and not just because they were sorted."""
        sample = self._sample
        if len(sample.rows) < FEWEST_ROWS:
            return False
        n_changes, n_answers = np.count_nonzero(np.diff(sample.answers)), sample.answers.max() + 1
        is_sorted = n_changes < 2 * n_answers if self._classify else _is_sorted(sample.answers)
        return not is_sorted and correlation(sample.target, sample.consecutive) > _STRONG

    def _has_drift(self, inputs: list[str]) -> bool:
        """Whether the inputs and the residuals are autocorrelated too."""
        sample = self._sample
        if not self._is_autocorrelated():
            return False
        pairs, n_changes = sample.consecutive, np.count_nonzero(np.diff(sample.answers))
        if len(inputs) == 1 and _is_sorted(sample.codes(inputs[0])) and not self._classify:
            # A curve's steps are smooth, and noise takes each back. Only a walk's are unrelated.
            steps = np.diff(sample.target[:, 0])
            return bool(abs(np.corrcoef(steps[:-1], steps[1:])[0, 1]) < _ALIKE)
        # An experiment holds most inputs still while it sweeps one.
        still = [np.mean(np.diff(sample.codes(name)) == 0) > 0.5 for name in sample.features]
        if np.mean(still or [0]) > 0.5 and n_changes > len(sample.rows) / 2:
            return False
        of_inputs = (correlation(values, pairs) for values in sample.features.values())
        return min(correlation(sample.residuals(), pairs), max(of_inputs, default=0)) > _STRONG


def _group_effect(values: Array, codes: Indices, is_number: bool) -> float:
    """How much more alike the rows of one value are than those of neighbouring values.

    An age goes with the next age. A patient's number says nothing of the next patient.
    """
    pairs = adjacent_pairs(codes)
    first, second = values[pairs[:, codes[pairs[0]] != codes[pairs[1]]]]
    smooth = np.mean(first * second) / (np.square(values).mean() or 1) if is_number else 0
    return float(correlation(values, group_pairs(codes)) - max(smooth, 0))


def _is_sorted(ranks: Indices, within: Indices | None = None) -> bool:
    """Whether they rise, or fall, from each row to the next of its group."""
    pairs = adjacent_pairs(np.where(ranks < 0, -1, np.arange(len(ranks))), within)
    steps = np.sign(np.diff(ranks[pairs], axis=0))
    moves = np.count_nonzero(steps)
    return bool(moves and max(np.sum(steps > 0), np.sum(steps < 0)) >= _SORTED * moves)


def _targets_and_inputs(
    choices: Choices, table: Table, columns: Sequence[Column]
) -> tuple[list[str], list[str]]:
    """Before the rows are asked whether one of these inputs is a group or a time."""
    set_aside = {*choices.excluded, choices.weight, choices.group, choices.date}
    taken = set_aside.union(choices.inputs or ())
    free = [column for column in columns if column.name not in taken]
    # Without its values, a column of formulas would be passed over for another target.
    asked = [*(choices.targets or [c.name for c in free[-1:]]), *(choices.inputs or ())]
    if uncomputed := [name for name in asked if name in table.uncomputed]:
        raise FuzzywebError(uncomputed_text(uncomputed))
    targets = [*choices.targets] or [default_target(free)]
    require_distinct("The target", targets)
    if choices.inputs is None:
        chosen = {c.name for c in free if not c.left_out or c.name in choices.kinds} - set(targets)
    else:
        chosen = set(choices.inputs) - {*choices.excluded, choices.weight, choices.group}
    if both := chosen & set(targets):
        raise FuzzywebError(f"{listed(sorted(both))} cannot be both a target and an input.")
    for role, name in (("weight", choices.weight), ("group", choices.group)):
        if name in targets:
            raise FuzzywebError(f"{listed([name])} cannot be both a target and the {role}.")
    return targets, [column.name for column in columns if column.name in chosen]
