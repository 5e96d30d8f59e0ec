"""Where the search's rules start: how far each leans towards each condition, and its values.

`truths` is (inputs, options, rows), and option 0 ignores its input. Each function gives
(inputs, rules, options) logits and (rules, outputs) values.
"""

from collections.abc import Sequence

import numpy as np

from fuzzyweb.learning.constants import SEARCH
from fuzzyweb.learning.rows.losses import Loss
from fuzzyweb.rules.arrays import Array, Mask


def seeded_cases(
    truths: Array, plain: Mask, loss: Loss, count: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """Each case leans towards one row. As in k-means++, those rows are drawn to lie far apart."""
    features = truths[plain]
    nearest, squares = np.full(features.shape[1], 1e9), np.square(features).sum(axis=0)
    rows: list[int] = []
    for _ in range(count):
        rows.append(row := int(random.choice(len(nearest), p=nearest / nearest.sum())))
        distance = squares + squares[row] - 2 * features[:, row] @ features
        nearest = np.minimum(nearest, np.maximum(distance, 0) + np.float64(1e-9))
    logits = np.where(plain[:, None], SEARCH.lean * truths[:, :, rows].transpose(0, 2, 1), -1)
    # With many inputs most start ignored, or the product of their factors would vanish.
    logits[:, :, 0] = SEARCH.lean + np.log(len(truths) / 3)
    return logits, loss.null + SEARCH.faint * (loss.y[:, rows].T - loss.null)


def seeded_effects(
    truths: Array, plain: Mask, loss: Loss, subjects: Sequence[int | None], scores: Array
) -> tuple[Array, Array]:
    """Each effect leans towards the one condition that best explains what those before it leave.

    This is orthogonal matching pursuit, from the `scores` of the rules that the run was given.
    """
    root = np.sqrt(loss.weights)
    features, places = truths[plain], np.argwhere(plain)
    # Of a condition and its opposite, the one that fits fewer rows says more.
    rarity = 1 - 0.01 * features.mean(axis=1)
    features = (features - (features @ loss.weights / loss.weights.sum())[:, None]) * root
    overlaps = (features @ features.T).astype(float)
    slopes = (features @ (loss.derivatives(scores).residual / root).T).astype(float)
    ridge = 0.02 * overlaps.diagonal() + 1
    logits = np.zeros((len(truths), len(subjects), truths.shape[1]))
    logits[:, :, 0] = SEARCH.firm + np.log(len(truths))
    values = np.zeros((len(subjects), len(loss.null)))
    for subject in dict.fromkeys(subjects):
        outputs = slice(None) if subject is None else [subject]
        left, among = slopes[:, outputs], overlaps
        for rule in (rule for rule, own in enumerate(subjects) if own == subject):
            masses = among.diagonal() + ridge
            # A class is best told by what speaks for it.
            gains = np.square(left if subject is None else left.clip(0)).sum(axis=1) / masses
            best = int((gains * rarity).argmax())
            input, option = places[best]
            logits[input, rule, [0, option]] = 0, SEARCH.firm
            values[rule, outputs] = SEARCH.faint * left[best] / masses[best]
            shared = among[best] / masses[best]
            left, among = left - np.outer(shared, left[best]), among - np.outer(shared, among[best])
    return logits, values
