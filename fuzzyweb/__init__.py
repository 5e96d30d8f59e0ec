"""Learn a few readable fuzzy IF-THEN rules from a table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzyweb.book import RuleBook
    from fuzzyweb.data.reading import read_table
    from fuzzyweb.errors import FuzzywebError
    from fuzzyweb.estimators import FuzzyClassifier, FuzzyRegressor
    from fuzzyweb.evaluation.later import score_table
    from fuzzyweb.rules.rows.schema import UnseenCategoryWarning
    from fuzzyweb.series import fit_series

__all__ = [
    "FuzzyClassifier",
    "FuzzyRegressor",
    "FuzzywebError",
    "RuleBook",
    "UnseenCategoryWarning",
    "fit_series",
    "read_table",
    "score_table",
]

# Loaded on first use, so that the command line does not wait a second for scikit-learn.
_HOMES = {
    "FuzzyClassifier": "estimators",
    "FuzzyRegressor": "estimators",
    "FuzzywebError": "errors",
    "RuleBook": "book",
    "UnseenCategoryWarning": "rules.rows.schema",
    "fit_series": "series",
    "read_table": "data.reading",
    "score_table": "evaluation.later",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fuzzyweb' has no attribute {name!r}")
    return getattr(import_module(f"fuzzyweb.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
