"""Answers about the book on show: why this prediction, what each rule does, and which rows."""

from typing import Any

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.rule_statistics import rule_statistics
from fuzzyweb.evaluation.scores import score
from fuzzyweb.rules.arrays import Array
from fuzzyweb.web.edits import OTHERWISE
from fuzzyweb.web.frames.grids import MOST_POINTS, Axes
from fuzzyweb.web.messages import Count, Message, RuleId
from fuzzyweb.web.sources.dataset import Dataset, sample
from fuzzyweb.web.state.explained_row import ExplainedRow
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.view import decoded

PAGE_ROWS = 50


class Rows(Message, frozen=True):
    rule: RuleId | None = None
    offset: Count = 0


def explanation(state: ModelState, explained: ExplainedRow, axes: Axes) -> dict[str, Any]:
    book, encoded = state.book, explained.encoded
    strengths, shares = book.strengths(encoded)[:, 0], book.shares(encoded)[:, 0]
    prediction = book.evaluate(encoded)[0]
    lines = zip(_ids(state), book.all_rules, strengths, shares, strict=True)
    return {
        "point": dict(zip(book.input_names, _cells(book, encoded[0]), strict=True)),
        "row": explained.row,
        "actual": None if explained.actual is None else _outcome(book, explained.actual),
        "draft": state.draft,
        "uncovered": book.flags(encoded)[0],
        "prediction": prediction.tolist(),
        "label": _outcome(book, prediction)[0] if book.class_target else None,
        "lines": [
            {
                "rule": id,
                "text": str(rule),
                "strength": strength,
                "weight": rule.weight,
                "share": share,
                "contribution": [share * value for value in rule.values],
            }
            for id, rule, strength, share in lines
        ],
        "memberships": {book.input_names[a]: _memberships(book, a, encoded) for a in axes},
    }


def review(dataset: Dataset, state: ModelState, output: int) -> dict[str, Any]:
    book, split = state.book, dataset.rows
    statistics = zip(_ids(state), rule_statistics(book, split), strict=True)
    scored = split.held_out if len(split.held_out) else split.training
    fit = confusion = None
    if dataset.classes:
        known = scored.values.any(axis=1)
        pairs = (
            scored.values[known].argmax(axis=1),
            book.evaluate(scored.rows)[known].argmax(axis=1),
        )
        counts = np.zeros((len(dataset.classes),) * 2, dtype=int)
        np.add.at(counts, pairs, 1)
        confusion = counts.tolist()
    else:
        some = sample(scored, MOST_POINTS)
        fit = np.column_stack([some.values[:, output], book.evaluate(some.rows)[:, output]])
    return {
        "test_score": score(book, split.test),
        "held_out_score": score(book, split.held_out),
        "uncovered_share": book.flags(scored.rows).mean(),
        "rules": [
            {"rule": id, "share": rule.share, "error": rule.error, "score_loss": rule.score_lost}
            for id, rule in statistics
        ],
        "fit": fit,
        "confusion": confusion,
    }


def rows(dataset: Dataset, state: ModelState, request: Rows) -> dict[str, Any]:
    book, parts = state.book, dataset.open_parts
    places = np.arange(sum(map(len, parts.values())))
    leader = None
    if request.rule is not None:
        if request.rule not in _ids(state):
            raise FuzzywebError("That rule is not in the book, or is switched off.")
        leader = _ids(state).index(request.rule)
        places = rule_statistics(book, dataset.rows)[leader].rows
    listed = []
    for place in places[request.offset : request.offset + PAGE_ROWS]:
        name = "training" if place < len(parts["training"]) else "held-out"
        part, place = parts[name], place - len(parts["training"]) * (name == "held-out")
        encoded = part.rows[[place]]
        shares = book.shares(encoded)[:, 0]
        listed.append(
            {
                "row": part.row_numbers[place],
                "part": name,
                "inputs": _cells(book, encoded[0]),
                "actual": _outcome(book, part.values[place]),
                "predicted": _outcome(book, shares @ book.consequents),
                "share": None if leader is None else shares[leader],
            }
        )
    return {"total": len(places), "offset": request.offset, "rows": listed}


def _ids(state: ModelState) -> list[int | str]:
    return [*(rule.number for rule in state.book.rules), OTHERWISE]


def _cells(book: RuleBook, row: Array) -> list[float | str | None]:
    return [decoded(variable, cell) for variable, cell in zip(book.inputs, row, strict=True)]


def _outcome(book: RuleBook, values: Array) -> list[Any]:
    if book.class_target:
        return [book.output_names[int(values.argmax())] if values.any() else None]
    return list(values)


def _memberships(book: RuleBook, axis: int, encoded: Array) -> dict[str, Any]:
    variable = book.inputs[axis]
    cleaned = variable.cleaned(encoded[:, axis])
    terms = {term: variable.membership([term], cleaned)[0] for term in variable.term_names}
    return {"position": cleaned[0], "terms": terms}
