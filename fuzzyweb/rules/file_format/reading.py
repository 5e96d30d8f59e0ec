"""What the readers of .fis and .fll files share: limits, numbers, names, our own comments, and
errors with lines."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.checks import LARGEST, MOST_RULES
from fuzzyweb.rules.consequents import Linear
from fuzzyweb.rules.defuzzifiers import DEFUZZIFIERS, FirstOfMaximum, Sampled
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.variables import BLANK, NumberInput

MOST_LINES = 5 * MOST_RULES
MOST_VARIABLES = 500
MOST_WORDS = 50 * MOST_RULES
MOST_TERMS = {"input": 1000, "output": MOST_RULES}  # a Sugeno output may have one for each rule

_NUMBER = re.compile(r"[-+]?(?:(?:\d++\.?\d*+|\.\d+)(?:e[-+]?\d+)?|inf)", re.IGNORECASE | re.ASCII)
_REMARK = re.compile(r'[%#] fuzzyweb (?P<subject>\S++)(?<=:) (?P<settings>[^"]*+)(?P<name>".*)?')
_SEPARATORS = str.maketrans(",()", "   ")


class Native(NamedTuple):
    """A format's name for a shape. `order` has the place of each of its numbers among ours."""

    name: str
    order: tuple[int, ...]

    def shape(self, kind: type[Shape], name: str, numbers: Sequence[float]) -> Shape:
        if len(numbers) != len(self.order):
            raise FuzzywebError(f"{self.name} needs {len(self.order)} numbers, not {len(numbers)}.")
        ours = [numbers[self.order.index(place)] for place in range(len(numbers))]
        # A width is only ever squared, and ANFIS leaves some below zero.
        roles = zip(ours, kind.roles, strict=True)
        return kind(name, tuple(abs(n) if role == "width" else n for n, role in roles))

    def numbers(self, shape: Shape) -> list[float]:
        return [shape.numbers[place] for place in self.order]


class LineError(FuzzywebError):
    """Its message opens with the line of the file."""


@contextmanager
def at_line(number: int) -> Iterator[None]:
    try:
        yield
    except LineError:
        raise
    except FuzzywebError as error:
        raise LineError(f"Line {number}: {error}") from None


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """Those that are not empty, trimmed."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MOST_LINES:
        raise FuzzywebError(f"A fuzzy system's file is limited to {MOST_LINES:,} lines.")
    words = text.translate(_SEPARATORS).split(maxsplit=MOST_WORDS)
    require_at_most(MOST_WORDS, len(words), "words and numbers")
    return [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]


def require_at_most(most: int, found: float, what: str) -> None:
    if found > most:
        raise FuzzywebError(f"A fuzzy system is limited to {most:,} {what}.")


def numbers_in(words: Iterable[str]) -> list[float]:
    """Infinity, which opens a term to one side, becomes the largest number that a book holds."""
    numbers = []
    for word in words:
        if not _NUMBER.fullmatch(word[:400]) or len(word) > 400:
            raise FuzzywebError(f"{word[:40]!r} is not a number.")
        numbers.append(min(max(float(word), -LARGEST), LARGEST))
    return numbers


def linear_term(name: str, numbers: Sequence[float], inputs: Sequence[NumberInput]) -> Linear:
    """Both formats give a slope for each input, and then the constant."""
    if len(numbers) != len(inputs) + 1:
        raise FuzzywebError(
            f"A linear term needs {len(inputs) + 1} numbers, one for each input and a constant, "
            f"not {len(numbers)}."
        )
    slopes = zip((variable.name for variable in inputs), numbers, strict=False)
    return Linear(numbers[-1], tuple(slopes), name)


def distinct(name: str, taken: set[str]) -> str:
    """Files may use one name twice. The first keeps it, and is the one that FLL's rules mean."""
    copies = (f"{name}_{copy}" for copy in count(len(taken) + 1))
    name = next(copy for copy in copies if copy not in taken) if name in taken else name
    taken.add(name)
    return name


def quoted(text: str) -> str:
    return repr(text[:40])


class Remarks:
    """What our exports put in comments, where a format has no place for it:

    % fuzzyweb Output1: midpoints 200, otherwise blank, keeps previous, name "fan speed"
    """

    def __init__(self, lines: Iterable[tuple[int, str]]) -> None:
        found = ((number, _REMARK.fullmatch(line)) for number, line in lines)
        self._found = {match["subject"][:-1]: (number, match) for number, match in found if match}

    def settings(self, subject: str) -> tuple[int, list[list[str]]]:
        """Their line, and the words of each but the name."""
        if subject not in self._found:
            return 0, []
        line, match = self._found[subject]
        listed = [setting.split() for setting in match["settings"].split(",")]
        return line, [words for words in listed if words not in ([], ["name"])]

    def name(self, subject: str, written: str) -> str:
        line, match = self._found.get(subject, (0, None))
        try:
            name: str = json.loads(match["name"]) if match and match["name"] else written
            name.encode()
        except ValueError:
            raise LineError(f"Line {line}: This name is not a JSON string.") from None
        return name

    def input(self, subject: str, variable: NumberInput) -> NumberInput:
        line, settings = self.settings(subject)
        fill, codes, clamps = variable.fill, [], variable.clamps
        with at_line(line):
            for words in settings:
                match words:
                    case ["clamped"]:
                        clamps = True
                    case ["blank", number]:
                        (fill,) = numbers_in([number])
                    case ["missing", number]:
                        codes += numbers_in([number])
                    case _:
                        raise stale_setting(words)
        return replace(variable, fill=fill, missing_codes=tuple(codes), clamps=clamps)

    def output(self, subject: str, output: Output) -> Output:
        line, settings = self.settings(subject)
        with at_line(line):
            for words in {words[0]: words for words in settings}.values():
                output = _set(output, words)
        return output

    def otherwise(self, subject: str, usual: str | Linear) -> str | Linear:
        line, settings = self.settings(subject)
        with at_line(line):
            for words in settings:
                match words:
                    case ["otherwise", value]:
                        return BLANK if value == "blank" else Linear(numbers_in([value])[0])
        return usual


def _set(output: Output, words: list[str]) -> Output:
    own = output.defuzzifier
    match words:
        case ["otherwise", _]:
            return output
        case ["clamped"]:
            return replace(output, clamps=True)
        case ["keeps", "previous"]:
            return replace(output, keeps_previous=True)
        case ["points" | "midpoints" as key, number] if isinstance(own, Sampled):
            points = int(numbers_in([number])[0])
            return replace(output, defuzzifier=type(own)(points, midpoints=key == "midpoints"))
        case ["defuzzifier", *name] if isinstance(own, FirstOfMaximum):
            kind = DEFUZZIFIERS.get(" ".join(name))
            if kind and issubclass(kind, FirstOfMaximum):
                return replace(output, defuzzifier=kind(own.points, own.midpoints))
        case ["ends", first, last] if isinstance(own, Sampled):
            low, high = numbers_in([first, last])
            ended = replace(output, low=low, high=high, defuzzifier=replace(own, midpoints=False))
            if np.allclose(ended.grid, output.grid, rtol=1e-12, atol=1e-9 * (high - low)):
                return ended
    raise stale_setting(words)


def stale_setting(words: list[str]) -> FuzzywebError:
    return FuzzywebError(
        f"The setting {quoted(' '.join(words))} does not fit the file, which may have been edited "
        "since it was exported. Correct this comment, or delete it."
    )
