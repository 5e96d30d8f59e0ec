"""One Python module that imports only `math`.

Every name is written by `repr`, or on a comment's single line, so that none can become code.
"""

from collections.abc import Iterable, Sequence

from fuzzyweb.exports.names import input_key, series_notes
from fuzzyweb.exports.outline import (
    class_labels,
    groups_with_points,
    limits,
    read_inputs,
    takes_truths,
)
from fuzzyweb.exports.procedure import Procedure
from fuzzyweb.exports.spellings import spellings
from fuzzyweb.exports.symbols import Symbol
from fuzzyweb.rules import defuzzifiers
from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.defuzzifiers import Sampled
from fuzzyweb.rules.rows.cells import NUMBER_BLANKS
from fuzzyweb.rules.rows.matching import TRUTHS
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import FAR_OUTSIDE, CategoryInput, NumberInput

_OPENING = '''\
"""A rule book from fuzzyweb. Call predict(row).

A row is a mapping from column names to values, or a sequence in the order of COLUMNS.
None, NaN, infinity and "" are blank.
"""

from math import cos, exp, isnan, log, nan, sin, sqrt, tan
'''

_PREDICT_NUMBERS = '''\
def predict(row):
    """A number, or a list of numbers for several targets."""
    outputs, _ = _evaluate(row)
{keeping}    return outputs[0] if len(outputs) == 1 else outputs
'''

_PREDICT_CLASS = '''\
def predict(row):
    """The likeliest class, unless THRESHOLD says how likely one of two must be."""
    outputs, _ = _evaluate(row)
    if THRESHOLD:
        place, least = THRESHOLD
        return CLASSES[place if outputs[place] >= least else 1 - place]
    return CLASSES[outputs.index(max(outputs))]


def probabilities(row):
    """Each class with its probability."""
    return dict(zip(CLASSES, _evaluate(row)[0]))
'''

_UNCOVERED = '''\
def uncovered(row):
    """True if no rule covers the row, a number is far outside its range, or a word is unseen."""
    return _evaluate(row)[1]
'''

_PICKS: dict[type[Sampled], str] = {
    defuzzifiers.Centroid: """\
def {name}(union):
    area = sum(height for _, height in union)
    return sum(x * height for x, height in union) / area if area else nan
""",
    defuzzifiers.Bisector: """\
def {name}(union):
    area, passed = 0.0, []
    for x, height in union:
        area += height
        passed.append((x, area))
    return next(x for x, part in passed if part >= area / 2) if area else nan
""",
    defuzzifiers.MeanOfMaximum: """\
def {name}(union):
    top = max(height for _, height in union)
    highest = [x for x, height in union if height == top]
    return sum(highest) / len(highest) if top else nan
""",
    defuzzifiers.FirstOfMaximum: """\
def {name}(union):
    top = max(height for _, height in union)
    highest = [x for x, height in union if height == top]
    return min(highest, key=lambda x: {rank}) if top else nan
""",
}

_READING = f'''\
def _read(row):
    """The rules' values, the numbers unclamped, which were blank, and whether any is odd."""
    if not hasattr(row, "keys"):
        if len(row) != len(COLUMNS):
            raise ValueError(f"A row needs {{len(COLUMNS)}} values, not {{len(row)}}.")
        row = dict(zip(COLUMNS, row))
    for name in NEEDED:
        if name not in row:
            raise KeyError(f"The rules need a column that is missing: {{name}}")
    x = {{name: _category(row[name], *CATEGORIES[name]) for name in CATEGORIES}}
    filled, blank, far = {{}}, set(), None in x.values()
    for name, (low, high, fill, missing_codes, (least, most)) in NUMBERS.items():
        number = _number(row[name], name) if name in row else nan
        far = far or abs(number) > {LARGEST}
        if not abs(number) <= {LARGEST} or number in missing_codes:
            number = fill
            blank.add(name)
        x[name], filled[name] = min(max(number, least), most), number
        if name not in UNWATCHED:
            far = far or max(number - high, low - number) > {FAR_OUTSIDE} * (high - low)
    return x, filled, blank, far


def _number(value, name):
    text = _text(value)
    if text in NUMBER_BLANKS:
        return nan
    if name in TRUTH_COLUMNS and text.lower() in TRUTHS:
        return TRUTHS[text.lower()]
    try:
        is_grouped = name in DECIMAL_COMMAS and text[-4:-3] == "."
        if isinstance(value, str) and (is_grouped or "_" in text or text.lower().endswith("nan")):
            raise ValueError  # float would take these, and not as fuzzyweb does
        return float(value)
    except (TypeError, ValueError):
        if name in NEEDED:
            raise ValueError(f"{{name}} must hold a number, not {{value!r}}.") from None
        return nan


def _category(value, exact, lower):
    """None for a value that training never met."""
    text = _text(value)
    return exact[text] if text in exact else lower.get(" ".join(text.split()).lower())


def _text(value):
    is_missing = not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")
    return "" if is_missing else str(value).strip()
'''


