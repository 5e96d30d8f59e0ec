"""Whether a book still holds on a later table."""

from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.data.choices import Choices, column_named
from fuzzyweb.data.for_book import columns_for, inputs_for, table_of, targets_for
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.table import Table
from fuzzyweb.data.task import Task, task_for_book
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.about import read_about, with_scores
from fuzzyweb.evaluation.split import Split, split_task
from fuzzyweb.rules.asking.shifts import shift_sentences
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.spelling import listed


@dataclass(frozen=True)
class TableScore:
    """Without the target there are only `notes` and `shifts`. `book` records the rest."""

    book: RuleBook
    notes: list[str]
    shifts: list[str]
    split: Split | None = None
    score: float | None = None
    auc: float | None = None
    coverage: float | None = None
    verdicts: dict[int, str | None] | None = None
    groups: pd.DataFrame | None = None

    def __repr__(self) -> str:
        shown = ("score", "auc", "coverage", "verdicts", "shifts", "groups")
        return "\n".join(f"{n}: {getattr(self, n)}" for n in shown if getattr(self, n) is not None)


def score_table(book: RuleBook, table: Any, by: str | None = None) -> TableScore:
    """A book's score on a frame or file, each rule's verdict there, how often its intervals hold,
    and what has shifted since training. `by` names a column whose groups are scored apart."""
    is_path = isinstance(table, str | PathLike)
    return scored_on(book, load_table(table, book=book) if is_path else table_of(table), by)


def has_targets(book: RuleBook, table: Table) -> bool:
    has_columns = set(book.result_names) <= columns_for(book, table).keys()
    return has_columns and not targets_for(book, table, []).isna().any(axis=1).all()


def split_to_score(task: Task, book: RuleBook) -> Split:
    try:
        return split_task(task, book)
    except FuzzywebError:  # a table need not be fit to train on
        return split_task(task, book, all_rows=True)


def scored_on(
    book: RuleBook, table: Table, by: str | None = None, choices: Choices | None = None
) -> TableScore:
    column = None if by is None else table.frame[column_named(Names([*table.frame.columns]), by)]
    if not has_targets(book, table):
        lack = f"The table has no values of {listed(book.result_names)}, so there are no scores"
        if by is not None:
            raise FuzzywebError(f"{lack} to break down.")
        notes = [*table.notes]
        rows = book.encode(inputs_for(book, table, notes), warn=False)
        return TableScore(book, [*notes, f"{lack}."], shift_sentences(book, rows))
    split = split_to_score(task_for_book(table, book, choices), book)
    book = with_scores(book, split, by=column)
    card, summary = read_about(book).scorecards[-1], read_summary(book)
    groups = None
    if card.breakdown:
        groups = pd.DataFrame(map(asdict, card.breakdown.groups)).set_index("name")
    return TableScore(
        book,
        split.table_notes,
        card.shifts,
        split,
        card.score,
        card.classes.auc if card.classes else None,
        card.coverage,
        {found.number: found.verdict for found in summary.evidence} if summary else {},
        groups,
    )
