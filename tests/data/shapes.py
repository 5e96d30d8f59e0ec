"""One small table, and the ways in which people and programs save it."""

import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd


def homes(n_rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "city": np.resize(["Zürich", "New York", "São Paulo"], n_rows),
            "área": random.uniform(20, 200, n_rows).round(1),
            "income": random.integers(900, 90_000, n_rows),
            "change": random.normal(0, 3, n_rows).round(2),
            "price": random.uniform(500, 9000, n_rows).round(2),
        }
    )
    frame.loc[4, "change"] = np.nan
    return frame


def saved(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def styled(rows, number_format):
    """A workbook in which the numbers below the first row have this format."""
    book = openpyxl.load_workbook(io.BytesIO(workbook(sheet=rows)))
    for row in book.active.iter_rows(min_row=2):
        for cell in row:
            cell.number_format = number_format
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def rows_of(frame):
    return [list(frame.columns), *frame.astype(object).where(frame.notna(), None).values.tolist()]


def each_line(text, form):
    return "".join(f"{form.format(line)}\n" for line in text.splitlines())


def with_line(text, place, line):
    lines = text.splitlines()
    return "\n".join([*lines[:place], line, *lines[place:], ""])


def spelled(frame, form, marks=",."):
    """With each number written by `form`, and `marks` for thousands and decimals."""
    table = str.maketrans(dict(zip(",.", marks, strict=True)))
    numbers = frame.select_dtypes("number").map(
        lambda value: form.format(value).translate(table), na_action="ignore"
    )
    return frame.assign(**numbers)


def spaced(frame, separator=" ", **options):
    text = saved(frame, sep="\x1f", na_rep="?", **options).replace("\x1f", separator)
    return text.replace("New York", '"New York"').replace("São Paulo", '"São Paulo"')


def aligned(frame):
    cells = [[str(cell) for cell in row] for row in [frame.columns, *frame.values]]
    return "".join("".join(cell.ljust(12) for cell in row) + "\n" for row in cells)


def totals(frame, label):
    return [label, *frame.iloc[:, 1:].sum().round(2)]


def german(frame, **options):
    return saved(frame, sep=";", decimal=",", **options)


def line(cells, separator=","):
    return separator.join(map(str, cells)) + "\n"


RULE = "+------+------+"

SHAPES = {
    "commas": saved,
    "semicolons": lambda f: saved(f, sep=";"),
    "tabs": lambda f: saved(f, sep="\t"),
    "bars": lambda f: saved(f, sep="|"),
    "a space after each comma": lambda f: saved(f).replace(",", ", "),
    "spaces around each comma": lambda f: saved(f).replace(",", " , "),
    "single spaces": spaced,
    "runs of spaces": lambda f: each_line(spaced(f, "   "), "  {} "),
    "spaces and tabs": lambda f: spaced(f, "  ").replace('"  ', '"\t').replace("h  ", "h\t"),
    "aligned columns": aligned,
    "spaces and decimal commas": lambda f: spaced(f, decimal=","),
    "decimal commas": german,
    "tabs and decimal commas": lambda f: saved(f, sep="\t", decimal=","),
    "quoted decimal commas": lambda f: saved(f, decimal=","),
    "thousands": lambda f: saved(spelled(f, "{:,}")),
    "German thousands": lambda f: saved(spelled(f, "{:,}", ".,"), sep=";"),
    "French thousands": lambda f: saved(spelled(f, "{:,}", "\u202f,"), sep=";"),
    "Swiss thousands": lambda f: saved(spelled(f, "{:,}", "'."), sep=";"),
    "currency": lambda f: saved(spelled(f, "${:,}")).replace("$-", "-$"),
    "exponents": lambda f: saved(spelled(f, "{:.8E}")),
    "a typeset minus": lambda f: saved(f).replace("-", "−"),
    "everything quoted": lambda f: saved(f, quoting=csv.QUOTE_ALL),
    "single quotes": lambda f: saved(f, quoting=csv.QUOTE_NONNUMERIC, quotechar="'"),
    "whole lines quoted": lambda f: each_line(saved(f), '"{}"'),
    "a declared separator": lambda f: "sep=;\n" + saved(f, sep=";"),
    "Windows line ends": lambda f: saved(f, lineterminator="\r\n"),
    "old Mac line ends": lambda f: saved(f, lineterminator="\r"),
    "doubled line ends": lambda f: saved(f, lineterminator="\r\r\n"),
    "no last line end": lambda f: saved(f).rstrip(),
    "a DOS end mark": lambda f: saved(f) + "\x1a",
    "a byte-order mark": lambda f: saved(f).encode("utf-8-sig"),
    "UTF-16": lambda f: saved(f, sep="\t").encode("utf-16"),
    "UTF-16 without a mark": lambda f: saved(f).encode("utf-16-le"),
    "Windows-1252": lambda f: german(f).encode("cp1252"),
    **{f"{blank} for blank": lambda f, b=blank: saved(f, na_rep=b) for blank in "?-."},
    **{f"{b} for blank": lambda f, b=b: german(f, na_rep=b) for b in ("NA", "#N/A", "NULL")},
    "a title": lambda f: "Homes sold\n" + saved(f),
    "a title with commas": lambda f: "Homes, by city, 2024\n\n" + german(f),
    "a padded title": lambda f: "Homes sold,,,,\n,,,,\n" + saved(f),
    "a title above spaces": lambda f: "Homes\n\n" + spaced(f),
    "export details": lambda f: "Device,A7\nRate,100\nDate,2024-01-05\n\n" + saved(f),
    "comments": lambda f: "# a, b, c, d, e\n" * 250 + with_line(saved(f), 3, "# moved"),
    "NumPy's commented header": lambda f: "# " + spaced(f),
    "a row of units": lambda f: with_line(saved(f), 1, ",m²,EUR,%,EUR"),
    "a row of groups": lambda f: "Place,Size,Money,,\n" + saved(f),
    "empty rows": lambda f: "\n\n" + with_line(saved(f), 3, ",,,,") + " \n,,,,\n\n",
    "empty columns": lambda f: each_line(saved(f), ",{},,"),
    "a separator after each row": lambda f: each_line(saved(f), "{},").replace(",\n", "\n", 1),
    "two files joined": lambda f: saved(f[:6]) + "\ufeff" + saved(f[6:]),
    "two padded files joined": lambda f: each_line(saved(f[:6]) + saved(f[6:]), "{},"),
    "totals": lambda f: saved(f) + line(totals(f, "Total")),
    "totals under another name": lambda f: saved(f) + line(totals(f, "All cities")),
    "unlabelled totals": lambda f: german(f) + line(totals(f, ""), ";").replace(".", ","),
    "a summary": lambda f: saved(f) + "Mean,1,2,3,4\nStd dev,1,2,3,4\n".replace("M", "\nM"),
    "footnotes": lambda f: saved(f) + "\nSource: the land registry, 2024 edition\nDraft,,,,\n",
    "Markdown": lambda f: with_line(each_line(saved(f, sep="|"), "| {} |"), 1, "|:--|--:|"),
    "a database shell": lambda f: (
        f"{RULE}\n{with_line(each_line(saved(f, sep='|'), '|{}|'), 1, RULE)}{RULE}\n(12 rows)\n"
    ),
    "a row of dashes for units": lambda f: with_line(saved(f), 1, "-,-,-,-,-"),
    "units spelled out": lambda f: with_line(saved(f), 1, "text,metres,euros,percent,euros"),
    "units of any name": lambda f: with_line(saved(f), 1, "town,acres,francs,points,crowns"),
    "subtotals": lambda f: (
        saved(f[:6])
        + line(totals(f[:6], "Subtotal"))
        + saved(f[6:], header=False)
        + line(totals(f[6:], "Subtotal"))
        + line(totals(f, "Grand total"))
    ),
    "a last sentence": lambda f: saved(f) + "Figures are provisional until June\n",
    "a form above": lambda f: "Site,north,Shift,late,checked\nOven,two\n" + saved(f),
    "a form just above": lambda f: "Site,north,Shift,late,checked\n" + saved(f),
    "a wider block above": lambda f: (
        "Station,Number,Height,Slope,Owner,Built\nHilltop,4471,320,12,council,1990\n"
        + each_line(saved(f), "{},")
    ),
    "details with units": lambda f: "Rate,100\nGain,3\nDepth,7\nSlope,2\n" + saved(f),
    "statistics": lambda f: (
        saved(f)
        + "".join(line([s, *f.iloc[:, 1:].agg(s).round(4)]) for s in ("min", "max", "mean"))
    ),
    "a source line": lambda f: saved(f) + "Source: the land registry\n",
    "gzip": lambda f: gzip.compress(german(f).encode("cp1252"), mtime=0),
    "Parquet": lambda f: f.to_parquet(),
    "Parquet with an index": lambda f: f.set_index("city").to_parquet(),
    "xlsx": lambda f: workbook(homes=rows_of(f)),
    "xlsx off the corner": lambda f: workbook(
        homes=[[], [None, "Homes sold"], [], *([None, *row] for row in rows_of(f))]
    ),
    "xlsx with totals": lambda f: workbook(homes=[*rows_of(f), [], totals(f, "Total")]),
    "xlsx behind a sheet of notes": lambda f: workbook(notes=[["Read me"]], homes=rows_of(f)),
    "xlsx with numbers as text": lambda f: workbook(homes=rows_of(spelled(f, "{}", ".,"))),
    "xlsx with whole lines in one column": lambda f: workbook(
        homes=[[line] for line in saved(f).splitlines()]
    ),
}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content
