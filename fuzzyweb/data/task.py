"""What to learn from a table: the user's choices, and the columns that follow from them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from fuzzyweb.data.columns import KINDS, Column, Kind, default_target, describe, strays_text
from fuzzyweb.data.matching import TrainingFile, inputs_for, targets_for, training_file
from fuzzyweb.data.table import Table, counted, listed
from fuzzyweb.data.tidying import to_numbers, to_words
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.examples import MOST_CATEGORIES
from fuzzyweb.rules.checks import require_distinct, require_finite
from fuzzyweb.rules.spelling import find_name, name_text, nearest_name, number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import NumberInput

_LEFT_OUT_AS = {"id": "ids", "date": "dates or times"}


@dataclass(frozen=True)
class Choices:
    """By default the last column is the target, and every other that is fit to be one an input."""

    targets: Sequence[str] = ()
    inputs: Sequence[str] | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    missing_codes: Mapping[str, Sequence[float]] = field(default_factory=dict)
    excluded: Sequence[str] = ()


@dataclass(frozen=True)
class Task:
    """The rows that have a target, indexed by their numbers in the file.

    `notes` tell all that was done to the table.
    """

    inputs: pd.DataFrame
    targets: pd.DataFrame
    classify: bool
    missing_codes: Mapping[str, Sequence[float]]
    notes: tuple[str, ...]
    source: str
    file: TrainingFile


def prepare(
    table: Table, choices: Choices | None = None, columns: Sequence[Column] | None = None
) -> Task:
    """`columns` is `describe(table)`, for a caller that already has it."""
    described = {column.name: column for column in columns or describe(table)}
    choices = _resolved(choices or Choices(), described)
    assert choices.inputs is not None
    notes = [*table.notes]

    kinds = {name: described[name].kind for name in choices.inputs}
    for name in choices.targets:
        alone = len(choices.targets) == 1
        kinds[name] = described[name].target_kind if alone else described[name].kind
    guessed = {name for name in choices.targets if name not in choices.kinds}
    kinds |= {name: kind for name, kind in choices.kinds.items() if name in kinds}
    classes = [name for name in choices.targets if kinds[name] == "category"]
    if classes and len(choices.targets) > 1:
        raise FuzzywebError(
            f"Several targets must all be numbers, but {listed(classes)} holds classes."
        )

    values, codes = {}, {}
    for name, kind in kinds.items():
        is_target = name in choices.targets
        values[name] = _as_kind(table, described[name], kind, is_target, notes)
        if values[name].dtype.kind in "if":
            codes[name] = tuple(choices.missing_codes.get(name, ()))
            if is_target and name in guessed and kind == "category":
                notes.append(f"The numbers in {name_text(name)} are taken as classes.")
        elif not is_target and described[name].distinct > MOST_CATEGORIES:
            most = MOST_CATEGORIES
            notes.append(f"Rules can name only the {most} commonest values of {name_text(name)}.")
    notes += _code_notes(values, codes, described)
    notes += _left_out_notes([c for c in described.values() if c.name not in kinds])

    inputs = pd.DataFrame({name: values[name] for name in choices.inputs}, copy=False)
    targets = pd.DataFrame({name: values[name] for name in choices.targets})
    named_codes = {name: named for name, named in codes.items() if named}
    return _task(table, inputs, targets, bool(classes), named_codes, notes)


def task_for_book(table: Table, book: FuzzySystem) -> Task:
    """The task that `book` was made for, on this table."""
    inputs, notes = inputs_for(book, table)
    codes = {v.name: v.missing_codes for v in book.inputs if isinstance(v, NumberInput)}
    codes |= training_file(book).target_codes
    targets = targets_for(book, table)
    return _task(table, inputs, targets, bool(book.class_target), codes, [*table.notes, *notes])


def _task(
    table: Table,
    inputs: pd.DataFrame,
    targets: pd.DataFrame,
    classify: bool,
    codes: Mapping[str, Sequence[float]],
    notes: list[str],
) -> Task:
    targets = targets.mask(targets.isin({name: codes.get(name, ()) for name in targets.columns}))
    if slipped := list(table.slipped_rows):
        inputs, targets = inputs.drop(slipped), targets.drop(slipped)
    complete = targets.notna().all(axis=1)
    if not complete.any():
        raise FuzzywebError(f"No row has a value for the target {listed(targets.columns)}.")
    if not complete.all():
        blanks = counted(int((~complete).sum()), "row")
        notes.append(f"Left out {blanks} without a target, the first at row {complete.idxmin()}.")
        inputs, targets = inputs[complete], targets[complete]
    first = targets.iloc[:, 0]
    if classify and first.dtype.kind == "f" and (first.abs() < 2**53).all():
        targets = targets.astype("int64") if (first == first.round()).all() else targets
    target_codes = {name: tuple(codes[name]) for name in targets.columns if name in codes}
    file = TrainingFile(tuple(table.frame.columns), target_codes)
    return Task(inputs, targets, classify, codes, tuple(notes), table.name, file)


def _resolved(choices: Choices, described: Mapping[str, Column]) -> Choices:
    """The choices in the table's own spelling, with the defaults filled in."""
    names = list(described)

    def column(wanted: str) -> str:
        place = find_name(wanted, names)
        if place is None:
            nearest = name_text(nearest_name(wanted, names))
            raise FuzzywebError(f"There is no column {name_text(wanted)}. Did you mean {nearest}?")
        return names[place]

    kinds = {column(name): kind for name, kind in choices.kinds.items()}
    if not all(kind in KINDS for kind in kinds.values()):
        raise FuzzywebError(f"A column's kind must be {' or '.join(KINDS)}.")
    codes: dict[str, list[float]] = {}
    for name, given in choices.missing_codes.items():
        codes[column(name)] = sorted({*codes.get(column(name), ()), *map(float, given)})
    require_finite("A missing-value code", *(code for each in codes.values() for code in each))
    chosen = None if choices.inputs is None else {column(name) for name in choices.inputs}
    excluded = {column(name) for name in choices.excluded}
    free = [c for c in described.values() if c.name not in excluded.union(chosen or ())]
    targets = [*map(column, choices.targets)] or [default_target(free)]
    require_distinct("The target", targets)
    if chosen is None:
        chosen = {c.name for c in free if not c.left_out or c.name in kinds} - set(targets)
    chosen -= excluded
    if both := chosen & set(targets):
        raise FuzzywebError(f"{listed(sorted(both))} cannot be both a target and an input.")
    if not chosen:
        unfit = _left_out_notes([c for c in free if c.name not in targets and c.left_out])
        only = f"There is no input to predict {listed(targets)} from."
        raise FuzzywebError(" ".join([only, *unfit]))
    return Choices(targets, [name for name in names if name in chosen], kinds, codes)


def _as_kind(
    table: Table, column: Column, kind: Kind, is_target: bool, notes: list[str]
) -> pd.Series:
    values = table.frame[column.name]
    if values.dtype.kind in "if":
        # Classes that are numbers stay numbers, so that predictions are numbers too.
        if kind == "number" or (is_target and not (column.n_strays and column.kind == "number")):
            notes += column.notes
            return values
        return to_words(table.as_written(column.name) if column.n_strays else values)[0]
    if kind == "category":
        return values
    numbers = to_numbers(values, table.decimal)
    if not numbers.values.count():
        raise FuzzywebError(f"{name_text(column.name)} holds no numbers.")
    if numbers.stray.any():
        notes.append(strays_text(column.name, values[numbers.stray]))
    return numbers.values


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


def _left_out_notes(columns: Sequence[Column]) -> list[str]:
    groups = defaultdict(list)
    for column in columns:
        reason = column.left_out
        groups[f"as {_LEFT_OUT_AS.get(reason, reason)}" if reason else "by choice"].append(
            column.name
        )
    return [f"Left out {why}: {listed(names, most=50)}." for why, names in groups.items()]
