"""What the table dialog shows of an upload under the user's choices."""

from contextlib import suppress
from typing import Any

import pandas as pd
from msgspec import structs

from fuzzyweb.book import RuleBook
from fuzzyweb.data.choices import respelled
from fuzzyweb.data.columns import Column
from fuzzyweb.data.decoding import ENCODINGS
from fuzzyweb.data.for_book import inputs_for
from fuzzyweb.data.roles import Roles, decide
from fuzzyweb.data.table import Table
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.later import has_targets
from fuzzyweb.evaluation.split import Split
from fuzzyweb.rules.asking.profile import read_profile
from fuzzyweb.rules.series import Series
from fuzzyweb.rules.variables import label_text
from fuzzyweb.web.sources.table_messages import TableChoices
from fuzzyweb.web.sources.uploads import Upload

HEAD_ROWS = 5
TOP_CELLS = 12
LONGEST_CELL = 80


def preview(upload: Upload, choices: TableChoices, book: RuleBook | None) -> dict[str, Any]:
    """A choice that cannot be met is the `problem`, and the rest still shows."""
    table, problem, task, split = upload.table, None, None, None
    try:
        task = upload.offered(choices)
        split = upload.split(choices, task)
    except FuzzywebError as error:
        problem = str(error)
    head = [table.as_written(name).iloc[:HEAD_ROWS] for name in table.frame.columns]
    return {
        "name": table.name,
        "reading": table.options,
        "offers": offers(table.sheets, is_text=table.options.encoding is not None),
        "top_rows": [(number, _texts(cells[:TOP_CELLS])) for number, cells in table.top_rows],
        "n_rows": len(table.frame),
        "head": [_texts(row) for row in zip(*head, strict=False)],
        "columns": _columns(
            upload, choices, task.roles if task else _roles_anyway(upload, choices)
        ),
        "made": made_columns(task.schema.series if task else None),
        "classify": bool(split and split.classify),
        "split": split and {"name": split.name, **row_counts(split)},
        "notes": split.notes if split else table.notes,
        "fits_book": book is not None and _fits(table, book),
        "problem": problem,
        "choices": choices,
    }


def offers(sheets: tuple[str, ...], is_text: bool) -> dict[str, Any]:
    """What there is to choose from, for reading a file another way."""
    return {"sheets": sheets, "encodings": list(ENCODINGS.items()) if is_text else []}


def made_columns(series: Series | None) -> list[dict[str, Any]]:
    if not series:
        return []
    return [
        {
            "name": made.name,
            "recipe": series.recipe(made),
            "source": made.source,
            "added_to": series.last_of(made) if made.is_target else None,
        }
        for made in series.made
    ]


def row_counts(split: Split | None) -> dict[str, int]:
    parts = ("training", "held_out", "test")
    return {part: len(getattr(split, part)) if split else 0 for part in parts}


def _roles_anyway(upload: Upload, choices: TableChoices) -> Roles:
    """For choices that cannot be met: the roles without those that may be at fault."""
    # With lags, a table needs no other input.
    eased = structs.replace(choices, split="auto", missing_codes={}, lags="auto")
    for attempt in (eased, TableChoices(excluded=choices.excluded, lags="auto")):
        with suppress(FuzzywebError):
            return decide(respelled(attempt.for_task, upload.table), upload.table, upload.columns)
    return Roles([], [], False)


def _columns(upload: Upload, asked: TableChoices, roles: Roles) -> list[dict[str, Any]]:
    codes = {}
    with suppress(FuzzywebError):
        named = TableChoices(missing_codes=asked.missing_codes).for_task
        codes = dict(respelled(named, upload.table).missing_codes)

    def described(column: Column) -> dict[str, Any]:
        name = column.name
        role, reason = roles.reasons.get(name, ("unused", "until there is a target"))
        if role in ("time", "group") and name in asked.excluded:
            role, reason = "unused", f"by choice, but still the {role} for the split and for lags"
        elif role == "time" and name in asked.kinds and name not in roles.inputs:
            reason += "; only the columns made from it can be inputs"
        kind = column.target_kind if roles.targets == [name] else column.kind
        if role == "input" and reason.startswith("as categories"):
            kind = "category"
        unfit_as = None if role in ("input", "target") else column.left_out
        return {
            "name": name,
            "kind": asked.kinds.get(name, unfit_as or kind),
            "holds": column.kind,
            "unfit": column.left_out is not None,
            "role": role,
            "reason": reason,
            "guides": name in (*roles.time, roles.group),
            "remark": " ".join(column.notes) or None,
            "blanks": column.blanks,
            "missing_codes": codes.get(name, []),
            "suspected_code": column.suspected_code,
            "values": column.values,
        }

    return list(map(described, upload.columns))


def _fits(table: Table, book: RuleBook) -> bool:
    try:
        inputs_for(book, table, [])
        return has_targets(book, table) or bool(book.needed_inputs and read_profile(book))
    except FuzzywebError:
        return False


def _texts(cells: Any) -> list[str]:
    return ["" if pd.isna(cell) else label_text(cell)[:LONGEST_CELL] for cell in cells]
