"""What a frame adds for a classical book: its outputs' words, its unions, and its findings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.shrinking import gap_sentences
from fuzzyweb.evaluation.tuning import disagreements, tuning_report
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.consequents import Linear, Said
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.terms import Term
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState

MOST_CLIPPED = 40
"""The rules whose part of a union is drawn, the strongest first."""
MOST_UNION_POINTS = 400


@dataclass(frozen=True)
class Finding:
    title: str
    sentences: list[str]
    is_fault: bool = False


def plan(scene: Scene) -> dict[str, Recipe]:
    found = NOTHING
    if scene.tab.settled and (scene.dataset.imitated or scene.shown.book.is_classical):
        found = recipe(findings, scene.dataset, scene.shown, scene.tab.workspace.tuned_from)
    return {"findings": scene.in_background("findings", found)}


def findings(dataset: Dataset, state: ModelState, tuned_from: RuleBook | None) -> list[Finding]:
    book, found = state.book, []
    if dataset.imitated:
        found.append(Finding("Against the system", gap_sentences(dataset.imitated, book)))
    if not book.is_classical:
        return found
    if tuned_from:
        found.append(Finding("Tuning", tuning_report(tuned_from, book, dataset.rows)))
    elif dataset.split and dataset.system:
        apart = disagreements(book, dataset.split.training)
        agreed = ["They agree with the system, within their noise."]
        found.append(Finding("Against the training rows", apart or agreed, bool(apart)))
    faults = book.check()
    sound = ["No holes, no rules or terms that never act, and no conflicts."]
    return [*found, Finding("Check", faults or sound, bool(faults))]


def outputs(book: RuleBook) -> list[dict[str, Any]]:
    described = []
    for conclusion in book.conclusions:
        output, used = conclusion.output, {said.term for said in conclusion.speakers}
        terms = [
            term(each)
            | {
                "used": each.name in used,
                "meaning": book.said_meaning(Said(output.name, each.name)) * output.is_fuzzy,
            }
            for each in output.terms
        ]
        span = {"name": output.name, "low": output.low, "high": output.high}
        method = {"defuzzifier": output.defuzzifier.name, "is_fuzzy": output.is_fuzzy}
        described.append(span | method | {"terms": terms})
    return described


def term(term: Term | Linear) -> dict[str, Any]:
    """A classical term also has the name of its shape, and a label for each of its numbers."""
    if isinstance(term, Linear):
        own = {"name": term.name, "pinned": term.pinned}
        return own | _line(term) | {"shape": "line" if term.slopes else "constant"}
    if isinstance(term, Shape):
        return vars(term) | {"shape": term.word, "labels": term.labels, "legend": term.legend}
    return vars(term)


def said(book: RuleBook, said: Said) -> dict[str, Any]:
    what = _line(said.term) if isinstance(said.term, Linear) else {"term": said.term}
    words = {"text": str(said), "meaning": book.said_meaning(said)}
    return {"output": said.output, "negated": said.negated, **what, **words}


def unions(book: RuleBook, encoded: Array, places: list[int]) -> list[dict[str, Any]]:
    """For each of these fuzzy outputs: what each rule adds to it at one row, and their union."""
    strengths = book.strengths(encoded)[:, 0]
    votes = book.votes_of(book.truths(encoded), (1,))

    def union(place: int) -> dict[str, Any]:
        conclusion, grid = book.conclusions[place], book.outputs[place].grid
        drawn = np.linspace(0, len(grid) - 1, min(len(grid), MOST_UNION_POINTS)).round().astype(int)
        speakers = ((rule, said) for said, rules in conclusion.speakers.items() for rule in rules)
        firing = sorted((p for p in speakers if votes[p[0], 0]), key=lambda p: -votes[p[0], 0])
        parts = [
            {
                "number": book.rules[rule].number,
                "strength": strengths[rule],
                "heights": conclusion.clipped(said, votes[rule, 0])[drawn].tolist(),
            }
            for rule, said in firing[:MOST_CLIPPED]
        ]
        return {
            "output": place,
            "x": grid[drawn].tolist(),
            "heights": conclusion.union(votes)[0, drawn].tolist(),
            "parts": parts,
            "n_firing": len(firing),
        }

    return [*map(union, places)]


def hole_sentences(book: RuleBook, encoded: Array) -> Iterator[str]:
    for conclusion, is_hole in zip(book.conclusions, book.holes(encoded)[0], strict=True):
        result = "has no value" if np.isnan(conclusion.default) else "is what OTHERWISE says"
        result = "keeps its previous value" if conclusion.output.keeps_previous else result
        if is_hole:
            yield f"No rule fires here for {name_text(conclusion.output.name)}, so it {result}."


def _line(line: Linear) -> dict[str, Any]:
    return {"numbers": line.numbers, "labels": ["constant", *(name for name, _ in line.slopes)]}
