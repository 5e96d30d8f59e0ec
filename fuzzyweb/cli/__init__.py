"""The command line. Results go to stdout, notes to stderr, and a failure is one line."""

import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from fuzzyweb.cli.commands import program, serve
from fuzzyweb.errors import FuzzywebError


def main(arguments: Sequence[str] | None = None) -> None:
    _run(program, arguments, "fuzzyweb")


def serve_main() -> None:
    """`fuzzyweb serve` as a program of its own."""
    _run(serve, None, "python app.py")


def _run(command: click.Command, arguments: Sequence[str] | None, name: str) -> None:
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # Under `python -u`, what a full disk does not take would be lost without an error.
        sys.stdout = open(sys.stdout.fileno(), "w", buffering=1, closefd=False)  # noqa: SIM115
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
        _fail(f"{error.filename}: " * bool(error.filename) + f"{error.strerror or error}.")
    except MemoryError:
        _fail("There is not enough memory for this table.")


def _fail(cause: str, status: int = 1) -> NoReturn:
    click.echo(f"Error: {' '.join(cause.split())}", err=True)
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it ends, and report the same failure its own way
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
