"""Users' names as identifiers that are safe and unique, and the key that explains them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from fuzzyweb.rules.spelling import name_text, number_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, Input

_LONGEST = 48  # MATLAB and C99 keep 63 characters

# fuzzylite takes these for keywords, hedges or functions wherever they stand in a rule.
_FUZZYLITE_WORDS = re.findall(
    r"\w+",
    """if then is and or with not any very seldom somewhat extremely nan inf pi none
    gt ge eq neq le lt min max abs fabs ceil floor round fmod pow sqrt exp log log10 log1p
    sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh""",
)


def identifiers(names: Iterable[str], fallback: str, reserved: Collection[str] = ()) -> list[str]:
    """ASCII words that open with a letter, and differ from one another in any letter case."""
    taken, safe = {word.lower() for word in reserved}, []
    for number, name in enumerate(names, start=1):
        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
        stem = "_".join(re.findall("[A-Za-z0-9]+", plain))[:_LONGEST]
        if not stem[:1].isalpha():
            stem = f"{fallback}_{stem or number}"
        word, copy = stem, 1
        while word.lower() in taken:
            copy += 1
            word = f"{stem}_{copy}"
        taken.add(word.lower())
        safe.append(word)
    return safe


def output_labels(book: FuzzySystem) -> list[str]:
    """What to make each output's identifier from."""
    target = book.class_target
    return [f"{target.name} {name}" if target else name for name in book.output_names]


def input_key(variable: Input) -> str:
    """What a caller must pass for this input. It is one line, whatever the names hold."""
    name = name_text(variable.name)
    if isinstance(variable, CategoryInput):
        codes = ", ".join(f"{code} = {term_text(c)}" for code, c in enumerate(variable.categories))
        return f"{name}: {codes}, {UNSEEN} = any other"
    blanks = " or ".join(["blank", *map(number_text, variable.missing_codes)])
    span = f"{number_text(variable.low)} to {number_text(variable.high)}"
    return f"{name}: {span}; {blanks} stands for {number_text(variable.fill)}"


def output_keys(book: FuzzySystem) -> list[str]:
    if target := book.class_target:
        subject = f"the probability that {name_text(target.name)} IS"
        return [f"{subject} {term_text(name)}" for name in book.output_names]
    return [name_text(name) for name in book.output_names]


@dataclass(frozen=True)
class FuzzyNames:
    """A book's names for FLL and FIS. `terms` is by input, then by the term's own name."""

    inputs: dict[str, str]
    terms: dict[str, dict[str, str]]
    outputs: list[str]

    @classmethod
    def of(cls, book: FuzzySystem) -> "FuzzyNames":
        inputs = identifiers(book.input_names, "input", _FUZZYLITE_WORDS)
        outputs = identifiers(output_labels(book), "output", [*_FUZZYLITE_WORDS, *inputs])
        terms = {}
        for variable in book.inputs:
            names = variable.term_names
            safe = identifiers((name or "blank" for name in names), "is", _FUZZYLITE_WORDS)
            terms[variable.name] = dict(zip(names, safe, strict=True))
        return cls(dict(zip(book.input_names, inputs, strict=True)), terms, outputs)

    def key(self, book: FuzzySystem) -> list[str]:
        """Lines for a comment, which give each variable's own name and what it takes."""
        names = [*self.inputs.values(), *self.outputs]
        keys = [*map(input_key, book.inputs), *output_keys(book)]
        return [
            key if key.partition(":")[0] == name else f"{name} is {key}"
            for name, key in zip(names, keys, strict=True)
            if key != name
        ]
