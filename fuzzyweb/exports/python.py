"""One Python module that imports only `math`."""

import numpy as np

from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import FAR_OUTSIDE, CategoryInput, NumberInput

_OPENING = '''\
"""A rule book learned by fuzzyweb. Call predict(row).

A row is a mapping from column names to values, or a sequence in the order of COLUMNS.
None, NaN and "" are blank.
"""

import math
'''

_FUNCTIONS = f'''\
def predict(row):
    """A number, a list of numbers for several targets, or a class."""
    outputs = _outputs(row)
    if CLASSES:
        return CLASSES[outputs.index(max(outputs))]
    return outputs[0] if len(outputs) == 1 else outputs


def uncovered(row):
    """True if OTHERWISE outweighs the rules, or a number is far outside its range."""
    values, far = _read(row)
    return far or _shares(values)[-1] > 0.5


def _outputs(row):
    shares = _shares(_read(row)[0])
    columns = zip(*(values for _, values, _ in RULES))
    return [sum(share * value for share, value in zip(shares, column)) for column in columns]


def _shares(values):
    votes = []
    for conditions, _, vote in RULES:
        for name, verb, term in conditions:
            if name not in values:
                raise KeyError(f"The rules need a column that is missing: {{name}}")
            membership = _membership(name, term, values[name])
            vote *= membership if verb == "IS" else 1 - membership
        votes.append(vote)
    total = sum(votes)
    return [vote / total for vote in votes]


def _membership(name, term, value):
    if name in CATEGORIES:
        return float(value == term)
    centre, width, shape = TERMS[name][term]
    distance = (value - centre) / width
    if shape == ("flat_below" if distance < 0 else "flat_above"):
        return 1.0
    return math.exp(-distance * distance)


def _read(row):
    """The row's values as the rules see them, and whether any is far outside its range."""
    if not hasattr(row, "keys"):
        if len(row) != len(COLUMNS):
            raise ValueError(f"A row needs {{len(COLUMNS)}} values, not {{len(row)}}.")
        row = dict(zip(COLUMNS, row))
    values = {{name: _category(row[name], CATEGORIES[name]) for name in CATEGORIES if name in row}}
    far = False
    for name, (low, high, fill, missing_codes) in NUMBERS.items():
        if name in row:
            number = math.nan if _is_blank(row[name]) else float(row[name])
            if math.isnan(number) or number in missing_codes:
                number = fill
            values[name] = min(max(number, low), high)
            far = far or abs(number - values[name]) > {FAR_OUTSIDE} * (high - low)
    return values, far


def _is_blank(value):
    if isinstance(value, str):
        return not value.strip()
    return value is None or str(value) in ("nan", "<NA>", "NaT")


def _category(value, known):
    """The category as spelled, or else the only one that differs in letter case or spaces."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if _is_blank(value) else str(value).strip()
    alike = [name for name in known if name.casefold().split() == text.casefold().split()]
    return alike[0] if text not in known and len(alike) == 1 else text
'''

_PROBABILITIES = '''\
def probabilities(row):
    """Each class with its probability."""
    return dict(zip(CLASSES, _outputs(row)))
'''


def python_text(book: FuzzySystem) -> str:
    """Every name is written by `repr`, or on a comment's single line, so none can become code."""
    numbers, terms, categories = [], [], []
    for variable in book.inputs:
        if isinstance(variable, CategoryInput):
            categories.append(f"{variable.name!r}: {list(variable.categories)!r},")
        else:
            limits = _floats(variable.low, variable.high, variable.fill)
            numbers.append(f"{variable.name!r}: {(*limits, _floats(*variable.missing_codes))!r},")
    for variable in book.used_inputs:
        if isinstance(variable, NumberInput):
            shapes = (
                f"    {t.name!r}: {(*_floats(t.centre, t.width), t.shape)!r},"
                for t in variable.terms
            )
            terms += [f"{variable.name!r}: {{", *shapes, "},"]
    rules = []
    for rule in book.all_rules:
        conditions = [(c.input, "IS NOT" if c.negated else "IS", c.term) for c in rule.conditions]
        rules += [f"# {rule}", f"{(conditions, _floats(*rule.values), float(rule.weight))!r},"]
    labels = book.class_target.classes if book.class_target else ()
    classes = [label.item() if isinstance(label, np.generic) else label for label in labels]
    tables = [
        _OPENING,
        f"COLUMNS = {list(book.columns)!r}\n"
        f"TARGETS = {[target.name for target in book.targets]!r}\n"
        f"CLASSES = {classes!r}\n",
        _table("(conditions, a value for each target or class, weight)", "RULES", "[]", rules),
        _table("(centre, width, shape) of exp(-((x - centre) / width)^2)", "TERMS", "{}", terms),
        _table("(low, high, value of a blank, missing-value codes)", "NUMBERS", "{}", numbers),
        _table('The values that training met. "" is blank.', "CATEGORIES", "{}", categories),
    ]
    functions = [_PROBABILITIES, _FUNCTIONS] if classes else [_FUNCTIONS]
    return "\n\n".join(["\n".join(tables), *functions])


def _floats(*values: float) -> list[float]:
    return [float(value) for value in values]


def _table(comment: str, name: str, brackets: str, lines: list[str]) -> str:
    body = "".join(f"\n    {line}" for line in lines) + "\n" * bool(lines)
    return f"# {comment}\n{name} = {brackets[0]}{body}{brackets[1]}\n"
