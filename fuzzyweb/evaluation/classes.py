"""Scores for classes: recall, precision, confusion, AUC, calibration, and a threshold's errors.

Rates use the rows' weights. Counts, and the calibration that stands on them, are of rows.
Probabilities are made a block at a time. scikit-learn's roc_auc_score needs them all at once, which
is 240 MB for 150,000 rows of 200 classes. Its precision and recall take 3 ms, and these 0.03 ms.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzyweb.evaluation.scores import Evaluate
from fuzzyweb.evaluation.split import Part
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.spelling import listed
from fuzzyweb.rules.system import FuzzySystem, blocks
from fuzzyweb.rules.variables import UNSEEN

_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class ClassScore:
    """Recall is the share of the class that is found. Precision is the share of finds that hold."""

    name: str
    rows: int
    recall: float | None
    precision: float | None


@dataclass(frozen=True)
class Bin:
    """Rows with a like probability: its mean, and how often the class came true."""

    predicted: float
    observed: float
    rows: int


@dataclass(frozen=True)
class ClassScores:
    """`cells` holds (actual, predicted, rows) for each cell of the confusion matrix that has rows.

    `unseen` counts rows of a class that the book does not have. `calibrated` is the class whose
    probability is binned, or None for each row's likeliest class. Older files weighted their bins,
    and lack `bins_count_rows`.
    """

    classes: list[ClassScore]
    cells: list[tuple[int, int, int]]
    unseen: int
    auc: float | None
    commonest: str
    commonest_accuracy: float | None
    calibration: list[Bin]
    calibrated: str | None
    bins_count_rows: bool = False

    def __post_init__(self) -> None:
        # These are read back from model files, which may hold anything.
        if not all(0 <= code < len(self.classes) for cell in self.cells for code in cell[:2]):
            raise ValueError("A cell is outside the confusion matrix.")

    @property
    def confusion(self) -> list[list[int]]:
        """A line for each actual class, and a column for each predicted one."""
        matrix = [[0] * len(self.classes) for _ in self.classes]
        for actual, predicted, rows in self.cells:
            matrix[actual][predicted] = rows
        return matrix

    @property
    def accuracy_of_rows(self) -> float | None:
        right = sum(rows for actual, predicted, rows in self.cells if actual == predicted)
        return _share(right, sum(each.rows for each in self.classes) + self.unseen)

    @property
    def unweighted(self) -> "ClassScores":
        """With the rates that the confusion matrix gives. It gives no AUC."""
        found, called = [0] * len(self.classes), [0] * len(self.classes)
        for actual, predicted, rows in self.cells:
            found[actual] += rows * (actual == predicted)
            called[predicted] += rows
        classes = [
            replace(each, recall=_share(hits, each.rows), precision=_share(hits, calls))
            for each, hits, calls in zip(self.classes, found, called, strict=True)
        ]
        most = max(classes, key=lambda each: each.rows, default=ClassScore("", 0, None, None))
        share = _share(most.rows, sum(each.rows for each in classes) + self.unseen)
        return replace(
            self, classes=classes, auc=None, commonest=most.name, commonest_accuracy=share
        )

    @property
    def mix_ups(self) -> list[tuple[str, str, int]]:
        """(actual, predicted, rows) for the wrong cells, the largest first."""
        wrong = sorted((cell for cell in self.cells if cell[0] != cell[1]), key=lambda c: -c[2])
        return [(self.classes[a].name, self.classes[p].name, rows) for a, p, rows in wrong]


@dataclass(frozen=True)
class Errors:
    """At one threshold: `misses` among `positives` rows, and `false_alarms` among `negatives`."""

    threshold: float
    misses: int
    false_alarms: int
    positives: int
    negatives: int


def class_scores(book: FuzzySystem, part: Part) -> ClassScores:
    names, actual, weights = book.output_names, part.codes, part.row_weights
    subject = subject_class(book, part) if len(names) == 2 else None
    predicted, claimed = np.empty((2, len(part)), dtype=int)
    confidence = np.empty(len(part))
    for block in blocks(len(part)):
        probabilities = book.evaluate(part.rows[block])
        predicted[block] = book.class_codes(probabilities)
        claimed[block] = probabilities.argmax(axis=1) if subject is None else subject
        confidence[block] = _pick(probabilities, claimed[block])

    seen = actual != UNSEEN
    support = _totals(actual, weights, len(names))
    called = _totals(predicted, weights, len(names))
    found = _totals(actual, weights * (actual == predicted), len(names))
    counts = np.bincount(actual[seen], minlength=len(names))
    pairs, sizes = np.unique(actual[seen] * len(names) + predicted[seen], return_counts=True)
    cells = np.column_stack([*np.divmod(pairs, len(names)), sizes])
    code, share = commonest(part)
    return ClassScores(
        classes=[
            ClassScore(name, int(rows), _share(hits, there), _share(hits, calls))
            for name, rows, hits, there, calls in zip(
                names, counts, found, support, called, strict=True
            )
        ],
        cells=list(map(tuple, cells.tolist())),
        unseen=int((~seen).sum()),
        auc=auc(book.evaluate, part),
        commonest=names[code],
        commonest_accuracy=share,
        calibration=_calibration(confidence, actual == claimed),
        calibrated=None if subject is None else names[subject],
        bins_count_rows=True,
    )


def commonest(part: Part) -> tuple[int, float | None]:
    """The class that it is best to say for all these rows, and the accuracy of doing so."""
    totals = _totals(part.codes, part.row_weights, part.codes.max(initial=0) + 1)
    return int(totals.argmax()), _share(totals.max(), part.row_weights.sum())


def auc(evaluate: Evaluate, part: Part) -> float | None:
    """The chance that a row of a class gets a higher probability of it than a row of another.

    Ties count half. It is the mean over the classes that have rows, each against the rest.
    """
    actual, weights = part.codes, part.row_weights
    own = np.empty(len(part))
    for block in blocks(len(part)):
        own[block] = _pick(evaluate(part.rows[block]), actual[block])
    ranked = {}
    for code in np.unique(actual[(actual != UNSEEN) & (weights > 0)]):
        members = np.flatnonzero(actual == code)
        members = members[np.argsort(own[members])]
        if weights[actual != code].any():
            below = np.append(0, np.cumsum(weights[members]))
            ranked[code] = own[members], below / below[-1]
    if not ranked:
        return None

    lost = dict.fromkeys(ranked, 0.0)
    for block in blocks(len(part)):
        probabilities = evaluate(part.rows[block])
        for code, (sorted_own, share_below) in ranked.items():
            column = probabilities[:, code]
            beaten = share_below[np.searchsorted(sorted_own, column, "left")]
            beaten += share_below[np.searchsorted(sorted_own, column, "right")]
            lost[code] += (weights[block] * (actual[block] != code)) @ beaten / 2
    return float(1 - np.mean([lost[code] / weights[actual != code].sum() for code in ranked]))


def never_predicted(book: FuzzySystem, *parts: Part) -> list[str]:
    """The classes that the book gives to none of these rows."""
    if not book.class_target or not any(map(len, parts)):
        return []
    unused = np.ones(len(book.output_names), dtype=bool)
    for rows in (part.rows[block] for part in parts for block in blocks(len(part))):
        unused[book.class_codes(book.evaluate(rows))] = False
        if not unused.any():
            break
    return [book.output_names[code] for code in np.flatnonzero(unused)]


def never_predicted_text(names: Sequence[str]) -> str:
    return f"The rules never predict {listed(names, most=len(names))}." if names else ""


def subject_class(book: FuzzySystem, part: Part) -> int:
    """Of two classes, the one that is looked for: the threshold's, or else the rarer."""
    if book.threshold:
        return book.threshold.subject
    return int((part.codes == 1).sum() <= (part.codes == 0).sum())


