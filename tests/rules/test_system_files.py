"""Opening .fis and .fll files, and running them as engines that are not ours do."""

import contextlib
import random
import re
import time
from itertools import product

import numpy as np
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.file_format import fis, fll
from fuzzyweb.rules.operators import CHOICES
from fuzzyweb.rules.shapes import SHAPES
from tests.exports import engines

FIS = """\
[System]
Name='pump'
Type='mamdani'
Version=2.0
NumInputs=2
NumOutputs=1
NumRules=3
AndMethod='min'
OrMethod='max'
ImpMethod='min'
AggMethod='max'
DefuzzMethod='centroid'

[Input1]
Name='level'
Range=[0 10]
NumMFs=2
MF1='low':'trapmf',[-1 0 1 4]
MF2='high':'trimf',[6 9 12]

[Input2]
Name='rain'
Range=[0 4]
NumMFs=1
MF1='heavy':'smf',[2 3.5]

[Output1]
Name='flow'
Range=[10 50]
NumMFs=2
MF1='slow':'gaussmf',[4 18]
MF2='fast':'trimf',[25 43 55]

[Rules]
1 -1, 1 (1) : 1
2 1, 2 (0.75) : 2
2 -1, -2 (0.25) : 1
"""
FLL = """\
Engine: pump
InputVariable: level
  range: 0 10
  lock-range: false
  term: low Trapezoid -1 0 1 4
  term: high Triangle 6 9 12
InputVariable: rain
  range: 0 4
  term: heavy SShape 2 3.5
OutputVariable: flow
  range: 10 50
  aggregation: Maximum
  defuzzifier: Centroid 50
  default: nan
  term: slow Gaussian 18 4
  term: fast Triangle 25 43 55
RuleBlock: rules
  conjunction: Minimum
  disjunction: Maximum
  implication: Minimum
  activation: General
  rule: if level is low and rain is not heavy then flow is slow
  rule: if level is high or rain is heavy then flow is fast with 0.75
  rule: if level is high and rain is not heavy then flow is slow
"""


