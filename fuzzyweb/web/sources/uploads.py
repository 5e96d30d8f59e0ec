"""A user's table: read as they ask, and made into a data set under their choices."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from fuzzyweb.data.columns import Column, describe
from fuzzyweb.data.matching import columns_for
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.table import Limits, ReadOptions, Table
from fuzzyweb.data.task import Task, prepare, task_for_book
from fuzzyweb.evaluation.split import Split, split_task
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import CategoryInput, ClassTarget
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.table_messages import TableChoices

LONGEST_FILE_NAME = 120


@dataclass(frozen=True, eq=False)
class Upload:
    """`source` is kept, so that it can be read another way without being sent again."""

    source: bytes | Path
    asked: ReadOptions
    table: Table
    columns: tuple[Column, ...]

    @classmethod
    def read(cls, source: bytes | Path, name: str, asked: ReadOptions, limits: Limits) -> "Upload":
        name = "".join(filter(str.isprintable, name))[-LONGEST_FILE_NAME:] or "table"
        table = load_table(source, asked, name=name, limits=limits)
        return cls(source, asked, table, describe(table))

    @cached_property
    def nbytes(self) -> int:
        return int(self.table.nbytes) + (len(self.source) if isinstance(self.source, bytes) else 0)

    def is_read(self, wanted: ReadOptions) -> bool:
        """Whether reading again would change nothing. An option no longer given is guessed anew."""
        asked, in_force = asdict(self.asked), asdict(self.table.options)
        return all(value in (asked[key], in_force[key]) for key, value in asdict(wanted).items())

    def split(self, choices: TableChoices) -> Split:
        return split_task(prepare(self.table, choices.for_task, self.columns))

    def dataset(self, choices: TableChoices) -> Dataset:
        return self._dataset(self.split(choices), choices)

    def dataset_for(self, book: FuzzySystem, choices: TableChoices) -> Dataset:
        """The same rows in the book's own vocabulary, so that it can be scored and trained on."""
        task = task_for_book(self.table, book, choices.for_task)
        return self._dataset(split_task(task, book), self._choices_of(book, task, choices))

    def _choices_of(self, book: FuzzySystem, task: Task, choices: TableChoices) -> TableChoices:
        """What a person would choose to get the book's task, to show when they look again."""
        found = columns_for(book, self.table)
        variables = {found[v.name]: v for v in (*book.inputs, *book.targets) if v.name in found}
        accounted = {*variables, choices.weight, choices.group, choices.date}
        kinds = {}
        for column in self.columns:
            if variable := variables.get(column.name):
                kind = "category" if isinstance(variable, CategoryInput | ClassTarget) else "number"
                if column.left_out or {column.kind, column.target_kind} != {kind}:
                    kinds[column.name] = kind
        codes = {found[n]: [*each] for n, each in task.missing_codes.items() if each and n in found}
        return structs.replace(
            choices,
            targets=[found[target.name] for target in book.targets],
            inputs=None,
            excluded=[c.name for c in self.columns if c.name not in accounted and not c.left_out],
            kinds=kinds,
            missing_codes=codes | choices.missing_codes,
            orders={
                name: list(variable.order)
                for name, variable in variables.items()
                if isinstance(variable, CategoryInput) and variable.ordered
            },
        )

    def _dataset(self, split: Split, choices: TableChoices) -> Dataset:
        inputs, targets = split.examples.inputs, split.examples.targets
        watch = f"Watch which inputs the rules choose to predict {targets[0].name}."
        return Dataset(
            "table", self.table.name, watch, inputs, targets, split, upload=self, choices=choices
        )


def file_dataset(file: Path, limits: Limits) -> Dataset:
    """The table given to `serve`, which every tab shares."""
    upload = Upload.read(file, file.name, ReadOptions(), limits)
    return replace(upload.dataset(TableChoices()), key="file")
