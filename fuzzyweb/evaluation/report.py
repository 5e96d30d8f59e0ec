"""One self-contained HTML page about a rule book. It needs the book alone, and no table."""

from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fuzzyweb.assets import folder
from fuzzyweb.evaluation import wording
from fuzzyweb.evaluation.about import is_edited, read_about
from fuzzyweb.evaluation.classes import never_predicted_text
from fuzzyweb.evaluation.scores import metric_name, score_text
from fuzzyweb.pictures import svg
from fuzzyweb.rules.asking.refits import interval_sentence, read_refits
from fuzzyweb.rules.explaining.dependence import InputEffect
from fuzzyweb.rules.explaining.findings import twins_text
from fuzzyweb.rules.explaining.summary import Summary, read_summary
from fuzzyweb.rules.explaining.waterfall import waterfall
from fuzzyweb.rules.faults import check
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.monotone import monotone_breaks
from fuzzyweb.rules.spelling import counted, name_text, number_text, percent_text, term_text
from fuzzyweb.rules.system import FuzzySystem, with_value_everywhere
from fuzzyweb.rules.text.classical import system_line
from fuzzyweb.rules.text.declarations import target_line, term_line
from fuzzyweb.rules.text.printing import change_legend, legend, no_rules_remark
from fuzzyweb.rules.variables import CategoryInput, NumberInput
from fuzzyweb.settings import RESTARTS, SETTINGS


def report_html(book: FuzzySystem) -> str:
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
        "percent": percent_text,
        "counted": counted,
        "score": score_text,
        "interval": wording.interval_text,
        "with_discounted": wording.with_discounted_text,
        "never_predicted": never_predicted_text,
        "settings": _settings_text,
        "declared": lambda term: term_line(term).strip().removeprefix("TERM "),
        "output_line": lambda output: target_line(output, "identity").removeprefix("OUTPUT "),
    }
    about, summary = read_about(book), read_summary(book)
    effects = {effect.input: effect for effect in summary.effects} if summary else {}
    series = book.schema.series
    typical = _typical_row(book, effects)
    row = book.encode(typical, warn=False)[0]
    adds_up = bool(book.rules) and not FORMS[book.form].fuzzy_outputs
    return pages.get_template("report.html").render(
        book=book,
        metric=metric_name(book),
        trainings=about.trainings,
        cards=about.scorecards,
        edited=is_edited(book),
        summary=summary,
        twins=twins_text(summary.evidence if summary else []),
        effects=effects,
        ranked=_ranked(book, summary),
        typical=typical,
        interval=interval_sentence(book, row[None]),
        refits=read_refits(book),
        waterfall=waterfall(with_value_everywhere(book), row) if adds_up else None,
        faults=check(book) if book.is_classical else [],
        system=system_line(book) if book.is_classical else "",
        breaks=monotone_breaks(book),
        numbers=[v for v in book.used_inputs if isinstance(v, NumberInput)],
        categories=[v for v in book.used_inputs if isinstance(v, CategoryInput)],
        unused=[v.name for v in book.inputs if v not in book.used_inputs],
        no_rules=no_rules_remark(book),
        legend="\n".join([legend(book), *change_legend(book)]),
        recipes={
            name: series.recipe(made)
            for name, made in book.made.items()
            if made.is_target or name in book.needed_inputs
        }
        if series
        else {},
        wording=wording,
        svg=svg,
    )


def _ranked(book: FuzzySystem, summary: Summary | None) -> list[tuple[Any, Any]]:
    """Each rule with its evidence, the most important first if that has been measured."""
    if not summary:
        return [(rule, None) for rule in book.rules]
    order = np.argsort(np.negative(summary.rule_importance), kind="stable")
    return [(book.rules[place], summary.evidence[place]) for place in order]


def _typical_row(book: FuzzySystem, effects: dict[str, InputEffect]) -> dict[str, float | str]:
    """Each number at its median, and each category at its commonest value, if that is known."""
    row: dict[str, float | str] = {}
    for variable in (v for v in book.inputs if v.name in book.needed_inputs):
        if isinstance(variable, NumberInput):
            row[variable.name] = variable.fill
        else:
            commonest = effects[variable.name].commonest if variable.name in effects else None
            is_known = commonest is not None and commonest in variable.categories
            row[variable.name] = str(commonest) if is_known else variable.categories[0]
    return row


def _settings_text(settings: dict[str, Any]) -> str:
    """Under the labels that the page gives them."""
    labels = {name: each.label for name, each in {**SETTINGS, "restarts": RESTARTS}.items()}
    return ", ".join(
        f"{labels[name]} = {'automatic' if value is None else value}"
        for name, value in settings.items()
        if name in labels
    )
