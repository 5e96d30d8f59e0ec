"""One SELECT that SQLite, DuckDB and PostgreSQL all run.

Each step keeps the columns of the one before, since no key is known to join on, and SQLite would
join on row numbers in quadratic time. Its own columns come first: of two with one name, SQLite and
DuckDB take the first, and PostgreSQL stops. So no column of the table can pass for one of ours.
The three share no function for the larger of two numbers, so CASE does that.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports import sql_cells
from fuzzyweb.exports.names import claim, input_key, made_inputs, series_notes
from fuzzyweb.exports.outline import class_labels, limits, read_inputs, require_weighted
from fuzzyweb.exports.sql_cells import double, identifier, literal
from fuzzyweb.exports.steps import Outcome, Steps
from fuzzyweb.exports.symbols import CAPITALISED, Symbol
from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import FAR_OUTSIDE, CategoryInput, NumberInput

MOST_COLUMNS = 1600  # PostgreSQL's limit
MOST_ADDENDS = 900  # SQLite and DuckDB nest an expression at most 1,000 deep

_NAME_BYTES = 56  # PostgreSQL cuts names at 63
_EXACT_DIGITS = 15
_LEAST_EXPONENT = -745
_CONTENDERS = 8  # the scores that one CASE compares, whose length grows as their square

_OPENING = """\
-- A rule book from fuzzyweb. It reads a table or view called inputs, and gives the prediction,
-- then each step's columns, then the table's own. NULL is blank."""


class _Step(NamedTuple):
    name: str
    lines: list[str]


class _Query(Steps):
    functions = CAPITALISED | {
        "minimum": "CASE WHEN {0} < {1} THEN {0} ELSE {1} END",
        "maximum": "CASE WHEN {0} > {1} THEN {0} ELSE {1} END",
        "clip": "CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END",
    }
    choice = "CASE WHEN {0} THEN {1} ELSE {2} END"

    def __init__(self, book: FuzzySystem) -> None:
        super().__init__(book)
        self._taken = {name.lower() for name in (*book.columns, *book.schema.columns)}
        self._results: set[str] = set()
        self.steps: list[_Step] = []
        self.read: dict[str, str] = {}
        self.clamped: dict[str, str] = {}
        self.readable = self.is_odd = ""
        # PostgreSQL stops at a product that underflows. Beside OTHERWISE's own vote a faint one
        # counts for nothing, but in a classical book the faintest may be all that there is.
        if not book.is_classical:
            self.widths_to_zero = 7

    def stage(self, name: str) -> None:
        self.steps.append(_Step(claim(name, {step.name for step in self.steps}), []))

    def let(self, label: str, value: Any, comment: str = "") -> Symbol:
        expression = value.text if isinstance(value, Symbol) else double(self.number(value))
        return self.symbol(self.column(label, expression, comment))

    def fold(self, norm: str, label: str, values: Sequence[Any]) -> Any:
        texts = list(map(self.text, values))
        return self.let(label, self.symbol(_sum(texts) if norm == "sum" else _largest(self, texts)))

    def vote(self, rule: Rule, terms: Mapping[Condition, Symbol], weight: Any) -> Any:
        """The base rule is in every score, which is then NULL where `readable` is."""
        if rule.conditions:
            return super().vote(rule, terms, weight)
        return self.symbol(double(self.number(weight))) * self.symbol(self.readable)

    def column(self, label: str, expression: str, comment: str = "") -> str:
        """Add a column to the present step, and give the name that later steps know it by."""
        # A table may well have a column called start, at which PostgreSQL would stop.
        label = label if " " in label else f"{label} rule"
        stem = label.encode()[:_NAME_BYTES].decode(errors="ignore")
        return self._add(claim(stem, self._taken), expression, comment)

    def result(self, label: str, expression: str) -> None:
        self._add(claim(label, self._results), expression, "")

    def _add(self, label: str, expression: str, comment: str) -> str:
        name = identifier(label)
        remark = f"-- {comment}\n" if comment else ""
        self.steps[-1].lines.append(f"{remark}{expression} AS {name}")
        if len(self.book.needed_inputs) + sum(len(s.lines) for s in self.steps) > MOST_COLUMNS:
            raise FuzzywebError(
                f"This book's SQL would need more than the {MOST_COLUMNS:,} columns that a "
                "database allows. Export Python or C instead."
            )
        return name

    def number(self, value: float) -> str:
        """DuckDB reads digits without an exponent as a decimal, and may round a long one."""
        text = "NULL" if math.isnan(value) else repr(float(value))
        return f"{text}e0" if len(text) > _EXACT_DIGITS and "e" not in text else text

    def applied(self, name: str, operands: Sequence[Any]) -> Symbol:
        """PostgreSQL stops where EXP underflows. In effects and cases it cannot."""
        result = super().applied(name, operands)
        if name == "exp" and self.book.is_classical:
            return self.where(f"{operands[0]} < {_LEAST_EXPONENT}", 0, result)
        return result

    def truth(self, test: str) -> Symbol:
        return self.symbol(double(f"CASE WHEN {test} THEN 1 ELSE 0 END"))

    def value(self, variable: NumberInput) -> Symbol:
        return self.symbol(self.clamped[variable.name])

    def filled(self, variable: NumberInput) -> Symbol:
        return self.symbol(f"COALESCE({self.read[variable.name]}, {self.number(variable.fill)})")

    def is_blank(self, variable: NumberInput) -> Symbol:
        return self.truth(f"{self.read[variable.name]} IS NULL")

    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> Symbol:
        text = self.read[variable.name]
        return self.truth(sql_cells.is_among(self.book, variable, text, categories))


def sql_text(book: FuzzySystem) -> str:
    require_weighted(book, "SQL")
    _require_distinct_columns(book)
    query = _Query(book)
    query.stage("cells")
    order = query.column("fuzzyweb row", "ROW_NUMBER() OVER ()")  # DuckDB's threads shuffle rows
    _read_inputs(query)
    outcome = query.outcome()
    if book.class_target:
        _predict_class(query, outcome)
    else:
        _predict_numbers(query, outcome, order)
    doubts = [f"{query.readable} IS NULL", *outcome.holes, *_far_outside(query)]
    query.result("uncovered", _any(doubts, "1", query.is_odd))
    notes = "".join(f"-- {line}\n" for line in (*series_notes(book), *_how_to_lag(book)))
    steps = [step for step in query.steps if step.lines]
    return f"{_OPENING}\n{notes}{_text(steps)}ORDER BY {order}\n"


def _how_to_lag(book: FuzzySystem) -> list[str]:
    """The databases share no arithmetic of dates, so the reader numbers the times."""
    series = book.schema.series
    if not (series and any(made.source for made in made_inputs(book))):
        return []
    step = series.ago_text(1).removesuffix(" ago")
    groups, each = ("PARTITION BY g ", " in each group g") if series.group else ("", "")
    return [
        f"Let a whole number t count time in steps of {step}. If no t is NULL or comes",
        f"twice{each}, then x {series.ago_text(2)} is this, which unlike LAG minds gaps in t:",
        f"  MAX(x) OVER ({groups}ORDER BY t RANGE BETWEEN 2 PRECEDING AND 2 PRECEDING)",
    ]


def _read_inputs(query: _Query) -> None:
    book, words, oddities = query.book, [], []
    cells = {variable.name: identifier(variable.name) for variable in read_inputs(book)}
    for variable in read_inputs(book):
        # Without its table's name, SQLite would take a missing column for a string.
        text = sql_cells.text_of(cell := f"inputs.{cells[variable.name]}")
        if variable.name.lower() in ("true", "false"):  # SQLite drops these names between steps
            cells[variable.name] = query.column(f"{variable.name} as given", cell)
        query.read[variable.name] = query.column(f"{name_text(variable.name)} as text", text)
        if isinstance(variable, CategoryInput):
            known = sql_cells.is_among(
                book, variable, query.read[variable.name], variable.categories
            )
            oddities.append(f"NOT ({known})")
    query.stage("numbers")
    numbers = {
        v: query.column(
            f"{name_text(v.name)} as a number",
            sql_cells.number_of(book, v, cells[v.name], query.read[v.name]),
        )
        for v in read_inputs(book)
        if isinstance(v, NumberInput)
    }
    query.stage("readings")
    for variable, number in numbers.items():
        text, label = query.read[variable.name], f"{name_text(variable.name)} as read"
        words.append(f"{number} IS NULL AND NOT {sql_cells.is_blank(text)}")
        oddities.append(f"ABS({number}) > {LARGEST}")
        blank = " OR ".join([oddities[-1], *sql_cells.is_code(variable, number, text)])
        reading = f"CASE WHEN {blank} THEN NULL ELSE {number} END"
        query.read[variable.name] = query.column(label, reading, input_key(book, variable))
    query.readable = query.column(
        "is readable", _any(words, "NULL", "1"), "NULL if a number column holds anything else"
    )
    query.is_odd = query.column(
        "is odd", _any(oddities, "1", "0"), "1 for infinity, or a category that is not known"
    )

    query.stage("clamped")
    for variable in book.used_inputs:
        if isinstance(variable, NumberInput):
            low, high = limits(variable)
            fill = query.number(min(max(variable.fill, low), high))
            clamped = f"COALESCE({query.symbol(query.read[variable.name]).clip(low, high)}, {fill})"
            query.clamped[variable.name] = query.column(
                f"{name_text(variable.name)} in range", clamped
            )


def _any(tests: Sequence[str], then: str, otherwise: str) -> str:
    cases = "".join(f"\n  WHEN {test} THEN {then}" for test in tests)
    return f"CASE{cases}\n  ELSE {otherwise} END" if tests else otherwise


def _far_outside(query: _Query) -> list[str]:
    tests = []
    for v in read_inputs(query.book):
        if isinstance(v, NumberInput) and query.book.is_watched(v.name):
            x, margin = query.symbol(query.read[v.name]), FAR_OUTSIDE * (v.high - v.low)
            beyond = (f"{gap} > {query.number(margin)}" for gap in (x - v.high, v.low - x))
            tests.append(" OR ".join(beyond))
    return tests


def _predict_numbers(query: _Query, outcome: Outcome, order: str) -> None:
    book, predictions = query.book, list(map(str, outcome.predictions))
    query.stage("runs")
    for place, output in enumerate(book.outputs):
        if output.keeps_previous:  # a run is a row on which a rule fires, and the holes after it
            ruled = f"SUM(CASE WHEN {outcome.holes[place]} THEN 0 ELSE 1 END)"
            run = query.column(
                f"run of {name_text(output.name)}", f"{ruled} OVER (ORDER BY {order})"
            )
            window = f"PARTITION BY {run} ORDER BY {order}"
            predictions[place] = f"FIRST_VALUE({predictions[place]}) OVER ({window})"
        predictions[place] += f" * {query.readable}"
    query.stage("predictions")
    for name, prediction in zip(book.result_names, predictions, strict=True):
        query.result(f"predicted_{name}", prediction)


def _predict_class(query: _Query, outcome: Outcome) -> None:
    book, labels = query.book, list(map(literal, class_labels(query.book)))
    if threshold := book.threshold:
        reached = (
            f"{outcome.predictions[threshold.subject]} >= {query.number(threshold.probability)}"
        )
        subject, other = labels[threshold.subject], labels[1 - threshold.subject]
        choice = f"{reached} WHEN TRUE THEN {subject} WHEN FALSE THEN {other}"
    else:
        query.stage("likeliest")
        pairs = zip(outcome.scores, labels, strict=True)
        best = query.fold("max", "winning score", outcome.scores)
        choice = f"{best}" + "".join(f"\n  WHEN {score} THEN {label}" for score, label in pairs)
    query.stage("predictions")
    query.result(f"predicted_{book.targets[0].name}", f"CASE {choice} END")
    for name, probability in zip(book.output_names, outcome.predictions, strict=True):
        query.result(f"probability_{name}", probability.text)


def _largest(query: _Query, scores: list[str]) -> str:
    """A knockout: each step keeps the largest of every few."""
    while len(scores) > _CONTENDERS:
        groups = [scores[at : at + _CONTENDERS] for at in range(0, len(scores), _CONTENDERS)]
        scores = [query.column("best of a few", _largest_of_few(group)) for group in groups]
        query.stage("best")
    return _largest_of_few(scores)


def _largest_of_few(scores: list[str]) -> str:
    cases = "".join(
        f"\n  WHEN {' AND '.join(f'{score} >= {later}' for later in scores[at + 1 :])} THEN {score}"
        for at, score in enumerate(scores[:-1])
    )
    return f"CASE{cases}\n  ELSE {scores[-1]} END" if cases else scores[0]


def _text(steps: list[_Step]) -> str:
    """MATERIALIZED keeps a database from pasting each step's formulas into every later use."""
    sources = ["inputs", *(step.name for step in steps)]
    selects = [
        "SELECT\n" + _indented(",\n".join([*step.lines, "*"])) + f"\nFROM {source}"
        for step, source in zip(steps, sources, strict=False)
    ]
    named = (
        f"{step.name} AS MATERIALIZED (\n{_indented(select)}\n)"
        for step, select in zip(steps[:-1], selects, strict=False)
    )
    body = ",\n".join(named)
    return f"WITH {body}\n{selects[-1]}\n".replace(sql_cells.OWN_BREAK, "\n")


def _require_distinct_columns(book: FuzzySystem) -> None:
    for variable in read_inputs(book):
        spelled = variable.name.encode(errors="replace").lower()
        for other in book.columns:
            if other != variable.name and other.encode(errors="replace").lower() == spelled:
                raise FuzzywebError(
                    f"The columns {name_text(variable.name)} and {name_text(other)} differ only in "
                    "letter case, which SQL does not tell apart. Rename one, and train again."
                )


def _sum(addends: list[str]) -> str:
    if len(addends) > MOST_ADDENDS:
        raise FuzzywebError(
            f"SQL can add up at most {MOST_ADDENDS} rules or classes at once. "
            "Export Python or C instead."
        )
    # SQLite counts the depths of two steps together, so a long sum is written as two halves.
    half = MOST_ADDENDS // 2
    rest = [f"({_sum(addends[half:])})"] if addends[half:] else []
    return "\n  + ".join([*addends[:half], *rest])


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")
