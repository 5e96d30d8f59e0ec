"""What to learn from a table: the columns that follow from a person's choices."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fuzzyweb.data.choices import Choices, ClassWeight, SplitMethod, column_named, respelled
from fuzzyweb.data.column_types import to_words
from fuzzyweb.data.columns import Column, describe
from fuzzyweb.data.dates import moments
from fuzzyweb.data.for_book import History, columns_for, inputs_for, targets_for
from fuzzyweb.data.lags import made_notes, series_for
from fuzzyweb.data.roles import Roles, decide
from fuzzyweb.data.table import Table, strays_text, uncomputed_text
from fuzzyweb.data.timeline import Timeline, change_of
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import require_distinct
from fuzzyweb.rules.rows.cells import quoted, read_numbers
from fuzzyweb.rules.rows.matching import Names, distinct_texts, match_values, without_codes
from fuzzyweb.rules.rows.schema import ColumnFormat, Kind, Schema, format_of, unseen_cells
from fuzzyweb.rules.rows.units import not_numbers, require_one_unit
from fuzzyweb.rules.spelling import counted, listed, name_text, number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import CategoryInput, NumberInput, label_text

_MANY_CLASSES = 20


@dataclass(frozen=True)
class Task:
    """The rows that have a target, indexed by their numbers in the file.

    `notes` tell all that was done to the table. `weights`, `dates` and `groups` are named for
    their columns. Dates can be sorted, and may be blank.
    """

    inputs: pd.DataFrame
    targets: pd.DataFrame
    classify: bool
    missing_codes: Mapping[str, Sequence[float]]
    notes: tuple[str, ...]
    source: str
    schema: Schema = field(default_factory=Schema)
    weights: pd.Series | None = None
    class_weight: ClassWeight = None
    split: SplitMethod = "auto"
    dates: pd.Series | None = None
    groups: pd.Series | None = None
    roles: Roles = field(default_factory=lambda: Roles([], [], False))


def prepare(
    table: Table, choices: Choices | None = None, columns: Sequence[Column] | None = None
) -> Task:
    """`columns` is `describe(table)`, for a caller that already has it."""
    columns, choices = columns or describe(table), respelled(choices or Choices(), table)
    described, notes = {column.name: column for column in columns}, [*table.notes]
    roles = decide(choices, table, columns)
    targets, inputs = roles.targets, roles.inputs
    kinds = {name: described[name].kind for name in (*inputs, *targets)}
    kinds |= {targets[0]: described[targets[0]].target_kind} if len(targets) == 1 else {}
    kinds |= {
        d.columns[0]: "category"
        for d in roles.doubts
        if d.kind == "known" and described[d.columns[0]].is_id
    }
    kinds |= {name: kind for name, kind in choices.kinds.items() if name in kinds}
    classes = [name for name in targets if kinds[name] == "category"]
    if classes and len(targets) > 1:
        raise FuzzywebError(
            f"Several targets must all be numbers, but {listed(classes)} holds classes."
        )

    values, codes, formats = {}, {}, {}
    for name, kind in kinds.items():
        named = tuple(map(float, choices.missing_codes.get(name, ())))
        values[name] = _as_kind(table, described[name], kind, name in targets, named, notes)
        if name in choices.orders and name in inputs and kind == "category":
            values[name] = _in_order(values[name], choices.orders[name])
        if values[name].dtype.kind in "if":
            codes[name] = named
            if name in classes and name not in choices.kinds:
                notes.append(f"The numbers in {name_text(name)} are taken as classes.")
        formats[name] = _format(table, described[name], kind, named)
    if classes:
        _require_recurring(values[classes[0]])
    notes += _code_notes(values, codes, described)
    notes += roles.lines("time", "group", "unused")
    notes += [uncomputed_text(table.uncomputed)] if table.uncomputed else []
    task = Task(
        pd.DataFrame({name: values[name] for name in inputs}, table.frame.index, copy=False),
        pd.DataFrame({name: values[name] for name in targets}),
        bool(classes),
        {name: named for name, named in codes.items() if named},
        tuple(notes),
        table.name,
        Schema(tuple(table.frame.columns), formats),
        roles=roles,
    )
    return _with_rows_chosen(_with_made(task, table, choices, roles), table, choices)


def _require_recurring(classes: pd.Series) -> None:
    counts = classes.value_counts()
    if len(counts) > _MANY_CLASSES and (counts == 1).sum() > counts.sum() / 2:
        raise FuzzywebError(
            f"{name_text(str(classes.name))} has {len(counts):,} different values in "
            f"{counted(counts.sum(), 'row')}, such as {quoted(counts.index[-1])}. Rules cannot "
            "learn classes that hardly recur. If they are numbers, write them as numbers."
        )


def _with_made(task: Task, table: Table, choices: Choices, roles: Roles) -> Task:
    """With the columns that are made from time, but for those that a person left out."""
    sources = {
        str(name): column.mask(column.isin(codes))
        if (codes := task.missing_codes.get(str(name)))
        else column
        for name, column in (*task.inputs.items(), *task.targets.items())
    }
    if task.classify:  # an earlier class is a category, even if classes are numbers
        name = roles.targets[0]
        sources[name] = sources[name].map(label_text, na_action="ignore").astype("str")
    series = series_for(table.frame, sources, roles, choices)
    made = {each.name: each for each in (series.made if series else ())}
    names = Names([*table.frame.columns, *made])
    for name in choices.excluded:
        made.pop(column_named(names, name), None)
    if not (made or roles.inputs):
        raise FuzzywebError(
            f"There is no input to predict {listed(roles.targets)} from, without lags."
        )
    if not (series and made):
        return task
    series, formats = replace(series, made=tuple(made.values())), dict(task.schema.formats)
    timeline = Timeline(series, table.frame, len(table.frame))
    inputs = [each for each in series.made if not each.is_target]
    columns = History(timeline, sources, inputs, table.frame.index).inputs(slice(None))
    for each in series.made:
        format = formats[each.source] if each.source else format_of(columns[each.name])
        formats[each.name] = replace(format, missing_codes=())
    return replace(
        task,
        inputs=task.inputs.join(columns),
        notes=(*task.notes, *made_notes(series)),
        schema=replace(task.schema, formats=formats, series=series),
    )


def task_for_book(
    table: Table,
    book: FuzzySystem,
    choices: Choices | None = None,
    columns: Sequence[Column] | None = None,
) -> Task:
    """The task that `book` was made for, on this table. Choices that contradict it are refused."""
    choices, notes = respelled(choices or Choices(), table), [*table.notes]
    inputs, targets = inputs_for(book, table, notes), targets_for(book, table, notes)
    found = columns_for(book, table)
    _require_agreement(book, choices, found)
    codes = {v.name: v.missing_codes for v in book.inputs if isinstance(v, NumberInput)}
    codes |= {name: book.schema.format(name).missing_codes for name in targets.columns}
    for frame in (inputs, targets):
        for name in (name for name in frame.columns if name in found):
            named = set(choices.missing_codes.get(found[name], ())) - set(codes.get(name, ()))
            if named:
                frame[name] = without_codes(frame[name], tuple(map(float, named)))
    roles = _roles_for(book, table, choices, columns or describe(table), found)
    notes += roles.lines("time", "group")
    classify = bool(book.class_target)
    task = Task(
        inputs, targets, classify, codes, tuple(notes), table.name, book.schema, roles=roles
    )
    return _with_rows_chosen(task, table, choices)


def _roles_for(
    book: FuzzySystem,
    table: Table,
    choices: Choices,
    columns: Sequence[Column],
    found: Mapping[str, str],
) -> Roles:
    """The book says what the inputs and targets are. The rows still show their time and groups."""
    inputs = [found[name] for name in book.input_names if name in found]
    targets, series = [found[name] for name in book.result_names], book.schema.series
    kind: Kind = "category" if book.class_target else "number"
    choices = replace(
        choices, targets=targets, inputs=inputs, kinds=dict.fromkeys(targets, kind), lags=()
    )
    if series and any(made.source for made in book.made.values()):
        time = found.get(series.time[0]) if series.time else None
        choices = replace(choices, date=choices.date or time, lags="auto")
    try:
        return decide(choices, table, columns)
    except FuzzywebError:
        if inputs:
            raise
        return Roles(targets, [], bool(book.class_target), split=choices.split)


def _require_agreement(book: FuzzySystem, choices: Choices, found: Mapping[str, str]) -> None:
    targets = [found[name] for name in book.result_names]
    inputs = [found[name] for name in book.input_names if name in found]
    dropped = {*choices.excluded, choices.weight, choices.group}
    if choices.inputs is not None:
        dropped |= set(inputs) - set(choices.inputs)
    kinds = dict.fromkeys(targets, "category" if book.class_target else "number")
    orders = {}
    for variable in (variable for variable in book.inputs if variable.name in found):
        is_category = isinstance(variable, CategoryInput)
        kinds[found[variable.name]] = "category" if is_category else "number"
        orders[found[variable.name]] = list(variable.order)
    added = [*(choices.inputs or ()), *(name for name in choices.kinds if name not in dropped)]
    other_targets = set(choices.targets) - set(targets)
    conflicts = {
        f"predict {listed(targets)}, not": sorted(other_targets),
        "have the input": [name for name in inputs if name in dropped],
        "have no input": [name for name in added if name not in found.values()],
        "have another kind for": [n for n, k in choices.kinds.items() if kinds.get(n, k) != k],
        "have another order for": [n for n, o in choices.orders.items() if orders.get(n) != [*o]],
    }
    for conflict, names in conflicts.items():
        if names:
            raise FuzzywebError(
                f"These rules {conflict} {listed(names)}. Undo that choice, or learn new rules."
            )


def _with_rows_chosen(task: Task, table: Table, choices: Choices) -> Task:
    """Only the rows that are whole and have a target, each with its weight, date and group."""
    if choices.class_weight and not task.classify:
        raise FuzzywebError("Class weights need a target of classes, but this one holds numbers.")
    codes = {name: task.missing_codes.get(name, ()) for name in task.targets.columns}
    targets, notes = task.targets.mask(task.targets.isin(codes)), [*task.notes]
    blank = targets.isna().any(axis=1)
    if blank.all():
        raise FuzzywebError(f"No row has a value for the target {listed(targets.columns)}.")
    if blank.any():
        count = counted(int(blank.sum()), "row")
        notes.append(f"Left out {count} without a target, the first at row {blank.idxmax()}.")
    kept = ~blank & ~blank.index.isin(table.slipped_rows)
    targets, series, roles = targets.copy(), task.schema.series, task.roles
    for made in (made for made in series.made if made.is_target) if series else ():
        assert series
        last = task.inputs[series.last_of(made)]
        targets[made.source] = change_of(targets[made.source], last)
        targets = targets.rename(columns={made.source: made.name})
        if (lost := kept & last.isna()).any():
            count = counted(int(lost.sum()), "row")
            notes.append(f"Left out {count} with no {name_text(made.source)} {series.ago_text(1)}.")
        if not (kept := kept & ~lost).any():
            raise FuzzywebError(f"No row has {name_text(made.source)} {series.ago_text(1)}.")
    targets = targets[kept]
    first = targets.iloc[:, 0]
    if task.classify and first.dtype.kind == "f" and (first.abs() < 2**53).all():
        targets = targets.astype("int64") if (first == first.round()).all() else targets
    dates = moments([table.frame[name] for name in roles.time])[kept] if roles.time else None
    if choices.date and (dates is None or not dates.count()):
        raise FuzzywebError(f"{name_text(choices.date)} holds neither dates nor numbers.")
    group = roles.group or (series.group if series else None)
    return replace(
        task,
        inputs=task.inputs if kept.all() else task.inputs[kept],
        targets=targets,
        notes=tuple(notes),
        weights=_weights(table, choices.weight, kept) if choices.weight else None,
        class_weight=choices.class_weight,
        split=roles.split,
        dates=dates,
        groups=table.frame[group][kept] if group in table.frame else None,
    )


def _weights(table: Table, name: str, kept: pd.Series) -> pd.Series:
    weights = table.frame[name][kept]
    if weights.dtype.kind not in "if":
        raise not_numbers(weights.dropna())
    if len(unfit := weights[~(weights >= 0)]):
        held = "is blank" if pd.isna(unfit.iloc[0]) else f"has {number_text(unfit.iloc[0])}"
        raise FuzzywebError(
            f"A weight must be zero or more, but row {unfit.index[0]} of {name_text(name)} {held}."
        )
    if not weights.any():
        raise FuzzywebError(f"Every weight in {name_text(name)} is zero.")
    return weights.astype(float)


def _as_kind(
    table: Table,
    column: Column,
    kind: Kind,
    is_target: bool,
    codes: Sequence[float],
    notes: list[str],
) -> pd.Series:
    name, values = column.name, table.frame[column.name]
    if values.dtype.kind in "if":
        # Classes that are numbers stay numbers, so that predictions are numbers too.
        has_words = name in (*table.strays, *table.spelled_twice) and column.kind == "number"
        if kind == "number" or (is_target and not has_words):
            notes += column.notes
            return values
        places, texts = distinct_texts(table.as_written(name))
        words = pd.Series(pd.array(texts, dtype="str").take(places), values.index, name=name)
        return without_codes(to_words(words, notes), codes)
    if kind == "category":
        return without_codes(values, codes)
    numbers, units, strays = read_numbers(values, table.format(name).decimal, notes=notes)
    if not numbers.count():
        raise FuzzywebError(f"{name_text(name)} holds no numbers.")
    require_one_unit(name, units)
    notes += [strays_text(name, strays)] if len(strays) else []
    return numbers


def _in_order(words: pd.Series, order: Sequence[str]) -> pd.Series:
    """The order may have values that the table lacks, but must have all that it holds."""
    name, order = name_text(str(words.name)), [value.strip() for value in order if value.strip()]
    require_distinct(f"In the order of {name}, the value", order)
    places = match_values(words, order)
    if len(unplaced := unseen_cells(words, places)):
        raise FuzzywebError(f"The order of {name} leaves out {listed(unplaced.unique())}.")
    own = dict(zip(*np.unique(places, return_index=True), strict=True))
    spelled = [words.iloc[own[p]] if p in own else value for p, value in enumerate(order)]
    ordered = pd.Categorical.from_codes(places, pd.Index(spelled), ordered=True)
    return pd.Series(ordered, words.index, name=words.name)


def _format(table: Table, column: Column, kind: Kind, codes: tuple[float, ...]) -> ColumnFormat:
    format = replace(table.format(column.name), kind=kind, missing_codes=codes)
    if kind == "category" and table.frame[column.name].dtype.kind in "if":
        is_text = column.name in table.spelled_twice
        return replace(format, labels="text" if is_text else "number", unit="")
    is_boolean = {value.casefold() for value in column.values} == {"true", "false"}
    return replace(format, labels="boolean") if is_boolean else format


def _code_notes(
    values: Mapping[str, pd.Series],
    codes: Mapping[str, Sequence[float]],
    described: Mapping[str, Column],
) -> list[str]:
    """One note for each code, named or suspected, with the columns that hold it."""
    cells: dict[tuple[float, bool], dict[str, int]] = defaultdict(dict)
    for name, named in codes.items():
        for code in (*named, described[name].suspected_code):
            if code is not None and (count := int((values[name] == code).sum())):
                cells[code, code in named][name] = count
    notes = []
    for (code, is_named), counts in cells.items():
        where = f"in {listed(counts, most=50)} ({counted(sum(counts.values()), 'cell')})"
        notes.append(
            f"{number_text(code)} is read as blank {where}."
            if is_named
            else f"{number_text(code)} may stand for missing {where}. "
            "It is used as a real value unless you name it as a missing-value code."
        )
    return notes
