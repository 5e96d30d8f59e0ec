"""Whatever the bytes, the reader gives the right table or its own clear error."""

import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from fuzzyweb import FuzzywebError, read_table
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare
from fuzzyweb.evaluation.split import split_task
from tests.data.shapes import SHAPES, as_bytes, homes

WORDS = ["red", "dark blue", "x, y", "a;b", 'the "best"', "né", "p|q", "it's", "温度", "=A1"]
NAMES = ["size", "mass (kg)", "Größe", "a, b", "T;C", "x 2", "n°", "y|z", "cost in $", 'the "z"']


@st.composite
def tables(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    n_rows = draw(st.integers(8, 40))
    makers = {
        "fractions": lambda: random.normal(0, 10.0 ** random.integers(-3, 7), n_rows),
        "whole": lambda: random.integers(-5, 5000, n_rows),
        "gappy": lambda: np.where(np.arange(n_rows) % 3 == 1, np.nan, random.random(n_rows)),
        "words": lambda: random.choice(random.choice(WORDS, 3), n_rows),
    }
    kinds = draw(st.lists(st.sampled_from(list(makers)), min_size=1, max_size=5))
    kinds.insert(draw(st.integers(0, len(kinds))), "fractions")
    names = random.choice(NAMES, len(kinds), replace=False).tolist()
    return pd.DataFrame({name: makers[kind]() for name, kind in zip(names, kinds, strict=True)})


@settings(max_examples=150)
@given(
    frame=tables(),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    blank=st.sampled_from(["", "NA", "?"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from(["", "\n", "Results\n", "Results\n\n"]),
)
def test_a_saved_table_reads_back_exactly(
    frame, separator, decimal, quoting, blank, ending, encoding, title
):
    text = frame.to_csv(
        index=False,
        sep=separator,
        decimal=decimal,
        quoting=quoting,
        na_rep=blank or "?" * (separator == " "),
        lineterminator=ending,
    )
    found = read_table(io.BytesIO((title + text).encode(encoding)))
    assert_frame_equal(found, frame, check_exact=True)


def read_or_refuse(content):
    try:
        table = load_table(content)
        assert len(table.frame)
        assert table.frame.columns.is_unique
        assert all(dtype.kind in "if" or dtype == "str" for dtype in table.frame.dtypes)
        split = split_task(prepare(table))
        assert np.isfinite(split.examples.values).all()
    except FuzzywebError as error:
        assert str(error).isprintable()  # noqa: PT017


PIECES = [
    *"\n\n\n\n,,,;;\t |\"'#\\-.\r\0\ufeff\x1c",
    *("1", "2.5", "3,5", "1e999", "9" * 25, "007", "NA", "x", "Total", "mean", "²", "٣", "$", "%"),
    *("# ", "---", "sep=;", "inf", "True", "2024-01-05"),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join).map(str.encode) | st.binary())
def test_any_text_is_read_or_refused(content):
    read_or_refuse(content)


@settings(max_examples=200)
@given(
    shape=st.sampled_from(list(SHAPES)),
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(PIECES))),
)
def test_a_damaged_file_is_read_or_refused(shape, edits):
    content = as_bytes(SHAPES[shape](homes(8)))
    for where, length, piece in edits:
        place = int(where * len(content))
        content = content[:place] + piece.encode() + content[place + length :]
    read_or_refuse(content)
