"""One SELECT that SQLite, DuckDB and PostgreSQL all run.

Each step keeps the columns of the one before and adds its own, since no key is known to join on.
The three share no function for the larger of two numbers, so CASE does that.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports.curves import Parameter
from fuzzyweb.exports.names import claim, input_key
from fuzzyweb.exports.outline import (
    Program,
    averages,
    class_labels,
    held_targets,
    parts_by_output,
    rule_name,
    statements,
)
from fuzzyweb.exports.spellings import spellings
from fuzzyweb.rules.rows.cells import NUMBER_BLANKS
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import FAR_OUTSIDE, CategoryInput, Input, Label, NumberInput

MOST_COLUMNS = 1600  # PostgreSQL's limit
MOST_ADDENDS = 900  # SQLite and DuckDB nest an expression at most 1,000 deep

_NAME_BYTES = 56  # PostgreSQL cuts names at 63
_OWN_BREAK = "\0"  # stands for a line break in a name or category, which must not be indented
_EXACT_DIGITS = 15
_CONTENDERS = 8  # the scores that one CASE compares, whose length grows as their square
_IN_A_NUMBER = "+-.e0123456789"
_BLANK_NUMBERS = sorted({text.lower() for text in NUMBER_BLANKS})  # SQLite would cast them to 0

_OPENING = """\
-- A rule book learned by fuzzyweb. It reads a table or view called inputs, and gives its columns,
-- then those of each step, then the prediction. NULL is blank."""


class _Step(NamedTuple):
    name: str
    lines: list[str]


class _Query(Program):
    exp, log, power = "EXP", "LN", "POWER"
    widths_to_zero = 7  # PostgreSQL stops at a product that underflows

    def __init__(self, book: FuzzySystem) -> None:
        super().__init__(book)
        known = (*book.columns, *book.schema.columns, *(target.name for target in book.targets))
        self._taken = {name.lower() for name in known}
        self.steps: list[_Step] = []
        self.read: dict[str, str] = {}
        self.clamped: dict[str, str] = {}

    def step(self, name: str) -> None:
        self.steps.append(_Step(name, []))

    def column(self, label: str, expression: str, comment: str = "") -> str:
        """Add a column to the present step, and give the name that later steps know it by."""
        return self.result(
            label.encode()[:_NAME_BYTES].decode(errors="ignore"), expression, comment
        )

    def result(self, label: str, expression: str, comment: str = "") -> str:
        name = _identifier(claim(label, self._taken))
        remark = f"-- {comment}\n" if comment else ""
        self.steps[-1].lines.append(f"{remark}{expression} AS {name}")
        if len(self.book.used_inputs) + sum(len(step.lines) for step in self.steps) > MOST_COLUMNS:
            raise FuzzywebError(
                f"This book's SQL would need more than the {MOST_COLUMNS:,} columns that a "
                "database allows. Export Python or C instead."
            )
        return name

    def number(self, value: float) -> str:
        """DuckDB reads digits without an exponent as a decimal, and may round a long one."""
        text = repr(float(value))
        return f"{text}e0" if len(text) > _EXACT_DIGITS and "e" not in text else text

    def clamp(self, x: str, low: str, high: str) -> str:
        return f"CASE WHEN {x} < {low} THEN {low} WHEN {x} > {high} THEN {high} ELSE {x} END"

    def ramp(self, x: str, zero: Parameter, one: Parameter) -> str:
        before, after = ("<=", ">=") if zero.value < one.value else (">=", "<=")
        start, end = self.number(zero.value), self.number(one.value)
        line = f"({x} - {start}) / {self.number(one.value - zero.value)}"
        return (
            f"CASE WHEN {x} {before} {start} THEN 0 WHEN {x} {after} {end} THEN 1 ELSE {line} END"
        )

    def value(self, variable: NumberInput) -> str:
        return self.clamped[variable.name]

    def is_blank(self, variable: NumberInput) -> str:
        return _truth(f"{self.read[variable.name]} IS NULL")

    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> str:
        codes, text = {variable.codes[name] for name in categories}, self.read[variable.name]
        known = spellings(self.book, variable)
        exact, lower = ([t for t, c in table.items() if c in codes] for table in known)
        # SQLite lowers only ASCII letters.
        exact = [t for t in exact if not (t.isascii() and t.lower() in lower)]
        tests = [(f"LOWER({text})", lower), (text, exact)]
        return _truth(" OR ".join(f"{x} IN ({_listed(among)})" for x, among in tests if among))


def sql_text(book: FuzzySystem) -> str:
    _require_distinct_columns(book)
    query = _Query(book)
    query.step("readings")
    order = query.column("row number", "ROW_NUMBER() OVER ()")  # DuckDB's threads shuffle rows
    _read_inputs(query)
    readable = _readable(query)
    query.step("terms")
    terms = {s: query.column(str(s), query.membership(s)) for s in statements(book)}
    query.step("rules")
    votes = []
    for rule in book.all_rules:
        vote = " * ".join(query.factors(rule, terms.__getitem__))
        vote = vote if rule.conditions else f"{_double(vote)} * {readable}"
        votes.append(query.column(rule_name(book, rule), vote, str(rule)))
    query.step("scores")
    scores = [
        query.column(
            f"score of {name_text(name)}",
            _sum(f"{votes[part.place]} * {query.amount(part)}" for part in parts),
        )
        for name, parts in zip(book.output_names, parts_by_output(book), strict=True)
    ]
    total = query.column("all votes", _sum(votes)) if averages(book) else ""
    (_predict_class if book.class_target else _predict_numbers)(query, scores, total)
    unruled = [f"{votes[-1]} > 0.5 * {total}"] if total else []
    doubts = "\n  OR ".join([f"{readable} IS NULL", *unruled, *_far_outside(query)])
    query.result("uncovered", f"CASE WHEN {doubts} THEN 1 ELSE 0 END")
    return f"{_text([step for step in query.steps if step.lines])}ORDER BY {order}\n"


def _read_inputs(query: _Query) -> None:
    book = query.book
    for variable in book.used_inputs:
        key = input_key(book, variable) if isinstance(variable, NumberInput) else ""
        label = f"{name_text(variable.name)} as read"
        query.read[variable.name] = query.column(label, _reading(query, variable), key)
    query.step("clamped")
    for variable in book.used_inputs:
        if isinstance(variable, NumberInput):
            low, high = query.number(variable.low), query.number(variable.high)
            fill = query.number(min(max(variable.fill, variable.low), variable.high))
            clamped = f"COALESCE({query.clamp(query.read[variable.name], low, high)}, {fill})"
            query.clamped[variable.name] = query.column(
                f"{name_text(variable.name)} in range", clamped
            )


def _reading(query: _Query, variable: Input) -> str:
    # Without its table's name, SQLite would take a missing column for a string.
    cell = f"inputs.{_identifier(variable.name)}"
    text = f"TRIM(CAST({cell} AS TEXT))"
    if isinstance(variable, CategoryInput):
        return f"COALESCE({text}, '')"
    number = _double(cell)
    for code in variable.missing_codes:
        number = f"NULLIF({number}, {query.number(code)})"
    return f"CASE WHEN LOWER({text}) NOT IN ({_listed(_BLANK_NUMBERS)})\n  THEN {number} END"


def _readable(query: _Query) -> str:
    """Every score has the base rule in it, and so is NULL where this is."""
    allowed = (*_BLANK_NUMBERS, "inf", "infinity", "true", "false")
    rests = _listed(sorted({word.lstrip(_IN_A_NUMBER) for word in allowed}))
    texts = (f"LOWER(TRIM(COALESCE(CAST({_identifier(n)} AS TEXT), '')))" for n in query.clamped)
    tests = (f"LTRIM({text}, '{_IN_A_NUMBER}')\n    IN ({rests})" for text in texts)
    all_pass = "\n  AND ".join(tests) or "TRUE"
    comment = "NULL if a number column holds a word, which SQLite would cast to 0"
    return query.column("readable", f"CASE WHEN {all_pass} THEN 1 END", comment)


def _far_outside(query: _Query) -> list[str]:
    return [
        f"ABS({query.read[v.name]} - {query.clamped[v.name]}) > "
        f"{query.number(FAR_OUTSIDE * (v.high - v.low))}"
        for v in query.book.used_inputs
        if isinstance(v, NumberInput)
    ]


def _predict_numbers(query: _Query, scores: list[str], total: str) -> None:
    book = query.book
    outputs = [f"{score} / {total}" if total else score for score in scores]
    if book.link == "log":
        query.step("products")
        pairs = zip(book.output_names, scores, strict=True)
        outputs = [query.column(f"product for {name_text(n)}", _exp(query, s)) for n, s in pairs]
    for place, target in enumerate(held_targets(book)):
        low, high = query.number(target.low), query.number(target.high)
        outputs[place] = query.clamp(outputs[place], low, high)
    query.step("predictions")
    for name, output in zip(book.output_names, outputs, strict=True):
        query.result(f"predicted_{name}", output)


def _predict_class(query: _Query, scores: list[str], total: str) -> None:
    book, best, weights = query.book, _largest(query, scores), scores
    if book.link == "softmax":
        query.step("odds")
        weights = [
            query.column(f"odds of {name_text(name)}", _exp(query, f"{score} - {best}"))
            for name, score in zip(book.output_names, scores, strict=True)
        ]
        query.step("totals")
        total = query.column("all odds", _sum(weights))
    labels = list(map(_literal, class_labels(book)))
    if threshold := book.threshold:
        reached = f"{weights[threshold.subject]} / {total} >= {query.number(threshold.probability)}"
        subject, other = labels[threshold.subject], labels[1 - threshold.subject]
        choice = f"{reached} WHEN TRUE THEN {subject} WHEN FALSE THEN {other}"
    else:
        choice = best + "".join(
            f"\n  WHEN {s} THEN {c}" for s, c in zip(scores, labels, strict=True)
        )
    query.step("predictions")
    query.result(f"predicted_{book.targets[0].name}", f"CASE {choice} END")
    for name, weight in zip(book.output_names, weights, strict=True):
        query.result(f"probability_{name}", f"{weight} / {total}")


def _largest(query: _Query, scores: list[str]) -> str:
    """A knockout: each step keeps the largest of every few."""
    heat = 0
    while len(scores) > 1:
        heat += 1
        query.step(f"best_{heat}")
        groups = [scores[at : at + _CONTENDERS] for at in range(0, len(scores), _CONTENDERS)]
        scores = [query.column("best score", _largest_of_few(group)) for group in groups]
    return scores[0]


def _largest_of_few(scores: list[str]) -> str:
    cases = "".join(
        f"\n  WHEN {' AND '.join(f'{score} >= {later}' for later in scores[at + 1 :])} THEN {score}"
        for at, score in enumerate(scores[:-1])
    )
    return f"CASE{cases}\n  ELSE {scores[-1]} END" if cases else scores[0]


def _exp(query: _Query, score: str) -> str:
    """PostgreSQL stops where EXP overflows or underflows."""
    return f"EXP({query.clamp(score, '-700', '700')})"


def _text(steps: list[_Step]) -> str:
    """MATERIALIZED keeps a database from pasting each step's formulas into every later use."""
    sources = ["inputs", *(step.name for step in steps)]
    selects = [
        "SELECT *,\n" + _indented(",\n".join(step.lines)) + f"\nFROM {source}"
        for step, source in zip(steps, sources, strict=False)
    ]
    named = (
        f"{step.name} AS MATERIALIZED (\n{_indented(select)}\n)"
        for step, select in zip(steps[:-1], selects, strict=False)
    )
    body = ",\n".join(named)
    return f"{_OPENING}\nWITH {body}\n{selects[-1]}\n".replace(_OWN_BREAK, "\n")


