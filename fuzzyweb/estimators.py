"""scikit-learn's face on the learner and the rule book."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self
from warnings import warn

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from fuzzyweb.book import RuleBook
from fuzzyweb.data.choices import ClassWeight
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.about import with_training, with_training_summary
from fuzzyweb.evaluation.folds import checked_folds, refitted
from fuzzyweb.evaluation.split import Split
from fuzzyweb.evaluation.weights import with_class_weights
from fuzzyweb.learning.problem.blank_book import blank_book, starting_book
from fuzzyweb.learning.rows.examples import Examples, checked_weights
from fuzzyweb.learning.rows.repeats import record_numbers
from fuzzyweb.learning.training import train
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.asking.refits import read_refits
from fuzzyweb.rules.explaining.observations import clusters_of
from fuzzyweb.rules.rows.frames import is_frame, named_frame
from fuzzyweb.rules.rows.matching import class_place
from fuzzyweb.rules.rows.schema import Schema, as_numbers
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.structure import Threshold
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import label_text
from fuzzyweb.settings import SETTINGS, Settings

_DEFAULTS = Settings()
_MOSTLY_NUMBERS = 0.9
_SUMMARY_ROWS = 50_000  # what a notebook shows of the rows is measured on at most this many


class _FuzzyEstimator(BaseEstimator):
    def __init__(
        self,
        max_rules: int | None = _DEFAULTS.max_rules,
        *,
        max_conditions: int | None = _DEFAULTS.max_conditions,
        n_terms: int | None = _DEFAULTS.n_terms,
        form: str = _DEFAULTS.form,
        link: str = _DEFAULTS.link,
        monotone: Mapping[str, int] | None = None,
        learning_rate: float = _DEFAULTS.learning_rate,
        rules: str | Iterable[str] | None = None,
        n_restarts: int = 1,
        n_jobs: int | None = None,
        folds: int | None = None,
        random_state: int | np.random.RandomState | None = _DEFAULTS.seed,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.n_terms = n_terms
        self.form = form
        self.link = link
        self.monotone = monotone
        self.learning_rate = learning_rate
        self.rules = rules
        self.n_restarts = n_restarts
        self.n_jobs = n_jobs
        self.folds = folds
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _settings(self) -> Settings:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = int(check_random_state(seed).randint(2**31 - 1))
        given = {name: value for name, value in self.get_params().items() if name in SETTINGS}
        monotone = {} if self.monotone is None else self.monotone
        return Settings(**given, seed=int(seed), monotone=monotone)

    def _learn(
        self,
        inputs: pd.DataFrame,
        targets: pd.DataFrame,
        weights: Array | None,
        groups: Any,
        threshold: Threshold | None = None,
    ) -> Self:
        check_consistent_length(inputs, targets)
        settings, inputs = self._settings(), _with_numbers_read(inputs)
        classify, schema = isinstance(self, ClassifierMixin), Schema.of(inputs, targets)
        examples = Examples.from_frames(inputs, targets, classify=classify, weights=weights)
        if self.rules is None:
            start = blank_book(examples, settings)
        else:
            lines = self.rules if isinstance(self.rules, Iterable) else str(self.rules)
            text = lines if isinstance(lines, str) else "\n".join(map(str, lines))
            start = starting_book(examples, settings, text, schema)
        start = replace(start, threshold=threshold or start.threshold)
        folds = checked_folds(self.folds or 0)
        book = train(examples, settings, start, self.n_restarts, self.n_jobs)

        notes = tuple(_discounted_note(examples, *place) for place in examples.discounted)
        for note in notes:
            warn(note, stacklevel=3)
        split = replace(Split.training_only(examples), notes=notes, schema=schema)
        book = with_training(book, split, settings, start, self.n_restarts)
        refits: list[FuzzySystem] = []
        if folds:
            split = _with_clusters(split, inputs, targets, groups)
            book, refits = refitted(book, split, settings, start, folds)
        self.refit_score_ = record.score if (record := read_refits(book)) else None
        part = split.training
        if len(part) > _SUMMARY_ROWS:
            part = part.take(examples.shuffled[:_SUMMARY_ROWS])
        self.rulebook_ = RuleBook.of(with_training_summary(book, part, refits))
        self.left_out_ = list(book.left_out)
        effects = self.rulebook_.about["summary"]["effects"]
        importance = {effect["input"]: effect["importance"] for effect in effects}
        self.feature_importances_ = np.array([importance.get(name, 0.0) for name in book.columns])
        return self

    def _training_frame(self, X: Any, y: Any) -> pd.DataFrame:
        table = _table(X)
        validate_data(self, table, y, skip_check_array=True)
        return named_frame(table)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "rulebook_")
        table = _table(X)
        validate_data(self, table, reset=False, skip_check_array=True)
        if is_frame(table) and not hasattr(self, "feature_names_in_"):
            table, columns = named_frame(table, self.rulebook_.columns), self.rulebook_.columns
            if set(table.columns) != set(columns):  # scikit-learn has just warned of this
                table = table.set_axis(list(columns), axis="columns")
        return table


class FuzzyRegressor(RegressorMixin, _FuzzyEstimator):
    """A few fuzzy rules for one or several number targets. Inputs may hold text and blanks.

    Parameters
    ----------
    max_rules, max_conditions : ceilings on the rules, and on the conditions in each. None is
        automatic: 16 rules of 3 conditions, or more rules for many classes.
    n_terms : the most terms (low, medium, high) of a number input. None gives what each earns.
    form : "effects" add amounts, "cases" give values, and "linear" rules give lines, as in ANFIS.
        "auto" is effects, unless `rules` are written as cases.
    link : "log" makes effects multiply a positive target.
    monotone : 1 for each input with which the prediction never falls, and -1 for never rises.
    learning_rate : Adam's step size during the search.
    rules : lines in the printed syntax, which training keeps and fits the rest around.
    n_restarts, n_jobs : runs from different seeds, of which the best is kept, and joblib workers.
    folds : refits on so many folds, which give the book its intervals. `fit` then takes `groups`,
        the same label for rows that are not independent, and keeps each in one fold.
    random_state : the seed. A whole number gives the rules that the page gives for it.

    Attributes
    ----------
    rulebook_ : the `RuleBook`, which is the whole model.
    feature_importances_ : how much each input moves the prediction, as shares.
    left_out_ : the names of constant inputs.
    refit_score_ : the refits' score on the rows that they left out, or None.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        inputs = self._training_frame(X, y)
        names = _names(y)
        values = named_frame(y) if is_frame(y) else y
        values = check_array(values, ensure_2d=False, dtype=float, input_name="y")
        self._flat = values.ndim == 1
        values = values.reshape(len(values), -1)
        count = values.shape[1]
        names = names or (["y"] if count == 1 else [f"y{place}" for place in range(count)])
        weights = checked_weights(sample_weight, len(inputs))
        targets = pd.DataFrame(values, columns=names)
        if isinstance(y, pd.Series | pd.DataFrame):
            targets.attrs = y.attrs  # from read_table, they hold the targets' units
        return self._learn(inputs, targets, weights, groups)

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        outputs = self.rulebook_.evaluate(self.rulebook_.encode(rows))
        return outputs[:, 0] if self._flat else outputs


