"""`fuzzyweb explain`, `bounds` and `score`: questions to a book, answered in words."""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.cli import files
from fuzzyweb.cli.fitting import Options, choices_of
from fuzzyweb.cli.results import result_lines, shift_lines
from fuzzyweb.data.forecasts import with_forecasts
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.later import scored_on
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.rules.asking.refits import interval_sentence
from fuzzyweb.rules.asking.rows import decoded, input_named, typical_row, value_text
from fuzzyweb.rules.file_format import storage
from fuzzyweb.rules.spelling import counted, name_text
from fuzzyweb.rules.variables import NumberInput

_REASONS = 5


def explain_row(model: Path, file: Path | None, given: Options) -> None:
    book = RuleBook.load(model)
    row, ahead = _chosen_row(book, file, given)
    goal = {name: given[name] for name in ("at_least", "at_most", "to") if given[name] is not None}
    if (given["vary"] or given["keep"]) and not goal:
        raise click.UsageError("Give the goal too: --at-least, --at-most or --to.")
    encoded = book.encode(row, warn=False)
    result, *reasons = book.reasons(row, _REASONS).iloc[0]
    cells = (
        f"{name_text(v.name)} is {value_text(v, encoded[0, book.place_of(v.name)])}"
        for v in book.inputs
        if v.name in book.needed_inputs
    )
    lines = [f"Where {', '.join(cells)}:"] * bool(book.needed_inputs)
    lines.append(f"{result}. {interval_sentence(book, encoded) if ahead < 2 else ''}".strip())
    lines += [f"It is a forecast {counted(ahead, 'row')} ahead."] * bool(ahead)
    lines += [f"It is doubtful: {doubt}." for doubt in book.doubts(row) if doubt]
    lines += ["", "Why:", *(f"  {reason}." for reason in reasons if reason)] * any(reasons)
    if goal:
        kept = {input_named(book, name).name for name in given["keep"]}
        names = [input_named(book, name).name for name in given["vary"]] or book.changeable_inputs
        vary = [name for name in names if name not in kept]
        changes = book.counterfactuals(row, **goal, vary=vary, output=given["output"])
        lines += ["", "What would change it:"]
        for place, note in enumerate(changes.attrs["notes"]):
            own = book.encode(changes.iloc[place : place + 1], warn=False)
            lines.append(f"  {note} {interval_sentence(book, own, quiet=True) if len(own) else ''}")
    click.echo("\n".join(line.rstrip() for line in lines))


def _chosen_row(book: RuleBook, file: Path | None, given: Options) -> tuple[pd.DataFrame, int]:
    """A row of the file or a typical one, with the values that were typed, and how far ahead."""
    row, ahead, number = decoded(book, typical_row(book)[None]), 0, given["row"]
    if file:
        table, notes = files.read_table(file, given, book), list[str]()
        inputs, forecasts = with_forecasts(book, table, notes)
        if number is None and len(inputs) == 1:
            number = inputs.index[0]
        if number not in inputs.index:
            first, last = inputs.index[[0, -1]]
            raise FuzzywebError(f"Choose a --row of {file.name}, from {first:,} to {last:,}.")
        row, ahead = inputs.loc[[number]], int(forecasts[inputs.index.get_loc(number)])
    elif number is not None:
        raise click.UsageError("--row needs a FILE.")
    typed = {input_named(book, name).name: value for name, value in given["values"]}
    return row.assign(**typed), ahead


def print_bounds(model: Path, given: Options) -> None:
    book, region = RuleBook.load(model), dict[str, Any]()
    for name, text in given["values"]:
        variable = input_named(book, name)
        if not isinstance(variable, NumberInput):
            region.setdefault(variable.name, []).append(text)
            continue
        if variable.name in region:
            raise FuzzywebError(f"{name_text(variable.name)} can have one range, but has two.")
        region[variable.name] = [end or None for end in text.split("..")] if ".." in text else text
    click.echo(repr(book.bounds(region, given["output"])))


def score_file(model: Path, file: Path, out: Path | None, given: Options) -> None:
    files.check_out(out, file)
    if out and out.suffix.lower() not in (".json", ".html"):
        raise click.UsageError(
            "score saves a report as .html, or the book and its scores as .json."
        )
    start = RuleBook.load(model)
    found = scored_on(start, files.read_table(file, given, start), given["by"], choices_of(given))
    files.note(found.notes)
    lines = (
        result_lines(found.book, found.split) if found.split else ["", *shift_lines(found.shifts)]
    )
    click.echo("\n".join(lines[1:]))
    if not out:
        return
    if not found.split:
        raise FuzzywebError(f"With no scores, there is nothing to save in {out}.")
    is_report = out.suffix.lower() == ".html"
    files.write(report_html(found.book) if is_report else storage.dumps(found.book), out)
    files.note(["", f"Saved {out}."])
