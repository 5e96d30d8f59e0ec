import gzip

import pandas as pd
import pytest

from fuzzyweb import FuzzywebError
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.table import Limits
from tests.data.shapes import homes, rows_of, saved, workbook

TEXT = saved(homes(300)).encode()
WORKBOOK = workbook(homes=rows_of(homes(300)))


@pytest.mark.parametrize(
    "content",
    [TEXT, WORKBOOK, gzip.compress(TEXT), homes(300).to_parquet()],
    ids=["text", "workbook", "gzip", "Parquet"],
)
@pytest.mark.parametrize(("unit", "size"), [("rows", 300), ("columns", 5)])
def test_a_table_at_a_limit_is_read_and_one_past_it_is_refused(content, unit, size):
    assert load_table(content, limits=Limits(**{unit: size})).frame.shape == (300, 5)
    with pytest.raises(FuzzywebError, match=f"limit of {size - 1} {unit}"):
        load_table(content, limits=Limits(**{unit: size - 1}))


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    path = tmp_path / "large.csv"
    path.write_bytes(b"1,2\n" * 2**19)
    for source in (path, path.read_bytes()):
        with pytest.raises(FuzzywebError, match="limit of 1 MB"):
            load_table(source, limits=Limits(file_bytes=2**20))


@pytest.mark.parametrize(
    "content",
    [TEXT + b"," * 5000 + b"1\n", workbook(far=[["a"], *[[]] * 2000, {"ZZ": 1}])],
    ids=["one wide row", "one far cell"],
)
def test_a_small_file_cannot_stand_for_a_huge_grid(content):
    with pytest.raises(FuzzywebError, match="limit of 1,000,000 cells"):
        load_table(content, limits=Limits(cells=1_000_000))


def test_an_endless_line_and_endless_empty_lines_are_refused():
    with pytest.raises(FuzzywebError, match="line is past the limit"):
        load_table(TEXT + b"x" * 11_000_000)
    with pytest.raises(FuzzywebError, match="limit of 1,000 rows"):
        load_table(TEXT + b"\n" * 3_000_000, limits=Limits(rows=1000))


def test_a_workbook_is_refused_by_its_unpacked_size():
    content = workbook(padded=[[f"{row}" + "x" * 30_000] for row in range(40)])
    assert len(content) < 20_000
    with pytest.raises(FuzzywebError, match="unpacks to more than the limit of 1 MB"):
        load_table(content, limits=Limits(unpacked_bytes=2**20))


def test_the_empty_rows_and_columns_that_pad_a_table_do_not_count():
    padded = TEXT.replace(b"\n", b",,,\n") + b",,,,,,,\n" * 50_000
    assert len(load_table(padded, limits=Limits(rows=300, columns=5, cells=3000)).frame) == 300


def test_gzipped_text_is_held_to_the_size_limit_once_unpacked():
    with pytest.raises(FuzzywebError, match="unpacks to more than the limit of 1 MB"):
        load_table(gzip.compress(b"1,2\n" * 2**19), limits=Limits(file_bytes=2**20))


def test_a_small_parquet_file_cannot_stand_for_a_mass_of_text():
    content = pd.DataFrame({"essay": pd.Categorical(["x" * 10_000] * 1000)}).to_parquet()
    assert len(content) < 50_000
    with pytest.raises(FuzzywebError, match="unpacks to more than the limit of 1 MB"):
        load_table(content, limits=Limits(unpacked_bytes=2**20))


@pytest.mark.parametrize("cell", [b"1,", b","], ids=["filled", "empty"])
def test_a_million_columns_are_refused_before_they_are_built(cell):
    with pytest.raises(FuzzywebError, match="limit of 500 columns"):
        load_table((cell * 1_000_000 + b"1\n") * 3, limits=Limits(columns=500))
