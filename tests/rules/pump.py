"""One small controller as a .fis file and as a .fll file, and ways to vary it."""

import numpy as np

from fuzzyweb import RuleBook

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


HUGE = {
    "spaces": lambda: FIS + " " * 10_000_000,
    "lines": lambda: FIS + "\n" * 60_000,
    "numbers in a rule": lambda: FIS + "1 " * 1_000_000,
    "quotes in a name": lambda: changed(FIS, "'low'", "'" + "':'',[" * 300_000),
    "digits": lambda: changed(FIS, "[0 4]", f"[0 {'1' * 5_000_000}x]"),
    "declared inputs": lambda: changed(FIS, "NumInputs=2", "NumInputs=1e6"),
    "declared terms": lambda: changed(FIS, "NumMFs=2", "NumMFs=5000"),
    "rules": lambda: FLL + "  rule: if level is low then flow is slow\n" * 10_000,
    "conditions": lambda: (
        FLL + f"  rule: if {'level is low and ' * 400_000} rain is heavy then flow is slow"
    ),
    "terms": lambda: changed(FLL, "  term: low", "  term: t Ramp 0 1\n" * 1000 + "  term: low"),
    "inputs": lambda: "InputVariable: x\n" * 40_000,
}
