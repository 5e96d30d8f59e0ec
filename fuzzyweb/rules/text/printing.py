"""A rule book as text: the rules, then the words they use. `parsing` reads it back."""

import hashlib
from dataclasses import replace

from fuzzyweb.rules.consequents import Linear, Said
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.rows.schema import Schema
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.spelling import name_text, percent_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.text import classical, declarations
from fuzzyweb.rules.text.time_lines import made_line, time_line
from fuzzyweb.rules.variables import NumberInput

_SUM_LEGEND = "\nThe outer terms stay at 1. AT LEAST and AT MOST add up terms."
_STRENGTH_LEGEND = "x is clamped to its range. A rule's strength is the product of its conditions."
_PREDICTION_LEGENDS = {
    ("cases", "identity"): "The prediction is sum(weight * strength * value) / "
    "sum(weight * strength).",
    ("effects", "identity"): "The prediction is START + sum(strength * amount), held to the "
    "OUTPUT range.",
    ("effects", "log"): "The prediction is START * product(factor ^ strength), held to the "
    "OUTPUT range.",
    ("effects", "softmax"): "A class's odds are START * product(factor ^ strength). Its "
    "probability is its share of all odds.",
}

_Lines = list[tuple[str, str]]  # each with a remark, which may be empty


def book_text(book: FuzzySystem) -> str:
    lines = [] if book.rules else [f"# {no_rules_remark(book)}"]
    lines += [*_rule_lines(book), ""]
    lines += [f"{line}  # {remark}" if remark else line for line, remark in _vocabulary(book)]
    lines += ["", *(f"# {line}" for line in [*legend(book).splitlines(), *change_legend(book)])]
    if book.left_out:
        lines.append(f"# Left out as constant: {', '.join(map(name_text, book.left_out))}")
    return "\n".join(lines)


def legend(book: FuzzySystem) -> str:
    """How to work out a prediction from the printed book, in a few lines."""
    if book.is_classical:
        return _classical_legend(book)
    prediction = _PREDICTION_LEGENDS[book.form, book.link]
    if _in_per_cent(book) and (book.form, book.link) == ("effects", "identity"):
        prediction += "\nAn amount in per cent is in points: 20% that RISES BY 5% is 25%."
    terms = f"{book.term_shape.legend}{_SUM_LEGEND * book.term_shape.adds_up} NOT is 1 minus that."
    return "\n".join((terms, _STRENGTH_LEGEND, prediction))


def _in_per_cent(book: FuzzySystem) -> bool:
    return any(book.unit(target.name) == "%" for target in book.targets)


def _classical_legend(book: FuzzySystem) -> str:
    numbers = (variable for variable in book.inputs if isinstance(variable, NumberInput))
    terms = [*(t for v in numbers for t in v.terms), *(t for v in book.outputs for t in v.terms)]
    lines = [
        f"{term.word} {', '.join(term.labels)}: {term.legend}."
        if isinstance(term, Shape)
        else term.legend
        for term in terms
        if not isinstance(term, Linear)
    ]
    lines.append("A rule's strength joins its conditions as SYSTEM says. NOT is 1 minus a term.")
    how = "; ".join(dict.fromkeys(output.defuzzifier.equation for output in book.outputs))
    if FORMS[book.form].fuzzy_outputs:
        lines.append("Each rule's term is cut down to weight * strength, and their union is taken.")
    lines.append(f"The prediction is {how}, or OTHERWISE where no rule fires.")
    return "\n".join(dict.fromkeys(lines))


def no_rules_remark(book: FuzzySystem) -> str:
    if book.is_classical:
        return "No rules: OTHERWISE alone predicts."
    base = book.base_name
    return f"No rules: {base} alone predicts, as training found no pattern clear of the noise."


def fingerprint(book: FuzzySystem) -> str:
    """Changes whenever the printed model does, so it ties measured figures to their rules."""
    # Saved files hold fingerprints of rules without per cent signs. OUTPUT lines have the unit.
    unsigned = replace(book, schema=Schema()) if _in_per_cent(book) else book
    lines = [*_rule_lines(unsigned), *(line for line, _ in _vocabulary(book))]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _rule_lines(book: FuzzySystem) -> list[str]:
    rules = book.all_rules if book.averages else (book.otherwise, *book.rules)
    return [str(rule) for rule in rules]


def _vocabulary(book: FuzzySystem) -> _Lines:
    """A classical book prints all its inputs and terms, as its own file had them."""
    prints_all = book.is_classical and book.form != "linear"
    lines: _Lines = [(classical.system_line(book), "")] if book.is_classical else []
    named = {*book.needed_inputs, *book.monotone}
    for variable in (variable for variable in book.inputs if prints_all or variable.name in named):
        lines.append((declarations.input_line(variable) + _format(book, variable.name), ""))
        lines += [
            (declarations.term_line(term), book.term_meaning(variable.name, term.name))
            for term in (variable.terms if isinstance(variable, NumberInput) else ())
            if prints_all or term.adds_up or (variable.name, term.name) in book.used_terms
        ]
    for target in book.targets:
        lines.append((declarations.target_line(target, book.link) + _format(book, target.name), ""))
        for term in target.terms if isinstance(target, Output) else ():
            meaning = book.said_meaning(Said(target.name, term.name))
            lines.append((declarations.term_line(term), meaning * isinstance(term, Shape)))
    return lines + series_lines(book) + promise_lines(book)


def _format(book: FuzzySystem, column: str) -> str:
    return declarations.format_text(book.schema.format(column))


def series_lines(book: FuzzySystem) -> _Lines:
    """The TIME line, and a MADE line for each made column that is read, with how it is made."""
    series, named = book.schema.series, {*book.needed_inputs, *book.monotone}
    made = [each for each in book.made.values() if each.is_target or each.name in named]
    if not (series and made):
        return []
    return [(time_line(series), ""), *((made_line(each), series.recipe(each)) for each in made)]


def change_legend(book: FuzzySystem) -> list[str]:
    return [
        f"That is the change. {name_text(book.result_names[place])} is that plus {name_text(last)}."
        for place, last in book.last_values.items()
    ]


def promise_lines(book: FuzzySystem) -> _Lines:
    """The MONOTONE and THRESHOLD lines, each with what it means."""
    lines: _Lines = []
    for name, sign in book.monotone.items():
        what = "the prediction"
        if book.class_target:
            what = f"the probability of {term_text(book.output_names[1])}"
        remark = f"{what} never {'falls' if sign > 0 else 'rises'} as this input rises"
        lines.append((declarations.monotone_line(name, sign), remark))
    if book.threshold:
        remark = f"predicted from a probability of {percent_text(book.threshold.probability)} up"
        lines.append((declarations.threshold_line(book, book.threshold), remark))
    return lines
