import pytest

from fuzzyweb.exports.workbook import predicting


@pytest.fixture(autouse=True)
def short_sheet(monkeypatch):
    """Every row of a workbook has the same formulas, and a thousand take seconds to write."""
    monkeypatch.setattr(predicting, "_MOST_ROWS", 61)
