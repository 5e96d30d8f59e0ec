"""Tables for the server's tests, and checks of a frame against the text that it prints."""

import io
import itertools
import zipfile

import numpy as np
import pandas as pd

from fuzzyweb import RuleBook
from fuzzyweb.data.table import PAGE_LIMITS
from fuzzyweb.rules.file_format.storage import MAX_BYTES, MAX_NESTING
from tests.web.client import MB, ROOT

FAN = (ROOT / "static/examples/fan.fis").read_text("utf-8")

VALVE = """Engine: valve
InputVariable: level
  range: 0 10
  term: low Ramp 4 0
  term: high Ramp 6 10
InputVariable: flow
  range: 0 1
  term: weak Ramp 1 0
  term: strong Bell 1 0.4 2
OutputVariable: opening
  range: 0 100
  defuzzifier: WeightedAverage
  default: nan
  term: shut Constant 0
  term: following Linear -5 40 60
RuleBlock:
  conjunction: AlgebraicProduct
  disjunction: Maximum
  rule: if level is low and flow is not weak then opening is following
  rule: if level is low and flow is weak then opening is shut with 0.5
  rule: if level is high then opening is shut
"""
"""A Sugeno system with no value where level is 4 to 6."""


def cars(n_rows=200):
    random = np.random.default_rng(0)
    weight, power = (
        random.uniform(800, 2400, n_rows).round(),
        random.uniform(50, 300, n_rows).round(),
    )
    origin = random.choice(["usa", "japan", "europe"], n_rows)
    mpg = 55 - weight / 80 - power / 40 - 8 * (origin == "usa") + random.normal(0, 0.5, n_rows)
    weight[::25] = np.nan
    return pd.DataFrame({"weight": weight, "power": power, "origin": origin, "mpg": mpg.round(1)})


def engines(n_rows=200, seed=0):
    """Load and speed go together, so a high load at a low speed is like no row."""
    random = np.random.default_rng(seed)
    load = random.uniform(1, 9, n_rows).round(1)
    speed, oil = load + random.normal(0, 0.4, n_rows), random.choice(["new", "old"], n_rows)
    heat = 50 + 4 * load + 10 * (oil == "old") + random.normal(0, 1, n_rows)
    return pd.DataFrame({"load": load, "speed": speed, "oil": oil, "heat": heat}).round(1)


def wave(n_rows, n_inputs):
    inputs = np.random.default_rng(0).random((n_rows, n_inputs))
    target = np.sin(4 * inputs[:, 0]) + inputs[:, 1] * inputs[:, 2]
    return pd.DataFrame(inputs).add_prefix("x").assign(y=target).round(5)


def fan_log(n_rows=300):
    """Rows from a fan whose words lie elsewhere than those of `FAN`."""
    random = np.random.default_rng(0)
    true = RuleBook.loads(
        FAN.replace("[16 25 34]", "[14 21 34]").replace("[35 60 80]", "[50 75 90]")
    )
    rows = pd.DataFrame(random.uniform([10, 0], [40, 100], (n_rows, 2)), columns=true.input_names)
    return rows.assign(fan_speed=true.predict(rows) + random.normal(0, 0.5, n_rows)).round(2)


