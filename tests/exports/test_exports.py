"""Each export is run by a program that is not ours, and must give the book's own numbers."""

import ast
import functools
import io
import json
import re
import subprocess
import sys

import numpy as np
import pytest

from fuzzyweb import FuzzywebError
from fuzzyweb.exports import FORMATS
from fuzzyweb.rules.variables import CategoryInput, NumberInput
from tests.exports.books import BOOKS, rows_for

TOLERANCE = 1e-4
EVERY_BOOK = pytest.mark.parametrize("name", BOOKS)


@functools.cache
def case(name):
    book = BOOKS[name]()
    return book, rows_for(book)


def run(*command, feed=""):
    done = subprocess.run(command, input=feed, capture_output=True, encoding="utf-8", timeout=60)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout[:500]
    return done.stdout


def errors(book, rows, outputs):
    """Each row's largest error, as a share of the target's range."""
    expected = book.evaluate(book.encode(rows))
    assert np.shape(outputs) == expected.shape
    spans = 1 if book.class_target else np.array([t.high - t.low for t in book.targets])
    return (np.abs(outputs - expected) / spans).max(axis=1)


def run_fuzzylite(path, book, rows, clamp):
    """With blanks filled and words as codes, as the file's opening comment asks."""
    prepared = book.encode(rows)
    for values, variable in zip(prepared.T, book.inputs, strict=True):
        if isinstance(variable, NumberInput):
            values[:] = variable.cleaned(values) if clamp else variable.filled(values)
    data = path.with_suffix(".fld")
    np.savetxt(data, prepared, fmt="%.17g")
    options = ["-dheader", "false", "-dinputs", "false", "-decimals", "15"]
    printed = run(
        "fuzzylite", "-i", path, "-if", path.suffix[1:], "-of", "fld", "-d", data, *options
    )
    return np.loadtxt(io.StringIO(printed), ndmin=2)


def written(book, format, folder):
    path = folder / f"model{FORMATS[format].suffix}"
    path.write_text(book.export(format), "utf-8")
    return path


@EVERY_BOOK
def test_fuzzylite_runs_the_fll_file_and_clamps_by_itself(name, tmp_path):
    book, rows = case(name)
    outputs = run_fuzzylite(written(book, "fll", tmp_path), book, rows, clamp=False)
    assert errors(book, rows, outputs).max() < TOLERANCE


# fuzzylite takes numbers within 1e-6 as equal, so it cannot judge the tiny book's terms.
FIS_BOOKS = pytest.mark.parametrize("name", [name for name in BOOKS if name != "tiny"])


@FIS_BOOKS
def test_fuzzylite_runs_the_fis_file_to_within_the_votes_it_skips(name, tmp_path):
    book, rows = case(name)
    outputs = run_fuzzylite(written(book, "fis", tmp_path), book, rows, clamp=True)
    weights = np.array([[rule.weight] for rule in book.all_rules])
    votes = book.strengths(book.encode(rows)) * weights
    skipped = np.where(votes < 1e-6, votes, 0).sum(axis=0) / votes.sum(axis=0)
    # Leaving out a share of the votes moves an average by at most that share of its values' spread.
    reach = np.outer(skipped + 1e-9, np.ptp(book.consequents, axis=0))
    assert (np.abs(outputs - book.evaluate(book.encode(rows))) <= reach + 1e-12).all()
    well_covered = votes.sum(axis=0) > 0.05
    assert errors(book, rows, outputs)[well_covered].max(initial=0) < TOLERANCE


@FIS_BOOKS
def test_the_fis_file_is_exact_everywhere_once_no_vote_is_skipped(name, tmp_path):
    book, rows = case(name)
    path = written(book, "fis", tmp_path)
    weight = re.compile(r"\((\S+)\) : 1$", re.MULTILINE)
    text = path.read_text("utf-8")
    assert all(0 < float(value) <= 1 for value in weight.findall(text)), "MATLAB's limit"
    path.write_text(weight.sub(lambda match: f"({float(match[1]) * 1e9}) : 1", text), "utf-8")
    assert errors(book, rows, run_fuzzylite(path, book, rows, clamp=True)).max() < 1e-8


