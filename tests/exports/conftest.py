import pytest

from fuzzyweb.exports.workbook import predicting
from tests.exports import engines


@pytest.fixture(params=engines.QUERIES)
def query(request):
    return request.param


@pytest.fixture(autouse=True)
def short_sheet(monkeypatch):
    """Every row of a workbook has the same formulas, and a thousand take seconds to write."""
    monkeypatch.setattr(predicting, "_MOST_ROWS", 61)
