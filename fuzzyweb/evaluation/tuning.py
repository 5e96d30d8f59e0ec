"""What tuning did, in sentences that the page and `tune` share."""

from collections.abc import Iterator

from fuzzyweb.evaluation.about import guiding_rows
from fuzzyweb.evaluation.scores import metric_name, score, score_text
from fuzzyweb.evaluation.split import Part, Split
from fuzzyweb.learning.classical.coverage import Coverage
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.explaining import mismatch
from fuzzyweb.rules.outputs import Output
from fuzzyweb.rules.spelling import brief_text, listed, name_text, rules_text, share_text, term_text
from fuzzyweb.rules.system import FuzzySystem, with_value_everywhere
from fuzzyweb.rules.text.declarations import term_line
from fuzzyweb.rules.variables import NumberInput

_UNSEEN_END = 0.1  # of an input's range, to be worth naming


def disagreements(book: FuzzySystem, part: Part) -> list[str]:
    """For a classical book. Empty if the rows agree with it, within their noise."""
    return mismatch.disagreements(book, part.observed(False)) if part.row_weights.any() else []


def tuning_report(before: FuzzySystem, after: FuzzySystem, split: Split) -> list[str]:
    (part, label), metric = guiding_rows(split), metric_name(after)
    was, now = (score_text(score(book, part), metric) for book in (before, after))
    lines = [f"{metric[0].upper()}{metric[1:]} on {label}: {was} before, {now} after."]
    if misfits := [*mismatch.misfits(after, split.training.observed(False))]:
        lines += [*misfits, *(disagreements(after, split.training) if after.is_classical else ())]
    if before.is_classical:
        lines += _unvisited(before, after, split.examples.overview)
    return [*lines, *([*_moves(before, after)] or ["Nothing moved."])]


def _unvisited(before: FuzzySystem, after: FuzzySystem, rows: Array) -> Iterator[str]:
    coverage, ends = Coverage(before, rows), []
    for variable in (v for v in before.used_inputs if isinstance(v, NumberInput)):
        values = variable.filled(rows[:, before.place_of(variable.name)])
        span, least, most = variable.high - variable.low, values.min(), values.max()
        for side, end, room in (
            ("under", least, least - variable.low),
            ("over", most, variable.high - most),
        ):
            if room > _UNSEEN_END * span:
                ends.append(f"{name_text(variable.name)} {side} {brief_text(end, span)}")
    if len(far := coverage.far_rows):
        was, now = (with_value_everywhere(book).evaluate(far) for book in (before, after))
        drift = abs(now - was) / before.spans
        yield (
            f"The rows never come near {share_text(coverage.far_share)} of the inputs' ranges"
            f"{f', such as {listed(ends, spell=str)}' * bool(ends)}. There, predictions "
            + (
                f"moved by {share_text(drift.mean())} of the range on average, and at most by "
                f"{share_text(drift.max())}, since some terms reach into both parts."
                if drift.any()
                else "stay as they were."
            )
        )
    idle = [
        rule.number for rule, seen in zip(before.rules, coverage.rules, strict=True) if not seen
    ]
    if idle:
        yield f"No row visits {rules_text(idle)}."
    named = {*before.used_terms, *(said[:2] for rule in before.rules for said in rule.said)}
    for owner in (*before.used_inputs, *before.outputs):
        names = owner.term_names if isinstance(owner, NumberInput | Output) else ()
        if terms := [term for term in names if (owner.name, term) in named - coverage.terms]:
            yield f"Never visited, and left as it was: {name_text(owner.name)} IS {listed(terms)}."


def _moves(before: FuzzySystem, after: FuzzySystem) -> Iterator[str]:
    pairs = zip((*before.inputs, *before.targets), (*after.inputs, *after.targets), strict=True)
    for old, new in pairs:
        for terms in zip(getattr(old, "terms", ()), getattr(new, "terms", ()), strict=False):
            was, now = (term_line(term).rpartition(": ")[2] for term in terms)
            if was != now:
                yield f"Moved {name_text(old.name)} IS {term_text(terms[0].name)}: {was} → {now}"
    for rule in before.all_rules:
        was, now = (str(own).rpartition(" THEN ")[2] for own in (rule, after.rule(rule.number)))
        if was != now:
            which = f"rule {rule.number}" if rule.number else "the base rule"
            yield f"Moved {which}: {was} → {now}"
