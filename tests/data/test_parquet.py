"""A Parquet file's numbers stay the numbers that they are."""

import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fuzzyweb import RuleBook, read_table
from fuzzyweb.data.choices import Choices
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


@pytest.mark.parametrize("kind", [pa.decimal128(9, 3), pa.decimal128(38, 18), pa.decimal256(50, 3)])
def test_decimals_are_numbers_whatever_the_text_beside_them_shows(kind):
    amounts = pa.array([Decimal("18.374"), None, Decimal("215")], kind)
    frame = read_table(parquet(amount=amounts, rate=["0,5", "1,5", "2"]))
    assert frame["amount"].fillna(0).tolist() == [18.374, 0, 215]


def test_categories_of_numbers_and_long_whole_numbers_keep_their_values():
    stored = {"dose": pd.Categorical([1.125, 250, 1.125]), "key": [2**60 + n for n in (1, 2, 3)]}
    stored |= {"n": pd.array([1, None, 3], "Int8"), "rate": ["0,5", "1,5", "2"]}
    frame = read_table(pd.DataFrame(stored).to_parquet())
    assert frame["dose"].tolist() == [1.125, 250, 1.125]
    assert frame["key"].tolist() == stored["key"]
    assert frame["n"].fillna(0).tolist() == [1, 0, 3]


@pytest.mark.parametrize("code", [-99.9, -9999.99, 99999.99, -0.000999, 1e20])
def test_a_missing_code_matches_in_float32(code):
    x = np.float32([code, code, *np.random.default_rng(0).uniform(1, 2, 200)])
    table = load_table(parquet(x=x, y=np.arange(202) / 2))
    task = prepare(table, Choices(missing_codes={"x": [code]}))
    assert any("is read as blank in x (2 cells)" in note for note in task.notes)
    assert (table.frame["x"].to_numpy(np.float32) == x).all(), "nothing is lost"


def test_a_float32_frame_matches_the_code_too():
    book = RuleBook.parse("""
        START y AT 0
        IF x IS high THEN y RISES BY 10
        INPUT x: range 0 to 10, blank 4, missing -99.9
          TERM low: at 0
          TERM high: at 10
        OUTPUT y: range 0 to 10
    """)
    assert book.predict(pd.DataFrame({"x": np.float32([-99.9, 7])})) == pytest.approx([4, 7])


def test_binary_data_and_lists_are_left_out_and_named_but_unmarked_text_is_read():
    odd = {"shape": [b"\x01\xff", None], "point": [b"\0\0", b"\1\0"], "tags": [[1], [2, 3]]}
    frame = read_table(parquet(**odd, city=["Łódź".encode(), b"Ulm"], n=[1, 2]))
    assert frame.to_dict("list") == {"city": ["Łódź", "Ulm"], "n": [1, 2]}
    assert frame.attrs["notes"][0].startswith("Left out tags, shape, point")


def test_an_index_may_be_named_like_a_column():
    frame = pd.DataFrame({"day": [5, 7, 6], "y": [1, 2, 4]})
    assert read_table(frame.set_index("day", drop=False).to_parquet()).equals(frame)
    other = read_table(frame.set_axis(pd.Index([9, 1, 3], name="day")).to_parquet())
    assert other.to_dict("list") == {"day_2": [9, 1, 3], "day": [5, 7, 6], "y": [1, 2, 4]}


def test_infinity_is_a_blank_whose_place_is_given():
    with pytest.warns(UserWarning, match="'inf' in row 2"):
        assert read_table(parquet(x=[1, np.inf, 2.5]))["x"].isna().tolist() == [False, True, False]
