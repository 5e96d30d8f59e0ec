"""A book's provenance and scores. Training adds to its provenance, and scoring never changes it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import msgspec
import pandas as pd

from fuzzyweb.evaluation import version_1, wording
from fuzzyweb.evaluation.breakdown import breakdown, coverage
from fuzzyweb.evaluation.classes import class_scores, never_predicted
from fuzzyweb.evaluation.records import About, RowCounts, RuleScore, Scorecard, Training
from fuzzyweb.evaluation.scores import Baseline, interval, score, scores_lost, worth_name
from fuzzyweb.evaluation.second_scores import SecondScore
from fuzzyweb.evaluation.split import Part, Split
from fuzzyweb.rules.asking.profile import read_profile, with_profile
from fuzzyweb.rules.asking.refits import read_refits
from fuzzyweb.rules.asking.shifts import shift_sentences
from fuzzyweb.rules.explaining.evidence import Evidence, rule_evidence
from fuzzyweb.rules.explaining.findings import NO_VERDICT, Finding, joined
from fuzzyweb.rules.explaining.summary import with_summary
from fuzzyweb.rules.rows.schema import Schema
from fuzzyweb.rules.system import Book, FuzzySystem
from fuzzyweb.rules.text.printing import fingerprint
from fuzzyweb.settings import Settings

_MOST_TRAININGS = 20


@dataclass(frozen=True)
class Scored:
    """The rows of a book's final score, their name, and what else a reader must be told."""

    part: Part
    label: str
    caveat: str
    is_own: bool = False
    is_test: bool = False


def read_about(book: FuzzySystem) -> About:
    """The book's trainings, and the scores that were measured on its present rules."""
    try:
        if "trainings" in book.about:
            about = msgspec.convert(dict(book.about), About, str_keys=True)
        else:
            about = version_1.upgraded(book)
    except msgspec.ValidationError:  # a model file may hold anything under `about`
        return About()
    present = fingerprint(book)
    return replace(about, scorecards=[c for c in about.scorecards if c.fingerprint == present])


def is_edited(book: FuzzySystem) -> bool:
    """Whether the rules have been changed since their last training."""
    trainings = read_about(book).trainings
    return bool(trainings) and trainings[-1].fingerprint != fingerprint(book)


def with_training(
    book: Book,
    split: Split,
    settings: Settings,
    start: FuzzySystem | None = None,
    restarts: int = 1,
) -> Book:
    """Record that `book` has just been learned from this split, going on from `start`.

    The book takes the split's schema, so that it reads new rows as these were read.
    """
    if split.schema != Schema():
        book = replace(book, schema=split.schema)
    given = len(start.rules) if start else 0
    earlier = read_about(start).trainings if start else []
    if len(earlier) >= _MOST_TRAININGS:
        # Only a repeat of the same rows can go without changing what a score may claim.
        repeats = (t for t in earlier[1:] if t.digests == split.digests)
        earlier.remove(next(repeats, earlier[1]))
    training = Training(
        split.source,
        split.name,
        RowCounts(len(split.training), len(split.held_out), len(split.test)),
        list(split.notes),
        asdict(settings) | ({"restarts": restarts} if restarts > 1 else {}),
        fingerprint(book),
        given,
        split.digests,
    )
    book = replace(book, about={key: each for key, each in book.about.items() if key != "refits"})
    return with_profile(_with_about(book, About([*earlier, training])), split.examples.overview)


def with_columns_changed(book: Book, old: Split, new: Split) -> Book:
    """While every row stays in its part, the book's held-out and test rows are still unseen."""
    if not book.about:
        return book
    ours, theirs = ([[*part.row_numbers] for part in split.parts] for split in (old, new))
    trainings = [
        replace(each, digests=new.digests)
        if each.digests == old.digests and ours == theirs
        else each
        for each in read_about(book).trainings
    ]
    return with_profile(
        _with_about(replace(book, about={}), About(trainings)), new.examples.overview
    )


def scored_rows(book: FuzzySystem, split: Split) -> Scored:
    """The test rows if the book was last trained on this very split, and otherwise every row."""
    scored = _scored_rows(read_about(book).trainings, split)
    return replace(scored, label=wording.with_weighting(scored.label, split))


def _scored_rows(trainings: Sequence[Training], split: Split) -> Scored:
    if not trainings or trainings[-1].digests != split.digests:
        seen = any(set(training.digests) & set(split.digests) for training in trainings)
        caveat = wording.INCLUDES_TRAINING if seen else wording.UNKNOWN_OVERLAP
        part = split.all_rows
        return Scored(part, wording.table_label(len(part), split.source), caveat)
    if not len(split.test):
        label = wording.training_label(len(split.training))
        return Scored(split.training, label, wording.FLATTERS, is_own=True)
    caveat = wording.GIVEN_RULES if trainings[0].given_rules else ""
    if any(training.digests != split.digests for training in trainings):
        caveat = wording.EARLIER_TRAINING
    label = wording.test_label(len(split.test), split.name)
    return Scored(split.test, label, caveat, is_own=True, is_test=True)


