"""Text in SQL, and what a cell means, in the few functions that all three databases share.

They share no regular expressions. Without a test, SQLite would cast 10-15 to 10 and a word to 0,
and the others would stop.
"""

from collections.abc import Collection, Iterable

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports.outline import groups_with_points, takes_truths
from fuzzyweb.exports.spellings import spellings
from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.rows.cells import NUMBER_BLANKS
from fuzzyweb.rules.rows.matching import TRUTHS
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import CategoryInput, Label, NumberInput, label_text

OWN_BREAK = "\0"  # stands for a line break in a name or category, which must not be indented

_DIGITS = "'0123456789'"


def text_of(cell: str) -> str:
    return f"TRIM(COALESCE(CAST({cell} AS TEXT), ''), ' \t')"


def number_of(book: FuzzySystem, variable: NumberInput, cell: str, text: str) -> str:
    """NULL unless the cell is a plain number. Infinity is a number beyond LARGEST."""
    lower = f"LOWER({text})"
    after_point = f"LTRIM(LTRIM(LTRIM({text}, '+-'), {_DIGITS}), '.')"
    refusals = [
        f"SUBSTR(LTRIM({text}, '+-.'), 1, 1) NOT IN ({literals('0123456789')})",
        f"LOWER(TRIM({after_point}, {_DIGITS})) NOT IN ('', 'e', 'e+', 'e-')",
        f"{text} LIKE '%..%' OR SUBSTR({text}, 2, 1) IN ('+', '-')",
        f"RTRIM({text}, 'eE+-') <> {text}",
    ]
    if groups_with_points(book, variable):
        # The first test of text is for databases whose columns have types, the second for SQLite.
        is_text = f"CAST(COALESCE(NULLIF({cell}, {cell}), '01') AS TEXT) = '01'"
        refusals.append(f"{text} LIKE '%.___' AND {is_text} AND COALESCE({cell}, {cell}) > ' 0'")
    words = {"inf": 2 * LARGEST, "infinity": 2 * LARGEST}
    words |= {sign + word: value for word, value in words.items() for sign in "+-"}
    words |= TRUTHS if takes_truths(variable) else {}
    cases = [
        (f"{lower} IN ({literals(word for word in words if words[word] == value)})", literal(value))
        for value in dict.fromkeys(words.values())
    ]
    cases.append(("\n    OR ".join(refusals), "NULL"))
    exponent = f"REPLACE(REPLACE({lower}, 'e+', 'e'), 'e0', 'e')"  # PostgreSQL stops at 1e999
    is_vast = f"{exponent} LIKE '%e___%' AND {lower} NOT LIKE '%e-%'"
    cases.append((f"{is_vast}\n    AND LTRIM({lower}, '+-0.') NOT LIKE 'e%'", literal(2 * LARGEST)))
    lines = "".join(f"\n  WHEN {test} THEN {then}" for test, then in cases)
    return f"CASE{lines}\n  ELSE {double(cell)} END"


def is_blank(text: str) -> str:
    return f"{text} IN ({literals(sorted(NUMBER_BLANKS))})"


def is_code(variable: NumberInput, number: str, text: str) -> list[str]:
    """A column of single precision has -99.9 in its text alone."""
    codes = [float(code) for code in variable.missing_codes]
    tests = [f"{number} IN ({literals(codes)})", f"{text} IN ({literals(map(label_text, codes))})"]
    return tests if codes else []


def is_among(book: FuzzySystem, variable: CategoryInput, text: str, names: Collection[str]) -> str:
    codes = {variable.codes[name] for name in names}
    exact, lower = (
        [spelling for spelling, code in table.items() if code in codes]
        for table in spellings(book, variable)
    )
    # SQLite lowers only ASCII letters.
    exact = [t for t in exact if not (t.isascii() and t.lower() in lower)]
    tests = [(f"LOWER({text})", lower), (text, exact)]
    return " OR ".join(f"{x} IN ({literals(among)})" for x, among in tests if among) or "1 = 0"


def double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def literals(values: Iterable[Label]) -> str:
    return ", ".join(map(literal, values))


def literal(value: Label) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return double(repr(value) if "e" in repr(value) else f"{value!r}e0")
    return _quoted(value, "'") if isinstance(value, str) else str(value)


def identifier(name: str) -> str:
    if not name:
        raise FuzzywebError("SQL has no way to name a column whose name is empty.")
    return _quoted(name, '"')


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise FuzzywebError(f"SQL cannot hold the NUL character in {name_text(text)}.")
    return mark + text.replace(mark, 2 * mark).replace("\n", OWN_BREAK) + mark
