"""Opening .fis and .fll files as people save them, and refusing those that are damaged."""

import contextlib
import random
import re

import numpy as np
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.file_format import fis, fll
from tests.rules.pump import (
    FIS,
    FLL,
    HUGE,
    ROWS,
    SUGENO_FIS,
    SUGENO_FLL,
    WIDE_ROWS,
    changed,
    ours,
)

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


@pytest.mark.parametrize("too_many", HUGE)
def test_a_huge_file_is_refused(too_many):
    with pytest.raises(FuzzywebError, match=r"limited to|is written as|not a number"):
        RuleBook.loads(HUGE[too_many]())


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
