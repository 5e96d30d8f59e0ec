"""A user's table: read, previewed under their choices, and made into a data set."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.data.columns import Column, default_target, describe
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.table import Limits, Table
from fuzzyweb.data.task import Choices, prepare, task_for_book
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.split import Split, split_task
from fuzzyweb.rules.variables import label_text
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.table_messages import Reading, TableChoices

HEAD_ROWS = 8
LONGEST_CELL = 80
LONGEST_FILE_NAME = 120


@dataclass(frozen=True, eq=False)
class Upload:
    """`source` is kept, so that another sheet can be read without sending the file again."""

    source: bytes | Path
    table: Table
    columns: tuple[Column, ...]

    @classmethod
    def read(cls, source: bytes | Path, name: str, how: Reading, limits: Limits) -> "Upload":
        name = "".join(filter(str.isprintable, name))[-LONGEST_FILE_NAME:] or "table"
        table = load_table(source, name=name, limits=limits, **how.options)
        return cls(source, table, describe(table))

    @cached_property
    def nbytes(self) -> int:
        return int(self.table.nbytes) + (len(self.source) if isinstance(self.source, bytes) else 0)

    def is_read(self, how: Reading) -> bool:
        used = (self.table.sheet, self.table.has_header, self.table.decimal)
        return all(
            asked in (None, it) for asked, it in zip(how.options.values(), used, strict=True)
        )

    def dataset(self, choices: TableChoices) -> Dataset:
        split = split_task(prepare(self.table, _plain(choices), self.columns))
        return self._dataset(split, choices)

    def dataset_for(self, book: RuleBook) -> Dataset:
        """The same rows in the book's own vocabulary, so that it can be scored and trained on."""
        task = task_for_book(self.table, book)
        choices = TableChoices(
            targets=list(task.targets.columns),
            inputs=list(task.inputs.columns),
            missing_codes={
                name: list(codes) for name, codes in task.missing_codes.items() if codes
            },
        )
        return self._dataset(split_task(task, book), choices)

    def preview(self, choices: TableChoices, book: RuleBook | None) -> dict[str, Any]:
        table, problem, split = self.table, None, None
        targets, inputs = choices.targets or [], choices.inputs
        try:
            targets = targets or [default_target(self.columns)]
            task = prepare(table, _plain(choices), self.columns)
            targets, inputs = list(task.targets.columns), list(task.inputs.columns)
            split = split_task(task)
        except FuzzywebError as error:
            problem = str(error)
        if inputs is None:
            inputs = [column.name for column in self.columns if not column.left_out]
        roles = dict.fromkeys(inputs, "input") | dict.fromkeys(targets, "target")
        head = [table.as_written(name).iloc[:HEAD_ROWS] for name in table.frame.columns]
        return {
            "name": table.name,
            "sheets": table.sheets,
            "sheet": table.sheet,
            "header": table.has_header,
            "decimal": table.decimal,
            "n_rows": len(table.frame),
            "head": [list(map(_cell_text, row)) for row in zip(*head, strict=False)],
            "columns": [_column(c, roles.get(c.name), choices, targets) for c in self.columns],
            "classify": bool(split and split.classify),
            "notes": split.notes if split else table.notes,
            "fits_book": book is not None and self._fits(book),
            "problem": problem,
            "choices": choices,
        }

    def _fits(self, book: RuleBook) -> bool:
        try:
            task_for_book(self.table, book)
        except FuzzywebError:
            return False
        return True

    def _dataset(self, split: Split, choices: TableChoices) -> Dataset:
        inputs, targets = split.examples.inputs, split.examples.targets
        watch = f"Watch which inputs the rules choose to predict {targets[0].name}."
        return Dataset(
            "table", self.table.name, watch, inputs, targets, split, upload=self, choices=choices
        )


def file_dataset(file: Path, limits: Limits) -> Dataset:
    """The table given to `serve`, which every tab shares."""
    upload = Upload.read(file, file.name, Reading(), limits)
    return replace(upload.dataset(TableChoices()), key="file")


def _plain(choices: TableChoices) -> Choices:
    return Choices(choices.targets or (), choices.inputs, choices.kinds, choices.missing_codes)


def _column(
    column: Column, role: str | None, choices: TableChoices, targets: list[str]
) -> dict[str, Any]:
    kind = column.target_kind if targets == [column.name] else column.kind
    reason = None if role else column.left_out
    return {
        "name": column.name,
        "kind": choices.kinds.get(column.name, reason or kind),
        "role": role or "left out",
        "remark": " ".join(column.notes) or None,
        "blanks": column.blanks,
        "missing_codes": choices.missing_codes.get(column.name, []),
        "suspected_code": column.suspected_code,
    }


def _cell_text(cell: Any) -> str:
    return "" if pd.isna(cell) else label_text(cell)[:LONGEST_CELL]
