"""`fuzzyweb fit`: from the options to a table, a split, a book and its scores."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import click

from fuzzyweb.book import RuleBook
from fuzzyweb.cli import files
from fuzzyweb.cli.progress import progress_bar, waiting
from fuzzyweb.cli.results import result_lines
from fuzzyweb.data.choices import Choices, SplitMethod
from fuzzyweb.data.decoding import text_of
from fuzzyweb.data.task import prepare
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.about import with_scores, with_training
from fuzzyweb.evaluation.classes import subject_class
from fuzzyweb.evaluation.folds import checked_folds, refitted
from fuzzyweb.evaluation.second_scores import second_scores
from fuzzyweb.evaluation.shrinking import gap_sentences, shrinking_settings, surface_split
from fuzzyweb.evaluation.split import Split, split_task
from fuzzyweb.learning.problem.blank_book import prepared, starting_book
from fuzzyweb.learning.training import train
from fuzzyweb.rules.editing import with_threshold
from fuzzyweb.rules.rows.matching import class_place
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.settings import SETTINGS, Settings

Options: TypeAlias = Mapping[str, Any]


def fit_file(file: Path, out: Path | None, given: Options) -> None:
    files.check_out(out, file, given["rules"])
    if out and files.export_format(out):
        raise click.UsageError(
            f"fit saves a rule book, such as model.json. `fuzzyweb export` makes {out.name} of it."
        )
    declared = {name: given[name] for name in SETTINGS}
    settings, choices = Settings(**declared, monotone=dict(given["monotone"])), choices_of(given)
    system = RuleBook.load(file) if files.is_system(file) else None
    folds = 0 if system else checked_folds(given["folds"])
    if system:
        if choices != choices_of({"link": settings.link}) or given["all_rows"]:
            raise click.UsageError("A system's surface has no columns or rows to choose.")
        split, settings = surface_split(system, file.name), shrinking_settings(system, settings)
    else:
        table = files.read_table(file, given)
        with waiting("Reading the columns"):
            split = split_task(prepare(table, choices), all_rows=given["all_rows"])
    start = None
    if given["rules"]:
        text = text_of(given["rules"].read_bytes())
        start = starting_book(split.examples, settings, text, split.schema)
    # Whatever cannot be honoured is refused here, before the notes and the wait.
    _with_threshold(prepared(split.examples, settings, start), given, split)
    files.note(
        [*split.task.roles.lines("target", "input", "weight"), *split.notes] if split.task else []
    )

    restarts, jobs = given["restarts"], given["jobs"] or None
    with progress_bar("Training") as on_progress:
        learned = train(split.examples, settings, start, restarts, jobs, on_progress)
    book = RuleBook.of(_with_threshold(learned, given, split))
    book = with_training(book, split, settings, start, restarts)
    with progress_bar("Refitting") as on_progress:
        book, refits = refitted(book, split, settings, start, folds, on_progress)
    with waiting("Scoring"):
        others = []
        if not given["no_baselines"]:
            from fuzzyweb.evaluation.baselines import baselines  # scikit-learn takes a second

            others = baselines(split, len(book.rules))
        book = with_scores(book, split, others, second_scores(book, split, settings), refits)
    try:
        if out:
            files.save(book, out)
    finally:  # printed rules are a model too, so a save that fails does not lose the fit
        click.echo(str(book))
        files.note(result_lines(book, split))
    files.note(["", *gap_sentences(system, book)] if system else [])
    if out:
        alone = ", which holds the rules alone. A .json file keeps the evidence and scores too"
        files.note(["", f"Saved {out}{alone * files.is_printed(out)}."])


def choices_of(options: Options) -> Choices:
    """An option that the command does not have counts as not given."""
    given = defaultdict[str, Any](tuple, options)
    codes: dict[str, list[str]] = {}
    for name, code in given["missing"]:
        codes.setdefault(name, []).append(code)
    if given["split"] and given["all_rows"]:
        raise click.UsageError("--all-rows leaves no rows to --split.")
    method: SplitMethod
    method, column = given["split"] or ("auto", None)
    weights = given["class_weight"]
    if "balanced" in weights and len(weights) > 1:
        raise click.UsageError("--class-weight takes balanced or weights for classes, not both.")
    return Choices(
        targets=given["targets"],
        inputs=given["inputs"] or None,
        kinds=dict(given["kinds"]),
        missing_codes=codes,
        excluded=given["exclude"],
        orders=dict(given["orders"]),
        weight=given["weight"] or None,
        class_weight="balanced" if "balanced" in weights else dict(weights) or None,
        split="auto" if method == "latest" and column else method,
        group=column if method == "group" else given["group"] or None,
        date=column if method == "latest" and column else given["time"] or None,
        lags=options.get("lags"),
        # A change may be below zero, where the log link cannot go.
        change=False if options.get("link") == "log" else options.get("change"),
    )


def _with_threshold(book: FuzzySystem, given: Options, split: Split) -> FuzzySystem:
    if not given["threshold"]:
        return book
    if not book.class_target or len(book.output_names) != 2:
        raise FuzzywebError("--threshold is for a target of two classes.")
    name, probability = given["threshold"]
    subject = class_place(name, book.output_names) if name else subject_class(book, split.training)
    return with_threshold(book, probability, subject)
