"""The commands. Each imports what it needs when it runs, so that the others start quickly."""

import sys
from pathlib import Path
from typing import Any

import click

from fuzzyweb.cli import options


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="fuzzyweb", message="%(prog)s %(version)s")
def program() -> None:
    """Learn a few readable fuzzy IF-THEN rules from a table.

    \b
    Watch it happen:     fuzzyweb serve table.csv
    Or in the terminal:  fuzzyweb fit table.csv --out model.json
    """


@program.command()
@click.argument("file", type=options.FILE, required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N",
              help="0 takes a free port. Default: 5000, or a free one if taken.")  # fmt: skip
@click.option("--allow-host", multiple=True, metavar="NAME",
              help="A host name to answer to, beside localhost. Repeatable.")  # fmt: skip
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
def serve(
    file: Path | None, host: str, port: int | None, allow_host: tuple[str, ...], no_browser: bool
) -> None:
    """Start the page, with FILE open if one is given: a table, or a .fis or .fll system."""
    from fuzzyweb.assets import build_libraries
    from fuzzyweb.web import server

    build_libraries()
    server.serve(file, host, port, not no_browser, allow_host)


@program.command()
@click.argument("file", type=options.TABLE)
@options.columns
@options.in_time
@options.reading
@options.learning
@options.scoring
@options.out("Save the rule book: as printed if FILE ends in .txt, else as JSON.")
def fit(file: Path, out: Path | None, **given: Any) -> None:
    """Learn rules from the table FILE, and print them with their evidence and scores.

    FILE is delimited text, a workbook or Parquet, or - for standard input. As on the page, 70% of
    its rows are trained on, so the same settings give the same rules.

    If FILE is a .fis or .fll system, a small book is learned from its surface.
    """
    from fuzzyweb.cli.fitting import fit_file

    fit_file(file, out, given)


@program.command()
@click.argument("model", type=options.FILE)
@click.argument("file", type=options.TABLE)
@options.reading
@options.weight
@options.splitting
@options.out(
    "Save the result: in an export's format if FILE ends in its suffix, such as .fis, as printed "
    "for .txt, else as JSON."
)
def tune(model: Path, file: Path, out: Path | None, **given: Any) -> None:
    """Fit the numbers of MODEL to the table FILE, and list what moved. Its rules stay."""
    from fuzzyweb.cli.tuning import tune_file

    tune_file(model, file, out, given)


@program.command()
@click.argument("model", type=options.FILE)
def check(model: Path) -> None:
    """List where no rule of MODEL fires, what never acts, and which rules conflict."""
    from fuzzyweb.book import RuleBook

    sound = "No holes, no rule or term that never acts, and no rules that conflict."
    click.echo("\n".join(RuleBook.load(model).check()) or sound)


@program.command()
@click.argument("model", type=options.FILE)
def rules(model: Path) -> None:
    """Print the rules and terms of MODEL."""
    from fuzzyweb.book import RuleBook

    click.echo(str(RuleBook.load(model)))


@program.command()
@click.argument("model", type=options.FILE)
@click.argument("file", type=options.TABLE)
@click.option("--reasons", is_flag=True, help="Add each row's three strongest rules, in words.")
@options.reading
@options.out()
def predict(model: Path, file: Path, out: Path | None, reasons: bool, **given: Any) -> None:
    """Write the rows of FILE as CSV, with MODEL's predictions.

    The column `doubts` says why a row's prediction is doubtful, if it is.
    """
    from fuzzyweb.book import RuleBook
    from fuzzyweb.cli import files
    from fuzzyweb.cli.progress import progress_bar, waiting
    from fuzzyweb.data.predictions import predict_table

    files.check_out(out, model, file)
    book = RuleBook.load(model)
    table = files.read_table(file, given, book)
    with waiting("Checking the rows"):
        predictions = predict_table(book, table, reasons)
    files.note(predictions.notes)
    # A bar would be drawn among rows that go to the same terminal.
    with progress_bar("Predicting", hidden=not out and sys.stdout.isatty()) as on_progress:
        files.write(predictions.csv_blocks(bool(out), on_progress), out)


@program.command()
@click.argument("model", type=options.FILE)
@click.argument("file", type=options.TABLE, required=False)
@options.asking
@options.reading
def explain(model: Path, file: Path | None, **given: Any) -> None:
    """Say what MODEL predicts for one row, how sure it is, why, and what would change it.

    The row is one of FILE, or else a typical one. --set changes its values.
    """
    from fuzzyweb.cli.asking import explain_row

    explain_row(model, file, given)


@program.command()
@click.argument("model", type=options.FILE)
@options.region
def bounds(model: Path, **given: Any) -> None:
    """Give the least and the most that MODEL can predict, and a row that reaches each."""
    from fuzzyweb.cli.asking import print_bounds

    print_bounds(model, given)


@program.command()
@click.argument("model", type=options.FILE)
@click.argument("file", type=options.TABLE)
@click.option("--by", metavar="COLUMN", help="Also score each group of this column.")
@options.weight
@options.reading
@options.out("Save the report as .html, or the book with these scores as .json.")
def score(model: Path, file: Path, out: Path | None, **given: Any) -> None:
    """Say whether MODEL still holds on the table FILE, and what has shifted since training."""
    from fuzzyweb.cli.asking import score_file

    score_file(model, file, out, given)


@program.command()
@click.argument("model", type=options.FILE)
@click.option("--format", "-f", cls=options.FormatOption, metavar="NAME")
@options.out()
def export(model: Path, format: str | None, out: Path | None) -> None:
    """Write MODEL as a file that runs without fuzzyweb."""
    from fuzzyweb.book import RuleBook
    from fuzzyweb.cli import files
    from fuzzyweb.exports import FORMATS, export

    files.check_out(out, model)
    format = format or files.export_format(out)
    if not format:
        raise click.UsageError(f"Choose a --format: {', '.join(FORMATS)}.")
    content = export(RuleBook.load(model), format.lower())
    if isinstance(content, bytes) and not out and sys.stdout.isatty():
        raise click.UsageError(f"A {format} file is not text. Name it with --out.")
    files.write(content, out)


@program.command()
@click.argument("model", type=options.FILE)
@options.out()
def report(model: Path, out: Path | None) -> None:
    """Write one HTML page with MODEL's rules, evidence, effects and scores."""
    from fuzzyweb.book import RuleBook
    from fuzzyweb.cli import files
    from fuzzyweb.evaluation.report import report_html

    files.check_out(out, model)
    files.write(report_html(RuleBook.load(model)), out)
