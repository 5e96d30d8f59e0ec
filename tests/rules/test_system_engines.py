"""A .fis or .fll file gives the numbers that engines which are not ours give."""

import re
from itertools import product

import numpy as np
import pytest

from fuzzyweb import RuleBook
from fuzzyweb.rules.file_format import fis, fll
from fuzzyweb.rules.operators import CHOICES
from fuzzyweb.rules.shapes import SHAPES
from tests.exports import engines
from tests.rules.pump import FIS, FLL, HOLE, ROWS, SUGENO_FIS, SUGENO_FLL, WIDE_ROWS, changed, ours


def saved(text, folder):
    path = folder / ("pump.fis" if "[System]" in text else "pump.fll")
    path.write_text(text)
    return path


def test_the_tipper_gives_the_numbers_in_matlab_s_manual():
    book = RuleBook.parse("""
        IF service IS poor OR food IS rancid THEN tip IS cheap
        IF service IS good THEN tip IS average
        IF service IS excellent OR food IS delicious THEN tip IS generous
        SYSTEM mamdani
        INPUT service: range 0 to 10
          TERM poor: gaussian 0, 1.5
          TERM good: gaussian 5, 1.5
          TERM excellent: gaussian 10, 1.5
        INPUT food: range 0 to 10
          TERM rancid: trapezoid 0, 0, 1, 3
          TERM delicious: trapezoid 7, 9, 10, 10
        OUTPUT tip: range 0 to 30
          TERM cheap: triangle 0, 5, 10
          TERM average: triangle 10, 15, 20
          TERM generous: triangle 20, 25, 30
    """)
    for each in (book, RuleBook.loads(book.export("fis"))):
        tips = each.predict(np.array([[2, 1], [4, 5], [7, 8]]))
        assert tips.round(4).tolist() == [7.0169, 14.4585, 20.3414]


FLL_TERMS = [
    *("Triangle 1 4 6", "Triangle 0 0 5", "Triangle 5 10 10", "Triangle 3 3 3", "Ramp 3 7"),
    *("Trapezoid -2 1 3 7", "Trapezoid 4 4 7 7", "Trapezoid -inf -inf 2 6", "Ramp 6 2"),
    *("SShape 2 8", "ZShape 1 9", "ZShape 3 3", "PiShape 0 3 5 9", "PiShape 0 6 4 9"),
    *("Gaussian 6 1.5", "GaussianProduct 3 1 5 2", "GaussianProduct 6 1 4 2", "Bell 5 2 3"),
    *("Bell 5 -2 0.7", "Sigmoid 4 -1.5", "SigmoidDifference 2 3 2 7", "SigmoidProduct 3 2 -4 8"),
]
FIS_TERMS = {
    **{"trimf": "1 4 6", "trapmf": "-2 1 3 7", "smf": "2 8", "zmf": "1 9", "pimf": "0 3 5 9"},
    **{"gaussmf": "1.5 6", "gauss2mf": "1 3 2 5", "gbellmf": "2 3 5", "sigmf": "-1.5 4"},
    **{"dsigmf": "3 2 3 7", "psigmf": "2 3 -4 8"},
}
VALUES = np.arange(-4, 14.1, 0.25)


def test_every_shape_agrees_with_pyfuzzylite_at_its_corners_and_beyond_the_range(tmp_path):
    """Each output is the strength of one rule, and so the membership of one term."""
    numbered = list(enumerate(FLL_TERMS))
    output = "range: 0 1\ndefuzzifier: WeightedSum\ndefault: 0\nterm: one Constant 1\n"
    text = (
        "Engine: shapes\nInputVariable: v\nrange: 0 10\n"
        + "".join(f"term: t{n} {term}\n" for n, term in numbered)
        + "".join(f"OutputVariable: y{n}\n{output}" for n, _ in numbered)
        + "RuleBlock:\nactivation: General\n"
        + "".join(f"rule: if v is t{n} then y{n} is one\n" for n, _ in numbered)
    )
    assert {type(term) for term in RuleBook.loads(text).inputs[0].terms} == {*SHAPES.values()}
    expected = engines.pyfuzzylite_file(saved(text, tmp_path), VALUES[:, None])
    assert ours(text, VALUES[:, None]) == pytest.approx(expected, abs=1e-12)


def fis_term(shape, numbers):
    text = changed(FIS, "'smf',[2 3.5]", f"'{shape}',[{numbers}]")
    return RuleBook.loads(text).inputs[1].terms[0]


def test_every_fis_shape_takes_its_numbers_in_matlab_s_order(tmp_path):
    calls = "; ".join(f"{shape}(-4:0.25:14, [{numbers}])" for shape, numbers in FIS_TERMS.items())
    expected = engines.octave_script(f"dlmwrite(stdout, [{calls}], ' ', 'precision', 17)", tmp_path)
    found = [fis_term(*term).membership(VALUES) for term in FIS_TERMS.items()]
    assert np.array(found) == pytest.approx(expected, abs=1e-12)
    # Octave lacks these two.
    assert {native.name for native in fis.SHAPES.values()} - {*FIS_TERMS} == {"linsmf", "linzmf"}
    at = np.array([1, 2, 3, 6, 7.0])
    assert fis_term("linsmf", "2 6").membership(at).tolist() == [0, 0, 0.25, 1, 1]
    assert fis_term("linzmf", "2 6").membership(at).tolist() == [1, 1, 0.75, 0, 0]