class _Python(Procedure):
    choice = "({1} if {0} else {2})"
    declaration = "{0} = {1}"
    loop = ("union = []\nfor point in range({points}):", "    union.append((at, {height}))")
    call = "{name}(union)"
    picks = _PICKS

    def comment(self, text: str) -> str:
        return f"# {text}"

    def value(self, variable: NumberInput) -> Symbol:
        return self.symbol(f"x[{variable.name!r}]")

    def filled(self, variable: NumberInput) -> Symbol:
        return self.symbol(f"filled[{variable.name!r}]")

    def is_blank(self, variable: NumberInput) -> Symbol:
        return self.truth(f"{variable.name!r} in blank")

    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> Symbol:
        return self.truth(f"x[{variable.name!r}] in {{{', '.join(map(repr, categories))}}}")


def python_text(book: FuzzySystem) -> str:
    python = _Python(book)
    notes = "".join(f"{python.comment(line)}\n" for line in series_notes(book))
    tables = [_OPENING, notes + _names(book), _numbers(book), _categories(book)]
    if python.keeps_previous:
        tables.append(f"previous = {python.first_previous()}  # what predict gave last\n")
    keeping = "    previous[:] = outputs\n" * python.keeps_previous
    functions = [
        _PREDICT_CLASS if book.class_target else _PREDICT_NUMBERS.format(keeping=keeping),
        _UNCOVERED,
        _evaluate_function(python),
        *python.helpers.values(),
        _READING,
    ]
    return "\n\n".join(["\n".join(tables), *functions])


def _evaluate_function(python: _Python) -> str:
    _, predictions, holes = python.outcome()
    lines = [
        "x, filled, blank, far = _read(row)",
        *python.lines,
        "",
        "outputs = [",
        *(f"    {prediction}," for prediction in predictions),
        "]",
        f"return outputs, {' or '.join(['far', *holes])}",
    ]
    return f"def _evaluate(row):\n{python.body(lines)}"


def _names(book: FuzzySystem) -> str:
    lines = [
        f"COLUMNS = {list(book.columns)!r}",
        f"NEEDED = {[variable.name for variable in read_inputs(book)]!r}",
        f"TARGETS = {list(book.result_names)!r}",
        f"CLASSES = {class_labels(book)!r}",
    ]
    if book.class_target:
        given = book.threshold and (int(book.threshold.subject), float(book.threshold.probability))
        lines.append(f"THRESHOLD = {given}  # (a place in CLASSES, the probability that it needs)")
    return "\n".join([*lines, ""])


def _numbers(book: FuzzySystem) -> str:
    lines = []
    for variable in book.inputs:
        if isinstance(variable, NumberInput):
            numbers = map(float, (variable.low, variable.high, variable.fill))
            clamp = tuple(map(float, limits(variable)))
            entry = (*numbers, list(map(float, variable.missing_codes)), clamp)
            lines += [f"# {input_key(book, variable)}", f"{variable.name!r}: {entry},"]
    comment = "(low, high, value of a blank, missing-value codes, what a value is held to)"
    table = _table(comment, "NUMBERS", lines)
    unwatched = [name for name in book.input_names if not book.is_watched(name)]
    table += f"UNWATCHED = {unwatched!r}  # these may leave their ranges without a doubt\n"
    read = [variable for variable in read_inputs(book) if isinstance(variable, NumberInput)]
    grouped = [variable.name for variable in read if groups_with_points(book, variable)]
    table += f"DECIMAL_COMMAS = {grouped!r}  # in these, text such as 4.500 may be thousands\n"
    table += f"TRUTH_COLUMNS = {[v.name for v in read if takes_truths(v)]!r}\nTRUTHS = {TRUTHS!r}\n"
    return f"{table}NUMBER_BLANKS = {sorted(NUMBER_BLANKS)!r}\n"


def _categories(book: FuzzySystem) -> str:
    lines = []
    for variable in book.used_inputs:
        if isinstance(variable, CategoryInput):
            tables = (
                {text: variable.categories[code] for text, code in codes.items()}
                for codes in spellings(book, variable)
            )
            lines += [f"{variable.name!r}: (", *(f"    {table!r}," for table in tables), "),"]
    comment = 'The category that each spelling means: (as written, in lower case). "" is blank.'
    return _table(comment, "CATEGORIES", lines)


def _table(comment: str, name: str, lines: Iterable[str]) -> str:
    body = "".join(f"\n    {line}" for line in lines)
    return f"# {comment}\n{name} = {{{body}" + ("\n}\n" if body else "}\n")
