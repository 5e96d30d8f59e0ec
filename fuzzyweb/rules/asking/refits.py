"""What rules that were learned again on folds of the training rows show. It is kept in `about`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.asking.intervals import LEVEL, Errors, interval_ends
from fuzzyweb.rules.explaining.observations import rows_that_fit
from fuzzyweb.rules.explaining.readings import spoken_of
from fuzzyweb.rules.file_format.records import read_as
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import brief_text, counted, name_text, percent_text, share_text
from fuzzyweb.rules.system import Book, FuzzySystem
from fuzzyweb.rules.text.printing import fingerprint
from fuzzyweb.rules.variables import NumberInput

OUT_OF_DATE = "The interval is out of date, as the rules were edited. Train again for a new one."
NO_REFITS = (
    "This book has no interval, as it was not refitted on folds. Fit it with folds=5, with "
    "`fuzzyweb fit` or on the page."
)

_MOVED_ROWS = 200
_GONE = 0.02  # a truth so near its least is gone, since a bell never reaches 0
_LEAST_MOVE = 0.1  # of the book's own


@dataclass(frozen=True)
class Refits:
    """For the rules of `fingerprint`. There are none if `count` is 0, and `label` then says why.

    `score` and `auc` are on the rows that each refit left out, which `label` names. `agreeing`
    counts, for each rule number, the refits that move its way. `changed` is the share of decisions
    that a refit changes, or for each number target, the mean change of a prediction.
    """

    count: int
    label: str
    fingerprint: str
    score: float | None = None
    auc: float | None = None
    errors: list[Errors] = field(default_factory=list)
    agreeing: dict[int, int] = field(default_factory=dict)
    changed: list[float] = field(default_factory=list)

    def rule_text(self, number: int) -> str:
        if number not in self.agreeing:
            return ""
        share = f"{self.agreeing[number]} of {counted(self.count, 'refit')}"
        return f"Its inputs move the prediction the same way in {share}."

    def changed_text(self, book: FuzzySystem) -> str:
        if not self.changed:
            return ""
        if book.class_target:
            return f"A refit would change {share_text(self.changed[0])} of the decisions."
        pairs = zip(book.result_names, self.changed, strict=False)
        moves = " and ".join(f"{name_text(name)} by {brief_text(move)}" for name, move in pairs)
        return f"A refit would change the predicted {moves}, on average."


def with_refits(book: Book, refits: Refits) -> Book:
    record = msgspec.json.decode(msgspec.json.encode(refits))
    return replace(book, about={**book.about, "refits": record})


def read_refits(book: FuzzySystem) -> Refits | None:
    """None if the book has none, or if its rules have changed since."""
    refits = _saved(book)
    return refits if refits and refits.fingerprint == fingerprint(book) else None


def is_out_of_date(book: FuzzySystem) -> bool:
    return bool((saved := _saved(book)) and saved.count and not read_refits(book))


def _saved(book: FuzzySystem) -> Refits | None:
    return read_as(book.about.get("refits"), Refits)


def intervals(book: FuzzySystem, rows: Array, level: float) -> Array:
    """(2, rows, targets) for encoded rows. A book that has none is refused, with the cause."""
    if book.class_target:
        raise FuzzywebError("Intervals are for numbers. For classes, read the probabilities.")
    refits = read_refits(book)
    if refits and not refits.count:
        raise FuzzywebError(refits.label)
    if not refits or len(refits.errors) != len(book.targets):
        raise FuzzywebError(OUT_OF_DATE if is_out_of_date(book) else NO_REFITS)
    return interval_ends(book, refits.errors, rows, level)


def interval_table(book: FuzzySystem, rows: Array, level: float, ahead: Indices) -> pd.DataFrame:
    """The errors were measured one step ahead, so rows further `ahead` get no interval."""
    ends = intervals(book, rows, level)
    ends[:, np.flatnonzero(ahead > 1)] = np.nan
    suffixes = [f"_{name}" * (len(book.targets) > 1) for name in book.result_names]
    columns = {
        side + suffix: end[:, place]
        for place, suffix in enumerate(suffixes)
        for side, end in zip(("low", "high"), ends, strict=True)
    }
    return pd.DataFrame(columns)


def interval_sentence(book: FuzzySystem, row: Array, quiet: bool = False) -> str:
    """For one encoded row. Unless `quiet`, a book whose refits give none says why."""
    try:
        lows, highs = intervals(book, row, LEVEL)[:, 0].tolist()
    except FuzzywebError as error:
        return str(error) * (bool(_saved(book)) and not (quiet or book.class_target))
    if np.isnan(lows).any():
        return ""
    spans = (
        f"{brief_text(low, 10 * (high - low))} to {brief_text(high, 10 * (high - low))}"
        + f" for {name_text(name)}" * (len(lows) > 1)
        for name, low, high in zip(book.result_names, lows, highs, strict=True)
    )
    return f"Its {percent_text(LEVEL)} interval is {', and '.join(spans)}."


def agreeing(book: FuzzySystem, others: Sequence[FuzzySystem], rows: Array) -> dict[int, int]:
    """For each rule that fits some of these shuffled rows: in how many of the other books each of
    its inputs, as it leaves its condition, moves their prediction as it moves this book's."""
    counts = {}
    for rule in book.rules:
        if not (changes := [*_leaving(book, rule, rows)]):
            continue
        output, shape = spoken_of(book, rule)[0], (len(changes), 2, -1)
        moved = np.concatenate(changes)
        own, *rest = (
            np.diff(each.evaluate(moved)[:, output].reshape(shape).mean(axis=-1))
            for each in (book, *others)
        )
        counts[rule.number] = sum(bool((move * own > _LEAST_MOVE * own**2).all()) for move in rest)
    return counts


def _leaving(book: FuzzySystem, rule: Rule, rows: Array) -> Iterator[Array]:
    """For each condition: rows that the rule fits, and then the same with that condition gone."""
    inside = rows[rows_that_fit(book, rule, rows)][:_MOVED_ROWS]
    for condition in rule.conditions if len(inside) else ():
        place = book.place_of(condition.input)
        truths, moved = book.truth(condition, rows), inside.copy()
        gone = rows[truths <= truths.min() + _GONE, place]
        moved[:, place] = np.resize(gone, len(inside))
        if isinstance(variable := book.inputs[place], NumberInput) and condition.term:
            gone, own = np.unique(variable.cleaned(gone)), variable.cleaned(inside[:, place])
            moved[:, place] = gone[((gone[1:] + gone[:-1]) / 2).searchsorted(own)]  # the nearest
        yield np.concatenate([inside, moved])


def changed(book: FuzzySystem, others: Sequence[FuzzySystem], rows: Array) -> list[float]:
    own, *rest = (each.evaluate(rows) for each in (book, *others))
    if book.class_target:
        return [float(np.mean([book.class_codes(each) != book.class_codes(own) for each in rest]))]
    return list(np.abs(np.subtract(rest, own)).mean(axis=(0, 1)).tolist())