def large_system(n_rules=2000):
    """A .fis file with five conditions in each rule, out of a grid of 3,125."""
    terms = [f"MF{n + 1}='t{n}':'trimf',[{n - 1} {n} {n + 1}]" for n in range(5)]
    variable = "\n".join(["[{}]\nName='{}'\nRange=[0 4]\nNumMFs=5", *terms])
    cells = itertools.islice(itertools.product(range(1, 6), repeat=5), n_rules)
    lines = [
        f"[System]\nName='large'\nType='mamdani'\nNumInputs=5\nNumOutputs=1\nNumRules={n_rules}",
        "AndMethod='min'\nOrMethod='max'\nImpMethod='min'\nAggMethod='max'",
        "DefuzzMethod='centroid'",
        *(variable.format(f"Input{n + 1}", f"x{n}") for n in range(5)),
        variable.format("Output1", "y"),
        "[Rules]",
        *(f"{' '.join(map(str, cell))}, {round(sum(cell) / 5)} (1) : 1" for cell in cells),
    ]
    return "\n".join(lines)


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def _swollen_workbook():
    file = io.BytesIO()
    pd.DataFrame({"a": [1, 2]}).to_excel(file)
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook,
        workbook.open("xl/worksheets/sheet2.xml", "w") as sheet,
    ):
        for _ in range(PAGE_LIMITS.unpacked_bytes // MB + 1):
            sheet.write(b" " * MB)
    return file.getvalue()


OVERSIZE = {
    "file": ("/table", "100 MB", lambda: b"1,2\n" * (PAGE_LIMITS.file_bytes // 4 + 1)),
    "rows": ("/table", "1,000,000 rows", lambda: b"a,b\n" + b"1,2\n" * 20_000_000),
    "columns": ("/table", "500 columns", lambda: (b"1," * 1_000_000 + b"1\n") * 20),
    "workbook": ("/table", "500 MB", _swollen_workbook),
    "model": ("/model", "10 MB", lambda: b" " * (MAX_BYTES + 1)),
    "nesting": ("/model", f"{MAX_NESTING} levels", lambda: b"[" * MB),
}
"""For each limit: the route, the words that name it, and a body past it."""


def printed_book(tab):
    """A model made from nothing but the text on the screen."""
    return RuleBook.parse(tab.state["book"]["text"])


def planes(grid):
    return np.frombuffer(grid["cells"], np.uint8).reshape(3, -1).astype(int)


def assert_surface_is_the_printed_book(tab):
    data, view, grid = (tab.state[section] for section in ("data", "view", "surface"))
    inputs = {variable["name"]: variable for variable in data["inputs"]}
    middles = {}
    for name, cells in ((view["y"], grid["height"]), (view["x"], grid["width"])):
        if variable := inputs.get(name):
            edges = np.linspace(variable.get("low", 0), variable.get("high", 1), cells + 1)
            middles[name] = variable.get("categories") or (edges[1:] + edges[:-1]) / 2
    rows = pd.MultiIndex.from_product(middles.values(), names=middles).to_frame(index=False)
    rows = rows.assign(**{name: at for name, at in view["at"].items() if name not in middles})
    book, shown = printed_book(tab), planes(grid)
    outputs = book.evaluate(book.encode(rows))
    if data["classes"]:
        shares = outputs.max(axis=1)
        np.testing.assert_allclose(outputs[np.arange(len(rows)), shown[1]], shares)
    else:
        output = data["outputs"][view["output"]]
        shares = (outputs[:, view["output"]] - output["low"]) / (output["high"] - output["low"])
    np.testing.assert_allclose(shown[0], 255 * shares.clip(0, 1), atol=0.51)


def sales(n_months=120, seed=0):
    """Only dates and a number, which has a trend and a season."""
    months = pd.date_range("2001-01", periods=n_months, freq="MS")
    noise = np.random.default_rng(seed).normal(0, 2, n_months)
    sold = 100 + 3 * np.arange(n_months) + 30 * (months.month == 12) + noise
    return pd.DataFrame({"when": months.strftime("%Y-%m-%d"), "sold": sold.round(1)})


def shops():
    frames = [sales(60, seed).assign(shop=shop) for seed, shop in enumerate(["east", "west"])]
    frames[1]["sold"] += 1000
    return pd.concat(frames, ignore_index=True)[["when", "shop", "sold"]]


def leaky():
    """`refunded` is the target under another name, and `size` says nothing."""
    random = np.random.default_rng(0)
    is_bad = random.random(200) < 0.5
    columns = {"size": random.uniform(0, 9, 200).round(2), "refunded": is_bad * 1}
    return pd.DataFrame(columns).assign(outcome=np.where(is_bad, "bad", "good"))