def changed(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text


SUGENO_FIS = changed(
    FIS,
    *("mamdani", "sugeno", "centroid", "wtaver", "'gaussmf',[4 18]", "'constant',[18]"),
    *("'trimf',[25 43 55]", "'linear',[1.5 -2 30]", "-1, -2", "-1, 1", "'max'\nDef", "'sum'\nDef"),
)
SUGENO_FLL = changed(
    FLL,
    *("aggregation: Maximum", "aggregation: none", "Centroid 50", "WeightedAverage"),
    *("Gaussian 18 4", "Constant 18", "Triangle 25 43 55", "Linear 1.5 -2 30"),
)
HOLE = [5, 1]
ROWS = np.array([[0.5, 0.2], [2.5, 2.7], [3.3, 3.1], [7, 2.4], [8.2, 3], [10, 0], [5, 4]])
WIDE_ROWS = np.array([*ROWS, HOLE, [-0.5, -3], [11, 9], [30, 1]])


def ours(text, rows):
    book = RuleBook.loads(text)
    return book.results(book.encode(np.asarray(rows, float), warn=False))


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


REFUSALS = [
    (FIS, "'mamdani'", "'tsukamoto'", "mamdani or sugeno"),
    (FIS, "AndMethod='min'", "AndMethod='einstein_product'", "conjunction is min or prod"),
    (FIS, "AggMethod='max'", "AggMethod='own'", "aggregation is max or sum or probor"),
    (FIS, "'centroid'", "'wtaver'", "mamdani defuzzifier is centroid or"),
    (FIS, "NumInputs=2", "NumInputs=3", r"no \[Input3\]"),
    (FIS, "NumInputs=2", "NumInputs=0", "at least one input"),
    (FIS, "NumRules=3", "NumRules=2", "NumRules is 2, but the file has 3"),
    (FIS, "NumRules=3", "NumRules=2.5", "whole number"),
    (FIS, "NumRules=3", "NumRules=1e9", "limited to 10,000 rules"),
    (FIS, "NumMFs=1", "NumMFs=2", "NumMFs is 2, but 1 terms"),
    (FIS, "Version=2.0", "name='again'", "appears twice"),
    (FIS, "[Input2]", "[Input1]", "appears twice"),
    (FIS, "Version=2.0", "Version 2", "not a line of a .fis file"),
    (FIS, "[0 4]", "[4 0]", "from low to high"),
    (FIS, "[0 4]", "[0 2 4]", "two finite numbers"),
    (FIS, "[10 50]", "[10 Inf]", "two finite numbers"),
    (FIS, "'smf'", "'mine'", "shape 'mine'"),
    (FIS, "[2 3.5]", "[2 3.5 7]", "smf needs 2 numbers, not 3"),
    (FIS, "[2 3.5]", "[2 3.5s]", "'3.5s' is not a number"),
    (FIS, "[2 3.5]", "[2 NaN]", "'NaN' is not a number"),
    (FIS, "[6 9 12]", "[9 6 12]", "must not fall"),
    (FIS, "[4 18]", "[0 18]", "width above zero"),
    (FIS, "MF1='low'", "MF3='low'", "out of order"),
    (FIS, "'heavy':", "'heavy'", "A term is written as"),
    (FIS, "2 1, 2", "3 1, 2", "no term number 3"),
    (FIS, "2 1, 2", "2.2 1, 2", "hedge"),
    (FIS, "2 1, 2", "2, 1 2", "a number for each input and output"),
    (FIS, "2 1, 2", "0 0, 2", "needs a condition"),
    (FIS, "2 1, 2", "2 1, 0", "say something of an output"),
    (FIS, "(0.75)", "(-1)", "weight must be from 0"),
    (FIS, "[System]", "% fuzzyweb Input1: sideways\n[System]", "'sideways' does not fit"),
    (FIS, "[System]", "% fuzzyweb Output1: points 1\n[System]", "2 to 10,000 points"),
    (FIS, "[System]", '% fuzzyweb Input1: name "open\n[System]', "not a JSON string"),
    (SUGENO_FIS, "'constant'", "'trimf'", "Tsukamoto or hybrid"),
    (SUGENO_FIS, "[1.5 -2 30]", "[1.5 30]", "needs 3 numbers"),
    (SUGENO_FIS, "2 1, 2", "2 1, -2", "NOT needs a fuzzy set"),
    (FLL, "SShape 2 3.5", "Spike 2 3.5", "shape 'Spike'"),
    (FLL, "SShape 2 3.5", "SShape 2 3.5 0.5", "has a height"),
    (FLL, "SShape 2 3.5", "Ramp 2 2", "two different numbers"),
    (FLL, "-1 0 1 4", "-1 2 1 4", "must not fall"),
    (FLL, "InputVariable: rain", "InputVariable: level", "a name of its own"),
    (FLL, "lock-range: false", "enabled: false", "enabled is true"),
    (FLL, "lock-range: false", "colour: red", "does not belong here"),
    (FLL, "lock-range: false", "range: 0 1", "appears twice"),
    (FLL, "range: 10 50", "range: -inf inf", "two finite ends"),
    (FLL, "Centroid 50", "Centroid 1000000", "2 to 10,000 points"),
    (FLL, "conjunction: Minimum", "conjunction: EinsteinProduct", "Minimum or AlgebraicProduct"),
    (FLL, "General", "Highest 2", "activation is General"),
    (FLL, "is low", "is very low", "'very' is a hedge"),
    (FLL, "is high or", "is high and level is low or", "mixes and with or"),
    (FLL, "if level is low", "if flow is slow", "feeds a rule"),
    (FLL, "is low", "is shallow", "no term shallow"),
    (FLL, "flow is fast", "flow is not fast", "not is a hedge"),
    (FLL, "Engine: pump", "# fuzzyweb flow: ends 0 60\nEngine: pump", "'ends 0 60' does not fit"),
    (FLL, "Engine: pump", "# fuzzyweb rain.heavy: shape rising 1 2\nEngine:", "does not fit"),
    (SUGENO_FLL, "Constant 18", "Function level * 2", "no formulas"),
    (SUGENO_FLL, "WeightedAverage", "WeightedAverage Tsukamoto", "Tsukamoto"),
]


@pytest.mark.parametrize(("text", "old", "new", "cause"), REFUSALS, ids=lambda part: part[:20])
def test_a_refusal_names_its_line_and_its_cause(text, old, new, cause):
    line = text[: text.index(old)].count("\n") + 1
    with pytest.raises(FuzzywebError, match=f"^Line {line}: .*{cause}"):
        RuleBook.loads(changed(text, old, new))


@pytest.mark.parametrize("text", [FIS, FLL], ids=["fis", "fll"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.rstrip().encode(),
        lambda text: ("\t" + text.replace("\n", "  \n\n\t").replace(" ", "  ")).encode(),
        lambda text: ("# by me\n" + text.replace("\n", "\n# range: [0 1]\n")).encode(),
    ],
    ids=["CRLF", "CR", "BOM", "UTF-16", "no last break", "spacing", "comments"],
)
def test_a_file_opens_however_an_editor_saved_it(text, save):
    assert RuleBook.loads(save(text), "pump.txt") == RuleBook.loads(text)


@pytest.mark.parametrize(
    "changes",
    [
        ("[System]", "% $Revision: 1.1 $\n[System]", "Version=2.0\n", ""),
        ("[6 9 12]", "[6 9 12 0]", "[2 3.5]", "[2 3.5 0 0]"),
        ("[6 9 12]", "[ 6.000, 9e0, +12. ]", "Name='rain'", "name = 'rain'", "',[2", "' , [2"),
        ("2 1, 2 (0.75) : 2", "2.000 1.000 , 2.000 (0.750):2"),
        ("'mamdani'", "'Mamdani'", "[Rules]", "[rules]"),
    ],
)
def test_a_fis_file_opens_as_other_programs_and_people_write_it(changes):
    assert RuleBook.loads(changed(FIS, *changes)) == RuleBook.loads(FIS)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ("niveau élevé", "pluie très légère", "débit")),
        ("cp1254", ("sıcaklık", "yağış miktarı", "akış hızı")),
        ("cp1251", ("уровень воды", "дождь", "расход")),
        ("utf-8", ("水位", "l'été", "débit")),
    ],
)
def test_names_keep_their_spaces_and_letters(encoding, names):
    text = changed(FIS, "level", names[0], "rain", names[1], "flow", names[2])
    book = RuleBook.loads(text.encode(encoding))
    assert (*book.input_names, *book.output_names) == names


