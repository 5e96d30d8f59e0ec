"""Programs that are not ours run each export, as the file's own comments tell a person to."""

import io
import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from typing import NamedTuple

import duckdb
import ironcalc
import numpy as np
import openpyxl
import pandas as pd
import pytest

from fuzzyweb.exports import FORMATS, export
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, NumberInput
from tests.exports import postgres


class Answers(NamedTuple):
    """`outputs` are (rows, targets or classes). A format may have no `labels` or `uncovered`."""

    outputs: np.ndarray
    labels: list | None = None
    uncovered: list | None = None


def run(*command, feed="", cwd=None):
    done = subprocess.run(
        command, input=feed, capture_output=True, encoding="utf-8", timeout=300, cwd=cwd
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout[:500]
    return done.stdout


def written(book, format, folder):
    path = folder / f"model{FORMATS[format].suffix}"
    content = export(book, format)
    path.write_bytes(content if FORMATS[format].binary else content.encode())
    return path


def encoded(book, rows):
    return book.encode(rows, warn=False)


def errors(book, rows, outputs):
    """Each row's largest error, as a share of the target's range."""
    expected, outputs = book.results(encoded(book, rows)), np.asarray(outputs, float)
    assert outputs.shape == expected.shape
    are_blank = np.isnan(outputs) & np.isnan(expected)
    return np.where(are_blank, 0, np.abs(outputs - expected) / book.spans).max(axis=1)


def flags(book, rows):
    """The library warns of an unseen category, where an export has only its flag."""
    values = encoded(book, rows)
    places = [book.place_of(v.name) for v in book.used_inputs if isinstance(v, CategoryInput)]
    return (book.is_uncovered(values) | (values[:, places] == UNSEEN).any(axis=1)).tolist()


def assert_agrees(book, rows, answers, tolerance):
    assert errors(book, rows, answers.outputs).max() < tolerance
    if book.class_target and answers.labels is not None:
        assert answers.labels == book.decide(book.evaluate(encoded(book, rows))).tolist()
    if answers.uncovered is not None:
        assert answers.uncovered == flags(book, rows)


_PYTHON_CALLER = """
import json, runpy, sys
model = runpy.run_path(sys.argv[1])
calls = [model[name] for name in ("predict", "uncovered", "probabilities") if name in model]
print(json.dumps([[call(row) for call in calls] for row in json.load(sys.stdin)]))
"""


def python(book, rows, folder):
    """With no package installed."""
    path, feed = written(book, "python", folder), json.dumps(rows.to_dict("records"))
    answers = json.loads(run(sys.executable, "-I", "-S", "-c", _PYTHON_CALLER, path, feed=feed))
    predicted, uncovered, *probabilities = map(list, zip(*answers, strict=True))
    outputs = [list(row.values()) for row in probabilities[0]] if probabilities else predicted
    return Answers(np.reshape(outputs, (len(rows), -1)), predicted, uncovered)


GCC = ("gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror")


def gcc(book, rows, folder):
    def value(variable, place, cell):
        if not isinstance(variable, CategoryInput):
            return repr(cell).replace("nan", "NAN").replace("inf", "INFINITY")
        escaped = "".join(f"\\x{byte:02x}" for byte in str(cell).encode())
        return f"fuzzyweb_code({place}, " + ("NULL)" if cell is None else f'"{escaped}")')

    written(book, "c", folder)
    table = ",\n".join(
        "{" + ", ".join(map(value, book.inputs, range(len(row)), row)) + "}"
        for row in rows.itertuples(index=False)
    )
    label = "fuzzyweb_classes[fuzzyweb_likeliest(outputs)]" if book.class_target else '""'
    (folder / "main.c").write_text(f"""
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
    run(*GCC, folder / "main.c", "-o", folder / "main", "-lm")
    lines = [line.split() for line in run(folder / "main").splitlines()]
    classes = book.class_target.classes if book.class_target else ()
    by_name = dict(zip(book.output_names, classes, strict=False))
    return Answers(
        np.array([line[1:-1] for line in lines], float),
        [by_name.get(bytes.fromhex(line[-1][1:]).decode()) for line in lines],
        [line[0] == "1" for line in lines],
    )


def last_values(book, rows):
    """(rows, targets): what each change is added to, filled but not clamped, or else 0."""
    values = np.zeros((len(rows), len(book.targets)))
    for place, name in book.last_values.items():
        variable = book.input(name)
        values[:, place] = (
            rows[name].replace([*variable.missing_codes], np.nan).fillna(variable.fill)
        )
    return values


def prepared_for_fll(book, rows):
    lasts = last_values(book, rows)[:, list(book.last_values)]
    return np.column_stack([prepared(book, rows, clamp=False), lasts])


def prepared(book, rows, clamp):
    """Blanks are filled and words are codes. Then come the inputs that say a number was blank."""
    values = encoded(book, rows)
    asked = {c.input for rule in book.rules for c in rule.conditions if c.terms == ("",)}
    blanks = []
    for column, variable in zip(values.T, book.inputs, strict=True):
        if isinstance(variable, NumberInput):
            blanks += [variable.is_blank(column)] * (variable.name in asked)
            column[:] = variable.cleaned(column) if clamp else variable.filled(column)
    return np.column_stack([values, *blanks])


def fuzzylite(path, values):
    data = path.with_suffix(".fld")
    np.savetxt(data, values, fmt="%.17g")
    options = ["-dheader", "false", "-dinputs", "false", "-decimals", "15"]
    printed = run(
        "fuzzylite", "-i", path, "-if", path.suffix[1:], "-of", "fld", "-d", data, *options
    )
    return np.loadtxt(io.StringIO(printed), ndmin=2)


def fuzzylite_fll(book, rows, folder):
    outputs = fuzzylite(written(book, "fll", folder), prepared_for_fll(book, rows))
    return Answers(outputs[:, -len(book.output_names) :])


def pyfuzzylite_file(path, values):
    from fuzzylite import FllImporter  # the quick tests run without it

    engine, outputs = FllImporter().from_file(path), []
    for row in np.asarray(values).tolist():
        for variable, value in zip(engine.input_variables, row, strict=True):
            variable.value = value
        with np.errstate(all="ignore"):  # it divides 0 by 0 where no rule fires
            engine.process()
        outputs.append([variable.value.item() for variable in engine.output_variables])
    return np.array(outputs, float)


def pyfuzzylite(book, rows, folder):
    outputs = pyfuzzylite_file(written(book, "fll", folder), prepared_for_fll(book, rows))
    return Answers(outputs[:, -len(book.output_names) :])


def octave_script(script, folder):
    """The table of numbers that it prints."""
    options = ["--no-init-file", "--no-history", "--quiet", "--eval"]
    printed = run("octave-cli", *options, f"pkg load fuzzy-logic-toolkit\n{script}", cwd=folder)
    return np.loadtxt(io.StringIO(printed), ndmin=2)


def octave_as_matlab(path, values):
    """Octave has another name for probor, and takes a centroid by the trapezoid rule. So that one
    sum is taken here, over Octave's union, as MATLAB's manual gives it."""
    np.savetxt(path.with_name("rows.txt"), values, fmt="%.17g")
    script = f"""
        warning("off", "Octave:deprecated-syntax");
        fis = readfis("{path.name}");
        fis.orMethod = strrep(fis.orMethod, "probor", "algebraic_sum");
        fis.aggMethod = strrep(fis.aggMethod, "probor", "algebraic_sum");
        for row = load("rows.txt")'
          [y, ~, ~, union] = evalfis(row', fis, 101);
          for n = 1:numel(y) * strcmp(fis.defuzzMethod, "centroid")
            x = linspace(fis.output(n).range(1), fis.output(n).range(2), 101);
            y(n) = x * union(:, n) / sum(union(:, n));
          end
          printf("%.17g ", y); printf("\\n");
        end
    """
    return octave_script(script, path.parent)


def octave(book, rows, folder):
    """Runs the two lines that the file's opening comment gives for Octave."""
    text = written(book, "fis", folder).read_text("utf-8")
    call, result = re.search(r"^% +(y = .*) in Octave\n% +\w+ = (.*)$", text, re.MULTILINE).groups()
    np.savetxt(folder / "rows.txt", prepared(book, rows, clamp=True), fmt="%.17g")
    np.savetxt(folder / "lasts.txt", last_values(book, rows), fmt="%.17g")
    script = f"""
        read = readfis("model.fis"); readfis = @(name) read;
        lasts = load("lasts.txt"); n = 0;
        for row = load("rows.txt")'
          last = lasts(++n, :);
          row = row'; {call}; printf("%.17g ", {result}); printf("\\n");
        end
    """
    return Answers(octave_script(script, folder))


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def query_sqlite(query, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE inputs ({', '.join(map(_quoted, rows.columns))})")
        cells = rows.astype(object).where(rows.notna(), None).to_numpy().tolist()
        database.executemany(f"INSERT INTO inputs VALUES ({','.join('?' * rows.shape[1])})", cells)
        return pd.read_sql(query, database)


def query_duckdb(query, rows):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        plain = rows.set_axis([f"c{n}" for n in range(rows.shape[1])], axis="columns")
        names = ", ".join(f"c{n} AS {_quoted(name)}" for n, name in enumerate(rows.columns))
        database.register("plain", plain)
        database.execute(f"CREATE TABLE inputs AS SELECT {names} FROM plain")
        return database.execute(query).df()


_POSTGRES_TYPES = {"f": "double precision", "i": "bigint", "b": "boolean"}


def query_postgres(query, rows):
    database = postgres.connection()
    with database.transaction(force_rollback=True), database.cursor() as cursor:
        types = (_POSTGRES_TYPES.get(dtype.kind, "text") for dtype in rows.dtypes)
        columns = (f"{_quoted(name)} {kind}" for name, kind in zip(rows, types, strict=True))
        cursor.execute(f"CREATE TABLE inputs ({', '.join(columns)})")
        with cursor.copy("COPY inputs FROM STDIN") as copy:
            for cells in rows.astype(object).where(rows.notna(), None).to_numpy().tolist():
                copy.write_row(cells)
        return pd.DataFrame(cursor.execute(query), columns=[c.name for c in cursor.description])


QUERIES = [query_sqlite, query_duckdb, pytest.param(query_postgres, marks=pytest.mark.postgres)]


def sql_outputs(book, table):
    """They come first, after any class."""
    start = int(bool(book.class_target))
    return table.iloc[:, start : start + len(book.output_names)]


def sql_answers(book, table):
    labels = table[f"predicted_{book.result_names[0]}"].tolist()
    outputs = sql_outputs(book, table).to_numpy(float)
    return Answers(outputs, labels, table["uncovered"].astype(bool).tolist())


def libreoffice(book, rows, folder):
    """The sheet Predict with each row alone in it. A cell may be a number and its format."""
    workbook = openpyxl.load_workbook(written(book, "xlsx", folder))
    sheet, paths = workbook["Predict"], [folder / f"{n}.xlsx" for n in range(len(rows))]
    sheet.delete_rows(3, sheet.max_row)
    line = {heading.value: cell for heading, cell in zip(sheet[1], sheet[2], strict=True)}
    for path, row in zip(paths, rows, strict=True):
        for name, cell in row.items():
            pair = cell if isinstance(cell, tuple) else (cell, "General")
            line[name].value, line[name].number_format = pair
        workbook.save(path)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *paths], check=True, capture_output=True, timeout=600)
    for path in paths:
        calculated = openpyxl.load_workbook(folder / "out" / path.name, data_only=True)
        yield dict(zip(*calculated["Predict"].iter_rows(max_row=2, values_only=True), strict=True))


class Workbook:
    """The workbook open in IronCalc."""

    def __init__(self, book, folder):
        self.book = book
        self.model = ironcalc.load_from_xlsx(str(written(book, "xlsx", folder)), "en", "UTC")
        self.sheets = [sheet["name"] for sheet in self.model.get_worksheets_properties()]

    def cells(self, name, n_rows=None):
        """A sheet's values, line by line."""
        sheet = self.sheets.index(name)
        _, last_row, _, last_column = self.model.get_sheet_dimensions(sheet)
        return [
            [self.model.get_cell_value(sheet, row, column + 1) for column in range(last_column)]
            for row in range(1, (n_rows or last_row) + 1)
        ]

    def type(self, name, row, column, value):
        """Rows and columns count from 0."""
        place = (self.sheets.index(name), row + 1, column + 1)
        if isinstance(value, bool):
            self.model.update_cell_with_bool(*place, value)
        elif isinstance(value, str):
            self.model.update_cell_with_text(*place, value)
        elif pd.isna(value):
            self.model.clear_cell_contents(*place)
        else:
            self.model.update_cell_with_number(*place, value)

    def predict(self, rows, columns=None):
        """The sheet Predict, after these columns of the rows are pasted at its first input."""
        first = 1 if self.book.class_target else len(self.book.targets)
        if columns is None:
            headings = self.cells("Predict", 1)[0]
            columns = (
                headings[first : headings.index("doubts")]
                if self.book.schema.columns
                else self.book.columns
            )
        for row, cells in enumerate(rows.reindex(columns=columns).to_numpy(object), start=1):
            for column, cell in enumerate(cells, start=first):
                self.type("Predict", row, column, cell)
        self.model.evaluate()
        headings, *lines = self.cells("Predict", len(rows) + 1)
        return pd.DataFrame(lines, columns=headings)

    def answers(self, rows):
        table, book = self.predict(rows), self.book
        kind = "probability_" if book.class_target else "predicted_"
        outputs = table.loc[:, table.columns.str.startswith(kind)]
        outputs = outputs.where(outputs != "").to_numpy(float)
        uncovered = table["doubts"].str.contains("far outside|No rule covers|infinite|unseen")
        return Answers(outputs, table.iloc[:, 0].tolist(), uncovered.tolist())
