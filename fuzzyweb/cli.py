"""The command line. Results go to stdout, and notes to stderr.

Each command imports what it needs when it runs, so that the others start quickly.
"""

import io
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.settings import RESTARTS, SETTINGS, Setting, Settings

if TYPE_CHECKING:
    from fuzzyweb.book import RuleBook
    from fuzzyweb.data.table import Table
    from fuzzyweb.data.task import Choices

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_TABLE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_OUT = click.Path(dir_okay=False, path_type=Path)


def main(arguments: Sequence[str] | None = None) -> None:
    _run(commands, arguments, "fuzzyweb")


def serve_main() -> None:
    """`fuzzyweb serve` as a program of its own."""
    _run(serve, None, "python app.py")


def _run(command: click.Command, arguments: Sequence[str] | None, name: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        command.main(arguments, name, standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("Interrupted.", 130)
    except FuzzywebError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        _fail("There is not enough memory for this table.")


def _fail(cause: str, status: int = 1) -> None:
    click.echo(f"Error: {' '.join(cause.split())}", err=True)
    sys.exit(status)


def _note(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(note, err=True)


def _options(*options: Callable) -> Callable:
    def decorate(command: Callable) -> Callable:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _setting_option(name: str, setting: Setting) -> Callable:
    kind: Any = click.IntRange if setting.whole else click.FloatRange
    return click.option(
        f"--{name.removeprefix('n_').replace('_', '-')}",
        name,
        type=kind(setting.low, setting.high),
        metavar="N" if setting.whole else "X",
        default=setting.default,
        show_default=True,
        help=setting.help,
    )


_reading_options = _options(
    click.option("--sheet", metavar="NAME", help="A workbook's sheet. Default: the first table."),
    click.option("--header/--no-header", default=None, help="Whether the columns have names."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1250."),
)
_out_option = click.option("--out", "-o", type=_OUT, help="Write this file, and not to stdout.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="fuzzyweb", message="%(prog)s %(version)s")
def commands() -> None:
    """Learn a few readable fuzzy IF-THEN rules from a table.

    \b
    Watch it happen:     fuzzyweb serve table.csv
    Or in the terminal:  fuzzyweb fit table.csv --out model.json
    """


@commands.command()
@click.argument("file", type=_FILE, required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=5000, show_default=True,
              metavar="N", help="The port. 0 takes a free one.")  # fmt: skip
@click.option("--allow-host", multiple=True, metavar="NAME",
              help="A host name to answer to, beside localhost. Repeatable.")  # fmt: skip
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
def serve(
    file: Path | None, host: str, port: int, allow_host: tuple[str, ...], no_browser: bool
) -> None:
    """Start the page, with the table FILE open if one is given."""
    from fuzzyweb.assets import build_libraries
    from fuzzyweb.web import server

    build_libraries()
    server.serve(file, host, port, not no_browser, allow_host)


@commands.command()
@click.argument("file", type=_TABLE)
@_options(
    click.option("--target", "-t", "targets", multiple=True, metavar="COLUMN",
                 help="What to predict. Repeatable. Default: the last column."),
    click.option("--input", "inputs", multiple=True, metavar="COLUMN",
                 help="Learn from these columns only. Repeatable."),
    click.option("--exclude", multiple=True, metavar="COLUMN",
                 help="Leave this column out. Repeatable."),
    click.option("--kind", "kinds", multiple=True, metavar="COLUMN=KIND",
                 help="Read a column as number or category. A category target has classes."),
    click.option("--missing", multiple=True, metavar="[COLUMN=]CODE",
                 help="A number that stands for missing, in one column or in all. Repeatable."),
    _reading_options,
    click.option("--rules", type=_FILE, help="Rules to keep, in the printed syntax."),
    *(_setting_option(name, setting) for name, setting in SETTINGS.items()),
    _setting_option("restarts", RESTARTS),
    click.option("--jobs", type=click.IntRange(-1), metavar="N",
                 help="Processes for the restarts. -1 uses every core."),
    click.option("--all-rows", is_flag=True, help="Train on every row, leaving none to score on."),
    click.option("--no-baselines", is_flag=True, help="Do not fit other models for comparison."),
    click.option("--out", "-o", type=_OUT, help="Save the rule book to this JSON file."),
)  # fmt: skip
def fit(file: Path, out: Path | None, rules: Path | None, **options: Any) -> None:
    """Learn rules from the table FILE and print them.

    FILE is CSV, TSV, space-separated text, xlsx or xls, or - for standard input. As on the page,
    70% of its rows are trained on, so the same settings give the same rules.
    """
    from tqdm import tqdm

    from fuzzyweb.data.task import prepare
    from fuzzyweb.evaluation.about import score_lines, with_about
    from fuzzyweb.evaluation.split import split_task
    from fuzzyweb.learning.blank_book import blank_book
    from fuzzyweb.learning.training import train
    from fuzzyweb.rules.parsing import with_written

    _check_out(out, file, rules)
    settings = Settings(**{name: options[name] for name in SETTINGS})
    table = _load_table(file, options)
    split = split_task(prepare(table, _choices(table, options)), all_rows=options["all_rows"])
    start = with_written(blank_book(split.examples, settings), _text(rules)) if rules else None
    _note(split.notes)
    shape = "Training {percentage:3.0f}% |{bar}| {elapsed}"
    # tqdm draws nothing on a terminal that reports no size, as some in containers do.
    with tqdm(total=100, bar_format=shape, ncols=50, nrows=20, leave=False, disable=None) as bar:
        book = train(
            split.examples,
            settings,
            start,
            options["restarts"],
            options["jobs"] or None,
            on_progress=lambda done: bar.update(int(100 * done) - bar.n),
        )
    others = []
    if not options["no_baselines"]:
        from fuzzyweb.evaluation.baselines import baselines

        others = baselines(split, len(book.rules))
    book = with_about(book, split, settings, others)
    if out:
        book.save(out)
    click.echo(str(book))
    _note([*score_lines(book), *([f"Saved {out}."] if out else [])])


@commands.command()
@click.argument("model", type=_FILE)
def rules(model: Path) -> None:
    """Print the rules and terms of MODEL."""
    click.echo(str(_load_book(model)))


@commands.command()
@click.argument("model", type=_FILE)
@click.argument("file", type=_TABLE)
@_reading_options
@_out_option
def predict(model: Path, file: Path, out: Path | None, **options: Any) -> None:
    """Write the rows of FILE as CSV, with MODEL's predictions.

    The column `uncovered` is True for a row that no rule covers.
    """
    from fuzzyweb.data.predictions import predict_table

    _check_out(out, model, file)
    book = _load_book(model)
    predictions = predict_table(book, _load_table(file, options, book))
    _note(predictions.notes)
    _write(predictions.csv_blocks(), out)


@commands.command()
@click.argument("model", type=_FILE)
@click.option("--format", "-f", metavar="fll|fis|c|python",
              help="FuzzyLite, MATLAB, C99 or Python. Default: by --out's suffix.")  # fmt: skip
@_out_option
def export(model: Path, format: str | None, out: Path | None) -> None:
    """Write MODEL as a file that runs without fuzzyweb."""
    from fuzzyweb.exports import FORMATS

    _check_out(out, model)
    by_suffix = {each.suffix: name for name, each in FORMATS.items()}
    format = format or (by_suffix.get(out.suffix.lower()) if out else None)
    if not format:
        raise click.UsageError(f"Choose a --format: {', '.join(FORMATS)}.")
    _write([_load_book(model).export(format.lower())], out)


@commands.command()
@click.argument("model", type=_FILE)
@_out_option
def report(model: Path, out: Path | None) -> None:
    """Write one HTML page with MODEL's rules, terms and scores."""
    from fuzzyweb.evaluation.report import report_html

    _check_out(out, model)
    _write([report_html(_load_book(model))], out)


def _load_table(file: Path, options: dict[str, Any], book: "RuleBook | None" = None) -> "Table":
    from fuzzyweb.data.reading import load_table

    reading = {name: options[name] for name in ("sheet", "header", "decimal", "encoding")}
    return load_table(sys.stdin.buffer if str(file) == "-" else file, book=book, **reading)


def _load_book(path: Path) -> "RuleBook":
    from fuzzyweb.book import RuleBook

    return RuleBook.parse(_text(path)) if path.suffix.lower() == ".txt" else RuleBook.load(path)


def _text(path: Path) -> str:
    from fuzzyweb.data.decoding import blocks_of, encoding_of

    data = path.read_bytes()
    return "".join(blocks_of(data, encoding_of(data)))


def _choices(table: "Table", options: dict[str, Any]) -> "Choices":
    from fuzzyweb.data.task import Choices

    kinds = {}
    for pair in options["kinds"]:
        name, _, kind = pair.rpartition("=")
        if not name:
            raise click.UsageError(f"--kind takes COLUMN=number or COLUMN=category, not {pair!r}.")
        kinds[name] = kind.lower()
    codes: dict[str, list[float]] = {}
    for pair in options["missing"]:
        name, _, code = pair.rpartition("=")
        try:
            number = float(code)
        except ValueError:
            raise click.UsageError(f"--missing takes a number, not {code!r}.") from None
        for column in [name] if name else table.frame.columns:
            codes.setdefault(column, []).append(number)
    return Choices(options["targets"], options["inputs"] or None, kinds, codes, options["exclude"])


def _check_out(out: Path | None, *sources: Path | None) -> None:
    """Before any work is done: the file can be written, and is none of those being read."""
    if out and not out.parent.is_dir():
        raise FuzzywebError(f"Cannot write {out}: there is no folder {out.parent}.")
    if out and out.is_file() and any(s and s.exists() and out.samefile(s) for s in sources):
        raise FuzzywebError(f"--out would overwrite {out}, which is being read.")


def _write(blocks: Iterable[str], out: Path | None) -> None:
    from fuzzyweb.rules.storage import write_atomically

    if out:
        write_atomically(out, "".join(blocks))
    else:
        sys.stdout.writelines(blocks)
        sys.stdout.flush()
