"""A user's table made into a data set: under their choices, or in a book's own vocabulary."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from fuzzyweb.book import RuleBook
from fuzzyweb.data.for_book import columns_for
from fuzzyweb.data.roles import Doubt
from fuzzyweb.data.table import Limits, ReadOptions
from fuzzyweb.data.task import Task, task_for_book
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.about import with_columns_changed
from fuzzyweb.evaluation.later import has_targets, scored_on, split_to_score
from fuzzyweb.evaluation.split import Split
from fuzzyweb.rules.asking.profile import read_profile
from fuzzyweb.rules.editing import without_input
from fuzzyweb.rules.rows.matching import name_key
from fuzzyweb.rules.spelling import listed
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import CategoryInput, ClassTarget
from fuzzyweb.web.limits import require_showable
from fuzzyweb.web.sources.dataset import Dataset, shown_targets
from fuzzyweb.web.sources.table_messages import TableChoices
from fuzzyweb.web.sources.uploads import Upload


def table_dataset(upload: Upload, choices: TableChoices) -> Dataset:
    return _dataset(upload, upload.split(choices), choices)


def file_dataset(file: Path, limits: Limits) -> Dataset:
    """The table or the fuzzy system given to `serve`, which every tab shares."""
    if file.suffix.lower() in (".fis", ".fll"):
        require_showable(system := RuleBook.load(file))
        return replace(Dataset.of_book(system, file.name), key="file")
    upload = Upload.read(file, file.name, ReadOptions(), limits)
    return replace(table_dataset(upload, TableChoices()), key="file")


def dataset_for(book: RuleBook, upload: Upload, choices: TableChoices) -> Dataset:
    """So that the book can be scored and trained on. A choice that it cannot take is refused."""
    _require_same_made(book, choices)
    task = task_for_book(upload.table, book, choices.for_task, upload.columns)
    dataset = _dataset(upload, split_to_score(task, book), _choices_of(upload, book, task, choices))
    if not book.is_classical:
        return dataset
    watch = "Train tunes the system's numbers to these rows, and keeps its rules and its words."
    return replace(dataset, watch=watch, targets=shown_targets(book), system=book)


def later_dataset(book: RuleBook, upload: Upload, choices: TableChoices) -> Dataset:
    """A table without the target cannot score the book, but it still shows what has shifted."""
    if has_targets(book, upload.table) or not read_profile(book):
        return dataset_for(book, upload, choices)
    found = scored_on(book, upload.table)
    alone, shifts = Dataset.of_book(book), tuple(found.shifts)
    return replace(alone, title=upload.table.name, watch=found.notes[-1], shifts=shifts)


def reopened_for(book: RuleBook, dataset: Dataset) -> Dataset:
    """The table in use, for a book that was loaded. The book decides what the columns are."""
    assert dataset.upload
    assert dataset.choices
    choices = structs.replace(
        dataset.choices, targets=[], inputs=None, excluded=[], kinds={}, orders={}
    )
    choices = structs.replace(choices, lags=None, change=None, unmade=[])
    if not book.class_target:
        choices = structs.replace(choices, class_weight=None)
    return dataset_for(book, dataset.upload, choices)


def read_otherwise(dataset: Dataset, doubt: Doubt) -> Dataset:
    """The table in use, under the choices that gave this doubt's second score."""
    assert dataset.upload
    assert dataset.choices
    choices, names = dataset.choices, doubt.columns
    if doubt.kind == "without":
        choices = _without(dataset.upload, choices, names)
    elif doubt.kind == "group":
        choices = structs.replace(choices, split="group", group=names[0])
    elif doubt.kind == "random":
        choices = structs.replace(choices, split="random")
    else:
        choices = structs.replace(choices, split="auto" if names else "latest")
    return table_dataset(dataset.upload, choices)


def with_input_left_out(old: Dataset, book: RuleBook, name: str) -> tuple[Dataset, RuleBook]:
    """The table in use without that input, and what remains of the book."""
    if not old.upload or not old.choices or book.is_classical:
        raise FuzzywebError("An input can be left out only of effects or cases on your own table.")
    old.place_of(name)
    book, choices = without_input(book, name), _without(old.upload, old.choices, [name])
    new = table_dataset(old.upload, choices)
    if not new.encodes_like(book):  # the book was learned elsewhere, and reads cells its own way
        new = dataset_for(book, old.upload, choices)
    book = replace(book, columns=new.rows.examples.columns, schema=new.rows.schema)
    return new, with_columns_changed(book, old.rows, new.rows)


