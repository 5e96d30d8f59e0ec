"""Where the columns' roles leave a doubt, the score that the other reading gives."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from fuzzyweb.data.roles import Doubt
from fuzzyweb.data.task import Task
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.scores import metric_name, score, score_text
from fuzzyweb.evaluation.split import Split, split_task
from fuzzyweb.learning.training import train
from fuzzyweb.rules.explaining.findings import names_text
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.settings import Settings


@dataclass(frozen=True)
class SecondScore:
    """`kind` and `columns` are those of its `Doubt`. `text` names both scores."""

    kind: str
    columns: list[str]
    score: float | None
    text: str


def second_scores(book: FuzzySystem, split: Split, settings: Settings) -> list[SecondScore]:
    return worded_scores(book, split, other_scores(book, split, settings))


def open_doubts(split: Split) -> list[Doubt]:
    """Those that get a second score."""
    doubts = split.task.roles.doubts if split.task else ()
    # One copy of the target would stand in for another, so they all go at once.
    leaking = tuple(dict.fromkeys(sum(_leaks(split), ())))
    others = [doubt for doubt in doubts if doubt.kind != "without" and len(split.test)]
    return [Doubt("without", leaking)] * bool(leaking) + others


def other_scores(book: FuzzySystem, split: Split, settings: Settings) -> dict[Doubt, float | None]:
    """Each is from rules that are learned afresh, with these settings."""
    task = split.task
    return {d: _score(book, _read_otherwise(task, d), settings) for d in open_doubts(split) if task}


def worded_scores(
    book: FuzzySystem, split: Split, others: Mapping[Doubt, float | None]
) -> list[SecondScore]:
    return [
        SecondScore(doubt.kind, list(doubt.columns), other, _text(book, split, doubt, other))
        for doubt, other in others.items()
    ]


def cause_text(split: Split, doubt: Doubt) -> str:
    names = names_text(doubt.columns)
    leaks = (
        f"{name_text(each[0])} gives the answer away"
        if len(each) == 1
        else f"{names_text(each)} add up to the answer"
        for each in _leaks(split)
    )
    return {
        "without": f"{'; '.join(leaks)}.",
        "known": f"The score holds only for values of {names} that are in this table.",
        "group": f"Rows with the same {names} are alike.",
        "latest": "Neighbouring rows may be alike, which flatters a random split.",
        "random": f"The rows are not in order of {names}, so it may not be their time.",
    }[doubt.kind]


def _leaks(split: Split) -> list[tuple[str, ...]]:
    doubts = split.task.roles.doubts if split.task else ()
    return [doubt.columns for doubt in doubts if doubt.kind == "without"]


def _read_otherwise(task: Task, doubt: Doubt) -> Task | None:
    if doubt.kind in ("latest", "random"):
        by_time = "auto" if task.dates is not None else "latest"
        return replace(task, split="random" if doubt.kind == "random" else by_time)  # type: ignore[arg-type]
    inputs = task.inputs.drop(columns=list(doubt.columns), errors="ignore")
    if doubt.kind == "known" or inputs.columns.empty:
        return None
    if doubt.kind == "without":
        return replace(task, inputs=inputs)
    groups = task.inputs.get(doubt.columns[0], task.groups)
    return replace(task, inputs=inputs, groups=groups, split="group")


def _score(book: FuzzySystem, task: Task | None, settings: Settings) -> float | None:
    """None where nothing is left to learn from, or to test on."""
    if task is None:
        return None
    try:
        split = split_task(task)
        form = book.form if book.form in ("effects", "cases", "linear") else "auto"
        monotone = {n: sign for n, sign in book.monotone.items() if n in split.examples.columns}
        other = train(split.examples, replace(settings, form=form, monotone=monotone))
        return score(replace(other, threshold=book.threshold), split.test)
    except FuzzywebError:
        return None


def _text(book: FuzzySystem, split: Split, doubt: Doubt, other: float | None) -> str:
    metric, names, cause = metric_name(book), names_text(doubt.columns), cause_text(split, doubt)
    own, second = score_text(score(book, split.test), metric), score_text(other, metric)
    if doubt.kind == "without":
        it = "it" if len(doubt.columns) == 1 else "them"
        result = "there is no score" if other is None else f"{metric} is {second}"
        return (
            f"{cause} Without {it}, {result}. Leave {it} out, unless you will know "
            f"{it} before you know the answer."
        )
    if doubt.kind == "known":
        return cause
    order = f"latest rows by {names}" if names else "last rows of the file"
    labels = {
        "group": (f"known values of {names}", "new ones"),
        "latest": ("random rows", f"the {order}"),
        "random": (f"the {order}", "random rows"),
    }[doubt.kind]
    result = "there is no score" if other is None else f"it is {second}"
    return f"{cause} For {labels[0]}, {metric} is {own}. For {labels[1]}, {result}."
