"""The Python and C files."""

import ast
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError
from fuzzyweb.exports import FORMATS
from fuzzyweb.rules.variables import NumberTarget
from tests.exports import engines
from tests.exports.books import BOOKS, book_called, book_of, number, rows_for


@pytest.mark.parametrize("engine", [engines.python, engines.gcc])
@pytest.mark.parametrize("name", BOOKS)
def test_the_program_predicts_as_the_book_does(name, engine, tmp_path):
    book = book_called(name)
    rows = rows_for(book, 150)
    engines.assert_agrees(book, rows, engine(book, rows, tmp_path), 1e-12)


def test_the_books_reach_their_clamps_and_thresholds():
    """Otherwise an export could leave either out, and still agree."""
    for name in ("amounts", "factors"):
        book = book_called(name)
        outputs = book.evaluate(engines.encoded(book, rows_for(book, 60)))
        assert outputs.min(axis=0).tolist() == [target.low for target in book.targets]
        assert outputs.max(axis=0).tolist() == [target.high for target in book.targets]
    for name in ("threshold", "sets in cases"):
        book = book_called(name)
        outputs = book.evaluate(engines.encoded(book, rows_for(book, 60)))
        assert (book.class_codes(outputs) != outputs.argmax(axis=1)).any()


def test_the_python_file_takes_rows_in_the_forms_that_the_book_does():
    book, model = book_called("mixed"), {}
    exec(book.export("python"), model)
    expected = pytest.approx(book.predict({"heat": np.nan, "origin": "usa", "load": 5e6})[0])

    assert model["predict"]({"load": "5e6", "origin": " USA", "heat": ""}) == expected
    assert model["predict"](pd.Series({"load": 5e6, "origin": "usa", "heat": pd.NA})) == expected
    assert model["predict"]([-200, "usa", "unused words", 5e6]) == expected
    assert model["COLUMNS"] == ["heat", "origin", "unused", "load"]
    with pytest.raises(KeyError, match="missing: load"):
        model["predict"]({"heat": 3, "origin": "usa"})
    with pytest.raises(ValueError, match="needs 4 values"):
        model["predict"]([1, 2])
    with pytest.raises(ValueError, match="heat must hold a number, not 'warm'"):
        model["predict"](["warm", "usa", 0, 5e6])


def test_hostile_names_never_become_python_code():
    tree = ast.parse(book_called("awkward").export("python"))
    assert "boom" not in {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def test_no_name_in_the_c_file_is_one_that_a_system_header_defines(tmp_path):
    headers = "#define _GNU_SOURCE\n#include <sys/inotify.h>\n#include <netinet/in.h>\n"
    macros = engines.run("gcc", "-dM", "-E", "-", feed=headers)
    names = [name.lower() for name in re.findall(r"#define IN_(\w+)", macros)]
    assert {"open", "access"} < set(names)
    book = book_of(map(number, [*names, "weight"]), [NumberTarget("y", 0, 1)], [], [0.5])
    engines.written(book, "c", tmp_path)
    check = f"int last[IN_WEIGHT == {len(names)} && OUT_Y == 0 ? 1 : -1];\n"
    (tmp_path / "main.c").write_text(f'{headers}#include "model.c"\n{check}')
    engines.run(*engines.GCC, "-fsyntax-only", tmp_path / "main.c")


@pytest.mark.parametrize("flag", ["-Ofast", "-ffast-math", "-ffinite-math-only"])
def test_c_does_not_compile_where_it_could_not_tell_a_blank(flag, tmp_path):
    command = ["gcc", "-fsyntax-only", engines.written(book_called("mixed"), "c", tmp_path), flag]
    assert b"cannot tell a blank" in subprocess.run(command, capture_output=True).stderr
    engines.run(*command, "-fno-fast-math")


@pytest.mark.parametrize("format", [name for name in FORMATS if not FORMATS[name].binary])
def test_a_renamed_term_and_each_category_are_in_the_file(format):
    text = book_called("mixed").export(format)
    assert re.search("very.hot", text)
    assert "Zürich" in text


def test_an_unknown_format_is_refused_with_the_known_ones():
    with pytest.raises(FuzzywebError, match="fll, fis, c, python, sql, xlsx"):
        book_called("mixed").export("java")
