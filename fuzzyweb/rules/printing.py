"""A rule book as text: the rules, then the terms they use. `parsing` reads it back."""

from fuzzyweb.rules.spelling import name_text, number_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.variables import CategoryInput, ClassTarget, Input, Target

NO_RULES = "No rules: OTHERWISE alone predicts, as no pattern stood out from noise."

_LEGEND = """\
# A term is exp(-((x - centre) / width)^2), and 1 on a flat side. NOT is 1 minus that.
# x is clamped to its range. A rule's strength is the product of its conditions.
# The prediction is sum(weight * strength * value) / sum(weight * strength)."""


def book_text(book: FuzzySystem) -> str:
    lines = [] if book.rules else [f"# {NO_RULES}"]
    lines += [*map(str, book.all_rules), ""]
    used = book.used_terms
    for variable in book.used_inputs:
        lines.append(_input_line(variable))
        if not isinstance(variable, CategoryInput):
            lines += [_term_line(t) for t in variable.terms if (variable.name, t.name) in used]
    lines += [*map(_target_line, book.targets), "", _LEGEND]
    if book.left_out:
        lines.append(f"# Left out as constant: {', '.join(map(name_text, book.left_out))}")
    return "\n".join(lines)


def _input_line(variable: Input) -> str:
    opening = f"INPUT {name_text(variable.name)}:"
    if isinstance(variable, CategoryInput):
        return f"{opening} one of {', '.join(map(term_text, variable.categories))}"
    codes = "".join(f", missing {number_text(code)}" for code in variable.missing_codes)
    span = _range_text(variable.low, variable.high)
    return f"{opening} {span}, blank {number_text(variable.fill)}{codes}"


def _term_line(term: Gaussian) -> str:
    shape = "" if term.shape == "bell" else f", {term.shape.replace('_', ' ')}"
    place = f"centre {number_text(term.centre)}, width {number_text(term.width)}"
    return f"  TERM {name_text(term.name)}: {place}{shape}"


def _target_line(target: Target) -> str:
    opening = f"OUTPUT {name_text(target.name)}:"
    if isinstance(target, ClassTarget):
        return f"{opening} one of {', '.join(map(term_text, target.class_names))}"
    return f"{opening} {_range_text(target.low, target.high)}"


def _range_text(low: float, high: float) -> str:
    return f"range {number_text(low)} to {number_text(high)}"
