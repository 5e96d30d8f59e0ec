"""A book as a notebook cell's output: HTML with no script, in the notebook's own text colour."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from fuzzyweb.pictures.charts import MAIN, Chart, book_charts, waterfall_chart
from fuzzyweb.pictures.markup import element, markup
from fuzzyweb.pictures.svg import WIDE, drawn
from fuzzyweb.rules.explaining.findings import Finding, joined, twins_text
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.rules.explaining.waterfall import Waterfall
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.spelling import counted, name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.text.printing import change_legend, legend, no_rules_remark, promise_lines

_OPEN_RULES, _OPEN_CHARTS = 24, 9  # any more are folded away
_QUIET = "opacity: 0.8; font-size: 0.92em"
_TILE = "display: inline-block; margin: 0 16px 12px 0; max-width: 100%; vertical-align: top"
_RULED = "padding: 5px 0; border-top: 1px solid #8884"


def book_html(book: FuzzySystem) -> str:
    summary = read_summary(book)
    evidence = {found.number: found for found in summary.evidence} if summary else {}
    rules = [_rule(book, rule, evidence.get(rule.number)) for rule in book.rules]
    rules = _folded(rules, _OPEN_RULES, "rules") or [_quiet(no_rules_remark(book))]
    rules.insert(len(rules) * book.averages, _rule(book, book.otherwise, None))
    source = "For each rule's evidence, call book.evidence(X, y)."
    if summary:
        source = joined(summary.source, twins_text(summary.evidence))
        if not any(found.verdict for found in summary.evidence):
            source += " For verdicts, call book.evidence(X, y) on new rows."
    effects, terms = book_charts(book, summary.effects if summary else [])
    targets = ", ".join(name_text(target.name) for target in book.targets)
    return _output(
        _heading(f"{counted(len(book.rules), 'rule')} for {targets}"),
        *rules,
        *(_quiet(f"{line} ({remark})") for line, remark in promise_lines(book)),
        *map(_quiet, change_legend(book)),
        *(_quiet(f"Switched off: {rule.number}. {rule}") for rule in book.off),
        element("div", _quiet(f"{legend(book).splitlines()[-1]} {source}"), style=_RULED),
        *_gallery("Each input's effect", effects),
        *_gallery("What the words mean", terms),
    )


def waterfall_html(fall: Waterfall) -> str:
    return _output(drawn(waterfall_chart(fall), WIDE))


def _output(*parts: Element) -> str:
    # The classes stop MathJax from typesetting what stands between two dollar signs.
    classes = "fuzzyweb tex2jax_ignore mathjax_ignore"
    style = "max-width: 1080px; line-height: 1.45; overflow-wrap: anywhere"
    return markup(element("div", *parts, class_=classes, style=style))


def _rule(book: FuzzySystem, rule: Rule, evidence: Finding | None) -> Element:
    words: list[Element | str] = []
    for condition in rule.conditions:
        words += [f" {rule.connective.upper()} " if words else "IF ", *_condition(book, condition)]
    opening = " THEN " if words else f"{book.base_name} "
    weight = str(rule).rpartition(rule.consequent_text)[2]
    line = element("div", *words, opening, element("b", rule.consequent_text), weight)
    number = element("div", str(rule.number or ""), style=f"flex: 0 0 2.2em; color: {MAIN}")
    body = element("div", line, *([_evidence(evidence)] if evidence else []))
    return element("div", number, body, style=f"display: flex; {_RULED}")


def _evidence(found: Finding) -> Element:
    opening, argument = element("b", found.opening), element("b", found.argument)
    words = joined(found.sentence, found.details)
    return element("div", opening, f" {words} ", argument, style=_QUIET)


def _condition(book: FuzzySystem, condition: Condition) -> list[Element]:
    words, meaning = element("b", str(condition)), book.meaning(condition)
    return [words, element("span", f" ({meaning})", style=_QUIET)] if meaning else [words]


def _gallery(title: str, charts: Sequence[Chart]) -> list[Element]:
    pictures = [element("div", drawn(chart), style=_TILE) for chart in charts]
    return [_heading(title), *_folded(pictures, _OPEN_CHARTS, "pictures")] if charts else []


def _folded(parts: list[Element], most: int, what: str) -> list[Element]:
    if len(parts) <= most + 1:
        return parts
    label = element("summary", f"{len(parts) - most} more {what}", style="cursor: pointer")
    return [*parts[:most], element("details", label, *parts[most:])]


def _heading(text: str) -> Element:
    return element("div", text, style="font-size: 1.15em; font-weight: 600; margin: 12px 0 6px")


def _quiet(text: str) -> Element:
    return element("div", text, style=_QUIET)
