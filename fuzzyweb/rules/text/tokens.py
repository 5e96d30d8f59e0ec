"""One line of rule text, read a token at a time, with errors that say where."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.spelling import BARE_WORD, KEYWORDS, number_text, term_text
from fuzzyweb.rules.variables import BLANK

_TOKEN = re.compile(rf'(?P<quoted>"(?:[^"\\]|\\.)*+")|(?P<word>{BARE_WORD})|#.*|(?P<mark>\S)')
_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?")


class RuleSyntaxError(FuzzywebError):
    """A mistake in rule text. The message opens with its line and column."""


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


class Line:
    def __init__(self, text: str, number: int) -> None:
        self.line_number = number
        found = (m for m in _TOKEN.finditer(text) if m.lastgroup)
        self._tokens = [_Token(str(m.lastgroup), m.group(), m.start() + 1) for m in found]
        self._tokens.append(_Token("end", "", len(text.rstrip()) + 1))
        self._place = 0

    def respell(self, spelled: Callable[[list[str]], list[tuple[int, str]]]) -> None:
        """Replace what is still to be read with new words, each with the place of its old one."""
        old = self._tokens[self._place : -1]
        self._tokens[self._place : -1] = [
            old[place] if word == old[place].text else _Token("word", word, old[place].column)
            for place, word in spelled([token.text for token in old])
        ]

    @property
    def _next(self) -> _Token:
        return self._tokens[self._place]

    @property
    def column(self) -> int:
        return self._next.column

    @property
    def ended(self) -> bool:
        return self._next.kind == "end"

    def error(self, cause: str, column: int | None = None) -> RuleSyntaxError:
        return RuleSyntaxError(f"Line {self.line_number}, column {column or self.column}: {cause}")

    def unexpected(self, wanted: str) -> RuleSyntaxError:
        found = "the end of the line" if self.ended else repr(self._next.text[:40])
        return self.error(f"expected {wanted}, but found {found}.")

    @contextmanager
    def whole(self) -> Iterator[None]:
        """Read the line to its end, and give its place to any fault found in what it says."""
        try:
            yield
        except RuleSyntaxError:
            raise
        except FuzzywebError as error:
            raise self.error(str(error), column=1) from None
        if not self.ended:
            raise self.unexpected("the end of the line")

    @contextmanager
    def looking_ahead(self) -> Iterator[None]:
        """What is read within is read again afterwards."""
        place = self._place
        try:
            yield
        finally:
            self._place = place

    @property
    def rest(self) -> list[str]:
        """The words and marks still to be read, in capitals."""
        return [token.text.upper() for token in self._tokens[self._place : -1]]

    @property
    def at_word(self) -> bool:
        """Whether a bare word that is no keyword comes next."""
        return self._next.kind == "word" and self._next.text.upper() not in KEYWORDS

    @property
    def at_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self._next.text))

    def sees(self, *texts: str) -> bool:
        """Whether these words or marks come next, in any letter case."""
        ahead = self._tokens[self._place : self._place + len(texts)]
        return [token.text.upper() for token in ahead] == [text.upper() for text in texts]

    def accept(self, *texts: str) -> bool:
        found = self.sees(*texts)
        self._place += len(texts) * found
        return found

    def expect(self, *texts: str) -> None:
        for text in texts:
            if not self.accept(text):
                raise self.unexpected(text if text.isalpha() else repr(text))

    def number(self) -> float:
        try:
            value = float(self._next.text)
        except ValueError:
            raise self.unexpected("a number") from None
        if not math.isfinite(value):
            raise self.unexpected("a finite number")
        self._place += 1
        return value

    def weight(self, usual: float) -> float:
        """The weight that ends a rule, if it has one."""
        if not self.accept("("):
            return usual
        self.expect("weight")
        weight = self.number()
        self.expect(")")
        return weight

    def hundredths(self) -> float:
        """A percentage as a share. The decimal point is moved, since dividing would round."""
        written, value = self._next.text, self.number()
        share = Decimal(number_text(value) if "e" in written.lower() else written).scaleb(-2)
        self.expect("%")
        return float(share)

    def name(self, what: str, until: Sequence[Sequence[str]] = ()) -> str:
        """A quoted name, BLANK, or bare words up to a keyword, a mark or a phrase of `until`."""
        if self.accept("BLANK"):
            return BLANK
        if self._next.kind == "quoted":
            try:
                name = str(json.loads(self._next.text, strict=False))
            except ValueError:
                raise self.error(r"write a backslash inside quotes as \\.") from None
            self._place += 1
            return name
        words: list[str] = []
        while self.at_word and not (words and any(self.sees(*phrase) for phrase in until)):
            words.append(self._next.text)
            self._place += 1
        if not words:
            raise self.unexpected(what)
        return " ".join(words)

    def choice(self, what: str, names: Names, until: Sequence[Sequence[str]] = ()) -> int:
        """The place among `names` of the name that comes next."""
        column = self.column
        name = self.name(f"the {what}", until)
        place = names.find(name)
        if place is None:
            raise self.error(f"unknown {what}: {term_text(name[:80])}.{names.hint(name)}", column)
        return place
