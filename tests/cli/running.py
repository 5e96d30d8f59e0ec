"""Running a command as a user does, and the tables to run it on."""

import contextlib
import io
import subprocess
import sys
from pathlib import Path

from fuzzyweb.cli import main
from tests.data.shapes import homes
from tests.evaluation import samples

PROGRAM = [sys.executable, "-c", "from fuzzyweb.cli import main; main()"]
ROOT = Path(__file__).parents[2]
QUICK = ("--no-baselines", "--folds", "0", "--max-rules", "4")

HOMES = homes(120).assign(id=range(120))
HOMES["price"] = (HOMES["área"] * 30 + 2000 * (HOMES["city"] == "Zürich")).round()
ROOMS = samples.rows()[["x", "room", "count", "side"]]


def run(*arguments):
    out, err, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def output(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout
