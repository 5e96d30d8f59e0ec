"""One self-contained HTML page about a rule book. It needs the book alone, and no table."""

from dataclasses import dataclass

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fuzzyweb.assets import folder
from fuzzyweb.book import RuleBook
from fuzzyweb.data.table import counted
from fuzzyweb.evaluation.about import read_about
from fuzzyweb.rules.printing import NO_RULES
from fuzzyweb.rules.spelling import name_text, number_text, term_text
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.variables import CategoryInput, NumberInput
from fuzzyweb.settings import SETTINGS

_WIDTH, _HEIGHT = 300, 80  # of a picture's plot, in the units of the template's viewBox


@dataclass(frozen=True)
class _Curve:
    term: Gaussian
    used: bool
    points: str


def report_html(book: RuleBook) -> str:
    pages = Environment(
        loader=FileSystemLoader(folder("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "name": name_text,
        "term": term_text,
        "number": number_text,
        "counted": counted,
        "figure": _figure,
    }
    used = book.used_terms
    return pages.get_template("report.html").render(
        book=book,
        about=read_about(book),
        pictures=[(v, _curves(v, used)) for v in book.used_inputs if isinstance(v, NumberInput)],
        text_inputs=[v for v in book.used_inputs if isinstance(v, CategoryInput)],
        unused=[v.name for v in book.inputs if v not in book.used_inputs],
        labels={name: setting.label for name, setting in SETTINGS.items()},
        no_rules=NO_RULES,
        width=_WIDTH,
        height=_HEIGHT,
    )


def _curves(variable: NumberInput, used: frozenset[tuple[str, str]]) -> list[_Curve]:
    curves = []
    for term in variable.terms:
        # Points crowd around the centre, so that a narrow term keeps its shape.
        near = term.centre + term.width * np.linspace(-3, 3, 61)
        values = np.union1d(variable.cleaned(near), np.linspace(variable.low, variable.high, 31))
        across = (values - variable.low) / (variable.high - variable.low) * _WIDTH
        down = (1 - term.membership(values)) * _HEIGHT
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across, down, strict=True))
        curves.append(_Curve(term, (variable.name, term.name) in used, points))
    return curves


def _figure(value: float | None, form: str = ".3f") -> str:
    return "–" if value is None else format(value, f"z{form}").replace("-", "−")
