"""Pipes, terminals and failures. A failure is one line, and loses nothing."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest

from fuzzyweb.cli import main
from fuzzyweb.web import server
from tests.cli.running import HOMES, PROGRAM, ROOT, output, run
from tests.data.shapes import saved


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit absent.csv", "absent.csv"),
        ("fit homes.csv --target prise", "Did you mean price?"),
        ("fit homes.csv --max-rules 0", "--max-rules"),
        ("fit homes.csv --learning-rate nan", "learning_rate"),
        ("fit homes.csv --form table", "effects"),
        ("fit homes.csv --kind city", "COLUMN=number"),
        ("fit homes.csv --missing none", "number"),
        ("fit homes.csv --order city", "COLUMN=LEAST"),
        ("fit homes.csv --monotone área=2", "COLUMN=+1|-1"),
        ("fit homes.csv --monotone floor=+1", "floor"),
        ("fit homes.csv --monotone área=+1 --form cases", "effects"),
        ("fit homes.csv --weight change", "zero or more"),
        ("fit homes.csv --class-weight balanced", "holds numbers"),
        ("fit homes.csv --threshold 0.2", "two classes"),
        ("fit rooms.csv --threshold 20", "PROBABILITY"),
        ("fit rooms.csv --threshold up=0.2", "no class up"),
        ("fit rooms.csv --class-weight balanced --class-weight left=2", "not both"),
        ("fit homes.csv --split group", "group:COLUMN"),
        ("fit homes.csv --split random --all-rows", "no rows to --split"),
        ("fit homes.csv --sheet one", "not a workbook"),
        ("fit homes.csv --rules wrong.txt", "ine 2"),
        ("fit homes.csv --out nowhere/model.json", "no folder nowhere"),
        pytest.param(f"fit homes.csv --out {'m' * 300}.json", "name too long", id="long name"),
        ("fit homes.csv --out homes.csv", "would overwrite"),
        ("fit homes.csv --out model.xlsx", "fuzzyweb export"),
        ("fit model.json", "rule book"),
        ("rules homes.csv", "not a fuzzyweb model file"),
        ("predict model.json wrong.txt", "seems to be a rule book"),
        ("export model.json", "Choose a --format"),
        ("export model.json --format java", "fll, fis, c, python"),
        ("train homes.csv", "No such command"),
    ],
)
def test_a_failure_is_one_line_with_its_cause(command, cause, book):
    done = run(*command.split())
    assert done.returncode in (1, 2)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    assert line.startswith("Error: ")
    assert cause in line


def test_serve_leaves_the_port_open_unless_one_is_named(monkeypatch):
    ports = []
    monkeypatch.setattr(server, "serve", lambda file, host, port, *rest: ports.append(port))
    output("serve")
    output("serve", "--port", "5000")
    assert ports == [None, 5000]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "fit", "--help"]
    done = subprocess.run(command, capture_output=True, cwd=ROOT, text=True, check=True)
    assert "fuzzyweb.settings" in done.stderr
    assert "numpy" not in done.stderr


def test_a_table_is_read_from_a_pipe_in_an_ascii_locale(book, folder):
    command = [*PROGRAM, "predict", folder / "model.json", "-"]
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    feed = saved(HOMES).encode()
    done = subprocess.run(command, input=feed, capture_output=True, cwd=ROOT, env=ascii_only)
    assert done.stdout.decode() == output("predict", "model.json", "homes.csv")


@pytest.mark.parametrize(
    ("command", "steps"),
    [
        ("fit homes.csv --no-baselines", ["Reading 00:0", "Training   0% |", "Scoring 00:0"]),
        ("predict model.json homes.csv", ["Reading 00:0", "Predicting   0% |"]),
    ],
)
def test_a_terminal_gets_a_progress_bar(command, steps, book):
    screen, terminal = os.openpty()
    with open(terminal, "w", encoding="utf-8") as stderr, contextlib.redirect_stderr(stderr):
        main(command.split())
    shown = b""
    with open(screen, "rb", buffering=0) as file, contextlib.suppress(OSError):
        while more := file.read(4096):
            shown += more
    assert [step for step in steps if f"\r{step}" in shown.decode()] == steps


@pytest.mark.parametrize("command", ["fit homes.csv", "predict model.json homes.csv"])
def test_a_read_only_file_is_refused_before_any_work(command, book, tmp_path):
    path = tmp_path / "kept.json"
    path.write_text("mine")
    path.chmod(0o444)
    done = run(*command.split(), "--out", path)
    assert done.stderr == f"Error: Cannot write {path}: the file is read-only.\n"
    with pytest.raises(PermissionError, match="read-only"):
        book.save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def with_small_files(*arguments, **options):
    """In a process that may write only 100 bytes to a file, as on a disk that fills up."""
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100)); "
    command = [*PROGRAM[:-1], limit + PROGRAM[-1], *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, cwd=ROOT, text=True, **options)


def test_a_save_that_fails_prints_the_rules_and_keeps_the_old_file(fitted, folder, tmp_path):
    path = tmp_path / "model.json"
    path.write_text("old")
    flags = ["--no-baselines", "--out", path]
    done = with_small_files("fit", folder / "homes.csv", *flags, stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout) == (1, fitted.stdout)
    assert done.stderr.splitlines()[-1].startswith(f"Error: Cannot write {path}: it would be larg")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_output_that_cannot_be_written_is_one_line(fitted, folder, tmp_path):
    with open(tmp_path / "out.py", "w") as file:
        done = with_small_files("export", folder / "model.json", "-f", "python", stdout=file)
    (line,) = done.stderr.splitlines()
    assert line.startswith("Error: Cannot write the output: ")


def test_a_process_that_is_ended_while_it_writes_leaves_only_the_old_file(tmp_path):
    code = (
        "import sys; from fuzzyweb.rules.file_format.writing import write_atomically\n"
        "write_atomically(sys.argv[1], (print(flush=True) or input() for _ in 'a'))"
    )
    path, pipes = tmp_path / "out.csv", dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    path.write_text("old")
    with subprocess.Popen([sys.executable, "-c", code, path], cwd=ROOT, **pipes) as writer:
        writer.stdout.readline()
        assert len([*tmp_path.iterdir()]) == 2
        writer.terminate()
        assert writer.wait() == -signal.SIGTERM
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
