"""A fitted book's evidence and scores, as lines for a terminal."""

import shlex
from collections.abc import Sequence
from textwrap import TextWrapper

from fuzzyweb.evaluation.about import is_foreign, read_about
from fuzzyweb.evaluation.classes import ClassScores, never_predicted_text, threshold_errors
from fuzzyweb.evaluation.scores import metric_name, score_text
from fuzzyweb.evaluation.second_scores import SecondScore
from fuzzyweb.evaluation.split import Split
from fuzzyweb.evaluation.wording import (
    BASELINES_WITHOUT_THRESHOLD,
    class_table,
    counts_label,
    coverage_text,
    interval_text,
    matrix_headings,
    refits_text,
    unweighted_text,
    with_discounted_text,
)
from fuzzyweb.rules.explaining.findings import joined, twins_text
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.rules.spelling import counted, name_text, percent_text, term_text
from fuzzyweb.rules.system import FuzzySystem

_MOST_MATRIX_CLASSES = 12
_MOST_MIX_UPS = 10
_PLAIN = TextWrapper(100, break_long_words=False, break_on_hyphens=False)
_INDENTED = TextWrapper(100, " " * 8, " " * 8, break_long_words=False, break_on_hyphens=False)


def result_lines(book: FuzzySystem, split: Split) -> list[str]:
    """For a book that `with_scores` has just measured. The score comes last, to stay in view."""
    card = read_about(book).scorecards[-1]
    paragraphs = [
        _evidence(book),
        _classes(card.classes, card.label) if card.classes else [],
        _threshold(book, split),
        shift_lines(card.shifts),
        _aligned(card.breakdown.table(book)) if card.breakdown else [],
        score_lines(book, split),
    ]
    return [line for lines in paragraphs if lines for line in ("", *lines)]


def _evidence(book: FuzzySystem) -> list[str]:
    summary = read_summary(book)
    if not summary or not book.rules:
        return []
    lines = list(filter(None, [summary.source, twins_text(summary.evidence)]))
    for rule, evidence in zip(book.rules, summary.evidence, strict=True):
        lines.append(f"{rule.number:>4}. {rule}")
        meanings = ((name_text(c.input), book.meaning(c)) for c in rule.conditions)
        lines += [f"        {name}: {meaning}" for name, meaning in meanings if meaning]
        lines += _INDENTED.wrap(joined(evidence.opening, evidence.sentence, evidence.details))
        lines += _INDENTED.wrap(evidence.argument)
    return lines


def shift_lines(shifts: Sequence[str]) -> list[str]:
    return ["Since training:", *(f"  {sentence}" for sentence in shifts)] if shifts else []


def _classes(scores: ClassScores, label: str) -> list[str]:
    names = [term_text(each.name) for each in scores.classes]
    table = [["class", "rows", "recall", "precision"]]
    for name, rows, *rates in class_table(scores, label):
        table.append([term_text(name) if rows else f"  {name}", rows, *rates])
    lines = [f"Classes, on {counts_label(label)}:", *_aligned(table), ""]
    if len(names) <= _MOST_MATRIX_CLASSES:
        down, across = matrix_headings(names)
        counts = zip(down, scores.confusion, strict=True)
        matrix = [["", *across], *([name, *(f"{n:,}" for n in row)] for name, row in counts)]
        return [*lines, "Confusion matrix (actual down, predicted across):", *_aligned(matrix)]
    mix_ups = [
        [f"{term_text(actual)} taken for {term_text(predicted)}", counted(rows, "row")]
        for actual, predicted, rows in scores.mix_ups[:_MOST_MIX_UPS]
    ]
    return [*lines, f"Commonest confusions:{'' if mix_ups else ' none.'}", *_aligned(mix_ups)]


def _threshold(book: FuzzySystem, split: Split) -> list[str]:
    if not book.threshold or not len(split.held_out) or is_foreign(book, split):
        return []
    (errors,) = threshold_errors(book, split.held_out, [book.threshold.probability])
    subject = term_text(book.output_names[book.threshold.subject])
    return [
        f"{subject} is predicted from {percent_text(errors.threshold)} up. On the held-out rows "
        f"that misses {errors.misses:,} of {errors.positives:,}, with "
        f"{counted(errors.false_alarms, 'false alarm')} among the other {errors.negatives:,}."
    ]


def score_lines(book: FuzzySystem, split: Split) -> list[str]:
    card, metric = read_about(book).scorecards[-1], metric_name(book)

    def line(score: float | None, label: str, auc: float | None) -> str:
        area = "" if auc is None else f", AUC {score_text(auc, 'AUC')}"
        return f"  {score_text(score, metric):>6}  {label}{area}"

    trained = f", after training on {len(split.training):,}" if card.is_test else ""
    ours = counted(len(book.rules), "rule")
    ours += f" ({interval_text(card.interval, metric)})" if card.interval else ""
    lines = [
        f"{metric[0].upper()}{metric[1:]} on {card.label}{trained}:",
        line(card.score, ours, card.classes.auc if card.classes else None),
        *(line(other.test, other.label, other.auc) for other in card.baselines),
    ]
    lines += filter(None, [unweighted_text(card.classes, card.label)])
    if book.threshold and card.baselines:
        lines.append(BASELINES_WITHOUT_THRESHOLD)
    lines += filter(None, [card.caveat, coverage_text(card.coverage)])
    lines += _PLAIN.wrap(refits_text(book))
    for second in card.second:
        lines += ["", *_PLAIN.wrap(joined(second.text, _flag_text(second)))]
    if card.with_discounted is not None:
        lines.append(with_discounted_text(card.with_discounted, metric))
    return [*lines, *filter(None, [never_predicted_text(card.never_predicted)])]


def _flag_text(second: SecondScore) -> str:
    """How to make the second reading the first."""
    names = [shlex.quote(name) for name in second.columns]
    flags = {
        "without": " ".join(f"--exclude {name}" for name in names),
        "group": f"--split group:{''.join(names)}",
        "latest": f"--split {':'.join(['latest', *names[:1]])}",
        "random": "--split random",
    }
    return f"For that, add: {flags[second.kind]}" if second.kind in flags else ""


def _aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join(["", first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for first, *rest in table
    ]
