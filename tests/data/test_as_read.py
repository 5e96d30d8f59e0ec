"""A frame from `read_table` keeps its units and decimal mark, through a fit and a prediction."""

import io

import pandas as pd
import pytest

from fuzzyweb import FuzzyRegressor, FuzzywebError, read_table


def table(*cells, **options):
    return read_table("\n".join(["x", *cells]).encode(), **options)


def fitted(cells):
    """y is twice x."""
    frame = read_table(("x;y\n" + "".join(f"{cell};0\n" for cell in cells)).encode())
    return FuzzyRegressor(max_rules=1).fit(frame.drop(columns="y"), 2 * frame["x"])


def test_another_unit_is_refused_until_it_is_converted():
    model, pounds = fitted(f"{n} kg" for n in range(40, 200)), table("150 lb", "180 lb")
    assert model.rulebook_.unit("x") == "kg"
    assert model.predict(table("150 kg", "180 kg")) == pytest.approx([300, 360], abs=1)
    for rows in (pounds, pounds[1:], pd.read_parquet(io.BytesIO(pounds.to_parquet()))):
        with pytest.raises(FuzzywebError, match="in 'lb', but the rules learned it in 'kg'"):
            model.predict(rows)
    pounds["x"] *= 0.4536
    assert model.predict(pounds) == pytest.approx([136, 163], abs=1)


@pytest.mark.parametrize("n_rows", [300, 60_000])
def test_a_conversion_is_seen_though_its_numbers_stay_in_the_old_range(n_rows):
    model = fitted(f"{n} kg" for n in range(0, 400, 2))
    pounds = table(*(f"{n * 300 / n_rows:g} lb" for n in range(n_rows)))
    kilograms = pounds * 0.4536
    for rows in (kilograms, kilograms[200:260], kilograms.round(1), kilograms.round()):
        assert model.predict(rows) == pytest.approx(2 * rows["x"], abs=2)
    filled, chosen = pounds.mask(pounds > 250).fillna(-1), pounds.sample(9, random_state=0)
    for rows in (filled, chosen, pounds.clip(upper=280), pounds.astype("float32")):
        with pytest.raises(FuzzywebError, match="in 'lb'"):
            model.predict(rows)


def test_a_guessed_decimal_mark_that_training_contradicts_is_refused():
    model = fitted(f"{n}.250,5" for n in range(1, 60))
    with pytest.raises(FuzzywebError, match=r"4\.5 or 4500"):
        model.predict(table("4.500", "2.250"))
    expected = model.predict(pd.DataFrame({"x": [4500]}))
    assert model.predict(table("4.500", decimal=",")) == model.predict(table("4500.0")) == expected


def test_per_cent_is_converted_for_a_book_that_learned_fractions():
    model = fitted(f"0.{n}" for n in range(10, 99))
    assert model.predict(table("81%", "20%")) == pytest.approx([1.62, 0.4], abs=0.01)


def test_a_column_converted_before_training_claims_no_unit():
    frame = table(*(f"{n}%" for n in range(10, 99))) / 100
    assert FuzzyRegressor(max_rules=1).fit(frame, frame["x"]).rulebook_.unit("x") == ""
