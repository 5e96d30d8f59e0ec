"""Answers about single rows: why this prediction, and which rows a rule fits."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.split import Part
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.asking.reasons import reasons
from fuzzyweb.rules.asking.refits import OUT_OF_DATE, interval_sentence
from fuzzyweb.rules.explaining.observations import rows_that_fit
from fuzzyweb.rules.explaining.waterfall import waterfall
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.variables import UNSEEN
from fuzzyweb.web.frames import systems
from fuzzyweb.web.frames.doubts import doubt_sentences
from fuzzyweb.web.frames.grids import Axes
from fuzzyweb.web.messages import Count, Message
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.explained_row import ExplainedRow
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.view import decoded_row

PAGE_ROWS = 50
MOST_EXPLAINED_CLASSES = 4


class Rows(Message, frozen=True):
    rule: Count | None = None
    offset: Count = 0


def explanation(state: ModelState, explained: ExplainedRow, axes: Axes) -> dict[str, Any]:
    book, encoded = state.book, explained.encoded
    outputs = book.evaluate(encoded)
    # Where no rule fires, a classical output has nothing to break down.
    holes = book.holes(encoded)[0] & book.is_classical
    places = [place for place in _explained(book, outputs) if not holes[place]]
    is_fuzzy = FORMS[book.form].fuzzy_outputs
    return {
        "point": decoded_row(book.inputs, encoded[0]),
        "row": explained.row,
        "actual": None if explained.actual is None else _outcome(book, explained.actual),
        "draft": state.draft,
        "doubts": doubt_sentences(book, encoded),
        "interval": _interval(state, encoded),
        "reasons": [*filter(None, reasons(book, encoded).iloc[0, 1:])],
        "is_tried": explained.origin is not None,
        "used": [variable.name for variable in book.used_inputs],
        "changeable": book.changeable_inputs,
        "prediction": outputs[0].tolist(),
        "results": [*_results(book, explained)],
        "label": _predicted(book, outputs)[0] if book.class_target else None,
        "waterfalls": [] if is_fuzzy else [_waterfall(book, encoded, place) for place in places],
        "unions": systems.unions(book, encoded, places) if is_fuzzy else [],
        "memberships": {book.input_names[a]: _memberships(book, a, encoded) for a in axes},
    }


def rows(dataset: Dataset, state: ModelState, request: Rows) -> dict[str, Any]:
    """A page of the training and held-out rows, or of those that a rule fits."""
    book, parts, rule = state.book, dataset.open_parts, None
    places = {name: np.arange(len(part)) for name, part in parts.items()}
    if request.rule is not None:
        numbers = [rule.number for rule in book.rules]
        if request.rule not in numbers:
            raise FuzzywebError("That rule is not in the book, or is switched off.")
        rule = numbers.index(request.rule)
        places = {  # the held-out rows first, as the rule's evidence is from them
            name: np.flatnonzero(rows_that_fit(book, book.rules[rule], parts[name].rows))
            for name in reversed(parts)
        }
    listed, total = [], 0
    for name, chosen in places.items():
        start, end = (max(request.offset - total + shift, 0) for shift in (0, PAGE_ROWS))
        page = parts[name].take(chosen[start:end])
        listed += [{"part": name, **row} for row in _listed(book, page, rule)]
        total += len(chosen)
    return {"total": total, "offset": request.offset, "rows": listed}


def _listed(book: RuleBook, part: Part, rule: int | None) -> Iterator[dict[str, Any]]:
    outputs, strengths = book.evaluate(part.rows), book.strengths(part.rows)
    for place, number in enumerate(part.row_numbers):
        yield {
            "row": number,
            "inputs": [*decoded_row(book.inputs, part.rows[place]).values()],
            "actual": _outcome(book, part.values[place]),
            "predicted": _predicted(book, outputs[[place]]),
            "strength": None if rule is None else strengths[rule, place],
        }


def _results(book: RuleBook, explained: ExplainedRow) -> Iterator[dict[str, Any]]:
    """For each target that is a change: the last value, and what the two add up to."""
    for place, name in book.last_values.items():
        last = book.offsets(explained.encoded)[0, place]
        yield {
            "output": place,
            "name": book.result_names[place],
            "added_to": name,
            "last": last,
            "value": book.results(explained.encoded)[0, place],
            "actual": None if explained.actual is None else last + explained.actual[place],
        }


def _explained(book: RuleBook, outputs: Array) -> list[int]:
    """Every target, both of two classes, or the likeliest of more."""
    if not book.class_target:
        return list(range(len(book.targets)))
    if len(book.output_names) == 2:
        return [book.focus, 1 - book.focus]
    return np.argsort(-outputs[0], kind="stable")[:MOST_EXPLAINED_CLASSES].tolist()


def _waterfall(book: RuleBook, encoded: Array, output: int) -> dict[str, Any]:
    """A classical rule may leave an output out, so each output has shares of its own."""
    shares = None
    if book.form != "effects":
        column = next(book.addends(encoded, [output]))[0][:, 0].tolist()
        shares = dict(zip((rule.number for rule in book.all_rules), column, strict=True))
    return vars(waterfall(book, encoded, output)) | {"output": output, "shares": shares}


def _interval(state: ModelState, encoded: Array) -> str:
    if state.book.class_target:
        return ""
    if state.awaits_refits:
        return "Working out its interval…"
    was_due = bool(state.refitting and (state.refitting.books or not state.refitting.done))
    return interval_sentence(state.book, encoded) or OUT_OF_DATE * was_due


def _outcome(book: RuleBook, values: np.ndarray) -> list[Any]:
    """A row's targets, or the name of its class. None is a class that training never saw."""
    if book.class_target:
        return [None if values[0] == UNSEEN else book.output_names[int(values[0])]]
    return list(values)


def _predicted(book: RuleBook, outputs: Array) -> list[Any]:
    return _outcome(book, book.class_codes(outputs) if book.class_target else outputs[0])


def _memberships(book: RuleBook, axis: int, encoded: Array) -> dict[str, Any]:
    variable, cell = book.inputs[axis], encoded[:, axis]
    terms = {term: variable.membership([term], cell)[0] for term in variable.term_names}
    return {"position": variable.cleaned(cell)[0], "terms": terms}