class FuzzyClassifier(ClassifierMixin, _FuzzyEstimator):
    """A few fuzzy rules that together give a probability for every class.

    It has `classes_`, and the parameters and attributes of `FuzzyRegressor` but for `link`.

    Parameters
    ----------
    class_weight : "balanced", or a weight for some of the classes.
    threshold : of two classes, the second is predicted when its probability is at least this.
        `{"bad": 0.2}` names the class.
    """

    def __init__(
        self,
        max_rules: int | None = _DEFAULTS.max_rules,
        *,
        max_conditions: int | None = _DEFAULTS.max_conditions,
        n_terms: int | None = _DEFAULTS.n_terms,
        form: str = _DEFAULTS.form,
        monotone: Mapping[str, int] | None = None,
        class_weight: ClassWeight = None,
        threshold: float | Mapping[Any, float] | None = None,
        learning_rate: float = _DEFAULTS.learning_rate,
        rules: str | Iterable[str] | None = None,
        n_restarts: int = 1,
        n_jobs: int | None = None,
        folds: int | None = None,
        random_state: int | np.random.RandomState | None = _DEFAULTS.seed,
    ) -> None:
        super().__init__(
            max_rules,
            max_conditions=max_conditions,
            n_terms=n_terms,
            form=form,
            monotone=monotone,
            learning_rate=learning_rate,
            rules=rules,
            n_restarts=n_restarts,
            n_jobs=n_jobs,
            folds=folds,
            random_state=random_state,
        )
        del self.link
        self.class_weight = class_weight
        self.threshold = threshold

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        inputs = self._training_frame(X, y)
        labels = column_or_1d(y, warn=True)
        if pd.isna(labels).any():
            raise ValueError("Input y contains NaN: leave out the rows that have no class.")
        check_classification_targets(labels)
        check_consistent_length(inputs, labels)
        self.classes_ = np.unique(labels)
        target = pd.Series(labels, name=(_names(y) or ["y"])[0])
        weights = checked_weights(sample_weight, len(inputs))
        if self.class_weight is not None:
            weights = with_class_weights(weights, target, self.class_weight)
        return self._learn(inputs, target.to_frame(), weights, groups, self._threshold())

    def _threshold(self) -> Threshold | None:
        subject, probability = 1, self.threshold
        if isinstance(probability, Mapping) and len(probability) == 1:
            ((label, probability),) = probability.items()
            subject = class_place(label, [*map(label_text, self.classes_)])
        if self.threshold is not None and not isinstance(probability, Real):
            raise FuzzywebError(
                f"threshold must be a probability, or one class with it, not {self.threshold!r}."
            )
        return Threshold(subject, float(probability)) if isinstance(probability, Real) else None

    def predict_proba(self, X: Any) -> Array:
        rows = self._rows(X)
        return self.rulebook_.evaluate(self.rulebook_.encode(rows))

    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.rulebook_.predictions(self.rulebook_.encode(rows)).astype(self.classes_.dtype)


