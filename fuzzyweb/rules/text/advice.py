"""A line that would work, for one that did not, with as much of it as could be made out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.rules.consequents import Consequent
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rounding import round_to_span
from fuzzyweb.rules.rows.matching import name_key
from fuzzyweb.rules.rule import Condition, Relation
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.text.comparisons import tells_rows_apart
from fuzzyweb.rules.text.shorthand import comparison_of
from fuzzyweb.rules.text.tokens import RuleSyntaxError
from fuzzyweb.rules.variables import Input, NumberInput

_NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?!\w)")
_DOWN = re.compile(r"fall|drop|decreas|reduc|down|lower|less|minus|subtract|halv|divid|\bnot\b|-")
_BY_FACTOR = re.compile(r"\*|×|times|multipl|divid|factor|doubl|halv")
_NOT = re.compile(r"\b(?:not|isn.?t|except|other than|anything but)\b|!=|<>|≠")
_LEADS_ON = re.compile(
    r"(?P<or>\bor\b|\|)?[\s(]*+(?P<not>\bnot\b|\bunless\b|!)?[\s(]*+"
    r"(?:(?P<number>-?[\d.]++)\s*+(?P<sign>[<>]=?)\s*+)?$"  # as in 20 < heat
)
_MIRRORED = str.maketrans("<>", "><")
_OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_DECLARATION = re.compile(r"\s*(input|term|output|system|time|made|monotone|threshold)\b")
_ADVISED = re.compile(
    r"for example|such as|as in|Did you mean|unknown (input|term)|Write |earlier line"
)
_NO_INPUT = re.compile(r'unknown input: ["\d-].*')
_NO_TARGET = re.compile(r'unknown (target|class): ".*')


class _Mention(NamedTuple):
    """An input, and the words up to the next. It may follow an OR, and may be negated."""

    variable: Input
    words: str
    is_alternative: bool
    negated: bool


@contextmanager
def with_example(book: FuzzySystem, text: str) -> Iterator[None]:
    """A mistake in a rule that has no advice of its own gains an example."""
    try:
        yield
    except RuleSyntaxError as error:
        line = text.splitlines()[int(str(error).split()[1].rstrip(",")) - 1][:500].lower()
        line = re.sub(r"(?<=\d),(?=\d\d?\b)", ".", line)
        line = re.split(r"\belse\b", line)[0]
        cause, named = str(error), _named(book, line)
        if named:
            cause = _NO_INPUT.sub("expected an input, and then IS or a comparison.", cause)
            cause = _NO_TARGET.sub(r"expected the \1, and then how it changes.", cause)
        if book.is_classical or not named or _DECLARATION.match(line) or _ADVISED.search(cause):
            raise
        raise RuleSyntaxError(f"{cause} Write, for example: {_example(book, line)}") from None


def _named(book: FuzzySystem, line: str) -> list[_Mention]:
    """Each input that the line names before THEN."""
    words = re.split(r"\bthen\b|->|=>", line)[0].replace("_", " ")
    spelled = {re.escape(v.name.lower().replace("_", " ")): v for v in book.inputs if v.term_names}
    found = {
        m: v for name, v in spelled.items() if (m := re.search(rf"(?<!\w){name}(?!\w)", words))
    }
    ordered = sorted(found, key=re.Match.start)
    ends = [*(each.start() for each in ordered[1:]), len(words)]
    mentions = []
    for match, end in zip(ordered, ends, strict=False):
        lead: Any = _LEADS_ON.search(words[: match.start()])
        own = words[match.end() : end]
        own, denials = _NOT.subn("", _LEADS_ON.sub("", own) if end < len(words) else own)
        if lead["sign"]:
            own = f"{lead['sign'].translate(_MIRRORED)} {lead['number']} {own}"
        negated = bool(lead["not"]) != bool(denials)
        mentions.append(_Mention(found[match], own, bool(lead["or"]), negated))
    return mentions


def _example(book: FuzzySystem, line: str) -> str:
    """A rule for each alternative."""
    alternatives: list[list[_Mention]] = [[]]
    for mention in _named(book, line):
        alternatives += [[]] * (mention.is_alternative and bool(alternatives[-1]))
        alternatives[-1].append(mention)
    then = _consequent(book, line)
    return "\n".join(
        f"IF {' AND '.join(conditions)} THEN {said.text(is_base=False)}"
        for mentions in alternatives
        for conditions, said in _rules(book, mentions, then)
    )


def _rules(
    book: FuzzySystem, mentions: list[_Mention], then: Consequent
) -> list[tuple[list[str], Consequent]]:
    """One rule, or two for a stretch between two numbers, which is a step up and back."""
    for mention in mentions:
        ends = sorted(_numbers_within(mention.variable, mention.words))
        if len(ends) == 2 and not book.averages:
            name, (low, high) = name_text(mention.variable.name), map(number_text, ends)
            rest = [_condition(other) for other in mentions if other is not mention]
            above = [f"{name} > {high}", *rest]
            if mention.negated or re.search(r"\bor\b|\||outside", mention.words):
                return [([f"{name} < {low}", *rest], then), (above, then)]
            undone = LINKS[book.link].stated(-np.array(then.values))
            back = then.with_numbers((float(f"{n:.4g}") + 0.0 for n in undone), then.subject)
            return [([f"{name} > {low}", *rest], then), (above, back)]
    return [([*map(_condition, mentions)], then)]


def _numbers_within(variable: Input, words: str) -> set[float]:
    if not isinstance(variable, NumberInput):
        return set()
    return {n for n in map(float, _NUMBER.findall(words)) if variable.low < n < variable.high}


def _condition(mention: _Mention) -> str:
    variable, words, _, negated = mention
    tokens = {name_key(word) for word in re.findall(r"[\w.]+", words)}
    terms = tuple(term for term in variable.term_names if name_key(term) in tokens)
    if not isinstance(variable, NumberInput):
        relation: Relation = "one_of" if len(terms) > 1 else "is"
        terms = terms or variable.term_names[-1:]
        return str(Condition(variable.name, terms, relation, negated))
    found, numbers = comparison_of(re.sub(r"^\s*(is\b)?\s*", "", words)), _NUMBER.findall(words)
    if found and len(_numbers_within(variable, words)) < 2:
        sign = _OPPOSITES[found[0]] if negated else found[0]
        middle = round_to_span((variable.low + variable.high) / 2, variable.high - variable.low)
        typed = (n for n in map(float, numbers) if tells_rows_apart(variable, sign, n))
        return f"{name_text(variable.name)} {sign} {number_text(next(typed, middle))}"
    value = np.array([np.mean([*map(float, numbers)]) if numbers else variable.high])
    nearest = max(variable.term_names, key=lambda term: variable.membership([term], value)[0])
    return str(Condition(variable.name, terms[:1] or (nearest,), negated=negated))


def _consequent(book: FuzzySystem, line: str) -> Consequent:
    base, words = book.otherwise.stated, re.split(r"\bthen\b|,|->|=>", line)[-1]
    named = (place for place, name in enumerate(book.output_names) if name.lower() in words)
    is_own = np.arange(len(base.numbers)) == (place := next(named, book.focus))
    sizes = [abs(float(number)) for number in _NUMBER.findall(words)][-1:]
    words = words.replace(book.output_names[place].lower(), "")  # its name may hold a verb
    sign = -1 if _DOWN.search(words) else 1
    if book.form == "cases":
        numbers = np.where(is_own, sizes or base.numbers, base.numbers)
        return base.with_numbers((is_own * 1.0 if book.class_target else numbers).tolist())
    factor = None
    if sizes and "%" in words and book.unit(book.output_names[place]) != "%":
        factor = max(1 + sign * sizes[0] / 100, 0.01)
    elif _BY_FACTOR.search(words):
        factor = (max(sizes, default=0) or 2.0) ** sign
    if LINKS[book.link].multiplies:
        factors = np.where(is_own, float(f"{factor or 2.0**sign:.4g}"), 1).tolist()
        return base.with_numbers(factors, place if book.class_target else None)
    amount = sign * (sizes[0] if sizes else float(f"{book.spans[place] / 10:.1g}"))
    if factor:  # of the start, which is the nearest that an amount can come
        amount = float(f"{abs(base.numbers[place] or book.spans[place]) * (factor - 1):.3g}")
    return base.with_numbers((is_own * amount + 0.0).tolist())
