"""Which rows go to training (70%), are held out (15%), or are kept for the test (15%).

Rows are moved in clusters, such as a row with its repeats, and a cluster is never divided. Each
function takes every row's cluster, numbered from 0, and gives every row's part. The seed is fixed,
so that runs on one table are scored on the same rows.

scikit-learn's StratifiedGroupKFold takes 4 s for 20,000 clusters, where this takes 9 ms.
"""

import numpy as np
import pandas as pd

from fuzzyweb.rules.arrays import Indices

TRAINING, HELD_OUT, TEST = range(3)

_TEST_SHARE = 0.15
# Dealt to each stratum in turn. It opens with training rows, so a rare class is always learned.
_DEAL = np.array([0, 0, 1, 0, 2, 0, 0, 0, 0, 1, 0, 2, 0, 0, 0, 0, 1, 0, 2, 0])


def stratified_parts(clusters: Indices, strata: Indices) -> Indices:
    """At random within each stratum. This suits many small clusters."""
    sizes = np.bincount(clusters)
    parts = _DEAL[_turns(_strata_of(clusters, strata)) % len(_DEAL)]
    # One large cluster would be most of a score.
    parts[sizes > max(3 * np.median(sizes), len(clusters) * _TEST_SHARE / 5)] = TRAINING
    return parts[clusters]


def grouped_parts(clusters: Indices, strata: Indices) -> Indices:
    """At random, for three or more clusters of any size, with each stratum spread evenly."""
    strata, sizes = _strata_of(clusters, strata), np.bincount(clusters)
    position = _turns(strata) / np.bincount(strata)[strata]
    too_large = sizes > len(clusters) * _TEST_SHARE * 1.5
    order = np.argsort(np.where(too_large, -sizes, position), kind="stable")
    return ordered_parts(np.argsort(order)[clusters])


def ordered_parts(clusters: Indices) -> Indices:
    """The first clusters train and the last are the test. Each part gets at least one."""
    ends = np.cumsum(np.bincount(clusters)) / len(clusters)
    last_held_out = 1 + np.abs(ends[1:-1] - (1 - _TEST_SHARE)).argmin()
    last_training = np.abs(ends[:last_held_out] - (1 - 2 * _TEST_SHARE)).argmin()
    return np.searchsorted([last_training, last_held_out], clusters)


def stratified_folds(clusters: Indices, strata: Indices, count: int) -> Indices:
    """Each row's fold, at random, with each stratum spread evenly."""
    strata = _strata_of(clusters, strata)
    return (np.argsort(np.lexsort([_turns(strata), strata])) % count)[clusters]


def ordered_folds(clusters: Indices, count: int) -> Indices:
    """Each row's fold, which follow one another. The earlier half of the rows has none: -1."""
    sizes = np.bincount(clusters)
    starts = (np.cumsum(sizes) - sizes) / len(clusters)
    folds = np.floor((2 * starts - 1) * count + 1e-9).clip(-1).astype(np.intp)
    folds[-1] = max(folds[-1], 0)
    return folds[clusters]


def _strata_of(clusters: Indices, strata: Indices) -> Indices:
    """Each cluster's stratum, which is that of its first row."""
    return strata[np.unique(clusters, return_index=True)[1]]


def _turns(strata: Indices) -> Indices:
    """Each item's place in a shuffle of its stratum."""
    order = np.random.RandomState(0).permutation(len(strata))
    mixed = pd.Series(strata[order])
    turns = np.empty_like(order)
    turns[order] = mixed.groupby(mixed).cumcount()
    return turns