def test_a_repeated_name_is_made_distinct_and_changes_no_number():
    text = changed(FIS, "'high'", "'low'", "'rain'", "'level'", "'fast'", "'slow'")
    assert RuleBook.loads(text).input_names == ("level", "level_2")
    assert ours(text, ROWS).tolist() == ours(FIS, ROWS).tolist()


def test_a_range_may_be_written_with_pi():
    rain = RuleBook.loads(changed(FIS, "[0 4]", "[-pi/4 3*pi/2]")).inputs[1]
    assert (rain.low, rain.high) == pytest.approx((-np.pi / 4, 1.5 * np.pi))


@pytest.mark.parametrize("text", [FIS, SUGENO_FIS], ids=["mamdani", "sugeno"])
def test_a_fis_file_cut_anywhere_is_refused(text):
    for end in range(len(text.rstrip())):
        with pytest.raises(FuzzywebError):
            RuleBook.loads(text[:end], "pump.fis")


def test_a_cut_fll_file_opens_only_if_it_ends_with_a_whole_statement():
    """FLL counts nothing, and people leave out the last line break."""
    rules, opened = RuleBook.loads(FLL).rules, {}
    for end in range(len(FLL)):
        with contextlib.suppress(FuzzywebError):
            opened[FLL[:end].rstrip()] = RuleBook.loads(FLL[:end], "pump.fll").rules
    at_line_ends = {text: own for text, own in opened.items() if FLL[len(text)] == "\n"}
    assert list(at_line_ends.values()) == [rules[:count] for count in range(4)]
    within_a_line = [text.rpartition("flow is ")[2] for text in opened if text not in at_line_ends]
    assert within_a_line == ["fast", "fast with 0", "fast with 0.", "fast with 0.7"]


