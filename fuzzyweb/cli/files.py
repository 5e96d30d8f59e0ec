"""What the commands read and write."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from fuzzyweb.book import RuleBook
from fuzzyweb.cli.progress import waiting
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.table import ReadOptions, Table
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports import FORMATS, export
from fuzzyweb.rules.file_format import storage, writing


def read_table(file: Path, given: Mapping[str, Any], book: RuleBook | None = None) -> Table:
    how = ReadOptions(**{field.name: given[field.name] for field in fields(ReadOptions)})
    with waiting("Reading"):
        return load_table(sys.stdin.buffer if str(file) == "-" else file, how, book=book)


def is_printed(path: Path) -> bool:
    return path.suffix.lower() == ".txt"


def save(book: RuleBook, path: Path) -> None:
    """In the form that the file's suffix names."""
    if format := export_format(path):
        write(export(book, format), path)
    else:
        write(f"{book}\n" if is_printed(path) else storage.dumps(book), path)


def is_system(path: Path) -> bool:
    return export_format(path) in ("fis", "fll")


def export_format(path: Path | None) -> str | None:
    by_suffix = {each.suffix: name for name, each in FORMATS.items()}
    return by_suffix.get(path.suffix.lower()) if path else None


def check_out(out: Path | None, *sources: Path | None) -> None:
    """Before any work is done: the file can be written, and is none of those being read."""
    if not out:
        return
    with _writing(out):
        if not out.parent.is_dir():
            raise FuzzywebError(f"Cannot write {out}: there is no folder {out.parent}.")
        if out.is_file() and any(s and s.exists() and out.samefile(s) for s in sources):
            raise FuzzywebError(f"--out would overwrite {out}, which is being read.")
        writing.require_writable(out)


def write(content: bytes | str | Iterable[str], out: Path | None) -> None:
    with _writing(out or "the output"):
        if out:
            writing.write_atomically(out, content)
        elif isinstance(content, bytes):
            click.echo(content, nl=False)
        else:
            sys.stdout.writelines([content] if isinstance(content, str) else content)
            sys.stdout.flush()


@contextmanager
def _writing(name: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has seen enough, and click ends quietly
        raise
    except OSError as error:
        raise FuzzywebError(f"Cannot write {name}: {writing.cause_of(error)}.") from None


def note(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line, err=True)
