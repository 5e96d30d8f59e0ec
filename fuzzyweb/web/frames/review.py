"""The sections of a frame that judge the book: evidence, scores, effects and other sizes."""

from typing import Any

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation import classes, wording
from fuzzyweb.evaluation.about import Scored, guiding_rows, judged_rules, scored_rows
from fuzzyweb.evaluation.breakdown import coverage
from fuzzyweb.evaluation.scores import interval, score, scores_lost, worth_name
from fuzzyweb.evaluation.split import Part, Split
from fuzzyweb.rules.asking.refits import read_refits
from fuzzyweb.rules.explaining.dependence import InputEffect, input_effects
from fuzzyweb.rules.explaining.findings import joined, twins_text
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.web.sources.dataset import MOST_POINTS, Dataset, sample
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.size_chart import SizeChart

SLIDER_STOPS = tuple(percent / 100 for percent in range(1, 100))
REFITTING = "Refitting on folds of the training rows, to see how sure these rules are…"


def review(dataset: Dataset, state: ModelState, output: int) -> dict[str, Any]:
    book, split = state.book, dataset.rows
    final = scored_rows(book, split)
    part, label = judged_rows(state, split)
    remark = "Test rows play no part." * (part is split.held_out) or final.caveat
    return {
        "final": _final(book, final),
        "split": split.name + wording.WEIGHTED * wording.is_weighted(label),
        "compared": None if state.is_foreign or not len(split.test) else _compared(book, split),
        **_evidence(state, split),
        "rows": wording.counts_label(label),
        "score": score(book, part),
        "hole_share": book.in_hole(part.rows).mean(),
        "fit": None if book.class_target else _fit(book, sample(part, MOST_POINTS), output),
        "classes": _classes(book, part, label) if book.class_target else None,
        "threshold": _threshold(book, part, remark) if _has_two_classes(book) else None,
    }


def judged_rows(state: ModelState, split: Split) -> tuple[Part, str]:
    """With their name, to begin a caption. All rows can judge a book that was learned elsewhere."""
    part, label = guiding_rows(split)
    if state.is_foreign:
        final = scored_rows(state.book, split)
        part, label = final.part, final.label
    return part, label[0].upper() + label[1:]


def effects(dataset: Dataset, state: ModelState) -> list[InputEffect]:
    training, saved = dataset.rows.training, read_summary(state.book)
    is_own = not (state.refits or state.is_foreign)
    if is_own and saved and any(effect.curves[0].low for effect in saved.effects):
        return saved.effects  # a saved book keeps how far its refits disagreed, but not the refits
    return input_effects(state.book, training.rows, training.weights, state.refits or ())


def refits(state: ModelState) -> dict[str, Any]:
    """What stands beside the book's own score."""
    if state.awaits_refits:
        return {"pending": True, "score": REFITTING, "changed": ""}
    found = read_refits(state.book)
    changed = found.changed_text(state.book) if found else ""
    score = wording.refits_text(state.book).removesuffix(changed).strip()
    return {"pending": False, "score": score, "changed": changed}


def sizes(chart: SizeChart | None) -> dict[str, Any] | None:
    if not chart:
        return None
    points = [
        {"size": size, "conditions": sum(len(r.conditions) for r in book.rules), "score": score}
        for size, (book, score, _) in sorted(chart.found.items())
    ]
    return {"done": chart.done, "points": points}


def _final(book: RuleBook, final: Scored) -> dict[str, Any]:
    is_fitted = final.is_own and not final.is_test
    figures = {
        "score": score(book, final.part),
        "interval": None if is_fitted else interval(book, final.part),
        "label": final.label,
        "caveat": final.caveat,
        "is_test": final.is_test,
        "coverage": "" if is_fitted else wording.coverage_text(coverage(book, final.part)),
    }
    if book.class_target:
        scores = classes.class_scores(book, final.part)
        figures |= {
            name: getattr(scores, name) for name in ("auc", "commonest", "commonest_accuracy")
        }
        figures["unweighted"] = wording.unweighted_text(scores, final.label)
    return figures


def _classes(book: RuleBook, part: Part, label: str) -> dict[str, Any]:
    scores = classes.class_scores(book, part)
    return vars(scores) | {
        "table": wording.class_table(scores, label),
        "unweighted": wording.unweighted_text(scores, label),
    }


def _compared(book: RuleBook, split: Split) -> dict[str, Any]:
    """The book's own line among the baselines."""
    return {
        "held_out": score(book, split.held_out),
        "test": score(book, split.test),
        "auc": classes.auc(book.evaluate, split.test) if _has_two_classes(book) else None,
    }


def _evidence(state: ModelState, split: Split) -> dict[str, Any]:
    source, found = judged_rules(state.book, split, state.is_foreign)
    lost = scores_lost(state.book, split.all_rows if state.is_foreign else split.held_out)
    return {
        "source": joined(source, twins_text(found)),
        "worth": f"{'all-rows' if state.is_foreign else 'held-out'} {worth_name(state.book)}",
        "rules": [
            vars(each) | {"score_lost": loss} for each, loss in zip(found, lost, strict=True)
        ],
    }


def _fit(book: RuleBook, part: Part, output: int) -> np.ndarray:
    predicted = book.evaluate(part.rows) + book.offsets(part.rows)
    return np.column_stack([part.levels[:, output], predicted[:, output]])


def _threshold(book: RuleBook, part: Part, remark: str) -> dict[str, Any]:
    subject = classes.subject_class(book, part)
    present = book.threshold.probability if book.threshold else 0.5
    errors = classes.threshold_errors(book, part, [present, *SLIDER_STOPS], subject)
    return {"subject": subject, "present": errors[0], "errors": errors[1:], "remark": remark}


def _has_two_classes(book: RuleBook) -> bool:
    return bool(book.class_target) and len(book.output_names) == 2
