"""The FLL and FIS files."""

import re

import numpy as np
import pytest
from scipy.special import softmax

from fuzzyweb import FuzzywebError, RuleBook
from tests.exports import engines
from tests.exports.books import BOOKS, book_called, rows_for

TOO_FINE_FOR_FIS = ["tiny", "tiny effects"]
FIS_BOOKS = pytest.mark.parametrize("name", [n for n in BOOKS if n not in TOO_FINE_FOR_FIS])


@pytest.mark.parametrize("name", BOOKS)
def test_fuzzylite_runs_the_fll_file_and_clamps_by_itself(name, tmp_path):
    book = book_called(name)
    rows = rows_for(book)
    engines.assert_agrees(book, rows, engines.fuzzylite_fll(book, rows, tmp_path), 1e-4)


@pytest.mark.parametrize("name", BOOKS)
def test_pyfuzzylite_runs_the_fll_file(name, tmp_path):
    book = book_called(name)
    rows = rows_for(book, 60)
    engines.assert_agrees(book, rows, engines.pyfuzzylite(book, rows, tmp_path), 1e-12)


@FIS_BOOKS
def test_octave_runs_the_fis_file_as_its_comment_says(name, tmp_path):
    book = book_called(name)
    rows = rows_for(book, 60)[: 4 if name == "awkward" else 30]  # Octave is slow on 40 inputs
    engines.assert_agrees(book, rows, engines.octave(book, rows, tmp_path), 1e-12)


def fis_weights(path):
    return re.findall(r"\((\S+)\) : 1$", path.read_text("utf-8"), re.MULTILINE)


@FIS_BOOKS
def test_fuzzylite_runs_the_fis_file_to_within_the_votes_it_skips(name, tmp_path):
    book = book_called(name)
    rows, path = rows_for(book), engines.written(book, "fis", tmp_path)
    weights = list(map(float, fis_weights(path)))
    assert 0.1 < max(weights) <= 1, "as heavy as MATLAB allows"
    scores = engines.fuzzylite(path, engines.prepared(book, rows, clamp=True))

    encoded = engines.encoded(book, rows)
    votes = book.strengths(encoded) * [[rule.weight] for rule in book.all_rules]
    is_skipped = votes * weights[-1] / book.otherwise.weight < 1e-6
    skipped = (book.shares(encoded) * is_skipped).sum(axis=0)
    # Leaving out a share of the votes moves a score by at most that share of its values' spread.
    spread = np.maximum(np.ptp(book.consequents, axis=0), np.abs(book.consequents).max(axis=0))
    assert (np.abs(scores - book.scores(encoded).T) <= np.outer(skipped + 1e-9, spread)).all()
    outputs = softmax(scores, axis=1) if book.link == "softmax" else book.outputs_of(scores.T)
    well_covered = votes.sum(axis=0) > 0.05
    assert engines.errors(book, rows, outputs)[well_covered].max(initial=0) < 1e-4


@pytest.mark.parametrize("name", TOO_FINE_FOR_FIS)
def test_terms_that_fuzzylite_would_get_wrong_are_refused_as_fis(name):
    with pytest.raises(FuzzywebError, match=r"A term of (gap|x) changes within .* Export FLL"):
        book_called(name).export("fis")


def test_sets_too_many_for_fis_are_refused_and_run_as_fll(tmp_path):
    zones = [f"z{n}" for n in range(150)]
    conditions = " AND ".join(f"{name} IS ONE OF {', '.join(zones[::2])}" for name in "abc")
    inputs = "".join(f"INPUT {name}: one of {', '.join(zones)}\n" for name in "abc")
    text = f"START y AT 1\nIF {conditions} THEN y RISES BY 2\n{inputs}OUTPUT y: range 0 to 5"
    book = RuleBook.parse(text)
    with pytest.raises(FuzzywebError, match="more than 20,000 rules"):
        book.export("fis")
    rows = rows_for(book)
    engines.assert_agrees(book, rows, engines.fuzzylite_fll(book, rows, tmp_path), 1e-12)


@pytest.mark.parametrize("format", ["fll", "fis"])
def test_the_file_says_what_it_leaves_to_the_caller(format):
    text = book_called("threshold").export(format)
    assert "Predict False when its probability is at least 0.2." in text
    assert "weight_is_blank is 1 if weight is blank or a missing-value code" in text
    assert "blank or -99.9 or 0 stands for 2800" in text
