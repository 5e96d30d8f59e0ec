"""One prediction, step by step from the base rule to the result."""

from dataclasses import dataclass

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.explaining.contributions import held_by_range
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.spelling import change_text, grouped_text, name_text, term_text
from fuzzyweb.rules.system import FuzzySystem


@dataclass(frozen=True)
class Step:
    """`number` is the rule's, or None for the step that holds the prediction to its range."""

    number: int | None
    label: str
    strength: float
    change: str
    before: float
    after: float


@dataclass(frozen=True)
class Waterfall:
    """From the base rule's value to the prediction, in the target's units or as probabilities."""

    output: str
    start: float
    steps: list[Step]
    result: float
    start_label: str = "START"
    probabilities: bool = False


def waterfall(book: FuzzySystem, row: Array, output: int | None = None) -> Waterfall:
    """For one encoded row. By default it is of the first target, or of the predicted class when
    there are more than two.

    A case moves the prediction by its share of its distance from OTHERWISE.
    """
    row = np.atleast_2d(row)
    if len(row) != 1:
        raise FuzzywebError(f"A waterfall is of one row, not {len(row)}.")
    outputs = book.evaluate(row)[0]
    if output is None:
        output = int(outputs.argmax()) if book.class_target and len(outputs) > 2 else book.focus
    link, start = LINKS[book.link], book.consequents[-1]
    if book.is_classical:  # its OTHERWISE has no say once a rule fires, so the parts add up from 0
        addends = np.array([*book.addends(row, range(len(start)))])
        shares, values = addends[..., 0].transpose(1, 2, 0)
        start, moves = (shares * values)[-1], (shares * values)[:-1]
    else:
        moves = book.shares(row)[:-1] * (book.consequents[:-1] - book.averages * start)
    running = link.predict(np.cumsum([start, *moves], axis=0).T)[output].tolist()
    strengths = book.strengths(row)[:, 0].tolist()
    steps = []
    for place, rule in enumerate(book.rules):
        subject = rule.consequent.subject
        move = float(moves[place, output if subject is None else subject])
        if move or (book.is_classical and shares[place, output]):  # a vote for 0 takes a share too
            change = _change(book, move, output, subject)
            before, after = running[place : place + 2]
            steps.append(Step(rule.number, str(rule), strengths[place], change, before, after))
    result = float(outputs[output])
    if book.is_held_to_range and (move := held_by_range(book, book.scores(row)[output], output)[0]):
        label = f"Held to the range of {name_text(book.output_names[output])}, which ends at "
        change = _change(book, move, output, None)
        steps.append(Step(None, label + grouped_text(result), 1, change, running[-1], result))
    name = book.output_names[output]
    label = "From 0" if book.is_classical and not book.holes(row)[0, output] else book.base_name
    return Waterfall(name, running[0], steps, result, label, bool(book.class_target))


def _change(book: FuzzySystem, move: float, output: int, subject: int | None) -> str:
    link = LINKS[book.link]
    if book.class_target and not link.multiplies:
        points = change_text(100 * move, is_factor=False)
        return f"{points} points for {term_text(book.output_names[output])}"
    change = change_text(float(link.stated(np.array(move))), link.multiplies)
    if subject is None:
        return change
    return f"odds of {term_text(book.output_names[subject])} {change}"
