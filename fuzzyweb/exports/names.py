"""Users' names as identifiers that are safe and unique, and the keys that explain them."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from fuzzyweb.rules.rows.cells import CLOCK
from fuzzyweb.rules.series import Made
from fuzzyweb.rules.spelling import name_text, number_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, Input

_LONGEST = 48  # MATLAB and C99 keep 63 characters


def identifiers(names: Iterable[str], fallback: str, reserved: Collection[str] = ()) -> list[str]:
    """ASCII words that open with a letter, and differ from one another in any letter case."""
    taken, safe = {word.lower() for word in reserved}, []
    for number, name in enumerate(names, start=1):
        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
        stem = "_".join(re.findall("[A-Za-z0-9]+", plain))[:_LONGEST]
        safe.append(claim(stem if stem[:1].isalpha() else f"{fallback}_{stem or number}", taken))
    return safe


def claim(stem: str, taken: set[str]) -> str:
    """The stem, or stem_2 and so on if `taken` has it in lower case. It is then taken too."""
    word, copy = stem, 1
    while word.lower() in taken:
        copy += 1
        word = f"{stem}_{copy}"
    taken.add(word.lower())
    return word


def output_labels(book: FuzzySystem, names: Iterable[str]) -> list[str]:
    """What to make each output's identifier from. It is one of the targets' `names`, or a class."""
    target = book.class_target
    return [f"{target.name} {name}" for name in book.output_names] if target else list(names)


def input_key(book: FuzzySystem, variable: Input, bare: bool = True) -> str:
    """What a caller must pass for this input. It is one line, whatever the names hold.

    All but a spreadsheet take per cents and times as `bare` numbers.
    """
    name = name_text(variable.name)
    if isinstance(variable, CategoryInput):
        codes = ", ".join(f"{code} = {term_text(c)}" for code, c in enumerate(variable.categories))
        return f"{name}: {codes}, {UNSEEN} = any other"
    blanks = " or ".join(["blank", *map(number_text, variable.missing_codes)])
    span = f"{number_text(variable.low)} to {number_text(variable.high)}"
    unit = book.unit(variable.name)
    if unit:
        span += ", in per cent" if unit == "%" else f", in {term_text(unit)}"
        span += {"%": " (45% is 45)", CLOCK: " (7:30 is 7.5)"}.get(unit, "") * bare
    span += "" if variable.clamps else ", unclamped"
    return f"{name}: {span}; {blanks} stands for {number_text(variable.fill)}"


def output_keys(book: FuzzySystem, names: Iterable[str]) -> list[str]:
    if target := book.class_target:
        subject = f"the probability that {name_text(target.name)} IS"
        return [f"{subject} {term_text(name)}" for name in book.output_names]
    return [name_text(name) + ", in per cent" * (book.unit(name) == "%") for name in names]


def series_notes(book: FuzzySystem) -> list[str]:
    """How to make the inputs that come from time, and what a change is added to. Each is one
    line, whatever the names hold."""
    series, read = book.schema.series, made_inputs(book)
    if not (series and read):
        return []
    return [
        "Make these inputs from your table first:",
        *(f"- {name_text(made.name)} is {series.recipe(made)}." for made in read),
        *["Where an earlier row is missing, at the start or after a gap, the input is blank."]
        * any(made.source for made in read),
        *(
            f"The rules give a change, {name_text(book.output_names[place])}. The prediction of "
            f"{name_text(book.result_names[place])} adds {name_text(last)}, never clamped."
            for place, last in book.last_values.items()
        ),
    ]


def made_inputs(book: FuzzySystem) -> list[Made]:
    """Those that a prediction reads."""
    return [made for made in book.made.values() if made.name in book.needed_inputs]
