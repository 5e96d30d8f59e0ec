"""Familiar models on the same split, to show what readability costs."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multioutput import MultiOutputRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import ThreadpoolController

from fuzzyweb.evaluation.classes import auc, commonest
from fuzzyweb.evaluation.features import Features
from fuzzyweb.evaluation.scores import Baseline, score_of_errors
from fuzzyweb.evaluation.split import Part, Split
from fuzzyweb.learning.cancelling import stop_if_unwanted
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.spelling import term_text
from fuzzyweb.rules.variables import UNSEEN, ClassTarget

# A huge table's baselines use a sample, so that they take seconds. Their labels say so.
_MOST_WORK = 2_000_000  # training rows × features × outputs
_MOST_SCORED = 2_000_000  # scored rows × outputs
_FEWEST_SAMPLED_ROWS = 2000
_MOST_TREES = 3000  # boosting grows one for each class in each round
_BLOCK_CELLS = 2_000_000

# Finding them takes longer than a small fit. Training may find its own before OpenMP is loaded.
_thread_pools = cache(ThreadpoolController)


def baselines(split: Split, n_rules: int) -> list[Baseline]:
    """A linear model, a tree with a leaf for each rule, boosting, and the commonest class."""
    # A saved book may be opened on a table whose rows all have one class.
    if not len(split.test) or not np.ptp(_usable(split).values, axis=0).any():
        return []
    models = _Comparison(split)
    fitted = []
    for fit in (models.linear, lambda: models.tree(n_rules), models.boosting):
        stop_if_unwanted()
        fitted.append(fit())
    return [*fitted, *models.commonest(), *_last_time(split)]


def tree_baseline(split: Split, n_rules: int) -> Baseline:
    return _Comparison(split).tree(n_rules)


def _last_time(split: Split) -> list[Baseline]:
    """Each target as it was one step before, if the rules are given that too."""
    series, examples = split.schema.series, split.examples
    made = series.made if series else ()
    lasts = {each.source: each.name for each in made if (each.kind, each.ago) == ("value", 1)}
    sources = {each.name: each.source for each in made}
    names = [lasts.get(sources.get(target.name, target.name)) for target in examples.targets]
    inputs = {variable.name: place for place, variable in enumerate(examples.inputs)}
    places = [inputs[name] for name in names if name in inputs]
    if len(places) < len(names):
        return []

    def scored(part: Part) -> float | None:
        last: Any = examples.inputs[places[0]]
        if isinstance(target := examples.targets[0], ClassTarget):
            said = np.array([*last.categories, ""])[part.rows[:, places].astype(int)]
            errors = said != np.array([*target.class_names, None])[part.values.astype(int)]
            return score_of_errors(errors, part, classify=True)
        fills = [getattr(examples.inputs[place], "fill", np.nan) for place in places]
        before = np.where(np.isnan(part.rows[:, places]), fills, part.rows[:, places])
        return score_of_errors(np.square(part.levels - before), part, classify=False)

    return [Baseline("last", "Same as last time", scored(split.held_out), scored(split.test))]


def _usable(split: Split) -> Part:
    part = split.training
    usable = (part.row_weights > 0) & (not split.classify or part.codes != UNSEEN)
    return part if usable.all() else part.take(usable)


class _Comparison:
    """The rows that every baseline learns from and is scored on."""

    def __init__(self, split: Split) -> None:
        self.split, training = split, _usable(split)
        target = split.examples.targets[0]
        self.classes = target.class_names if isinstance(target, ClassTarget) else ()
        self.n_outputs = len(self.classes or split.examples.targets)
        self.features = Features(split.examples.inputs, training, split.classify)

        most = max(_FEWEST_SAMPLED_ROWS, _MOST_WORK // (self.features.width * self.n_outputs))
        chosen = np.random.RandomState(0).permutation(len(training))[:most]
        one_of_each = np.unique(training.codes, return_index=True)[1] if self.classes else chosen
        chosen = np.union1d(chosen, one_of_each)
        self.sample = training.take(chosen)
        self.is_sampled = len(chosen) < len(training)
        self.scaler = StandardScaler()
        self.matrix = self.scaler.fit_transform(self.features.of_training(chosen))

    def linear(self) -> Baseline:
        # The slight penalty only settles columns that repeat one another.
        model = LogisticRegression(max_iter=1000) if self.classes else Ridge(alpha=1e-3)
        return self._measure("linear", "Linear model", model)

    def tree(self, n_rules: int) -> Baseline:
        leaves = max(2, n_rules)
        kind = DecisionTreeClassifier if self.classes else DecisionTreeRegressor
        model = kind(max_leaf_nodes=leaves, random_state=0)
        return self._measure("tree", f"Tree, {leaves} leaves", model)

    def boosting(self) -> Baseline:
        # Its default of 20 rows a leaf would leave a small table unsplit.
        leaf = min(20, max(1, len(self.sample) // (5 * max(1, len(self.classes) // 4))))
        label, options = "Gradient boosting", {"random_state": 0, "min_samples_leaf": leaf}
        if not self.classes:
            model = MultiOutputRegressor(HistGradientBoostingRegressor(**options))
            return self._measure("boosting", label, model)
        # Early stopping splits the rows by class, which fails on a class of one row.
        can_stop = np.unique(self.sample.codes, return_counts=True)[1].min() > 1
        model = HistGradientBoostingClassifier(early_stopping=can_stop and "auto", **options)
        if (rounds := _MOST_TREES // len(self.classes)) < model.max_iter:
            # Without a penalty, the first steps for a class with a small share overshoot.
            model.set_params(max_iter=rounds, l2_regularization=1.0)
            label += f", {rounds} rounds"
        return self._measure("boosting", label, model)

    def commonest(self) -> list[Baseline]:
        if not self.classes:
            return []
        (first, held_out), (code, test) = commonest(self.split.held_out), commonest(self.split.test)
        name = term_text(self.classes[code])
        if held_out is not None and first != code:
            name = f"{term_text(self.classes[first])} (held out) or {name} (test)"
        most = "commonest" if self.split.examples.weights is None else "heaviest"
        label = f"Always {name}, the {most} class"
        return [Baseline("commonest", label, held_out, test)]

    def _measure(self, name: str, label: str, model: Any) -> Baseline:
        sample, scaler = self.sample, StandardScaler().fit(self.sample.values)
        answers = sample.codes if self.classes else scaler.transform(sample.values)
        weights = None if sample.weights is None else sample.weights / sample.weights.mean()

        def scored(part: Part) -> float | None:
            if not len(part):
                return None
            predicted = self._apply(model.predict, part.rows).reshape(part.values.shape)
            if self.classes:
                return score_of_errors(predicted != part.values, part, classify=True)
            errors = np.square(scaler.inverse_transform(predicted) - part.values)
            return score_of_errors(errors, part, classify=False)

        stride = len(self.split.test) * self.n_outputs // _MOST_SCORED + 1
        held_out, test = (
            part.take(slice(None, None, stride)) for part in (self.split.held_out, self.split.test)
        )
        sizes = [f"{len(sample):,} training rows"] * self.is_sampled
        sizes += [f"{len(test):,} test rows"] * (stride > 1)
        label += f" (on {' and '.join(sizes)})" if sizes else ""
        with _thread_pools().limit(limits=1, user_api="openmp"), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(self.matrix, answers, sample_weight=weights)
            ranking = None
            if len(self.classes) == 2:
                ranking = auc(lambda rows: self._apply(model.predict_proba, rows), test)
            return Baseline(name, label, scored(held_out), scored(test), ranking)

    def _apply(self, method: Any, rows: Array) -> Array:
        pieces = np.array_split(rows, len(rows) * self.features.width // _BLOCK_CELLS + 1)
        scaled = (self.scaler.transform(self.features.of(piece)) for piece in pieces)
        # A tree computes in single precision.
        return np.concatenate([method(np.clip(piece, -1e30, 1e30)) for piece in scaled])
