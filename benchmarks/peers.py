"""The other learners, each with the scaling it needs and one or more set-ups.

Every peer gets one-hot text, median-filled blanks, and a scaled target or numbered classes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from anfis_toolbox import ANFISClassifier, ANFISRegressor
from ex_fuzzy.evolutionary_fit import BaseFuzzyRulesClassifier
from ex_fuzzy.evolutionary_fit_regression import BaseFuzzyRulesRegressor
from highfis import HTSKClassifier, HTSKRegressor
from imodels import FIGSClassifier, FIGSRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.wang_mendel import WangMendel

Size = tuple[float, float]
"""Rules, and the conditions in all of them."""

STANDARD, UNIT_RANGE = StandardScaler(), MinMaxScaler(clip=True)


@dataclass(frozen=True)
class Peer:
    """`fit(X, y, classify, setup)` gives a fitted model. The best set-up is the one reported."""

    fit: Callable[[np.ndarray, np.ndarray, bool, Any], Any]
    size: Callable[[Any, int], Size]
    setups: Sequence[Any] = (None,)
    scalers: Sequence[Any] = (STANDARD,)


def _either(regressor: type, classifier: type, **options: Any) -> Callable[..., Any]:
    return lambda X, y, classify, _: (classifier if classify else regressor)(**options).fit(X, y)


def _linear(X: np.ndarray, y: np.ndarray, classify: bool, _: None) -> Any:
    return (LogisticRegression(max_iter=1000) if classify else LinearRegression()).fit(X, y)


def _genetic(X: np.ndarray, y: np.ndarray, classify: bool, setup: tuple[int, int]) -> Any:
    antecedents, terms = setup
    kind = BaseFuzzyRulesClassifier if classify else BaseFuzzyRulesRegressor
    model = kind(nRules=10, nAnts=min(antecedents, X.shape[1]), n_linguistic_variables=terms)
    model.fit(X, y, n_gen=100, pop_size=50, random_state=0)
    return model


def _anfis(X: np.ndarray, y: np.ndarray, classify: bool, _: None) -> Any:
    """On the 10 fullest cells of a two-term grid: the whole grid does not fit in memory."""
    cells, counts = np.unique((X > 0.5).astype(int), axis=0, return_counts=True)
    grid = {"n_mfs": 2, "rules": cells[np.argsort(-counts)[:10]].tolist(), "random_state": 0}
    if classify:  # its default rate barely moves in its 100 epochs
        return ANFISClassifier(learning_rate=0.1, **grid).fit(X, y)
    return ANFISRegressor(**grid).fit(X, y)


def _leaf_depths(node: Any, depth: int = 0) -> list[int]:
    if node.left is None:
        return [depth]
    return _leaf_depths(node.left, depth + 1) + _leaf_depths(node.right, depth + 1)


def _size_of(depths: Sequence[int]) -> Size:
    """Each leaf read as a rule, with a condition for each split above it."""
    return len(depths), sum(depths)


def _tree_size(model: Any, _: int) -> Size:
    return _size_of((model.tree_.compute_node_depths() - 1)[model.tree_.children_left < 0])


def _figs_size(model: Any, _: int) -> Size:
    return _size_of([depth for tree in model.trees_ for depth in _leaf_depths(tree)])


def _boosting_size(model: Any, _: int) -> Size:
    trees = [tree.nodes for round_ in model._predictors for tree in round_]
    return _size_of([int(d) for nodes in trees for d in nodes["depth"][nodes["is_leaf"] > 0]])


def _genetic_size(model: Any, _: int) -> Size:
    rules = model.rule_base.get_rules()
    return _size_of([sum(term >= 0 for term in rule.antecedents) for rule in rules])


PEERS = {
    "linear": Peer(_linear, lambda _, inputs: (1, inputs)),
    "tree": Peer(
        _either(DecisionTreeRegressor, DecisionTreeClassifier, max_leaf_nodes=12, random_state=0),
        _tree_size,
    ),
    "FIGS": Peer(_either(FIGSRegressor, FIGSClassifier, max_rules=10, random_state=0), _figs_size),
    "genetic fuzzy": Peer(_genetic, _genetic_size, [(2, 3), (4, 3), (3, 5)], scalers=[UNIT_RANGE]),
    "ANFIS": Peer(
        _anfis,
        lambda model, inputs: _size_of([inputs] * len(model.get_rules())),
        scalers=[UNIT_RANGE],
    ),
    "Wang-Mendel": Peer(
        lambda X, y, classify, terms: WangMendel(terms, classify).fit(X, y),
        lambda model, inputs: _size_of([inputs] * len(model.cells_)),
        [3, 5, 7],
        scalers=[UNIT_RANGE],
    ),
    "HTSK": Peer(
        _either(HTSKRegressor, HTSKClassifier, n_mfs=8, random_state=0),
        lambda _, inputs: (8, 8 * inputs),
        scalers=[STANDARD, UNIT_RANGE],
    ),
    "boosting": Peer(
        _either(HistGradientBoostingRegressor, HistGradientBoostingClassifier, random_state=0),
        _boosting_size,
    ),
}
