"""Read the `about` of a version 1 model file as today's records."""

import hashlib
from dataclasses import dataclass

import msgspec

from fuzzyweb.evaluation.records import About, RowCounts, RuleScore, Scorecard, Training
from fuzzyweb.evaluation.scores import Baseline, metric_name
from fuzzyweb.evaluation.split_methods import NO_SPLIT, RANDOM
from fuzzyweb.evaluation.wording import FLATTERS, test_label, training_label
from fuzzyweb.rules.spelling import name_text, number_text, term_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import Gaussian
from fuzzyweb.rules.text.printing import fingerprint
from fuzzyweb.rules.variables import CategoryInput, ClassTarget, Input, NumberInput, Target


@dataclass(frozen=True)
class _Scores:
    training: float | None
    held_out: float | None
    test: float | None


class _About(msgspec.Struct):
    source: str
    rows: RowCounts
    notes: list[str]
    settings: dict[str, int | float]
    metric: str
    scores: _Scores
    baselines: list[Baseline]
    rules: list[RuleScore]
    fingerprint: str


KEYS = _About.__struct_fields__


def upgraded(book: FuzzySystem) -> About:
    """Raises msgspec.ValidationError if `about` is not such a record."""
    old = msgspec.convert(dict(book.about), _About)
    is_current = old.fingerprint == _fingerprint(book) and len(old.rules) == len(book.all_rules)
    measured = fingerprint(book) if is_current else ""
    is_test = old.rows.test > 0
    split = RANDOM if is_test else NO_SPLIT
    numbers = [*(rule.number for rule in book.rules), 0]
    scorecard = Scorecard(
        old.source,
        test_label(old.rows.test, split) if is_test else training_label(old.rows.training),
        caveat="" if is_test else FLATTERS,
        is_own=True,
        is_test=is_test,
        fingerprint=measured,
        score=old.scores.test if is_test else old.scores.training,
        training=old.scores.training,
        held_out=old.scores.held_out,
        baselines=old.baselines,
        rules=dict(zip(numbers, old.rules, strict=False)),
        worth=metric_name(book),
    )
    training = Training(old.source, split, old.rows, old.notes, old.settings, measured)
    return About([training], [scorecard])


def _fingerprint(book: FuzzySystem) -> str:
    """The hash of the book as version 1 printed it, which must not follow today's printing."""
    lines = [*map(str, book.all_rules), *[str(book.threshold)] * bool(book.threshold)]
    for variable in book.used_inputs:
        lines.append(f"INPUT {_declared(variable)}")
        for term in variable.terms if isinstance(variable, NumberInput) else ():
            if isinstance(term, Gaussian) and (variable.name, term.name) in book.used_terms:
                shape = "" if term.shape == "bell" else f", {term.shape.replace('_', ' ')}"
                place = f"centre {number_text(term.centre)}, width {number_text(term.width)}"
                lines.append(f"  TERM {name_text(term.name)}: {place}{shape}")
    lines += [f"OUTPUT {_declared(target)}" for target in book.targets]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _declared(variable: Input | Target) -> str:
    if isinstance(variable, CategoryInput | ClassTarget):
        names = variable.class_names if isinstance(variable, ClassTarget) else variable.categories
        return f"{name_text(variable.name)}: one of {', '.join(map(term_text, names))}"
    text = f"range {number_text(variable.low)} to {number_text(variable.high)}"
    if isinstance(variable, NumberInput):
        text += f", blank {number_text(variable.fill)}"
        text += "".join(f", missing {number_text(code)}" for code in variable.missing_codes)
    return f"{name_text(variable.name)}: {text}"
