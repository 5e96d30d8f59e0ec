"""What a book's rows showed, kept in its `about` so that it can be seen without them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.explaining.dependence import InputEffect, effects_of
from fuzzyweb.rules.explaining.findings import Finding
from fuzzyweb.rules.explaining.importance import Importance
from fuzzyweb.rules.file_format.records import read_as
from fuzzyweb.rules.system import Book, FuzzySystem
from fuzzyweb.rules.text.printing import fingerprint


@dataclass(frozen=True)
class Summary:
    """`evidence` and `rule_importance` follow `book.rules`. It holds no rows.

    `source` says where the evidence is from. `label` names the rows of the effects and importance.
    """

    source: str
    evidence: list[Finding]
    label: str
    rule_importance: list[float]
    effects: list[InputEffect]
    fingerprint: str


def with_summary(
    book: Book,
    source: str,
    evidence: list[Finding],
    label: str,
    rows: Array,
    weights: Array | None,
    refits: Sequence[FuzzySystem] = (),
) -> Book:
    importance = Importance(book, rows, weights)
    shares, effects = importance.of_rules.tolist(), effects_of(importance, refits)
    if not refits and (old := read_summary(book)) and old.label == label:
        # A saved book keeps how far its refits disagreed, but not the refits.
        effects = old.effects if any(e.curves[0].low for e in old.effects) else effects
    summary = Summary(source, evidence, label, shares, effects, fingerprint(book))
    return replace(book, about={**book.about, "summary": msgspec.to_builtins(summary)})


def read_summary(book: FuzzySystem) -> Summary | None:
    """None if the book has none, or if its rules have changed since they were measured."""
    if not (summary := read_as(book.about.get("summary"), Summary)):
        return None
    measured = summary.fingerprint, [evidence.number for evidence in summary.evidence]
    is_current = measured == (fingerprint(book), [rule.number for rule in book.rules])
    return summary if is_current and _is_consistent(summary) else None


def _is_consistent(summary: Summary) -> bool:
    """A model file may hold anything under `about`, and pictures need lists that match."""
    return len(summary.rule_importance) == len(summary.evidence) and all(
        effect.curves
        and effect.distribution
        and len(effect.labels) in (0, len(effect.distribution))
        and all(0 < len(curve.values) == len(effect.x or effect.labels) for curve in effect.curves)
        and all(len(c.low) == len(c.high) in (0, len(c.values)) for c in effect.curves)
        for effect in summary.effects
    )