def c_value(variable, place, cell):
    if not isinstance(variable, CategoryInput):
        return "NAN" if np.isnan(cell) else repr(cell)
    text = "NULL" if cell is None else '"' + "".join(f"\\x{b:02x}" for b in cell.encode()) + '"'
    return f"fuzzyweb_code({place}, {text})"


@EVERY_BOOK
def test_gcc_compiles_the_c_file_without_a_warning_and_it_predicts(name, tmp_path):
    book, rows = case(name)
    rows = rows[:150]
    written(book, "c", tmp_path)
    table = ",\n".join(
        "{" + ", ".join(map(c_value, book.inputs, range(len(row)), row)) + "}"
        for row in rows.itertuples(index=False)
    )
    label = "fuzzyweb_classes[fuzzyweb_likeliest(outputs)]" if book.class_target else '""'
    (tmp_path / "main.c").write_text(f"""
        #include <stdio.h>
        #include "model.c"
        int main(void) {{
            double outputs[FUZZYWEB_OUTPUTS], rows[][FUZZYWEB_INPUTS] = {{{table}}};
            for (int row = 0; row < {len(rows)}; row++) {{
                printf("%d", fuzzyweb_predict(rows[row], outputs));
                for (int n = 0; n < FUZZYWEB_OUTPUTS; n++) printf(" %.17g", outputs[n]);
                printf(" x");
                for (const char *c = {label}; *c; c++) printf("%02x", (unsigned char)*c);
                printf("\\n");
            }}
        }}\n""")
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run("gcc", *flags, tmp_path / "main.c", "-o", tmp_path / "main", "-lm")
    lines = [line.split() for line in run(tmp_path / "main").splitlines()]

    assert errors(book, rows, np.array([line[1:-1] for line in lines], float)).max() < 1e-12
    assert [line[0] == "1" for line in lines] == book.uncovered(rows).tolist()
    if book.class_target:
        labels = [bytes.fromhex(line[-1][1:]).decode() for line in lines]
        assert labels == [str(label) for label in book.predict(rows)]


PYTHON_CALLER = """
import json, runpy, sys
model = runpy.run_path(sys.argv[1])
calls = [model[name] for name in ("predict", "uncovered", "probabilities") if name in model]
print(json.dumps([[call(row) for call in calls] for row in json.load(sys.stdin)]))
"""


@EVERY_BOOK
def test_the_python_file_predicts_with_no_package_installed(name, tmp_path):
    book, rows = case(name)
    path = written(book, "python", tmp_path)
    feed = json.dumps(rows.to_dict("records"))
    answers = json.loads(run(sys.executable, "-I", "-S", "-c", PYTHON_CALLER, path, feed=feed))
    predicted, uncovered, *probabilities = zip(*answers, strict=True)

    assert list(uncovered) == book.uncovered(rows).tolist()
    if book.class_target:
        assert list(predicted) == book.predict(rows).tolist()
        predicted = [list(row.values()) for row in probabilities[0]]
    assert errors(book, rows, np.reshape(predicted, (len(rows), -1))).max() < 1e-12


def test_the_python_file_reads_rows_as_the_book_does():
    book, _ = case("mixed")
    model = {}
    exec(book.export("python"), model)
    expected = book.predict({"heat": np.nan, "origin": "usa", "load": 5e6})[0]

    assert model["predict"]({"load": "5e6", "origin": " USA", "heat": ""}) == pytest.approx(
        expected
    )
    assert model["predict"]([-200, "usa", None, 5e6]) == pytest.approx(expected)
    with pytest.raises(KeyError, match="missing: load"):
        model["predict"]({"heat": 3, "origin": "usa"})
    with pytest.raises(ValueError, match="needs 4 values"):
        model["predict"]([1, 2])


def test_hostile_names_never_become_python_code():
    tree = ast.parse(case("awkward")[0].export("python"))
    assert "boom" not in {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


@pytest.mark.parametrize("format", FORMATS)
def test_a_renamed_term_and_the_code_of_each_word_are_in_the_file(format):
    text = case("mixed")[0].export(format)
    assert re.search("very.hot", text)
    assert "Zürich" in text


def test_an_unknown_format_is_refused_with_the_known_ones():
    with pytest.raises(FuzzywebError, match="fll, fis, c, python"):
        case("mixed")[0].export("java")
