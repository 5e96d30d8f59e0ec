import io
import re
import sys
from dataclasses import replace
from itertools import pairwise
from xml.etree.ElementTree import fromstring

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzyweb import RuleBook
from fuzzyweb.pictures import svg
from fuzzyweb.pictures.charts import MAIN, Line, LineChart
from fuzzyweb.rules.editing import with_consequent
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.rules.spelling import name_text
from tests.rules.samples import BOOKS, CARS, CARS_TEXT, rows_for, summarised

matplotlib.use("agg")
FITTED = summarised(CARS)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def text_of(html):
    return "".join(fromstring(html).itertext())


@pytest.mark.parametrize("book", BOOKS.values(), ids=BOOKS)
def test_a_notebook_shows_rules_evidence_meanings_and_pictures(book):
    book = summarised(book)
    html, summary = book._repr_html_(), read_summary(book)
    text = text_of(html)
    for rule, evidence in zip(book.rules, summary.evidence, strict=True):
        assert all(f"{c} ({book.meaning(c)})" in text for c in rule.conditions if book.meaning(c))
        assert evidence.sentence in text
    assert all(f"{effect.input}: importance" in text for effect in summary.effects)
    assert "Terms of" in text
    assert not re.search(r"\bnan\b", html)


def test_an_edited_book_shows_no_stale_evidence():
    assert "Fits " in FITTED._repr_html_()
    assert "Fits " not in with_consequent(FITTED, 1, [1])._repr_html_()
    assert "No rules" in replace(FITTED, rules=())._repr_html_()


@pytest.mark.parametrize("word", ["weight", "japan", "mpg", "medium"])
def test_users_text_stays_text(word):
    awkward = "_<script>&$\\x$</svg>\x07"
    book = summarised(RuleBook.parse(CARS_TEXT.replace(word, name_text(awkward))))
    fall = book.waterfall([1900, 1975, book.inputs[2].categories[1]])
    for html in (book._repr_html_(), fall._repr_html_()):
        assert "<script>&$" in text_of(html)
        assert not any("script" in node.tag for node in fromstring(html).iter())
    for figure in (book.plot(), fall.plot()):
        figure.savefig(io.BytesIO(), dpi=20)  # mathtext would refuse \x


def test_a_curve_is_drawn_where_its_axes_say():
    year = next(effect for effect in read_summary(FITTED).effects if effect.input == "year")
    picture = fromstring(svg.effect_svg(year))
    labels = {node.text: node for node in picture.iterfind("{*}text")}
    points = picture.find("{*}polyline").get("points").split()
    x, y = np.array([point.split(",") for point in points], dtype=float).T
    across, up = float(labels["1976"].get("x")), float(labels["22"].get("y")) - 4
    assert np.interp(across, x, year.x) == pytest.approx(1976, abs=0.05)
    values = year.curves[0].values
    assert np.interp(-up, -y, values) == pytest.approx(22, abs=0.05)


@given(st.floats(-1e12, 1e12), st.integers(-12, 12), st.floats(0, 10))
def test_an_axis_has_at_least_two_different_labels_that_do_not_overlap(low, exponent, span):
    ends = [low, low + span * 10.0**exponent]
    picture = svg.drawn(LineChart("", "", "", [Line("", MAIN, ends, [0, 1])]))
    ticks = [n for n in picture.iter("text") if n.get("text-anchor") == "middle" and n.text]
    assert len({tick.text for tick in ticks}) == len(ticks) >= 2
    for left, right in pairwise(ticks):
        assert float(right.get("x")) - float(left.get("x")) > 3.3 * len(left.text + right.text)


def test_a_long_waterfall_gathers_its_smallest_steps():
    fall = CARS.waterfall([1900, 1979, "usa"])
    steps = [replace(fall.steps[0], number=n, before=0, after=n) for n in range(1, 21)]
    text = text_of(svg.waterfall_svg(replace(fall, steps=steps)))
    assert "4 more" in text
    assert "20. IF" in text


def test_calibration_has_a_dot_for_each_bin():
    picture = fromstring(svg.calibration_svg([0.1, 0.9], [0.2, 0.8], [400, 4], "bad"))
    large, small = (float(dot.get("r")) for dot in picture.iterfind("{*}circle"))
    assert large > small


def test_plot_draws_effects_if_it_has_rows_and_else_terms():
    def titles(figure):
        return [axes.get_title("left").partition(":")[0] for axes in figure.axes]

    assert (
        titles(FITTED.plot()) == titles(CARS.plot(rows_for(CARS))) == ["weight", "year", "origin"]
    )
    assert titles(CARS.plot()) == ["Terms of weight", "Terms of year"]
    curve = read_summary(FITTED).effects[0].curves[0]
    assert list(FITTED.plot().axes[0].lines[0].get_ydata()) == curve.values


def test_the_curves_of_one_output_share_a_scale():
    drawn = fromstring(FITTED._repr_html_()).iterfind(".//{*}svg")
    curves = [p for p in drawn if "importance" in p[0].text and p.find("{*}polyline") is not None]
    scales = [
        [(n.text, n.get("y")) for n in picture.iterfind("{*}text[@text-anchor='end']")]
        for picture in curves
    ]
    weight, year = scales
    assert weight == year
    weight, year, _ = FITTED.plot().axes
    assert weight.get_ylim() == pytest.approx(year.get_ylim())


def test_plot_says_how_to_get_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        CARS.plot()
