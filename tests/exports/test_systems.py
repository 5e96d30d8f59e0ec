"""Mamdani, Sugeno and linear books in every format, and back again."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules import shapes
from fuzzyweb.rules.file_format import fis, fll
from fuzzyweb.rules.file_format.reading import Native
from fuzzyweb.rules.terms import Triangle
from tests.exports import books, engines
from tests.exports.systems import MAMDANI, SUGENO, SYSTEMS, grid, rows_for, shaped, system_called

NOT_FOR_FIS = {
    "sum and average": "one defuzzifier for all its outputs, and this book has wtsum and wtaver",
    "two defuzzifiers": "one defuzzifier for all its outputs, and this book has mom and centroid",
    "two aggregations": "one aggregation for all its outputs, and this book has sum and max",
    "input twice": "names one term of each input, and rule 6 needs more",
    "heavy and clipped": "no weight above 1",
}
# Other tools go by sign, and each has its own way to pick a bisector among the points.
DIFFER_AS_FLL = ["smallest of maximum", "largest of maximum", "bisector"]


def reopened(book, format):
    return RuleBook.loads(book.export(format), f"model.{format}")


def assert_reopens_the_same(book, again, rows):
    """The file takes categories as codes, and further inputs for IS BLANK."""
    values = engines.prepared(book, rows, clamp=False)
    values[:, : len(book.inputs)] = engines.encoded(book, rows)
    outputs = again.results(engines.encoded(again, values))
    assert engines.errors(book, rows, outputs).max() < 1e-12
    assert again.input_names[: len(book.inputs)] == book.input_names


def test_the_systems_reach_their_holes_and_clamps():
    """Otherwise an export could leave either out, and still agree."""
    for name in ("sum", "keeps previous", "midpoints"):
        book = system_called(name)
        holes = book.holes(engines.encoded(book, rows_for(book)))
        assert ((holes.mean(axis=0) > 0.02) & (holes.mean(axis=0) < 0.9)).all()
    for name in ("sum", "linear"):
        book = system_called(name)
        scores = book.scores(engines.encoded(book, rows_for(book)))
        assert scores[0][scores[0] > book.outputs[0].high].size


@pytest.mark.parametrize("engine", [engines.python, engines.gcc])
@pytest.mark.parametrize("name", SYSTEMS)
def test_the_program_predicts_and_flags_as_the_system_does(name, engine, tmp_path):
    book = system_called(name)
    rows = rows_for(book)
    engines.assert_agrees(book, rows, engine(book, rows, tmp_path), 1e-12)


@pytest.mark.parametrize("engine", [engines.python, engines.gcc])
def test_a_thousand_rules_work_each_membership_out_once(engine, tmp_path):
    book = grid(5, 4)
    rows = rows_for(book, 30)
    engines.assert_agrees(book, rows, engine(book, rows, tmp_path), 1e-12)
    assert book.export("c").count("x[IN_X0] - ") == 2 * 4, "two edges for each term"


def test_long_rules_and_sums_still_compile(tmp_path):
    long_rule = f"IF {' OR '.join(['x IS t1', 'x IS t2'] * 150)} THEN y IS 3\n"
    book = shaped("sugeno", ["gaussian 2, 1", "gaussian 5, 2", "sigmoid 20, 1"])
    book = RuleBook.parse(long_rule + str(book))
    book = replace(book, rules=(*book.rules, *[replace(book.rules[1], number=0)] * 4000))
    rows = rows_for(book, 20)[:5]
    engines.assert_agrees(book, rows, engines.python(book, rows, tmp_path), 1e-12)


@pytest.mark.parametrize("name", SUGENO)
def test_the_query_predicts_and_flags_as_the_system_does(name, query):
    book = system_called(name)
    rows = rows_for(book)
    table = query(book.export("sql"), rows)
    engines.assert_agrees(book, rows, engines.sql_answers(book, table), 1e-9)


def test_sqlite_gives_a_system_no_prediction_for_a_word_among_numbers():
    book = system_called("sugeno")
    table = engines.query_sqlite(book.export("sql"), rows_for(book)[:2].assign(heat=["1", "n/k"]))
    assert table["predicted_fan"].isna().tolist() == [False, True]


@pytest.mark.parametrize("name", SUGENO)
def test_the_workbook_predicts_and_flags_as_the_system_does(name, tmp_path):
    book = system_called(name)
    rows = rows_for(book, 60)[-60:]
    engines.assert_agrees(book, rows, engines.Workbook(book, tmp_path).answers(rows), 1e-9)


@pytest.mark.parametrize(
    ("name", "sheet", "old", "new"),
    [("sugeno", "Terms", 0.9, 0.2), ("sugeno", "Terms", -3, -1.5), ("linear", "Rules", 0.01, 0.03)],
)
def test_a_slope_or_a_corner_can_be_changed_in_the_workbook(name, sheet, old, new, tmp_path):
    book = system_called(name)
    rows, workbook = (
        rows_for(book, 30).assign(heat=np.linspace(-3, 10, 60)),
        engines.Workbook(book, tmp_path),
    )
    rows = rows[list(book.columns)]
    row, column = np.argwhere(np.array(workbook.cells(sheet), object) == old)[0]
    workbook.type(sheet, row, column, new)
    answers = workbook.answers(rows)
    assert engines.errors(book, rows, answers.outputs).max() > 1e-3
    edited = RuleBook.parse(str(book).replace(f" {old}", f" {new}", 1))
    engines.assert_agrees(edited, rows, answers, 1e-9)


@pytest.mark.parametrize("format", ["sql", "xlsx"])
def test_mamdani_is_refused_where_a_union_cannot_be_sampled(format):
    with pytest.raises(FuzzywebError, match=r"cannot hold Mamdani rules.* centroid\. Export C"):
        system_called("centroid").export(format)


@pytest.mark.parametrize("name", [name for name in SYSTEMS if name not in DIFFER_AS_FLL])
def test_pyfuzzylite_runs_the_fll_file(name, tmp_path):
    book = system_called(name)
    rows = rows_for(book, 60)
    engines.assert_agrees(book, rows, engines.pyfuzzylite(book, rows, tmp_path), 1e-9)


@pytest.mark.parametrize(
    "name", [*SUGENO, "centroid", "products", "midpoints", "not", "mamdani shapes"]
)
def test_fuzzylite_runs_the_fll_file(name, tmp_path):
    book = system_called(name)
    rows = rows_for(book)
    engines.assert_agrees(book, rows, engines.fuzzylite_fll(book, rows, tmp_path), 1e-5)


@pytest.mark.parametrize(
    "name",
    [
        *("sugeno", "sum", "smooth sugeno shapes", "linear", "centroid", "mean of maximum"),
        *("first of maximum", "products", "heavy", "not", "smooth mamdani shapes"),
    ],
)
def test_octave_runs_the_fis_file(name, tmp_path):
    """It stops at a value beyond the range, and where no rule fires."""
    book = system_called(name)
    rows = rows_for(book)
    for variable in book.inputs:
        if hasattr(variable, "low"):
            rows[variable.name] = rows[variable.name].clip(variable.low, variable.high)
    rows = rows[~book.in_hole(engines.encoded(book, rows))][:8]
    path = engines.written(book, "fis", tmp_path)
    scores = engines.octave_as_matlab(path, engines.prepared(book, rows, clamp=True))
    assert engines.errors(book, rows, book.outputs_of(scores.T)).max() < 1e-12


@pytest.mark.parametrize("way", ["fis fis", "fis fll", "fll fll", "fll fis"])
@pytest.mark.parametrize("name", SYSTEMS)
def test_a_file_opened_and_exported_again_predicts_the_same(name, way):
    book = again = system_called(name)
    if name == "linear":  # FLL writes a table for categories that are not neighbours
        book = again = RuleBook.parse(str(book).replace("ONE OF a, c", "ONE OF a, b"))
    if name in NOT_FOR_FIS and "fis" in way:
        with pytest.raises(FuzzywebError, match=f"{NOT_FOR_FIS[name]}.* Export FLL instead"):
            reopened(book, way[:3]).export(way[4:])
        return
    for format in way.split():
        again = reopened(again, format)
        assert_reopens_the_same(book, again, rows_for(book))
        assert again.output_names == book.output_names


@pytest.mark.parametrize(
    ("name", "format"),
    [
        *product(
            ("mixed", "classes", "edited", "awkward", "only a start", "peaks"), ("fis", "fll")
        ),
        *(("amounts", "fis"), ("sets in cases", "fis"), ("tiny", "fll")),
    ],
)
def test_effects_and_cases_open_again(name, format):
    book = books.book_called(name)
    assert_reopens_the_same(book, reopened(book, format), books.rows_for(book))


OWN_FIS = """\
[System]
Name='fuzzyweb'
Type='mamdani'
Version=2.0
NumInputs=2
NumOutputs=1
NumRules=3
AndMethod='prod'
OrMethod='max'
ImpMethod='min'
AggMethod='sum'
DefuzzMethod='som'

