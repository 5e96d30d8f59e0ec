"""Familiar models on the same split, to show what readability costs."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multioutput import MultiOutputRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from fuzzyweb.evaluation.scores import Baseline, score_outputs
from fuzzyweb.evaluation.split import Part, Split
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.variables import CategoryInput, Input

# A huge table's baselines learn from a sample, so that they take seconds. Their labels say so.
_MOST_WORK = 2_000_000  # rows × features × outputs
_FEWEST_SAMPLED_ROWS = 2000
_BLOCK_CELLS = 2_000_000


def baselines(split: Split, n_rules: int) -> list[Baseline]:
    """A linear model, a tree with a leaf for each rule, and gradient boosting."""
    # A saved book may be opened on a table whose rows all have one class.
    if not len(split.test) or not np.ptp(split.examples.values, axis=0).any():
        return []
    return [_linear_baseline(split), tree_baseline(split, n_rules), _boosting_baseline(split)]


def tree_baseline(split: Split, n_rules: int) -> Baseline:
    leaves = max(2, n_rules)
    kind = DecisionTreeClassifier if split.classify else DecisionTreeRegressor
    model = kind(max_leaf_nodes=leaves, random_state=0)
    return _measure("tree", f"Tree, {leaves} leaves", model, split)


def _linear_baseline(split: Split) -> Baseline:
    # The slight penalty only settles columns that repeat one another.
    model = LogisticRegression(max_iter=1000) if split.classify else Ridge(alpha=1e-3)
    return _measure("linear", "Linear model", model, split)


def _boosting_baseline(split: Split) -> Baseline:
    n_rows = len(split.examples.rows)
    # Its default of 20 rows a leaf would leave a small table unsplit.
    options = {"random_state": 0, "min_samples_leaf": min(20, max(1, n_rows // 5))}
    if split.classify:
        # Early stopping splits the rows by class, which fails on a class of one row.
        can_stop = split.examples.values[_sample(split)].sum(axis=0).min() > 1
        stopping = "auto" if can_stop else False
        model = HistGradientBoostingClassifier(early_stopping=stopping, **options)
    else:
        model = MultiOutputRegressor(HistGradientBoostingRegressor(**options))
    return _measure("boosting", "Gradient boosting", model, split)


def _measure(name: str, label: str, model: Any, split: Split) -> Baseline:
    examples = split.examples
    sample = _sample(split)
    if len(sample) < len(examples.rows):
        label += f" (on {len(sample):,} training rows)"
    features, values = _features(examples.inputs, examples.rows[sample]), examples.values[sample]
    scaler, value_scaler = StandardScaler().fit(features), StandardScaler().fit(values)
    answers = values.argmax(axis=1) if split.classify else value_scaler.transform(values)

    def outputs(rows: Array) -> Array:
        scaled = np.clip(scaler.transform(_features(examples.inputs, rows)), -1e30, 1e30)
        predicted = model.predict(scaled)
        if split.classify:
            return np.asarray(predicted[:, None] == np.arange(values.shape[1]), dtype=float)
        return value_scaler.inverse_transform(predicted.reshape(len(rows), -1))

    def scored(part: Part) -> float | None:
        if not len(part):
            return None
        blocks = np.array_split(part.rows, len(part) * features.shape[1] // _BLOCK_CELLS + 1)
        return score_outputs(np.vstack([*map(outputs, blocks)]), part.values, split.classify)

    with threadpool_limits(1, user_api="openmp"):
        model.fit(scaler.transform(features), answers)
        return Baseline(name, label, scored(split.held_out), scored(split.test))


def _sample(split: Split) -> np.ndarray:
    """The training rows to learn from, with at least one of each class."""
    examples = split.examples
    n_rows, n_outputs = examples.values.shape
    n_features = _features(examples.inputs, examples.rows[:1]).shape[1]
    most = max(_FEWEST_SAMPLED_ROWS, _MOST_WORK // (n_features * n_outputs))
    chosen = np.random.RandomState(0).permutation(n_rows)[:most]
    return np.union1d(chosen, examples.values.argmax(axis=0) if split.classify else chosen)


def _features(inputs: tuple[Input, ...], rows: Array) -> Array:
    """Blanks are filled as for the rules. A text input gives a 0/1 column for each category."""
    return np.column_stack(
        [
            values[:, None] == np.arange(len(variable.categories))
            if isinstance(variable, CategoryInput)
            else variable.filled(values)
            for variable, values in zip(inputs, rows.T, strict=True)
        ]
    ).astype(float)
