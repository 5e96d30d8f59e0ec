"""The worked examples of docs/rules.md and docs/model-file.md."""

import re
from pathlib import Path

import pytest

from fuzzyweb import RuleBook
from fuzzyweb.rules.file_format.storage import loads

ROWS = [
    {"weight": 2535, "year": 1974, "origin": "japan"},
    {"weight": 3000},
    {"savings": "none"},
    {"heat": 25, "room": "attic"},
]


def page(name):
    return (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")


def test_each_book_gives_the_answer_printed_after_it():
    examples = re.findall(r"```\n(.*?)```.*?\*\*(.*?)\*\*", page("rules.md"), re.DOTALL)
    for (text, answer), row in zip(examples, ROWS, strict=True):
        book = RuleBook.parse(text)
        expected = answer if book.class_target else pytest.approx(float(answer), abs=0.05)
        assert book.predict(row)[0] == expected
        assert all(line in str(book) for line in text.splitlines() if "#" in line)


def test_the_model_file_opens():
    (text,) = re.findall(r"```json\n(.*?)```", page("model-file.md"), re.DOTALL)
    assert RuleBook.of(loads(text)).predict({"heat": "17,5 °C"}) == [40]
