import json
import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.storage import MAX_BYTES, dumps, loads
from tests.rules.strategies import books

# Never edit these files: they stand for what users have saved.
SAVED = Path(__file__).parent / "saved"
NUMBERS = (SAVED / "version-1-numbers.json").read_text(encoding="utf-8")


@given(books())
def test_a_saved_book_opens_whole(book):
    assert loads(dumps(book).encode()) == book


@pytest.mark.parametrize("kind", ["numbers", "classes"])
def test_version_1_opens_whole(kind):
    path = SAVED / f"version-1-{kind}.json"
    book = RuleBook.load(path)
    assert json.loads(dumps(book)) == json.loads(path.read_bytes())
    # At 25 degrees in the attic, both rules hold to e⁻¹, and the second has half the weight.
    expected = {"numbers": [69.891, 1.664], "classes": [0.333, 0.667]}[kind]
    outputs = book.evaluate(book.encode({"heat °C": 25, "room": "attic"}))
    assert outputs[0] == pytest.approx(expected, abs=1e-3)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model.json"
    path.write_text("the old model")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"model\.json"):
        loads(NUMBERS).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["the old model"]


def test_saving_over_a_private_file_keeps_it_private(tmp_path):
    path = tmp_path / "model.json"
    path.touch(0o600)
    loads(NUMBERS).save(path)
    assert RuleBook.load(path) == loads(NUMBERS)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2", "not a fuzzyweb model file"),
        ("{}", '"format" is not'),
        (NUMBERS.replace('"version": 1', '"version": 2'), "Upgrade fuzzyweb"),
        (NUMBERS.replace('"weight": 0.5', '"weight": NaN'), "NaN"),
        (NUMBERS.replace('"term": "hot"', '"term": "icy"'), "no term 'icy'"),
        (NUMBERS.replace('"width": 5.0', '"width": 0'), "above zero"),
        ("[" * 100_000, "levels of nesting"),
        (" " * (MAX_BYTES + 1), "limited to 10 MB"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_the_cause(content, message):
    with pytest.raises(FuzzywebError, match=message):
        loads(content)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


JUNK = st.sampled_from([None, True, -1, 0, 10**400, 1e308, "", "hot", "\ud800", [], {}, [[1]]])


@settings(max_examples=400)
@given(st.sampled_from(sorted(SAVED.iterdir())), st.data())
def test_a_damaged_file_is_a_working_book_or_our_own_error(path, data):
    document = json.loads(path.read_bytes())
    holder, key = data.draw(st.sampled_from(list(places(document))))
    if data.draw(st.booleans()):
        del holder[key]
    else:
        holder[key] = data.draw(JUNK)
    with suppress(FuzzywebError):
        book = loads(json.dumps(document))
        assert book.explain(dict.fromkeys(book.input_names, 1)).share.sum() == pytest.approx(1)
        assert loads(dumps(book)) == book