def _require_distinct_columns(book: FuzzySystem) -> None:
    for variable in book.used_inputs:
        spelled = variable.name.encode(errors="replace").lower()
        for other in book.columns:
            if other != variable.name and other.encode(errors="replace").lower() == spelled:
                raise FuzzywebError(
                    f"The columns {name_text(variable.name)} and {name_text(other)} differ only in "
                    "letter case, which SQL does not tell apart. Rename one, and train again."
                )


def _sum(addends: Iterable[str]) -> str:
    listed = list(addends)
    if len(listed) > MOST_ADDENDS:
        raise FuzzywebError(
            f"SQL can add up at most {MOST_ADDENDS} rules or classes at once. "
            "Export Python or C instead."
        )
    return "\n  + ".join(listed)


def _truth(test: str) -> str:
    return _double(f"CASE WHEN {test} THEN 1 ELSE 0 END")


def _double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(map(_literal, texts))


def _literal(value: Label) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return _double(repr(value))
    return _quoted(value, "'") if isinstance(value, str) else str(value)


def _identifier(name: str) -> str:
    if not name:
        raise FuzzywebError("SQL has no way to name a column whose name is empty.")
    return _quoted(name, '"')


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise FuzzywebError(f"SQL cannot hold the NUL character in {name_text(text)}.")
    return mark + text.replace(mark, 2 * mark).replace("\n", _OWN_BREAK) + mark


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")