@pytest.mark.parametrize(
    ("conjunction", "disjunction", "implication"),
    [("Minimum", "Maximum", "Minimum"), ("AlgebraicProduct", "AlgebraicSum", "AlgebraicProduct")],
)
def test_every_operator_and_defuzzifier_agrees_with_pyfuzzylite(
    conjunction, disjunction, implication, tmp_path
):
    """There is an output for each aggregation with each defuzzifier."""
    aggregations = [word for word, norm in fll.NORMS.items() if norm in CHOICES["aggregation"]]
    pairs = list(product(aggregations, [word for word in fll.DEFUZZIFIERS if "Weight" not in word]))
    head, output, block = re.split("(?=OutputVariable|RuleBlock)", FLL)
    outputs = (
        changed(output, "flow", f"flow{n}", "Maximum", aggregation, "Centroid", defuzzifier)
        for n, (aggregation, defuzzifier) in enumerate(pairs)
    )
    block = changed(
        block,
        *("conjunction: Minimum", f"conjunction: {conjunction}", "Maximum", disjunction),
        *("implication: Minimum", f"implication: {implication}"),
    )
    every = " and ".join(rf"flow{n} is \1" for n in range(len(pairs)))
    text = head + "".join(outputs) + re.sub(r"flow is (\w+)", every, block)
    expected = engines.pyfuzzylite_file(saved(text, tmp_path), WIDE_ROWS)
    for found, column, (_, word) in zip(ours(text, WIDE_ROWS).T, expected.T, pairs, strict=True):
        # Its bisector is the point nearest to half the area, and ours the first to reach it.
        step = 40 / 50 * (word == "Bisector")
        assert found == pytest.approx(column, abs=step + 1e-9, nan_ok=True), word


@pytest.mark.parametrize("engine", [engines.fuzzylite, engines.pyfuzzylite_file])
@pytest.mark.parametrize(
    "text",
    [
        FLL,
        changed(FLL, "default: nan", "default: 99\n  lock-range: true", "false", "true"),
        changed(SUGENO_FLL, "default: nan", "default: 3\n  lock-previous: true"),
        changed(SUGENO_FLL, "WeightedAverage", "WeightedSum", "0.75", "4", "nan", "-1"),
        changed(SUGENO_FLL, "level is low and rain is not heavy", "level is any"),
    ],
    ids=["blank", "clamps", "keeps previous", "sum", "any"],
)
def test_a_fll_file_gives_fuzzylite_s_numbers_where_no_rule_fires_too(text, engine, tmp_path):
    rows = np.array([HOLE, *WIDE_ROWS])
    expected = engine(saved(text, tmp_path), rows)
    assert ours(text, rows) == pytest.approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize(
    "text",
    [
        FIS,
        changed(FIS, "'min'", "'prod'", "'max'", "'probor'", "'min'", "'prod'", "'max'", "'sum'"),
        changed(FIS, "AggMethod='max'", "AggMethod='probor'"),
        *(changed(FIS, "centroid", word) for word in ("mom", "som", "lom")),
        SUGENO_FIS,
        changed(SUGENO_FIS, "wtaver", "wtsum"),
    ],
    ids=["centroid", "products", "probor", "mom", "som", "lom", "wtaver", "wtsum"],
)
def test_a_fis_file_gives_octave_s_numbers_on_matlab_s_points(text, tmp_path):
    expected = engines.octave_as_matlab(saved(text, tmp_path), ROWS)
    assert ours(text, ROWS) == pytest.approx(expected, abs=1e-9)


def test_som_and_lom_go_by_size_as_matlab_s_manual_says():
    """The top of the only term that fires runs from -8 to -2."""
    text = changed(FIS, "[10 50]", "[-10 0]", "'gaussmf',[4 18]", "'trapmf',[-9 -8.05 -1.95 -1]")
    found = [ours(changed(text, "centroid", word), ROWS[:1]).item() for word in ("som", "lom")]
    assert found == pytest.approx([-2, -8])


@pytest.mark.parametrize(
    ("text", "value"), [(FIS, 30), (SUGENO_FIS, 30), (FLL, np.nan)], ids=["fis", "sugeno", "fll"]
)
def test_where_no_rule_fires_the_row_is_flagged_and_gets_the_format_s_value(text, value):
    book = RuleBook.loads(text)
    assert ours(text, [HOLE]).item() == pytest.approx(value, nan_ok=True)
    assert book.is_uncovered(np.array([HOLE, ROWS[0]], float)).tolist() == [True, False]