[Input1]
Name='température réelle'
Range=[-5 40.5]
NumMFs=3
MF1='très chaud':'linsmf',[20 35]
MF2='NB':'trimf',[-5 -5 15]
MF3='nb':'trimf',[-5 -5 15]

[Input2]
Name='max'
Range=[0 0.0001]
NumMFs=2
MF1='unused':'gauss2mf',[1e-05 2e-05 3e-05 4e-05]
MF2='1':'trapmf',[0 1e-05 2e-05 9e-05]

[Output1]
Name='débit (l/s)'
Range=[-1 2]
NumMFs=2
MF1='fort':'gbellmf',[0.5 2 1.5]
MF2='l'arrêt':'dsigmf',[5 -0.5 4 0.5]

[Rules]
3 0, 2 (1) : 1
1 -2, 1 (0.25) : 2
2 2, -1 (1) : 1
"""


def test_a_fis_file_is_saved_again_as_its_owner_wrote_it():
    assert RuleBook.loads(OWN_FIS.encode("cp1252")).export("fis") == OWN_FIS


def test_names_that_fll_cannot_spell_come_back():
    book = RuleBook.loads(OWN_FIS)
    again = reopened(book, "fll")
    assert "InputVariable: temperature_reelle\n" in book.export("fll")
    assert again.output_names == book.output_names
    assert_reopens_the_same(book, again, rows_for(book))


def test_the_comments_say_what_other_tools_will_do_differently():
    text = system_called("midpoints").export("fis")
    for words in ("101 points of an output", "middle of the range", "previous value", "its range"):
        assert words in text.partition("[System]")[0]
    assert "som and lom go by size" in system_called("first of maximum").export("fis")
    assert "fuzzylite goes by sign" in system_called("smallest of maximum").export("fll")


@pytest.mark.parametrize("name", [name for name in MAMDANI if "st of maximum" in name])
@pytest.mark.parametrize("span", ["-10 to -1", "0 to 12"])
def test_to_one_side_of_zero_each_format_has_the_defuzzifier(name, span, tmp_path):
    book = RuleBook.parse(str(system_called(name)).replace("-10 to 12", span))
    assert "defuzzifier " not in book.export("fis") + book.export("fll").partition("Engine")[0]
    assert_reopens_the_same(book, reopened(book, "fis"), rows_for(book))
    assert_reopens_the_same(book, reopened(book, "fll"), rows_for(book))


@pytest.mark.parametrize("high", [0.7, 30, 60, 99.9, 1234.5])
def test_a_vertical_edge_at_the_end_of_an_output_is_within_the_midpoints(high):
    text = f"""IF x IS all THEN y IS all\nSYSTEM mamdani\nINPUT x: range 0 to 1
        TERM all: falling 0, 2
        OUTPUT y: range 0.1 to {high}\nTERM all: triangle 0.1, 0.1, {high}"""
    written = RuleBook.parse(text).export("fll")
    points = RuleBook.loads(written[written.index("Engine") :]).outputs[0].grid
    assert 0.1 <= points[0] < 0.1 + 1e-9
    assert high - 1e-9 < points[-1] <= high


@pytest.fixture
def cosine():
    class Cosine(shapes.Shape):
        word, legend = "cosine", "one wave of width w around c"
        labels, roles = ("c", "w"), ("place", "width")

        def equation(self, x, *n):
            return 0.5 + 0.5 * np.cos(2 * np.pi * np.minimum(np.abs((x - n[0]) / n[1]), 0.5))

    yield Cosine
    del shapes.SHAPES["cosine"]


@pytest.mark.parametrize("form", ["sugeno", "mamdani"])
def test_a_new_shape_is_one_class_and_a_line_in_each_table(form, cosine, tmp_path, monkeypatch):
    book = shaped(form, ["cosine 2, 9", "cosine 7, 8", "triangle -9, 5, 30", "cosine 5, 3"])
    rows = rows_for(book, 30).clip(lower=-5)
    book.save(tmp_path / "model.json")
    assert RuleBook.parse(str(book)) == RuleBook.load(tmp_path / "model.json") == book
    for engine in (engines.python, engines.gcc, engines.pyfuzzylite):
        engines.assert_agrees(book, rows, engine(book, rows, tmp_path), 1e-12)
    if form == "sugeno":
        table = engines.query_sqlite(book.export("sql"), rows)
        engines.assert_agrees(book, rows, engines.sql_answers(book, table), 1e-12)
        engines.assert_agrees(book, rows, engines.Workbook(book, tmp_path).answers(rows), 1e-12)

    assert "term: t0 Function " in book.export("fll")
    assert_reopens_the_same(book, reopened(book, "fll"), rows)
    with pytest.raises(FuzzywebError, match="no shape for the term t0 of x, a cosine"):
        book.export("fis")

    monkeypatch.setitem(fll.SHAPES, cosine, Native("Cosine", (0, 1)))
    monkeypatch.setitem(fis.SHAPES, cosine, Native("cosinemf", (0, 1)))
    assert "term: t0 Cosine 2 9\n" in book.export("fll")
    engines.assert_agrees(book, rows, engines.pyfuzzylite(book, rows, tmp_path), 1e-12)
    for format in ("fis", "fll"):
        assert reopened(book, format).inputs == book.inputs


def test_a_learned_term_with_its_own_profile_is_exported_too(tmp_path):
    class Smooth(Triangle):
        @staticmethod
        def profile(z):
            z = np.clip(z, 0, 1)
            return z * z * (3 - 2 * z)

    book = books.book_called("factors")
    numbers = [v for v in book.inputs if hasattr(v, "terms")]
    smooth = (replace(v, terms=tuple(Smooth(t.name, t.centre) for t in v.terms)) for v in numbers)
    book = books.with_inputs(book, *smooth)
    rows = books.rows_for(book, 40)
    for engine in (engines.gcc, engines.pyfuzzylite):
        engines.assert_agrees(book, rows, engine(book, rows, tmp_path), 1e-12)
    with pytest.raises(FuzzywebError, match="no shape for the term medium of weight"):
        book.export("fis")


def test_an_equation_that_cannot_be_printed_is_refused_with_the_cause(cosine, monkeypatch):
    book = shaped("sugeno", ["cosine 2, 9"])
    for equation, cause in [
        (lambda _, x, *n: np.arctan(x), "NumPy's arctan"),
        (lambda _, x, *n: 1.0 if x > n[0] else 0.0, "branches on its input"),
    ]:
        monkeypatch.setattr(cosine, "equation", equation)
        with pytest.raises(FuzzywebError, match=cause):
            book.export("c")