@pytest.mark.parametrize(
    "text",
    [
        lambda: FIS + " " * 10_000_000,
        lambda: FIS + "\n" * 60_000,
        lambda: FIS + "1 " * 1_000_000,
        lambda: changed(FIS, "'low'", "'" + "':'',[" * 300_000),
        lambda: changed(FIS, "[0 4]", f"[0 {'1' * 5_000_000}x]"),
        lambda: changed(FIS, "NumInputs=2", "NumInputs=1e6"),
        lambda: changed(FIS, "NumMFs=2", "NumMFs=5000"),
        lambda: FLL + "  rule: if level is low then flow is slow\n" * 10_000,
        lambda: FLL + f"  rule: if {'level is low and ' * 400_000} rain is heavy then flow is slow",
        lambda: changed(FLL, "  term: low", "  term: t Ramp 0 1\n" * 1000 + "  term: low"),
        lambda: "InputVariable: x\n" * 40_000,
    ],
)
def test_a_huge_file_is_refused_at_once(text):
    content, start = text(), time.process_time()
    with pytest.raises(FuzzywebError, match=r"limited to|is written as|not a number"):
        RuleBook.loads(content)
    assert time.process_time() - start < 2


N_MUTANTS = 300
PIECES = [
    *("0", "-1", "2", "0.5", "1e308", "-1e100", "1e-320", "inf", "-inf", "nan", "pi", "99999", ""),
    *("'", '"', "[", "]", "(", ",", ":", "#", "%", "\n", "\0", "é", "\u2028", "ı", "_", "BLANK"),
    *("any", "not", "and", "or", "then", "with", "true", "none", "linear", "sugeno", "IF", "x y"),
    *fis.DEFUZZIFIERS,
    *fll.DEFUZZIFIERS,
    *(native.name for native in (*fis.SHAPES.values(), *fll.SHAPES.values())),
]


def mutated(text, chance):
    for _ in range(chance.randint(1, 2)):
        by_line = chance.random() < 0.25
        parts = re.findall(r".*\n" if by_line else r"(?s)-?[\d.]+|\w+|.", text)
        at = chance.choice(
            [n for n, part in enumerate(parts) if part.strip(" \n:=',[]") or n % 7 == 0]
        )
        other = chance.choice(parts if by_line or chance.random() < 0.3 else PIECES)
        if re.fullmatch(r"-?[\d.]+", parts[at]) and chance.random() < 0.7:
            other = chance.choice(PIECES[:12])
        parts[at] = chance.choice([other, other, parts[at] + other, ""])
        text = "".join(parts)
    return text


def with_our_comments(format):
    text = changed(str(RuleBook.loads(FIS)), "centroid, 101", "clamped, last of maximum, 31")
    return RuleBook.parse(changed(text, "IS 30", "IS 12", "blank 5", "blank 1")).export(format)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "original",
    [FIS, SUGENO_FIS, FLL, SUGENO_FLL, with_our_comments("fis"), with_our_comments("fll")],
    ids=["fis", "sugeno fis", "fll", "sugeno fll", "our fis", "our fll"],
)
def test_a_damaged_file_is_refused_or_opens_as_a_whole_book(original, tmp_path):
    chance, n_opened = random.Random(0), 0
    for _ in range(N_MUTANTS):
        text = mutated(original, chance)
        try:
            book = RuleBook.loads(text, "pump.fis" if "[System]" in original else "pump.fll")
        except FuzzywebError:
            continue
        n_opened += 1
        rows = book.encode(np.resize(WIDE_ROWS, (11, len(book.inputs))), warn=False)
        predicted = book.predictions(rows)
        assert np.isfinite(predicted[~book.in_hole(rows)]).all(), text
        book.save(tmp_path / "model.json")
        assert RuleBook.load(tmp_path / "model.json") == book, text
        for again in (RuleBook.parse(str(book)), RuleBook.loads(book.export("fll"))):
            assert again.predictions(rows) == pytest.approx(predicted, nan_ok=True), text
    assert N_MUTANTS / 20 < n_opened < N_MUTANTS * 0.8