def _without(upload: Upload, choices: TableChoices, names: Sequence[str]) -> TableChoices:
    own = [name for name in names if name in upload.table.frame]
    made = [name for name in names if name not in own]
    inputs = choices.inputs and [name for name in choices.inputs if name not in names]
    return structs.replace(
        choices, inputs=inputs, excluded=[*choices.excluded, *own], unmade=[*choices.unmade, *made]
    )


def _steps_of(book: FuzzySystem) -> set[int]:
    return (
        {made.ago for made in book.schema.series.made if made.ago} if book.schema.series else set()
    )


def _require_same_made(book: FuzzySystem, choices: TableChoices) -> None:
    asked, steps, has_change = choices.steps, _steps_of(book), bool(book.last_values)
    dropped = [name for name in choices.unmade if name in book.made]
    lacks_some = isinstance(asked, list) and not steps <= {*asked, *[1] * has_change}
    if dropped:
        conflict = f"have the input {listed(dropped)}"
    elif lacks_some or (asked and not steps):
        conflict = f"have the lags {_lags_text(steps)}" if steps else "have no lags"
    elif choices.change not in (None, has_change):
        conflict = "give the change" if has_change else "give the value itself"
    else:
        return
    raise FuzzywebError(f"These rules {conflict}. Undo that choice, or learn new rules.")


def _lags_text(steps: set[int]) -> str:
    return ", ".join(map(str, sorted(steps))) or "none"


def _choices_of(
    upload: Upload, book: FuzzySystem, task: Task, choices: TableChoices
) -> TableChoices:
    """What a person would choose to get the book's task, to show when they look again."""
    found = columns_for(book, upload.table)
    own = zip((*book.input_names, *book.result_names), (*book.inputs, *book.targets), strict=True)
    variables = {found[name]: variable for name, variable in own if name in found}
    guides = {*task.roles.time, task.roles.group} - set(choices.excluded)
    accounted = {*variables, *guides, choices.weight, choices.group, choices.date}
    spare = (c for c in upload.columns if not c.left_out or c.name in choices.excluded)
    kinds = {}
    for column in upload.columns:
        if variable := variables.get(column.name):
            kind = "category" if isinstance(variable, CategoryInput | ClassTarget) else "number"
            if column.left_out or {column.kind, column.target_kind} != {kind}:
                kinds[column.name] = kind
    codes = {found[n]: [*each] for n, each in task.missing_codes.items() if each and n in found}
    choices = structs.replace(
        choices,
        targets=[found[name] for name in book.result_names],
        inputs=None,
        excluded=[column.name for column in spare if column.name not in accounted],
        kinds=kinds,
        missing_codes=codes | choices.missing_codes,
        orders={
            name: list(variable.order)
            for name, variable in variables.items()
            if isinstance(variable, CategoryInput) and variable.ordered
        },
    )
    if task.roles.time or book.schema.series:
        with suppress(FuzzywebError):  # a book can be scored on too few rows to learn it from
            return _making_the_same(upload, book, choices)
    return choices


def _making_the_same(upload: Upload, book: FuzzySystem, choices: TableChoices) -> TableChoices:
    """With the book's time, lags and made columns, unless the choices already lead to them."""
    series = book.schema.series
    wanted = {name_key(made.name) for made in series.made} if series else set()

    def made_by(attempt: TableChoices) -> list[str]:
        offered = upload.offered(attempt).schema.series
        return [made.name for made in offered.made] if offered else []

    with suppress(FuzzywebError):
        if {name_key(name) for name in made_by(choices) if name not in choices.unmade} == wanted:
            return choices
    found, steps = columns_for(book, upload.table), _steps_of(book)
    time = found.get(series.time[0]) if series and series.time else None
    group = series.group if series and series.group not in book.input_names else None
    choices = structs.replace(
        choices,
        date=choices.date or time,
        group=choices.group or found.get(group or ""),
        lags=_lags_text(steps),
        change=bool(book.last_values) if steps else None,
    )
    unmade = [name for name in made_by(choices) if name_key(name) not in wanted]
    return structs.replace(choices, unmade=unmade)


def _dataset(upload: Upload, split: Split, choices: TableChoices) -> Dataset:
    inputs, targets = split.examples.inputs, split.examples.targets
    watch = f"Watch which inputs the rules choose to predict {targets[0].name}."
    return Dataset(
        "table",
        upload.table.name,
        watch,
        inputs,
        targets,
        split,
        upload=upload,
        choices=choices,
        series=split.schema.series,
    )
