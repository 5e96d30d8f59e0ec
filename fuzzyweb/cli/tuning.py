"""`fuzzyweb tune`: from a book and a log to the same rules with other numbers."""

from pathlib import Path

import click

from fuzzyweb.book import RuleBook
from fuzzyweb.cli import files
from fuzzyweb.cli.fitting import Options, choices_of
from fuzzyweb.cli.progress import progress_bar, waiting
from fuzzyweb.cli.results import score_lines
from fuzzyweb.data.task import task_for_book
from fuzzyweb.evaluation.about import with_scores, with_training
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.evaluation.tuning import disagreements, tuning_report
from fuzzyweb.exports import export
from fuzzyweb.learning.training import tuned
from fuzzyweb.settings import Settings


def tune_file(model: Path, file: Path, out: Path | None, given: Options) -> None:
    files.check_out(out, model, file)
    start = RuleBook.load(model)
    if format := files.export_format(out):
        export(start, format)  # a format that cannot hold it is refused before the wait
    task = task_for_book(files.read_table(file, given, start), start, choices_of(given))
    split = split_task(task, start, all_rows=given["all_rows"])
    files.note(split.notes)
    if start.is_classical and (found := disagreements(start, split.training)):
        files.note(["Before tuning:", *(f"  {sentence}" for sentence in found)])

    with progress_bar("Tuning") as on_progress:
        book = RuleBook.of(tuned(split.examples, start, on_progress))
    with waiting("Scoring"):
        book = with_scores(with_training(book, split, Settings(), start), split)
    try:
        if out:
            files.save(book, out)
    finally:
        click.echo(str(book))
        files.note(["", *tuning_report(start, book, split), "", *score_lines(book, split)])
    files.note(["", f"Saved {out}."] if out else [])