def _with_clusters(split: Split, inputs: pd.DataFrame, targets: pd.DataFrame, groups: Any) -> Split:
    """Groups stay in one fold, or else a row with its repeats."""
    if groups is None:
        return replace(split, training_clusters=record_numbers(inputs, targets, split.classify))
    return replace(
        split, training_clusters=clusters_of(groups, len(inputs)), name="split by groups"
    )


def _table(X: Any) -> Any:
    if is_frame(X):
        return X if isinstance(X, pd.DataFrame) else named_frame(X)
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # NumPy would turn numbers that stand beside text into text
    return check_array(X, dtype=None, ensure_all_finite=False, input_name="X")


def _names(y: Any) -> list[str]:
    """The targets' own names, if they have any."""
    labels = list(_table(y).columns) if is_frame(y) else [getattr(y, "name", None)]
    return [*map(str, labels)] if all(label and isinstance(label, str) for label in labels) else []


def _discounted_note(examples: Examples, row: int, target: int) -> str:
    name = name_text(examples.targets[target].name)
    value = number_text(examples.values[row, target])
    return f"Training ignored row {row + 1}: its {name} of {value} looks like a typo."


def _with_numbers_read(inputs: pd.DataFrame) -> pd.DataFrame:
    """Text columns that are numbers but for a stray word must not pass as categories.

    Digits with padding zeros, such as 007, are codes.
    """
    inputs = inputs.copy(deep=False)
    for place, (_, column) in enumerate(inputs.items()):
        if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
            continue
        if pd.api.types.infer_dtype(column) in ("string", "mixed", "mixed-integer"):
            filled = column[column.notna() & (column != "")].head(1000)
            is_numbers = pd.to_numeric(filled, errors="coerce").notna().mean() >= _MOSTLY_NUMBERS
            if is_numbers and not filled.astype(str).str.fullmatch(r"0\d+").any():
                inputs.isetitem(place, as_numbers(column))
    return inputs
