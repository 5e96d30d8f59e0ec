"""The causes of `book.doubts` as sentences, with what the rules make of each odd value."""

from collections.abc import Iterator

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.asking.doubts import causes
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.variables import BLANK, UNSEEN, Input, NumberInput
from fuzzyweb.web.frames import systems

_UNRULED = "No rule covers this point, so the prediction is only a fallback."


def doubt_sentences(book: RuleBook, encoded: Array) -> list[str]:
    every = causes(book, encoded, lambda _, codes: codes == UNSEEN)
    found = [cause for cause, rows in every if np.ones(1)[rows].any()]
    fuller = {"no rule covers it": "" if book.is_classical else _UNRULED}
    for variable, cell in zip(book.inputs, encoded.T, strict=True):
        if any(cause.startswith(f"{variable.name} is ") for cause in found):
            fuller |= dict(_of_input(book, variable, cell))
    sentences = [fuller.get(cause, f"{cause[0].upper()}{cause[1:]}.") for cause in found]
    holes = systems.hole_sentences(book, encoded) if book.is_classical else ()
    return [*filter(None, sentences), *holes]


def _of_input(book: RuleBook, variable: Input, cell: Array) -> Iterator[tuple[str, str]]:
    name = name_text(variable.name)
    if not isinstance(variable, NumberInput):
        unseen = f"Training never saw this value of {name}, so it is none of its categories."
        yield f"{variable.name} is unseen", unseen
        yield f"{variable.name} is blank", f"{name} is blank."
        return
    span = f"{number_text(variable.low)} to {number_text(variable.high)}"
    where = "the range of the training rows" if variable.clamps else "its range"
    read = f"read it as {number_text(variable.cleaned(cell)[0])}."
    is_moved = variable.clamps and variable.name in book.conditions_on
    for degree in ("far", "well"):
        sentence = f"{name} is {degree} outside {where}, {span}.{f' The rules {read}' * is_moved}"
        yield f"{variable.name} is {degree} outside its range", sentence
    reader = "Its other terms" if (variable.name, BLANK) in book.used_terms else "The rules"
    filled = f"{name} is blank. {reader} read it as {number_text(variable.fill)}."
    yield f"{variable.name} is blank", filled