def is_foreign(book: FuzzySystem, split: Split) -> bool:
    """Whether the book comes from other rows, so that none of these was held out from it."""
    return bool(book.about) and not scored_rows(book, split).is_own


def judged_rules(book: FuzzySystem, split: Split, foreign: bool) -> tuple[str, list[Finding]]:
    """Where the evidence is from, and each rule's. A book's own test rows are only counted."""
    scored = scored_rows(book, split)
    part, label = (scored.part, scored.label) if foreign else guiding_rows(split)
    is_held_out = part is split.held_out
    # A table of the same name, such as a painting, has probably only gained or lost some rows.
    earlier = [
        training.digests
        for training in read_about(book).trainings
        if set(training.digests) & set(split.digests) or training.source == split.source != ""
    ]
    is_unseen = not earlier if foreign else is_held_out and set(earlier) <= {split.digests}
    table = [each.rows for each in split.parts] if is_held_out else None
    found = rule_evidence(book, part.observed(is_unseen), training=split.training.rows, table=table)
    caveat = scored.caveat if foreign or scored.is_test else ""
    if not is_unseen:
        caveat = NO_VERDICT if part is split.training else wording.MAY_BE_SEEN
    return wording.evidence_text(label, caveat), _findings(book, found)


def _findings(book: FuzzySystem, evidence: Sequence[Evidence]) -> list[Finding]:
    found, refits = [each.finding for each in evidence], read_refits(book)
    if not refits:
        return found
    return [replace(f, details=joined(f.details, refits.rule_text(f.number))) for f in found]


def guiding_rows(split: Split) -> tuple[Part, str]:
    """The rows by which a person makes choices, and their name. They are never the test rows."""
    part, label = split.held_out, wording.held_out_label(len(split.held_out), split.name)
    if not part.row_weights.any():
        part, label = split.training, wording.training_label(len(split.training))
    return part, wording.with_weighting(label, split)


def with_training_summary(book: Book, part: Part, refits: Sequence[FuzzySystem] = ()) -> Book:
    """For a book fresh from the learner, which has seen every row."""
    found = _findings(book, rule_evidence(book, part.observed(False), brief=True))
    label = wording.training_label(len(part))
    source = wording.evidence_text(label, NO_VERDICT)
    return with_summary(book, source, found, label, part.rows, part.weights, refits)


def with_scores(
    book: Book,
    split: Split,
    baselines: Sequence[Baseline] = (),
    second: Sequence[SecondScore] = (),
    refits: Sequence[FuzzySystem] = (),
    by: pd.Series | None = None,
) -> Book:
    """The book with all that its report needs. Its score on its own table is kept beside these.

    `by` is a column of the table, whose groups are scored apart.
    """
    scored, profile = scored_rows(book, split), read_profile(book)
    if scored.is_own and not (profile and profile.fingerprint == fingerprint(book)):
        book = with_profile(book, split.examples.overview)
    part, is_test = scored.part, scored.is_test
    fitted = split.training if is_test else part
    lost = scores_lost(book, split.held_out if is_test else part)
    discounted = split.discounted_test if is_test else None
    final = score(book, part)
    scorecard = Scorecard(
        split.source,
        scored.label,
        wording.NO_SCORE if final is None else scored.caveat,
        scored.is_own,
        is_test,
        fingerprint(book),
        score=final,
        interval=interval(book, part) if is_test or not scored.is_own else None,
        training=score(book, split.training) if scored.is_own else None,
        held_out=score(book, split.held_out) if is_test else None,
        with_discounted=score(book, Part.joined([part, discounted])) if discounted else None,
        baselines=list(baselines) if is_test else [],
        classes=class_scores(book, part) if book.class_target else None,
        never_predicted=never_predicted(book, *split.parts),
        rules={rule.number: RuleScore(each) for rule, each in zip(book.rules, lost, strict=True)},
        worth=worth_name(book),
        second=list(second) if scored.is_own else [],
        notes=[] if scored.is_own else list(split.table_notes),
        coverage=coverage(book, part) if is_test or not scored.is_own else None,
        shifts=[] if scored.is_own else shift_sentences(book, part.rows),
        breakdown=None if by is None else breakdown(book, part, by),
    )
    label = wording.training_label(len(fitted)) if scored.is_own else scored.label
    source, evidence = judged_rules(book, split, is_foreign(book, split))
    book = with_summary(book, source, evidence, label, fitted.rows, fitted.weights, refits)
    about = read_about(book)
    own = [] if scored.is_own else [card for card in about.scorecards if card.is_own]
    return _with_about(book, replace(about, scorecards=[*own, scorecard]))


def _with_about(book: Book, about: About) -> Book:
    others = {key: value for key, value in book.about.items() if key not in version_1.KEYS}
    return replace(book, about=others | msgspec.json.decode(msgspec.json.encode(about)))
