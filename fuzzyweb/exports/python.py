"""One Python module that imports only `math`.

Every name is written by `repr`, or on a comment's single line, so that none can become code.
"""

from collections.abc import Iterable, Sequence

from fuzzyweb.exports.names import input_key
from fuzzyweb.exports.outline import Program, averages, class_labels, held_targets, parts, rule_name
from fuzzyweb.exports.spellings import spellings
from fuzzyweb.rules.rows.cells import NUMBER_BLANKS
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import FAR_OUTSIDE, CategoryInput, NumberInput

_OPENING = '''\
"""A rule book learned by fuzzyweb. Call predict(row).

A row is a mapping from column names to values, or a sequence in the order of COLUMNS.
None, NaN and "" are blank.
"""

from math import exp, isnan, log, nan
'''

_PREDICT_NUMBERS = '''\
def predict(row):
    """A number, or a list of numbers for several targets."""
    outputs = _outputs(row)
    return outputs[0] if len(outputs) == 1 else outputs
'''

_PREDICT_CLASS = '''\
def predict(row):
    """The likeliest class, unless THRESHOLD says how likely one of two must be."""
    outputs = _outputs(row)
    if THRESHOLD:
        place, least = THRESHOLD
        return CLASSES[place if outputs[place] >= least else 1 - place]
    return CLASSES[outputs.index(max(outputs))]


def probabilities(row):
    """Each class with its probability."""
    return dict(zip(CLASSES, _outputs(row)))
'''

_SUM = '''\
def uncovered(row):
    """True if a number is far outside its range."""
    return _read(row)[2]


def _shares(x, blank):
    return [vote(x, blank) for vote, _ in RULES]
'''

_AVERAGE = '''\
def uncovered(row):
    """True if OTHERWISE outweighs the rules, or a number is far outside its range."""
    x, blank, far = _read(row)
    return far or _shares(x, blank)[-1] > 0.5


def _shares(x, blank):
    votes = [vote(x, blank) for vote, _ in RULES]
    total = sum(votes)
    return [vote / total for vote in votes]
'''

_SCORES = """\
def _outputs(row):
    x, blank, _ = _read(row)
    outputs = [0.0] * len(CLASSES or TARGETS)
    for share, (_, values) in zip(_shares(x, blank), RULES):
        for place, value in values.items():
            outputs[place] += share * value
"""

_LINKS = {
    "identity": "",
    "log": "    outputs = [exp(min(score, 700)) for score in outputs]\n",
    "softmax": """\
    best = max(outputs)
    odds = [exp(score - best) for score in outputs]
    total = sum(odds)
    outputs = [each / total for each in odds]
""",
}

_HELD = "    return [clamp(output, *limits) for output, limits in zip(outputs, RANGES)]\n"

_READING = f'''\
def clamp(value, low, high):
    return min(max(value, low), high)


def _read(row):
    """The values as the rules see them, which numbers were blank, and whether one is far out."""
    if not hasattr(row, "keys"):
        if len(row) != len(COLUMNS):
            raise ValueError(f"A row needs {{len(COLUMNS)}} values, not {{len(row)}}.")
        row = dict(zip(COLUMNS, row))
    for name in NEEDED:
        if name not in row:
            raise KeyError(f"The rules need a column that is missing: {{name}}")
    x = {{name: _category(row[name], *CATEGORIES[name]) for name in CATEGORIES}}
    blank, far = set(), False
    for name, (low, high, fill, missing_codes) in NUMBERS.items():
        number = _number(row[name], name) if name in row else nan
        if isnan(number) or number in missing_codes:
            number = fill
            blank.add(name)
        x[name] = clamp(number, low, high)
        far = far or abs(number - x[name]) > {FAR_OUTSIDE} * (high - low)
    return x, blank, far


def _number(value, name):
    if _text(value) in NUMBER_BLANKS:
        return nan
    try:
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


class _Python(Program):
    def value(self, variable: NumberInput) -> str:
        return f"x[{variable.name!r}]"

    def is_blank(self, variable: NumberInput) -> str:
        return f"({variable.name!r} in blank)"

    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> str:
        return f"(x[{variable.name!r}] in {{{', '.join(map(repr, categories))}}})"


def python_text(book: FuzzySystem) -> str:
    ending = _HELD if held_targets(book) else "    return outputs\n"
    tables = [_OPENING, _names(book), _rules(book), _numbers(book), _categories(book)]
    functions = [
        _PREDICT_CLASS if book.class_target else _PREDICT_NUMBERS,
        _AVERAGE if averages(book) else _SUM,
        _SCORES + _LINKS[book.link] + ending,
        _READING,
    ]
    return "\n\n".join(["\n".join(tables), *functions])


def _names(book: FuzzySystem) -> str:
    lines = [
        f"COLUMNS = {list(book.columns)!r}",
        f"NEEDED = {[variable.name for variable in book.used_inputs]!r}",
        f"TARGETS = {[target.name for target in book.targets]!r}",
        f"CLASSES = {class_labels(book)!r}",
    ]
    if book.class_target:
        given = book.threshold and (int(book.threshold.subject), float(book.threshold.probability))
        lines.append(f"THRESHOLD = {given}  # (a place in CLASSES, the probability that it needs)")
    if targets := held_targets(book):
        ranges = [(float(target.low), float(target.high)) for target in targets]
        lines.append(f"RANGES = {ranges}  # each prediction is held to its target's range")
    return "\n".join([*lines, ""])


def _rules(book: FuzzySystem) -> str:
    python = _Python(book)
    values: list[list[str]] = [[] for _ in book.all_rules]
    for part in parts(book):
        values[part.place].append(f"{part.output}: {python.amount(part)}")
    lines = []
    for rule, by_output in zip(book.all_rules, values, strict=True):
        vote = "\n        * ".join(python.factors(rule, python.membership))
        label = f"{rule_name(book, rule)}: " if rule.conditions else ""
        lines += [
            f"# {label}{rule}",
            "(",
            f"    lambda x, blank: {vote},",
            f"    {{{', '.join(by_output)}}},",
            "),",
        ]
    return _table("(vote, {place of a target or class: value})", "RULES", "[]", lines)


def _numbers(book: FuzzySystem) -> str:
    lines = []
    for variable in book.inputs:
        if isinstance(variable, NumberInput):
            limits = map(float, (variable.low, variable.high, variable.fill))
            entry = (*limits, list(map(float, variable.missing_codes)))
            lines += [f"# {input_key(book, variable)}", f"{variable.name!r}: {entry},"]
    table = _table("(low, high, value of a blank, missing-value codes)", "NUMBERS", "{}", lines)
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
    return _table(comment, "CATEGORIES", "{}", lines)


def _table(comment: str, name: str, brackets: str, lines: Iterable[str]) -> str:
    body = "".join(f"    {line}\n" for line in lines)
    opening = f"{brackets[0]}\n" if body else brackets[0]
    return f"# {comment}\n{name} = {opening}{body}{brackets[1]}\n"
