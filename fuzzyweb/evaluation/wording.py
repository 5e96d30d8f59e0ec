"""The words that go beside a score, so that the page, the report and `fit` use the same ones."""

from collections.abc import Sequence

from fuzzyweb.evaluation.classes import ClassScore, ClassScores
from fuzzyweb.evaluation.scores import metric_name, score_text
from fuzzyweb.evaluation.split import Split
from fuzzyweb.rules.asking.intervals import LEVEL
from fuzzyweb.rules.asking.refits import OUT_OF_DATE, is_out_of_date, read_refits
from fuzzyweb.rules.spelling import counted, percent_text, share_text, term_text
from fuzzyweb.rules.system import FuzzySystem

FLATTERS = "The rules were fitted to these rows, so this score flatters them."
INCLUDES_TRAINING = "These include the rows that the rules were trained on, which flatters them."
UNKNOWN_OVERLAP = "It is not known whether the rules were made from any of these rows."
EARLIER_TRAINING = "An earlier training, on other rows, may have seen some of these."
GIVEN_RULES = "Training began from given rules. It is not known which rows those were made from."
MAY_BE_SEEN = "Training may have seen some of these rows, so they give no verdict."
NO_SCORE = "These rows give no score, as they have no weight or their target never varies."
BASELINES_WITHOUT_THRESHOLD = "The other models have no threshold, so compare them by AUC."
WEIGHTED = ", weighted"
"""Ends the name of rows whose scores use weights."""

_WIDEST_HEADINGS = 40


def test_label(n_rows: int, split_name: str) -> str:
    return f"{counted(n_rows, 'test row')}, {split_name}"


def held_out_label(n_rows: int, split_name: str) -> str:
    return f"{counted(n_rows, 'held-out row')}, {split_name}"


def training_label(n_rows: int) -> str:
    return f"the {counted(n_rows, 'training row')}"


def table_label(n_rows: int, source: str) -> str:
    return f"all {counted(n_rows, 'row')}{f' of {source}' if source else ''}"


def with_weighting(label: str, split: Split) -> str:
    return label + WEIGHTED * (split.examples.weights is not None)


def is_weighted(label: str) -> bool:
    return label.endswith(WEIGHTED)


def counts_label(label: str) -> str:
    """The same rows' name, for figures that count each once."""
    return label.removesuffix(WEIGHTED)


def unweighted_text(scores: ClassScores | None, label: str) -> str:
    """What must stand beside a weighted accuracy."""
    if not scores or not is_weighted(label):
        return ""
    plain = scores.unweighted
    return (
        f"Without weights, accuracy is {score_text(plain.accuracy_of_rows, 'accuracy')}, and "
        f"always saying {term_text(plain.commonest)} gets "
        f"{score_text(plain.commonest_accuracy, 'accuracy')}."
    )


def class_table(scores: ClassScores, label: str) -> list[list[str]]:
    """Each class's name, rows, recall and precision. A line without rows has weighted rates."""

    def rates(each: ClassScore) -> list[str]:
        return [score_text(each.recall, "recall"), score_text(each.precision, "precision")]

    table, plain = [], scores.unweighted if is_weighted(label) else scores
    for each, weighted in zip(plain.classes, scores.classes, strict=True):
        table.append([each.name, f"{each.rows:,}", *rates(each)])
        table += [["weighted", "", *rates(weighted)]] * is_weighted(label)
    return table


def evidence_text(label: str, caveat: str) -> str:
    return f"The evidence is from {label}. {caveat}".strip()


def interval_text(interval: tuple[float, float], metric: str) -> str:
    return f"95% interval {' to '.join(score_text(end, metric) for end in interval)}"


def refits_text(book: FuzzySystem) -> str:
    """What stands beside the book's own score, if it has refits."""
    if not (refits := read_refits(book)):
        return OUT_OF_DATE * is_out_of_date(book) * (not book.class_target)
    if not refits.count:
        return refits.label
    metric, area = metric_name(book), f", and AUC is {score_text(refits.auc, 'AUC')}"
    own = f"{metric} is {score_text(refits.score, metric)}{area * (refits.auc is not None)}"
    return f"On {refits.label}, {own}. {refits.changed_text(book)}".strip()


def coverage_text(coverage: float | None) -> str:
    if coverage is None:
        return ""
    return f"The {percent_text(LEVEL)} intervals hold for {share_text(coverage)} of these rows."


def with_discounted_text(score: float, metric: str) -> str:
    return f"With the likely typos among the test rows, {metric} is {score_text(score, metric)}."


def matrix_headings(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those down the side and across the top of a confusion matrix. Long names get numbers."""
    if sum(map(len, names)) <= _WIDEST_HEADINGS:
        return list(names), list(names)
    across = [f"({number})" for number in range(1, len(names) + 1)]
    return [f"{number} {name}" for number, name in zip(across, names, strict=True)], across
