"""The record of how a book was made and how it scored, which is saved with it as `about`."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import msgspec

from fuzzyweb.book import RuleBook
from fuzzyweb.data.matching import TrainingFile
from fuzzyweb.data.table import counted
from fuzzyweb.evaluation.rule_statistics import rule_statistics
from fuzzyweb.evaluation.scores import Baseline, metric_name, score
from fuzzyweb.evaluation.split import Split
from fuzzyweb.settings import Settings


@dataclass(frozen=True)
class RowCounts:
    training: int
    held_out: int
    test: int


@dataclass(frozen=True)
class Scores:
    training: float | None
    held_out: float | None
    test: float | None


@dataclass(frozen=True)
class RuleRecord:
    share: float
    error: float | None
    score_lost: float | None


@dataclass(frozen=True)
class About:
    """`rules` has one record for each rule and one for OTHERWISE.

    `fingerprint` ties the figures to the rules that they were measured on.
    """

    source: str
    file: TrainingFile
    rows: RowCounts
    notes: list[str]
    settings: dict[str, int | float]
    metric: str
    scores: Scores
    baselines: list[Baseline]
    rules: list[RuleRecord]
    fingerprint: str


def with_about(
    book: RuleBook, split: Split, settings: Settings, baselines: Sequence[Baseline]
) -> RuleBook:
    """The book with all that its report needs. An edited book needs this anew."""
    parts = (split.training, split.held_out, split.test)
    about = About(
        source=split.source,
        file=split.file,
        rows=RowCounts(*map(len, parts)),
        notes=list(split.notes),
        settings=asdict(settings),
        metric=metric_name(book),
        scores=Scores(*(score(book, part) for part in parts)),
        baselines=list(baselines),
        rules=[RuleRecord(r.share, r.error, r.score_lost) for r in rule_statistics(book, split)],
        fingerprint=_fingerprint(book),
    )
    return replace(book, about=asdict(about))


def read_about(book: RuleBook) -> About | None:
    """None if the book has no such record, or has been changed since it was measured."""
    try:
        about = msgspec.convert(dict(book.about), About)
    except msgspec.ValidationError:
        return None
    current = about.fingerprint == _fingerprint(book) and len(about.rules) == len(book.all_rules)
    return about if current else None


def _fingerprint(book: RuleBook) -> str:
    lines = [line for line in str(book).splitlines() if line and not line.startswith("#")]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def score_lines(book: RuleBook) -> list[str]:
    """The scores of a book that `with_about` has measured, for a terminal."""
    about = read_about(book)
    assert about
    ours = counted(len(book.rules), "rule")
    if about.scores.test is None:
        training = _shown(about.scores.training)
        return [f"{about.metric} on the training rows, which flatters: {training} ({ours})"]
    scores = [(ours, about.scores.test), *((b.label, b.test) for b in about.baselines)]
    rows = counted(about.rows.test, "test row")
    heading = f"{about.metric} on {rows}, after training on {about.rows.training:,}:"
    return [heading, *(f"  {_shown(value):>6}  {label}" for label, value in scores)]


def _shown(value: float | None) -> str:
    return "none" if value is None else f"{value:.3f}"
