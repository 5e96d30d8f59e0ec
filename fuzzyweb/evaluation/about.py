"""The record of how a book was made and how it scored, which is saved with it."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from fuzzyweb.data.split import Split
from fuzzyweb.evaluation.rule_statistics import rule_statistics
from fuzzyweb.evaluation.scores import metric_name, score
from fuzzyweb.rules.book import RuleBook
from fuzzyweb.settings import Settings

if TYPE_CHECKING:
    from fuzzyweb.evaluation.baselines import Baseline


def with_about(
    book: RuleBook, split: Split, settings: Settings, baselines: Sequence["Baseline"]
) -> RuleBook:
    """The book with all that its report needs. An edited book needs this anew."""
    parts = {"training": split.training, "held_out": split.held_out, "test": split.test}
    about = {
        "source": split.source,
        "file_columns": list(split.file_columns),
        "rows": {name: len(part) for name, part in parts.items()},
        "notes": list(split.notes),
        "settings": asdict(settings),
        "metric": metric_name(book),
        "scores": {name: score(book, part) for name, part in parts.items()},
        "baselines": [asdict(baseline) for baseline in baselines],
        "rules": [
            {"share": rule.share, "error": rule.error, "score_lost": rule.score_lost}
            for rule in rule_statistics(book, split)
        ],
    }
    return replace(book, about=about)
