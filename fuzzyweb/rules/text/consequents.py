"""Read the THEN part of a rule. What is written in another form gets advice on how to say it."""

from collections.abc import Callable
from typing import NamedTuple

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.consequents import Consequent, FormName
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.text.tokens import Line

_VERBS = (("RISES", "BY"), ("FALLS", "BY"), ("TIMES",), ("AT",))

_VALUE_AFTER: dict[str, Callable[[float, float], float]] = {
    "IS": lambda start, number: number,
    "AT": lambda start, number: number,
    "RISES": lambda start, number: start + number,
    "FALLS": lambda start, number: start - number,
    "TIMES": lambda start, number: start * number,
}

_HOW_RULES_SPEAK = {
    ("cases", "identity"): "cases, which each give a value",
    ("effects", "identity"): "effects, which each add an amount to the start",
    ("effects", "log"): "effects with the log link, which each multiply the start",
    ("effects", "softmax"): "effects, which each multiply the odds of a class",
}


class _Claim(NamedTuple):
    """What a rule says of one target or class. `?` gives no number."""

    verb: str
    number: float | None


_Claims = dict[int, _Claim]


def form_of(line: Line) -> FormName | None:
    """The form in which an IF line's consequent is written."""
    words = line.rest
    said = words[words.index("THEN") :] if "THEN" in words else []
    if "IS" in said:
        return "cases"
    return "effects" if any(verb[0] in said for verb in _VERBS) else None


def multiplies(line: Line) -> bool:
    """Whether an IF line ends in a factor."""
    return line.rest[-2:-1] == ["TIMES"]


def read_rule(
    line: Line, book: FuzzySystem, conditions: tuple[Condition, ...], opening: str
) -> Rule:
    """The rest of a line that opened with IF, START or OTHERWISE. What it states is pinned."""
    form = FORMS[book.form]
    claims = {} if line.accept("?") else _claims(line, book)
    verbs = {claim.verb for claim in claims.values()}
    if opening not in ("IF", form.base_name) or not verbs <= _own_verbs(book, bool(conditions)):
        raise FuzzywebError(_advice(book, conditions, claims))
    weight = line.weight(1.0 if conditions else form.base_weight)
    stated = any(claim.number is not None for claim in claims.values())
    consequent = _consequent(line, book, claims, is_base=not conditions)
    return Rule(conditions, consequent, weight, "whole" if stated else "conditions")


def _own_verbs(book: FuzzySystem, has_conditions: bool) -> set[str]:
    if book.averages:
        return {"IS"}
    if not has_conditions:
        return {"AT"}
    return {"TIMES"} if LINKS[book.link].multiplies else {"RISES", "FALLS"}


def _claims(line: Line, book: FuzzySystem) -> _Claims:
    names, claims = Names(book.output_names), _Claims()
    is_case = "IS" in line.rest
    if book.class_target and is_case:
        line.choice("target", Names([book.class_target.name]))
        line.expect("IS")
        return _probabilities(line, names, book.focus)
    while not claims or line.accept("AND"):
        if book.class_target and not line.accept("ODDS", "OF"):
            example = _restated(book, {}, is_base=False).text(is_base=False)
            raise line.unexpected(f"words such as {example}")
        column = line.column
        what = "class" if book.class_target else "target"
        place = line.choice(what, names, until=() if is_case else _VERBS)
        if place in claims:
            raise line.error(f"{name_text(names.all[place])} is given twice.", column)
        verb = next((words[0] for words in (("IS",), *_VERBS) if line.accept(*words)), None)
        if verb is None:
            raise line.unexpected("IS" if book.form == "cases" else "RISES BY, FALLS BY or TIMES")
        claims[place] = _Claim(verb, None if line.accept("?") else line.number())
        if line.sees("%") and (verb == "TIMES" or book.unit(names.all[place]) != "%"):
            is_factor = verb == "TIMES" or LINKS[book.link].multiplies
            what = "a factor" if is_factor else name_text(names.all[place])
            wanted = "a plain number" if is_factor else "an amount in its own unit"
            raise line.error(f"{what} is not in per cent, so give {wanted}.")
        line.accept("%")
    return claims


def _probabilities(line: Line, classes: Names, focus: int) -> _Claims:
    if line.accept("?"):
        return {focus: _Claim("IS", None)}
    claims = _Claims()
    while not claims or line.accept("OR"):
        column, place = line.column, line.choice("class", classes)
        if place in claims:
            raise line.error("this class is given twice.", column)
        claims[place] = _Claim("IS", 1.0)
        if not line.sees("(", "weight") and line.accept("("):
            claims[place] = _Claim("IS", line.hundredths())
            line.expect(")")
    return claims


def _consequent(line: Line, book: FuzzySystem, claims: _Claims, is_base: bool) -> Consequent:
    base, is_effect = book.otherwise.stated, not book.averages and not is_base
    subject = None
    if is_effect and book.class_target:
        if len(claims) > 1 or (not claims and len(base.numbers) > 2):
            raise FuzzywebError("an effect names one class, as in ODDS OF bad TIMES 2 or TIMES ?.")
        subject = next(iter(claims), book.focus)
    no_change = 1.0 if LINKS[book.link].multiplies else 0.0
    numbers = [no_change] * len(base.numbers)
    if all(claim.number is None for claim in claims.values()):
        return base.with_numbers(numbers, subject) if is_effect else base
    for place, name in enumerate(book.output_names):
        verb, number = claims.get(place, _Claim("", None))
        if number is not None:
            numbers[place] = 0.0 - number if verb == "FALLS" else number
        elif verb or not (is_effect or book.class_target):
            raise line.error(f"give a number for {name_text(name)} too, or ? for every target.")
    return base.with_numbers(numbers, subject)


def _advice(book: FuzzySystem, conditions: tuple[Condition, ...], claims: _Claims) -> str:
    weight = 1.0 if conditions else FORMS[book.form].base_weight
    example = Rule(conditions, _restated(book, claims, is_base=not conditions), weight)
    speaks = _HOW_RULES_SPEAK[book.form, book.link]
    return f"this book's rules are {speaks}. Write, for example: {example}"


def _restated(book: FuzzySystem, claims: _Claims, is_base: bool) -> Consequent:
    """The nearest thing to these claims that the book's form can say."""
    base = book.otherwise.stated
    if book.class_target:
        if is_base:
            return base
        named = max(claims, key=lambda place: claims[place].number or 0, default=book.focus)
        chosen = [float(place == named) for place in range(len(base.numbers))]
        if book.form == "cases":
            return base.with_numbers(chosen)
        return base.with_numbers((1 + flag for flag in chosen), named)
    numbers = []
    for place, start in enumerate(base.numbers):
        verb, number = claims.get(place, _Claim("", None))
        value = start if number is None else _VALUE_AFTER[verb](start, number)
        if LINKS[book.link].multiplies:
            value = value if value > 0 else start / 2
            numbers.append(value if is_base else value / start)
        else:
            numbers.append(value if is_base or book.form == "cases" else value - start)
    return base.with_numbers(float(f"{number:.6g}") for number in numbers)