def threshold_errors(
    book: FuzzySystem, part: Part, thresholds: Iterable[float], subject: int | None = None
) -> list[Errors]:
    """What each threshold would get wrong. Choose one on held-out rows, never on the test's."""
    subject = subject_class(book, part) if subject is None else subject
    probability, is_positive = book.evaluate(part.rows)[:, subject], part.codes == subject
    positives, negatives = np.sort(probability[is_positive]), np.sort(probability[~is_positive])
    return [
        Errors(
            float(threshold),
            misses=int(np.searchsorted(positives, threshold)),
            false_alarms=len(negatives) - int(np.searchsorted(negatives, threshold)),
            positives=len(positives),
            negatives=len(negatives),
        )
        for threshold in thresholds
    ]


def _calibration(confidence: Array, came_true: np.ndarray) -> list[Bin]:
    """scikit-learn's calibration_curve does not give each bin's rows."""
    bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    rows = np.bincount(bins)
    predicted, observed = (np.bincount(bins, each) for each in (confidence, came_true))
    return [
        Bin(float(predicted[b] / rows[b]), float(observed[b] / rows[b]), int(rows[b]))
        for b in np.flatnonzero(rows)
    ]


def _pick(probabilities: Array, codes: Indices) -> Array:
    return probabilities[np.arange(len(codes)), codes]


def _totals(codes: Indices, weights: Array, n_classes: int) -> Array:
    return np.bincount(codes - UNSEEN, weights, n_classes + 1)[1:].astype(float)


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
