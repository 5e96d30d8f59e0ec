import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.file_format.storage import MAX_BYTES, dumps, loads
from tests.rules.samples import CARS
from tests.rules.strategies import books

# Never edit these files: they stand for what users have saved.
SAVED = Path(__file__).parent / "saved"
NUMBERS = (SAVED / "version-1-numbers.json").read_text(encoding="utf-8")
BY_0_1_0 = json.loads((SAVED / "predicted-by-0.1.0.json").read_bytes())


@given(books())
def test_a_saved_book_opens_whole(book):
    again = RuleBook.of(loads(dumps(book).encode()))
    assert again == book
    assert repr(again.targets) == repr(book.targets)
    assert [r.number for r in (*again.rules, *again.off)] == [
        r.number for r in (*book.rules, *book.off)
    ]


@pytest.mark.parametrize("path", sorted(SAVED.glob("version-2-*")), ids=lambda path: path.stem)
def test_version_2_is_written_again_with_only_a_new_number(path):
    expected = path.read_text(encoding="utf-8").replace('"version": 2', '"version": 3')
    assert dumps(RuleBook.load(path)) == expected


def as_version_1(document):
    """Today's file of cases, less what version 1 did not have."""
    for variable in document["inputs"]:
        variable.pop("ordered", None)
        for term in variable.get("terms", []):
            del term["kind"]
    for rule in (*document["rules"], document["otherwise"]):
        del rule["number"], rule["subject"]
        for condition in rule["conditions"]:
            (condition["term"],) = condition.pop("terms")
            del condition["relation"]
    for field in ("form", "link", "off", "monotone", "threshold", "schema"):
        del document[field]
    return document | {"version": 1}


@pytest.mark.parametrize("kind", ["numbers", "classes"])
def test_version_1_opens_whole(kind):
    path = SAVED / f"version-1-{kind}.json"
    book = RuleBook.load(path)
    assert as_version_1(json.loads(dumps(book))) == json.loads(path.read_bytes())
    # At 25 degrees in the attic, both rules hold to e⁻¹, and the second has half the weight.
    expected = {"numbers": [69.891, 1.664], "classes": [0.333, 0.667]}[kind]
    outputs = book.evaluate(book.encode({"heat °C": 25, "room": "attic"}))
    assert outputs[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.filterwarnings("ignore:.*training never met")
@pytest.mark.parametrize("name", [name for name in BY_0_1_0 if name != "rows"])
def test_files_and_text_of_0_1_0_predict_as_they_did(name):
    path, rows = SAVED / name, pd.DataFrame(BY_0_1_0["rows"])
    is_text = path.suffix == ".txt"
    book = RuleBook.parse(path.read_text(encoding="utf-8")) if is_text else RuleBook.load(path)
    # Another processor's exp may differ in the last bit.
    np.testing.assert_allclose(book.evaluate(book.encode(rows)), BY_0_1_0[name]["outputs"], 1e-14)
    if book.class_target:
        assert book.predict(rows).tolist() == BY_0_1_0[name]["predictions"]


def test_version_1_keeps_its_target_s_missing_value_codes():
    document = json.loads(NUMBERS)
    document["about"]["file"] = {"columns": ["id", "fan"], "target_codes": {"fan": [-99]}}
    schema = loads(json.dumps(document)).schema
    assert (schema.columns, schema.format("fan").missing_codes) == (("id", "fan"), (-99,))


def test_a_book_too_large_to_open_again_is_not_saved(tmp_path):
    with pytest.raises(FuzzywebError, match="limited to 10 MB"):
        replace(CARS, about={"notes": "x" * MAX_BYTES}).save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model.json"
    path.write_text("the old model")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"model\.json"):
        RuleBook.of(loads(NUMBERS)).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["the old model"]


def test_saving_over_a_private_file_keeps_it_private(tmp_path):
    path = tmp_path / "model.json"
    path.touch(0o600)
    RuleBook.of(loads(NUMBERS)).save(path)
    assert RuleBook.load(path) == RuleBook.of(loads(NUMBERS))
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2", "not a fuzzyweb model file"),
        ("{}", '"format" is not'),
        (NUMBERS.replace('"version": 1', '"version": 4'), "Upgrade fuzzyweb"),
        (NUMBERS.replace('"weight": 0.5', '"weight": NaN'), "NaN"),
        (NUMBERS.replace('"term": "hot"', '"term": "icy"'), "no term icy"),
        (NUMBERS.replace('"width": 5.0', '"width": 0'), "above zero"),
        (NUMBERS.replace('"weight": 0.5', '"weight": 0.5, "weight": 1'), "appears 2 times"),
        (dumps(CARS).replace('"number": 2', '"number": 1'), "rule number 1 appears"),
        (dumps(CARS).replace('"effects"', '"cases"'), "needs Gaussian terms"),
        (dumps(CARS).replace('"identity"', '"softmax"'), "damaged"),
        ("[" * 100_000, "levels of nesting"),
        (" " * (MAX_BYTES + 1), "limited to 10 MB"),
        ("", "model file: it is empty"),
        (dumps(CARS)[:300], r"damaged: it is cut short, or stops being JSON, at line \d"),
        (b'{"\xe9"}', "it is not text in UTF-8"),
        (dumps(CARS).replace('"effects"', "3"), "damaged: form holds the wrong kind of value"),
        (dumps(CARS).replace('"fill"', '"fil"'), r'inputs\[\d\] has an unknown field "fil"'),
        (dumps(CARS).replace('"link": "identity",', ""), 'the file lacks the field "link"'),
        (dumps(CARS).replace('"about": {', '"about": {"a": 1e999'), "number that is not finite"),
    ],
    ids=range(19),
)
def test_a_bad_file_is_refused_with_the_cause(content, message):
    with pytest.raises(FuzzywebError, match=message):
        loads(content)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


JUNK = [None, True, -1, 0, 2, 10**400, 1e308, "", "hot", "\ud800", [], {}, [[1]]]
DELETED = object()


def damaged_copies(document):
    """Every way of deleting one value, or of putting junk in its place."""
    for holder, key in list(places(document)):
        original = holder.copy()
        for junk in (DELETED, *JUNK):
            if junk is DELETED:
                del holder[key]
            else:
                holder[key] = junk
            yield json.dumps(document)
            holder.clear()
            (holder.update if isinstance(holder, dict) else holder.extend)(original)


def comparable(value):
    """True must not pass for 1. The order of terms says nothing, as their centres give it."""
    if isinstance(value, list):
        items = [comparable(item) for item in value]
        are_terms = all(isinstance(item, dict) and "centre" in item for item in items)
        return sorted(items, key=lambda term: term["name"]) if are_terms else items
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items() if key != "about"}
    return ("boolean", value) if isinstance(value, bool) else value


@pytest.mark.parametrize("name", ["1-numbers", "1-classes", "2-numbers", "2-classes"])
def test_a_damaged_file_is_refused_or_opens_as_exactly_what_it_says(name):
    refused = opened = 0
    for text in damaged_copies(json.loads((SAVED / f"version-{name}.json").read_bytes())):
        try:
            book = loads(text)
        except FuzzywebError:
            refused += 1
            continue
        opened += 1
        written, held = json.loads(text), json.loads(dumps(book))
        held = as_version_1(held) if written["version"] == 1 else held | {"version": 2}
        assert comparable(held) == comparable(written)
        assert np.isfinite(book.evaluate(np.zeros((1, len(book.inputs))))).all()
    assert refused > opened > 0
