"""Other ways of writing a rule, such as `heat > 30` and `increases by`, in the syntax."""

import re
from collections.abc import Sequence

SIGNS = {">": ">", ">=": ">=", "≥": ">=", "<": "<", "<=": "<=", "≤": "<="}
"""Comparisons, each with the one spelling that the reader knows."""

_EQUALS = dict.fromkeys(("=", "=="), ("IS",)) | dict.fromkeys(("!=", "<>", "≠"), ("IS", "NOT"))
_SIGN = re.compile(r"(?:[<>!=]=|<>|[-+*]=|[<>=≥≤≠])")
_NUMBER = r"(?=\s(?:[-+]?\.?\d|\?))"
_VERBS = {
    "RISES BY": r"(?:increas(?:es?|ed)|rise|grows?|go(?:es)? up|up) by|\+=|\+",
    "FALLS BY": r"(?:decreas(?:es?|ed)|fall|drops?|reduced|go(?:es)? down|down) by|-=|-",
    "TIMES": r"multiplie[sd] by|\*=",
    "IS": r"==?|becomes",
}
_COMPARISONS = {
    ">=": "at least|no less than",
    "<=": "at most|no more than|up to",
    ">": "above|exceeds|(?:at least )?over_|over|(?:greater|more|higher) than",
    "<": "below|(?:at most )?under_|under|(?:less|lower) than",
}

_Word = tuple[int, str]  # with the place of the typed word that it came from


def in_syntax(words: Sequence[str]) -> list[_Word]:
    """The words after IF, in the syntax's own spelling.

    Only a clause that lacks the syntax's own verb is changed, so names keep any marks in them.
    """
    changed, clause, is_then = list[_Word](), list[_Word](), False
    for place, word in enumerate([*words, "AND"]):
        if word.upper() not in ("AND", "OR", "THEN"):
            clause.append((place, word))
            continue
        if word.upper() == "THEN" and clause and clause[-1][1] == ",":
            clause.pop()
        changed += [*(_consequent(clause) if is_then else _condition(clause)), (place, word)]
        clause, is_then = [], is_then or word.upper() == "THEN"
    return changed[:-1]


def comparison_of(words: str) -> tuple[str, str] | None:
    """The sign and the number of words after IS, such as "above 30", "over_30" or ">= 30"."""
    for sign, phrases in (*_COMPARISONS.items(), *((SIGNS[s], s) for s in SIGNS)):
        if found := re.fullmatch(rf"(?:{phrases}) ?([-+]?\.?\d.*)", words, re.IGNORECASE):
            return sign, found[1]
    return None


def _condition(clause: list[_Word]) -> list[_Word]:
    if any(word.upper() == "IS" for _, word in clause) or not (cut := _cut(clause)):
        return clause
    before, (place, sign), after = cut
    if not before or sign not in (*_EQUALS, *SIGNS):
        return clause
    return [*before, *((place, word) for word in _EQUALS.get(sign, ("IS", sign))), *after]


def _consequent(clause: list[_Word]) -> list[_Word]:
    if {"RISES", "FALLS", "TIMES", "IS"} & {word.upper() for _, word in clause}:
        return clause
    if cut := _cut(clause):
        clause = [*cut[0], cut[1], *cut[2]]
    for start in range(1, len(clause)):
        rest = " ".join(word for _, word in clause[start:])
        for verb, phrases in _VERBS.items():
            after = "" if verb == "IS" else _NUMBER
            if found := re.match(rf"(?:{phrases}){after}(?= )", rest, re.IGNORECASE):
                own = [(clause[start][0], word) for word in verb.split()]
                return [*clause[:start], *own, *clause[start + len(found[0].split()) :]]
    return clause


def _cut(clause: list[_Word]) -> tuple[list[_Word], _Word, list[_Word]] | None:
    """What stands before the first sign, that sign, and what follows it."""
    for at, (place, word) in enumerate(clause):
        if not word.startswith('"') and (found := _SIGN.search(word)):
            left, right = word[: found.start()], word[found.end() :]
            before = [*clause[:at], *[(place, left)] * bool(left)]
            return before, (place, found[0]), [*[(place, right)] * bool(right), *clause[at + 1 :]]
    return None
