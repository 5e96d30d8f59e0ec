"""scikit-learn's face on the learner and the rule book."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from fuzzyweb.book import RuleBook
from fuzzyweb.learning.blank_book import blank_book
from fuzzyweb.learning.examples import Examples
from fuzzyweb.learning.training import train
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.parsing import with_written
from fuzzyweb.rules.schema import as_numbers, column_name
from fuzzyweb.settings import Settings

_DEFAULTS = Settings()
_MOSTLY = 0.9


class _FuzzyEstimator(BaseEstimator):
    def __init__(
        self,
        max_rules: int = _DEFAULTS.max_rules,
        *,
        max_conditions: int = _DEFAULTS.max_conditions,
        n_terms: int = _DEFAULTS.n_terms,
        learning_rate: float = _DEFAULTS.learning_rate,
        rules: str | Iterable[str] | None = None,
        n_restarts: int = 1,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = _DEFAULTS.seed,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.n_terms = n_terms
        self.learning_rate = learning_rate
        self.rules = rules
        self.n_restarts = n_restarts
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _learn(self, inputs: pd.DataFrame, targets: pd.DataFrame, classify: bool) -> Self:
        check_consistent_length(inputs, targets)
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = int(check_random_state(seed).randint(2**31 - 1))
        settings = Settings(
            self.max_rules, self.max_conditions, self.n_terms, self.learning_rate, int(seed)
        )
        examples = Examples.from_frames(_with_numbers_read(inputs), targets, classify=classify)
        start = None
        if self.rules is not None:
            lines = self.rules if isinstance(self.rules, Iterable) else str(self.rules)
            text = lines if isinstance(lines, str) else "\n".join(map(str, lines))
            start = with_written(blank_book(examples, settings), text)
        self.rulebook_: RuleBook = RuleBook.of(
            train(examples, settings, start, self.n_restarts, self.n_jobs)
        )
        self.left_out_ = list(self.rulebook_.left_out)
        return self

    def _training_frame(self, X: Any, y: Any) -> pd.DataFrame:
        table = _table(X)
        validate_data(self, table, y, skip_check_array=True)
        frame = pd.DataFrame(table, copy=False)
        return frame.set_axis([column_name(label) for label in frame.columns], axis="columns")

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self, "rulebook_")
        table = _table(X)
        validate_data(self, table, reset=False, skip_check_array=True)
        named = isinstance(table, pd.DataFrame) and table.columns.inferred_type == "string"
        if (
            named
            and not hasattr(self, "feature_names_in_")
            and tuple(table) != self.rulebook_.columns
        ):
            table = np.asarray(table)  # scikit-learn has just warned that it goes by position
        return self.rulebook_.evaluate(self.rulebook_.encode(table))


class FuzzyRegressor(RegressorMixin, _FuzzyEstimator):
    """A few fuzzy rules for one or several number targets. Inputs may hold text and blanks.

    Parameters
    ----------
    max_rules, max_conditions : ceilings on the rules, and on the conditions in each.
    n_terms : the terms (low, medium, high) of each number input.
    learning_rate : Adam's step size during the search.
    rules : lines in the printed syntax, which training keeps and fits the rest around.
    n_restarts, n_jobs : runs from different seeds, of which the best is kept, and joblib workers.
    random_state : the seed. A whole number gives the rules that the page gives for it.

    Attributes
    ----------
    rulebook_ : the `RuleBook`, which is the whole model.
    left_out_ : the names of constant inputs.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        inputs = self._training_frame(X, y)
        values = check_array(y, ensure_2d=False, dtype=float, input_name="y")
        self._flat = values.ndim == 1
        values = values.reshape(len(values), -1)
        return self._learn(inputs, pd.DataFrame(values, columns=_names(y, values.shape[1])), False)

    def predict(self, X: Any) -> Array:
        outputs = self._outputs(X)
        return outputs[:, 0] if self._flat else outputs


class FuzzyClassifier(ClassifierMixin, _FuzzyEstimator):
    """A few fuzzy rules that each give a probability for every class.

    Parameters and attributes are those of `FuzzyRegressor`, with `classes_`.
    """

    def fit(self, X: Any, y: Any) -> Self:
        inputs = self._training_frame(X, y)
        labels = column_or_1d(y, warn=True)
        if pd.isna(labels).any():
            raise ValueError("Input y contains NaN: leave out the rows that have no class.")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        return self._learn(inputs, pd.DataFrame({_names(y, 1)[0]: labels}), True)

    def predict_proba(self, X: Any) -> Array:
        return self._outputs(X)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self._outputs(X).argmax(axis=1)
        return self.classes_[likeliest]


def _table(X: Any) -> pd.DataFrame | np.ndarray:
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # NumPy would turn numbers that stand beside text into text
    return check_array(X, dtype=None, ensure_all_finite=False, input_name="X")


def _names(y: Any, count: int) -> list[str]:
    labels = list(y.columns) if isinstance(y, pd.DataFrame) else [getattr(y, "name", None)]
    if all(isinstance(label, str) for label in labels):
        return list(map(str, labels))
    return ["y"] if count == 1 else [f"y{place}" for place in range(count)]


def _with_numbers_read(inputs: pd.DataFrame) -> pd.DataFrame:
    """Text columns that are numbers but for a stray word must not pass as categories."""
    inputs = inputs.copy(deep=False)
    for place, (_, column) in enumerate(inputs.items()):
        if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
            continue
        if pd.api.types.infer_dtype(column) in ("string", "mixed", "mixed-integer"):
            filled = column[column.notna() & (column != "")].head(1000)
            if pd.to_numeric(filled, errors="coerce").notna().mean() >= _MOSTLY:
                inputs.isetitem(place, as_numbers(column))
    return inputs
