"""The sections of a frame that show the rule book. `questions` and `review` judge it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fuzzyweb.book import RuleBook
from fuzzyweb.rules.consequents import Said
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.monotone import monotone_breaks
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.text.printing import no_rules_remark
from fuzzyweb.rules.variables import NumberInput
from fuzzyweb.web.frames import later, over_time, questions, review, searches, second, systems
from fuzzyweb.web.frames.panels import covered_terms
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.state.model_state import ModelState

_TRY_AGAIN = "A search can miss one, above all in few rows: try another seed or form."


def plan(scene: Scene) -> dict[str, Recipe]:
    tab, dataset, shown, worded = scene.tab, scene.dataset, scene.shown, scene.worded
    workspace, output = tab.workspace, tab.view.output
    explanation = reviewed = effects = baselines = timeline = broken = NOTHING
    if tab.explained:
        explanation = recipe(questions.explanation, worded, tab.explained, tab.view.axes)
    if dataset.split and not tab.training and not workspace.untouched:
        reviewed = recipe(review.review, dataset, shown, output)
    if dataset.split and tab.settled:
        effects = recipe(review.effects, dataset, shown)
        baselines = recipe(dataset.baselines, len(shown.book.rules))
        timeline = recipe(over_time.over_time, dataset, shown, output)
    if tab.settled:
        broken = recipe(breaks, shown, workspace.settings.monotone)
    of_step, of_result = (reviewed, NOTHING) if shown.settle else (NOTHING, reviewed)
    of_step = scene.in_background("step review", of_step)
    of_result = scene.in_background("review", of_result) if workspace.heavy else of_result
    return {
        "book": recipe(book, worded, tab.training),
        "explanation": explanation,
        "review": of_step if shown.settle else of_result,
        "effects": scene.in_background("effects", effects),
        "baselines": scene.in_background("baselines", baselines),
        "over_time": scene.in_background("over_time", timeline) if workspace.heavy else timeline,
        "second": second.plan(scene),
        "refits": recipe(review.refits, shown) if tab.settled else NOTHING,
        "later": later.plan(scene),
        "sizes": ready(review.sizes(workspace.chart)),
        "breaks": broken,
        **searches.plan(scene),
        **systems.plan(scene),
    }


def book(state: ModelState, training: bool) -> dict[str, Any]:
    """In training this goes into every frame, so what nobody can read or edit then is left out."""
    model = state.book
    nothing_found = state.phase == "finished" and not model.rules and not model.off
    inputs = model.used_inputs if training else model.inputs
    numbers = [variable for variable in inputs if isinstance(variable, NumberInput)]
    covered = {variable.name: covered_terms(model, variable) for variable in numbers}
    parts: dict[Condition | Said, int] = {}
    has_meanings = not (training and state.draft)
    return {
        "form": model.form,
        "multiplies": LINKS[model.link].multiplies,
        "draft": state.draft,
        "rules": [] if state.is_random else [_rule(model, rule, parts) for rule in model.rules],
        "off": [_rule(model, rule, parts) for rule in model.off],
        "base": _rule(model, model.otherwise, parts),
        "parts": [
            systems.said(model, part) if isinstance(part, Said) else _condition(model, part)
            for part in parts
        ],
        "outputs": systems.outputs(model),
        "threshold": model.threshold,
        "text": None if training or state.is_random else str(model),
        "remark": f"{no_rules_remark(model)} {_TRY_AGAIN}" if nothing_found else None,
        "ordered": [variable.name for variable in inputs if variable.order],
        "ranges": {v.name: {"low": v.low, "high": v.high} for v in numbers},
        "terms": {
            variable.name: [
                systems.term(term)
                | {
                    "used": term.name in covered[variable.name],
                    "meaning": model.term_meaning(variable.name, term.name) if has_meanings else "",
                }
                for term in variable.terms
            ]
            for variable in numbers
        },
    }


def breaks(state: ModelState, monotone: Mapping[str, int]) -> list[str]:
    """How the book goes against the directions that the user has set."""
    book = state.book
    ordered = {variable.name for variable in book.inputs if variable.order}
    signs = {name: sign for name, sign in {**book.monotone, **monotone}.items() if name in ordered}
    return monotone_breaks(replace(book, monotone=signs)) if signs else []


def _rule(book: RuleBook, rule: Rule, parts: dict[Condition | Said, int]) -> dict[str, Any]:
    """Thousands of rules may share a few `parts`, so they name those by their places."""
    numbers, subject = rule.consequent.numbers, rule.consequent.subject
    place = book.rule_places.get(rule.number) if rule.number else -1
    if rule.said and place is not None:
        numbers = book.consequents[place].tolist()
    return {
        "number": rule.number,
        "text": str(rule),
        "conditions": [parts.setdefault(condition, len(parts)) for condition in rule.conditions],
        "connective": rule.connective,
        "then": rule.consequent_text,
        "said": [parts.setdefault(said, len(parts)) for said in rule.said],
        "numbers": numbers if subject is None else [numbers[subject]],
        "subject": subject,
        "weight": rule.weight,
        "pin": rule.pin,
    }


def _condition(book: RuleBook, condition: Condition) -> dict[str, Any]:
    return {
        "input": condition.input,
        "terms": condition.terms,
        "relation": condition.relation,
        "negated": condition.negated,
        "covered": condition.covered(book.input(condition.input)),
        "text": str(condition),
        "meaning": book.meaning(condition),
    }
