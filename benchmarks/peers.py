"""The other learners, each with the scaling it needs and one or more set-ups.

Every peer gets one-hot text, median-filled blanks, and a scaled target or numbered classes.
A peer's library is imported when it is first used, so that a run needs only those it names.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler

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


def _kind(stem: str, classify: bool) -> Any:
    return resolve_name(stem + ("Classifier" if classify else "Regressor"))


def _either(stem: str, **options: Any) -> Callable[..., Any]:
    return lambda X, y, classify, _: _kind(stem, classify)(random_state=0, **options).fit(X, y)


def _rule_fit(X: np.ndarray, y: np.ndarray, classify: bool, _: None) -> Any:
    """It takes two classes only, so more are each set against the rest."""
    model = _kind("imodels:RuleFit", classify)(cv=False, random_state=0)
    return (OneVsRestClassifier(model) if classify and y.max() > 1 else model).fit(X, y)


def _linear(X: np.ndarray, y: np.ndarray, classify: bool, _: None) -> Any:
    return (LogisticRegression(max_iter=1000) if classify else LinearRegression()).fit(X, y)


def _genetic(X: np.ndarray, y: np.ndarray, classify: bool, setup: tuple[int, int]) -> Any:
    antecedents, terms = setup
    module = "ex_fuzzy.evolutionary_fit" + ("" if classify else "_regression")
    kind = _kind(f"{module}:BaseFuzzyRules", classify)
    model = kind(nRules=10, nAnts=min(antecedents, X.shape[1]), n_linguistic_variables=terms)
    model.fit(X, y, n_gen=100, pop_size=50, random_state=0)
    return model


def _anfis(X: np.ndarray, y: np.ndarray, classify: bool, _: None) -> Any:
    """On the 10 fullest cells of a two-term grid: the whole grid does not fit in memory."""
    cells, counts = np.unique((X > 0.5).astype(int), axis=0, return_counts=True)
    grid = {"n_mfs": 2, "rules": cells[np.argsort(-counts)[:10]].tolist(), "random_state": 0}
    if classify:  # its default rate barely moves in its 100 epochs
        grid["learning_rate"] = 0.1
    return _kind("anfis_toolbox:ANFIS", classify)(**grid).fit(X, y)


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


def _rule_fit_size(model: Any, _: int) -> Size:
    """A linear term counts as a rule of one condition."""
    parts = model.estimators_ if isinstance(model, OneVsRestClassifier) else [model]
    tables = (each._get_rules(exclude_zero_coef=True) for each in parts)
    return _size_of([1 + text.count(" and ") for table in tables for text in table.rule])


def _ebm_size(model: Any, _: int) -> Size:
    """Each curve or pair's map counts as a rule, and each number in it as a condition."""
    return _size_of([scores.size for scores in model.term_scores_])


def _genetic_size(model: Any, _: int) -> Size:
    rules = model.rule_base.get_rules()
    return _size_of([sum(term >= 0 for term in rule.antecedents) for rule in rules])


PEERS = {
    "linear": Peer(_linear, lambda _, inputs: (1, inputs)),
    "tree": Peer(
        _either("sklearn.tree:DecisionTree", max_leaf_nodes=12),
        _tree_size,
    ),
    "FIGS": Peer(_either("imodels:FIGS", max_rules=10), _figs_size),
    "RuleFit": Peer(_rule_fit, _rule_fit_size),
    "EBM": Peer(_either("interpret.glassbox:ExplainableBoosting", n_jobs=1), _ebm_size),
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
        _either("highfis:HTSK", n_mfs=8),
        lambda _, inputs: (8, 8 * inputs),
        scalers=[STANDARD, UNIT_RANGE],
    ),
    "boosting": Peer(
        _either("sklearn.ensemble:HistGradientBoosting"),
        _boosting_size,
    ),
}
